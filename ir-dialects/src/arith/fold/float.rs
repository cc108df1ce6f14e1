//! Float arithmetic.

use ir_core::{ApFloat, Folded, Folder, Op};

use super::{flags, input_behind, pair};
use crate::arith::NegF;
use crate::arith::attrs::{NO_NANS, NO_SIGNED_ZEROS};
use crate::shared::constants::{fold_binary, fold_unary, uniform};

#[inline]
fn rhs_is(folder: &Folder<'_>, test: impl FnOnce(&ApFloat) -> bool) -> bool {
    folder.constant(1).and_then(uniform).is_some_and(|value| test(&value))
}

/// Folds to the left operand if the right one is `neutral`, and else computes on constants.
#[inline]
fn with_neutral(
    folder: &Folder<'_>,
    op: Op,
    neutral: impl FnOnce(&ApFloat) -> bool,
    evaluate: impl Fn(ApFloat, ApFloat) -> Option<ApFloat>,
) -> Option<Folded> {
    if rhs_is(folder, neutral) {
        return Some(op.operand(folder, 0).into());
    }
    fold_binary(folder, op, |&a, &b| evaluate(a, b))
}

fn is_one(value: &ApFloat) -> bool {
    value.is_exactly(1.0)
}

/// A format with no NaN has no answer to a division by zero.
fn is_usable_divisor(value: ApFloat) -> bool {
    !value.is_zero() || value.format().has_nan()
}

pub(in crate::arith) fn negate(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    match input_behind::<NegF>(folder, op.operand(folder, 0)) {
        Some(original) => Some(original.into()),
        None => fold_unary(folder, op, |value: ApFloat| value.format().has_sign().then(|| -value)),
    }
}

pub(in crate::arith) fn add(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    with_neutral(folder, op, ApFloat::is_neg_zero, |a, b| Some(a + b))
}

pub(in crate::arith) fn sub(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    with_neutral(folder, op, ApFloat::is_pos_zero, |a, b| Some(a - b))
}

pub(in crate::arith) fn mul(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    const ZERO_ABSORBS: u64 = NO_NANS | NO_SIGNED_ZEROS;
    if flags(folder, op) & ZERO_ABSORBS == ZERO_ABSORBS && rhs_is(folder, ApFloat::is_zero) {
        return Some(op.operand(folder, 1).into());
    }
    with_neutral(folder, op, is_one, |a, b| Some(a * b))
}

pub(in crate::arith) fn div(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    with_neutral(folder, op, is_one, |a, b| is_usable_divisor(b).then(|| a / b))
}

pub(in crate::arith) fn rem(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    with_neutral(folder, op, |_| false, |a, b| is_usable_divisor(b).then(|| a % b))
}

fn extreme(
    folder: &Folder<'_>,
    op: Op,
    neutral: fn(&ApFloat) -> bool,
    pick: fn(ApFloat, ApFloat) -> ApFloat,
) -> Option<Folded> {
    let (lhs, rhs) = pair(folder, op);
    if lhs == rhs { Some(rhs.into()) } else { with_neutral(folder, op, neutral, |a, b| Some(pick(a, b))) }
}

pub(in crate::arith) fn maximum(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    extreme(folder, op, |bound| bound.is_infinite() && bound.is_negative(), ApFloat::maximum)
}

pub(in crate::arith) fn minimum(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    extreme(folder, op, |bound| bound.is_infinite() && !bound.is_negative(), ApFloat::minimum)
}

pub(in crate::arith) fn maxnum(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    extreme(folder, op, ApFloat::is_nan, ApFloat::maxnum)
}

pub(in crate::arith) fn minnum(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    extreme(folder, op, ApFloat::is_nan, ApFloat::minnum)
}
