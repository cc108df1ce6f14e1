//! Text to parse, and places in it.

mod parts;

use std::borrow::Cow;
use std::fmt::Write;

use encoding_rs::UTF_8;
use ir_core::{Diagnostic, Location};

const MARK: &str = "\u{feff}";
const BYTECODE_MAGIC: &[u8] = b"ML\xEFR";

/// A named text.
///
/// ```
/// let source = ir_parse::Source::new("two.mlir", "module {}\n// -----\nmodule {}\n");
/// assert_eq!(source.split("// -----").len(), 2);
/// ```
#[derive(Clone, Debug)]
pub struct Source<'a> {
    name: Cow<'a, str>,
    text: Cow<'a, str>,
    first_line: u32,
    /// Where the escapes stand that were put in for bytes that are not UTF-8.
    escapes: Vec<usize>,
}

impl<'a> Source<'a> {
    /// The most bytes that a text may have.
    pub const MAX_LEN: usize = u32::MAX as usize - 16;

    /// A text whose locations name the file `name`. A byte-order mark at its start is left out.
    pub fn new(name: impl Into<Cow<'a, str>>, text: impl Into<Cow<'a, str>>) -> Self {
        let text = match text.into() {
            Cow::Borrowed(text) => text.strip_prefix(MARK).unwrap_or(text).into(),
            Cow::Owned(mut text) if text.starts_with(MARK) => {
                text.drain(..MARK.len());
                text.into()
            }
            owned => owned,
        };
        Self { name: name.into(), text, first_line: 1, escapes: Vec::new() }
    }

    /// A text from the bytes of a file: UTF-8, or UTF-16 with a byte-order mark. A byte that is not
    /// UTF-8 is read as its `\XX` escape, so it keeps its value in a string and is harmless in a comment.
    ///
    /// # Errors
    /// If the bytes are MLIR bytecode, or broken UTF-16.
    pub fn from_bytes(name: impl Into<Cow<'a, str>>, bytes: Vec<u8>) -> Result<Self, Diagnostic> {
        let name = name.into();
        let refuse = |message: &str| Diagnostic::error(message).at(Location::file(&*name, 1, 1));
        if bytes.starts_with(BYTECODE_MAGIC) {
            let refusal = refuse("this file is MLIR bytecode, not text");
            return Err(refusal.with_help("convert it with `mlir-opt FILE -o FILE.mlir`"));
        }
        let (decoded, encoding, is_malformed) = UTF_8.decode(&bytes);
        let text = match decoded {
            // The bytes are the text already, so their buffer is taken over.
            Cow::Borrowed(_) => String::from_utf8(bytes).expect("only valid UTF-8 is borrowed"),
            Cow::Owned(text) if !is_malformed => text,
            // The decoder has replaced what was invalid, and a string would lose its value by that.
            Cow::Owned(_) if encoding == UTF_8 => {
                let (text, escapes) = escape_invalid(bytes.strip_prefix(MARK.as_bytes()).unwrap_or(&bytes));
                return Ok(Self { escapes, ..Self::new(name, text) });
            }
            Cow::Owned(_) => return Err(refuse("this file starts as UTF-16, but is not valid UTF-16")),
        };
        Ok(Self::new(name, text))
    }

    /// For a language whose strings have no `\XX` escape: the text with each byte that was not UTF-8 written as `spell`
    /// says. `None` if there was no such byte.
    pub fn with_invalid_bytes_as(&self, spell: impl Fn(u8) -> String) -> Option<Source<'_>> {
        if self.escapes.is_empty() {
            return None;
        }
        let mut text = String::with_capacity(self.text.len());
        let mut copied = 0;
        for &escape in &self.escapes {
            text.push_str(&self.text[copied..escape]);
            copied = escape + r"\XX".len();
            text.push_str(&spell(u8::from_str_radix(&self.text[escape + 1..copied], 16).ok()?));
        }
        text.push_str(&self.text[copied..]);
        Some(Source { first_line: self.first_line, ..Source::new(self.name(), text) })
    }

    /// The name that locations use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The number of its first line in the file: 1, unless it came from [`split`](Self::split).
    pub fn first_line(&self) -> u32 {
        self.first_line
    }

    /// The location of a byte offset in its text. It takes time in proportion to the offset.
    pub fn locate(&self, offset: usize) -> Location {
        LineCursor::new(self).locate(&self.text, offset.min(self.text.len()))
    }
}

