//! What to train, and how the call runs.

use std::ffi::{c_char, c_int, c_void};
use std::sync::Mutex;

use crate::control::Control;
use crate::data::{Label, Scale};
use crate::ffi::pointer;
use crate::ffi::status::Failure;
use crate::lock::lock;
use crate::model::Task;
use crate::train::{KernelKind, Params};

/// Task: classification, with the cost `c`.
pub const SMO_C_SVC: c_int = 0;
/// Task: classification, with `nu` bounding the share of margin errors.
pub const SMO_NU_SVC: c_int = 1;
/// Task: telling usual rows (+1) from outliers (-1).
pub const SMO_ONE_CLASS: c_int = 2;
/// Task: regression, with a `tube` of given width.
pub const SMO_EPSILON_SVR: c_int = 3;
/// Task: regression, with `nu` setting the tube.
pub const SMO_NU_SVR: c_int = 4;

/// Kernel: u.v
pub const SMO_LINEAR: c_int = 0;
/// Kernel: (gamma u.v + coef0)^degree
pub const SMO_POLYNOMIAL: c_int = 1;
/// Kernel: exp(-gamma |u - v|^2)
pub const SMO_RBF: c_int = 2;
/// Kernel: tanh(gamma u.v + coef0)
pub const SMO_SIGMOID: c_int = 3;
/// Kernel: column `j` of a row is its kernel value against training row `j`.
pub const SMO_PRECOMPUTED: c_int = 4;

/// Scale: use the values as they are.
pub const SMO_SCALE_NONE: c_int = 0;
/// Scale: mean 0 and standard deviation 1. Sparse rows are not centred.
pub const SMO_SCALE_STANDARD: c_int = 1;
/// Scale: from -1 to 1.
pub const SMO_SCALE_RANGE: c_int = 2;

/// Each C constant with what it stands for.
pub(super) struct Codes<T: 'static>(pub &'static str, pub &'static [(c_int, T)]);

pub(super) const TASKS: Codes<Task> = Codes(
    "task",
    &[
        (SMO_C_SVC, Task::CSvc),
        (SMO_NU_SVC, Task::NuSvc),
        (SMO_ONE_CLASS, Task::OneClass),
        (SMO_EPSILON_SVR, Task::EpsilonSvr),
        (SMO_NU_SVR, Task::NuSvr),
    ],
);

pub(super) const KERNELS: Codes<KernelKind> = Codes(
    "kernel",
    &[
        (SMO_LINEAR, KernelKind::Linear),
        (SMO_POLYNOMIAL, KernelKind::Polynomial),
        (SMO_RBF, KernelKind::Rbf),
        (SMO_SIGMOID, KernelKind::Sigmoid),
        (SMO_PRECOMPUTED, KernelKind::Precomputed),
    ],
);

pub(super) const SCALES: Codes<Scale> = Codes(
    "scale",
    &[
        (SMO_SCALE_NONE, Scale::None),
        (SMO_SCALE_STANDARD, Scale::Standard),
        (SMO_SCALE_RANGE, Scale::Range),
    ],
);

impl<T: Copy + PartialEq> Codes<T> {
    pub(super) fn value(&self, code: c_int) -> Result<T, Failure> {
        let found = self.1.iter().find(|entry| entry.0 == code);
        let unknown = || Failure::argument(format_args!("{code} is not a known {}", self.0));
        found.map(|entry| entry.1).ok_or_else(unknown)
    }

    pub(super) fn code(&self, value: T) -> c_int {
        let found = self.1.iter().find(|entry| entry.1 == value);
        found.map_or(-1, |entry| entry.0)
    }
}

/// Multiplies the weight of one class's rows.
#[repr(C)]
pub struct smo_class_weight {
    /// The class's label. Numbers go by value, so "1" also names "+1" and 1.0.
    pub label: *const c_char,
    /// A finite number of 0 or more.
    pub weight: f64,
}

/// Training parameters. Start from `smo_default_params()`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct smo_params {
    /// `SMO_C_SVC` by default.
    pub task: c_int,
    /// `SMO_RBF` by default.
    pub kernel: c_int,
    /// The polynomial kernel's power; 3.
    pub degree: c_int,
    /// `SMO_SCALE_NONE` by default. The model keeps the scaling and applies it at prediction.
    pub scale: c_int,
    /// The kernel's gamma; 0, which means 1 / features.
    pub gamma: f64,
    /// The constant term of the polynomial and sigmoid kernels; 0.
    pub coef0: f64,
    /// The cost of an error, for C-SVC and both regressions; 1. `INFINITY` asks for a hard margin.
    pub c: f64,
    /// For nu-SVC, nu-SVR and one-class: above 0, and at most 1; 0.5.
    pub nu: f64,
    /// For epsilon-SVR: errors up to this size cost nothing; 0.1.
    pub tube: f64,
    /// The largest KKT gap that counts as converged; 0.001.
    pub tolerance: f64,
    /// Memory for stored kernel values, in MiB; 100.
    pub cache_mb: f64,
    /// Seeds the folds of cross-validation, tuning and probabilities; 1.
    pub seed: u64,
    /// `class_weight_count` weights; none.
    pub class_weights: *const smo_class_weight,
    /// How many `class_weights` there are.
    pub class_weight_count: usize,
    /// Whether every class gets the same total weight, before `class_weights`; false.
    pub balanced: bool,
    /// Whether the model also learns to give probabilities; false.
    pub probability: bool,
    /// Whether settled rows are set aside while solving; true.
    pub shrinking: bool,
    /// Whether a `gamma` of 0 means 1 / (features * the variance of all values); false.
    pub gamma_by_variance: bool,
    /// The most steps for each decision function; 0, for no limit. See `SMO_STEP_LIMIT`.
    pub max_steps: u64,
    /// Zeros, kept for later releases.
    pub reserved: [u64; 16],
}

