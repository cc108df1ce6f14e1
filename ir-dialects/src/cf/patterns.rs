//! The canonicalization patterns of `cf`.

use std::iter::successors;

use ir_core::{ApInt, Block, InsertPoint, Ir, OpView, Rewriter, Use, Value, Values};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::build::{branch, branch_if};
use super::ops::{Assert, Br, CondBr, Switch};
use super::switch::{Case, Edge};
use crate::arith::build::select;
use crate::shared::conditions::{FEW_USES, positions_in, set_to_bool};
use crate::shared::edits::replace;
use crate::ub::ops::Unreachable;

/// How far a chain of `cf.br` is followed to see whether it is a cycle, unless its blocks are empty.
const MAX_CHAIN: usize = 32;

impl CondBr {
    fn edge(self, ir: &Ir, holds: bool) -> Edge {
        let successor = usize::from(!holds);
        Edge::new(self.successors(ir)[successor], self.operand_group(ir, successor + 1))
    }
}

fn jump(rw: &mut Rewriter<'_>, op: impl OpView, edge: &Edge) -> Option<()> {
    rw.insert(branch(edge.target, &edge.arguments, op.op().location(rw)));
    rw.erase(op);
    Some(())
}

/// The one branch to `block`, if there is just one edge.
fn only_entrance(ir: &Ir, block: Block) -> Option<Use> {
    let mut edges = block.uses(ir);
    edges.next().filter(|_| edges.next().is_none())
}

/// The branch of a block that does nothing else.
fn forwarding_branch(ir: &Ir, block: Block) -> Option<Br> {
    let onward = block.only_op(ir)?.cast::<Br>(ir)?;
    block.arguments(ir).iter().all(|argument| argument.users(ir).all(|user| user == *onward)).then_some(onward)
}

/// The branches of `chain`, unless one comes twice.
fn without_cycle(chain: impl Iterator<Item = Br>) -> Option<SmallVec<[Br; 4]>> {
    let mut links = SmallVec::<[Br; 4]>::new();
    for link in chain {
        // In a cycle, some link equals the one at half its position.
        if links.get(links.len() / 2) == Some(&link) {
            return None;
        }
        links.push(link);
    }
    Some(links)
}

/// Makes `edge` go where `onward`, the only op of its target, goes.
fn continue_along(ir: &Ir, edge: &mut Edge, onward: Br) {
    let translate = |&value: &Value| match value.argument_of(ir) == Some(edge.target) {
        true => edge.arguments[value.index(ir)],
        false => value,
    };
    *edge = Edge { target: onward.target(ir), arguments: onward.arguments(ir).iter().map(translate).collect() };
}

/// Makes `edge` skip its target if that only branches on, and tells whether it did. In a cycle that
/// would never end.
fn shorten(rw: &mut Rewriter<'_>, edge: &mut Edge) -> bool {
    let Some(onward) = forwarding_branch(rw, edge.target) else { return false };
    let branches = successors(Some(onward), |link| link.target(rw).last_op(rw)?.cast(rw)).take(MAX_CHAIN);
    let forwarders = successors(Some(onward), |link| forwarding_branch(rw, link.target(rw)));
    let Some(chain) = without_cycle(branches).and_then(|_| without_cycle(forwarders)) else { return false };
    // Many edges may lead into a long chain. Once each link skips to the end, none of them has to walk it.
    if chain.len() > MAX_CHAIN {
        for pair in chain.windows(2).rev() {
            let mut direct = Edge::new(pair[0].target(rw), pair[0].arguments(rw));
            continue_along(rw, &mut direct, pair[1]);
            rw.modify(pair[0], |ir| {
                ir.set_successor(*pair[0], 0, direct.target);
                ir.set_operands(*pair[0], &direct.arguments);
            });
        }
    }
    continue_along(rw, edge, onward);
    true
}

pub(super) fn drop_true_assertion(rw: &mut Rewriter<'_>, op: Assert) -> Option<()> {
    op.condition(rw).constant(rw)?.as_bool()?.then(|| rw.erase(op))
}

/// A block that only this branch leads to continues the branch's own block.
pub(super) fn merge_with_successor(rw: &mut Rewriter<'_>, op: Br) -> Option<()> {
    let (block, Edge { target, arguments }) = (op.block(rw)?, Edge::new(op.target(rw), op.arguments(rw)));
    only_entrance(rw, target).filter(|_| target != block)?;
    // In unreachable code, a block's argument may be passed to itself.
    if arguments.iter().any(|argument| argument.argument_of(rw) == Some(target)) {
        return None;
    }
    rw.erase(op);
    rw.inline_block(target, InsertPoint::End(block), &arguments);
    Some(())
}

pub(super) fn skip_empty_block(rw: &mut Rewriter<'_>, op: Br) -> Option<()> {
    let mut edge = Edge::new(op.target(rw), op.arguments(rw));
    shorten(rw, &mut edge).then(|| jump(rw, op, &edge))?
}

pub(super) fn take_known_branch(rw: &mut Rewriter<'_>, op: CondBr) -> Option<()> {
    let edge = op.edge(rw, op.condition(rw).constant(rw)?.as_bool()?);
    jump(rw, op, &edge)
}

pub(super) fn skip_empty_branches(rw: &mut Rewriter<'_>, op: CondBr) -> Option<()> {
    let [mut yes, mut no] = [true, false].map(|holds| op.edge(rw, holds));
    if !(shorten(rw, &mut yes) | shorten(rw, &mut no)) {
        return None;
    }
    let state = branch_if(op.condition(rw), (yes.target, &yes.arguments), (no.target, &no.arguments), op.location(rw));
    replace(rw, op, state.with_optional("branch_weights", op.branch_weights(rw)))
}

