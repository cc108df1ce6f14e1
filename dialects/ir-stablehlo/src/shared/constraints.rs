//! The types and properties that the ops take.

use ir_core::constraints::{AttrConstraint, AttrSyntax, BOOL_ATTR, I32_ATTR, I64_ATTR, TypeConstraint};
use ir_core::{Attr, FloatFormat, Signedness, Type, TypeKind};

use super::tensor::{Extent, Tensor, is_foreign, tuple_members};
use crate::stablehlo::attrs::{FUTURE_TYPE, TOKEN_TYPE};

/// A set of classes of elements.
type Classes = u8;

const BOOLEAN: Classes = 1;
const SIGNED: Classes = 2;
const UNSIGNED: Classes = 4;
const REAL: Classes = 8;
const COMPLEX: Classes = 16;
const INDEX: Classes = 32;
const INTEGER: Classes = SIGNED | UNSIGNED;
const NUMBER: Classes = INTEGER | REAL | COMPLEX;
const ELEMENT: Classes = BOOLEAN | NUMBER;

fn classes_of(element: Type) -> Classes {
    match *element.kind() {
        TypeKind::Integer { width: 1, signedness: Signedness::Signless } => BOOLEAN,
        TypeKind::Integer { width: 2 | 4 | 8 | 16 | 32 | 64, signedness } => match signedness {
            Signedness::Signless => SIGNED,
            Signedness::Unsigned => UNSIGNED,
            Signedness::Signed => 0,
        },
        TypeKind::Float(format) if is_element_format(format) => REAL,
        TypeKind::Complex(part) if part == Type::F32 || part == Type::F64 => COMPLEX,
        TypeKind::Index => INDEX,
        _ if is_foreign(element) => ELEMENT,
        _ => 0,
    }
}

fn is_element_format(format: FloatFormat) -> bool {
    matches!(format.width(), 4 | 6 | 8 | 16 | 32 | 64)
}

fn is_ranked(ty: Type, classes: Classes) -> bool {
    matches!(*ty.kind(), TypeKind::Tensor { shape: Some(_), element, .. } if classes_of(element) & classes != 0)
}

fn is_tensor(ty: Type, classes: Classes) -> bool {
    ty.is_tensor() && classes_of(ty.element_or_self()) & classes != 0
}

fn has_rank(ty: Type, rank: usize, classes: Classes) -> bool {
    is_ranked(ty, classes) && ty.rank() == Some(rank)
}

fn is_static(ty: Type, classes: Classes) -> bool {
    is_ranked(ty, classes) && ty.has_static_shape()
}

fn is_static_or_bounded(ty: Type) -> bool {
    is_static(ty, ELEMENT)
        || is_ranked(ty, ELEMENT)
            && Tensor::of("", ty).is_ok_and(|tensor| {
                let extents = tensor.extents();
                !extents.contains(&Extent::Dynamic) && extents.iter().filter(|dim| dim.size().is_none()).count() == 1
            })
}

pub(crate) fn is_token(ty: Type) -> bool {
    TOKEN_TYPE.describes(ty)
}

fn is_buffer(ty: Type) -> bool {
    ty.is_memref() && classes_of(ty.element_or_self()) & ELEMENT != 0
}

/// Whether it is a token, a buffer, a tensor that `is_leaf` accepts, or a tuple of such.
fn is_value(ty: Type, is_leaf: fn(Type, Classes) -> bool) -> bool {
    match tuple_members(ty) {
        Some(members) => members.iter().all(|&member| is_value(member, is_leaf)),
        None => is_leaf(ty, ELEMENT) || is_token(ty) || is_buffer(ty),
    }
}

macro_rules! type_constraints {
    ($($name:ident $summary:literal = $test:expr;)*) => {
        $(pub(crate) const $name: TypeConstraint = TypeConstraint::new($summary, &$test);)*
    };
}

