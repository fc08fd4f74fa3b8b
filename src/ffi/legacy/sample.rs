//! The struct that the legacy module uses and leaves its users to define.

use std::ffi::c_int;

use crate::classic::Sample;
use crate::ffi::pointer::{count, reference, slice};
use crate::ffi::status::Failure;

/// Training data.
#[repr(C)]
pub struct s_Sample {
    /// The number of rows.
    pub countx: c_int,
    /// The number of features in a row.
    pub countf: c_int,
    /// countx * countf values, row by row.
    pub x: *mut f64,
    /// countx labels, each -1 or +1.
    pub y: *mut f64,
}

/// # Safety
/// `sample` and its arrays are NULL, or valid and unchanged during `'a`.
#[inline(always)]
pub(super) unsafe fn borrow<'a>(sample: *const s_Sample) -> Result<Sample<'a>, Failure> {
    // SAFETY: the caller vouches for the struct and for the lengths that it gives.
    unsafe {
        let sample = reference(sample, "sample")?;
        let rows = count(sample.countx, "sample->countx")?;
        let features = count(sample.countf, "sample->countf")?;
        let x = slice(sample.x, rows.saturating_mul(features), "sample->x")?;
        Ok(Sample::new(x, features, slice(sample.y, rows, "sample->y")?)?)
    }
}
