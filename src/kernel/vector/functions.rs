//! The kernel functions on vectors.

use std::f64::consts::LOG2_E;

use fearless_simd::prelude::*;

use super::load;
use super::real::{Real, Vector};
use crate::kernel::function::Kernel;

/// A sum is carried to f64 after this many pairs of vectors, so that its rounding stays small.
pub(crate) const RUN: usize = 16;
/// The roundings that a term of a sum can meet: its weight, its product, its run and the lanes.
pub(crate) const SUM_ROUNDINGS: usize = 2 + 2 * RUN + 4;

/// Evaluates `$body` with `$f` as the [`Function`] of `$kernel`, so that each gets its own loop.
macro_rules! with_function {
    ($kernel:expr, $f:ident => $body:expr) => {
        match $kernel {
            Kernel::Rbf { .. } => {
                let $f = functions::Exp2;
                $body
            }
            Kernel::Sigmoid { .. } => {
                let $f = functions::Tanh;
                $body
            }
            kernel => {
                let $f = functions::Power::of_kernel(kernel);
                $body
            }
        }
    };
}
pub(crate) use with_function;

/// What turns products into kernel values. It takes several vectors through each stage together,
/// to hide the stage's latency.
pub(crate) trait Function: Copy {
    fn of<T: Real, S: Simd, const N: usize>(
        self,
        simd: S,
        x: [Vector<T, S>; N],
    ) -> [Vector<T, S>; N];
}

#[derive(Clone, Copy)]
pub(crate) struct Exp2;
#[derive(Clone, Copy)]
pub(crate) struct Power(u32);
#[derive(Clone, Copy)]
pub(crate) struct Tanh;

impl Power {
    #[inline(always)]
    pub fn of_kernel(kernel: Kernel) -> Self {
        match kernel {
            Kernel::Polynomial { degree, .. } => Self(degree),
            _ => Self(1),
        }
    }
}

impl Function for Exp2 {
    #[inline(always)]
    fn of<T: Real, S: Simd, const N: usize>(
        self,
        simd: S,
        x: [Vector<T, S>; N],
    ) -> [Vector<T, S>; N] {
        T::exp2(simd, x)
    }
}

impl Function for Power {
    #[inline(always)]
    fn of<T: Real, S: Simd, const N: usize>(
        self,
        simd: S,
        x: [Vector<T, S>; N],
    ) -> [Vector<T, S>; N] {
        let Some(top_bit) = self.0.checked_ilog2() else {
            return [Vector::<T, S>::splat(simd, T::of(1.0)); N];
        };
        let mut power = x;
        for bit in (0..top_bit).rev() {
            for power in &mut power {
                *power *= *power;
            }
            if self.0 >> bit & 1 == 1 {
                for v in 0..N {
                    power[v] *= x[v];
                }
            }
        }
        power
    }
}

impl Function for Tanh {
    #[inline(always)]
    fn of<T: Real, S: Simd, const N: usize>(
        self,
        simd: S,
        x: [Vector<T, S>; N],
    ) -> [Vector<T, S>; N] {
        let one = Vector::<T, S>::splat(simd, T::of(1.0));
        let mut values = x;
        for value in &mut values {
            *value = value.abs() * T::of(-2.0 * LOG2_E);
        }
        values = T::exp2(simd, values);
        for v in 0..N {
            values[v] = ((one - values[v]) / (one + values[v])).copysign(x[v]);
        }
        values
    }
}

/// Turns a `row` of products, whole pairs of vectors long, into kernel values.
#[inline(always)]
pub(crate) fn in_place<T: Real, S: Simd>(simd: S, function: impl Function, row: &mut [T]) {
    let lanes = Vector::<T, S>::LEN;
    let mut fours = row.chunks_exact_mut(4 * lanes);
    for four in &mut fours {
        store::<T, S, 4>(values(simd, function, four), four);
    }
    for two in fours.into_remainder().chunks_exact_mut(2 * lanes) {
        store::<T, S, 2>(values(simd, function, two), two);
    }
}

/// The sum of the kernel values of such a `row`, times `weights`.
#[inline(always)]
pub(crate) fn sum<T: Real, S: Simd>(
    simd: S,
    function: impl Function,
    row: &[T],
    weights: &[T],
) -> f64 {
    let lanes = Vector::<T, S>::LEN;
    let mut total = 0.0;
    for (row, weights) in row.chunks(RUN * 2 * lanes).zip(weights.chunks(RUN * 2 * lanes)) {
        let mut sum = Vector::<T, S>::splat(simd, T::default());
        let (fours, weights) = (row.chunks_exact(4 * lanes), weights.chunks_exact(4 * lanes));
        let rest = (fours.remainder(), weights.remainder());
        for (four, weights) in fours.zip(weights) {
            sum = weigh::<T, S, 4>(simd, values(simd, function, four), weights, sum);
        }
        if !rest.0.is_empty() {
            sum = weigh::<T, S, 2>(simd, values(simd, function, rest.0), rest.1, sum);
        }
        total += sum.reduce_sum().wide();
    }
    total
}

#[inline(always)]
fn values<T: Real, S: Simd, const N: usize>(
    simd: S,
    function: impl Function,
    products: &[T],
) -> [Vector<T, S>; N] {
    let mut x = [load::<T, S>(simd, products, 0); N];
    for (v, x) in x.iter_mut().enumerate() {
        *x = load::<T, S>(simd, products, v);
    }
    function.of::<T, S, N>(simd, x)
}

#[inline(always)]
fn store<T: Real, S: Simd, const N: usize>(values: [Vector<T, S>; N], out: &mut [T]) {
    for (value, out) in values.iter().zip(out.chunks_exact_mut(Vector::<T, S>::LEN)) {
        value.store_slice(out);
    }
}

#[inline(always)]
fn weigh<T: Real, S: Simd, const N: usize>(
    simd: S,
    values: [Vector<T, S>; N],
    weights: &[T],
    mut sum: Vector<T, S>,
) -> Vector<T, S> {
    for (v, value) in values.iter().enumerate() {
        sum = value.mul_add(load::<T, S>(simd, weights, v), sum);
    }
    sum
}
