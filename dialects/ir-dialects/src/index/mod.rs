//! The `index` dialect: arithmetic on the target's pointer-sized integer.

mod attrs;
mod fold;
pub mod ops;
mod patterns;

use ir_core::{Attr, Dialect, Location, OpState, Type};

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("index", &[ops::OPS, ops::BINARY_OPS])
    .with_pure_syntax()
    .with_enums(&[&attrs::PREDICATE])
    .with_constants(materialize);

/// The `index.constant` or `index.bool.constant` that holds `value` as a `ty`, if one can.
fn materialize(value: Attr, ty: Type, location: Location) -> Option<OpState> {
    let name = match value.as_int().and(value.ty()).filter(|&own| own == ty)? {
        ty if ty == Type::I1 => ops::BoolConstant::NAME,
        ty if ty.is_index() => ops::Constant::NAME,
        _ => return None,
    };
    Some(OpState::new(name, location).with("value", value).result(ty))
}
