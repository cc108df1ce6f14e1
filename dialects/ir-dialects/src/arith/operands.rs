//! Quick looks at the operands and flags of an op, and at the ops behind them.

use ir_core::{ApInt, Attr, Ir, Op, OpView, Value};

use crate::shared::constants::uniform_int;

/// The first two operands. It is quicker than a view's accessors, which look groups up.
#[inline]
pub(super) fn pair(ir: &Ir, op: Op) -> (Value, Value) {
    let operands = op.operands(ir);
    (operands[0], operands[1])
}

/// The operands of the binary `V` that defines `value`.
#[inline]
pub(super) fn pair_behind<V: OpView>(ir: &Ir, value: Value) -> Option<(Value, Value)> {
    Some(pair(ir, value.producer::<V>(ir)?.op()))
}

/// The operand of the unary `V` that defines `value`.
#[inline]
pub(super) fn input_behind<V: OpView>(ir: &Ir, value: Value) -> Option<Value> {
    Some(value.producer::<V>(ir)?.op().operand(ir, 0))
}

/// The `overflowFlags` or `fastmath` of an op.
#[inline]
pub(crate) fn flags(ir: &Ir, op: Op) -> u64 {
    op.property(ir, "overflowFlags").or_else(|| op.property(ir, "fastmath")).and_then(Attr::as_enum).unwrap_or(0)
}

/// Whether `constant` is an integer, or a splat of one, that passes `test`.
#[inline]
pub(super) fn is_int(constant: Option<Attr>, test: impl FnOnce(&ApInt) -> bool) -> bool {
    constant.and_then(uniform_int).is_some_and(|value| test(&value))
}
