//! Canonicalization patterns.

mod compute;
mod elements;
mod masks;
mod memory;
mod shapes;

pub(super) use compute::*;
pub(super) use elements::*;
use ir_core::{Op, OpName, OpState, OpView, PatternSet, Rewriter, Value};
pub(super) use masks::*;
pub(super) use memory::*;
pub(super) use shapes::*;

use super::ops::{Broadcast, ShapeCast};
use crate::{arith, tensor};

/// Adds the patterns that start at the ops of other dialects.
pub(super) fn add_foreign(patterns: &mut PatternSet) {
    patterns.add(arith::AddI::NAME, "add-to-contraction", add_to_contraction);
    patterns.add(arith::AddF::NAME, "add-to-contraction", add_to_contraction);
    patterns.add(tensor::ops::InsertSlice::NAME, "write-into-destination", write_into_destination);
}

/// Ends a pattern.
fn replace(rewriter: &mut Rewriter<'_>, op: impl OpView, state: OpState) -> Option<()> {
    rewriter.replace_with(op, state);
    Some(())
}

/// Ends a pattern with a value that exists. In a graph region that may be the op's own result.
fn forward(rewriter: &mut Rewriter<'_>, op: Op, value: Value) -> Option<()> {
    (value.op(rewriter) != Some(op)).then(|| rewriter.replace(op, &[value]))
}

/// Replaces `op` by the op called `name` that makes a result of the same type from `source`.
fn convert(rewriter: &mut Rewriter<'_>, op: Op, name: OpName, source: Value) -> Option<()> {
    (source.op(rewriter) != Some(op)).then_some(())?;
    let state = OpState::new(name, op.location(rewriter)).operand(source).result(op.result_type(rewriter, 0));
    replace(rewriter, op, state)
}

fn as_broadcast(rewriter: &mut Rewriter<'_>, op: Op, source: Value) -> Option<()> {
    convert(rewriter, op, Broadcast::NAME, source)
}

fn as_shape_cast(rewriter: &mut Rewriter<'_>, op: Op, source: Value) -> Option<()> {
    convert(rewriter, op, ShapeCast::NAME, source)
}
