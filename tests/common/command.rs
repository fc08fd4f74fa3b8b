//! Running `smo` and other programs in a folder of their own.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

#[path = "close.rs"]
mod close;
#[allow(unused_imports, reason = "each test program uses its own part")]
pub use close::assert_close;

pub const SMO: &str = env!("CARGO_BIN_EXE_smo");

/// A temporary working folder.
pub struct Folder(tempfile::TempDir);

/// What a program did.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// Copies a file in, under its own name.
    pub fn copy(&self, file: &Path) {
        let name = file.file_name().unwrap().to_str().unwrap();
        self.write(name, fs::read(file).unwrap());
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names of the files in it, sorted.
    pub fn list(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<String> = names.collect();
        names.sort();
        names
    }

    /// A program to run here, with arguments separated by spaces.
    pub fn command(&self, program: impl AsRef<OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace());
        command.current_dir(&self.0).stdin(Stdio::null());
        command
    }

    pub fn smo(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(SMO, arguments))
    }

    /// The object that a successful `smo ARGUMENTS --json` prints.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.smo(&format!("{arguments} --json")).ok()).unwrap()
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Standard output, if the program succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{self:?}");
        self.out
    }

    /// Fails unless the program ended with `status`, printed no result and said all of `words`.
    #[track_caller]
    pub fn refused(self, status: i32, words: &[&str]) {
        assert_eq!((self.status, &*self.out), (Some(status), ""), "{self:?}");
        for word in words {
            assert!(self.err.contains(word), "no {word:?} in {self:?}");
        }
    }
}

/// Every number in a text of numbers separated by commas or white space.
pub fn numbers(text: &str) -> Vec<f64> {
    let words = text.split([',', ' ', '\n']).filter(|word| !word.is_empty());
    words.map(|word| word.parse().expect(word)).collect()
}

/// A JSON number, or the numbers in a JSON array.
#[track_caller]
pub fn json_numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(json_numbers).collect(),
        _ => vec![value.as_f64().unwrap()],
    }
}
