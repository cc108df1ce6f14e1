//! Ops on tensors that are spelled out in others: by the passes that do only that, and before bufferization.

mod elementwise;
mod indexing;
mod padding;
mod tiles;
mod winograd;

use ir_core::{InsertPoint, Op, Rewriter};
use ir_dialects::{linalg, scf, tensor};

pub(crate) use elementwise::elementwise_to_generic;
pub(crate) use padding::{fill_with_padding, pad_to_insertion, padded_sizes};

/// Expands the ops inside `root` that have no form on buffers.
pub(crate) fn expand_for_buffers(rw: &mut Rewriter<'_>, root: Op) {
    for op in root.descendants(rw) {
        if op == root || !op.is_live(rw) || op.interface::<dyn crate::Bufferizable>(rw).is_some() {
            continue;
        }
        rw.set_insert_point(InsertPoint::Before(op));
        if let Some(pack) = op.cast::<linalg::ops::Pack>(rw) {
            tiles::pack(rw, pack);
        } else if let Some(unpack) = op.cast::<linalg::ops::Unpack>(rw) {
            tiles::unpack(rw, unpack);
        } else if let Some(gather) = op.cast::<tensor::ops::Gather>(rw) {
            indexing::gather(rw, gather);
        } else if let Some(scatter) = op.cast::<tensor::ops::Scatter>(rw) {
            indexing::scatter(rw, scatter);
        } else if let Some(parallel) = op.cast::<scf::ops::Parallel>(rw) {
            indexing::reduce_in_order(rw, parallel);
        } else if let Some(bitcast) = op.cast::<tensor::ops::Bitcast>(rw) {
            elementwise::bitcast(rw, bitcast);
        } else {
            winograd::transform(rw, op).or_else(|| elementwise_to_generic(rw, op));
        }
    }
}
