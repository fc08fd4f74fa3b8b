//! Writing a file so that it is either whole or unchanged.

use std::fs::{self, File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Cursor, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::TempPath;

use super::in_place::overwrite;
use super::sink::InMemory;
use super::{BUFFER_BYTES, io_error};
use crate::error::Result;
use crate::limits;

/// A buffered file that takes the place of its path only on [`AtomicFile::commit`]. Dropping it
/// earlier leaves nothing behind.
///
/// A symbolic link is followed, and a file that is replaced keeps its permissions. A file that
/// cannot be replaced, such as a mount point or one in a read-only folder, is overwritten on
/// commit. A pipe, a device or `/dev/stdout` is written directly.
#[derive(Debug)]
pub struct AtomicFile {
    name: String,
    stage: Stage,
    /// The regular file that is at the path now.
    old: Option<File>,
}

/// Where bytes go until the commit.
#[derive(Debug)]
enum Stage {
    Direct(BufWriter<File>),
    Draft { file: BufWriter<File>, path: TempPath, target: PathBuf },
    Memory(InMemory),
}

impl AtomicFile {
    /// Starts to write `path`. This fails at once if the path cannot be written.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        limits::check_spare(0)?;
        let name = path.as_ref().display().to_string();
        let (stage, old) = open(path.as_ref()).map_err(|cause| io_error(&name, cause))?;
        Ok(Self { name, stage, old })
    }

    /// The unfinished file, for a program to remove if a signal ends it.
    pub fn draft(&self) -> Option<&Path> {
        match &self.stage {
            Stage::Draft { path, .. } => Some(path),
            _ => None,
        }
    }

    /// Whether committing ends the content of a file that exists.
    pub fn replaces(&self) -> bool {
        self.old.is_some()
    }

    /// Finishes the file and puts it in place.
    pub fn commit(mut self) -> Result<()> {
        let name = std::mem::take(&mut self.name);
        self.finish().map_err(|cause| io_error(name, cause))
    }

    fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        match (self.stage, self.old) {
            (Stage::Draft { path, target, .. }, None) => Ok(path.persist(target)?),
            (Stage::Draft { file, path, target }, Some(old)) => {
                // The old file goes only once the new one is on the disk.
                file.get_ref().sync_data()?;
                match path.persist(target) {
                    Err(refusal) if forbids_replacing(&refusal.error) => fill(old, file.get_ref()),
                    outcome => Ok(outcome?),
                }
            }
            (Stage::Memory(content), Some(old)) => fill(old, Cursor::new(content.0)),
            _ => Ok(()),
        }
    }

    #[inline]
    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.stage {
            Stage::Direct(file) | Stage::Draft { file, .. } => file,
            Stage::Memory(content) => content,
        }
    }
}

impl Write for AtomicFile {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

fn fill(mut old: File, content: impl Read + Seek) -> io::Result<()> {
    overwrite(&mut old, content)?;
    old.sync_data()
}

/// Whether a folder refuses a new name, or a mount point its removal, though the file is writable.
fn forbids_replacing(cause: &io::Error) -> bool {
    use ErrorKind::{CrossesDevices, PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(cause.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy | CrossesDevices)
}

fn open(path: &Path) -> io::Result<(Stage, Option<File>)> {
    let buffered = |file| BufWriter::with_capacity(BUFFER_BYTES, file);
    let target = follow_links(path)?;
    if is_descriptor(&target) {
        return Ok((Stage::Direct(buffered(open_descriptor(&target)?)), None));
    }
    // Opening also refuses a folder, and a file that is protected from writing.
    let old = match OpenOptions::new().write(true).open(path) {
        Ok(file) if !file.metadata()?.is_file() => {
            return Ok((Stage::Direct(buffered(file)), None));
        }
        Ok(file) => Some(file),
        Err(cause) if cause.kind() == ErrorKind::NotFound => None,
        Err(cause) => return Err(cause),
    };
    let stage = match create_draft(&target, old.as_ref().map(File::metadata).transpose()?) {
        Ok((file, path)) => Stage::Draft { file: buffered(file), path, target },
        Err(cause) if old.is_some() && forbids_replacing(&cause) => {
            Stage::Memory(InMemory::default())
        }
        Err(cause) => return Err(cause),
    };
    Ok((stage, old))
}

/// A hidden file beside `target`, with the owner and permissions of the `old` one.
fn create_draft(target: &Path, old: Option<fs::Metadata>) -> io::Result<(File, TempPath)> {
    let mut options = OpenOptions::new();
    // Nobody may open the draft of a private file before it has that file's permissions.
    #[cfg(unix)]
    if old.is_some() {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    // Not `tempfile`'s names: their generator leaves a block that valgrind reports in C programs.
    let random = RandomState::new().hash_one((std::process::id(), SystemTime::now()));
    let path = folder_of(target).join(format!(".smo-{random:016x}.tmp"));
    let file = options.read(true).write(true).create_new(true).open(&path)?;
    let path = TempPath::try_from_path(path)?;
    if let Some(old) = &old {
        // Only some users may give a file away, and only some file systems keep permissions.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(&file, Some(old.uid()), Some(old.gid()))
                .or_else(|_| fchown(&file, None, Some(old.gid())));
        }
        let _ = file.set_permissions(old.permissions());
    }
    Ok((file, path))
}

fn folder_of(path: &Path) -> &Path {
    let folder = path.parent().filter(|folder| *folder != Path::new(""));
    folder.unwrap_or(Path::new("."))
}

/// Where `path` leads, which need not exist yet. A loop is left for opening to report.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        if !path.is_symlink() || is_descriptor(&path) {
            break;
        }
        path = folder_of(&path).join(fs::read_link(&path)?);
    }
    Ok(path)
}

/// Whether `path` names a file that this process has open, as `/dev/fd/1` does.
fn is_descriptor(path: &Path) -> bool {
    fs::canonicalize("/dev/fd")
        .is_ok_and(|own| fs::canonicalize(folder_of(path)).is_ok_and(|folder| folder == own))
}

fn open_descriptor(path: &Path) -> io::Result<File> {
    // A copy shares its position with the original, so later output follows and overwrites nothing.
    #[cfg(unix)]
    {
        use std::os::fd::AsFd;
        if path.ends_with("1") {
            return Ok(io::stdout().as_fd().try_clone_to_owned()?.into());
        } else if path.ends_with("2") {
            return Ok(io::stderr().as_fd().try_clone_to_owned()?.into());
        }
    }
    OpenOptions::new().append(true).open(path)
}
