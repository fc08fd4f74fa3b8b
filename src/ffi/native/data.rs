//! The data handle: rows with their labels and weights.

use std::ffi::c_char;
use std::ptr::null;

use super::rows::{smo_dense, smo_rows};
use super::{Labels, create, destroy};
use crate::data::{Classes, Dataset, Targets};
use crate::error::Error;
use crate::ffi::pointer::{reference, reference_mut, slice, slice_mut, text};
use crate::ffi::status::{Failure, smo_status, status};
use crate::memory;

/// Checked rows with their labels and weights. Many threads can train on it at once.
pub struct smo_data {
    pub(super) data: Dataset<'static>,
    labels: Labels,
}

impl smo_data {
    pub(super) fn new(data: Dataset<'static>) -> Result<Self, Failure> {
        let labels = match data.targets() {
            Targets::Classes(classes) => Labels::new(classes.labels())?,
            _ => Labels::default(),
        };
        Ok(Self { data, labels })
    }
}

/// Rows with a number each: a class label or a regression target. The targets are copied.
///
/// # Safety
/// The arrays of `rows` are NOT copied: keep them alive and unchanged until `smo_data_free`.
/// `targets` has `rows.count` values, or is NULL for one-class.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_data_new(
    rows: smo_rows,
    targets: *const f64,
    data: *mut *mut smo_data,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let rows = rows.borrow()?;
        let targets = match targets.is_null() {
            true => Targets::None,
            false => {
                Targets::Numbers(memory::copied(slice(targets, rows.len(), "targets")?)?.into())
            }
        };
        create(data, "data", || smo_data::new(Dataset::with_targets(rows, targets)?))
    })
}

/// Rows with a class label each, as UTF-8 text. The labels are copied.
///
/// # Safety
/// The arrays of `rows` are NOT copied: keep them alive and unchanged until `smo_data_free`.
/// `labels` has `rows.count` strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_data_new_labelled(
    rows: smo_rows,
    labels: *const *const c_char,
    data: *mut *mut smo_data,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let rows = rows.borrow()?;
        let labels = slice(labels, rows.len(), "labels")?.iter();
        // Each row's text and class, in vectors that double.
        memory::require(rows.len() * 3 * (size_of::<&str>() + size_of::<u32>()))?;
        let labels: Result<Vec<_>, _> = labels.map(|&label| text(label, "a label")).collect();
        let targets = Targets::Classes(Classes::from_texts(labels?)?);
        create(data, "data", || smo_data::new(Dataset::with_targets(rows, targets)?))
    })
}

/// Weights the rows: 2 counts a row twice, and 0 leaves it out. The weights are copied.
///
/// # Safety
/// `weights` has a value for each row, and no other thread is using `data`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_data_set_weights(
    data: *mut smo_data,
    weights: *const f64,
) -> smo_status {
    // SAFETY: the caller vouches for both.
    status(|| unsafe {
        let data = &mut reference_mut(data, "data")?.data;
        let weights = slice(weights, data.rows().len(), "weights")?;
        Ok(data.set_weights(memory::copied(weights)?.into())?)
    })
}

/// The rows, for prediction. For NULL, rows that every call refuses.
///
/// # Safety
/// The arrays live as long as `data`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_data_rows(data: *const smo_data) -> smo_rows {
    // SAFETY: the caller vouches for it.
    let data = unsafe { data.as_ref() };
    data.map_or(smo_dense(null(), 0, 0), |d| smo_rows::of(d.data.rows()))
}

/// Each row's target. If the labels are not all numbers, it is its class's place in sorted order.
///
/// # Safety
/// `targets` has room for a value for each row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_data_targets(data: *const smo_data, targets: *mut f64) -> smo_status {
    // SAFETY: the caller vouches for both.
    status(|| unsafe {
        let smo_data { data, labels } = reference(data, "data")?;
        let out = slice_mut(targets, data.rows().len(), "targets")?;
        match data.targets() {
            Targets::None => return Err(Error::data("the rows have no labels").into()),
            Targets::Numbers(numbers) => out.copy_from_slice(numbers),
            Targets::Classes(classes) => {
                for (out, &class) in out.iter_mut().zip(classes.of_rows()) {
                    *out = labels.numbers[class as usize];
                }
            }
        }
        Ok(())
    })
}

/// The class label of row `row` (from 0), or NULL if there is no such row or it has none as text.
///
/// # Safety
/// The text lives as long as `data`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_data_label(data: *const smo_data, row: usize) -> *const c_char {
    // SAFETY: the caller vouches for it.
    let text = unsafe { data.as_ref() }.and_then(|handle| match handle.data.targets() {
        Targets::Classes(c) => handle.labels.texts.get(*c.of_rows().get(row)? as usize),
        _ => None,
    });
    text.map_or(null(), |text| text.as_ptr())
}

/// Frees data. NULL is allowed.
///
/// # Safety
/// Nothing uses `data` afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_data_free(data: *mut smo_data) {
    // SAFETY: the caller vouches for it.
    unsafe { destroy(data) }
}
