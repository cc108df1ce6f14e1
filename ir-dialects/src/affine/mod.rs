//! The `affine` dialect: loops, conditions and accesses whose indices are affine expressions.

mod applied;
mod bounds;
mod compose;
mod fold;
mod inline;
mod interfaces;
#[cfg(feature = "upgrade")]
pub(crate) mod legalize;
mod linear_index;
#[cfg(feature = "scf")]
pub(crate) mod lower;
pub(crate) mod ops;
mod patterns;
mod scope;
pub(crate) mod syntax;
mod verify;

#[cfg(feature = "tensor")]
pub(crate) use compose::folded_apply;
use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("affine", &[ops::ARITHMETIC, ops::CONTROL, ops::ACCESSES])
    .with_constants(crate::arith::materialize)
    .with_inline_rule(inline::allows);
