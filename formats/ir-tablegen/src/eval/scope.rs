//! What names mean.

use rustc_hash::FxHashMap;

use super::Evaluator;
use super::fold::Occasion;
use crate::fault::{Fallible, Fault, fail};
use crate::operator::Operator;
use crate::store::{Name, RecordId, RecordKind, Term, Ty};
use crate::syntax::ast::{Expr, Type, Word};

/// The names that a construct adds, in the order in which they are tried.
#[derive(Default)]
pub(super) struct Scope {
    /// From `defvar`.
    locals: FxHashMap<Name, Term>,
    /// The record whose fields are visible.
    record: Option<RecordId>,
    /// Template arguments, `NAME`, and the variables of loops and operators.
    variables: FxHashMap<Name, Term>,
    /// It belongs to an operator such as `!foreach`.
    is_operator: bool,
}

/// Opening scopes and adding to them.
impl Evaluator {
    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        self.scopes.push(Scope::default());
        let result = work(self);
        self.scopes.pop();
        result
    }

    /// Runs `work` on the text of `record`, whose fields it sees.
    pub(super) fn within(&mut self, record: RecordId, work: impl FnOnce(&mut Self) -> Fallible) -> Fallible {
        self.record = Some(record);
        self.scopes.push(Scope { record: Some(record), ..Scope::default() });
        let result = work(self);
        self.scopes.pop();
        self.record = None;
        result
    }

    /// Lets `written` stand for the variable `name` in the innermost scope.
    pub(super) fn add_variable(&mut self, written: Name, name: Name, ty: Ty) {
        let variable = self.store.variable(name, ty);
        self.scopes.last_mut().expect("variables belong to a scope").variables.insert(written, variable);
    }

    /// Adds a variable of an operator. It may not hide a field, nor a variable of an operator around it.
    pub(super) fn add_operator_variable(&mut self, name: Name, ty: Ty) -> Fallible {
        self.scopes.last_mut().expect("an operator has opened a scope").is_operator = true;
        let mut operators = self.scopes.iter().rev().take_while(|scope| scope.is_operator);
        if self.is_field(name) || operators.any(|scope| scope.variables.contains_key(&name)) {
            fail!("there already is a variable or a field called `{}` here", self.store.text(name));
        }
        self.add_variable(name, name, ty);
        Ok(())
    }

    pub(super) fn is_local(&self, name: Name) -> bool {
        self.scopes.last().is_some_and(|scope| scope.locals.contains_key(&name))
    }

    fn is_field(&self, name: Name) -> bool {
        self.record.is_some_and(|record| self.store[record].fields.named(name).is_some())
    }

    /// The name of a new global, which no def or other global has.
    pub(super) fn new_global(&mut self, word: Word<'_>) -> Fallible<Name> {
        let name = self.store.name(word.text);
        if self.store.defs.contains_key(&name) || self.globals.contains_key(&name) {
            fail!(word.at => "there already is a def or a global variable called `{}`", word.text);
        }
        Ok(name)
    }

    pub(super) fn defvar(&mut self, word: Word<'_>, value: &Expr<'_>) -> Fallible {
        let name = if self.scopes.is_empty() { self.new_global(word)? } else { self.store.name(word.text) };
        if self.is_local(name) || self.is_field(name) {
            fail!(word.at => "there already is a variable or a field called `{}` here", word.text);
        }
        let value = self.value(value, None)?;
        self.scopes.last_mut().map_or(&mut self.globals, |scope| &mut scope.locals).insert(name, value);
        Ok(())
    }

    pub(super) fn deftype(&mut self, word: Word<'_>, ty: &Type<'_>) -> Fallible {
        let name = self.store.name(word.text);
        if self.type_aliases.contains_key(&name) || self.store.classes.contains_key(&name) {
            fail!(word.at => "there already is a type called `{}`", word.text);
        }
        let ty = self.ty(ty)?;
        if self.store.classes_of(ty).is_some() {
            fail!(word.at => "`deftype` cannot give a class another name");
        }
        self.type_aliases.insert(name, ty);
        Ok(())
    }
}

