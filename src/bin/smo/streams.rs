//! What reading and writing share.

use std::io;
use std::path::Path;

use smo::Error;

/// Whether a path stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

/// Names the stream in an error.
pub fn failure(name: &str) -> impl Fn(io::Error) -> Error {
    move |cause| match cause.kind() {
        io::ErrorKind::OutOfMemory => Error::OutOfMemory,
        _ => Error::Io { name: name.into(), cause },
    }
}
