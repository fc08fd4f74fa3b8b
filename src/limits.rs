//! Limits of size. Input past one of them is refused with [`Error::Limit`].

use crate::error::{Error, Result};

/// Rows in one data set.
pub const ROWS: usize = 100_000_000;
/// Features in a row: every sparse index that fits a C `int`, from 0.
pub const FEATURES: usize = 1 << 31;
/// Columns in a table. Wider data is sparse text.
pub const COLUMNS: usize = 1_000_000;
/// Classes in one model, which has a decision function for each pair of them.
pub const CLASSES: usize = 2_000;
/// Bytes in a label. A column's name is cut to this length.
pub const LABEL_BYTES: usize = 4096;
/// Bytes in one line of a text file.
pub const LINE_BYTES: usize = 64 << 20;
/// Bytes that any packed file may unpack to. Past them, [`UNPACKED_RATIO`] applies.
pub const UNPACKED_BYTES: u64 = 1 << 30;
/// Lines that any packed file may unpack to, since empty ones cost more than their bytes.
pub const UNPACKED_LINES: usize = 50_000_000;
/// How many times its own size a packed file may unpack to, once past either limit above.
pub const UNPACKED_RATIO: u64 = 200;
/// Bytes in the dictionary of an xz file: four times what `xz -9` uses.
pub const XZ_DICTIONARY_BYTES: usize = 256 << 20;

/// Refuses a `count` of `things` above `limit`.
pub(crate) fn check(count: usize, limit: usize, things: &str) -> Result<()> {
    if count > limit {
        return Err(Error::Limit(format!("{count} {things} are more than the limit of {limit}")));
    }
    Ok(())
}

/// Makes room for `more` items, with an error instead of an abort when memory runs out.
#[inline]
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if items.capacity() - items.len() >= more { Ok(()) } else { grow(items, more) }
}

#[cold]
fn grow<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    const LARGE: usize = 32 << 10;
    // Doubling may not fit where an eighth more does.
    (items.try_reserve(more))
        .or_else(|_| items.try_reserve_exact(more.max(items.len() / 8)))
        .map_err(|_| Error::OutOfMemory)?;
    if items.capacity() * size_of::<T>() < LARGE { Ok(()) } else { check_spare(0) }
}

/// The items, of which there are at most `most`, gathered as by [`reserve`].
pub(crate) fn collect<T>(most: usize, items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let mut all = Vec::new();
    reserve(&mut all, most)?;
    all.extend(items);
    Ok(all)
}

/// Fails unless `bytes` and a margin are to be had, for allocations that would abort instead:
/// strings, maps and the buffers of other libraries.
pub(crate) fn check_spare(bytes: usize) -> Result<()> {
    const MARGIN: usize = 1 << 20;
    // A map that is never touched costs two system calls, and leaves the allocator as it was.
    match memmap2::MmapMut::map_anon(bytes.saturating_add(MARGIN)) {
        Err(cause) if cause.kind() == std::io::ErrorKind::OutOfMemory => Err(Error::OutOfMemory),
        _ => Ok(()),
    }
}
