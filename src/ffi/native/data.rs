//! The data handle: rows with their labels and weights.

use std::ffi::{CString, c_char};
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
    pub(super) notes: Option<CString>,
}

impl smo_data {
    pub(super) fn new(data: Dataset<'static>) -> Result<Self, Failure> {
        let labels = match known_targets(&data) {
            Targets::Classes(classes) => Labels::new(classes.labels())?,
            _ => Labels::default(),
        };
        let notes: String = data.notes().lines().into_iter().map(|line| line + "\n").collect();
        let notes =
            Some(notes).filter(|notes| !notes.is_empty()).and_then(|n| CString::new(n).ok());
        Ok(Self { data, labels, notes })
    }
}

/// The targets of the rows that have one.
fn known_targets<'d>(data: &'d Dataset<'static>) -> &'d Targets<'static> {
    data.partial_targets().map_or(data.targets(), |partial| partial.1)
}

/// A row's place among [`known_targets`].
fn known_place(data: &Dataset, row: usize) -> Option<usize> {
    match data.partial_targets() {
        Some((rows, _)) => rows.binary_search(&row.try_into().ok()?).ok(),
        None => Some(row),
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
/// A row without a label, in a file to predict, gets NaN.
///
/// # Safety
/// `targets` has room for a value for each row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_data_targets(data: *const smo_data, targets: *mut f64) -> smo_status {
    // SAFETY: the caller vouches for both.
    status(|| unsafe {
        let smo_data { data, labels, .. } = reference(data, "data")?;
        let out = slice_mut(targets, data.rows().len(), "targets")?;
        for (row, out) in out.iter_mut().enumerate() {
            *out = match (known_targets(data), known_place(data, row)) {
                (Targets::None, _) => return Err(Error::data("the rows have no labels").into()),
                (_, None) => f64::NAN,
                (Targets::Numbers(numbers), Some(at)) => numbers[at],
                (Targets::Classes(classes), Some(at)) => {
                    labels.numbers[classes.of_rows()[at] as usize]
                }
            };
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
    let text = unsafe { data.as_ref() }.and_then(|handle| match known_targets(&handle.data) {
        Targets::Classes(c) => {
            handle.labels.texts.get(*c.of_rows().get(known_place(&handle.data, row)?)? as usize)
        }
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
