//! The `linalg` dialect: nests of loops over tensors and buffers, described by indexing maps.

pub(crate) mod attrs;
pub(crate) mod body;
mod fold;
pub(crate) mod formula;
mod named;
pub mod ops;
mod patterns;
mod recipe;
pub(crate) mod structured;
pub(crate) mod syntax;
mod tiling;
mod verify;

pub use attrs::iterator_type;
use ir_core::Dialect;
pub use structured::Structured;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("linalg", &[ops::STRUCTURED, ops::OTHERS, named::OPS])
    .with_pure_syntax()
    .with_enums(&[&attrs::ITERATOR, &attrs::CAST, &attrs::ELEMENTWISE, &attrs::UNARY, &attrs::BINARY, &attrs::TERNARY])
    .with_constants(crate::arith::materialize)
    .with_patterns(patterns::add_to_other_dialects);
