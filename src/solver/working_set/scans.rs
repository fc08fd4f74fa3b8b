//! The vector loops over a working set's variables. Each finds a place by tagging the values it
//! compares.

use fearless_simd::prelude::*;

use super::BARRED;
use crate::kernel::{Real, Vector, load};

/// Applies a step from variable j to i, and finds the greatest gradient that can rise. Values
/// are compared relative to `level`, so that tags overwrite no digit that matters.
#[inline(always)]
pub(super) fn update_and_select_up<T: Real, S: Simd>(
    simd: S,
    gradient: &mut [T],
    step: T,
    row_i: &[T],
    row_j: &[T],
    bars: &[T],
    level: T,
) -> usize {
    let lanes = Vector::<T, S>::LEN;
    let mut tags = T::first_tags(simd);
    let mut best = [Vector::<T, S>::splat(simd, T::of(-2.0 * BARRED)); 2];
    let rows = row_i.chunks_exact(2 * lanes).zip(row_j.chunks_exact(2 * lanes));
    let own = gradient.chunks_exact_mut(2 * lanes).zip(bars.chunks_exact(2 * lanes));
    for ((gradient, bars), (row_i, row_j)) in own.zip(rows) {
        for (v, best) in best.iter_mut().enumerate() {
            let change = load::<T, S>(simd, row_j, v) - load::<T, S>(simd, row_i, v);
            let updated = change.mul_add(step, load::<T, S>(simd, gradient, v));
            updated.store_slice(&mut gradient[v * lanes..][..lanes]);
            let height = updated - (load::<T, S>(simd, bars, v) + level);
            *best = best.max(T::tagged::<S>(height, tags));
            tags = T::next_tags::<S>(tags);
        }
    }
    best[0].max(best[1]).reduce_max().tag().min(gradient.len() - 1)
}

/// The partner of `i` that gains most.
#[inline(always)]
pub(super) fn select_low<T: Real, S: Simd>(
    simd: S,
    gradient: &[T],
    row_i: &[T],
    diagonal: &[T],
    (top, own): (T, T),
    least_curvature: T,
) -> usize {
    let lanes = Vector::<T, S>::LEN;
    let zero = Vector::<T, S>::splat(simd, T::default());
    let (top, own) = (zero + top, zero + own);
    let mut tags = T::first_tags(simd);
    let mut best = [zero; 2];
    let kernel = diagonal.chunks_exact(2 * lanes).zip(row_i.chunks_exact(2 * lanes));
    for (gradient, (diagonal, row_i)) in gradient.chunks_exact(2 * lanes).zip(kernel) {
        for (v, best) in best.iter_mut().enumerate() {
            let slope = (top - load::<T, S>(simd, gradient, v)).max(zero);
            let both = own + load::<T, S>(simd, diagonal, v);
            let curvature = load::<T, S>(simd, row_i, v).mul_add(T::of(-2.0), both);
            let gain = slope * slope * curvature.max(least_curvature).approximate_recip();
            *best = best.max(T::tagged::<S>(gain, tags));
            tags = T::next_tags::<S>(tags);
        }
    }
    best[0].max(best[1]).reduce_max().tag().min(gradient.len() - 1)
}

/// The free variable nearest to the one whose `row` this is, if any is free.
#[inline(always)]
pub(super) fn nearest_free<T: Real, S: Simd>(simd: S, row: &[T], rise: &[T], fall: &[T]) -> usize {
    let lanes = Vector::<T, S>::LEN;
    let mut tags = T::first_tags(simd);
    let floor = Vector::<T, S>::splat(simd, T::of(-2.0 * BARRED));
    let mut best = floor;
    for (row, (rise, fall)) in
        row.chunks_exact(lanes).zip(rise.chunks_exact(lanes).zip(fall.chunks_exact(lanes)))
    {
        let bars = load::<T, S>(simd, rise, 0) + load::<T, S>(simd, fall, 0);
        let nearness = load::<T, S>(simd, row, 0) * T::of(2.0) - bars;
        best = best.max(T::tagged::<S>(nearness.max(floor), tags));
        tags = T::next_tags::<S>(tags);
    }
    best.reduce_max().tag()
}

/// The least gradient that can fall.
#[inline(always)]
pub(super) fn lowest<T: Real, S: Simd>(simd: S, gradient: &[T], bars: &[T]) -> T {
    let lanes = Vector::<T, S>::LEN;
    let mut lowest = Vector::<T, S>::splat(simd, T::of(BARRED));
    for (gradient, bars) in gradient.chunks_exact(lanes).zip(bars.chunks_exact(lanes)) {
        let is_barred = load::<T, S>(simd, bars, 0).simd_eq(T::of(f64::INFINITY));
        lowest = lowest.min(is_barred.select(lowest, load::<T, S>(simd, gradient, 0)));
    }
    lowest.reduce_min()
}
