//! The legacy interface, compared with the C that it replaces.
#![allow(unsafe_code, reason = "these tests call C")]

mod bad_input;
#[path = "../common/mod.rs"]
mod common;
#[cfg(target_os = "linux")]
mod coverage;
mod finish;
mod headers;
mod module;
mod problems;
mod programs;
mod simplified;
mod steps;
mod whole;

use std::process::Command;

use common::c::{output, run, scratch};

/// Runs the one test whose name contains `filter` in a process of its own, and gives its stderr.
fn rerun(filter: &str, (variable, value): (&str, &str)) -> String {
    let this = std::env::current_exe().unwrap();
    let output = output(Command::new(this).arg(filter).env(variable, value));
    assert!(String::from_utf8_lossy(&output.stdout).contains(" 1 passed"));
    String::from_utf8(output.stderr).unwrap()
}
