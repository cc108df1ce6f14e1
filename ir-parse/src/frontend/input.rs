//! A chumsky input whose cursor is the next token. Lexing ahead of time cannot work for MLIR:
//! `tensor<4x?xf32>` and `!foo<http://x>` are read from an offset, by rules of their own.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;
use std::rc::Rc;

use chumsky::input::ValueInput;
use chumsky::span::SimpleSpan;

use super::{Lexicon, Token};

/// How a grammar tells its [`Tokens`] to go on from another offset.
#[derive(Debug, Default)]
pub struct Jump(Rc<Cell<Option<u32>>>);

impl Jump {
    /// Lets the token after the next start at `offset`.
    #[inline]
    pub(super) fn request(&self, offset: usize) {
        self.0.set(Some(offset as u32));
    }
}

/// The chumsky input: the tokens of a text of less than 4 GiB.
pub struct Tokens<'s, K> {
    text: &'s str,
    start: usize,
    variant: u8,
    jump: Jump,
    kind: PhantomData<K>,
}

impl<'s, K> Tokens<'s, K> {
    /// The tokens from the offset `start` on.
    pub(super) fn new(text: &'s str, start: usize, variant: u8, jump: &Jump) -> Self {
        Self { text, start, variant, jump: Jump(Rc::clone(&jump.0)), kind: PhantomData }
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
        Some(std::mem::replace(cursor, K::lex_variant(self.text, offset as usize, self.variant)))
            .filter(|taken| taken.kind != K::END)
    }
}
