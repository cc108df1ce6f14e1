//! What evaluation is in the middle of, for the notes of a report.

use super::Evaluator;
use crate::fault::{Fallible, Fault};
use crate::source_map::Offset;
use crate::store::{RecordId, RecordKind, Term};

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// Applying a class or multiclass that is named at this place.
    Applying(RecordId, Offset),
    /// Copying or completing a def.
    Defining(RecordId),
}

impl Evaluator {
    /// Runs `work` as part of `step`. After a fault the step stays, since evaluation ends there.
    #[inline]
    pub(super) fn during<T>(&mut self, step: Step, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        self.trail.push(step);
        let result = self.deeper(work)?;
        self.trail.pop();
        Ok(result)
    }

    /// Adds the steps that led to a fault, innermost first.
    pub(super) fn with_trail(&self, mut fault: Fault) -> Fault {
        /// Of a longer trail, this many steps at each end are shown.
        const ENDS: usize = 10;
        let (outer, inner) = self.trail.split_at(self.trail.len().min(ENDS));
        for &step in inner.iter().rev().take(ENDS).chain(outer.iter().rev()) {
            match step {
                Step::Applying(template, at) => {
                    let kind = if self.store[template].kind == RecordKind::Class { "class" } else { "multiclass" };
                    let note = format!("while instantiating {kind} `{}`", self.store.record_name(template));
                    fault = fault.or_at(at).with_note(at, note);
                }
                Step::Defining(record) => {
                    let places = &self.store[record].places;
                    let note = format!("while defining `{}`", self.label(record));
                    fault = fault.or_at(places[0]).with_note(places[0], note);
                    for &at in places[1..].iter().take(ENDS) {
                        fault = fault.with_note(at, "instantiated here");
                    }
                }
            }
        }
        fault
    }

    /// Records something after which evaluation can go on.
    pub(super) fn report(&mut self, fault: Fault) -> Fallible {
        /// A report keeps its notes, and grows when it is located.
        const REPORT_BYTES: usize = 4096;
        self.store.budget.keep(REPORT_BYTES);
        self.errors_left -= usize::from(fault.is_error());
        if self.errors_left == 0 {
            return Err(fault);
        }
        self.reports.push(self.with_trail(fault));
        Ok(())
    }

    /// How a message calls a record.
    pub(super) fn label(&self, record: RecordId) -> String {
        self.store.show_unquoted(self.store[record].name)
    }

    /// How a message calls a value: "`[1, 2]` of type `list<int>`".
    pub(super) fn describe(&self, term: Term) -> String {
        if term == Term::UNSET {
            return "`?`".into();
        }
        format!("`{}` of type `{}`", self.quote(term), self.store.show_type(self.store.ty(term)))
    }

    /// The start of a term's text.
    pub(super) fn quote(&self, term: Term) -> String {
        const LONGEST: usize = 120;
        let text = self.store.show(term);
        if text.len() <= LONGEST { text } else { format!("{}...", &text[..text.floor_char_boundary(LONGEST)]) }
    }
}
