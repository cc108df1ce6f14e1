//! Folds. An identity that rounding or the sign of zero breaks needs a fast-math flag that allows it,
//! or constants for which it holds.

use std::f64::consts::PI;

use ir_core::{ApFloat, Attr, Folded, Folder, Ir, Op, Value};

use super::{Add, Create, Exp, Im, Log, Re, Sub};
use crate::arith::attrs::{NO_SIGNED_ZEROS, REASSOCIATE};

type Parts = [ApFloat; 2];

fn parts(ir: &Ir, value: Value) -> Option<Parts> {
    let [real, imaginary] = value.constant(ir)?.as_array()? else { return None };
    Some([real.as_float()?, imaginary.as_float()?])
}

fn allows(ir: &Ir, op: Op, flag: u64) -> bool {
    op.property_at(ir, 0).and_then(Attr::as_enum).is_some_and(|flags| flags & flag != 0)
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

pub(super) fn create(folder: &mut Folder<'_>, create: Create) -> Option<Folded> {
    let whole = create.real(folder).producer::<Re>(folder)?.complex(folder);
    (create.imaginary(folder).producer::<Im>(folder)?.complex(folder) == whole).then(|| whole.into())
}

pub(super) fn part<const INDEX: usize>(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    match folder.constant(0).and_then(Attr::as_array) {
        Some(parts) => parts.get(INDEX).map(|&part| part.into()),
        None => Some(op.operand(folder, 0).producer::<Create>(folder)?.operand(folder, INDEX).into()),
    }
}

pub(super) fn add(folder: &mut Folder<'_>, sum: Add) -> Option<Folded> {
    let (lhs, rhs) = (sum.lhs(folder), sum.rhs(folder));
    let undone = |difference: Value, term| {
        let minuend = difference.producer::<Sub>(folder).filter(|inner| inner.rhs(folder) == term)?.lhs(folder);
        (allows(folder, *sum, REASSOCIATE) || restores(folder, minuend, term, |a, b| a - b + b)).then_some(minuend)
    };
    let kept = undone(lhs, rhs).or_else(|| undone(rhs, lhs));
    kept.or_else(|| without_zero(folder, *sum, ApFloat::is_neg_zero, |a, b| a + b)).map(Folded::from)
}

pub(super) fn sub(folder: &mut Folder<'_>, difference: Sub) -> Option<Folded> {
    let (op, term) = (*difference, difference.rhs(folder));
    let sum = difference.lhs(folder).producer::<Add>(folder).filter(|sum| sum.rhs(folder) == term);
    sum.map(|sum| sum.lhs(folder))
        .filter(|&rest| allows(folder, op, REASSOCIATE) || restores(folder, rest, term, |a, b| a + b - b))
        .or_else(|| without_zero(folder, op, ApFloat::is_pos_zero, |a, b| a - b))
        .map(Folded::from)
}

/// A product with one, or a quotient by it.
pub(super) fn by_one(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let [real, imaginary] = parts(folder, op.operand(folder, 1))?;
    (real.is_exactly(1.0) && imaginary.is_zero()).then(|| op.operand(folder, 0).into())
}

pub(super) fn exp(folder: &mut Folder<'_>, exp: Exp) -> Option<Folded> {
    Some(exp.complex(folder).producer::<Log>(folder)?.complex(folder).into())
}

/// The logarithm undoes `exp` only where the imaginary part is within half a turn of zero.
pub(super) fn log(folder: &mut Folder<'_>, log: Log) -> Option<Folded> {
    let power = log.complex(folder).producer::<Exp>(folder)?.complex(folder);
    let is_principal = parts(folder, power).is_some_and(|[_, angle]| angle.to_f64().abs() <= PI);
    (is_principal || allows(folder, *log, REASSOCIATE)).then(|| power.into())
}
