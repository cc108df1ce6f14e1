//! The `memref` dialect: allocating buffers, viewing parts of them, and reading and writing elements.

pub(crate) mod layout;
pub(crate) mod ops;
mod syntax;
mod verify;

use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("memref", &[ops::MEMORY, ops::ACCESSES, ops::VIEWS, ops::QUERIES]);
