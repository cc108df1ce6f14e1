//! The `linalg` dialect: nests of loops over tensors and buffers, described by indexing maps.

pub(crate) mod attrs;
pub(crate) mod body;
pub(crate) mod named;
pub(crate) mod ops;
mod packing;
mod patterns;
pub(crate) mod structured;
pub(crate) mod syntax;
mod verify;

use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("linalg", &[ops::STRUCTURED, ops::OTHERS, named::OPS])
    .with_enums(&[&attrs::ITERATOR, &attrs::CAST, &attrs::ELEMENTWISE, &attrs::UNARY, &attrs::BINARY, &attrs::TERNARY])
    .with_constants(crate::arith::materialize)
    .with_patterns(patterns::add_for_tensor_ops);
