//! How to compile and run.

use std::path::PathBuf;

/// How to compile and run. By default a program is checked, and prints to standard output.
///
/// ```
/// let options = ir_run::Options::default().with_checks(false).with_output_captured(true);
/// # _ = options;
/// ```
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) checks: bool,
    pub(crate) optimizes: Option<bool>,
    pub(crate) libraries: Vec<PathBuf>,
    pub(crate) captures_output: bool,
    /// Whether runs are bounded, and what is undefined takes a value that can be chosen, so that it shows.
    pub(crate) is_strict: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { checks: true, optimizes: None, libraries: Vec::new(), captures_output: false, is_strict: false }
    }
}

impl Options {
    /// Whether indices, divisors, assertions, frees and the depth of the stack are checked.
    pub fn with_checks(self, checks: bool) -> Self {
        Self { checks, ..self }
    }

    /// Whether all functions are optimized, or none. By default those are that have a loop, or may be called in one.
    pub fn with_optimization(self, optimizes: bool) -> Self {
        Self { optimizes: Some(optimizes), ..self }
    }

    /// Adds a shared library in which to look for the functions that the program only declares.
    pub fn with_library(mut self, path: impl Into<PathBuf>) -> Self {
        self.libraries.push(path.into());
        self
    }

    /// Whether what the program prints is kept for [`Program::take_output`](crate::Program::take_output).
    pub fn with_output_captured(self, captures_output: bool) -> Self {
        Self { captures_output, ..self }
    }
}
