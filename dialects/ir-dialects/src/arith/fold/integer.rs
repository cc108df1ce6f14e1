//! Integer arithmetic. What would trap or be poison is left as it is.

use ir_core::{ApInt, Attr, Folded, Folder, Ir, Op, Value};

use super::rhs_is;
use crate::arith::attrs::{NO_SIGNED_WRAP, NO_UNSIGNED_WRAP};
use crate::arith::operands::{flags, is_int, pair, pair_behind};
use crate::arith::ops::{AddI, AndI, MulI, SubI, XOrI};
use crate::shared::constants::{combine_operands, fold_binary, uniform_int, zip};

#[inline]
fn compute(ir: &Folder<'_>, op: Op, compute: impl Fn(&ApInt, &ApInt) -> Option<ApInt>) -> Option<Folded> {
    fold_binary(ir, op, compute)
}

/// Folds to the left operand if the right one is `neutral`, and else computes on constants.
#[inline]
fn with_neutral(
    ir: &Folder<'_>,
    op: Op,
    neutral: impl FnOnce(&ApInt) -> bool,
    evaluate: impl Fn(&ApInt, &ApInt) -> Option<ApInt>,
) -> Option<Folded> {
    if rhs_is(ir, neutral) { Some(op.operand(ir, 0).into()) } else { compute(ir, op, evaluate) }
}

fn zero(ir: &Ir, op: Op) -> Option<Folded> {
    Attr::zero(op.result_type(ir, 0)).map(Folded::from)
}

/// The member of a pair that is not `known`, if one is.
#[inline]
fn other_of((first, second): (Value, Value), known: Value) -> Option<Value> {
    if second == known { Some(first) } else { (first == known).then_some(second) }
}

/// `x + 0` and `(x - y) + y` become `x`. Wrapping sums undo each other exactly.
pub(in crate::arith) fn add(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(ir, op);
    if rhs_is(ir, ApInt::is_zero) {
        return Some(lhs.into());
    }
    let undone = |difference, term| pair_behind::<SubI>(ir, difference).filter(|inner| inner.1 == term);
    match undone(lhs, rhs).or_else(|| undone(rhs, lhs)) {
        Some((minuend, _)) => Some(minuend.into()),
        None => compute(ir, op, |a, b| Some(a + b)),
    }
}

/// `x - x` becomes 0; `x - 0` and `(x + y) - y` become `x`. Wrapping sums undo each other exactly.
pub(in crate::arith) fn sub(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(ir, op);
    if lhs == rhs
        && let Some(zero) = zero(ir, op)
    {
        return Some(zero);
    }
    if rhs_is(ir, ApInt::is_zero) {
        return Some(lhs.into());
    }
    match pair_behind::<AddI>(ir, lhs).and_then(|terms| other_of(terms, rhs)) {
        Some(rest) => Some(rest.into()),
        None => compute(ir, op, |a, b| Some(a - b)),
    }
}

/// `x * 0` becomes 0, and `x * 1` becomes `x`.
pub(in crate::arith) fn mul(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    if rhs_is(ir, ApInt::is_zero) {
        return Some(op.operand(ir, 1).into());
    }
    with_neutral(ir, op, ApInt::is_one, |a, b| Some(a * b))
}

/// `x / 1` and `(x * y) / y` become `x`. The second only if the product promises not to wrap, in the signedness of the
/// division.
pub(in crate::arith) fn div<const SIGNED: bool>(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(ir, op);
    let no_wrap = if SIGNED { NO_SIGNED_WRAP } else { NO_UNSIGNED_WRAP };
    if !rhs_is(ir, ApInt::is_one)
        && let Some(product) = lhs.producer::<MulI>(ir)
        && flags(ir, *product) & no_wrap != 0
        && let Some(factor) = other_of(pair(ir, *product), rhs)
    {
        return Some(factor.into());
    }
    with_neutral(ir, op, ApInt::is_one, if SIGNED { ApInt::sdiv } else { ApInt::udiv })
}

/// `ceildivui(x, 1)` becomes `x`.
pub(in crate::arith) fn ceil_div_unsigned(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    with_neutral(ir, op, ApInt::is_one, ApInt::ceil_udiv)
}

/// `ceildivsi(x, 1)` becomes `x`.
pub(in crate::arith) fn ceil_div_signed(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    // mlir-opt leaves the least value alone, and so the output stays the same as its.
    let is_left_alone = |a: &ApInt, b: &ApInt| a.is_signed_min() || b.is_signed_min() && !a.is_zero();
    with_neutral(ir, op, ApInt::is_one, |a, b| a.ceil_sdiv(b).filter(|_| !is_left_alone(a, b)))
}

/// `floordivsi(x, 1)` becomes `x`.
pub(in crate::arith) fn floor_div(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    with_neutral(ir, op, ApInt::is_one, ApInt::floor_sdiv)
}

/// `x % 1` becomes 0. That holds for a signed `i1` too, whose 1 is -1.
pub(in crate::arith) fn rem<const SIGNED: bool>(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    if rhs_is(ir, ApInt::is_one) {
        return zero(ir, op);
    }
    compute(ir, op, if SIGNED { ApInt::srem } else { ApInt::urem })
}

/// The constant of all ones, if one operand is the other with every bit flipped by it.
fn complement_mask(ir: &Ir, (lhs, rhs): (Value, Value)) -> Option<Value> {
    let mask = |flipped, plain| {
        let (input, mask) = pair_behind::<XOrI>(ir, flipped)?;
        (input == plain && is_int(mask.constant(ir), ApInt::is_all_ones)).then_some(mask)
    };
    mask(rhs, lhs).or_else(|| mask(lhs, rhs))
}

