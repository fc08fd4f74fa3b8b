//! Memory that goes back to the system when a call ends, and whose lack is an error.
//!
//! Whatever can be large is a [`Buffer`]. It is cut from maps that the call's [`Scratch`] owns, so
//! the host's allocator never sees it. Ordinary vectors cannot fail, so each call keeps headroom for
//! them, sized by its [`Footprint`].
//!
//! A buffer or a [`claim`] that would eat into the headroom unwinds, without a panic's message, to
//! the nearest [`Scratch::run`], which returns [`Error::OutOfMemory`]. That spares every inner loop
//! a `Result`. Outside any scratch, a buffer fails as a `Vec` does.

mod block;
mod buffer;
mod few;
mod prefetch;
mod room;
mod scratch;

pub(crate) use buffer::Buffer;
pub(crate) use few::Few;
pub(crate) use prefetch::prefetch;
pub(crate) use room::has_room;
pub(crate) use scratch::{Footprint, Scratch, claim, guarded, is_scarce};

use crate::error::{Error, Result};

pub(crate) const CACHE_LINE: usize = 64;
/// The usual size of a huge page.
pub(crate) const HUGE_PAGE: usize = 2 << 20;
/// So few bytes are taken on trust: asking the system would be a good part of a small call's time.
const TRIFLE: usize = 64 << 10;
/// An allocator asks the system for up to this much more than it was asked for.
const SLACK: usize = 1 << 20;

/// Fails unless there is room for `bytes` of ordinary vectors.
#[inline]
pub(crate) fn require(bytes: usize) -> Result<()> {
    let fits = bytes < TRIFLE || has_room(bytes.saturating_add(SLACK));
    if fits { Ok(()) } else { Err(Error::OutOfMemory) }
}

/// `vec![value; len]`, if there is room.
#[inline]
pub(crate) fn filled<T: Clone>(value: T, len: usize) -> Result<Vec<T>> {
    require(len.saturating_mul(size_of::<T>()))?;
    let mut values = Vec::new();
    values.try_reserve_exact(len).map_err(|_| Error::OutOfMemory)?;
    values.resize(len, value);
    Ok(values)
}

/// `values.to_vec()`, if there is room.
#[cfg(feature = "c-api")]
pub(crate) fn copied<T: Clone>(values: &[T]) -> Result<Vec<T>> {
    require(size_of_val(values)).map(|()| values.to_vec())
}
