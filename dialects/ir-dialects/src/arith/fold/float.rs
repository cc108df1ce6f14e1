//! Float arithmetic.

use ir_core::{ApFloat, Folded, Folder, Op};

use crate::arith::attrs::{NO_NANS, NO_SIGNED_ZEROS};
use crate::arith::operands::{flags, input_behind, pair};
use crate::arith::ops::NegF;
use crate::shared::constants::{fold_binary, fold_unary, uniform};

#[inline]
fn rhs_is(ir: &Folder<'_>, test: impl FnOnce(&ApFloat) -> bool) -> bool {
    ir.constant(1).and_then(uniform).is_some_and(|value| test(&value))
}

/// Folds to the left operand if the right one is `neutral`, and else computes on constants.
#[inline]
fn with_neutral(
    ir: &Folder<'_>,
    op: Op,
    neutral: impl FnOnce(&ApFloat) -> bool,
    evaluate: impl Fn(ApFloat, ApFloat) -> Option<ApFloat>,
) -> Option<Folded> {
    if rhs_is(ir, neutral) {
        return Some(op.operand(ir, 0).into());
    }
    fold_binary(ir, op, |&a, &b| evaluate(a, b))
}

fn is_one(value: &ApFloat) -> bool {
    value.is_exactly(1.0)
}

/// A format with no NaN has no answer to a division by zero.
fn is_usable_divisor(value: ApFloat) -> bool {
    !value.is_zero() || value.format().has_nan()
}

/// `-(-x)` becomes `x`. A format without a sign has no negative constants.
pub(in crate::arith) fn negate(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    match input_behind::<NegF>(ir, op.operand(ir, 0)) {
        Some(original) => Some(original.into()),
        None => fold_unary(ir, op, |value: ApFloat| value.format().has_sign().then(|| -value)),
    }
}

/// `x + -0.0` becomes `x`. Not so with `+0.0`, which turns `-0.0` into `+0.0`.
pub(in crate::arith) fn add(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    with_neutral(ir, op, ApFloat::is_neg_zero, |a, b| Some(a + b))
}

/// `x - +0.0` becomes `x`. Not so with `-0.0`, which turns `-0.0` into `+0.0`.
pub(in crate::arith) fn sub(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    with_neutral(ir, op, ApFloat::is_pos_zero, |a, b| Some(a - b))
}

/// `x * 1.0` becomes `x`. `x * 0.0` becomes `0.0` only with `nnan` and `nsz`: it is a NaN for an infinity, and has the
/// sign of `x`.
pub(in crate::arith) fn mul(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    const ZERO_ABSORBS: u64 = NO_NANS | NO_SIGNED_ZEROS;
    if flags(ir, op) & ZERO_ABSORBS == ZERO_ABSORBS && rhs_is(ir, ApFloat::is_zero) {
        return Some(op.operand(ir, 1).into());
    }
    with_neutral(ir, op, is_one, |a, b| Some(a * b))
}

/// `x / 1.0` becomes `x`.
pub(in crate::arith) fn div(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    with_neutral(ir, op, is_one, |a, b| is_usable_divisor(b).then(|| a / b))
}

/// Only constants fold.
pub(in crate::arith) fn rem(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    with_neutral(ir, op, |_| false, |a, b| is_usable_divisor(b).then(|| a % b))
}

fn extreme(
    ir: &Folder<'_>,
    op: Op,
    neutral: fn(&ApFloat) -> bool,
    pick: fn(ApFloat, ApFloat) -> ApFloat,
) -> Option<Folded> {
    let (lhs, rhs) = pair(ir, op);
    if lhs == rhs { Some(rhs.into()) } else { with_neutral(ir, op, neutral, |a, b| Some(pick(a, b))) }
}

/// `maximumf(x, x)` and `maximumf(x, -inf)` become `x`, also if that is a NaN.
pub(in crate::arith) fn maximum(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    extreme(ir, op, |bound| bound.is_infinite() && bound.is_negative(), ApFloat::maximum)
}

/// `minimumf(x, x)` and `minimumf(x, +inf)` become `x`, also if that is a NaN.
pub(in crate::arith) fn minimum(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    extreme(ir, op, |bound| bound.is_infinite() && !bound.is_negative(), ApFloat::minimum)
}

/// `maxnumf(x, x)` and `maxnumf(x, NaN)` become `x`. Not so with `-inf`, which wins over a NaN.
pub(in crate::arith) fn maxnum(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    extreme(ir, op, ApFloat::is_nan, ApFloat::maxnum)
}

/// `minnumf(x, x)` and `minnumf(x, NaN)` become `x`. Not so with `+inf`, which wins over a NaN.
pub(in crate::arith) fn minnum(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    extreme(ir, op, ApFloat::is_nan, ApFloat::minnum)
}
