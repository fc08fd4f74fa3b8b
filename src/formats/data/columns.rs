//! What each column of a table is for.

use std::collections::HashSet;

use super::layout::Layout;
use super::names::{is_label_name, is_name, loosely, name, suggests_label};
use super::number::Spelled;
use super::{LabelColumn, Labels, ReadOptions};
use crate::formats::{counted, quoted};
use crate::{Error, Result, Schema};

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
    pub layout: &'a Layout,
    pub options: &'a ReadOptions,
    pub roles: Vec<Option<Role>>,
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
                return Err(Error::data(format!("{place} is both label and ignored")));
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
            let wanted = loosely(&wanted);
            found.extend((0..names.len()).filter(|&c| loosely(&names[c]) == wanted));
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
        Err(Error::data(format!("there is no column {given}: {cause}")))
    }

    pub fn twice(&self, first: usize, second: usize) -> Error {
        let [first, second] = [first, second].map(|column| self.layout.place(column));
        Error::data(format!("{first} and {second} have the same name"))
    }

    /// Whether the first column is the unnamed index that pandas and R write.
    fn starts_with_row_names(&self) -> bool {
        let mut seen = HashSet::new();
        let is_key = |cell: &[u8]| is_name(cell) || cell.iter().all(u8::is_ascii_digit);
        self.layout.names().first().is_some_and(String::is_empty)
            && (self.layout.column(0)).all(|cell| is_key(cell) && seen.insert(cell))
    }

    /// The columns that have no role yet.
    pub fn open(&self) -> Vec<usize> {
        let columns = 0..self.roles.len();
        columns.filter(|&c| self.roles[c].is_none()).collect()
    }

    pub fn make_features(&mut self) {
        let open = self.roles.iter_mut().filter(|role| role.is_none());
        (open.zip(0..)).for_each(|(role, feature)| *role = Some(Role::Feature(feature)));
    }

    pub fn finish(self) -> Vec<Role> {
        let roles = self.roles.into_iter();
        roles.map(|role| role.unwrap_or(Role::Ignored)).collect()
    }

    /// The roles in a training file, and what its model should remember of them.
    pub fn for_training(mut self, labels: Labels) -> Result<(Vec<Role>, Schema)> {
        let needs_labels = labels != Labels::Optional;
        self.refuse_misplaced_label(needs_labels)?;
        match (&self.options.label, self.open().last()) {
            (LabelColumn::Usual, Some(&last))
                if needs_labels || self.is_optional_label(last)? =>
            {
                self.roles[last] = Some(Role::Label);
            }
            (LabelColumn::None, _) if needs_labels => {
                return Err(Error::data("this task needs a label column"));
            }
            _ => {}
        }
        if self.open().is_empty() {
            return Err(Error::data(format!(
                "line {} has {}, which leaves none for features",
                self.layout.body[0].line,
                counted(self.layout.width, "column")
            )));
        }
        self.make_features();
        let names = self.layout.names();
        let zero_based = self.options.zero_based == Some(true) && !self.options.precomputed;
        let (roles, mut schema) = (self.finish(), Schema { zero_based, ..Schema::default() });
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

    /// Stops a column called "label" from becoming a feature.
    fn refuse_misplaced_label(&self, needs_labels: bool) -> Result<()> {
        let (open, names) = (self.open(), self.layout.names());
        let Some((&last, others)) = open.split_last().filter(|_| !names.is_empty()) else {
            return Ok(());
        };
        let is_plain = |&&column: &&usize| match &*names[column].to_lowercase() {
            "label" | "target" => true,
            _ => !needs_labels && self.looks_like_label(column),
        };
        let is_last = self.is_called_label(last) || !needs_labels && self.looks_like_label(last);
        match others.iter().find(is_plain) {
            Some(&named) if self.options.label == LabelColumn::Usual && !is_last => {
                let [named, last] = [named, last].map(|column| self.layout.place(column));
                Err(Error::data(format!(
                    "the label is usually last, in {last}, but {named} looks like it; \
                     choose with --label"
                )))
            }
            _ => Ok(()),
        }
    }

    /// Whether the `last` column is a label, in a task that needs none.
    fn is_optional_label(&self, last: usize) -> Result<bool> {
        let name = self.layout.names().get(last).filter(|name| is_name(name.as_bytes()));
        if self.open().len() == 1 {
            Ok(false)
        } else if self.looks_like_label(last) || !self.spelled(last).any(Spelled::is_numeric) {
            Ok(true)
        } else if self.has_measurements(last) || name.is_some_and(|name| !suggests_label(name)) {
            Ok(false)
        } else if self.layout.promise.is_some() {
            Ok(true)
        } else {
            Err(Error::data(format!(
                "{} holds a few whole numbers, so it could be a label or a feature; \
                 give --label {} if it is a label, and --label none if not",
                self.layout.place(last),
                last + 1
            )))
        }
    }

    /// Whether a column's name says label, or suggests it and its values agree.
    pub fn looks_like_label(&self, column: usize) -> bool {
        let names = self.layout.names();
        let is_axis = || loosely(&names[column]) == "y" && names.iter().any(|n| loosely(n) == "x");
        self.is_called_label(column)
            || names.get(column).is_some_and(|name| suggests_label(name))
                && !is_axis()
                && !self.has_measurements(column)
    }

    /// Whether a column holds numbers unlike labels: fractions, or many different ones.
    pub fn has_measurements(&self, column: usize) -> bool {
        const MOST_LABELS: usize = 20;
        let is_fraction = |s| matches!(s, Spelled::Number(number) if number.fract() != 0.0);
        let is_varied = || self.layout.column(column).collect::<HashSet<_>>().len() > MOST_LABELS;
        self.spelled(column).any(Spelled::is_numeric)
            && (self.spelled(column).any(is_fraction) || is_varied())
    }

    /// What a column's first cells spell.
    pub fn spelled(&self, column: usize) -> impl Iterator<Item = Spelled> {
        self.layout.column(column).map(|cell| self.layout.notation.read(cell))
    }

    pub fn is_called_label(&self, column: usize) -> bool {
        (self.layout.names().get(column)).is_some_and(|name| is_label_name(name))
    }
}

/// The first few of some names, for a message.
pub(super) fn listed<'n>(names: impl ExactSizeIterator<Item = &'n String>) -> String {
    const SHOWN: usize = 12;
    let more = if names.len() > SHOWN { ", ..." } else { "" };
    names.take(SHOWN).map(quoted).collect::<Vec<_>>().join(", ") + more
}
