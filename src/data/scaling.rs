//! Putting columns on one scale.

use super::{ColumnMap, Dataset, Rows};
use crate::error::Result;
use crate::memory::{self, Buffer, Footprint};

/// How features are scaled before training. Sparse data is never shifted, so zeros stay zeros,
/// and a table's one-hot features and flags stay 0 or 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Scale {
    /// Use the values as they are.
    #[default]
    None,
    /// Mean 0 and standard deviation 1.
    Standard,
    /// From -1 to 1.
    Range,
}

/// One column's value `x` becomes `(x - shift) * factor`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColumnScale {
    /// The column, from 0.
    pub column: u32,
    /// Subtracted first.
    pub shift: f64,
    /// Multiplied second.
    pub factor: f64,
}

/// A [`Scale`] fitted to training data.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaling {
    /// How it was fitted.
    pub kind: Scale,
    /// In rising order of column. Other columns are left as they are.
    pub columns: Vec<ColumnScale>,
}

/// Weighted running statistics of one column.
#[derive(Clone, Copy)]
struct Spread {
    weight: f64,
    mean: f64,
    squares: f64,
    least: f64,
    greatest: f64,
}

impl Spread {
    const EMPTY: Self = Self {
        weight: 0.0,
        mean: 0.0,
        squares: 0.0,
        least: f64::INFINITY,
        greatest: f64::NEG_INFINITY,
    };

    fn add(&mut self, value: f64, weight: f64) {
        self.weight += weight;
        let step = value - self.mean;
        self.mean += step * (weight / self.weight);
        self.squares += weight * step * (value - self.mean);
        self.least = self.least.min(value);
        self.greatest = self.greatest.max(value);
    }

    /// The shift and the width that becomes 1.
    fn shift_and_width(&self, kind: Scale, centred: bool) -> (f64, f64) {
        let (least, greatest) = (self.least, self.greatest);
        let deviation = (self.squares / self.weight).sqrt();
        let (shift, width) = match (kind, centred) {
            (Scale::Range, true) => (least / 2.0 + greatest / 2.0, greatest / 2.0 - least / 2.0),
            (Scale::Range, false) => (0.0, greatest.max(-least)),
            (_, true) => (self.mean, deviation),
            (_, false) => (0.0, deviation),
        };
        // Rounding must stay far below the other columns' differences, however large it is itself.
        let rounding = is_rounding(least, greatest).then_some(greatest - least);
        (
            shift,
            rounding.filter(|&range| width <= range).map_or(width, |range| (1e6 * range).max(1.0)),
        )
    }
}

/// Whether values from `least` to `greatest` are one number, but for the rounding of arithmetic.
fn is_rounding(least: f64, greatest: f64) -> bool {
    let size = greatest.max(-least);
    // Counts, ids and time stamps are exact.
    let is_whole = |value: f64| value.fract() == 0.0 && value.abs() < 2f64.powi(53);
    let last_digits = greatest - least <= 1e-13 * size && !(is_whole(least) && is_whole(greatest));
    // What is left when ordinary numbers cancel has few bits, where a tiny measurement has many.
    let has_few_bits = |value: f64| (value as f32).to_bits().trailing_zeros() >= 13;
    last_digits || (1e-20..1e-11).contains(&size) && has_few_bits(least) && has_few_bits(greatest)
}

impl Scaling {
    /// `kind` fitted to all of `data`, as training fits it; `None` for [`Scale::None`].
    pub fn of(kind: Scale, data: &Dataset) -> Option<Self> {
        Self::fit(kind, data, 0..data.rows().len() as u32)
    }

    /// Fits `kind` to the rows `ids` of `data`, honouring their weights.
    pub(crate) fn fit(kind: Scale, data: &Dataset, ids: impl Iterator<Item = u32>) -> Option<Self> {
        if kind == Scale::None {
            return None;
        }
        let rows = data.rows();
        let mut spreads = ColumnMap::new(rows, Spread::EMPTY);
        let mut total = 0.0;
        for i in ids {
            let weight = data.weight(i as usize);
            if weight > 0.0 {
                total += weight;
                for (column, value) in rows.stored_row(i as usize).entries() {
                    spreads.at(column).add(value, weight);
                }
            }
        }
        let preparation = data.schema().preparation.as_ref();
        let numeric = preparation.map(|preparation| Vec::from_iter(preparation.numeric_features()));
        let is_numeric = |column: u32| {
            numeric.as_ref().is_none_or(|numeric| numeric.binary_search(&(column as usize)).is_ok())
        };
        let seen = spreads.entries().filter(|(column, s)| s.weight > 0.0 && is_numeric(*column));
        let columns = seen.map(|(column, mut spread)| {
            if spread.weight < total {
                spread.add(0.0, total - spread.weight);
            }
            let (shift, width) = spread.shift_and_width(kind, !data.is_sparse());
            // A constant column has no width to divide by.
            let factor = Some(1.0 / width).filter(|factor| factor.is_normal());
            ColumnScale { column, shift, factor: factor.unwrap_or(1.0) }
        });
        Some(Self { kind, columns: columns.collect() })
    }

    /// The scale of a column, if it has one.
    pub fn of_column(&self, column: u32) -> Option<&ColumnScale> {
        let at_once = self.columns.get(column as usize);
        at_once.filter(|scale| scale.column == column).or_else(|| {
            let at = self.columns.binary_search_by_key(&column, |s| s.column);
            at.ok().map(|at| &self.columns[at])
        })
    }

    /// Scaled copies of `rows`. Fails if a value overflows.
    pub fn apply(&self, rows: &Rows) -> Result<Rows<'static>> {
        memory::guarded(Footprint::default(), || self.apply_to(rows, 0..rows.len() as u32))
    }

    /// [`Scaling::apply`] for the rows `ids` alone.
    pub(crate) fn apply_to(
        &self,
        rows: &Rows,
        ids: impl Iterator<Item = u32> + Clone,
    ) -> Result<Rows<'static>> {
        let chosen = ids.map(|id| rows.stored_row(id as usize));
        let stored = chosen.clone().map(|row| row.len()).sum();
        let scaled = |(column, value): (u32, f64)| match self.of_column(column) {
            Some(scale) => (value - scale.shift) * scale.factor,
            None => value,
        };
        let width = self.columns.last().map_or(0, |s| s.column as usize + 1);
        let mut values = Buffer::with_capacity(stored);
        if !rows.is_sparse() && rows.features() >= width {
            chosen.for_each(|row| values.extend(row.entries().map(scaled)));
            return Rows::of_dense(values.into(), rows.features());
        }
        // A shifted column is no longer zero where a row leaves it out.
        let shifted = self.columns.iter().filter(|scale| scale.shift != 0.0);
        let shifted: Buffer<u32> = shifted.map(|scale| scale.column).collect();
        let (mut starts, mut columns) = (Buffer::filled(0, 1), Buffer::with_capacity(stored));
        for row in chosen {
            let mut missing = shifted.iter().copied().peekable();
            let mut push = |entry: (u32, f64)| {
                columns.push(entry.0);
                values.push(scaled(entry));
            };
            for entry in row.entries() {
                while let Some(column) = missing.next_if(|&column| column <= entry.0) {
                    if column < entry.0 {
                        push((column, 0.0));
                    }
                }
                push(entry);
            }
            missing.for_each(|column| push((column, 0.0)));
            starts.push(values.len());
        }
        Rows::of_sparse(starts.into(), columns.into(), values.into(), rows.features().max(width))
    }
}