/// Looking names up.
impl Evaluator {
    /// What `name` means in the open scopes.
    pub(super) fn scoped_value(&mut self, name: Name) -> Option<Term> {
        for scope in self.scopes.iter().rev() {
            if let Some(&value) = scope.locals.get(&name) {
                return Some(value);
            }
            if let Some(field) = scope.record.and_then(|record| self.store[record].fields.named(name)) {
                return Some(self.store.variable(name, field.ty));
            }
            if let Some(&variable) = scope.variables.get(&name) {
                return Some(variable);
            }
        }
        None
    }

    pub(super) fn named_value(&mut self, text: &str) -> Fallible<Term> {
        let name = self.store.name(text);
        if let Some(value) = self.scoped_value(name) {
            return Ok(value);
        }
        if let Some(&def) = self.store.defs.get(&name) {
            return Ok(self.store.def_term(def));
        }
        if let Some(&value) = self.globals.get(&name) {
            return Ok(value);
        }
        // A def may name itself, but is looked up only when it has all its classes.
        if let Some(record) = self.record.filter(|_| self.multiclass.is_none())
            && self.store[record].kind == RecordKind::Def
            && self.store.known_name(record) == Some(name)
        {
            let ty = self.store.type_of_record(record);
            return self.cast(self.store[record].name, ty);
        }
        Err(self.unknown_value(text, name))
    }

    /// `!cast<ty>(term)`
    pub(super) fn cast(&mut self, term: Term, ty: Ty) -> Fallible<Term> {
        self.operate(Operator::Cast.head(ty, None), ty, &[term], Occasion::reading(self.record))
    }

    #[cold]
    fn unknown_value(&self, text: &str, name: Name) -> Fault {
        let fault = Fault::error(format!("`{text}` is not defined"));
        if self.store.classes.contains_key(&name) {
            return fault.with_help(&format!("it is a class; `{text}<>` makes a record of it"));
        }
        let scoped = self.scopes.iter().flat_map(|scope| {
            let fields = scope.record.iter().flat_map(|&record| self.store[record].fields.iter());
            scope.locals.keys().chain(scope.variables.keys()).chain(fields.map(|field| &field.name))
        });
        let known = scoped.chain(self.store.defs.keys()).chain(self.globals.keys());
        fault.suggesting(text, known.map(|&name| self.store.text(name)))
    }

    fn template(&self, word: Word<'_>, what: &str, table: &FxHashMap<Name, RecordId>) -> Fallible<RecordId> {
        let name = self.store.find_name(word.text);
        name.and_then(|name| table.get(&name).copied()).ok_or_else(|| {
            let fault = Fault::error(format!("there is no {what} `{}`", word.text)).or_at(word.at);
            match name {
                Some(name) if self.multiclasses.contains_key(&name) => {
                    fault.with_help("it is a multiclass, for `defm`")
                }
                Some(name) if self.store.classes.contains_key(&name) => fault.with_help("it is a class, for `def`"),
                _ => fault.suggesting(word.text, table.keys().map(|&name| self.store.text(name))),
            }
        })
    }

    pub(super) fn class_named(&self, word: Word<'_>) -> Fallible<RecordId> {
        self.template(word, "class", &self.store.classes)
    }

    pub(super) fn multiclass_named(&self, word: Word<'_>) -> Fallible<RecordId> {
        self.template(word, "multiclass", &self.multiclasses)
    }

    pub(super) fn ty(&mut self, ty: &Type<'_>) -> Fallible<Ty> {
        Ok(match ty {
            Type::Bit => Ty::BIT,
            Type::Int => Ty::INT,
            Type::String => Ty::STRING,
            Type::Dag => Ty::DAG,
            Type::Bits(width) => self.store.bits_type(*width),
            Type::List(element) => {
                let element = self.ty(element)?;
                self.store.list_type(element)
            }
            Type::Named(word) => match self.store.find_name(word.text).and_then(|name| self.type_aliases.get(&name)) {
                Some(&ty) => ty,
                None => {
                    let class = self.class_named(*word)?;
                    self.store.record_type(&[class])
                }
            },
        })
    }
}
