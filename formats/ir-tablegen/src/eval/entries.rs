//! What loops and multiclasses hold, and copying it.

use std::rc::Rc;

use super::Evaluator;
use super::substitute::Substitution;
use super::trail::Step;
use crate::fault::{Fallible, OrAt, fail};
use crate::operator::Operator;
use crate::source_map::Offset;
use crate::store::{Check, Head, Name, RecordId, Term, Terms};

/// A statement that has been read, but waits for the variables around it.
#[derive(Clone)]
pub(super) enum Entry {
    Def(RecordId),
    Check(Check),
    Loop(Loop),
}

/// A `foreach`, or without a variable one arm of an `if`, whose list has one element or none.
#[derive(Clone)]
pub(super) struct Loop {
    pub variable: Option<Name>,
    pub list: Term,
    pub body: Vec<Entry>,
    pub at: Offset,
}

/// The entries of a multiclass.
pub(super) type Template = Rc<Vec<Entry>>;

/// How entries are copied.
#[derive(Clone, Copy)]
pub(super) struct Copying {
    /// Whether no other variable will get a value, so that every loop must be unrolled.
    pub is_last: bool,
    /// The reference to a multiclass that asks for the copy.
    pub origin: Option<Offset>,
}

/// Where copies go: into a list, or without one straight to their completion.
type Destination<'d> = Option<&'d mut Vec<Entry>>;

impl Evaluator {
    pub(super) fn is_outermost(&self) -> bool {
        self.multiclass.is_none() && self.loop_bodies.is_empty()
    }

    /// Hands an entry to the innermost loop or multiclass, or if there is none, carries it out.
    pub(super) fn add_entry(&mut self, entry: Entry) -> Fallible {
        if let Some(body) = self.loop_bodies.last_mut() {
            body.push(entry);
            return Ok(());
        }
        let mut entries = Vec::new();
        let destination = self.multiclass.map(|_| &mut entries);
        match entry {
            Entry::Loop(each) => {
                let copying = Copying { is_last: self.multiclass.is_none(), origin: None };
                self.unroll(&each, &Substitution::new(None), copying, destination)?;
            }
            _ => self.deliver(entry, destination)?,
        }
        self.extend_multiclass(entries);
        Ok(())
    }

    pub(super) fn extend_multiclass(&mut self, entries: Vec<Entry>) {
        if let Some(multiclass) = self.multiclass {
            Rc::make_mut(self.templates.entry(multiclass).or_default()).extend(entries);
        }
    }

    fn deliver(&mut self, entry: Entry, destination: Destination<'_>) -> Fallible {
        match (entry, destination) {
            (entry, Some(entries)) => {
                self.store.budget.keep(size_of::<Entry>());
                entries.push(entry);
            }
            (Entry::Def(record), None) => self.define(record)?,
            (Entry::Check(check), None) => self.run_check(check)?,
            (Entry::Loop(each), None) => {
                fail!(each.at => "this loop needs a known list, not {}", self.describe(each.list))
            }
        }
        Ok(())
    }

    pub(super) fn copy_entries(
        &mut self,
        entries: &[Entry],
        with: &Substitution,
        copying: Copying,
        mut destination: Destination<'_>,
    ) -> Fallible {
        for entry in entries {
            let copy = match entry {
                Entry::Def(prototype) => Entry::Def(self.copy_def(*prototype, with, copying.origin)?),
                Entry::Check(check) => {
                    Entry::Check(self.deeper(|this| this.substitute_check(*check, &mut with.clone()))?)
                }
                Entry::Loop(each) => {
                    self.unroll(each, with, copying, destination.as_deref_mut())?;
                    continue;
                }
            };
            self.deliver(copy, destination.as_deref_mut())?;
        }
        Ok(())
    }

    fn copy_def(&mut self, prototype: RecordId, with: &Substitution, origin: Option<Offset>) -> Fallible<RecordId> {
        let mut data = self.store[prototype].clone();
        data.places.extend(origin);
        let record = self.store.add_record(data);
        self.during(Step::Defining(record), |this| this.substitute_record(record, &mut with.for_record(record)))?;
        Ok(record)
    }

    /// The list of a loop. The condition of an `if` gets a last try, but what its arms hold must wait
    /// until their defs are complete.
    fn loop_list(&mut self, each: &Loop, with: &Substitution, is_last: bool) -> Fallible<Term> {
        let list = self.substitute(each.list, &mut with.clone())?;
        match (self.store.head(list), self.store.children(list)) {
            (Head::Operation { operator: Operator::If, .. }, &[condition, then, otherwise]) if is_last => {
                let condition = self.substitute(condition, &mut with.clone().finally())?;
                match self.store.as_int(condition) {
                    Some(condition) => Ok(if condition != 0 { then } else { otherwise }),
                    None => fail!("this condition must be a known number, not {}", self.describe(condition)),
                }
            }
            _ => Ok(list),
        }
    }

    fn unroll(
        &mut self,
        each: &Loop,
        with: &Substitution,
        copying: Copying,
        mut destination: Destination<'_>,
    ) -> Fallible {
        /// What a round costs even if it defines nothing.
        const ROUND_COST: usize = 8;
        let list = self.loop_list(each, with, copying.is_last).or_at(each.at)?;
        let Some(elements) = self.store.as_list(list).map(Terms::from_slice) else {
            let mut waiting = Loop { list, body: Vec::new(), ..*each };
            if copying.is_last {
                return self.deliver(Entry::Loop(waiting), None);
            }
            self.deeper(|this| this.copy_entries(&each.body, with, copying, Some(&mut waiting.body))).or_at(each.at)?;
            return self.deliver(Entry::Loop(waiting), destination);
        };
        self.store.budget.spend(ROUND_COST * (1 + elements.len()));
        let mut with = with.clone();
        for element in elements {
            if let Some(variable) = each.variable {
                with.bind(variable, element);
            }
            self.deeper(|this| this.copy_entries(&each.body, &with, copying, destination.as_deref_mut()))
                .or_at(each.at)?;
        }
        Ok(())
    }

    /// Calls `visit` for each def among `entries`, in loops too.
    pub(super) fn for_each_def(
        &mut self,
        entries: &[Entry],
        visit: &impl Fn(&mut Self, RecordId) -> Fallible,
    ) -> Fallible {
        entries.iter().try_for_each(|entry| match entry {
            Entry::Def(record) => visit(self, *record),
            Entry::Loop(each) => self.deeper(|this| this.for_each_def(&each.body, visit)),
            Entry::Check(_) => Ok(()),
        })
    }
}
