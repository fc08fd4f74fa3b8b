//! Finding a model's columns in a table where there are no names to go by.

use std::iter::repeat_n;

use super::columns::Columns;
use super::role::Role;
use super::{LabelColumn, first_index, is_from_text, label_place, trained_width};
use crate::control::Control;
use crate::data::{Label, Schema};
use crate::error::Result;
use crate::formats::counted;
use crate::formats::number::Spelled;
use crate::formats::place::Place;
use crate::kernel::Kernel;
use crate::limits;
use crate::model::{Model, ModelParts, Task};

const ZERO_BASED: &str = ", and whether the model's LIBSVM text counted from 0";

impl Columns<'_> {
    /// Returns the label's column, if it is taken for that only because it is last.
    pub fn match_places(&mut self, model: &ModelParts) -> Result<Option<usize>> {
        let schema = &model.schema;
        // LIBSVM text that counts from 0 may never have shown that index.
        let lacks_zero =
            is_from_text(model) && !schema.zero_based && model.kernel != Kernel::Precomputed;
        let adds_zero = lacks_zero && self.options.zero_based == Some(true);
        let features = trained_width(model) + usize::from(adds_zero);
        let is_usual = self.options.label == LabelColumn::Usual;
        if !self.options.columns.is_empty() {
            self.ignore_unchosen();
        } else if !self.roles.contains(&Some(Role::Ignored)) {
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
        let (hint, options) = match may_shift && found >= features {
            true => (ZERO_BASED, &["label", "ignore", "zero_based"][..]),
            false => ("", &["label", "ignore"][..]),
        };
        // Sparse training rows may never have shown their last columns, if those are seldom used.
        let may_be_wider = is_from_text(model)
            && (!is_usual || label.is_some())
            && (self.options.zero_based.is_some() || self.is_mostly_zero_from(features));
        if found == 0 || found < features || found > features && !may_be_wider {
            return Err(Place::line(self.layout.body[0].line)
                .fault(format!(
                    "has {} to use, but the model takes {}, with or without a label; \
                 say what the others are{hint}",
                    counted(found, "column"),
                    counted(features, "feature"),
                ))
                .settled_by(options));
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
            return Err(self
                .layout
                .place(label)
                .fault(format!(
                    "would be the label, but its numbers are unlike this model's labels; \
                 say what the columns are{hint}"
                ))
                .settled_by(options));
        }
        self.make_features();
        // Index 0 goes after all others, like any that the model has never seen.
        for role in self.roles.iter_mut().filter(|_| adds_zero) {
            if let Some(Role::Feature(feature)) = role {
                *feature = feature.checked_sub(1).unwrap_or(found as u32 - 1);
            }
        }
        Ok(guessed.filter(|_| !adds_zero))
    }

    /// Refuses a table whose `last` column is taken for the label, if the first might be it.
    pub fn refuse_label_in_front(
        &self,
        last: usize,
        model: &Model,
        control: &Control,
    ) -> Result<()> {
        const SAMPLED_ROWS: usize = 200;
        let (parts, body) = (model.parts(), &self.layout.body);
        let is_used =
            |&column: &usize| matches!(self.roles[column], Some(Role::Feature(_) | Role::Label));
        let columns = Vec::from_iter((0..self.roles.len()).filter(is_used));
        let could_be = match parts.task.is_classification() {
            true => self.known(columns[0], parts) == body.len(),
            false => parts.task.is_regression(),
        };
        if !could_be || parts.schema.preparation.is_some() {
            return Ok(());
        }
        let sample = body.iter().step_by(body.len().div_ceil(SAMPLED_ROWS));
        let mut table = limits::collect(sample.len() * columns.len(), [])?;
        for cell in sample.flat_map(|record| columns.iter().map(|&column| record.cell(column))) {
            let Spelled::Number(number) = self.layout.notation.read(cell) else { return Ok(()) };
            table.push(number);
        }
        if !label_place::may_be_first(&table, model, control)? {
            return Ok(());
        }
        let first = self.layout.place(columns[0]);
        let cause = format!(
            "would be the label, but the model suits {first} as well or better; say which it is"
        );
        Err(self.layout.place(last).fault(cause).settled_by(&["label"]))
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
        let absent_label =
            match (schema.label_column, &self.options.label) {
                (Some(_), _) if kept.len() == unlabelled + 1 => None,
                (_, LabelColumn::Given(_)) => return Ok(()),
                _ if kept.len() != unlabelled => return Ok(()),
                (Some(_), LabelColumn::Usual) if unlabelled == features + 1 => {
                    return Err(Place::line(self.layout.body[0].line).fault(format!(
                    "has one column more than the model's {}: say whether it is the label or \
                     the column ignored in training",
                    counted(features, "feature")
                )).settled_by(&["label", "ignore"]));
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
