//! The canonicalization patterns of `index`.

use ir_core::{Op, OpState, Rewriter};

use super::fold::{Evaluate, on_both_targets};
use super::ops::{Cmp, Constant, Sub};
use crate::arith::IntPredicate;
use crate::shared::edits::replace;

/// `(x op c1) op c2` becomes `x op (c1 op c2)`. Only for an associative op, and if the new constant is right at both
/// widths.
pub(super) fn gather_constants(rw: &mut Rewriter<'_>, op: Op, evaluate: Evaluate) -> Option<()> {
    let name = op.name(rw);
    let location = op.location(rw);
    let outer = op.operand(rw, 1);
    let inner_op = op.operand(rw, 0).op(rw).filter(|&inner| inner.name(rw) == name && inner != op)?;
    let unknown = inner_op.operand(rw, 0);
    let inner = inner_op.operand(rw, 1);
    let gathered = on_both_targets(inner.constant(rw)?.as_int()?, outer.constant(rw)?.as_int()?, evaluate)?;
    let gathered = rw.value(Constant::at(location).with("value", gathered));
    replace(rw, op, OpState::new(name, location).operands(&[unknown, gathered]))
}

/// `x - y == 0` becomes `x == y`. Orderings are left alone, as the difference may wrap.
pub(super) fn difference_is_zero(rw: &mut Rewriter<'_>, comparison: Cmp) -> Option<()> {
    let lhs = comparison.lhs(rw);
    let rhs = comparison.rhs(rw);
    let predicate = comparison.pred(rw);
    if !matches!(IntPredicate::of(predicate), IntPredicate::Eq | IntPredicate::Ne) {
        return None;
    }
    let operands = if rhs.constant_int(rw) == Some(0) {
        let difference: Sub = lhs.producer(rw)?;
        [difference.lhs(rw), difference.rhs(rw)]
    } else {
        let difference: Sub = rhs.producer(rw).filter(|_| lhs.constant_int(rw) == Some(0))?;
        [difference.rhs(rw), difference.lhs(rw)]
    };
    if operands == [lhs, rhs] {
        return None;
    }
    let state = Cmp::at(comparison.location(rw)).operands(&operands).with("pred", predicate);
    replace(rw, comparison, state)
}
