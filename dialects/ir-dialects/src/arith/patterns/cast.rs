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
    let (name, lhs) = as_extension(ir, lhs)?;
    let (other_name, rhs) = as_extension(ir, rhs)?;
    (name == other_name && lhs.ty(ir) == rhs.ty(ir)).then_some((name, [lhs, rhs]))
}

fn width(ir: &Ir, value: Value) -> Option<u32> {
    value.ty(ir).element_or_self().storage_width()
}

/// `ext(a) & ext(b)` becomes `ext(a & b)`, and likewise `|` and `^`. Only if both are extended alike from one type.
pub(in crate::arith) fn bitwise_of_extensions(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (extension, sources) = common_extension(rw, op)?;
    let ty = op.result_type(rw, 0);
    if op.operand(rw, 0).ty(rw) != ty {
        return None;
    }
    let name = op.name(rw);
    let location = merged_location(rw, op, op.operands(rw));
    let narrow = rw.value(OpState::new(name, location).operands(&sources));
    replace(rw, op, OpState::new(extension, location).operand(narrow).result(ty))
}

/// `extsi(extui(x))` becomes `extui(x)`: an extension always widens, so the sign in between is 0.
pub(in crate::arith) fn sign_of_zero_extension(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let source = input_behind::<ExtUI>(rw, op.operand(rw, 0))?;
    merge_casts(rw, op, ExtUI::NAME, source)
}

/// `trunci(ext(x))` becomes `ext(x)` of the same signedness. Only if the result is still wider than `x`.
pub(in crate::arith) fn truncated_extension(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (extension, source) = as_extension(rw, op.operand(rw, 0))?;
    if width(rw, source) >= width(rw, op.result(rw, 0)) {
        return None;
    }
    merge_casts(rw, op, extension, source)
}

/// `trunci(shrsi(x, n))` becomes `trunci(shrui(x, n))`. Only if just the `n` bits that the shift fills in are cut off.
pub(in crate::arith) fn truncated_sign_shift(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let shifted = op.operand(rw, 0);
    let result = op.result(rw, 0);
    let shift = *shifted.producer::<ShRSI>(rw)?;
    let amount = uniform_int(shift.operand(rw, 1).constant(rw)?)?.to_u64()?;
    if amount != u64::from(width(rw, shifted)? - width(rw, result)?) {
        return None;
    }

    let location = merged_location(rw, op, &[shifted]);
    let state = ShRUI::at(location).operands(shift.operands(rw)).result(shifted.ty(rw));
    let state = state.with_optional("isExact", shift.property(rw, "isExact"));
    let unsigned = rw.value(state);
    // The bits that are cut off are now zeros, which need not be copies of the result's sign.
    let kept = overflow_flags(flags(rw, op) & !NO_SIGNED_WRAP);
    let state = TruncI::at(location).operand(unsigned).result(result.ty(rw)).with("overflowFlags", kept);
    replace(rw, op, state)
}

/// `index_cast(index_cast(x))` becomes `x` if it has that type. Only if the type in between is no narrower, with 64
/// bits for `index`.
pub(in crate::arith) fn index_round_trip(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let middle = op.operand(rw, 0);
    let result = op.result(rw, 0);
    let source = middle.op(rw).filter(|inner| inner.name(rw) == op.name(rw))?.operand(rw, 0);
    let is_lossless = width(rw, middle) >= width(rw, source);
    (is_lossless && source != result && source.ty(rw) == result.ty(rw)).then(|| rw.replace(op, &[source]))
}

/// `index_cast(extsi(x))` becomes `index_cast(x)`. Only if the cast extends as `Extension` does.
pub(in crate::arith) fn cast_of_extension<Extension: OpView>(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let source = input_behind::<Extension>(rw, op.operand(rw, 0))?;
    merge_casts(rw, op, op.name(rw), source)
}

/// `bitcast(bitcast(x))` becomes `bitcast(x)`: neither changes a bit.
pub(in crate::arith) fn bitcast_of_bitcast(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let middle = op.operand(rw, 0);
    let source = input_behind::<Bitcast>(rw, middle)?;
    // In a graph region the casts may form a cycle. Two memref types may each fit only the middle one.
    let is_cycle = source == middle || source == op.result(rw, 0);
    if is_cycle || !source.ty(rw).has_compatible_shape(op.result_type(rw, 0)) {
        return None;
    }
    merge_casts(rw, op, Bitcast::NAME, source)
}
