//! The `memref` dialect: allocating buffers, viewing parts of them, and reading and writing elements.

pub(crate) mod casts;
mod dma;
pub(crate) mod fold;
mod interfaces;
pub(crate) mod layout;
pub mod ops;
mod patterns;
pub(crate) mod syntax;
mod verify;

use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("memref", &[ops::MEMORY, ops::ACCESSES, ops::VIEWS, ops::QUERIES])
    .with_pure_syntax()
    .with_constants(crate::arith::materialize);
