//! A ready-made [`Session`], with the locations, messages and limits that every front end needs.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use ir_core::{Diagnostic, Error, Location, MAX_NESTING, Severity};

use super::{Input, Jump, Lexicon, Session, Stop, TokenStream};
use crate::Source;
use crate::source::LineCursor;

/// One run of a grammar over tokens of the kinds `K`. It dereferences to the grammar's own state, `G`.
/// The [module](super) has an example.
pub struct Reader<'s, K, G> {
    state: G,
    text: &'s str,
    jump: Jump,
    start: usize,
    lines: LineCursor,
    diagnostics: Vec<Diagnostic>,
    errors_left: usize,
    has_failed: bool,
    depth: usize,
    kind: PhantomData<K>,
}

/// A place in a text, from which [`Reader::resume`] reads.
#[derive(Clone, Copy)]
pub struct Bookmark {
    start: usize,
    lines: LineCursor,
}

impl<'s, K: Lexicon, G: 's> Reader<'s, K, G> {
    /// A reader that stops after 20 errors.
    pub fn new(source: &'s Source<'_>, state: G) -> Self {
        Self::resume(source, Bookmark { start: 0, lines: LineCursor::new(source) }, state)
    }

    /// A reader that starts where another one of the same source has left a bookmark.
    pub fn resume(source: &'s Source<'_>, Bookmark { start, lines }: Bookmark, state: G) -> Self {
        Self {
            state,
            text: source.text(),
            jump: Jump::default(),
            start,
            lines,
            diagnostics: Vec::new(),
            errors_left: 20,
            has_failed: false,
            depth: 0,
            kind: PhantomData,
        }
    }

    /// Stops after this many errors; 0 is no limit.
    pub fn with_max_errors(self, max_errors: usize) -> Self {
        Self { errors_left: if max_errors == 0 { usize::MAX } else { max_errors }, ..self }
    }

    /// Reads the text with `grammar`, and gives the state and the warnings. A grammar that recurses
    /// should be run within [`ir_core::on_large_stack`].
    ///
    /// # Errors
    /// All diagnostics in the order of the text, if one is an error.
    ///
    /// # Panics
    /// If `grammar` fails although no error was reported.
    pub fn run(
        mut self,
        grammar: impl FnOnce(&mut Input<'s, '_, Self>) -> Result<(), Stop>,
    ) -> Result<(G, Vec<Diagnostic>), Error> {
        if self.text.len() > Source::MAX_LEN {
            return Err(self.draft(0, "this file is larger than 4 GiB, the most that can be read").into());
        }
        let is_read = self.read_from(self.start, grammar).is_some();
        assert!(is_read || self.has_failed, "a production that fails must report why");
        let place = |diagnostic: &Diagnostic| diagnostic.location()?.position().map(|at| (at.1, at.2));
        self.diagnostics.sort_by_cached_key(place);
        self.diagnostics.dedup();
        if self.has_failed {
            Error::check(std::mem::take(&mut self.diagnostics))?;
        }
        Ok((self.state, self.diagnostics))
    }

    /// The location of an offset. It is quick when each is near the one before.
    #[inline]
    pub fn locate(&mut self, offset: u32) -> Location {
        self.lines.locate(self.text, offset as usize)
    }

    /// Marks an offset, so that the text from there can be read later or on another thread.
    pub fn bookmark(&mut self, offset: u32) -> Bookmark {
        self.locate(offset);
        Bookmark { start: offset as usize, lines: self.lines }
    }

    /// Whether an error has been reported.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Whether no more errors are wanted, so that the grammar should stop rather than recover.
    pub fn has_given_up(&self) -> bool {
        self.errors_left == 0
    }

    /// Reports an error or a warning.
    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) -> Stop {
        if !self.has_given_up() {
            let is_error = diagnostic.severity() == Severity::Error;
            self.errors_left -= usize::from(is_error);
            self.has_failed |= is_error;
            self.diagnostics.push(diagnostic);
        }
        Stop
    }

    /// An error to add notes to before it is reported.
    #[cold]
    pub fn draft(&mut self, offset: u32, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.locate(offset))
    }

    /// Reports an error.
    #[cold]
    pub fn error(&mut self, offset: u32, message: impl Into<String>) -> Stop {
        let error = self.draft(offset, message);
        self.report(error)
    }

    /// Runs a production `levels` deeper, or gives up past [`MAX_NESTING`]. Every cycle in a grammar
    /// should pass through here.
    #[inline]
    pub fn nested<'p, O>(
        input: &mut Input<'s, 'p, Self>,
        levels: usize,
        production: impl FnOnce(&mut Input<'s, 'p, Self>) -> Result<O, Stop>,
    ) -> Result<O, Stop> {
        let start = input.upcoming().start;
        let reader = input.state();
        if reader.depth + levels > MAX_NESTING {
            reader.error(start, format!("this is nested more than {MAX_NESTING} levels deep"));
            reader.errors_left = 0;
            return Err(Stop);
        }
        reader.depth += levels;
        let parsed = production(input);
        input.state().depth -= levels;
        parsed
    }
}

impl<'s, K: Lexicon, G: 's> Session<'s> for Reader<'s, K, G> {
    type Kind = K;

    #[inline]
    fn text(&self) -> &'s str {
        self.text
    }

    #[inline]
    fn jump(&self) -> &Jump {
        &self.jump
    }

    fn error_with_notes(&mut self, offset: u32, message: String, notes: Vec<(u32, String)>) -> Stop {
        let error = self.draft(offset, message);
        let error = notes.into_iter().fold(error, |error, (other, note)| error.with_note(self.locate(other), note));
        self.report(error)
    }
}

crate::never_rewinds!(impl<'s, K: Lexicon, G> Reader<'s, K, G>, K);

impl<K, G> Deref for Reader<'_, K, G> {
    type Target = G;

    #[inline]
    fn deref(&self) -> &G {
        &self.state
    }
}

impl<K, G> DerefMut for Reader<'_, K, G> {
    #[inline]
    fn deref_mut(&mut self) -> &mut G {
        &mut self.state
    }
}
