//! The folds of `memref` ops.

use ir_core::{Folded, Folder, Ir, Op, Type, Types, Value};

use super::casts::{CASTS, RESHAPES, can_cast, ranked_source};
use super::layout;
use super::ops::{
    Alloc, Alloca, AssumeAlignment, Cast, Dim, MemorySpaceCast, ReinterpretCast, SubView, Transpose, View,
};
use crate::shared::edits::{bypass, chain_start, reroute};
use crate::shared::mixed::{Mixed, folded_index};
use crate::shared::permutations::without;
use crate::shared::queries::fold_dim;
use crate::shared::shapes::{extent_from, extents};
use crate::shared::slice::Slice;
use crate::shared::strides::Strided;

/// `op(cast %m)` becomes `op(%m)`. A cast gives the same buffer, and the op must take any ranked memref.
pub(crate) fn bypass_casts(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    bypass(ir, op, 0, ranked_source)
}

/// The same, if the op `accepts` operands of the types that it would then have.
pub(crate) fn bypass_casts_if(ir: &mut Folder<'_>, op: Op, accepts: fn(&Ir, Op, &[Type]) -> bool) -> Option<Folded> {
    op.operands(ir).iter().find_map(|&operand| ranked_source(ir, operand))?;
    let types: Types = op.operands(ir).iter().map(|&value| ranked_source(ir, value).unwrap_or(value).ty(ir)).collect();
    accepts(ir, op, &types).then(|| bypass_casts(ir, op))?
}

/// The same for an op whose first operand is an element, which must keep its type.
pub(crate) fn bypass_casts_after_value(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    bypass(ir, op, 1, ranked_source)
}

/// `copy (cast %a), (cast %b)` becomes `copy %a, %b`, if the casts only forget and the shapes then still agree.
pub(super) fn copy(ir: &mut Folder<'_>, copy: Op) -> Option<Folded> {
    let sharper = [0, 1].map(|index| copy.operand(ir, index)).map(|value| CASTS.sharper(ir, value).unwrap_or(value));
    if !sharper[0].ty(ir).has_compatible_shape(sharper[1].ty(ir)) {
        return None;
    }
    bypass(ir, copy, 0, |ir, value| CASTS.sharper(ir, value))
}

/// `cast(cast %m)` becomes `cast %m`, if one cast can do it. All three are the same buffer.
pub(super) fn cast(ir: &mut Folder<'_>, cast: Cast) -> Option<Folded> {
    let source = ranked_source(ir, cast.source(ir))?;
    can_cast(source.ty(ir), cast.result_type(ir, 0)).then(|| reroute(ir, *cast, 0, source))?
}

/// `memory_space_cast(memory_space_cast %m)` becomes one cast of `%m`. All three are the same buffer.
pub(super) fn memory_space_cast(ir: &mut Folder<'_>, cast: MemorySpaceCast) -> Option<Folded> {
    let source = cast.source(ir).producer::<MemorySpaceCast>(ir)?.source(ir);
    reroute(ir, *cast, 0, source)
}

/// `assume_alignment(assume_alignment %m, n), n` becomes the inner op, which has made that promise.
pub(super) fn assume_alignment(ir: &mut Folder<'_>, outer: AssumeAlignment) -> Option<Folded> {
    let inner: AssumeAlignment = outer.memref(ir).producer(ir)?;
    (inner.alignment(ir) == outer.alignment(ir)).then(|| outer.memref(ir).into())
}

/// The layout of a memref whose type leaves nothing open.
fn static_layout(ty: Type) -> Option<Strided> {
    Strided::of(ty).filter(|layout| ty.has_static_shape() && (ty.layout().is_none() || layout.count_dynamic() == 0))
}

/// `subview %m` becomes `%m` if it takes all of it. Equal types prove that only if they have no `?`. Otherwise `%m`
/// must be a subview of the very same sizes, taken from its origin with unit strides.
pub(super) fn subview(ir: &mut Folder<'_>, subview: SubView) -> Option<Folded> {
    let source = Some(subview.source(ir)).filter(|source| source.ty(ir) == subview.result_type(ir, 0))?;
    let slice = Slice::of(ir, *subview);
    let repeats = |inner: SubView| {
        Slice::of(ir, *inner).sizes == slice.sizes && slice.has_zero_offsets(ir) && slice.has_unit_strides(ir)
    };
    (static_layout(source.ty(ir)).is_some() || source.producer(ir).is_some_and(repeats)).then(|| source.into())
}

