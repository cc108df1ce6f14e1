//! The `ub` dialect: undefined behaviour, deferred or immediate.

pub(crate) mod attrs;
pub mod ops;

use ir_core::{Attr, Dialect, Location, OpState, Type};

/// The dialect.
pub static DIALECT: Dialect =
    Dialect::new("ub", &[ops::OPS]).with_pure_syntax().with_attrs(&[&attrs::POISON]).with_constants(materialize);

/// The `ub.poison` that holds `value`, if that is poison.
pub(crate) fn materialize(value: Attr, ty: Type, location: Location) -> Option<OpState> {
    attrs::is_poison(value).then(|| ops::Poison::at(location).with("value", value).result(ty))
}
