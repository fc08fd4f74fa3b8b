//! Real C programs, compiled against the header and linked to each library.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::common::c::library_folder;
use crate::common::{program, shared};
use crate::{run, scratch};

const STRICT: [&str; 5] = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Iinclude"];

fn build(example: &str, library: &str) -> PathBuf {
    let binary = scratch(&format!("{example}-{library}")).join(example);
    run(Command::new("cc")
        .args(STRICT)
        .args(["-std=c99", &format!("examples/{example}.c"), "-o"])
        .args([&binary, &library_folder().join(library)])
        .arg(format!("-Wl,-rpath,{}", library_folder().display()))
        .args(["-lm", "-lpthread", "-ldl"]));
    binary
}

/// Checks what an example prints with each library, alone and under valgrind.
fn assert_prints(example: &str, expected: &str) {
    for library in [&format!("libsmo{}", std::env::consts::DLL_SUFFIX), "libsmo.a"] {
        let binary = build(example, library);
        assert_eq!(run(&mut Command::new(&binary)), expected);
        let Some(valgrind) = program("valgrind") else {
            continue;
        };
        let options = ["-q", "--error-exitcode=1", "--leak-check=full"];
        assert_eq!(run(Command::new(valgrind).args(options).arg(binary)), expected);
    }
}

#[test]
#[cfg(target_env = "gnu")]
fn the_demo_prints_the_published_result_and_reaches_the_optimum_of_real_data() {
    assert_prints(
        "legacy_demo",
        "alpha1 = 0.420000\nalpha2 = 0.200000\nalpha3 = 0.380000\nalpha4 = 0.400000\n\
         alpha5 = 0.240000\nalpha6 = 0.360000\nb = 3.000000\ndual objective = 1.0000\n\
         -3.000000 7.000000\n",
    );
    let Some(spambase) = shared("legacy/spambase.csv") else {
        return;
    };
    let text = run(Command::new(build("legacy_demo", "libsmo.a")).arg(spambase));
    assert!(text.contains("dual objective = 176.8655\n"), "{text}");
}

#[test]
fn svm_prints_between_its_callers_lines() {
    let model = "alpha0 = 0.250000\nalpha1 = 0.250000\n-1.000000 4.000000\n";
    assert_prints("legacy_swap", &format!("training\n{model}done\n"));
}

#[test]
fn a_capped_loop_is_finished() {
    assert_prints("legacy_loop", "b = -1.500000, violation = 0.000000\n");
}

/// Whether `source` compiles without a warning, as C99 and as C++, which must agree.
fn compiles(folder: &Path, source: &str) -> bool {
    let file = folder.join("source.c");
    std::fs::write(&file, source).unwrap();
    let [c, cpp] = [("cc", "-xc", "-std=c99"), ("c++", "-xc++", "-std=c++11")].map(
        |(compiler, language, standard)| {
            let mut command = Command::new(compiler);
            command.args(STRICT).args([language, standard, "-fsyntax-only"]);
            command.arg(&file).output().unwrap().status.success()
        },
    );
    assert_eq!(c, cpp, "{source}");
    c
}

#[test]
fn headers_compile_alone_together_and_beside_the_modules_macros() {
    let folder = scratch("headers");
    let legacy = "#include \"smo_legacy.h\"\n";
    let macros = "#define C (1.0)\n#define T (0.001)\n#define EPS (1e-12)\n";
    assert!(compiles(&folder, &format!("{macros}{legacy}{legacy}")));
    for header in std::fs::read_dir("include").unwrap() {
        let other = format!("#include {:?}\n", header.unwrap().file_name());
        assert!(compiles(&folder, &format!("{legacy}{other}")));
        assert!(compiles(&folder, &format!("{other}{legacy}")));
    }
}

#[test]
fn a_programs_own_sample_must_have_our_layout() {
    let folder = scratch("layouts");
    for (fields, fits) in [
        ("int countx, countf; double *x, *y;", true),
        ("int countx, countf; const double *x, *y; char name[9];", true),
        ("int countf, countx; double *x, *y;", false),
        ("double *x, *y; int countx, countf;", false),
        ("int countx, countf; double *y, *x;", false),
        ("long long countx, countf; double *x, *y;", false),
        ("float countx, countf; double *x, *y;", false),
        ("int countx, countf; float *x; double *y;", false),
        ("int countx, countf; double **x; double *y;", false),
        ("int countx, countf; double *x; int *y;", false),
        ("int countx, countf; double *x; long long *y;", false),
        ("int countx, countf; double *x; double y[8];", false),
    ] {
        let source = format!(
            "typedef struct {{ {fields} }} s_Sample;\n\
             #define SMO_LEGACY_OWN_SAMPLE\n#include \"smo_legacy.h\"\n"
        );
        assert_eq!(compiles(&folder, &source), fits, "{fields}");
    }
}
