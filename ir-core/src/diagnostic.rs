//! Errors and warnings as data. Rendering them with source lines is `ir-parse`'s job.

use std::fmt;

use crate::Location;

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The job failed.
    Error,
    /// The job went on, but the user should look.
    Warning,
    /// Information that the user asked for.
    Remark,
    /// A pass's own output, such as a table, to be shown as it is.
    Output,
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Remark => "remark",
            Severity::Output => "output",
        })
    }
}

/// A message about a place, with notes about other places.
///
/// ```
/// use ir_core::{Diagnostic, Location};
///
/// let error = Diagnostic::error("`x` is defined twice")
///     .at(Location::file("a.calc", 2, 1))
///     .with_note(Location::file("a.calc", 1, 1), "first here");
/// assert_eq!(error.notes().count(), 1);
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Diagnostic(Box<Contents>);

#[derive(Clone, PartialEq, Eq)]
struct Contents {
    severity: Severity,
    message: String,
    location: Option<Location>,
    notes: Vec<(Location, String)>,
    help: Option<String>,
}

impl Diagnostic {
    /// A diagnostic with no location yet.
    #[cold]
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self(Box::new(Contents { severity, message: message.into(), location: None, notes: Vec::new(), help: None }))
    }

    /// An error. If an op's verifier returns it without a location, it gets the op's location and name.
    #[cold]
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    /// Sets the place that the message is about.
    pub fn at(mut self, location: Location) -> Self {
        self.0.location = Some(location);
        self
    }

    /// Adds a remark on another place.
    pub fn with_note(mut self, location: Location, note: impl Into<String>) -> Self {
        self.0.notes.push((location, note.into()));
        self
    }

    /// Says what the user can do about it.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Puts text in front of the message.
    pub fn with_prefix(mut self, prefix: &str) -> Self {
        self.0.message.insert_str(0, prefix);
        self
    }

    /// How serious it is.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The place that the message is about.
    pub fn location(&self) -> Option<Location> {
        self.0.location
    }

    /// The remarks on other places.
    pub fn notes(&self) -> impl Iterator<Item = (Location, &str)> {
        self.0.notes.iter().map(|(location, note)| (*location, note.as_str()))
    }

    /// What the user can do about it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

/// `file:line:column: error: message`
impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}: {}", place(self.location()), self.severity(), self.message())
    }
}

/// The same with a line for each note and for the help, since this is what `unwrap` and `main` show.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self}")?;
        for (location, note) in self.notes() {
            write!(formatter, "\n{}note: {note}", place(Some(location)))?;
        }
        self.help().map_or(Ok(()), |help| write!(formatter, "\nhelp: {help}"))
    }
}

impl std::error::Error for Diagnostic {}

/// `file:line:column: `, or nothing.
fn place(location: Option<Location>) -> String {
    let position = location.and_then(Location::position);
    position.map(|(file, line, column)| format!("{file}:{line}:{column}: ")).unwrap_or_default()
}

/// Why a job failed: one diagnostic or more, in source order.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// Each thing that went wrong.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// `Ok` if there are no diagnostics, and otherwise an error that holds them.
    pub fn check(diagnostics: Vec<Diagnostic>) -> Result<(), Error> {
        if diagnostics.is_empty() { Ok(()) } else { Err(Error { diagnostics }) }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

/// One line per diagnostic.
impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        formatter.write_str(&lines.join("\n"))
    }
}

/// Each diagnostic with its notes and help.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reports: Vec<String> = self.diagnostics.iter().map(|diagnostic| format!("{diagnostic:?}")).collect();
        formatter.write_str(&reports.join("\n"))
    }
}

impl std::error::Error for Error {}

/// Returns an error [`Diagnostic`] with a formatted message.
#[macro_export]
macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::Diagnostic::error(format!($($message)+)))
    };
}

/// Returns an error [`Diagnostic`] with a formatted message unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            $crate::bail!($($message)+);
        }
    }};
}

/// `1 operand`, `2 operands`: a count with its noun, for messages.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
