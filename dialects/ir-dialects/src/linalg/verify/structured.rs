//! The rules of all structured ops, and of those that move or combine whole elements.

use ir_core::{AffineMap, DYNAMIC, Diagnostic, Ir, Op, OpView, Type, Types, Value, Verdict, bail, counted, ensure};

use super::destinations;
use crate::linalg::ops::{Broadcast, Index, Map, Reduce, Transpose, Yield};
use crate::linalg::structured::{
    Indexing, MEMOIZED_MAPS, Structured, indexed_extents, indexed_shape, loop_extents, maps_attr, payload_type,
};
use crate::shared::lists::{Ints, ints};
use crate::shared::permutations::{is_permutation, permuted, position_mask, without};
use crate::shared::shapes::{may_equal, shape_of};
use crate::shared::verify::spell;

pub(in crate::linalg) fn input_count(ir: &Ir, op: Structured, wanted: usize) -> Verdict {
    ensure!(
        op.inputs(ir).len() == wanted && op.inits(ir).len() == 1,
        "needs {} and 1 output",
        counted(wanted, "input")
    );
    Ok(())
}

/// `first_map` is asked only if the op does not list its loops.
fn loop_count(ir: &Ir, op: Structured, first_map: impl FnOnce() -> Option<AffineMap>) -> Option<usize> {
    match op.property(ir, "iterator_types") {
        Some(iterators) => Some(iterators.as_array()?.len()),
        None => Some(first_map()?.num_dims() as usize),
    }
}

pub(in crate::linalg) fn structured(ir: &Ir, op: Structured) -> Verdict {
    destinations(ir, *op, op.inits(ir))?;
    let types = op.operand_types(ir);
    let has = |test: fn(Type) -> bool| types.iter().any(|&ty| test(ty));
    ensure!(types.is_empty() || has(Type::is_tensor) != has(Type::is_memref), "needs either tensors or memrefs");
    ensure!(!has(|ty| ty.is_shaped() && ty.rank().is_none()), "needs ranked operands");
    let Some(maps) = op.maps(ir).filter(|maps| maps.len() == types.len()) else {
        bail!("needs one indexing map for each of its {}", counted(types.len(), "operand"));
    };
    if let (Some(Indexing::Formula(_)), Some(stated)) = (op.interface(ir), op.attribute(ir, MEMOIZED_MAPS)) {
        ensure!(stated == maps_attr(&maps), "has `{MEMOIZED_MAPS}` that are not its indexing maps");
    }
    let loops = loop_count(ir, op, || maps.first().copied()).unwrap_or(0);
    for (map, &ty) in maps.iter().zip(&types) {
        ensure!(map.num_symbols() == 0, "has the indexing map `{map}`, but may not use symbols");
        ensure!(map.num_dims() as usize == loops, "has {}, which `{map}` does not take", counted(loops, "loop"));
        ensure!(map.results().len() == indexed_shape(ty).len(), "needs one result in `{map}` per dimension of `{ty}`");
    }
    let Some(extents) = loop_extents(&maps, &types) else {
        bail!("has a loop that is no result of an indexing map, so that nothing says how often it runs");
    };
    if !extents.contains(&DYNAMIC) {
        maps.iter().zip(&types).try_for_each(|(&map, &ty)| bounds(map, &extents, ty))?;
    }
    arguments(ir, op)
}

/// Whether a structured op could have operands of these `types`, once they share their static extents.
pub(in crate::linalg) fn accepts_types(ir: &Ir, op: Op, types: &[Type]) -> bool {
    let Some(maps) = op.cast::<Structured>(ir).and_then(|op| op.maps(ir)) else { return false };
    let Some(mut extents) = loop_extents(&maps, types) else { return false };
    let mut is_consistent = true;
    for (dim, extent) in indexed_extents(&maps, types) {
        is_consistent &= may_equal(extents[dim], extent);
        extents[dim] = extents[dim].max(extent);
    }
    // Ops without segment sizes compare whole shapes. The others are checked only if all loops are static.
    if extents.contains(&DYNAMIC) {
        return is_consistent || op.def(ir).operand_segments().is_some();
    }
    is_consistent && maps.iter().zip(types).all(|(&map, &ty)| bounds(map, &extents, ty).is_ok())
}

/// Checks the first and the last element that loops with these `extents` touch in `ty`.
fn bounds(map: AffineMap, extents: &[i64], ty: Type) -> Verdict {
    let first = Ints::from_elem(0, extents.len());
    let last = extents.iter().map(|extent| extent - 1).collect::<Ints>();
    for (dim, (index, &extent)) in
        map.results().iter().zip(indexed_shape(ty)).enumerate().filter(|entry| *entry.1.1 > 0)
    {
        let (Some(first), Some(last)) = (index.evaluate(&first, &[]), index.evaluate(&last, &[])) else {
            bail!("indexes `{ty}` with `{index}`, which has no value");
        };
        let lowest = first.min(last);
        let highest = first.max(last);
        ensure!(
            lowest >= 0 && highest < extent && (index.as_dim().is_none() || highest == extent - 1),
            "has loops that run from {first} to {last} in dimension {dim} of `{ty}`"
        );
    }
    Ok(())
}

