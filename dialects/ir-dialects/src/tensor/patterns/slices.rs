//! Patterns for taking and replacing parts of tensors.

use ir_core::{DYNAMIC, InsertPoint, Op, OpState, Rewriter, Type, Value};

use crate::shared::lists::Ints;
use crate::shared::mixed::learn_extents;
use crate::shared::permutations::without;
use crate::shared::shapes::{extents, match_extents, may_equal, rank_reduction, shape_of};
use crate::shared::slice::Slice;
use crate::tensor::casts::CASTS;
use crate::tensor::ops::{ExtractSlice, ParallelInsertSlice};

/// The lists of `op` with constants written in, and the type that its `part` of `whole` then has.
fn with_constants(rw: &Rewriter<'_>, op: Op, whole: Value, part: Type) -> Option<(Slice, Type)> {
    if !has_constants(rw, op) {
        return None;
    }
    let mut slice = Slice::of(rw, op);
    let dropped = slice.dropped_dims(extents(part));
    if !slice.fold_constants(rw) || slice.first_out_of_bounds(shape_of(rw, whole)).is_some() {
        return None;
    }
    let ty = part.with_shape(&without(&slice.shape(), &dropped).collect::<Ints>());
    Some((slice, ty))
}

fn has_constants(rw: &Rewriter<'_>, op: Op) -> bool {
    op.operands(rw).iter().any(|operand| operand.constant_int(rw).is_some())
}

fn replace_extract(rw: &mut Rewriter<'_>, extract: ExtractSlice, source: Value, slice: &Slice, ty: Type) -> Option<()> {
    CASTS.replace_with(rw, *extract, slice.add_to(ExtractSlice::at(extract.location(rw)).operand(source)).result(ty))
}

/// `extract_slice %t[%c0] [%c4] [%c1]` becomes `cast(extract_slice %t[0] [4] [1])`, without the same dimensions as
/// before, unless the numbers would not verify.
pub(in crate::tensor) fn extract_constants(rw: &mut Rewriter<'_>, extract: ExtractSlice) -> Option<()> {
    let (slice, ty) = with_constants(rw, *extract, extract.source(rw), extract.result_type(rw, 0))?;
    replace_extract(rw, extract, extract.source(rw), &slice, ty)
}

/// `extract_slice(cast %t)` becomes `extract_slice %t`, if the cast only forgets and the slice fits the type of
/// `%t`.
pub(in crate::tensor) fn extract_of_cast(rw: &mut Rewriter<'_>, extract: ExtractSlice) -> Option<()> {
    let source = CASTS.sharper(rw, extract.source(rw)).filter(|_| !has_constants(rw, *extract))?;
    let slice = Slice::of(rw, *extract);
    if slice.first_out_of_bounds(shape_of(rw, source)).is_some() {
        return None;
    }
    replace_extract(rw, extract, source, &slice, extract.result_type(rw, 0))
}

/// The source of an insertion as a `ty`. A cast may not stand among parallel insertions.
fn source_as(rw: &mut Rewriter<'_>, insert: Op, ty: Type) -> Option<Value> {
    let next = if insert.is::<ParallelInsertSlice>(rw) { insert.parent(rw)? } else { insert };
    let source = insert.operand(rw, 0);
    if next != insert && next.regions(rw).iter().any(|region| region.defines(rw, source)) {
        return None;
    }
    Some(rw.at(InsertPoint::Before(next), |rw| CASTS.to(rw, source, ty, insert.location(rw))))
}

fn replace_insert(rw: &mut Rewriter<'_>, insert: Op, source: Value, dest: Value, slice: &Slice) -> Option<()> {
    let state = slice.add_to(OpState::new(insert.name(rw), insert.location(rw)).operand(source).operand(dest));
    if insert.is::<ParallelInsertSlice>(rw) {
        rw.replace_with(insert, state);
        return Some(());
    }
    CASTS.replace_with(rw, insert, state)
}

/// `insert_slice %s into %t[%c0] [%c4] [%c1]` becomes `insert_slice (cast %s) into %t[0] [4] [1]`. The op demands
/// that extent of `%s`, and the cast stands right before it.
pub(in crate::tensor) fn insert_constants(rw: &mut Rewriter<'_>, insert: Op) -> Option<()> {
    let dest = insert.operand(rw, 1);
    let (slice, ty) = with_constants(rw, insert, dest, insert.operand(rw, 0).ty(rw))?;
    let source = source_as(rw, insert, ty)?;
    replace_insert(rw, insert, source, dest, &slice)
}

/// `insert_slice (cast %s) into (cast %t)` becomes `cast(insert_slice %s into %t)`, if the casts only forget. The
/// sizes are the extents of `%s`, so they may learn them; the slice must still fit.
pub(in crate::tensor) fn insert_of_casts(rw: &mut Rewriter<'_>, insert: Op) -> Option<()> {
    let given = [0, 1].map(|index| insert.operand(rw, index));
    let [source, dest] = given.map(|value| CASTS.sharper(rw, value).unwrap_or(value));
    if [source, dest] == given || has_constants(rw, insert) {
        return None;
    }
    let mut slice = Slice::of(rw, insert);
    let shape = shape_of(rw, source);
    let dropped =
        match_extents(&slice.shape(), shape, |size, extent| size == extent || size != 1 && may_equal(size, extent))?;
    // As in MLIR, the sizes learn only the extents before the first that is dynamic.
    let kept = slice.sizes.iter_mut().zip(dropped).filter(|entry| !entry.1).map(|entry| entry.0);
    learn_extents(kept, shape.split(|&extent| extent == DYNAMIC).next()?);
    rank_reduction(&slice.shape(), shape).filter(|_| slice.first_out_of_bounds(shape_of(rw, dest)).is_none())?;
    replace_insert(rw, insert, source, dest, &slice)
}
