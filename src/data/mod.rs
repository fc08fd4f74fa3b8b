//! Rows, labels and scaling, checked once on entry.

mod array;
mod classes;
mod column_map;
mod csr;
mod notes;
mod preparation;
mod row;
mod rows;
mod scaling;
mod spelling;

use std::borrow::Cow;

pub(crate) use classes::too_many_classes;
pub use classes::{Classes, Label};
pub(crate) use column_map::ColumnMap;
pub use csr::{CsrIndex, Float};
pub use notes::{ColumnNote, Notes, Treatment};
pub use preparation::{Column, Encoding, Preparation};
pub use row::Row;
pub(crate) use row::{Floats, StoredRow};
pub use rows::Rows;
pub use scaling::{ColumnScale, Scale, Scaling};
pub use spelling::Case;
pub(crate) use spelling::{canonical, compare_caseless};

use crate::error::{Error, Result};

/// What each row should predict.
#[derive(Clone, Debug)]
pub enum Targets<'a> {
    /// Nothing, which only one-class training accepts.
    None,
    /// Regression targets, or class labels that are numbers.
    Numbers(Cow<'a, [f64]>),
    /// Class labels as the user wrote them.
    Classes(Classes),
}

/// How a file named its columns, so that prediction can find them again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    /// A name for each feature, or none at all.
    pub feature_names: Vec<String>,
    /// The name of the label's column.
    pub label_name: Option<String>,
    /// Column `j` is sparse index `j` if true, and `j + 1` if not.
    pub zero_based: bool,
    /// The label's place among a table's columns, from 0.
    pub label_column: Option<usize>,
    /// The rising places of a table's other columns that are not features.
    pub ignored_columns: Vec<usize>,
    /// How a table's columns became the features, unless they were numbers taken as they stood.
    pub preparation: Option<Preparation>,
}

/// Rows with what is known about them.
#[derive(Clone, Debug)]
pub struct Dataset<'a> {
    rows: Rows<'a>,
    targets: Targets<'a>,
    weights: Option<Cow<'a, [f64]>>,
    own_columns: Option<Vec<u32>>,
    groups: Option<Vec<u32>>,
    /// If only some rows have a target: which ones, and theirs.
    partial: Option<(Vec<u32>, Targets<'a>)>,
    schema: Schema,
    notes: Notes,
}

impl<'a> Dataset<'a> {
    /// Rows with a number each: a class label or a regression target.
    pub fn new(rows: Rows<'a>, targets: impl Into<Cow<'a, [f64]>>) -> Result<Self> {
        Self::with_targets(rows, Targets::Numbers(targets.into()))
    }

    /// Rows with any kind of target.
    pub fn with_targets(rows: Rows<'a>, targets: Targets<'a>) -> Result<Self> {
        match &targets {
            Targets::None => {}
            Targets::Numbers(numbers) => {
                check_count(&rows, numbers.len(), "labels")?;
                if let Some(row) = numbers.iter().position(|number| !number.is_finite()) {
                    return Err(Error::data(format!(
                        "the label of row {row} is not a finite number"
                    )));
                }
            }
            Targets::Classes(classes) => check_count(&rows, classes.of_rows().len(), "labels")?,
        }
        Ok(Self::unchecked(rows, targets))
    }

    fn unchecked(rows: Rows<'a>, targets: Targets<'a>) -> Self {
        Self {
            rows,
            targets,
            weights: None,
            own_columns: None,
            groups: None,
            partial: None,
            schema: Schema::default(),
            notes: Notes::default(),
        }
    }

    /// Rows of which only those in `labelled` have one of the `targets`.
    pub(crate) fn partly_labelled(
        rows: Rows<'a>,
        labelled: Vec<u32>,
        targets: Targets<'a>,
    ) -> Self {
        Self { partial: Some((labelled, targets)), ..Self::unchecked(rows, Targets::None) }
    }

    /// Gives each row the number of its group, such as a patient or a batch.
    pub fn with_groups(mut self, groups: Vec<u32>) -> Result<Self> {
        check_count(&self.rows, groups.len(), "groups")?;
        self.groups = Some(groups);
        Ok(self)
    }

    pub(crate) fn with_notes(self, notes: Notes) -> Self {
        Self { notes, ..self }
    }

