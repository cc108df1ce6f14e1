//! Conversions.

use ir_core::{ApFloat, ApInt, Attr, FloatFormat, Folded, Folder, Op, Rounding, Type, Value};

use super::{flags, input_behind};
use crate::arith::attrs::{CONTRACT, overflow_flags, rounding};
use crate::arith::{ExtF, ExtSI, ExtUI, TruncF, TruncI};
use crate::shared::constants::{filled, fold_unary};
use crate::ub::is_poison;

fn target(folder: &Folder<'_>, op: Op) -> Type {
    op.result_type(folder, 0).element_or_self()
}

/// Makes the cast read `source`.
fn reroute(folder: &mut Folder<'_>, op: Op, source: Value) -> Option<Folded> {
    folder.set_operand(op, 0, source);
    Some(Folded::InPlace)
}

pub(in crate::arith) fn resize<const SIGNED: bool>(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let width = target(folder, op).storage_width()?;
    fold_unary(folder, op, |value: ApInt| Some(value.resize(width, SIGNED)))
}

pub(in crate::arith) fn extend<const SIGNED: bool>(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let input = op.operand(folder, 0);
    match if SIGNED { input_behind::<ExtSI>(folder, input) } else { input_behind::<ExtUI>(folder, input) } {
        Some(source) => reroute(folder, op, source),
        None => resize::<SIGNED>(folder, op),
    }
}

pub(in crate::arith) fn truncate(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let input = op.operand(folder, 0);
    if let Some(source) = input_behind::<ExtUI>(folder, input).or_else(|| input_behind::<ExtSI>(folder, input)) {
        let (from, to) = (source.ty(folder).element_or_self(), target(folder, op));
        if from == to {
            return Some(source.into());
        }
        if from.width() > to.width() {
            return reroute(folder, op, source);
        }
    }
    if let Some(inner) = input.producer::<TruncI>(folder) {
        // A promise that no bits are lost now covers both steps, so both must have made it.
        let kept = overflow_flags(flags(folder, op) & flags(folder, *inner));
        folder.set_property_at(op, 0, Some(kept));
        return reroute(folder, op, inner.input(folder));
    }
    resize::<false>(folder, op)
}

/// Converts constants, but only those that need no rounding.
fn convert_exactly(folder: &Folder<'_>, op: Op, rounding: Rounding) -> Option<Folded> {
    let format = target(folder, op).float_format()?;
    fold_unary(folder, op, |value: ApFloat| {
        let (converted, is_exact) = value.convert(format, rounding);
        let keeps_class = converted.is_nan() == value.is_nan() && converted.is_infinite() == value.is_infinite();
        (is_exact && keeps_class && !value.is_signaling()).then_some(converted)
    })
}

pub(in crate::arith) fn extend_float(folder: &mut Folder<'_>, extension: ExtF) -> Option<Folded> {
    let may_contract = |flags: Option<Attr>| flags.and_then(Attr::as_enum).is_some_and(|flags| flags & CONTRACT != 0);
    if let Some(inner) = extension.input(folder).producer::<TruncF>(folder)
        && inner.input(folder).ty(folder) == extension.result_type(folder, 0)
        && may_contract(inner.fastmath(folder))
        && may_contract(extension.fastmath(folder))
    {
        return Some(inner.input(folder).into());
    }
    convert_exactly(folder, *extension, Rounding::NearestEven)
}

/// Whether every number of the format `narrow` is one of `wide`.
fn is_subset(narrow: FloatFormat, wide: FloatFormat) -> bool {
    let survives = |value: ApFloat| value.convert(wide, Rounding::NearestEven).1;
    let least = ApFloat::from_bits(narrow, narrow.has_zero().into());
    narrow.precision() <= wide.precision() && survives(ApFloat::largest(narrow, false)) && survives(least)
}

pub(in crate::arith) fn truncate_float(folder: &mut Folder<'_>, truncation: TruncF) -> Option<Folded> {
    let (op, input) = (*truncation, truncation.input(folder));
    if let Some(source) = input_behind::<ExtF>(folder, input) {
        let (from, to) = (source.ty(folder).element_or_self(), target(folder, op));
        if is_subset(from.float_format()?, input.ty(folder).element_or_self().float_format()?) {
            if from.width() > to.width() {
                return reroute(folder, op, source);
            }
            if from == to {
                return Some(source.into());
            }
        }
    }
    convert_exactly(folder, op, rounding(truncation.roundingmode(folder)))
}

pub(in crate::arith) fn to_float<const SIGNED: bool>(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let format = target(folder, op).float_format()?;
    fold_unary(folder, op, |value: ApInt| Some(ApFloat::from_int(format, &value, SIGNED)))
}

pub(in crate::arith) fn to_integer<const SIGNED: bool>(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let width = target(folder, op).width()?;
    fold_unary(folder, op, |value: ApFloat| value.to_int(width, SIGNED))
}

pub(in crate::arith) fn bitcast(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let (constant, ty) = (folder.constant(0)?, op.result_type(folder, 0));
    if is_poison(constant) && !ty.is_shaped() {
        return Some(constant.into());
    }
    if let Some(dense) = constant.as_dense() {
        return Attr::dense_from_bytes(ty, dense.bytes()).map(Folded::from);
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
