//! The model handle, and what it can tell about itself.

use std::ffi::{CString, c_char, c_int};

use super::params::{KERNELS, SCALES, TASKS};
use super::{Labels, destroy};
use crate::data::Scale;
use crate::ffi::pointer::{reference, reference_mut, slice_mut};
use crate::ffi::status::{Failure, smo_status, status};
use crate::kernel::Kernel;
use crate::memory;
use crate::model::{Calibration, Model, Summary};
use crate::train::KernelKind;

/// A trained model. It never changes, so any number of threads can use it at once.
pub struct smo_model {
    pub(super) model: Model,
    pub(super) labels: Labels,
    pub(super) feature_names: Vec<CString>,
    /// Those of a preparation's columns.
    pub(super) column_names: Option<Vec<CString>>,
}

impl smo_model {
    pub(super) fn new(model: Model) -> Result<Self, Failure> {
        let labels = Labels::new(model.classes())?;
        let name = |name: &String| CString::new(name.replace('\0', "")).unwrap_or_default();
        let feature_names = model.feature_names().iter().map(name).collect();
        let preparation = model.parts().schema.preparation.as_ref();
        let column_names = preparation.map(|p| p.columns.iter().map(|c| name(&c.name)).collect());
        Ok(Self { model, labels, feature_names, column_names })
    }
}

/// What a model is. A number that it lacks, or that LIBSVM's files do not keep, is NaN.
#[repr(C)]
pub struct smo_model_info {
    /// `SMO_C_SVC` or another task.
    pub task: c_int,
    /// `SMO_RBF` or another kernel.
    pub kernel: c_int,
    /// The polynomial kernel's power, or 0.
    pub degree: c_int,
    /// `SMO_SCALE_NONE` or another scale.
    pub scale: c_int,
    /// The number of columns in the training rows.
    pub features: usize,
    /// The number of classes; 0 unless it classifies.
    pub classes: usize,
    /// The number of support vectors.
    pub support_vectors: usize,
    /// How many values `smo_decision_values` gives for each row.
    pub decision_values: usize,
    /// How many values `smo_probabilities` gives for each row; 0 if it cannot.
    pub probabilities: usize,
    /// The kernel's gamma.
    pub gamma: f64,
    /// The kernel's constant term.
    pub coef0: f64,
    /// The cost C. For a hard margin, the least C that gives this model.
    pub c: f64,
    /// nu. If nu-SVC had to raise it, the greatest that a pair of classes was trained at.
    pub nu: f64,
    /// The half-width of the regression tube: for nu-SVR, the one that it found.
    pub tube: f64,
    /// The maximised dual objective, summed over pairs of classes.
    pub objective: f64,
    /// The KKT gap reached, for the worst pair.
    pub kkt_gap: f64,
    /// Regression with `probability`: the scale of a Laplace distribution of the errors.
    pub error_scale: f64,
    /// Zeros, kept for later releases.
    pub reserved: [u64; 16],
}

/// Fills in `*info`.
///
/// # Safety
/// `model` has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_describe(
    model: *const smo_model,
    info: *mut smo_model_info,
) -> smo_status {
    status(|| {
        // SAFETY: the caller vouches for both.
        let (model, info) = unsafe { (reference(model, "model")?, reference_mut(info, "info")?) };
        let (model, parts) = (&model.model, model.model.parts());
        let trained = |field: fn(Summary) -> f64| parts.summary.map_or(f64::NAN, field);
        let used = |is_used: bool, field| if is_used { trained(field) } else { f64::NAN };
        *info = smo_model_info {
            task: TASKS.code(parts.task),
            kernel: KERNELS.code(KernelKind::of(parts.kernel)),
            degree: match parts.kernel {
                Kernel::Polynomial { degree, .. } => degree as c_int,
                _ => 0,
            },
            scale: SCALES.code(parts.scaling.as_ref().map_or(Scale::None, |s| s.kind)),
            features: model.features(),
            classes: parts.classes.len(),
            support_vectors: model.support_vector_count(),
            decision_values: parts.decisions.len(),
            probabilities: model.probability_count(),
            gamma: parts.kernel.gamma().unwrap_or(f64::NAN),
            coef0: parts.kernel.coef0().unwrap_or(f64::NAN),
            c: used(parts.task.has_cost(), |summary| summary.c),
            nu: used(parts.task.has_nu(), |summary| summary.nu),
            tube: used(parts.task.is_regression(), |summary| summary.tube),
            objective: trained(|summary| summary.objective),
            kkt_gap: trained(|summary| summary.kkt_gap),
            error_scale: match parts.calibration {
                Some(Calibration::Laplace(scale)) => scale,
                _ => f64::NAN,
            },
            reserved: [0; _],
        };
        Ok(())
    })
}

/// The label of class `index` (from 0) as it was written, or NULL if there is no such class.
/// `smo_predict_classes` gives such indices.
///
/// # Safety
/// The text lives as long as `model`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_label(model: *const smo_model, index: usize) -> *const c_char {
    // SAFETY: the caller vouches for it.
    let text = unsafe { model.as_ref() }.and_then(|model| model.labels.texts.get(index));
    text.map_or(std::ptr::null(), |text| text.as_ptr())
}

/// A linear model's decision functions, f(x) = weights.x - b, in the data's own units.
///
/// # Safety
/// For each of the model's `decision_values`, `weights` has room for `features` values, and `b`
/// for one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_weights(
    model: *const smo_model,
    weights: *mut f64,
    b: *mut f64,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let model = &reference(model, "model")?.model;
        let not_linear = || Failure::argument("only a linear model has weights");
        let planes =
            memory::guarded(model.parts().vectors.footprint(), || Ok(model.hyperplanes()))?;
        let (planes, features) = (planes.ok_or_else(not_linear)?, model.features());
        let weights = slice_mut(weights, planes.len().saturating_mul(features), "weights")?;
        let b = slice_mut(b, planes.len(), "b")?;
        weights.fill(0.0);
        for (i, plane) in planes.iter().enumerate() {
            for &(column, weight) in &plane.weights {
                weights[i * features + column as usize] = weight;
            }
            b[i] = plane.b;
        }
        Ok(())
    })
}

/// Frees a model. NULL is allowed.
///
/// # Safety
/// Nothing uses `model` afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_free(model: *mut smo_model) {
    // SAFETY: the caller vouches for it.
    unsafe { destroy(model) }
}