/// The defaults, which are those of LIBSVM's `svm-train`.
#[unsafe(no_mangle)]
pub extern "C" fn smo_default_params() -> smo_params {
    let defaults = Params::default();
    smo_params {
        task: TASKS.code(defaults.task),
        kernel: KERNELS.code(defaults.kernel),
        degree: defaults.degree as c_int,
        scale: SCALES.code(defaults.scale),
        gamma: defaults.gamma.unwrap_or(0.0),
        coef0: defaults.coef0,
        c: defaults.c,
        nu: defaults.nu,
        tube: defaults.tube,
        tolerance: defaults.tolerance,
        cache_mb: defaults.cache_mb,
        seed: defaults.seed,
        class_weights: std::ptr::null(),
        class_weight_count: 0,
        balanced: defaults.balanced,
        probability: defaults.probability,
        shrinking: defaults.shrinking,
        gamma_by_variance: defaults.gamma_by_variance,
        max_steps: defaults.max_steps.unwrap_or(0),
        reserved: [0; _],
    }
}

/// The parameters at `params`, or the defaults for NULL.
///
/// # Safety
/// `params` is NULL, or it and its class weights are as `smo_params` describes.
pub(super) unsafe fn read(params: *const smo_params) -> Result<Params, Failure> {
    // SAFETY: the caller vouches for the struct, the array and its labels.
    let (given, class_weights) = unsafe {
        let Some(given) = params.as_ref() else {
            return Ok(Params::default());
        };
        pointer::reserved(&given.reserved, "params")?;
        let count = given.class_weight_count;
        let weights = pointer::slice(given.class_weights, count, "class_weights")?.iter();
        let weights = weights.map(|class| {
            let label = pointer::text(class.label, "a class weight's label")?;
            Ok((Label::new(label), class.weight))
        });
        (given, weights.collect::<Result<_, Failure>>()?)
    };
    Ok(Params {
        task: TASKS.value(given.task)?,
        kernel: KERNELS.value(given.kernel)?,
        degree: pointer::count(given.degree, "degree")? as u32,
        gamma: Some(given.gamma).filter(|&gamma| gamma != 0.0),
        gamma_by_variance: given.gamma_by_variance,
        max_steps: Some(given.max_steps).filter(|&steps| steps != 0),
        coef0: given.coef0,
        c: given.c,
        nu: given.nu,
        tube: given.tube,
        tolerance: given.tolerance,
        cache_mb: given.cache_mb,
        shrinking: given.shrinking,
        probability: given.probability,
        class_weights,
        balanced: given.balanced,
        scale: SCALES.value(given.scale)?,
        seed: given.seed,
    })
}

/// How a long call runs. None of it changes the result. All zeros, or NULL, gives the defaults.
///
/// The callbacks may come from any thread, but one at a time and never after the call returns.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct smo_control {
    /// The most threads to use. 0 means `OMP_NUM_THREADS` if it is set, else one per core.
    pub threads: usize,
    /// Called now and then with an estimate of the share done, from 0 to 1. May be NULL.
    pub progress: Option<unsafe extern "C" fn(done: f64, context: *mut c_void)>,
    /// Polled often. Returning true ends the call with `SMO_CANCELLED`. May be NULL.
    pub cancelled: Option<unsafe extern "C" fn(context: *mut c_void) -> bool>,
    /// Handed to both callbacks.
    pub context: *mut c_void,
    /// Zeros, kept for later releases.
    pub reserved: [u64; 4],
}

/// More threads than any machine has cores: such a count is a negative `int`, or was never set.
const THREADS: usize = 1 << 16;

/// A callback's context, which threads take turns with.
struct Context(*mut c_void);

// SAFETY: `smo_control` tells callers that callbacks come from any thread.
unsafe impl Send for Context {}

/// Runs `body` under the control at `control`.
///
/// # Safety
/// `control` is NULL, or as `smo_control` describes.
#[inline]
pub(super) unsafe fn controlled<T>(
    control: *const smo_control,
    body: impl FnOnce(&Control) -> crate::error::Result<T>,
) -> Result<T, Failure> {
    // SAFETY: the caller vouches for it.
    let Some(&given) = (unsafe { control.as_ref() }) else {
        return Ok(body(&Control::default())?);
    };
    pointer::reserved(&given.reserved, "control")?;
    crate::limits::check(given.threads, THREADS, "threads")?;
    let context = Mutex::new(Context(given.context));
    let turn = || lock(&context);
    // SAFETY: the caller vouches for both callbacks.
    let progress = (given.progress).map(|call| move |done| unsafe { call(done, turn().0) });
    // SAFETY: as above.
    let cancelled = (given.cancelled).map(|call| move || unsafe { call(turn().0) });
    Ok(body(&Control {
        threads: given.threads,
        progress: progress.as_ref().map(|progress| progress as _),
        cancelled: cancelled.as_ref().map(|cancelled| cancelled as _),
    })?)
}
