//! The `tensor` dialect: making tensors, and taking them apart and putting them together.

pub(crate) mod casts;
pub(crate) mod destination;
pub(crate) mod fold;
pub mod ops;
mod patterns;
pub(crate) mod sizes;
mod speculation;
mod syntax;
mod verify;

use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("tensor", &[ops::SOURCES, ops::ELEMENTS, ops::SLICES, ops::SHAPES])
    .with_pure_syntax()
    .with_constants(crate::complex::materialize);
