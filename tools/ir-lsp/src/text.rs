//! The text of a document, and the protocol's positions in it. Lines end at `\n`, `\r\n` and `\r`, of which
//! `line-index` knows only the first, and an edit updates the table of lines in place.

use std::ops::Range;
use std::sync::OnceLock;

use lsp_types::Position;

/// What the columns of positions count.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

#[derive(Clone)]
pub struct Text {
    content: String,
    encoding: Encoding,
    line_starts: Vec<usize>,
    /// The end of each character outside ASCII, and how many more bytes than UTF-16 units there are up to there.
    /// So a column is found quickly however long its line is.
    wide: OnceLock<Vec<(usize, usize)>>,
}

/// The starts of lines that follow a line end within `range`.
fn line_starts_in(bytes: &[u8], range: Range<usize>) -> impl Iterator<Item = usize> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[range.clone()]).map(move |at| range.start + at);
    ends.filter(|&end| !bytes[end..].starts_with(b"\r\n")).map(|end| end + 1)
}

impl Text {
    pub fn new(content: String, encoding: Encoding) -> Self {
        let line_starts = std::iter::once(0).chain(line_starts_in(content.as_bytes(), 0..content.len())).collect();
        Self { content, encoding, line_starts, wide: OnceLock::new() }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    pub fn replace(&mut self, range: Range<usize>, new: &str) {
        self.content.replace_range(range.clone(), new);
        // A `\r` before the edit may have gained or lost its `\n`.
        let searched = range.start.saturating_sub(1)..range.start + new.len();
        let first = self.line_starts.partition_point(|&start| start <= searched.start);
        let after = self.line_starts.partition_point(|&start| start <= range.end);
        for start in &mut self.line_starts[after..] {
            *start = *start - range.len() + new.len();
        }
        self.line_starts.splice(first..after, line_starts_in(self.content.as_bytes(), searched));
        self.wide = OnceLock::new();
    }

    /// The bytes of a line, without its end. Past the last there are empty ones.
    pub fn line(&self, number: usize) -> Range<usize> {
        let start_of = |number: usize| self.line_starts.get(number).copied().unwrap_or(self.content.len());
        let start = start_of(number);
        start..start + self.content[start..start_of(number.saturating_add(1))].trim_end_matches(['\n', '\r']).len()
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// How its first line ends.
    pub fn line_end(&self) -> &str {
        self.line_starts.get(1).map_or("\n", |&second| &self.content[self.line(0).end..second])
    }

    /// A column past the end of its line stands for that end, and one within a character for its start.
    pub fn offset(&self, position: Position) -> usize {
        let line = self.line(position.line as usize);
        let column = position.character as usize;
        let own = &self.content[line.clone()];
        if self.encoding == Encoding::Utf8 || own.is_ascii() {
            return line.start + own.floor_char_boundary(column);
        }
        let mut units = 0;
        for (offset, character) in own.char_indices() {
            units += character.len_utf16();
            if units > column {
                return line.start + offset;
            }
        }
        line.end
    }

    pub fn offsets(&self, range: lsp_types::Range) -> Range<usize> {
        let start = self.offset(range.start);
        let end = self.offset(range.end);
        start.min(end)..start.max(end)
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_of(offset);
        let start = self.line_starts[line];
        let spare = self.spare_bytes_before(offset) - self.spare_bytes_before(start);
        Position::new(line as u32, (offset - start - spare) as u32)
    }

    pub fn range(&self, offsets: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(offsets.start), self.position(offsets.end))
    }

    fn spare_bytes_before(&self, offset: usize) -> usize {
        let wide = self.wide.get_or_init(|| {
            let mut wide = Vec::new();
            if self.encoding == Encoding::Utf16 && !self.content.is_ascii() {
                let mut spare = 0;
                for (start, character) in self.content.char_indices().filter(|(_, character)| !character.is_ascii()) {
                    spare += character.len_utf8() - character.len_utf16();
                    wide.push((start + character.len_utf8(), spare));
                }
            }
            wide
        });
        wide[..wide.partition_point(|&(end, _)| end <= offset)].last().map_or(0, |&(_, spare)| spare)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_leaves_the_lines_of_the_new_text() {
        let old = "a\r\n\r\rb\n\nc\r";
        for new in ["", "\n", "\r", "x", "\r\n", "\nx\r"] {
            for start in 0..=old.len() {
                for end in start..=old.len() {
                    let mut text = Text::new(old.into(), Encoding::Utf16);
                    text.replace(start..end, new);
                    let fresh = Text::new(text.content.clone(), Encoding::Utf16);
                    assert_eq!(text.line_starts, fresh.line_starts, "{new:?} at {start}..{end}");
                }
            }
        }
    }

    #[test]
    fn columns_count_the_units_of_the_encoding() {
        for (encoding, column) in [(Encoding::Utf16, 4), (Encoding::Utf8, 7)] {
            let text = Text::new("é\raé𐐀b\r\n".into(), encoding);
            assert_eq!(text.position(10), Position::new(1, column));
            assert_eq!(text.offset(Position::new(1, column)), 10);
            assert_eq!(text.offset(Position::new(1, column - 1)), 6);
            assert_eq!(text.offset(Position::new(1, 99)), 11);
            assert_eq!(text.offset(Position::new(u32::MAX, 0)), 13);
        }
    }
}