fn escape_invalid(bytes: &[u8]) -> (String, Vec<usize>) {
    let mut escapes = Vec::new();
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        let backslashes = chunk.valid().bytes().rev().take_while(|&byte| byte == b'\\').count();
        if backslashes % 2 == 1 && !chunk.invalid().is_empty() {
            // A lone backslash would pair with that of the escape, and turn the byte into two digits.
            text.push('\\');
        }
        for byte in chunk.invalid() {
            escapes.push(text.len());
            // Writing to a `String` cannot fail.
            _ = write!(text, "\\{byte:02X}");
        }
    }
    (text, escapes)
}

fn count_lines(bytes: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', bytes).count() as u32
}

/// Finds the line and column of offsets. It is quick when each is near the one before, so no table
/// of lines is needed.
#[derive(Clone, Copy)]
pub(crate) struct LineCursor {
    file: Location,
    line: u32,
    line_start: usize,
    /// Where the line's `\n` is, or the end of the text.
    line_end: usize,
}

impl LineCursor {
    pub fn new(source: &Source<'_>) -> Self {
        let line_end = memchr::memchr(b'\n', source.text.as_bytes()).unwrap_or(source.text.len());
        Self { file: Location::file(source.name(), 0, 0), line: source.first_line, line_start: 0, line_end }
    }

    /// The location that stands for the file as a whole.
    pub fn whole_file(&self) -> Location {
        self.file
    }

    /// Where the line of the last offset ends.
    #[inline]
    pub fn line_end(&self) -> usize {
        self.line_end
    }

    #[inline]
    pub fn locate(&mut self, text: &str, offset: usize) -> Location {
        /// Over this many bytes, counting lines beats stepping through them.
        const FAR: usize = 4096;
        let bytes = text.as_bytes();
        if offset < self.line_start || offset > self.line_end + FAR {
            self.jump(bytes, offset);
        }
        while offset > self.line_end {
            self.line += 1;
            self.line_start = self.line_end + 1;
            self.line_end =
                memchr::memchr(b'\n', &bytes[self.line_start..]).map_or(bytes.len(), |length| self.line_start + length);
        }
        self.file.at(self.line, (offset - self.line_start + 1) as u32)
    }

    #[cold]
    fn jump(&mut self, bytes: &[u8], offset: usize) {
        if offset < self.line_start {
            self.line -= count_lines(&bytes[offset..self.line_start]);
        } else {
            self.line += count_lines(&bytes[self.line_end..offset]);
        }
        self.line_start = memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |newline| newline + 1);
        self.line_end = memchr::memchr(b'\n', &bytes[offset..]).map_or(bytes.len(), |length| offset + length);
    }
}

#[cfg(test)]
mod tests {
    use super::Source;

    #[test]
    fn bytes_keep_their_value_or_are_refused() {
        let cases: [(&[u8], Option<&str>); 12] = [
            (b"", Some("")),
            (b"\xFF\xFE", Some("")),
            (b"\xFF\xFE\xE9\x00", Some("é")),
            (b"\xFE\xFF\x00\xE9", Some("é")),
            (b"\xEF\xBF\xBD", Some("\u{fffd}")),
            (b"a\xE9b\xE2\x82", Some(r"a\E9b\E2\82")),
            (b"\xEF\xBB\xBFa\xE9", Some(r"a\E9")),
            (b"\\\xE9", Some(r"\\\E9")),
            (b"\\\\\xE9", Some(r"\\\E9")),
            (b"\xE9\\", Some(r"\E9\")),
            (b"\xFF\xFEa", None),
            (b"\xFF\xFE\x00\xD8a\x00", None),
        ];
        for (bytes, expected) in cases {
            let source = Source::from_bytes("file", bytes.to_vec()).ok();
            assert_eq!(source.as_ref().map(Source::text), expected, "{bytes:?}");
        }
    }

    #[test]
    fn valid_utf8_stays_in_its_buffer() {
        for text in ["café", "\u{feff}café"] {
            let bytes = text.as_bytes().to_vec();
            let buffer = bytes.as_ptr();
            let source = Source::from_bytes("file", bytes).unwrap();
            assert_eq!(source.text(), "café");
            assert_eq!(source.text().as_ptr(), buffer);
        }
    }
}
