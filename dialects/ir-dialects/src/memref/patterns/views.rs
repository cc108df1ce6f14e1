//! Patterns for views of a buffer, and for questions about them.

use ir_core::{Attr, InsertPoint, Rewriter, Value};

use crate::memref::casts::{CASTS, RESHAPES, can_cast};
use crate::memref::layout;
use crate::memref::ops::{
    CollapseShape, Dim, ExpandShape, ExtractMetadata, Load, ReinterpretCast, Reshape, SubView, View,
};
use crate::shared::casts::with_constant_sizes;
use crate::shared::edits::always_follows;
use crate::shared::mixed::{Mixed, fold_mixed, static_half};
use crate::shared::queries::replace_dim;
use crate::shared::reassociation::collapsed_shape;
use crate::shared::reshapes::{groups, output_shape};
use crate::shared::shapes::{is_within, shape_of};
use crate::shared::slice::Slice;
use crate::shared::strides::{Strided, has_identity_layout};

/// Replaces `subview` by one that takes `slice` of `source`, and leaves out the same dimensions.
fn replace_subview(rw: &mut Rewriter<'_>, subview: SubView, source: Value, slice: &Slice) -> Option<()> {
    if slice.first_out_of_bounds(shape_of(rw, source)).is_some() {
        return None;
    }
    let dropped =
        layout::dropped_dims(subview.source(rw).ty(rw), &Slice::of(rw, *subview), subview.result_type(rw, 0))?;
    let ty = layout::subview_type(source.ty(rw), slice, &dropped)?;
    CASTS.replace_with(rw, *subview, slice.add_to(SubView::at(subview.location(rw)).operand(source)).result(ty))
}

/// `subview %m[%c0] [%c4] [%c1]` becomes `cast(subview %m[0] [4] [1])`, unless the numbers would not verify.
pub(in crate::memref) fn subview_constants(rw: &mut Rewriter<'_>, subview: SubView) -> Option<()> {
    let mut slice = Slice::of(rw, *subview);
    // As in MLIR, a stride of 0 stays out of the type.
    (slice.fold_constants(rw) && !slice.strides.contains(&Mixed::Static(0)))
        .then(|| replace_subview(rw, subview, subview.source(rw), &slice))?
}

/// `subview(cast %m)` becomes `cast(subview %m)`, if the cast only forgets and the slice fits the type of `%m`.
pub(in crate::memref) fn subview_of_cast(rw: &mut Rewriter<'_>, subview: SubView) -> Option<()> {
    let source = CASTS.sharper(rw, subview.source(rw))?;
    if subview.operands(rw).iter().any(|operand| operand.constant(rw).is_some()) {
        return None;
    }
    replace_subview(rw, subview, source, &Slice::of(rw, *subview))
}

/// `subview %m[0] [4] [1]` of a `memref<4xf32>` becomes `cast %m`. Each extent must be static, and none left out.
pub(in crate::memref) fn whole_subview(rw: &mut Rewriter<'_>, subview: SubView) -> Option<()> {
    let source = subview.source(rw);
    let shape = shape_of(rw, subview.source(rw));
    let is_whole = subview.result_type(rw, 0).rank() == Some(shape.len()) && Slice::of(rw, *subview).covers(rw, shape);
    is_whole.then(|| CASTS.replace(rw, *subview, source))?
}

/// Results of `extract_strided_metadata` that the type tells become constants. For the others, `metadata(cast %m)`
/// becomes `metadata %m`: it is the same buffer.
pub(in crate::memref) fn known_metadata(rw: &mut Rewriter<'_>, metadata: ExtractMetadata) -> Option<()> {
    let changed = (rw.replace_known_results(metadata) > 0).then_some(());
    let source = CASTS.source(rw, metadata.source(rw)).filter(|source| Strided::of(source.ty(rw)).is_some());
    source.map(|source| rw.set_operand(metadata, 0, source)).or(changed)
}

/// `reinterpret_cast` of the base from `extract_strided_metadata %m` becomes `reinterpret_cast %m`, which has the
/// same allocation. It becomes `cast %m` if its offset, sizes and strides are those very results, or equal numbers.
pub(in crate::memref) fn reinterpret_metadata(rw: &mut Rewriter<'_>, cast: ReinterpretCast) -> Option<()> {
    let metadata: ExtractMetadata = cast.source(rw).producer(rw)?;
    let source = metadata.source(rw);
    let ty = cast.result_type(rw, 0);
    if layout::metadata_of(rw, metadata) == layout::sharpened(rw, Slice::of(rw, *cast), ty) {
        return CASTS.replace(rw, *cast, source);
    }
    rw.set_operand(cast, 0, source);
    Some(())
}

