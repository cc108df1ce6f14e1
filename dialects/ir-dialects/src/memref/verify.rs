//! The rules of `memref` ops.

use ir_core::{
    AffineMap, Attr, AttrKind, DYNAMIC, Diagnostic, Ir, Op, SymbolTables, Traits, Type, Verdict, bail, counted, ensure,
};

use super::casts::can_cast;
use super::layout;
use super::ops::{
    AtomicRmw, AtomicYield, Cast, CollapseShape, DistinctObjects, DmaStart, ExpandShape, ExtractMetadata,
    GenericAtomicRmw, GetGlobal, Global, MemorySpaceCast, Realloc, ReinterpretCast, Reshape, SubView, Transpose, View,
};
use crate::arith::attrs::ATOMIC_KIND;
use crate::shared::lists::ints;
use crate::shared::mixed::{static_half, verify_mixed};
use crate::shared::reassociation::{groups_of, verify_reassociation};
use crate::shared::shapes::{extents, rank_reduction};
use crate::shared::slice::{Slice, verify_lists, verify_slice};
use crate::shared::strides::{Strided, has_identity_layout, layout_symbols};
use crate::shared::verify::{
    end_types, spell, verify_dynamic_sizes, verify_indices, verify_same_element, verify_shape_operand,
};

fn same_space(source: Type, result: Type) -> Verdict {
    ensure!(source.memory_space() == result.memory_space(), "needs one memory space in `{source}` and `{result}`");
    Ok(())
}

fn identity_layouts(source: Type, result: Type) -> Verdict {
    match [source, result].into_iter().find(|&ty| !has_identity_layout(ty)) {
        Some(ty) => bail!("needs the identity layout, which `{ty}` does not have"),
        None => Ok(()),
    }
}

fn result_is(result: Type, wanted: Option<Type>) -> Verdict {
    let Some(wanted) = wanted else { bail!("merges dimensions that have gaps between them") };
    ensure!(result == wanted, "gives `{wanted}`, not `{result}`");
    Ok(())
}

pub(super) fn allocation(ir: &Ir, op: Op) -> Verdict {
    let ty = op.result_type(ir, 0);
    verify_dynamic_sizes(ty, op.operands_named(ir, "sizes"))?;
    let wanted = layout_symbols(ty);
    let found = op.operands_named(ir, "symbols").len();
    ensure!(wanted == found, "needs {} for the layout of `{ty}`, but has {found}", counted(wanted, "symbol"));
    Ok(())
}

pub(super) fn alloca(ir: &Ir, op: Op) -> Verdict {
    let is_in_scope = op.ancestors(ir).any(|outer| outer.might_have(ir, Traits::ALLOCATION_SCOPE));
    ensure!(is_in_scope, "must stand in an allocation scope, such as a function");
    Ok(())
}

pub(super) fn realloc(ir: &Ir, realloc: Realloc) -> Verdict {
    let (source, result) = end_types(ir, *realloc);
    identity_layouts(source, result)?;
    same_space(source, result)?;
    verify_same_element(source, result)?;
    verify_dynamic_sizes(result, realloc.size(ir).as_slice())
}

pub(super) fn global(ir: &Ir, global: Global) -> Verdict {
    let Some(value) = global.initial_value(ir).filter(|&value| value != Attr::UNIT) else { return Ok(()) };
    let holds_elements = value.is_elements() || matches!(value.kind(), AttrKind::Opaque { .. });
    let (Some(ty), Some(given), true) = (global.r#type(ir).as_type(), value.ty(), holds_elements) else {
        bail!("needs elements or `uninitialized` as its initial value");
    };
    ensure!(
        given.is_tensor() && given.element() == ty.element() && given.shape() == ty.shape(),
        "is a `{ty}`, so it cannot start as a `{given}`"
    );
    Ok(())
}

pub(super) fn get_global(ir: &Ir, get: GetGlobal, tables: &mut SymbolTables) -> Verdict {
    let name = get.name(ir);
    let ty = get.result_type(ir, 0);
    let Some(global) = tables.resolve(ir, *get, name).filter(|symbol| symbol.is::<Global>(ir)) else {
        bail!("refers to {name}, which is not a `memref.global`");
    };
    if global.property(ir, "type") != Some(ty.into()) {
        let error = Diagnostic::error(format!("gives `{ty}`, which is not the type of {name}"));
        return Err(error.with_note(global.location(ir), "the global is declared here"));
    }
    Ok(())
}

