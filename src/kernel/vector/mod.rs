//! Vector primitives on slices.

pub(crate) mod functions;
mod matrix_buffer;
mod real;
pub(crate) mod simd;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

pub(crate) use matrix_buffer::MatrixBuffer;
pub(crate) use real::{Real, TAGS, Vector};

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
pub(crate) fn dot_with<T: Real, S: Simd>(simd: S, a: &[T], b: &[T]) -> T {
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

/// Applies `kernel` to each of `measures`: see [`Kernel::of`](super::Kernel::of).
#[cfg(feature = "libsvm")]
#[inline]
pub(crate) fn kernel_of_each(kernel: crate::kernel::Kernel, measures: &mut [f64]) {
    let mut rest = measures;
    if let crate::kernel::Kernel::Rbf { gamma } = kernel {
        let factor = -gamma * std::f64::consts::LOG2_E;
        let is_usual =
            |all, measure: &f64| all & (f64::LEAST_EXPONENT..1.0).contains(&(factor * measure));
        if rest.len() >= 4 && rest.iter().fold(true, is_usual) {
            rest = dispatch!(simd::level(), simd => exp2_of_vectors(simd, factor, rest));
        }
    }
    rest.iter_mut().for_each(|measure| *measure = kernel.of(*measure));
}

/// Turns x into 2^(factor x) in every whole vector of `values`, and returns the rest.
#[cfg(feature = "libsvm")]
#[inline(always)]
fn exp2_of_vectors<S: Simd>(simd: S, factor: f64, values: &mut [f64]) -> &mut [f64] {
    let mut vectors = values.chunks_exact_mut(S::f64s::LEN);
    for x in &mut vectors {
        <f64 as Real>::exp2(simd, [load::<f64, S>(simd, x, 0) * factor])[0].store_slice(x);
    }
    vectors.into_remainder()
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
