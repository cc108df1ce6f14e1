//! The tokens of a directive, once its comments and continuations are gone.

use ir_parse::frontend::{Lexicon, Token};

ir_parse::token_kinds! {
    /// The kinds of token in a directive. With [`Report::with_tokens`](ir_parse::Report::with_tokens),
    /// they let a report mark whole tokens.
    pub enum TokenKind as opaque;
    markers { End = "the end of the directive", Error = "text that is no token" }
    identifiers { Word = "a name" }
    literals { Number = "a number", String = "a string" }
    punctuation {
        Comma = ",", Colon = ":", Scope = "::", Semicolon = ";", Dot = ".", Arrow = "->",
        LParen = "(", RParen = ")", LSquare = "[", RSquare = "]", LBrace = "{", RBrace = "}",
    }
    operators {
        Plus = "+", Minus = "-", Star = "*", Slash = "/", Percent = "%", Tilde = "~", Bang = "!", Question = "?",
        Ampersand = "&", Bar = "|", Caret = "^", Less = "<", Greater = ">", Equal = "=",
        Increment = "++", Decrement = "--", Slashes = "//", SlashStar = "/*",
    }
    keywords {}
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

pub(crate) fn word_length(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|&&byte| is_word_byte(byte)).count()
}

/// The length of a number, which may have C++'s separators.
pub(crate) fn number_length(bytes: &[u8]) -> usize {
    let mut length = word_length(bytes);
    while matches!(bytes[length..], [b'\'', next, ..] if next.is_ascii_hexdigit()) {
        length += 1 + word_length(&bytes[length + 1..]);
    }
    length
}

/// The length of the string that `bytes` starts with, or as an error that of the line which leaves it open.
pub(crate) fn string_length(bytes: &[u8]) -> Result<usize, usize> {
    let mut is_escaped = false;
    for (index, &byte) in bytes.iter().enumerate().skip(1) {
        match byte {
            b'\n' | b'\r' => return Err(index),
            _ if byte == bytes[0] && !is_escaped => return Ok(index + 1),
            _ => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    Err(bytes.len())
}

/// The variant of the lexer for Fortran.
pub(super) const FORTRAN: u8 = 1;

impl Lexicon for TokenKind {
    const END: Self = Self::End;

    fn lex(text: &str, offset: usize) -> Token<Self> {
        let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t' | 0x0B | 0x0C);
        let start = offset + text.as_bytes()[offset..].iter().take_while(is_blank).count();
        let rest = &text.as_bytes()[start..];
        let (kind, length) = match rest.first() {
            None => (Self::End, 0),
            Some(b'0'..=b'9') => (Self::Number, number_length(rest)),
            Some(&byte) if is_word_byte(byte) => (Self::Word, word_length(rest)),
            Some(b'"' | b'\'') => string_length(rest).map_or_else(|n| (Self::Error, n), |n| (Self::String, n)),
            Some(_) => Self::punctuation(rest).unwrap_or((Self::Error, 1)),
        };
        Token { kind, start: start as u32, end: (start + length) as u32 }
    }

    fn lex_variant(text: &str, offset: usize, variant: u8) -> Token<Self> {
        let token = Self::lex(text, offset);
        let (kind, length) = match &text.as_bytes()[token.start as usize..] {
            _ if variant != FORTRAN => return token,
            // `a(::2)` has two colons.
            [b':', ..] => (Self::Colon, 1),
            // A backslash escapes nothing.
            [quote @ (b'"' | b'\''), after @ ..] => match after.iter().position(|byte| byte == quote) {
                Some(end) if !after[..end].iter().any(|byte| matches!(byte, b'\n' | b'\r')) => (Self::String, end + 2),
                _ => return token,
            },
            _ => return token,
        };
        Token { kind, start: token.start, end: token.start + length as u32 }
    }

    fn describe(self) -> &'static str {
        self.description()
    }

    fn explain(self, text: &str) -> Option<String> {
        (self == Self::Error).then(|| match text.as_bytes().first() {
            Some(b'"' | b'\'') => "this string is not closed".into(),
            _ => format!("`{}` has no meaning in a directive", text.escape_debug()),
        })
    }
}
