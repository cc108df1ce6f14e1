//! Ops whose result is a new buffer.

use ir_core::{Attr, DYNAMIC, Ir, Location, Op, Type, Value, Values};
use ir_dialects::arith::build::{BinaryOp, index};
use ir_dialects::shapes::{Mixed, MixedList, Slice, StoredList};
use ir_dialects::{bufferization, memref, tensor};

use crate::buffers::{Layout, cast, copy, subview};
use crate::build::{compute, extent, extents, fill, inline_body, shape_of, tabulate};
use crate::interface::{Behaviour, Origin};
use crate::rewrite::Buffers;

/// A buffer for the result of `op`.
fn allocate(rw: &mut Buffers<'_>, op: Op, sizes: &[Value]) -> Value {
    rw.allocate(op.result_type(rw, 0), sizes, op.location(rw))
}

/// The same, from all its extents.
fn allocate_sized(rw: &mut Buffers<'_>, op: Op, sizes: &[Mixed]) -> Value {
    let ty = Layout::Identity.memref(op.result_type(rw, 0), None);
    let location = op.location(rw);
    rw.allocator().sized(rw, ty, sizes, location)
}

pub(super) fn constant(rw: &mut Buffers<'_>, op: Op) {
    let value = op.property(rw, "value").expect("a verified constant has its value");
    let ty = Layout::Identity.memref(op.result_type(rw, 0), None);
    let location = op.location(rw);
    let name = rw.global(op, value, ty);
    let buffer = rw.value(memref::ops::GetGlobal::build().name(Attr::symbol_ref(name)).memref(ty).at(location));
    rw.finish(op, &[buffer]);
}

pub(super) fn empty(rw: &mut Buffers<'_>, op: Op) {
    let sizes: Values = op.operands(rw).into();
    let buffer = allocate(rw, op, &sizes);
    rw.finish(op, &[buffer]);
}

/// Its extents mean nothing either, so 0 does for each `?`.
pub(super) fn poison(rw: &mut Buffers<'_>, op: Op) {
    let ty = op.result_type(rw, 0);
    let location = op.location(rw);
    let ranked = if ty.rank().is_some() { ty } else { Type::tensor(&[], ty.element_or_self()) };
    let dynamic = ranked.shape().unwrap_or_default().iter().filter(|&&extent| extent == DYNAMIC);
    let sizes: Values = dynamic.map(|_| rw.value(index(0, location))).collect();
    let buffer = rw.allocate(ranked, &sizes, location);
    let buffer = cast(rw, buffer, Layout::Identity.memref(ty, None), location);
    rw.finish(op, &[buffer]);
}

pub(super) fn describe_alloc_tensor(ir: &Ir, op: Op, behaviour: &mut Behaviour) {
    if op.operands_named(ir, "copy").is_empty() {
        behaviour.result(0, Origin::Undefined);
    }
}

pub(super) fn alloc_tensor(rw: &mut Buffers<'_>, op: Op) {
    let Some(alloc) = op.cast::<bufferization::ops::AllocTensor>(rw) else { return };
    let location = op.location(rw);
    let source = alloc.copy(rw).map(|tensor| rw.buffer(tensor));
    let space = alloc.memory_space(rw).or_else(|| source?.ty(rw).memory_space());
    let ty = Layout::Identity.memref(op.result_type(rw, 0), space);
    let sizes: Values = alloc.sizes(rw).into();
    let buffer = match source {
        Some(source) => rw.allocator().clone_as(rw, source, ty, location),
        None => rw.allocator().plain(rw, ty, &sizes, location),
    };
    rw.finish(op, &[buffer]);
}

pub(super) fn from_elements(rw: &mut Buffers<'_>, op: Op) {
    let location = op.location(rw);
    let buffer = allocate(rw, op, &[]);
    let shape = shape_of(rw, buffer);
    let longest = if shape.contains(&0) { 0 } else { shape.iter().copied().max().unwrap_or(0) };
    let numbers: Vec<Value> = (0..longest).map(|number| rw.value(index(number, location))).collect();
    for position in 0..op.operands(rw).len() {
        let mut indices = Values::new();
        let mut rest = position;
        for &extent in shape.iter().rev() {
            indices.insert(0, numbers[rest % extent as usize]);
            rest /= extent as usize;
        }
        let store = memref::ops::Store::build(op.operand(rw, position), buffer, &indices).at(location);
        rw.insert(store);
    }
    rw.finish(op, &[buffer]);
}

pub(super) fn splat(rw: &mut Buffers<'_>, op: Op) {
    let operands: Values = op.operands(rw).into();
    let location = op.location(rw);
    let buffer = allocate(rw, op, &operands[1..]);
    fill(rw, operands[0], buffer, location);
    rw.finish(op, &[buffer]);
}

pub(super) fn generate(rw: &mut Buffers<'_>, op: Op) {
    let sizes: Values = op.operands(rw).into();
    let location = op.location(rw);
    let buffer = allocate(rw, op, &sizes);
    tabulate(rw, buffer, location, |rw, indices| inline_body(rw, op.region(rw, 0), indices)[0]);
    rw.finish(op, &[buffer]);
}

fn copy_into(rw: &mut Buffers<'_>, part: Value, whole: Value, offsets: MixedList, location: Location) {
    let slice = Slice::dense(offsets, extents(rw, part, location));
    let shape = shape_of(rw, part);
    let view = subview(rw, whole, &slice, shape, location);
    copy(rw, part, view, location);
}

pub(super) fn concat(rw: &mut Buffers<'_>, op: Op) {
    let parts = rw.operand_buffers(op);
    let location = op.location(rw);
    let dim = op.property(rw, "dim").and_then(Attr::as_i64).unwrap_or_default() as usize;
    let mut sizes = extents(rw, parts[0], location);
    let mut starts = vec![Mixed::Static(0)];
    for &part in &parts[1..] {
        starts.push(sizes[dim]);
        let length = extent(rw, part, dim, location);
        sizes[dim] = compute(rw, BinaryOp::AddI, sizes[dim], length, location);
    }
    let buffer = allocate_sized(rw, op, &sizes);
    for (&part, start) in parts.iter().zip(starts) {
        let mut offsets = MixedList::from_elem(Mixed::Static(0), sizes.len());
        offsets[dim] = start;
        copy_into(rw, part, buffer, offsets, location);
    }
    rw.finish(op, &[buffer]);
}

pub(super) fn pad(rw: &mut Buffers<'_>, op: Op) {
    let Some(pad) = op.cast::<tensor::ops::Pad>(rw) else { return };
    let location = op.location(rw);
    let source = rw.buffer(pad.source(rw));
    let sizes = crate::expand::padded_sizes(rw, pad, source);
    let buffer = allocate_sized(rw, op, &sizes);
    crate::expand::fill_with_padding(rw, pad, buffer);
    let low = StoredList { numbers: "static_low", values: "low" }.of(rw, op);
    copy_into(rw, source, buffer, low, location);
    rw.finish(op, &[buffer]);
}
