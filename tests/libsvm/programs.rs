//! C programs of our own, for both layouts.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use crate::common::c;
use crate::common::process::Job;
use crate::{assert_agree, ours, theirs};

fn linking(library: &Path, soname: u32) -> Vec<String> {
    [c::linking(library), vec![format!("-DSONAME={soname}")]].concat()
}

fn exports(library: &Path) -> BTreeSet<String> {
    let options = ["--dynamic", "--defined-only", "--format=just-symbols"];
    let names = c::run(Command::new("nm").args(options).arg(library));
    names.lines().map(String::from).collect()
}

#[test]
fn each_library_has_its_soname_and_exactly_libsvms_exports() {
    let Some(theirs) = theirs() else { return };
    let mut expected = exports(&theirs);
    // Debian's build also shows its C++ internals.
    expected.retain(|name| !name.starts_with("_Z"));
    for soname in [3, 4] {
        assert_eq!(exports(&ours(soname)), expected);
        let dynamic = c::run(Command::new("readelf").arg("-d").arg(ours(soname)));
        assert!(dynamic.contains(&format!("soname: [libsvm.so.{soname}]")));
    }
    assert!(exports(&c::library_folder().join("libsmo.so")).is_disjoint(&expected));
}

#[test]
fn a_program_sees_what_it_sees_with_libsvm() {
    let Some(theirs) = theirs() else { return };
    let build = |name: &str, library: &Path, soname| {
        let (folder, arguments) = (c::scratch(name), linking(library, soname));
        c::compile("tests/libsvm/probe.c", &folder, &arguments)
    };
    let expected = c::run(&mut c::command(&build("probe", &theirs, 3)));
    let probe = build("probe3", &ours(3), 3);
    assert_agree(&c::run(&mut c::command(&probe)), &expected, "so.3");

    let probe = build("probe4", &ours(4), 4);
    let found = c::run(&mut c::under_valgrind(&probe).unwrap_or(c::command(&probe)));
    // The later releases allow one-class probabilities, and print a regression before its folds.
    let common = |text: &str| {
        let printed = ["finished", "nu =", "epsilon =", "obj =", "nSV =", "Prob", "z:"];
        let differs = |line: &str| {
            line.starts_with("p.probability = 1") || printed.iter().any(|p| line.starts_with(p))
        };
        Vec::from_iter(text.lines().filter(|line| !differs(line))).join("\n")
    };
    assert_agree(&common(&found), &common(&expected), "so.4");
}

#[test]
fn bad_arguments_and_odd_models_are_refused_with_their_cause() {
    for soname in [3, 4] {
        let folder = c::scratch(&format!("arguments{soname}"));
        let arguments = linking(&ours(soname), soname);
        let program = c::compile("tests/libsvm/arguments.c", &folder, &arguments);
        let output = c::run(&mut c::under_valgrind(&program).unwrap_or(c::command(&program)));
        // Only its last fit prints, after the hook has been set back to NULL.
        assert_eq!(output.matches("optimization finished").count(), 1);
    }
}

fn job() -> Job {
    Job("tests/libsvm/job.c", linking(&ours(3), 3))
}

#[test]
fn eight_threads_train_and_predict_at_once() {
    job().survives("threads");
}

#[test]
fn training_works_after_fork() {
    job().survives("fork");
}

#[test]
fn dlclose_is_safe_after_training() {
    job().survives("dlclose");
}

#[test]
fn threads_leak_nothing() {
    job().leaks_nothing_with_threads();
}

#[test]
fn decimal_commas_change_nothing() {
    job().survives_decimal_commas();
}

#[test]
fn lack_of_memory_is_a_message() {
    let arguments = linking(&ours(4), 4);
    let program = c::compile("tests/libsvm/memory.c", &c::scratch("memory"), &arguments);
    let messages = String::from_utf8(c::output(&mut c::command(&program)).stderr).unwrap();
    assert!(!messages.is_empty());
    assert!(messages.lines().all(|line| line.contains("not enough memory")), "{messages}");
}
