//! Ops in destination style: each result is a new version of a tensor operand, and has its type.

use ir_core::{Ir, Op, OpDefBuilder, Rewriter, Types, Value};

use super::CASTS;

/// An interface that says that an op's second operand group holds its destinations.
pub(crate) struct Destinations;

/// Describes an op in destination style that takes tensors of any extents.
pub(crate) fn writes_into(op: OpDefBuilder) -> OpDefBuilder {
    op.interface(&Destinations).pattern("absorb-casts", absorb_casts)
}

/// The operand that `result` is a new version of.
pub(crate) fn destination_of(ir: &Ir, result: Value) -> Option<Value> {
    let op = result.op(ir).filter(|op| op.interface::<Destinations>(ir).is_some())?;
    op.operand_group(ir, 1).get(result.index(ir)).copied()
}

/// Gives each result the type that its destination has now.
pub(crate) fn follow_destinations(rw: &mut Rewriter<'_>, op: Op) {
    let types: Types =
        op.results(rw).iter().map(|&result| destination_of(rw, result).unwrap_or(result).ty(rw)).collect();
    CASTS.retype_results(rw, op, &types);
}

/// The op uses what its operands are casts of, where that tells more.
pub(crate) fn absorb_casts(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let mut changed = false;
    for index in 0..op.operands(rw).len() {
        if let Some(source) = CASTS.sharper(rw, op.operand(rw, index)) {
            rw.set_operand(op, index, source);
            changed = true;
        }
    }
    changed.then(|| follow_destinations(rw, op))
}
