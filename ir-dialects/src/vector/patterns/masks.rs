//! Patterns on masks, and on the ops that rearrange them.

use ir_core::{Attr, DYNAMIC, InsertPoint, Ir, Op, Rewriter, Value, Values};

use crate::arith::build::{self, BinaryOp};
use crate::arith::ops::MulI;
use crate::shared::edits::replace;
use crate::shared::lists::{Ints, ints, numbers};
use crate::shared::permutations::permuted;
use crate::shared::shapes::extents;
use crate::vector::dims::{Dim, dims, rank};
use crate::vector::masks::uniform_mask;
use crate::vector::ops::{ConstantMask, CreateMask, Extract, ExtractSlice, Mask, ShapeCast, Transpose, VScale};
use crate::vector::sources::{stored_position, uniform_bools};

/// Replaces `op` by a `vector.constant_mask`. One empty side makes the whole box empty.
fn as_constant_mask(rw: &mut Rewriter<'_>, op: Op, mut sizes: Ints) -> Option<()> {
    if sizes.contains(&0) {
        sizes.fill(0);
    }
    let state = ConstantMask::at(op.location(rw)).with("mask_dim_sizes", Attr::i64_array(&sizes));
    replace(rw, op, state.result(op.result_type(rw, 0)))
}

fn as_create_mask(rw: &mut Rewriter<'_>, op: Op, bounds: Values) -> Option<()> {
    let state = CreateMask::at(op.location(rw)).operands(&bounds).result(op.result_type(rw, 0));
    replace(rw, op, state)
}

fn constant_sizes(ir: &Ir, mask: Value) -> Option<&'static [i64]> {
    Some(ints(mask.producer::<ConstantMask>(ir)?.mask_dim_sizes(ir)))
}

fn created_bounds(ir: &Ir, mask: Value) -> Option<Values> {
    Some(mask.producer::<CreateMask>(ir)?.bounds(ir).into())
}

/// The constant that `value` is `vector.vscale` times.
fn vscale_multiple(ir: &Ir, value: Value) -> Option<i64> {
    let is_vscale = |value: Value| value.producer::<VScale>(ir).is_some();
    if is_vscale(value) {
        return Some(1);
    }
    let product: MulI = value.producer(ir)?;
    let (lhs, rhs) = (product.lhs(ir), product.rhs(ir));
    if is_vscale(lhs) { rhs.constant_int(ir) } else { lhs.constant_int(ir).filter(|_| is_vscale(rhs)) }
}

pub(in crate::vector) fn known_mask_bounds(rw: &mut Rewriter<'_>, op: CreateMask) -> Option<()> {
    let dims = dims(op.result_type(rw, 0)).into_iter().chain([Dim::UNIT]);
    let size = |(&bound, dim): (&Value, Dim)| match bound.constant_int(rw) {
        Some(bound) => (!dim.is_scalable || bound < 0).then(|| bound.clamp(0, dim.extent)),
        None => (vscale_multiple(rw, bound)? >= dim.extent).then_some(dim.extent),
    };
    let sizes = op.bounds(rw).iter().zip(dims).map(size).collect::<Option<_>>()?;
    as_constant_mask(rw, *op, sizes)
}

/// A part of a mask is all false, or a mask with the remaining bounds.
pub(in crate::vector) fn extract_from_mask(rw: &mut Rewriter<'_>, op: Extract) -> Option<()> {
    let (mask, ty, position) = (op.source(rw), op.result_type(rw, 0), stored_position(rw, *op));
    let bounds = created_bounds(rw, mask).filter(|_| ty.is_vector())?;
    let is_inside = |((&entry, bound), dim): ((&i64, &Value), Dim)| match bound.constant_int(rw)? {
        bound if entry == DYNAMIC => (!dim.is_scalable && bound >= dim.extent).then_some(true),
        bound => Some(entry < bound),
    };
    let inside: Vec<Option<bool>> = position.iter().zip(&bounds).zip(dims(mask.ty(rw))).map(is_inside).collect();
    if inside.contains(&Some(false)) || uniform_mask(rw, mask) == Some(false) {
        return replace(rw, op, build::constant(uniform_bools(ty, false)?, op.location(rw)));
    }
    (!inside.contains(&None) && position.len() + rank(ty) == bounds.len()).then_some(())?;
    as_create_mask(rw, *op, bounds[position.len()..].into())
}

