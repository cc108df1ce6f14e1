//! Patterns on integer conversions.

use ir_core::{Ir, Op, OpName, OpState, OpView, Rewriter, Value};

use super::merged_location;
use crate::arith::attrs::{NO_SIGNED_WRAP, overflow_flags};
use crate::arith::operands::{flags, input_behind, pair};
use crate::arith::ops::{Bitcast, ExtSI, ExtUI, ShRSI, ShRUI, TruncI};
use crate::shared::constants::uniform_int;
use crate::shared::edits::replace;

/// Replaces a cast of a cast by one op called `name` that reads `source`.
pub(super) fn merge_casts(rw: &mut Rewriter<'_>, outer: Op, name: OpName, source: Value) -> Option<()> {
    let location = merged_location(rw, outer, &[outer.operand(rw, 0)]);
    let state = OpState::new(name, location).operand(source).result(outer.result_type(rw, 0));
    replace(rw, outer, state)
}

/// Which extension defines `value`, and what it extends.
#[inline]
fn as_extension(ir: &Ir, value: Value) -> Option<(OpName, Value)> {
    let op = value.op(ir).filter(|op| op.is::<ExtSI>(ir) || op.is::<ExtUI>(ir))?;
    Some((op.name(ir), op.operand(ir, 0)))
}

/// The extension and its two sources, if both operands of `op` are extended alike from one type.
#[inline]
pub(super) fn common_extension(ir: &Ir, op: Op) -> Option<(OpName, [Value; 2])> {
    let (lhs, rhs) = pair(ir, op);
    let ((name, lhs), (other_name, rhs)) = (as_extension(ir, lhs)?, as_extension(ir, rhs)?);
    (name == other_name && lhs.ty(ir) == rhs.ty(ir)).then_some((name, [lhs, rhs]))
}

fn width(ir: &Ir, value: Value) -> Option<u32> {
    value.ty(ir).element_or_self().storage_width()
}

/// `ext(a) & ext(b)` becomes `ext(a & b)`.
pub(in crate::arith) fn bitwise_of_extensions(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (extension, sources) = common_extension(rw, op)?;
    let ty = op.result_type(rw, 0);
    (op.operand(rw, 0).ty(rw) == ty).then_some(())?;
    let (name, location) = (op.name(rw), merged_location(rw, op, op.operands(rw)));
    let narrow = rw.value(OpState::new(name, location).operands(&sources));
    replace(rw, op, OpState::new(extension, location).operand(narrow).result(ty))
}

/// `extsi(extui(x))` becomes `extui(x)`.
pub(in crate::arith) fn sign_of_zero_extension(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let source = input_behind::<ExtUI>(rw, op.operand(rw, 0))?;
    merge_casts(rw, op, ExtUI::NAME, source)
}

/// A truncation that undoes only part of an extension becomes a shorter extension.
pub(in crate::arith) fn truncated_extension(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (extension, source) = as_extension(rw, op.operand(rw, 0))?;
    (width(rw, source) < width(rw, op.result(rw, 0))).then_some(())?;
    merge_casts(rw, op, extension, source)
}

/// A shift need not fill with the sign if all that it fills in is cut off.
pub(in crate::arith) fn truncated_sign_shift(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (shifted, result) = (op.operand(rw, 0), op.result(rw, 0));
    let shift = *shifted.producer::<ShRSI>(rw)?;
    let amount = uniform_int(shift.operand(rw, 1).constant(rw)?)?.to_u64()?;
    (amount == u64::from(width(rw, shifted)? - width(rw, result)?)).then_some(())?;

    let location = merged_location(rw, op, &[shifted]);
    let state = ShRUI::at(location).operands(shift.operands(rw)).result(shifted.ty(rw));
    let state = state.with_optional("isExact", shift.property_at(rw, 0));
    let unsigned = rw.value(state);
    // The bits that are cut off are now zeros, which need not be copies of the result's sign.
    let kept = overflow_flags(flags(rw, op) & !NO_SIGNED_WRAP);
    let state = TruncI::at(location).operand(unsigned).result(result.ty(rw)).with("overflowFlags", kept);
    replace(rw, op, state)
}

/// A cast to another type and back does nothing, unless that type is narrower.
pub(in crate::arith) fn index_round_trip(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (middle, result) = (op.operand(rw, 0), op.result(rw, 0));
    let source = middle.op(rw).filter(|inner| inner.name(rw) == op.name(rw))?.operand(rw, 0);
    let is_lossless = width(rw, middle) >= width(rw, source);
    (is_lossless && source != result && source.ty(rw) == result.ty(rw)).then(|| rw.replace(op, &[source]))
}

/// A cast to `index` extends as `Extension` does, and so can do its work too.
pub(in crate::arith) fn cast_of_extension<Extension: OpView>(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let source = input_behind::<Extension>(rw, op.operand(rw, 0))?;
    merge_casts(rw, op, op.name(rw), source)
}

pub(in crate::arith) fn bitcast_of_bitcast(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let middle = op.operand(rw, 0);
    let source = input_behind::<Bitcast>(rw, middle)?;
    // In a graph region the casts may form a cycle. Two memref types may each fit only the middle one.
    let is_cycle = source == middle || source == op.result(rw, 0);
    (!is_cycle && source.ty(rw).has_compatible_shape(op.result_type(rw, 0))).then_some(())?;
    merge_casts(rw, op, Bitcast::NAME, source)
}