pub(super) fn atomic_rmw(ir: &Ir, update: AtomicRmw) -> Verdict {
    verify_indices(ir, update.memref(ir), update.indices(ir))?;
    let kind = update.kind(ir).as_i64().and_then(|kind| ATOMIC_KIND.name_of(kind as u64)).unwrap_or_default();
    let ty = update.value(ir).ty(ir);
    ensure!(kind == "assign" || kind.ends_with('f') == ty.is_float(), "cannot apply `{kind}` to `{ty}`");
    Ok(())
}

pub(super) fn generic_atomic(ir: &Ir, update: GenericAtomicRmw) -> Verdict {
    let ty = update.result_type(ir, 0);
    ensure!(*ir.types_of(update.body(ir).arguments(ir)) == [ty], "needs a body that takes one `{ty}`");
    verify_indices(ir, update.memref(ir), update.indices(ir))
}

pub(super) fn generic_atomic_body(ir: &Ir, update: GenericAtomicRmw) -> Verdict {
    let mut culprit = None;
    for op in update.body(ir).ops(ir) {
        op.walk_inner_first(ir, &mut |op| {
            if culprit.is_none() && op.own_effects(ir).is_none_or(|effects| !effects.is_empty()) {
                culprit = Some(op);
            }
        });
    }
    culprit.map_or(Ok(()), |op| Err(op.error(ir, "may have effects, so it cannot be part of an atomic update")))
}

pub(super) fn atomic_yield(ir: &Ir, exit: AtomicYield) -> Verdict {
    let ty = exit.value(ir).ty(ir);
    ensure!(
        exit.parent(ir).is_some_and(|update| *update.result_types(ir) == [ty]),
        "gives `{ty}`, which is not the element type"
    );
    Ok(())
}

pub(super) fn dma_start(ir: &Ir, start: DmaStart) -> Verdict {
    let Some(transfer) = start.transfer(ir) else {
        bail!("needs a source, a target, a count and a tag, with one index per dimension after each buffer");
    };
    ensure!(matches!(transfer.striding.len(), 0 | 2), "needs both a stride and a count per stride, or neither");
    let numbers = [transfer.source.1, transfer.target.1, &[transfer.count], transfer.tag.1, transfer.striding].concat();
    ensure!(
        numbers.iter().all(|number| number.ty(ir).is_index()),
        "needs its indices, counts and stride to be `index`"
    );
    Ok(())
}

pub(super) fn cast(ir: &Ir, cast: Cast) -> Verdict {
    let (source, result) = end_types(ir, *cast);
    verify_same_element(source, result)?;
    same_space(source, result)?;
    ensure!(source.rank().is_some() || result.rank().is_some(), "needs a ranked type on at least one side");
    ensure!(can_cast(source, result), "needs shapes and layouts that agree, unlike `{source}` and `{result}`");
    Ok(())
}

pub(super) fn memory_space_cast(ir: &Ir, cast: MemorySpaceCast) -> Verdict {
    let (source, result) = end_types(ir, *cast);
    let all_but_space = |ty: Type| (ty.shape(), ty.element(), ty.layout());
    ensure!(
        all_but_space(source) == all_but_space(result),
        "changes more than the memory space from `{source}` to `{result}`"
    );
    Ok(())
}

pub(super) fn distinct_objects(ir: &Ir, op: DistinctObjects) -> Verdict {
    ensure!(!op.inputs(ir).is_empty(), "needs at least one operand");
    ensure!(op.operand_types(ir) == op.result_types(ir), "needs results of the same types as its operands");
    Ok(())
}

pub(super) fn subview(ir: &Ir, subview: SubView) -> Verdict {
    let (source, result) = end_types(ir, *subview);
    verify_slice(ir, *subview, source, result)?;
    same_space(source, result)?;
    let slice = Slice::of(ir, *subview);
    let dropped =
        layout::dropped_dims(source, &slice, result).or_else(|| rank_reduction(&slice.shape(), extents(result)));
    let Some(wanted) = dropped.and_then(|dropped| layout::subview_type(source, &slice, &dropped)) else {
        return Ok(());
    };
    ensure!(Strided::of(wanted) == Strided::of(result), "gives `{wanted}`, whose layout is not that of `{result}`");
    Ok(())
}

