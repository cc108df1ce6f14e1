//! From text to tokens, one at a time and from any offset.

pub(crate) use ir_core::internal::unescape;

use crate::TokenKind;
use crate::frontend::{Lexicon, Token};

const SPACE: u8 = 1;
/// Continues a bare word or a symbol.
const WORD: u8 = 2;
/// Continues a name after `%`, `^`, `#` or `!`.
const SUFFIX: u8 = 4;
const DIGIT: u8 = 8;
const HEX: u8 = 16;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b' ' | b'\t' | b'\n' | b'\r' | 0 => SPACE,
            b'0'..=b'9' => WORD | SUFFIX | DIGIT | HEX,
            b'a'..=b'f' | b'A'..=b'F' => WORD | SUFFIX | HEX,
            b'g'..=b'z' | b'G'..=b'Z' | b'_' | b'$' | b'.' => WORD | SUFFIX,
            b'-' => SUFFIX,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// For each byte, the token that it is whatever follows.
static LONE_MARKS: [Option<TokenKind>; 256] = {
    let mut marks = [None; 256];
    let mut is_shared = [false; 256];
    // These also start a comment and a symbol.
    is_shared[b'/' as usize] = true;
    is_shared[b'@' as usize] = true;
    let mut rest = TokenKind::ALL;
    while let [kind, others @ ..] = rest {
        if let Some(spelling) = kind.spelling() {
            let first = spelling.as_bytes()[0] as usize;
            is_shared[first] |= spelling.len() > 1;
            marks[first] = if is_shared[first] { None } else { Some(*kind) };
        }
        rest = others;
    }
    marks
};

#[inline]
fn is(bytes: &[u8], offset: usize, class: u8) -> bool {
    bytes.get(offset).is_some_and(|&byte| CLASSES[usize::from(byte)] & class != 0)
}

#[inline]
fn skip(bytes: &[u8], mut offset: usize, class: u8) -> usize {
    // This takes one test of bounds for several bytes.
    while let Some(chunk) = bytes.get(offset..).and_then(<[u8]>::first_chunk::<8>) {
        if let Some(length) = chunk.iter().position(|&byte| CLASSES[usize::from(byte)] & class == 0) {
            return offset + length;
        }
        offset += chunk.len();
    }
    skip_near_end(bytes, offset, class)
}

#[cold]
fn skip_near_end(bytes: &[u8], mut offset: usize, class: u8) -> usize {
    while is(bytes, offset, class) {
        offset += 1;
    }
    offset
}

/// The first offset from `offset` on that is neither white space nor in a comment.
#[inline]
pub(crate) fn skip_trivia(bytes: &[u8], mut offset: usize) -> usize {
    loop {
        offset = skip(bytes, offset, SPACE);
        if bytes.get(offset) != Some(&b'/') || bytes.get(offset + 1) != Some(&b'/') {
            return offset;
        }
        offset = memchr::memchr2(b'\n', b'\r', &bytes[offset..]).map_or(bytes.len(), |length| offset + length);
    }
}

/// The end of the digits at `offset`.
#[inline]
pub(crate) fn skip_digits(bytes: &[u8], offset: usize) -> usize {
    skip(bytes, offset, DIGIT)
}

impl Lexicon for TokenKind {
    const END: Self = Self::Eof;

    #[inline]
    fn lex(text: &str, offset: usize) -> Token<Self> {
        let (kind, span) = next_token(text, offset);
        Token { kind, start: span as u32, end: (span >> 32) as u32 }
    }

    fn describe(self) -> &'static str {
        self.description()
    }

    fn explain(self, text: &str) -> Option<String> {
        (self == Self::Error).then(|| explain(text))
    }
}

/// The kind of the next token, and its end and start in one word. Those come back in registers, while a whole token
/// would go through memory, and stall the processor as it is read in other pieces than it was written in.
#[inline(never)]
fn next_token(text: &str, offset: usize) -> (TokenKind, u64) {
    let bytes = text.as_bytes();
    // One space or none, then a token, is by far the usual case. It calls nothing but in its last step, and so saves
    // no registers.
    let start = offset + usize::from(bytes.get(offset) == Some(&b' '));
    let Some(&first) = bytes.get(start) else { return any_token(text, start) };
    match LONE_MARKS[usize::from(first)] {
        Some(kind) => (kind, span(start, start + 1)),
        _ if first.is_ascii_alphabetic() => word(text, start),
        _ => any_token(text, start),
    }
}

