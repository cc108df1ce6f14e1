//! A structured op on buffers, as loops around loads, its body and stores.

use ir_core::{AffineExpr, AffineMap, Attr, InsertPoint, Ir, Location, Op, Rewriter, Traits, Type, Value, Values};
use ir_dialects::arith::build::index;
use ir_dialects::linalg::Structured;
use ir_dialects::shapes::{Mixed, index_value};
use ir_dialects::{affine, linalg, memref, scf};

use super::{loop_sources, reductions_of, softmax};
use crate::build::{extent, inline_body, is_tensor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LoopKind {
    For,
    /// `scf.for`, with the loop innermost that takes the shortest steps through memory.
    Ordered,
    Affine,
    /// `scf.parallel` for the parallel loops, and `scf.for` for reductions.
    Parallel,
}

/// Whether the extents of `buffer` are sure to be affine symbols at `op`.
fn has_symbolic_extents(ir: &Ir, op: Op, buffer: Value) -> bool {
    let is_scope = |op: Option<Op>| op.is_some_and(|op| op.has(ir, Traits::AFFINE_SCOPE));
    buffer.ty(ir).has_static_shape()
        || is_scope(op.parent(ir))
        || is_scope(buffer.region(ir).and_then(|region| region.op(ir)))
}

/// Makes the loops, and leaves the insertion point in the innermost. It gives their counters.
fn open_loops(rw: &mut Rewriter<'_>, kinds: &[LoopKind], sizes: &[Mixed], location: Location) -> Values {
    let mut numbers = None;
    if kinds.iter().any(|&kind| kind != LoopKind::Affine) {
        numbers = Some([0, 1].map(|number| rw.value(index(number, location))));
    }
    let ends: Vec<Option<Value>> = kinds
        .iter()
        .zip(sizes)
        .map(
            |(&kind, &size)| {
                if kind == LoopKind::Affine { size.value() } else { Some(index_value(rw, size, location)) }
            },
        )
        .collect();
    let mut counters = Values::new();
    for group in kinds.chunk_by(|&one, &next| one == LoopKind::Parallel && next == one) {
        let first = counters.len();
        let ends: Values = ends[first..][..group.len()].iter().flatten().copied().collect();
        let (state, exit) = match (group[0], numbers) {
            (LoopKind::For, Some([zero, one])) => {
                (scf::ops::For::build(zero, ends[0], one, &[]).at(location), scf::ops::Yield::at(location))
            }
            (LoopKind::Parallel, Some([zero, one])) => {
                let [zeros, ones] = [zero, one].map(|number| vec![number; group.len()]);
                (scf::ops::Parallel::build(&zeros, &ends, &ones, &[]).at(location), scf::ops::Reduce::at(location))
            }
            _ => {
                let end = match sizes[first] {
                    Mixed::Static(number) => AffineMap::constant(number),
                    Mixed::Dynamic(_) => AffineMap::new(0, 1, &[AffineExpr::symbol(0)]),
                };
                let bounds =
                    affine::ops::For::build(&[], &ends, &[]).lowerBoundMap(AffineMap::constant(0)).upperBoundMap(end);
                (bounds.step(Attr::index(1)).at(location), affine::ops::Yield::at(location))
            }
        };
        let op = rw.insert(state);
        let block = rw.create_block(op.region(rw, 0), None, &vec![Type::INDEX; group.len()], location);
        counters.extend_from_slice(block.arguments(rw));
        let exit = rw.at(InsertPoint::End(block), |rw| rw.insert(exit));
        rw.set_insert_point(InsertPoint::Before(exit));
    }
    counters
}

/// The indices that `map` gives for `counters`.
fn indices(rw: &mut Rewriter<'_>, map: AffineMap, counters: &[Value], location: Location) -> Values {
    let value = |&result: &AffineExpr| match (result.as_dim(), result.as_constant()) {
        (Some(dim), _) => counters[dim as usize],
        (_, Some(number)) => rw.value(index(number, location)),
        _ => {
            rw.value(affine::ops::Apply::build(counters).map(AffineMap::new(map.num_dims(), 0, &[result])).at(location))
        }
    };
    map.results().iter().map(value).collect()
}

/// The parallel loop that is better innermost than the last one is. Each element of an output then still gets the same
/// updates in the same order. That needs a body with no effects, and outputs whose indices are plain counters.
fn better_innermost(ir: &Ir, op: Structured, maps: &[AffineMap], reductions: &[bool]) -> Option<usize> {
    let outputs = &maps[op.inputs(ir).len()..];
    let last_of = |map: &AffineMap| map.results().last().copied();
    let candidate = last_of(outputs.first()?)?.as_dim()?;
    let takes_long_steps =
        |map: &&AffineMap, dim: u32| map.results().iter().rev().skip(1).any(|result| result.uses_dim(dim));
    let cost = |dim: u32| maps.iter().filter(|map| takes_long_steps(map, dim)).count();
    let is_free = !reductions[candidate as usize]
        && outputs.iter().all(|map| {
            map.is_projected_permutation(true) && map.results().iter().any(|result| result.uses_dim(candidate))
        })
        && !op.inputs(ir).iter().any(|input| op.inits(ir).contains(input))
        && op.body(ir)?.ops(ir).all(|inner| inner.has_no_effects(ir));
    (is_free && cost(candidate) < cost(reductions.len() as u32 - 1)).then_some(candidate as usize)
}

/// Reductions run in the order of their numbers, so each sum is added up in the order that the op states.
pub(crate) fn to_loops(rw: &mut Rewriter<'_>, op: Op, kind: LoopKind) -> Option<()> {
    if op.operands(rw).iter().any(|&operand| is_tensor(rw, operand)) {
        return None;
    }
    if let Some(op) = op.cast::<linalg::ops::Softmax>(rw) {
        return softmax::to_loops(rw, op);
    }
    let op = op.cast::<Structured>(rw)?;
    let maps = op.maps(rw)?;
    let body = op.body(rw)?;
    let sources: Vec<(usize, usize)> = loop_sources(rw, op, &maps).into_iter().collect::<Option<_>>()?;
    let operands: Values = op.operands(rw).into();
    let location = op.location(rw);
    let is_affine = kind == LoopKind::Affine
        && sources.iter().all(|&(operand, _)| has_symbolic_extents(rw, *op, operands[operand]));
    let kind_of = |is_reduction: bool| match kind {
        LoopKind::Affine if is_affine => kind,
        LoopKind::Parallel if !is_reduction => kind,
        _ => LoopKind::For,
    };
    let reductions = reductions_of(rw, op, &maps);
    let kinds: Vec<LoopKind> = reductions.iter().copied().map(kind_of).collect();
    let mut sizes: Vec<Mixed> =
        sources.iter().map(|&(operand, dim)| extent(rw, operands[operand], dim, location)).collect();
    let moved = (kind == LoopKind::Ordered).then(|| better_innermost(rw, op, &maps, &reductions)).flatten();
    if let Some(moved) = moved {
        sizes[moved..].rotate_left(1);
    }
    let mut counters = open_loops(rw, &kinds, &sizes, location);
    if let Some(moved) = moved {
        counters[moved..].rotate_right(1);
    }

    let mut elements = Values::new();
    for (number, (&operand, &map)) in operands.iter().zip(&maps).enumerate() {
        elements.push(if !operand.ty(rw).is_memref() || !op.reads(rw, number) {
            operand
        } else if is_affine {
            let element = operand.ty(rw).element_or_self();
            rw.value(affine::ops::Load::build(operand, &counters).map(map).value(element).at(location))
        } else {
            let position = indices(rw, map, &counters, location);
            rw.value(memref::ops::Load::build(operand, &position).at(location))
        });
    }
    for position in body.ops(rw).filter_map(|inner| inner.cast::<linalg::ops::Index>(rw)).collect::<Vec<_>>() {
        rw.replace(position, &[counters[position.dim(rw).as_i64()? as usize]]);
    }
    let first_output = op.inputs(rw).len();
    let yielded = inline_body(rw, op.region(rw, 0), &elements);
    for ((value, &output), &map) in yielded.into_iter().zip(&operands[first_output..]).zip(&maps[first_output..]) {
        if is_affine {
            rw.insert(affine::ops::Store::build(value, output, &counters).map(map).at(location));
        } else {
            let position = indices(rw, map, &counters, location);
            rw.insert(memref::ops::Store::build(value, output, &position).at(location));
        }
    }
    rw.erase(op);
    Some(())
}