/// `reinterpret_cast(view %m)` becomes `reinterpret_cast %m`: it replaces offset, sizes and strides, and the view
/// has the same allocation.
/// `reinterpret_cast %m` to the type of `%m` becomes `%m`, if that type has no `?` that could be given another
/// value.
pub(super) fn reinterpret_cast(ir: &mut Folder<'_>, cast: ReinterpretCast) -> Option<Folded> {
    let source = cast.source(ir);
    let keeps_allocation = |op: &Op| {
        op.is::<ReinterpretCast>(ir)
            || op.is::<Cast>(ir)
            || op.is::<SubView>(ir) && Slice::of(ir, *op).has_zero_offsets(ir)
    };
    let first = chain_start(source, |view| Some(view.op(ir).filter(keeps_allocation)?.operand(ir, 0)))?;
    if first != source {
        return reroute(ir, *cast, 0, first);
    }
    (source.ty(ir) == cast.result_type(ir, 0) && static_layout(source.ty(ir))?.offset == 0).then(|| source.into())
}

/// See [`Reshapes::unchanged`](crate::shared::reshapes::Reshapes::unchanged).
pub(super) fn reshape(ir: &mut Folder<'_>, reshape: Op) -> Option<Folded> {
    RESHAPES.unchanged(ir, reshape).map(Folded::from)
}

/// `transpose %m` by the identity becomes `%m`, and `transpose(transpose %m)` one transpose by both permutations.
/// Only extents and strides move, so this always holds.
pub(super) fn transpose(ir: &mut Folder<'_>, outer: Transpose) -> Option<Folded> {
    let source = outer.source(ir);
    let permutation = outer.permutation(ir).as_affine_map()?;
    if permutation.is_identity() && source.ty(ir) == outer.result_type(ir, 0) {
        return Some(source.into());
    }
    let inner: Transpose = source.producer(ir)?;
    let earlier = inner.source(ir);
    let both = permutation.compose(inner.permutation(ir).as_affine_map()?);
    reroute(ir, *outer, 0, earlier).inspect(|_| ir.set_attribute(*outer, "permutation", both))
}

/// `view %m[0]` to the type of `%m` becomes `%m`. The length must be static, as a `?` may be another.
pub(super) fn view(ir: &mut Folder<'_>, view: View) -> Option<Folded> {
    let ty = view.result_type(ir, 0);
    (ty.has_static_shape() && ir.constant(1)?.as_i64()? == 0).then(|| view.source(ir).into())
}

/// Extent number `dim` of `memref`, from the op that made it.
fn stated_extent(ir: &Ir, memref: Value, dim: usize) -> Option<Mixed> {
    let ty = memref.ty(ir);
    let op = memref.op(ir)?;
    if let Some(subview) = op.cast::<SubView>(ir) {
        let slice = Slice::of(ir, op);
        return without(&slice.sizes, &layout::dropped_dims(subview.source(ir).ty(ir), &slice, ty)?).nth(dim);
    }
    let sizes = match op.cast::<View>(ir) {
        Some(view) => view.sizes(ir),
        None => (op.is::<Alloc>(ir) || op.is::<Alloca>(ir)).then(|| op.operands_named(ir, "sizes"))?,
    };
    extent_from(extents(ty), sizes, dim)
}

/// `dim(alloc(%n)), 0` becomes `%n`, and likewise for `alloca`, `view` and `subview`; `dim(cast %m)` becomes `dim
/// %m`. The extents of a buffer never change.
pub(super) fn dim(ir: &mut Folder<'_>, dim: Dim) -> Option<Folded> {
    fold_dim(ir, *dim, |ir, index| {
        stated_extent(ir, dim.source(ir), index).map(folded_index).or_else(|| bypass_casts(ir, *dim))
    })
}
