//! The `func` dialect: functions, calls and returns.

pub mod build;
mod interfaces;
pub mod ops;
mod patterns;
pub(crate) mod syntax;
mod verify;

use ir_core::{Attr, Dialect, Location, OpState, Type};

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("func", &[ops::OPS]).with_pure_syntax().with_constants(materialize);

/// The `func.constant` that refers to the function `value`.
fn materialize(value: Attr, ty: Type, location: Location) -> Option<OpState> {
    let is_function = value.as_flat_symbol_ref().is_some() && ty.as_function().is_some();
    is_function.then(|| ops::Constant::at(location).with("value", value).result(ty))
}
