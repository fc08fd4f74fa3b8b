//! Training.

use super::create;
use super::data::smo_data;
use super::model::smo_model;
use super::params::{self, controlled, smo_control, smo_params};
use crate::control::Control;
use crate::error::Error;
use crate::ffi::pointer::reference;
use crate::ffi::status::{smo_status, status};
use crate::model::Model;
use crate::train::{train_from, train_with};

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
