//! The `scf` dialect: loops and conditionals with regions.

pub mod build;
mod interfaces;
pub(crate) mod ops;
mod syntax;
mod verify;

use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("scf", &[ops::OPS]);
