//! The `ptx` dialect.

pub(crate) mod instruction;
mod instruction_rules;
mod instruction_syntax;
pub(crate) mod ops;
pub(crate) mod parts;
pub(crate) mod properties;
pub(crate) mod spelling;
pub(crate) mod storage;
mod syntax;
pub(crate) mod term;
mod term_syntax;
mod verify;

use ir_core::Dialect;

/// The `ptx` dialect. Its table of instructions is read when the first of its ops is needed.
pub static DIALECT: Dialect = Dialect::new("ptx", &[ops::OPS])
    .with_pure_syntax()
    .with_late_ops(instruction::ops)
    .with_types(&[&storage::REGISTER, &storage::VARIABLE, &storage::CALLEES])
    .with_attrs(term::ATTRS);
