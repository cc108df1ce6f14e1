//! The `tensor` dialect.

use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("tensor", &[]);