type_constraints! {
    TENSOR "a ranked tensor of StableHLO's element types" = |ty| is_ranked(ty, ELEMENT);
    NUMBERS "a ranked tensor of integers, floats or complex numbers" = |ty| is_ranked(ty, NUMBER);
    SIGNED_NUMBERS "a ranked tensor of signed integers, floats or complex numbers"
        = |ty| is_ranked(ty, SIGNED | REAL | COMPLEX);
    INTEGERS "a ranked tensor of integers" = |ty| is_ranked(ty, INTEGER);
    BITS "a ranked tensor of booleans or integers" = |ty| is_ranked(ty, BOOLEAN | INTEGER);
    BOOLEANS "a ranked tensor of booleans" = |ty| is_ranked(ty, BOOLEAN);
    FLOATS "a ranked tensor of floats" = |ty| is_ranked(ty, REAL);
    WIDE_FLOATS "a ranked tensor of `f32` or `f64`"
        = |ty| is_ranked(ty, REAL) && [Type::F32, Type::F64].contains(&ty.element_or_self());
    INEXACT "a ranked tensor of floats or complex numbers" = |ty| is_ranked(ty, REAL | COMPLEX);
    COMPLEXES "a ranked tensor of complex numbers" = |ty| is_ranked(ty, COMPLEX);
    REALS "a ranked tensor of integers or floats" = |ty| is_ranked(ty, INTEGER | REAL);
    NOT_COMPLEX "a ranked tensor of booleans, integers or floats" = |ty| is_ranked(ty, BOOLEAN | INTEGER | REAL);
    POSITIONS "a ranked tensor of integers or `index`" = |ty| is_ranked(ty, INTEGER | INDEX);
    QUANTIZED "a ranked tensor of a quantized type" = |ty| is_ranked(ty, ELEMENT) && is_foreign(ty.element_or_self());
    I32S "a ranked tensor of `i32`" = |ty| is_ranked(ty, SIGNED) && ty.element() == Some(Type::I32);

    SCALAR "a tensor of rank 0" = |ty| has_rank(ty, 0, ELEMENT);
    INTEGER_SCALAR "a tensor of rank 0 of an integer" = |ty| has_rank(ty, 0, INTEGER);
    NOT_COMPLEX_SCALAR "a tensor of rank 0 of a boolean, integer or float"
        = |ty| has_rank(ty, 0, BOOLEAN | INTEGER | REAL);
    FLOAT_VECTOR "a tensor of rank 1 of floats" = |ty| has_rank(ty, 1, REAL);
    POSITION_VECTOR "a tensor of rank 1 of integers or `index`" = |ty| has_rank(ty, 1, INTEGER | INDEX);
    SHAPE "a static tensor of rank 1 of integers or `index`" = |ty| has_rank(ty, 1, INTEGER | INDEX) && ty.has_static_shape();
    INTEGER_SHAPE "a static tensor of rank 1 of integers" = |ty| has_rank(ty, 1, INTEGER) && ty.has_static_shape();
    INTEGER_TABLE "a static tensor of rank 2 of integers" = |ty| has_rank(ty, 2, INTEGER) && ty.has_static_shape();

    STATIC "a static tensor of StableHLO's element types" = |ty| is_static(ty, ELEMENT);
    STATIC_NUMBERS "a static tensor of integers, floats or complex numbers" = |ty| is_static(ty, NUMBER);
    STATIC_REALS "a static tensor of integers or floats" = |ty| is_static(ty, INTEGER | REAL);
    STATIC_OR_BOUNDED "a tensor of StableHLO's element types that is static but for one bounded dimension"
        = is_static_or_bounded;

    TOKEN "a token" = is_token;
    FUTURE "a future" = |ty| FUTURE_TYPE.describes(ty);
    TUPLE "a tuple of tensors, tokens and buffers" = |ty| tuple_members(ty).is_some() && is_value(ty, is_ranked);
    TENSOR_OR_TOKEN "a ranked tensor or a token" = |ty| is_ranked(ty, ELEMENT) || is_token(ty);
    STATIC_OR_TOKEN "a static tensor or a token" = |ty| is_static(ty, ELEMENT) || is_token(ty);
    LOOP_VALUE "a ranked tensor, a token or a buffer" = |ty| is_ranked(ty, ELEMENT) || is_token(ty) || is_buffer(ty);
    VALUE "a ranked tensor, a token, a buffer or a tuple" = |ty| is_value(ty, is_ranked);
    CALL_VALUE "a tensor, a token, a buffer, a tuple or a future" = |ty| is_value(ty, is_tensor) || FUTURE_TYPE.describes(ty);

    LOOSE_TENSOR "a tensor of StableHLO's element types" = |ty| is_tensor(ty, ELEMENT);
    LOOSE_BITS "a tensor of booleans or integers" = |ty| is_tensor(ty, BOOLEAN | INTEGER);
    LOOSE_BOOLEANS "a tensor of booleans" = |ty| is_tensor(ty, BOOLEAN);
    LOOSE_FLOATS "a tensor of floats" = |ty| is_tensor(ty, REAL);
    LOOSE_INEXACT "a tensor of floats or complex numbers" = |ty| is_tensor(ty, REAL | COMPLEX);
}

fn is_at_least(attr: Attr, least: i64) -> bool {
    attr.as_i64().is_some_and(|value| value >= least)
}

pub(crate) const DIM: AttrConstraint = I64_ATTR.such_that("an `i64` that is not negative", &|dim| is_at_least(dim, 0));
pub(crate) const COUNT: AttrConstraint = I64_ATTR.such_that("a positive `i64`", &|count| is_at_least(count, 1));
pub(crate) const I32_NATURAL: AttrConstraint =
    I32_ATTR.such_that("an `i32` that is not negative", &|value| is_at_least(value, 0));
pub(crate) const I32_COUNT: AttrConstraint = I32_ATTR.such_that("a positive `i32`", &|count| is_at_least(count, 1));
pub(crate) const F32_ATTR: AttrConstraint = AttrConstraint::new("an `f32`", AttrSyntax::Typed(Type::F32));
pub(crate) const OFF: AttrConstraint = BOOL_ATTR.with_default(&|| Attr::bool(false));
pub(crate) const ELEMENTS: AttrConstraint = any_attr("the elements of a tensor", &Attr::is_elements);
pub(crate) const DICTIONARY: AttrConstraint = any_attr("a dictionary", &|attr| attr.as_dictionary().is_some());
pub(crate) const I64_ELEMENTS: AttrConstraint = any_attr("dense elements of `i64`", &is_i64_elements);

pub(crate) const fn any_attr(summary: &'static str, test: &'static (dyn Fn(Attr) -> bool + Sync)) -> AttrConstraint {
    AttrConstraint::new(summary, AttrSyntax::Any).such_that(summary, test)
}

pub(crate) fn is_i64_elements(attr: Attr) -> bool {
    attr.as_dense().is_some_and(|dense| dense.ty().element() == Some(Type::I64))
}

pub(crate) fn is_array_of(attr: Attr, test: impl Fn(Attr) -> bool) -> bool {
    attr.as_array().is_some_and(|items| items.iter().all(|&item| test(item)))
}

/// Whether an optional boolean property is `true`.
pub(crate) fn is_on(flag: Option<Attr>) -> bool {
    flag.and_then(Attr::as_bool) == Some(true)
}
