//! What types and attributes have in common: they nest in each other, and either may be opaque.

use std::ops::Range;

use crate::intern::keep;
use crate::{Attr, AttrKind, Name, ParametricDef, Type, TypeKind};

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

    /// The stem of the alias under which MLIR prints this item, such as `map`.
    #[doc(hidden)]
    pub fn alias_stem(self) -> Option<&'static str> {
        match self {
            Item::Type(ty) => match ty.kind() {
                TypeKind::Tuple(members) if members.len() > Type::LONGEST_INLINE_TUPLE => Some("tuple"),
                _ => None,
            },
            Item::Attr(attr) => match attr.kind() {
                AttrKind::AffineMap(_) => Some("map"),
                AttrKind::IntegerSet(_) => Some("set"),
                AttrKind::Location(_) => Some("loc"),
                AttrKind::Distinct { referenced, .. } if *referenced != Attr::UNIT => Some("distinct"),
                _ => None,
            },
        }
    }

    /// Facts about the whole tree under this item.
    #[doc(hidden)]
    #[inline]
    pub fn summary(self) -> Summary {
        match self {
            Item::Type(ty) => ty.summary(),
            Item::Attr(attr) => attr.summary(),
        }
    }
}

/// Facts about a tree of types and attributes, computed once so that nothing has to walk it.
#[derive(Clone, Copy)]
pub struct Summary {
    /// What printing costs: the number of nodes, with shared ones counted each time. What an opaque body
    /// mentions does not count, as it is always printed under an alias.
    pub size: u32,
    /// The length of the longest path to a leaf.
    pub depth: u16,
    /// Whether its text depends on the rest of the file: on aliases, distinct numbers or resources.
    pub notable: bool,
}

impl Summary {
    /// Below this size, a tree costs too little to matter. A larger one must come from as large a file.
    pub const ALWAYS_FINE: usize = 1 << 24;
    pub(crate) const LEAF: Summary = Summary { size: 1, depth: 0, notable: false };
    pub(crate) const NOTABLE: Summary = Summary { notable: true, ..Summary::LEAF };

    pub(crate) fn aliased(self) -> Summary {
        Summary { size: 1, ..self }
    }

    pub(crate) fn include(&mut self, child: Item) {
        self.include_summary(child.summary());
    }

    pub(crate) fn include_summary(&mut self, child: Summary) {
        self.size = self.size.saturating_add(child.size);
        self.depth = self.depth.max(child.depth.saturating_add(1));
        self.notable |= child.notable;
    }
}

/// The text of a type or attribute whose dialect is not registered: `dialect<body>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opaque<'a> {
    dialect: Name,
    body: &'a str,
    mentions: &'a [Mention],
}

impl<'a> Opaque<'a> {
    /// `mentions` are in the order of `body` and do not overlap.
    #[doc(hidden)]
    pub fn new(dialect: Name, body: &'a str, mentions: &'a [Mention]) -> Self {
        Self { dialect, body, mentions }
    }

    /// The dialect's name.
    pub fn dialect(&self) -> Name {
        self.dialect
    }

    /// What follows the dialect's name: `ptr<1>` in `!llvm.ptr<1>`.
    pub fn body(&self) -> &'a str {
        self.body
    }

    /// The name that the body starts with: `ptr` in `!llvm.ptr<1>`.
    pub fn mnemonic(&self) -> &'a str {
        let end = self.body.find(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '_');
        &self.body[..end.unwrap_or(self.body.len())]
    }

    /// The parts of the body that refer to something outside it.
    pub fn mentions(&self) -> &'a [Mention] {
        self.mentions
    }

    pub(crate) fn keep(&self) -> Opaque<'static> {
        Opaque { dialect: self.dialect, body: Box::leak(self.body.into()), mentions: keep(self.mentions) }
    }

    pub(crate) fn summary(&self) -> Summary {
        if self.mentions.is_empty() { Summary::LEAF } else { Summary::NOTABLE }
    }
}

/// A part of an opaque body that means something only in its file: an alias, a `distinct`
/// attribute or a resource. Keeping what it stands for lets the printer keep it valid.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mention {
    range: Range<usize>,
    target: Item,
}

impl Mention {
    /// The bytes `range` of a body stand for `target`.
    #[doc(hidden)]
    pub fn new(range: Range<usize>, target: Item) -> Self {
        Self { range, target }
    }

    /// Where it stands in the body.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// What it stands for.
    pub fn target(&self) -> Item {
        self.target
    }
}
