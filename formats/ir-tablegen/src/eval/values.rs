//! From the syntax of a value to a term.

use super::Evaluator;
use super::fold::Occasion;
use crate::fault::{Fallible, Fault, OrAt, fail};
use crate::limits::{Limit, MAX_BITS};
use crate::operator::Operator;
use crate::store::{Head, Term, Terms, Ty};
use crate::syntax::ast::{Expr, ExprKind, Suffix, Type, Word};

impl Evaluator {
    /// The term for `expr`. `expected` is the type that its place asks for, which gives `[]` a type.
    pub(super) fn value(&mut self, expr: &Expr<'_>, expected: Option<Ty>) -> Fallible<Term> {
        let term = match &expr.kind {
            ExprKind::Unset => Ok(Term::UNSET),
            ExprKind::Int(value) => Ok(self.store.int(*value)),
            ExprKind::Binary { value, width } => {
                let number = self.store.int(*value);
                Ok(self.store.spread(number, *width))
            }
            ExprKind::String(text) => Ok(self.store.string(text)),
            ExprKind::Code(text) => {
                let text = self.store.name(text);
                Ok(self.store.literal(text, true))
            }
            ExprKind::Word(text) => self.named_value(text),
            ExprKind::Bits(parts) => self.bits_literal(parts),
            ExprKind::List(elements, written) => self.list_literal(elements, written.as_deref(), expected),
            ExprKind::Dag(parts) => self.dag_literal(parts),
            ExprKind::Instance(reference) => self.class_named(reference.name).and_then(|class| {
                let arguments = self.arguments(class, reference)?;
                let ty = self.store.record_type(&[class]);
                self.instance(class, ty, &arguments, expr.at)
            }),
            ExprKind::Operation(operator, written, operands) => {
                self.operation(*operator, written.as_deref(), operands, expected, expr.at)
            }
            ExprKind::Suffixed(base, suffixes) => {
                self.value(base, expected).and_then(|base| self.suffixed(base, suffixes, expected))
            }
        };
        let term = term.or_at(expr.at)?;
        self.store.budget.check().or_at(expr.at)?;
        Ok(term)
    }

    /// Like [`value`](Self::value), for the name of a def and after a `#`. There, a first word that
    /// no open scope defines stands for itself.
    pub(super) fn name_value(&mut self, expr: &Expr<'_>, expected: Option<Ty>) -> Fallible<Term> {
        match &expr.kind {
            ExprKind::Word(text) => {
                let name = self.store.name(text);
                Ok(self.scoped_value(name).unwrap_or_else(|| self.store.literal(name, false)))
            }
            ExprKind::Suffixed(base, suffixes) => {
                let base = self.name_value(base, expected)?;
                self.suffixed(base, suffixes, expected)
            }
            _ => self.value(expr, expected),
        }
    }

