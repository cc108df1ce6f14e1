//! What the types and properties of an op may be, and the constraints that many dialects share.
//!
//! A constraint of your own is one constant:
//!
//! ```
//! use ir_core::constraints::TypeConstraint;
//!
//! const MATRIX: TypeConstraint = TypeConstraint::new("a tensor of rank 2", &|ty| ty.is_tensor() && ty.rank() == Some(2));
//! assert!(!MATRIX.accepts(ir_core::Type::F32));
//! ```

use std::fmt;

use crate::{Attr, AttrKind, EnumDef, ParametricDef, Spelling, Type, TypeKind};

/// A set of types, with a description that completes "must be ...".
#[derive(Clone, Copy)]
pub struct TypeConstraint {
    summary: &'static str,
    test: &'static (dyn Fn(Type) -> bool + Sync),
    implied: Option<Type>,
    /// Whether `implied` is the only type in the set.
    is_exact: bool,
    kind: Option<&'static ParametricDef>,
    is_eager: bool,
}

impl TypeConstraint {
    /// The types that pass `test`.
    pub const fn new(summary: &'static str, test: &'static (dyn Fn(Type) -> bool + Sync)) -> Self {
        Self { summary, test, implied: None, is_exact: false, kind: None, is_eager: false }
    }

    /// The same, for a kind of type such as "a tensor". A format refuses any other as soon as it reads
    /// it, so that the error is there and not at the next use of the value.
    pub const fn kind(summary: &'static str, test: &'static (dyn Fn(Type) -> bool + Sync)) -> Self {
        Self { is_eager: true, ..Self::new(summary, test) }
    }

    /// Whether a format should refuse `ty` as soon as it reads it.
    #[inline]
    pub(crate) fn refuses_on_sight(&self, ty: Type) -> bool {
        self.is_eager && !self.accepts(ty)
    }

    /// One type, which syntax and builders may then leave out.
    pub const fn exactly(summary: &'static str, ty: Type) -> Self {
        Self { implied: Some(ty), is_exact: true, ..Self::new(summary, &|_| false) }
    }

    /// The same, where syntax and builders that leave the type out mean `ty`.
    pub const fn implying(self, ty: Type) -> Self {
        Self { implied: Some(ty), ..self }
    }

    /// The same, for types of the kind `def`. A format spells a single one without its `!dialect.name`.
    pub const fn of_kind(self, def: &'static ParametricDef) -> Self {
        Self { kind: Some(def), ..self }
    }

    pub(crate) fn dialect_kind(&self) -> Option<&'static ParametricDef> {
        self.kind
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Whether `ty` is in the set.
    #[inline]
    pub fn accepts(&self, ty: Type) -> bool {
        self.implied == Some(ty) || (self.test)(ty)
    }

    /// The type that is meant where none is given.
    pub fn implied_type(&self) -> Option<Type> {
        self.implied
    }

    /// The description.
    pub fn summary(&self) -> &'static str {
        self.summary
    }
}