fn arguments(ir: &Ir, op: Structured) -> Verdict {
    let Some(body) = op.body(ir) else { bail!("needs a body") };
    let wanted = op.operands(ir).len();
    let found = body.arguments(ir).len();
    ensure!(wanted == found, "needs a body with {}, one per operand, but it has {found}", counted(wanted, "argument"));
    for (index, (operand, argument)) in op.operands(ir).iter().zip(body.arguments(ir)).enumerate() {
        let wanted = payload_type(operand.ty(ir));
        let found = argument.ty(ir);
        ensure!(wanted == found, "needs argument #{index} of its body to be a `{wanted}`, not a `{found}`");
    }
    Ok(())
}

fn owner(ir: &Ir, op: Op) -> Result<Structured, Diagnostic> {
    let owner = op.parent(ir).and_then(|parent| parent.cast(ir));
    owner.ok_or_else(|| Diagnostic::error("must stand directly in a structured op, such as `linalg.generic`"))
}

pub(in crate::linalg) fn exit(ir: &Ir, exit: Yield) -> Verdict {
    let wanted: Types = owner(ir, *exit)?.inits(ir).iter().map(|init| payload_type(init.ty(ir))).collect();
    let found = exit.operand_types(ir);
    ensure!(wanted.len() == found.len(), "needs {}, one per output", counted(wanted.len(), "operand"));
    match wanted.iter().zip(&found).find(|pair| pair.0 != pair.1) {
        Some((wanted, found)) => bail!("gives a `{found}` for an output with elements of type `{wanted}`"),
        None => Ok(()),
    }
}

pub(in crate::linalg) fn index(ir: &Ir, index: Index) -> Verdict {
    let dim = index.dim(ir).as_i64().unwrap_or(0);
    let owner = owner(ir, *index)?;
    let loops = loop_count(ir, owner, || owner.maps(ir)?.first().copied());
    ensure!(loops.is_none_or(|loops| dim < loops as i64), "names loop {dim}, which the op around it does not have");
    Ok(())
}

fn shape_is(ir: &Ir, value: Value, wanted: &[i64]) -> Verdict {
    ensure!(shape_of(ir, value) == wanted, "needs `{}` to have the shape {}", value.ty(ir), spell(wanted));
    Ok(())
}

pub(in crate::linalg) fn map(ir: &Ir, map: Map) -> Verdict {
    map.inputs(ir).iter().try_for_each(|&input| shape_is(ir, input, shape_of(ir, map.init(ir))))?;
    arguments(ir, Structured::wrap(*map))
}

/// Checks that `narrow` is `wide` without some `dimensions`.
fn lacks_dimensions(ir: &Ir, narrow: Value, wide: Value, dimensions: &[i64]) -> Verdict {
    let Some(absent) = position_mask(dimensions, shape_of(ir, wide).len()) else {
        bail!("needs distinct dimensions of `{}`, but has {}", wide.ty(ir), spell(dimensions));
    };
    shape_is(ir, narrow, &without(shape_of(ir, wide), &absent).collect::<Ints>())
}

pub(in crate::linalg) fn reduce(ir: &Ir, reduce: Reduce) -> Verdict {
    let Some(&first) = reduce.inputs(ir).first() else { bail!("needs at least one input") };
    reduce.inputs(ir).iter().try_for_each(|&input| shape_is(ir, input, shape_of(ir, first)))?;
    reduce.inits(ir).iter().try_for_each(|&init| lacks_dimensions(ir, init, first, ints(reduce.dimensions(ir))))?;
    arguments(ir, Structured::wrap(*reduce))
}

pub(in crate::linalg) fn broadcast(ir: &Ir, broadcast: Broadcast) -> Verdict {
    lacks_dimensions(ir, broadcast.input(ir), broadcast.init(ir), ints(broadcast.dimensions(ir)))
}

pub(in crate::linalg) fn transpose(ir: &Ir, transpose: Transpose) -> Verdict {
    let input = transpose.input(ir);
    let order = ints(transpose.permutation(ir));
    ensure!(
        is_permutation(order) && order.len() == shape_of(ir, input).len(),
        "needs a permutation of the dimensions of `{}`, but has {}",
        input.ty(ir),
        spell(order)
    );
    shape_is(ir, transpose.init(ir), &permuted(shape_of(ir, input), order))
}

pub(in crate::linalg) fn fill(ir: &Ir, fill: Structured) -> Verdict {
    input_count(ir, fill, 1)?;
    let value = fill.operand(ir, 0).ty(ir);
    let output = fill.operand(ir, 1).ty(ir);
    ensure!(Some(value) == output.element(), "cannot fill a `{output}` with a `{value}`");
    Ok(())
}
