//! Patterns on integer comparisons and selection.

use ir_core::{ApInt, Attr, Op, Rewriter, Type};

use super::cast::common_extension;
use super::{merged_location, replace};
use crate::arith::build::{self, BinaryOp, CastOp};
use crate::arith::fold::{is_int, pair, pair_behind};
use crate::arith::{CmpI, IntPredicate, Select, XOrI};

/// `ext(a) == ext(b)` becomes `a == b`.
pub(in crate::arith) fn equality_of_extensions(rewriter: &mut Rewriter<'_>, comparison: CmpI) -> Option<()> {
    let (_, [lhs, rhs]) = common_extension(rewriter, *comparison)?;
    let predicate = IntPredicate::of(comparison.predicate(rewriter));
    matches!(predicate, IntPredicate::Eq | IntPredicate::Ne).then_some(())?;
    let location = merged_location(rewriter, *comparison, comparison.operands(rewriter));
    replace(rewriter, *comparison, build::cmpi(predicate, lhs, rhs, location))
}

/// `(a < b) ^ true` becomes `a >= b`.
pub(in crate::arith) fn negated_comparison(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (outcome, mask) = pair(rewriter, op);
    let comparison: CmpI = outcome.producer(rewriter)?;
    mask.constant(rewriter)?.as_bool()?.then_some(())?;
    let (lhs, rhs) = pair(rewriter, *comparison);
    let predicate = IntPredicate::of(comparison.predicate(rewriter)).inverted();
    replace(rewriter, op, build::cmpi(predicate, lhs, rhs, merged_location(rewriter, op, &[outcome])))
}

/// A selection inside one on the same condition can only go one way.
pub(in crate::arith) fn select_on_same_condition(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let mut operands: [_; 3] = op.operands(rewriter).try_into().ok()?;
    let (side, inner) = [2, 1].into_iter().find_map(|side| {
        let inner = operands[side].producer::<Select>(rewriter)?;
        (inner.operand(rewriter, 0) == operands[0] && *inner != op).then_some((side, inner))
    })?;
    let location = merged_location(rewriter, op, &[operands[side]]);
    operands[side] = inner.operand(rewriter, side);
    replace(rewriter, op, build::select(operands[0], operands[1], operands[2], location))
}

/// `select(!c, a, b)` becomes `select(c, b, a)`.
pub(in crate::arith) fn select_on_negation(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let &[negated, if_true, if_false] = op.operands(rewriter) else { return None };
    let (condition, mask) = pair_behind::<XOrI>(rewriter, negated)?;
    let is_negation = is_int(mask.constant(rewriter), ApInt::is_all_ones);
    (is_negation && condition != negated && condition.ty(rewriter) == negated.ty(rewriter)).then_some(())?;
    replace(rewriter, op, build::select(condition, if_false, if_true, merged_location(rewriter, op, &[negated])))
}

/// `select(c, 1, 0)` becomes an extension of `c`, and `select(c, 0, 1)` one of its negation.
pub(in crate::arith) fn select_of_zero_and_one(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let &[mut condition, if_true, if_false] = op.operands(rewriter) else { return None };
    let (if_true, if_false) = (if_true.constant(rewriter)?.as_int()?, if_false.constant(rewriter)?.as_int()?);
    let (ty, location) = (op.result_type(rewriter, 0), op.location(rewriter));
    let is_negated = if_true.is_zero() && if_false.is_one();
    (ty.is_signless_integer() && (is_negated || if_true.is_one() && if_false.is_zero())).then_some(())?;
    if is_negated {
        let mask = rewriter.value(build::constant(Attr::bool(true), location));
        condition = rewriter.value(build::binary(BinaryOp::XOrI, condition, mask, location));
    }
    if ty != Type::I1 {
        condition = rewriter.value(build::cast(CastOp::ExtUI, condition, ty, location));
    }
    rewriter.replace(op, &[condition]);
    Some(())
}
