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

/// `broadcast(broadcast %v)` becomes `broadcast %v`. Both line dimensions up from the end, so this always holds.
pub(in crate::vector) fn broadcast_of_broadcast(rw: &mut Rewriter<'_>, op: Broadcast) -> Option<()> {
    let inner: Broadcast = op.source(rw).producer(rw)?;
    as_broadcast(rw, *op, inner.source(rw))
}

/// `shape_cast(broadcast %v)` becomes `shape_cast %v` if nothing is repeated, and `broadcast %v` if that repeats
/// the lanes in the same row-major order.
pub(in crate::vector) fn shape_cast_of_broadcast(rw: &mut Rewriter<'_>, op: ShapeCast) -> Option<()> {
    let source = op.source(rw).producer::<Broadcast>(rw)?.source(rw);
    let from = source.ty(rw);
    let middle = op.source(rw).ty(rw);
    let to = op.result_type(rw, 0);
    if from.is_vector() && same_volume(from, to) {
        return as_shape_cast(rw, *op, source);
    }
    // Each dimension of the source must change as often in row-major order as it did.
    let period = |ty: Type, from_end: usize| volume(&dims(ty)[rank(ty) - from_end..]);
    let keeps_period =
        |(from_end, &dim): (usize, &Dim)| dim == Dim::UNIT || period(middle, from_end) == period(to, from_end);
    if !is_broadcastable(from, to) || !dims(from).iter().rev().enumerate().all(keeps_period) {
        return None;
    }
    as_broadcast(rw, *op, source)
}

/// `transpose(shape_cast %v)` becomes `shape_cast %v`, if the transpose moves only fixed units.
pub(in crate::vector) fn transpose_of_shape_cast(rw: &mut Rewriter<'_>, op: Transpose) -> Option<()> {
    let cast: ShapeCast = op.source(rw).producer(rw)?;
    if !keeps_order(cast.result_type(rw, 0), ints(op.permutation(rw))) {
        return None;
    }
    as_shape_cast(rw, *op, cast.source(rw))
}

/// `transpose(transpose %v)` becomes one transpose by both permutations, which always holds.
pub(in crate::vector) fn transpose_of_transpose(rw: &mut Rewriter<'_>, op: Transpose) -> Option<()> {
    let inner = op.source(rw).producer::<Transpose>(rw)?;
    let source = Some(inner.source(rw)).filter(|&source| source != op.result(rw) && source != op.source(rw))?;
    let both = permuted(ints(inner.permutation(rw)), ints(op.permutation(rw)));
    let state = Transpose::at(op.location(rw)).operand(source).result(op.result_type(rw, 0));
    replace(rw, op, state.with("permutation", Attr::i64_array(&both)))
}

/// `transpose(from_elements %a, %b, %c, %d)` becomes `from_elements %a, %c, %b, %d`, for a fixed type.
pub(in crate::vector) fn transpose_of_elements(rw: &mut Rewriter<'_>, op: Transpose) -> Option<()> {
    let source = op.source(rw);
    let ty = op.result_type(rw, 0);
    let elements = source.producer::<FromElements>(rw).filter(|_| !ty.is_scalable())?.elements(rw);
    let inverse = inverted(ints(op.permutation(rw)));
    let shape = extents(source.ty(rw));
    let element =
        |number| Some(elements[element_number(&permuted(&element_position(number, extents(ty)), &inverse), shape)?]);
    let reordered: Values = (0..elements.len()).map(element).collect::<Option<_>>()?;
    replace(rw, op, FromElements::at(op.location(rw)).operands(&reordered).result(ty))
}

/// `transpose(broadcast %v)` becomes `broadcast %v`, if it only mixes dimensions along which the broadcast repeats.
pub(in crate::vector) fn transpose_of_broadcast(rw: &mut Rewriter<'_>, op: Transpose) -> Option<()> {
    let source = op.source(rw).producer::<Broadcast>(rw)?.source(rw);
    let from = source.ty(rw);
    let permutation = ints(op.permutation(rw));
    let stays =
        |dim: usize| permutation[dim] == dim as i64 && permutation[..dim].iter().all(|&other| other < dim as i64);
    let mut own = (permutation.len() - rank(from)..).zip(dims(from));
    if !own.all(|(number, dim)| dim == Dim::UNIT || stays(number)) {
        return None;
    }
    if !is_broadcastable(from, op.result_type(rw, 0)) {
        return None;
    }
    as_broadcast(rw, *op, source)
}

/// `shuffle (broadcast %x), (broadcast %x)` becomes `broadcast %x`, for one scalar. Any value will do for a lane of
/// poison.
pub(in crate::vector) fn shuffle_of_splats(rw: &mut Rewriter<'_>, op: Shuffle) -> Option<()> {
    let scalar = splat_source(rw, op.v1(rw))?;
    if splat_source(rw, op.v2(rw))? != scalar {
        return None;
    }
    as_broadcast(rw, *op, scalar)
}

/// `shuffle %a, %b [0, 2, 1, 3]` becomes `interleave %a, %b`, for two vectors of one type and a result of rank 1.
pub(in crate::vector) fn shuffle_as_interleave(rw: &mut Rewriter<'_>, op: Shuffle) -> Option<()> {
    let half = op.v1(rw).ty(rw);
    let ty = op.result_type(rw, 0);
    let length = half.element_count().filter(|_| rank(ty) == 1 && op.v2(rw).ty(rw) == half)?;
    let alternating = (0..length).flat_map(|lane| [lane, lane.saturating_add(length)]);
    if !ints(op.mask(rw)).iter().copied().eq(alternating) {
        return None;
    }
    let state = Interleave::at(op.location(rw)).operands(op.operands(rw)).result(ty);
    replace(rw, op, state)
}

/// `shuffle %a, %b [1]` of rank 0 becomes `broadcast %b`. Either will do for a lane of poison.
pub(in crate::vector) fn shuffle_of_one_lane(rw: &mut Rewriter<'_>, op: Shuffle) -> Option<()> {
    let &[picked] = ints(op.mask(rw)) else { return None };
    if rank(op.v1(rw).ty(rw)) != 0 {
        return None;
    }
    as_broadcast(rw, *op, op.operand(rw, usize::from(picked != 0)))
}
