//! The ops at the border between tensors and the program's own buffers.

use ir_core::{Ir, Op};
use ir_dialects::bufferization::ops::{ToBuffer, ToTensor};
use ir_dialects::memref;
use ir_dialects::shapes::Strided;

use crate::buffers::{Layout, copy};
use crate::build::is_tensor;
use crate::interface::{Access, Behaviour, Origin};
use crate::rewrite::Buffers;

pub(super) fn describe_to_tensor(ir: &Ir, op: Op, behaviour: &mut Behaviour) {
    let Some(op) = op.cast::<ToTensor>(ir) else { return };
    // Without `restrict` the tensor is a copy, which may be written.
    if op.restrict(ir).is_some() && op.writable(ir).is_none() {
        behaviour.result(0, Origin::ReadOnly);
    }
}

/// It serves as a bridge as it is, unless views cannot be taken of its buffer.
pub(super) fn to_tensor(rw: &mut Buffers<'_>, op: Op) {
    let buffer = op.operand(rw, 0);
    let ty = buffer.ty(rw);
    let location = op.location(rw);
    if ty.rank().is_some() && Strided::of(ty).is_none() {
        let strided = rw.allocator().clone_as(rw, buffer, Layout::Identity.memref(ty, ty.memory_space()), location);
        rw.finish(op, &[strided]);
    }
}

pub(super) fn describe_to_buffer(ir: &Ir, op: Op, behaviour: &mut Behaviour) {
    if op.cast::<ToBuffer>(ir).is_some_and(|op| op.read_only(ir).is_none()) {
        behaviour.operand(0, Access::Update);
    }
    behaviour.escapes.push(0);
}

pub(super) fn to_buffer(rw: &mut Buffers<'_>, op: Op) {
    let tensor = op.operand(rw, 0);
    if tensor.producer::<ToTensor>(rw).is_some() {
        let buffer = rw.buffer(tensor);
        let ty = op.result_type(rw, 0);
        let location = op.location(rw);
        let converted = rw.allocator().convert(rw, buffer, ty, location);
        rw.finish(op, &[converted]);
    }
}

pub(super) fn describe_materialize(ir: &Ir, op: Op, behaviour: &mut Behaviour) {
    if is_tensor(ir, op.operand(ir, 1)) {
        behaviour.operand(1, Access::Overwrite).result(0, Origin::Same(1)).in_step(&[0, 1]);
        behaviour.pinned = Some(1);
    }
}

pub(super) fn materialize(rw: &mut Buffers<'_>, op: Op) {
    let operands = rw.operand_buffers(op);
    let location = op.location(rw);
    copy(rw, operands[0], operands[1], location);
    rw.finish(op, &operands[1..][..op.results(rw).len()]);
}

pub(super) fn dealloc_tensor(rw: &mut Buffers<'_>, op: Op) {
    if !rw.options.frees_buffers {
        let buffer = rw.buffer(op.operand(rw, 0));
        let dealloc = memref::ops::Dealloc::build(buffer).at(op.location(rw));
        rw.insert(dealloc);
    }
    rw.finish(op, &[]);
}
