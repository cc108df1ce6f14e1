//! PTX's tokens.

use ir_parse::frontend::{Lexicon, Token};

ir_parse::token_kinds! {
    /// The kinds of token of PTX. With [`Report::with_tokens`](ir_parse::Report::with_tokens), they
    /// let a report mark whole tokens.
    pub enum TokenKind as opaque;
    markers { End = "the end of the file", Error = "text that is no token" }
    identifiers { Word = "a name", DotWord = "a word that starts with a dot" }
    literals { Number = "a number", String = "a string" }
    punctuation {
        Comma = ",", Semicolon = ";", Colon = ":", Equal = "=", At = "@", Ellipsis = "...", Dwarf = "@@DWARF",
        LParen = "(", RParen = ")", LSquare = "[", RSquare = "]", LBrace = "{", RBrace = "}",
    }
    operators {
        Plus = "+", Minus = "-", Star = "*", Slash = "/", Percent = "%", Tilde = "~", Bang = "!", Question = "?",
        Ampersand = "&", Bar = "|", Caret = "^", AndAnd = "&&", OrOr = "||", ShiftLeft = "<<", ShiftRight = ">>",
        Less = "<", Greater = ">", LessEqual = "<=", GreaterEqual = ">=", EqualEqual = "==", NotEqual = "!=",
    }
    keywords {}
}

impl Lexicon for TokenKind {
    const END: Self = Self::End;

    #[inline]
    fn lex(text: &str, offset: usize) -> Token<Self> {
        let bytes = text.as_bytes();
        let mut start = offset;
        while let Some(b' ' | b'\t' | b'\n') = bytes.get(start) {
            start += 1;
        }
        // Most tokens are one of these.
        let (kind, length) = match bytes[start..] {
            [b',', ..] => (Self::Comma, 1),
            [b';', ..] => (Self::Semicolon, 1),
            [b'%' | b'a'..=b'z', second, ..] if is_word_byte(second) => {
                (Self::Word, word_end(bytes, start + 2) - start)
            }
            _ => return any_token(bytes, start),
        };
        Token { kind, start: start as u32, end: (start + length) as u32 }
    }

    fn describe(self) -> &'static str {
        self.description()
    }

    fn explain(self, text: &str) -> Option<String> {
        (self == Self::Error).then(|| match text.as_bytes().first() {
            Some(b'"') => "this string is not closed on its line".into(),
            Some(b'/') => "this comment is not closed".into(),
            Some(b'#') => "this is for the C preprocessor, which must be run first".into(),
            _ => format!("`{text}` has no meaning in PTX"),
        })
    }
}

#[inline(never)]
fn any_token(bytes: &[u8], offset: usize) -> Token<TokenKind> {
    let start = skip_trivia(bytes, offset);
    let (kind, length) = first_token(&bytes[start..]);
    Token { kind, start: start as u32, end: (start + length) as u32 }
}

#[inline]
fn is_word_byte(byte: u8) -> bool {
    static IS_WORD: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < 128u8 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    IS_WORD[usize::from(byte)]
}

#[inline]
fn word_end(bytes: &[u8], mut end: usize) -> usize {
    while bytes.get(end).is_some_and(|&byte| is_word_byte(byte)) {
        end += 1;
    }
    end
}

fn line_end(bytes: &[u8], start: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[start..]).map_or(bytes.len(), |length| start + length)
}

#[inline]
fn skip_trivia(bytes: &[u8], mut at: usize) -> usize {
    loop {
        at = match bytes[at..] {
            // PTX that was cut out of a program ends in a NUL.
            [b' ' | b'\t'..=b'\r' | 0, ..] => at + 1,
            [b'/', b'/', ..] => line_end(bytes, at),
            [b'/', b'*', ..] => match memchr::memmem::find(&bytes[at + 2..], b"*/") {
                Some(length) => at + length + 4,
                None => return at,
            },
            // What the preprocessor leaves behind.
            [b'#', b' ', b'0'..=b'9', ..] | [b'#', b'l', b'i', b'n', b'e', ..] => line_end(bytes, at),
            _ => return at,
        }
    }
}

#[inline]
fn first_token(bytes: &[u8]) -> (TokenKind, usize) {
    match *bytes {
        [] => (TokenKind::End, 0),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', ..] => (TokenKind::Word, word_end(bytes, 1)),
        [b'%', second, ..] if is_word_byte(second) => (TokenKind::Word, word_end(bytes, 2)),
        [b'0'..=b'9', ..] => (TokenKind::Number, number_length(bytes)),
        [b'.', second, ..] if is_word_byte(second) => {
            // `.5` and `.5e3` are numbers, but `.2d` is not.
            let length = dot_word_length(bytes);
            let is_number = bytes[1..length].iter().all(|byte| matches!(byte, b'0'..=b'9' | b'e' | b'E'));
            if is_number && second.is_ascii_digit() {
                (TokenKind::Number, number_length(bytes))
            } else {
                (TokenKind::DotWord, length)
            }
        }
        [b'"', ..] => match memchr::memchr2(b'"', b'\n', &bytes[1..]) {
            Some(length) if bytes[length + 1] == b'"' => (TokenKind::String, length + 2),
            _ => (TokenKind::Error, line_end(bytes, 0)),
        },
        [b'/', b'*', ..] => (TokenKind::Error, bytes.len()),
        [first, ..] => {
            TokenKind::punctuation(bytes).unwrap_or((TokenKind::Error, first.leading_ones().max(1) as usize))
        }
    }
}

/// The length of the number that `bytes` start with, which takes in any letters after it.
pub(crate) fn number_length(bytes: &[u8]) -> usize {
    let mut end = word_end(bytes, 0);
    if matches!(bytes, [b'0', b'x' | b'X' | b'f' | b'F' | b'd' | b'D', ..]) {
        return end;
    }
    if bytes.get(end) == Some(&b'.') {
        end = word_end(bytes, end + 1);
    }
    match bytes[end.saturating_sub(1)..] {
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => word_end(bytes, end + 1),
        _ => end,
    }
}

/// The length of the `.word`, `.word::word` or `.const[2]` that `bytes` start with, or 0.
#[inline]
pub(crate) fn dot_word_length(bytes: &[u8]) -> usize {
    if !matches!(*bytes, [b'.', second, ..] if is_word_byte(second)) {
        return 0;
    }
    let mut end = word_end(bytes, 2);
    let mut is_qualified = false;
    loop {
        end = match bytes[end..] {
            [b':', b':', next, ..] if is_word_byte(next) => word_end(bytes, end + 2),
            [b':', b'0'..=b'9', ..] if is_qualified => word_end(bytes, end + 1),
            [b'[', b'0'..=b'9', b']', ..] if &bytes[..end] == b".const" => return end + 3,
            [b'[', b'1', b'0', b']', ..] if &bytes[..end] == b".const" => return end + 4,
            _ => return end,
        };
        is_qualified = true;
    }
}

/// The length of the run of such words that `bytes` start with.
#[inline]
pub(crate) fn dot_words_length(bytes: &[u8]) -> usize {
    let mut end = 0;
    while let length @ 1.. = dot_word_length(&bytes[end..]) {
        end += length;
    }
    end
}

/// Whether `text` is one name.
pub(crate) fn is_name(text: &str) -> bool {
    first_token(text.as_bytes()) == (TokenKind::Word, text.len())
}

/// Whether `text` is one word that starts with a dot, or several.
pub(crate) fn is_dotted(text: &str) -> bool {
    !text.is_empty() && dot_words_length(text.as_bytes()) == text.len()
}
