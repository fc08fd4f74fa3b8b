//! Building and running C programs against the library that `cargo test` has just built.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// The folder of `libsmo.so` and `libsmo.a`.
pub fn library_folder() -> PathBuf {
    let test = std::env::current_exe().unwrap();
    test.parent().unwrap().to_owned()
}

/// A file of the checkout.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// An empty folder, which is kept afterwards to look into failures.
pub fn scratch(name: &str) -> PathBuf {
    let tests = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let folder = tests.join(env!("CARGO_CRATE_NAME")).join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Runs a command that must succeed.
#[track_caller]
pub fn output(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let [said, complained] = [&output.stdout, &output.stderr].map(|s| String::from_utf8_lossy(s));
    assert!(output.status.success(), "{command:?}: {}\n{said}\n{complained}", output.status);
    output
}

/// The standard output of [`output`].
#[track_caller]
pub fn run(command: &mut Command) -> String {
    String::from_utf8(output(command).stdout).unwrap()
}

/// Compiles a C99 file of the checkout into `folder`, with every warning an error.
#[track_caller]
pub fn compile(file: &str, folder: &Path, arguments: &[impl AsRef<OsStr>]) -> PathBuf {
    let output = folder.join(Path::new(file).file_stem().unwrap());
    run(Command::new("cc")
        .args(["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-g"])
        .args(["-I".into(), source("include")])
        .args(["-I".into(), source("tests/common")])
        .args([source(file), "-o".into(), output.clone()])
        .args(arguments)
        .arg("-lm"));
    output
}

/// The arguments of [`compile`] that link the shared library at `path`.
pub fn linking(path: &Path) -> Vec<String> {
    let folder = path.parent().unwrap().display();
    let name = path.file_name().unwrap().display();
    let rpath = format!("-Wl,--disable-new-dtags,-rpath,{folder}");
    vec![format!("-L{folder}"), format!("-l:{name}"), rpath]
}

/// A command that runs `program` in its own folder.
pub fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(program.parent().unwrap());
    command
}

/// [`command`] under valgrind, which makes it fail on any memory error or leak.
pub fn under_valgrind(program: &Path) -> Option<Command> {
    let mut command = Command::new(super::program("valgrind")?);
    command
        .args(["--quiet", "--error-exitcode=99", "--leak-check=full"])
        .arg(program)
        // Valgrind is very slow at fused multiply-adds.
        .env("SMO_SIMD", "sse4.2")
        .current_dir(program.parent().unwrap());
    Some(command)
}
