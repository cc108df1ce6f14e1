//! Text in quotes, and the fields of `@@DWARF`.
//!
//! The IR holds a string as PTX spells it, backslashes included, but for the characters that PTX cannot
//! hold: `ptxas` takes only ASCII, so compilers write these as octal escapes.

use std::fmt::Write;

use crate::lexer;
use crate::number::Number;

/// A backslash that would otherwise escape the one of an octal escape.
const OCTAL_BACKSLASH: &str = r"\134";

fn needs_escape(character: char) -> bool {
    !character.is_ascii() || character.is_ascii_control() && !matches!(character, '\t' | '\n')
}

/// Writes `text` in quotes.
pub(crate) fn write_quoted(out: &mut String, text: &str) {
    out.push('"');
    let mut is_after_backslash = false;
    for character in text.chars() {
        if needs_escape(character) {
            if is_after_backslash {
                out.pop();
                out.push_str(OCTAL_BACKSLASH);
            }
            for byte in character.encode_utf8(&mut [0; 4]).bytes() {
                // Writing to a `String` cannot fail.
                _ = write!(out, "\\{byte:03o}");
            }
        } else {
            out.push(character);
        }
        is_after_backslash = character == '\\' && !is_after_backslash;
    }
    out.push('"');
}

/// The character whose escapes `text` starts with, if it is one that needs them, and the rest.
fn escaped_character(text: &str) -> Option<(char, &str)> {
    let mut bytes = Vec::new();
    let mut rest = text;
    while bytes.len() < char::MAX.len_utf8() {
        let (digits, after) = rest.strip_prefix('\\')?.split_at_checked(3)?;
        bytes.push(u8::from_str_radix(digits, 8).ok().filter(|_| !digits.starts_with('+'))?);
        rest = after;
        if let Ok(whole) = std::str::from_utf8(&bytes) {
            return whole
                .chars()
                .next()
                .filter(|&character| needs_escape(character))
                .map(|character| (character, rest));
        }
    }
    None
}

/// What stands between the quotes, as the IR holds it.
pub(crate) fn read_quoted(mut text: &str) -> String {
    let mut read = String::new();
    while let Some(backslash) = text.find('\\') {
        read.push_str(&text[..backslash]);
        text = &text[backslash..];
        if let Some((character, rest)) = escaped_character(text) {
            read.push(character);
            text = rest;
        } else if let Some(rest) = text.strip_prefix(OCTAL_BACKSLASH).filter(|rest| escaped_character(rest).is_some()) {
            read.push('\\');
            text = rest;
        } else {
            let length = if text.starts_with(r"\\") { 2 } else { 1 };
            read.push_str(&text[..length]);
            text = &text[length..];
        }
    }
    read + text
}

/// Whether `word` can be the directive of a `@@DWARF` line, such as `.4byte`.
pub(crate) fn is_dwarf_directive(word: &str) -> bool {
    lexer::is_dotted(word)
}

/// Whether `text` can stand without quotes in such a line: a name, `@progbits`, or a sum such as `end - start`.
pub(crate) fn is_dwarf_word(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_$%.@+- ".contains(&byte);
    let is_integer = Number::parse(text).is_ok_and(|number| number.as_integer().is_some());
    !text.is_empty() && text.trim() == text && text.bytes().all(is_allowed) && !is_integer
}
