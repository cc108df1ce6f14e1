//! What writing the output needs of Linux. `elsewhere.rs` has the same functions for other systems.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;
use std::sync::atomic::{AtomicI32, Ordering};

use rustix::buffer::spare_capacity;
use rustix::fs::{AtFlags, CWD, FallocateFlags, Mode, OFlags, XattrFlags};
use rustix::io::Errno;

/// The open descriptor that `path` names, if it is one like `/dev/fd/3`.
#[allow(unsafe_code, reason = "the standard library cannot take a descriptor by its number")]
pub(super) fn descriptor(path: &Path) -> Option<io::Result<File>> {
    let number: RawFd = path.file_name()?.to_str()?.parse().ok()?;
    let folder = fs::canonicalize(path.parent()?).ok()?;
    if !(folder.starts_with(fs::canonicalize("/proc/self").ok()?) && folder.ends_with("fd")) {
        return None;
    }
    // SAFETY: duplicating is harmless for any number, and nothing else owns the duplicate.
    Some(unsafe {
        match libc::fcntl(number, libc::F_DUPFD_CLOEXEC, 0) {
            -1 => Err(io::Error::last_os_error()),
            duplicate => Ok(File::from_raw_fd(duplicate)),
        }
    })
}

/// A file that can be read and written, and goes when it is closed. It has the permissions of any new file there.
pub(super) fn nameless_file(folder: &Path) -> io::Result<File> {
    let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
    match rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)) {
        Ok(file) => Ok(file.into()),
        Err(_) => without_interruption(|| tempfile::tempfile_in(folder)),
    }
}

/// Gives a nameless file a name, where the file system can.
pub(super) fn link(file: &File, path: &Path) -> io::Result<()> {
    let own = format!("/proc/self/fd/{}", file.as_raw_fd());
    Ok(rustix::fs::linkat(CWD, own, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

/// Fails unless `path` names `file`, and nothing else does.
pub(super) fn check_only_name(file: &File, path: &Path) -> io::Result<()> {
    let identity = |metadata: &Metadata| (metadata.dev(), metadata.ino());
    let opened = file.metadata()?;
    let is_only = opened.nlink() == 1 && identity(&opened) == identity(&fs::metadata(path)?);
    if is_only { Ok(()) } else { Err(ErrorKind::TooManyLinks.into()) }
}

/// Gives `new` the owner, permissions and extended attributes of `old`, which include its access control list.
pub(super) fn imitate(new: &File, old: &File) -> io::Result<()> {
    let access = |metadata: &Metadata| (metadata.uid(), metadata.gid(), metadata.mode());
    let wanted = old.metadata()?;
    let wanted_attributes = attributes(old)?;
    let inherited = attributes(new)?;
    if access(&new.metadata()?) == access(&wanted) && inherited == wanted_attributes {
        return Ok(());
    }
    fchown(new, Some(wanted.uid()), Some(wanted.gid()))?;
    for name in inherited.keys().filter(|&name| !wanted_attributes.contains_key(name)) {
        rustix::fs::fremovexattr(new, &name[..])?;
    }
    for (name, value) in wanted_attributes.iter().filter(|&(name, value)| inherited.get(name) != Some(value)) {
        rustix::fs::fsetxattr(new, &name[..], value, XattrFlags::empty())?;
    }
    new.set_permissions(wanted.permissions())?;
    // Some file systems accept what they cannot keep.
    let is_alike = access(&new.metadata()?) == access(&wanted) && attributes(new)? == wanted_attributes;
    if is_alike { Ok(()) } else { Err(ErrorKind::Unsupported.into()) }
}

fn attributes(file: &File) -> io::Result<BTreeMap<Vec<u8>, Vec<u8>>> {
    /// The most that Linux allows for a value, and for the list of names.
    const LARGEST: usize = 64 << 10;
    let mut names = Vec::with_capacity(LARGEST);
    match rustix::fs::flistxattr(file, spare_capacity(&mut names)) {
        Ok(_) | Err(Errno::NOTSUP) => {}
        Err(error) => return Err(error.into()),
    }
    let mut attributes = BTreeMap::new();
    for name in names.split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
        let mut value = Vec::with_capacity(LARGEST);
        rustix::fs::fgetxattr(file, name, spare_capacity(&mut value))?;
        attributes.insert(name.to_vec(), value);
    }
    Ok(attributes)
}

/// Makes sure that the first `length` bytes of a sparse file have room on the disk.
pub(super) fn fill_holes(file: &File, length: u64) -> io::Result<()> {
    match rustix::fs::fallocate(file, FallocateFlags::KEEP_SIZE, 0, length) {
        Err(error @ (Errno::NOSPC | Errno::DQUOT)) => Err(error.into()),
        // Not every file system can, and none reserves nothing.
        _ => Ok(()),
    }
}

/// Runs `work`, and only then lets a signal that asks the process to end take effect. Blocking the signals would
/// not do, as any other thread could take them.
#[allow(unsafe_code, reason = "these are calls into the C library")]
pub(super) fn without_interruption<R>(work: impl FnOnce() -> R) -> R {
    static RECEIVED: AtomicI32 = AtomicI32::new(0);
    extern "C" fn remember(signal: i32) {
        RECEIVED.store(signal, Ordering::SeqCst);
    }
    const SIGNALS: [i32; 5] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT, libc::SIGXFSZ];
    // SAFETY: the handler only stores a number.
    let former = SIGNALS.map(|signal| unsafe { libc::signal(signal, remember as *const () as libc::sighandler_t) });
    let answer = work();
    for (signal, handler) in SIGNALS.into_iter().zip(former) {
        // SAFETY: this puts back what was there.
        unsafe { libc::signal(signal, handler) };
    }
    if let signal @ 1.. = RECEIVED.swap(0, Ordering::SeqCst) {
        // SAFETY: any signal may be raised.
        unsafe { libc::raise(signal) };
    }
    answer
}
