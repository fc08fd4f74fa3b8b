//! Finds support vectors by scanning the alphas, for callers that keep nothing between calls.

use fearless_simd::{dispatch, f64x4, prelude::*};

use super::problem::{Sample, bad_argument};
use super::products::{Selection, fold_products};
use crate::error::Error;
use crate::kernel::simd::level;

/// Fewer alphas than this are scanned before vector code could start.
const MIN_VECTORIZED_ROWS: usize = 32;

/// f(x) = Σ alpha·y·(row·x) − b, over the rows whose alpha is above 0: the C's `svm_parity`.
#[inline(always)]
pub fn decision(sample: Sample, alpha: &[f64], b: f64, x: &[f64]) -> Result<f64, Error> {
    sample.check_length(alpha, "alpha")?;
    if x.len() != sample.features() {
        return Err(bad_argument(format_args!(
            "the point has {} features and the rows have {}",
            x.len(),
            sample.features()
        )));
    }
    Ok(scanned_sum(sample, alpha, x) - b)
}

/// f(x) + b.
#[inline(always)]
pub(super) fn scanned_sum(sample: Sample, alpha: &[f64], x: &[f64]) -> f64 {
    sum_over(sample, alpha, Scan { alpha, limit: None }, x)
}

/// f(x) + b, given the rows whose alpha is above 0.
#[inline(always)]
pub(super) fn sum_over(sample: Sample, alpha: &[f64], support: impl Selection, x: &[f64]) -> f64 {
    let alpha = &alpha[..sample.rows()];
    fold_products(sample, support, [x], 0.0, move |sum, row, [product]| {
        sum + alpha[row] * sample.y[row] * product
    })
}

/// The rows whose alpha is above 0, and below `limit` if there is one.
#[derive(Clone, Copy)]
pub(super) struct Scan<'a> {
    pub(super) alpha: &'a [f64],
    pub(super) limit: Option<f64>,
}

impl Selection for Scan<'_> {
    #[inline(always)]
    fn plain(self) -> impl Iterator<Item = usize> {
        (0..self.alpha.len()).filter(move |&row| self.wants(self.alpha[row]))
    }

    #[inline(always)]
    fn vectorized<S: Simd>(self, simd: S) -> impl Iterator<Item = usize> {
        Marked { simd, scan: self, scanned: 0, marks: 0 }
    }
}

impl Scan<'_> {
    /// Offers the rows in order, until one is `found`.
    #[inline(always)]
    #[expect(clippy::manual_find, reason = "`find` may be left outside the vector code")]
    pub(super) fn find(self, mut found: impl FnMut(usize) -> bool) -> Option<usize> {
        if self.alpha.len() < MIN_VECTORIZED_ROWS {
            return self.plain().find(|&row| found(row));
        }
        dispatch!(level(), simd => {
            for row in self.vectorized(simd) {
                if found(row) {
                    return Some(row);
                }
            }
            None
        })
    }

    #[inline(always)]
    fn wants(&self, alpha: f64) -> bool {
        alpha > 0.0 && self.limit.is_none_or(|limit| alpha < limit)
    }

    /// A bit for each of at most 64 alphas.
    #[inline(always)]
    fn mark<S: Simd>(&self, simd: S, alphas: &[f64]) -> u64 {
        let (vectors, rest) = alphas.as_chunks::<4>();
        let mut marks = 0;
        for &alpha in rest.iter().rev() {
            marks = marks << 1 | u64::from(self.wants(alpha));
        }
        for &vector in vectors.iter().rev() {
            let alpha = f64x4::load_array(simd, vector);
            let mut wanted = alpha.simd_gt(0.0);
            if let Some(limit) = self.limit {
                wanted &= alpha.simd_lt(limit);
            }
            marks = marks << 4 | wanted.to_bitmask();
        }
        marks
    }
}

/// Tests 64 alphas at a time, without a branch for each.
struct Marked<'a, S> {
    simd: S,
    scan: Scan<'a>,
    scanned: usize,
    /// The wanted rows among the last 64 scanned that have not been given out yet.
    marks: u64,
}

impl<S: Simd> Marked<'_, S> {
    /// Scans until there are marks, and says whether there are.
    #[inline(always)]
    fn refill(&mut self) -> bool {
        while self.marks == 0 && self.scanned < self.scan.alpha.len() {
            let rest = &self.scan.alpha[self.scanned..];
            self.marks = match rest.first_chunk::<64>() {
                Some(full) => self.scan.mark(self.simd, full),
                None => self.scan.mark(self.simd, rest),
            };
            self.scanned += 64;
        }
        self.marks != 0
    }

    #[inline(always)]
    fn take_mark(&mut self) -> usize {
        let bit = self.marks.trailing_zeros() as usize;
        self.marks &= self.marks - 1;
        self.scanned - 64 + bit
    }
}

impl<S: Simd> Iterator for Marked<'_, S> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        self.refill().then(|| self.take_mark())
    }

    /// An inner loop of its own keeps a running sum in a register.
    #[inline(always)]
    fn fold<T, F: FnMut(T, usize) -> T>(mut self, mut total: T, mut add: F) -> T {
        while self.refill() {
            while self.marks != 0 {
                total = add(total, self.take_mark());
            }
        }
        total
    }
}
