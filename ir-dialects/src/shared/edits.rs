//! Small edits that end a fold or a pattern. Those that use an existing value allow for graph regions, where
//! an op may use its own results.

use ir_core::{Folded, Folder, Ir, Op, OpState, OpView, Rewriter, Value};

/// Replaces `op` by a new op.
pub(crate) fn replace(rw: &mut Rewriter<'_>, op: impl OpView, state: OpState) -> Option<()> {
    rw.replace_with(op, state);
    Some(())
}

/// Whether one of `values` is a result of `op`.
pub(crate) fn has_result_of(ir: &Ir, op: Op, values: &[Value]) -> bool {
    values.iter().any(|value| value.op(ir) == Some(op))
}

/// Replaces `op` by `values`, unless one of them is its own result.
pub(crate) fn replace_acyclic(rw: &mut Rewriter<'_>, op: Op, values: &[Value]) -> Option<()> {
    (!has_result_of(rw, op, values)).then(|| rw.replace(op, values))
}

/// Folds `op` in place by making `source` its operand number `index`, unless it is that already.
pub(crate) fn reroute(ir: &mut Folder<'_>, op: Op, index: usize, source: Value) -> Option<Folded> {
    (op.operand(ir, index) != source).then(|| {
        ir.set_operand(op, index, source);
        Folded::InPlace
    })
}

/// Folds `op` in place, by using what `better` finds for each operand from number `first` on.
pub(crate) fn bypass(
    ir: &mut Ir,
    op: Op,
    first: usize,
    better: impl Fn(&Ir, Value) -> Option<Value>,
) -> Option<Folded> {
    let mut folded = None;
    for index in first..op.operands(ir).len() {
        if let Some(value) = better(ir, op.operand(ir, index)) {
            ir.set_operand(op, index, value);
            folded = Some(Folded::InPlace);
        }
    }
    folded
}
