//! `stablehlo`: the operations of machine learning on tensors, as OpenXLA specifies them.

pub(crate) mod attrs;
pub(crate) mod dimension_numbers;
pub(crate) mod interfaces;
pub mod ops;
pub(crate) mod patterns;
pub(crate) mod syntax;
pub(crate) mod verify;

use ir_core::{Attr, Dialect, Location, OpState, Type};

use crate::shared::constants::can_be_constant;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("stablehlo", ops::TABLES)
    .with_pure_syntax()
    .open()
    .with_unpacked_booleans()
    .with_types(attrs::TYPES)
    .with_attrs(attrs::ATTRS)
    .with_enums(attrs::ENUMS)
    .with_constants(materialize);

fn materialize(value: Attr, ty: Type, location: Location) -> Option<OpState> {
    can_be_constant(value, ty).then(|| ops::Constant::build().output(ty).value(value).at(location))
}
