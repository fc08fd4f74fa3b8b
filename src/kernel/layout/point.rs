//! One point's products with a vector, which is all that the linear kernel's own methods need.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use crate::kernel::vector::{Real, dot_with};
use crate::memory::prefetch;

/// One of some [`Points`](super::Points). The vectors that it meets have a value for each slot.
#[derive(Clone, Copy)]
pub(crate) enum Point<'a> {
    Dense(&'a [f32]),
    Sparse(&'a [(u32, f32)]),
}

impl Point<'_> {
    #[inline(always)]
    pub fn dot<S: Simd>(self, simd: S, vector: &[f32]) -> f32 {
        match self {
            Self::Dense(values) => {
                // The wide loop has no use for a short row, and leaves a long rest.
                let whole = values.len() - values.len() % (4 * S::f32s::LEN);
                let wide = if whole > 0 {
                    dot_with(simd, &values[..whole], &vector[..whole])
                } else {
                    0.0
                };
                let (eights, rest) = values[whole..].as_chunks::<8>();
                let (other_eights, other_rest) = vector[whole..values.len()].as_chunks::<8>();
                let mut sums = f32x8::splat(simd, 0.0);
                for (a, b) in eights.iter().zip(other_eights) {
                    sums = f32x8::from_slice(simd, a).mul_add(f32x8::from_slice(simd, b), sums);
                }
                let rest = rest.iter().zip(other_rest).fold(wide, |sum, (a, b)| sum + a * b);
                sums.reduce_sum() + rest
            }
            Self::Sparse(entries) => {
                let product = |&(slot, x): &(u32, f32)| x * vector[slot as usize];
                let (pairs, rest) = entries.as_chunks::<2>();
                let (mut first, mut second) = (rest.first().map_or(0.0, product), 0.0);
                for [a, b] in pairs {
                    first += product(a);
                    second += product(b);
                }
                first + second
            }
        }
    }

    /// `vector += factor × self`
    #[inline(always)]
    pub fn add_to<T: Real>(self, vector: &mut [T], factor: T) {
        match self {
            Self::Dense(values) => {
                for (sum, &x) in vector.iter_mut().zip(values) {
                    *sum += factor * T::of(x.into());
                }
            }
            Self::Sparse(entries) => {
                for &(slot, x) in entries {
                    vector[slot as usize] += factor * T::of(x.into());
                }
            }
        }
    }

    #[inline(always)]
    pub fn prefetch(self) {
        match self {
            Self::Dense(values) => prefetch(values),
            Self::Sparse(entries) => prefetch(entries),
        }
    }
}
