//! Patterns on integer conversions.

use ir_core::{Ir, Op, OpName, OpState, OpView, Rewriter, Value};

use super::{merged_location, replace};
use crate::arith::attrs::{NO_SIGNED_WRAP, overflow_flags};
use crate::arith::fold::{flags, input_behind, pair};
use crate::arith::{Bitcast, ExtSI, ExtUI, ShRSI, ShRUI, TruncI};
use crate::shared::constants::uniform_int;

/// Replaces a cast of a cast by one op called `name` that reads `source`.
pub(super) fn merge_casts(rewriter: &mut Rewriter<'_>, outer: Op, name: OpName, source: Value) -> Option<()> {
    let location = merged_location(rewriter, outer, &[outer.operand(rewriter, 0)]);
    let state = OpState::new(name, location).operand(source).result(outer.result_type(rewriter, 0));
    replace(rewriter, outer, state)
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
pub(in crate::arith) fn bitwise_of_extensions(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (extension, sources) = common_extension(rewriter, op)?;
    let ty = op.result_type(rewriter, 0);
    (op.operand(rewriter, 0).ty(rewriter) == ty).then_some(())?;
    let (name, location) = (op.name(rewriter), merged_location(rewriter, op, op.operands(rewriter)));
    let narrow = rewriter.value(OpState::new(name, location).operands(&sources));
    replace(rewriter, op, OpState::new(extension, location).operand(narrow).result(ty))
}

/// `extsi(extui(x))` becomes `extui(x)`.
pub(in crate::arith) fn sign_of_zero_extension(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let source = input_behind::<ExtUI>(rewriter, op.operand(rewriter, 0))?;
    merge_casts(rewriter, op, ExtUI::NAME, source)
}

/// A truncation that undoes only part of an extension becomes a shorter extension.
pub(in crate::arith) fn truncated_extension(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (extension, source) = as_extension(rewriter, op.operand(rewriter, 0))?;
    (width(rewriter, source) < width(rewriter, op.result(rewriter, 0))).then_some(())?;
    merge_casts(rewriter, op, extension, source)
}

/// A shift need not fill with the sign if all that it fills in is cut off.
pub(in crate::arith) fn truncated_sign_shift(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (shifted, result) = (op.operand(rewriter, 0), op.result(rewriter, 0));
    let shift = *shifted.producer::<ShRSI>(rewriter)?;
    let amount = uniform_int(shift.operand(rewriter, 1).constant(rewriter)?)?.to_u64()?;
    (amount == u64::from(width(rewriter, shifted)? - width(rewriter, result)?)).then_some(())?;

    let location = merged_location(rewriter, op, &[shifted]);
    let state = ShRUI::at(location).operands(shift.operands(rewriter)).result(shifted.ty(rewriter));
    let state = state.with_optional("isExact", shift.property_at(rewriter, 0));
    let unsigned = rewriter.value(state);
    // The bits that are cut off are now zeros, which need not be copies of the result's sign.
    let kept = overflow_flags(flags(rewriter, op) & !NO_SIGNED_WRAP);
    let state = TruncI::at(location).operand(unsigned).result(result.ty(rewriter)).with("overflowFlags", kept);
    replace(rewriter, op, state)
}

/// A cast to another type and back does nothing, unless that type is narrower.
pub(in crate::arith) fn index_round_trip(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (middle, result) = (op.operand(rewriter, 0), op.result(rewriter, 0));
    let source = middle.op(rewriter).filter(|inner| inner.name(rewriter) == op.name(rewriter))?.operand(rewriter, 0);
    let is_lossless = width(rewriter, middle) >= width(rewriter, source);
    (is_lossless && source != result && source.ty(rewriter) == result.ty(rewriter))
        .then(|| rewriter.replace(op, &[source]))
}

/// A cast to `index` extends as `Extension` does, and so can do its work too.
pub(in crate::arith) fn cast_of_extension<Extension: OpView>(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let source = input_behind::<Extension>(rewriter, op.operand(rewriter, 0))?;
    merge_casts(rewriter, op, op.name(rewriter), source)
}

pub(in crate::arith) fn bitcast_of_bitcast(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let middle = op.operand(rewriter, 0);
    let source = input_behind::<Bitcast>(rewriter, middle)?;
    // In a graph region the casts may form a cycle. Two memref types may each fit only the middle one.
    let is_cycle = source == middle || source == op.result(rewriter, 0);
    (!is_cycle && source.ty(rewriter).has_compatible_shape(op.result_type(rewriter, 0))).then_some(())?;
    merge_casts(rewriter, op, Bitcast::NAME, source)
}
