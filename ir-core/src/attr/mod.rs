//! Attributes. An [`Attr`] is an interned, immutable handle; [`AttrKind`] is what it holds.

mod access;
mod dense;
mod location;
mod name;

use std::sync::atomic::{AtomicU64, Ordering};

pub use dense::{Dense, DenseArray};
pub use location::{Location, LocationKind};
pub use name::Name;

use crate::carried::Template;
use crate::intern::{compare_by_address, interner, keep};
use crate::item::{Holds, Summary};
use crate::large::AnyStub;
use crate::{AffineMap, ApFloat, ApInt, EnumDef, IntegerSet, Item, Opaque, ParametricDef, Payload, Type};

/// A compile-time constant. Equal attributes are the same handle.
///
/// Dense elements and strings of more than 256 bytes are freed with the last [`Ir`](crate::Ir) that holds them, and
/// reading them after that panics; see [`permanent`](crate::permanent). All else lives until the process ends.
///
/// ```
/// use ir_core::{Attr, Type};
///
/// let pair = Attr::array(&[Attr::int(Type::I32, 7), Attr::string("seven")]);
/// assert_eq!(pair.to_string(), r#"[7 : i32, "seven"]"#);
/// assert_eq!(pair.as_array().unwrap()[0].as_i64(), Some(7));
/// ```
#[derive(Clone, Copy)]
pub struct Attr(&'static AttrData);
compare_by_address!(Attr);

struct AttrData {
    kind: AttrKind<'static>,
    summary: Summary,
}

/// What tells one `distinct` attribute from all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DistinctId(u64);

/// The structure of an attribute.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named as in MLIR's grammar")]
pub enum AttrKind<'a> {
    /// `unit`
    Unit,
    /// `42 : i32`, or `true`. The value has the type's storage width.
    Integer { ty: Type, value: ApInt },
    /// `1.5 : f32`
    Float(ApFloat),
    /// `"text"`; the bytes need not be UTF-8.
    String { bytes: Payload<'a>, ty: Option<Type> },
    /// A type used as an attribute.
    Type(Type),
    /// `[1, "two"]`
    Array(&'a [Attr]),
    /// `{a = 1, b}`, sorted by name.
    Dictionary(&'a [(Name, Attr)]),
    /// `@root::@nested`
    SymbolRef { root: Name, nested: &'a [Name] },
    /// `affine_map<(d0) -> (d0 + 1)>`
    AffineMap(AffineMap),
    /// `affine_set<(d0) : (d0 >= 0)>`
    IntegerSet(IntegerSet),
    /// `strided<[4, 1], offset: ?>`
    Strided { strides: &'a [i64], offset: i64 },
    /// `array<i64: 1, 2>`
    DenseArray(DenseArray<'a>),
    /// `dense<[1, 2]> : tensor<2xi32>`
    Dense(Dense<'a>),
    /// `dense<["a", "b"]> : tensor<2x!foo.string>`; one value stands for a splat.
    DenseStrings { ty: Type, values: &'a [Name] },
    /// `sparse<[[0]], [1]> : tensor<2xi32>`; both parts are dense attributes.
    Sparse { ty: Type, indices: Attr, values: Attr },
    /// `dense_resource<key> : tensor<2xi32>`; the data is in the IR's [`Resources`](crate::Resources).
    DenseResource { ty: Type, key: Name },
    /// `distinct[0]<referenced>`
    Distinct { id: DistinctId, referenced: Attr },
    /// `loc(...)`
    Location(Location),
    /// `#arith.overflow<nsw>`
    Enum { def: &'static EnumDef, value: u64 },
    /// Any other attribute that a registered dialect defines.
    Dialect { def: &'static ParametricDef, parameters: &'a [Attr], ty: Option<Type> },
    /// An attribute of a dialect that is not registered.
    Opaque { opaque: Opaque<'a>, ty: Option<Type> },
    /// What a [carried](crate::Op::is_carried) op has in place of properties.
    Carried(Payload<'a, Template>),
}

interner!(static ATTRS: AttrData);

impl AttrKind<'_> {
    fn keep(&self) -> AttrKind<'static> {
        match *self {
            Self::Unit => AttrKind::Unit,
            Self::Integer { ty, ref value } => AttrKind::Integer { ty, value: value.clone() },
            Self::Float(value) => AttrKind::Float(value),
            Self::String { bytes, ty } => AttrKind::String { bytes: bytes.keep(), ty },
            Self::Type(ty) => AttrKind::Type(ty),
            Self::Array(items) => AttrKind::Array(keep(items)),
            Self::Dictionary(entries) => AttrKind::Dictionary(keep(entries)),
            Self::SymbolRef { root, nested } => AttrKind::SymbolRef { root, nested: keep(nested) },
            Self::AffineMap(map) => AttrKind::AffineMap(map),
            Self::IntegerSet(set) => AttrKind::IntegerSet(set),
            Self::Strided { strides, offset } => AttrKind::Strided { strides: keep(strides), offset },
            Self::DenseArray(array) => AttrKind::DenseArray(array.keep()),
            Self::Dense(dense) => AttrKind::Dense(dense.keep()),
            Self::DenseStrings { ty, values } => AttrKind::DenseStrings { ty, values: keep(values) },
            Self::Sparse { ty, indices, values } => AttrKind::Sparse { ty, indices, values },
            Self::DenseResource { ty, key } => AttrKind::DenseResource { ty, key },
            Self::Distinct { id, referenced } => AttrKind::Distinct { id, referenced },
            Self::Location(location) => AttrKind::Location(location),
            Self::Enum { def, value } => AttrKind::Enum { def, value },
            Self::Dialect { def, parameters, ty } => AttrKind::Dialect { def, parameters: keep(parameters), ty },
            Self::Opaque { opaque, ty } => AttrKind::Opaque { opaque: opaque.keep(), ty },
            Self::Carried(template) => AttrKind::Carried(template.keep()),
        }
    }

    /// The type written after the colon.
    #[inline]
    fn ty(&self) -> Option<Type> {
        match *self {
            Self::Integer { ty, .. }
            | Self::DenseStrings { ty, .. }
            | Self::Sparse { ty, .. }
            | Self::DenseResource { ty, .. } => Some(ty),
            Self::Float(value) => Some(Type::float(value.format())),
            Self::Dense(dense) => Some(dense.ty()),
            Self::String { ty, .. } | Self::Dialect { ty, .. } | Self::Opaque { ty, .. } => ty,
            _ => None,
        }
    }

    /// Locations are left to the caller: turning their parts into attributes takes the interner.
    fn for_each_child(&self, visit: &mut dyn FnMut(Item)) {
        match *self {
            Self::Type(ty) => visit(ty.into()),
            Self::Array(items) | Self::Dialect { parameters: items, .. } => {
                for &item in items {
                    visit(item.into());
                }
            }
            Self::Dictionary(entries) => {
                for &(_, value) in entries {
                    visit(value.into());
                }
            }
            Self::Distinct { referenced, .. } => visit(referenced.into()),
            Self::Opaque { opaque, .. } => {
                for mention in opaque.mentions() {
                    visit(mention.target());
                }
            }
            Self::Carried(template) => {
                for (_, target) in template.read().mentions() {
                    visit(target);
                }
            }
            _ => {}
        }
        if let Some(ty) = self.ty() {
            visit(ty.into());
        }
    }

    /// What stands for its own data, if that is large.
    pub(crate) fn stub(&self) -> Option<&'static dyn AnyStub> {
        match *self {
            Self::String { bytes, .. } => bytes.stub(),
            Self::Dense(dense) => dense.payload().stub(),
            Self::Carried(template) => template.stub(),
            _ => None,
        }
    }

    fn summary(&self) -> Summary {
        let mut summary = match self {
            Self::AffineMap(_) | Self::IntegerSet(_) | Self::Distinct { .. } | Self::DenseResource { .. } => {
                Summary::NOTABLE
            }
            Self::Dialect { def, .. } if def.alias_stem().is_some() => Summary::NOTABLE,
            Self::Location(location) => location.summary(),
            Self::Opaque { opaque, .. } => opaque.summary(),
            Self::Carried(template) => template.read().own_summary(),
            Self::SymbolRef { .. } => Summary::SYMBOL,
            _ => Summary::LEAF,
        };
        if self.stub().is_some() {
            summary.holds |= Holds::LARGE;
        }
        self.for_each_child(&mut |child| summary.include(child));
        if let Self::Opaque { .. } | Self::Carried(_) = self { summary.aliased() } else { summary }
    }
}

impl Attr {
    /// `unit`: an attribute whose presence is all that it says.
    pub const UNIT: Attr = {
        static DATA: AttrData = AttrData { kind: AttrKind::Unit, summary: Summary::LEAF };
        Attr(&DATA)
    };

    /// The attribute with this structure. [`Attr::dictionary`] sorts entries for you.
    pub fn new(kind: AttrKind<'_>) -> Attr {
        if let AttrKind::Unit = kind {
            return Attr::UNIT;
        }
        Attr(ATTRS.intern(&kind, |data| data.kind == kind, || AttrData { kind: kind.keep(), summary: kind.summary() }))
    }

    /// A `distinct` attribute that equals no other.
    pub fn distinct(referenced: Attr) -> Attr {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Attr::new(AttrKind::Distinct { id: DistinctId(NEXT.fetch_add(1, Ordering::Relaxed)), referenced })
    }

    /// The structure, to match on.
    #[inline]
    pub fn kind(self) -> &'static AttrKind<'static> {
        &self.0.kind
    }

    /// The type of the value that this attribute denotes, such as `i32` for `1 : i32`.
    #[inline]
    pub fn ty(self) -> Option<Type> {
        self.kind().ty()
    }

    #[inline]
    pub(crate) fn summary(self) -> Summary {
        self.0.summary
    }

    pub(crate) fn for_each_child(self, visit: &mut dyn FnMut(Item)) {
        match self.kind() {
            AttrKind::Location(location) => location.for_each_child(visit),
            kind => kind.for_each_child(visit),
        }
    }
}
