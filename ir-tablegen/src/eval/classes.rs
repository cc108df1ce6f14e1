//! Classes and the bodies of records: template arguments, inheritance, fields and `let`.

use smallvec::SmallVec;

use super::Evaluator;
use super::fold::Occasion;
use super::substitute::Substitution;
use super::trail::Step;
use crate::fault::{Fallible, Fault, OrAt, fail};
use crate::limits::{Limit, MAX_SUPERCLASSES};
use crate::operator::Operator;
use crate::source_map::Offset;
use crate::store::{Check, Field, Head, Name, RecordData, RecordId, RecordKind, Term, Terms, Ty};
use crate::syntax::ast::{self, Assignment, Body, BodyItem, Declaration, Reference, Word};

/// What one `let` says.
#[derive(Clone)]
pub(super) struct Override {
    name: Name,
    /// The bits that it sets, starting with the one that takes the value's lowest. None for the whole field.
    positions: Vec<usize>,
    value: Term,
    at: Offset,
}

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
        let (written, name) = (self.store.name("NAME"), self.qualified(template, "NAME"));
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
        let (mut arguments, mut follows_named) = (Terms::new(), false);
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
        let (data, mut with) = (&self.store[template], Substitution::new(record));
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

/// Fields.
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

    fn declared_name(&mut self, word: Word<'_>) -> Fallible<Name> {
        let name = self.store.name(word.text);
        if word.text == "NAME" {
            fail!(word.at => "`NAME` is the name of the record, and cannot be declared");
        }
        if self.is_local(name) {
            fail!(word.at => "there already is a variable called `{}` here", word.text);
        }
        Ok(name)
    }

    fn new_field(&mut self, name: Name, declaration: &Declaration<'_>) -> Fallible<Field> {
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
    fn add_field(&mut self, record: RecordId, field: Field) -> Fallible {
        match self.store[record].fields.position(field.name) {
            Some(position) => self.set_field(record, position, field.value, field.at),
            None => {
                self.store[record].fields.push(field);
                Ok(())
            }
        }
    }

    #[cold]
    fn misfit(&self, field: &Field, value: Term) -> Fault {
        let (name, ty) = (self.store.text(field.name), self.store.show_type(field.ty));
        Fault::error(format!("`{name}` is of type `{ty}`, and cannot take {}", self.describe(value)))
    }

    fn fitted(&mut self, field: &Field, value: Term) -> Fallible<Term> {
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
            let (written, known) = (self.store.text(name), fields.iter().map(|field| self.store.text(field.name)));
            let fault = Fault::error(format!("`{}` has no field `{written}`", self.label(record)));
            fault.suggesting(written, known)
        })
    }

    /// Reads a `let`. In the body of a `record`, the field's type is known.
    pub(super) fn assignment(&mut self, assignment: &Assignment<'_>, record: Option<RecordId>) -> Fallible<Override> {
        let (name, at) = (self.store.name(assignment.name.text), assignment.name.at);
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

    fn refuse_self_assignment(&self, name: Name, value: Term) -> Fallible {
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
