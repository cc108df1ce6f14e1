//! A chumsky input whose cursor is the next token. Lexing ahead of time cannot work for MLIR:
//! `tensor<4x?xf32>` and `!foo<http://x>` are read from an offset, by rules of their own.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;

use chumsky::error::LabelError;
use chumsky::input::{InputRef, ValueInput};
use chumsky::inspector::Inspector;
use chumsky::span::SimpleSpan;
use chumsky::util::MaybeRef;
use ir_core::Failed;

/// A token: its kind and where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<K> {
    /// Its kind.
    pub kind: K,
    /// The offset of its first byte.
    pub start: u32,
    /// The offset just after its last byte.
    pub end: u32,
}

impl<K> Token<K> {
    /// The bytes that it covers.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The kinds of token of one language, with its lexer.
pub trait Lexicon: Copy + PartialEq + 'static {
    /// The kind of the empty token at the end of the text.
    const END: Self;
    /// The first token at or after `offset`. Text that is no token gives a kind that no rule accepts.
    fn lex(text: &str, offset: usize) -> Token<Self>;
    /// What follows "expected" in a message.
    fn describe(self) -> &'static str;

    /// What is wrong with `text`, if this is the kind for text that is no token.
    fn explain(self, _text: &str) -> Option<String> {
        None
    }
}

/// How a grammar tells its [`Tokens`] to go on from another offset.
#[derive(Debug, Default)]
pub struct Jump(Cell<Option<u32>>);

/// The tokens of a text of less than 4 GiB.
pub struct Tokens<'s, K> {
    text: &'s str,
    start: usize,
    jump: &'s Jump,
    kind: PhantomData<K>,
}

impl<'s, K> Tokens<'s, K> {
    /// The tokens from the offset `start` on.
    pub fn new(text: &'s str, start: usize, jump: &'s Jump) -> Self {
        Self { text, start, jump, kind: PhantomData }
    }
}

#[allow(unsafe_code, reason = "chumsky declares these methods unsafe; their bodies are safe")]
impl<'s, K: Lexicon> chumsky::input::Input<'s> for Tokens<'s, K> {
    type Span = SimpleSpan;
    type Token = Token<K>;
    type MaybeToken = Token<K>;
    type Cursor = Token<K>;
    type Cache = Self;

    fn begin(self) -> (Token<K>, Self) {
        (K::lex(self.text, self.start), self)
    }

    #[inline]
    fn cursor_location(cursor: &Token<K>) -> usize {
        cursor.start as usize
    }

    #[inline]
    unsafe fn next_maybe(this: &mut Self, cursor: &mut Token<K>) -> Option<Token<K>> {
        this.advance(cursor)
    }

    #[inline]
    unsafe fn span(_: &mut Self, range: Range<&Token<K>>) -> SimpleSpan {
        (range.start.start as usize..range.end.start as usize).into()
    }
}

#[allow(unsafe_code, reason = "chumsky declares this method unsafe; its body is safe")]
impl<'s, K: Lexicon> ValueInput<'s> for Tokens<'s, K> {
    #[inline]
    unsafe fn next(this: &mut Self, cursor: &mut Token<K>) -> Option<Token<K>> {
        this.advance(cursor)
    }
}

impl<K: Lexicon> Tokens<'_, K> {
    #[inline]
    fn advance(&self, cursor: &mut Token<K>) -> Option<Token<K>> {
        let offset = self.jump.0.take().unwrap_or(cursor.end);
        Some(std::mem::replace(cursor, K::lex(self.text, offset as usize))).filter(|taken| taken.kind != K::END)
    }
}

/// Says that a parser failed, and that the [`Session`] knows why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop;

impl From<Failed> for Stop {
    fn from(_: Failed) -> Self {
        Stop
    }
}

impl From<Stop> for Failed {
    fn from(_: Stop) -> Self {
        Failed::REPORTED
    }
}

