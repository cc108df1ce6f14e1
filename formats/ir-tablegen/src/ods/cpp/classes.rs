//! What C++ class names stand for: which things belong to one, and how `get` makes one.

use ir_core::constraints::AttrSyntax;
use ir_core::{
    Attr, AttrKind, DYNAMIC, EnumDef, FloatFormat, Ir, Item, OpName, ParametricDef, Signedness, Type, TypeKind,
};

use super::Datum;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Type,
    Attr,
}

#[derive(Clone, Copy)]
pub(crate) enum Class {
    Builtin(&'static BuiltinClass),
    /// A class of one type.
    Exactly(Type),
    /// A dialect's type or attribute.
    Item(Family, &'static ParametricDef),
    /// The attributes that a syntax can spell: a dense array, or an enum's.
    Spelled(AttrSyntax),
    /// An `ArrayAttr` of attributes of this syntax.
    ArrayOf(AttrSyntax),
    /// A C++ enum, and the integer type that holds it.
    Enum(&'static EnumDef, Type),
    /// Anything may implement one, from anywhere.
    Interface(Family),
    Op(OpName),
}

type Build = fn(&[Datum]) -> Option<Datum>;

enum Test {
    Type(fn(Type) -> bool),
    Attr(fn(Attr) -> bool),
}

pub(crate) struct BuiltinClass {
    name: &'static str,
    test: Test,
    build: Option<Build>,
}

const fn type_class(name: &'static str, test: fn(Type) -> bool, build: Option<Build>) -> BuiltinClass {
    BuiltinClass { name, test: Test::Type(test), build }
}

const fn attr_class(name: &'static str, test: fn(Attr) -> bool, build: Option<Build>) -> BuiltinClass {
    BuiltinClass { name, test: Test::Attr(test), build }
}

static BUILTIN: &[BuiltinClass] = &[
    type_class("Type", |_| true, None),
    type_class("IntegerType", Type::is_integer, Some(integer_type)),
    type_class("FloatType", Type::is_float, None),
    type_class(
        "ComplexType",
        |ty| ty.complex_part().is_some(),
        Some(|arguments| {
            Some(
                Type::complex(arguments.first()?.as_type().filter(|part| part.is_integer() || part.is_float())?).into(),
            )
        }),
    ),
    type_class("TupleType", |ty| matches!(ty.kind(), TypeKind::Tuple(_)), None),
    type_class("FunctionType", |ty| ty.as_function().is_some(), None),
    type_class("ShapedType", Type::is_shaped, None),
    type_class("ValueSemantics", |ty| ty.is_vector() || ty.is_tensor(), None),
    type_class("VectorType", Type::is_vector, Some(|arguments| shaped(arguments, 1, Type::vector))),
    type_class("FixedVectorType", |ty| ty.is_vector() && !ty.is_scalable(), None),
    type_class("ScalableVectorType", |ty| ty.is_vector() && ty.is_scalable(), None),
    type_class("TensorType", Type::is_tensor, None),
    type_class(
        "RankedTensorType",
        |ty| ty.is_tensor() && ty.rank().is_some(),
        Some(|arguments| shaped(arguments, 0, Type::tensor)),
    ),
    type_class("UnrankedTensorType", |ty| ty.is_tensor() && ty.rank().is_none(), None),
    type_class("BaseMemRefType", Type::is_memref, None),
    type_class(
        "MemRefType",
        |ty| ty.is_memref() && ty.rank().is_some(),
        Some(|arguments| shaped(arguments, 0, Type::memref)),
    ),
    type_class("UnrankedMemRefType", |ty| ty.is_memref() && ty.rank().is_none(), None),
    attr_class("Attribute", |_| true, None),
    attr_class("TypedAttr", |attr| attr.ty().is_some() || attr.as_bytes().is_some(), None),
    attr_class("UnitAttr", |attr| attr == Attr::UNIT, Some(|_| Some(Attr::UNIT.into()))),
    attr_class(
        "BoolAttr",
        |attr| attr.as_bool().is_some(),
        Some(|arguments| Some(Attr::bool(arguments.first()?.is_true()).into())),
    ),
    attr_class("IntegerAttr", |attr| attr.as_int().is_some(), Some(number_attr)),
    attr_class("FloatAttr", |attr| attr.as_float().is_some(), Some(number_attr)),
    attr_class("StringAttr", |attr| attr.as_bytes().is_some(), Some(|arguments| stored(arguments, AttrSyntax::String))),
    attr_class("TypeAttr", |attr| attr.as_type().is_some(), Some(|arguments| stored(arguments, AttrSyntax::Type))),
    attr_class(
        "ArrayAttr",
        |attr| attr.as_array().is_some(),
        Some(|arguments| Class::ArrayOf(AttrSyntax::Any).build(arguments)),
    ),
    attr_class(
        "DictionaryAttr",
        |attr| attr.as_dictionary().is_some(),
        Some(|arguments| arguments.first()?.elements()?.is_empty().then(|| Attr::dictionary(&[]).into())),
    ),
    attr_class(
        "SymbolRefAttr",
        |attr| matches!(attr.kind(), AttrKind::SymbolRef { .. }),
        Some(|arguments| stored(arguments, AttrSyntax::SymbolRef)),
    ),
    attr_class(
        "FlatSymbolRefAttr",
        |attr| attr.as_flat_symbol_ref().is_some(),
        Some(|arguments| stored(arguments, AttrSyntax::SymbolRef)),
    ),
    attr_class("AffineMapAttr", |attr| attr.as_affine_map().is_some(), None),
    attr_class("IntegerSetAttr", |attr| attr.as_integer_set().is_some(), None),
    attr_class("StridedLayoutAttr", |attr| matches!(attr.kind(), AttrKind::Strided { .. }), None),
    attr_class("LocationAttr", |attr| attr.as_location().is_some(), None),
    attr_class("DistinctAttr", |attr| matches!(attr.kind(), AttrKind::Distinct { .. }), None),
    attr_class("DenseArrayAttr", |attr| matches!(attr.kind(), AttrKind::DenseArray(_)), None),
    attr_class("ElementsAttr", Attr::is_elements, None),
    attr_class(
        "DenseElementsAttr",
        |attr| matches!(attr.kind(), AttrKind::Dense(_) | AttrKind::DenseStrings { .. }),
        Some(dense_attr),
    ),
    attr_class("DenseIntOrFPElementsAttr", |attr| attr.as_dense().is_some(), None),
    attr_class(
        "DenseIntElementsAttr",
        |attr| dense_element(attr).is_some_and(Type::is_integer_or_index),
        Some(dense_attr),
    ),
    attr_class("DenseFPElementsAttr", |attr| dense_element(attr).is_some_and(Type::is_float), Some(dense_attr)),
    attr_class("SplatElementsAttr", |attr| attr.as_dense().is_some_and(|dense| dense.is_splat()), None),
    attr_class("DenseStringElementsAttr", |attr| matches!(attr.kind(), AttrKind::DenseStrings { .. }), None),
    attr_class("DenseResourceElementsAttr", |attr| matches!(attr.kind(), AttrKind::DenseResource { .. }), None),
    attr_class("SparseElementsAttr", |attr| matches!(attr.kind(), AttrKind::Sparse { .. }), None),
];

/// The classes above that a dialect's own type or attribute may belong to.
const OPEN_CLASSES: [&str; 5] = ["ShapedType", "ValueSemantics", "TypedAttr", "ElementsAttr", "LocationAttr"];

fn integer_type(arguments: &[Datum]) -> Option<Datum> {
    let width = u32::try_from(arguments.first()?.as_int()?).ok().filter(|&width| width <= Type::MAX_INTEGER_WIDTH)?;
    let signedness = match arguments.get(1) {
        None => Signedness::Signless,
        Some(is_signed) if is_signed.is_true() => Signedness::Signed,
        Some(_) => Signedness::Unsigned,
    };
    Some(Type::new(TypeKind::Integer { width, signedness }).into())
}

/// `get(shape, element)`, for extents of at least `least`.
fn shaped(arguments: &[Datum], least: i64, make: fn(&[i64], Type) -> Type) -> Option<Datum> {
    let [shape, Datum::Type(element)] = arguments else { return None };
    let extent = |extent: &Datum| extent.as_int().filter(|&extent| extent >= least || least == 0 && extent == DYNAMIC);
    let shape: Vec<i64> =
        shape.elements().unwrap_or_else(|| [shape.clone()].into()).iter().map(extent).collect::<Option<_>>()?;
    valid_shaped(make(&shape, *element)).map(Datum::Type)
}

/// A shaped type, if MLIR allows its elements in it. Otherwise its text could not be read back.
pub(super) fn valid_shaped(ty: Type) -> Option<Type> {
    let element = ty.element()?;
    let is_scalar = element.is_integer_or_index() || element.is_float() || element.is_dialect_type();
    let is_compound = element.is_vector() || element.complex_part().is_some() || ty.is_memref() && element.is_memref();
    (is_scalar || is_compound && !ty.is_vector()).then_some(ty)
}

fn stored(arguments: &[Datum], syntax: AttrSyntax) -> Option<Datum> {
    let [argument] = arguments else { return None };
    argument.stored_as(syntax).map(Datum::Attr)
}

fn number_attr(arguments: &[Datum]) -> Option<Datum> {
    let (ty, rest) = arguments.split_first()?;
    stored(rest, AttrSyntax::Typed(ty.as_type()?))
}

fn dense_element(attr: Attr) -> Option<Type> {
    attr.as_dense()?.ty().element()
}

fn dense_attr(arguments: &[Datum]) -> Option<Datum> {
    let [Datum::Type(ty), values] = arguments else { return None };
    let element = ty.element().filter(|_| ty.has_static_shape() && !ty.is_memref())?;
    let stored = |item: &Datum| item.stored_as(AttrSyntax::Typed(element)).filter(|attr| attr.ty() == Some(element));
    let elements: Vec<Attr> =
        values.elements().unwrap_or_else(|| [values.clone()].into()).iter().map(stored).collect::<Option<_>>()?;
    Attr::dense(*ty, &elements).map(Datum::Attr)
}

/// The type that C++ names abbreviate as `I32`, `Bool`, `BF16`, `Float8E4M3` and so on.
pub(super) fn abbreviated_type(stem: &str) -> Option<Type> {
    let integer = |prefix, sign: &[Datum]| {
        integer_type(&[&[Datum::Int(stem.strip_prefix(prefix)?.parse().ok()?)], sign].concat())?.as_type()
    };
    let short = stem.replace("FloatTF", "TF").replace("Float", "F");
    let float =
        || FloatFormat::ALL.iter().copied().find(|format| format.name().eq_ignore_ascii_case(&short)).map(Type::float);
    match stem {
        "Index" => Some(Type::INDEX),
        "None" => Some(Type::NONE),
        "Bool" => Some(Type::I1),
        _ => integer("I", &[])
            .or_else(|| integer("SI", &[true.into()]))
            .or_else(|| integer("UI", &[false.into()]))
            .or_else(float),
    }
}

impl Class {
    /// The class of MLIR itself that is called `name`.
    pub fn builtin(name: &str) -> Option<Class> {
        let between = |prefix, suffix| abbreviated_type(name.strip_prefix(prefix)?.strip_suffix(suffix)?);
        let has_whole_bytes = |element: &Type| element.width().is_some_and(|width| width == 1 || width % 8 == 0);
        let dense_array = || between("Dense", "ArrayAttr").filter(has_whole_bytes);
        let listed = BUILTIN.iter().find(|class| class.name == name).map(Class::Builtin);
        listed
            .or_else(|| between("", "Type").map(Class::Exactly))
            .or_else(|| dense_array().map(|element| Class::Spelled(AttrSyntax::DenseArray(element))))
    }

    /// The class of what a builder's method makes, from the rest of its name after `get`.
    pub(super) fn made_by(name: &str) -> Option<Class> {
        let before = |suffix| abbreviated_type(name.strip_suffix(suffix)?).map(AttrSyntax::Typed);
        let class = match name {
            "StrArrayAttr" => Some(Class::ArrayOf(AttrSyntax::String)),
            "TypeArrayAttr" | "AffineMapArrayAttr" => Some(Class::ArrayOf(AttrSyntax::Any)),
            _ => Class::builtin(name),
        };
        let number =
            || before("IntegerAttr").or_else(|| before("FloatAttr")).or_else(|| before("Attr")).map(Class::Spelled);
        class.or_else(|| before("ArrayAttr").map(Class::ArrayOf)).or_else(number).filter(|class| class.can_build())
    }

    pub fn family(self) -> Option<Family> {
        match self {
            Class::Builtin(BuiltinClass { test: Test::Type(_), .. }) | Class::Exactly(_) => Some(Family::Type),
            Class::Builtin(_) | Class::Spelled(_) | Class::ArrayOf(_) => Some(Family::Attr),
            Class::Item(family, _) | Class::Interface(family) => Some(family),
            Class::Enum(..) | Class::Op(_) => None,
        }
    }

    pub(super) fn can_test(self) -> bool {
        !matches!(self, Class::Interface(_) | Class::Enum(..) | Class::ArrayOf(_))
    }

    /// Whether `subject` belongs to it, or `None` if that is unknown.
    pub fn contains(self, ir: Option<&Ir>, subject: &Datum) -> Option<bool> {
        let item = match (self, subject) {
            (_, Datum::Null) => return Some(false),
            (Class::Op(name), Datum::Op(op)) => return Some(op.name(ir?) == name),
            _ => subject.as_item()?,
        };
        match (self, item) {
            (Class::Builtin(class), _) => {
                let is_member = match (&class.test, item) {
                    (Test::Type(test), Item::Type(ty)) => test(ty),
                    (Test::Attr(test), Item::Attr(attr)) => test(attr),
                    _ => false,
                };
                if class.name == "FloatType" && subject.as_type().is_some_and(|ty| ty.might_implement(class.name)) {
                    return None;
                }
                let is_foreign = item.as_parametric().is_some() || item.as_opaque().is_some();
                (is_member || !is_foreign || !OPEN_CLASSES.contains(&class.name)).then_some(is_member)
            }
            (Class::Exactly(ty), _) => Some(item == Item::Type(ty)),
            (Class::Item(_, def), _) => Some(def.describes(item)),
            (Class::Spelled(syntax), Item::Attr(attr)) => {
                Some(ir_core::constraints::AttrConstraint::new("", syntax).accepts(attr))
            }
            _ => None,
        }
    }

    pub(super) fn can_build(self) -> bool {
        match self {
            Class::Builtin(class) => class.build.is_some(),
            Class::Item(_, def) => !def.is_opaque(),
            Class::Exactly(_) | Class::Spelled(_) | Class::ArrayOf(_) => true,
            Class::Enum(..) | Class::Interface(_) | Class::Op(_) => false,
        }
    }

    pub(super) fn build(self, arguments: &[Datum]) -> Option<Datum> {
        match self {
            Class::Builtin(class) => class.build?(arguments),
            Class::Exactly(ty) => Some(ty.into()),
            Class::Spelled(syntax) => stored(arguments, syntax),
            Class::ArrayOf(syntax) => {
                let items: Option<Vec<Attr>> =
                    arguments.first()?.elements()?.iter().map(|item| item.stored_as(syntax)).collect();
                Some(Attr::array(&items?).into())
            }
            // The builder that ODS makes takes the parameters in order.
            Class::Item(family, def) if arguments.len() == def.parameters().len() => {
                let stored: Vec<Attr> = arguments
                    .iter()
                    .zip(def.parameters())
                    .map(|(argument, parameter)| argument.stored_in(parameter))
                    .collect::<Option<_>>()?;
                Some(if family == Family::Type { def.ty(&stored).into() } else { def.attr(&stored).into() })
            }
            _ => None,
        }
    }
}
