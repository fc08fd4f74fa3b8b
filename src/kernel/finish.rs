//! The kernel functions on vectors.

use std::f64::consts::LOG2_E;

use fearless_simd::prelude::*;

use super::{Kernel, Real, Vector, load};

/// Applies `kernel` to a row of `bias(u) + bias(v) + u·v`, whole pairs of vectors long. If `SUM`,
/// returns the values' sum under `weights`; if not, writes them back.
#[inline(always)]
pub(super) fn finish<T: Real, S: Simd, const SUM: bool>(
    simd: S,
    kernel: Kernel,
    row: &mut [T],
    weights: &[T],
) -> f64 {
    let one = Vector::<T, S>::splat(simd, T::of(1.0));
    match kernel {
        Kernel::Rbf { .. } => apply::<T, S, SUM>(
            simd,
            row,
            weights,
            #[inline(always)]
            |x| T::exp2::<S>(x),
        ),
        Kernel::Polynomial { degree: 2, .. } => apply::<T, S, SUM>(
            simd,
            row,
            weights,
            #[inline(always)]
            |x| x * x,
        ),
        Kernel::Polynomial { degree: 3, .. } => apply::<T, S, SUM>(
            simd,
            row,
            weights,
            #[inline(always)]
            |x| x * x * x,
        ),
        Kernel::Polynomial { degree, .. } => apply::<T, S, SUM>(
            simd,
            row,
            weights,
            #[inline(always)]
            |x| {
                let mut power = one;
                for bit in (0..u32::BITS - degree.leading_zeros()).rev() {
                    power *= power;
                    if degree >> bit & 1 == 1 {
                        power *= x;
                    }
                }
                power
            },
        ),
        Kernel::Sigmoid { .. } => apply::<T, S, SUM>(
            simd,
            row,
            weights,
            #[inline(always)]
            |x| {
                let decay = T::exp2::<S>(x.abs() * T::of(-2.0 * LOG2_E));
                ((one - decay) / (one + decay)).copysign(x)
            },
        ),
        Kernel::Linear | Kernel::Precomputed => apply::<T, S, SUM>(
            simd,
            row,
            weights,
            #[inline(always)]
            |x| x,
        ),
    }
}

#[inline(always)]
fn apply<T: Real, S: Simd, const SUM: bool>(
    simd: S,
    row: &mut [T],
    weights: &[T],
    function: impl Fn(Vector<T, S>) -> Vector<T, S>,
) -> f64 {
    let lanes = Vector::<T, S>::LEN;
    if !SUM {
        for values in row.chunks_exact_mut(lanes) {
            function(load::<T, S>(simd, values, 0)).store_slice(values);
        }
        return 0.0;
    }
    // Short runs keep the rounding of the sum small and the same at any length.
    let run = 16 * 2 * lanes;
    let mut total = 0.0;
    for (row, weights) in row.chunks(run).zip(weights.chunks(run)) {
        let mut sums = [Vector::<T, S>::splat(simd, T::default()); 2];
        for (x, weights) in row
            .chunks_exact(2 * lanes)
            .zip(weights.chunks_exact(2 * lanes))
        {
            for (v, sum) in sums.iter_mut().enumerate() {
                *sum = function(load::<T, S>(simd, x, v))
                    .mul_add(load::<T, S>(simd, weights, v), *sum);
            }
        }
        total += (sums[0] + sums[1]).reduce_sum().wide();
    }
    total
}
