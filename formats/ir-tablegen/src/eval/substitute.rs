//! Replacing variables in terms, and computing what that makes known.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Evaluator;
use super::fold::Occasion;
use crate::fault::{Fallible, OrAt};
use crate::operator::Operator;
use crate::store::{Check, Head, Mentions, Name, RecordId, Term, Terms};

#[derive(Clone, Copy)]
enum Binding {
    /// It may mention the other variables, as a default for a template argument does.
    Given(Term),
    /// Its value is being worked out, so a mention of it in there stays.
    Busy,
    Ready(Term),
}

/// What holds only in the part of a term that is being visited.
#[derive(Clone, Default)]
struct Surroundings {
    /// The variables that enclosing operators bind.
    hidden: SmallVec<[Name; 2]>,
    /// In the arguments of a class, nothing is final: the class's own record completes them.
    in_arguments: bool,
}

/// Values for variables.
#[derive(Clone)]
pub(super) struct Substitution {
    bindings: SmallVec<[(Name, Binding); 8]>,
    /// A term that mentions none of this stays as it is.
    affects: Mentions,
    occasion: Occasion,
    /// When a def is completed: the values of its fields, as far as they were asked for.
    own_fields: Option<FxHashMap<Name, Option<Term>>>,
    /// When a copy of an anonymous def is completed: its old and its new name.
    renaming: Option<(Name, Name)>,
    surroundings: Surroundings,
}

impl Substitution {
    pub fn new(record: Option<RecordId>) -> Self {
        Self {
            bindings: SmallVec::new(),
            affects: Mentions::NOTHING,
            occasion: Occasion::reading(record),
            own_fields: None,
            renaming: None,
            surroundings: Surroundings::default(),
        }
    }

    /// Gives the fields of `record` for the variables that name them.
    pub fn completing(record: RecordId, renaming: Option<(Name, Name)>) -> Self {
        let own_fields = Some(FxHashMap::default());
        Self { affects: Mentions::ANY_VARIABLE, own_fields, renaming, ..Self::new(Some(record)) }.finally()
    }

    /// The same, where a def that is not found now never will be.
    pub fn finally(mut self) -> Self {
        self.affects = self.affects | Mentions::LATE;
        self.occasion.is_final = true;
        self
    }

    /// The same values, for the terms of another record.
    pub fn for_record(&self, record: RecordId) -> Self {
        Self { occasion: Occasion::reading(Some(record)), ..self.clone() }
    }

    pub fn bind(&mut self, name: Name, value: Term) {
        let may_be_bound = self.affects.meets(Mentions::variable(name));
        self.affects = self.affects | Mentions::variable(name);
        match self.bindings.iter_mut().find(|binding| may_be_bound && binding.0 == name) {
            Some(binding) => binding.1 = Binding::Given(value),
            None => self.bindings.push((name, Binding::Given(value))),
        }
    }

    fn occasion(&self) -> Occasion {
        Occasion { is_final: self.occasion.is_final && !self.surroundings.in_arguments, ..self.occasion }
    }

    /// Whether a bit that names an unset field keeps doing so. Encodings of instructions rely on it.
    fn keeps_unset_bits(&self) -> bool {
        self.own_fields.is_some() && !self.surroundings.in_arguments && self.surroundings.hidden.is_empty()
    }
}

impl Evaluator {
    #[inline]
    pub(super) fn substitute(&mut self, term: Term, with: &mut Substitution) -> Fallible<Term> {
        if self.store.mentions(term).meets(with.affects) { self.rebuild(term, with) } else { Ok(term) }
    }

    fn rebuild(&mut self, term: Term, with: &mut Substitution) -> Fallible<Term> {
        self.deeper(|this| match this.store.head(term) {
            Head::Variable(name) => Ok(this.look_up(name, with)?.unwrap_or(term)),
            Head::AnonymousName(name) => {
                let name = with.renaming.filter(|renaming| renaming.0 == name).map_or(name, |renaming| renaming.1);
                Ok(match with.occasion().is_final {
                    true => this.store.literal(name, false),
                    false => this.store.anonymous_name(name),
                })
            }
            Head::Bits => this.rebuild_bits(term, with),
            Head::Operation { operator, .. } => this.rebuild_operation(term, operator, with),
            head => this.rebuild_children(term, head, with),
        })
    }

    fn rebuild_children(&mut self, term: Term, head: Head, with: &mut Substitution) -> Fallible<Term> {
        let was_in_arguments = with.surroundings.in_arguments;
        with.surroundings.in_arguments |= matches!(head, Head::Instance { .. });
        let mut children = Terms::from_slice(self.store.children(term));
        self.store.budget.spend(children.len());
        for child in &mut children {
            *child = self.substitute(*child, with)?;
        }
        with.surroundings.in_arguments = was_in_arguments;
        if *children == *self.store.children(term) {
            return Ok(term);
        }
        let ty = self.store.ty(term);
        match head {
            Head::BitOf(position) => Ok(self.store.bit_of(children[0], position as usize)),
            Head::FieldOf(name) => self.field_of(children[0], name, ty, with.occasion.record),
            Head::Instance { class, at } => self.instance(class, ty, &children, at),
            _ => Ok(self.store.term(head, ty, &children)),
        }
    }

