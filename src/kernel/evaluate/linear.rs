//! Under the linear kernel, any weighted sum of rows is one vector.

use fearless_simd::dispatch;

use crate::data::{ColumnMap, Row, Rows};
use crate::kernel::vector::{dot, simd};

/// The normal w of a hyperplane.
pub(crate) struct Normal(ColumnMap<f64>);

impl Normal {
    /// The sum of the rows `sources` times their `weights`. It is carried in twice the precision,
    /// because with unscaled features w can be 12 digits smaller than its terms.
    pub fn new(rows: &Rows, sources: &[u32], weights: &[f64]) -> Self {
        let (mut sums, mut errors) = (ColumnMap::new(rows, 0.0), ColumnMap::new(rows, 0.0));
        let mut buffer = Vec::new();
        dispatch!(simd::level(), _simd => {
            for (&source, &weight) in sources.iter().zip(weights) {
                match rows.stored_row(source as usize).widened(&mut buffer) {
                    Row::Dense(values) => {
                        for ((sum, error), &x) in sums.near_mut().iter_mut().zip(errors.near_mut()).zip(values) {
                            add_exactly(sum, error, weight, x);
                        }
                    }
                    Row::Sparse(columns, values) => {
                        for (&column, &x) in columns.iter().zip(values) {
                            add_exactly(sums.at(column), errors.at(column), weight, x);
                        }
                    }
                }
            }
        });
        for (column, error) in errors.entries().filter(|entry| entry.1 != 0.0) {
            *sums.at(column) += error;
        }
        Self(sums)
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
            Row::Sparse(columns, values)
                if columns.last().is_some_and(|&last| (last as usize) < self.0.near().len()) =>
            {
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

/// Adds `a × b` to `sum`, and what both roundings lose to `error`.
#[inline(always)]
pub(crate) fn add_exactly(sum: &mut f64, error: &mut f64, a: f64, b: f64) {
    let product = a * b;
    let total = *sum + product;
    let taken = total - *sum;
    *error += a.mul_add(b, -product) + ((*sum - (total - taken)) + (product - taken));
    *sum = total;
}
