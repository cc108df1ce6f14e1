//! Where the errors of a grammar go.

use ir_core::{Diagnostic, MAX_NESTING, Severity};

use super::{Lexicon, Token};
use crate::source::LineCursor;

/// Takes the errors of a [`Reader`](super::Reader). A language needs one of its own only if the `text` that it reads
/// is not the user's file, so that offsets must be traced back. Otherwise it is [`Diagnostics`].
pub trait Log<K: Lexicon> {
    /// Records an error, with notes about other offsets.
    fn error(&mut self, text: &str, offset: u32, message: String, notes: Vec<(u32, String)>);

    /// Whether no more errors are wanted.
    fn is_full(&self) -> bool;

    /// Records that `found` stands where `what` should; `opener` is a bracket that it would have closed.
    fn expected(&mut self, text: &str, what: &str, found: Token<K>, opener: Option<Token<K>>) {
        if let Some(fault) = found.kind.explain(&text[found.range()]) {
            return self.error(text, found.start, fault, Vec::new());
        }
        let gap = self.gap_before(text, found);
        let next = (gap.is_some() && found.kind != K::END).then(|| (found.start, "this comes next".into()));
        let opener = opener.map(|opener| (opener.start, format!("to close this {}", opener.kind.describe())));
        let notes = next.into_iter().chain(opener).collect();
        self.error(text, gap.unwrap_or(found.start), found.mismatch(text, what), notes);
    }

    /// Where to report what is missing before `found`, unless at that token. It belongs at the end of its own line,
    /// not at the start of the next.
    fn gap_before(&self, text: &str, found: Token<K>) -> Option<u32> {
        let mut lines = text[..found.start as usize].rsplit('\n');
        let mut start = found.start as usize - lines.next().filter(|indent| indent.trim().is_empty())?.len();
        lines.find_map(|line| {
            start -= line.len() + 1;
            Some(start as u32 + K::tokenize(line).last()?.end)
        })
    }

    /// The message for what is nested more than [`MAX_NESTING`] levels deep.
    fn too_deep(&self) -> String {
        format!("this is nested more than {MAX_NESTING} levels deep")
    }
}

/// The usual [`Log`]: diagnostics with their lines and columns.
pub struct Diagnostics {
    pub(crate) lines: LineCursor,
    pub(crate) all: Vec<Diagnostic>,
    pub(crate) errors: usize,
    pub(crate) max_errors: usize,
}

impl Diagnostics {
    pub(crate) fn new(lines: LineCursor, max_errors: usize) -> Self {
        Self { lines, all: Vec::new(), errors: 0, max_errors }
    }

    pub(crate) fn push(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.severity() == Severity::Error);
        self.all.push(diagnostic);
    }

    /// In the order of the text, and each once.
    pub(crate) fn into_sorted(mut self) -> Vec<Diagnostic> {
        let place = |diagnostic: &Diagnostic| diagnostic.location()?.position().map(|(_, line, column)| (line, column));
        self.all.sort_by_cached_key(place);
        self.all.dedup();
        self.all
    }
}

impl<K: Lexicon> Log<K> for Diagnostics {
    fn error(&mut self, text: &str, offset: u32, message: String, notes: Vec<(u32, String)>) {
        let mut error = Diagnostic::error(message).at(self.lines.locate(text, offset as usize));
        for (other, note) in notes {
            error = error.with_note(self.lines.locate(text, other as usize), note);
        }
        self.push(error);
    }

    fn is_full(&self) -> bool {
        self.errors >= self.max_errors
    }
}
