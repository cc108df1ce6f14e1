//! Ops that read and write elements.

use ir_core::{AffineMap, Ir, Op, Values};
use ir_dialects::linalg::Structured;
use ir_dialects::{memref, tensor, vector};
use rustc_hash::FxHashMap;

use super::without_results;
use crate::build::{is_tensor, shape_of};
use crate::interface::{Access, Behaviour, Origin};
use crate::linalg::static_trip_counts;
use crate::rewrite::Buffers;

pub(super) fn describe_structured(ir: &Ir, op: Op, behaviour: &mut Behaviour) {
    let Some(op) = op.cast::<Structured>(ir) else { return };
    let maps = op.maps(ir).unwrap_or_default();
    let inputs = op.inputs(ir).len();
    let trips = static_trip_counts(ir, op, &maps);
    // A loop that the output lacks may have no trips, and then the output stays as it was.
    let covers = |map: AffineMap| {
        let is_used = |dim: usize| map.results().iter().any(|result| result.as_dim() == Some(dim as u32));
        map.is_projected_permutation(false) && trips.iter().enumerate().all(|(dim, &count)| count > 0 || is_used(dim))
    };
    let mut results = 0..;
    let mut walks: FxHashMap<AffineMap, Vec<usize>> = FxHashMap::default();
    for (index, &map) in maps.iter().enumerate().filter(|&(index, _)| is_tensor(ir, op.operand(ir, index))) {
        let is_read = op.reads(ir, index);
        if index < inputs {
            behaviour.operand(index, if is_read { Access::Read } else { Access::Shape });
        } else {
            behaviour.operand(index, if is_read || !covers(map) { Access::Update } else { Access::Overwrite });
            behaviour.result(results.next().unwrap_or_default(), Origin::Same(index));
        }
        if map.is_permutation() {
            walks.entry(map).or_default().push(index);
        }
    }
    for operands in walks.values() {
        behaviour.in_step(operands);
    }
}

pub(super) fn structured(rw: &mut Buffers<'_>, op: Op) {
    let first_output = op.operands(rw).len() - op.cast::<Structured>(rw).map_or(0, |op| op.inits(rw).len());
    let outputs: Vec<usize> =
        (first_output..op.operands(rw).len()).filter(|&index| is_tensor(rw, op.operand(rw, index))).collect();
    let operands = without_results(rw, op);
    let results: Values = outputs.into_iter().map(|index| operands[index]).collect();
    rw.finish(op, &results[..op.results(rw).len()]);
}

/// Each row is read to its end before it is written, but an element is then read just before its own write.
pub(super) fn describe_softmax(ir: &Ir, op: Op, behaviour: &mut Behaviour) {
    if !op.results(ir).is_empty() {
        behaviour.operand(1, Access::Overwrite).result(0, Origin::Same(1)).in_step(&[0, 1]);
    }
}

pub(super) fn softmax(rw: &mut Buffers<'_>, op: Op) {
    let operands = without_results(rw, op);
    rw.finish(op, &operands[1..][..op.results(rw).len()]);
}

pub(super) fn extract(rw: &mut Buffers<'_>, op: Op) {
    let operands = rw.operand_buffers(op);
    let load = memref::ops::Load::build(operands[0], &operands[1..]).at(op.location(rw));
    let element = rw.value(load);
    rw.finish(op, &[element]);
}

pub(super) fn insert(rw: &mut Buffers<'_>, op: Op) {
    let Some(insert) = op.cast::<tensor::ops::Insert>(rw) else { return };
    let buffer = rw.buffer(insert.dest(rw));
    let store = memref::ops::Store::build(insert.scalar(rw), buffer, insert.indices(rw)).at(op.location(rw));
    rw.insert(store);
    rw.finish(op, &[buffer]);
}

/// For an op that reads buffers as it reads tensors.
pub(super) fn on_buffers(rw: &mut Buffers<'_>, op: Op) {
    let operands = rw.operand_buffers(op);
    rw.modify(op, |ir| ir.set_operands(op, &operands));
}

pub(super) fn describe_transfer_write(ir: &Ir, op: Op, behaviour: &mut Behaviour) {
    let Some(write) = op.cast::<vector::ops::TransferWrite>(ir) else { return };
    let vector = write.value(ir).ty(ir);
    let base = write.base(ir);
    let covers = write.mask(ir).is_none()
        && !op.is_tied_to_parent(ir)
        && !vector.is_scalable()
        && base.ty(ir).element() == vector.element()
        && vector.shape() == Some(shape_of(ir, base))
        && op.property(ir, "permutation_map").and_then(|map| map.as_affine_map()).is_some_and(AffineMap::is_identity)
        && write.indices(ir).iter().all(|index| index.constant_int(ir) == Some(0));
    behaviour.operand(1, if covers { Access::Overwrite } else { Access::Update }).result(0, Origin::Same(1));
}

pub(super) fn vector_write(rw: &mut Buffers<'_>, op: Op) {
    let base = op.operands_named(rw, "base")[0];
    let buffer = rw.buffer(base);
    without_results(rw, op);
    rw.finish(op, &[buffer]);
}