    fn rebuild_bits(&mut self, term: Term, with: &mut Substitution) -> Fallible<Term> {
        let mut bits = Terms::from_slice(self.store.children(term));
        // Neighbours are mostly bits of one term, which is then rebuilt once.
        let mut last = (Term::UNSET, Term::UNSET);
        for bit in &mut bits {
            let (whole, position) = match self.store.head(*bit) {
                Head::BitOf(position) => (self.store.children(*bit)[0], position as usize),
                _ => (*bit, 0),
            };
            if last.0 != whole {
                last = (whole, self.substitute(whole, with)?);
            }
            if last.1 != whole {
                let new = self.store.bit_of(last.1, position);
                *bit = if new == Term::UNSET && with.keeps_unset_bits() { *bit } else { new };
            }
        }
        Ok(self.store.term(Head::Bits, self.store.ty(term), &bits))
    }

    fn rebuild_operation(&mut self, term: Term, operator: Operator, with: &mut Substitution) -> Fallible<Term> {
        let mut operands = Terms::from_slice(self.store.children(term));
        let first = self.substitute(operands[0], with)?;
        // What is not needed is not evaluated, which is how recursion ends.
        match (operator, self.store.as_int(first)) {
            (Operator::If, Some(condition)) => {
                return self.substitute(operands[if condition != 0 { 1 } else { 2 }], with);
            }
            (Operator::And, Some(all @ 0)) | (Operator::Or, Some(all @ -1)) => return Ok(self.store.int(all)),
            _ => operands[0] = first,
        }
        let outer = with.surroundings.hidden.len();
        for position in 1..operands.len() {
            if position + 1 == operands.len() {
                let bound = operator.bound_operands().iter();
                with.surroundings.hidden.extend(bound.filter_map(|&position| self.store.as_name(operands[position])));
            }
            operands[position] = self.substitute(operands[position], with)?;
        }
        with.surroundings.hidden.truncate(outer);
        let occasion = with.occasion();
        if *operands == *self.store.children(term) && !(occasion.is_final && operator.is_late()) {
            return Ok(term);
        }
        self.operate(self.store.head(term), self.store.ty(term), &operands, occasion)
    }

    fn look_up(&mut self, name: Name, with: &mut Substitution) -> Fallible<Option<Term>> {
        if with.surroundings.hidden.contains(&name) {
            return Ok(None);
        }
        if let (Some(known), Some(record)) = (&mut with.own_fields, with.occasion.record) {
            if let Some(&value) = known.get(&name) {
                return Ok(value);
            }
            let value = self.store[record].fields.named(name).map(|field| field.value);
            let Some(value) = value.filter(|&value| value != Term::UNSET) else { return Ok(None) };
            if self.store.is_concrete(value) {
                return Ok(Some(value));
            }
            // Until it is known, a field that depends on itself finds nothing.
            known.insert(name, None);
            let value = self.substitute_afresh(value, with)?;
            with.own_fields.get_or_insert_default().insert(name, Some(value));
            return Ok(Some(value));
        }
        let Some(position) = with.bindings.iter().position(|binding| binding.0 == name) else { return Ok(None) };
        Ok(match with.bindings[position].1 {
            Binding::Busy => None,
            Binding::Ready(value) => Some(value),
            Binding::Given(value) => {
                with.bindings[position].1 = Binding::Busy;
                let value = self.substitute_afresh(value, with)?;
                with.bindings[position].1 = Binding::Ready(value);
                Some(value)
            }
        })
    }

    /// Substitutes in a variable's value, which is not surrounded by what surrounds the variable.
    fn substitute_afresh(&mut self, value: Term, with: &mut Substitution) -> Fallible<Term> {
        let surroundings = std::mem::take(&mut with.surroundings);
        let value = self.substitute(value, with);
        with.surroundings = surroundings;
        value
    }

    pub(super) fn substitute_check(&mut self, check: Check, with: &mut Substitution) -> Fallible<Check> {
        let condition =
            check.condition.map(|condition| self.substitute(condition, with)).transpose().or_at(check.at)?;
        Ok(Check { condition, message: self.substitute(check.message, with).or_at(check.at)?, ..check })
    }

    /// Substitutes in the name, the fields and the checks of `record`.
    pub(super) fn substitute_record(&mut self, record: RecordId, with: &mut Substitution) -> Fallible {
        self.store[record].name = self.substitute(self.store[record].name, with)?;
        self.store.budget.spend(self.store[record].fields.len() / 8);
        for position in 0..self.store[record].fields.len() {
            let field = self.store[record].fields[position];
            let value = self.substitute(field.value, with).or_at(field.at)?;
            if value != field.value {
                self.set_field(record, position, value, field.at)?;
            }
        }
        for position in 0..self.store[record].checks.len() {
            self.store[record].checks[position] = self.substitute_check(self.store[record].checks[position], with)?;
        }
        Ok(())
    }

    /// Whether `term` mentions a variable that `is_sought` accepts, and that no operator in it binds.
    pub(super) fn has_free_variable(&mut self, term: Term, is_sought: &dyn Fn(Name) -> bool) -> bool {
        if !self.store.mentions(term).meets(Mentions::ANY_VARIABLE) {
            return false;
        }
        self.store.budget.spend(1);
        let children = Terms::from_slice(self.store.children(term));
        let bound = match self.store.head(term) {
            Head::Variable(name) | Head::AnonymousName(name) => return is_sought(name),
            Head::Operation { operator, .. } => operator.bound_operands(),
            _ => &[],
        };
        let hidden: SmallVec<[Name; 2]> = bound.iter().filter_map(|&at| self.store.as_name(children[at])).collect();
        children.iter().enumerate().any(|(position, &child)| match position + 1 < children.len() || hidden.is_empty() {
            true => self.has_free_variable(child, is_sought),
            false => self.has_free_variable(child, &|name| !hidden.contains(&name) && is_sought(name)),
        })
    }
}