    fn bits_literal(&mut self, parts: &[Expr<'_>]) -> Fallible<Term> {
        let mut bits = Terms::new();
        for part in parts {
            let term = self.value(part, None)?;
            match (self.store.head(term), self.store.width(self.store.ty(term))) {
                (Head::Bits | Head::Variable(_), Some(width)) => {
                    self.store.budget.require(bits.len() + width <= MAX_BITS, Limit::Bits);
                    bits.extend((0..width).rev().map(|position| self.store.bit_of(term, position)));
                }
                _ => match self.store.coerce(term, Ty::BIT) {
                    Some(bit) => bits.push(bit),
                    None => {
                        fail!(part.at => "expected a bit, or a literal or variable of bits, found {}", self.describe(term))
                    }
                },
            }
        }
        bits.reverse();
        Ok(self.store.bits(&bits))
    }

    fn list_literal(&mut self, exprs: &[Expr<'_>], written: Option<&Type<'_>>, expected: Option<Ty>) -> Fallible<Term> {
        let wanted = expected.and_then(|ty| self.store.element_type(ty));
        if let (Some(expected), None) = (expected, wanted) {
            fail!("expected a value of type `{}`, found a list", self.store.show_type(expected));
        }
        let mut elements = Terms::new();
        let mut shared = None;
        for expr in exprs {
            let element = self.value(expr, wanted)?;
            shared = self.widen(shared, element).or_at(expr.at)?;
            elements.push(element);
        }
        let written = written.map(|ty| self.ty(ty)).transpose()?;
        for (found, target) in [(shared, written), (written.or(shared), wanted)] {
            if let (Some(found), Some(target)) = (found, target)
                && !self.store.is_convertible(found, target)
            {
                let [target, found] = [target, found].map(|ty| self.store.show_type(ty));
                fail!("expected a list of `{target}`, found a list of `{found}`");
            }
        }
        match written.or(shared).or(wanted) {
            Some(element) => Ok(self.store.list(element, &elements)),
            None => {
                Err(Fault::error("the type of this list is not known").with_help("write it after the list: `[]<int>`"))
            }
        }
    }

    /// The type that `term` shares with the values before it, which share `so_far`. `?` goes with any.
    pub(super) fn widen(&mut self, so_far: Option<Ty>, term: Term) -> Fallible<Option<Ty>> {
        match so_far {
            _ if term == Term::UNSET => Ok(so_far),
            None => Ok(Some(self.store.ty(term))),
            Some(ty) => match self.store.common_type(ty, self.store.ty(term)) {
                Some(shared) => Ok(Some(shared)),
                None => fail!("expected a value of type `{}`, found {}", self.store.show_type(ty), self.describe(term)),
            },
        }
    }

    fn dag_literal(&mut self, exprs: &[(Expr<'_>, Option<&str>)]) -> Fallible<Term> {
        let mut parts = Terms::new();
        for (expr, name) in exprs {
            parts.push(self.value(expr, None)?);
            parts.push(name.map_or(Term::UNSET, |name| self.store.string(name)));
        }
        Ok(self.store.dag(&parts))
    }

    fn suffixed(&mut self, mut term: Term, suffixes: &[Suffix<'_>], expected: Option<Ty>) -> Fallible<Term> {
        for suffix in suffixes {
            let (result, at) = match suffix {
                Suffix::Bits(at, ranges) => (self.bit_range(term, ranges), *at),
                Suffix::Subscript { at, indices, has_comma } => (self.subscript(term, indices, *has_comma, *at), *at),
                Suffix::Field(word) => (self.field_access(term, *word), word.at),
                Suffix::Paste(at, right) => (self.paste(term, right.as_ref(), expected), *at),
            };
            term = result.or_at(at)?;
            self.store.budget.check().or_at(at)?;
        }
        Ok(term)
    }

    fn field_access(&mut self, record: Term, word: Word<'_>) -> Fallible<Term> {
        let name = self.store.name(word.text);
        let def = self.store.as_def(record);
        let owners =
            if def.is_some() { def.as_slice() } else { self.store.classes_of(self.store.ty(record)).unwrap_or(&[]) };
        let Some(field) = owners.iter().find_map(|&owner| self.store[owner].fields.named(name)) else {
            let fields = owners.iter().flat_map(|&owner| self.store[owner].fields.iter());
            let fault = Fault::error(format!("{} has no field `{}`", self.describe(record), word.text));
            return Err(fault.suggesting(word.text, fields.map(|field| self.store.text(field.name))));
        };
        self.field_of(record, name, field.ty, self.record)
    }

    fn paste(&mut self, left: Term, right: Option<&Expr<'_>>, expected: Option<Ty>) -> Fallible<Term> {
        if self.store.element_type(self.store.ty(left)).is_some() {
            let Some(expr) = right else { return Ok(left) };
            let right = self.value(expr, expected)?;
            if self.store.element_type(self.store.ty(right)).is_none() {
                fail!(expr.at => "only a list can be pasted to a list, not {}", self.describe(right));
            }
            return self.join(Operator::ListConcat, left, right);
        }
        let left = self.pasted_text(left)?;
        let right = match right {
            Some(expr) => self.name_value(expr, None).and_then(|right| self.pasted_text(right))?,
            None => self.store.string(""),
        };
        self.join(Operator::StrConcat, left, right)
    }

    fn pasted_text(&mut self, term: Term) -> Fallible<Term> {
        match self.store.ty(term) {
            Ty::UNSET => fail!("`?` cannot be pasted"),
            Ty::STRING => Ok(term),
            _ => self.cast(term, Ty::STRING),
        }
    }

    /// Concatenates two strings or two lists.
    pub(super) fn join(&mut self, operator: Operator, left: Term, right: Term) -> Fallible<Term> {
        self.operate(operator.head(Ty::UNSET, None), self.store.ty(left), &[left, right], Occasion::reading(None))
    }
}
