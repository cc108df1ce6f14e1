//! Patterns on integer arithmetic.

use ir_core::{ApInt, Attr, Ir, Location, Op, OpName, OpState, Rewriter, Type, Value};

use super::merged_location;
use crate::arith::attrs::{NO_SIGNED_WRAP, NO_UNSIGNED_WRAP, overflow_flags};
use crate::arith::build::CastOp;
use crate::arith::operands::{flags, is_int, pair, pair_behind};
use crate::arith::ops::{AddI, MulI, SubI};
use crate::arith::{IntPredicate, build};
use crate::shared::edits::replace;

fn with_flags(name: OpName, operands: [Value; 2], ty: Type, flags: u64, location: Location) -> OpState {
    OpState::new(name, location).operands(&operands).result(ty).with("overflowFlags", overflow_flags(flags))
}

/// How a sum or difference combines an unknown `x` with a scalar constant `c`.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `x + c`
    Plus,
    /// `x - c`
    Minus,
    /// `c - x`
    From,
}

#[inline]
fn scalar(ir: &Ir, value: Value) -> Option<&'static ApInt> {
    value.constant(ir)?.as_int()
}

#[inline]
fn as_offset(ir: &Ir, op: Op) -> Option<(Form, Value, &'static ApInt)> {
    let is_sum = op.is::<AddI>(ir);
    if !is_sum && !op.is::<SubI>(ir) {
        return None;
    }
    let (lhs, rhs) = pair(ir, op);
    match scalar(ir, rhs) {
        Some(constant) => Some((if is_sum { Form::Plus } else { Form::Minus }, lhs, constant)),
        None if is_sum => None,
        None => Some((Form::From, rhs, scalar(ir, lhs)?)),
    }
}

/// `(x + 1) - 3` becomes `x + -2`, and so on for each way to nest two sums or differences. Wrapping sums may be
/// regrouped; a promise not to wrap stays only if both made it and the new constant keeps it.
pub(in crate::arith) fn merge_constant_terms(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    use Form::{From, Minus, Plus};
    let (outer_form, middle, outer) = as_offset(rw, op)?;
    let inner_op = middle.op(rw).filter(|&inner| inner != op)?;
    let (inner_form, unknown, inner) = as_offset(rw, inner_op)?;
    let (form, a, adds, b) = match (inner_form, outer_form) {
        (Plus, Plus) => (Plus, inner, true, outer),
        (Minus, Plus) | (From, From) => (Plus, outer, false, inner),
        (Plus, Minus) => (Plus, inner, false, outer),
        (Minus, Minus) => (Minus, inner, true, outer),
        (From, Plus) | (Minus, From) => (From, inner, true, outer),
        (From, Minus) => (From, inner, false, outer),
        (Plus, From) => (From, outer, false, inner),
    };
    let (merged, signed, unsigned) = match adds {
        true => (a + b, a.checked_sadd(b), a.checked_uadd(b)),
        false => (a - b, a.checked_ssub(b), a.checked_usub(b)),
    };

    // A constant that has wrapped makes the new op wrap where the old ones did not. The other
    // unsigned overflows mean that the old ops always wrapped, so any flags will do.
    let mut kept = flags(rw, op) & flags(rw, inner_op);
    if signed.is_none() {
        kept &= !NO_SIGNED_WRAP;
    }
    if unsigned.is_none() && form == if adds { From } else { Plus } {
        kept &= !NO_UNSIGNED_WRAP;
    }
    // mlir-opt keeps no flags for this one form.
    if (inner_form, outer_form) == (Plus, Minus) {
        kept = 0;
    }

    let ty = op.result_type(rw, 0);
    let location = merged_location(rw, op, &[middle]);
    let constant = rw.value(build::constant(Attr::integer(ty, merged), location));
    let name = if form == Plus { AddI::NAME } else { SubI::NAME };
    let operands = if form == From { [constant, unknown] } else { [unknown, constant] };
    replace(rw, op, with_flags(name, operands, ty, kept, location))
}

