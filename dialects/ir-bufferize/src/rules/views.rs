//! Ops that give another view of a buffer, and the insertion into one.

use std::ops::Range;

use ir_core::{DYNAMIC, InsertPoint, Ir, Op, Type, Value};
use ir_dialects::shapes::{Slice, Strided, collapsed_type, expanded_type, groups_of, has_identity_layout};
use ir_dialects::{arith, memref, tensor};

use crate::buffers::{self, Layout, common_type, copy, memref_type, subview, uncast};
use crate::build::shape_of;
use crate::interface::{Access, Behaviour, Origin, SliceUse};
use crate::rewrite::Buffers;

fn source_buffer(rw: &mut Buffers<'_>, op: Op) -> Value {
    rw.buffer(op.operand(rw, 0))
}

/// `buffer` in the identity layout, which may take a copy.
fn without_gaps(rw: &mut Buffers<'_>, buffer: Value, op: Op) -> Value {
    let ty = buffer.ty(rw);
    let location = op.location(rw);
    rw.allocator().convert(rw, buffer, Layout::Identity.memref(ty, ty.memory_space()), location)
}

pub(super) fn cast(rw: &mut Buffers<'_>, op: Op) {
    let buffer = source_buffer(rw, op);
    let from = buffer.ty(rw);
    let to = op.result_type(rw, 0);
    let location = op.location(rw);
    let cast = match (from.rank(), to.rank()) {
        (None, None) => buffer,
        (None, Some(_)) => buffers::cast(rw, buffer, Layout::Dynamic.memref(to, from.memory_space()), location),
        (Some(_), _) => buffers::cast(rw, buffer, memref_type(to, from.layout(), from.memory_space()), location),
    };
    rw.finish(op, &[cast]);
}

/// Whether the dimensions of each group are sure to follow each other with no gaps.
fn can_merge(ty: Type, groups: &[Range<usize>]) -> bool {
    let (Some(shape), Some(layout)) = (ty.shape(), Strided::of(ty)) else { return false };
    let is_dense = |group: &Range<usize>| {
        let dims: Vec<usize> = group.clone().filter(|&dim| shape[dim] != 1).collect();
        dims.windows(2).all(|pair| {
            let parts = [layout.strides[pair[0]], layout.strides[pair[1]], shape[pair[1]]];
            !parts.contains(&DYNAMIC) && parts[1].checked_mul(parts[2]) == Some(parts[0])
        })
    };
    has_identity_layout(ty) || groups.iter().all(is_dense) && collapsed_type(ty, groups).is_some()
}

pub(super) fn collapse_shape(rw: &mut Buffers<'_>, op: Op) {
    let Some(collapse) = op.cast::<tensor::ops::CollapseShape>(rw) else { return };
    let reassociation = collapse.reassociation(rw);
    let groups = groups_of(reassociation);
    let mut buffer = source_buffer(rw, op);
    if !can_merge(buffer.ty(rw), &groups) {
        buffer = without_gaps(rw, buffer, op);
    }
    let ty = collapsed_type(buffer.ty(rw), &groups).expect("it has no gaps");
    let state = memref::ops::CollapseShape::build(buffer).reassociation(reassociation).result(ty).at(op.location(rw));
    let view = rw.value(state);
    rw.finish(op, &[view]);
}

pub(super) fn expand_shape(rw: &mut Buffers<'_>, op: Op) {
    let Some(expand) = op.cast::<tensor::ops::ExpandShape>(rw) else { return };
    let reassociation = expand.reassociation(rw);
    let buffer = source_buffer(rw, op);
    let ty = expanded_type(buffer.ty(rw), shape_of(rw, expand.result(rw)), &groups_of(reassociation));
    let state = memref::ops::ExpandShape::build(buffer, expand.output_shape(rw))
        .reassociation(reassociation)
        .static_output_shape(expand.static_output_shape(rw))
        .result(ty.expect("a tensor's buffer is strided"))
        .at(op.location(rw));
    let view = rw.value(state);
    rw.finish(op, &[view]);
}

