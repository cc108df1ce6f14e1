//! Tokens, and what a language says about its own.

use std::ops::Range;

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

impl<K: Lexicon> Token<K> {
    /// The message for this token of `text` where `what` should stand, such as "expected a name, found `1`".
    #[cold]
    pub fn mismatch(&self, text: &str, what: &str) -> String {
        const LONGEST_QUOTED: usize = 40;
        let own = &text[self.range()];
        self.kind.explain(own).unwrap_or_else(|| {
            let is_quoted = self.kind != K::END && own.len() <= LONGEST_QUOTED && !own.contains('\n');
            let found = if is_quoted { format!("`{own}`") } else { self.kind.describe().into() };
            format!("expected {what}, found {found}")
        })
    }
}

/// The kinds of token of one language, with its lexer. [`token_kinds!`](crate::token_kinds) helps to write one.
pub trait Lexicon: Copy + PartialEq + 'static {
    /// The kind of the empty token at the end of the text.
    const END: Self;

    /// The first token at or after `offset`. Text that is no token gives a kind that no rule accepts. Only the
    /// token at the end may be empty.
    fn lex(text: &str, offset: usize) -> Token<Self>;

    /// Like [`lex`](Self::lex), for a language whose variants cut some text differently; see
    /// [`Reader::with_variant`](super::Reader::with_variant). The first token of a text, and
    /// [`second`](super::TokenStream::second), still come from `lex`.
    #[inline]
    fn lex_variant(text: &str, offset: usize, _variant: u8) -> Token<Self> {
        Self::lex(text, offset)
    }

    /// What follows "expected" in a message.
    fn describe(self) -> &'static str;

    /// What is wrong with `text`, if this is the kind for text that is no token.
    fn explain(self, _text: &str) -> Option<String> {
        None
    }

    /// All tokens of `text`, without the one at the end.
    fn tokenize(text: &str) -> impl Iterator<Item = Token<Self>> {
        std::iter::successors(Some(Self::lex(text, 0)), |token| Some(Self::lex(text, token.end as usize)))
            .take_while(|token| token.kind != Self::END)
    }
}
