//! Diagnostics whose places are still offsets into the expanded text.

use ir_core::{Diagnostic, Severity};

use crate::limits::Limit;
use crate::source_map::{Offset, SourceMap};

/// An error, or the text of a `dump`.
#[derive(Debug)]
pub(crate) struct Fault(Box<Contents>);

#[derive(Debug)]
struct Contents {
    diagnostic: Diagnostic,
    at: Option<Offset>,
    notes: Vec<(Offset, String)>,
}

pub(crate) type Fallible<T = ()> = Result<T, Fault>;

/// Returns a [`Fault`] with a formatted message, at the offset before a `=>` if there is one.
macro_rules! fail {
    ($at:expr => $($message:tt)+) => { return Err($crate::fault::Fault::error(format!($($message)+)).or_at($at)) };
    ($($message:tt)+) => { return Err($crate::fault::Fault::error(format!($($message)+))) };
}
pub(crate) use fail;

impl Fault {
    #[cold]
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Diagnostic::new(severity, message).into()
    }

    #[cold]
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    pub fn is_error(&self) -> bool {
        self.0.diagnostic.severity() == Severity::Error
    }

    /// Gives it a place, unless code that knew better already has.
    pub fn or_at(mut self, at: Offset) -> Self {
        self.0.at.get_or_insert(at);
        self
    }

    /// Adds a note, unless something is said about that place already.
    pub fn with_note(mut self, at: Offset, note: impl Into<String>) -> Self {
        if self.0.at != Some(at) && self.0.notes.iter().all(|known| known.0 != at) {
            self.0.notes.push((at, note.into()));
        }
        self
    }

    pub fn with_help(mut self, help: &str) -> Self {
        self.0.diagnostic = self.0.diagnostic.with_help(help);
        self
    }

    pub fn suggesting<'a>(mut self, written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        self.0.diagnostic = ir_core::did_you_mean(self.0.diagnostic, written, candidates);
        self
    }

    /// The diagnostic. Its notes end with the includes that led to it and to the last note.
    pub fn locate(self, map: &SourceMap) -> Diagnostic {
        let Contents { mut diagnostic, at, notes } = *self.0;
        let ends = [at, notes.last().map(|note| note.0)];
        if let Some(at) = at {
            diagnostic = diagnostic.at(map.location(map.place(at)));
        }
        for (at, note) in notes {
            diagnostic = diagnostic.with_note(map.location(map.place(at)), note);
        }
        for include in ends.into_iter().flatten().flat_map(|at| map.includes(map.place(at))) {
            let location = map.location(include);
            if diagnostic.location() != Some(location) && diagnostic.notes().all(|known| known.0 != location) {
                diagnostic = diagnostic.with_note(location, "included here");
            }
        }
        diagnostic
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Box::new(Contents { diagnostic, at: None, notes: Vec::new() }))
    }
}

impl From<Limit> for Fault {
    #[cold]
    fn from(limit: Limit) -> Self {
        Self::error(limit.message())
    }
}

/// Placing the fault of a result.
pub(crate) trait OrAt<T> {
    fn or_at(self, at: Offset) -> Fallible<T>;
}

impl<T, E: Into<Fault>> OrAt<T> for Result<T, E> {
    #[inline]
    fn or_at(self, at: Offset) -> Fallible<T> {
        self.map_err(|fault| fault.into().or_at(at))
    }
}
