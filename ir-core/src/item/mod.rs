//! What types and attributes have in common: they nest in each other, and either may be opaque.

mod opaque;
mod recursion;
mod summary;

use std::borrow::Cow;

pub use opaque::{Mention, Opaque, alias_names};
pub use summary::{Holds, Summary};

use crate::{Attr, AttrKind, ParametricDef, Type, TypeKind};

/// A type or an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// A type.
    Type(Type),
    /// An attribute.
    Attr(Attr),
}

impl From<Type> for Item {
    fn from(ty: Type) -> Self {
        Item::Type(ty)
    }
}

impl From<Attr> for Item {
    fn from(attr: Attr) -> Self {
        Item::Attr(attr)
    }
}

impl Item {
    /// Visits the types and attributes directly inside this one, in printing order.
    pub fn for_each_child(self, visit: &mut dyn FnMut(Item)) {
        match self {
            Item::Type(ty) => ty.kind().for_each_child(visit),
            Item::Attr(attr) => attr.for_each_child(visit),
        }
    }

    /// The definition and the parameters of a dialect's type or attribute.
    pub fn as_parametric(self) -> Option<(&'static ParametricDef, &'static [Attr])> {
        match self {
            Item::Type(ty) => match *ty.kind() {
                TypeKind::Dialect { def, parameters } => Some((def, parameters)),
                _ => None,
            },
            Item::Attr(attr) => match *attr.kind() {
                AttrKind::Dialect { def, parameters, .. } => Some((def, parameters)),
                _ => None,
            },
        }
    }

    /// The text of an item whose dialect is not registered.
    pub fn as_opaque(self) -> Option<Opaque<'static>> {
        match self {
            Item::Type(ty) => match *ty.kind() {
                TypeKind::Opaque(opaque) => Some(opaque),
                _ => None,
            },
            Item::Attr(attr) => match *attr.kind() {
                AttrKind::Opaque { opaque, .. } => Some(opaque),
                _ => None,
            },
        }
    }

    /// The text of an opaque item or of a carried op.
    pub(crate) fn unknown_text(self) -> Option<Cow<'static, str>> {
        match self {
            Item::Attr(attr) if let AttrKind::Carried(template) = attr.kind() => Some(match template.inline() {
                Some(short) => Cow::Borrowed(&short.text),
                None => Cow::Owned(template.read().text.clone()),
            }),
            _ => self.as_opaque().map(|opaque| Cow::Borrowed(opaque.body())),
        }
    }

    /// The stem of the alias under which MLIR prints this item, such as `map`.
    pub(crate) fn alias_stem(self) -> Option<&'static str> {
        match self {
            Item::Type(ty) => match ty.kind() {
                TypeKind::Tuple(members) if members.len() > Type::LONGEST_INLINE_TUPLE => Some("tuple"),
                TypeKind::Dialect { def, .. } => def.alias_stem(),
                _ => None,
            },
            Item::Attr(attr) => match attr.kind() {
                AttrKind::AffineMap(_) => Some("map"),
                AttrKind::IntegerSet(_) => Some("set"),
                AttrKind::Location(_) => Some("loc"),
                AttrKind::Distinct { referenced, .. } if *referenced != Attr::UNIT => Some("distinct"),
                AttrKind::Dialect { def, .. } => def.alias_stem(),
                _ => None,
            },
        }
    }

    /// Facts about the whole tree under this item.
    #[inline]
    pub(crate) fn summary(self) -> Summary {
        match self {
            Item::Type(ty) => ty.summary(),
            Item::Attr(attr) => attr.summary(),
        }
    }
}
