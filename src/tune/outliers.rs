//! What a one-class model is tuned to tell from the usual rows: labelled outliers, or made-up ones.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::columns::Columns;
use super::truth::{OUTLIER, Truth, USUAL};
use crate::data::{Dataset, Label, Rows, Targets};
use crate::error::{Error, Result};
use crate::memory;

/// Made-up outliers reach this share of a column's range beyond each of its ends.
const OVERHANG: f64 = 0.1;

/// Marks the outliers in `truth`: those labelled -1 among +1, or else the rarer of two labels.
/// If there are any, returns `data` with no weight on them, so that no model is trained on them.
pub(super) fn labelled<'a>(data: &Dataset<'a>, truth: &mut Truth) -> Result<Option<Dataset<'a>>> {
    truth.classes.fill(USUAL);
    if matches!(data.targets(), Targets::None) {
        return Ok(None);
    }
    let classes = data.classes()?;
    let size = |class| classes.of_rows().iter().filter(|&&own| own == class).count();
    let outlier = match Vec::from_iter(classes.labels().iter().map(Label::number))[..] {
        [] | [_] => return Ok(None),
        [Some(-1.0), Some(1.0)] => 0,
        [Some(1.0), Some(-1.0)] => 1,
        [_, _] => u32::from(size(1) <= size(0)),
        ref labels => {
            return Err(Error::data(format!(
                "there are {} labels, and one-class tuning takes two, for usual rows and \
                 outliers, or none",
                labels.len()
            )));
        }
    };
    let mut weights = truth.weights.clone();
    for (row, _) in classes.of_rows().iter().enumerate().filter(|row| *row.1 == outlier) {
        (truth.classes[row], weights[row]) = (OUTLIER, 0.0);
    }
    memory::require(data.rows().footprint().copy)?;
    data.clone().weighted(weights).map(Some)
}

/// `data`, and after its rows an outlier without weight for each, which `truth` is told of.
///
/// Each crosses its row with another of the rows `seen`, column by column, which breaks the ties
/// between columns. Every second one then has its values drawn evenly from the columns' ranges.
pub(super) fn made_up(
    data: &Dataset,
    truth: &mut Truth,
    seen: &[u32],
    seed: u64,
) -> Result<Dataset<'static>> {
    let (rows, columns) = (data.rows(), Columns::new(data, seen));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    // A vector that grows can take twice its final size.
    memory::require(4 * rows.footprint().copy)?;
    let mut push = |entries: &mut dyn Iterator<Item = (u32, f64)>| {
        for (column, value) in entries {
            indices.extend(rows.is_sparse().then_some(column));
            values.push(value);
        }
        starts.push(values.len());
    };
    rows.stored_rows().for_each(|row| push(&mut row.entries()));
    for (i, row) in rows.stored_rows().enumerate() {
        let parents = [row, rows.stored_row(seen[random.random_range(..seen.len())] as usize)];
        let mut stored: Vec<u32> = parents.iter().flat_map(|p| p.entries()).map(|e| e.0).collect();
        stored.sort_unstable();
        stored.dedup();
        push(&mut stored.into_iter().filter_map(|at| {
            let (value, column) = (parents[random.random_range(..2usize)].get(at), columns.get(at));
            if value == 0.0 && rows.is_sparse() {
                return None;
            } else if i % 2 == 0 || column.is_binary() {
                return Some((at, value));
            }
            let ((least, greatest), share) =
                (column.range(), random.random_range(-OVERHANG..1.0 + OVERHANG));
            Some((at, least * (1.0 - share) + greatest * share))
        }));
    }
    let both = match rows.is_sparse() {
        true => Rows::sparse(starts, indices, values, rows.features())?,
        false => Rows::dense(values, rows.features())?,
    };
    let mut weights = truth.weights.clone();
    weights.resize(both.len(), 0.0);
    truth.weights.extend_from_within(..);
    truth.classes.resize(both.len(), OUTLIER);
    Dataset::with_targets(both, Targets::None)?
        .with_schema(data.schema().clone())?
        .weighted(weights)
}
