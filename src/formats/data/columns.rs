//! What each column of a table is for.

use std::collections::{HashMap, HashSet};

use super::layout::Layout;
use super::number::{Spelled, marks_missing};
use super::sample::{is_label_name, is_name, name};
use super::{LabelColumn, Labels, ReadOptions};
use crate::formats::{counted, quoted};
use crate::{Error, ModelParts, Result, Schema};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// The feature with this number.
    Feature(u32),
    Label,
    Ignored,
    /// Without a name or values, as a spreadsheet's margin is.
    Blank,
}

/// Roles being handed out to the columns of a table.
pub(super) struct Columns<'a> {
    layout: &'a Layout,
    options: &'a ReadOptions,
    roles: Vec<Option<Role>>,
}

impl<'a> Columns<'a> {
    /// Starts with the blank columns, and those that the options name.
    pub fn new(layout: &'a Layout, options: &'a ReadOptions) -> Result<Self> {
        let blank = |column: usize| {
            let unnamed = layout.names().get(column).is_none_or(String::is_empty);
            let empty = layout.body.len() > 1 && layout.column(column).all(<[u8]>::is_empty);
            (unnamed && empty).then_some(Role::Blank)
        };
        let mut columns = Self { layout, options, roles: (0..layout.width).map(blank).collect() };
        for given in &options.ignore {
            let column = columns.find(given)?;
            columns.roles[column].get_or_insert(Role::Ignored);
        }
        if let LabelColumn::Given(given) = &options.label {
            let column = columns.find(given)?;
            if columns.roles[column].replace(Role::Label) == Some(Role::Ignored) {
                let place = layout.place(column);
                return Err(Error::Data(format!("{place} is both label and ignored")));
            }
        }
        if columns.starts_with_row_names() {
            columns.roles[0].get_or_insert(Role::Ignored);
        }
        Ok(columns)
    }

    /// The column with a given name, in any letter case if need be, or else number.
    fn find(&self, given: &str) -> Result<usize> {
        let (names, width) = (self.layout.names(), self.layout.width);
        let wanted = name(given.as_bytes());
        let mut found: Vec<usize> = (0..names.len()).filter(|&c| names[c] == wanted).collect();
        if found.is_empty() {
            let wanted = wanted.to_lowercase();
            found.extend((0..names.len()).filter(|&c| names[c].to_lowercase() == wanted));
        }
        let cause = match (&found[..], given.parse::<usize>()) {
            (&[column], _) => return Ok(column),
            (&[first, second, ..], _) => return Err(self.twice(first, second)),
            (_, Ok(number)) if (1..=width).contains(&number) => return Ok(number - 1),
            (_, Ok(_)) => format!("its columns are numbered 1 to {width}"),
            _ if names.is_empty() => "it has no header, so give the column's number".into(),
            _ => format!("its header has {}", listed(names.iter())),
        };
        let given = quoted(given);
        Err(Error::Data(format!("there is no column {given}: {cause}")))
    }

    fn twice(&self, first: usize, second: usize) -> Error {
        let [first, second] = [first, second].map(|column| self.layout.place(column));
        Error::Data(format!("{first} and {second} have the same name"))
    }

    /// Whether the first column is the unnamed index that pandas and R write.
    fn starts_with_row_names(&self) -> bool {
        let mut seen = HashSet::new();
        let is_key = |cell: &[u8]| is_name(cell) || cell.iter().all(u8::is_ascii_digit);
        self.layout.names().first().is_some_and(String::is_empty)
            && (self.layout.column(0)).all(|cell| is_key(cell) && seen.insert(cell))
    }

    /// The columns that have no role yet.
    fn open(&self) -> Vec<usize> {
        let columns = 0..self.roles.len();
        columns.filter(|&c| self.roles[c].is_none()).collect()
    }

    fn make_features(&mut self) {
        let open = self.roles.iter_mut().filter(|role| role.is_none());
        (open.zip(0..)).for_each(|(role, feature)| *role = Some(Role::Feature(feature)));
    }

    fn finish(self) -> Vec<Role> {
        let roles = self.roles.into_iter();
        roles.map(|role| role.unwrap_or(Role::Ignored)).collect()
    }

