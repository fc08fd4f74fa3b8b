//! The LIBSVM drop-in, compared with the system's LIBSVM through unmodified clients and C programs.
#![cfg(target_os = "linux")]

#[path = "../common/mod.rs"]
mod common;

mod clients;
mod programs;
mod unfinished;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use common::c;

/// Our `libsvm.so.3` and `libsvm.so.4`, linked as `make libsvm` links them.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = c::scratch("libraries");
    for soname in [3, 4] {
        c::run(
            Command::new(c::source("packaging/link"))
                .arg(c::library_folder().join("libsmo.a"))
                .arg(c::source("packaging/libsvm.map"))
                .arg(folder.join(format!("libsvm.so.{soname}")))
                .arg(format!("smo_libsvm{soname}_")),
        );
    }
    folder
});

fn ours(soname: u32) -> PathBuf {
    FOLDER.join(format!("libsvm.so.{soname}"))
}

/// The system's `libsvm.so.3`, or `None` after reporting a skip.
fn theirs() -> Option<PathBuf> {
    let found = c::run(Command::new("cc").arg("-print-file-name=libsvm.so.3"));
    let found = Some(Path::new(found.trim()).to_owned()).filter(|path| path.is_absolute());
    if found.is_none() {
        common::skip("LIBSVM's libsvm.so.3");
    }
    found
}

/// Both texts have the same lines and words, and numbers that agree as two solvers' answers do.
#[track_caller]
fn assert_agree(ours: &str, theirs: &str, what: &str) {
    const TOLERANCE: f64 = 2e-3;
    let words = |line| str::split(line, [' ', ',', ':']);
    let agree = |(a, b): (&str, &str)| match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(a), Ok(b)) => (a - b).abs() <= TOLERANCE * b.abs().max(1.0),
        _ => a == b,
    };
    let mut section = "";
    for (a, b) in ours.lines().zip(theirs.lines()) {
        if b.starts_with("==") {
            section = b;
        }
        assert!(
            words(a).count() == words(b).count() && words(a).zip(words(b)).all(agree),
            "{what} {section}\n  ours: {a}\ntheirs: {b}"
        );
    }
    assert_eq!(ours.lines().count(), theirs.lines().count(), "{what}");
    assert!(!theirs.is_empty(), "{what}");
}
