//! Canonicalization patterns.

use ir_core::{Op, OpState, Rewriter};

use super::fold::{Evaluate, on_both_targets};
use super::ops::{Cmp, Constant, Sub};
use crate::arith::IntPredicate;

/// `(x op c1) op c2` becomes `x op (c1 op c2)`.
pub(super) fn gather_constants(rewriter: &mut Rewriter<'_>, op: Op, evaluate: Evaluate) -> Option<()> {
    let (name, location, outer) = (op.name(rewriter), op.location(rewriter), op.operand(rewriter, 1));
    let inner_op = op.operand(rewriter, 0).op(rewriter).filter(|&inner| inner.name(rewriter) == name && inner != op)?;
    let (unknown, inner) = (inner_op.operand(rewriter, 0), inner_op.operand(rewriter, 1));
    let gathered = on_both_targets(inner.constant(rewriter)?.as_int()?, outer.constant(rewriter)?.as_int()?, evaluate)?;
    let gathered = rewriter.value(Constant::at(location).with("value", gathered));
    rewriter.replace_with(op, OpState::new(name, location).operands(&[unknown, gathered]));
    Some(())
}

/// `x - y == 0` becomes `x == y`. Orderings are left alone, as the difference may wrap.
pub(super) fn difference_is_zero(rewriter: &mut Rewriter<'_>, comparison: Cmp) -> Option<()> {
    let (lhs, rhs, predicate) = (comparison.lhs(rewriter), comparison.rhs(rewriter), comparison.pred(rewriter));
    matches!(IntPredicate::of(predicate), IntPredicate::Eq | IntPredicate::Ne).then_some(())?;
    let operands = if rhs.constant_int(rewriter) == Some(0) {
        let difference: Sub = lhs.producer(rewriter)?;
        [difference.lhs(rewriter), difference.rhs(rewriter)]
    } else {
        let difference: Sub = rhs.producer(rewriter).filter(|_| lhs.constant_int(rewriter) == Some(0))?;
        [difference.rhs(rewriter), difference.lhs(rewriter)]
    };
    (operands != [lhs, rhs]).then_some(())?;
    let state = Cmp::at(comparison.location(rewriter)).operands(&operands).with("pred", predicate);
    rewriter.replace_with(comparison, state);
    Some(())
}
