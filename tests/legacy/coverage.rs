//! The seeded problems of the other tests take every branch of the C, as gcov counts them.

use std::ffi::CString;
use std::path::Path;
use std::process::Command;

use crate::common::program;
use crate::module::{Module, Turn};
use crate::problems::Problem;
use crate::{output, run, scratch, steps, whole};

/// The lines of `source` that have a branch which was never taken.
fn untaken_branches(gcov: &Path, source: &Path) -> Vec<String> {
    let source = source.canonicalize().unwrap();
    let folder = scratch("coverage");
    let library = folder.join("covered.so");
    let user_flags = std::env::var("CFLAGS").unwrap_or_default();
    run(Command::new("gcc")
        .args(["--coverage", "-ffp-contract=off", "-shared", "-fPIC", "-Iinclude"])
        .args(user_flags.split_whitespace())
        .args(["-DTABLE=covered", &format!("-DSOURCE={source:?}"), "c_ref/table.c", "-o"])
        .arg(&library));
    unsafe {
        let name = CString::new(library.to_str().unwrap()).unwrap();
        let handle = libc::dlopen(name.as_ptr(), libc::RTLD_NOW);
        assert!(!handle.is_null());
        exercise(&*libc::dlsym(handle, c"covered".as_ptr()).cast());
        // Closing it writes the counts.
        libc::dlclose(handle);
    }
    let counts = folder.join("covered.so-table.gcda");
    let report = output(Command::new(gcov).args(["--stdout", "-b", "-c"]).arg(counts));
    let (report, mut line, mut untaken) = (String::from_utf8_lossy(&report.stdout), "", Vec::new());
    assert!(report.matches("branch ").count() > 80);
    for text in report.lines() {
        if !text.starts_with("branch ") && !text.starts_with("call ") {
            line = text;
        } else if text.contains("never executed") || text.contains(" taken 0") {
            untaken.push(line.to_owned());
        }
    }
    // No step leaves an alpha above C, so the test for that when printing cannot fail.
    let unreachable = untaken.iter().position(|line| line.contains("alpha[i] <= C"));
    untaken.remove(unreachable.expect("an alpha above C was printed"));
    untaken
}

fn exercise(module: &Module) {
    let turn = Turn::take();
    for seed in 0..3000 {
        steps::seeded_trace(&turn, module, 1.0, seed);
        let problem = Problem::awkward(seed, whole::SCALES);
        turn.srand(seed);
        if problem.features <= 2 && module.own_loop(&problem, 1.0, 2000, |_, _| ()).1 {
            turn.svm(module, problem.raw(), seed);
        }
    }
}

#[test]
fn every_branch_of_the_c_is_taken() {
    let Some(gcov) = program("gcov") else { return };
    let real = option_env!("SMO_LEGACY_SOURCE").filter(|path| !path.is_empty());
    for source in real.into_iter().chain(["c_ref/reference.c"]) {
        assert_eq!(untaken_branches(&gcov, Path::new(source)), [""; 0], "{source}");
    }
}
