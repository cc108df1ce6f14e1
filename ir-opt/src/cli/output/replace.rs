//! Making a complete draft the contents of a file.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use super::system;

/// Output that is to become the file `target`.
pub(super) struct Draft {
    file: File,
    target: PathBuf,
    /// The file that is there now, open for writing.
    old: Option<File>,
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

impl Draft {
    pub fn new(target: PathBuf, old: Option<File>) -> io::Result<Self> {
        let file = match system::nameless_file(folder_of(&target)) {
            // The file may be written although its folder may not.
            Err(_) if old.is_some() => tempfile::tempfile()?,
            beside => beside?,
        };
        Ok(Self { file, target, old })
    }

    pub fn writer(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    pub fn commit(mut self) -> io::Result<()> {
        system::without_interruption(|| {
            let renamed = self.rename();
            match &mut self.old {
                Some(old) if renamed.is_err() => overwrite(old, &mut self.file),
                _ => renamed,
            }
        })
    }

    /// Replaces the target in one step, if the new file can be all that the old one was.
    fn rename(&mut self) -> io::Result<()> {
        if let Some(old) = &self.old {
            system::check_only_name(old, &self.target)?;
        }
        self.name()?.persist(&self.target).map_err(|failure| failure.error)
    }

    /// Gives the draft, or else a copy of it, a name beside the target.
    fn name(&mut self) -> io::Result<TempPath> {
        let folder = folder_of(&self.target);
        let mut builder = Builder::new();
        builder.prefix(".ir-opt");
        let imitate = |new: &File| self.old.as_ref().map_or(Ok(()), |old| system::imitate(new, old));
        // Nobody may read the contents before the permissions are right.
        imitate(&self.file)?;
        if let Ok(linked) = builder.make_in(folder, |path| system::link(&self.file, path)) {
            return Ok(linked.into_temp_path());
        }
        let mut copy = builder.make_in(folder, |path| OpenOptions::new().write(true).create_new(true).open(path))?;
        imitate(copy.as_file())?;
        self.file.rewind()?;
        io::copy(&mut self.file, copy.as_file_mut())?;
        Ok(copy.into_temp_path())
    }
}

/// Gives `old` the contents of `draft`. All the room that this needs is taken before a byte of it changes.
fn overwrite(old: &mut File, draft: &mut File) -> io::Result<()> {
    let old_length = old.metadata()?.len();
    let new_length = draft.metadata()?.len();
    let shared = old_length.min(new_length);
    system::fill_holes(old, shared)?;
    if let Err(error) = copy_range(draft, old, shared, new_length) {
        old.set_len(old_length)?;
        return Err(error);
    }
    copy_range(draft, old, 0, shared)?;
    old.set_len(new_length)
}

fn copy_range(from: &mut File, to: &mut File, start: u64, end: u64) -> io::Result<u64> {
    from.seek(SeekFrom::Start(start))?;
    to.seek(SeekFrom::Start(start))?;
    io::copy(&mut from.take(end - start), to)
}