pub(super) fn reshape(rw: &mut Buffers<'_>, op: Op) {
    let operands = rw.operand_buffers(op);
    let location = op.location(rw);
    let ty = operands[0].ty(rw);
    let source = match uncast(rw, operands[0]) {
        ranked if ty.rank().is_none() && ranked.ty(rw).rank().is_some() => without_gaps(rw, ranked, op),
        // Nothing tells the layout behind an unranked type.
        _ if ty.rank().is_none() => rw.allocator().clone_as(rw, operands[0], ty, location),
        _ => without_gaps(rw, operands[0], op),
    };
    let shape = without_gaps(rw, operands[1], op);
    let result = Layout::Identity.memref(op.result_type(rw, 0), ty.memory_space());
    let view = rw.value(memref::ops::Reshape::build(source, shape).result(result).at(location));
    rw.finish(op, &[view]);
}

pub(super) fn describe_select(_: &Ir, _: Op, behaviour: &mut Behaviour) {
    behaviour.operand(1, Access::Pass).operand(2, Access::Pass).may_alias(0, 1).may_alias(0, 2);
}

pub(super) fn select(rw: &mut Buffers<'_>, op: Op) {
    let operands = rw.operand_buffers(op);
    let location = op.location(rw);
    let ty = common_type(op.result_type(rw, 0), &rw.types_of(&operands[1..]));
    let [if_true, if_false] = [operands[1], operands[2]].map(|buffer| rw.allocator().convert(rw, buffer, ty, location));
    let chosen = rw.value(arith::build::select(operands[0], if_true, if_false, location));
    rw.finish(op, &[chosen]);
}

pub(super) fn describe_extract_slice(ir: &Ir, op: Op, behaviour: &mut Behaviour) {
    behaviour.operand(0, Access::Pass).result(0, Origin::View(0));
    behaviour.slice = Some(Box::new(SliceUse::Extracts(Slice::of(ir, op))));
}

pub(super) fn extract_slice(rw: &mut Buffers<'_>, op: Op) {
    let buffer = source_buffer(rw, op);
    let slice = Slice::of(rw, op);
    let shape = shape_of(rw, op.result(rw, 0));
    let location = op.location(rw);
    let view = subview(rw, buffer, &slice, shape, location);
    rw.finish(op, &[view]);
}

pub(super) fn describe_insert_slice(ir: &Ir, op: Op, behaviour: &mut Behaviour) {
    let slice = Slice::of(ir, op);
    let whole = shape_of(ir, op.operand(ir, 1));
    let covers = !whole.contains(&DYNAMIC)
        && slice.has_unit_strides(ir)
        && slice.sizes.iter().zip(whole).all(|(size, &extent)| size.constant(ir) == Some(extent));
    behaviour.operand(1, if covers { Access::Overwrite } else { Access::Update });
    behaviour.slice = Some(Box::new(SliceUse::Inserts(slice)));
    if op.results(ir).is_empty() {
        behaviour.pinned = Some(1);
    } else {
        behaviour.result(0, Origin::Same(1));
    }
}

/// Whether `part` is the view of `whole` at `slice`.
fn is_view(rw: &Buffers<'_>, part: Value, whole: Value, slice: &Slice) -> bool {
    uncast(rw, part).producer::<memref::ops::SubView>(rw).is_some_and(|view| {
        let own = Slice::of(rw, *view);
        let lists = [(&own.offsets, &slice.offsets), (&own.sizes, &slice.sizes), (&own.strides, &slice.strides)];
        uncast(rw, view.source(rw)) == uncast(rw, whole)
            && lists.iter().all(|(own, other)| own.iter().zip(*other).all(|(own, &other)| own.equals(rw, other)))
    })
}

pub(super) fn insert_slice(rw: &mut Buffers<'_>, op: Op) {
    let part = source_buffer(rw, op);
    let whole = rw.buffer(op.operand(rw, 1));
    let slice = Slice::of(rw, op);
    let location = op.location(rw);
    let is_parallel = op.results(rw).is_empty();
    if !is_view(rw, part, whole, &slice) {
        let point = InsertPoint::Before(op.parent(rw).filter(|_| is_parallel).unwrap_or(op));
        rw.at(point, |rw| {
            let view = subview(rw, whole, &slice, shape_of(rw, part), location);
            copy(rw, part, view, location);
        });
    }
    rw.finish(op, &[whole][..usize::from(!is_parallel)]);
}
