//! Floats that machines lack, and roundings that they do only in another mode.

use ir_core::{Attr, FloatFormat, Op, OpState, Rounding, Traits, Type, Value, Values};
use ir_dialects::arith::build::CastOp;
use ir_dialects::arith::ops::{Bitcast, ExtF, SIToFP, ScalingExtF, ScalingTruncF, Select, TruncF, UIToFP};

use ir_dialects::math::ops::IsNormal;

use super::encodings::{decode, encode};
use crate::emit::{Emitter, one};
use crate::term::{Term, has_constants};

/// The cases of `roundingmode`, by number.
const ROUNDINGS: [Rounding; 5] =
    [Rounding::NearestEven, Rounding::Down, Rounding::Up, Rounding::TowardZero, Rounding::NearestAway];

/// Whether LLVM has no type for it.
pub(crate) fn is_small(format: FloatFormat) -> bool {
    format.width() < 16 || format == FloatFormat::TF32
}

fn format_of(ty: Type) -> Option<FloatFormat> {
    ty.element_or_self().float_format()
}

fn has_small_floats(ty: Type) -> bool {
    format_of(ty).is_some_and(is_small)
}

/// `extf` from an emulated format becomes integer ops that give an `f32`. That holds the value exactly, so a second
/// conversion rounds at most once.
pub(super) fn extend(e: &mut Emitter<'_, '_>, op: ExtF) -> Option<Values> {
    let from = format_of(op.input(e).ty(e))?;
    let to = format_of(op.out(e).ty(e))?;
    let is_decoded = e.settings.emulated_formats.contains(&from);
    if !is_decoded && !e.settings.emulated_formats.contains(&to) {
        return None;
    }
    let formula = e.formula();
    let [input] = formula.operands(*op)?;
    let single = if is_decoded { decode(input) } else { input.widened() };
    one(single.to_format(to).value)
}

/// `truncf` to an emulated format, or with a rounding other than the usual one, becomes integer ops. LLVM's constrained
/// conversions would not do: they assume a rounding mode, and do not set it.
pub(super) fn truncate(e: &mut Emitter<'_, '_>, op: TruncF) -> Option<Values> {
    let from = format_of(op.input(e).ty(e))?;
    let to = format_of(op.out(e).ty(e))?;
    let rounding = *ROUNDINGS.get(op.roundingmode(e).and_then(Attr::as_i64).unwrap_or(0) as usize)?;
    let is_emulated = [from, to].iter().any(|format| e.settings.emulated_formats.contains(format));
    if !is_emulated && rounding == Rounding::NearestEven || to == FloatFormat::F80 {
        return None;
    }
    let formula = e.formula();
    let [input] = formula.operands(*op)?;
    one(encode(input, to, rounding).value)
}

/// The power of two that a scale stands for. As the OCP's microscaling formats have it, only the exponent counts.
fn power_of_two(scale: Term<'_>) -> Term<'_> {
    const EXPONENT: FloatFormat = FloatFormat::F8E8M0FNU;
    match scale.format() {
        EXPONENT => decode(scale),
        _ => decode(encode(scale.widened().abs(), EXPONENT, Rounding::TowardZero)),
    }
}

/// `scaling_extf(x, s)` becomes `x * s`. It is computed in 32 bits or more, where every scale fits.
pub(super) fn extend_scaled(e: &mut Emitter<'_, '_>, op: ScalingExtF) -> Option<Values> {
    let to = format_of(op.out(e).ty(e))?;
    let wide = if to.width() < 32 { FloatFormat::F32 } else { to };
    let formula = e.formula();
    let [input, scale] = formula.operands(*op).filter(|[input, scale]| input.ty.shape() == scale.ty.shape())?;
    one((input.to_format(wide) * power_of_two(scale).to_format(wide)).to_format(to).value)
}

/// `scaling_truncf(x, s)` becomes `truncf(x / s)`.
pub(super) fn truncate_scaled(e: &mut Emitter<'_, '_>, op: ScalingTruncF) -> Option<Values> {
    let ty = op.out(e).ty(e);
    let mode = op.roundingmode(e);
    let formula = e.formula();
    let [input, scale] = formula.operands(*op).filter(|[input, scale]| input.ty.shape() == scale.ty.shape())?;
    let input = input.widened();
    let quotient = input / power_of_two(scale).to_format(input.format());
    one(quotient.emit(&|location| TruncF::build(quotient.value).out(ty).roundingmode(mode).at(location)).value)
}

/// `addf(a, b) : f8` becomes `truncf(addf(extf(a), extf(b)))`, and likewise for each op that works element by element.
/// An `f32` has more than twice the digits of any small float, so rounding twice gives what rounding once would.
pub(crate) fn compute_small_floats_wide(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let values = || op.operands(e).iter().chain(op.results(e));
    if !values().any(|value| has_small_floats(value.ty(e))) || !values().all(|value| has_constants(value.ty(e))) {
        return None;
    }
    let has_own_rule =
        [Bitcast::NAME, Select::NAME, IsNormal::NAME, ExtF::NAME, TruncF::NAME, ScalingExtF::NAME, ScalingTruncF::NAME];
    if !op.has(e, Traits::ELEMENTWISE) || has_own_rule.contains(&op.name(e)) || op.name(e).dialect() == "complex" {
        return None;
    }
    let has_three_operands = op.operands(e).len() == 3;
    let wide = if has_three_operands || op.is::<SIToFP>(e) || op.is::<UIToFP>(e) { Type::F64 } else { Type::F32 };
    Some(compute_as(e, op, wide, has_small_floats))
}

/// A copy of `op` that has elements of type `wide` in place of each type that `is_narrow`, between conversions.
pub(crate) fn compute_as(e: &mut Emitter<'_, '_>, op: Op, wide: Type, is_narrow: fn(Type) -> bool) -> Values {
    let mut state = OpState::like(e, op);
    for operand in &mut state.operands {
        let ty = operand.ty(e);
        if is_narrow(ty) {
            *operand = e.cast(CastOp::ExtF, *operand, ty.with_element(wide));
        }
    }
    for ty in state.result_types.iter_mut().filter(|ty| is_narrow(**ty)) {
        *ty = ty.with_element(wide);
    }
    let results = Values::from(e.insert(state).results(e));
    let types = op.result_types(e);
    let narrowed =
        |(result, ty): (Value, Type)| if is_narrow(ty) { e.cast(CastOp::TruncF, result, ty) } else { result };
    results.into_iter().zip(types).map(narrowed).collect()
}
