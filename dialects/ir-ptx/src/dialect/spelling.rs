//! Writing terms. The dialect's custom syntax spells them as PTX does, as far as MLIR's tokens allow.

use ir_core::{Attr, Name};

use super::term::Term;
use crate::number::Number;

/// Where terms are written to.
pub(crate) trait Speller {
    /// Whether the text is PTX rather than MLIR.
    const IS_PTX: bool;

    fn text(&mut self, text: &str);
    fn number(&mut self, number: Number);
    /// Writes the op's next operand.
    fn value(&mut self);
    fn symbol(&mut self, name: Name);
    fn special(&mut self, name: &str);
    fn name(&mut self, name: &'static str);
    fn local(&mut self, function: Name, name: &str);

    /// Writes terms, with commas.
    #[inline]
    fn terms(&mut self, terms: &[Attr]) {
        for (index, &term) in terms.iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            if Term::is_value(term) { self.value() } else { self.term(term) }
        }
    }

    fn term(&mut self, attr: Attr) {
        let either = |ptx, mlir| if Self::IS_PTX { ptx } else { mlir };
        let Some(term) = Term::of(attr) else { return };
        match term {
            Term::Value => self.value(),
            Term::Number(number) => self.number(number),
            Term::Symbol(name) => self.symbol(name),
            Term::Special(name) => self.special(name),
            Term::Name(name) => self.name(name),
            Term::Local(function, name) => self.local(function, name),
            Term::Sink => self.text("_"),
            Term::Select(base, word) => {
                self.term(base);
                // In MLIR the dot would become part of a value's or a symbol's name.
                let is_bare = Self::IS_PTX || matches!(Term::of(base), Some(Term::Special(_)));
                self.text(if is_bare { "." } else { " ." });
                self.text(word);
            }
            Term::Element(base, index) => {
                self.term(base);
                self.between("[", &[index], "]");
            }
            Term::Not(inner) => self.between(either("!", "not "), &[inner], ""),
            Term::Minus(inner) => self.between("-", &[inner], ""),
            Term::Offset(base, offset) => {
                self.between("", &[base], either("+", " + "));
                self.number(Number::Signed(offset));
            }
            Term::Difference(end, start) => {
                self.term(end);
                self.between(either("-", " - "), &[start], "");
            }
            Term::Generic(inner) => self.between("generic(", &[inner], ")"),
            Term::Mask(mask, inner) => {
                self.number(Number::Unsigned(mask as u64));
                self.between("(", &[inner], ")");
            }
            Term::Field(name, value) => {
                self.name(name);
                self.between(" = ", &[value], "");
            }
            Term::Vector(items) => self.between("{", items, "}"),
            Term::Address(items) => self.between("[", items, "]"),
            Term::List(items) => self.between("(", items, ")"),
            Term::Pair(first, second) => {
                self.term(first);
                self.between(either("|", " | "), &[second], "");
            }
        }
    }

    #[inline]
    fn between(&mut self, before: &str, terms: &[Attr], after: &str) {
        self.text(before);
        self.terms(terms);
        self.text(after);
    }
}
