//! The unified format: hunks of changed lines, with some context.

use std::fmt::Write;
use std::ops::Range;

use ir_core::{Attr, Ir};

use super::long_lines::{is_long, shorten, shorten_pair};
use super::rows::Row;
use crate::compare::symbol_of;
use crate::sides::{Both, Side};

const CONTEXT: usize = 3;
const RED: &str = "\x1b[31m";
const GREEN: &str = "\x1b[32m";
const CYAN: &str = "\x1b[36m";
const PLAIN: &str = "\x1b[0m";

pub(super) fn write(rows: &[Row<'_>], programs: Both<&Ir>, has_color: bool) -> String {
    let mut out = Out { text: String::new(), has_color };
    let mut lines_before = Both::<usize>::default();
    let mut done = 0;
    for hunk in hunks(rows) {
        let lengths = Both::from_fn(|side| line_count(&rows[hunk.clone()], side));
        let spans = Both::from_fn(|side| {
            let start = lines_before[side] + (hunk.start - done) + usize::from(lengths[side] > 0);
            lines_before[side] += hunk.start - done + lengths[side];
            format!("{start},{}", lengths[side])
        });
        done = hunk.end;
        let place = place(&rows[hunk.clone()], programs).map(|symbol| format!(" {symbol}")).unwrap_or_default();
        out.line(CYAN, "@@ ", &format!("-{} +{} @@{place}", spans.old, spans.new));
        for run in rows[hunk].chunk_by(|row, next| row.only_in.is_some() == next.only_in.is_some()) {
            out.run(run);
        }
    }
    out.text
}

fn hunks(rows: &[Row<'_>]) -> Vec<Range<usize>> {
    let mut hunks: Vec<Range<usize>> = Vec::new();
    for number in (0..rows.len()).filter(|&number| rows[number].only_in.is_some()) {
        let around = number.saturating_sub(CONTEXT)..rows.len().min(number + 1 + CONTEXT);
        match hunks.last_mut() {
            Some(last) if last.end >= around.start => last.end = around.end,
            _ => hunks.push(around),
        }
    }
    hunks
}

fn line_count(rows: &[Row<'_>], side: Side) -> usize {
    rows.iter().filter(|row| row.only_in.is_none_or(|only| only == side)).count()
}

/// The function that has the first change of a hunk.
fn place(hunk: &[Row<'_>], programs: Both<&Ir>) -> Option<Attr> {
    let first = hunk.iter().find(|row| row.only_in.is_some())?;
    let ir = programs[first.only_in?];
    let mut around = std::iter::successors(first.owner, |op| op.parent(ir));
    around.find_map(|op| symbol_of(ir, op)).map(Attr::symbol_ref)
}

struct Out {
    text: String,
    has_color: bool,
}

impl Out {
    fn line(&mut self, color: &str, sign: &str, text: &str) {
        let (start, end) = if self.has_color && !color.is_empty() { (color, PLAIN) } else { ("", "") };
        // Writing to a `String` cannot fail.
        _ = writeln!(self.text, "{start}{sign}{text}{end}");
    }

    /// Either context, or removed lines and then added ones.
    fn run(&mut self, rows: &[Row<'_>]) {
        let mut texts = Vec::from_iter(rows.iter().map(|row| shorten(&row.text)));
        for pair in replacements(rows) {
            let short = shorten_pair(pair.map(|number| &*rows[number].text));
            texts[pair.old] = short.old.into();
            texts[pair.new] = short.new.into();
        }
        for (row, text) in rows.iter().zip(texts) {
            match row.only_in {
                None => self.line("", " ", &text),
                Some(Side::Old) => self.line(RED, "-", &text),
                Some(Side::New) => self.line(GREEN, "+", &text),
            }
        }
    }
}

/// The long lines of a run, each removed one with the added one that starts like it, or else stands like it.
fn replacements(rows: &[Row<'_>]) -> Vec<Both<usize>> {
    const START: usize = 24;
    let long = Both::from_fn(|side| {
        Vec::from_iter(
            (0..rows.len()).filter(|&number| rows[number].only_in == Some(side) && is_long(&rows[number].text)),
        )
    });
    let mut alignment = crate::sequences::Alignment::new(long.as_ref().map(Vec::as_slice));
    let mut pairs = alignment.round(|_, number| rows[number].text.trim_start().as_bytes().get(..START));
    pairs.extend(alignment.round(|_, _| Some(())));
    pairs
}
