//! Under the linear kernel, any weighted sum of rows is one vector.

use fearless_simd::dispatch;

use crate::data::{ColumnMap, Row, Rows};
use crate::kernel::terms::Terms;
use crate::kernel::vector::{dot, simd};
use crate::threads::{LEAST_PIECE_WORK, Threads};

/// Each part of a sum has a vector of its own, which so many values for each column repay.
const VALUES_PER_COLUMN: usize = 4;
const MOST_PARTS: usize = 16;

/// The normal w of a hyperplane.
pub(crate) struct Normal(ColumnMap<f64>);

impl Normal {
    /// The sum of the rows `sources` times their `weights`. It is carried in twice the precision,
    /// because with unscaled features w can be 12 digits smaller than its terms.
    pub fn new(rows: &Rows, sources: &[u32], weights: &[f64]) -> Self {
        ExactSum::new(rows, sources, weights).rounded()
    }

    /// [`Normal::new`], in parts that threads can share. Their number depends only on the terms.
    pub fn in_parts(rows: &Rows, terms: &Terms, threads: Threads) -> Self {
        let values = terms.len() * rows.stored_values().div_ceil(rows.len());
        let parts = (values / (LEAST_PIECE_WORK + VALUES_PER_COLUMN * rows.features())).max(1);
        let size = terms.len().div_ceil(1 << parts.min(MOST_PARTS).ilog2()).max(1);
        let parts = terms.ids.chunks(size).zip(terms.weights.chunks(size));
        let mut parts = Vec::from_iter(parts.map(|terms| (terms, None)));
        threads.pieces(&mut parts, 1, |_, part| {
            let ((sources, weights), sum) = &mut part[0];
            *sum = Some(ExactSum::new(rows, sources, weights));
        });
        let whole = parts.into_iter().filter_map(|part| part.1).reduce(ExactSum::plus);
        whole.map_or_else(|| Self::new(rows, &[], &[]), ExactSum::rounded)
    }

    /// w·row
    #[inline]
    pub fn dot(&self, row: Row) -> f64 {
        match row {
            Row::Dense(values) | Row::Sparse(_, values)
                if values.len() <= self.0.near().len() && row.is_full(values.len()) =>
            {
                dot(values, &self.0.near()[..values.len()])
            }
            Row::Sparse(columns, values) if is_near(columns, self.0.near()) => {
                let weights = self.0.near();
                columns.iter().zip(values).map(|(&column, x)| weights[column as usize] * x).sum()
            }
            _ => row.entries().map(|(column, x)| self.0.get(column) * x).sum(),
        }
    }

    /// (column, weight) in rising order, without the zeros.
    pub fn entries(&self) -> impl Iterator<Item = (u32, f64)> {
        self.0.entries().filter(|entry| entry.1 != 0.0)
    }
}

/// A weighted sum of rows, and what rounding has lost from it.
struct ExactSum {
    sums: ColumnMap<f64>,
    errors: ColumnMap<f64>,
}

impl ExactSum {
    fn new(rows: &Rows, sources: &[u32], weights: &[f64]) -> Self {
        let (mut sums, mut errors) = (ColumnMap::new(rows, 0.0), ColumnMap::new(rows, 0.0));
        let mut buffer = Vec::new();
        dispatch!(simd::level(), _simd => {
            for (&source, &weight) in sources.iter().zip(weights) {
                let row = rows.stored_row(source as usize).widened(&mut buffer);
                let (near, near_errors) = (sums.near_mut(), errors.near_mut());
                match row {
                    Row::Sparse(columns, values) if !is_near(columns, near) => {
                        for (&column, &x) in columns.iter().zip(values) {
                            add_exactly(sums.at(column), errors.at(column), weight, x);
                        }
                    }
                    Row::Sparse(columns, values) if !row.is_full(values.len()) => {
                        for (&column, &x) in columns.iter().zip(values) {
                            let column = column as usize;
                            add_exactly(&mut near[column], &mut near_errors[column], weight, x);
                        }
                    }
                    _ => {
                        for ((sum, error), &x) in near.iter_mut().zip(near_errors).zip(row.values()) {
                            add_exactly(sum, error, weight, x);
                        }
                    }
                }
            }
        });
        Self { sums, errors }
    }

    fn plus(mut self, other: Self) -> Self {
        dispatch!(simd::level(), _simd => {
            other.sums.entries().for_each(|(column, sum)| {
                add_exactly(self.sums.at(column), self.errors.at(column), 1.0, sum);
            });
        });
        self.errors.add(&other.errors);
        self
    }

    fn rounded(mut self) -> Normal {
        self.sums.add(&self.errors);
        Normal(self.sums)
    }
}

/// Whether all of the rising `columns` have a place in `near`.
#[inline(always)]
fn is_near(columns: &[u32], near: &[f64]) -> bool {
    columns.last().is_none_or(|&last| (last as usize) < near.len())
}

/// Adds `a × b` to `sum`, and what both roundings lose to `error`.
#[inline(always)]
pub(crate) fn add_exactly(sum: &mut f64, error: &mut f64, a: f64, b: f64) {
    let product = a * b;
    let total = *sum + product;
    let taken = total - *sum;
    *error += a.mul_add(b, -product) + ((*sum - (total - taken)) + (product - taken));
    *sum = total;
}
