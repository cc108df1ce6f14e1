//! The `scf` dialect: loops and conditionals with regions.

pub mod build;
mod fold;
mod interfaces;
pub(crate) mod lower;
pub mod ops;
mod patterns;
mod stack;
mod syntax;
mod trips;
mod verify;

use ir_core::Dialect;
#[doc(hidden)]
pub use stack::StackMark;

/// The dialect.
pub static DIALECT: Dialect =
    Dialect::new("scf", &[ops::OPS]).with_pure_syntax().with_patterns(patterns::add_to_other_dialects);