    /// Weights the rows: 2 counts a row twice, and 0 leaves it out.
    pub fn weighted(mut self, weights: impl Into<Cow<'a, [f64]>>) -> Result<Self> {
        self.set_weights(weights.into())?;
        Ok(self)
    }

    /// [`Dataset::weighted`] in place. A failure changes nothing.
    pub(crate) fn set_weights(&mut self, weights: Cow<'a, [f64]>) -> Result<()> {
        check_count(&self.rows, weights.len(), "weights")?;
        if let Some(row) = weights.iter().position(|w| !(w.is_finite() && *w >= 0.0)) {
            return Err(Error::data(format!(
                "the weight of row {row} is not a finite number of 0 or more"
            )));
        }
        self.weights = Some(weights);
        Ok(())
    }

    /// For a precomputed kernel: the column that holds each row's value against itself.
    /// Without this call, row `i` owns column `i`.
    pub fn with_own_columns(mut self, columns: Vec<u32>) -> Result<Self> {
        check_count(&self.rows, columns.len(), "serial numbers")?;
        self.own_columns = Some(columns);
        Ok(self)
    }

    /// Names the columns; a model trained on this data keeps the names.
    pub fn with_schema(mut self, schema: Schema) -> Result<Self> {
        let (names, features) = (schema.feature_names.len(), self.rows.features());
        if names != 0 && names != features {
            return Err(Error::data(format!("there are {names} names for {features} features")));
        } else if schema.preparation.as_ref().is_some_and(|p| !p.suits(features)) {
            return Err(Error::data(format!("the preparation does not give {features} features")));
        }
        self.schema = schema;
        Ok(self)
    }

    /// The features.
    pub fn rows(&self) -> &Rows<'a> {
        &self.rows
    }

    /// Whether the data itself is sparse, as counts of words are. A table is not, even if its
    /// one-hot features are stored as sparse rows.
    pub fn is_sparse(&self) -> bool {
        self.rows.is_sparse() && self.schema.preparation.is_none()
    }

    /// Each row's group, if the rows have any. A file's are numbered from 0 as they first appear.
    pub fn groups(&self) -> Option<&[u32]> {
        self.groups.as_deref()
    }

    /// What was done to the table that the data was read from.
    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// If only some rows have a label, as may be in a file to predict: their rising places, and
    /// their targets. [`Dataset::targets`] then has none.
    pub fn partial_targets(&self) -> Option<(&[u32], &Targets<'a>)> {
        self.partial.as_ref().map(|(rows, targets)| (&rows[..], targets))
    }

    /// The rows of [`Dataset::partial_targets`] with those targets, or else all the data.
    pub fn labelled(&self) -> Cow<'_, Self> {
        self.partial_targets().map_or(Cow::Borrowed(self), |(rows, targets)| {
            Cow::Owned(Self::unchecked(self.rows.select(rows), targets.clone()))
        })
    }

    /// The labels or regression targets.
    pub fn targets(&self) -> &Targets<'a> {
        &self.targets
    }

    /// The column names.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The weight of a row; 1 unless set.
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// See [`Dataset::with_own_columns`].
    pub(crate) fn own_column(&self, row: usize) -> u32 {
        self.own_columns.as_ref().map_or(row as u32, |columns| columns[row])
    }

    /// The targets as classes.
    pub fn classes(&self) -> Result<Cow<'_, Classes>> {
        match &self.targets {
            Targets::None => Err(Error::data("classification needs labels")),
            Targets::Numbers(numbers) => Classes::from_numbers(numbers).map(Cow::Owned),
            Targets::Classes(classes) => Ok(Cow::Borrowed(classes)),
        }
    }

    /// The targets as numbers.
    pub fn numbers(&self) -> Result<Cow<'_, [f64]>> {
        match &self.targets {
            Targets::None => Err(Error::data("regression needs targets")),
            Targets::Numbers(numbers) => Ok(Cow::Borrowed(numbers)),
            Targets::Classes(classes) => (classes.of_rows().iter().enumerate())
                .map(|(row, &class)| {
                    let label = &classes.labels()[class as usize];
                    label.number().ok_or_else(|| {
                        Error::data(format!("the target of row {row}, {label}, is not a number"))
                    })
                })
                .collect(),
        }
    }
}

fn check_count(rows: &Rows, count: usize, things: &str) -> Result<()> {
    if count != rows.len() {
        return Err(Error::data(format!("there are {count} {things} for {} rows", rows.len())));
    }
    Ok(())
}
