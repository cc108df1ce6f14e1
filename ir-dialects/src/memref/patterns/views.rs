//! Patterns for views of a buffer, and for questions about them.

use ir_core::{Attr, InsertPoint, Rewriter, Value};

use crate::memref::casts::{CASTS, RESHAPES, can_cast};
use crate::memref::layout;
use crate::memref::ops::{
    CollapseShape, Dim, ExpandShape, ExtractMetadata, Load, ReinterpretCast, Reshape, SubView, View,
};
use crate::shared::casts::with_constant_sizes;
use crate::shared::mixed::{Mixed, MixedList, fold_mixed, static_half};
use crate::shared::queries::replace_dim;
use crate::shared::reassociation::collapsed_shape;
use crate::shared::reshapes::{groups, output_shape};
use crate::shared::shapes::shape_of;
use crate::shared::slice::Slice;
use crate::shared::strides::{Strided, has_identity_layout};

/// Replaces `subview` by one that takes `slice` of `source`, and leaves out the same dimensions.
fn replace_subview(rw: &mut Rewriter<'_>, subview: SubView, source: Value, slice: &Slice) -> Option<()> {
    slice.first_out_of_bounds(shape_of(rw, source)).is_none().then_some(())?;
    let dropped =
        layout::dropped_dims(subview.source(rw).ty(rw), &Slice::of(rw, *subview), subview.result_type(rw, 0))?;
    let ty = layout::subview_type(source.ty(rw), slice, &dropped)?;
    CASTS.replace_with(rw, *subview, slice.add_to(SubView::at(subview.location(rw)).operand(source)).result(ty))
}

pub(in crate::memref) fn subview_constants(rw: &mut Rewriter<'_>, subview: SubView) -> Option<()> {
    let mut slice = Slice::of(rw, *subview);
    // As in MLIR, a stride of 0 stays out of the type.
    (slice.fold_constants(rw) && !slice.strides.contains(&Mixed::Static(0)))
        .then(|| replace_subview(rw, subview, subview.source(rw), &slice))?
}

pub(in crate::memref) fn subview_of_cast(rw: &mut Rewriter<'_>, subview: SubView) -> Option<()> {
    let source = CASTS.sharper(rw, subview.source(rw))?;
    subview.operands(rw).iter().all(|operand| operand.constant(rw).is_none()).then_some(())?;
    replace_subview(rw, subview, source, &Slice::of(rw, *subview))
}

pub(in crate::memref) fn whole_subview(rw: &mut Rewriter<'_>, subview: SubView) -> Option<()> {
    let (source, shape) = (subview.source(rw), shape_of(rw, subview.source(rw)));
    let is_whole = subview.result_type(rw, 0).rank() == Some(shape.len()) && Slice::of(rw, *subview).covers(rw, shape);
    is_whole.then(|| CASTS.replace(rw, *subview, source))?
}

/// Results that the type tells become constants. The others need no cast before them.
pub(in crate::memref) fn known_metadata(rw: &mut Rewriter<'_>, metadata: ExtractMetadata) -> Option<()> {
    let changed = (rw.replace_known_results(metadata) > 0).then_some(());
    let source = CASTS.source(rw, metadata.source(rw)).filter(|source| Strided::of(source.ty(rw)).is_some());
    source.map(|source| rw.set_operand(metadata, 0, source)).or(changed)
}

/// The allocation of a buffer is reinterpreted as that buffer is, and may come out as that very buffer.
pub(in crate::memref) fn reinterpret_metadata(rw: &mut Rewriter<'_>, cast: ReinterpretCast) -> Option<()> {
    let metadata: ExtractMetadata = cast.source(rw).producer(rw)?;
    let (source, ty) = (metadata.source(rw), cast.result_type(rw, 0));
    if layout::metadata_of(rw, metadata) == layout::sharpened(rw, Slice::of(rw, *cast), ty) {
        return CASTS.replace(rw, *cast, source);
    }
    rw.set_operand(cast, 0, source);
    Some(())
}

pub(in crate::memref) fn reinterpret_constants(rw: &mut Rewriter<'_>, cast: ReinterpretCast) -> Option<()> {
    let (stated, former) = (Slice::of(rw, *cast), cast.result_type(rw, 0));
    let slice = layout::sharpened(rw, stated.clone(), former).filter(|slice| *slice != stated)?;
    let ty = Strided { strides: static_half(&slice.strides), offset: slice.offsets[0].stored() }
        .memref(&slice.shape(), former);
    CASTS.replace_with(
        rw,
        *cast,
        slice.add_to(ReinterpretCast::at(cast.location(rw)).operand(cast.source(rw))).result(ty),
    )
}

pub(in crate::memref) fn collapse_of_cast(rw: &mut Rewriter<'_>, collapse: CollapseShape) -> Option<()> {
    let source = CASTS.sharper(rw, collapse.src(rw))?;
    let ty = layout::collapsed_type(source.ty(rw), &groups(rw, *collapse))?;
    can_cast(ty, collapse.result_type(rw, 0)).then_some(())?;
    rw.set_operand(collapse, 0, source);
    CASTS.retype_results(rw, *collapse, &[ty]);
    Some(())
}

pub(in crate::memref) fn expand_of_cast(rw: &mut Rewriter<'_>, expand: ExpandShape) -> Option<()> {
    let source = CASTS.sharper(rw, expand.src(rw))?;
    let (groups, mut sizes): (_, MixedList) = (groups(rw, *expand), output_shape(rw, *expand));
    fold_mixed(rw, &mut sizes, |size| size >= 0);
    let shape = static_half(&sizes);
    (*collapsed_shape(&shape, &groups) == *shape_of(rw, source)).then_some(())?;
    let ty =
        layout::expanded_type(source.ty(rw), &shape, &groups).filter(|&ty| can_cast(ty, expand.result_type(rw, 0)))?;
    CASTS.replace_with(rw, *expand, RESHAPES.expanded(source, &groups, &sizes, ty, expand.location(rw)))
}

pub(in crate::memref) fn view_constants(rw: &mut Rewriter<'_>, view: View) -> Option<()> {
    let (ty, sizes) = with_constant_sizes(rw, view.result_type(rw, 0), view.sizes(rw))?;
    CASTS.replace_with(
        rw,
        *view,
        View::at(view.location(rw)).operands(&view.operands(rw)[..2]).operands(&sizes).result(ty),
    )
}

pub(in crate::memref) fn view_of_cast(rw: &mut Rewriter<'_>, view: View) -> Option<()> {
    let source = CASTS.source(rw, view.source(rw))?;
    (source.ty(rw).rank().is_some() && has_identity_layout(source.ty(rw))).then(|| rw.set_operand(view, 0, source))
}

/// An extent of a reshaped buffer is read from the shape, before anything can change that.
pub(in crate::memref) fn dim_of_reshape(rw: &mut Rewriter<'_>, dim: Dim) -> Option<()> {
    let (reshape, index) = (dim.source(rw).producer::<Reshape>(rw)?, dim.index(rw));
    let is_available = if index.block(rw) == reshape.block(rw) {
        index.op(rw).is_none_or(|definition| definition.is_before(rw, *reshape))
    } else {
        let (outer, inner) = (index.region(rw)?, reshape.parent_region(rw)?);
        dim.block(rw) == reshape.block(rw) || outer != inner && outer.contains(rw, inner)
    };
    is_available.then_some(())?;
    let location = dim.location(rw);
    rw.set_insert_point(InsertPoint::after(rw, *reshape));
    let load = Load::at(location).with("nontemporal", Attr::bool(false));
    replace_dim(rw, *dim, load.operand(reshape.shape(rw)).operand(index))
}
