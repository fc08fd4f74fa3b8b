//! What to train.

use crate::data::{Label, Rows, Scale};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::metrics::Metric;
use crate::model::Task;

/// A family of [`Kernel`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum KernelKind {
    /// [`Kernel::Linear`]
    Linear,
    /// [`Kernel::Polynomial`]
    Polynomial,
    /// [`Kernel::Rbf`]
    #[default]
    Rbf,
    /// [`Kernel::Sigmoid`]
    Sigmoid,
    /// [`Kernel::Precomputed`]
    Precomputed,
}

impl KernelKind {
    /// The family of `kernel`.
    pub fn of(kernel: Kernel) -> Self {
        match kernel {
            Kernel::Linear => Self::Linear,
            Kernel::Polynomial { .. } => Self::Polynomial,
            Kernel::Rbf { .. } => Self::Rbf,
            Kernel::Sigmoid { .. } => Self::Sigmoid,
            Kernel::Precomputed => Self::Precomputed,
        }
    }
}

/// Training parameters. The defaults are those of LIBSVM's `svm-train`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Params {
    /// What the model does.
    pub task: Task,
    /// The kernel's family.
    pub kernel: KernelKind,
    /// The polynomial kernel's power.
    pub degree: u32,
    /// The kernel's gamma; `None` means 1 / features.
    pub gamma: Option<f64>,
    /// Makes a `gamma` of `None` mean 1 / (features × the variance of all the scaled rows' values),
    /// which is scikit-learn's "scale".
    pub gamma_by_variance: bool,
    /// The constant term of the polynomial and sigmoid kernels.
    pub coef0: f64,
    /// The cost of an error, for C-SVC and both regressions. Infinity asks for a hard margin.
    pub c: f64,
    /// For nu-SVC, nu-SVR and one-class: above 0, and at most 1. nu-SVC raises it for a pair of
    /// classes that it leaves no margin.
    pub nu: f64,
    /// For epsilon-SVR: errors up to this size cost nothing.
    pub tube: f64,
    /// The largest KKT gap that counts as converged.
    pub tolerance: f64,
    /// The most SMO steps for each decision function. Reaching it gives [`Error::StepLimit`], and
    /// in cross-validation and tuning, the score of the unfinished model.
    pub max_steps: Option<u64>,
    /// Memory for stored kernel values, in MiB.
    pub cache_mb: f64,
    /// Whether settled rows are set aside while solving.
    pub shrinking: bool,
    /// Whether the model also learns to give probabilities.
    pub probability: bool,
    /// For C-SVC: multiplies the weight of each named class's rows.
    pub class_weights: Vec<(Label, f64)>,
    /// Gives every class the same total weight, before `class_weights`.
    pub balanced: bool,
    /// How features are scaled. The model keeps the scaling and applies it at prediction.
    pub scale: Scale,
    /// Seeds the folds of cross-validation, tuning and probabilities.
    pub seed: u64,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            task: Task::CSvc,
            kernel: KernelKind::Rbf,
            degree: 3,
            gamma: None,
            gamma_by_variance: false,
            max_steps: None,
            coef0: 0.0,
            c: 1.0,
            nu: 0.5,
            tube: 0.1,
            tolerance: 1e-3,
            cache_mb: 100.0,
            shrinking: true,
            probability: false,
            class_weights: Vec::new(),
            balanced: false,
            scale: Scale::None,
            seed: 1,
        }
    }
}

impl Params {
    /// The kernel that these parameters give on rows of `features` columns, if their variance is 1.
    pub fn kernel_for(&self, features: usize) -> Kernel {
        let gamma = self.gamma.unwrap_or(1.0 / features.max(1) as f64);
        let Params { coef0, degree, .. } = *self;
        match self.kernel {
            KernelKind::Linear => Kernel::Linear,
            KernelKind::Polynomial => Kernel::Polynomial { gamma, coef0, degree },
            KernelKind::Rbf => Kernel::Rbf { gamma },
            KernelKind::Sigmoid => Kernel::Sigmoid { gamma, coef0 },
            KernelKind::Precomputed => Kernel::Precomputed,
        }
    }

    /// The kernel that these parameters give on `rows`.
    pub(crate) fn kernel_on(&self, rows: &Rows) -> Kernel {
        let kernel = self.kernel_for(rows.features());
        if !self.gamma_by_variance || self.gamma.is_some() || kernel.gamma().is_none() {
            return kernel;
        }
        let gamma = Some(1.0 / (rows.features() as f64 * variance(rows))).filter(|g| g.is_normal());
        Self { gamma: gamma.or(Some(1.0)), ..self.clone() }.kernel_for(rows.features())
    }

    /// RMSE for regression, balanced accuracy for balanced classes, and else accuracy.
    pub fn usual_metric(&self) -> Metric {
        match self.task {
            task if task.is_regression() => Metric::Rmse,
            task if task.is_classification() && self.balanced => Metric::BalancedAccuracy,
            _ => Metric::Accuracy,
        }
    }

    pub(super) fn cache_bytes(&self) -> usize {
        (self.cache_mb * f64::from(1 << 20)) as usize
    }

    /// Refuses values outside their range, among those that the task and kernel use.
    pub fn check(&self) -> Result<()> {
        let positive = |value: f64| value.is_finite() && value > 0.0;
        let not_negative = |value: f64| value.is_finite() && value >= 0.0;
        let fault = if self.task.has_cost() && !(positive(self.c) || self.c == f64::INFINITY) {
            Some("C must be a number above 0")
        } else if self.task == Task::NuSvr && !positive(self.c) {
            Some("nu-SVR needs a finite C")
        } else if self.task.has_nu() && !(self.nu > 0.0 && self.nu <= 1.0) {
            Some("nu must be above 0 and at most 1")
        } else if self.task == Task::EpsilonSvr && !not_negative(self.tube) {
            Some("the tube must be a finite number of 0 or more")
        } else if !positive(self.tolerance) {
            Some("the tolerance must be a finite number above 0")
        } else if self.max_steps == Some(0) {
            Some("the limit on steps must be above 0")
        } else if !positive(self.cache_mb) {
            Some("the cache size must be a finite number above 0")
        } else if !self.class_weights.iter().all(|(_, w)| not_negative(*w)) {
            Some("a class weight must be a finite number of 0 or more")
        } else if self.kernel == KernelKind::Precomputed && self.scale != Scale::None {
            Some("a precomputed kernel cannot be scaled")
        } else {
            self.kernel_for(1).fault()
        };
        fault.map_or(Ok(()), |fault| Err(Error::Parameter(fault.into())))
    }
}

/// Of all the values of `rows`, with the zeros that are left out.
fn variance(rows: &Rows) -> f64 {
    let count = rows.len() as f64 * rows.features() as f64;
    let mean = sum_over(rows, |value| value) / count;
    let zeros = count - rows.stored_values() as f64;
    (sum_over(rows, |value| (value - mean).powi(2)) + zeros * mean * mean) / count
}

fn sum_over(rows: &Rows, term: impl Fn(f64) -> f64) -> f64 {
    rows.stored_rows().map(|row| row.entries().map(|entry| term(entry.1)).sum::<f64>()).sum()
}
