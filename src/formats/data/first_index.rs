//! Whether a table's first feature is index 0 or index 1 of LIBSVM text.
//!
//! Text that never uses index 0 may still count from it. Where a table meets such text, the zeros
//! of both must show that it counts from 1, or the user is asked.

use super::ReadOptions;
use crate::error::{Error, Result};
use crate::formats::entries::Entries;
use crate::kernel::Kernel;
use crate::limits;
use crate::model::ModelParts;

const ASK: &str = "say which";
/// Fewer rows than this show no pattern of zeros.
const ENOUGH_ROWS: usize = 10;

/// For each column or index, the share of rows in which it is not zero.
pub(super) struct Usage {
    rows: usize,
    shares: Vec<f64>,
}

impl Usage {
    /// From the place of each value that is not zero. Places from `width` on are left out.
    pub fn new(rows: usize, width: usize, used: impl Iterator<Item = usize>) -> Result<Self> {
        let mut shares = limits::collect(width, std::iter::repeat_n(0.0, width))?;
        used.filter(|&place| place < width).for_each(|place| shares[place] += 1.0 / rows as f64);
        Ok(Self { rows, shares })
    }

    /// Of some support vectors before their scaling, with the first column at place `first`.
    fn of_model(model: &ModelParts, first: usize) -> Result<Self> {
        const SAMPLED_ROWS: usize = 500;
        let scales = model.scaling.as_ref().map_or(&[][..], |scaling| &scaling.columns);
        let is_used = |&(column, value): &(u32, f64)| {
            let scale = scales.binary_search_by_key(&column, |scale| scale.column);
            let zero = scale.map_or(0.0, |at| -scales[at].shift * scales[at].factor);
            (value - zero).abs() > 1e-9 * zero.abs()
        };
        let rows = model.vectors.iter().step_by(model.vectors.len() / SAMPLED_ROWS + 1);
        let (count, entries) = (rows.len(), rows.flat_map(|row| row.entries()));
        let used = entries.filter(is_used).map(|(column, _)| column as usize + first);
        Self::new(count, model.vectors.features() + first, used)
    }

    /// How badly these columns fit `indices` that count from 0, and from 1.
    fn misfits(&self, indices: &Usage) -> [f64; 2] {
        let at = |index: usize| indices.shares.get(index).copied().unwrap_or(0.0);
        let misfit = |first: usize| -> f64 {
            (first..).zip(&self.shares).map(|(index, share)| (share - at(index)).abs()).sum()
        };
        [misfit(0), misfit(1) + at(0)]
    }

    /// Whether these columns show that `indices`, which lack 0, count from 1.
    fn counts_from_one(&self, indices: &Usage, new_rows: usize) -> bool {
        let [from_zero, from_one] = self.misfits(indices);
        // A first column that is often used would have shown as index 0.
        match self.shares[0] > 0.1 {
            true => from_one <= 2.0 * from_zero,
            false => new_rows >= ENOUGH_ROWS && 2.0 * from_one < from_zero,
        }
    }
}

/// Refuses a `table` that is wide enough to start at index 0, which `model` lacks, and might.
/// `ends_in_classes` says that one more column holds several classes and no zero.
pub(super) fn check_table(table: Usage, ends_in_classes: bool, model: &ModelParts) -> Result<()> {
    let indices = Usage::of_model(model, 1)?;
    // Counting from 0 would make that column the last index.
    let is_label =
        ends_in_classes && table.rows >= ENOUGH_ROWS && indices.shares.last() < Some(&0.25);
    if is_label || table.counts_from_one(&indices, table.rows) {
        return Ok(());
    }
    Err(Error::data(format!(
        "the model's LIBSVM text never used index 0, so the table's first column could be \
         index 0 or index 1; {ASK}"
    ))
    .settled_by(&["zero_based"]))
}

/// How the indices of LIBSVM text become columns.
pub(super) struct Indexing {
    /// What the options say.
    given: Option<bool>,
    /// `None` leaves it to the training file.
    zero_based: Option<bool>,
    /// Why index 0 is refused, if it is.
    against_zero: Option<String>,
    /// The columns of a model that may have come from a table, until the first rows are seen.
    doubted: Option<Usage>,
    is_from_table: bool,
}

impl Indexing {
    pub fn new(options: &ReadOptions, model: Option<&ModelParts>) -> Result<Self> {
        let given = options.zero_based;
        let mut indexing = Self {
            given,
            zero_based: given,
            against_zero: None,
            doubted: None,
            is_from_table: false,
        };
        match model {
            None if options.precomputed => indexing.zero_based = Some(false),
            None if given == Some(false) => {
                indexing.against_zero = Some("but the options say that it counts from 1".into());
            }
            None => {}
            Some(model) if model.kernel == Kernel::Precomputed => indexing.zero_based = Some(false),
            Some(model) if model.vectors.is_sparse() => {
                indexing.zero_based = Some(model.schema.zero_based);
                // LIBSVM's model file turns a table's columns into indices, and keeps no summary.
                let may_be_table =
                    model.summary.is_none() && model.vectors.features() <= limits::COLUMNS;
                if may_be_table && !model.schema.zero_based && given != Some(false) {
                    indexing.doubted = Some(Usage::of_model(model, 0)?);
                }
            }
            Some(model) => {
                indexing.zero_based = given.or(Some(model.schema.zero_based));
                indexing.is_from_table = true;
                if given.is_none() && !model.schema.zero_based {
                    indexing.against_zero = Some(format!(
                        "so the first column of the model's table could be index 0 or 1; {ASK}"
                    ));
                    indexing.doubted = Some(Usage::of_model(model, 0)?);
                }
            }
        }
        Ok(indexing)
    }

    /// Why the rows so far cannot have index 0, if they do.
    #[inline]
    pub fn objection(&self, entries: &Entries) -> Option<&str> {
        self.against_zero.as_deref().filter(|_| entries.uses_zero())
    }

    /// Whether a batch counts from 0.
    pub fn is_zero_based(&mut self, entries: &Entries) -> Result<bool> {
        // The model's last column, counted from 1, settles it.
        let is_open =
            |model: &Usage| entries.stored_values() > 0 && entries.greatest() < model.shares.len();
        if let Some(model) = self.doubted.take().filter(is_open) {
            let width = model.shares.len();
            let text = Usage::new(entries.rows(), width, entries.used_indices())?;
            let [from_zero, from_one] = model.misfits(&text);
            let may_shift = match self.is_from_table {
                true => !model.counts_from_one(&text, text.rows),
                false => {
                    let is_telling =
                        text.rows >= ENOUGH_ROWS && (entries.uses_zero() || width >= 10);
                    is_telling && 2.0 * from_zero < from_one
                }
            };
            match (may_shift, self.given) {
                (false, _) => {}
                (true, Some(_)) => self.zero_based = Some(true),
                (true, None) => {
                    return Err(Error::data(format!(
                        "its indices stop short of the model's last column, {width}, so they \
                         could count from 0 or from 1; {ASK}"
                    ))
                    .settled_by(&["zero_based"]));
                }
            }
        }
        Ok(self.zero_based.unwrap_or(entries.uses_zero()))
    }
}
