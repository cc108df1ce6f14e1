//! Whether an affine op may run where the program would not have run it: only if none of its divisions can trap.

use ir_core::{AffineExpr, AffineKind, AffineOp, Ir, OpView, Value};

use super::applied::{Applied, Side};
use super::ops::{Delinearize, For, If, MapUser, Max, Parallel};
use crate::arith::ops::MaxSI;
use crate::shared::lists::ints;
use crate::shared::mixed::{Mixed, join_mixed};

pub(super) fn computation(ir: &Ir, op: MapUser) -> bool {
    cannot_trap(ir, &op.applied(ir))
}

/// With any other step than 1 the counter might wrap around, and the loop never end.
pub(super) fn counting_loop(ir: &Ir, op: For) -> bool {
    op.stride(ir) == 1 && Side::BOTH.into_iter().all(|side| cannot_trap(ir, &op.bound(ir, side)))
}

pub(super) fn conditional(ir: &Ir, op: If) -> bool {
    cannot_trap(ir, &op.applied(ir))
}

pub(super) fn parallel(ir: &Ir, op: Parallel) -> bool {
    Side::BOTH.into_iter().all(|side| cannot_trap(ir, &op.bounds(ir, side)))
}

/// The bound of the first digit divides nothing.
pub(super) fn delinearize(ir: &Ir, op: Delinearize) -> bool {
    let basis = join_mixed(ints(op.static_basis(ir)), op.dynamic_basis(ir));
    let mut divisors = basis.into_iter().rev().take(op.digits(ir).len().saturating_sub(1)).filter_map(Mixed::value);
    divisors.all(|divisor| least_value(ir, divisor).is_some_and(|least| least > 0))
}

fn cannot_trap(ir: &Ir, applied: &Applied) -> bool {
    let mut is_harmless = true;
    for result in applied.map.results() {
        result.walk(&mut |part| {
            if let AffineKind::Binary(AffineOp::Mod | AffineOp::FloorDiv | AffineOp::CeilDiv, _, divisor) = part.kind()
            {
                is_harmless &= least(ir, applied, divisor).is_some_and(|least| least > 0);
            }
        });
    }
    is_harmless
}

/// A number that `expr` is never below.
fn least(ir: &Ir, applied: &Applied, expr: AffineExpr) -> Option<i64> {
    let not_negative = |operand| least(ir, applied, operand).filter(|&least| least >= 0);
    match expr.kind() {
        AffineKind::Constant(number) => Some(number),
        AffineKind::Binary(AffineOp::Add, lhs, rhs) => least(ir, applied, lhs)?.checked_add(least(ir, applied, rhs)?),
        AffineKind::Binary(AffineOp::Mul, lhs, rhs) => not_negative(lhs)?.checked_mul(not_negative(rhs)?),
        AffineKind::Binary(AffineOp::Mod, ..) => Some(0),
        AffineKind::Binary(op, lhs, rhs) => op.apply(not_negative(lhs)?, rhs.as_constant().filter(|&by| by > 0)?),
        _ => least_value(ir, applied.value_of(expr)?),
    }
}

/// The same for a constant, or the maximum of one and anything else.
fn least_value(ir: &Ir, value: Value) -> Option<i64> {
    let op = value.op(ir)?;
    if op.is::<MaxSI>(ir) {
        op.operands(ir).iter().filter_map(|operand| operand.constant_int(ir)).max()
    } else if op.is::<Max>(ir) {
        MapUser::wrap(op).applied(ir).map.results().iter().filter_map(|result| result.as_constant()).max()
    } else {
        value.constant_int(ir)
    }
}
