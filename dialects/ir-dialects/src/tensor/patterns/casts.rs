//! Patterns that make types tell more, and that remove casts.

use ir_core::{DYNAMIC, Rewriter, Type};

use crate::shared::casts::with_constant_sizes;
use crate::shared::lists::Ints;
use crate::shared::mixed::{dynamic_half, fold_mixed, join_mixed, learn_extents, static_half};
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

/// `cast(cast %t)` becomes `cast %t`, unless the type between them claims something that neither end does.
pub(in crate::tensor) fn merge_casts(rw: &mut Rewriter<'_>, cast: Cast) -> Option<()> {
    let source = CASTS.source(rw, cast.source(rw))?;
    let types = [source.ty(rw), cast.result_type(rw, 0), cast.source(rw).ty(rw)];
    (joined(&types)? == joined(&types[..2])?).then(|| CASTS.replace(rw, *cast, source))?
}

/// `bitcast(bitcast %t)` becomes `bitcast %t`, if the shapes at the ends agree. All three have the same bits.
pub(in crate::tensor) fn merge_bitcasts(rw: &mut Rewriter<'_>, cast: Bitcast) -> Option<()> {
    let source = cast.source(rw).producer::<Bitcast>(rw).filter(|&inner| inner != cast)?.source(rw);
    source.ty(rw).has_compatible_shape(cast.result_type(rw, 0)).then(|| rw.set_operand(cast, 0, source))
}

/// The type that `cast` gives, if it tells more than the type it starts from.
fn sharper_result(rw: &Rewriter<'_>, cast: Cast) -> Option<Type> {
    Some(cast.result_type(rw, 0)).filter(|&ty| only_forgets(ty, cast.source(rw).ty(rw)))
}

/// `cast(extract_slice %t[0] [%n] [1]) : tensor<4xf32>` becomes `extract_slice %t[0] [4] [1]`. The new slice stands
/// where the cast did, so whatever guarded the claim still does.
pub(in crate::tensor) fn cast_of_slice(rw: &mut Rewriter<'_>, cast: Cast) -> Option<()> {
    let extract = cast.source(rw).producer::<ExtractSlice>(rw)?;
    let ty = sharper_result(rw, cast)?;
    let source = extract.source(rw);
    let mut slice = Slice::of(rw, *extract);
    let dropped = rank_reduction(&slice.shape(), shape_of(rw, cast.source(rw)))?;
    let kept = slice.sizes.iter_mut().zip(dropped).filter(|entry| !entry.1).map(|entry| entry.0);
    learn_extents(kept, extents(ty));
    if slice.first_out_of_bounds(shape_of(rw, source)).is_some() {
        return None;
    }
    CASTS.replace_with(rw, *cast, slice.add_to(ExtractSlice::at(extract.location(rw)).operand(source)).result(ty))
}

/// `cast(empty(%n)) : tensor<4xf32>` becomes `empty() : tensor<4xf32>`. Other users keep the old one.
pub(in crate::tensor) fn cast_of_empty(rw: &mut Rewriter<'_>, cast: Cast) -> Option<()> {
    let empty = cast.source(rw).producer::<Empty>(rw)?;
    let ty = sharper_result(rw, cast)?;
    let mut sizes = join_mixed(shape_of(rw, cast.source(rw)), empty.sizes(rw));
    learn_extents(&mut sizes, extents(ty));
    CASTS.replace_with(rw, *cast, Empty::at(cast.location(rw)).operands(&dynamic_half(&sizes)).result(ty))
}

/// `empty(%c4) : tensor<?xf32>` becomes `cast(empty() : tensor<4xf32>)`. A negative size stays, as no type has it.
pub(in crate::tensor) fn empty_constants(rw: &mut Rewriter<'_>, empty: Empty) -> Option<()> {
    let (ty, sizes) = with_constant_sizes(rw, empty.result_type(rw, 0), empty.sizes(rw))?;
    CASTS.replace_with(rw, *empty, Empty::at(empty.location(rw)).operands(&sizes).result(ty))
}

/// The same for `generate`, which stays where it is.
pub(in crate::tensor) fn generate_constants(rw: &mut Rewriter<'_>, generate: Generate) -> Option<()> {
    let (ty, sizes) = with_constant_sizes(rw, generate.result_type(rw, 0), generate.sizes(rw))?;
    rw.modify(generate, |ir| ir.set_operands(*generate, &sizes));
    CASTS.retype_results(rw, *generate, &[ty]);
    Some(())
}

/// `concat %t` becomes `cast %t`: there is nothing to put beside it.
pub(in crate::tensor) fn concat_of_one(rw: &mut Rewriter<'_>, concat: Concat) -> Option<()> {
    let &[only] = concat.inputs(rw) else { return None };
    CASTS.replace(rw, *concat, only)
}

/// The dimension of `concat`, and the shape that its inputs give.
fn concat_shape(rw: &Rewriter<'_>, concat: Concat) -> Option<(usize, Ints)> {
    let dim = concat.dim(rw).as_i64()? as usize;
    Some((dim, concatenated_shape(&concat.operand_types(rw), dim)?))
}

/// `concat dim(0) %a : 2x?, %b : 3x4` casts `%a` to `2x4`. The op demands that extent, and the cast stands right
/// before it.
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

/// `concat(2xf32, 3xf32) -> ?xf32` becomes `cast(concat -> 5xf32)`. The inputs determine the result's extents.
pub(in crate::tensor) fn concat_result_type(rw: &mut Rewriter<'_>, concat: Concat) -> Option<()> {
    let former = concat.result_type(rw, 0);
    let ty = former.with_shape(&concat_shape(rw, concat)?.1);
    (!only_forgets(former, ty)).then(|| CASTS.retype_results(rw, *concat, &[ty]))
}

/// `collapse_shape(cast %t)` becomes `cast(collapse_shape %t)`, if the cast only forgets.
pub(in crate::tensor) fn collapse_of_cast(rw: &mut Rewriter<'_>, collapse: CollapseShape) -> Option<()> {
    let source = CASTS.sharper(rw, collapse.src(rw))?;
    let ty = collapse.result_type(rw, 0).with_shape(&collapsed_shape(shape_of(rw, source), &groups(rw, *collapse)));
    rw.set_operand(collapse, 0, source);
    CASTS.retype_results(rw, *collapse, &[ty]);
    Some(())
}

/// `expand_shape(cast %t) output_shape [%c2, 4]` becomes `cast(expand_shape output_shape [2, 4])`, where the extent
/// that is split is static in `%t`. The sizes must make up that extent.
pub(in crate::tensor) fn expand_of_cast(rw: &mut Rewriter<'_>, expand: ExpandShape) -> Option<()> {
    let source = expand.src(rw);
    let known = shape_of(rw, CASTS.sharper(rw, expand.src(rw))?);
    let former = expand.result_type(rw, 0);
    let groups = groups(rw, *expand);
    let stated = output_shape(rw, *expand);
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
