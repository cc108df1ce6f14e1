//! Classes: their template arguments, and inheriting from them.

use smallvec::SmallVec;

use super::Evaluator;
use super::substitute::Substitution;
use super::trail::Step;
use crate::fault::{Fallible, Fault, OrAt, fail};
use crate::limits::{Limit, MAX_SUPERCLASSES};
use crate::source_map::Offset;
use crate::store::{Field, Head, Name, RecordData, RecordId, RecordKind, Term, Terms, Ty};
use crate::syntax::ast::{Body, Declaration, Reference, Word};

/// Declaring classes and their template arguments.
impl Evaluator {
    pub(super) fn class(&mut self, word: Word<'_>, parameters: &[Declaration<'_>], body: &Body<'_>) -> Fallible {
        let name = self.store.name(word.text);
        if self.type_aliases.contains_key(&name) {
            fail!(word.at => "there already is a type called `{}`", word.text);
        }
        let declared = self.store.classes.get(&name).copied();
        let class = declared.unwrap_or_else(|| self.new_template(RecordKind::Class, word));
        let data = &mut self.store[class];
        // An empty class only declares its name.
        if !(data.fields.is_empty() && data.parents.is_empty() && data.parameters.is_empty()) {
            let fault = Fault::error(format!("there already is a class `{}`", word.text)).or_at(word.at);
            return Err(fault.with_note(data.places[0], "it is defined here"));
        }
        data.places[0] = word.at;
        self.store.classes.insert(name, class);
        self.within(class, |this| {
            this.declare_parameters(class, parameters)?;
            this.body(class, body)
        })?;
        if declared.is_some() && !body.parents.is_empty() {
            self.update_descendants(class)?;
        }
        Ok(())
    }

    /// Passes the superclasses of `class` on to the classes that derived from it before it had any.
    fn update_descendants(&mut self, class: RecordId) -> Fallible {
        let mut descendants: Vec<_> = self.store.classes.values().copied().collect();
        self.store.budget.spend(descendants.len());
        descendants.retain(|&other| self.store.derives(other, class));
        descendants.sort_by_key(|&other| self.store[other].ancestors.len());
        descendants.into_iter().try_for_each(|other| self.update_ancestors(other))
    }

    fn update_ancestors(&mut self, record: RecordId) -> Fallible {
        let count: usize =
            self.store[record].parents.iter().map(|&parent| self.store[parent].ancestors.len() + 1).sum();
        if count > MAX_SUPERCLASSES {
            return Err(Limit::Superclasses.into());
        }
        if self.store[record].kind == RecordKind::Class {
            self.store.budget.keep(count * size_of::<RecordId>());
            self.store[record].ancestors = self.store.superclasses(record).collect();
        }
        Ok(())
    }

    pub(super) fn new_template(&mut self, kind: RecordKind, word: Word<'_>) -> RecordId {
        let name = self.store.string(word.text);
        let template = self.store.add_record(RecordData::new(kind, name, word.at));
        self.store[template].name_variable = Some(self.qualified(template, "NAME"));
        template
    }

    /// The name that a template argument has in terms.
    fn qualified(&mut self, template: RecordId, argument: &str) -> Name {
        let separator = if self.store[template].kind == RecordKind::Class { ":" } else { "::" };
        self.store.name(&[self.store.record_name(template), separator, argument].concat())
    }

    /// What `NAME` means in the text of `record`.
    pub(super) fn own_name(&mut self, record: RecordId) -> Term {
        match self.store[record].name_variable {
            Some(variable) => self.store.variable(variable, Ty::STRING),
            None => self.store[record].name,
        }
    }

    /// Adds `NAME` and the template arguments to `template` and to the innermost scope.
    pub(super) fn declare_parameters(&mut self, template: RecordId, parameters: &[Declaration<'_>]) -> Fallible {
        let written = self.store.name("NAME");
        let name = self.qualified(template, "NAME");
        self.add_variable(written, name, Ty::STRING);
        for declaration in parameters {
            let written = self.declared_name(declaration.name)?;
            let name = self.qualified(template, declaration.name.text);
            if self.store[template].parameters.named(name).is_some() {
                fail!(declaration.name.at => "there already is a template argument `{}`", declaration.name.text);
            }
            let parameter = Field { is_open: false, ..self.new_field(name, declaration)? };
            let position = self.store[template].parameters.len();
            self.store[template].parameters.push(parameter);
            self.add_variable(written, name, parameter.ty);
            if let Some(expr) = &declaration.value {
                let default = self.value(expr, Some(parameter.ty))?;
                self.refuse_self_assignment(name, default).or_at(expr.at)?;
                let default = self.fitted(&parameter, default).or_at(expr.at)?;
                self.store[template].parameters.set(position, default, parameter.at);
            }
        }
        Ok(())
    }
}

