//! Dynamic forms whose shapes or positions are known, and so become the static ones.

use ir_core::{Attr, Ir, Op, OpState, Rewriter, Type, Value};

use super::slices::Ranges;
use crate::shared::constants::{constant_integer, constant_integers};
use crate::shared::dims::{Numbers, number, numbers};
use crate::shared::rewriting::{Rules, forward, rebuild, replace_by, replace_by_splat, source, static_shape};
use crate::shared::tensor::types_fit;
use crate::stablehlo::dimension_numbers::IndexingDims;
use crate::stablehlo::ops::*;
use crate::stablehlo::syntax::convolution::padding_attr;

pub(super) fn add(rules: &mut Rules) {
    rules.add(DynamicIota::NAME, "static-iota", static_iota);
    rules.add(DynamicReshape::NAME, "static-reshape", static_reshape);
    rules.add(DynamicReshape::NAME, "reshape-of-reshape", reshape_of_reshape);
    rules.add(DynamicBroadcastInDim::NAME, "static-broadcast", static_broadcast);
    rules.add(DynamicBroadcastInDim::NAME, "broadcast-to-own-shape", broadcast_to_own_shape);
    rules.add(DynamicBroadcastInDim::NAME, "broadcast-of-broadcast", broadcast_of_broadcast);
    rules.add(DynamicPad::NAME, "static-pad", static_pad);
    rules.add(DynamicGather::NAME, "static-gather", static_gather);
    rules.add(DynamicConv::NAME, "static-convolution", static_convolution);
    rules.add(RealDynamicSlice::NAME, "static-slice", static_real_slice);
    rules.add(DynamicSlice::NAME, "static-slice", static_slice);
    rules.add(Gather::NAME, "gather-of-one-slice", gather_of_one_slice);
    rules.add(GetDimensionSize::NAME, "static-dimension-size", static_dimension_size);
    rules.add(SetDimensionSize::NAME, "full-dimension-size", full_dimension_size);
}

/// The static type of the result of `op`: its own, or what the constant `shape` says.
fn static_result(ir: &Ir, op: Op, shape: Value) -> Option<Type> {
    let ty = op.result_type(ir, 0);
    if ty.has_static_shape() {
        return Some(ty);
    }
    let sizes = constant_integers(ir, shape).filter(|sizes| sizes.iter().all(|&size| size >= 0))?;
    Some(Type::tensor(&sizes, ty.element()?))
}

/// Replaces `op` by `new` if that is valid. Constants that have been folded since the verifier ran may not be.
fn replace_if_valid(rw: &mut Rewriter<'_>, op: Op, new: OpState) -> Option<()> {
    let stated = op.result_type(rw, 0);
    let inferred = new.name.def().infer_result_types(rw, &new)?.ok()?.first()?.with_element(stated.element()?);
    if !types_fit(inferred, stated) {
        return None;
    }
    let tells_more = inferred.has_static_shape() && !stated.has_static_shape();
    replace_by(rw, op, if tells_more { inferred } else { stated }, new)
}

/// `dynamic_iota(shape)` becomes `iota`, if the shape is known.
fn static_iota(rw: &mut Rewriter<'_>, op: DynamicIota) -> Option<()> {
    let ty = static_result(rw, *op, op.output_shape(rw)).filter(|ty| ty.element() != Some(Type::I1))?;
    replace_by(rw, op, ty, Iota::build().iota_dimension(op.iota_dimension(rw)).at(op.location(rw)))
}

/// `dynamic_reshape(x, shape)` becomes `reshape(x)`, if the shape is known.
fn static_reshape(rw: &mut Rewriter<'_>, op: DynamicReshape) -> Option<()> {
    let ty = static_result(rw, *op, op.output_shape(rw))?;
    let operand = op.operand(rw);
    if operand.ty(rw).has_static_shape() && operand.ty(rw).element_count() != ty.element_count() {
        return None;
    }
    replace_by(rw, op, ty, Reshape::build(operand).at(op.location(rw)))
}

/// `dynamic_reshape(dynamic_reshape(x, a), b)` becomes `dynamic_reshape(x, b)`: the elements keep their order.
fn reshape_of_reshape(rw: &mut Rewriter<'_>, outer: DynamicReshape) -> Option<()> {
    let original = source::<DynamicReshape>(rw, outer.operand(rw))?.operand(rw);
    rebuild(rw, outer, DynamicReshape::build(original, outer.output_shape(rw)).at(outer.location(rw)))
}

