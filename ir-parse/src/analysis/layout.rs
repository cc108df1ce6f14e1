//! The tokens of a text, and what their layout says where the grammar has not read them.

use std::ops::Range;

use crate::TokenKind as T;
use crate::frontend::Lexicon;
use crate::grammar::starts_type;

pub(super) type Token = crate::frontend::Token<T>;

/// The tokens of `text`, in whose `bodies` there are no comments, values or blocks. Sorts those.
pub(super) fn tokens(text: &str, bodies: &mut [Range<u32>]) -> Vec<Token> {
    bodies.sort_unstable_by_key(|body| body.start);
    let mut bodies = bodies.iter().peekable();
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let mut offset = 0;
    loop {
        let mut token = T::lex(text, offset as usize);
        while bodies.next_if(|body| body.end <= offset).is_some() {}
        if let Some(body) = bodies.peek().filter(|body| body.start < offset) {
            token = token_in_body(&text[..body.end as usize], offset);
        }
        if token.kind == T::Eof {
            return tokens;
        }
        tokens.push(token);
        offset = token.end;
    }
}

/// `text` ends with the body.
fn token_in_body(text: &str, offset: u32) -> Token {
    let rest = text[offset as usize..].trim_start_matches([' ', '\t', '\n', '\r', '\0']);
    let start = (text.len() - rest.len()) as u32;
    match rest.as_bytes().first() {
        Some(b'/') => Token { kind: T::Slash, start, end: start + 1 },
        Some(b'%' | b'^') => Token { kind: T::Error, start, end: start + 1 },
        _ => T::lex(text, start as usize),
    }
}

/// A text with its tokens, which the methods take by number.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
}

impl<'a> Layout<'a> {
    pub fn kind(self, at: usize) -> T {
        self.tokens.get(at).map_or(T::Eof, |token| token.kind)
    }

    /// The kind of the token that stands `distance` before.
    pub fn kind_before(self, at: usize, distance: usize) -> T {
        at.checked_sub(distance).map_or(T::Eof, |earlier| self.kind(earlier))
    }

    pub fn spelling(self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| &self.text[token.range()])
    }

    /// Whether the next token is a `kind`, with no blank before it.
    pub fn is_glued_to(self, at: usize, kind: T) -> bool {
        self.kind(at + 1) == kind && self.tokens[at + 1].start == self.tokens[at].end
    }

    /// How far it is set in, if it is the first of its line.
    pub fn indentation(self, at: usize) -> Option<usize> {
        let start = self.tokens.get(at)?.start as usize;
        let Some(before) = at.checked_sub(1) else { return Some(0) };
        self.text[self.tokens[before].end as usize..start].bytes().rev().position(|byte| matches!(byte, b'\n' | b'\r'))
    }

    pub fn starts_line(self, at: usize) -> bool {
        self.indentation(at).is_some()
    }

    /// Whether it is `#name` or `!name`, and neither of a dialect nor the number of a result.
    pub fn is_alias(self, at: usize) -> bool {
        matches!(self.kind(at), T::HashIdentifier | T::ExclamationIdentifier)
            && !self.spelling(at).contains('.')
            && !self.is_glued_to(at, T::Less)
            && (self.result_number(at).is_none() || self.kind(at + 1) == T::Equal)
    }

    /// What it says, if it is the `#1` of a `%name#1`.
    pub fn result_number(self, at: usize) -> Option<usize> {
        if self.kind(at) != T::HashIdentifier || self.kind_before(at, 1) != T::PercentIdentifier {
            return None;
        }
        self.spelling(at)[1..].parse().ok()
    }

    /// For `%a, %b:2 =` from `first` on, the token after that. With `is_one_line`, they must share a line.
    pub fn after_results(self, first: usize, is_one_line: bool) -> Option<usize> {
        let mut at = first;
        while self.kind(at) == T::PercentIdentifier && !(is_one_line && at > first && self.starts_line(at)) {
            at += if self.kind(at + 1) == T::Colon && self.kind(at + 2) == T::Integer { 3 } else { 1 };
            match self.kind(at) {
                T::Comma => at += 1,
                T::Equal => return Some(at + 1),
                _ => return None,
            }
        }
        None
    }

    pub fn could_name_op(self, at: usize) -> bool {
        self.kind(at) == T::String || self.kind(at).is_word()
    }

    /// Whether it looks like the start of a statement. A bare word does if it `may_be_bare`.
    pub fn looks_like_statement(self, at: usize, may_be_bare: bool) -> bool {
        let next = self.kind(at + 1);
        match self.kind(at) {
            T::PercentIdentifier => self
                .after_results(at, true)
                .is_some_and(|name| self.could_name_op(name) || self.starts_line(name) || self.kind(name) == T::Eof),
            T::CaretIdentifier => matches!(next, T::Colon | T::LParen),
            T::HashIdentifier | T::ExclamationIdentifier => next == T::Equal,
            T::String => next == T::LParen,
            T::FileMetadataBegin => true,
            T::KwElse | T::KwAttributes | T::KwLoc => false,
            _ if matches!(next, T::Equal | T::Comma) => false,
            kind => kind.is_word() && !starts_type(kind) && (may_be_bare || self.spelling(at).contains('.')),
        }
    }
}
