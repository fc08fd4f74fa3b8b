//! Looking inside a model.

use std::ffi::c_char;
use std::ptr::null;

use super::model::smo_model;
use super::rows::{smo_dense, smo_rows};
use crate::ffi::pointer::{reference, reference_mut, slice_mut};
use crate::ffi::status::{Failure, smo_status, status};
use crate::model::pairs;

/// One decision function: f(x) = the sum of `coefficients[i]` * K(x, support vector `vectors[i]`),
/// less `b`. The arrays live as long as the model.
#[repr(C)]
pub struct smo_decision {
    /// The index of the class that negative values stand for; 0 unless the model classifies.
    pub earlier_class: usize,
    /// The index of the class that positive values stand for; 0 unless the model classifies.
    pub later_class: usize,
    /// The length of both arrays.
    pub count: usize,
    /// Rising row numbers in `smo_model_support_vectors`.
    pub vectors: *const u32,
    /// A coefficient for each of them.
    pub coefficients: *const f64,
    /// The offset.
    pub b: f64,
    /// The solver's steps; 0 for a model from a file, which does not keep them.
    pub steps: u64,
    /// Zeros, kept for later releases.
    pub reserved: [u64; 4],
}

/// Fills in `*decision` with decision function `index`, in the order of `smo_decision_values`.
///
/// # Safety
/// `model` has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_decision(
    model: *const smo_model,
    index: usize,
    decision: *mut smo_decision,
) -> smo_status {
    status(|| {
        // SAFETY: the caller vouches for both.
        let (model, out) =
            unsafe { (&reference(model, "model")?.model, reference_mut(decision, "decision")?) };
        let count = model.decisions().len();
        let beyond = || Failure::argument(format_args!("index is {index}, but there are {count}"));
        let decision = model.decisions().get(index).ok_or_else(beyond)?;
        let (earlier_class, later_class) =
            pairs(model.classes().len()).nth(index).unwrap_or((0, 0));
        *out = smo_decision {
            earlier_class,
            later_class,
            count: decision.vectors.len(),
            vectors: decision.vectors.as_ptr(),
            coefficients: decision.coefficients.as_ptr(),
            b: decision.b,
            steps: model.steps().map_or(0, |steps| steps[index]),
            reserved: [0; _],
        };
        Ok(())
    })
}

/// The support vectors, after scaling, grouped by class. For NULL, rows that every call refuses.
/// A large linear model from a file has each decision function's weights in their place, so go by
/// the `count` of these rows.
///
/// # Safety
/// The arrays live as long as `model`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_support_vectors(model: *const smo_model) -> smo_rows {
    // SAFETY: the caller vouches for it.
    let model = unsafe { model.as_ref() };
    model.map_or(smo_dense(null(), 0, 0), |handle| smo_rows::of(handle.model.support_vectors()))
}

/// The training row, from 0, that each support vector is; or NULL for a model from a file.
///
/// # Safety
/// The array lives as long as `model`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_support_rows(model: *const smo_model) -> *const u32 {
    // SAFETY: the caller vouches for it.
    let rows = unsafe { model.as_ref() }.and_then(|handle| handle.model.support_rows());
    rows.map_or(null(), <[u32]>::as_ptr)
}

/// The scaling: before the kernel, feature `j` becomes `(x - shifts[j]) * factors[j]`.
///
/// # Safety
/// Both arrays have room for the model's `features`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_scaling(
    model: *const smo_model,
    shifts: *mut f64,
    factors: *mut f64,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let model = &reference(model, "model")?.model;
        let shifts = slice_mut(shifts, model.features(), "shifts")?;
        let factors = slice_mut(factors, model.features(), "factors")?;
        shifts.fill(0.0);
        factors.fill(1.0);
        for scale in model.scaling().iter().flat_map(|scaling| &scaling.columns) {
            let column = scale.column as usize;
            (shifts[column], factors[column]) = (scale.shift, scale.factor);
        }
        Ok(())
    })
}

/// The name of feature `index` (from 0), or NULL if there is no such feature or it has no name.
///
/// # Safety
/// The text lives as long as `model`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_feature_name(
    model: *const smo_model,
    index: usize,
) -> *const c_char {
    // SAFETY: the caller vouches for it.
    let name = unsafe { model.as_ref() }.and_then(|model| model.feature_names.get(index));
    name.map_or(null(), |name| name.as_ptr())
}
