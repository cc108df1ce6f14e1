//! Patterns that make types tell more, and that remove casts.

use ir_core::{DYNAMIC, Rewriter, Type};

use crate::shared::casts::with_constant_sizes;
use crate::shared::lists::Ints;
use crate::shared::mixed::{Mixed, dynamic_half, fold_mixed, join_mixed, static_half};
use crate::shared::reassociation::collapsed_shape;
use crate::shared::reshapes::{groups, output_shape};
use crate::shared::shapes::{extents, join_shapes, rank_reduction, shape_of};
use crate::shared::slice::Slice;
use crate::tensor::casts::{CASTS, RESHAPES, only_forgets};
use crate::tensor::ops::{Bitcast, Cast, CollapseShape, Concat, Empty, ExpandShape, ExtractSlice, Generate};
use crate::tensor::sizes::concatenated_shape;

/// What several types tell together about one tensor: `Some(None)` if none is ranked.
fn joined(types: &[Type]) -> Option<Option<Ints>> {
    let mut shapes = types.iter().filter_map(|ty| ty.shape());
    let Some(first) = shapes.next() else { return Some(None) };
    shapes.try_fold(Ints::from_slice(first), |known, shape| join_shapes(&known, shape)).map(Some)
}

/// Two casts become one, unless the type between them claims something that neither end does.
pub(in crate::tensor) fn merge_casts(rw: &mut Rewriter<'_>, cast: Cast) -> Option<()> {
    let source = CASTS.source(rw, cast.source(rw))?;
    let types = [source.ty(rw), cast.result_type(rw, 0), cast.source(rw).ty(rw)];
    (joined(&types)? == joined(&types[..2])?).then(|| CASTS.replace(rw, *cast, source))?
}

pub(in crate::tensor) fn merge_bitcasts(rw: &mut Rewriter<'_>, cast: Bitcast) -> Option<()> {
    let source = cast.source(rw).producer::<Bitcast>(rw).filter(|&inner| inner != cast)?.source(rw);
    source.ty(rw).has_compatible_shape(cast.result_type(rw, 0)).then(|| rw.set_operand(cast, 0, source))
}

/// The type that `cast` gives, if it tells more than the type it starts from.
fn sharper_result(rw: &Rewriter<'_>, cast: Cast) -> Option<Type> {
    Some(cast.result_type(rw, 0)).filter(|&ty| only_forgets(ty, cast.source(rw).ty(rw)))
}

pub(in crate::tensor) fn cast_of_slice(rw: &mut Rewriter<'_>, cast: Cast) -> Option<()> {
    let (extract, ty) = (cast.source(rw).producer::<ExtractSlice>(rw)?, sharper_result(rw, cast)?);
    let (source, mut slice) = (extract.source(rw), Slice::of(rw, *extract));
    let dropped = rank_reduction(&slice.shape(), shape_of(rw, cast.source(rw)))?;
    let kept = slice.sizes.iter_mut().zip(dropped).filter(|entry| !entry.1).map(|entry| entry.0);
    kept.zip(extents(ty)).filter(|entry| *entry.1 != DYNAMIC).for_each(|(size, &extent)| *size = Mixed::Static(extent));
    slice.first_out_of_bounds(shape_of(rw, source)).is_none().then_some(())?;
    CASTS.replace_with(rw, *cast, slice.add_to(ExtractSlice::at(extract.location(rw)).operand(source)).result(ty))
}

pub(in crate::tensor) fn cast_of_empty(rw: &mut Rewriter<'_>, cast: Cast) -> Option<()> {
    let (empty, ty) = (cast.source(rw).producer::<Empty>(rw)?, sharper_result(rw, cast)?);
    let mut sizes = join_mixed(shape_of(rw, cast.source(rw)), empty.sizes(rw));
    let known = sizes.iter_mut().zip(extents(ty)).filter(|entry| *entry.1 != DYNAMIC);
    known.for_each(|(size, &extent)| *size = Mixed::Static(extent));
    CASTS.replace_with(rw, *cast, Empty::at(cast.location(rw)).operands(&dynamic_half(&sizes)).result(ty))
}

