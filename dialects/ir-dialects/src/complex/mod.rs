//! The `complex` dialect: arithmetic on complex numbers.

mod attrs;
mod fold;
pub mod ops;
mod patterns;
mod verify;

use ir_core::{Attr, Dialect, Location, OpState, Type};

/// The dialect.
pub static DIALECT: Dialect =
    Dialect::new("complex", &[ops::OPS, ops::FUNCTIONS, ops::BINARY_OPS, ops::REAL_FUNCTIONS])
        .with_pure_syntax()
        .with_attrs(&[&attrs::NUMBER])
        .with_constants(materialize)
        .with_patterns(patterns::add_to_other_dialects);

/// The `complex.constant` that holds a pair of parts, or else the op that `arith` has for `value`.
pub(crate) fn materialize(value: Attr, ty: Type, location: Location) -> Option<OpState> {
    match value.as_array() {
        Some(parts) => {
            verify::check_parts(parts, ty).is_ok().then(|| ops::Constant::at(location).with("value", value).result(ty))
        }
        None => crate::arith::materialize(value, ty, location),
    }
}
