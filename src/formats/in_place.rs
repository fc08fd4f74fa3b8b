//! Writing a finished content into a file that must stay the same file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

/// Makes `content` all that the regular `file` holds.
pub(super) fn overwrite(file: &mut File, mut content: impl Read + Seek) -> io::Result<()> {
    let (old, new) = (file.metadata()?.len(), content.seek(SeekFrom::End(0))?);
    let mut copy = |file: &mut File, start: u64, end: u64| {
        file.seek(SeekFrom::Start(content.seek(SeekFrom::Start(start))?))?;
        io::copy(&mut content.by_ref().take(end - start), file)
    };
    // What needs new room goes first, so that a full disk is met while the old content is whole.
    let shared = old.min(new);
    if let Err(cause) = copy(file, shared, new) {
        file.set_len(old)?;
        return Err(cause);
    }
    copy(file, 0, shared)?;
    file.set_len(new)
}

/// Writes `path` as C's `fopen` would: whoever has the file open sees the new content.
#[cfg(feature = "libsvm")]
pub(crate) fn write_in_place(path: &std::path::Path, content: &[u8]) -> crate::error::Result<()> {
    let write = || {
        let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
        match file.metadata()?.is_file() {
            true => overwrite(&mut file, io::Cursor::new(content)),
            false => io::Write::write_all(&mut file, content),
        }
    };
    write().map_err(|cause| super::io_error(path.display(), cause))
}