/// How a format spells a property.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum AttrSyntax {
    /// As any attribute.
    Any,
    /// Without its type, which is this one.
    Typed(Type),
    /// As a string literal.
    String,
    /// A string, written as `@name`.
    SymbolName,
    /// As a symbol reference.
    SymbolRef,
    /// As an array in square brackets.
    Array,
    /// As `unit`, or by the presence of an optional group.
    Unit,
    /// As a type.
    Type,
    /// An `array<>` of this element type, written `[1, 2]`.
    DenseArray(Type),
    /// An integer of this type, written as the name of a case.
    IntEnum(&'static EnumDef, Type),
    /// An enum attribute without its `#dialect.name`.
    Enum(&'static EnumDef),
    /// A dialect attribute without its `#dialect.name`.
    Dialect(&'static ParametricDef),
    /// A dialect type without its `!dialect.name`.
    DialectType(&'static ParametricDef),
    /// By hand-written code.
    Custom(&'static Spelling),
}

impl AttrSyntax {
    /// The syntax under `qualified(...)`, which leaves no name out.
    #[inline]
    pub fn qualified(self) -> Self {
        match self {
            Self::Enum(_) | Self::Dialect(_) | Self::DenseArray(_) => Self::Any,
            Self::DialectType(_) => Self::Type,
            other => other,
        }
    }
}

/// A set of attributes, with a description that completes "must be ...", a spelling and perhaps a default.
#[derive(Clone, Copy)]
pub struct AttrConstraint {
    summary: &'static str,
    syntax: AttrSyntax,
    test: &'static (dyn Fn(Attr) -> bool + Sync),
    default: Option<&'static (dyn Fn() -> Attr + Sync)>,
}

impl AttrConstraint {
    /// The attributes that `syntax` can spell.
    pub const fn new(summary: &'static str, syntax: AttrSyntax) -> Self {
        Self { summary, syntax, test: &|_| true, default: None }
    }

    /// Those of them that pass `test`, in place of any earlier test.
    pub const fn such_that(self, summary: &'static str, test: &'static (dyn Fn(Attr) -> bool + Sync)) -> Self {
        Self { summary, test, ..self }
    }

    /// The same, with a value that may be left out.
    pub const fn with_default(self, default: &'static (dyn Fn() -> Attr + Sync)) -> Self {
        Self { default: Some(default), ..self }
    }

    /// Whether `attr` is in the set.
    #[inline]
    pub fn accepts(&self, attr: Attr) -> bool {
        let has_shape = match (self.syntax, attr.kind()) {
            (AttrSyntax::Any | AttrSyntax::Custom(_), _)
            | (AttrSyntax::String | AttrSyntax::SymbolName, AttrKind::String { .. })
            | (AttrSyntax::SymbolRef, AttrKind::SymbolRef { .. })
            | (AttrSyntax::Array, AttrKind::Array(_))
            | (AttrSyntax::Unit, AttrKind::Unit)
            | (AttrSyntax::Type, AttrKind::Type(_)) => true,
            (AttrSyntax::Typed(ty), AttrKind::Integer { .. } | AttrKind::Float(_)) => attr.ty() == Some(ty),
            (AttrSyntax::DenseArray(element), AttrKind::DenseArray(array)) => array.element() == element,
            (AttrSyntax::IntEnum(def, wanted), AttrKind::Integer { ty, value }) => {
                *ty == wanted && value.to_u64().is_some_and(|value| def.is_valid(value))
            }
            (AttrSyntax::Enum(wanted), AttrKind::Enum { def, .. }) => *def == wanted,
            (AttrSyntax::Dialect(def), _) => def.describes(attr),
            (AttrSyntax::DialectType(def), AttrKind::Type(ty)) => def.describes(*ty),
            _ => false,
        };
        has_shape && (self.test)(attr)
    }

    /// The description.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// The spelling.
    #[inline]
    pub fn syntax(&self) -> AttrSyntax {
        self.syntax
    }

    pub(crate) fn default(&self) -> Option<Attr> {
        self.default.map(|default| default())
    }
}

impl fmt::Debug for TypeConstraint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.summary)
    }
}

impl fmt::Debug for AttrConstraint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.summary)
    }
}

/// The scalar in a scalar, a vector or a tensor. A memref stays as it is.
fn scalar(ty: Type) -> Type {
    if ty.is_memref() { ty } else { ty.element_or_self() }
}

macro_rules! type_constraints {
    ($($name:ident $summary:literal = $how:ident($argument:expr);)*) => {$(
        #[doc = concat!("Accepts ", $summary, ".")]
        pub const $name: TypeConstraint = TypeConstraint::$how($summary, $argument);
    )*};
}

