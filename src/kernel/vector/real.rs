//! The two precisions, and the vector operations that differ between them.

use fearless_simd::SimdFloatElement;
use fearless_simd::prelude::*;

/// The CPU's widest vector of `T`.
pub(crate) type Vector<T, S> = <T as SimdFloatElement>::Native<S>;

/// A place below this fits in the last bits of a number: see [`Real::tagged`].
pub(crate) const TAGS: usize = 1 << 11;

/// `f32`, in which the solver searches, or `f64`, in which it decides.
pub(crate) trait Real:
    SimdFloatElement + bytemuck::Zeroable + Send + Sync + 'static
{
    /// The largest relative error of one rounding.
    const ROUNDING: f64;
    /// [`Real::exp2`] treats lower exponents as this one, which keeps clear of slow subnormals.
    const LEAST_EXPONENT: f64;
    /// Beyond this squared length, a distance made from dot products has lost too many digits.
    const FAR: f64;

    fn of(value: f64) -> Self;
    fn wide(self) -> f64;

    /// 2 to the power `x`, within 4 roundings.
    fn exp2<S: Simd, const N: usize>(simd: S, x: [Vector<Self, S>; N]) -> [Vector<Self, S>; N];

    /// `values` with their last bits replaced by `places`, so that a maximum also tells its place.
    fn tagged<S: Simd>(values: Vector<Self, S>, places: Vector<Self, S>) -> Vector<Self, S>;
    /// The tags 0, 1, 2 … of a first vector.
    fn first_tags<S: Simd>(simd: S) -> Vector<Self, S>;
    /// The tags of the vector after the one with `places`.
    fn next_tags<S: Simd>(places: Vector<Self, S>) -> Vector<Self, S>;
    fn tag(self) -> usize;
}

macro_rules! real {
    ($float:ident, $bits:ident, $vector:ident, $least:expr, $far:expr, $polynomial:expr) => {
        impl Real for $float {
            const ROUNDING: f64 = $float::EPSILON as f64 / 2.0;
            const LEAST_EXPONENT: f64 = $least;
            const FAR: f64 = $far;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $float
            }

            #[inline(always)]
            fn wide(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn exp2<S: Simd, const N: usize>(simd: S, x: [S::$vector; N]) -> [S::$vector; N] {
                // Adding this rounds to a whole number and leaves it in the last bits.
                const ROUNDER: $float = 1.5 / $float::EPSILON;
                let (mut rounded, mut fractions) = (x, x);
                for v in 0..N {
                    let x = x[v].max($least);
                    rounded[v] = x + ROUNDER;
                    fractions[v] = x - (rounded[v] - ROUNDER);
                }
                let [first, rest @ ..] = $polynomial;
                let mut powers = [S::$vector::splat(simd, first); N];
                for coefficient in rest {
                    for v in 0..N {
                        powers[v] = powers[v].mul_add(fractions[v], coefficient);
                    }
                }
                for v in 0..N {
                    let exponent = rounded[v].to_bits() << ($float::MANTISSA_DIGITS - 1);
                    powers[v] = S::$vector::from_bits(powers[v].to_bits() + exponent);
                }
                powers
            }

            #[inline(always)]
            fn tagged<S: Simd>(values: S::$vector, places: S::$vector) -> S::$vector {
                S::$vector::from_bits((values.to_bits() & !(TAGS as $bits - 1)) | places.to_bits())
            }

            #[inline(always)]
            fn first_tags<S: Simd>(simd: S) -> S::$vector {
                S::$vector::from_fn(simd, |lane| $float::from_bits(lane as $bits))
            }

            #[inline(always)]
            fn next_tags<S: Simd>(places: S::$vector) -> S::$vector {
                S::$vector::from_bits(places.to_bits() + S::$vector::LEN as $bits)
            }

            #[inline(always)]
            fn tag(self) -> usize {
                self.to_bits() as usize % TAGS
            }
        }
    };
}

real!(f32, u32, f32s, -60.0, 256.0, EXP2_F32);
real!(f64, u64, f64s, -900.0, 65536.0, EXP2_F64);

/// Minimax polynomials for 2^x on [-0.5, 0.5], highest power first.
#[allow(clippy::approx_constant, reason = "fitted, not ln 2")]
const EXP2_F32: [f32; 6] = [0.0013264806, 0.009671548, 0.05550734, 0.24022241, 0.693147, 1.0];
#[allow(clippy::approx_constant, reason = "fitted, not ln 2")]
const EXP2_F64: [f64; 11] = [
    7.038194376408753e-9,
    1.0208328101373258e-7,
    1.321565355085827e-6,
    1.5252659403052446e-5,
    1.5403529994245657e-4,
    1.333355822583902e-3,
    9.61812910798321e-3,
    5.55041086644816e-2,
    0.240226506959091,
    0.6931471805599492,
    1.0,
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::vector::simd::level;

    fn worst_exp2_error<T: Real, S: Simd>(simd: S) -> f64 {
        let errors = (0..=200_000).map(|i| {
            let x = T::of(T::LEAST_EXPONENT * (f64::from(i) / 2e5).powi(2));
            let ours = T::exp2(simd, [Vector::<T, S>::splat(simd, x)])[0][0].wide();
            (ours / x.wide().exp2() - 1.0).abs() / T::ROUNDING
        });
        errors.fold(0.0, f64::max)
    }

    #[test]
    fn exp2_is_within_its_stated_error() {
        let single = fearless_simd::dispatch!(level(), simd => worst_exp2_error::<f32, _>(simd));
        let double = fearless_simd::dispatch!(level(), simd => worst_exp2_error::<f64, _>(simd));
        assert!(single <= 4.0, "{single} roundings");
        // The reference is itself rounded, and so is its ratio to ours.
        assert!(double <= 4.0 + 2.0, "{double} roundings");
    }
}
