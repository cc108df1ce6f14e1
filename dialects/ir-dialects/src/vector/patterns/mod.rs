//! The canonicalization patterns of `vector`.

pub(super) mod compute;
pub(super) mod elements;
pub(super) mod masks;
pub(super) mod memory;
pub(super) mod shapes;

use ir_core::{Op, OpName, OpState, PatternSet, Rewriter, Value};

use super::ops::{Broadcast, ShapeCast};
use crate::shared::edits::replace;
use crate::{arith, tensor};

/// Adds the patterns that start at an op of another dialect.
pub(super) fn add_to_other_dialects(patterns: &mut PatternSet) {
    patterns.add(arith::ops::AddI::NAME, "add-to-contraction", compute::add_to_contraction);
    patterns.add(arith::ops::AddF::NAME, "add-to-contraction", compute::add_to_contraction);
    patterns.add(tensor::ops::InsertSlice::NAME, "write-into-destination", memory::write_into_destination);
}

/// Replaces `op` by the op called `name` that makes a result of the same type from `source`.
fn convert(rw: &mut Rewriter<'_>, op: Op, name: OpName, source: Value) -> Option<()> {
    if source.op(rw) == Some(op) {
        return None;
    }
    let state = OpState::new(name, op.location(rw)).operand(source).result(op.result_type(rw, 0));
    replace(rw, op, state)
}

fn as_broadcast(rw: &mut Rewriter<'_>, op: Op, source: Value) -> Option<()> {
    convert(rw, op, Broadcast::NAME, source)
}

fn as_shape_cast(rw: &mut Rewriter<'_>, op: Op, source: Value) -> Option<()> {
    convert(rw, op, ShapeCast::NAME, source)
}
