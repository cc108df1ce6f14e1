//! `chlo`: what front ends offer above StableHLO, such as special functions and implicit broadcasts.

pub(crate) mod attrs;
pub(crate) mod fold;
pub mod ops;
mod syntax;
mod verify;

use ir_core::{Attr, Dialect, Location, OpState, Type};

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("chlo", &[ops::OPS])
    .open()
    .with_unpacked_booleans()
    .with_attrs(attrs::ATTRS)
    .with_enums(attrs::ENUMS)
    .with_constants(materialize);

fn materialize(value: Attr, ty: Type, location: Location) -> Option<OpState> {
    let fits = value.is_elements() && value.ty() == Some(ty) && crate::shared::constraints::STATIC.accepts(ty);
    fits.then(|| ops::Constant::build().output(ty).value(value).at(location))
}
