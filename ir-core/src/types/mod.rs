//! Types. A [`Type`] is an interned, immutable handle; [`TypeKind`] is what it holds.

mod shaped;

use std::sync::OnceLock;

use smallvec::SmallVec;

pub use shaped::{DYNAMIC, compatible_shapes};

use crate::intern::{compare_by_address, interner, keep};
use crate::item::Summary;
use crate::{ApInt, Attr, FloatFormat, Item, Opaque, ParametricDef};

/// A short list of types.
pub type Types = SmallVec<[Type; 4]>;

/// The type of a value. Equal types are the same handle, and live until the process ends.
///
/// ```
/// use ir_core::{DYNAMIC, Type};
///
/// let rows = Type::tensor(&[DYNAMIC, 4], Type::F32);
/// assert_eq!(rows.to_string(), "tensor<?x4xf32>");
/// assert_eq!(rows.with_element(Type::I32), Type::tensor(&[DYNAMIC, 4], Type::I32));
/// ```
#[derive(Clone, Copy)]
pub struct Type(&'static TypeData);
compare_by_address!(Type);

struct TypeData {
    kind: TypeKind<'static>,
    summary: Summary,
    /// The printed form, kept because a few types are printed a great many times.
    spelling: OnceLock<Box<str>>,
}

/// How an integer type's bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

/// The structure of a type. A `shape` of `None` is unranked, and an extent may be [`DYNAMIC`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named as in MLIR's grammar")]
pub enum TypeKind<'a> {
    /// `i32`, `si8`, `ui1`
    Integer { width: u32, signedness: Signedness },
    /// `index`
    Index,
    /// `f32`, `bf16`, `f8E5M2`
    Float(FloatFormat),
    /// `none`
    None,
    /// `complex<f32>`
    Complex(Type),
    /// `tuple<i32, f32>`
    Tuple(&'a [Type]),
    /// `(i32) -> f32`
    Function { inputs: &'a [Type], results: &'a [Type] },
    /// `vector<2x[4]xf32>`; `scalable` has one entry per extent.
    Vector { shape: &'a [i64], scalable: &'a [bool], element: Type },
    /// `tensor<2x?xf32, #encoding>`
    Tensor { shape: Option<&'a [i64]>, element: Type, encoding: Option<Attr> },
    /// `memref<2x?xf32, #layout, 1>`; the identity layout and the default space are `None`.
    MemRef { shape: Option<&'a [i64]>, element: Type, layout: Option<Attr>, space: Option<Attr> },
    /// A type that a registered dialect defines.
    Dialect { def: &'static ParametricDef, parameters: &'a [Attr] },
    /// A type of a dialect that is not registered.
    Opaque(Opaque<'a>),
    /// The type of a value that a [carried](crate::Op::is_carried) op defines, while no use has stated it. Two
    /// such values need not have the same type. It is shown as `?`, and cannot be written in a file.
    Unknown,
}

/// Declares the types that need no lookup.
macro_rules! common_types {
    ($($name:ident $spelling:literal = [$($kind:tt)*],)*) => {
        impl Type {
            $(#[doc = concat!("`", $spelling, "`")]
            pub const $name: Type = {
                static DATA: TypeData = TypeData { kind: $($kind)*, summary: Summary::LEAF, spelling: OnceLock::new() };
                Type(&DATA)
            };)*

            #[inline]
            fn common(kind: &TypeKind<'_>) -> Option<Type> {
                match kind {
                    $($($kind)* => Some(Type::$name),)*
                    _ => None,
                }
            }
        }
    };
}

common_types! {
    I1 "i1" = [TypeKind::Integer { width: 1, signedness: Signedness::Signless }],
    I8 "i8" = [TypeKind::Integer { width: 8, signedness: Signedness::Signless }],
    I16 "i16" = [TypeKind::Integer { width: 16, signedness: Signedness::Signless }],
    I32 "i32" = [TypeKind::Integer { width: 32, signedness: Signedness::Signless }],
    I64 "i64" = [TypeKind::Integer { width: 64, signedness: Signedness::Signless }],
    INDEX "index" = [TypeKind::Index],
    F16 "f16" = [TypeKind::Float(FloatFormat::F16)],
    F32 "f32" = [TypeKind::Float(FloatFormat::F32)],
    F64 "f64" = [TypeKind::Float(FloatFormat::F64)],
    NONE "none" = [TypeKind::None],
    UNKNOWN "?" = [TypeKind::Unknown],
}

interner!(static TYPES: TypeData);

impl TypeKind<'_> {
    fn keep(&self) -> TypeKind<'static> {
        match *self {
            Self::Integer { width, signedness } => TypeKind::Integer { width, signedness },
            Self::Index => TypeKind::Index,
            Self::Float(format) => TypeKind::Float(format),
            Self::None => TypeKind::None,
            Self::Unknown => TypeKind::Unknown,
            Self::Complex(element) => TypeKind::Complex(element),
            Self::Tuple(members) => TypeKind::Tuple(keep(members)),
            Self::Function { inputs, results } => TypeKind::Function { inputs: keep(inputs), results: keep(results) },
            Self::Vector { shape, scalable, element } => {
                TypeKind::Vector { shape: keep(shape), scalable: keep(scalable), element }
            }
            Self::Tensor { shape, element, encoding } => TypeKind::Tensor { shape: shape.map(keep), element, encoding },
            Self::MemRef { shape, element, layout, space } => {
                TypeKind::MemRef { shape: shape.map(keep), element, layout, space }
            }
            Self::Dialect { def, parameters } => TypeKind::Dialect { def, parameters: keep(parameters) },
            Self::Opaque(opaque) => TypeKind::Opaque(opaque.keep()),
        }
    }

    /// Visits the types and attributes directly inside, in printing order.
    pub(crate) fn for_each_child(&self, visit: &mut dyn FnMut(Item)) {
        match *self {
            Self::Integer { .. } | Self::Index | Self::Float(_) | Self::None | Self::Unknown => {}
            Self::Complex(element) | Self::Vector { element, .. } => visit(element.into()),
            Self::Tuple(members) => {
                for &member in members {
                    visit(member.into());
                }
            }
            Self::Function { inputs, results } => {
                for &ty in inputs.iter().chain(results) {
                    visit(ty.into());
                }
            }
            Self::Tensor { element, encoding, .. } => {
                visit(element.into());
                if let Some(attr) = encoding {
                    visit(attr.into());
                }
            }
            Self::MemRef { element, layout, space, .. } => {
                visit(element.into());
                for attr in layout.into_iter().chain(space) {
                    visit(attr.into());
                }
            }
            Self::Dialect { parameters, .. } => {
                for &attr in parameters {
                    visit(attr.into());
                }
            }
            Self::Opaque(opaque) => {
                for mention in opaque.mentions() {
                    visit(mention.target());
                }
            }
        }
    }

    fn summary(&self) -> Summary {
        let mut summary = match self {
            Self::Opaque(opaque) => opaque.summary(),
            Self::Tuple(members) if members.len() > Type::LONGEST_INLINE_TUPLE => Summary::NOTABLE,
            Self::Dialect { def, .. } if def.alias_stem().is_some() => Summary::NOTABLE,
            _ => Summary::LEAF,
        };
        self.for_each_child(&mut |child| summary.include(child));
        if let Self::Opaque { .. } = self { summary.aliased() } else { summary }
    }
}

/// Making types.
impl Type {
    /// The widest integer type.
    pub const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;
    pub(crate) const LONGEST_INLINE_TUPLE: usize = 16;

    /// The type with this structure. A memref's identity layout and zero memory space are dropped.
    #[inline]
    pub fn new(kind: TypeKind<'_>) -> Type {
        Type::common(&kind).unwrap_or_else(|| Type::intern(kind))
    }

    fn intern(mut kind: TypeKind<'_>) -> Type {
        if let TypeKind::MemRef { layout, space, .. } = &mut kind {
            layout.take_if(|layout| layout.as_affine_map().is_some_and(|map| map.is_identity()));
            space.take_if(|space| space.as_int().is_some_and(|number| number.is_zero()));
        }
        let create = || TypeData { kind: kind.keep(), summary: kind.summary(), spelling: OnceLock::new() };
        Type(TYPES.intern(&kind, |data| data.kind == kind, create))
    }

    /// The signless integer type of this width.
    #[inline]
    pub fn integer(width: u32) -> Type {
        Type::new(TypeKind::Integer { width, signedness: Signedness::Signless })
    }

    /// The float type of this format.
    pub fn float(format: FloatFormat) -> Type {
        Type::new(TypeKind::Float(format))
    }

    /// `complex<element>`
    pub fn complex(element: Type) -> Type {
        Type::new(TypeKind::Complex(element))
    }

    /// `(inputs) -> results`
    pub fn function(inputs: &[Type], results: &[Type]) -> Type {
        Type::new(TypeKind::Function { inputs, results })
    }
}

/// Reading types.
impl Type {
    /// The structure, to match on.
    #[inline]
    pub fn kind(self) -> &'static TypeKind<'static> {
        &self.0.kind
    }

    #[inline]
    pub(crate) fn summary(self) -> Summary {
        self.0.summary
    }

    #[inline]
    pub(crate) fn spelling(self) -> &'static OnceLock<Box<str>> {
        &self.0.spelling
    }

    /// Whether this is `index`.
    #[inline]
    pub fn is_index(self) -> bool {
        self == Type::INDEX
    }

    /// Whether this is an integer type of any signedness. `index` is not.
    #[inline]
    pub fn is_integer(self) -> bool {
        matches!(self.kind(), TypeKind::Integer { .. })
    }

    /// Whether this is `iN`.
    #[inline]
    pub fn is_signless_integer(self) -> bool {
        self.signedness() == Some(Signedness::Signless)
    }

    /// Whether this is an integer type or `index`.
    #[inline]
    pub fn is_integer_or_index(self) -> bool {
        self.is_integer() || self.is_index()
    }

    /// Whether this is a float type.
    #[inline]
    pub fn is_float(self) -> bool {
        self.float_format().is_some()
    }

    /// Whether this type comes from a dialect, registered or not.
    pub fn is_dialect_type(self) -> bool {
        matches!(self.kind(), TypeKind::Dialect { .. } | TypeKind::Opaque(_))
    }

    /// Whether this type's dialect is not registered, so that nothing is known about it.
    pub fn is_opaque(self) -> bool {
        matches!(self.kind(), TypeKind::Opaque(_))
    }

    /// An integer type's signedness.
    #[inline]
    pub fn signedness(self) -> Option<Signedness> {
        match *self.kind() {
            TypeKind::Integer { signedness, .. } => Some(signedness),
            _ => None,
        }
    }

    /// A float type's format.
    #[inline]
    pub fn float_format(self) -> Option<FloatFormat> {
        match *self.kind() {
            TypeKind::Float(format) => Some(format),
            _ => None,
        }
    }

    /// The width of an integer or float type. `index` has none, as it depends on the target.
    #[inline]
    pub fn width(self) -> Option<u32> {
        match *self.kind() {
            TypeKind::Integer { width, .. } => Some(width),
            TypeKind::Float(format) => Some(format.width()),
            _ => None,
        }
    }

    /// The width of this type's constants: [`width`](Self::width), or 64 for `index`.
    #[inline]
    pub fn storage_width(self) -> Option<u32> {
        if self.is_index() { Some(64) } else { self.width() }
    }

    /// The bits of a literal of this integer or index type, if it is in range. A signless integer may be
    /// written as signed or as unsigned.
    #[inline]
    pub fn integer_literal(self, digits: &str, is_negative: bool) -> Option<ApInt> {
        let magnitude = ApInt::parse_magnitude(self.storage_width()?, digits)?;
        match (is_negative, self.signedness().unwrap_or(Signedness::Signed)) {
            _ if magnitude.is_zero() => Some(magnitude),
            (true, Signedness::Unsigned) => None,
            (true, _) => Some(-&magnitude).filter(ApInt::is_negative),
            (false, Signedness::Signed) if magnitude.is_negative() => None,
            (false, _) => Some(magnitude),
        }
    }

    /// The type of a complex type's two parts.
    pub fn complex_part(self) -> Option<Type> {
        match *self.kind() {
            TypeKind::Complex(part) => Some(part),
            _ => None,
        }
    }

    /// A function type's inputs and results.
    pub fn as_function(self) -> Option<(&'static [Type], &'static [Type])> {
        match *self.kind() {
            TypeKind::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }
}
