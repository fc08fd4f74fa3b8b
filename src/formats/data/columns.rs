//! Giving each column of a table its role.

use std::collections::HashSet;

use super::layout::Layout;
use super::names::{is_label_name, is_name, loosely, suggests_label};
use super::record::Record;
use super::role::Role;
use super::{LabelColumn, Labels, Purpose, ReadOptions, choice};
use crate::error::{Error, Result};
use crate::formats::counted;
use crate::formats::number::Spelled;
use crate::formats::place::Place;

/// Roles being handed out to the columns of a table.
pub(super) struct Columns<'a> {
    pub layout: &'a Layout,
    pub options: &'a ReadOptions,
    pub roles: Vec<Option<Role>>,
    /// The only columns that may give features, in rising order; none if all may.
    chosen: Vec<usize>,
}

impl<'a> Columns<'a> {
    /// Starts with the blank columns, and those that the options name.
    pub fn new(layout: &'a Layout, options: &'a ReadOptions, purpose: Purpose) -> Result<Self> {
        let blank = |column: usize| {
            let unnamed = layout.names().get(column).is_none_or(String::is_empty);
            let empty = layout.body.len() > 1 && layout.column(column).all(<[u8]>::is_empty);
            (unnamed && empty).then_some(Role::Blank)
        };
        let mut chosen = choice::all(layout, &options.columns, "columns")?;
        chosen.sort_unstable();
        let mut columns =
            Self { layout, options, roles: (0..layout.width).map(blank).collect(), chosen };
        let label = match &options.label {
            LabelColumn::Given(given) => Some(given),
            _ => None,
        };
        let trains = purpose.model.is_none();
        for (given, role, option) in [
            (label, Role::Label, "label"),
            (options.group_column.as_ref().filter(|_| trains), Role::Group, "group_column"),
            (options.weight_column.as_ref().filter(|_| trains), Role::Weight, "weight_column"),
        ] {
            let Some(given) = given else { continue };
            let column = choice::one(layout, given, option)?;
            if columns.roles[column].replace(role).is_some_and(|role| role != Role::Blank) {
                return Err(layout.place(column).fault("is given two uses").settled_by(&[option]));
            }
        }
        for given in options.ignore.chunks(1) {
            let ignored = choice::all(layout, given, "ignore")?;
            if let [column] = ignored[..]
                && columns.roles[column] == Some(Role::Label)
            {
                let error = layout.place(column).fault("is both label and ignored");
                return Err(error.settled_by(&["label", "ignore"]));
            }
            ignored.into_iter().for_each(|c| _ = columns.roles[c].get_or_insert(Role::Ignored));
        }
        let is_trained = |model: &crate::model::Model| {
            super::trained_names(model.parts()).contains(&&layout.place(0).title())
        };
        if columns.starts_with_row_names()
            && columns.chosen.first() != Some(&0)
            && !purpose.model.is_some_and(is_trained)
        {
            columns.roles[0].get_or_insert(Role::Ignored);
        }
        Ok(columns)
    }

    /// Ignores the open columns that the options do not choose, if they choose any.
    pub fn ignore_unchosen(&mut self) {
        for column in self.open().into_iter().filter(|_| !self.chosen.is_empty()) {
            if self.chosen.binary_search(&column).is_err() {
                self.roles[column] = Some(Role::Ignored);
            }
        }
    }

    /// Whether the first column is the unnamed index that pandas and R write.
    fn starts_with_row_names(&self) -> bool {
        let mut seen = HashSet::new();
        // R quotes its row names, and no numbers.
        let is_quoted = |record: &Record| record.starts_with_quote() && record.has_bare_cell();
        let are_quoted = self.layout.body.iter().all(is_quoted);
        let is_key =
            |cell: &[u8]| are_quoted || is_name(cell) || cell.iter().all(u8::is_ascii_digit);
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

    /// The roles in a training file.
    pub fn for_training(mut self, labels: Labels) -> Result<Vec<Role>> {
        let needs_labels = labels != Labels::Optional;
        self.refuse_misplaced_label(needs_labels)?;
        match (&self.options.label, self.open().last()) {
            (LabelColumn::Usual, Some(&last))
                if needs_labels || self.is_optional_label(last)? =>
            {
                self.roles[last] = Some(Role::Label);
            }
            (LabelColumn::None, _) if needs_labels => {
                return Err(Error::data("this task needs a label column").settled_by(&["label"]));
            }
            _ => {}
        }
        self.ignore_unchosen();
        if self.open().is_empty() {
            let cause = format!(
                "has {}, which leaves none for features",
                counted(self.layout.width, "column")
            );
            return Err(Place::line(self.layout.body[0].line).fault(cause));
        }
        self.make_features();
        for column in choice::all(self.layout, &self.options.categorical, "categorical")? {
            if self.options.precomputed {
                let cause = "holds kernel values, which are no categories";
                return Err(self.layout.place(column).fault(cause).settled_by(&["categorical"]));
            } else if let Some(Role::Feature(at)) = self.roles[column] {
                self.roles[column] = Some(Role::Category(at));
            }
        }
        Ok(self.finish())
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
                let cause =
                    format!("the label is usually last, in {last}, but {named} looks like it");
                Err(named.blame(cause).settled_by(&["label"]))
            }
            _ => Ok(()),
        }
    }

    /// Whether the `last` column is a label, in a task that needs none.
    fn is_optional_label(&self, last: usize) -> Result<bool> {
        let name = self.layout.names().get(last).filter(|name| is_name(name.as_bytes()));
        if self.open().len() == 1 || self.chosen.contains(&last) {
            Ok(false)
        } else if self.looks_like_label(last) || !self.spelled(last).any(Spelled::is_numeric) {
            Ok(true)
        } else if self.has_measurements(last) || name.is_some_and(|name| !suggests_label(name)) {
            Ok(false)
        } else if self.layout.promise.is_some() {
            Ok(true)
        } else {
            let cause = "holds a few whole numbers, so it could be a label or a feature; \
                         give it as the label, or \"none\" if it is a feature";
            Err(self.layout.place(last).fault(cause).settled_by(&["label"]))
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
