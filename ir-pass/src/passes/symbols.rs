//! What the passes over symbol tables share.

use ir_core::{Diagnostic, Ir, Op, Traits, ensure};

pub(super) fn is_symbol(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::SYMBOL) && op.symbol_name(ir).is_some()
}

/// Whether `op` is a symbol table. The dump of one function has none to work on, and any other op is a mistake.
pub(super) fn has_table(ir: &Ir, op: Op) -> Result<bool, Diagnostic> {
    let is_table = op.has(ir, Traits::SYMBOL_TABLE);
    ensure!(
        is_table || ir.is_excerpt() && op == ir.root(),
        "it runs on a symbol table, which `{}` is not",
        op.name(ir)
    );
    Ok(is_table)
}
