//! Reading the input, and writing the output so that a failed run loses nothing.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Read, Seek, Write};
use std::path::{Path, PathBuf};

use ir_core::Diagnostic;
use ir_parse::Source;
use tempfile::NamedTempFile;

use super::console::{Console, Failure};
use super::flags::FileFlags;
use super::progress;

const STANDARD_STREAM: &str = "-";
const BUFFER_BYTES: usize = 256 << 10;

/// Reads the input and lets `work` write the output, which is put in place if `work` tells of success.
pub(super) fn convert(
    files: &FileFlags,
    console: &Console,
    work: impl FnOnce(&Source<'_>, &mut Output) -> io::Result<bool>,
) -> Result<(), Failure> {
    let source = read(&files.input).map_err(|error| console.fail(error))?;
    let mut output = Output::new(&files.output);
    progress::start();
    let outcome = work(&source, &mut output);
    progress::set_stage(None);
    let is_bad_input = matches!(outcome, Ok(false));
    let written = outcome.and_then(|is_success| if is_success { output.commit() } else { output.abandon() });
    check_written(written, &files.output, console)?;
    if is_bad_input { Err(Failure::BadInput) } else { Ok(()) }
}

/// Writes to standard output.
pub(super) fn show_listing(text: &str, console: &Console) -> Result<(), Failure> {
    check_written(io::stdout().write_all(text.as_bytes()), Path::new(STANDARD_STREAM), console)
}

/// A reader that has seen enough, such as `head`, is no failure.
fn check_written(written: io::Result<()>, path: &Path, console: &Console) -> Result<(), Failure> {
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(console.fail(cannot_write(path, &error))),
        _ => Ok(()),
    }
}

pub(super) fn read(path: &Path) -> Result<Source<'static>, Diagnostic> {
    let name = if path == Path::new(STANDARD_STREAM) { "<stdin>".into() } else { path.display().to_string() };
    let bytes = read_bytes(path).map_err(|error| {
        Diagnostic::error(match error.kind() {
            ErrorKind::NotFound => format!("there is no file `{name}`"),
            _ if path.is_dir() => format!("`{name}` is a folder, not a file"),
            ErrorKind::FileTooLarge => format!("`{name}` is larger than 4 GiB, the most that can be read"),
            _ => format!("cannot read `{name}`: {error}"),
        })
    })?;
    Source::from_bytes(name, bytes)
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let limit = Source::MAX_LEN as u64;
    let (stream, size): (Box<dyn Read>, u64) = if path == Path::new(STANDARD_STREAM) {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        (Box::new(file), size)
    };
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.reserve_exact(size as usize + 1);
        stream.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len() as u64) > limit { Err(ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    let name =
        if path == Path::new(STANDARD_STREAM) { "standard output".into() } else { format!("`{}`", path.display()) };
    Diagnostic::error(format!("cannot write {name}: {error}"))
}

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

    /// Puts what was written in place.
    pub fn commit(mut self) -> io::Result<()> {
        self.writer()?.flush()?;
        match self.draft {
            // Renaming would part the file from its other names.
            Some((mut draft, target)) if has_hard_links(&target) => {
                draft.rewind()?;
                io::copy(&mut draft, &mut File::create(target)?).map(drop)
            }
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