pub(in crate::tensor) fn empty_constants(rw: &mut Rewriter<'_>, empty: Empty) -> Option<()> {
    let (ty, sizes) = with_constant_sizes(rw, empty.result_type(rw, 0), empty.sizes(rw))?;
    CASTS.replace_with(rw, *empty, Empty::at(empty.location(rw)).operands(&sizes).result(ty))
}

pub(in crate::tensor) fn generate_constants(rw: &mut Rewriter<'_>, generate: Generate) -> Option<()> {
    let (ty, sizes) = with_constant_sizes(rw, generate.result_type(rw, 0), generate.sizes(rw))?;
    rw.modify(generate, |ir| ir.set_operands(*generate, &sizes));
    CASTS.retype_results(rw, *generate, &[ty]);
    Some(())
}

pub(in crate::tensor) fn concat_of_one(rw: &mut Rewriter<'_>, concat: Concat) -> Option<()> {
    let &[only] = concat.inputs(rw) else { return None };
    CASTS.replace(rw, *concat, only)
}

/// The dimension of `concat`, and the shape that its inputs give.
fn concat_shape(rw: &Rewriter<'_>, concat: Concat) -> Option<(usize, Ints)> {
    let dim = concat.dim(rw).as_i64()? as usize;
    Some((dim, concatenated_shape(&concat.operand_types(rw), dim)?))
}

/// Each input gets the extents that another one knows.
pub(in crate::tensor) fn concat_input_types(rw: &mut Rewriter<'_>, concat: Concat) -> Option<()> {
    let (dim, mut shape) = concat_shape(rw, concat)?;
    let mut changed = None;
    for (index, ty) in concat.operand_types(rw).into_iter().enumerate() {
        shape[dim] = extents(ty)[dim];
        if *shape != *extents(ty) {
            CASTS.retype_operand(rw, *concat, index, ty.with_shape(&shape));
            changed = Some(());
        }
    }
    changed
}

pub(in crate::tensor) fn concat_result_type(rw: &mut Rewriter<'_>, concat: Concat) -> Option<()> {
    let former = concat.result_type(rw, 0);
    let ty = former.with_shape(&concat_shape(rw, concat)?.1);
    (!only_forgets(former, ty)).then(|| CASTS.retype_results(rw, *concat, &[ty]))
}

pub(in crate::tensor) fn collapse_of_cast(rw: &mut Rewriter<'_>, collapse: CollapseShape) -> Option<()> {
    let source = CASTS.sharper(rw, collapse.src(rw))?;
    let ty = collapse.result_type(rw, 0).with_shape(&collapsed_shape(shape_of(rw, source), &groups(rw, *collapse)));
    rw.set_operand(collapse, 0, source);
    CASTS.retype_results(rw, *collapse, &[ty]);
    Some(())
}

/// Constant sizes move into the type, where the extent that they split is static before a cast.
pub(in crate::tensor) fn expand_of_cast(rw: &mut Rewriter<'_>, expand: ExpandShape) -> Option<()> {
    let (source, known) = (expand.src(rw), shape_of(rw, CASTS.sharper(rw, expand.src(rw))?));
    let (former, groups, stated) = (expand.result_type(rw, 0), groups(rw, *expand), output_shape(rw, *expand));
    let mut sizes = stated.clone();
    for (group, _) in groups.iter().zip(known).filter(|entry| *entry.1 != DYNAMIC) {
        fold_mixed(rw, &mut sizes[group.clone()], |size| size >= 0);
    }
    let shape = join_shapes(&static_half(&sizes), extents(former)).filter(|_| sizes != stated)?;
    let merged = collapsed_shape(&shape, &groups);
    join_shapes(&merged, known)?;
    let source = CASTS.to(rw, source, source.ty(rw).with_shape(&merged), expand.location(rw));
    CASTS.replace_with(
        rw,
        *expand,
        RESHAPES.expanded(source, &groups, &sizes, former.with_shape(&shape), expand.location(rw)),
    )
}
