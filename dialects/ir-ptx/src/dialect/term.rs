//! Terms: the attributes that give the structure of an operand, an initializer or a datum. Where a
//! term says `#ptx.value`, the op's next operand stands.

use std::sync::LazyLock;

use ir_core::{Attr, AttrKind, FloatFormat, Name, OpParser, ParametricDef, ParseResult, Type, Writer};

use crate::isa::words;
use crate::lexer;
use crate::names::word_of;
use crate::number::Number;

/// What a term says. The [`Attr`]s in it are terms too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Term<'a> {
    /// The op's next operand.
    Value,
    Number(Number),
    /// A function, or a variable of the module.
    Symbol(Name),
    /// `%tid`, named without the `%`.
    Special(&'a str),
    /// What has only a name: a label, a section, a setting of a sampler.
    Name(&'a str),
    /// A label or variable of a function, as debug information outside it refers to it.
    Local(Name, &'a str),
    /// `_`
    Sink,
    /// `v.x`, `r.b0`
    Select(Attr, &'a str),
    /// `array[index]`
    Element(Attr, Attr),
    /// `!p`
    Not(Attr),
    /// `-r`
    Minus(Attr),
    /// `base+4`
    Offset(Attr, i64),
    /// `end-start`
    Difference(Attr, Attr),
    /// `generic(variable)`
    Generic(Attr),
    /// `0xFF00(address)`
    Mask(i64, Attr),
    /// `width = 4`
    Field(&'a str, Attr),
    /// `{a, b}`
    Vector(&'a [Attr]),
    /// `[a, b]`
    Address(&'a [Attr]),
    /// `(a, b)`
    List(&'a [Attr]),
    /// `d|p`
    Pair(Attr, Attr),
}

macro_rules! definitions {
    ($($name:ident = $spelling:literal,)*) => {
        $(static $name: ParametricDef = ParametricDef::new($spelling).syntax(&parse_parameters, &print_parameters);)*
        pub(super) static ATTRS: &[&ParametricDef] = &[&super::parts::PARTS, $(&$name),*];
    };
}

definitions! {
    VALUE = "ptx.value",
    SPECIAL = "ptx.special",
    NAME = "ptx.name",
    LOCAL = "ptx.local",
    SINK = "ptx.sink",
    SELECT = "ptx.select",
    ELEMENT = "ptx.element",
    NOT = "ptx.not",
    MINUS = "ptx.minus",
    OFFSET = "ptx.offset",
    DIFFERENCE = "ptx.difference",
    GENERIC = "ptx.generic",
    MASK = "ptx.mask",
    FIELD = "ptx.field",
    ADDRESS = "ptx.address",
    LIST = "ptx.list",
    PAIR = "ptx.pair",
    DIRECTIVE = "ptx.directive",
}

static VALUE_TERM: LazyLock<Attr> = LazyLock::new(|| VALUE.attr(&[]));

fn parse_parameters(parser: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
    Ok(if parser.at("<") { parser.list("<", ">", OpParser::attr)?.into_vec() } else { Vec::new() })
}

fn print_parameters(writer: &mut Writer<'_>, parameters: &[Attr]) {
    if !parameters.is_empty() {
        writer.text("<").list(parameters, print_parameter).text(">");
    }
}

pub(super) fn print_parameter<'w, 'a>(writer: &'w mut Writer<'a>, &parameter: &Attr) -> &'w mut Writer<'a> {
    match integer(parameter) {
        Some(value) => writer.int(value),
        None => writer.attr(parameter),
    }
}

#[inline]
fn integer(attr: Attr) -> Option<i64> {
    attr.as_i64().filter(|_| attr.ty() == Some(Type::I64))
}

/// `#ptx.directive<"maxntid", 256, 1, 1>`
pub(crate) fn directive(name: &str, arguments: &[Attr]) -> Attr {
    DIRECTIVE.attr(&[&[Attr::string(name)], arguments].concat())
}

/// Each directive in a property that lists them, with its arguments.
pub(crate) fn directives(list: Option<Attr>) -> impl Iterator<Item = (&'static words::Directive, &'static [Attr])> {
    list.and_then(Attr::as_array).unwrap_or_default().iter().filter_map(|&attr| {
        let (name, arguments) = DIRECTIVE.parameters_of(attr)?.split_first()?;
        Some((words::directive(word_of(*name)?)?, arguments))
    })
}

/// How tightly a term holds together in text. Each takes only parts that need no brackets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Name,
    Postfix,
    Scalar,
    Group,
    Pair,
}

impl Term<'static> {
    /// Whether `attr` is [`Term::Value`], which most terms are.
    #[inline]
    pub fn is_value(attr: Attr) -> bool {
        VALUE.parameters_of(attr).is_some_and(<[Attr]>::is_empty)
    }

    #[inline]
    pub fn of(attr: Attr) -> Option<Self> {
        if Self::is_value(attr) { Some(Self::Value) } else { Self::of_other(attr) }
    }

    fn of_other(attr: Attr) -> Option<Self> {
        let (def, parameters) = match *attr.kind() {
            AttrKind::Dialect { def, parameters, .. } => (def, parameters),
            AttrKind::Array(items) => return Some(Self::Vector(items)),
            AttrKind::SymbolRef { root, nested: [] } => return Some(Self::Symbol(root)),
            AttrKind::Float(value) if value.format() == FloatFormat::F32 => {
                return Some(Self::Number(Number::Single(value.bits() as u32)));
            }
            AttrKind::Float(value) if value.format() == FloatFormat::F64 => {
                return Some(Self::Number(Number::Double(value.bits() as u64)));
            }
            _ => return Some(Self::Number(Number::Signed(integer(attr)?))),
        };
        Some(match *parameters {
            _ if *def == ADDRESS => Self::Address(parameters),
            _ if *def == LIST => Self::List(parameters),
            [] if *def == SINK => Self::Sink,
            [name] if *def == SPECIAL => Self::Special(word_of(name)?),
            [name] if *def == NAME => Self::Name(word_of(name)?),
            [inner] if *def == NOT => Self::Not(inner),
            [inner] if *def == MINUS => Self::Minus(inner),
            [inner] if *def == GENERIC => Self::Generic(inner),
            [base, offset] if *def == OFFSET => Self::Offset(base, integer(offset)?),
            [base, word] if *def == SELECT => Self::Select(base, word_of(word)?),
            [first, second] if *def == PAIR => Self::Pair(first, second),
            [base, index] if *def == ELEMENT => Self::Element(base, index),
            [function, name] if *def == LOCAL => Self::Local(function.as_flat_symbol_ref()?, word_of(name)?),
            [end, start] if *def == DIFFERENCE => Self::Difference(end, start),
            [mask, inner] if *def == MASK => Self::Mask(integer(mask)?, inner),
            [name, value] if *def == FIELD => Self::Field(word_of(name)?, value),
            _ => return None,
        })
    }
}

impl Term<'_> {
    pub fn attr(self) -> Attr {
        let int = |value| Attr::int(Type::I64, value);
        match self {
            Self::Value => *VALUE_TERM,
            Self::Number(number) => number.to_attr(),
            Self::Symbol(name) => Attr::symbol_ref(name),
            Self::Special(name) => SPECIAL.attr(&[Attr::string(name)]),
            Self::Name(name) => NAME.attr(&[Attr::string(name)]),
            Self::Local(function, name) => LOCAL.attr(&[Attr::symbol_ref(function), Attr::string(name)]),
            Self::Sink => SINK.attr(&[]),
            Self::Select(base, word) => SELECT.attr(&[base, Attr::string(word)]),
            Self::Element(base, index) => ELEMENT.attr(&[base, index]),
            Self::Not(inner) => NOT.attr(&[inner]),
            Self::Minus(inner) => MINUS.attr(&[inner]),
            Self::Offset(base, offset) => OFFSET.attr(&[base, int(offset)]),
            Self::Difference(end, start) => DIFFERENCE.attr(&[end, start]),
            Self::Generic(inner) => GENERIC.attr(&[inner]),
            Self::Mask(mask, inner) => MASK.attr(&[int(mask), inner]),
            Self::Field(name, value) => FIELD.attr(&[Attr::string(name), value]),
            Self::Vector(items) => Attr::array(items),
            Self::Address(items) => ADDRESS.attr(items),
            Self::List(items) => LIST.attr(items),
            Self::Pair(first, second) => PAIR.attr(&[first, second]),
        }
    }

    /// Visits the terms directly in this one, in the order of the text.
    #[inline]
    pub fn for_each_part(self, mut visit: impl FnMut(Attr)) {
        match self {
            Self::Select(part, _)
            | Self::Not(part)
            | Self::Minus(part)
            | Self::Offset(part, _)
            | Self::Generic(part)
            | Self::Mask(_, part)
            | Self::Field(_, part) => visit(part),
            Self::Element(first, second) | Self::Difference(first, second) | Self::Pair(first, second) => {
                visit(first);
                visit(second);
            }
            Self::Vector(items) | Self::Address(items) | Self::List(items) => {
                for &item in items {
                    visit(item);
                }
            }
            _ => {}
        }
    }
}

/// Visits `attr` and the terms in it, in the order of the text.
pub(crate) fn walk(attr: Attr, visit: &mut impl FnMut(Term<'static>)) {
    if let Some(term) = Term::of(attr) {
        visit(term);
        term.for_each_part(|part| if Term::is_value(part) { visit(Term::Value) } else { walk(part, visit) });
    }
}

/// Whether there is a symbol in `terms`.
pub(super) fn have_symbols(terms: &[Attr]) -> bool {
    terms.iter().any(|term| match *term.kind() {
        AttrKind::Array(parts) | AttrKind::Dialect { parameters: parts, .. } => {
            !parts.is_empty() && have_symbols(parts)
        }
        AttrKind::SymbolRef { .. } => true,
        _ => false,
    })
}

/// `attr` with the terms in it for which `replace` has another.
pub(crate) fn replace(attr: Attr, replace: &mut impl FnMut(Term<'static>) -> Option<Attr>) -> Attr {
    if let Some(other) = Term::of(attr).and_then(&mut *replace) {
        return other;
    }
    let mut inside = |parts: &[Attr]| parts.iter().map(|&part| self::replace(part, replace)).collect::<Vec<_>>();
    match *attr.kind() {
        AttrKind::Array(items) => Attr::array(&inside(items)),
        AttrKind::Dialect { def, parameters, .. } => def.attr(&inside(parameters)),
        _ => attr,
    }
}

/// How many operands `attr` stands for.
///
/// # Errors
/// The part of it that PTX cannot spell.
#[inline]
pub(crate) fn count_values(attr: Attr) -> Result<usize, Attr> {
    count_within(attr, Rank::Pair)
}

#[inline]
fn count_within(attr: Attr, loosest: Rank) -> Result<usize, Attr> {
    if Term::is_value(attr) { Ok(1) } else { count_in_other(attr, loosest) }
}

fn count_in_other(attr: Attr, loosest: Rank) -> Result<usize, Attr> {
    let all = |items: &[Attr]| items.iter().map(|&item| count_within(item, Rank::Group)).sum::<Result<usize, _>>();
    let (rank, count) = match Term::of(attr).ok_or(attr)? {
        Term::Symbol(_) => (Rank::Name, 0),
        Term::Special(name) if words::is_special_register(name) => (Rank::Name, 0),
        Term::Name(name) | Term::Local(_, name) if lexer::is_name(name) || lexer::is_dotted(name) => (Rank::Name, 0),
        Term::Generic(inner) => (Rank::Name, count_within(inner, Rank::Scalar)?),
        Term::Select(base, "unified") if matches!(Term::of(base), Some(Term::Address(_))) => {
            (Rank::Group, count_within(base, Rank::Group)?)
        }
        Term::Select(base, word) if words::is_selector(word) => (Rank::Postfix, count_within(base, Rank::Name)?),
        Term::Element(base, index) => {
            (Rank::Postfix, count_within(base, Rank::Name)? + count_within(index, Rank::Scalar)?)
        }
        Term::Number(_) | Term::Sink => (Rank::Scalar, 0),
        Term::Not(inner) | Term::Minus(inner) | Term::Offset(inner, _) => {
            (Rank::Scalar, count_within(inner, Rank::Postfix)?)
        }
        Term::Difference(end, start) => {
            (Rank::Scalar, count_within(end, Rank::Name)? + count_within(start, Rank::Name)?)
        }
        Term::Mask(_, inner) => (Rank::Scalar, count_within(inner, Rank::Scalar)?),
        Term::Field(name, value) if lexer::is_name(name) => (Rank::Group, count_within(value, Rank::Scalar)?),
        Term::Vector(items) | Term::List(items) | Term::Address(items @ [_, ..]) => (Rank::Group, all(items)?),
        Term::Pair(first, second) => (Rank::Pair, all(&[first, second])?),
        _ => return Err(attr),
    };
    if rank <= loosest { Ok(count) } else { Err(attr) }
}
