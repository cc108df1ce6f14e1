//! Types and attributes that dialects define.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use crate::constraints::AttrConstraint;
use crate::format::ParameterFormat;
use crate::{Arity, Attr, AttrKind, Diagnostic, Item, OpParser, ParseResult, Type, TypeKind, Writer};

type Parse = dyn Fn(&mut OpParser<'_>) -> ParseResult<Vec<Attr>> + Sync;
type Print = dyn Fn(&mut Writer<'_>, &[Attr]) + Sync;
type TypeOf = dyn Fn(&[Attr]) -> Option<Type> + Sync;

/// A parameter of a type or attribute that has a [`format`](ParametricDef::format).
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) arity: Arity,
    pub(crate) constraint: AttrConstraint,
    pub(crate) is_own_type: bool,
}

impl Parameter {
    /// The parameter `$name`. A variadic one is stored as an array and written with commas. The
    /// text may leave out an optional one, or one whose constraint has a default.
    pub const fn new(name: &'static str, arity: Arity, constraint: AttrConstraint) -> Self {
        Self { name, arity, constraint, is_own_type: false }
    }

    /// The parameter that holds the `: type` after an attribute. The format does not name it.
    pub const fn own_type(name: &'static str) -> Self {
        Self { is_own_type: true, ..Self::new(name, Arity::One, crate::constraints::TYPE_ATTR) }
    }

    /// What is stored for an optional parameter that is left out and has no default.
    pub fn absent() -> Attr {
        static ABSENT: ParametricDef = ParametricDef::new("builtin.absent");
        ABSENT.attr(&[])
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// How many values it holds.
    pub fn arity(&self) -> Arity {
        self.arity
    }

    /// What each of them must be.
    pub fn constraint(&self) -> &AttrConstraint {
        &self.constraint
    }

    /// What it is when the text leaves it out, or `None` if the text must give it.
    pub fn omitted(&self) -> Option<Attr> {
        let own_type = || self.is_own_type.then(|| Type::NONE.into());
        self.constraint.default().or_else(|| (self.arity == Arity::Optional).then(Self::absent)).or_else(own_type)
    }
}

#[derive(Clone, Copy)]
enum Syntax {
    Hooks(&'static Parse, &'static Print),
    Format(&'static str),
    Opaque,
}

/// A dialect's type or attribute: a name, and parameters that are attributes. Declare one as a
/// `static`; two are equal only if they are the same one.
///
/// ```
/// use ir_core::constraints::{I64_ATTR, TYPE_ATTR};
/// use ir_core::{Arity, Attr, Parameter, ParametricDef, Type};
///
/// static LIST: ParametricDef = ParametricDef::new("demo.list").format(
///     "`<` $element (`,` `max` $limit^)? `>`",
///     &[Parameter::new("element", Arity::One, TYPE_ATTR), Parameter::new("limit", Arity::Optional, I64_ATTR)],
/// );
///
/// assert_eq!(LIST.ty(&[Type::F32.into(), Attr::int(Type::I64, 8)]).to_string(), "!demo.list<f32, max 8>");
/// assert_eq!(LIST.ty(&[Type::F32.into(), Parameter::absent()]).to_string(), "!demo.list<f32>");
/// ```
pub struct ParametricDef {
    name: &'static str,
    syntax: Syntax,
    parameters: &'static [Parameter],
    type_of: &'static TypeOf,
    is_encoded: bool,
    foreign_interfaces: &'static [&'static str],
    compiled: OnceLock<Result<ParameterFormat, String>>,
}

#[doc(hidden)]
impl Type {
    /// Whether it is a dialect's type that may implement the C++ interface called `name`.
    pub fn might_implement(self, name: &str) -> bool {
        match self.kind() {
            TypeKind::Dialect { def, .. } => def.foreign_interfaces.contains(&name),
            _ => self.is_opaque(),
        }
    }

