//! Data files and model files.
//!
//! ```
//! use smo::formats::{ReadOptions, Source, read_dataset};
//!
//! let text = "-1 1:0.5\n+1 1:2 3:1\n";
//! let source = Source::new("example", text.as_bytes());
//! let data = read_dataset(source, &ReadOptions::default(), &smo::Control::default())?;
//! assert_eq!((data.rows().len(), data.rows().features()), (2, 3));
//! # Ok::<(), smo::Error>(())
//! ```

mod atomic;
mod c_header;
mod data;
mod decimal;
mod entries;
mod in_place;
mod lines;
mod model;
mod number;
mod packing;
mod place;
mod predictions;
mod preparation;
mod sink;
mod source;

pub use atomic::AtomicFile;
pub use c_header::CHeader;
pub use data::{
    Batches, Content, DataFormat, Kept, LabelColumn, Labels, Missing, ReadOptions, read_dataset,
};
#[cfg(feature = "libsvm")]
pub(crate) use in_place::write_in_place;
pub use model::{LibsvmArrays, ModelFormat};
pub use predictions::{PredictionStyle, PredictionWriter, csv_cell};
pub use source::Source;

use crate::error::Error;

/// Bytes read or written at a time: few calls, and still within the L2 cache.
const BUFFER_BYTES: usize = 128 << 10;

/// Puts a file's name before the message of an error that lacks it.
fn in_file(name: &str, error: Error) -> Error {
    match error {
        Error::Data(_) | Error::Model(_) => {
            error.with_fault(|fault| fault.message = format!("{name}: {fault}"))
        }
        Error::Limit(cause) => Error::Limit(format!("{name}: {cause}")),
        other => other,
    }
}

fn io_error(name: impl ToString, cause: std::io::Error) -> Error {
    match cause.kind() {
        std::io::ErrorKind::OutOfMemory => Error::OutOfMemory,
        _ => Error::Io { name: name.to_string(), cause },
    }
}

/// A piece of a file for a message: short, and harmless to a terminal.
fn shown(text: impl AsRef<[u8]>) -> String {
    const SHOWN: usize = 60;
    let text = text.as_ref();
    let mut shown = String::new();
    for letter in String::from_utf8_lossy(&text[..text.len().min(SHOWN)]).chars() {
        match letter {
            '"' | '\'' | '\\' => shown.push(letter),
            _ => shown.extend(letter.escape_debug()),
        }
    }
    shown + if text.len() > SHOWN { "..." } else { "" }
}

fn quoted(text: impl AsRef<[u8]>) -> String {
    format!("\"{}\"", shown(text))
}

/// "1 row", "2 rows".
fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
