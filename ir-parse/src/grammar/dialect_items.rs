//! The types and attributes of dialects, which start with `!` and `#`.

use ir_core::internal::methods::*;
use ir_core::{Attr, AttrKind, Dialect, Item, OpParser, ParametricDef, Type, TypeKind, did_you_mean};

use super::aliases::alias;
use super::attrs::key;
use super::backend::Backend;
use super::opaque::{opaque, unnamed_opaque};
use super::types::ty;
use super::{Input, Parsed, Rule, State, T, Token, rule};
use crate::frontend::{Rule as _, TokenStream, after, dispatch, nested};
use crate::lexer;

/// The head of `#dialect.mnemonic<...>` or of `#dialect<...>`.
pub(super) struct Head<'s> {
    pub token: Token,
    pub dialect: &'s str,
    pub mnemonic: Option<&'s str>,
    /// Whether a `<` follows at once.
    pub has_body: bool,
}

impl<'s> Head<'s> {
    pub fn of(text: &'s str, token: Token) -> Self {
        let name = &text[token.range()][1..];
        let dot = name.bytes().position(|byte| byte == b'.');
        let (dialect, mnemonic) = dot.map_or((name, None), |dot| (&name[..dot], Some(&name[dot + 1..])));
        Self { token, dialect, mnemonic, has_body: text.as_bytes().get(token.end as usize) == Some(&b'<') }
    }

    pub fn is_alias(&self) -> bool {
        self.mnemonic.is_none() && !self.has_body
    }
}

/// dialect-type = "!" (alias | dialect "." mnemonic body? | dialect body)
pub(super) fn dialect_type(input: &mut Input<'_, '_>) -> Parsed<Type> {
    let head = Head::of(input.state().text, input.upcoming());
    if head.is_alias() {
        return match alias(input)? {
            Item::Type(ty) => Ok(ty),
            Item::Attr(_) => unreachable!("a name with `!` is defined by a type"),
        };
    }
    if let Some(dialect) = known_dialect(input.state(), &head, Dialect::types)? {
        let errors = input.state().error_count();
        let read = type_of_dialect(input, dialect, &head);
        if read.is_ok() || !rewind_if_former(input, &head, dialect, errors) {
            return read;
        }
    } else if let Some(ty) = of_carried_dialect(input, &head, type_of_dialect) {
        return Ok(ty);
    }
    opaque(input, &head, |input, opaque| Ok(input.state().unify_type(Type::new(TypeKind::Opaque(opaque)))))
}

fn type_of_dialect<'s>(input: &mut Input<'s, '_>, dialect: &Dialect, head: &Head<'s>) -> Parsed<Type> {
    registered(input, head, |input, mnemonic| {
        match dialect.types().iter().find(|def| is_called(def.name(), head, mnemonic)) {
            Some(def) => Ok(def.ty(&def.parse(&mut OpParser::new(&mut Backend::new(input)))?)),
            None => Err(input.state().no_such(head, "type", mnemonic, dialect.types().iter().map(|def| def.name()))),
        }
    })
}

