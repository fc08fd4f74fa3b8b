//! Training, cross-validation and tuning.

use super::data::smo_data;
use super::model::smo_model;
use super::params::{self, controlled, smo_control, smo_params};
use super::{Labels, create};
use crate::control::Control;
use crate::error::Error;
use crate::ffi::pointer::{reference, reference_mut, slice, slice_mut};
use crate::ffi::status::{smo_status, status};
use crate::limits;
use crate::model::Model;
use crate::train::{train_from, train_with};
use crate::tune::Grid;

/// Trains a model, whose KKT gap has been checked against the data. It keeps no pointer to `data`.
/// After `SMO_STEP_LIMIT`, `*model` is the unfinished model.
///
/// # Safety
/// `params` and `control` may be NULL, for the defaults. Free `*model` with `smo_model_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_train(
    data: *const smo_data,
    params: *const smo_params,
    control: *const smo_control,
    model: *mut *mut smo_model,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    unsafe { smo_train_from(data, params, std::ptr::null(), control, model) }
}

/// `smo_train`, starting from the solution in an `earlier` model of the same task. That saves time
/// when the rows or the parameters have changed a little.
///
/// # Safety
/// As for `smo_train`. `earlier` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_train_from(
    data: *const smo_data,
    params: *const smo_params,
    earlier: *const smo_model,
    control: *const smo_control,
    model: *mut *mut smo_model,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let (data, params) = (&reference(data, "data")?.data, params::read(params)?);
        let train = |control: &Control| match earlier.as_ref() {
            Some(earlier) => train_from(data, &params, &earlier.model, control),
            None => train_with(data, &params, control),
        };
        let mut outcome = Ok(());
        create(model, "model", || {
            smo_model::new(controlled(control, |control| {
                train(control).or_else(|error| {
                    let Error::StepLimit { model } = &error else { return Err(error) };
                    let model = Model::clone(model);
                    outcome = Err(error.into());
                    Ok(model)
                })
            })?)
        })?;
        outcome
    })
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
        let found = controlled(control, |control| {
            crate::tune::cross_validate(data, &params, folds, control)
        })?;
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
        let grid = match grid.as_ref() {
            Some(grid) => {
                crate::ffi::pointer::reserved(&grid.reserved, "grid")?;
                Grid {
                    c: slice(grid.c, grid.c_count, "the grid's c")?.to_vec(),
                    gamma: slice(grid.gamma, grid.gamma_count, "the grid's gamma")?.to_vec(),
                    tube: slice(grid.tube, grid.tube_count, "the grid's tube")?.to_vec(),
                }
            }
            None => Grid::default(),
        };
        create(model, "model", || {
            let tuned = controlled(control, |control| {
                crate::tune::tune(data, &params, &grid, folds, control)
            })?;
            let model = smo_model::new(tuned.model)?;
            if let Some(score) = score.as_mut() {
                *score = tuned.score;
            }
            Ok(model)
        })
    })
}
