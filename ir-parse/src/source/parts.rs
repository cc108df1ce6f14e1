//! Texts that hold several programs: tests with markers between their cases, and logs of dumps.

use std::ops::Range;

use super::{Source, count_lines};
use crate::{TokenKind, tokenize};

impl Source<'_> {
    /// Stretches of the text, in rising order. Each keeps its line numbers.
    pub fn slices(&self, ranges: impl IntoIterator<Item = Range<usize>>) -> Vec<Source<'_>> {
        let mut counted = 0;
        let mut first_line = self.first_line;
        let slice = |range: Range<usize>| {
            first_line += count_lines(&self.text.as_bytes()[counted..range.start]);
            counted = range.start;
            let from = |offset| self.escapes.partition_point(|&escape| escape < offset);
            let whole = &self.escapes[from(range.start)..from(range.end.saturating_sub(2).max(range.start))];
            let escapes = whole.iter().map(|escape| escape - range.start).collect();
            Source { name: self.name().into(), text: self.text[range].into(), first_line, escapes }
        };
        ranges.into_iter().map(slice).collect()
    }

    /// The parts between the occurrences of `marker` outside strings; with an empty marker, the whole. Each part keeps
    /// its line numbers. What follows a marker on its line starts the next part: as a comment, if the marker is one
    /// and that is no statement.
    pub fn split(&self, marker: &str) -> Vec<Source<'_>> {
        let mut ranges = Vec::new();
        let mut start = 0;
        if !marker.is_empty() {
            let mut scanned = (0, Place::Code);
            for end in memchr::memmem::find_iter(self.text.as_bytes(), marker) {
                scanned = (end, scanned.1.after(&self.text.as_bytes()[scanned.0..end]));
                // A longer run of dashes is a ruler in a comment.
                if scanned.1 != Place::String && !self.text[end + marker.len()..].starts_with('-') {
                    ranges.push(start..end);
                    start = end + marker.len();
                }
            }
        }
        ranges.push(start..self.text.len());
        let mut parts = self.slices(ranges);
        for part in parts[1..].iter_mut().filter(|part| marker.starts_with("//") && starts_with_title(&part.text)) {
            part.text = format!("//{}", part.text).into();
        }
        parts
    }

    /// The dumps of a log that `--mlir-print-ir-after-all` or its kin wrote, each with the heading above it.
    /// A text that is no such log gives none. Read a dump as an [excerpt](crate::ParseOptions::with_excerpt).
    /// Comments above the first heading count as a part of it, and anything else there comes first, with none.
    pub fn dumps(&self) -> Vec<(&str, Source<'_>)> {
        const HEADING: &str = "// -----// IR Dump ";
        let text = &*self.text;
        let starts_line = |&start: &usize| start == 0 || text[..start].ends_with(LINE_ENDS);
        let starts: Vec<usize> = memchr::memmem::find_iter(text.as_bytes(), HEADING).filter(starts_line).collect();
        let Some(&first) = starts.first() else { return Vec::new() };
        let line_end = |start: usize| text[start..].find(LINE_ENDS).map_or(text.len(), |length| start + length);
        let mut headings: Vec<&str> = starts.iter().map(|&start| &text[start..line_end(start)]).collect();
        let ends = starts[1..].iter().copied().chain([text.len()]);
        let mut bodies: Vec<Range<usize>> = starts.iter().zip(ends).map(|(&start, end)| line_end(start)..end).collect();
        let count = |kind: TokenKind| tokenize(&text[..first]).filter(|token| token.kind == kind).count();
        if tokenize(&text[..first]).next().is_none() {
            headings[0] = text[..line_end(first)].trim_start();
        } else if starts.len() == 1 || count(TokenKind::LBrace) != count(TokenKind::RBrace) {
            // It is a comment in a program.
            return Vec::new();
        } else {
            headings.insert(0, "");
            bodies.insert(0, 0..first);
        }
        headings.into_iter().zip(self.slices(bodies)).collect()
    }
}

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// What a place in a line lies in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Code,
    String,
    Comment,
}

impl Place {
    /// The place at the end of `text`, which starts at this one.
    fn after(self, text: &[u8]) -> Place {
        let (mut place, mut rest) = match memchr::memrchr2(b'\n', b'\r', text) {
            Some(line_end) => (Place::Code, &text[line_end + 1..]),
            None => (self, text),
        };
        loop {
            (place, rest) = match (place, rest) {
                (Place::Comment, _) | (_, []) => return place,
                (Place::Code, [b'/', b'/', ..]) => return Place::Comment,
                (Place::Code, [b'"', rest @ ..]) => (Place::String, rest),
                (Place::String, [b'"', rest @ ..]) => (Place::Code, rest),
                (Place::String, [b'\\', _, rest @ ..]) | (_, [_, rest @ ..]) => (place, rest),
            };
        }
    }
}

/// Whether the first line of `text` is prose, and not the start of a statement.
fn starts_with_title(text: &str) -> bool {
    let line = text.split(LINE_ENDS).next().unwrap_or_default();
    let mut tokens = tokenize(line);
    let Some(first) = tokens.next() else { return false };
    let second = tokens.next().map(|token| token.kind);
    let is_statement = match first.kind {
        TokenKind::PercentIdentifier | TokenKind::FileMetadataBegin | TokenKind::LBrace => true,
        TokenKind::String => second == Some(TokenKind::LParen),
        TokenKind::HashIdentifier | TokenKind::ExclamationIdentifier => second == Some(TokenKind::Equal),
        _ => {
            let word = &line[first.range()];
            let is_op = word == "module" || word.trim_end_matches('.').contains('.') && first.kind.is_word();
            is_op && line.contains(['@', '{', '(', '%', ':'])
        }
    };
    !is_statement
}
