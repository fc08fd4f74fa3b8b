//! Tuning, and the trials that it made.

use std::ffi::c_int;

use super::data::smo_data;
use super::model::smo_model;
use super::params::{self, controlled, smo_control, smo_params};
use super::validate::{METRICS, smo_estimate, smo_folds};
use super::{create, destroy};
use crate::ffi::pointer::{self, reference, reference_mut, slice};
use crate::ffi::status::{Failure, smo_status, status};
use crate::limits;
use crate::model::Task;
use crate::tune::{Candidate, Estimate, Grid, Search, Selection, search, tune};

/// The values that tuning tries. A list with a count of 0 is chosen from the data.
#[repr(C)]
pub struct smo_grid {
    /// Values of C.
    pub c: *const f64,
    /// How many there are.
    pub c_count: usize,
    /// Values of gamma, for kernels that have one.
    pub gamma: *const f64,
    /// How many there are.
    pub gamma_count: usize,
    /// Values of the tube, for epsilon-SVR.
    pub tube: *const f64,
    /// How many there are.
    pub tube_count: usize,
    /// Zeros, kept for later releases.
    pub reserved: [u64; 8],
}

impl smo_grid {
    /// # Safety
    /// Its lists are as long as it says.
    unsafe fn read(&self) -> Result<Grid, Failure> {
        pointer::reserved(&self.reserved, "grid")?;
        // SAFETY: the caller vouches for them.
        unsafe {
            Ok(Grid {
                c: slice(self.c, self.c_count, "the grid's c")?.to_vec(),
                gamma: slice(self.gamma, self.gamma_count, "the grid's gamma")?.to_vec(),
                tube: slice(self.tube, self.tube_count, "the grid's tube")?.to_vec(),
            })
        }
    }
}

/// Searches `grid` by cross-validation, and trains the best parameters' model on all rows.
///
/// Everything else is as in `params`, whose `scale` raw measurements will want set.
/// `smo_model_describe` gives what was chosen, and `*score` is as in `smo_cross_validate`.
///
/// # Safety
/// `params`, `grid`, `control` and `score` may be NULL. Free `*model` with `smo_model_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_tune(
    data: *const smo_data,
    params: *const smo_params,
    grid: *const smo_grid,
    folds: usize,
    control: *const smo_control,
    score: *mut f64,
    model: *mut *mut smo_model,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let (data, params) = (&reference(data, "data")?.data, params::read(params)?);
        limits::check(folds, limits::ROWS, "folds")?;
        let grid = grid.as_ref().map(|grid| grid.read()).transpose()?.unwrap_or_default();
        create(model, "model", || {
            let tuned = controlled(control, |control| tune(data, &params, &grid, folds, control))?;
            let model = smo_model::new(tuned.model)?;
            if let Some(score) = score.as_mut() {
                *score = tuned.score;
            }
            Ok(model)
        })
    })
}

/// What to search, and how to judge it. All zeros, or NULL, gives the defaults.
#[repr(C)]
pub struct smo_search_options {
    /// Every combination of the values given is tried; the rest are searched for.
    pub grid: smo_grid,
    /// Values of nu. Without any it is `params->nu`, except that one-class with labelled outliers
    /// searches for it.
    pub nu: *const f64,
    /// How many there are.
    pub nu_count: usize,
    /// How the rows are divided.
    pub folds: smo_folds,
    /// The share of the rows, below 1, that the search does not see and its choice is tested on.
    pub holdout: f64,
    /// `SMO_ACCURACY` or another metric. One-class's usual one is balanced accuracy.
    pub metric: c_int,
    /// Forbids the search to balance uneven classes, as it may where that scores better.
    pub keep_weights: bool,
    /// Zeros, kept for later releases.
    pub reserved: [u64; 8],
}

impl smo_search_options {
    /// # Safety
    /// Its arrays are as it describes, for this many `rows`.
    unsafe fn read(&self, rows: usize) -> Result<Search, Failure> {
        pointer::reserved(&self.reserved, "options")?;
        // SAFETY: the caller vouches for them.
        let (grid, nu, folds) = unsafe {
            (self.grid.read()?, slice(self.nu, self.nu_count, "nu")?, self.folds.read(rows)?)
        };
        let Self { holdout, keep_weights, .. } = *self;
        Ok(Search {
            grid,
            nu: nu.to_vec(),
            metric: METRICS.value(self.metric)?,
            folds,
            holdout,
            keep_weights,
        })
    }
}

