//! Sums in f32, each with a proven bound on its error. The proof is in
//! `docs/error-bound.md`.

use std::f64::consts::LN_2;

use crate::kernel::function::Kernel;
use crate::kernel::index::{Id, add_to_some};
use crate::kernel::layout::Points;
use crate::kernel::terms::Terms;
use crate::kernel::vector::Real;
use crate::kernel::vector::functions::SUM_ROUNDINGS;
use crate::memory::Buffer;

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

/// A sum in f32, and how far off it can be.
#[derive(Clone, Copy)]
pub(crate) struct Bounded {
    pub sum: f64,
    pub error: f64,
}

impl Bounded {
    pub const UNKNOWN: Self = Self { sum: 0.0, error: f64::INFINITY };
}

/// Terms, ready to be summed with a bound.
pub(crate) struct SignedTerms<I> {
    /// The positive terms and the negative ones, or all and none.
    pub signs: [Terms<I>; 2],
    /// Summing each sign apart tells how much has cancelled, which tightens the RBF bound.
    is_apart: bool,
    /// Σ |weight| × size
    pub total: f64,
}

impl<I: Id> SignedTerms<I> {
    /// `point` gives each term's number among `points`.
    pub fn new(
        terms: &Terms<I>,
        is_apart: bool,
        points: &Points<f32>,
        point: impl Fn(I) -> u32,
    ) -> Self {
        let mut signs = [Terms::with_capacity(terms.len()), Terms::with_capacity(terms.len())];
        let mut total = 0.0;
        for (&id, &weight) in terms.ids.iter().zip(&terms.weights) {
            signs[usize::from(is_apart && weight < 0.0)].push(id, weight);
            total += weight.abs() * points.size(point(id));
        }
        Self { signs, is_apart, total }
    }

    /// [`SignedTerms::new`], with the signs apart only where that pays for a single use.
    pub fn for_one_pass(terms: &Terms<I>, points: &Points<f32>, point: impl Fn(I) -> u32) -> Self {
        let is_apart = points.coordinates.is_rbf() && terms.len() >= WORTH_TWO_PASSES;
        Self::new(terms, is_apart, points, point)
    }

    /// The sum at each of the `queries` among `points`. `add_sums` adds one of the signs' terms.
    pub fn bounded_sums<E>(
        &self,
        points: &Points<f32>,
        queries: &[u32],
        add_sums: impl Fn(usize, &mut [f64]) -> Result<(), E>,
    ) -> Result<Buffer<Bounded>, E> {
        let mut sums = [Buffer::zeros(queries.len()), Buffer::zeros(queries.len())];
        for sign in (0..2).filter(|&sign| self.signs[sign].len() > 0) {
            add_sums(sign, &mut sums[sign])?;
        }
        let bounded = |((&query, &positive), &negative): ((&u32, &f64), &f64)| {
            let absolute = if self.is_apart { positive - negative } else { self.total };
            Bounded { sum: positive + negative, error: error(points, query, absolute, self.total) }
        };
        Ok(queries.iter().zip(&sums[0]).zip(&sums[1]).map(bounded).collect())
    }
}

/// The sign test: writes over zeros each query's sum, exact enough to tell which side of `level` it
/// is on. That is its `bounded` sum if there is one that clears `level`, and else `add_exact`'s.
pub(crate) fn sums_clear_of<R>(
    level: f64,
    bounded: Option<&[Bounded]>,
    queries: &[u32],
    sums: &mut [f64],
    add_exact: impl FnOnce(&[u32], &mut [f64]) -> R,
) -> R {
    let Some(bounded) = bounded else { return add_exact(queries, sums) };
    let is_clear = |Bounded { sum, error }| sum.is_finite() && (sum - level).abs() > error;
    for (sum, &bounded) in sums.iter_mut().zip(bounded) {
        *sum = if is_clear(bounded) { bounded.sum } else { 0.0 };
    }
    add_to_some(queries, sums, |i| !is_clear(bounded[i]), add_exact)
}

/// How far off the sum at point `query` can be. `total` is Σ |weight| × size, and for RBF
/// `absolute` is Σ |weight| K or more.
#[inline]
fn error(points: &Points<f32>, query: u32, absolute: f64, total: f64) -> f64 {
    let roundings = points.roundings(query);
    let (rate, size) = match points.coordinates.kernel {
        Kernel::Rbf { .. } => rbf_error(roundings, points.squared_length(query), absolute, total),
        Kernel::Polynomial { degree, .. } => {
            (f64::from(degree) * (roundings + 2.0), total * points.size(query))
        }
        _ => (roundings, total * points.size(query)),
    };
    let rate = (rate + FINISHING) * f32::ROUNDING;
    let error = if rate < SMALL { MARGIN * rate * size } else { f64::INFINITY };
    error + (total + 1.0) * FLOOR
}

/// The RBF sum's error, as a number of roundings of a size. A term's depth is D = -log2 K.
#[inline]
fn rbf_error(roundings: f64, squared_length: f64, absolute: f64, total: f64) -> (f64, f64) {
    // A number's bits are its logarithm, less 0.087 at most. The rest is for `absolute`'s own
    // error.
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
