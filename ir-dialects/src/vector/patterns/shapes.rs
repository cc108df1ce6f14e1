//! Patterns on broadcasts, shape casts, transposes and shuffles.

use ir_core::{Attr, Rewriter, Type, Values};

use super::{as_broadcast, as_shape_cast, replace};
use crate::shared::mixed::ints;
use crate::shared::shapes::{extents, inverted, permuted};
use crate::vector::dims::{
    Dim, delinearize, dims, is_broadcastable, keeps_order, linearize, rank, same_volume, volume,
};
use crate::vector::ops::{Broadcast, FromElements, Interleave, ShapeCast, Shuffle, Transpose};
use crate::vector::sources::splat_source;

pub(in crate::vector) fn broadcast_of_broadcast(rewriter: &mut Rewriter<'_>, op: Broadcast) -> Option<()> {
    let inner: Broadcast = op.source(rewriter).producer(rewriter)?;
    as_broadcast(rewriter, *op, inner.source(rewriter))
}

/// One of the two ops may be able to do the work of both.
pub(in crate::vector) fn shape_cast_of_broadcast(rewriter: &mut Rewriter<'_>, op: ShapeCast) -> Option<()> {
    let source = op.source(rewriter).producer::<Broadcast>(rewriter)?.source(rewriter);
    let (from, middle, to) = (source.ty(rewriter), op.source(rewriter).ty(rewriter), op.result_type(rewriter, 0));
    if from.is_vector() && same_volume(from, to) {
        return as_shape_cast(rewriter, *op, source);
    }
    // Each dimension of the source must change as often in row-major order as it did.
    let period = |ty: Type, from_end: usize| volume(&dims(ty)[rank(ty) - from_end..]);
    let keeps_period =
        |(from_end, &dim): (usize, &Dim)| dim == Dim::UNIT || period(middle, from_end) == period(to, from_end);
    (is_broadcastable(from, to) && dims(from).iter().rev().enumerate().all(keeps_period)).then_some(())?;
    as_broadcast(rewriter, *op, source)
}

pub(in crate::vector) fn transpose_of_shape_cast(rewriter: &mut Rewriter<'_>, op: Transpose) -> Option<()> {
    let cast: ShapeCast = op.source(rewriter).producer(rewriter)?;
    keeps_order(cast.result_type(rewriter, 0), ints(op.permutation(rewriter))).then_some(())?;
    as_shape_cast(rewriter, *op, cast.source(rewriter))
}

pub(in crate::vector) fn transpose_of_transpose(rewriter: &mut Rewriter<'_>, op: Transpose) -> Option<()> {
    let inner = op.source(rewriter).producer::<Transpose>(rewriter)?;
    let source = Some(inner.source(rewriter))
        .filter(|&source| source != op.result(rewriter) && source != op.source(rewriter))?;
    let both = permuted(ints(inner.permutation(rewriter)), ints(op.permutation(rewriter)));
    let state = Transpose::at(op.location(rewriter)).operand(source).result(op.result_type(rewriter, 0));
    replace(rewriter, op, state.with("permutation", Attr::i64_array(&both)))
}

pub(in crate::vector) fn transpose_of_elements(rewriter: &mut Rewriter<'_>, op: Transpose) -> Option<()> {
    let (source, ty) = (op.source(rewriter), op.result_type(rewriter, 0));
    let elements = source.producer::<FromElements>(rewriter).filter(|_| !ty.is_scalable())?.elements(rewriter);
    let (inverse, shape) = (inverted(ints(op.permutation(rewriter))), extents(source.ty(rewriter)));
    let element = |number| Some(elements[linearize(&permuted(&delinearize(number, extents(ty)), &inverse), shape)?]);
    let reordered: Values = (0..elements.len()).map(element).collect::<Option<_>>()?;
    replace(rewriter, op, FromElements::at(op.location(rewriter)).operands(&reordered).result(ty))
}

/// A transpose that only mixes dimensions along which a broadcast repeats is part of the broadcast.
pub(in crate::vector) fn transpose_of_broadcast(rewriter: &mut Rewriter<'_>, op: Transpose) -> Option<()> {
    let source = op.source(rewriter).producer::<Broadcast>(rewriter)?.source(rewriter);
    let (from, permutation) = (source.ty(rewriter), ints(op.permutation(rewriter)));
    let stays =
        |dim: usize| permutation[dim] == dim as i64 && permutation[..dim].iter().all(|&other| other < dim as i64);
    let mut own = (permutation.len() - rank(from)..).zip(dims(from));
    own.all(|(number, dim)| dim == Dim::UNIT || stays(number)).then_some(())?;
    is_broadcastable(from, op.result_type(rewriter, 0)).then_some(())?;
    as_broadcast(rewriter, *op, source)
}

pub(in crate::vector) fn shuffle_of_splats(rewriter: &mut Rewriter<'_>, op: Shuffle) -> Option<()> {
    let scalar = splat_source(rewriter, op.v1(rewriter))?;
    (splat_source(rewriter, op.v2(rewriter))? == scalar).then_some(())?;
    as_broadcast(rewriter, *op, scalar)
}

pub(in crate::vector) fn shuffle_as_interleave(rewriter: &mut Rewriter<'_>, op: Shuffle) -> Option<()> {
    let (half, ty) = (op.v1(rewriter).ty(rewriter), op.result_type(rewriter, 0));
    let length = half.element_count().filter(|_| rank(ty) == 1 && op.v2(rewriter).ty(rewriter) == half)?;
    let alternating = (0..length).flat_map(|lane| [lane, lane.saturating_add(length)]);
    ints(op.mask(rewriter)).iter().copied().eq(alternating).then_some(())?;
    let state = Interleave::at(op.location(rewriter)).operands(op.operands(rewriter)).result(ty);
    replace(rewriter, op, state)
}

/// Picking one of two vectors of rank 0 is a broadcast.
pub(in crate::vector) fn shuffle_of_one_lane(rewriter: &mut Rewriter<'_>, op: Shuffle) -> Option<()> {
    let (&[picked], 0) = (ints(op.mask(rewriter)), rank(op.v1(rewriter).ty(rewriter))) else { return None };
    as_broadcast(rewriter, *op, op.operand(rewriter, usize::from(picked != 0)))
}
