//! The passes over structured ops.

mod fuse;
mod loops;
mod softmax;

use ir_core::{AffineMap, DYNAMIC, Ir, Op, Rewriter};
use ir_dialects::linalg::Structured;
use ir_dialects::linalg::ops::Generic;

pub(crate) use fuse::{detach_outputs, fuse_producers};
pub(crate) use loops::{LoopKind, to_loops};

use crate::build::{iterators_attr, maps_attr, reductions};
use crate::flow::insert_with_regions_of;

/// For each loop, an operand and its dimension that the loop runs over; a static one if there is any.
fn loop_sources(ir: &Ir, op: Structured, maps: &[AffineMap]) -> Vec<Option<(usize, usize)>> {
    let mut found = vec![None; maps.first().map_or(0, |map| map.num_dims() as usize)];
    for wants_static in [true, false] {
        for (operand, map) in maps.iter().enumerate() {
            let shape = op.operand(ir, operand).ty(ir).shape().unwrap_or_default();
            for (dim, result) in map.results().iter().enumerate() {
                if let Some(number) = result.as_dim().filter(|_| !wants_static || shape[dim] != DYNAMIC) {
                    found[number as usize].get_or_insert((operand, dim));
                }
            }
        }
    }
    found
}

/// How often each loop runs, or `DYNAMIC`.
pub(crate) fn static_trip_counts(ir: &Ir, op: Structured, maps: &[AffineMap]) -> Vec<i64> {
    let count = |(operand, dim): (usize, usize)| crate::build::shape_of(ir, op.operand(ir, operand))[dim];
    loop_sources(ir, op, maps).into_iter().map(|source| source.map_or(DYNAMIC, count)).collect()
}

/// For each loop, whether it is a reduction.
fn reductions_of(ir: &Ir, op: Structured, maps: &[AffineMap]) -> Vec<bool> {
    match op.property(ir, "iterator_types").and_then(|list| list.as_array()) {
        Some(list) => list.iter().map(|&entry| entry == ir_dialects::linalg::iterator_type(true)).collect(),
        None => reductions(&maps[op.inputs(ir).len()..]),
    }
}

/// A named op becomes a `linalg.generic` with its maps and its body.
pub(crate) fn generalize(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let named = op.cast::<Structured>(rw).filter(|_| !op.is::<Generic>(rw))?;
    let maps = named.maps(rw)?;
    let mut state = Generic::build(named.inputs(rw), named.inits(rw))
        .tensors(&op.result_types(rw))
        .indexing_maps(maps_attr(&maps))
        .iterator_types(iterators_attr(&reductions_of(rw, named, &maps)))
        .at(op.location(rw));
    let kept: Vec<_> =
        op.attributes(rw).iter().copied().filter(|(name, _)| !name.as_bytes().starts_with(b"linalg.")).collect();
    state.set_all(&kept);
    let results: ir_core::Values = insert_with_regions_of(rw, state, op).results(rw).into();
    rw.replace(op, &results);
    Some(())
}
