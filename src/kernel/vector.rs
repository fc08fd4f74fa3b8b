//! Vector primitives on slices.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::{Real, Vector, simd};

/// Vector number `v` of `values`.
#[inline(always)]
pub(crate) fn load<T: Real, S: Simd>(simd: S, values: &[T], v: usize) -> Vector<T, S> {
    let lanes = Vector::<T, S>::LEN;
    Vector::<T, S>::from_slice(simd, &values[v * lanes..][..lanes])
}

/// a·b, for slices of one length.
#[inline]
pub(crate) fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    dispatch!(simd::level(), simd => dot_with(simd, a, b))
}

#[inline(always)]
fn dot_with<T: Real, S: Simd>(simd: S, a: &[T], b: &[T]) -> T {
    let step = 4 * Vector::<T, S>::LEN;
    let (a, b) = (a.chunks_exact(step), b.chunks_exact(step));
    let rest = a.remainder().iter().zip(b.remainder());
    let rest = rest.fold(T::default(), |sum, (&a, &b)| sum + a * b);
    let mut sums = [Vector::<T, S>::splat(simd, T::default()); 4];
    for (a, b) in a.zip(b) {
        for (v, sum) in sums.iter_mut().enumerate() {
            *sum = load::<T, S>(simd, a, v).mul_add(load::<T, S>(simd, b, v), *sum);
        }
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum() + rest
}

/// `sums += factor × values`
#[inline]
pub(crate) fn add_scaled<T: Real>(sums: &mut [T], factor: T, values: &[T]) {
    dispatch!(simd::level(), _simd => {
        for (sum, &value) in sums.iter_mut().zip(values) {
            *sum += factor * value;
        }
    });
}
