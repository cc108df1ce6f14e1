//! Ops in destination style: each result is a new version of a tensor operand, and has its type.

use ir_core::{Ir, Op, OpDefBuilder, Rewriter, Type, Types, Value, Values};

use super::casts::CASTS;

/// An interface that says that an op's second operand group holds its destinations.
pub(crate) struct Destinations;

/// That group, whatever an op calls it.
pub(crate) const DESTINATIONS: usize = 1;

/// Whether an op would verify with operands of these types. A cast can hide extents that contradict
/// each other, which is a fault only if the op runs.
pub(crate) trait Accepts: Fn(&Ir, Op, &[Type]) -> bool + Send + Sync + 'static {}
impl<F: Fn(&Ir, Op, &[Type]) -> bool + Send + Sync + 'static> Accepts for F {}

/// Describes an op in destination style that casts before it can be folded into.
pub(crate) fn writes_into(op: OpDefBuilder, accepts: impl Accepts) -> OpDefBuilder {
    op.interface(&Destinations).pattern("absorb-casts", move |rw, op| absorb_casts(rw, op, &accepts))
}

/// Accepts any extents.
pub(crate) fn any_shapes(_: &Ir, _: Op, _: &[Type]) -> bool {
    true
}

/// Accepts a source and a destination that could have one shape.
pub(crate) fn same_shapes(_: &Ir, _: Op, types: &[Type]) -> bool {
    types[0].has_compatible_shape(types[1])
}

/// The operand that `result` is a new version of.
pub(crate) fn destination_of(ir: &Ir, result: Value) -> Option<Value> {
    let op = result.op(ir).filter(|op| op.interface::<Destinations>(ir).is_some())?;
    op.operand_group(ir, DESTINATIONS).get(result.index(ir)).copied()
}

/// The tensor that `tensor` has its shape from: the source of a cast, or the destination of an op.
pub(super) fn shape_source(ir: &Ir, tensor: Value) -> Option<Value> {
    let source = CASTS.source(ir, tensor).or_else(|| destination_of(ir, tensor))?;
    (source.ty(ir).rank() != Some(0)).then_some(source)
}

/// Gives each result the type that its destination has now.
pub(crate) fn follow_destinations(rw: &mut Rewriter<'_>, op: Op) {
    let types: Types =
        op.results(rw).iter().map(|&result| destination_of(rw, result).unwrap_or(result).ty(rw)).collect();
    CASTS.retype_results(rw, op, &types);
}

/// `op(cast %t)` becomes `cast(op(%t))`, if the cast only forgets and the op `accepts` what it hid. An op under a
/// mask stays, as there is no room for a cast beside it.
pub(crate) fn absorb_casts(rw: &mut Rewriter<'_>, op: Op, accepts: &impl Accepts) -> Option<()> {
    let sharper: Values = op.operands(rw).iter().map(|&value| CASTS.sharper(rw, value).unwrap_or(value)).collect();
    if *sharper == *op.operands(rw) || op.is_tied_to_parent(rw) || !accepts(rw, op, &rw.types_of(&sharper)) {
        return None;
    }
    rw.modify(op, |ir| ir.set_operands(op, &sharper));
    follow_destinations(rw, op);
    Some(())
}