/// What `read` makes of the item at `head` if its dialect is carried, unless the syntax has changed. The ops of other
/// dialects may need the real item.
#[inline]
fn of_carried_dialect<'s, 'p, O>(
    input: &mut Input<'s, 'p>,
    head: &Head<'s>,
    read: impl FnOnce(&mut Input<'s, 'p>, &Dialect, &Head<'s>) -> Parsed<O>,
) -> Option<O> {
    let dialect = input.state().ir.context().carried_dialect(head.dialect)?;
    let errors = input.state().error_count();
    let item = read(input, dialect, head).ok();
    if item.is_none() {
        input.state().take_errors_from(errors);
        input.jump_to(head.token.start as usize);
    }
    item
}

/// dialect-attribute = "#" (alias | (dialect "." mnemonic body? | dialect body) (":" type)?)
pub(super) fn dialect_attr(input: &mut Input<'_, '_>, known: Option<Type>) -> Parsed<Attr> {
    let head = Head::of(input.state().text, input.upcoming());
    if head.is_alias() {
        return match alias(input)? {
            Item::Attr(attr) => Ok(attr),
            Item::Type(_) => unreachable!("a name with `#` is defined by an attribute"),
        };
    }
    if let Some(dialect) = known_dialect(input.state(), &head, Dialect::attrs)? {
        let errors = input.state().error_count();
        let read = attr_of_dialect(input, dialect, &head, known);
        if read.is_ok() || !rewind_if_former(input, &head, dialect, errors) {
            return read;
        }
    } else if let Some(attr) =
        of_carried_dialect(input, &head, |input, dialect, head| attr_of_dialect(input, dialect, head, known))
    {
        return Ok(attr);
    }
    opaque(input, &head, |input, opaque| {
        let ty = input.parse(after(T::Colon, ty()))?.or(known).filter(|&ty| ty != Type::NONE);
        Ok(input.state().unify_attr(Attr::new(AttrKind::Opaque { opaque, ty })))
    })
}

/// Goes back to the item at `head`, which has failed to read, if an older version of its dialect wrote it.
#[cold]
fn rewind_if_former(input: &mut Input<'_, '_>, head: &Head<'_>, dialect: &Dialect, errors: usize) -> bool {
    if !is_former_spelling(input.state(), head, dialect) {
        return false;
    }
    input.state().take_errors_from(errors);
    input.jump_to(head.token.start as usize);
    true
}

/// Whether the item at `head` is kept as text because an older version of its dialect wrote it.
#[cold]
pub(super) fn is_former_spelling(state: &State<'_>, head: &Head<'_>, dialect: &Dialect) -> bool {
    if !(head.has_body && dialect.is_open() && state.ir.context().allows_unregistered_dialects()) {
        return false;
    }
    let mut depth = 0;
    // Brackets that are never closed must not make each item scan the rest of the file.
    const MOST_TOKENS: usize = 1 << 14;
    let last = lexer::tokens_from(state.text, head.token.end as usize).take(MOST_TOKENS).find(|token| {
        depth += i32::from(token.kind == T::Less) - i32::from(token.kind == T::Greater);
        depth == 0
    });
    last.is_some_and(|last| dialect.has_former_spelling(&state.text[head.token.start as usize..last.end as usize]))
}

fn attr_of_dialect<'s>(
    input: &mut Input<'s, '_>,
    dialect: &Dialect,
    head: &Head<'s>,
    known: Option<Type>,
) -> Parsed<Attr> {
    let attr = registered(input, head, |input, mnemonic| registered_attr(input, dialect, head, mnemonic))?;
    let written = input.parse(after(T::Colon, ty()))?;
    if let (Some((def, parameters)), Some(ty)) = (Item::Attr(attr).as_parametric(), written.or(known))
        && let Some(index) = def.own_type()
    {
        let mut parameters = parameters.to_vec();
        parameters[index] = ty.into();
        return Ok(def.attr(&parameters));
    }
    match (written, attr.ty()) {
        (Some(written), Some(actual)) if written != actual => Err(input
            .state()
            .error(head.token.start, format!("this attribute has the type `{actual}`, not `{written}`"))),
        _ => Ok(attr),
    }
}

#[inline]
fn is_called(name: &str, head: &Head<'_>, mnemonic: &str) -> bool {
    name.get(head.dialect.len() + 1..) == Some(mnemonic)
}

fn registered_attr(input: &mut Input<'_, '_>, dialect: &Dialect, head: &Head<'_>, mnemonic: &str) -> Parsed<Attr> {
    if let Some(def) = dialect.enums().iter().find(|def| is_called(def.name(), head, mnemonic)) {
        return Ok(OpParser::new(&mut Backend::new(input)).enum_attr(def)?);
    }
    if let Some(def) = dialect.attrs().iter().find(|def| is_called(def.name(), head, mnemonic)) {
        return Ok(def.attr(&def.parse(&mut OpParser::new(&mut Backend::new(input)))?));
    }
    let names = dialect.enums().iter().map(|def| def.name()).chain(dialect.attrs().iter().map(|def| def.name()));
    Err(input.state().no_such(head, "attribute", mnemonic, names))
}

