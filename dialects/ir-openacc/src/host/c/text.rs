//! What C takes out of its text, or treats as one piece: continuations, comments, attributes, strings and numbers.

use std::ops::Range;

use crate::directive::lexer::{is_word_byte, number_length, string_length, word_length};
use crate::host::Joined;

/// Removes each backslash that ends a line, with the line break.
pub(in crate::host) fn splice(source: &str) -> Joined {
    let mut spliced = Joined::default();
    let mut start = 0;
    for backslash in memchr::memchr_iter(b'\\', source.as_bytes()) {
        if let Some(rest) = source[backslash + 1..].trim_start_matches([' ', '\t']).strip_prefix('\n') {
            spliced.push(&source[start..backslash], start);
            start = source.len() - rest.len();
        }
    }
    spliced.push(&source[start..], start);
    spliced
}

pub(super) fn comment_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'/', b'/', ..] => Some(memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())),
        [b'/', b'*', rest @ ..] => Some(memchr::memmem::find(rest, b"*/").map_or(bytes.len(), |end| end + 4)),
        _ => None,
    }
}

/// The length of an attribute such as `[[likely]]`, if it is on one line.
pub(super) fn attribute_length(bytes: &[u8]) -> Option<usize> {
    const LONGEST: usize = 256;
    let inside = bytes.strip_prefix(b"[[")?;
    let end = inside.iter().take(LONGEST).position(|byte| matches!(byte, b']' | b'[' | b'\n'))?;
    inside[end..].starts_with(b"]]").then_some(end + 4)
}

/// The length of `"delimiter( … )delimiter"`.
fn raw_string_length(bytes: &[u8]) -> Option<usize> {
    const LONGEST_OPENER: usize = 18;
    let paren = bytes.iter().take(LONGEST_OPENER).position(|&byte| byte == b'(')?;
    let closer = [b")", &bytes[1..paren], b"\""].concat();
    Some(memchr::memmem::find(bytes, &closer).map_or(bytes.len(), |end| end + closer.len()))
}

/// The length of a name, number, string or other character. A quote that stays open,
/// as in the prose under `#if 0`, takes the rest of its line.
pub(super) fn token_length(bytes: &[u8]) -> usize {
    match bytes[0] {
        b'"' | b'\'' => string_length(bytes).unwrap_or_else(|line| line),
        b'0'..=b'9' => number_length(bytes),
        byte if is_word_byte(byte) => {
            let (word, rest) = bytes.split_at(word_length(bytes));
            let is_raw = matches!(word, b"R" | b"LR" | b"uR" | b"UR" | b"u8R") && rest.first() == Some(&b'"');
            let is_prefix = matches!(word, b"L" | b"u" | b"U" | b"u8") && rest.first() == Some(&b'"');
            let string = if is_raw { raw_string_length(rest) } else { is_prefix.then(|| token_length(rest)) };
            word.len() + string.unwrap_or(0)
        }
        _ => 1,
    }
}

/// The text that the operand of `_Pragma` stands for, if `range` is a string of any kind.
pub(super) fn destringized(source: &Joined, range: Range<usize>) -> Option<Joined> {
    let (prefix, rest) = source.as_str()[range.clone()].split_once('"')?;
    let inside = rest.strip_suffix('"')?;
    let start = range.start + prefix.len() + 1;
    let mut plain = Joined::default();
    if prefix.ends_with('R') {
        let delimiter = inside.find('(')? + 1;
        plain.push_from(source, start + delimiter..start + inside.len().checked_sub(delimiter)?.max(delimiter));
        return Some(plain);
    }
    let mut piece = 0;
    let mut position = 0;
    while position < inside.len() {
        if matches!(inside.as_bytes()[position..], [b'\\', b'\\' | b'"', ..]) {
            plain.push_from(source, start + piece..start + position);
            position += 1;
            piece = position;
        }
        position += 1;
    }
    plain.push_from(source, start + piece..start + inside.len());
    Some(plain)
}

/// The line from `start` on with a blank for each comment, and where it ends.
pub(super) fn line_without_comments(source: &Joined, start: usize) -> (Joined, usize) {
    let bytes = source.as_str().as_bytes();
    let mut line = Joined::default();
    let mut piece = start;
    let mut position = start;
    while bytes.get(position).is_some_and(|&byte| byte != b'\n') {
        if let Some(length) = comment_length(&bytes[position..]) {
            line.push_from(source, piece..position);
            line.push(" ", source.origin(position));
            position += length;
            piece = position;
        } else {
            position += token_length(&bytes[position..]);
        }
    }
    line.push_from(source, piece..position);
    (line, position)
}
