//! A ready-made [`Session`], with the locations, messages and limits that every front end needs.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use chumsky::Parser;
use chumsky::input::{Checkpoint, Cursor};
use chumsky::inspector::Inspector;
use chumsky::primitive::custom;
use ir_core::{Diagnostic, Error, Location, MAX_NESTING, Severity};

use super::{Extra, Input, Jump, Lexicon, Session, Stop, Token, TokenStream, Tokens};
use crate::Source;
use crate::source::LineCursor;

/// One run of a grammar over tokens of the kinds `K`. It dereferences to the grammar's own state, `G`.
///
/// ```
/// use ir_parse::frontend::{Input, Jump, Lexicon, Reader, Token, TokenStream};
///
/// #[derive(Clone, Copy, PartialEq)]
/// enum Kind { Star, Other, End }
///
/// impl Lexicon for Kind {
///     const END: Self = Kind::End;
///     fn lex(text: &str, offset: usize) -> Token<Self> {
///         let next = text[offset..].chars().next();
///         let kind = next.map_or(Kind::End, |next| if next == '*' { Kind::Star } else { Kind::Other });
///         Token { kind, start: offset as u32, end: (offset + next.map_or(0, char::len_utf8)) as u32 }
///     }
///     fn describe(self) -> &'static str {
///         if self == Kind::End { "the end" } else { "a character" }
///     }
/// }
///
/// let (source, jump) = (ir_parse::Source::new("stars", "**x"), Jump::default());
/// let outcome = Reader::new(&source, &jump, 0).run(|input: &mut Input<Reader<Kind, u32>>| {
///     while input.eat(Kind::Star) {
///         **input.state() += 1;
///     }
///     input.expect(Kind::End).map(drop)
/// });
/// assert_eq!(outcome.unwrap_err().diagnostics()[0].message(), "expected the end, found `x`");
/// ```
pub struct Reader<'s, K, G> {
    state: G,
    text: &'s str,
    jump: &'s Jump,
    start: usize,
    lines: LineCursor,
    diagnostics: Vec<Diagnostic>,
    errors_left: usize,
    has_failed: bool,
    depth: usize,
    kind: PhantomData<K>,
}

/// A place in a text, with its line.
#[derive(Clone, Copy)]
pub struct Bookmark {
    start: usize,
    lines: LineCursor,
}

impl<'s, K: Lexicon, G: 's> Reader<'s, K, G> {
    /// A reader that stops after 20 errors.
    pub fn new(source: &'s Source<'_>, jump: &'s Jump, state: G) -> Self {
        Self::resume(source, Bookmark { start: 0, lines: LineCursor::new(source) }, jump, state)
    }

    /// A reader that starts where another one of the same source has left a bookmark.
    pub fn resume(source: &'s Source<'_>, Bookmark { start, lines }: Bookmark, jump: &'s Jump, state: G) -> Self {
        let (text, diagnostics) = (source.text(), Vec::new());
        Self {
            state,
            text,
            jump,
            start,
            lines,
            diagnostics,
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
    pub fn run(
        mut self,
        grammar: impl Fn(&mut Input<'s, '_, Self>) -> Result<(), Stop>,
    ) -> Result<(G, Vec<Diagnostic>), Error> {
        if self.text.len() > Source::MAX_LEN {
            return Err(self.draft(0, "this file is larger than 4 GiB, the most that can be read").into());
        }
        let end = self.text.len();
        // chumsky insists on reaching the end.
        let whole = custom::<_, _, _, Extra<Self>>(|input| grammar(input).map(|()| input.jump_to(end)));
        let is_read = whole.parse_with_state(Tokens::new(self.text, self.start, self.jump), &mut self).has_output();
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

    /// The end of the last token before `offset`, if that is on one of the few lines above.
    fn end_of_line_before(&self, offset: u32) -> Option<u32> {
        const MOST_LINES: usize = 64;
        let before = self.text[..offset as usize].trim_end_matches([' ', '\t']).strip_suffix('\n')?;
        let mut end = before.len();
        before.rsplit('\n').take(MOST_LINES).find_map(|line| {
            let start = end - line.len();
            end = start.saturating_sub(1);
            let tokens = std::iter::successors(Some(K::lex(line, 0)), |token| Some(K::lex(line, token.end as usize)));
            Some(start as u32 + tokens.take_while(|token| token.kind != K::END).last()?.end)
        })
    }
}

impl<'s, K: Lexicon, G: 's> Session<'s> for Reader<'s, K, G> {
    type Kind = K;

    #[inline]
    fn text(&self) -> &'s str {
        self.text
    }

    #[inline]
    fn jump(&self) -> &'s Jump {
        self.jump
    }

    fn expected(&mut self, what: &str, found: Token<K>, opener: Option<Token<K>>) -> Stop {
        const LONGEST_QUOTED: usize = 40;
        let text = &self.text[found.range()];
        if let Some(fault) = found.kind.explain(text) {
            return self.error(found.start, fault);
        }
        let is_quoted = found.kind != K::END && text.len() <= LONGEST_QUOTED;
        let shown = if is_quoted { format!("`{text}`") } else { found.kind.describe().into() };
        // What is missing belongs at the end of its own line, not at the start of the next.
        let line_end = self.end_of_line_before(found.start);
        let mut error = self.draft(line_end.unwrap_or(found.start), format!("expected {what}, found {shown}"));
        if line_end.is_some() && found.kind != K::END {
            error = error.with_note(self.locate(found.start), "this comes next");
        }
        if let Some(opener) = opener {
            error = error.with_note(self.locate(opener.start), format!("to close this {}", opener.kind.describe()));
        }
        self.report(error)
    }
}

/// A grammar never rewinds, so there is nothing to save.
impl<'s, K: Lexicon, G> Inspector<'s, Tokens<'s, K>> for Reader<'s, K, G> {
    type Checkpoint = ();
    #[inline]
    fn on_token(&mut self, _: &Token<K>) {}
    #[inline]
    fn on_save<'p>(&self, _: &Cursor<'s, 'p, Tokens<'s, K>>) {}
    #[inline]
    fn on_rewind<'p>(&mut self, _: &Checkpoint<'s, 'p, Tokens<'s, K>, ()>) {}
}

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
