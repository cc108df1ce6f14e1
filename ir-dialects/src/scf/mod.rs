//! The `scf` dialect.

use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("scf", &[]);
