//! Cross-validation.

use std::ffi::c_int;

use super::Labels;
use super::data::smo_data;
use super::params::{self, Codes, controlled, smo_control, smo_params};
use crate::ffi::pointer::{self, reference, reference_mut, slice, slice_mut};
use crate::ffi::status::{Failure, smo_status, status};
use crate::limits;
use crate::metrics::Metric;
use crate::tune::{Estimate, Folds, cross_validate, evaluate};

/// Metric: RMSE for regression, balanced accuracy with `balanced`, and else accuracy.
pub const SMO_USUAL_METRIC: c_int = 0;
/// Metric: the share of rows that are predicted right.
pub const SMO_ACCURACY: c_int = 1;
/// Metric: the mean of the classes' recalls.
pub const SMO_BALANCED_ACCURACY: c_int = 2;
/// Metric: the F1 of the later class, or of the earlier if that is under half its size. With more
/// than two classes, the mean of theirs.
pub const SMO_F1: c_int = 3;
/// Metric: the area under the ROC curve, for two classes or one-class.
pub const SMO_AUC: c_int = 4;
/// Metric: the root mean squared error.
pub const SMO_RMSE: c_int = 5;
/// Metric: the mean absolute error.
pub const SMO_MAE: c_int = 6;

pub(super) const METRICS: Codes<Option<Metric>> = Codes(
    "metric",
    &[
        (SMO_USUAL_METRIC, None),
        (SMO_ACCURACY, Some(Metric::Accuracy)),
        (SMO_BALANCED_ACCURACY, Some(Metric::BalancedAccuracy)),
        (SMO_F1, Some(Metric::F1)),
        (SMO_AUC, Some(Metric::Auc)),
        (SMO_RMSE, Some(Metric::Rmse)),
        (SMO_MAE, Some(Metric::Mae)),
    ],
);

/// How rows are divided. All zeros gives 5 folds, stratified by class and drawn by the seed.
/// Set at most one of `groups`, `of_rows` and `ordered`.
#[repr(C)]
pub struct smo_folds {
    /// The number of folds; 0 means 5.
    pub count: usize,
    /// NULL, or each row's group. A group's rows stay together.
    pub groups: *const u32,
    /// NULL, or each row's fold, by any numbers. `count` is then not read.
    pub of_rows: *const u32,
    /// Whether to test only on rows that follow those trained on.
    pub ordered: bool,
    /// Zeros, kept for later releases.
    pub reserved: [u64; 8],
}

impl smo_folds {
    /// # Safety
    /// Its arrays are NULL, or have a number for each of the `rows`.
    pub(super) unsafe fn read(&self, rows: usize) -> Result<Folds, Failure> {
        pointer::reserved(&self.reserved, "folds")?;
        limits::check(self.count, limits::ROWS, "folds")?;
        let count = if self.count == 0 { 5 } else { self.count };
        // SAFETY: the caller vouches for both.
        let copy = |array| {
            Ok::<_, Failure>(crate::memory::copied(unsafe { slice(array, rows, "folds") }?)?)
        };
        match (self.groups.is_null(), self.of_rows.is_null(), self.ordered) {
            (true, true, false) => Ok(Folds::Stratified(count)),
            (true, true, true) => Ok(Folds::Ordered(count)),
            (false, true, false) => Ok(Folds::Grouped(count, copy(self.groups)?)),
            (true, false, false) => Ok(Folds::PerRow(copy(self.of_rows)?)),
            _ => Err(Failure::argument(format_args!(
                "folds can have only one of groups, of_rows and ordered"
            ))),
        }
    }
}

/// A model's scores on rows that it was not trained on. They are NaN where there are none.
#[repr(C)]
pub struct smo_estimate {
    /// What `score`, `spread` and `guess` are measured in.
    pub metric: c_int,
    /// Of all the folds together, or for the AUC the mean of theirs.
    pub score: f64,
    /// The standard deviation of the folds' scores.
    pub spread: f64,
    /// The score of always guessing the commonest class, or the mean.
    pub guess: f64,
    /// The accuracy, or for regression the RMSE, whatever the metric.
    pub plain: f64,
    /// Zeros, kept for later releases.
    pub reserved: [u64; 4],
}

impl smo_estimate {
    pub(super) fn new(estimate: Option<&Estimate>) -> Self {
        let numbers = estimate.map(|e| [e.score, e.spread, e.guess, e.plain]);
        let [score, spread, guess, plain] = numbers.unwrap_or([f64::NAN; 4]);
        let metric = METRICS.code(estimate.map(|estimate| estimate.metric));
        Self { metric, score, spread, guess, plain, reserved: [0; _] }
    }
}

/// Cross-validates over `folds` folds, stratified by class and seeded by `params->seed`.
///
/// `*score` is the accuracy from 0 to 1, or for regression the root mean squared error. For
/// one-class it is the agreement with labels of +1 and -1, or else the share of rows found usual.
///
/// # Safety
/// `predictions` is NULL, or has room for each row's prediction by the model that did not see it,
/// given as `smo_data_targets` gives the truth. `params` and `control` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_cross_validate(
    data: *const smo_data,
    params: *const smo_params,
    folds: usize,
    control: *const smo_control,
    score: *mut f64,
    predictions: *mut f64,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let (data, params) = (&reference(data, "data")?.data, params::read(params)?);
        let score = reference_mut(score, "score")?;
        limits::check(folds, limits::ROWS, "folds")?;
        let found = controlled(control, |control| cross_validate(data, &params, folds, control))?;
        if !predictions.is_null() {
            let mut labels = Labels::default();
            if params.task.is_classification() {
                labels = Labels::new(data.classes()?.labels())?;
            }
            let out = slice_mut(predictions, found.predictions.len(), "predictions")?;
            for (out, prediction) in out.iter_mut().zip(found.predictions) {
                *out = labels.number(prediction);
            }
        }
        *score = found.score;
        Ok(())
    })
}

/// `smo_cross_validate`, with a choice of folds and metric.
///
/// # Safety
/// `params`, `folds` and `control` may be NULL, for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_evaluate(
    data: *const smo_data,
    params: *const smo_params,
    folds: *const smo_folds,
    metric: c_int,
    control: *const smo_control,
    estimate: *mut smo_estimate,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let (data, params) = (&reference(data, "data")?.data, params::read(params)?);
        let estimate = reference_mut(estimate, "estimate")?;
        let folds = folds.as_ref().map(|folds| folds.read(data.rows().len())).transpose()?;
        let (folds, metric) =
            (folds.unwrap_or_default(), METRICS.value(metric)?.unwrap_or(params.usual_metric()));
        let found =
            controlled(control, |control| evaluate(data, &params, &folds, metric, control))?;
        *estimate = smo_estimate::new(Some(&found.estimate));
        Ok(())
    })
}
