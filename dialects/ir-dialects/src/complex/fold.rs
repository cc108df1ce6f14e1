//! The folds of `complex` ops. An identity that rounding or the sign of zero breaks needs a fast-math flag that allows
//! it, or constants for which it holds.

use std::f64::consts::PI;

use ir_core::{ApFloat, Attr, Folded, Folder, Ir, Op, Value};

use super::ops::{Add, Create, Exp, Im, Log, Re, Sub};
use crate::arith::attrs::{NO_NANS, NO_SIGNED_ZEROS, REASSOCIATE};
use crate::arith::operands::flags;

type Parts = [ApFloat; 2];

fn parts(ir: &Ir, value: Value) -> Option<Parts> {
    let [real, imaginary] = value.constant(ir)?.as_array()? else { return None };
    Some([real.as_float()?, imaginary.as_float()?])
}

/// Whether `op` has all of the fast-math flags `wanted`.
fn allows(ir: &Ir, op: Op, wanted: u64) -> bool {
    flags(ir, op) & wanted == wanted
}

/// Whether `outer` may be taken to undo `inner`. That leaves out the rounding of both, and may change the sign of a
/// zero.
fn may_cancel(ir: &Ir, outer: Op, inner: Op) -> bool {
    allows(ir, outer, REASSOCIATE | NO_SIGNED_ZEROS) && allows(ir, inner, REASSOCIATE)
}

/// Whether `a` and `b` are constants for which `compute` gives back each part of `a`.
fn restores(ir: &Ir, a: Value, b: Value, compute: fn(ApFloat, ApFloat) -> ApFloat) -> bool {
    parts(ir, a).zip(parts(ir, b)).is_some_and(|(a, b)| a.into_iter().zip(b).all(|(a, b)| compute(a, b) == a))
}

/// The left operand, if the right one is a zero that leaves it as it is.
fn without_zero(
    ir: &Ir,
    op: Op,
    is_neutral: fn(&ApFloat) -> bool,
    compute: fn(ApFloat, ApFloat) -> ApFloat,
) -> Option<Value> {
    let lhs = op.operand(ir, 0);
    let rhs = op.operand(ir, 1);
    let zero = parts(ir, rhs).filter(|parts| parts.iter().all(ApFloat::is_zero))?;
    (zero.iter().all(is_neutral) || allows(ir, op, NO_SIGNED_ZEROS) || restores(ir, lhs, rhs, compute)).then_some(lhs)
}

/// `create(re(z), im(z))` becomes `z`. No part is computed on.
pub(super) fn create(ir: &mut Folder<'_>, create: Create) -> Option<Folded> {
    let whole = create.real(ir).producer::<Re>(ir)?.complex(ir);
    (create.imaginary(ir).producer::<Im>(ir)?.complex(ir) == whole).then(|| whole.into())
}

/// `re(create(a, b))` becomes `a`, and `im` of it `b`; likewise for a constant.
pub(super) fn part<const INDEX: usize>(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    match ir.constant(0).and_then(Attr::as_array) {
        Some(parts) => parts.get(INDEX).map(|&part| part.into()),
        None => Some(op.operand(ir, 0).producer::<Create>(ir)?.operand(ir, INDEX).into()),
    }
}

/// `(z - w) + w` becomes `z` if they [may cancel](may_cancel). `z + 0` becomes `z` if the zeros are negative or `nsz`
/// is set. Both also hold for constants that come out exactly.
pub(super) fn add(ir: &mut Folder<'_>, sum: Add) -> Option<Folded> {
    let lhs = sum.lhs(ir);
    let rhs = sum.rhs(ir);
    let undone = |difference: Value, term| {
        let inner = difference.producer::<Sub>(ir).filter(|inner| inner.rhs(ir) == term)?;
        let minuend = inner.lhs(ir);
        (may_cancel(ir, *sum, *inner) || restores(ir, minuend, term, |a, b| a - b + b)).then_some(minuend)
    };
    let kept = undone(lhs, rhs).or_else(|| undone(rhs, lhs));
    kept.or_else(|| without_zero(ir, *sum, ApFloat::is_neg_zero, |a, b| a + b)).map(Folded::from)
}

/// `(z + w) - w` becomes `z` if they [may cancel](may_cancel). `z - 0` becomes `z` if the zeros are positive or `nsz`
/// is set. Both also hold for constants that come out exactly.
pub(super) fn sub(ir: &mut Folder<'_>, difference: Sub) -> Option<Folded> {
    let op = *difference;
    let term = difference.rhs(ir);
    let sum = difference.lhs(ir).producer::<Add>(ir).filter(|sum| sum.rhs(ir) == term);
    sum.filter(|sum| may_cancel(ir, op, **sum) || restores(ir, sum.lhs(ir), term, |a, b| a + b - b))
        .map(|sum| sum.lhs(ir))
        .or_else(|| without_zero(ir, op, ApFloat::is_pos_zero, |a, b| a - b))
        .map(Folded::from)
}

/// `z * 1` and `z / 1` become `z`. Each part meets the other times zero, which spreads a NaN or an infinity and may
/// change the sign of a zero. So it takes `nnan` and `nsz`, or a constant with none of those.
pub(super) fn by_one(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let [real, imaginary] = parts(ir, op.operand(ir, 1))?;
    let number = op.operand(ir, 0);
    let is_ordinary =
        parts(ir, number).is_some_and(|parts| parts.iter().all(|part| part.is_finite() && !part.is_zero()));
    let is_harmless = is_ordinary || allows(ir, op, NO_NANS | NO_SIGNED_ZEROS);
    (real.is_exactly(1.0) && imaginary.is_zero() && is_harmless).then(|| number.into())
}

/// `exp(log(z))` becomes `z` if they [may cancel](may_cancel), or for the constant 1, whose logarithm is exact.
pub(super) fn exp(ir: &mut Folder<'_>, exp: Exp) -> Option<Folded> {
    let log: Log = exp.complex(ir).producer(ir)?;
    let number = log.complex(ir);
    let is_one = parts(ir, number).is_some_and(|[real, imaginary]| real.is_exactly(1.0) && imaginary.is_pos_zero());
    (is_one || may_cancel(ir, *exp, *log)).then(|| number.into())
}

/// `log(exp(z))` becomes `z` if they [may cancel](may_cancel). No flag makes that true unless the imaginary part is
/// known to be within half a turn of zero.
pub(super) fn log(ir: &mut Folder<'_>, log: Log) -> Option<Folded> {
    let exp: Exp = log.complex(ir).producer(ir)?;
    let power = exp.complex(ir);
    let is_principal = parts(ir, power).is_some_and(|[_, angle]| angle.to_f64().abs() <= PI);
    (is_principal && may_cancel(ir, *log, *exp)).then(|| power.into())
}
