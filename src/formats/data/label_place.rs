//! Whether a table's label is last or first, for a model that never saw the table.
//!
//! The wrong choice shifts every feature by one column. So the first rows are read both ways, and
//! the model shows which way it understands.

use crate::control::Control;
use crate::data::{Row, Rows};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Model, Prediction};

/// Fewer rows than this have no spread to judge by.
const ENOUGH_ROWS: usize = 5;

/// How one reading of the rows suits the model. Less is better.
struct Misfit {
    /// The mean squared error, or the share of wrong classes.
    error: f64,
    /// That error as a share of the labels' variance.
    unexplained: f64,
    /// How unlike the support vectors its features are.
    strangeness: f64,
}

/// Whether the label might be first in `table`, whose rows have one value more than the model's.
pub(super) fn may_be_first(table: &[f64], model: &Model, control: &Control) -> Result<bool> {
    let width = model.features() + 1;
    let (first, last) = match [0, width - 1].map(|label| Misfit::of(table, label, model, control)) {
        [Ok(first), Ok(last)] => (first, last),
        // Values that are too large for the model.
        [Ok(_), Err(Error::Data(_))] => return Ok(true),
        [Err(Error::Data(_)), _] => return Ok(false),
        [Err(error), _] | [_, Err(error)] => return Err(error),
    };
    let has_enough = table.len() >= ENOUGH_ROWS * width;
    let explains = |misfit: &Misfit| misfit.unexplained < 0.9;
    let looks_last = 2.0 * last.strangeness < first.strangeness;
    Ok(if model.parts().task.is_classification() {
        has_enough && 2.0 * first.error < last.error && !looks_last
    } else if !has_enough {
        2.0 * first.strangeness < last.strangeness || first.error < last.error && !looks_last
    } else if explains(&first) || explains(&last) {
        first.unexplained <= last.unexplained
    } else {
        !looks_last
    })
}

impl Misfit {
    fn of(table: &[f64], label: usize, model: &Model, control: &Control) -> Result<Self> {
        let (features, parts) = (model.features(), model.parts());
        let records = table.chunks_exact(features + 1);
        let values =
            records.clone().flat_map(|record| &record[usize::from(label == 0)..][..features]);
        let rows = Rows::dense(limits::collect(table.len(), values.copied())?, features)?;
        let (labels, count) = (records.map(|record| record[label]), rows.len() as f64);
        let loss = |(prediction, label): (Prediction, f64)| match prediction {
            Prediction::Class(class) => f64::from(parts.classes[class].number() != Some(label)),
            Prediction::Value(value) => (value - label).powi(2),
        };
        let predictions = model.predict_with(&rows, control)?.into_iter();
        let error = predictions.zip(labels.clone()).map(loss).sum::<f64>() / count;
        let mean = labels.clone().sum::<f64>() / count;
        let variance = labels.map(|label| (label - mean).powi(2)).sum::<f64>() / count;

        let scaled = parts.scaling.as_ref().map(|scaling| scaling.apply(&rows)).transpose()?;
        let (new, known) = (moments(scaled.as_ref().unwrap_or(&rows))?, moments(&parts.vectors)?);
        let strangeness = |(new, known): (&(f64, f64), &(f64, f64))| {
            let spread = if rows.len() < ENOUGH_ROWS { 0.0 } else { (new.1 - known.1).abs() };
            let distance = (new.0 - known.0).abs() + spread;
            if distance > 0.0 { distance / (distance + known.1) } else { 0.0 }
        };
        Ok(Self {
            error,
            unexplained: if variance > 0.0 { error / variance } else { f64::INFINITY },
            strangeness: new.iter().zip(&known).map(strangeness).sum(),
        })
    }
}

/// Each column's mean and standard deviation.
fn moments(rows: &Rows) -> Result<Vec<(f64, f64)>> {
    let (width, count) = (rows.features(), rows.len() as f64);
    let mut sums = limits::collect(width, std::iter::repeat_n((0.0, 0.0), width))?;
    for (column, value) in rows.iter().flat_map(Row::entries) {
        let (mean, square) = &mut sums[column as usize];
        (*mean, *square) = (*mean + value / count, *square + value * value / count);
    }
    sums.iter_mut()
        .for_each(|(mean, square)| *square = f64::max(*square - *mean * *mean, 0.0).sqrt());
    Ok(sums)
}
