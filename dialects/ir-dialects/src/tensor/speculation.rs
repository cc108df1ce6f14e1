//! Which `tensor` ops may run where the program would not have run them. They have no effects, but an index
//! or a size that is out of range is undefined behaviour, and traps once tensors are buffers.

use ir_core::{Ir, Op};

use super::ops::{Concat, Extract, ExtractSlice, Insert, InsertSlice, Pad, Reshape};
use super::sizes::{concatenated_shape, have_same_extent, padded_shape};
use crate::shared::lists::ints;
use crate::shared::mixed::Mixed;
use crate::shared::ops::last_group;
use crate::shared::queries::is_sure_size;
use crate::shared::shapes::{is_within, knows_as_much, shape_of};
use crate::shared::slice::Slice;

/// For an op whose last operand group holds the sizes of its result.
pub(super) fn has_sure_sizes(ir: &Ir, op: Op) -> bool {
    op.operand_group(ir, last_group(ir, op)).iter().all(|&size| is_sure_size(ir, size))
}

pub(super) fn extract(ir: &Ir, op: Extract) -> bool {
    is_within(ir, op.tensor(ir), op.indices(ir))
}

pub(super) fn insert(ir: &Ir, op: Insert) -> bool {
    is_within(ir, op.dest(ir), op.indices(ir))
}

pub(super) fn extract_slice(ir: &Ir, op: ExtractSlice) -> bool {
    Slice::of(ir, *op).is_within(ir, op.source(ir))
}

/// A dynamic source may not have the sizes that the op states.
pub(super) fn insert_slice(ir: &Ir, op: InsertSlice) -> bool {
    op.source(ir).ty(ir).has_static_shape() && Slice::of(ir, *op).is_within(ir, op.dest(ir))
}

/// The inputs must agree in the other dimensions, and the result must claim no more than they tell.
pub(super) fn concat(ir: &Ir, op: Concat) -> bool {
    let Some(along) = op.dim(ir).as_i64().map(|dim| dim as usize) else { return false };
    let claimed = shape_of(ir, op.result(ir));
    let first = op.operand(ir, 0);
    let agree = |dim: usize| op.inputs(ir).iter().all(|&input| have_same_extent(ir, (first, dim), (input, dim)));
    (0..claimed.len()).all(|dim| dim == along || agree(dim))
        && concatenated_shape(&op.operand_types(ir), along).is_some_and(|known| knows_as_much(&known, claimed))
}

/// No margin may be negative, and the result must claim no more than the source and the margins tell.
pub(super) fn pad(ir: &Ir, op: Pad) -> bool {
    let (low, high) = op.margins(ir);
    let is_sure = |margin: &Mixed| margin.value().map_or(margin.stored() >= 0, |margin| is_sure_size(ir, margin));
    let known = padded_shape(shape_of(ir, op.source(ir)), ints(op.static_low(ir)), ints(op.static_high(ir)));
    low.iter().chain(&high).all(is_sure) && knows_as_much(&known, shape_of(ir, op.result(ir)))
}

/// Only static types prove that both sides have equally many elements.
pub(super) fn reshape(ir: &Ir, op: Reshape) -> bool {
    op.source(ir).ty(ir).has_static_shape() && op.result_type(ir, 0).has_static_shape()
}
