//! The `tensor` dialect: making tensors, and taking them apart and putting them together.

pub(crate) mod ops;
mod verify;

use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("tensor", &[ops::SOURCES, ops::ELEMENTS, ops::SLICES, ops::SHAPES]);
