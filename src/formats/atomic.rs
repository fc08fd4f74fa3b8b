//! Writing a file so that it is either whole or unchanged.

use std::fs::{self, File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::TempPath;

use super::{BUFFER_BYTES, io_error};
use crate::Result;

/// A buffered file that takes the place of its path only on [`AtomicFile::commit`]. Dropping it
/// earlier leaves nothing behind.
///
/// A symbolic link is followed, and a file that is replaced keeps its permissions. What cannot be
/// replaced, such as a pipe or `/dev/stdout`, is written directly.
#[derive(Debug)]
pub struct AtomicFile {
    name: String,
    file: BufWriter<File>,
    draft: Option<Draft>,
}

#[derive(Debug)]
struct Draft {
    path: TempPath,
    target: PathBuf,
    replaces: bool,
}

impl AtomicFile {
    /// Starts to write `path`. This fails at once if the path cannot be written.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let (file, draft) = open(path.as_ref()).map_err(|cause| io_error(&name, cause))?;
        let file = BufWriter::with_capacity(BUFFER_BYTES, file);
        Ok(Self { name, file, draft })
    }

    /// The unfinished file, for a program to remove if a signal ends it.
    pub fn draft(&self) -> Option<&Path> {
        self.draft.as_ref().map(|draft| &*draft.path)
    }

    /// Finishes the file and puts it in place.
    pub fn commit(mut self) -> Result<()> {
        let finish = || {
            self.file.flush()?;
            if let Some(draft) = self.draft {
                // The old file goes only once the new one is on the disk.
                if draft.replaces {
                    self.file.get_ref().sync_data()?;
                }
                draft.path.persist(draft.target)?;
            }
            Ok(())
        };
        finish().map_err(|cause| io_error(self.name, cause))
    }
}

impl Write for AtomicFile {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn open(path: &Path) -> io::Result<(File, Option<Draft>)> {
    let target = follow_links(path)?;
    if is_descriptor(&target) {
        return Ok((open_descriptor(&target)?, None));
    }
    // Opening also refuses a folder, and a file that is protected from writing.
    let old = match OpenOptions::new().write(true).open(path) {
        Ok(file) if !file.metadata()?.is_file() => return Ok((file, None)),
        Ok(file) => Some(file.metadata()?),
        Err(cause) if cause.kind() == ErrorKind::NotFound => None,
        Err(cause) => return Err(cause),
    };
    let create = |path: &Path| {
        let mut options = OpenOptions::new();
        // Nobody may open the draft of a private file before it has that file's permissions.
        #[cfg(unix)]
        if old.is_some() {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        options.write(true).create_new(true).open(path)
    };
    // Not `tempfile`'s names: their generator leaves a block that valgrind reports in C programs.
    let random = RandomState::new().hash_one((std::process::id(), SystemTime::now()));
    let path = folder_of(&target).join(format!(".smo-{random:016x}.tmp"));
    let (file, path) = (create(&path)?, TempPath::try_from_path(path)?);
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
    let draft = Draft { path, target, replaces: old.is_some() };
    Ok((file, Some(draft)))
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
