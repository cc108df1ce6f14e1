//! Shortening lines that are too long to read, such as those with a large string, around what has changed in them.

use std::borrow::Cow;
use std::ops::Range;

use crate::sequences::{common, gaps};
use crate::sides::{Both, Side};

/// In bytes, after the indentation.
const LONGEST_WHOLE: usize = 1000;
/// What is kept at the start of a line, at its end, and on either side of a change.
const START: usize = 200;
const MARGIN: usize = 40;
const MOST_CHANGES: usize = 16;
const LONGEST_WORD: usize = 16;

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

pub(super) fn is_long(line: &str) -> bool {
    line.len() > LONGEST_WHOLE && line.len() - indentation(line) > LONGEST_WHOLE
}

/// A line that is compared with no other.
pub(super) fn shorten(line: &str) -> Cow<'_, str> {
    if is_long(line) { keep_around(line, &[]).into() } else { line.into() }
}

/// A removed line, and the one that takes its place.
pub(super) fn shorten_pair(lines: Both<&str>) -> Both<String> {
    let words = lines.map(words);
    let shared = common(Both::from_fn(|side| words[side].windows(2).map(move |at| Some(&lines[side][at[0]..at[1]]))));
    let all = gaps(words.as_ref().map(|starts| 0..starts.len() - 1), &shared);
    let changes = Vec::from_iter(all.filter(|gap| !(gap.old.is_empty() && gap.new.is_empty())));
    Both::from_fn(|side| {
        let listed = changes.iter().take(MOST_CHANGES);
        let places = Vec::from_iter(listed.map(|gap| words[side][gap[side].start]..words[side][gap[side].end]));
        let mut line = if is_long(lines[side]) { keep_around(lines[side], &places) } else { lines[side].into() };
        if changes.len() > MOST_CHANGES && side == Side::New {
            line += &format!("  // differs in {} more places", changes.len() - MOST_CHANGES);
        }
        line
    })
}

/// Where each word starts, and where the last ends. A long one is cut, so that a change in hex data stays small.
fn words(line: &str) -> Vec<usize> {
    let mut starts = vec![0];
    let mut start = 0;
    for (offset, character) in line.char_indices().skip(1) {
        if !character.is_alphanumeric() || offset - start >= LONGEST_WORD {
            starts.push(offset);
            start = offset;
        }
    }
    starts.push(line.len());
    starts
}

/// `places` are in order. Each gap says how many bytes it stands for, so that a place can be found in the file.
fn keep_around(line: &str, places: &[Range<usize>]) -> String {
    let mut kept = vec![0..indentation(line) + START; 1];
    for place in places {
        kept.push(place.start.saturating_sub(MARGIN)..place.end.min(place.start + START) + MARGIN);
        kept.push(place.end.saturating_sub(MARGIN)..place.end + MARGIN);
    }
    kept.push(line.len() - 2 * MARGIN..line.len());
    let mut text = String::new();
    let mut done = 0;
    for stretch in kept {
        let start = line.floor_char_boundary(stretch.start);
        let end = line.ceil_char_boundary(stretch.end);
        if start > done + MARGIN {
            text += &format!("[... {} bytes ...]", start - done);
            done = start;
        }
        if end > done {
            text += &line[done..end];
            done = end;
        }
    }
    text
}
