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

/// The branches of `chain` up to one that comes twice, and whether one does.
fn follow(chain: impl Iterator<Item = Br>) -> (SmallVec<[Br; 4]>, bool) {
    let mut links = SmallVec::<[Br; 4]>::new();
    for link in chain {
        // In a cycle, some link equals the one at half its position.
        if links.get(links.len() / 2) == Some(&link) {
            return (links, true);
        }
        links.push(link);
    }
    (links, false)
}

fn redirect(rw: &mut Rewriter<'_>, link: Br, edge: &Edge) {
    rw.modify(link, |ir| {
        ir.set_successor(*link, 0, edge.target);
        ir.set_operands(*link, &edge.arguments);
    });
}

/// Makes `edge` go where `onward`, the only op of its target, goes.
fn continue_along(ir: &Ir, edge: &mut Edge, onward: Br) {
    let translate = |&value: &Value| match value.argument_of(ir) == Some(edge.target) {
        true => edge.arguments[value.index(ir)],
        false => value,
    };
    *edge = Edge { target: onward.target(ir), arguments: onward.arguments(ir).iter().map(translate).collect() };
}

/// Makes `edge` skip its target if that only branches on, and tells whether anything changed. In a cycle that
/// would never end.
fn shorten(rw: &mut Rewriter<'_>, edge: &mut Edge) -> bool {
    let Some(onward) = forwarding_branch(rw, edge.target) else { return false };
    let branches = successors(Some(onward), |link| link.target(rw).last_op(rw)?.cast(rw)).take(MAX_CHAIN);
    if let (_, true) = follow(branches) {
        return false;
    }
    // Many edges may lead into a long chain. Once each link goes straight to its end, none of them has to walk it.
    let (chain, is_endless) = follow(successors(Some(onward), |link| forwarding_branch(rw, link.target(rw))));
    if is_endless {
        // All that these blocks ever do is spin, which each can do by itself.
        for link in chain {
            let block = InsertPoint::Before(*link).block(rw);
            redirect(rw, link, &Edge::new(block, block.arguments(rw)));
        }
        return true;
    }
    if chain.len() > MAX_CHAIN {
        for pair in chain.windows(2).rev() {
            let mut direct = Edge::new(pair[0].target(rw), pair[0].arguments(rw));
            continue_along(rw, &mut direct, pair[1]);
            redirect(rw, pair[0], &direct);
        }
    }
    continue_along(rw, edge, onward);
    true
}

/// `assert true` goes: it can never stop the program.
pub(super) fn drop_true_assertion(rw: &mut Rewriter<'_>, op: Assert) -> Option<()> {
    op.condition(rw).constant(rw)?.as_bool()?.then(|| rw.erase(op))
}

/// `a; br ^b(%x)  ^b(%v): use %v` becomes `a; use %x`. Only if no other edge leads to `^b`.
pub(super) fn merge_with_successor(rw: &mut Rewriter<'_>, op: Br) -> Option<()> {
    let block = op.block(rw)?;
    let Edge { target, arguments } = Edge::new(op.target(rw), op.arguments(rw));
    only_entrance(rw, target).filter(|_| target != block)?;
    // In unreachable code, a block's argument may be passed to itself.
    if arguments.iter().any(|argument| argument.argument_of(rw) == Some(target)) {
        return None;
    }
    // If a chain is merged from its end, the growing block must not be the one that moves.
    if !block.is_entry(rw) && is_much_longer(rw, target, block) {
        return merge_into_successor(rw, op, block, &arguments);
    }
    rw.erase(op);
    rw.inline_block(target, InsertPoint::End(block), &arguments);
    Some(())
}

/// Takes time only for the shorter of the two.
fn is_much_longer(ir: &Ir, block: Block, other: Block) -> bool {
    const FACTOR: usize = 4;
    const MARGIN: usize = 64;
    let shorter = block.ops(ir).zip(other.ops(ir)).count();
    block.ops(ir).nth(FACTOR * shorter + MARGIN).is_some()
}

/// The same merge, in which the target of `op` takes the ops, the arguments and the place of `block`.
fn merge_into_successor(rw: &mut Rewriter<'_>, op: Br, block: Block, passed: &[Value]) -> Option<()> {
    let target = op.target(rw);
    let region = block.region(rw)?;
    for (index, &value) in passed.iter().enumerate() {
        rw.replace_uses(target.argument(rw, index), value);
    }
    rw.modify(op, |ir| {
        ir.erase_arguments(target, |_| true);
        ir.move_block(target, region, Some(block));
    });
    rw.erase(op);
    for edge in block.uses(rw).collect::<Vec<_>>() {
        rw.modify(edge.op(), |ir| ir.set_successor(edge.op(), edge.index(), target));
    }
    let old = Values::from(block.arguments(rw));
    let new: Values = old.iter().map(|value| rw.add_argument(target, value.ty(rw), value.location(rw))).collect();
    rw.inline_block(block, InsertPoint::start(rw, target), &new);
    Some(())
}

/// `br ^a(%x)  ^a(%v): br ^b(%v)` becomes `br ^b(%x)`. Only if nothing but that second branch uses `%v`.
pub(super) fn skip_empty_block(rw: &mut Rewriter<'_>, op: Br) -> Option<()> {
    let mut edge = Edge::new(op.target(rw), op.arguments(rw));
    shorten(rw, &mut edge).then(|| jump(rw, op, &edge))?
}

