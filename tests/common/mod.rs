//! What the test programs share: finding outside data and peers, or skipping without them.
#![allow(dead_code, reason = "each test program uses its own part")]

pub mod c;
pub mod process;

use std::io::Write;
use std::path::{Path, PathBuf};

/// Says that a test was skipped, or fails it when `SMO_NO_SKIP` is set.
pub fn skip(missing: &str) {
    assert!(std::env::var_os("SMO_NO_SKIP").is_none(), "this test needs {missing}");
    let test = std::thread::current().name().unwrap_or("test").to_owned();
    // Written directly, because the harness hides `eprintln!` from tests that pass.
    _ = writeln!(std::io::stderr(), "skipped {test}: it needs {missing}");
}

/// A file or folder under `../shared`, or `None` after reporting a skip.
pub fn shared(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(name);
    if !path.exists() {
        skip(&format!("../shared/{name}"));
        return None;
    }
    Some(path)
}

/// A program on `PATH`, or `None` after reporting a skip.
pub fn program(name: &str) -> Option<PathBuf> {
    let found = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join(name))
        .find(|path| path.is_file());
    if found.is_none() {
        skip(&format!("the program {name}"));
    }
    found
}
