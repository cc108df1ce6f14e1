//! The rules of `linalg` ops.

use ir_core::{
    AffineExpr, AffineMap, DYNAMIC, Diagnostic, Ir, Op, Type, Types, Value, Verdict, bail, compatible_shapes, counted,
    ensure,
};

use super::attrs::WINOGRAD_SIZES;
use super::ops::{Broadcast, Index, Map, Reduce, Softmax, Transpose, Yield};
use super::structured::{
    Indexing, MEMOIZED_MAPS, Structured, indexed_extents, indexed_shape, loop_extents, maps_attr, payload_type,
};
use crate::shared::mixed::{Ints, ints};
use crate::shared::shapes::{
    extents, is_permutation, may_equal, permuted, position_mask, shape_of, spell, verify_same_element, without,
};
use crate::shared::strides::times;

/// Checks that each output is a buffer, or a tensor that has a result of its type.
fn destinations(ir: &Ir, op: Op, inits: &[Value]) -> Verdict {
    let mut tensors = ir.types_of(inits);
    tensors.retain(|ty| !ty.is_memref());
    ensure!(tensors.iter().all(|ty| ty.is_tensor()), "needs each output to be a tensor or a memref");
    let (wanted, found) = (tensors.len(), op.results(ir).len());
    ensure!(wanted == found, "needs {}, one per tensor output, but has {found}", counted(wanted, "result"));
    match tensors.iter().zip(op.result_types(ir)).find(|&(&init, result)| init != result) {
        Some((init, result)) => bail!("gives `{result}` for an output of type `{init}`"),
        None => Ok(()),
    }
}

pub(super) fn input_count(ir: &Ir, op: Structured, wanted: usize) -> Verdict {
    ensure!(
        op.inputs(ir).len() == wanted && op.inits(ir).len() == 1,
        "needs {} and 1 output",
        counted(wanted, "input")
    );
    Ok(())
}

fn loop_count(ir: &Ir, op: Structured) -> Option<usize> {
    match op.property(ir, "iterator_types") {
        Some(iterators) => Some(iterators.as_array()?.len()),
        None => Some(op.maps(ir)?.first()?.num_dims() as usize),
    }
}

