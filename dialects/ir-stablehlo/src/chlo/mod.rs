//! `chlo`: what front ends offer above StableHLO, such as special functions and implicit broadcasts.

pub(crate) mod attrs;
pub(crate) mod fold;
pub mod ops;
mod syntax;
mod verify;

use ir_core::{Attr, Dialect, Location, OpState, Type};

use crate::shared::constants::can_be_constant;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("chlo", &[ops::OPS])
    .with_pure_syntax()
    .open()
    .with_unpacked_booleans()
    .with_attrs(attrs::ATTRS)
    .with_enums(attrs::ENUMS)
    .with_constants(materialize);

fn materialize(value: Attr, ty: Type, location: Location) -> Option<OpState> {
    can_be_constant(value, ty).then(|| ops::Constant::build().output(ty).value(value).at(location))
}
