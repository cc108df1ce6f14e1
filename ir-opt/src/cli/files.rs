//! The way from the input file to the output file, and the errors that either can give.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use ir_core::Diagnostic;

use super::console::{Console, Failure};
use super::flags::FileFlags;
use super::output::Output;
use super::progress;

pub(super) const STANDARD_STREAM: &str = "-";

/// Reads the input and lets `work` write the output, which is put in place if `work` tells of success.
pub(super) fn convert<Contents>(
    files: &FileFlags,
    console: &Console,
    decode: fn(String, Vec<u8>) -> Result<Contents, Diagnostic>,
    work: impl FnOnce(&Contents, &mut Output) -> io::Result<bool>,
) -> Result<(), Failure> {
    let contents = read(&files.input).and_then(|(name, bytes)| decode(name, bytes));
    let contents = contents.map_err(|error| console.fail(error))?;
    let mut output = Output::new(&files.output);
    progress::start();
    let outcome = work(&contents, &mut output);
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

/// The name that messages use, and the bytes.
pub(super) fn read(path: &Path) -> Result<(String, Vec<u8>), Diagnostic> {
    let name = if path == Path::new(STANDARD_STREAM) { "<stdin>".into() } else { path.display().to_string() };
    let bytes = read_bytes(path).map_err(|error| {
        Diagnostic::error(match error.kind() {
            ErrorKind::NotFound => format!("there is no file `{name}`"),
            _ if path.is_dir() => format!("`{name}` is a folder, not a file"),
            ErrorKind::FileTooLarge => format!("`{name}` is larger than 4 GiB, the most that can be read"),
            _ => format!("cannot read `{name}`: {error}"),
        })
    })?;
    Ok((name, bytes))
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let limit = ir_parse::Source::MAX_LEN as u64;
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
