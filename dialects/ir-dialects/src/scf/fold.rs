//! The folds of `scf` ops.

use ir_core::{Folded, Folder, Ir, Value};

use super::ops::If;
use crate::arith::ops::XOrI;

/// How many negations of a condition are undone.
const MAX_NEGATIONS: usize = 16;

/// `x`, if `condition` is `x xor true`.
pub(super) fn negated(ir: &Ir, condition: Value) -> Option<Value> {
    let xor: XOrI = condition.producer(ir)?;
    xor.operand(ir, 1).constant(ir)?.as_bool()?.then(|| xor.operand(ir, 0))
}

/// `if !%c { a } else { b }` becomes `if %c { b } else { a }`. Only with both regions, as the first may not be empty.
pub(super) fn swap_if_negated(ir: &mut Folder<'_>, op: If) -> Option<Folded> {
    let condition = negated(ir, op.condition(ir))?;
    let then_region = op.then_region(ir);
    let else_region = op.else_region(ir);
    let first = then_region.entry(ir)?;
    let second = else_region.entry(ir)?;
    // In a graph region negations may form a cycle, which this would follow for ever.
    if std::iter::successors(Some(condition), |&inner| negated(ir, inner)).nth(MAX_NEGATIONS).is_some() {
        return None;
    }
    ir.set_operand(*op, 0, condition);
    ir.move_block(first, else_region, None);
    ir.move_block(second, then_region, None);
    Some(Folded::InPlace)
}
