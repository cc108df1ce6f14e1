//! The bodies of records: fields, and the `let`s that set them.

use super::Evaluator;
use super::fold::Occasion;
use super::trail::Step;
use crate::fault::{Fallible, Fault, OrAt, fail};
use crate::operator::Operator;
use crate::source_map::Offset;
use crate::store::{Check, Field, Head, Name, RecordId, Term, Ty};
use crate::syntax::ast::{self, Assignment, Body, BodyItem, Declaration, Word};

/// What one `let` says.
#[derive(Clone)]
pub(super) struct Override {
    name: Name,
    /// The bits that it sets, starting with the one that takes the value's lowest. None for the whole field.
    positions: Vec<usize>,
    value: Term,
    at: Offset,
}

impl Evaluator {
    pub(super) fn body(&mut self, record: RecordId, body: &Body<'_>) -> Fallible {
        for parent in &body.parents {
            let class = self.class_named(parent.name)?;
            let arguments = self.arguments(class, parent)?;
            self.inherit(record, class, &arguments, parent.name.at)?;
        }
        self.apply_lets(record)?;
        for item in &body.items {
            match item {
                BodyItem::Field(declaration) => self.declare_field(record, declaration)?,
                BodyItem::Let(assignment) => {
                    let assignment = self.assignment(assignment, Some(record))?;
                    self.assign(record, &assignment)?;
                }
                BodyItem::Defvar(name, value) => self.defvar(*name, value)?,
                BodyItem::Check(check) => {
                    let check = self.check(check)?;
                    self.store[record].checks.push(check);
                }
            }
        }
        Ok(())
    }

    pub(super) fn check(&mut self, check: &ast::Check<'_>) -> Fallible<Check> {
        let condition = check.condition.as_ref().map(|condition| self.value(condition, None)).transpose()?;
        let mut message = self.value(&check.message, None)?;
        if condition.is_none() && self.store.as_def(message).is_some() {
            let repr = Operator::Repr.head(Ty::UNSET, None);
            message = self.operate(repr, Ty::STRING, &[message], Occasion::reading(None))?;
        }
        Ok(Check { condition, message, at: check.at })
    }

    pub(super) fn declared_name(&mut self, word: Word<'_>) -> Fallible<Name> {
        let name = self.store.name(word.text);
        if word.text == "NAME" {
            fail!(word.at => "`NAME` is the name of the record, and cannot be declared");
        }
        if self.is_local(name) {
            fail!(word.at => "there already is a variable called `{}` here", word.text);
        }
        Ok(name)
    }

    pub(super) fn new_field(&mut self, name: Name, declaration: &Declaration<'_>) -> Fallible<Field> {
        let ty = self.ty(&declaration.ty)?;
        let value = self.store.field_value(Term::UNSET, ty).unwrap_or(Term::UNSET);
        Ok(Field { name, ty, value, at: declaration.name.at, is_open: declaration.is_open })
    }

    fn declare_field(&mut self, record: RecordId, declaration: &Declaration<'_>) -> Fallible {
        let name = self.declared_name(declaration.name)?;
        let field = self.new_field(name, declaration)?;
        self.add_field(record, field)?;
        let Some(expr) = &declaration.value else { return Ok(()) };
        let value = self.value(expr, Some(field.ty))?;
        self.assign(record, &Override { name, positions: Vec::new(), value, at: field.at })
    }

    /// A field that is declared again keeps its type and its place among the others.
    pub(super) fn add_field(&mut self, record: RecordId, field: Field) -> Fallible {
        match self.store[record].fields.position(field.name) {
            Some(position) => self.set_field(record, position, field.value, field.at),
            None => {
                self.store[record].fields.push(field);
                Ok(())
            }
        }
    }

    #[cold]
    pub(super) fn misfit(&self, field: &Field, value: Term) -> Fault {
        let name = self.store.text(field.name);
        let ty = self.store.show_type(field.ty);
        Fault::error(format!("`{name}` is of type `{ty}`, and cannot take {}", self.describe(value)))
    }

