//! Carrying out statements.

use super::Evaluator;
use super::defs::Defset;
use super::entries::{Copying, Entry, Loop};
use super::fold::Occasion;
use super::trail::Step;
use crate::fault::{Fallible, Fault, OrAt, fail};
use crate::operator::Operator;
use crate::source_map::Offset;
use crate::store::{Name, RecordData, RecordKind, Term, Ty};
use crate::syntax::ast::{Assignment, Body, Declaration, Expr, Reference, Statement, StatementKind, Type, Word};

impl Evaluator {
    pub fn statement(&mut self, statement: &Statement<'_>) -> Fallible {
        let at = statement.at;
        self.check_placement(&statement.kind).or_at(at)?;
        let outcome = match &statement.kind {
            StatementKind::Class { name, parameters, body } => self.class(*name, parameters, body),
            StatementKind::Def { name, body } => self.def(name.as_ref(), body, at),
            StatementKind::Multiclass { name, parameters, parents, body } => {
                self.multiclass(*name, parameters, parents, body)
            }
            StatementKind::Defm { name, parents } => self.defm(name.as_ref(), parents),
            StatementKind::Defset { ty, name, body } => self.defset(ty, *name, body),
            StatementKind::Deftype(name, ty) => self.deftype(*name, ty),
            StatementKind::Defvar(name, value) => self.defvar(*name, value),
            StatementKind::Foreach { variable, domain, body } => self.domain(domain).and_then(|(list, ty)| {
                let variable = self.store.name(variable.text);
                self.repeat(Some((variable, ty)), list, body, at)
            }),
            StatementKind::If { condition, then, otherwise } => self.if_then(condition, then, otherwise.as_deref()),
            StatementKind::Let { assignments, has_braces, body } => self.let_in(assignments, *has_braces, body),
            StatementKind::Check(check) => self.check(check).and_then(|check| self.add_entry(Entry::Check(check))),
        };
        // A step that is still open knows a better place.
        if self.trail.is_empty() { outcome.and_then(|()| Ok(self.store.budget.check()?)).or_at(at) } else { outcome }
    }