#[inline]
fn span(start: usize, end: usize) -> u64 {
    (end as u64) << 32 | start as u64
}

#[inline(never)]
fn any_token(text: &str, offset: usize) -> (TokenKind, u64) {
    let bytes = text.as_bytes();
    let is_at_token = bytes.get(offset).is_some_and(|&byte| byte > b' ' && byte != b'/');
    let start = if is_at_token { offset } else { skip_trivia(bytes, offset) };
    let (kind, end) = match bytes.get(start) {
        None => (TokenKind::Eof, start),
        Some(b'%') => prefixed(bytes, start, TokenKind::PercentIdentifier),
        Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => return word(text, start),
        Some(b'0'..=b'9') => number(bytes, start),
        Some(b'"') => string(bytes, start, TokenKind::String),
        Some(b'^') => prefixed(bytes, start, TokenKind::CaretIdentifier),
        Some(b'!') => prefixed(bytes, start, TokenKind::ExclamationIdentifier),
        Some(b'#') if !bytes[start..].starts_with(b"#-}") => prefixed(bytes, start, TokenKind::HashIdentifier),
        Some(b'@') if bytes.get(start + 1) == Some(&b'"') => string(bytes, start + 1, TokenKind::AtIdentifier),
        Some(b'@') if bytes.get(start + 1).is_some_and(|&next| next.is_ascii_alphabetic() || next == b'_') => {
            (TokenKind::AtIdentifier, skip(bytes, start + 1, WORD))
        }
        Some(_) => match TokenKind::punctuation(&bytes[start..]) {
            Some((kind, length)) => (kind, start + length),
            None => (TokenKind::Error, start + text[start..].chars().next().map_or(1, char::len_utf8)),
        },
    };
    (kind, span(start, end))
}

#[inline(never)]
fn word(text: &str, start: usize) -> (TokenKind, u64) {
    let end = skip(text.as_bytes(), start + 1, WORD);
    let kind = match &text.as_bytes()[start..end] {
        [b'i', digits @ ..] | [b's' | b'u', b'i', digits @ ..]
            if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) =>
        {
            TokenKind::IntType
        }
        _ => TokenKind::keyword(&text[start..end]).unwrap_or(TokenKind::BareIdentifier),
    };
    (kind, span(start, end))
}

/// The end of the name after the sigil at `start`.
///
/// name = digit+ | suffix-character+
#[inline]
pub(crate) fn name_end(bytes: &[u8], start: usize) -> usize {
    skip(bytes, start + 1, if is(bytes, start + 1, DIGIT) { DIGIT } else { SUFFIX })
}

#[inline]
fn prefixed(bytes: &[u8], start: usize, kind: TokenKind) -> (TokenKind, usize) {
    let end = name_end(bytes, start);
    (if end > start + 1 { kind } else { TokenKind::Error }, end)
}

/// number = "0x" hex+ | digit+ ("." digit* ([eE] [+-]? digit+)?)?
#[inline]
fn number(bytes: &[u8], start: usize) -> (TokenKind, usize) {
    if bytes[start..].starts_with(b"0x") && is(bytes, start + 2, HEX) {
        return (TokenKind::Integer, skip(bytes, start + 2, HEX));
    }
    let point = skip_digits(bytes, start);
    if bytes.get(point) != Some(&b'.') {
        return (TokenKind::Integer, point);
    }
    let end = skip_digits(bytes, point + 1);
    let exponent = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
    let has_exponent = matches!(bytes.get(end), Some(b'e' | b'E')) && is(bytes, exponent, DIGIT);
    (TokenKind::FloatLiteral, if has_exponent { skip_digits(bytes, exponent) } else { end })
}

