//! The lines of both programs in one list.

use std::borrow::Cow;

use ir_core::Op;
use rustc_hash::FxHashSet;

use super::listing::{Entry, Listing};
use super::notes::Notes;
use crate::compare::Pairs;
use crate::sequences::{common, gaps};
use crate::sides::{Both, Side};

pub(super) struct Row<'a> {
    /// `None` if both programs have it.
    pub only_in: Option<Side>,
    pub text: Cow<'a, str>,
    /// An op of the program that has it; of the old one if both do.
    pub owner: Option<Op>,
}

/// Where a paired op starts. The ops are those of the old program.
struct FirstRow {
    number: usize,
    op: Op,
    /// The op itself, or the one whose short form stands for it.
    shown_by: Op,
}

#[derive(Default)]
pub(super) struct Rows<'a>(Vec<Row<'a>>);

impl<'a> Rows<'a> {
    pub fn add_text(&mut self, only_in: Option<Side>, text: &str) {
        self.0.extend(text.lines().map(|line| Row { only_in, text: line.to_owned().into(), owner: None }));
    }

    /// The starts of paired ops stand side by side, and so only the few lines between them are compared as text.
    pub fn add_listings(&mut self, listings: Both<&'a Listing>, pairs: &Pairs, notes: &Notes) {
        let entries = listings.map(Listing::entries);
        let starts = Both::from_fn(|side| {
            entries[side].iter().map(move |&entry| match entry {
                Entry::Start(op) => pairs.op(side, op),
                Entry::Line(..) => None,
            })
        });
        let anchors = common(starts);
        let mut rows = Vec::new();
        let mut first_rows: Vec<FirstRow> = Vec::new();
        for (number, gap) in gaps(entries.as_ref().map(|entries| 0..entries.len()), &anchors).enumerate() {
            if let Some(Entry::Start(op)) = number.checked_sub(1).map(|anchor| entries.old[anchors[anchor].old]) {
                let is_printed = matches!(entries.old.get(gap.old.start), Some(Entry::Line(_, owner)) if *owner == op);
                let shown_by = first_rows.last().filter(|_| !is_printed).map_or(op, |before| before.shown_by);
                first_rows.push(FirstRow { number: rows.len(), op, shown_by });
            }
            add_stretch(&mut rows, Both::from_fn(|side| &entries[side][gap[side].clone()]), pairs);
        }
        self.add_with_notes(rows, &first_rows, pairs, notes);
    }

    fn add_with_notes(&mut self, rows: Vec<Row<'a>>, first_rows: &[FirstRow], pairs: &Pairs, notes: &Notes) {
        let shown: FxHashSet<Op> =
            rows.iter().filter_map(|row| Some(pairs.op(row.only_in?, row.owner?)?.old)).collect();
        let mut first_rows = first_rows.iter().peekable();
        let mut rows = rows.into_iter().enumerate().peekable();
        loop {
            let next = rows.peek().map(|(number, row)| (*number, row.text.len() - row.text.trim_start().len()));
            let (number, indent) = next.unwrap_or((usize::MAX, 0));
            while let Some(&FirstRow { op, shown_by, .. }) = first_rows.next_if(|first| first.number <= number) {
                for (side, note) in notes.of(op, shown.contains(&shown_by)) {
                    let owner = pairs.op(Side::Old, op).map(|ops| ops[side]);
                    self.0.push(Row { only_in: Some(side), text: format!("{:indent$}// {note}", "").into(), owner });
                }
            }
            let Some((_, row)) = rows.next() else { return };
            self.0.push(row);
        }
    }

    /// In each run of changes, the removed lines come first.
    pub fn finish(mut self) -> Vec<Row<'a>> {
        for run in self.0.split_mut(|row| row.only_in.is_none()) {
            run.sort_by_key(|row| row.only_in == Some(Side::New));
        }
        self.0
    }
}

fn add_stretch<'a>(rows: &mut Vec<Row<'a>>, entries: Both<&[Entry<'a>]>, pairs: &Pairs) {
    let row = |only_in, entry: Entry<'a>| match entry {
        Entry::Line(text, owner) => Some(Row { only_in, text: text.into(), owner: Some(owner) }),
        Entry::Start(_) => None,
    };
    // An op that has no partner is shown even if another looks like it.
    let keys = Both::from_fn(|side| {
        entries[side].iter().map(move |&entry| match entry {
            Entry::Line(text, owner) => Some((text, pairs.op(side, owner)?)),
            Entry::Start(_) => None,
        })
    });
    if keys.old.clone().all(|key| key.is_some()) && keys.old.clone().eq(keys.new.clone()) {
        rows.extend(entries.old.iter().filter_map(|&entry| row(None, entry)));
        return;
    }
    let shared = common(keys);
    for (number, gap) in gaps(entries.map(|entries| 0..entries.len()), &shared).enumerate() {
        for side in Side::BOTH {
            rows.extend(entries[side][gap[side].clone()].iter().filter_map(|&entry| row(Some(side), entry)));
        }
        rows.extend(shared.get(number).and_then(|line| row(None, entries.old[line.old])));
    }
}
