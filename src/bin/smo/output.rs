//! Where results go: standard output, or a file that appears whole or not at all.

use std::fs;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::Path;

use smo::Result;
use smo::formats::AtomicFile;

#[cfg(unix)]
use crate::signals::held_back;
use crate::streams::{failure, is_dash};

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
        let create = || {
            let file = AtomicFile::create(path)?;
            #[cfg(unix)]
            if let Some(draft) = file.draft() {
                crate::signals::remove_when_ended(draft);
            }
            Ok(file)
        };
        // A signal must not miss the draft. A named pipe has none, and opening one can wait for ever.
        let file: Result<_> = if is_replaceable(path) { held_back(create) } else { create() };
        Ok(Self { name: path.display().to_string(), sink: Sink::File(file?) })
    }

    /// Whether finishing ends the content of a file that exists.
    pub fn replaces(&self) -> bool {
        matches!(&self.sink, Sink::File(file) if file.replaces())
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
            // A file that is overwritten in place must not be left half done.
            Sink::File(file) if file.replaces() => held_back(|| file.commit()),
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

/// Whether a file is named as spreadsheets name their tables.
pub fn is_table(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("csv") || extension.eq_ignore_ascii_case("tsv")
}

/// Whether a path is anything but a pipe or a device.
pub fn is_replaceable(path: &Path) -> bool {
    fs::metadata(path).map_or(true, |about| about.is_file() || about.is_dir())
}

#[cfg(not(unix))]
fn held_back<T>(step: impl FnOnce() -> T) -> T {
    step()
}
