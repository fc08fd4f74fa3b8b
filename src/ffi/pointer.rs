//! Turns C's pointers and counts into references, refusing what can be seen to be wrong.
//!
//! `name` is the argument's name in the header, for the message.

use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::path::Path;

use super::status::Failure;

/// A count from C, which must not be negative.
#[inline(always)]
pub fn count<N: Copy + Display + TryInto<usize>>(value: N, name: &str) -> Result<usize, Failure> {
    value.try_into().map_err(|_| bad_count(value, name))
}

/// A struct's room for later releases. Anything there is a setting that this one would miss.
#[inline(always)]
pub fn reserved(room: &[u64], name: &str) -> Result<(), Failure> {
    const CAUSE: &str = "has reserved fields that are not zero: initialise the whole struct, \
                         or link the release that the program was built for";
    if room.iter().all(|&word| word == 0) { Ok(()) } else { Err(bad_pointer(name, CAUSE)) }
}

/// The value behind `pointer`.
///
/// # Safety
/// `pointer` is NULL, or points to a `T` that nothing changes during `'a`.
#[inline(always)]
pub unsafe fn reference<'a, T>(pointer: *const T, name: &str) -> Result<&'a T, Failure> {
    check(pointer, 1, name)?;
    // SAFETY: not NULL and aligned; the caller vouches for the rest.
    Ok(unsafe { &*pointer })
}

/// The value behind `pointer`, for writing.
///
/// # Safety
/// `pointer` is NULL, or points to a `T` that nothing else uses during `'a`.
#[inline(always)]
pub unsafe fn reference_mut<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T, Failure> {
    check(pointer, 1, name)?;
    // SAFETY: not NULL and aligned; the caller vouches for the rest.
    Ok(unsafe { &mut *pointer })
}

/// The `len` values at `pointer`, which may be NULL if there are none.
///
/// # Safety
/// `pointer` is NULL, or points to `len` values that nothing changes during `'a`.
#[inline(always)]
pub unsafe fn slice<'a, T>(pointer: *const T, len: usize, name: &str) -> Result<&'a [T], Failure> {
    if len == 0 {
        return Ok(&[]);
    }
    check(pointer, len, name)?;
    // SAFETY: not NULL, aligned and of a possible size; the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(pointer, len) })
}

/// The `len` values at `pointer`, for writing. It may be NULL if there are none.
///
/// # Safety
/// `pointer` is NULL, or points to `len` values that nothing else uses during `'a`.
#[inline(always)]
pub unsafe fn slice_mut<'a, T>(
    pointer: *mut T,
    len: usize,
    name: &str,
) -> Result<&'a mut [T], Failure> {
    if len == 0 {
        return Ok(&mut []);
    }
    check(pointer, len, name)?;
    // SAFETY: not NULL, aligned and of a possible size; the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts_mut(pointer, len) })
}

/// The C string at `pointer`.
///
/// # Safety
/// `pointer` is NULL, or points to a string ending in NUL that nothing changes during `'a`.
pub unsafe fn string<'a>(pointer: *const c_char, name: &str) -> Result<&'a CStr, Failure> {
    check(pointer, 1, name)?;
    // SAFETY: not NULL; the caller vouches for the rest.
    Ok(unsafe { CStr::from_ptr(pointer) })
}

/// The UTF-8 string at `pointer`.
///
/// # Safety
/// As for [`string`].
pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str, Failure> {
    // SAFETY: the caller vouches for it.
    let text = unsafe { string(pointer, name) }?.to_str();
    text.map_err(|_| bad_pointer(name, "is not UTF-8"))
}

/// The file name at `pointer`: any bytes on Unix, and UTF-8 elsewhere.
///
/// # Safety
/// As for [`string`].
pub unsafe fn path<'a>(pointer: *const c_char, name: &str) -> Result<&'a Path, Failure> {
    #[cfg(unix)]
    // SAFETY: the caller vouches for it.
    let path: &std::ffi::OsStr =
        std::os::unix::ffi::OsStrExt::from_bytes(unsafe { string(pointer, name) }?.to_bytes());
    #[cfg(not(unix))]
    // SAFETY: the caller vouches for it.
    let path = unsafe { text(pointer, name) }?;
    Ok(Path::new(path))
}

#[inline(always)]
fn check<T>(pointer: *const T, len: usize, name: &str) -> Result<(), Failure> {
    if pointer.is_null() {
        Err(bad_pointer(name, "is NULL"))
    } else if !pointer.is_aligned() {
        Err(bad_pointer(name, "is not aligned"))
    } else if len > isize::MAX as usize / size_of::<T>().max(1) {
        Err(bad_pointer(name, "would be larger than memory can be"))
    } else {
        Ok(())
    }
}

#[cold]
fn bad_pointer(name: &str, cause: &str) -> Failure {
    Failure::argument(format_args!("{name} {cause}"))
}

#[cold]
fn bad_count(value: impl Display, name: &str) -> Failure {
    Failure::argument(format_args!("{name} is {value}, which is not a count"))
}
