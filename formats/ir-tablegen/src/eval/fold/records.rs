//! Computing the operators that look at defs and their classes.

use super::{Folded, Occasion};
use crate::eval::Evaluator;
use crate::fault::{Fallible, fail};
use crate::store::{Head, Name, RecordId, Term, Ty};

impl Evaluator {
    /// The def called `name`. A def finds itself only when it is complete, and so has its last class.
    fn find_def(&self, name: Name, occasion: Occasion) -> Option<RecordId> {
        let itself =
            || occasion.record.filter(|&record| occasion.is_final && self.store.known_name(record) == Some(name));
        self.store.defs.get(&name).copied().or_else(itself)
    }

    pub(super) fn fold_exists(&mut self, name: Term, wanted: Ty, occasion: Occasion) -> Folded {
        let found = self.find_def(known!(self.store.as_name(name)), occasion).map(|def| self.store.def_term(def));
        let answer = found.map(|def| self.store.is_subtype(self.store.ty(def), wanted));
        Ok(answer.or(occasion.is_final.then_some(false)).map(|answer| self.store.int(answer.into())))
    }

    pub(super) fn fold_cast(&mut self, term: Term, target: Ty, occasion: Occasion) -> Folded {
        if target == Ty::STRING {
            if let Some(def) = self.store.as_def(term) {
                return Ok(self.store.known_name(def).map(|name| self.store.literal(name, false)));
            }
            if let Some(value) = self.store.as_int(term) {
                return Ok(Some(self.store.string(itoa::Buffer::new().format(value))));
            }
        }
        let Some(name) = self.store.as_name(term).filter(|_| self.store.classes_of(target).is_some()) else {
            return Ok(self.store.convert(term, target));
        };
        let def = match self.find_def(name, occasion) {
            Some(def) => self.store.def_term(def),
            None if occasion.is_final => fail!("there is no def `{}` for `!cast` to find", self.store.text(name)),
            None => return Ok(None),
        };
        if !self.store.is_subtype(self.store.ty(def), target) {
            fail!("cannot cast {} to `{}`", self.describe(def), self.store.show_type(target));
        }
        Ok(Some(def))
    }

    pub(super) fn is_a(&self, term: Term, wanted: Ty) -> Option<bool> {
        if self.store.is_convertible(self.store.ty(term), wanted) {
            return Some(true);
        }
        // A record that is not known yet may have more classes than its type says.
        let may_be = term == Term::UNSET || (self.store.classes_of(wanted).is_some() && !self.store.is_concrete(term));
        (!may_be).then_some(false)
    }

    /// `record.name`, which is of type `ty`, as part of the record `owner`.
    pub(in crate::eval) fn field_of(
        &mut self,
        record: Term,
        name: Name,
        ty: Ty,
        owner: Option<RecordId>,
    ) -> Fallible<Term> {
        if let Some(def) = self.store.as_def(record) {
            if Some(def) == owner {
                fail!("`{}` cannot read its own field `{}` through its name", self.label(def), self.store.text(name));
            }
            if let Some(field) = self.store[def].fields.named(name).filter(|field| self.store.is_concrete(field.value))
            {
                return Ok(field.value);
            }
        }
        Ok(self.store.term(Head::FieldOf(name), ty, &[record]))
    }
}
