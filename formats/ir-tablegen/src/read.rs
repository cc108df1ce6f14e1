//! The entry points: from a file or a text to records.

use std::fmt;
use std::path::{Path, PathBuf};

use ir_core::Diagnostic;
use ir_core::on_large_stack;
use ir_parse::Source;

use crate::Records;
use crate::eval::Evaluator;
use crate::fault::Fault;
use crate::limits::MAX_STEPS;
use crate::syntax::{parse, preprocess};

/// How to read TableGen.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    pub(crate) include_folders: Vec<PathBuf>,
    pub(crate) defines: Vec<String>,
    pub(crate) max_steps: u64,
    pub(crate) max_errors: usize,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { include_folders: Vec::new(), defines: Vec::new(), max_steps: MAX_STEPS, max_errors: 20 }
    }
}

impl ReadOptions {
    /// Adds a folder to search for included files, after the current folder and those added before.
    pub fn with_include_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.include_folders.push(folder.into());
        self
    }

    /// Defines a name for `#ifdef`.
    pub fn with_define(mut self, name: impl Into<String>) -> Self {
        self.defines.push(name.into());
        self
    }

    /// After how many steps of evaluation a file is refused: 2³⁰ by default. A step takes some nanoseconds.
    pub fn with_max_steps(self, max_steps: u64) -> Self {
        Self { max_steps, ..self }
    }

    /// How many errors are reported at most: 20 by default, and all for 0.
    pub fn with_max_errors(self, max_errors: usize) -> Self {
        Self { max_errors: if max_errors == 0 { usize::MAX } else { max_errors }, ..self }
    }
}

/// Why TableGen could not be read.
#[derive(Clone)]
pub struct ReadError {
    diagnostics: Vec<Diagnostic>,
    sources: Vec<Source<'static>>,
}

impl ReadError {
    pub(crate) fn new(diagnostics: Vec<Diagnostic>, sources: Vec<Source<'static>>) -> Self {
        Self { diagnostics, sources }
    }

    /// The errors, and what `dump` statements said, in the order in which they came up.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The files that were read. Reports of the diagnostics need them.
    pub fn sources(&self) -> &[Source<'static>] {
        &self.sources
    }
}

/// One line per diagnostic.
impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        formatter.write_str(&lines.join("\n"))
    }
}

impl fmt::Debug for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(&self.diagnostics).finish()
    }
}

impl std::error::Error for ReadError {}

/// Reads the file at `path`.
///
/// # Errors
/// If it cannot be opened, and as for [`read`].
pub fn read_file(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Records, ReadError> {
    let name = path.as_ref().display().to_string();
    let bytes = std::fs::read(path).map_err(|error| Diagnostic::error(format!("cannot read `{name}`: {error}")));
    let source = bytes.and_then(|bytes| Source::from_bytes(name, bytes));
    read(&source.map_err(|error| ReadError::new(vec![error], Vec::new()))?, options)
}

/// Reads a text. What it includes comes from the file system.
///
/// # Errors
/// Each `assert` that fails and each field that gets no final value, up to the first error of another kind.
pub fn read(source: &Source<'_>, options: &ReadOptions) -> Result<Records, ReadError> {
    on_large_stack(|| {
        let (map, text) = preprocess(source, options);
        let mut evaluator = Evaluator::new(options);
        let outcome = text.and_then(|text| parse(&text, |statement| evaluator.statement(statement)));
        let (store, reports) = evaluator.finish(outcome);
        let has_failed = reports.iter().any(Fault::is_error);
        let diagnostics = reports.into_iter().map(|report| report.locate(&map)).collect();
        if has_failed {
            return Err(ReadError { diagnostics, sources: map.into_sources() });
        }
        Ok(Records { store, map, remarks: diagnostics })
    })
}
