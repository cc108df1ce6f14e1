//! What the patterns of loops need of `tensor`. Without that dialect, none of them applies.

use ir_core::{InsertPoint, Ir, Location, Op, OpState, Rewriter, Type, Value};

use crate::scf::ops::Forall;
use crate::shared::regions::block_of;
use crate::shared::shapes::knows_as_much;
use crate::shared::slice::Slice;

/// Starts describing an op of `tensor`. Only IR that holds one already leads here.
fn tensor_op(ir: &Ir, name: &str, location: Location) -> OpState {
    let name = ir.context().dialect("tensor").and_then(|dialect| dialect.op(name));
    OpState::new(name.expect("the context knows `tensor`"), location)
}

/// The source of the `tensor.cast` that gives `value`, if the cast only forgets extents.
pub(super) fn more_static_source(ir: &Ir, value: Value) -> Option<Value> {
    let (ty, shape) = (value.ty(ir), value.ty(ir).shape()?);
    let cast = value.op(ir).filter(|cast| cast.name(ir).as_str() == "tensor.cast" && cast.def(ir).is_registered())?;
    let (source, from) = (cast.operand(ir, 0), cast.operand(ir, 0).ty(ir));
    (from != ty && from.encoding() == ty.encoding() && knows_as_much(from.shape()?, shape)).then_some(source)
}

pub(super) fn cast(rw: &mut Rewriter<'_>, location: Location, source: Value, to: Type) -> Value {
    rw.value(tensor_op(rw, "tensor.cast", location).operand(source).result(to))
}

/// Gives an argument of the body of `op` the type `ty`, and its users a cast to the type that it had.
pub(super) fn retype_argument(rw: &mut Rewriter<'_>, op: Op, argument: Value, ty: Type) {
    let (old, start) = (argument.ty(rw), InsertPoint::start(rw, block_of(rw, op.region(rw, 0))));
    rw.modify(op, |ir| ir.set_type(argument, ty));
    let as_before = rw.at(start, |rw| cast(rw, op.location(rw), argument, old));
    rw.replace_uses_if(argument, as_before, |ir, operand| Some(operand.op()) != as_before.op(ir));
}

/// The `tensor.insert_slice` that does to `whole` what `write` does to its destination.
pub(super) fn insert_like(rw: &mut Rewriter<'_>, location: Location, write: Op, whole: Value) -> Value {
    let state = tensor_op(rw, "tensor.insert_slice", location).operand(write.operand(rw, 0)).operand(whole);
    rw.value(Slice::of(rw, write).add_to(state).result(whole.ty(rw)))
}

/// A result of `scf.forall` has the extents of the tensor that it starts as.
pub(super) fn extent_of_forall(rw: &mut Rewriter<'_>, dim: Op) -> Option<()> {
    let result = dim.operand(rw, 0);
    let initial = result.producer::<Forall>(rw)?.shared(rw)[result.index(rw)];
    (initial != result).then(|| rw.set_operand(dim, 0, initial))
}
