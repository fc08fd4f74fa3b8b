//! The native C interface, `smo.h`. The comments on exports are the header's, so they speak C.

pub mod data;
pub mod data_file;
pub mod inspect;
pub mod model;
pub mod model_file;
pub mod params;
pub mod predict;
pub mod preparation;
pub mod rows;
pub mod train;
pub mod tune;
pub mod validate;

use std::ffi::{CString, c_char};

use super::pointer;
use super::status::Failure;
use crate::data::Label;
use crate::model::Prediction;

/// The library's version, such as "1.2.3".
#[unsafe(no_mangle)]
pub extern "C" fn smo_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Stores a new handle to what `make` returns in `*out`. A NULL `out` is refused before the work.
///
/// # Safety
/// `out` is NULL or can be written.
unsafe fn create<T>(
    out: *mut *mut T,
    name: &str,
    make: impl FnOnce() -> Result<T, Failure>,
) -> Result<(), Failure> {
    // SAFETY: the caller vouches for it.
    let out = unsafe { pointer::reference_mut(out, name) }?;
    *out = Box::into_raw(Box::new(make()?));
    Ok(())
}

/// # Safety
/// `handle` is NULL, or came from [`create`] and is not used again.
unsafe fn destroy<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: the caller vouches for it.
        drop(unsafe { Box::from_raw(handle) });
    }
}

/// Class labels as C sees them.
#[derive(Default)]
struct Labels {
    texts: Vec<CString>,
    /// The labels themselves if they are distinct numbers, or else 0, 1, 2 ...
    numbers: Vec<f64>,
}

impl Labels {
    fn new(labels: &[Label]) -> Result<Self, Failure> {
        let texts: Result<_, _> = labels.iter().map(|l| CString::new(l.text())).collect();
        let numbers: Option<Vec<f64>> = labels.iter().map(Label::number).collect();
        let distinct = |numbers: &Vec<f64>| {
            (numbers.iter().enumerate()).all(|(i, number)| !numbers[..i].contains(number))
        };
        Ok(Self {
            texts: texts.map_err(|_| crate::error::Error::data("a label has a NUL byte"))?,
            numbers: (numbers.filter(distinct))
                .unwrap_or_else(|| (0..labels.len()).map(|class| class as f64).collect()),
        })
    }

    fn number(&self, prediction: Prediction) -> f64 {
        match prediction {
            Prediction::Class(class) => self.numbers[class],
            Prediction::Value(value) => value,
        }
    }
}
