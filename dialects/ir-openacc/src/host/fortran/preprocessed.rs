//! What the preprocessor takes out of Fortran before the compiler sees it.

use crate::directive::lexer::{string_length, word_length};
use crate::host::Joined;
use crate::host::c::splice;

/// Whether `text` has a line for the preprocessor.
pub(super) fn needs_preprocessor(text: &str) -> bool {
    let is_known = |line: &str| {
        let rest = line.strip_prefix('#')?.trim_ascii_start();
        Some(matches!(&rest[..word_length(rest.as_bytes())], "if" | "ifdef" | "ifndef" | "define" | "include"))
    };
    text.lines().any(|line| is_known(line) == Some(true))
}

/// Joins the lines that end in a backslash, and removes C's comments, which leave no blank here. The
/// preprocessor knows quotes, but not Fortran's own comments.
pub(super) fn without_c_comments(text: &str) -> Joined {
    let spliced = splice(text);
    let bytes = spliced.as_str().as_bytes();
    let mut kept = Joined::default();
    let mut piece = 0;
    let mut position = 0;
    while let Some(skipped) = memchr::memchr3(b'/', b'"', b'\'', &bytes[position..]) {
        position += skipped;
        match bytes[position..] {
            [b'/', b'*', ref rest @ ..] => {
                // A comment that is never closed shows that the file is not preprocessed after all.
                let Some(inside) = memchr::memmem::find(rest, b"*/") else { break };
                kept.push_from(&spliced, piece..position);
                position += inside + "/**/".len();
                piece = position;
            }
            [b'/', ..] => position += 1,
            _ => position += string_length(&bytes[position..]).unwrap_or_else(|line| line),
        }
    }
    kept.push_from(&spliced, piece..bytes.len());
    kept
}
