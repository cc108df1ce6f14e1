//! What a production does with its input.

use chumsky::input::InputRef;

use super::{Extra, Lexicon, Session, Stop, Token, Tokens};

mod sealed {
    pub trait Sealed {}
}

impl<'s, K: Lexicon, S: Session<'s, Kind = K>> sealed::Sealed for InputRef<'s, '_, Tokens<'s, K>, Extra<S>> {}

/// Looking at the tokens of an [`Input`](super::Input), and taking them.
pub trait TokenStream<'s, K>: sealed::Sealed {
    /// The next token, which stays.
    fn upcoming(&self) -> Token<K>;
    /// The token after the next.
    fn second(&mut self) -> Token<K>;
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
    fn second(&mut self) -> Token<K> {
        let end = self.upcoming().end;
        K::lex(self.state().text(), end as usize)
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
        self.state().jump().request(offset);
        self.skip();
    }
}
