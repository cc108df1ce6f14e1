//! What the parameters of types and attributes are made of.

use ir_core::constraints::{ANY_ATTR, AttrConstraint, AttrSyntax, BOOL_ATTR, STRING_ATTR};
use ir_core::{
    ApInt, Arity, Attr, AttrKind, Item, Next, OpParser, Parameter, ParametricDef, ParseResult, Spelling, Type, Writer,
};

pub(crate) const fn one(name: &'static str, constraint: AttrConstraint) -> Parameter {
    Parameter::new(name, Arity::One, constraint)
}

pub(crate) const fn optional(name: &'static str, constraint: AttrConstraint) -> Parameter {
    Parameter::new(name, Arity::Optional, constraint)
}

/// A list that is left out when it is empty.
pub(crate) const fn list(name: &'static str, constraint: AttrConstraint) -> Parameter {
    Parameter::new(name, Arity::Variadic, constraint.with_default(&|| Attr::array(&[])))
}

pub(crate) const fn text(name: &'static str) -> Parameter {
    optional(name, STRING_ATTR)
}

/// A flag that is left out when it is false.
pub(crate) const fn flag(name: &'static str) -> Parameter {
    one(name, BOOL_ATTR.with_default(&|| Attr::bool(false)))
}

/// An attribute written `#name<key = value, ...>`.
pub(crate) const fn record(name: &'static str, parameters: &'static [Parameter]) -> ParametricDef {
    ParametricDef::new(name).format("`<` struct(params) `>`", parameters)
}

/// An attribute of the kind `def`, whose name the syntax may leave out.
pub(crate) const fn kind(summary: &'static str, def: &'static ParametricDef) -> AttrConstraint {
    AttrConstraint::new(summary, AttrSyntax::Dialect(def))
}

/// The bits of an integer attribute as a number. Anything else, and what is too large, counts as 0.
pub(crate) fn unsigned(attr: Attr) -> u64 {
    attr.as_int().and_then(ApInt::to_u64).unwrap_or_default()
}

pub(crate) fn parse_unsigned(p: &mut OpParser<'_>, ty: Type) -> ParseResult<Attr> {
    if p.next() != Next::Integer && !p.at("-") {
        return Err(p.expected("an integer"));
    }
    p.attr_of_type(ty)
}

pub(crate) fn print_unsigned<'w, 'a>(w: &'w mut Writer<'a>, attr: Attr) -> &'w mut Writer<'a> {
    match i64::try_from(unsigned(attr)) {
        Ok(small) => w.int(small),
        Err(_) => w.text(&unsigned(attr).to_string()),
    }
}

fn at_integer(p: &OpParser<'_>) -> bool {
    p.next() == Next::Integer
}

static U32_SPELLING: Spelling =
    Spelling::new(&at_integer, &|p| parse_unsigned(p, Type::I32), &|w, attr| _ = print_unsigned(w, attr));
static U64_SPELLING: Spelling =
    Spelling::new(&at_integer, &|p| parse_unsigned(p, Type::I64), &|w, attr| _ = print_unsigned(w, attr));

pub(crate) const U32: AttrConstraint = AttrConstraint::new("", AttrSyntax::Custom(&U32_SPELLING))
    .such_that("a 32-bit integer", &|attr| attr.as_int().is_some() && attr.ty() == Some(Type::I32));
pub(crate) const U64: AttrConstraint = AttrConstraint::new("", AttrSyntax::Custom(&U64_SPELLING))
    .such_that("a 64-bit integer", &|attr| attr.as_int().is_some() && attr.ty() == Some(Type::I64));
pub(crate) const ZERO_U32: AttrConstraint = U32.with_default(&|| Attr::int(Type::I32, 0));
pub(crate) const ZERO_U64: AttrConstraint = U64.with_default(&|| Attr::int(Type::I64, 0));
pub(crate) const INTEGER: AttrConstraint = ANY_ATTR.such_that("an integer", &|attr| attr.as_int().is_some());
pub(crate) const DISTINCT: AttrConstraint =
    ANY_ATTR.such_that("a `distinct` attribute", &|attr| matches!(attr.kind(), AttrKind::Distinct { .. }));

pub(crate) fn is_list_of(attr: Attr, def: &ParametricDef) -> bool {
    attr.as_array().is_some_and(|items| items.iter().all(|&item| def.describes(item)))
}

/// The parameter `name` of a dialect's attribute, unless it has none or that is left out.
pub(crate) fn field(attr: Attr, name: &str) -> Option<Attr> {
    let (def, values) = Item::Attr(attr).as_parametric()?;
    let index = def.parameters().iter().position(|parameter| parameter.name() == name)?;
    Some(values[index]).filter(|&value| Some(value) != def.parameters()[index].omitted())
}

/// The items of an array that may be missing.
pub(crate) fn items(list: Option<Attr>) -> &'static [Attr] {
    list.and_then(Attr::as_array).unwrap_or_default()
}

/// The numbers of an `array<>` that may be missing.
pub(crate) fn integers(list: impl Into<Option<Attr>>) -> &'static [i64] {
    list.into().and_then(Attr::as_int_array).unwrap_or_default()
}
