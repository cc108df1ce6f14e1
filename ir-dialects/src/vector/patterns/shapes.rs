//! Patterns on broadcasts, shape casts, transposes and shuffles.

use ir_core::{Attr, Rewriter, Type, Values};

use super::{as_broadcast, as_shape_cast};
use crate::shared::edits::replace;
use crate::shared::lists::ints;
use crate::shared::permutations::{inverted, permuted};
use crate::shared::shapes::{element_number, element_position, extents};
use crate::vector::dims::{Dim, dims, is_broadcastable, keeps_order, rank, same_volume, volume};
use crate::vector::ops::{Broadcast, FromElements, Interleave, ShapeCast, Shuffle, Transpose};
use crate::vector::sources::splat_source;

pub(in crate::vector) fn broadcast_of_broadcast(rw: &mut Rewriter<'_>, op: Broadcast) -> Option<()> {
    let inner: Broadcast = op.source(rw).producer(rw)?;
    as_broadcast(rw, *op, inner.source(rw))
}

/// One of the two ops may be able to do the work of both.
pub(in crate::vector) fn shape_cast_of_broadcast(rw: &mut Rewriter<'_>, op: ShapeCast) -> Option<()> {
    let source = op.source(rw).producer::<Broadcast>(rw)?.source(rw);
    let (from, middle, to) = (source.ty(rw), op.source(rw).ty(rw), op.result_type(rw, 0));
    if from.is_vector() && same_volume(from, to) {
        return as_shape_cast(rw, *op, source);
    }
    // Each dimension of the source must change as often in row-major order as it did.
    let period = |ty: Type, from_end: usize| volume(&dims(ty)[rank(ty) - from_end..]);
    let keeps_period =
        |(from_end, &dim): (usize, &Dim)| dim == Dim::UNIT || period(middle, from_end) == period(to, from_end);
    (is_broadcastable(from, to) && dims(from).iter().rev().enumerate().all(keeps_period)).then_some(())?;
    as_broadcast(rw, *op, source)
}

pub(in crate::vector) fn transpose_of_shape_cast(rw: &mut Rewriter<'_>, op: Transpose) -> Option<()> {
    let cast: ShapeCast = op.source(rw).producer(rw)?;
    keeps_order(cast.result_type(rw, 0), ints(op.permutation(rw))).then_some(())?;
    as_shape_cast(rw, *op, cast.source(rw))
}

pub(in crate::vector) fn transpose_of_transpose(rw: &mut Rewriter<'_>, op: Transpose) -> Option<()> {
    let inner = op.source(rw).producer::<Transpose>(rw)?;
    let source = Some(inner.source(rw)).filter(|&source| source != op.result(rw) && source != op.source(rw))?;
    let both = permuted(ints(inner.permutation(rw)), ints(op.permutation(rw)));
    let state = Transpose::at(op.location(rw)).operand(source).result(op.result_type(rw, 0));
    replace(rw, op, state.with("permutation", Attr::i64_array(&both)))
}

pub(in crate::vector) fn transpose_of_elements(rw: &mut Rewriter<'_>, op: Transpose) -> Option<()> {
    let (source, ty) = (op.source(rw), op.result_type(rw, 0));
    let elements = source.producer::<FromElements>(rw).filter(|_| !ty.is_scalable())?.elements(rw);
    let (inverse, shape) = (inverted(ints(op.permutation(rw))), extents(source.ty(rw)));
    let element =
        |number| Some(elements[element_number(&permuted(&element_position(number, extents(ty)), &inverse), shape)?]);
    let reordered: Values = (0..elements.len()).map(element).collect::<Option<_>>()?;
    replace(rw, op, FromElements::at(op.location(rw)).operands(&reordered).result(ty))
}

/// A transpose that only mixes dimensions along which a broadcast repeats is part of the broadcast.
pub(in crate::vector) fn transpose_of_broadcast(rw: &mut Rewriter<'_>, op: Transpose) -> Option<()> {
    let source = op.source(rw).producer::<Broadcast>(rw)?.source(rw);
    let (from, permutation) = (source.ty(rw), ints(op.permutation(rw)));
    let stays =
        |dim: usize| permutation[dim] == dim as i64 && permutation[..dim].iter().all(|&other| other < dim as i64);
    let mut own = (permutation.len() - rank(from)..).zip(dims(from));
    own.all(|(number, dim)| dim == Dim::UNIT || stays(number)).then_some(())?;
    is_broadcastable(from, op.result_type(rw, 0)).then_some(())?;
    as_broadcast(rw, *op, source)
}

pub(in crate::vector) fn shuffle_of_splats(rw: &mut Rewriter<'_>, op: Shuffle) -> Option<()> {
    let scalar = splat_source(rw, op.v1(rw))?;
    (splat_source(rw, op.v2(rw))? == scalar).then_some(())?;
    as_broadcast(rw, *op, scalar)
}

pub(in crate::vector) fn shuffle_as_interleave(rw: &mut Rewriter<'_>, op: Shuffle) -> Option<()> {
    let (half, ty) = (op.v1(rw).ty(rw), op.result_type(rw, 0));
    let length = half.element_count().filter(|_| rank(ty) == 1 && op.v2(rw).ty(rw) == half)?;
    let alternating = (0..length).flat_map(|lane| [lane, lane.saturating_add(length)]);
    ints(op.mask(rw)).iter().copied().eq(alternating).then_some(())?;
    let state = Interleave::at(op.location(rw)).operands(op.operands(rw)).result(ty);
    replace(rw, op, state)
}

/// Picking one of two vectors of rank 0 is a broadcast.
pub(in crate::vector) fn shuffle_of_one_lane(rw: &mut Rewriter<'_>, op: Shuffle) -> Option<()> {
    let (&[picked], 0) = (ints(op.mask(rw)), rank(op.v1(rw).ty(rw))) else { return None };
    as_broadcast(rw, *op, op.operand(rw, usize::from(picked != 0)))
}
