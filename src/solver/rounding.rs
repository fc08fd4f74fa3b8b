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
    let (mut support, mut largest_free) = (Terms::default(), 0.0f64);
    for (v, variable) in dual.numbered().filter(|(_, variable)| variable.beta != 0.0) {
        support.push(rows[dual.place(v)], variable.beta);
        if variable.is_free() {
            largest_free = largest_free.max(sums[dual.place(v)].abs());
        }
    }
    let (fast, left) = (gram.rounding_in_sums(&support), f64::EPSILON * largest_free);
    let mut rounding = Rounding { fast, left, is_refined: false };
    if fast < NEGLIGIBLE * tolerance || gap > tolerance + fast {
        return Ok(rounding);
    }

    let terms = dual.terms();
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
