//! Rows in memory, for a model that prepares the columns of a table.

use std::ffi::c_char;
use std::ptr::null;

use super::create;
use super::data::smo_data;
use super::model::smo_model;
use crate::data::{Dataset, Preparation, Rows, Targets};
use crate::ffi::pointer::{reference, reference_mut, slice, text};
use crate::ffi::status::{Failure, smo_status, status};
use crate::limits;

impl smo_model {
    fn preparation(&self) -> Option<&Preparation> {
        self.model.parts().schema.preparation.as_ref()
    }

    fn columns(&self) -> usize {
        self.preparation().map_or(self.model.features(), |preparation| preparation.columns.len())
    }
}

/// The number of a table's columns that the model uses. Unless it has a preparation for text or
/// gaps, they are its features. 0 for NULL.
///
/// # Safety
/// `model` is NULL or a model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_columns(model: *const smo_model) -> usize {
    // SAFETY: the caller vouches for it.
    unsafe { model.as_ref() }.map_or(0, smo_model::columns)
}

/// The name of one of `smo_model_columns`, from 0, or NULL if there is no such column or name.
///
/// # Safety
/// The text lives as long as `model`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_column_name(
    model: *const smo_model,
    column: usize,
) -> *const c_char {
    // SAFETY: the caller vouches for it.
    let names =
        unsafe { model.as_ref() }.map(|m| m.column_names.as_ref().unwrap_or(&m.feature_names));
    names.and_then(|names| names.get(column)).map_or(null(), |name| name.as_ptr())
}

/// The value that stands for a `category` of a column in `smo_data_prepare`. A category that
/// training never saw gets one too. A column of numbers is `SMO_BAD_ARGUMENT`.
///
/// # Safety
/// `category` is UTF-8 text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_code(
    model: *const smo_model,
    column: usize,
    category: *const c_char,
    code: *mut f64,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let (model, category) = (reference(model, "model")?, text(category, "category")?);
        let preparation =
            model.preparation().ok_or_else(|| Failure::argument("the model has no categories"))?;
        *reference_mut(code, "code")? = preparation.code(column, category)?;
        Ok(())
    })
}

/// Data for `model` to predict, from `count` records of `smo_model_columns` values each: a number,
/// a category's `smo_model_code`, or NaN for a gap. The records are not kept.
///
/// # Safety
/// `records` has that many values. Free `*data` with `smo_data_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_data_prepare(
    model: *const smo_model,
    records: *const f64,
    count: usize,
    data: *mut *mut smo_data,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let model = reference(model, "model")?;
        limits::check(count, limits::ROWS, "rows")?;
        let records = slice(records, count.saturating_mul(model.columns()), "records")?;
        create(data, "data", || {
            let rows = match model.preparation() {
                Some(preparation) => preparation.apply(records)?,
                None => Rows::dense(
                    limits::collect(records.len(), records.iter().copied())?,
                    model.columns(),
                )?,
            };
            smo_data::new(Dataset::with_targets(rows, Targets::None)?)
        })
    })
}

/// What reading did to the columns and rows of a table, as lines of text for a reader; "" if it
/// did nothing, or for NULL.
///
/// # Safety
/// The text lives as long as `data`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_data_notes(data: *const smo_data) -> *const c_char {
    // SAFETY: the caller vouches for it.
    let notes = unsafe { data.as_ref() }.and_then(|data| data.notes.as_deref());
    notes.unwrap_or_default().as_ptr()
}
