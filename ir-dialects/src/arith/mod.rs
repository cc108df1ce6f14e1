//! The `arith` dialect: integer and float arithmetic on scalars, vectors and tensors.

#[cfg_attr(not(feature = "all"), allow(dead_code, reason = "some are only for other dialects"))]
pub(crate) mod attrs;
pub mod build;
mod divisors;
mod fold;
mod ops;
mod patterns;
mod syntax;
mod verify;

pub use attrs::{FloatPredicate, IntPredicate};
use ir_core::{Attr, Dialect, Location, OpState, Type};
pub(crate) use ops::*;
#[cfg(any(feature = "math", feature = "vector"))]
pub(crate) use syntax::name_after_groups;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("arith", &[OPS, INTEGER_OPS, FLOAT_OPS, CASTS])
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