/// Reads up to the mnemonic in either spelling, and lets `parameters` read what follows it.
#[inline]
fn registered<'s, 'p, O>(
    input: &mut Input<'s, 'p>,
    head: &Head<'s>,
    parameters: impl FnOnce(&mut Input<'s, 'p>, &str) -> Parsed<O>,
) -> Parsed<O> {
    input.skip();
    if let Some(mnemonic) = head.mnemonic {
        return parameters(input, mnemonic);
    }
    let opener = input.bump();
    let mnemonic = input.parse(key())?;
    let item = parameters(input, &mnemonic.text())?;
    input.close(T::Greater, opener).map(|_| item)
}

/// What follows the name of a type, where the format tells which it is.
pub(super) fn unnamed_type<'s>(def: &'static ParametricDef) -> impl Rule<'s, Type> {
    dispatch! {
        _ if def.is_opaque() => rule(|input| unnamed_opaque(input, def, |opaque| Type::new(TypeKind::Opaque(opaque))))
            .build(State::unify_type),
        _ => nested(1, rule(|input| Ok(def.ty(&def.parse(&mut OpParser::new(&mut Backend::new(input)))?)))),
    }
}

/// What follows the name of an attribute, where the format tells which it is.
pub(super) fn unnamed_attr<'s>(def: &'static ParametricDef) -> impl Rule<'s, Attr> {
    dispatch! {
        _ if def.is_opaque() => {
            rule(|input| unnamed_opaque(input, def, |opaque| Attr::new(AttrKind::Opaque { opaque, ty: None })))
                .build(State::unify_attr)
        },
        _ => nested(1, rule(|input| Ok(def.attr(&def.parse(&mut OpParser::new(&mut Backend::new(input)))?)))),
    }
}

/// Whether a partial or open dialect leaves the type or attribute at `head` to be kept as text.
#[cold]
pub(super) fn is_kept_as_text(state: &State<'_>, head: &Head<'_>, dialect: &Dialect, defs: &[&ParametricDef]) -> bool {
    let first_word =
        || lexer::tokens_from(state.text, head.token.end as usize + 1).next().map(|word| &state.text[word.range()]);
    let mnemonic = head.mnemonic.or_else(first_word).unwrap_or_default();
    match defs.iter().find(|def| is_called(def.name(), head, mnemonic)) {
        Some(def) => def.is_opaque(),
        None if dialect.enums().iter().any(|def| is_called(def.name(), head, mnemonic)) => false,
        None => dialect.may_have_more() && state.ir.context().allows_unregistered_dialects(),
    }
}

/// The dialect that reads what starts at `head`, or `None` to keep it as text.
fn known_dialect(
    state: &mut State<'_>,
    head: &Head<'_>,
    defs: fn(&Dialect) -> &'static [&'static ParametricDef],
) -> Parsed<Option<&'static Dialect>> {
    match state.ir.context().dialect(head.dialect) {
        Some(dialect)
            if (dialect.may_have_more() || defs(dialect).iter().any(|def| def.is_opaque()))
                && is_kept_as_text(state, head, dialect, defs(dialect)) =>
        {
            Ok(None)
        }
        None if !ir_core::is_bare_identifier(head.dialect.as_bytes()) => {
            Err(state.error(head.token.start, format!("`{}` cannot be the name of a dialect", head.dialect)))
        }
        None => {
            state.note_dialect(head.token.start, head.dialect);
            Ok(None)
        }
        found => Ok(found),
    }
}

impl State<'_> {
    #[cold]
    fn no_such<'n>(
        &mut self,
        head: &Head<'_>,
        noun: &str,
        mnemonic: &str,
        names: impl Iterator<Item = &'n str>,
    ) -> super::Stop {
        let error = self.draft(head.token.start, format!("the dialect `{}` has no {noun} `{mnemonic}`", head.dialect));
        let error = self.with_help_on_carrying(error, head.dialect);
        self.report(did_you_mean(error, &format!("{}.{mnemonic}", head.dialect), names))
    }

    #[cold]
    pub fn with_help_on_carrying(&self, error: ir_core::Diagnostic, dialect: &str) -> ir_core::Diagnostic {
        match self.ir.context().dialect(dialect) {
            Some(known) if known.is_partial() => error.with_help(
                "if another `.td` file defines it, load that too; `--allow-unregistered-dialect` carries it along",
            ),
            Some(known) if known.is_open() => {
                error.with_help("if another version has it, `--allow-unregistered-dialect` carries it along")
            }
            _ => error,
        }
    }
}
