//! The few characters of a source that a report shows.

use std::ops::Range;

use ir_core::Location;

use crate::Source;

/// How many bytes of a long line are shown on each side of a place.
const MARGIN: usize = 100;

/// A line, or a window of a long one, with a token marked.
pub(super) struct Excerpt {
    /// `file:line:column`
    pub title: String,
    pub file: String,
    pub line: u32,
    pub text: String,
    /// In characters.
    pub marked: Range<usize>,
}

impl Excerpt {
    /// `None` if `location` is not in `source`.
    pub fn new(source: &Source<'_>, location: Location, token_length: fn(&str) -> usize) -> Option<Self> {
        let (file, line, column) = location.position().filter(|position| position.0 == source.name())?;
        let whole =
            source.text().split('\n').nth(line.checked_sub(source.first_line())? as usize)?.trim_end_matches('\r');
        let boundary =
            |offset: usize| (0..=offset.min(whole.len())).rev().find(|&at| whole.is_char_boundary(at)).unwrap_or(0);
        let start = boundary(column.saturating_sub(1) as usize);
        let from = boundary(start.saturating_sub(MARGIN));
        let to = boundary(start + MARGIN);
        let end = boundary(start + token_length(&whole[start..to])).min(to);
        let clean = |part: &str| part.split('\t').map(super::printable).collect::<Vec<_>>().join(" ");
        let before = format!("{}{}", if from > 0 { "..." } else { "" }, clean(&whole[from..start]));
        let marked = if end > start { clean(&whole[start..end]) } else { String::new() };
        let first = before.chars().count();
        Some(Self {
            title: super::printable(&format!("{file}:{line}:{column}")),
            file: file.to_string(),
            line,
            marked: first..first + marked.chars().count().max(1),
            text: format!("{before}{marked}{}{} ", clean(&whole[end..to]), if to < whole.len() { "..." } else { "" }),
        })
    }
}
