//! MLIR's `llvm` and `dlti` dialects, the lowerings to them, and their [`export`] as LLVM IR. Nothing here links LLVM.

pub mod attrs;
mod bytecode;
pub mod dlti;
mod export;
mod fold;
mod former;
mod interfaces;
mod lower;
pub mod ops;
mod syntax;
pub mod types;
mod verify;

pub use bytecode::ENCODING;
pub use export::export;
use ir_core::Dialect;
pub use lower::PASSES;

/// The `llvm` dialect.
pub static DIALECT: Dialect = Dialect::new("llvm", ops::TABLES)
    .with_pure_syntax()
    .with_types(types::ALL)
    .with_attrs(attrs::ALL)
    .with_enums(attrs::ENUMS)
    .with_constants(fold::materialize)
    .with_inline_rule(interfaces::may_copy)
    .with_attribute_check(verify::attribute)
    .open()
    .with_former_spellings(former::has_spelling);