    /// The roles in a training file, and what its model should remember of them.
    pub fn for_training(mut self, labels: Labels) -> Result<(Vec<Role>, Schema)> {
        let needs_labels = labels != Labels::Optional;
        self.refuse_misplaced_label()?;
        match (&self.options.label, self.open().last()) {
            (LabelColumn::Usual, Some(&last)) if needs_labels || !self.has_measurements(last) => {
                self.roles[last] = Some(Role::Label);
            }
            (LabelColumn::None, _) if needs_labels => {
                return Err(Error::Data("this task needs a label column".into()));
            }
            _ => {}
        }
        if self.open().is_empty() {
            return Err(Error::Data(format!(
                "line {} has {}, which leaves none for features",
                self.layout.body[0].line,
                counted(self.layout.width, "column")
            )));
        }
        self.make_features();
        let names = self.layout.names();
        let (roles, mut schema) = (self.finish(), Schema::default());
        let kept = (0..roles.len()).filter(|&column| roles[column] != Role::Blank);
        for (place, column) in kept.enumerate() {
            let name = names.get(column).cloned();
            match roles[column] {
                Role::Feature(_) => schema.feature_names.extend(name),
                Role::Label => (schema.label_name, schema.label_column) = (name, Some(place)),
                _ => schema.ignored_columns.push(place),
            }
        }
        Ok((roles, schema))
    }

    /// Stops a column called "label" from becoming a feature while the last one is learnt.
    fn refuse_misplaced_label(&self) -> Result<()> {
        let (open, names) = (self.open(), self.layout.names());
        let is_plain = |name: &String| ["label", "target"].contains(&&*name.to_lowercase());
        let named = open.iter().find(|&&c| names.get(c).is_some_and(is_plain));
        match (&self.options.label, named, open.last()) {
            (LabelColumn::Usual, Some(&named), Some(&last)) if !self.is_called_label(last) => {
                let [named, last] = [named, last].map(|column| self.layout.place(column));
                Err(Error::Data(format!(
                    "the label is usually last, in {last}, but {named} looks like it; \
                     choose with --label"
                )))
            }
            _ => Ok(()),
        }
    }

    /// Whether a column holds numbers unlike labels: fractions, or many different ones.
    fn has_measurements(&self, column: usize) -> bool {
        const MOST_LABELS: usize = 20;
        let cells = || self.layout.column(column);
        let spelled = || cells().map(|cell| self.layout.notation.read(cell));
        let is_fraction = |s| matches!(s, Spelled::Number(number) if number.fract() != 0.0);
        let is_varied = || cells().collect::<HashSet<_>>().len() > MOST_LABELS;
        let is_alone = self.open().len() == 1;
        is_alone
            || !self.is_called_label(column)
                && spelled().any(Spelled::is_numeric)
                && (spelled().any(is_fraction) || is_varied())
    }

    fn is_called_label(&self, column: usize) -> bool {
        (self.layout.names().get(column)).is_some_and(|name| is_label_name(name))
    }

    /// The roles in a file that `model` is to predict.
    pub fn for_model(mut self, model: &ModelParts) -> Result<Vec<Role>> {
        if self.layout.header.is_some() && !model.schema.feature_names.is_empty() {
            self.match_names(&model.schema)?;
        } else {
            self.match_places(model)?;
        }
        // Labels left to be filled in are no labels.
        let is_class = |cell: &[u8]| model.classes.iter().any(|c| c.text().as_bytes() == cell);
        let is_gap = |cell: &[u8]| marks_missing(cell) && !is_class(cell);
        if let Some(label) = self.roles.iter().position(|&r| r == Some(Role::Label))
            && self.layout.column(label).any(is_gap)
        {
            self.roles[label] = None;
        }
        Ok(self.finish())
    }

