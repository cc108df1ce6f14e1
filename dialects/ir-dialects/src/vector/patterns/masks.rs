//! Patterns on masks, and on the ops that rearrange them.

use ir_core::{Attr, DYNAMIC, InsertPoint, Ir, Op, Rewriter, Value, Values};

use crate::arith::build::{self, BinaryOp};
use crate::arith::ops::MulI;
use crate::shared::edits::{has_result_of, replace};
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
    let lhs = product.lhs(ir);
    let rhs = product.rhs(ir);
    if is_vscale(lhs) { rhs.constant_int(ir) } else { lhs.constant_int(ir).filter(|_| is_vscale(rhs)) }
}

/// `create_mask %c3` becomes `constant_mask [3]`, with each bound clamped to its extent. A scalable dimension must
/// be empty, or be covered by a multiple of `vscale`.
pub(in crate::vector) fn known_mask_bounds(rw: &mut Rewriter<'_>, op: CreateMask) -> Option<()> {
    let dims = dims(op.result_type(rw, 0)).into_iter().chain([Dim::UNIT]);
    let size = |(&bound, dim): (&Value, Dim)| match bound.constant_int(rw) {
        Some(bound) => (!dim.is_scalable || bound < 0).then(|| bound.clamp(0, dim.extent)),
        None => (vscale_multiple(rw, bound)? >= dim.extent).then_some(dim.extent),
    };
    let sizes = op.bounds(rw).iter().zip(dims).map(size).collect::<Option<_>>()?;
    as_constant_mask(rw, *op, sizes)
}

/// `extract (create_mask %a, %b)[p]` becomes `create_mask %b` if `p` is known to be below `%a`, and `dense<false>`
/// if it is known not to be.
pub(in crate::vector) fn extract_from_mask(rw: &mut Rewriter<'_>, op: Extract) -> Option<()> {
    let mask = op.source(rw);
    let ty = op.result_type(rw, 0);
    let position = stored_position(rw, *op);
    let bounds = created_bounds(rw, mask).filter(|_| ty.is_vector())?;
    let is_inside = |((&entry, bound), dim): ((&i64, &Value), Dim)| match bound.constant_int(rw)? {
        bound if entry == DYNAMIC => (!dim.is_scalable && bound >= dim.extent).then_some(true),
        bound => Some(entry < bound),
    };
    let inside: Vec<Option<bool>> = position.iter().zip(&bounds).zip(dims(mask.ty(rw))).map(is_inside).collect();
    if inside.contains(&Some(false)) || uniform_mask(rw, mask) == Some(false) {
        return replace(rw, op, build::constant(uniform_bools(ty, false)?, op.location(rw)));
    }
    if inside.contains(&None) || position.len() + rank(ty) != bounds.len() {
        return None;
    }
    as_create_mask(rw, *op, bounds[position.len()..].into())
}

/// `extract_strided_slice (create_mask %n)` at offset 2 becomes `create_mask (max(%n, 0) - 2)`, and likewise for
/// `constant_mask`. A mask clamps its bounds, so any difference will do that does not wrap, as that of a bound near
/// the least index would.
pub(in crate::vector) fn slice_of_mask(rw: &mut Rewriter<'_>, op: ExtractSlice) -> Option<()> {
    let mask = op.source(rw);
    let offsets = numbers(op.offsets(rw));
    let location = op.location(rw);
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
        if offset != 0 {
            let zero = rw.value(build::index(0, location));
            *bound = rw.value(build::binary(BinaryOp::MaxSI, *bound, zero, location));
        }
        let offset = rw.value(build::index(offset, location));
        *bound = rw.value(build::binary(BinaryOp::SubI, *bound, offset, location));
    }
    as_create_mask(rw, *op, bounds)
}

/// `transpose (create_mask %a, %b)` becomes `create_mask %b, %a`, and likewise for `constant_mask`. A box at the
/// origin stays one.
pub(in crate::vector) fn transpose_of_mask(rw: &mut Rewriter<'_>, op: Transpose) -> Option<()> {
    let mask = op.source(rw);
    let permutation = ints(op.permutation(rw));
    let keeps_scalability = permuted(&dims(mask.ty(rw)), permutation)[..] == dims(op.result_type(rw, 0))[..];
    if !keeps_scalability || permutation.is_empty() {
        return None;
    }
    match constant_sizes(rw, mask) {
        Some(sizes) => as_constant_mask(rw, *op, permuted(sizes, permutation)),
        None => as_create_mask(rw, *op, permuted(&created_bounds(rw, mask)?, permutation)[..].into()),
    }
}

/// `shape_cast (create_mask %n, %c1)` that drops trailing units becomes `create_mask %n`, and likewise for
/// `constant_mask`. Each dropped unit must be set.
pub(in crate::vector) fn trim_mask(rw: &mut Rewriter<'_>, op: ShapeCast) -> Option<()> {
    let mask = op.source(rw);
    let from = dims(mask.ty(rw));
    let to = dims(op.result_type(rw, 0));
    let kept = from.iter().rposition(|&dim| dim != Dim::UNIT).map_or(1, |last| last + 1);
    if from.get(..kept)? != &to[..] {
        return None;
    }
    if let Some(sizes) = constant_sizes(rw, mask) {
        if !sizes[kept..].iter().all(|&size| size == 1) {
            return None;
        }
        return as_constant_mask(rw, *op, sizes[..kept].into());
    }
    let bounds = created_bounds(rw, mask)?;
    if !bounds[kept..].iter().all(|bound| bound.constant_int(rw) == Some(1)) {
        return None;
    }
    as_create_mask(rw, *op, bounds[..kept].into())
}

/// `mask %m { op }` becomes `op`, if every lane is known to be set. Around no op it becomes what it yields, or a
/// `select` between that and the pass-through value.
pub(in crate::vector) fn needless_mask(rw: &mut Rewriter<'_>, op: Mask) -> Option<()> {
    let mask = op.mask(rw);
    let exit = op.body(rw).ops(rw).last()?;
    let values: Values = exit.operands(rw).into();
    if has_result_of(rw, *op, &values) {
        return None;
    }
    match (exit.previous(rw), op.passthru(rw)) {
        (Some(masked), _) => uniform_mask(rw, mask)?.then(|| rw.move_op(masked, InsertPoint::Before(*op)))?,
        (None, None) => {}
        (None, Some(passthru)) => {
            if dims(passthru.ty(rw)) != dims(mask.ty(rw)) {
                return None;
            }
            return replace(rw, op, build::select(mask, values[0], passthru, op.location(rw)));
        }
    }
    rw.replace(op, &values);
    Some(())
}
