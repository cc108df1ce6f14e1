//! Patterns on integer arithmetic.

use ir_core::{ApInt, Attr, Ir, Location, Op, OpName, OpState, Rewriter, Type, Value};

use super::{merged_location, replace};
use crate::arith::attrs::{NO_SIGNED_WRAP, NO_UNSIGNED_WRAP, overflow_flags};
use crate::arith::build::{self, CastOp};
use crate::arith::fold::{flags, is_int, pair, pair_behind};
use crate::arith::{AddI, IntPredicate, MulI, SubI};

fn with_flags(name: OpName, operands: [Value; 2], ty: Type, flags: u64, location: Location) -> OpState {
    let mut state = OpState::new(name, location).operands(&operands).result(ty);
    state.set_property_at(0, Some(overflow_flags(flags)));
    state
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

/// `(x + 1) - 3` becomes `x + -2`, and so on for each way to nest two sums or differences.
pub(in crate::arith) fn merge_constant_terms(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    use Form::{From, Minus, Plus};
    let (outer_form, middle, outer) = as_offset(rewriter, op)?;
    let inner_op = middle.op(rewriter).filter(|&inner| inner != op)?;
    let (inner_form, unknown, inner) = as_offset(rewriter, inner_op)?;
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
    let mut kept = flags(rewriter, op) & flags(rewriter, inner_op);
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

    let (ty, location) = (op.result_type(rewriter, 0), merged_location(rewriter, op, &[middle]));
    let constant = rewriter.value(build::constant(Attr::integer(ty, merged), location));
    let name = if form == Plus { AddI::NAME } else { SubI::NAME };
    let operands = if form == From { [constant, unknown] } else { [unknown, constant] };
    replace(rewriter, op, with_flags(name, operands, ty, kept, location))
}

/// `(x * 2) * 3` becomes `x * 6`.
pub(in crate::arith) fn merge_constant_factors(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (middle, outer) = pair(rewriter, op);
    let inner_op = *middle.producer::<MulI>(rewriter).filter(|&inner| *inner != op)?;
    let (unknown, inner) = pair(rewriter, inner_op);
    let (outer, inner) = (scalar(rewriter, outer)?, scalar(rewriter, inner)?);
    let mut kept = flags(rewriter, op) & flags(rewriter, inner_op);
    if kept != 0 && inner.checked_smul(outer).is_none() {
        kept &= !NO_SIGNED_WRAP;
    }
    let (ty, location) = (op.result_type(rewriter, 0), merged_location(rewriter, op, &[middle]));
    let constant = rewriter.value(build::constant(Attr::integer(ty, inner * outer), location));
    replace(rewriter, op, with_flags(MulI::NAME, [unknown, constant], ty, kept, location))
}

/// `x + y * -1` becomes `x - y`.
pub(in crate::arith) fn add_negated(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (lhs, rhs) = pair(rewriter, op);
    let (minuend, product, subtrahend) = [(lhs, rhs), (rhs, lhs)].into_iter().find_map(|(other, product)| {
        let (input, factor) = pair_behind::<MulI>(rewriter, product)?;
        is_int(factor.constant(rewriter), ApInt::is_all_ones).then_some((other, product, input))
    })?;
    let (ty, location) = (op.result_type(rewriter, 0), merged_location(rewriter, op, &[product]));
    replace(rewriter, op, with_flags(SubI::NAME, [minuend, subtrahend], ty, 0, location))
}

/// `(a - b) - a` becomes `0 - b`.
pub(in crate::arith) fn cancel_minuend(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (lhs, rhs) = pair(rewriter, op);
    let (_, subtrahend) = pair_behind::<SubI>(rewriter, lhs).filter(|inner| inner.0 == rhs)?;
    let ty = op.result_type(rewriter, 0);
    let (zero, kept) = (Attr::zero(ty)?, flags(rewriter, op) & flags(rewriter, lhs.op(rewriter)?));
    let location = merged_location(rewriter, op, &[lhs]);
    let zero = rewriter.value(build::constant(zero, location));
    replace(rewriter, op, with_flags(SubI::NAME, [zero, subtrahend], ty, kept, location))
}

/// An extended sum or product whose second result is unused becomes the plain op called `plain`.
pub(in crate::arith) fn drop_upper_part(rewriter: &mut Rewriter<'_>, op: Op, plain: OpName) -> Option<()> {
    op.result(rewriter, 1).is_unused(rewriter).then_some(())?;
    let (operands, lower) = (pair(rewriter, op).into(), op.result(rewriter, 0));
    let state = with_flags(plain, operands, lower.ty(rewriter), 0, op.location(rewriter));
    let value = rewriter.value(state);
    rewriter.replace_uses(lower, value);
    rewriter.erase(op);
    Some(())
}

/// The halves of `x * 1` are `x` and copies of its sign.
pub(in crate::arith) fn signed_product_with_one(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (lhs, rhs) = pair(rewriter, op);
    let (ty, location) = (lhs.ty(rewriter), op.location(rewriter));
    // The one of `i1` is -1, and nothing extends to `index`.
    if !is_int(rhs.constant(rewriter), ApInt::is_one)
        || ty.element_or_self().width()? == 1
        || lhs.op(rewriter) == Some(op)
    {
        return None;
    }
    let zero = rewriter.value(build::constant(Attr::zero(ty)?, location));
    let is_negative = rewriter.value(build::cmpi(IntPredicate::Slt, lhs, zero, location));
    let high = rewriter.value(build::cast(CastOp::ExtSI, is_negative, ty, location));
    rewriter.replace(op, &[lhs, high]);
    Some(())
}
