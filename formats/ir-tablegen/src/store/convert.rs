//! Giving a term another type.

use super::{Head, Shape, Store, Term, Terms, Ty};
use crate::operator::Operator;

impl Store {
    /// Bit `position` of a number or of bits, known or not.
    pub fn bit_of(&mut self, term: Term, position: usize) -> Term {
        match self.head(term) {
            Head::Unset => term,
            Head::Bits => self.children(term).get(position).copied().unwrap_or(Term::UNSET),
            Head::Int(value) => Term::bit(position < 64 && value >> position & 1 == 1),
            _ if self.ty(term) == Ty::BIT => term,
            _ => self.term(Head::BitOf(position as u32), Ty::BIT, &[term]),
        }
    }

    /// The lowest `width` bits of `term`, one by one.
    pub fn spread(&mut self, term: Term, width: usize) -> Term {
        let bits: Terms = (0..width).map(|position| self.bit_of(term, position)).collect();
        self.bits(&bits)
    }

    /// `term` as a `target`, if enough of it is known and it fits.
    pub fn convert(&mut self, term: Term, target: Ty) -> Option<Term> {
        if term == Term::UNSET || self.is_subtype(self.ty(term), target) {
            return Some(term);
        }
        match (self.head(term), self.shape(target)) {
            (Head::Bit(_) | Head::Bits, Shape::Int) => self.as_int(term).map(|value| self.int(value)),
            (Head::Int(value @ (0 | 1)), Shape::Bit) => Some(Term::bit(value == 1)),
            (Head::Int(value), &Shape::Bits(width)) => {
                let fits = width >= 64 || value >> width == 0 || (width > 0 && value >> (width - 1) == -1);
                fits.then(|| self.spread(term, width as usize))
            }
            (Head::Bits, Shape::Bit) => <[Term; 1]>::try_from(self.children(term)).ok().map(|[bit]| bit),
            (Head::List, &Shape::List(element)) => {
                let mut elements = Terms::from_slice(self.children(term));
                self.budget.spend(elements.len());
                for slot in &mut elements {
                    *slot = self.convert(*slot, element)?;
                }
                Some(if *elements == *self.children(term) { term } else { self.list(element, &elements) })
            }
            (_, Shape::Bits(1)) if self.ty(term) == Ty::BIT => Some(self.bits(&[term])),
            _ => None,
        }
    }

    /// Like [`convert`](Self::convert), but what may still turn out to fit is wrapped in a `!cast`.
    pub fn coerce(&mut self, term: Term, target: Ty) -> Option<Term> {
        self.convert(term, target).or_else(|| {
            let cast = Operator::Cast.head(target, None);
            self.is_convertible(self.ty(term), target).then(|| self.term(cast, target, &[term]))
        })
    }

    /// What a field of type `target` holds when it is given `term`. Bits are held one by one.
    pub fn field_value(&mut self, term: Term, target: Ty) -> Option<Term> {
        let value = self.coerce(term, target)?;
        Some(match self.width(target) {
            Some(width) if self.head(value) != Head::Bits => self.spread(value, width),
            _ => value,
        })
    }
}
