//! Types and attributes that dialects define.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::{Attr, AttrKind, OpParser, ParseResult, Type, TypeKind, Writer};

type Parse = dyn Fn(&mut OpParser<'_>) -> ParseResult<Vec<Attr>> + Sync;
type Print = dyn Fn(&mut Writer<'_>, &[Attr]) + Sync;
type TypeOf = dyn Fn(&[Attr]) -> Option<Type> + Sync;

/// A dialect's type or attribute: a name, and parameters that are attributes. Declare one as a
/// `static`; two are equal only if they are the same one.
pub struct ParametricDef {
    name: &'static str,
    parse: &'static Parse,
    print: &'static Print,
    type_of: &'static TypeOf,
}

impl ParametricDef {
    /// One with no parameters. `name` starts with the dialect, as in `ub.poison`.
    pub const fn new(name: &'static str) -> Self {
        Self { name, parse: &|_| Ok(Vec::new()), print: &|_, _| {}, type_of: &|_| None }
    }

    /// Reads and writes the parameters: all that follows the name, `<` and `>` included.
    pub const fn syntax(self, parse: &'static Parse, print: &'static Print) -> Self {
        Self { parse, print, ..self }
    }

    /// Gives an attribute a type, which follows from its parameters.
    pub const fn typed(self, type_of: &'static TypeOf) -> Self {
        Self { type_of, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The type with these parameters.
    pub fn ty(&'static self, parameters: &[Attr]) -> Type {
        Type::new(TypeKind::Dialect { def: self, parameters })
    }

    /// The attribute with these parameters.
    pub fn attr(&'static self, parameters: &[Attr]) -> Attr {
        Attr::new(AttrKind::Dialect { def: self, parameters, ty: (self.type_of)(parameters) })
    }

    /// The parameters of `attr`, if it is of this kind.
    pub fn parameters_of(&self, attr: Attr) -> Option<&'static [Attr]> {
        match *attr.kind() {
            AttrKind::Dialect { def, parameters, .. } if def == self => Some(parameters),
            _ => None,
        }
    }

    #[doc(hidden)]
    pub fn parse(&self, parser: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
        (self.parse)(parser)
    }

    pub(crate) fn print(&self, writer: &mut Writer<'_>, parameters: &[Attr]) {
        (self.print)(writer, parameters);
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
