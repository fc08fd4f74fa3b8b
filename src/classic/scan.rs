//! Finds support vectors by scanning the alphas, for callers that keep nothing between calls.

use fearless_simd::{dispatch, f64x8, prelude::*};

use super::problem::{Sample, bad_argument};
use super::products::each_product;
use crate::Error;
use crate::kernel::simd::level;

/// f(x) = Σ alpha·y·(row·x) − b, over the rows whose alpha is above 0: the C's `svm_parity`.
#[inline]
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
pub(super) fn scanned_sum(sample: Sample, alpha: &[f64], x: &[f64]) -> f64 {
    dispatch!(level(), simd => sum_over(simd, sample, alpha, positive(simd, alpha, None), x))
}

/// f(x) + b, given the rows whose alpha is above 0.
#[inline(always)]
pub(super) fn sum_over<S: Simd>(
    simd: S,
    sample: Sample,
    alpha: &[f64],
    support: impl Iterator<Item = usize>,
    x: &[f64],
) -> f64 {
    let mut sum = 0.0;
    each_product(simd, sample, support, [x], |row, [product]| {
        sum += alpha[row] * sample.y[row] * product;
    });
    sum
}

/// The rows whose alpha is above 0, and below `limit` if there is one.
#[inline(always)]
pub(super) fn positive<S: Simd>(simd: S, alpha: &[f64], limit: Option<f64>) -> Positive<'_, S> {
    Positive {
        simd,
        alpha,
        limit,
        scanned: 0,
        base: 0,
        marks: 0,
    }
}

/// Tests 64 alphas at a time, without a branch for each.
pub(super) struct Positive<'a, S> {
    simd: S,
    alpha: &'a [f64],
    limit: Option<f64>,
    scanned: usize,
    /// Bit i of `marks` stands for row `base + i`.
    base: usize,
    marks: u64,
}

impl<S: Simd> Positive<'_, S> {
    #[inline(always)]
    fn mark(&self, alphas: &[f64]) -> u64 {
        let (vectors, rest) = alphas.as_chunks::<8>();
        let mut marks = 0;
        for &alpha in rest.iter().rev() {
            marks = marks << 1 | u64::from(alpha > 0.0 && self.limit.is_none_or(|c| alpha < c));
        }
        for &vector in vectors.iter().rev() {
            let alpha = f64x8::load_array(self.simd, vector);
            let mut wanted = alpha.simd_gt(0.0);
            if let Some(limit) = self.limit {
                wanted &= alpha.simd_lt(limit);
            }
            marks = marks << 8 | wanted.to_bitmask();
        }
        marks
    }
}

impl<S: Simd> Iterator for Positive<'_, S> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.marks == 0 {
            let rest = self.alpha.get(self.scanned..)?;
            self.marks = match rest.first_chunk::<64>() {
                Some(full) => self.mark(full),
                None => self.mark(rest),
            };
            self.base = self.scanned;
            self.scanned += 64;
        }
        let bit = self.marks.trailing_zeros() as usize;
        self.marks &= self.marks - 1;
        Some(self.base + bit)
    }
}
