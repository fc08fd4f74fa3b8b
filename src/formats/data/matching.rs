//! Finding a model's columns in a table.

use std::collections::HashMap;
use std::iter::repeat_n;

use super::LabelColumn;
use super::columns::{Columns, Role, listed};
use super::first_index;
use super::names::loosely;
use super::number::{Spelled, marks_missing};
use crate::data::{Label, Schema};
use crate::error::{Error, Result};
use crate::formats::counted;
use crate::kernel::Kernel;
use crate::limits;
use crate::model::{ModelParts, Task};

const ZERO_BASED: &str = "; if the model's LIBSVM text counted from 0, give --zero-based";

impl Columns<'_> {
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
        limits::check_spare(128 * schema.feature_names.len())?;
        let features = (0..).map(Role::Feature).zip(&schema.feature_names);
        let is_usual = self.options.label == LabelColumn::Usual;
        let label = schema.label_name.iter().filter(|_| is_usual);
        let mut wanted: Vec<_> = features.chain(label.map(|l| (Role::Label, l))).collect();
        let names = self.layout.names();
        for spell in [str::to_owned, loosely] {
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
        Err(Error::data(format!(
            "the header on line {} lacks {} that the model was trained on: {}",
            self.layout.header.as_ref().map_or(1, |header| header.0),
            counted(wanted.len(), "column"),
            listed(wanted.iter().map(|&(_, name)| name))
        )))
    }

    fn match_places(&mut self, model: &ModelParts) -> Result<()> {
        let schema = &model.schema;
        // LIBSVM text that counts from 0 may never have shown that index.
        let lacks_zero =
            model.vectors.is_sparse() && !schema.zero_based && model.kernel != Kernel::Precomputed;
        let adds_zero = lacks_zero && self.options.zero_based == Some(true);
        let features = model.vectors.features() + usize::from(adds_zero);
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
        let may_shift = lacks_zero && self.options.zero_based.is_none();
        let hint = if may_shift && found >= features { ZERO_BASED } else { "" };
        // Sparse training rows may never have shown their last columns, if those are seldom used.
        let may_be_wider = model.vectors.is_sparse()
            && (!is_usual || label.is_some())
            && (self.options.zero_based.is_some() || self.is_mostly_zero_from(features));
        if found == 0 || found < features || found > features && !may_be_wider {
            return Err(Error::data(format!(
                "line {} has {} to use, but the model takes {}, with or without a label; \
                 --label and --ignore say what the others are{hint}",
                self.layout.body[0].line,
                counted(found, "column"),
                counted(features, "feature"),
            )));
        }
        let guessed = label.copied().filter(|&column| {
            schema.label_column.is_none()
                && !self.looks_like_label(column)
                && self.spelled(column).all(|cell| matches!(cell, Spelled::Number(_)))
        });
        if may_shift && (guessed.is_some() || found > features) {
            let rows = self.layout.body.len();
            let ends_in_classes = guessed.is_some_and(|last| {
                let is_varied =
                    self.spelled(last).zip(self.spelled(last).skip(1)).any(|(a, b)| a != b);
                is_varied && self.uses(last) == rows && self.known(last, model) == rows
            });
            first_index::check_table(self.usage()?, ends_in_classes, model)?;
        }
        if let Some(label) = guessed.filter(|&label| self.is_unlike_labels(label, model)) {
            return Err(Error::data(format!(
                "{} would be the label, but its numbers are unlike this model's labels; \
                 --label and --ignore say what the columns are{hint}",
                self.layout.place(label)
            )));
        }
        self.make_features();
        // Index 0 goes after all others, like any that the model has never seen.
        for role in self.roles.iter_mut().filter(|_| adds_zero) {
            if let Some(Role::Feature(feature)) = role {
                *feature = feature.checked_sub(1).unwrap_or(found as u32 - 1);
            }
        }
        Ok(())
    }

    /// How many of a column's first cells are not zero.
    fn uses(&self, column: usize) -> usize {
        self.spelled(column).filter(|&cell| cell != Spelled::Number(0.0)).count()
    }

    /// How many of a column's first cells are numbers that are classes of `model`.
    fn known(&self, column: usize, model: &ModelParts) -> usize {
        let classes = model.classes.iter().filter_map(Label::number).map(Spelled::Number);
        self.spelled(column).filter(|&cell| classes.clone().any(|class| class == cell)).count()
    }

    /// Whether each open column after the `first` few is zero in at least half of its rows.
    fn is_mostly_zero_from(&self, first: usize) -> bool {
        self.open().iter().skip(first).all(|&c| 2 * self.uses(c) <= self.layout.body.len())
    }

    /// How the first rows use the open columns.
    fn usage(&self) -> Result<first_index::Usage> {
        let open = self.open();
        let used = (0..).zip(&open).flat_map(|(feature, &c)| repeat_n(feature, self.uses(c)));
        first_index::Usage::new(self.layout.body.len(), open.len(), used)
    }

    /// Whether the column taken for the `label` is more likely a feature, after an id or a label
    /// in front.
    fn is_unlike_labels(&self, label: usize, model: &ModelParts) -> bool {
        if !model.task.is_classification() {
            return model.task == Task::OneClass && self.has_measurements(label);
        }
        match (self.layout.body.len(), self.known(label, model)) {
            (rows, found) if found == rows => false,
            // One row may well have a new class.
            (1, _) => self.has_measurements(label),
            (rows, found) => 2 * found < rows || self.known(self.open()[0], model) == rows,
        }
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
                return Err(Error::data(format!(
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
