//! Prediction, from the caller's rows straight into the caller's arrays.

use std::ffi::c_char;

use super::model::smo_model;
use super::params::{controlled, smo_control};
use super::rows::{smo_dense, smo_rows};
use crate::ffi::pointer::{reference, slice_mut};
use crate::ffi::status::{Failure, smo_status, status};
use crate::model::Prediction;

/// Predicts each row: a regression value, +1 or -1 for one-class, or a class's label. If the labels
/// are not all numbers, a class is given as in `smo_predict_classes`.
///
/// Dense rows must be as wide as the training rows, unless those were sparse.
///
/// # Safety
/// `predictions` has room for `rows.count` values. `control` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_predict(
    model: *const smo_model,
    rows: smo_rows,
    control: *const smo_control,
    predictions: *mut f64,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let smo_model { model, labels, .. } = reference(model, "model")?;
        let rows = rows.borrow()?;
        let out = slice_mut(predictions, rows.len(), "predictions")?;
        controlled(control, |control| {
            model.predict_into(&rows, control, out, |prediction| labels.number(prediction))
        })
    })
}

/// `smo_predict` for one dense row.
///
/// # Safety
/// `row` has `features` values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_predict_row(
    model: *const smo_model,
    row: *const f64,
    features: usize,
    prediction: *mut f64,
) -> smo_status {
    let rows = smo_dense(row, 1, features);
    // SAFETY: the caller vouches for every pointer.
    unsafe { smo_predict(model, rows, std::ptr::null(), prediction) }
}

/// Predicts each row's class, as its index for `smo_model_label`, whatever the labels are.
///
/// # Safety
/// `classes` has room for `rows.count` values. `control` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_predict_classes(
    model: *const smo_model,
    rows: smo_rows,
    control: *const smo_control,
    classes: *mut usize,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let (model, rows) = (&reference(model, "model")?.model, rows.borrow()?);
        let out = slice_mut(classes, rows.len(), "classes")?;
        if model.classes().is_empty() {
            return Err(Failure::argument("only a classifier predicts classes"));
        }
        let index = |prediction| if let Prediction::Class(class) = prediction { class } else { 0 };
        controlled(control, |control| model.predict_into(&rows, control, out, index))
    })
}

/// Predicts each row's class, as the text of its label.
///
/// # Safety
/// `labels` has room for `rows.count` pointers, whose texts live as long as `model`. `control` may
/// be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_predict_labels(
    model: *const smo_model,
    rows: smo_rows,
    control: *const smo_control,
    labels: *mut *const c_char,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let (handle, rows) = (reference(model, "model")?, rows.borrow()?);
        let out = slice_mut(labels, rows.len(), "labels")?;
        if handle.labels.texts.is_empty() {
            return Err(Failure::argument("only a classifier predicts labels"));
        }
        let predictions = controlled(control, |control| handle.model.predict_with(&rows, control))?;
        for (out, prediction) in out.iter_mut().zip(predictions) {
            if let Prediction::Class(class) = prediction {
                *out = handle.labels.texts[class].as_ptr();
            }
        }
        Ok(())
    })
}

/// Each row's decision values: one for each pair of classes, in the order (0, 1), (0, 2) ...
/// (1, 2) ... and positive for the later class, or a single one for other tasks.
///
/// # Safety
/// `values` has room for the model's `decision_values` for each row. `control` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_decision_values(
    model: *const smo_model,
    rows: smo_rows,
    control: *const smo_control,
    values: *mut f64,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let (model, rows) = (&reference(model, "model")?.model, rows.borrow()?);
        let count = rows.len().saturating_mul(model.parts().decisions.len());
        let out = slice_mut(values, count, "values")?;
        controlled(control, |control| {
            model.evaluate(&rows, control, out, |row, out| out.copy_from_slice(row))
        })
    })
}

/// Each row's probabilities: one for each class, or for one-class those of usual and outlier.
/// The model must have been trained with `probability`.
///
/// # Safety
/// `probabilities` has room for the model's `probabilities` for each row. `predictions` is NULL, or
/// has room for each row's most probable class, given as in `smo_predict`. `control` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_probabilities(
    model: *const smo_model,
    rows: smo_rows,
    control: *const smo_control,
    probabilities: *mut f64,
    predictions: *mut f64,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let smo_model { model, labels, .. } = reference(model, "model")?;
        let rows = rows.borrow()?;
        let count = rows.len().saturating_mul(model.probability_count());
        let out = slice_mut(probabilities, count, "probabilities")?;
        let wanted = if predictions.is_null() { 0 } else { rows.len() };
        let predictions = slice_mut(predictions, wanted, "predictions")?;
        let (likeliest, all) = controlled(control, |control| model.probabilities(&rows, control))?;
        out.copy_from_slice(&all);
        for (out, prediction) in predictions.iter_mut().zip(likeliest) {
            *out = labels.number(prediction);
        }
        Ok(())
    })
}
