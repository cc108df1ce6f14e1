//! The `arith` dialect: integer and float arithmetic on scalars, vectors and tensors.

pub(crate) mod attrs;
pub mod build;
mod fold;
pub(crate) mod operands;
pub mod ops;
mod patterns;
mod speculation;
mod syntax;
pub(crate) mod verify;

use ir_core::{Attr, Dialect, Location, OpState, Type};

pub use attrs::{FloatPredicate, IntPredicate};

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("arith", &[ops::OPS, ops::INTEGER_OPS, ops::FLOAT_OPS, ops::CASTS])
    .with_pure_syntax()
    .with_enums(&[&attrs::FAST_MATH, &attrs::OVERFLOW])
    .with_constants(materialize);

/// The `arith.constant` or `ub.poison` that holds `value` as a `ty`, if one can.
pub(crate) fn materialize(value: Attr, ty: Type, location: Location) -> Option<OpState> {
    if value.ty() == Some(ty) {
        verify::check_constant(value, ty).is_ok().then(|| build::constant(value, location))
    } else {
        crate::ub::materialize(value, ty, location)
    }
}
