//! TableGen's tokens.

use ir_parse::frontend::{Lexicon, Token};

ir_parse::token_kinds! {
    /// The kinds of token of TableGen. With [`Report::with_tokens`](ir_parse::Report::with_tokens), they
    /// let a report mark whole tokens.
    pub enum TokenKind as opaque;
    markers { End = "the end of the file", Error = "text that is no token" }
    identifiers { Identifier = "a name", DollarName = "a name that starts with `$`", Bang = "an operator" }
    literals { Integer = "an integer", StringLiteral = "a string", CodeLiteral = "a block of code" }
    punctuation {
        LParen = "(", RParen = ")", LSquare = "[", RSquare = "]", LBrace = "{", RBrace = "}", Less = "<",
        Greater = ">", Colon = ":", Semicolon = ";", Comma = ",", Equal = "=", Question = "?",
    }
    operators { Paste = "#", Dot = ".", Ellipsis = "...", Minus = "-" }
    keywords {
        Assert = "assert", Bit = "bit", Bits = "bits", Class = "class", Code = "code", Dag = "dag", Def = "def",
        Defm = "defm", Defset = "defset", Deftype = "deftype", Defvar = "defvar", Dump = "dump", Else = "else",
        False = "false", Field = "field", Foreach = "foreach", If = "if", In = "in", Include = "include",
        Int = "int", Let = "let", List = "list", Multiclass = "multiclass", String = "string", Then = "then",
        True = "true",
    }
}

#[inline]
pub(super) fn is_word_start(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

#[inline]
pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Where the run of `belongs` bytes from `start` ends.
#[inline]
pub(super) fn run_end(bytes: &[u8], start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    bytes[start..].iter().position(|&byte| !belongs(byte)).map_or(bytes.len(), |length| start + length)
}

#[inline]
pub(super) fn line_end(bytes: &[u8], start: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[start..]).map_or(bytes.len(), |length| start + length)
}

/// Where the `/*` comment at `start` ends. Such comments nest.
pub(super) fn block_comment_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 2;
    let mut depth = 1usize;
    while depth > 0 {
        at += memchr::memchr2(b'*', b'/', &bytes[at..])?;
        match bytes[at..] {
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            _ => at += 1,
        }
    }
    Some(at)
}

/// Where the `[{` at `start` is closed.
pub(super) fn code_end(bytes: &[u8], start: usize) -> Option<usize> {
    let body = &bytes[start + 2..];
    memchr::memchr_iter(b']', body).find(|&at| at > 0 && body[at - 1] == b'}').map(|at| start + at + 3)
}

/// Where the string at `start` ends, or as an error where its line does.
pub(super) fn string_end(bytes: &[u8], start: usize) -> Result<usize, usize> {
    let mut at = start + 1;
    loop {
        at += memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..]).ok_or(bytes.len())?;
        match bytes[at..] {
            [b'"', ..] => return Ok(at + 1),
            [b'\\', b'"' | b'\\', ..] => at += 2,
            [b'\\', ..] => at += 1,
            _ => return Err(at),
        }
    }
}

#[inline]
fn skip_trivia(bytes: &[u8], mut at: usize) -> usize {
    loop {
        at = run_end(bytes, at, |byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'));
        at = match bytes[at..] {
            [b'/', b'/', ..] => line_end(bytes, at),
            [b'/', b'*', ..] => block_comment_end(bytes, at).unwrap_or(bytes.len()),
            _ => return at,
        };
    }
}

/// A number, or a name such as `4x` or `64_t`.
fn after_digit(bytes: &[u8], start: usize) -> (TokenKind, usize) {
    let end = run_end(bytes, start, |byte| byte.is_ascii_digit());
    let is_lone_zero = &bytes[start..end] == b"0";
    let digits = |belongs: fn(u8) -> bool| if is_lone_zero { run_end(bytes, end + 1, belongs) } else { end };
    match bytes[end..] {
        [b'x', digit, ..] if digit.is_ascii_hexdigit() => (TokenKind::Integer, digits(|byte| byte.is_ascii_hexdigit())),
        [b'b', b'0' | b'1', ..] => (TokenKind::Integer, digits(|byte| matches!(byte, b'0' | b'1'))),
        [letter, ..] if is_word_start(letter) => (TokenKind::Identifier, run_end(bytes, end, is_word_byte)),
        _ => (TokenKind::Integer, end),
    }
}

impl Lexicon for TokenKind {
    const END: Self = Self::End;

    fn lex(text: &str, offset: usize) -> Token<Self> {
        let bytes = text.as_bytes();
        let start = skip_trivia(bytes, offset);
        let (kind, end) = match bytes[start..] {
            [] => (Self::End, start),
            [first, ..] if is_word_start(first) => {
                let end = run_end(bytes, start, is_word_byte);
                (Self::keyword(&text[start..end]).unwrap_or(Self::Identifier), end)
            }
            [b'0'..=b'9', ..] => after_digit(bytes, start),
            [b'+' | b'-', b'0'..=b'9', ..] => (Self::Integer, run_end(bytes, start + 1, |byte| byte.is_ascii_digit())),
            [b'"', ..] => match string_end(bytes, start) {
                Ok(end) => (Self::StringLiteral, end),
                Err(end) => (Self::Error, end),
            },
            [b'[', b'{', ..] => (Self::CodeLiteral, code_end(bytes, start).unwrap_or(bytes.len())),
            [b'$', first, ..] if is_word_start(first) => (Self::DollarName, run_end(bytes, start + 1, is_word_byte)),
            [b'!', first, ..] if first.is_ascii_alphabetic() => {
                (Self::Bang, run_end(bytes, start + 1, |byte| byte.is_ascii_alphabetic()))
            }
            _ => match Self::punctuation(&bytes[start..]) {
                Some((kind, length)) => (kind, start + length),
                None => (Self::Error, text.ceil_char_boundary(start + 1)),
            },
        };
        Token { kind, start: start as u32, end: end as u32 }
    }

    fn describe(self) -> &'static str {
        self.description()
    }

    fn explain(self, text: &str) -> Option<String> {
        (self == Self::Error && text.starts_with('"')).then(|| "this string is not closed on its line".into())
    }
}
