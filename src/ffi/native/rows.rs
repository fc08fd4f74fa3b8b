//! A caller's matrix.

use crate::ffi::pointer;
use crate::ffi::status::Failure;
use crate::{Rows, limits};

/// A matrix of finite numbers in the caller's memory, one row per sample.
///
/// Dense: `values` has `count * features` numbers, row by row, and `starts` is NULL.
/// Sparse (CSR): row `i` is entries `starts[i]` up to `starts[i + 1]` of `columns` and `values`.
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
}

/// Describes `count` dense rows of `features` values each.
#[unsafe(no_mangle)]
pub extern "C" fn smo_dense(values: *const f64, count: usize, features: usize) -> smo_rows {
    smo_rows { count, features, values, starts: std::ptr::null(), columns: std::ptr::null() }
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
        // SAFETY: the caller vouches for the arrays.
        let rows = unsafe {
            if self.starts.is_null() && self.columns.is_null() {
                let stored = self.count.saturating_mul(self.features);
                let values = pointer::slice(self.values, stored, "values")?;
                Rows::dense(values, self.features)
            } else {
                let starts = pointer::slice(self.starts, self.count + 1, "starts")?;
                let columns = pointer::slice(self.columns, starts[self.count], "columns")?;
                let values = pointer::slice(self.values, starts[self.count], "values")?;
                Rows::sparse(starts, columns, values, self.features)
            }
        };
        Ok(rows?)
    }

    pub(super) fn of(rows: &Rows) -> Self {
        let (values, starts, columns) = rows.arrays();
        let mut view = smo_dense(values.as_ptr(), rows.len(), rows.features());
        if rows.is_sparse() {
            (view.starts, view.columns) = (starts.as_ptr(), columns.as_ptr());
        }
        view
    }
}
