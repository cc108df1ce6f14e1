//! Evaluating the ops that work element by element. On splats they are evaluated once.

use ir_core::{ApFloat, Attr, OpName, Type};

use super::scalar::{BINARY, Binary, Scalar, UNARY, compare, convert};
use super::{Evaluate, Job};
use crate::simplify::is_integer_order;
use crate::stablehlo::attrs::case_name;
use crate::stablehlo::ops::{Clamp, Compare, Complex, Convert, Imag, IsFinite, Maximum, Minimum, Real, Select};

pub(super) fn evaluations() -> impl Iterator<Item = (OpName, Evaluate)> {
    let others: [(OpName, Evaluate); 8] = [
        (Convert::NAME, |job| map(job, |[value]| convert(value, job.ty.element()?))),
        (Compare::NAME, comparison),
        (Select::NAME, select),
        (Clamp::NAME, clamp),
        (IsFinite::NAME, |job| map(job, |[value]| Some(Scalar::Bool(parts(value)?.0.is_finite())))),
        (Complex::NAME, |job| map(job, |[real, imaginary]| Some(Scalar::Complex(parts(real)?.0, parts(imaginary)?.0)))),
        (Real::NAME, |job| map(job, |[value]| Some(Scalar::Float(parts(value)?.0)))),
        (Imag::NAME, |job| map(job, |[value]| Some(Scalar::Float(parts(value)?.1)))),
    ];
    let of_one = UNARY.iter().map(|entry| (entry.name, unary as Evaluate));
    let of_two = BINARY.iter().map(|entry| (entry.name, binary as Evaluate));
    of_one.chain(of_two).chain(others)
}

/// The element at a row-major position, among those that a constant stores.
pub(super) fn element_at(elements: &[Scalar], offset: usize) -> &Scalar {
    &elements[if elements.len() == 1 { 0 } else { offset }]
}

/// Applies `function` to the elements of the operands at each position.
fn map<const N: usize>(job: &Job<'_>, function: impl Fn([&Scalar; N]) -> Option<Scalar>) -> Option<Attr> {
    let has_floats = |ty: Type| !ty.element_or_self().is_integer();
    if !job.options.computes_floats && (has_floats(job.ty) || job.operands.iter().any(|dense| has_floats(dense.ty()))) {
        return None;
    }
    let count = if job.operands.iter().all(|dense| dense.is_splat()) { 1 } else { job.affordable(job.ty)? };
    let columns: Vec<Vec<Scalar>> = job.operands.iter().map(|&dense| Scalar::all_of(dense)).collect::<Option<_>>()?;
    let columns: &[Vec<Scalar>; N] = columns[..].try_into().ok()?;
    let mut bytes = Vec::new();
    for offset in 0..count {
        function(columns.each_ref().map(|column| element_at(column, offset)))?.push_to(&mut bytes);
    }
    Attr::dense_from_bytes(job.ty, &bytes)
}

fn unary(job: &Job<'_>) -> Option<Attr> {
    let entry = UNARY.iter().find(|entry| entry.name == job.op.name(job.ir))?;
    map(job, |[value]| entry.apply(value))
}

fn binary(job: &Job<'_>) -> Option<Attr> {
    let entry = Binary::of(job.op.name(job.ir))?;
    map(job, |[lhs, rhs]| entry.apply(lhs, rhs))
}

fn comparison(job: &Job<'_>) -> Option<Attr> {
    let op: Compare = job.op.cast(job.ir)?;
    let order = op.compare_type(job.ir).map_or("NOTYPE", case_name);
    let is_float_order = op.lhs(job.ir).ty(job.ir).element()?.is_float() && !order.ends_with("SIGNED");
    if !is_float_order && !is_integer_order(job.ir, op) {
        return None;
    }
    let direction = case_name(op.comparison_direction(job.ir));
    map(job, |[lhs, rhs]| compare(direction, order == "TOTALORDER", lhs, rhs).map(Scalar::Bool))
}

fn select(job: &Job<'_>) -> Option<Attr> {
    map(job, |[pred, on_true, on_false]| Some(if let Scalar::Bool(true) = pred { on_true } else { on_false }.clone()))
}

fn clamp(job: &Job<'_>) -> Option<Attr> {
    let maximum = Binary::of(Maximum::NAME)?;
    let minimum = Binary::of(Minimum::NAME)?;
    map(job, |[min, value, max]| minimum.apply(&maximum.apply(value, min)?, max))
}

/// The real and the imaginary part.
fn parts(value: &Scalar) -> Option<(ApFloat, ApFloat)> {
    match *value {
        Scalar::Complex(real, imaginary) => Some((real, imaginary)),
        Scalar::Float(real) if real.format().has_zero() => Some((real, ApFloat::zero(real.format()))),
        _ => None,
    }
}