/// `cond_br true, ^a, ^b` becomes `br ^a`.
pub(super) fn take_known_branch(rw: &mut Rewriter<'_>, op: CondBr) -> Option<()> {
    let edge = op.edge(rw, op.condition(rw).constant(rw)?.as_bool()?);
    jump(rw, op, &edge)
}

/// As [`skip_empty_block`], for each edge. The edges keep their order, and so their weights.
pub(super) fn skip_empty_branches(rw: &mut Rewriter<'_>, op: CondBr) -> Option<()> {
    let [mut yes, mut no] = [true, false].map(|holds| op.edge(rw, holds));
    if !(shorten(rw, &mut yes) | shorten(rw, &mut no)) {
        return None;
    }
    let state = branch_if(op.condition(rw), (yes.target, &yes.arguments), (no.target, &no.arguments), op.location(rw));
    replace(rw, op, state.with_optional("branch_weights", op.branch_weights(rw)))
}

/// `cond_br %c, ^a(%x), ^a(%y)` becomes `br ^a(select(%c, %x, %y))`. A `select` ignores the value that it does not
/// pick, even poison.
pub(super) fn merge_equal_targets(rw: &mut Rewriter<'_>, op: CondBr) -> Option<()> {
    let target = Some(op.if_true(rw)).filter(|&target| target == op.if_false(rw))?;
    let [yes, no] = [true, false].map(|holds| op.edge(rw, holds).arguments);
    if yes != no && target.uses(rw).any(|edge| edge.op() != *op) {
        return None;
    }
    let condition = op.condition(rw);
    let location = op.location(rw);
    let pick = |(yes, no)| if yes == no { yes } else { rw.value(select(condition, yes, no, location)) };
    let arguments: Values = yes.into_iter().zip(no).map(pick).collect();
    jump(rw, op, &Edge { target, arguments })
}

/// `cond_br %c, ^a, _  ^a: cond_br %c, ^x, ^y` becomes `^a: br ^x`. Only if no other edge leads to `^a`.
pub(super) fn reuse_earlier_test(rw: &mut Rewriter<'_>, op: CondBr) -> Option<()> {
    let entrance = only_entrance(rw, op.block(rw)?)?;
    entrance.op().cast::<CondBr>(rw).filter(|earlier| earlier.condition(rw) == op.condition(rw))?;
    let edge = op.edge(rw, entrance.index() == 0);
    jump(rw, op, &edge)
}

/// `cond_br %c, ^a, _  ^a: use %c` becomes `^a: use true`. Only if no other edge leads to `^a`.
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

/// `cond_br %c, ^a, ^b  ^a: ub.unreachable` becomes `br ^b`. Only if `^a` holds nothing else: an op there might end the
/// program first.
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
    let default = op.default_edge(rw);
    let mut cases = op.cases(rw);
    cases.retain(keep);
    (cases.len() < op.case_targets(rw).len()).then(|| set_cases(rw, op, &default, &cases))?
}

fn take_case(rw: &mut Rewriter<'_>, op: Switch, value: &ApInt) -> Option<()> {
    let edge =
        op.cases(rw).into_iter().find(|case| case.0 == *value).map_or_else(|| op.default_edge(rw), |case| case.1);
    jump(rw, op, &edge)
}

/// `switch [default: ^a(%x), 1: ^a(%x)]` loses the case, whose target and arguments are those of the default. With no
/// case left, it becomes `br ^a(%x)`.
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

/// `switch 1, [default: ^a, 1: ^b]` becomes `br ^b`. Of equal cases, the first counts.
pub(super) fn take_known_case(rw: &mut Rewriter<'_>, op: Switch) -> Option<()> {
    let value = op.flag(rw).constant(rw)?.as_int()?;
    take_case(rw, op, value)
}

/// As [`skip_empty_block`], for each edge.
pub(super) fn skip_empty_cases(rw: &mut Rewriter<'_>, op: Switch) -> Option<()> {
    op.successors(rw).iter().find_map(|target| target.only_op(rw)?.cast::<Br>(rw))?;
    let mut default = op.default_edge(rw);
    let mut cases = op.cases(rw);
    let edges = cases.iter_mut().map(|case| &mut case.1).chain([&mut default]);
    let changed = edges.fold(false, |changed, edge| shorten(rw, edge) | changed);
    changed.then(|| set_cases(rw, op, &default, &cases))?
}

/// `switch %x, [1: ^a]  ^a: switch %x, [1: ^b, 2: ^c]` becomes `^a: br ^b`; after the default, the cases already tested
/// go. Only if no other edge leads to `^a`.
pub(super) fn reuse_earlier_switch(rw: &mut Rewriter<'_>, op: Switch) -> Option<()> {
    let entrance = only_entrance(rw, op.block(rw)?)?;
    let earlier = entrance.op().cast::<Switch>(rw).filter(|earlier| earlier.flag(rw) == op.flag(rw))?;
    match entrance.index().checked_sub(1) {
        Some(case) => take_case(rw, op, earlier.value_of(rw, case)?),
        None => {
            let ruled_out: FxHashSet<_> = earlier.values(rw).collect();
            retain_cases(rw, op, |case| !ruled_out.contains(&case.0))
        }
    }
}