/// `dynamic_broadcast_in_dim(x, shape)` becomes `broadcast_in_dim(x)`, if both shapes are known.
fn static_broadcast(rw: &mut Rewriter<'_>, op: DynamicBroadcastInDim) -> Option<()> {
    let ty = static_result(rw, *op, op.output_dimensions(rw))?;
    let dims = op.broadcast_dimensions(rw);
    let after = ty.shape()?;
    let mut pairs = static_shape(rw, op.operand(rw))?.iter().zip(numbers(dims));
    if !pairs.all(|(&size, &dim)| size == 1 || after.get(dim as usize) == Some(&size)) {
        return None;
    }
    replace_by(rw, op, ty, BroadcastInDim::build(op.operand(rw)).broadcast_dimensions(dims).at(op.location(rw)))
}

/// `dynamic_broadcast_in_dim(broadcast(x, p), shape, q)` becomes `dynamic_broadcast_in_dim(x, shape, q[p])`, for
/// either kind of inner broadcast. The hints of both are dropped, as they speak of other operands.
fn broadcast_of_broadcast(rw: &mut Rewriter<'_>, outer: DynamicBroadcastInDim) -> Option<()> {
    let inner: Op = source(rw, outer.operand(rw))?;
    if !inner.is::<DynamicBroadcastInDim>(rw) && !inner.is::<BroadcastInDim>(rw) {
        return None;
    }
    let first = numbers(inner.property(rw, "broadcast_dimensions")?);
    let second = numbers(outer.broadcast_dimensions(rw));
    let both: Numbers = first.iter().map(|&dim| second[dim as usize]).collect();
    let new = DynamicBroadcastInDim::build(*inner.operands(rw).first()?, outer.output_dimensions(rw));
    rebuild(rw, outer, new.broadcast_dimensions(Attr::i64_array(&both)).at(outer.location(rw)))
}

/// `dynamic_broadcast_in_dim(x, shape)` that moves no dimension becomes `x`, if it says that none expands, or if `x`
/// was just reshaped to that shape.
fn broadcast_to_own_shape(rw: &mut Rewriter<'_>, op: DynamicBroadcastInDim) -> Option<()> {
    let operand = op.operand(rw);
    let dims = numbers(op.broadcast_dimensions(rw));
    let none_expands = op.known_nonexpanding_dimensions(rw).is_some_and(|known| numbers(known).len() == dims.len());
    let reshaped_to = source::<DynamicReshape>(rw, operand).map(|reshape| reshape.output_shape(rw));
    if !dims.is_sorted() || !(none_expands || reshaped_to == Some(op.output_dimensions(rw))) {
        return None;
    }
    forward(rw, op, &[operand])
}

fn constant_array(ir: &Ir, value: Value) -> Option<Attr> {
    Some(Attr::i64_array(&constant_integers(ir, value)?))
}

/// `dynamic_pad` by constants becomes `pad`.
fn static_pad(rw: &mut Rewriter<'_>, op: DynamicPad) -> Option<()> {
    let new = Pad::build(op.operand(rw), op.padding_value(rw))
        .edge_padding_low(constant_array(rw, op.edge_padding_low(rw))?)
        .edge_padding_high(constant_array(rw, op.edge_padding_high(rw))?)
        .interior_padding(constant_array(rw, op.interior_padding(rw))?)
        .at(op.location(rw));
    replace_if_valid(rw, *op, new)
}

/// `dynamic_gather` of constant sizes becomes `gather`.
fn static_gather(rw: &mut Rewriter<'_>, op: DynamicGather) -> Option<()> {
    let new = Gather::build(op.operand(rw), op.start_indices(rw))
        .dimension_numbers(op.dimension_numbers(rw))
        .slice_sizes(constant_array(rw, op.slice_sizes(rw))?)
        .indices_are_sorted(op.indices_are_sorted(rw))
        .at(op.location(rw));
    replace_if_valid(rw, *op, new)
}

