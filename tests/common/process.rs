//! Threads, `fork`, `dlclose` and locales, for any C interface. See `process.c`.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::c;

/// Enough for training to start threads, which the `dlclose` trial checks.
const ROWS: &str = "1500";

/// One interface's job: its C file, and the compiler's arguments that link it.
pub struct Job(pub &'static str, pub Vec<String>);

impl Job {
    /// Runs one of `process.c`'s trials.
    pub fn survives(&self, trial: &str) {
        let (program, job) = self.build(trial);
        c::run(with_threads(c::command(&program), &job).args([trial, ROWS]));
    }

    /// Training that starts threads leaves nothing behind.
    pub fn leaks_nothing_with_threads(&self) {
        let (program, job) = self.build("valgrind");
        if let Some(command) = c::under_valgrind(&program) {
            c::run(with_threads(command, &job).args(["once", ROWS]));
        }
    }

    /// Files keep their decimal points, and the process its locale.
    pub fn survives_decimal_commas(&self) {
        if !Path::new("/usr/share/i18n/locales/de_DE").exists() {
            return super::skip("the locales package");
        }
        let (program, job) = self.build("locale");
        let folder = program.parent().unwrap();
        let arguments = ["-i", "de_DE", "-f", "ISO-8859-1"];
        let mut define = Command::new("localedef");
        c::run(define.args(arguments).arg(folder.join("de_DE")));
        let mut command = with_threads(c::command(&program), &job);
        c::run(command.args(["locale", "100"]).env("LOCPATH", folder));
    }

    fn build(&self, name: &str) -> (PathBuf, PathBuf) {
        let folder = c::scratch(name);
        let shared = [&self.1[..], &["-shared".into(), "-fPIC".into()]].concat();
        (
            c::compile("tests/common/process.c", &folder, &["-pthread", "-ldl"]),
            c::compile(self.0, &folder, &shared),
        )
    }
}

/// Two threads, even on a machine with one core.
fn with_threads(mut command: Command, job: &Path) -> Command {
    command.env("OMP_NUM_THREADS", "2").env("SMO_CORES", "2").arg(job);
    command
}
