//! The `bufferization` dialect: the border between tensors and the buffers that hold them.

pub(crate) mod ops;
mod syntax;
mod verify;

use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("bufferization", &[ops::OPS]);
