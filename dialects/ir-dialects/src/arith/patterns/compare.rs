//! Patterns on integer comparisons and selection.

use ir_core::{ApInt, Attr, Op, Rewriter, Type};

use super::cast::common_extension;
use super::merged_location;
use crate::arith::build::{BinaryOp, CastOp};
use crate::arith::operands::{is_int, pair, pair_behind};
use crate::arith::ops::{CmpI, Select, XOrI};
use crate::arith::{IntPredicate, build};
use crate::shared::edits::replace;

/// `ext(a) == ext(b)` becomes `a == b`. Only if both are extended alike from one type, and not for an order, which may
/// have the other signedness.
pub(in crate::arith) fn equality_of_extensions(rw: &mut Rewriter<'_>, comparison: CmpI) -> Option<()> {
    let (_, [lhs, rhs]) = common_extension(rw, *comparison)?;
    let predicate = IntPredicate::of(comparison.predicate(rw));
    if !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) {
        return None;
    }
    let location = merged_location(rw, *comparison, comparison.operands(rw));
    replace(rw, *comparison, build::cmpi(predicate, lhs, rhs, location))
}

/// `(a < b) ^ true` becomes `a >= b`. Only for integers, which are always ordered.
pub(in crate::arith) fn negated_comparison(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (outcome, mask) = pair(rw, op);
    let comparison: CmpI = outcome.producer(rw)?;
    if !mask.constant(rw)?.as_bool()? {
        return None;
    }
    let (lhs, rhs) = pair(rw, *comparison);
    let predicate = IntPredicate::of(comparison.predicate(rw)).inverted();
    replace(rw, op, build::cmpi(predicate, lhs, rhs, merged_location(rw, op, &[outcome])))
}

/// `select(c, select(c, a, b), d)` becomes `select(c, a, d)`: the inner one counts only where `c` holds.
pub(in crate::arith) fn select_on_same_condition(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let mut operands: [_; 3] = op.operands(rw).try_into().ok()?;
    let (side, inner) = [2, 1].into_iter().find_map(|side| {
        let inner = operands[side].producer::<Select>(rw)?;
        (inner.operand(rw, 0) == operands[0] && *inner != op).then_some((side, inner))
    })?;
    let location = merged_location(rw, op, &[operands[side]]);
    operands[side] = inner.operand(rw, side);
    replace(rw, op, build::select(operands[0], operands[1], operands[2], location))
}

/// `select(!c, a, b)` becomes `select(c, b, a)`. Only if every element is negated.
pub(in crate::arith) fn select_on_negation(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let &[negated, if_true, if_false] = op.operands(rw) else { return None };
    let (condition, mask) = pair_behind::<XOrI>(rw, negated)?;
    let is_negation = is_int(mask.constant(rw), ApInt::is_all_ones);
    if !is_negation || condition == negated || condition.ty(rw) != negated.ty(rw) {
        return None;
    }
    replace(rw, op, build::select(condition, if_false, if_true, merged_location(rw, op, &[negated])))
}

/// `select(c, 1, 0)` becomes `extui(c)`, and `select(c, 0, 1)` becomes `extui(!c)`. Only for signless scalars.
pub(in crate::arith) fn select_of_zero_and_one(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let &[mut condition, if_true, if_false] = op.operands(rw) else { return None };
    let if_true = if_true.constant(rw)?.as_int()?;
    let if_false = if_false.constant(rw)?.as_int()?;
    let ty = op.result_type(rw, 0);
    let location = op.location(rw);
    let is_negated = if_true.is_zero() && if_false.is_one();
    let is_zero_or_one = is_negated || if_true.is_one() && if_false.is_zero();
    if !is_zero_or_one || !ty.is_signless_integer() {
        return None;
    }
    if is_negated {
        let mask = rw.value(build::constant(Attr::bool(true), location));
        condition = rw.value(build::binary(BinaryOp::XOrI, condition, mask, location));
    }
    if ty != Type::I1 {
        condition = rw.value(build::cast(CastOp::ExtUI, condition, ty, location));
    }
    rw.replace(op, &[condition]);
    Some(())
}
