//! The `bufferization` dialect: the border between tensors and the buffers that hold them.

mod aliases;
mod fold;
pub mod ops;
mod patterns;
mod syntax;
mod verify;

use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect =
    Dialect::new("bufferization", &[ops::OPS]).with_pure_syntax().with_patterns(patterns::add_to_other_dialects);
