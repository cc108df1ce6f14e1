//! Conditionals, loops and tuples.

use ir_core::{Op, Rewriter, Value, Values};

use super::unused::Needed;
use crate::shared::constants::constant_integer;
use crate::shared::dims::number;
use crate::shared::regions::{known_body, replace_by_region};
use crate::shared::rewriting::{Rules, forward, source};
use crate::stablehlo::interfaces::taken_branch;
use crate::stablehlo::ops::{Case, GetTupleElement, If, Tuple, While};

pub(super) fn add(rules: &mut Rules) {
    add_constant_control(rules);
    rules.add(While::NAME, "unchanged-loop-values", unchanged_loop_values);
    rules.add(While::NAME, "unused-loop-values", unused_loop_values);
    rules.add(Tuple::NAME, "tuple-of-members", tuple_of_members);
}

/// The rules that the folder needs too, to get at more constants.
pub(crate) fn add_constant_control(rules: &mut Rules) {
    rules.add(If::NAME, "settled-branch", settled_branch);
    rules.add(Case::NAME, "settled-branch", settled_branch);
    rules.add(While::NAME, "loop-that-never-runs", loop_that_never_runs);
    rules.add(GetTupleElement::NAME, "member-of-tuple", member_of_tuple);
}

/// An `if` or `case` on a constant, or with one branch, becomes the ops of the branch that runs.
fn settled_branch(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let branch = match *op.regions(rw) {
        [only] => only,
        _ => taken_branch(rw, op, op.operands(rw).first()?.constant(rw)?)?,
    };
    replace_by_region(rw, op, branch, &[])
}

/// A `while` whose condition returns the constant `false`, and has no effect, becomes its operands.
fn loop_that_never_runs(rw: &mut Rewriter<'_>, op: While) -> Option<()> {
    let (block, exit) = known_body(rw, op.cond(rw))?;
    if constant_integer(rw, *exit.operands(rw).first()?)? != 0 || !block.ops(rw).all(|inner| inner.has_no_effects(rw)) {
        return None;
    }
    let operands = Values::from_slice(op.operand(rw));
    forward(rw, op, &operands)
}

/// A value that the body of a `while` returns as it got it, or as it began, is its operand on every trip. Its users
/// get that, which leaves it unused. A token or a buffer orders effects, and must go through the loop.
fn unchanged_loop_values(rw: &mut Rewriter<'_>, op: While) -> Option<()> {
    let (body, exit) = known_body(rw, op.body(rw))?;
    let mut has_changed = false;
    for lane in 0..op.operand(rw).len() {
        let start = op.operand(rw)[lane];
        let argument = body.argument(rw, lane);
        let same = [op.cond(rw).arguments(rw)[lane], argument, op.outputs(rw)[lane]];
        let is_unchanged = [start, argument].contains(&exit.operand(rw, lane))
            && start.ty(rw).is_tensor()
            && same.iter().all(|value| value.ty(rw) == start.ty(rw) && !value.is_tied_to_user(rw));
        for value in same {
            if is_unchanged && value != start && !value.is_unused(rw) {
                rw.replace_uses(value, start);
                has_changed = true;
            }
        }
    }
    has_changed.then(|| _ = unused_loop_values(rw, op))
}

/// A `while` loses the values that only feed themselves: neither a used result, nor the condition, nor an effect.
fn unused_loop_values(rw: &mut Rewriter<'_>, op: While) -> Option<()> {
    Needed::of(rw, *op)?.drop_the_rest(rw, *op)
}

/// `get_tuple_element(tuple(a, b), 1)` becomes `b`.
fn member_of_tuple(rw: &mut Rewriter<'_>, op: GetTupleElement) -> Option<()> {
    let tuple: Tuple = source(rw, op.operand(rw))?;
    let member = *tuple.val(rw).get(number(op.index(rw)) as usize)?;
    forward(rw, op, &[member])
}

/// `tuple(get_tuple_element(t, 0), get_tuple_element(t, 1))` becomes `t`, if it has the type of that.
fn tuple_of_members(rw: &mut Rewriter<'_>, tuple: Tuple) -> Option<()> {
    let whole = source::<GetTupleElement>(rw, *tuple.val(rw).first()?)?.operand(rw);
    let is_in_place = |(index, &member): (i64, &Value)| {
        source::<GetTupleElement>(rw, member)
            .is_some_and(|get| get.operand(rw) == whole && number(get.index(rw)) == index)
    };
    if !(0..).zip(tuple.val(rw)).all(is_in_place) {
        return None;
    }
    forward(rw, tuple, &[whole])
}