    fn block(&mut self, statements: &[Statement<'_>]) -> Fallible {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn check_placement(&self, statement: &StatementKind<'_>) -> Fallible {
        let (keyword, may_repeat) = match statement {
            StatementKind::Class { .. } => ("class", false),
            StatementKind::Multiclass { .. } => ("multiclass", false),
            StatementKind::Defset { .. } => ("defset", true),
            _ => return Ok(()),
        };
        if self.multiclass.is_some() {
            fail!("a `{keyword}` cannot stand in a multiclass");
        }
        if !may_repeat && !self.loop_bodies.is_empty() {
            fail!("a `{keyword}` cannot stand in a `foreach` or an `if`");
        }
        Ok(())
    }

    /// In a multiclass, a name that does not mention `NAME` starts with it.
    fn prefixed(&mut self, name: Term) -> Fallible<Term> {
        let Some(multiclass) = self.multiclass else { return Ok(name) };
        let variable = self.store[multiclass].name_variable;
        if self.has_free_variable(name, &|found| Some(found) == variable) {
            return Ok(name);
        }
        let prefix = self.own_name(multiclass);
        self.join(Operator::StrConcat, prefix, name)
    }

    /// The name of a `def` or `defm`, unless it has none.
    fn given_name(&mut self, expr: Option<&Expr<'_>>) -> Fallible<Option<Term>> {
        let Some(expr) = expr else { return Ok(None) };
        match self.name_value(expr, Some(Ty::STRING))? {
            Term::UNSET => Ok(None),
            name if self.store.ty(name) == Ty::STRING => self.prefixed(name).map(Some),
            name => fail!(expr.at => "a name must be a string, not {}", self.describe(name)),
        }
    }

    fn def(&mut self, name: Option<&Expr<'_>>, body: &Body<'_>, at: Offset) -> Fallible {
        let data = match self.given_name(name)? {
            Some(name) => RecordData::new(RecordKind::Def, name, at),
            None => RecordData::new(RecordKind::AnonymousDef, self.new_anonymous_name(), at),
        };
        let record = self.store.add_record(data);
        self.within(record, |this| this.body(record, body))?;
        self.add_entry(Entry::Def(record))
    }

    fn multiclass(
        &mut self,
        word: Word<'_>,
        parameters: &[Declaration<'_>],
        parents: &[Reference<'_>],
        body: &[Statement<'_>],
    ) -> Fallible {
        let name = self.store.name(word.text);
        let multiclass = self.new_template(RecordKind::Multiclass, word);
        if let Some(earlier) = self.multiclasses.insert(name, multiclass) {
            let fault = Fault::error(format!("there already is a multiclass `{}`", word.text)).or_at(word.at);
            return Err(fault.with_note(self.store[earlier].places[0], "it is defined here"));
        }
        self.multiclass = Some(multiclass);
        self.scoped(|this| {
            this.record = Some(multiclass);
            this.declare_parameters(multiclass, parameters)?;
            for parent in parents {
                let name = this.own_name(multiclass);
                let mut entries = Vec::new();
                this.expand(parent, name, &mut entries)?;
                this.extend_multiclass(entries);
            }
            this.record = None;
            this.block(body)
        })?;
        self.multiclass = None;
        Ok(())
    }

    /// Copies the entries of a multiclass, with `name` for its `NAME`.
    fn expand(&mut self, reference: &Reference<'_>, name: Term, entries: &mut Vec<Entry>) -> Fallible {
        let multiclass = self.multiclass_named(reference.name)?;
        let arguments = self.arguments(multiclass, reference)?;
        let with = self.bind_arguments(multiclass, &arguments, Some(name), None);
        let template = self.templates.get(&multiclass).cloned().unwrap_or_default();
        let copying = Copying { is_last: self.is_outermost(), origin: Some(reference.name.at) };
        self.during(Step::Applying(multiclass, reference.name.at), |this| {
            this.copy_entries(&template, &with, copying, Some(entries))
        })
    }

    fn defm(&mut self, name: Option<&Expr<'_>>, parents: &[Reference<'_>]) -> Fallible {
        let name = match self.given_name(name)? {
            Some(name) => name,
            None => {
                let name = self.new_anonymous_name();
                self.prefixed(name)?
            }
        };
        // Classes may follow the multiclasses.
        let is_class = |parent: &Reference<'_>| {
            self.store.find_name(parent.name.text).is_some_and(|name| self.store.classes.contains_key(&name))
        };
        let (multiclasses, classes) =
            parents.split_at(1 + parents[1..].iter().take_while(|&parent| !is_class(parent)).count());
        let mut entries = Vec::new();
        multiclasses.iter().try_for_each(|parent| self.expand(parent, name, &mut entries))?;
        for parent in classes {
            let class = self.class_named(parent.name)?;
            let arguments = self.arguments(class, parent)?;
            self.for_each_def(&entries, &|this, record| this.inherit(record, class, &arguments, parent.name.at))?;
        }
        for entry in entries {
            self.for_each_def(std::slice::from_ref(&entry), &Self::apply_lets)?;
            self.add_entry(entry)?;
        }
        Ok(())
    }

    fn defset(&mut self, ty: &Type<'_>, word: Word<'_>, body: &[Statement<'_>]) -> Fallible {
        let ty = self.ty(ty)?;
        let Some(element) = self.store.element_type(ty) else {
            fail!(word.at => "a defset must be a list, not of type `{}`", self.store.show_type(ty));
        };
        let name = self.new_global(word)?;
        self.defsets.push(Defset { element, members: Vec::new(), at: word.at });
        self.block(body)?;
        let members = self.defsets.pop().map(|defset| defset.members).unwrap_or_default();
        let members = self.store.list(element, &members);
        self.globals.insert(name, members);
        Ok(())
    }

    /// Reads `body` once, as that of a loop over `list`.
    fn repeat(&mut self, variable: Option<(Name, Ty)>, list: Term, body: &[Statement<'_>], at: Offset) -> Fallible {
        self.loop_bodies.push(Vec::new());
        self.scoped(|this| {
            if let Some((name, ty)) = variable {
                this.add_variable(name, name, ty);
            }
            this.block(body)
        })?;
        let body = self.loop_bodies.pop().unwrap_or_default();
        self.add_entry(Entry::Loop(Loop { variable: variable.map(|variable| variable.0), list, body, at }))
    }

    fn if_then(&mut self, expr: &Expr<'_>, then: &[Statement<'_>], otherwise: Option<&[Statement<'_>]>) -> Fallible {
        let condition = self.value(expr, None)?;
        let once = self.store.list(Ty::BIT, &[Term::bit(true)]);
        let never = self.store.list(Ty::BIT, &[]);
        for (body, operands) in [(Some(then), [condition, once, never]), (otherwise, [condition, never, once])] {
            let Some(body) = body else { continue };
            let choice = Operator::If.head(Ty::UNSET, None);
            let list = self.operate(choice, self.store.ty(once), &operands, Occasion::reading(None))?;
            self.repeat(None, list, body, expr.at)?;
        }
        Ok(())
    }

    fn let_in(&mut self, assignments: &[Assignment<'_>], has_braces: bool, body: &[Statement<'_>]) -> Fallible {
        let outer = self.lets.len();
        for assignment in assignments {
            let assignment = self.assignment(assignment, None)?;
            self.lets.push(assignment);
        }
        if has_braces {
            self.scoped(|this| this.block(body))?
        } else {
            self.block(body)?
        }
        self.lets.truncate(outer);
        Ok(())
    }
}
