//! Reading and writing an attribute in the [`AttrSyntax`] that a property or parameter has.

use std::fmt;

use super::{Next, OpParser, ParseResult};
use crate::constraints::AttrSyntax;
use crate::text::TypeSuffix;
use crate::{Attr, Item, Name, ParametricDef, Type, Writer};

type Starts = dyn Fn(&OpParser<'_>) -> bool + Sync;
type Parse = dyn Fn(&mut OpParser<'_>) -> ParseResult<Attr> + Sync;
type Print = dyn Fn(&mut Writer<'_>, Attr) + Sync;

/// A hand-written way to spell a property or parameter, for [`AttrSyntax::Custom`].
pub struct Spelling {
    starts: &'static Starts,
    parse: &'static Parse,
    print: &'static Print,
}

impl Spelling {
    /// `starts` tells whether the next token is the first of such a value.
    pub const fn new(starts: &'static Starts, parse: &'static Parse, print: &'static Print) -> Self {
        Self { starts, parse, print }
    }
}

impl fmt::Debug for Spelling {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Spelling")
    }
}

/// Attributes in a given syntax.
impl OpParser<'_> {
    /// Whether an attribute in `syntax` starts here.
    pub fn at_attr_in(&self, syntax: AttrSyntax) -> bool {
        let next = self.next();
        match syntax {
            AttrSyntax::SymbolName | AttrSyntax::SymbolRef => next == Next::Symbol,
            AttrSyntax::IntEnum(def, _) => self.peek_enum(def).is_some(),
            AttrSyntax::Custom(spelling) => (spelling.starts)(self),
            AttrSyntax::Type => self.at_type(),
            AttrSyntax::DialectType(def) => self.at_type() || def.starts(self),
            _ if next == Next::Hash => true,
            AttrSyntax::Enum(def) => self.at("<") || self.peek_enum(def).is_some(),
            AttrSyntax::Dialect(def) => def.starts(self),
            AttrSyntax::String => next == Next::String,
            AttrSyntax::Array | AttrSyntax::DenseArray(_) => self.at("["),
            AttrSyntax::Typed(_) => {
                matches!(next, Next::Integer | Next::Float) || ["-", "true", "false"].iter().any(|token| self.at(token))
            }
            AttrSyntax::Any | AttrSyntax::Unit => self.at_attr(),
        }
    }

    /// An attribute in `syntax`, or one that starts with `#`.
    pub fn attr_in(&mut self, syntax: AttrSyntax) -> ParseResult<Attr> {
        Ok(match syntax {
            AttrSyntax::Custom(spelling) if (spelling.starts)(self) => (spelling.parse)(self)?,
            _ if self.next() == Next::Hash => self.attr()?,
            AttrSyntax::Typed(ty) => self.attr_of_type(ty)?,
            AttrSyntax::String => self.string()?.into(),
            AttrSyntax::SymbolName => self.symbol_name()?.into(),
            AttrSyntax::Type => self.ty()?.into(),
            AttrSyntax::DialectType(def) => self.type_of_kind(def)?.into(),
            AttrSyntax::DenseArray(element) => self.dense_array(element)?,
            AttrSyntax::IntEnum(def, ty) => Attr::int(ty, self.enum_value(def)? as i64),
            AttrSyntax::Enum(def) => self.enum_attr(def)?,
            AttrSyntax::Dialect(def) => self.unnamed_attr(def)?,
            AttrSyntax::Custom(spelling) => (spelling.parse)(self)?,
            AttrSyntax::Any | AttrSyntax::SymbolRef | AttrSyntax::Array | AttrSyntax::Unit => self.attr()?,
        })
    }

    /// A type in full, or one of the kind `def` without its `!dialect.name`.
    pub fn type_of_kind(&mut self, def: &'static ParametricDef) -> ParseResult<Type> {
        if self.next() == Next::Exclamation || self.at_type() && !def.starts(self) {
            self.ty()
        } else {
            self.unnamed_type(def)
        }
    }
}

impl Writer<'_> {
    /// Writes an attribute in `syntax`.
    pub fn attr_in(&mut self, syntax: AttrSyntax, attr: Attr) -> &mut Self {
        match (syntax, attr.as_type(), Name::from_attr(attr)) {
            (AttrSyntax::Typed(_) | AttrSyntax::String, ..) => self.attr_without_type(attr),
            (AttrSyntax::SymbolName, _, Some(name)) => self.attr(Attr::symbol_ref(name)),
            (AttrSyntax::DialectType(_), Some(ty), _) => self.unnamed(Item::Type(ty)),
            (AttrSyntax::IntEnum(def, _), ..) => {
                def.write(self.out(), attr.as_int().and_then(|bits| bits.to_u64()).unwrap_or_default());
                self
            }
            (AttrSyntax::DenseArray(_) | AttrSyntax::Enum(_) | AttrSyntax::Dialect(_), ..) => {
                self.attr_with(attr, TypeSuffix::Stripped)
            }
            (AttrSyntax::Custom(spelling), ..) => {
                (spelling.print)(self, attr);
                self
            }
            _ => self.attr(attr),
        }
    }
}
