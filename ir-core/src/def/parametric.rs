//! Types and attributes that dialects define.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use crate::format::ParameterFormat;
use crate::{
    Attr, AttrKind, Diagnostic, Item, OpParser, Parameter, ParameterDirective, ParseResult, Type, TypeKind, Verdict,
    Writer, counted, ensure,
};

type Parse = dyn Fn(&mut OpParser<'_>) -> ParseResult<Vec<Attr>> + Sync;
type Print = dyn Fn(&mut Writer<'_>, &[Attr]) + Sync;
type Verify = dyn Fn(&[Attr]) -> Verdict + Sync;
type EncodingCheck = dyn Fn(&[Attr], &[i64]) -> Verdict + Sync;
type TypeOf = dyn Fn(&[Attr]) -> Option<Type> + Sync;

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
    directives: &'static [ParameterDirective],
    verify: Option<&'static Verify>,
    encoding_check: Option<&'static EncodingCheck>,
    same_as: Option<&'static ParametricDef>,
    alias_stem: Option<&'static str>,
    /// The parameter that holds its name.
    identifier: Option<&'static str>,
    type_of: &'static TypeOf,
    is_encoded: bool,
    foreign_interfaces: &'static [&'static str],
    compiled: OnceLock<Result<ParameterFormat, String>>,
}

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
            directives: &[],
            verify: None,
            encoding_check: None,
            same_as: None,
            alias_stem: None,
            identifier: None,
            type_of: &|_| None,
            is_encoded: false,
            foreign_interfaces: &[],
            compiled: OnceLock::new(),
        }
    }

    /// Sets the parameters, and the syntax of all that follows the name, in MLIR's declarative
    /// assembly language: literals, `$name`, `params`, `struct(...)`, `qualified(...)`, `custom` and optional groups.
    pub const fn format(mut self, format: &'static str, parameters: &'static [Parameter]) -> Self {
        (self.syntax, self.parameters) = (Syntax::Format(format), parameters);
        self
    }

    /// Makes these available to the format, as `custom<Name>`.
    pub const fn directives(mut self, directives: &'static [ParameterDirective]) -> Self {
        self.directives = directives;
        self
    }

    /// Sets a check of the parameters, for what their constraints cannot say. It sees only values that meet those.
    /// Text that fails it is an error, and making such a type or attribute panics. The check runs before an
    /// attribute's [own type](Parameter::own_type) is read, so it always gets `none` for that.
    pub const fn verify(mut self, check: &'static Verify) -> Self {
        self.verify = Some(check);
        self
    }

    /// Sets a check of an attribute's parameters against the shape of a tensor that has it as its encoding. Text
    /// that fails it is an error.
    pub const fn verify_encoding(mut self, check: &'static EncodingCheck) -> Self {
        self.encoding_check = Some(check);
        self
    }

    pub(crate) fn check_encoding(&self, parameters: &[Attr], shape: &[i64]) -> Verdict {
        self.encoding_check.map_or(Ok(()), |check| check(parameters, shape))
    }

    /// Makes it another spelling of the attribute `def`: what is read or made is one of those, with these parameters.
    pub const fn same_as(mut self, def: &'static ParametricDef) -> Self {
        self.same_as = Some(def);
        self
    }

    /// Has it printed under an alias: `!stem`, `!stem1` and so on, or with `#` for an attribute.
    ///
    /// # Panics
    /// Unless `stem` is a letter followed by letters, digits and `_`.
    pub const fn alias(mut self, stem: &'static str) -> Self {
        assert!(matches!(stem.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', ..]), "an alias must start with a letter");
        let mut rest = stem.as_bytes();
        while let [first, others @ ..] = rest {
            assert!(first.is_ascii_alphanumeric() || *first == b'_', "an alias may have only letters, digits and `_`");
            rest = others;
        }
        self.alias_stem = Some(stem);
        self
    }

    /// Lets it contain itself through the name in `parameter`. Inside one with that name, one that has nothing but
    /// the name stands for it, so all other parameters must be optional or have a default.
    /// [`parameter`](Self::parameter) follows such references.
    ///
    /// ```
    /// use ir_core::constraints::{STRING_ATTR, TYPE_ATTR};
    /// use ir_core::{Arity, Attr, Parameter, ParametricDef, Type};
    ///
    /// static STREAM: ParametricDef = ParametricDef::new("demo.stream")
    ///     .format(
    ///         "`<` $name (`,` $rest^)? `>`",
    ///         &[Parameter::new("name", Arity::One, STRING_ATTR), Parameter::new("rest", Arity::Optional, TYPE_ATTR)],
    ///     )
    ///     .identified_by("name");
    ///
    /// let reference = STREAM.ty(&[Attr::string("s"), Parameter::absent()]);
    /// let endless = STREAM.ty(&[Attr::string("s"), reference.into()]);
    /// assert_eq!(endless.to_string(), r#"!demo.stream<"s", !demo.stream<"s">>"#);
    /// assert_eq!(STREAM.parameter::<Type>(endless, "rest"), endless);
    /// ```
    pub const fn identified_by(mut self, parameter: &'static str) -> Self {
        self.identifier = Some(parameter);
        self
    }

    /// Reads and writes the parameters by hand: all that follows the name, `<` and `>` included. Parameters that an
    /// earlier call of [`format`](Self::format) declared keep their names and constraints.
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
        Some(self.compiled.get_or_init(|| ParameterFormat::compile(text, self.parameters, self.directives)))
    }

    fn compiled(&self) -> Option<&ParameterFormat> {
        self.compile().map(|compiled| compiled.as_ref().unwrap_or_else(|problem| self.malformed(problem)))
    }

    fn malformed(&self, problem: &str) -> ! {
        panic!("the definition of `{}` is malformed: {problem}", self.name)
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

    /// Checks parameters against those that it declares, and with its [verifier](Self::verify).
    ///
    /// # Errors
    /// Says what is wrong with them.
    pub fn check_parameters(&self, values: &[Attr]) -> Verdict {
        let is_undeclared = self.parameters.is_empty() && matches!(self.syntax, Syntax::Hooks(..));
        let declared = counted(self.parameters.len(), "parameter");
        ensure!(
            is_undeclared || values.len() == self.parameters.len(),
            "it takes {declared}, but has {}",
            values.len()
        );
        for (parameter, &value) in self.parameters.iter().zip(values) {
            parameter.check(value)?;
        }
        let Some(verify) = self.verify else { return Ok(()) };
        let mut values = values.to_vec();
        if let Some(index) = self.own_type() {
            values[index] = Type::NONE.into();
        }
        verify(&values)
    }

    /// What is wrong with `values`, if it has a verifier.
    #[inline]
    fn fault_in(&self, values: &[Attr]) -> Option<String> {
        self.verify?;
        let error = self.check_parameters(values).err()?;
        Some(format!("this `{}` is not valid: {}", self.name, error.message()))
    }

    fn assert_valid(&self, values: &[Attr]) {
        if let Some(fault) = self.fault_in(values) {
            panic!("{fault}");
        }
    }

    /// The type with these parameters.
    ///
    /// # Panics
    /// If it has a [verifier](Self::verify), and they fail [`check_parameters`](Self::check_parameters).
    pub fn ty(&'static self, parameters: &[Attr]) -> Type {
        self.assert_valid(parameters);
        Type::new(TypeKind::Dialect { def: self, parameters })
    }

    /// The attribute with these parameters.
    ///
    /// # Panics
    /// As [`ty`](Self::ty) does.
    pub fn attr(&'static self, parameters: &[Attr]) -> Attr {
        let def = self.same_as.unwrap_or(self);
        def.assert_valid(parameters);
        def.unverified_attr(parameters)
    }

    pub(crate) fn unverified_attr(&'static self, parameters: &[Attr]) -> Attr {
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
    pub fn own_type(&self) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.is_own_type)
    }

    pub(crate) fn alias_stem(&self) -> Option<&'static str> {
        self.alias_stem
    }

    /// Whether the next token can be the first after its name.
    pub(crate) fn starts(&self, parser: &OpParser<'_>) -> bool {
        self.compiled().map_or_else(|| parser.at("<"), |format| format.starts(parser))
    }

    pub(crate) fn parse(&self, parser: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
        let start = parser.position();
        let values = match (self.syntax, self.compiled()) {
            (Syntax::Hooks(parse, _), _) => parse(parser)?,
            (_, Some(format)) => format.read(parser)?,
            _ => Vec::new(),
        };
        match self.fault_in(&values) {
            Some(fault) => Err(parser.error(start, fault)),
            None => Ok(values),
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

/// Recursion through a name.
impl ParametricDef {
    /// The name among `values`, if it is [identified](Self::identified_by) by one and that is not left out.
    pub(crate) fn identifier(&self, values: &[Attr]) -> Option<Attr> {
        let name = self.identifier?;
        let index = self
            .parameter_index(name)
            .unwrap_or_else(|| self.malformed(&format!("it has no parameter called `{name}`")));
        values.get(index).copied().filter(|&value| Some(value) != self.parameters[index].omitted())
    }

    /// The parameters of a reference to the one called `name`.
    pub(crate) fn reference(&self, name: Attr) -> Vec<Attr> {
        let value = |parameter: &Parameter| match parameter.omitted() {
            _ if Some(parameter.name) == self.identifier => name,
            Some(omitted) => omitted,
            None => self.malformed(&format!("a reference to it cannot leave out `{}`", parameter.name)),
        };
        self.parameters.iter().map(value).collect()
    }

    pub(crate) fn is_reference(&self, item: Item) -> bool {
        let values = self.parameters_of(item).unwrap_or_default();
        self.identifier(values).is_some_and(|name| self.reference(name) == values)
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