/// Applying classes.
impl Evaluator {
    /// The arguments that `reference` gives to `template`, each as the type that it must have.
    pub(super) fn arguments(&mut self, template: RecordId, reference: &Reference<'_>) -> Fallible<Terms> {
        let Word { text: template_name, at: template_at } = reference.name;
        let mut is_given = SmallVec::<[bool; 16]>::from_elem(false, self.store[template].parameters.len());
        let mut arguments = Terms::new();
        let mut follows_named = false;
        for (index, argument) in reference.arguments.iter().enumerate() {
            let at = argument.value.at;
            let position = match &argument.name {
                Some(name) => self.parameter_named(template, name).or_at(at)?,
                None if follows_named => fail!(at => "an argument without a name cannot follow one with a name"),
                None if index < is_given.len() => index,
                None => fail!(at => "`{template_name}` takes only {}", ir_core::counted(index, "template argument")),
            };
            let Field { name, ty, .. } = self.store[template].parameters[position];
            if std::mem::replace(&mut is_given[position], true) {
                fail!(at => "`{}` is given twice", self.store.text(name));
            }
            let value = self.value(&argument.value, Some(ty))?;
            follows_named = argument.name.is_some();
            arguments.push(match self.store.coerce(value, ty) {
                Some(Term::UNSET) if follows_named => fail!(at => "an argument with a name cannot be `?`"),
                Some(value) if follows_named => self.store.term(Head::NamedArgument(name), ty, &[value]),
                Some(value) => value,
                None => return Err(self.misfit(&self.store[template].parameters[position], value).or_at(at)),
            });
        }
        let mut parameters = self.store[template].parameters.iter().zip(is_given);
        if let Some((missing, _)) =
            parameters.find(|(parameter, is_given)| !is_given && !self.store.is_complete(parameter.value))
        {
            let fault =
                Fault::error(format!("the template argument `{}` needs a value", self.store.text(missing.name)));
            return Err(fault.or_at(template_at).with_note(missing.at, "it is declared here"));
        }
        Ok(arguments)
    }

    fn parameter_named(&mut self, template: RecordId, written: &str) -> Fallible<usize> {
        let name = self.qualified(template, written);
        let parameters = &self.store[template].parameters;
        parameters.position(name).ok_or_else(|| {
            let names = parameters.iter().filter_map(|parameter| self.store.text(parameter.name).rsplit(':').next());
            Fault::error(format!("`{}` has no template argument `{written}`", self.label(template)))
                .suggesting(written, names)
        })
    }

    /// Values for the template arguments of `template`, and if `name` is given for its `NAME`.
    pub(super) fn bind_arguments(
        &mut self,
        template: RecordId,
        arguments: &[Term],
        name: Option<Term>,
        record: Option<RecordId>,
    ) -> Substitution {
        self.store.budget.spend(self.store[template].parameters.len());
        let data = &self.store[template];
        let mut with = Substitution::new(record);
        let is_positional = |argument: &&Term| !matches!(self.store.head(**argument), Head::NamedArgument(_));
        for (position, parameter) in data.parameters.iter().enumerate() {
            with.bind(parameter.name, *arguments.get(position).filter(is_positional).unwrap_or(&parameter.value));
        }
        for &argument in arguments {
            if let Head::NamedArgument(name) = self.store.head(argument) {
                with.bind(name, self.store.children(argument)[0]);
            }
        }
        if let (Some(variable), Some(name)) = (data.name_variable, name) {
            with.bind(variable, name);
        }
        with
    }

    /// Gives `record` the fields and checks of `class`, with their variables as they are.
    pub(super) fn copy_members(&mut self, record: RecordId, class: RecordId) -> Fallible {
        let checks = self.store[class].checks.clone();
        self.store.budget.keep(self.store[class].member_bytes());
        self.store[record].checks.extend(checks);
        if self.store[record].fields.is_empty() {
            self.store[record].fields = self.store[class].fields.clone();
            return Ok(());
        }
        (0..self.store[class].fields.len())
            .try_for_each(|position| self.add_field(record, self.store[class].fields[position]))
    }

    /// Makes `class`, which is named at `at`, a superclass of `record`.
    pub(super) fn inherit(&mut self, record: RecordId, class: RecordId, arguments: &[Term], at: Offset) -> Fallible {
        if self.store.derives(record, class) {
            fail!(at => "`{}` already derives from `{}`", self.label(record), self.label(class));
        }
        if class == record || self.store.derives(class, record) {
            fail!(at => "`{}` would derive from itself", self.label(record));
        }
        self.during(Step::Applying(class, at), |this| {
            this.copy_members(record, class)?;
            let name = this.own_name(record);
            let mut with = this.bind_arguments(class, arguments, Some(name), Some(record));
            this.substitute_record(record, &mut with)?;
            this.store[record].parents.push(class);
            this.update_ancestors(record)
        })
    }
}