/// The points that a search tried, smoothest first.
pub struct smo_trials {
    candidates: Vec<Candidate>,
    best: usize,
    holdout: Option<Estimate>,
}

/// One point that a search tried. A parameter that its task or kernel lacks is NaN.
#[repr(C)]
pub struct smo_trial {
    /// The cost C.
    pub c: f64,
    /// The kernel's gamma.
    pub gamma: f64,
    /// nu.
    pub nu: f64,
    /// Epsilon-SVR's tube.
    pub tube: f64,
    /// Whether the classes were balanced.
    pub balanced: bool,
    /// By cross-validation; NaN if a fit did not converge.
    pub estimate: smo_estimate,
    /// On the holdout; NaN for all but the best point.
    pub holdout: smo_estimate,
    /// Zeros, kept for later releases.
    pub reserved: [u64; 8],
}

/// `smo_tune`, with a choice of folds and metric, a holdout, and a record of the points tried.
///
/// # Safety
/// `params`, `options`, `control` and `trials` may be NULL. Free `*trials` with `smo_trials_free`,
/// and `*model` with `smo_model_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_search(
    data: *const smo_data,
    params: *const smo_params,
    options: *const smo_search_options,
    control: *const smo_control,
    trials: *mut *mut smo_trials,
    model: *mut *mut smo_model,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let (data, params) = (&reference(data, "data")?.data, params::read(params)?);
        let options = options.as_ref().map(|options| options.read(data.rows().len()));
        let options = options.transpose()?.unwrap_or_default();
        create(model, "model", || {
            let Selection { model, best, holdout, candidates, .. } =
                controlled(control, |control| search(data, &params, &options, control))?;
            let model = smo_model::new(model)?;
            if !trials.is_null() {
                create(trials, "trials", || Ok(smo_trials { candidates, best, holdout }))?;
            }
            Ok(model)
        })
    })
}

/// How many points were tried; 0 for NULL.
///
/// # Safety
/// `trials` has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_trials_count(trials: *const smo_trials) -> usize {
    // SAFETY: the caller vouches for it.
    unsafe { trials.as_ref() }.map_or(0, |trials| trials.candidates.len())
}

/// The index of the point that was chosen; 0 for NULL.
///
/// # Safety
/// `trials` has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_trials_best(trials: *const smo_trials) -> usize {
    // SAFETY: the caller vouches for it.
    unsafe { trials.as_ref() }.map_or(0, |trials| trials.best)
}

/// Fills in `*trial` with the point at `index`.
///
/// # Safety
/// `trials` has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_trials_get(
    trials: *const smo_trials,
    index: usize,
    trial: *mut smo_trial,
) -> smo_status {
    status(|| {
        // SAFETY: the caller vouches for both.
        let (trials, trial) =
            unsafe { (reference(trials, "trials")?, reference_mut(trial, "trial")?) };
        let count = trials.candidates.len();
        let missing = || Failure::argument(format_args!("there is no trial {index} among {count}"));
        let Candidate { params, estimate } = trials.candidates.get(index).ok_or_else(missing)?;
        let used = |is_used: bool, value: f64| if is_used { value } else { f64::NAN };
        *trial = smo_trial {
            c: used(params.task.has_cost(), params.c),
            gamma: params.gamma.unwrap_or(f64::NAN),
            nu: used(params.task.has_nu(), params.nu),
            tube: used(params.task == Task::EpsilonSvr, params.tube),
            balanced: params.balanced,
            estimate: smo_estimate::new(estimate.as_ref()),
            holdout: smo_estimate::new(trials.holdout.as_ref().filter(|_| index == trials.best)),
            reserved: [0; _],
        };
        Ok(())
    })
}

/// Frees the trials.
///
/// # Safety
/// `trials` is NULL, or is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_trials_free(trials: *mut smo_trials) {
    // SAFETY: the caller vouches for it.
    unsafe { destroy(trials) }
}
