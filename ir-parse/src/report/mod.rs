//! Showing diagnostics to people and to tools.

mod excerpt;
mod pretty;

use ir_core::{Diagnostic, Location, Severity};
use serde::Serialize;

use crate::frontend::Lexicon;
use crate::{Source, TokenKind};

/// How a diagnostic is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReportFormat {
    /// With the source lines that it is about.
    #[default]
    Pretty,
    /// `file:line:column: error: message`, and a line for each note.
    Short,
    /// One JSON object on one line.
    Json,
}

/// Renders diagnostics.
#[derive(Clone, Copy, Debug)]
pub struct Report {
    format: ReportFormat,
    color: bool,
    token_length: fn(&str) -> usize,
}

impl Default for Report {
    fn default() -> Self {
        Self::new(ReportFormat::default())
    }
}

/// The length of the token that `text` starts with, or 0 if it starts with none.
fn token_length<K: Lexicon>(text: &str) -> usize {
    let token = K::lex(text, 0);
    if token.start == 0 { token.end as usize } else { 0 }
}

impl Report {
    /// A renderer that uses no colour.
    pub fn new(format: ReportFormat) -> Self {
        Self { format, color: false, token_length: token_length::<TokenKind> }
    }

    /// Marks places with the tokens of another language than MLIR.
    pub fn with_tokens<K: Lexicon>(self) -> Self {
        Self { token_length: token_length::<K>, ..self }
    }

    /// Whether pretty reports use terminal colours.
    pub fn with_color(self, color: bool) -> Self {
        Self { color, ..self }
    }

    /// The text for `diagnostic`, which ends in a line break. Places in `source` are shown with their lines.
    pub fn render(&self, diagnostic: &Diagnostic, source: &Source<'_>) -> String {
        self.render_among(diagnostic, std::slice::from_ref(source))
    }

    /// Like [`render`](Self::render), for a diagnostic whose places may be in any of `sources`.
    pub fn render_among(&self, diagnostic: &Diagnostic, sources: &[Source<'_>]) -> String {
        match self.format {
            ReportFormat::Pretty | ReportFormat::Short if diagnostic.severity() == Severity::Output => {
                diagnostic.message().into()
            }
            ReportFormat::Pretty => pretty::render(diagnostic, sources, self).unwrap_or_else(|| short(diagnostic)),
            ReportFormat::Short => short(diagnostic),
            ReportFormat::Json => json(diagnostic),
        }
    }
}

/// Input must not be able to drive the terminal, and a message must not fill it.
fn printable(text: &str) -> String {
    const LONGEST: usize = 1000;
    let mut clean = String::new();
    for character in text.chars().take(LONGEST) {
        // Unicode's own separators would end a line in some viewers, and in ariadne.
        if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') {
            clean.extend(character.escape_default())
        } else {
            clean.push(character)
        }
    }
    clean + if text.chars().nth(LONGEST).is_some() { "..." } else { "" }
}

fn short_line(location: Option<Location>, kind: &str, message: &str) -> String {
    let place = location.and_then(Location::position).map(|(file, line, column)| format!("{file}:{line}:{column}: "));
    format!("{}{kind}: {}\n", printable(&place.unwrap_or_default()), printable(message))
}

fn short(diagnostic: &Diagnostic) -> String {
    let mut text = short_line(diagnostic.location(), &diagnostic.severity().to_string(), diagnostic.message());
    text.extend(diagnostic.notes().map(|(location, note)| short_line(Some(location), "note", note)));
    text.extend(diagnostic.help().map(|help| short_line(diagnostic.location(), "help", help)));
    text
}

#[derive(Serialize)]
struct Placed<'a> {
    message: &'a str,
    file: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
}

impl<'a> Placed<'a> {
    fn new(location: Option<Location>, message: &'a str) -> Self {
        let position = location.and_then(Location::position);
        Self {
            message,
            file: position.map(|at| at.0.to_string()),
            line: position.map(|at| at.1),
            column: position.map(|at| at.2),
        }
    }
}

fn json(diagnostic: &Diagnostic) -> String {
    #[derive(Serialize)]
    struct Record<'a> {
        severity: String,
        #[serde(flatten)]
        main: Placed<'a>,
        notes: Vec<Placed<'a>>,
        help: Option<&'a str>,
    }
    let record = Record {
        severity: diagnostic.severity().to_string(),
        main: Placed::new(diagnostic.location(), diagnostic.message()),
        notes: diagnostic.notes().map(|(location, note)| Placed::new(Some(location), note)).collect(),
        help: diagnostic.help(),
    };
    serde_json::to_string(&record).expect("strings and numbers always serialize") + "\n"
}
