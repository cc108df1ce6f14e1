//! Writing the output so that a failed run loses nothing.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::files::STANDARD_STREAM;

const BUFFER_BYTES: usize = 256 << 10;

/// The output. Nothing is opened before the first write.
pub(super) struct Output {
    path: PathBuf,
    writer: Option<BufWriter<Box<dyn Write + Send>>>,
    /// For a regular file: the draft beside it, and the file that it is to become.
    draft: Option<(NamedTempFile, PathBuf)>,
}

impl Output {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), writer: None, draft: None }
    }

    pub fn is_terminal(&self) -> bool {
        self.path == Path::new(STANDARD_STREAM) && io::stdout().is_terminal()
    }

    pub fn writer(&mut self) -> io::Result<&mut (impl Write + Send)> {
        let writer = match self.writer.take() {
            Some(writer) => writer,
            None => BufWriter::with_capacity(BUFFER_BYTES, self.open()?),
        };
        Ok(self.writer.insert(writer))
    }

    fn open(&mut self) -> io::Result<Box<dyn Write + Send>> {
        if self.path == Path::new(STANDARD_STREAM) {
            return Ok(Box::new(io::stdout()));
        }
        // Opening it without truncating shows whether it may be written at all.
        let existing = match OpenOptions::new().write(true).open(&self.path) {
            Ok(file) if file.metadata()?.is_file() => Some(file.metadata()?),
            Ok(device) => return Ok(Box::new(device)),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = follow_links(&self.path);
        let create = |path: &Path| OpenOptions::new().read(true).write(true).create_new(true).open(path);
        let draft =
            tempfile::Builder::new().prefix(".ir-opt").make_in(target.parent().unwrap_or(Path::new("")), create)?;
        if let Some(metadata) = existing {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        let file = draft.as_file().try_clone()?;
        self.draft = Some((draft, target));
        Ok(Box::new(file))
    }

    /// Puts in place what was made from `input`.
    pub fn commit(mut self, input: &Path) -> io::Result<()> {
        self.writer()?.flush()?;
        match self.draft {
            // Renaming would part the file from its other names.
            Some((mut draft, target)) if has_hard_links(&target) => {
                draft.rewind()?;
                io::copy(&mut draft, &mut File::create(target)?).map(drop)
            }
            // Dropping the draft then removes the old file.
            Some((draft, target)) if try_exchange(draft.path(), &target, input) => Ok(()),
            Some((draft, target)) => draft.persist(target).map(drop).map_err(|failure| failure.error),
            None => Ok(()),
        }
    }

    /// Leaves a file as it was. A stream gets the parts of a split file that succeeded.
    pub fn abandon(self) -> io::Result<()> {
        self.writer.filter(|_| self.draft.is_none()).map_or(Ok(()), |mut stream| stream.flush())
    }
}

/// The file that `path` leads to, even if that does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_path_buf()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

#[cfg(unix)]
fn has_hard_links(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) > 1)
}

#[cfg(not(unix))]
fn has_hard_links(_: &Path) -> bool {
    false
}

/// Exchanges the names of `draft` and `target`, where that is possible and safe. It is as atomic as a rename
/// over `target`, which on ext4 also waits to start writing the draft to disk, in case the power fails. That
/// is a tenth of a small run, and only worth it if `target` may be the input, which cannot be made again.
#[cfg(target_os = "linux")]
fn try_exchange(draft: &Path, target: &Path, input: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    use rustix::fs::{CWD, RenameFlags, renameat_with};
    let identity = |path: &Path| fs::metadata(path).map(|file| (file.dev(), file.ino()));
    input != Path::new(STANDARD_STREAM)
        && matches!((identity(input), identity(target)), (Ok(input), Ok(target)) if input != target)
        && renameat_with(CWD, draft, CWD, target, RenameFlags::EXCHANGE).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn try_exchange(_: &Path, _: &Path, _: &Path) -> bool {
    false
}