pub(in crate::vector) fn slice_of_mask(rw: &mut Rewriter<'_>, op: ExtractSlice) -> Option<()> {
    let (mask, offsets, location) = (op.source(rw), numbers(op.offsets(rw)), op.location(rw));
    if let Some(sizes) = constant_sizes(rw, mask) {
        let sides = sizes.iter().zip(offsets.iter().chain(std::iter::repeat(&0))).zip(extents(op.result_type(rw, 0)));
        return as_constant_mask(
            rw,
            *op,
            sides.map(|((size, offset), &extent)| (size - offset).clamp(0, extent)).collect(),
        );
    }
    let mut bounds = created_bounds(rw, mask)?;
    for (bound, &offset) in bounds.iter_mut().zip(&offsets) {
        let offset = rw.value(build::index(offset, location));
        *bound = rw.value(build::binary(BinaryOp::SubI, *bound, offset, location));
    }
    as_create_mask(rw, *op, bounds)
}

pub(in crate::vector) fn transpose_of_mask(rw: &mut Rewriter<'_>, op: Transpose) -> Option<()> {
    let (mask, permutation) = (op.source(rw), ints(op.permutation(rw)));
    let keeps_scalability = permuted(&dims(mask.ty(rw)), permutation)[..] == dims(op.result_type(rw, 0))[..];
    (keeps_scalability && !permutation.is_empty()).then_some(())?;
    match constant_sizes(rw, mask) {
        Some(sizes) => as_constant_mask(rw, *op, permuted(sizes, permutation)),
        None => as_create_mask(rw, *op, permuted(&created_bounds(rw, mask)?, permutation)[..].into()),
    }
}

/// A shape cast that drops the trailing units of a mask, all of them set, is a mask of lower rank.
pub(in crate::vector) fn trim_mask(rw: &mut Rewriter<'_>, op: ShapeCast) -> Option<()> {
    let mask = op.source(rw);
    let (from, to) = (dims(mask.ty(rw)), dims(op.result_type(rw, 0)));
    let kept = from.iter().rposition(|&dim| dim != Dim::UNIT).map_or(1, |last| last + 1);
    (from.get(..kept)? == &to[..]).then_some(())?;
    if let Some(sizes) = constant_sizes(rw, mask) {
        sizes[kept..].iter().all(|&size| size == 1).then_some(())?;
        return as_constant_mask(rw, *op, sizes[..kept].into());
    }
    let bounds = created_bounds(rw, mask)?;
    bounds[kept..].iter().all(|bound| bound.constant_int(rw) == Some(1)).then_some(())?;
    as_create_mask(rw, *op, bounds[..kept].into())
}

/// A `vector.mask` around nothing, or with every lane set, need not be there.
pub(in crate::vector) fn needless_mask(rw: &mut Rewriter<'_>, op: Mask) -> Option<()> {
    let (mask, exit) = (op.mask(rw), op.body(rw).ops(rw).last()?);
    let values: Values = exit.operands(rw).into();
    values.iter().all(|value| value.op(rw) != Some(*op)).then_some(())?;
    match (exit.previous(rw), op.passthru(rw)) {
        (Some(masked), _) => uniform_mask(rw, mask)?.then(|| rw.move_op(masked, InsertPoint::Before(*op)))?,
        (None, None) => {}
        (None, Some(passthru)) => {
            (dims(passthru.ty(rw)) == dims(mask.ty(rw))).then_some(())?;
            return replace(rw, op, build::select(mask, values[0], passthru, op.location(rw)));
        }
    }
    rw.replace(op, &values);
    Some(())
}
