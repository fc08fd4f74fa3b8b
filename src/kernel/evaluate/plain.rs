//! Sums of kernel values made one at a time from the rows, for tolerances near f64's limit.

use super::gram::Gram;
use super::linear::add_exactly;
use crate::error::Result;
use crate::kernel::function::Kernel;
use crate::kernel::terms::Terms;
use crate::kernel::vector::Real;
use crate::threads::Threads;

/// A sum, and the size of the rounding error that its kernel values leave in it.
#[derive(Clone, Copy, Default)]
pub(crate) struct PlainSum {
    pub sum: f64,
    pub rounding: f64,
}

impl Gram<'_> {
    /// About the most that rounding does to a sum of `terms` in f64, at one of their own rows.
    pub fn rounding_in_sums(&self, terms: &Terms) -> f64 {
        let (mut total, mut squares, mut largest) = (0.0, 0.0, 0.0f64);
        for (&id, weight) in terms.ids.iter().zip(&terms.weights) {
            let squared_length = self.squared_length(id);
            // An RBF exponent is a difference of squared lengths, and loses their digits.
            let (size, loss) = match self.coordinates.kernel {
                // Its sums are carried in twice the precision.
                Kernel::Linear => return 0.0,
                Kernel::Rbf { .. } => (1.0, 2.0 * squared_length.min(f64::FAR)),
                Kernel::Polynomial { degree, .. } => {
                    (self.coordinates.size(squared_length), degree.into())
                }
                Kernel::Sigmoid { .. } => (1.0, 1.0),
                Kernel::Precomputed => (self.plain_value(id, id).abs().sqrt(), 0.0),
            };
            total += (weight * size).abs();
            squares += (weight * size * loss).powi(2);
            largest = largest.max(size);
        }
        f64::ROUNDING * largest * (total + squares.sqrt())
    }

    /// Each query's sum of kernel values against `terms`, added up without rounding.
    pub fn plain_sums(
        &self,
        terms: &Terms,
        queries: &[u32],
        threads: Threads,
    ) -> Result<Vec<PlainSum>> {
        let roundings = match self.coordinates.kernel {
            Kernel::Polynomial { degree, .. } => 1.0 + f64::from(degree),
            _ => 1.0,
        };
        let mut sums = vec![PlainSum::default(); queries.len()];
        threads.pieces(&mut sums, 16, |start, sums| {
            if threads.control.check_cancelled().is_err() {
                return;
            }
            for (out, &query) in sums.iter_mut().zip(&queries[start..]) {
                let (mut sum, mut lost, mut squares) = (0.0, 0.0, 0.0);
                for (&source, &weight) in terms.ids.iter().zip(&terms.weights) {
                    let value = self.plain_value(query, source);
                    add_exactly(&mut sum, &mut lost, weight, value);
                    squares += (weight * value).powi(2);
                }
                let rounding = roundings * f64::ROUNDING * squares.sqrt();
                *out = PlainSum { sum: sum + lost, rounding };
            }
        });
        threads.control.check_cancelled()?;
        Ok(sums)
    }

    fn plain_value(&self, query: u32, source: u32) -> f64 {
        let (query, source) =
            (self.rows.stored_row(query as usize), self.sources.stored_row(source as usize));
        match self.coordinates.kernel {
            Kernel::Precomputed => self.coordinates.plain_product(query, source),
            kernel => kernel.value(query.entries(), source.entries()),
        }
    }
}
