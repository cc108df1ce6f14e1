//! The `cf` dialect: branches between blocks.

pub mod build;
mod interfaces;
pub mod ops;
mod patterns;
pub(crate) mod switch;
mod syntax;
mod verify;

use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("cf", &[ops::OPS]).with_pure_syntax();
