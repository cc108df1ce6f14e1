//! The rules of `tensor` ops.

use ir_core::{Ir, Op, Type, Verdict, bail, compatible_shapes, counted, ensure};

use super::ops::{Bitcast, Cast, CollapseShape, Concat, ExpandShape, FromElements, Gather, Pad, Reshape, Scatter};
use super::sizes::{concatenated_shape, padded_shape};
use crate::shared::lists::{Ints, ints};
use crate::shared::mixed::verify_mixed;
use crate::shared::permutations::{position_mask, without};
use crate::shared::reassociation::verify_reassociation;
use crate::shared::shapes::{extents, join_shapes};
use crate::shared::verify::{end_types, spell, verify_same_element, verify_shape_operand, verify_shapes_agree};

pub(super) fn from_elements(ir: &Ir, op: FromElements) -> Verdict {
    let ty = op.result_type(ir, 0);
    let found = op.elements(ir).len();
    ensure!(
        ty.element_count() == Some(found as i64),
        "has {}, which is not the size of `{ty}`",
        counted(found, "element")
    );
    match op.elements(ir).iter().map(|element| element.ty(ir)).find(|&element| Some(element) != ty.element()) {
        Some(element) => bail!("cannot put a `{element}` into a `{ty}`"),
        None => Ok(()),
    }
}

pub(super) fn element_body(ir: &Ir, op: Op) -> Verdict {
    let ty = op.result_type(ir, 0);
    let body = op.region(ir, 0);
    let rank = extents(ty).len();
    let arguments = body.arguments(ir);
    ensure!(
        arguments.len() == rank && arguments.iter().all(|argument| argument.ty(ir).is_index()),
        "needs a body that takes {} of type `index`",
        counted(rank, "argument")
    );
    let element = ty.element_or_self();
    let exit = body.entry(ir).and_then(|block| block.last_op(ir));
    ensure!(exit.is_some_and(|exit| *exit.operand_types(ir) == [element]), "needs a body that yields a `{element}`");
    Ok(())
}

/// Checks that `slices` is what the coordinates in `indices` pick along `dims` of `whole`.
fn verify_coordinates(whole: Type, indices: Type, dims: &[i64], slices: Type) -> Verdict {
    let shape = extents(whole);
    let Some(picked) = position_mask(dims, shape.len()).filter(|_| !dims.is_empty() && dims.is_sorted()) else {
        bail!("needs one or more dimensions of `{whole}` in rising order, but has {}", spell(dims));
    };
    let Some((_, batch)) = extents(indices).split_last().filter(|(length, _)| **length == dims.len() as i64) else {
        bail!("needs the last extent of `{indices}` to be {}: one coordinate per listed dimension", dims.len());
    };
    let units = shape.iter().zip(&picked).map(|(&extent, &is_picked)| if is_picked { 1 } else { extent });
    let full = whole.with_shape(&batch.iter().copied().chain(units).collect::<Ints>());
    let reduced = whole.with_shape(&batch.iter().copied().chain(without(shape, &picked)).collect::<Ints>());
    ensure!(slices == full || slices == reduced, "has slices of type `{full}` or `{reduced}`, not `{slices}`");
    Ok(())
}

pub(super) fn gather(ir: &Ir, gather: Gather) -> Verdict {
    let (source, result) = end_types(ir, *gather);
    verify_coordinates(source, gather.indices(ir).ty(ir), ints(gather.gather_dims(ir)), result)
}

pub(super) fn scatter(ir: &Ir, scatter: Scatter) -> Verdict {
    ensure!(scatter.unique(ir).is_some(), "needs `unique`, as it has no way to combine slices that land in one place");
    let dims = ints(scatter.scatter_dims(ir));
    verify_coordinates(scatter.dest(ir).ty(ir), scatter.indices(ir).ty(ir), dims, scatter.source(ir).ty(ir))
}

pub(super) fn parallel_parent(ir: &Ir, op: Op) -> Verdict {
    let combines = |parent: Op| parent.name(ir).as_str() == "scf.forall.in_parallel" || !parent.def(ir).is_registered();
    ensure!(op.parent(ir).is_some_and(combines), "must stand directly in `scf.forall.in_parallel`");
    Ok(())
}

pub(super) fn concat(ir: &Ir, concat: Concat) -> Verdict {
    let inputs = concat.operand_types(ir);
    let result = concat.result_type(ir, 0);
    ensure!(!inputs.is_empty(), "needs at least one input");
    inputs.iter().try_for_each(|&input| verify_same_element(input, result))?;
    let dim = concat.dim(ir).as_i64().unwrap_or(-1);
    ensure!((0..extents(result).len() as i64).contains(&dim), "names dimension {dim}, which `{result}` does not have");
    let Some(shape) = concatenated_shape(&inputs, dim as usize) else {
        bail!("needs its inputs to have one shape, apart from dimension {dim}");
    };
    ensure!(
        compatible_shapes(&shape, extents(result)),
        "gives the shape {}, which is not that of `{result}`",
        spell(&shape)
    );
    Ok(())
}

pub(super) fn pad(ir: &Ir, pad: Pad) -> Verdict {
    let (source, result) = end_types(ir, *pad);
    let low = ints(pad.static_low(ir));
    let high = ints(pad.static_high(ir));
    verify_mixed("low margin", extents(source).len(), low, pad.low(ir))?;
    verify_mixed("high margin", extents(source).len(), high, pad.high(ir))?;
    let shape = padded_shape(extents(source), low, high);
    ensure!(
        join_shapes(&shape, extents(result)).is_some_and(|joined| *joined == *extents(result)),
        "gives the shape {}, which is not that of `{result}`",
        spell(&shape)
    );
    Ok(())
}

pub(super) fn cast(ir: &Ir, cast: Cast) -> Verdict {
    let (source, result) = end_types(ir, *cast);
    verify_same_element(source, result)?;
    verify_shapes_agree(source, result)
}

pub(super) fn bitcast(ir: &Ir, cast: Bitcast) -> Verdict {
    let (source, result) = end_types(ir, *cast);
    let width = |ty: Type| ty.element_or_self().width();
    ensure!(width(source) == width(result), "needs elements of one width in `{source}` and `{result}`");
    verify_shapes_agree(source, result)
}

pub(super) fn collapse_shape(ir: &Ir, collapse: CollapseShape) -> Verdict {
    let (source, result) = end_types(ir, *collapse);
    verify_reassociation(collapse.reassociation(ir), result, source)
}

pub(super) fn expand_shape(ir: &Ir, expand: ExpandShape) -> Verdict {
    let (source, result) = end_types(ir, *expand);
    verify_reassociation(expand.reassociation(ir), source, result)?;
    verify_mixed("output size", extents(result).len(), ints(expand.static_output_shape(ir)), expand.output_shape(ir))
}

pub(super) fn reshape(ir: &Ir, reshape: Reshape) -> Verdict {
    let (source, result) = end_types(ir, *reshape);
    verify_same_element(source, result)?;
    if let (Some(before), Some(after)) = (source.element_count(), result.element_count()) {
        ensure!(before == after, "cannot turn the {before} elements of `{source}` into the {after} of `{result}`");
    }
    verify_shape_operand(reshape.shape(ir).ty(ir), result)
}