/// `dynamic_conv` with a constant padding becomes `convolution`, which has all its other properties.
fn static_convolution(rw: &mut Rewriter<'_>, op: DynamicConv) -> Option<()> {
    let padding = padding_attr(&constant_integers(rw, op.padding(rw))?);
    let properties: Vec<_> = op.properties(rw).collect();
    let new = Convolution::build(op.lhs(rw), op.rhs(rw)).padding(padding).at(op.location(rw)).with_all(&properties);
    replace_if_valid(rw, *op, new)
}

/// `real_dynamic_slice` between constants becomes `slice`.
fn static_real_slice(rw: &mut Rewriter<'_>, op: RealDynamicSlice) -> Option<()> {
    let ranges = Ranges {
        starts: constant_integers(rw, op.start_indices(rw))?,
        limits: constant_integers(rw, op.limit_indices(rw))?,
        strides: constant_integers(rw, op.strides(rw))?,
    };
    replace_if_valid(rw, *op, ranges.slice(op.operand(rw), op.location(rw)))
}

/// The box of `sizes` in `shape`, at the starts that `start_of` gives for each dimension, clamped so that it fits.
fn clamped(shape: &[i64], sizes: &[i64], start_of: impl Fn(usize) -> Option<i64>) -> Option<Ranges> {
    let start = |dim: usize| match shape[dim] - sizes[dim] {
        ..0 => None,
        0 => Some(0),
        room => Some(start_of(dim)?.clamp(0, room)),
    };
    let starts: Numbers = (0..shape.len()).map(start).collect::<Option<_>>()?;
    let limits = starts.iter().zip(sizes).map(|(start, size)| start + size).collect();
    Some(Ranges { starts, limits, strides: Numbers::from_elem(1, shape.len()) })
}

/// `dynamic_slice` at constants becomes `slice`. The start of a dimension that is taken whole does not matter.
pub(crate) fn static_slice(rw: &mut Rewriter<'_>, op: DynamicSlice) -> Option<()> {
    let shape = static_shape(rw, op.operand(rw))?;
    let ranges = clamped(shape, numbers(op.slice_sizes(rw)), |dim| constant_integer(rw, op.start_indices(rw)[dim]))?;
    rebuild(rw, op, ranges.slice(op.operand(rw), op.location(rw)))
}

/// A `gather` at one constant index vector becomes a `slice`, and a `reshape` that drops and adds dimensions of size 1.
pub(crate) fn gather_of_one_slice(rw: &mut Rewriter<'_>, op: Gather) -> Option<()> {
    let dims = IndexingDims::of(op.dimension_numbers(rw))?;
    let sizes = numbers(op.slice_sizes(rw));
    let shape = static_shape(rw, op.operand(rw))?;
    let ty = Type::tensor(sizes, op.operand(rw).ty(rw).element()?);
    let is_one_slice = op.start_indices(rw).ty(rw).element_count()? == dims.index_map.dims.len() as i64
        && op.result(rw).ty(rw).element_count()? == ty.element_count()?
        && dims.operand_batching.dims.is_empty();
    if !is_one_slice {
        return None;
    }
    let mut starts = Numbers::from_elem(0, shape.len());
    for (&dim, start) in dims.index_map.dims.iter().zip(constant_integers(rw, op.start_indices(rw))?) {
        starts[dim as usize] = start;
    }
    let location = op.location(rw);
    let slice = clamped(shape, sizes, |dim| Some(starts[dim]))?.slice(op.operand(rw), location);
    let slice = rw.value(slice.result(ty));
    rebuild(rw, op, Reshape::build(slice).at(location))
}

/// `get_dimension_size` of a static dimension becomes a constant, if an `i32` holds it.
pub(crate) fn static_dimension_size(rw: &mut Rewriter<'_>, op: GetDimensionSize) -> Option<()> {
    let size = op.operand(rw).ty(rw).shape()?[number(op.dimension(rw)) as usize];
    replace_by_splat(rw, op, Attr::int(Type::I32, i32::try_from(size).ok()?.into()))
}

/// `set_dimension_size(x, n)` becomes `x` if that dimension has the static size `n`.
fn full_dimension_size(rw: &mut Rewriter<'_>, op: SetDimensionSize) -> Option<()> {
    let operand = op.operand(rw);
    if operand.ty(rw).shape()?[number(op.dimension(rw)) as usize] != constant_integer(rw, op.size(rw))? {
        return None;
    }
    forward(rw, op, &[operand])
}
