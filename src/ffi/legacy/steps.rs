//! The seven step functions, and their forms that take settings.

use std::ffi::c_int;
use std::ptr::null;

use super::report::or_report;
use super::sample::{self, s_Sample};
use super::settings::{self, smo_legacy_settings};
use crate::classic::{self, Sample, State, Steps};
use crate::ffi::pointer::{count, reference_mut, slice, slice_mut};
use crate::ffi::status::Failure;

/// The dot product of two rows of `n` values, or NaN for bad input.
///
/// # Safety
/// `x1` and `x2` hold `n` values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn svm_kernel(n: c_int, x1: *mut f64, x2: *mut f64) -> f64 {
    or_report(f64::NAN, || {
        let n = count(n, "n")?;
        // SAFETY: the caller vouches for both lengths.
        Ok(unsafe { classic::dot(slice(x1, n, "x1")?, slice(x2, n, "x2")?) })
    })
}

/// The decision value f(x) = sum - b, or NaN for bad input.
///
/// # Safety
/// `alpha` holds `countx` values and `x` holds `countf`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn svm_parity(
    sample: *mut s_Sample,
    alpha: *mut f64,
    b: f64,
    x: *mut f64,
) -> f64 {
    // SAFETY: the caller vouches for the sample and both lengths.
    or_report(f64::NAN, || unsafe {
        let sample = sample::borrow(sample)?;
        let alpha = slice(alpha, sample.rows(), "alpha")?;
        Ok(classic::decision(sample, alpha, b, slice(x, sample.features(), "x")?)?)
    })
}

/// Optimises the alphas of two rows together.
/// Returns 1 if a pair moved, and 0 if not or for bad input.
///
/// # Safety
/// `alpha` and `svm_e` hold `countx` values each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn svm_smo(
    sample: *mut s_Sample,
    alpha: *mut f64,
    b: *mut f64,
    ind1: c_int,
    ind2: c_int,
    svm_e: *mut f64,
) -> c_int {
    // SAFETY: the same contract.
    unsafe { step(null(), sample, alpha, b, ind1, svm_e, Call::Pair(ind2)) }
}

/// If row `ind1` breaks the optimality conditions, tries the next three functions in turn.
/// Returns 1 if a pair moved, and 0 if not or for bad input.
///
/// # Safety
/// `alpha` and `svm_e` hold `countx` values each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn svm_alpha_choice(
    sample: *mut s_Sample,
    alpha: *mut f64,
    b: *mut f64,
    ind1: c_int,
    svm_e: *mut f64,
) -> c_int {
    // SAFETY: the same contract.
    unsafe { step(null(), sample, alpha, b, ind1, svm_e, Call::Examine) }
}

/// Pairs row `ind1` with the free row whose error is furthest from `e1`.
/// Returns 1 if a pair moved, and 0 if not or for bad input.
///
/// # Safety
/// `alpha` and `svm_e` hold `countx` values each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn svm_alpha_choice_first(
    sample: *mut s_Sample,
    alpha: *mut f64,
    b: *mut f64,
    ind1: c_int,
    e1: f64,
    svm_e: *mut f64,
) -> c_int {
    // SAFETY: the same contract.
    unsafe { step(null(), sample, alpha, b, ind1, svm_e, Call::BestPartner(e1)) }
}

/// Tries each free row as the partner of `ind1`, from a place given by one `rand()`.
/// Returns 1 if a pair moved, and 0 if not or for bad input.
///
/// # Safety
/// `alpha` and `svm_e` hold `countx` values each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn svm_alpha_choice_second(
    sample: *mut s_Sample,
    alpha: *mut f64,
    b: *mut f64,
    ind1: c_int,
    svm_e: *mut f64,
) -> c_int {
    // SAFETY: the same contract.
    unsafe { step(null(), sample, alpha, b, ind1, svm_e, Call::FreePartners) }
}

/// Tries every row as the partner of `ind1`, from a place given by one `rand()`.
/// Returns 1 if a pair moved, and 0 if not or for bad input.
///
/// # Safety
/// `alpha` and `svm_e` hold `countx` values each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn svm_alpha_choice_random(
    sample: *mut s_Sample,
    alpha: *mut f64,
    b: *mut f64,
    ind1: c_int,
    svm_e: *mut f64,
) -> c_int {
    // SAFETY: the same contract.
    unsafe { step(null(), sample, alpha, b, ind1, svm_e, Call::AllPartners) }
}

