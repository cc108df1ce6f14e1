//! What the passes over symbol tables share.

use ir_core::{Diagnostic, Ir, Op, Traits, ensure};

pub(super) fn is_symbol(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::SYMBOL) && op.symbol_name(ir).is_some()
}

pub(super) fn check_table(ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    ensure!(op.has(ir, Traits::SYMBOL_TABLE), "it runs on a symbol table, which `{}` is not", op.name(ir));
    Ok(())
}
