//! The canonicalization patterns of `linalg`.

pub(super) mod fills;
pub(super) mod movement;
pub(super) mod shapes;
pub(super) mod tiles;

use ir_core::{InsertPoint, Op, OpState, PatternSet, Rewriter, Value};

use super::ops::Yield;
use super::structured::payload_type;
use crate::tensor::ops as tensor;

/// Adds the patterns that start at an op of another dialect.
pub(super) fn add_to_other_dialects(patterns: &mut PatternSet) {
    patterns
        .add(tensor::Cast::NAME, "cast-of-structured", shapes::cast_of_structured)
        .add(tensor::Concat::NAME, "concat-of-fills", fills::concat_of_fills)
        .add(tensor::Extract::NAME, "extract-of-fill", fills::extract_of_fill)
        .add(tensor::Pad::NAME, "pad-of-fill", fills::pad_of_fill)
        .add(tensor::CollapseShape::NAME, "reshape-of-fill", fills::reshape_of_fill)
        .add(tensor::ExpandShape::NAME, "reshape-of-fill", fills::reshape_of_fill)
        .add(tensor::InsertSlice::NAME, "pad-into-fill", fills::pad_into_fill);
}

/// Makes a structured op whose body yields the element of its one input.
fn insert_forwarding(rw: &mut Rewriter<'_>, state: OpState, input: Value, init: Value) -> Op {
    let location = state.location;
    let ty = init.ty(rw);
    let op = rw.insert(state.operand(input).operand(init).results(ty.is_tensor().then_some(ty).as_slice()));
    let body = rw.create_block(op.region(rw, 0), None, &[input.ty(rw), ty].map(payload_type), location);
    rw.at(InsertPoint::End(body), |rw| rw.insert(Yield::at(location).operand(body.argument(rw, 0))));
    op
}
