//! Writers that never abort for lack of memory.

use std::io::{self, ErrorKind, Write};

use crate::limits;

/// A whole file in memory.
#[derive(Debug, Default)]
pub(super) struct InMemory(pub Vec<u8>);

impl Write for InMemory {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        limits::reserve(&mut self.0, bytes.len()).map_err(|_| ErrorKind::OutOfMemory)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Passes `bytes` on to `out` once there are enough, so that they never grow with the file.
#[inline]
pub(super) fn spill(bytes: &mut Vec<u8>, out: &mut (impl Write + ?Sized)) -> io::Result<()> {
    if bytes.len() >= super::BUFFER_BYTES {
        out.write_all(bytes)?;
        bytes.clear();
    }
    Ok(())
}
