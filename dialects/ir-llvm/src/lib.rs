//! MLIR's `llvm` and `dlti` dialects. Nothing here links LLVM.

pub mod attrs;
pub mod ops;
mod syntax;
pub mod types;

use ir_core::Dialect;

/// The `llvm` dialect.
pub static DIALECT: Dialect =
    Dialect::new("llvm", ops::TABLES).with_types(types::ALL).with_attrs(attrs::ALL).with_enums(attrs::ENUMS).open();