    fn match_names(&mut self, schema: &Schema) -> Result<()> {
        let features = (0..).map(Role::Feature).zip(&schema.feature_names);
        let is_usual = self.options.label == LabelColumn::Usual;
        let label = schema.label_name.iter().filter(|_| is_usual);
        let mut wanted: Vec<_> = features.chain(label.map(|l| (Role::Label, l))).collect();
        let names = self.layout.names();
        for spell in [str::to_owned, str::to_lowercase] {
            // Columns of one name are taken in their order.
            let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
            for &column in self.open().iter().rev() {
                (by_name.entry(spell(&names[column])).or_default()).push(column);
            }
            let mut taken = Vec::new();
            wanted.retain(|&(role, name)| {
                let column = by_name.get_mut(&spell(name)).and_then(Vec::pop);
                taken.extend(column.map(|column| (column, role)));
                column.is_none()
            });
            for (column, role) in taken {
                if let Some(&twin) = by_name[&spell(&names[column])].last() {
                    return Err(self.twice(column, twin));
                }
                self.roles[column] = Some(role);
            }
        }
        wanted.retain(|&(role, _)| role != Role::Label);
        if wanted.is_empty() {
            return Ok(());
        }
        Err(Error::Data(format!(
            "the header on line {} lacks {} that the model was trained on: {}",
            self.layout.header.as_ref().map_or(1, |header| header.0),
            counted(wanted.len(), "column"),
            listed(wanted.iter().map(|&(_, name)| name))
        )))
    }

    fn match_places(&mut self, model: &ModelParts) -> Result<()> {
        let (schema, features) = (&model.schema, model.vectors.features());
        let is_usual = self.options.label == LabelColumn::Usual;
        if !self.roles.contains(&Some(Role::Ignored)) {
            self.ignore_as_trained(schema, features)?;
        }
        let open = self.open();
        let called_label = open.iter().find(|&&column| self.is_called_label(column));
        let as_trained = schema.label_column.map_or(features, |label| {
            label - (schema.ignored_columns.iter().take(label)).filter(|&&c| c < label).count()
        });
        let label = match open.len() {
            _ if !is_usual => None,
            count if count == features + 1 => match schema.label_column {
                Some(_) => open.get(as_trained.min(features)),
                None => called_label.or(open.last()),
            },
            _ => called_label.filter(|&column| Some(column) == open.last()),
        };
        if let Some(&label) = label {
            self.roles[label] = Some(Role::Label);
        }
        let found = self.open().len();
        // Sparse training rows may never have shown their last columns.
        let may_be_wider = model.vectors.is_sparse() && (!is_usual || label.is_some());
        if found == 0 || found < features || found > features && !may_be_wider {
            return Err(Error::Data(format!(
                "line {} has {} to use, but the model takes {}, with or without a label; \
                 --label and --ignore say what the others are",
                self.layout.body[0].line,
                counted(found, "column"),
                counted(features, "feature"),
            )));
        }
        self.make_features();
        Ok(())
    }

    /// Ignores the columns that training did, if the table is wide enough to have them.
    fn ignore_as_trained(&mut self, schema: &Schema, features: usize) -> Result<()> {
        let is_kept = |&column: &usize| self.roles[column] != Some(Role::Blank);
        let kept: Vec<usize> = (0..self.roles.len()).filter(is_kept).collect();
        let unlabelled = features + schema.ignored_columns.len();
        let absent_label = match (schema.label_column, &self.options.label) {
            (Some(_), _) if kept.len() == unlabelled + 1 => None,
            (_, LabelColumn::Given(_)) => return Ok(()),
            _ if kept.len() != unlabelled => return Ok(()),
            (Some(_), LabelColumn::Usual) if unlabelled == features + 1 => {
                return Err(Error::Data(format!(
                    "line {} has one column more than the model's {}: if it is the label, \
                     give it to --label, and if it is the column ignored in training, to --ignore",
                    self.layout.body[0].line,
                    counted(features, "feature")
                )));
            }
            (label, _) => label,
        };
        for &place in &schema.ignored_columns {
            let place = place - usize::from(absent_label.is_some_and(|label| label < place));
            if let Some(&column) = kept.get(place) {
                self.roles[column].get_or_insert(Role::Ignored);
            }
        }
        Ok(())
    }
}

/// The first few of some names, for a message.
fn listed<'n>(names: impl ExactSizeIterator<Item = &'n String>) -> String {
    const SHOWN: usize = 12;
    let more = if names.len() > SHOWN { ", ..." } else { "" };
    names.take(SHOWN).map(quoted).collect::<Vec<_>>().join(", ") + more
}
