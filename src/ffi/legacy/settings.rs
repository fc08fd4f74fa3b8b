//! The module's three macros, as constants and as an argument.

use crate::classic::Settings;
use crate::ffi::pointer::reference;
use crate::ffi::status::Failure;

/// The upper bound on each alpha.
pub const SMO_LEGACY_C: f64 = 1.0;
/// How far a row may be from the optimality conditions.
pub const SMO_LEGACY_T: f64 = 0.001;
/// The smallest move of an alpha that counts as a step.
pub const SMO_LEGACY_EPS: f64 = 1e-12;

// cbindgen needs literals above.
const _: () = assert!(
    SMO_LEGACY_C == Settings::LEGACY.c
        && SMO_LEGACY_T == Settings::LEGACY.tolerance
        && SMO_LEGACY_EPS == Settings::LEGACY.epsilon
);

/// Other values for the module's macros. Passing NULL for these settings gives the module's own.
#[repr(C)]
pub struct smo_legacy_settings {
    /// In place of `SMO_LEGACY_C`: above 0.
    pub c: f64,
    /// In place of `SMO_LEGACY_T`: above 0.
    pub tolerance: f64,
    /// In place of `SMO_LEGACY_EPS`: at least 0.
    pub epsilon: f64,
}

/// # Safety
/// `settings` is NULL or valid.
#[inline(always)]
pub(super) unsafe fn read(settings: *const smo_legacy_settings) -> Result<Settings, Failure> {
    if settings.is_null() {
        return Ok(Settings::LEGACY);
    }
    // SAFETY: the caller vouches for it.
    let given = unsafe { reference(settings, "settings") }?;
    Ok(Settings { c: given.c, tolerance: given.tolerance, epsilon: given.epsilon })
}