/// `svm_smo` with settings.
///
/// # Safety
/// `alpha` and `svm_e` hold `countx` values each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_legacy_smo(
    settings: *const smo_legacy_settings,
    sample: *const s_Sample,
    alpha: *mut f64,
    b: *mut f64,
    ind1: c_int,
    ind2: c_int,
    svm_e: *mut f64,
) -> c_int {
    // SAFETY: the same contract.
    unsafe { step(settings, sample, alpha, b, ind1, svm_e, Call::Pair(ind2)) }
}

/// `svm_alpha_choice` with settings.
///
/// # Safety
/// `alpha` and `svm_e` hold `countx` values each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_legacy_alpha_choice(
    settings: *const smo_legacy_settings,
    sample: *const s_Sample,
    alpha: *mut f64,
    b: *mut f64,
    ind1: c_int,
    svm_e: *mut f64,
) -> c_int {
    // SAFETY: the same contract.
    unsafe { step(settings, sample, alpha, b, ind1, svm_e, Call::Examine) }
}

/// `svm_alpha_choice_first` with settings.
///
/// # Safety
/// `alpha` and `svm_e` hold `countx` values each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_legacy_alpha_choice_first(
    settings: *const smo_legacy_settings,
    sample: *const s_Sample,
    alpha: *mut f64,
    b: *mut f64,
    ind1: c_int,
    e1: f64,
    svm_e: *mut f64,
) -> c_int {
    // SAFETY: the same contract.
    unsafe { step(settings, sample, alpha, b, ind1, svm_e, Call::BestPartner(e1)) }
}

/// `svm_alpha_choice_second` with settings.
///
/// # Safety
/// `alpha` and `svm_e` hold `countx` values each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_legacy_alpha_choice_second(
    settings: *const smo_legacy_settings,
    sample: *const s_Sample,
    alpha: *mut f64,
    b: *mut f64,
    ind1: c_int,
    svm_e: *mut f64,
) -> c_int {
    // SAFETY: the same contract.
    unsafe { step(settings, sample, alpha, b, ind1, svm_e, Call::FreePartners) }
}

/// `svm_alpha_choice_random` with settings.
///
/// # Safety
/// `alpha` and `svm_e` hold `countx` values each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_legacy_alpha_choice_random(
    settings: *const smo_legacy_settings,
    sample: *const s_Sample,
    alpha: *mut f64,
    b: *mut f64,
    ind1: c_int,
    svm_e: *mut f64,
) -> c_int {
    // SAFETY: the same contract.
    unsafe { step(settings, sample, alpha, b, ind1, svm_e, Call::AllPartners) }
}

enum Call {
    Pair(c_int),
    Examine,
    BestPartner(f64),
    FreePartners,
    AllPartners,
}

/// Checks the arguments that all step functions share, and makes `call` with them.
#[inline(always)]
unsafe fn step(
    settings: *const smo_legacy_settings,
    sample: *const s_Sample,
    alpha: *mut f64,
    b: *mut f64,
    ind1: c_int,
    svm_e: *mut f64,
    call: Call,
) -> c_int {
    // SAFETY: the export's caller vouches for every pointer.
    or_report(
        0,
        #[inline(always)]
        || unsafe {
            let sample = sample::borrow(sample)?;
            let state = borrow_state(sample, alpha, b, svm_e)?;
            let mut steps = Steps::new(sample, settings::read(settings)?, state)?;
            let row = count(ind1, "ind1")?;
            let moved = match call {
                Call::Pair(ind2) => steps.optimize_pair(row, count(ind2, "ind2")?),
                Call::Examine => steps.examine(row, libc_rand),
                Call::BestPartner(error) => steps.try_best_partner(row, error),
                Call::FreePartners => steps.try_free_partners(row, libc_rand),
                Call::AllPartners => steps.try_all_partners(row, libc_rand),
            };
            Ok(moved?.into())
        },
    )
}

/// # Safety
/// The pointers are NULL, or valid for `sample` and used by nothing else during `'a`.
#[inline(always)]
pub(super) unsafe fn borrow_state<'a>(
    sample: Sample,
    alpha: *mut f64,
    b: *mut f64,
    svm_e: *mut f64,
) -> Result<State<'a>, Failure> {
    // SAFETY: the caller vouches for them.
    unsafe {
        Ok(State {
            alpha: slice_mut(alpha, sample.rows(), "alpha")?,
            b: reference_mut(b, "b")?,
            errors: slice_mut(svm_e, sample.rows(), "svm_e")?,
        })
    }
}

pub(super) fn libc_rand() -> u32 {
    // SAFETY: `rand` asks nothing of its caller.
    unsafe { libc::rand() }.cast_unsigned()
}
