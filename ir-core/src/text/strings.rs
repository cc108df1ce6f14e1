//! Quoting, and its reverse.

use std::borrow::Cow;

/// Whether `bytes` can be written without quotes as a key or a symbol's name.
pub fn is_bare_identifier(bytes: &[u8]) -> bool {
    // Without an early end, the loop takes many bytes at a time.
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() | (byte == b'_') | (byte == b'$') | (byte == b'.');
    bytes.first().is_some_and(|&first| first.is_ascii_alphabetic() || first == b'_')
        && bytes.iter().fold(true, |is_word, &byte| is_word & is_in_word(byte))
}

/// Writes a string literal. Only printable ASCII stands for itself.
pub fn write_string(out: &mut String, bytes: &[u8]) {
    out.reserve(bytes.len() + 2);
    out.push('"');
    for &byte in bytes {
        match byte {
            b'\\' => out.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => out.push(byte.into()),
            _ => {
                out.push('\\');
                out.push_str(const_hex::Buffer::<1>::new().format_upper(&[byte]));
            }
        }
    }
    out.push('"');
}

/// The bytes that a string literal, with its quotes, stands for. A `\` that starts no escape stays.
#[inline]
pub fn unescape(literal: &str) -> Cow<'_, [u8]> {
    let mut rest = &literal.as_bytes()[1..literal.len() - 1];
    let mut bytes = Vec::new();
    while let Some(backslash) = memchr::memchr(b'\\', rest) {
        bytes.extend_from_slice(&rest[..backslash]);
        let digit = |index: usize| char::from(*rest.get(backslash + index)?).to_digit(16);
        let (byte, length) = match (rest.get(backslash + 1), digit(1).zip(digit(2))) {
            (Some(b'n'), _) => (b'\n', 2),
            (Some(b't'), _) => (b'\t', 2),
            (Some(&quoted @ (b'"' | b'\\')), _) => (quoted, 2),
            (_, Some((high, low))) => ((high << 4 | low) as u8, 3),
            _ => (b'\\', 1),
        };
        bytes.push(byte);
        rest = &rest[backslash + length..];
    }
    if bytes.is_empty() { Cow::Borrowed(rest) } else { Cow::Owned([&bytes, rest].concat()) }
}

/// The string literal that `text` starts with, with its quotes.
pub(crate) fn leading_literal(text: &str) -> Option<&str> {
    let mut is_escaped = false;
    let is_end = |byte: u8| {
        let was_escaped = is_escaped;
        is_escaped = byte == b'\\' && !was_escaped;
        byte == b'"' && !was_escaped
    };
    text.strip_prefix('"')?.bytes().position(is_end).map(|length| &text[..length + 2])
}

/// Writes a bare identifier if `bytes` is one, and a string literal otherwise.
pub fn write_name(out: &mut String, bytes: &[u8]) {
    match str::from_utf8(bytes) {
        Ok(word) if is_bare_identifier(bytes) => out.push_str(word),
        _ => write_string(out, bytes),
    }
}

/// Whether the `<` that starts `text` is closed only at its end, unlike in `<a> <b>`.
pub(super) fn is_one_group(text: &str) -> bool {
    let mut offset = 0;
    let mut depth = 0usize;
    while let Some(&byte) = text.as_bytes().get(offset) {
        match byte {
            b'<' => depth += 1,
            b'>' if text[..offset].ends_with('-') => {}
            b'>' if depth <= 1 => return offset + 1 == text.len(),
            b'>' => depth -= 1,
            b'"' => offset += leading_literal(&text[offset..]).map_or(text.len(), |literal| literal.len() - 1),
            _ => {}
        }
        offset += 1;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_become_bytes() {
        assert_eq!(&*unescape(r#""a\FF\n\\\"z\q""#), b"a\xFF\n\\\"z\\q");
    }

    #[test]
    fn a_literal_ends_at_the_first_quote_that_is_not_escaped() {
        assert_eq!(leading_literal(r#""a\"b\\" "c""#), Some(r#""a\"b\\""#));
        assert_eq!(leading_literal(r#""open\""#), None);
    }
}