impl<'s, K: Lexicon> chumsky::error::Error<'s, Tokens<'s, K>> for Stop {}

impl<'s, K: Lexicon, L> LabelError<'s, Tokens<'s, K>, L> for Stop {
    fn expected_found<E: IntoIterator<Item = L>>(_: E, _: Option<MaybeRef<'s, Token<K>>>, _: SimpleSpan) -> Self {
        Stop
    }
}

/// The state of one run of a grammar.
pub trait Session<'s>: Inspector<'s, Tokens<'s, Self::Kind>> + 's {
    /// The language's tokens.
    type Kind: Lexicon;
    /// The text that its [`Tokens`] were made with.
    fn text(&self) -> &'s str;
    /// The [`Jump`] that its [`Tokens`] were made with.
    fn jump(&self) -> &'s Jump;
    /// Reports that `found` stands where `what` should; `opener` is a bracket that it would have closed.
    fn expected(&mut self, what: &str, found: Token<Self::Kind>, opener: Option<Token<Self::Kind>>) -> Stop;
}

/// The chumsky configuration of a grammar with the state `S`.
pub type Extra<S> = chumsky::extra::Full<Stop, S, ()>;

/// What a production that is a plain function reads from.
pub type Input<'s, 'p, S> = InputRef<'s, 'p, Tokens<'s, <S as Session<'s>>::Kind>, Extra<S>>;

/// Looking at tokens and taking them.
pub trait TokenStream<'s, K> {
    /// The next token, which stays.
    fn upcoming(&self) -> Token<K>;
    /// Takes the next token.
    fn bump(&mut self) -> Token<K>;
    /// Whether the next token is a `kind`.
    fn at(&self, kind: K) -> bool;
    /// Takes the next token if it is a `kind`.
    fn eat(&mut self, kind: K) -> bool;
    /// Takes a `kind`.
    fn expect(&mut self, kind: K) -> Result<Token<K>, Stop>;
    /// Takes the `kind` that closes `opener`.
    fn close(&mut self, kind: K, opener: Token<K>) -> Result<Token<K>, Stop>;
    /// Reports that `what` should come next.
    fn expected(&mut self, what: &str) -> Stop;
    /// The text of a token.
    fn text_of(&mut self, token: Token<K>) -> &'s str;
    /// Goes on lexing at `offset`.
    fn jump_to(&mut self, offset: usize);
}

impl<'s, K: Lexicon, S: Session<'s, Kind = K>> TokenStream<'s, K> for InputRef<'s, '_, Tokens<'s, K>, Extra<S>> {
    #[inline]
    fn upcoming(&self) -> Token<K> {
        *self.cursor().inner()
    }

    #[inline]
    fn bump(&mut self) -> Token<K> {
        let token = self.upcoming();
        self.skip();
        token
    }

    #[inline]
    fn at(&self, kind: K) -> bool {
        self.upcoming().kind == kind
    }

    #[inline]
    fn eat(&mut self, kind: K) -> bool {
        self.at(kind).then(|| self.skip()).is_some()
    }

    #[inline]
    fn expect(&mut self, kind: K) -> Result<Token<K>, Stop> {
        if self.at(kind) { Ok(self.bump()) } else { Err(self.expected(kind.describe())) }
    }

    #[inline]
    fn close(&mut self, kind: K, opener: Token<K>) -> Result<Token<K>, Stop> {
        let found = self.upcoming();
        if found.kind == kind {
            Ok(self.bump())
        } else {
            Err(self.state().expected(kind.describe(), found, Some(opener)))
        }
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Stop {
        let found = self.upcoming();
        self.state().expected(what, found, None)
    }

    #[inline]
    fn text_of(&mut self, token: Token<K>) -> &'s str {
        &self.state().text()[token.range()]
    }

    #[inline]
    fn jump_to(&mut self, offset: usize) {
        self.state().jump().0.set(Some(offset as u32));
        self.skip();
    }
}