    /// Whether it may have a shape and elements that nothing here knows.
    pub fn has_unknown_shape(self) -> bool {
        self.might_implement("ShapedType")
    }
}

/// Describing one.
impl ParametricDef {
    /// One with no parameters. `name` starts with the dialect, as in `ub.poison`.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            syntax: Syntax::Format(""),
            parameters: &[],
            type_of: &|_| None,
            is_encoded: false,
            foreign_interfaces: &[],
            compiled: OnceLock::new(),
        }
    }

    /// Sets the parameters, and the syntax of all that follows the name, in MLIR's declarative
    /// assembly language: literals, `$name`, `params`, `struct(...)`, `qualified(...)` and optional groups.
    pub const fn format(mut self, format: &'static str, parameters: &'static [Parameter]) -> Self {
        (self.syntax, self.parameters) = (Syntax::Format(format), parameters);
        self
    }

    /// Reads and writes the parameters by hand: all that follows the name, `<` and `>` included.
    pub const fn syntax(mut self, parse: &'static Parse, print: &'static Print) -> Self {
        self.syntax = Syntax::Hooks(parse, print);
        self
    }

    /// Says that its syntax is not known. It is then kept as text, like one of an unknown dialect.
    pub const fn opaque(mut self) -> Self {
        self.syntax = Syntax::Opaque;
        self
    }

    /// Says that the parameters are a private encoding, which may change. JSON then holds only the text.
    pub const fn encoded(mut self) -> Self {
        self.is_encoded = true;
        self
    }

    /// Names the interfaces that it implements in code that cannot run here.
    #[doc(hidden)]
    pub const fn with_foreign_interfaces(mut self, names: &'static [&'static str]) -> Self {
        self.foreign_interfaces = names;
        self
    }

    /// Gives an attribute a type, which follows from its parameters.
    pub const fn typed(mut self, type_of: &'static TypeOf) -> Self {
        self.type_of = type_of;
        self
    }

    /// Checks a format that is made at run time. Using a malformed one panics.
    ///
    /// # Errors
    /// Says what is wrong with it.
    pub fn check(&self) -> Result<(), Diagnostic> {
        self.compile().map_or(Ok(()), |compiled| compiled.as_ref().map(|_| ()).map_err(Diagnostic::error))
    }

    fn compile(&self) -> Option<&Result<ParameterFormat, String>> {
        let Syntax::Format(text) = self.syntax else { return None };
        Some(self.compiled.get_or_init(|| ParameterFormat::compile(text, self.parameters)))
    }

    fn compiled(&self) -> Option<&ParameterFormat> {
        let malformed = |problem| panic!("the definition of `{}` is malformed: {problem}", self.name);
        self.compile().map(|compiled| compiled.as_ref().unwrap_or_else(malformed))
    }
}

/// Using one.
impl ParametricDef {
    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The parameters that its format declares.
    pub fn parameters(&self) -> &'static [Parameter] {
        self.parameters
    }

    /// Whether its parameters are a private encoding.
    pub fn is_encoded(&self) -> bool {
        self.is_encoded
    }

    /// Whether it is kept as text.
    pub fn is_opaque(&self) -> bool {
        matches!(self.syntax, Syntax::Opaque)
    }

    /// The type with these parameters.
    pub fn ty(&'static self, parameters: &[Attr]) -> Type {
        Type::new(TypeKind::Dialect { def: self, parameters })
    }

    /// The attribute with these parameters.
    pub fn attr(&'static self, parameters: &[Attr]) -> Attr {
        let own_type = self.own_type().and_then(|index| parameters.get(index)?.as_type());
        Attr::new(AttrKind::Dialect { def: self, parameters, ty: own_type.or_else(|| (self.type_of)(parameters)) })
    }

    /// The parameters of a type or attribute, if it is of this kind.
    pub fn parameters_of(&self, item: impl Into<Item>) -> Option<&'static [Attr]> {
        item.into().as_parametric().filter(|found| found.0 == self).map(|found| found.1)
    }

    /// Whether a type or attribute is of this kind, kept as text or not.
    pub fn describes(&self, item: impl Into<Item>) -> bool {
        let item = item.into();
        let is_named = |opaque: crate::Opaque<'_>| {
            self.name.split_once('.').is_some_and(|parts| opaque.dialect() == parts.0 && opaque.mnemonic() == parts.1)
        };
        self.parameters_of(item).is_some() || self.is_opaque() && item.as_opaque().is_some_and(is_named)
    }

    /// The number of the parameter that holds an attribute's `: type`.
    #[doc(hidden)]
    pub fn own_type(&self) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.is_own_type)
    }

    /// Whether the next token can be the first after its name.
    pub(crate) fn starts(&self, parser: &OpParser<'_>) -> bool {
        self.compiled().map_or_else(|| parser.at("<"), |format| format.starts(parser))
    }

    #[doc(hidden)]
    pub fn parse(&self, parser: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
        match (self.syntax, self.compiled()) {
            (Syntax::Hooks(parse, _), _) => parse(parser),
            (_, Some(format)) => format.read(parser),
            _ => Ok(Vec::new()),
        }
    }

    pub(crate) fn print(&self, writer: &mut Writer<'_>, parameters: &[Attr]) {
        match (self.syntax, self.compiled()) {
            (Syntax::Hooks(_, print), _) => print(writer, parameters),
            (_, Some(format)) => format.write(writer, parameters),
            _ => {}
        }
    }
}

impl PartialEq for ParametricDef {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for ParametricDef {}

impl Hash for ParametricDef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl fmt::Debug for ParametricDef {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}
