//! Calls on a whole problem: `svm`, its silent successors, and judging and finishing a state.

use std::ffi::{c_int, c_uint};
use std::ptr::null_mut;

use super::report::or_report;
use super::sample::{self, s_Sample};
use super::settings::{self, smo_legacy_settings};
use super::steps::{borrow_state, libc_rand};
use crate::classic::{self, Fit, Sample, Settings, Simplified};
use crate::control::Control;
use crate::error::Error;
use crate::ffi::pointer::{count, reference, reference_mut, slice, slice_mut};
use crate::ffi::status::{Failure, smo_status, status};
use crate::memory;

/// What a run gives besides its arrays.
#[repr(C)]
pub struct smo_legacy_fit {
    /// The threshold: f(x) = w.x - b.
    pub b: f64,
    /// The dual objective.
    pub objective: f64,
    /// 1 if the finisher ran, else 0.
    pub finisher_ran: c_int,
}

/// Seeds `rand()` from the clock, trains, and prints the alphas above 0 and then f(x) at the
/// points that are all 0 and all 5. For bad input it prints no model.
///
/// # Safety
/// The sample's arrays are as long as its counts say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn svm(sample: *mut s_Sample) {
    // SAFETY: the caller vouches for the sample, and each format matches its arguments.
    or_report((), || unsafe {
        let sample = sample::borrow(sample)?;
        // Bad input must leave the caller's random numbers alone too.
        sample.check()?;
        libc::srand(libc::time(null_mut()) as c_uint);
        let fit = classic::train_platt(sample, Settings::LEGACY, libc_rand, &Control::default())?;
        let probe = |at| {
            classic::decision(sample, &fit.alpha, fit.b, &memory::filled(at, sample.features())?)
        };
        let (at_0, at_5) = (probe(0.0)?, probe(5.0)?);
        for (row, &alpha) in fit.alpha.iter().enumerate() {
            if alpha > 0.0 && alpha <= Settings::LEGACY.c {
                libc::printf(c"alpha%d = %f\n".as_ptr(), row as c_int, alpha);
            }
        }
        libc::printf(c"%f %f\n".as_ptr(), at_0, at_5);
        Ok(())
    });
}

/// Trains as `svm` does, without printing. If `seed` is NULL it draws from `rand()`, which it
/// does not seed; otherwise it leaves `rand()` alone.
///
/// Pass NULL for an output that you do not want. Outputs are written only on success.
///
/// # Safety
/// `alpha` has room for `countx` values and `w` for `countf`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_legacy_train(
    settings: *const smo_legacy_settings,
    sample: *const s_Sample,
    seed: *const u64,
    alpha: *mut f64,
    w: *mut f64,
    fit: *mut smo_legacy_fit,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let settings = settings::read(settings)?;
        let random: Box<dyn FnMut() -> u32> = match seed.is_null() {
            true => Box::new(libc_rand),
            false => Box::new(classic::seeded(*reference(seed, "seed")?)),
        };
        train_into(sample, alpha, w, fit, |sample| {
            classic::train_platt(sample, settings, random, &Control::default())
        })
    })
}

/// Trains with the simplified SMO, whose loop ends after `passes` passes in a row that move
/// nothing. The finisher always runs. The outputs are those of `smo_legacy_train`.
///
/// # Safety
/// `alpha` has room for `countx` values and `w` for `countf`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_legacy_train_simplified(
    sample: *const s_Sample,
    c: f64,
    tolerance: f64,
    passes: c_int,
    seed: u64,
    alpha: *mut f64,
    w: *mut f64,
    fit: *mut smo_legacy_fit,
) -> smo_status {
    status(|| {
        let simplified = Simplified { c, tolerance, passes: count(passes, "passes")? };
        // SAFETY: the caller vouches for every pointer.
        unsafe {
            train_into(sample, alpha, w, fit, |sample| {
                classic::train_simplified(sample, simplified, seed, &Control::default())
            })
        }
    })
}

/// Writes to `violation` how far the worst row is from the optimality conditions, with every
/// f(x) recomputed. The state is right if that is at most the tolerance.
///
/// # Safety
/// `alpha` holds `countx` values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_legacy_violation(
    settings: *const smo_legacy_settings,
    sample: *const s_Sample,
    alpha: *const f64,
    b: f64,
    violation: *mut f64,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let sample = sample::borrow(sample)?;
        let alpha = slice(alpha, sample.rows(), "alpha")?;
        let violation = reference_mut(violation, "violation")?;
        *violation = classic::violation(sample, settings::read(settings)?, alpha, b)?;
        Ok(())
    })
}

/// Takes any state to the optimum, and sets every `svm_e[i]` to f(x) - y. A failure changes
/// nothing.
///
/// # Safety
/// `alpha` and `svm_e` hold `countx` values each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_legacy_finish(
    settings: *const smo_legacy_settings,
    sample: *const s_Sample,
    alpha: *mut f64,
    b: *mut f64,
    svm_e: *mut f64,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let sample = sample::borrow(sample)?;
        let state = borrow_state(sample, alpha, b, svm_e)?;
        Ok(classic::finish(sample, settings::read(settings)?, state)?)
    })
}

/// Checks the outputs that are not NULL, trains, and fills them.
unsafe fn train_into(
    sample: *const s_Sample,
    alpha: *mut f64,
    w: *mut f64,
    fit: *mut smo_legacy_fit,
    train: impl FnOnce(Sample) -> Result<Fit, Error>,
) -> Result<(), Failure> {
    unsafe fn wanted<'a, T>(at: *mut T, len: usize, name: &str) -> Result<&'a mut [T], Failure> {
        // SAFETY: the export's caller vouches for the length.
        unsafe { slice_mut(at, if at.is_null() { 0 } else { len }, name) }
    }
    // SAFETY: the export's caller vouches for every pointer.
    let (sample, alpha, w, fit) = unsafe {
        let sample = sample::borrow(sample)?;
        let alpha = wanted(alpha, sample.rows(), "alpha")?;
        (sample, alpha, wanted(w, sample.features(), "w")?, wanted(fit, 1, "fit")?)
    };
    let trained = train(sample)?;
    alpha.copy_from_slice(&trained.alpha[..alpha.len()]);
    w.copy_from_slice(&trained.weights[..w.len()]);
    fit.fill_with(|| smo_legacy_fit {
        b: trained.b,
        objective: trained.objective,
        finisher_ran: trained.finisher_ran.into(),
    });
    Ok(())
}