pub(super) fn reinterpret_cast(ir: &Ir, cast: ReinterpretCast) -> Verdict {
    let (source, result) = end_types(ir, *cast);
    let slice = verify_lists(ir, *cast, 1, extents(result).len())?;
    same_space(source, result)?;
    verify_same_element(source, result)?;
    let Some(layout) = Strided::of(result) else { return Ok(()) };
    verify_stated("sizes", &slice.shape(), extents(result), result)?;
    verify_stated("offset", &static_half(&slice.offsets), &[layout.offset], result)?;
    verify_stated("strides", &static_half(&slice.strides), &layout.strides, result)
}

/// Checks that an op states each number that is static in its result type.
fn verify_stated(what: &str, stated: &[i64], in_type: &[i64], result: Type) -> Verdict {
    ensure!(
        stated.iter().zip(in_type).all(|(stated, &in_type)| in_type == DYNAMIC || *stated == in_type),
        "has the {what} {}, but `{result}` has {}",
        spell(stated),
        spell(in_type)
    );
    Ok(())
}

fn verify_groups(reassociation: Attr, collapsed: Type, expanded: Type) -> Verdict {
    verify_reassociation(reassociation, collapsed, expanded)?;
    ensure!(
        collapsed.rank() != Some(0) || extents(expanded).iter().all(|&extent| extent == 1),
        "needs all extents of `{expanded}` to be 1, as the other side has rank 0"
    );
    Ok(())
}

pub(super) fn collapse_shape(ir: &Ir, collapse: CollapseShape) -> Verdict {
    let (source, result) = end_types(ir, *collapse);
    verify_groups(collapse.reassociation(ir), result, source)?;
    result_is(result, layout::collapsed_type(source, &groups_of(collapse.reassociation(ir))))
}

pub(super) fn expand_shape(ir: &Ir, expand: ExpandShape) -> Verdict {
    let (source, result) = end_types(ir, *expand);
    verify_groups(expand.reassociation(ir), source, result)?;
    result_is(result, layout::expanded_type(source, extents(result), &groups_of(expand.reassociation(ir))))?;
    let sizes = ints(expand.static_output_shape(ir));
    verify_mixed("output size", extents(result).len(), sizes, expand.output_shape(ir))?;
    verify_stated("output shape", sizes, extents(result), result)
}

pub(super) fn reshape(ir: &Ir, reshape: Reshape) -> Verdict {
    let (source, result) = end_types(ir, *reshape);
    verify_same_element(source, result)?;
    identity_layouts(source, result)?;
    verify_shape_operand(reshape.shape(ir).ty(ir), result)
}

pub(super) fn transpose(ir: &Ir, transpose: Transpose) -> Verdict {
    let (source, result) = end_types(ir, *transpose);
    let fits = |map: &AffineMap| map.is_permutation() && map.results().len() == extents(source).len();
    let Some(map) = transpose.permutation(ir).as_affine_map().filter(fits) else {
        bail!("needs a permutation of the dimensions of `{source}`");
    };
    // The result may spell its layout in any way.
    let respelled = Strided::of(result).map(|layout| layout.memref(extents(result), result));
    let wanted = layout::transposed_type(source, map);
    if respelled == wanted { Ok(()) } else { result_is(result, wanted) }
}

pub(super) fn view(ir: &Ir, view: View) -> Verdict {
    let (source, result) = end_types(ir, *view);
    identity_layouts(source, result)?;
    same_space(source, result)?;
    verify_dynamic_sizes(result, view.sizes(ir))
}

pub(super) fn extract_metadata(ir: &Ir, metadata: ExtractMetadata) -> Verdict {
    let wanted = layout::metadata_types(metadata.source(ir).ty(ir));
    ensure!(
        metadata.result_types(ir) == wanted,
        "gives `{}` and {} of type `index`",
        wanted[0],
        counted(wanted.len() - 1, "result")
    );
    Ok(())
}