/// `x & 0` and `x & ~x` become 0, `x & -1` becomes `x`, and `(x & y) & y` becomes `x & y`.
pub(in crate::arith) fn and(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(ir, op);
    if rhs_is(ir, ApInt::is_zero) {
        return Some(rhs.into());
    }
    if rhs_is(ir, ApInt::is_all_ones) {
        return Some(lhs.into());
    }
    if complement_mask(ir, (lhs, rhs)).is_some() {
        return zero(ir, op);
    }
    let absorbing = |outer, term| other_of(pair_behind::<AndI>(ir, outer)?, term).map(|_| Folded::from(outer));
    absorbing(lhs, rhs).or_else(|| absorbing(rhs, lhs)).or_else(|| compute(ir, op, |a, b| Some(a & b)))
}

/// `x | 0` becomes `x`; `x | -1` and `x | ~x` become -1.
pub(in crate::arith) fn or(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(ir, op);
    if rhs_is(ir, ApInt::is_zero) {
        return Some(lhs.into());
    }
    if rhs_is(ir, ApInt::is_all_ones) {
        return ir.constant(1).map(Folded::from);
    }
    complement_mask(ir, (lhs, rhs)).map(Folded::from).or_else(|| compute(ir, op, |a, b| Some(a | b)))
}

/// `x ^ x` becomes 0; `x ^ 0` and `(x ^ y) ^ y` become `x`.
pub(in crate::arith) fn xor(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(ir, op);
    if rhs_is(ir, ApInt::is_zero) {
        return Some(lhs.into());
    }
    if lhs == rhs {
        return zero(ir, op);
    }
    let undone = |outer, term| other_of(pair_behind::<XOrI>(ir, outer)?, term);
    undone(lhs, rhs).or_else(|| undone(rhs, lhs)).map(Folded::from).or_else(|| compute(ir, op, |a, b| Some(a ^ b)))
}

/// `x << 0` and `x >> 0` become `x`. A shift by the width or more is poison, and stays.
fn shift(ir: &Folder<'_>, op: Op, shift: impl Fn(&ApInt, u32) -> ApInt) -> Option<Folded> {
    if rhs_is(ir, ApInt::is_zero) {
        return Some(op.operand(ir, 0).into());
    }
    let shifted = |value: &ApInt, amount: &ApInt| {
        let amount = amount.to_u64().filter(|&amount| amount < value.width().into())?;
        Some(shift(value, amount as u32))
    };
    zip(ir.constant(0)?, ir.constant(1)?, op.result_type(ir, 0), shifted).map(Folded::from)
}

pub(in crate::arith) fn shift_left(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    shift(ir, op, ApInt::shl)
}

pub(in crate::arith) fn shift_right<const SIGNED: bool>(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    shift(ir, op, if SIGNED { ApInt::ashr } else { ApInt::lshr })
}

/// The greater operand if `MAX`, and else the lesser. `max(x, x)` and `max(x, least)` become `x`, and
/// `max(x, greatest)` that bound, which is taken in the signedness of the op.
pub(in crate::arith) fn extreme<const SIGNED: bool, const MAX: bool>(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let (lhs, rhs) = pair(ir, op);
    if lhs == rhs {
        return Some(rhs.into());
    }
    if let Some(bound) = ir.constant(1).and_then(uniform_int) {
        let is_greatest = if SIGNED { bound.is_signed_max() } else { bound.is_all_ones() };
        let is_least = if SIGNED { bound.is_signed_min() } else { bound.is_zero() };
        if is_greatest || is_least {
            return Some(if is_greatest == MAX { rhs } else { lhs }.into());
        }
    }
    compute(ir, op, |a, b| {
        let order = if SIGNED { a.scmp(b) } else { a.ucmp(b) };
        Some(if order.is_gt() == MAX { a } else { b }.clone())
    })
}

fn both(first: Folded, second: Folded) -> Option<Folded> {
    let (Folded::Results(first), Folded::Results(second)) = (first, second) else { return None };
    Some(first.into_iter().chain(second).collect())
}

/// `addui_extended(x, 0)` becomes `x` and no carry.
pub(in crate::arith) fn add_extended(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let carry_type = op.result_type(ir, 1);
    if rhs_is(ir, ApInt::is_zero) {
        return both(op.operand(ir, 0).into(), Attr::zero(carry_type)?.into());
    }
    let carry = |a: &ApInt, b: &ApInt| Some(ApInt::from_bool(a.checked_uadd(b).is_none()));
    both(compute(ir, op, |a, b| Some(a + b))?, combine_operands(ir, carry_type, carry)?.into())
}

/// The halves of `x * 0` are 0. Those of `x * 1` are `x` and 0 only if it is unsigned: otherwise the high half has the
/// sign.
pub(in crate::arith) fn mul_extended<const SIGNED: bool>(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    if rhs_is(ir, ApInt::is_zero) {
        return Some([ir.constant(1)?; 2].into_iter().collect());
    }
    if !SIGNED && rhs_is(ir, ApInt::is_one) {
        return both(op.operand(ir, 0).into(), zero(ir, op)?);
    }
    let high = |a: &ApInt, b: &ApInt| {
        let width = a.width();
        Some((&a.resize(2 * width, SIGNED) * &b.resize(2 * width, SIGNED)).lshr(width).trunc(width))
    };
    both(compute(ir, op, |a, b| Some(a * b))?, compute(ir, op, high)?)
}