/// If both edges go to one block, the condition only selects its arguments.
pub(super) fn merge_equal_targets(rw: &mut Rewriter<'_>, op: CondBr) -> Option<()> {
    let target = Some(op.if_true(rw)).filter(|&target| target == op.if_false(rw))?;
    let [yes, no] = [true, false].map(|holds| op.edge(rw, holds).arguments);
    if yes != no && target.uses(rw).any(|edge| edge.op() != *op) {
        return None;
    }
    let (condition, location) = (op.condition(rw), op.location(rw));
    let pick = |(yes, no)| if yes == no { yes } else { rw.value(select(condition, yes, no, location)) };
    let arguments: Values = yes.into_iter().zip(no).map(pick).collect();
    jump(rw, op, &Edge { target, arguments })
}

/// The only way here has tested the same condition.
pub(super) fn reuse_earlier_test(rw: &mut Rewriter<'_>, op: CondBr) -> Option<()> {
    let entrance = only_entrance(rw, op.block(rw)?)?;
    entrance.op().cast::<CondBr>(rw).filter(|earlier| earlier.condition(rw) == op.condition(rw))?;
    let edge = op.edge(rw, entrance.index() == 0);
    jump(rw, op, &edge)
}

/// In a block that only one edge leads to, the condition is known.
pub(super) fn propagate_condition(rw: &mut Rewriter<'_>, op: CondBr) -> Option<()> {
    let condition = Some(op.condition(rw)).filter(|condition| !condition.has_one_use(rw))?;
    let mut changed = false;
    for (holds, target) in [(true, op.if_true(rw)), (false, op.if_false(rw))] {
        let places: SmallVec<[_; 4]> = match only_entrance(rw, target) {
            None => continue,
            Some(_) if condition.uses(rw).nth(FEW_USES).is_some() => {
                target.ops(rw).flat_map(|user| positions_in(rw, user, condition)).collect()
            }
            Some(_) => {
                let uses = condition.uses(rw).map(|operand| (operand.op(), operand.index()));
                uses.filter(|place| place.0.block(rw) == Some(target)).collect()
            }
        };
        changed |= set_to_bool(rw, &places, holds, *op);
    }
    changed.then_some(())
}

/// An edge to a lone `ub.unreachable` is never taken.
pub(super) fn avoid_unreachable(rw: &mut Rewriter<'_>, op: CondBr) -> Option<()> {
    let is_trap = |block: &Block| block.only_op(rw).is_some_and(|only| only.is::<Unreachable>(rw));
    let edge = op.edge(rw, op.successors(rw).iter().position(is_trap)? == 1);
    jump(rw, op, &edge)
}

fn set_cases(rw: &mut Rewriter<'_>, op: Switch, default: &Edge, cases: &[Case]) -> Option<()> {
    let flag = op.flag(rw);
    replace(rw, op, Switch::describe(op.location(rw), flag, flag.ty(rw), default, cases))
}

fn retain_cases(rw: &mut Rewriter<'_>, op: Switch, keep: impl FnMut(&Case) -> bool) -> Option<()> {
    let (default, mut cases) = (op.default_edge(rw), op.cases(rw));
    cases.retain(keep);
    (cases.len() < op.case_targets(rw).len()).then(|| set_cases(rw, op, &default, &cases))?
}

fn take_case(rw: &mut Rewriter<'_>, op: Switch, value: &ApInt) -> Option<()> {
    let edge =
        op.cases(rw).into_iter().find(|case| case.0 == *value).map_or_else(|| op.default_edge(rw), |case| case.1);
    jump(rw, op, &edge)
}

/// Drops the cases that do what the default does. With none left, the switch is a branch.
pub(super) fn drop_needless_cases(rw: &mut Rewriter<'_>, op: Switch) -> Option<()> {
    let default = op.default_edge(rw);
    if op.case_targets(rw).is_empty() {
        return jump(rw, op, &default);
    }
    op.case_targets(rw).iter().find(|&&target| target == default.target)?;
    // A later case with the same value would take the place of one that is dropped.
    let mut dropped = FxHashSet::default();
    retain_cases(rw, op, |(value, edge)| {
        dropped.extend((*edge == default).then(|| value.clone()));
        !dropped.contains(value)
    })
}

pub(super) fn take_known_case(rw: &mut Rewriter<'_>, op: Switch) -> Option<()> {
    let value = op.flag(rw).constant(rw)?.as_int()?;
    take_case(rw, op, value)
}

pub(super) fn skip_empty_cases(rw: &mut Rewriter<'_>, op: Switch) -> Option<()> {
    op.successors(rw).iter().find_map(|target| target.only_op(rw)?.cast::<Br>(rw))?;
    let (mut default, mut cases) = (op.default_edge(rw), op.cases(rw));
    let edges = cases.iter_mut().map(|case| &mut case.1).chain([&mut default]);
    let changed = edges.fold(false, |changed, edge| shorten(rw, edge) | changed);
    changed.then(|| set_cases(rw, op, &default, &cases))?
}

/// The only way here is a switch on the same flag, which tells its value or rules some out.
pub(super) fn reuse_earlier_switch(rw: &mut Rewriter<'_>, op: Switch) -> Option<()> {
    let entrance = only_entrance(rw, op.block(rw)?)?;
    let earlier = entrance.op().cast::<Switch>(rw).filter(|earlier| earlier.flag(rw) == op.flag(rw))?;
    let mut values = earlier.values(rw);
    match entrance.index().checked_sub(1) {
        Some(case) => take_case(rw, op, &values.nth(case)?),
        None => {
            let ruled_out: FxHashSet<_> = values.collect();
            retain_cases(rw, op, |case| !ruled_out.contains(&case.0))
        }
    }
}
