//! Completing defs, named and anonymous.

use ir_core::Severity;

use super::Evaluator;
use super::substitute::Substitution;
use super::trail::Step;
use crate::fault::{Fallible, Fault, fail};
use crate::operator::Operator;
use crate::source_map::Offset;
use crate::store::{Check, Field, Head, Name, RecordData, RecordId, RecordKind, Term, Ty};

/// An open `defset`.
pub(super) struct Defset {
    pub element: Ty,
    pub members: Vec<Term>,
    pub at: Offset,
}

impl Evaluator {
    fn next_anonymous(&mut self) -> Name {
        self.anonymous_count += 1;
        self.store.name(&["anonymous_", itoa::Buffer::new().format(self.anonymous_count - 1)].concat())
    }

    pub(super) fn new_anonymous_name(&mut self) -> Term {
        let name = self.next_anonymous();
        self.store.anonymous_name(name)
    }

    /// `class<arguments>`, which is of type `ty`. Once the arguments are known it is a def, and the
    /// same one for the same arguments.
    pub(super) fn instance(&mut self, class: RecordId, ty: Ty, arguments: &[Term], at: Offset) -> Fallible<Term> {
        if arguments.iter().any(|&argument| self.has_free_variable(argument, &|_| true)) {
            return Ok(self.store.term(Head::Instance { class, at }, ty, arguments));
        }
        let key = self.store.term(Head::Instance { class, at: 0 }, ty, arguments);
        if let Some(&def) = self.instances.get(&key) {
            return Ok(def);
        }
        let name = self.new_anonymous_name();
        let record = self.store.add_record(RecordData::new(RecordKind::AnonymousDef, name, at));
        self.during(Step::Applying(class, at), |this| {
            this.copy_members(record, class)?;
            let mut with = this.bind_arguments(class, arguments, None, Some(record));
            this.substitute_record(record, &mut with)?;
            this.store[record].parents.push(class);
            this.substitute_record(record, &mut Substitution::completing(record, None))?;
            this.publish(record)
        })?;
        let def = self.store.def_term(record);
        self.instances.insert(key, def);
        Ok(def)
    }

    /// Completes a def that no loop or multiclass surrounds any longer.
    pub(super) fn define(&mut self, record: RecordId) -> Fallible {
        self.during(Step::Defining(record), |this| {
            let name = this.store.known_name(record);
            let renaming = match name.and_then(|name| Some((name, *this.store.defs.get(&name)?))) {
                Some((name, _)) if this.store[record].kind == RecordKind::AnonymousDef => {
                    Some((name, this.next_anonymous()))
                }
                Some((_, earlier)) => return Err(this.name_clash(Severity::Error, record, earlier)),
                None => None,
            };
            this.substitute_record(record, &mut Substitution::completing(record, renaming))?;
            for position in 0..this.store[record].fields.len() {
                let field = this.store[record].fields[position];
                if !this.store.is_concrete(field.value) && !field.is_open && !this.is_encoding(record, field.value) {
                    this.report(this.unresolved(&field))?;
                }
            }
            this.publish(record)?;
            this.add_to_defsets(record)
        })
    }

    fn name_clash(&self, severity: Severity, record: RecordId, earlier: RecordId) -> Fault {
        let fault = Fault::new(severity, format!("there already is a def `{}`", self.label(record)));
        fault.or_at(self.store[record].places[0]).with_note(self.store[earlier].places[0], "it is defined here")
    }

    /// Whether `value` is bits, each of them known or a bit of a field.
    fn is_encoding(&self, record: RecordId, value: Term) -> bool {
        let has_field = |name| self.store[record].fields.named(name).is_some();
        let is_field = |term: Term| matches!(self.store.head(term), Head::Variable(name) if has_field(name));
        self.store.head(value) == Head::Bits
            && self.store.children(value).iter().all(|&bit| match self.store.head(bit) {
                Head::BitOf(_) => is_field(self.store.children(bit)[0]),
                Head::Variable(_) => true,
                _ => self.store.is_concrete(bit),
            })
    }

    fn unresolved(&self, field: &Field) -> Fault {
        // The innermost part that is stuck is the cause.
        let stuck_child =
            |term: Term| self.store.children(term).iter().copied().find(|&child| !self.store.is_concrete(child));
        let cause = std::iter::successors(Some(field.value), |&term| stuck_child(term)).last().unwrap_or(field.value);
        let why = match self.store.head(cause) {
            Head::Variable(name) => format!("`{}` is unset, or depends on itself", self.store.text(name)),
            Head::Operation { operator: Operator::Cast, written, .. } => {
                format!(
                    "{} does not fit `{}`",
                    self.describe(self.store.children(cause)[0]),
                    self.store.show_type(written)
                )
            }
            Head::Operation { operator: Operator::Element | Operator::Slice, .. } => {
                format!("the index in `{}` is out of range", self.quote(cause))
            }
            _ => format!("`{}` cannot be computed", self.quote(cause)),
        };
        Fault::error(format!("the field `{}` has no final value: {why}", self.store.text(field.name))).or_at(field.at)
    }

    /// Enters a complete def under its name, and runs its checks.
    fn publish(&mut self, record: RecordId) -> Fallible {
        let Some(name) = self.store.as_name(self.store[record].name) else {
            fail!("the name of a def must be a known string, not {}", self.describe(self.store[record].name));
        };
        // llvm-tblgen misses a clash of names that are known only now, and files rely on that.
        match self.store.defs.get(&name) {
            Some(&earlier) => {
                self.report(self.name_clash(Severity::Warning, record, earlier).with_help("the later def is dropped"))?
            }
            None => {
                self.store.defs.insert(name, record);
                self.store.def_order.push(record);
            }
        }
        let checks = std::mem::take(&mut self.store[record].checks);
        checks.into_iter().try_for_each(|check| self.run_check(check))
    }

    fn add_to_defsets(&mut self, record: RecordId) -> Fallible {
        for position in 0..self.defsets.len() {
            let def = self.store.def_term(record);
            let Defset { element, at, .. } = &self.defsets[position];
            if !self.store.is_subtype(self.store.ty(def), *element) {
                let message =
                    format!("{} cannot join a defset of `{}`", self.describe(def), self.store.show_type(*element));
                return Err(Fault::error(message).with_note(*at, "the defset is here"));
            }
            self.store.budget.keep(size_of::<Term>());
            self.defsets[position].members.push(def);
        }
        Ok(())
    }

    pub(super) fn run_check(&mut self, check: Check) -> Fallible {
        let fault = match check.condition.map(|condition| (self.store.as_int(condition), condition)) {
            Some((Some(0), _)) => {
                Fault::error(format!("assertion failed: {}", self.store.show_unquoted(check.message)))
            }
            Some((Some(_), _)) => return Ok(()),
            Some((None, condition)) => {
                Fault::error(format!("`assert` needs a known number, not {}", self.describe(condition)))
            }
            None => match self.store.as_str(check.message) {
                Some(text) => Fault::new(Severity::Remark, text),
                None => Fault::error(format!("`dump` needs a known string, not {}", self.describe(check.message))),
            },
        };
        self.store.budget.keep(self.store.size(check.message));
        self.report(fault.or_at(check.at))
    }
}
