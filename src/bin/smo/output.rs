//! Where results go: standard output, or a file that appears whole or not at all.

use std::fs;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use smo::formats::AtomicFile;
use smo::{Error, Result};

use crate::input::is_dash;

pub struct Output {
    pub name: String,
    sink: Sink,
}

enum Sink {
    Standard(BufWriter<StdoutLock<'static>>),
    File(AtomicFile),
}

impl Output {
    /// A file, or standard output for no path or `-`.
    pub fn create(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| !is_dash(path)) else {
            return Ok(Self {
                name: "standard output".into(),
                sink: Sink::Standard(BufWriter::new(io::stdout().lock())),
            });
        };
        static WATCHING: Once = Once::new();
        WATCHING.call_once(remove_draft_when_interrupted);
        // Held while the draft is made, so that a signal cannot miss it. A named pipe has no
        // draft, and opening one can wait for ever.
        let draft = is_replaceable(path).then(draft);
        let file = AtomicFile::create(path)?;
        if let Some(mut draft) = draft {
            *draft = file.draft().map(Path::to_owned);
        }
        Ok(Self { name: path.display().to_string(), sink: Sink::File(file) })
    }

    pub fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Standard(out) => out,
            Sink::File(file) => file,
        }
    }

    /// Until this is called, a file at the path is untouched.
    pub fn finish(self) -> Result<()> {
        match self.sink {
            Sink::Standard(mut out) => out.flush().map_err(failure(&self.name)),
            Sink::File(file) => file.commit(),
        }
    }
}

/// Creates, fills and finishes an [`Output`].
pub fn write(
    path: Option<&Path>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let mut output = Output::create(path)?;
    fill(output.writer()).map_err(failure(&output.name))?;
    output.finish()
}

/// Names the stream in an error.
pub fn failure(name: &str) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Io { name: name.into(), cause }
}

/// Refuses, before any work is done, a path that cannot be written or is one of the `inputs`.
pub fn check(path: Option<&Path>, inputs: &[&Path]) -> Result<()> {
    let Some(path) = path.filter(|path| !is_dash(path) && is_replaceable(path)) else {
        return Ok(());
    };
    if let Ok(file) = fs::canonicalize(path)
        && (inputs.iter()).any(|input| fs::canonicalize(input).is_ok_and(|input| input == file))
    {
        return Err(Error::Parameter(format!(
            "{} is an input, and writing to it would destroy it",
            path.display()
        )));
    }
    Output::create(Some(path)).map(drop)
}

/// Whether a file is named as spreadsheets name their tables.
pub fn is_table(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("csv") || extension.eq_ignore_ascii_case("tsv")
}

/// Whether a path is anything but a pipe or a device.
fn is_replaceable(path: &Path) -> bool {
    fs::metadata(path).map_or(true, |about| about.is_file() || about.is_dir())
}

/// The unfinished file that is being written.
fn draft() -> MutexGuard<'static, Option<PathBuf>> {
    static DRAFT: Mutex<Option<PathBuf>> = Mutex::new(None);
    DRAFT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A thread of its own ends the process at once, whatever the others are doing or waiting for.
fn remove_draft_when_interrupted() {
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGINT, SIGTERM};
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else {
            return;
        };
        std::thread::spawn(move || {
            for signal in &mut signals {
                let draft = draft();
                _ = draft.as_ref().map(fs::remove_file);
                _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    }
}
