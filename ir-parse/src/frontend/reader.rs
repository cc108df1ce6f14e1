//! The state that all grammars share: the text, the depth of nesting, and the errors so far.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use ir_core::{Diagnostic, Error, Location};

use super::session::{deeper, never_rewinds};
use super::{Diagnostics, Input, Jump, Lexicon, Log, Rule, Session, Stop, Token, Tokens};
use crate::Source;
use crate::source::LineCursor;

/// One run of a grammar over tokens of the kinds `K`. It dereferences to the grammar's own state, `G`.
/// Its errors go to the [`Log`] `L`. The [module](super) has an example.
pub struct Reader<'s, K, G, L = Diagnostics> {
    state: G,
    text: &'s str,
    jump: Jump,
    start: usize,
    variant: u8,
    pub(crate) log: L,
    pub(crate) depth: usize,
    /// Set when going on would only add noise.
    pub(crate) gave_up: bool,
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
        Self { start, ..Self::with_log(source.text(), state, Diagnostics::new(lines, 20)) }
    }

    /// Stops after this many errors; 0 is no limit.
    pub fn with_max_errors(mut self, max_errors: usize) -> Self {
        self.log.max_errors = if max_errors == 0 { usize::MAX } else { max_errors };
        self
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
        let has_failed = self.has_failed();
        assert!(is_read || has_failed, "a production that fails must report why");
        let mut diagnostics = self.log.into_sorted();
        if has_failed {
            Error::check(std::mem::take(&mut diagnostics))?;
        }
        Ok((self.state, diagnostics))
    }

    /// The location of an offset. It is quick when each is near the one before.
    #[inline]
    pub fn locate(&mut self, offset: u32) -> Location {
        self.log.lines.locate(self.text, offset as usize)
    }

    /// Marks an offset, so that the text from there can be read later or on another thread.
    pub fn bookmark(&mut self, offset: u32) -> Bookmark {
        self.locate(offset);
        Bookmark { start: offset as usize, lines: self.log.lines }
    }

    /// Whether an error has been reported.
    pub fn has_failed(&self) -> bool {
        self.log.errors > 0
    }

    /// Whether no more errors are wanted, so that the grammar should stop rather than recover.
    pub fn has_given_up(&self) -> bool {
        self.gave_up
    }

    /// Reports an error or a warning.
    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) -> Stop {
        if !self.gave_up {
            self.log.push(diagnostic);
            self.gave_up = Log::<K>::is_full(&self.log);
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

    /// Runs a plain function `levels` deeper, as [`nested`](super::nested) does a combinator.
    #[inline]
    pub fn nested<'p, O>(
        input: &mut Input<'s, 'p, Self>,
        levels: usize,
        production: impl FnOnce(&mut Input<'s, 'p, Self>) -> Result<O, Stop>,
    ) -> Result<O, Stop> {
        deeper(input, levels, production)
    }
}

impl<'s, K: Lexicon, G: 's, L: Log<K> + 's> Reader<'s, K, G, L> {
    /// A reader of a `text` of less than 4 GiB, whose errors go to `log`.
    pub fn with_log(text: &'s str, state: G, log: L) -> Self {
        Self {
            state,
            text,
            jump: Jump::default(),
            start: 0,
            variant: 0,
            log,
            depth: 0,
            gave_up: false,
            kind: PhantomData,
        }
    }

    /// Takes the tokens from [`Lexicon::lex_variant`], with this `variant`.
    pub fn with_variant(self, variant: u8) -> Self {
        Self { variant, ..self }
    }

    /// Where its errors go.
    pub fn log(&mut self) -> &mut L {
        &mut self.log
    }

    /// What `grammar` makes of the start of the text. If it fails, the log has the reason.
    pub fn read<O>(&mut self, grammar: impl Rule<'s, Self, O>) -> Option<O> {
        self.read_from(self.start, |input| input.parse(grammar))
    }

    #[cold]
    fn record(&mut self, write: impl FnOnce(&mut L, &str)) -> Stop {
        if !self.gave_up {
            write(&mut self.log, self.text);
            self.gave_up = self.log.is_full();
        }
        Stop
    }
}

impl<'s, K: Lexicon, G: 's, L: Log<K> + 's> Session<'s> for Reader<'s, K, G, L> {
    type Kind = K;

    #[inline]
    fn text(&self) -> &'s str {
        self.text
    }

    #[inline]
    fn jump(&self) -> &Jump {
        &self.jump
    }

    fn tokens_from(&self, start: usize) -> Tokens<'s, K> {
        Tokens::new(self.text, start, self.variant, &self.jump)
    }

    #[inline]
    fn depth(&mut self) -> &mut usize {
        &mut self.depth
    }

    fn too_deep(&mut self, offset: u32) -> Stop {
        self.error_with_notes(offset, self.log.too_deep(), Vec::new());
        self.gave_up = true;
        Stop
    }

    fn error_with_notes(&mut self, offset: u32, message: String, notes: Vec<(u32, String)>) -> Stop {
        self.record(|log, text| log.error(text, offset, message, notes))
    }

    fn expected(&mut self, what: &str, found: Token<K>, opener: Option<Token<K>>) -> Stop {
        self.record(|log, text| log.expected(text, what, found, opener))
    }
}

never_rewinds!(impl<'s, K: Lexicon, G, L> Reader<'s, K, G, L>, K);

impl<K, G, L> Deref for Reader<'_, K, G, L> {
    type Target = G;

    #[inline]
    fn deref(&self) -> &G {
        &self.state
    }
}

impl<K, G, L> DerefMut for Reader<'_, K, G, L> {
    #[inline]
    fn deref_mut(&mut self) -> &mut G {
        &mut self.state
    }
}
