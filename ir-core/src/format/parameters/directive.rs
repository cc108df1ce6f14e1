//! `custom<Name>(...)` in the format of a type or attribute.

use std::fmt;

use crate::{Attr, OpParser, ParseResult, Writer};

type Starts = dyn Fn(&OpParser<'_>) -> bool + Sync;
type Parse = dyn Fn(&mut OpParser<'_>) -> ParseResult<Vec<Attr>> + Sync;
type Print = dyn Fn(&mut Writer<'_>, &[Attr]) + Sync;

/// A hand-written piece of the format of a type or attribute, which spells some of its parameters together.
///
/// ```
/// use ir_core::constraints::I64_ATTR;
/// use ir_core::{Arity, Attr, Next, Parameter, ParameterDirective, ParametricDef, Type};
///
/// /// `2 to 5`, or `2` for `2 to 2`.
/// const BOUNDS: ParameterDirective = ParameterDirective::new(
///     "Bounds",
///     &|p| p.next() == Next::Integer,
///     &|p| {
///         let low = p.integer()?;
///         let high = if p.eat("to") { p.integer()? } else { low };
///         Ok(vec![Attr::int(Type::I64, low), Attr::int(Type::I64, high)])
///     },
///     &|writer, bounds| {
///         writer.attr_without_type(bounds[0]);
///         if bounds[0] != bounds[1] {
///             writer.text(" to ").attr_without_type(bounds[1]);
///         }
///     },
/// );
///
/// static RANGE: ParametricDef = ParametricDef::new("demo.range")
///     .format(
///         "`<` custom<Bounds>($low, $high) `>`",
///         &[Parameter::new("low", Arity::One, I64_ATTR), Parameter::new("high", Arity::One, I64_ATTR)],
///     )
///     .directives(&[BOUNDS]);
///
/// assert_eq!(RANGE.ty(&[Attr::int(Type::I64, 2); 2]).to_string(), "!demo.range<2>");
/// ```
#[derive(Clone, Copy)]
pub struct ParameterDirective {
    pub(super) name: &'static str,
    pub(super) starts: &'static Starts,
    pub(super) parse: &'static Parse,
    pub(super) print: &'static Print,
}

impl ParameterDirective {
    /// The directive `custom<name>`. `starts` tells whether the next token is its first. `parse` gives, and `print`
    /// gets, one value for each of its arguments.
    pub const fn new(
        name: &'static str,
        starts: &'static Starts,
        parse: &'static Parse,
        print: &'static Print,
    ) -> Self {
        Self { name, starts, parse, print }
    }
}

impl fmt::Debug for ParameterDirective {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "custom<{}>", self.name)
    }
}
