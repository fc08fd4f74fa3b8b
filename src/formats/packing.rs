//! The ways in which a file may be packed.

use std::io::{self, BufReader, ErrorKind, Read};

use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;
use lzma_rust2::XzReader;

use super::io_error;
use crate::error::{Error, Result};
use crate::limits;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Packing {
    Gzip,
    Bzip2,
    Xz,
}

impl Packing {
    /// How many bytes [`Packing::of`] looks at.
    pub const SIGNATURE_BYTES: usize = 6;

    /// The packing of a file that begins with `start`.
    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // The block size, and then the start of a block or of the end mark.
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A'] => Some(Self::Bzip2),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72] => Some(Self::Bzip2),
            b"\xfd7zXZ\0" => Some(Self::Xz),
            _ => None,
        }
    }

    /// Refuses to start a decoder that could not report its own lack of memory.
    pub fn check_memory(self) -> Result<()> {
        const BZIP2_BLOCK_BYTES: usize = 4 * 900_000;
        limits::check_spare(if self == Self::Bzip2 { BZIP2_BLOCK_BYTES } else { 0 })
    }

    /// The content of all the streams in `packed`.
    pub fn decoder<'a>(self, packed: impl Read + 'a) -> Box<dyn Read + 'a> {
        // The dictionary, and a little for the decoder's tables.
        const XZ_KIB: u32 = (limits::XZ_DICTIONARY_BYTES >> 10) as u32 + 1024;
        match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(packed)),
            Self::Bzip2 => Box::new(MultiBzDecoder::new(packed)),
            Self::Xz => Box::new(XzReader::new_mem_limit(BufReader::new(packed), true, XZ_KIB)),
        }
    }

    /// What the decoder's error means for the file `name`.
    pub fn failure(self, name: &str, cause: io::Error) -> Error {
        let is_memory = cause.kind() == ErrorKind::OutOfMemory;
        // Only its text tells the decoder's limit from the system's.
        if is_memory && cause.to_string().contains("mem_limit") {
            return Error::Limit(format!(
                "its xz dictionary is larger than the limit of {} MiB; \
                 if it is real data, unpack it first",
                limits::XZ_DICTIONARY_BYTES >> 20
            ));
        } else if is_memory || cause.raw_os_error().is_some() {
            return io_error(name, cause);
        }
        let packing = match self {
            Self::Gzip => "gzip",
            Self::Bzip2 => "bzip2",
            Self::Xz => "xz",
        };
        let message = format!("the {packing} data is cut short or damaged ({cause})");
        io_error(name, io::Error::new(ErrorKind::InvalidData, message))
    }
}
