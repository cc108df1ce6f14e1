//! Conversions.

use ir_core::{ApFloat, ApInt, Attr, FloatFormat, Folded, Folder, Op, Rounding, Type};

use crate::arith::attrs::{CONTRACT, overflow_flags, rounding};
use crate::arith::operands::{flags, input_behind};
use crate::arith::ops::{ExtF, ExtSI, ExtUI, TruncF, TruncI};
use crate::shared::constants::{filled, fold_unary};
use crate::shared::edits::reroute;
use crate::ub::attrs::is_poison;

fn target(ir: &Folder<'_>, op: Op) -> Type {
    op.result_type(ir, 0).element_or_self()
}

/// A constant is cut or widened, with its sign if `SIGNED`.
pub(in crate::arith) fn resize<const SIGNED: bool>(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let width = target(ir, op).storage_width()?;
    fold_unary(ir, op, |value: ApInt| Some(value.resize(width, SIGNED)))
}

/// `ext(ext(x))` becomes `ext(x)`. Only if both have the same signedness.
pub(in crate::arith) fn extend<const SIGNED: bool>(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let input = op.operand(ir, 0);
    match if SIGNED { input_behind::<ExtSI>(ir, input) } else { input_behind::<ExtUI>(ir, input) } {
        Some(source) => reroute(ir, op, 0, source),
        None => resize::<SIGNED>(ir, op),
    }
}

/// `trunci(ext(x))` becomes `x` or `trunci(x)`, as it keeps none of the new bits. `trunci(trunci(x))` becomes
/// `trunci(x)`.
pub(in crate::arith) fn truncate(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let input = op.operand(ir, 0);
    if let Some(source) = input_behind::<ExtUI>(ir, input).or_else(|| input_behind::<ExtSI>(ir, input)) {
        let from = source.ty(ir).element_or_self();
        let to = target(ir, op);
        if from == to {
            return Some(source.into());
        }
        if from.width() > to.width() {
            return reroute(ir, op, 0, source);
        }
    }
    if let Some(inner) = input.producer::<TruncI>(ir) {
        // A promise that no bits are lost now covers both steps, so both must have made it.
        let kept = overflow_flags(flags(ir, op) & flags(ir, *inner));
        ir.set_attribute(op, "overflowFlags", kept);
        return reroute(ir, op, 0, inner.input(ir));
    }
    resize::<false>(ir, op)
}

/// Converts constants, but only those that need no rounding.
fn convert_exactly(ir: &Folder<'_>, op: Op, rounding: Rounding) -> Option<Folded> {
    let format = target(ir, op).float_format()?;
    fold_unary(ir, op, |value: ApFloat| {
        let (converted, is_exact) = value.convert(format, rounding);
        let keeps_class = converted.is_nan() == value.is_nan() && converted.is_infinite() == value.is_infinite();
        (is_exact && keeps_class && !value.is_signaling()).then_some(converted)
    })
}

/// `extf(truncf(x))` becomes `x`. Only if both have `contract`, which allows leaving out a rounding.
pub(in crate::arith) fn extend_float(ir: &mut Folder<'_>, extension: ExtF) -> Option<Folded> {
    let may_contract = |flags: Option<Attr>| flags.and_then(Attr::as_enum).is_some_and(|flags| flags & CONTRACT != 0);
    if let Some(inner) = extension.input(ir).producer::<TruncF>(ir)
        && inner.input(ir).ty(ir) == extension.result_type(ir, 0)
        && may_contract(inner.fastmath(ir))
        && may_contract(extension.fastmath(ir))
    {
        return Some(inner.input(ir).into());
    }
    convert_exactly(ir, *extension, Rounding::NearestEven)
}

/// Whether every value of the format `narrow` is one of `wide`.
fn is_subset(narrow: FloatFormat, wide: FloatFormat) -> bool {
    let survives = |value: ApFloat| {
        let (converted, _) = value.convert(wide, Rounding::NearestEven);
        converted.convert(narrow, Rounding::NearestEven).0 == value
    };
    let least = ApFloat::from_bits(narrow, narrow.has_zero().into());
    let has_zeros = !narrow.has_zero() || survives(-ApFloat::zero(narrow));
    let has_specials = (wide.has_infinity() || !narrow.has_infinity()) && (wide.has_nan() || !narrow.has_nan());
    narrow.precision() <= wide.precision()
        && survives(ApFloat::largest(narrow, false))
        && survives(least)
        && has_zeros
        && has_specials
}

/// `truncf(extf(x))` becomes `x` or `truncf(x)`. Only if the extension is exact: a wider format may lack range, or
/// `-0.0`.
pub(in crate::arith) fn truncate_float(ir: &mut Folder<'_>, truncation: TruncF) -> Option<Folded> {
    let op = *truncation;
    let input = truncation.input(ir);
    if let Some(source) = input_behind::<ExtF>(ir, input) {
        let from = source.ty(ir).element_or_self();
        let to = target(ir, op);
        if is_subset(from.float_format()?, input.ty(ir).element_or_self().float_format()?) {
            if from.width() > to.width() {
                return reroute(ir, op, 0, source);
            }
            if from == to {
                return Some(source.into());
            }
        }
    }
    convert_exactly(ir, op, rounding(truncation.roundingmode(ir)))
}

/// A constant is rounded to the nearest float, a tie to the even one.
pub(in crate::arith) fn to_float<const SIGNED: bool>(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let format = target(ir, op).float_format()?;
    fold_unary(ir, op, |value: ApInt| Some(ApFloat::from_int(format, &value, SIGNED)))
}

/// A constant is rounded toward zero. One that does not fit gives poison, and stays.
pub(in crate::arith) fn to_integer<const SIGNED: bool>(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let width = target(ir, op).width()?;
    fold_unary(ir, op, |value: ApFloat| value.to_int(width, SIGNED))
}

/// A constant keeps its bits.
pub(in crate::arith) fn bitcast(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let constant = ir.constant(0)?;
    let ty = op.result_type(ir, 0);
    if is_poison(constant) && !ty.is_shaped() {
        return Some(constant.into());
    }
    if let Some(dense) = constant.as_dense() {
        return Attr::dense_from_bytes(ty, &dense.bytes()).map(Folded::from);
    }
    let bits = constant.as_int().cloned().or_else(|| Some(constant.as_float()?.to_int_bits()))?;
    match ty.float_format() {
        // Some encodings of `f80` are not kept as they are.
        Some(format) => {
            Some(ApFloat::from_int_bits(format, &bits)).filter(|value| value.to_int_bits() == bits).map(Attr::float)
        }
        None => filled(ty, bits),
    }
    .map(Folded::from)
}
