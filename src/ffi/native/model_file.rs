//! Saving and loading models, by file or in memory.

use std::ffi::{c_char, c_int, c_void};

use super::create;
use super::model::smo_model;
use super::params::Codes;
use crate::error::Error;
use crate::ffi::pointer::{self, reference, reference_mut, slice};
use crate::ffi::status::{smo_status, status};
use crate::formats::ModelFormat;
use crate::model::Model;

/// Model format: our own, which keeps everything, exact to the bit.
pub const SMO_FORMAT_SMO: c_int = 0;
/// Model format: LIBSVM's text, which cannot hold scaling, or labels other than whole numbers.
pub const SMO_FORMAT_LIBSVM: c_int = 1;

const FORMATS: Codes<ModelFormat> = Codes(
    "model format",
    &[(SMO_FORMAT_SMO, ModelFormat::Smo), (SMO_FORMAT_LIBSVM, ModelFormat::Libsvm)],
);

/// Saves a model. On failure, a file already at `path` is left as it was.
///
/// # Safety
/// `model` has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_save(
    model: *const smo_model,
    path: *const c_char,
    format: c_int,
) -> smo_status {
    // SAFETY: the caller vouches for both pointers.
    status(|| unsafe {
        let (model, path) = (reference(model, "model")?, pointer::path(path, "path")?);
        Ok(model.model.save_as(path, FORMATS.value(format)?)?)
    })
}

/// Loads a model file of either format.
///
/// # Safety
/// Free `*model` with `smo_model_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_load(
    path: *const c_char,
    model: *mut *mut smo_model,
) -> smo_status {
    // SAFETY: the caller vouches for both pointers.
    status(|| unsafe {
        let path = pointer::path(path, "path")?;
        create(model, "model", || smo_model::new(Model::load(path)?))
    })
}

/// The `*size` bytes of the model's file.
///
/// # Safety
/// Free `*bytes` with `smo_bytes_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_to_bytes(
    model: *const smo_model,
    format: c_int,
    bytes: *mut *mut c_void,
    size: *mut usize,
) -> smo_status {
    // SAFETY: the caller vouches for every pointer, and the block is as long as the file.
    status(|| unsafe {
        let (bytes, size) = (reference_mut(bytes, "bytes")?, reference_mut(size, "size")?);
        let file = (reference(model, "model")?.model).to_bytes(FORMATS.value(format)?)?;
        // From `malloc`, which remembers the size for `smo_bytes_free`.
        let block = libc::malloc(file.len());
        if block.is_null() {
            return Err(Error::OutOfMemory.into());
        }
        block.copy_from_nonoverlapping(file.as_ptr().cast(), file.len());
        (*bytes, *size) = (block, file.len());
        Ok(())
    })
}

/// `smo_model_load` from memory. The model keeps no pointer to `bytes`.
///
/// # Safety
/// `bytes` has `size` bytes. Free `*model` with `smo_model_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_model_from_bytes(
    bytes: *const c_void,
    size: usize,
    model: *mut *mut smo_model,
) -> smo_status {
    // SAFETY: the caller vouches for both pointers.
    status(|| unsafe {
        let bytes = slice(bytes.cast::<u8>(), size, "bytes")?;
        create(model, "model", || smo_model::new(Model::from_bytes(bytes)?))
    })
}

/// Frees what `smo_model_to_bytes` gave. NULL is allowed.
///
/// # Safety
/// Nothing uses `bytes` afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smo_bytes_free(bytes: *mut c_void) {
    // SAFETY: the caller vouches for it.
    unsafe { libc::free(bytes) }
}
