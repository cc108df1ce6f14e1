//! The sets of types that operands and results come from.

use ir_core::Type;
use ir_core::constraints::TypeConstraint;

use super::{FUNCTION, LABEL, METADATA, TOKEN, is_aggregate, is_float, is_llvm_kind, is_pointer, is_vector, is_void};
use super::{scalar, struct_as_written};

fn is_primitive(ty: Type) -> bool {
    is_llvm_kind(ty) && !is_void(ty) && !FUNCTION.describes(ty)
}

fn is_loadable(ty: Type) -> bool {
    is_primitive(ty)
        && ![&TOKEN, &LABEL, &METADATA].iter().any(|def| def.describes(ty))
        && !struct_as_written(ty).is_some_and(|structure| structure.is_opaque)
}

macro_rules! constraints {
    ($($name:ident $summary:literal = $test:expr;)*) => {$(
        pub(crate) const $name: TypeConstraint = TypeConstraint::new($summary, &$test);
    )*};
}

constraints! {
    LLVM "a type that LLVM has" = is_llvm_kind;
    PRIMITIVE "a type that an LLVM value can have" = is_primitive;
    LOADABLE "an LLVM type that has a size" = is_loadable;
    AGGREGATE "an LLVM struct or array" = is_aggregate;
    NON_AGGREGATE "an LLVM type other than a struct or an array" = |ty| is_llvm_kind(ty) && !is_aggregate(ty);
    POINTER "an `!llvm.ptr`" = is_pointer;
    TOKEN_TYPE "`!llvm.token`" = |ty| TOKEN.describes(ty);
    FLOAT "a float type that LLVM has" = is_float;
    I8 "`i8`" = |ty| ty == Type::I8;
    VECTOR "a vector of one dimension with integers, floats or pointers" = is_vector;
    BOOL_VECTOR "a vector of `i1` with one dimension" = |ty| is_vector(ty) && scalar(ty) == Type::I1;
    INTEGER_VECTOR "a vector of signless integers with one dimension"
        = |ty| is_vector(ty) && scalar(ty).is_signless_integer();
    FLOAT_VECTOR "a vector of floats with one dimension" = |ty| is_vector(ty) && is_float(scalar(ty));
    POINTER_VECTOR "a vector of pointers with one dimension" = |ty| is_vector(ty) && is_pointer(scalar(ty));
    BOOLS "`i1`, or a 1-D vector of it" = |ty| scalar(ty) == Type::I1;
    INTEGERS "a signless integer, or a 1-D vector of them" = |ty| scalar(ty).is_signless_integer();
    FLOATS "a float that LLVM has, or a 1-D vector of them" = |ty| is_float(scalar(ty));
    POINTERS "an `!llvm.ptr`, or a 1-D vector of them" = |ty| is_pointer(scalar(ty));
    INTEGERS_OR_POINTERS "a signless integer or a pointer, or a 1-D vector of them"
        = |ty| scalar(ty).is_signless_integer() || is_pointer(scalar(ty));
    INTEGER_OR_POINTER "a signless integer or a pointer" = |ty| ty.is_signless_integer() || is_pointer(ty);
    UPDATABLE "a signless integer, a float, a pointer or a fixed vector" = |ty| {
        ty.is_signless_integer() || is_float(ty) || is_pointer(ty) || is_vector(ty) && !ty.is_scalable()
    };
}
