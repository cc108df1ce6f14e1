//! The folds of `complex` ops. An identity that rounding or the sign of zero breaks needs a fast-math flag that allows
//! it, or constants for which it holds.

use std::f64::consts::PI;

use ir_core::{ApFloat, Attr, Folded, Folder, Ir, Op, Value};

use super::ops::{Add, Create, Exp, Im, Log, Re, Sub};
use crate::arith::attrs::{NO_SIGNED_ZEROS, REASSOCIATE};
use crate::arith::operands::flags;

type Parts = [ApFloat; 2];

fn parts(ir: &Ir, value: Value) -> Option<Parts> {
    let [real, imaginary] = value.constant(ir)?.as_array()? else { return None };
    Some([real.as_float()?, imaginary.as_float()?])
}

fn allows(ir: &Ir, op: Op, flag: u64) -> bool {
    flags(ir, op) & flag != 0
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
    let (lhs, rhs) = (op.operand(ir, 0), op.operand(ir, 1));
    let zero = parts(ir, rhs).filter(|parts| parts.iter().all(ApFloat::is_zero))?;
    (zero.iter().all(is_neutral) || allows(ir, op, NO_SIGNED_ZEROS) || restores(ir, lhs, rhs, compute)).then_some(lhs)
}

pub(super) fn create(ir: &mut Folder<'_>, create: Create) -> Option<Folded> {
    let whole = create.real(ir).producer::<Re>(ir)?.complex(ir);
    (create.imaginary(ir).producer::<Im>(ir)?.complex(ir) == whole).then(|| whole.into())
}

pub(super) fn part<const INDEX: usize>(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    match ir.constant(0).and_then(Attr::as_array) {
        Some(parts) => parts.get(INDEX).map(|&part| part.into()),
        None => Some(op.operand(ir, 0).producer::<Create>(ir)?.operand(ir, INDEX).into()),
    }
}

pub(super) fn add(ir: &mut Folder<'_>, sum: Add) -> Option<Folded> {
    let (lhs, rhs) = (sum.lhs(ir), sum.rhs(ir));
    let undone = |difference: Value, term| {
        let minuend = difference.producer::<Sub>(ir).filter(|inner| inner.rhs(ir) == term)?.lhs(ir);
        (allows(ir, *sum, REASSOCIATE) || restores(ir, minuend, term, |a, b| a - b + b)).then_some(minuend)
    };
    let kept = undone(lhs, rhs).or_else(|| undone(rhs, lhs));
    kept.or_else(|| without_zero(ir, *sum, ApFloat::is_neg_zero, |a, b| a + b)).map(Folded::from)
}

pub(super) fn sub(ir: &mut Folder<'_>, difference: Sub) -> Option<Folded> {
    let (op, term) = (*difference, difference.rhs(ir));
    let sum = difference.lhs(ir).producer::<Add>(ir).filter(|sum| sum.rhs(ir) == term);
    sum.map(|sum| sum.lhs(ir))
        .filter(|&rest| allows(ir, op, REASSOCIATE) || restores(ir, rest, term, |a, b| a + b - b))
        .or_else(|| without_zero(ir, op, ApFloat::is_pos_zero, |a, b| a - b))
        .map(Folded::from)
}

/// A product with one, or a quotient by it.
pub(super) fn by_one(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let [real, imaginary] = parts(ir, op.operand(ir, 1))?;
    (real.is_exactly(1.0) && imaginary.is_zero()).then(|| op.operand(ir, 0).into())
}

pub(super) fn exp(ir: &mut Folder<'_>, exp: Exp) -> Option<Folded> {
    Some(exp.complex(ir).producer::<Log>(ir)?.complex(ir).into())
}

/// The logarithm undoes `exp` only where the imaginary part is within half a turn of zero.
pub(super) fn log(ir: &mut Folder<'_>, log: Log) -> Option<Folded> {
    let power = log.complex(ir).producer::<Exp>(ir)?.complex(ir);
    let is_principal = parts(ir, power).is_some_and(|[_, angle]| angle.to_f64().abs() <= PI);
    (is_principal || allows(ir, *log, REASSOCIATE)).then(|| power.into())
}
