//! The `affine` dialect: loops, conditions and accesses whose indices are affine expressions.

mod applied;
mod bounds;
pub(crate) mod compose;
mod fold;
mod interfaces;
#[cfg(feature = "upgrade")]
pub(crate) mod legalize;
#[cfg(feature = "scf")]
pub(crate) mod lower;
pub mod ops;
mod patterns;
mod scope;
mod speculation;
pub(crate) mod syntax;
mod verify;

use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("affine", &[ops::ARITHMETIC, ops::CONTROL, ops::ACCESSES])
    .with_pure_syntax()
    .with_constants(crate::arith::materialize)
    .with_inline_rule(interfaces::may_inline);