/// `(x * 2) * 3` becomes `x * 6`. `nsw` stays only if both had it and the constant does not wrap. If that wraps
/// unsigned, `nuw` left only 0 for `x`.
pub(in crate::arith) fn merge_constant_factors(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (middle, outer) = pair(rw, op);
    let inner_op = *middle.producer::<MulI>(rw).filter(|&inner| *inner != op)?;
    let (unknown, inner) = pair(rw, inner_op);
    let outer = scalar(rw, outer)?;
    let inner = scalar(rw, inner)?;
    let mut kept = flags(rw, op) & flags(rw, inner_op);
    if kept != 0 && inner.checked_smul(outer).is_none() {
        kept &= !NO_SIGNED_WRAP;
    }
    let ty = op.result_type(rw, 0);
    let location = merged_location(rw, op, &[middle]);
    let constant = rw.value(build::constant(Attr::integer(ty, inner * outer), location));
    replace(rw, op, with_flags(MulI::NAME, [unknown, constant], ty, kept, location))
}

/// `x + y * -1` becomes `x - y`, with no promise about wrapping.
pub(in crate::arith) fn add_negated(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (lhs, rhs) = pair(rw, op);
    let (minuend, product, subtrahend) = [(lhs, rhs), (rhs, lhs)].into_iter().find_map(|(other, product)| {
        let (input, factor) = pair_behind::<MulI>(rw, product)?;
        is_int(factor.constant(rw), ApInt::is_all_ones).then_some((other, product, input))
    })?;
    let ty = op.result_type(rw, 0);
    let location = merged_location(rw, op, &[product]);
    replace(rw, op, with_flags(SubI::NAME, [minuend, subtrahend], ty, 0, location))
}

/// `(a - b) - a` becomes `0 - b`. If neither step wraps, the new one does not, so the flags that both have stay.
pub(in crate::arith) fn cancel_minuend(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (lhs, rhs) = pair(rw, op);
    let (_, subtrahend) = pair_behind::<SubI>(rw, lhs).filter(|inner| inner.0 == rhs)?;
    let ty = op.result_type(rw, 0);
    let zero = Attr::zero(ty)?;
    let kept = flags(rw, op) & flags(rw, lhs.op(rw)?);
    let location = merged_location(rw, op, &[lhs]);
    let zero = rw.value(build::constant(zero, location));
    replace(rw, op, with_flags(SubI::NAME, [zero, subtrahend], ty, kept, location))
}

/// `addui_extended(a, b)` becomes `addi(a, b)`, the op called `plain`, and likewise a product. Only if the second
/// result is unused; the first does not depend on signedness.
pub(in crate::arith) fn drop_upper_part(rw: &mut Rewriter<'_>, op: Op, plain: OpName) -> Option<()> {
    if !op.result(rw, 1).is_unused(rw) {
        return None;
    }
    let operands = pair(rw, op).into();
    let lower = op.result(rw, 0);
    let state = with_flags(plain, operands, lower.ty(rw), 0, op.location(rw));
    let value = rw.value(state);
    rw.replace_uses(lower, value);
    rw.erase(op);
    Some(())
}

/// `mulsi_extended(x, 1)` becomes `x` and `extsi(x < 0)`: the high half holds copies of the sign.
pub(in crate::arith) fn signed_product_with_one(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (lhs, rhs) = pair(rw, op);
    let ty = lhs.ty(rw);
    let location = op.location(rw);
    // The one of `i1` is -1, and nothing extends to `index`.
    if !is_int(rhs.constant(rw), ApInt::is_one) || ty.element_or_self().width()? == 1 || lhs.op(rw) == Some(op) {
        return None;
    }
    let zero = rw.value(build::constant(Attr::zero(ty)?, location));
    let is_negative = rw.value(build::cmpi(IntPredicate::Slt, lhs, zero, location));
    let high = rw.value(build::cast(CastOp::ExtSI, is_negative, ty, location));
    rw.replace(op, &[lhs, high]);
    Some(())
}
