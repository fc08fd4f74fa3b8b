//! Data files, through the library's one reader.

use std::ffi::{c_char, c_int};

use super::create;
use super::data::smo_data;
use super::model::smo_model;
use super::params::{self, Codes, smo_params};
use crate::control::Control;
use crate::data::Case;
use crate::error::Error;
use crate::ffi::pointer::{self, reference, slice, text};
use crate::ffi::status::{Failure, smo_status, status};
use crate::formats::{Batches, DataFormat, Missing, ReadOptions, Source, read_dataset};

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
/// Gaps: a number gets the training median and a flag, and text a category of its own.
pub const SMO_MISSING_FILL: c_int = 1;
/// Gaps: the file is refused.
pub const SMO_MISSING_REFUSE: c_int = 2;
/// Letter case: labels or categories that differ only in it are one.
pub const SMO_CASE_SAME: c_int = 1;
/// Letter case: they are different ones.
pub const SMO_CASE_DISTINCT: c_int = 2;

const MISSING: Codes<Option<Missing>> = Codes(
    "choice for gaps",
    &[
        (SMO_DETECT, None),
        (SMO_MISSING_FILL, Some(Missing::Fill)),
        (SMO_MISSING_REFUSE, Some(Missing::Refuse)),
    ],
);

const CASES: Codes<Option<Case>> = Codes(
    "choice for letter case",
    &[
        (SMO_DETECT, None),
        (SMO_CASE_SAME, Some(Case::Same)),
        (SMO_CASE_DISTINCT, Some(Case::Distinct)),
    ],
);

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
    /// `ignore_count` columns of a table to drop: names, numbers from 1, or ranges such as "3-7".
    pub ignore: *const *const c_char,
    /// How many there are.
    pub ignore_count: usize,
    /// `SMO_DETECT`, `SMO_DATA_TABLE`, `SMO_DATA_LIBSVM` or `SMO_DATA_COUNTED`. Add
    /// `SMO_ZERO_BASED` or `SMO_ONE_BASED` to say how LIBSVM text counts.
    pub format: c_int,
    /// `SMO_DETECT`, `SMO_WITH_HEADER` or `SMO_WITHOUT_HEADER`.
    pub header: c_int,
    /// The only `column_count` columns to use, even if they are ids or all-distinct text.
    pub columns: *const *const c_char,
    /// How many there are; 0 uses all that can help.
    pub column_count: usize,
    /// `categorical_count` columns whose numbers are codes for categories.
    pub categorical: *const *const c_char,
    /// How many there are.
    pub categorical_count: usize,
    /// `gap_count` marks of a gap besides an empty cell. NULL means the usual ones, or the model's.
    pub gaps: *const *const c_char,
    /// How many there are.
    pub gap_count: usize,
    /// In training, a column that is no feature but says which rows belong together, or NULL.
    pub group_column: *const c_char,
    /// In training, a column that is no feature but holds each row's weight, or NULL.
    pub weight_column: *const c_char,
    /// `SMO_MISSING_FILL` or `SMO_MISSING_REFUSE`. 0 fills in training, and then follows the model.
    pub missing: c_int,
    /// `SMO_CASE_SAME` or `SMO_CASE_DISTINCT`. 0 follows the model, or else refuses such spellings.
    pub letter_case: c_int,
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
            options.missing = MISSING.value(given.missing)?;
            options.case = CASES.value(given.letter_case)?;
            let one = |given: *const c_char, name| {
                (!given.is_null()).then(|| text(given, name)).transpose()
            };
            let list = |given: *const *const c_char, count, name| -> Result<Vec<String>, Failure> {
                let items = slice(given, count, name)?.iter();
                items
                    .map(|&item| {
                        Ok(text(item, if name == "gaps" { "a mark" } else { "a column" })?.into())
                    })
                    .collect()
            };
            options.label = one(given.label, "label")?.map(Into::into).unwrap_or_default();
            options.group_column = one(given.group_column, "group_column")?.map(Into::into);
            options.weight_column = one(given.weight_column, "weight_column")?.map(Into::into);
            options.ignore = list(given.ignore, given.ignore_count, "ignore")?;
            options.columns = list(given.columns, given.column_count, "columns")?;
            options.categorical = list(given.categorical, given.categorical_count, "categorical")?;
            let gaps = list(given.gaps, given.gap_count, "gaps")?;
            options.gaps = (!given.gaps.is_null()).then_some(gaps);
        }
    }
    Ok(options)
}

/// Adds the fields of `smo_read_options` that could settle an error to its message.
fn with_fields(error: Error) -> Error {
    let field = |&option: &&'static str| match option {
        "zero_based" => "SMO_ZERO_BASED, SMO_ONE_BASED",
        "case" => "letter_case",
        same => same,
    };
    error.with_fault(|fault| {
        if !fault.options.is_empty() {
            let fields = Vec::from_iter(fault.options.iter().map(field)).join(", ");
            fault.message += &format!(" (see smo_read_options: {fields})");
        }
    })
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
            smo_data::new(read_dataset(source, &options, &control).map_err(with_fields)?)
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
            let file = Batches::new(source, &options, &model.model, &control);
            smo_data::new(file.and_then(|file| file.rest(&control)).map_err(with_fields)?)
        })
    })
}
