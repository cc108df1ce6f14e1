//! The functions of `linux.rs`, with only the standard library. That cannot tell what an old file has besides its
//! contents, so one is always written in place.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::Path;

/// On these systems, opening `/dev/fd/3` duplicates the descriptor.
pub(super) fn descriptor(path: &Path) -> Option<io::Result<File>> {
    path.starts_with("/dev/fd").then(|| OpenOptions::new().write(true).open(path))
}

pub(super) fn nameless_file(folder: &Path) -> io::Result<File> {
    tempfile::tempfile_in(folder)
}

pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub(super) fn check_only_name(_: &File, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub(super) fn imitate(_: &File, _: &File) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub(super) fn fill_holes(_: &File, _: u64) -> io::Result<()> {
    Ok(())
}

pub(super) fn without_interruption<R>(work: impl FnOnce() -> R) -> R {
    work()
}
