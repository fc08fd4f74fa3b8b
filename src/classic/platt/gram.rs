//! A whole run's store of products between rows, and of the sums made from them.

use crate::classic::Sample;
use crate::classic::products::{dot, fold_products};
use crate::memory;

/// Neighbouring rows whose sums are computed together: their products fill one cache line.
const BLOCK: usize = 8;
/// Shorter products are quicker to compute than to fetch.
const MIN_FEATURES: usize = 4;
/// The store is used only if it would fit in this, and in memory, even were every row to move.
const MAX_BYTES: usize = 256 << 20;

pub(super) struct Gram<'a> {
    sample: Sample<'a>,
    /// Each row's products with all rows, padded to whole blocks. Empty until its alpha moves.
    lines: Vec<Vec<f64>>,
    /// Each row's product with itself.
    squares: Vec<f64>,
    /// f(x) + b for each block of rows, with the value of `steps` that it holds for.
    sums: Vec<(u64, [f64; BLOCK])>,
    steps: u64,
}

impl<'a> Gram<'a> {
    /// For alphas that are all 0.
    pub(super) fn if_worthwhile(sample: Sample<'a>) -> Option<Self> {
        let rows = sample.rows();
        let fits = rows.saturating_mul(rows) <= MAX_BYTES / size_of::<f64>();
        let bytes = || rows * (rows + 2 * BLOCK) * size_of::<f64>() + sample.loop_bytes();
        (fits && sample.features() >= MIN_FEATURES && memory::require(bytes()).is_ok()).then(|| {
            Self {
                sample,
                lines: vec![Vec::new(); rows],
                squares: (0..rows).map(|row| dot(sample.row(row), sample.row(row))).collect(),
                sums: vec![(0, [0.0; BLOCK]); rows.div_ceil(BLOCK)],
                steps: 0,
            }
        })
    }

    /// f(x) + b for a row, given the rows whose alpha is above 0.
    pub(super) fn sum(
        &mut self,
        alpha: &[f64],
        support: impl Iterator<Item = usize>,
        row: usize,
    ) -> f64 {
        let block = row / BLOCK;
        if self.sums[block].0 != self.steps {
            let mut sums = [0.0; BLOCK];
            for other in support {
                let factor = alpha[other] * self.sample.y[other];
                let products = self.lines[other].as_chunks::<BLOCK>().0[block];
                for (sum, product) in sums.iter_mut().zip(products) {
                    *sum += factor * product;
                }
            }
            self.sums[block] = (self.steps, sums);
        }
        self.sums[block].1[row % BLOCK]
    }

    /// The products i·i, i·j and j·j, if they are stored.
    pub(super) fn pair_products(&self, i: usize, j: usize) -> Option<[f64; 3]> {
        let mixed = self.lines[i].get(j).or_else(|| self.lines[j].get(i))?;
        Some([self.squares[i], *mixed, self.squares[j]])
    }

    /// The lines of a pair whose alphas are about to move, which puts every sum out of date.
    pub(super) fn lines_of_moving(&mut self, pair: [usize; 2]) -> [&[f64]; 2] {
        self.steps += 1;
        for row in pair {
            if self.lines[row].is_empty() {
                self.lines[row] = self.new_line(row);
            }
        }
        pair.map(|row| self.lines[row].as_slice())
    }

    fn new_line(&self, row: usize) -> Vec<f64> {
        let mut line = vec![0.0; self.sums.len() * BLOCK];
        // Products are symmetric to the bit, so the stored lines already hold some of this one.
        let mut missing = Vec::new();
        for (other, stored) in self.lines.iter().enumerate() {
            match stored.get(row) {
                Some(&product) => line[other] = product,
                None => missing.push(other),
            }
        }
        let store = |(), other, [product]: [f64; 1]| line[other] = product;
        let (rows, points) = (missing.into_iter(), [self.sample.row(row)]);
        fold_products(self.sample, rows, points, (), store);
        line
    }
}