/// `reinterpret_cast %m to sizes: [%c4]` becomes `cast(reinterpret_cast %m to sizes: [4])`, and likewise for the
/// offset and strides. Numbers that no type can have stay values.
pub(in crate::memref) fn reinterpret_constants(rw: &mut Rewriter<'_>, cast: ReinterpretCast) -> Option<()> {
    let stated = Slice::of(rw, *cast);
    let former = cast.result_type(rw, 0);
    let slice = layout::sharpened(rw, stated.clone(), former).filter(|slice| *slice != stated)?;
    let ty = Strided { strides: static_half(&slice.strides), offset: slice.offsets[0].stored() }
        .memref(&slice.shape(), former);
    CASTS.replace_with(
        rw,
        *cast,
        slice.add_to(ReinterpretCast::at(cast.location(rw)).operand(cast.source(rw))).result(ty),
    )
}

/// `collapse_shape(cast %m)` becomes `cast(collapse_shape %m)`, if the cast only forgets and shows no gaps.
pub(in crate::memref) fn collapse_of_cast(rw: &mut Rewriter<'_>, collapse: CollapseShape) -> Option<()> {
    let source = CASTS.sharper(rw, collapse.src(rw))?;
    let ty = layout::collapsed_type(source.ty(rw), &groups(rw, *collapse))?;
    if !can_cast(ty, collapse.result_type(rw, 0)) {
        return None;
    }
    rw.set_operand(collapse, 0, source);
    CASTS.retype_results(rw, *collapse, &[ty]);
    Some(())
}

/// `expand_shape(cast %m)` becomes `cast(expand_shape %m)`, if the cast only forgets and the sizes make up the
/// extents of `%m`.
pub(in crate::memref) fn expand_of_cast(rw: &mut Rewriter<'_>, expand: ExpandShape) -> Option<()> {
    let source = CASTS.sharper(rw, expand.src(rw))?;
    let groups = groups(rw, *expand);
    let mut sizes = output_shape(rw, *expand);
    fold_mixed(rw, &mut sizes, |size| size >= 0);
    let shape = static_half(&sizes);
    if *collapsed_shape(&shape, &groups) != *shape_of(rw, source) {
        return None;
    }
    let ty =
        layout::expanded_type(source.ty(rw), &shape, &groups).filter(|&ty| can_cast(ty, expand.result_type(rw, 0)))?;
    CASTS.replace_with(rw, *expand, RESHAPES.expanded(source, &groups, &sizes, ty, expand.location(rw)))
}

/// `view %m[%at][%c4]` becomes `cast(view %m[%at][])` of a static type. A negative size stays, as no type has it.
pub(in crate::memref) fn view_constants(rw: &mut Rewriter<'_>, view: View) -> Option<()> {
    let (ty, sizes) = with_constant_sizes(rw, view.result_type(rw, 0), view.sizes(rw))?;
    CASTS.replace_with(
        rw,
        *view,
        View::at(view.location(rw)).operands(&view.operands(rw)[..2]).operands(&sizes).result(ty),
    )
}

/// `view(cast %m)` becomes `view %m`, if `%m` too has the identity layout that a view needs.
pub(in crate::memref) fn view_of_cast(rw: &mut Rewriter<'_>, view: View) -> Option<()> {
    let source = CASTS.source(rw, view.source(rw))?;
    (source.ty(rw).rank().is_some() && has_identity_layout(source.ty(rw))).then(|| rw.set_operand(view, 0, source))
}

/// `dim(reshape %m(%shape)), %i` becomes `load %shape[%i]`, right after the reshape, before anything can change the
/// shape.
/// So `%i` must exist there, and be in range there: a constant that fits, or else nothing may guard the `dim`.
pub(in crate::memref) fn dim_of_reshape(rw: &mut Rewriter<'_>, dim: Dim) -> Option<()> {
    let reshape = dim.source(rw).producer::<Reshape>(rw)?;
    let index = dim.index(rw);
    let is_available = if index.block(rw) == reshape.block(rw) {
        index.op(rw).is_none_or(|definition| definition.is_before(rw, *reshape))
    } else {
        let outer = index.region(rw)?;
        let inner = reshape.parent_region(rw)?;
        dim.block(rw) == reshape.block(rw) || outer != inner && outer.contains(rw, inner)
    };
    let is_in_range = is_within(rw, reshape.shape(rw), &[index]) || always_follows(rw, *reshape, *dim);
    if !is_available || !is_in_range {
        return None;
    }
    let location = dim.location(rw);
    rw.set_insert_point(InsertPoint::after(rw, *reshape));
    let load = Load::at(location).with("nontemporal", Attr::bool(false));
    replace_dim(rw, *dim, load.operand(reshape.shape(rw)).operand(index))
}
