//! A caller's matrix.

use std::ptr::null;

use crate::data::{CsrIndex, Floats, Rows};
use crate::ffi::pointer::{self, slice};
use crate::ffi::status::Failure;
use crate::limits;

/// A matrix of finite numbers in the caller's memory, one row per sample.
///
/// Dense: `values` has `count * features` numbers, row by row, and `starts` is NULL.
/// Sparse (CSR): row `i` is entries `starts[i]` up to `starts[i + 1]` of `columns` and `values`.
///
/// Start from `smo_dense` or an initialiser, so that the fields that you do not use are zero.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct smo_rows {
    /// The number of rows.
    pub count: usize,
    /// The number of columns.
    pub features: usize,
    /// The values.
    pub values: *const f64,
    /// Sparse only: `count + 1` offsets, rising from 0.
    pub starts: *const usize,
    /// Sparse only: each value's column, from 0 and rising within a row.
    pub columns: *const u32,
    /// In place of `values`.
    pub floats: *const f32,
    /// With `columns32`, in place of `starts` and `columns`.
    pub starts32: *const i32,
    /// See `starts32`.
    pub columns32: *const i32,
    /// With `columns64`, in place of `starts` and `columns`.
    pub starts64: *const i64,
    /// See `starts64`.
    pub columns64: *const i64,
    /// Zeros, kept for later releases.
    pub reserved: [u64; 2],
}

/// Describes `count` dense rows of `features` values each.
#[unsafe(no_mangle)]
pub extern "C" fn smo_dense(values: *const f64, count: usize, features: usize) -> smo_rows {
    smo_rows {
        count,
        features,
        values,
        starts: null(),
        columns: null(),
        floats: null(),
        starts32: null(),
        columns32: null(),
        starts64: null(),
        columns64: null(),
        reserved: [0; _],
    }
}

/// `smo_dense` for `float`. The results are those of the same values as `double`.
#[unsafe(no_mangle)]
pub extern "C" fn smo_dense_float(floats: *const f32, count: usize, features: usize) -> smo_rows {
    smo_rows { floats, ..smo_dense(null(), count, features) }
}

impl smo_rows {
    /// Checks the rows, and borrows them.
    ///
    /// # Safety
    /// The arrays are NULL or as long as the struct says, and nothing changes them during `'a`.
    #[inline]
    pub(super) unsafe fn borrow<'a>(&self) -> Result<Rows<'a>, Failure> {
        // A negative `int` arrives as a huge size, and stops here.
        limits::check(self.count, limits::ROWS, "rows")?;
        limits::check(self.features, limits::FEATURES, "features")?;
        pointer::reserved(&self.reserved, "rows")?;
        let indices = [
            !(self.starts.is_null() && self.columns.is_null()),
            !(self.starts32.is_null() && self.columns32.is_null()),
            !(self.starts64.is_null() && self.columns64.is_null()),
        ];
        let stored = self.count.saturating_mul(self.features);
        // SAFETY: the caller vouches for the arrays.
        unsafe {
            match (indices, self.values.is_null(), self.floats.is_null()) {
                ([false, false, false], _, true) => {
                    Ok(Rows::dense(slice(self.values, stored, "values")?, self.features)?)
                }
                ([false, false, false], true, _) => {
                    Ok(Rows::dense_f32(slice(self.floats, stored, "floats")?, self.features)?)
                }
                ([true, false, false], ..) => self.csr(self.starts, self.columns),
                ([false, true, false], ..) => self.csr(self.starts32, self.columns32),
                ([false, false, true], ..) => self.csr(self.starts64, self.columns64),
                _ => Err(ambiguous()),
            }
        }
    }

    /// # Safety
    /// As for [`smo_rows::borrow`].
    unsafe fn csr<'a, S: CsrIndex + 'a, C: CsrIndex + 'a>(
        &self,
        starts: *const S,
        columns: *const C,
    ) -> Result<Rows<'a>, Failure> {
        // SAFETY: the caller vouches for the arrays.
        unsafe {
            let starts = slice(starts, self.count + 1, "starts")?;
            let stored = pointer::count(starts[self.count], "the last of starts")?;
            let columns = slice(columns, stored, "columns")?;
            Ok(match (self.values.is_null(), self.floats.is_null()) {
                (_, true) => Rows::csr(
                    starts,
                    columns,
                    slice(self.values, stored, "values")?,
                    self.features,
                )?,
                (true, _) => Rows::csr(
                    starts,
                    columns,
                    slice(self.floats, stored, "floats")?,
                    self.features,
                )?,
                _ => return Err(ambiguous()),
            })
        }
    }

    pub(super) fn of(rows: &Rows) -> Self {
        let (values, starts, columns) = rows.arrays();
        let mut described = match values {
            Floats::F64(values) => smo_dense(values.as_ptr(), rows.len(), rows.features()),
            Floats::F32(floats) => smo_dense_float(floats.as_ptr(), rows.len(), rows.features()),
        };
        if rows.is_sparse() {
            (described.starts, described.columns) = (starts.as_ptr(), columns.as_ptr());
        }
        described
    }
}

#[cold]
fn ambiguous() -> Failure {
    Failure::argument("rows has two kinds of values or of indices: set the unused fields to NULL")
}
