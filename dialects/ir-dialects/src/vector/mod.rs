//! The `vector` dialect: values of many lanes, how they are rearranged and reduced, and how they move
//! to and from memory.

pub(crate) mod attrs;
mod constants;
mod dims;
mod fold;
mod masks;
pub mod ops;
mod patterns;
mod sources;
pub(crate) mod syntax;
mod transfer;
mod verify;

pub use attrs::combining_op;
use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect =
    Dialect::new("vector", &[ops::ELEMENTS, ops::SHAPES, ops::COMPUTATIONS, ops::MASKS, ops::MEMORY])
        .with_pure_syntax()
        .with_enums(&[&attrs::KIND, &attrs::ITERATOR, &attrs::PUNCTUATION])
        .with_constants(crate::arith::materialize)
        .with_patterns(patterns::add_to_other_dialects);
