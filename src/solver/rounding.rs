//! Keeping the KKT gap true when the tolerance is near the rounding error of f64.

use super::dual::{Dual, Extremes};
use super::submatrix::SubmatrixF64;
use crate::error::Result;
use crate::kernel::{Place, Terms, pick};
use crate::threads::Threads;

/// An error below this share of the tolerance does not matter.
const NEGLIGIBLE: f64 = 0.02;
/// The rows on which the error of the fast sums is measured.
const SAMPLE: usize = 64;

/// How far rounding can have moved a checked sum.
#[derive(Clone, Copy)]
pub(super) struct Rounding {
    /// A generous estimate for the fast sums, which prediction makes too.
    pub fast: f64,
    /// What is left in the sums that set the gap.
    pub left: f64,
    /// Whether any sum was made again.
    pub is_refined: bool,
}

/// If rounding in the checked `sums` could decide whether their `gap` is within the `tolerance`,
/// makes those that can set it again, plainly.
pub(super) fn refine(
    SubmatrixF64 { gram, rows }: SubmatrixF64,
    dual: &Dual,
    sums: &mut [f64],
    (gap, levels): (f64, [f64; 2]),
    tolerance: f64,
    threads: Threads,
) -> Result<Rounding> {
    // A linear kernel's sums are carried in twice the precision.
    let terms = if gram.is_linear() { Terms::default() } else { dual.terms() };
    let free = dual.numbered().filter(|(_, variable)| variable.is_free());
    let last_digit =
        f64::EPSILON * free.map(|(v, _)| sums[dual.place(v)].abs()).fold(0.0, f64::max);
    let mut rounding =
        Rounding { fast: gram.rounding_in_sums(&terms), left: last_digit, is_refined: false };
    if rounding.fast < NEGLIGIBLE * tolerance || gap > tolerance + rounding.fast {
        return Ok(rounding);
    }

    let within = |reach: f64, sums: &[f64]| -> Vec<Place> {
        let near = dual.numbered().filter(|&(v, variable)| {
            Extremes::of(variable, sums[dual.place(v)]).slack(levels[dual.group(v)]) <= gap + reach
        });
        near.map(|(v, _)| dual.place(v)).collect()
    };
    let mut make_plainly = |places: &[Place], sums: &mut [f64]| -> Result<f64> {
        let mut error = 0.0f64;
        let plain = gram.plain_sums(&terms, &pick(rows, places), threads)?;
        for (&place, plain) in places.iter().zip(plain) {
            let fast = std::mem::replace(&mut sums[place], plain.sum);
            error = error.max((fast - plain.sum).abs());
            rounding.left = rounding.left.max(plain.rounding);
        }
        Ok(error)
    };
    let near = within(0.0, sums);
    let sample: Vec<Place> = near.iter().copied().step_by(near.len() / SAMPLE + 1).collect();
    let error = make_plainly(&sample, sums)?;
    if error > NEGLIGIBLE / 10.0 * tolerance {
        make_plainly(&within(10.0 * error, sums), sums)?;
    }
    Ok(Rounding { is_refined: true, ..rounding })
}