pub(super) fn structured(ir: &Ir, op: Structured) -> Verdict {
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
    let loops = loop_count(ir, op).unwrap_or(0);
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
pub(super) fn accepts_types(ir: &Ir, op: Op, types: &[Type]) -> bool {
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
    let (first, last) = (Ints::from_elem(0, extents.len()), extents.iter().map(|extent| extent - 1).collect::<Ints>());
    for (dim, (index, &extent)) in
        map.results().iter().zip(indexed_shape(ty)).enumerate().filter(|entry| *entry.1.1 > 0)
    {
        let (Some(first), Some(last)) = (index.evaluate(&first, &[]), index.evaluate(&last, &[])) else {
            bail!("indexes `{ty}` with `{index}`, which has no value");
        };
        let (lowest, highest) = (first.min(last), first.max(last));
        ensure!(
            lowest >= 0 && highest < extent && (index.as_dim().is_none() || highest == extent - 1),
            "has loops that run from {first} to {last} in dimension {dim} of `{ty}`"
        );
    }
    Ok(())
}

fn arguments(ir: &Ir, op: Structured) -> Verdict {
    let Some(body) = op.body(ir) else { bail!("needs a body") };
    let (wanted, found) = (op.operands(ir).len(), body.arguments(ir).len());
    ensure!(wanted == found, "needs a body with {}, one per operand, but it has {found}", counted(wanted, "argument"));
    for (index, (operand, argument)) in op.operands(ir).iter().zip(body.arguments(ir)).enumerate() {
        let (wanted, found) = (payload_type(operand.ty(ir)), argument.ty(ir));
        ensure!(wanted == found, "needs argument #{index} of its body to be a `{wanted}`, not a `{found}`");
    }
    Ok(())
}

fn owner(ir: &Ir, op: Op) -> Result<Structured, Diagnostic> {
    let owner = op.parent(ir).and_then(|parent| parent.cast(ir));
    owner.ok_or_else(|| Diagnostic::error("must stand directly in a structured op, such as `linalg.generic`"))
}

pub(super) fn exit(ir: &Ir, exit: Yield) -> Verdict {
    let wanted: Types = owner(ir, *exit)?.inits(ir).iter().map(|init| payload_type(init.ty(ir))).collect();
    let found = exit.operand_types(ir);
    ensure!(wanted.len() == found.len(), "needs {}, one per output", counted(wanted.len(), "operand"));
    match wanted.iter().zip(&found).find(|pair| pair.0 != pair.1) {
        Some((wanted, found)) => bail!("gives a `{found}` for an output with elements of type `{wanted}`"),
        None => Ok(()),
    }
}

pub(super) fn index(ir: &Ir, index: Index) -> Verdict {
    let (dim, loops) = (index.dim(ir).as_i64().unwrap_or(0), loop_count(ir, owner(ir, *index)?));
    ensure!(loops.is_none_or(|loops| dim < loops as i64), "names loop {dim}, which the op around it does not have");
    Ok(())
}

fn shape_is(ir: &Ir, value: Value, wanted: &[i64]) -> Verdict {
    ensure!(shape_of(ir, value) == wanted, "needs `{}` to have the shape {}", value.ty(ir), spell(wanted));
    Ok(())
}

pub(super) fn map(ir: &Ir, map: Map) -> Verdict {
    map.inputs(ir).iter().try_for_each(|&input| shape_is(ir, input, shape_of(ir, map.init(ir))))?;
    arguments(ir, ir_core::OpView::wrap(*map))
}

/// Checks that `narrow` is `wide` without some `dimensions`.
fn lacks_dimensions(ir: &Ir, narrow: Value, wide: Value, dimensions: &[i64]) -> Verdict {
    let Some(absent) = position_mask(dimensions, shape_of(ir, wide).len()) else {
        bail!("needs distinct dimensions of `{}`, but has {}", wide.ty(ir), spell(dimensions));
    };
    shape_is(ir, narrow, &without(shape_of(ir, wide), &absent).collect::<Ints>())
}

pub(super) fn reduce(ir: &Ir, reduce: Reduce) -> Verdict {
    let Some(&first) = reduce.inputs(ir).first() else { bail!("needs at least one input") };
    reduce.inputs(ir).iter().try_for_each(|&input| shape_is(ir, input, shape_of(ir, first)))?;
    reduce.inits(ir).iter().try_for_each(|&init| lacks_dimensions(ir, init, first, ints(reduce.dimensions(ir))))?;
    arguments(ir, ir_core::OpView::wrap(*reduce))
}

pub(super) fn broadcast(ir: &Ir, broadcast: Broadcast) -> Verdict {
    lacks_dimensions(ir, broadcast.input(ir), broadcast.init(ir), ints(broadcast.dimensions(ir)))
}

pub(super) fn transpose(ir: &Ir, transpose: Transpose) -> Verdict {
    let (input, order) = (transpose.input(ir), ints(transpose.permutation(ir)));
    ensure!(
        is_permutation(order) && order.len() == shape_of(ir, input).len(),
        "needs a permutation of the dimensions of `{}`, but has {}",
        input.ty(ir),
        spell(order)
    );
    shape_is(ir, transpose.init(ir), &permuted(shape_of(ir, input), order))
}

pub(super) fn fill(ir: &Ir, fill: Structured) -> Verdict {
    input_count(ir, fill, 1)?;
    let (value, output) = (fill.operand(ir, 0).ty(ir), fill.operand(ir, 1).ty(ir));
    ensure!(Some(value) == output.element(), "cannot fill a `{output}` with a `{value}`");
    Ok(())
}

pub(super) fn contract(ir: &Ir, op: Structured) -> Verdict {
    let Some([left, right, output]) = op.maps(ir).and_then(|maps| <[AffineMap; 3]>::try_from(&maps[..]).ok()) else {
        bail!("needs 3 indexing maps");
    };
    let mut contracts = false;
    for dim in [left, right].iter().flat_map(|map| map.results()).filter(|dim| !output.results().contains(dim)) {
        contracts = left.results().contains(dim) && right.results().contains(dim);
        ensure!(contracts, "has the loop `{dim}`, which indexes one input and nothing else");
    }
    ensure!(contracts, "needs a loop that indexes both inputs but not the output");
    Ok(())
}

/// Checks that given maps only transpose and broadcast the matrices of the usual ones.
pub(super) fn matmul(ir: &Ir, op: Structured) -> Verdict {
    let (Some(Indexing::GivenOr(formula)), Some(given)) = (op.interface(ir), op.maps(ir)) else { return Ok(()) };
    let usual = formula.maps(None, None);
    let is_batched = usual[0].num_dims() == 4;
    let (batch, inner) = (AffineExpr::dim(0), AffineExpr::dim(usual[0].num_dims() - 1));
    for (operand, (given, usual)) in given.iter().zip(&usual).enumerate() {
        let (dims, usual_dims) = (given.results(), usual.results());
        let fits = if operand == 2 {
            !is_batched || dims == usual_dims
        } else if dims.len() < usual_dims.len() {
            let mut rest = usual_dims.iter();
            dims.contains(&inner) && dims.iter().all(|dim| rest.any(|usual| usual == dim))
        } else {
            dims.iter().all(|dim| usual_dims.contains(dim)) && (!is_batched || dims[0] == batch)
        };
        ensure!(fits, "indexes operand #{operand} with `{given}`, which is no transposition or broadcast of `{usual}`");
    }
    Ok(())
}

const PRODUCTS_AND_SUMS: [[&str; 2]; 4] = [
    ["arith.mulf", "arith.addf"],
    ["arith.muli", "arith.addi"],
    ["complex.mul", "complex.add"],
    ["arith.andi", "arith.ori"],
];

/// Whether the body is `out + a * b`, apart from conversions.
fn accumulates_products(ir: &Ir, op: Structured) -> Option<()> {
    let body = op.body(ir)?;
    let (&[a, b, out], &[yielded]) = (body.arguments(ir), body.last_op(ir)?.operands(ir)) else { return None };
    // A step back along a chain within the body is a step up the block, so it ends.
    let unconverted = |mut value: Value| {
        while let Some(producer) = value.op(ir).filter(|op| op.block(ir) == Some(body) && op.has_no_effects(ir))
            && let &[source] = producer.operands(ir)
            && source.op(ir).is_none_or(|earlier| earlier.block(ir) == Some(body) && earlier.is_before(ir, producer))
        {
            value = source;
        }
        value
    };
    let binary = |value: Value| {
        let op = value.op(ir)?;
        Some((op.name(ir).as_str(), <[Value; 2]>::try_from(op.operands(ir)).ok()?.map(unconverted)))
    };
    let (sum, terms) = binary(unconverted(yielded))?;
    let (product, factors) = binary(terms[1 - terms.iter().position(|&term| term == out)?])?;
    (PRODUCTS_AND_SUMS.contains(&[product, sum]) && (factors == [a, b] || factors == [b, a])).then_some(())
}

pub(super) fn contraction(ir: &Ir, op: Structured) -> Verdict {
    if let Some(map) = op.maps(ir).unwrap_or_default().iter().find(|map| !map.is_projected_permutation(false)) {
        bail!("needs the results of `{map}` to be distinct loops");
    }
    ensure!(accumulates_products(ir, op).is_some(), "needs a body that adds the product of its inputs to its output");
    Ok(())
}

pub(super) fn softmax(ir: &Ir, softmax: Softmax) -> Verdict {
    let (input, output) = (softmax.input(ir).ty(ir), softmax.output(ir).ty(ir));
    verify_same_element(input, output)?;
    ensure!(input.has_compatible_shape(output), "needs shapes that agree, unlike `{input}` and `{output}`");
    let dim = softmax.dimension(ir).as_i64().unwrap_or(-1);
    ensure!(
        (0..input.rank().unwrap_or(0) as i64).contains(&dim),
        "names dimension {dim}, which `{input}` does not have"
    );
    destinations(ir, *softmax, &[softmax.output(ir)])
}

/// From the shapes of the input and the output, and the extents of a tile and of the filter, finds
/// the shape that the output should have.
pub(super) type WinogradShape = fn(&[i64], &[i64], i64, i64) -> Option<Ints>;

pub(super) fn winograd_shapes(ir: &Ir, op: Op, types: &[Type], output_shape: WinogradShape) -> Verdict {
    let (input, output) = (types[0], types[1]);
    verify_same_element(input, output)?;
    let (tile, filter) = WINOGRAD_SIZES[op.property_at(ir, 0).and_then(|fmr| fmr.as_i64()).unwrap_or(0) as usize];
    let Some(wanted) = output_shape(extents(input), extents(output), tile, filter) else {
        bail!("has tiles of {tile} and a filter of {filter}, which `{input}` does not fit");
    };
    ensure!(compatible_shapes(&wanted, extents(output)), "needs `{output}` to have the shape {}", spell(&wanted));
    Ok(())
}

pub(super) fn winograd(ir: &Ir, op: Op, output_shape: WinogradShape) -> Verdict {
    winograd_shapes(ir, op, &op.operand_types(ir), output_shape)?;
    destinations(ir, op, op.operand_group(ir, 1))
}

pub(super) fn winograd_filter_shape(input: &[i64], _: &[i64], tile: i64, filter: i64) -> Option<Ints> {
    let widened = |extent| if extent == filter { Some(tile + filter - 1) } else { (extent == 1).then_some(1) };
    (input[1..3] != [1, 1]).then_some(Ints::from_slice(&[widened(input[1])?, widened(input[2])?, input[3], input[0]]))
}

pub(super) fn winograd_input_shape(input: &[i64], output: &[i64], tile: i64, filter: i64) -> Option<Ints> {
    let [(height, rows), (width, columns)] = [0, 1].map(|side| match input[side + 1] {
        DYNAMIC => (tile + filter - 1, DYNAMIC),
        extent if output[side] == 1 => (1, extent),
        extent => (tile + filter - 1, (extent - (filter - 1)) / tile),
    });
    Some(Ints::from_slice(&[height, width, rows, columns, input[0], input[3]]))
}

pub(super) fn winograd_output_shape(input: &[i64], _: &[i64], tile: i64, filter: i64) -> Option<Ints> {
    let [height, width] = [0, 1].map(|side| match (input[side], input[side + 2]) {
        (DYNAMIC, _) | (_, DYNAMIC) => Some(DYNAMIC),
        (1, count) => Some(count),
        (extent, count) => (extent == tile + filter - 1).then(|| times(tile, count)),
    });
    Some(Ints::from_slice(&[input[4], height?, width?, input[5]]))
}