/// A faulty string gives an error token that ends at the fault: after the `\`, or at the line's end.
fn string(bytes: &[u8], quote: usize, kind: TokenKind) -> (TokenKind, usize) {
    let mut offset = quote + 1;
    while let Some(length) = memchr::memchr3(b'"', b'\\', b'\n', &bytes[offset..]) {
        offset += length;
        match (bytes[offset], bytes.get(offset + 1)) {
            (b'"', _) => return (kind, offset + 1),
            (b'\n', _) => return (TokenKind::Error, offset),
            (_, Some(b'"' | b'\\' | b'n' | b't')) => offset += 2,
            _ if is(bytes, offset + 1, HEX) && is(bytes, offset + 2, HEX) => offset += 3,
            _ => return (TokenKind::Error, offset + 1),
        }
    }
    (TokenKind::Error, bytes.len())
}

/// Why the text of an error token is no token.
pub(crate) fn explain(text: &str) -> String {
    const LOOKALIKES: [(&str, &str, &str); 7] = [
        ("\u{a0}\u{202f}\u{2007}", "a no-break space", "a plain space"),
        ("\u{201c}\u{201d}\u{201e}", "a curly quote", "`\"`"),
        ("\u{2018}\u{2019}", "a curly quote", "`\"`"),
        ("\u{2013}\u{2014}\u{2212}", "a dash", "`-`"),
        ("\u{d7}", "a multiplication sign", "`x`"),
        ("\u{2192}", "an arrow", "`->`"),
        ("\u{200b}\u{feff}", "an invisible character", "nothing"),
    ];
    let first = text.chars().next().unwrap_or_default();
    let code = format!("U+{:04X}", u32::from(first));
    match first {
        '"' | '@' if text.ends_with('\\') => {
            r#"unknown escape in this string; use `\\`, `\"`, `\n`, `\t` or two hex digits"#.into()
        }
        '"' | '@' => "this string is not closed on its line".into(),
        '%' | '^' | '#' | '!' => format!("`{first}` must be followed by a name"),
        _ if first.is_ascii_graphic() => format!("`{first}` has no meaning here"),
        _ => match LOOKALIKES.iter().find(|entry| entry.0.contains(first)) {
            Some((_, name, plain)) => format!("found {name} ({code}); write {plain} in its place"),
            None => format!("the character {code} may stand only in a string or a comment"),
        },
    }
}

/// The tokens of MLIR text. Shapes and the bodies of unknown types are not made of tokens, and come
/// out as whatever they resemble.
pub fn tokenize(text: &str) -> impl Iterator<Item = Token<TokenKind>> {
    tokens_from(text, 0)
}

pub(crate) fn tokens_from(text: &str, offset: usize) -> impl Iterator<Item = Token<TokenKind>> {
    std::iter::successors(Some(TokenKind::lex(text, offset)), |token| Some(TokenKind::lex(text, token.end as usize)))
        .take_while(|token| token.kind != TokenKind::Eof)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lexed(text: &str) -> Vec<(TokenKind, &str)> {
        tokenize(text).map(|token| (token.kind, &text[token.range()])).collect()
    }

    #[test]
    fn every_spelling_lexes_as_its_own_kind() {
        for &kind in TokenKind::ALL {
            if let Some(spelling) = kind.spelling() {
                assert_eq!(lexed(spelling), [(kind, spelling)]);
            }
        }
    }

    #[test]
    fn tokens_end_where_mlir_ends_them() {
        use TokenKind::*;
        assert_eq!(
            lexed("%0a %a-b#1"),
            [(PercentIdentifier, "%0"), (BareIdentifier, "a"), (PercentIdentifier, "%a-b"), (HashIdentifier, "#1")]
        );
        assert_eq!(
            lexed("0xg 1.e+ 2.5e-3"),
            [
                (Integer, "0"),
                (BareIdentifier, "xg"),
                (FloatLiteral, "1."),
                (BareIdentifier, "e"),
                (Plus, "+"),
                (FloatLiteral, "2.5e-3")
            ]
        );
        assert_eq!(
            lexed("si8 i8x // c\r@\"a b\""),
            [(IntType, "si8"), (BareIdentifier, "i8x"), (AtIdentifier, "@\"a b\"")]
        );
    }
}
