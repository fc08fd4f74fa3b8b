//! Where bytes come from: a file or any reader, unpacked if it is packed.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::Path;
use std::rc::Rc;

use super::io_error;
use super::packing::Packing;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits;

/// A stream to read, with the name that messages give it.
pub struct Source<'a> {
    pub(super) name: String,
    reader: Box<dyn Read + 'a>,
    size: Option<u64>,
}

impl<'a> Source<'a> {
    /// The file at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|cause| io_error(&name, cause))?;
        let size = file.metadata().ok().map(|about| about.len());
        Ok(Self { size: size.filter(|&size| size > 0), ..Self::new(name, file) })
    }

    /// Standard input.
    pub fn stdin() -> Self {
        Self::new("standard input", io::stdin())
    }

    /// Any reader, such as a slice of bytes. It needs no buffer.
    pub fn new(name: impl Into<String>, reader: impl Read + 'a) -> Self {
        Self { name: name.into(), reader: Box::new(reader), size: None }
    }

    /// The stream's content.
    pub(super) fn unpack(self) -> Result<Input<'a>> {
        limits::check_spare(0)?;
        let taken = Rc::new(Cell::new(0));
        let reader = Box::new(Counting(self.reader, Rc::clone(&taken)));
        let mut input =
            Input { name: self.name, reader, size: self.size, taken, given: 0, packing: None };
        input.packing = Packing::of(&input.start(Packing::SIGNATURE_BYTES)?);
        let Some(packing) = input.packing else {
            return Ok(input);
        };
        packing.check_memory()?;
        Ok(input.through(|packed| packing.decoder(packed)))
    }
}

/// Counts the bytes read through it.
struct Counting<R>(R, Rc<Cell<u64>>);

impl<R: Read> Read for Counting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.set(self.1.get() + count as u64);
        Ok(count)
    }
}

/// The unpacked content of a [`Source`].
pub(super) struct Input<'a> {
    name: String,
    reader: Box<dyn Read + 'a>,
    size: Option<u64>,
    /// Bytes taken from the source, and bytes given out after unpacking.
    taken: Rc<Cell<u64>>,
    given: u64,
    packing: Option<Packing>,
}

impl<'a> Input<'a> {
    /// The same input, read through a decoder.
    pub fn through<R: Read + 'a>(self, decoder: impl FnOnce(Box<dyn Read + 'a>) -> R) -> Self {
        Self { reader: Box::new(decoder(self.reader)), ..self }
    }

    /// Up to `count` of the next bytes, without using them up.
    pub fn start(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut start = Vec::new();
        let mut head = self.reader.by_ref().take(count as u64);
        (head.read_to_end(&mut start)).map_err(|cause| self.failure(cause))?;
        let rest = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        self.reader = Box::new(Cursor::new(start.clone()).chain(rest));
        Ok(start)
    }

    /// Reads some bytes into `buffer`; none at the end.
    pub fn read(&mut self, buffer: &mut [u8], control: &Control) -> Result<usize> {
        let count = loop {
            control.check_cancelled()?;
            match self.reader.read(buffer) {
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                outcome => break outcome.map_err(|cause| self.failure(cause))?,
            }
        };
        self.given += count as u64;
        self.check_unpacked(0)?;
        if let Some(size) = self.size {
            control.report((self.taken.get() as f64 / size as f64).min(1.0));
        }
        Ok(count)
    }

    /// Refuses a decompression bomb, of which `lines` lines have been read.
    pub fn check_unpacked(&self, lines: usize) -> Result<()> {
        let is_large = self.given > limits::UNPACKED_BYTES || lines > limits::UNPACKED_LINES;
        if is_large && self.given > self.taken.get().saturating_mul(limits::UNPACKED_RATIO) {
            return Err(Error::Limit(format!(
                "it unpacks to more than {} times its size, and to more than the limit of {} GiB \
                 or {} lines; if it is real data, unpack it first",
                limits::UNPACKED_RATIO,
                limits::UNPACKED_BYTES >> 30,
                limits::UNPACKED_LINES
            )));
        }
        Ok(())
    }

    fn failure(&self, cause: io::Error) -> Error {
        match self.packing {
            Some(packing) => packing.failure(&self.name, cause),
            None => io_error(&self.name, cause),
        }
    }
}