    pub(super) fn fitted(&mut self, field: &Field, value: Term) -> Fallible<Term> {
        self.store.field_value(value, field.ty).ok_or_else(|| self.misfit(field, value))
    }

    pub(super) fn set_field(&mut self, record: RecordId, position: usize, value: Term, at: Offset) -> Fallible {
        let field = self.store[record].fields[position];
        let value = self.fitted(&field, value).or_at(at)?;
        self.store[record].fields.set(position, value, at);
        self.store.budget.check().or_at(at)
    }

    fn field_position(&self, record: RecordId, name: Name) -> Fallible<usize> {
        let fields = &self.store[record].fields;
        fields.position(name).ok_or_else(|| {
            let written = self.store.text(name);
            let known = fields.iter().map(|field| self.store.text(field.name));
            let fault = Fault::error(format!("`{}` has no field `{written}`", self.label(record)));
            fault.suggesting(written, known)
        })
    }

    /// Reads a `let`. In the body of a `record`, the field's type is known.
    pub(super) fn assignment(&mut self, assignment: &Assignment<'_>, record: Option<RecordId>) -> Fallible<Override> {
        let name = self.store.name(assignment.name.text);
        let at = assignment.name.at;
        let positions = self.bit_positions(&assignment.bits)?;
        let expected = match record {
            Some(_) if !positions.is_empty() => Some(self.store.bits_type(positions.len())),
            Some(record) => Some(self.store[record].fields[self.field_position(record, name).or_at(at)?].ty),
            None => None,
        };
        Ok(Override { name, positions, value: self.value(&assignment.value, expected)?, at })
    }

    /// Applies the `let` statements that are open.
    pub(super) fn apply_lets(&mut self, record: RecordId) -> Fallible {
        let lets = std::mem::take(&mut self.lets);
        self.store.budget.spend(lets.len());
        self.during(Step::Defining(record), |this| lets.iter().try_for_each(|each| this.assign(record, each)))?;
        self.lets = lets;
        Ok(())
    }

    pub(super) fn refuse_self_assignment(&self, name: Name, value: Term) -> Fallible {
        if self.store.head(value) == Head::Variable(name) {
            fail!("`{}` cannot be its own value", self.store.text(name));
        }
        Ok(())
    }

    fn assign(&mut self, record: RecordId, assignment: &Override) -> Fallible {
        let &Override { name, ref positions, value, at } = assignment;
        let position = self.field_position(record, name).or_at(at)?;
        let value = match positions.as_slice() {
            [] => self.refuse_self_assignment(name, value).map(|()| value),
            _ => self.with_bits_set(self.store[record].fields[position], positions, value),
        };
        self.set_field(record, position, value.or_at(at)?, at)
    }

    fn with_bits_set(&mut self, field: Field, positions: &[usize], value: Term) -> Fallible<Term> {
        if self.store.head(field.value) != Head::Bits {
            fail!(
                "`{}` is of type `{}`, so it has no bits to set",
                self.store.text(field.name),
                self.store.show_type(field.ty)
            );
        }
        let ty = self.store.bits_type(positions.len());
        let Some(new) = self.store.coerce(value, ty) else {
            fail!("{} cannot be set to {}", ir_core::counted(positions.len(), "bit"), self.describe(value));
        };
        let mut bits = self.store.children(field.value).to_vec();
        let mut is_set = vec![false; bits.len()];
        for (source, &target) in positions.iter().enumerate() {
            match is_set.get_mut(target).map(|is_set| std::mem::replace(is_set, true)) {
                Some(false) => bits[target] = self.store.bit_of(new, source),
                Some(true) => fail!("bit {target} of `{}` is set twice", self.store.text(field.name)),
                None => fail!("`{}` has no bit {target}", self.store.text(field.name)),
            }
        }
        Ok(self.store.bits(&bits))
    }
}
