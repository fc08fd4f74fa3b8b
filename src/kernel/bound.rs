//! Sums in single precision, each with a proven bound on its error. The proof is in
//! `docs/error-bound.md`.

use std::f64::consts::LN_2;

use super::finish::SUM_ROUNDINGS;
use super::{Gram, Kernel, Matrix, Points, Real, Terms, View, add_to_some, counting};
use crate::Result;
use crate::memory::Buffer;
use crate::threads::Threads;

/// The roundings of a kernel function itself, and of summing its values.
const FINISHING: f64 = (8 + SUM_ROUNDINGS) as f64;
/// The bounds leave out products of errors. This margin covers them while each is below [`SMALL`].
const MARGIN: f64 = 1.05;
const SMALL: f64 = 0.01;
/// Whatever underflows, or meets the floor of `exp2`, is less than this for each unit of weight.
const FLOOR: f64 = 1.0 / (1u64 << 58) as f64;
/// K × D peaks at 0.531, so no less a depth covers every sum that `absolute` merely exceeds.
const LEAST_DEPTH: f64 = 0.54;
/// From this many terms, summing each sign apart costs next to nothing.
const WORTH_TWO_PASSES: usize = 200;

impl Gram<'_> {
    /// Each target's sum against `terms`, exact enough to tell which side of `level` it is on.
    pub fn sums_clear_of(
        &self,
        level: f64,
        terms: &Terms,
        targets: &[u32],
        threads: Threads,
    ) -> Result<Vec<f64>> {
        let mut sums = Buffer::filled((0.0, f64::INFINITY), targets.len());
        let ids = [&terms.ids, targets].concat();
        if let (Some(view), Some(window)) = (self.single(), self.shared_window(&ids)) {
            let places = counting(ids.len());
            let (own, others) = places.split_at(terms.len());
            let terms = Terms { ids: own.to_vec(), weights: terms.weights.clone() };
            let add_sums = |terms: &Terms, sums: &mut [f64]| {
                window.add_sums(&view, terms, others, sums, threads)
            };
            sums = view.bounded_sums(add_sums, &ids, &terms, others)?;
        }
        let mut clear = vec![0.0; targets.len()];
        clear_of(level, &sums, targets, &mut clear, |targets, sums| {
            self.add_sums(terms, targets, sums, threads)
        })?;
        Ok(clear)
    }
}

impl View<'_, f32> {
    /// Each target's sum of kernel values against `terms`, and how far off it can be. Both are
    /// places among the rows `ids`, and `add_sums` adds terms to the targets' sums.
    pub fn bounded_sums(
        &self,
        add_sums: impl Fn(&Terms, &mut [f64]) -> Result<()>,
        ids: &[u32],
        terms: &Terms,
        targets: &[u32],
    ) -> Result<Buffer<(f64, f64)>> {
        let points = self.points;
        // Summing each sign apart tells how much has cancelled, which tightens the RBF bound.
        let apart = points.frame.is_rbf() && terms.len() >= WORTH_TWO_PASSES;
        let (signs, total) = split(terms, apart, |id| points.size(ids[id as usize]));
        let mut sums = [Buffer::zeros(targets.len()), Buffer::zeros(targets.len())];
        for (terms, sums) in signs.iter().zip(&mut sums).filter(|pair| pair.0.len() > 0) {
            add_sums(terms, sums)?;
        }
        let bounded = |((&target, &positive), &negative): ((&u32, &f64), &f64)| {
            let absolute = if apart { positive - negative } else { total };
            (positive + negative, error(points, ids[target as usize], absolute, total))
        };
        Ok(targets.iter().zip(&sums[0]).zip(&sums[1]).map(bounded).collect())
    }
}

/// The `rough` sums of `targets`, with those whose errors reach to `level` made again by `add_exact`.
pub(super) fn clear_of<R>(
    level: f64,
    rough: &[(f64, f64)],
    targets: &[u32],
    sums: &mut [f64],
    add_exact: impl FnOnce(&[u32], &mut [f64]) -> R,
) -> R {
    let is_clear = |(sum, error): (f64, f64)| sum.is_finite() && (sum - level).abs() > error;
    for (sum, &rough) in sums.iter_mut().zip(rough) {
        *sum = if is_clear(rough) { rough.0 } else { 0.0 };
    }
    add_to_some(targets, sums, |i| !is_clear(rough[i]), add_exact)
}

/// The positive and the negative `terms`, or all and none; and Σ |weight| × size.
pub(super) fn split(terms: &Terms, apart: bool, size: impl Fn(u32) -> f64) -> ([Terms; 2], f64) {
    let mut signs = [Terms::with_capacity(terms.len()), Terms::with_capacity(terms.len())];
    let mut total = 0.0;
    for (&id, &weight) in terms.ids.iter().zip(&terms.weights) {
        signs[usize::from(apart && weight < 0.0)].push(id, weight);
        total += weight.abs() * size(id);
    }
    (signs, total)
}

/// How far off the sum at point `target` can be. `total` is Σ |weight| × size, and for RBF
/// `absolute` is Σ |weight| K or more.
#[inline]
pub(super) fn error(points: &Points<f32>, target: u32, absolute: f64, total: f64) -> f64 {
    let roundings = points.roundings(target);
    let (rate, size) = match points.frame.kernel {
        Kernel::Rbf { .. } => rbf_error(roundings, points.squared_length(target), absolute, total),
        Kernel::Polynomial { degree, .. } => {
            (f64::from(degree) * (roundings + 2.0), total * points.size(target))
        }
        _ => (roundings, total * points.size(target)),
    };
    let rate = (rate + FINISHING) * f32::ROUNDING;
    let error = if rate < SMALL { MARGIN * rate * size } else { f64::INFINITY };
    error + (total + 1.0) * FLOOR
}

/// The RBF sum's error, as a number of roundings of a size. A term's depth is D = -log2 K.
#[inline]
fn rbf_error(roundings: f64, squared_length: f64, absolute: f64, total: f64) -> (f64, f64) {
    // A number's bits are its logarithm, less 0.087 at most. The rest is for `absolute`'s own error.
    let depth = (total / absolute).to_bits() as i64 as f64 / (1u64 << 52) as f64 - 1023.0 + 0.11;
    let depth = depth.clamp(LEAST_DEPTH, -f32::LEAST_EXPONENT);
    let partial_sum = squared_length + (2.0 * depth * squared_length).sqrt() + 2.0 * depth;
    // The deepest terms' exponents can be too far off for the margin.
    let deepest = roundings * LN_2 * (1.5 * squared_length - 3.0 * f32::LEAST_EXPONENT);
    let growth = 1.0 + deepest * f32::ROUNDING;
    (if growth < 2.0 { roundings * LN_2 * partial_sum * growth } else { f64::INFINITY }, absolute)
}

#[cfg(test)]
mod tests;