type_constraints! {
    ANY "any type" = new(&|_| true);
    INDEX "`index`" = exactly(Type::INDEX);
    I1 "`i1`" = exactly(Type::I1);
    I32 "`i32`" = exactly(Type::I32);
    I64 "`i64`" = exactly(Type::I64);
    INTEGER "an integer type" = new(&Type::is_integer);
    SIGNLESS_INTEGER "a signless integer type" = new(&Type::is_signless_integer);
    SIGNLESS_INTEGER_OR_INDEX "a signless integer type or `index`" = new(&|ty| ty.is_signless_integer() || ty.is_index());
    FLOAT "a float type" = new(&Type::is_float);
    BOOL_LIKE "`i1`, or a vector or tensor of it" = new(&|ty| scalar(ty) == Type::I1);
    INTEGER_LIKE "a signless integer, or a vector or tensor of them" = new(&|ty| scalar(ty).is_signless_integer());
    INTEGER_OR_INDEX_LIKE "a signless integer or `index`, or a vector or tensor of them"
        = new(&|ty| scalar(ty).is_signless_integer() || scalar(ty).is_index());
    FLOAT_LIKE "a float, or a vector or tensor of floats" = new(&|ty| scalar(ty).is_float());
    FUNCTION "a function type" = new(&|ty| matches!(ty.kind(), TypeKind::Function { .. }));
    SHAPED "a vector, tensor or memref" = kind(&Type::is_shaped);
    VECTOR "a vector" = kind(&Type::is_vector);
    TENSOR "a tensor" = kind(&Type::is_tensor);
    RANKED_TENSOR "a ranked tensor" = kind(&|ty| ty.is_tensor() && ty.shape().is_some());
    MEMREF "a memref" = kind(&Type::is_memref);
    RANKED_MEMREF "a ranked memref" = kind(&|ty| ty.is_memref() && ty.shape().is_some());
}

fn is_array_of(attr: Attr, test: fn(Attr) -> bool) -> bool {
    attr.as_array().is_some_and(|items| items.iter().all(|&item| test(item)))
}

macro_rules! attr_constraints {
    ($($name:ident $summary:literal = $syntax:expr $(, $test:expr)?;)*) => {$(
        #[doc = concat!("Accepts ", $summary, ".")]
        pub const $name: AttrConstraint = AttrConstraint::new($summary, $syntax)$(.such_that($summary, $test))?;
    )*};
}

attr_constraints! {
    ANY_ATTR "any attribute" = AttrSyntax::Any;
    TYPED_ATTR "an attribute that has a type" = AttrSyntax::Any, &|attr| attr.ty().is_some();
    UNIT_ATTR "a unit attribute" = AttrSyntax::Unit;
    BOOL_ATTR "`true` or `false`" = AttrSyntax::Typed(Type::I1);
    I32_ATTR "an `i32` integer" = AttrSyntax::Typed(Type::I32);
    I64_ATTR "an `i64` integer" = AttrSyntax::Typed(Type::I64);
    INDEX_ATTR "an `index` integer" = AttrSyntax::Typed(Type::INDEX);
    STRING_ATTR "a string" = AttrSyntax::String;
    SYMBOL_NAME "a string" = AttrSyntax::SymbolName;
    SYMBOL_REF "a symbol reference" = AttrSyntax::SymbolRef;
    FLAT_SYMBOL_REF "a symbol reference without `::`" = AttrSyntax::SymbolRef, &|attr| attr.as_flat_symbol_ref().is_some();
    TYPE_ATTR "a type" = AttrSyntax::Type;
    FUNCTION_TYPE_ATTR "a function type" = AttrSyntax::Type, &|attr| attr.as_type().and_then(Type::as_function).is_some();
    AFFINE_MAP_ATTR "an affine map" = AttrSyntax::Any, &|attr| attr.as_affine_map().is_some();
    ARRAY_ATTR "an array" = AttrSyntax::Array;
    DICTIONARY_LIST "an array of dictionaries" = AttrSyntax::Array, &|attr| is_array_of(attr, |item| item.as_dictionary().is_some());
    AFFINE_MAP_LIST "an array of affine maps" = AttrSyntax::Array, &|attr| is_array_of(attr, |item| item.as_affine_map().is_some());
    I64_LIST "an array of `i64` integers" = AttrSyntax::Array, &|attr| is_array_of(attr, |item| I64_ATTR.accepts(item));
    BOOL_ARRAY "an `array<i1>`" = AttrSyntax::DenseArray(Type::I1);
    I32_ARRAY "an `array<i32>`" = AttrSyntax::DenseArray(Type::I32);
    I64_ARRAY "an `array<i64>`" = AttrSyntax::DenseArray(Type::I64);
}
