//! Data files, through the library's one reader.

use std::ffi::{c_char, c_int};

use super::create;
use super::data::smo_data;
use super::model::smo_model;
use super::params::{self, Codes, smo_params};
use crate::control::Control;
use crate::ffi::pointer::{self, reference, slice, text};
use crate::ffi::status::{Failure, smo_status, status};
use crate::formats::{Batches, DataFormat, ReadOptions, Source, read_dataset};

/// Data format, or header: told from the content.
pub const SMO_DETECT: c_int = 0;
/// Data format: CSV and its relatives.
pub const SMO_DATA_TABLE: c_int = 1;
/// Data format: LIBSVM's sparse text.
pub const SMO_DATA_LIBSVM: c_int = 2;
/// Data format: a table after a first line of `rows,columns`.
pub const SMO_DATA_COUNTED: c_int = 3;
/// Added to a data format: a table's first feature is index 0 of LIBSVM text.
pub const SMO_ZERO_BASED: c_int = 256;
/// Added to a data format: a table's first feature is index 1 of LIBSVM text.
pub const SMO_ONE_BASED: c_int = 512;
/// Header: the table starts with column names.
pub const SMO_WITH_HEADER: c_int = 1;
/// Header: the table starts with its first row.
pub const SMO_WITHOUT_HEADER: c_int = 2;

const FORMATS: Codes<DataFormat> = Codes(
    "data format",
    &[
        (SMO_DETECT, DataFormat::Auto),
        (SMO_DATA_TABLE, DataFormat::Table),
        (SMO_DATA_LIBSVM, DataFormat::Libsvm),
        (SMO_DATA_COUNTED, DataFormat::Counted),
    ],
);

const FIRST_INDICES: Codes<Option<bool>> = Codes(
    "choice of first index",
    &[(SMO_DETECT, None), (SMO_ZERO_BASED, Some(true)), (SMO_ONE_BASED, Some(false))],
);

const HEADERS: Codes<Option<bool>> = Codes(
    "choice of header",
    &[(SMO_DETECT, None), (SMO_WITH_HEADER, Some(true)), (SMO_WITHOUT_HEADER, Some(false))],
);

/// How to read a data file. All zeros, or NULL, gives the defaults.
#[repr(C)]
pub struct smo_read_options {
    /// A table's label column: its name, its number from 1, or "none". NULL means the last.
    pub label: *const c_char,
    /// `ignore_count` columns of a table to drop: names, or numbers from 1.
    pub ignore: *const *const c_char,
    /// How many there are.
    pub ignore_count: usize,
    /// `SMO_DETECT`, `SMO_DATA_TABLE`, `SMO_DATA_LIBSVM` or `SMO_DATA_COUNTED`. Add
    /// `SMO_ZERO_BASED` or `SMO_ONE_BASED` for the command line's `--zero-based` or `--one-based`.
    pub format: c_int,
    /// `SMO_DETECT`, `SMO_WITH_HEADER` or `SMO_WITHOUT_HEADER`.
    pub header: c_int,
    /// Zeros, kept for later releases.
    pub reserved: [u64; 8],
}

/// # Safety
/// `given` is NULL, or as `smo_read_options` describes.
unsafe fn apply(
    given: *const smo_read_options,
    mut options: ReadOptions,
) -> Result<ReadOptions, Failure> {
    // SAFETY: the caller vouches for the struct and its strings.
    unsafe {
        if let Some(given) = given.as_ref() {
            pointer::reserved(&given.reserved, "options")?;
            let first_index = given.format & (SMO_ZERO_BASED | SMO_ONE_BASED);
            options.format = FORMATS.value(given.format - first_index)?;
            options.zero_based = FIRST_INDICES.value(first_index)?;
            options.header = HEADERS.value(given.header)?;
            if !given.label.is_null() {
                options.label = text(given.label, "label")?.into();
            }
            for &column in slice(given.ignore, given.ignore_count, "ignore")? {
                options.ignore.push(text(column, "a column")?.into());
            }
        }
    }
    Ok(options)
}

/// Reads a file to train on: a table or LIBSVM's text, plain or packed by gzip, bzip2 or xz. The
/// task and kernel of `params` say what its labels and rows are.
///
/// # Safety
/// `params` and `options` may be NULL, for the defaults. Free `*data` with `smo_data_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_data_read(
    params: *const smo_params,
    path: *const c_char,
    options: *const smo_read_options,
    data: *mut *mut smo_data,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let path = pointer::path(path, "path")?;
        let options = apply(options, ReadOptions::for_training(&params::read(params)?))?;
        create(data, "data", || {
            let (source, control) = (Source::open(path)?, Control::default());
            smo_data::new(read_dataset(source, &options, &control)?)
        })
    })
}

/// Reads a file for `model` to predict, with or without labels. Named columns may be in any order.
///
/// # Safety
/// `options` may be NULL, for the defaults. Free `*data` with `smo_data_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_data_read_for(
    model: *const smo_model,
    path: *const c_char,
    options: *const smo_read_options,
    data: *mut *mut smo_data,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer.
    status(|| unsafe {
        let (model, path) = (reference(model, "model")?, pointer::path(path, "path")?);
        let options = apply(options, ReadOptions::default())?;
        create(data, "data", || {
            let (source, control) = (Source::open(path)?, Control::default());
            let file = Batches::new(source, &options, &model.model, &control)?;
            smo_data::new(file.rest(&control)?)
        })
    })
}
