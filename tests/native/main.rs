//! The native C interface, through C programs. The header's drift test is with the legacy one's.
#![cfg(target_os = "linux")]

#[path = "../common/mod.rs"]
mod common;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use common::c;
use common::process::Job;

fn libsmo() -> Vec<String> {
    c::linking(&c::library_folder().join("libsmo.so"))
}

/// Runs a program plainly, at this machine's vector level, and then under valgrind.
fn run_cleanly(file: &str) -> (String, PathBuf) {
    let folder = c::scratch(&file.replace('/', "-"));
    let program = c::compile(file, &folder, &libsmo());
    let output = c::run(&mut c::command(&program));
    if let Some(mut valgrind) = c::under_valgrind(&program) {
        assert_eq!(c::run(&mut valgrind), output);
    }
    (output, folder)
}

#[test]
fn every_call_works_and_libsvm_agrees_with_the_saved_model() {
    let (output, folder) = run_cleanly("tests/native/api.c");
    assert_eq!(output.trim(), env!("CARGO_PKG_VERSION"));
    if let Some(predict) = common::program("svm-predict") {
        let files = ["rows.txt", "libsvm.model", "theirs.txt"];
        c::run(Command::new(predict).args(files).current_dir(&folder));
        let read = |name| fs::read_to_string(folder.join(name)).unwrap();
        assert_eq!(read("ours.txt"), read("theirs.txt"));
    }
}

#[test]
fn bad_arguments_are_refused_with_their_cause() {
    assert_eq!(run_cleanly("tests/native/arguments.c").0, "");
}

#[test]
fn a_model_shows_its_insides_and_rows_come_in_any_type() {
    assert_eq!(run_cleanly("tests/native/inspect.c").0, "");
}

#[test]
fn a_search_takes_folds_and_shows_its_trials() {
    assert_eq!(run_cleanly("tests/native/search.c").0, "");
}

#[test]
fn a_raw_table_is_prepared_from_a_file_or_from_memory() {
    assert_eq!(run_cleanly("tests/native/tables.c").0, "");
}

#[test]
fn the_example_separates_its_ring() {
    assert_eq!(run_cleanly("examples/rbf.c").0, "inside: 1, outside: -1\n");
}

#[test]
fn the_header_serves_c_and_cpp_alone_or_beside_the_legacy_one() {
    let folder = c::scratch("header");
    let orders = [&["smo.h"][..], &["smo.h", "smo_legacy.h", "smo.h"], &["smo_legacy.h", "smo.h"]];
    let file = folder.join("main");
    for (compiler, language, standard) in [("cc", "c", "-std=c99"), ("c++", "c++", "-std=c++11")] {
        for headers in orders {
            let includes = headers.iter().map(|name| format!("#include <{name}>\n"));
            let main = "int main(void) { return smo_default_params().kernel != SMO_RBF; }\n";
            fs::write(&file, includes.collect::<String>() + main).unwrap();
            c::run(
                (Command::new(compiler).current_dir(&folder))
                    .args([standard, "-pedantic", "-Wall", "-Wextra", "-Werror", "-I"])
                    .arg(c::source("include"))
                    .args(["-x", language, "main"])
                    .args(libsmo()),
            );
            c::run(&mut c::command(&folder.join("a.out")));
        }
    }
}

fn job() -> Job {
    Job("tests/native/job.c", libsmo())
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

fn memory_trial(name: &str) {
    let program = c::compile("tests/native/memory.c", &c::scratch(name), &libsmo());
    c::run(c::command(&program).arg(name));
}

#[test]
fn lack_of_memory_is_a_status_or_changes_nothing() {
    memory_trial("caps");
}

#[test]
fn a_fit_gives_its_memory_back_and_leaves_malloc_as_it_was() {
    memory_trial("host");
}
