//! The patterns of `scf.while`.

use ir_core::{Attr, InsertPoint, Ir, Rewriter, Use, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::arith::IntPredicate;
use crate::arith::build::constant;
use crate::arith::ops::CmpI;
use crate::scf::ops::{If, While};
use crate::shared::regions::{block_of, erase_arguments, exit_of, with_regions_of, yielded};

impl While {
    /// Each value that the first region passes on, with the argument that it becomes in the body.
    fn forwarded(self, ir: &Ir) -> impl Iterator<Item = (Value, Value)> {
        self.decision(ir).values(ir).iter().copied().zip(self.after(ir).arguments(ir).iter().copied())
    }

    /// Puts a loop with the same regions at the insertion point, with a result for each value that is passed on.
    fn with_new_results(self, rw: &mut Rewriter<'_>) -> Values {
        let types = rw.types_of(self.decision(rw).values(rw));
        let state = While::at(self.location(rw)).operands(self.initial(rw)).results(&types);
        with_regions_of(rw, state, *self).results(rw).into()
    }
}

/// If the condition is passed to the body, it is true there.
pub(in crate::scf) fn propagate_condition(rw: &mut Rewriter<'_>, op: While) -> Option<()> {
    let condition = op.decision(rw).condition(rw);
    let is_condition = |&(value, argument): &(Value, Value)| value == condition && !argument.is_unused(rw);
    let arguments: Values = op.forwarded(rw).filter(is_condition).map(|pair| pair.1).collect();
    arguments.first()?;
    let known = rw.value(constant(Attr::bool(true), op.location(rw)));
    arguments.into_iter().for_each(|argument| rw.replace_uses(argument, known));
    Some(())
}

/// The body need not repeat the comparison that let it run, or its opposite.
pub(in crate::scf) fn reuse_comparison(rw: &mut Rewriter<'_>, op: While) -> Option<()> {
    let test = op.decision(rw).condition(rw).producer::<CmpI>(rw)?;
    let predicate = IntPredicate::of(test.predicate(rw));
    let mut repeats: SmallVec<[(CmpI, bool); 2]> = SmallVec::new();
    for (value, argument) in op.forwarded(rw) {
        for side in (0..2).filter(|&side| test.operand(rw, side) == value) {
            let comparisons = argument.users(rw).filter_map(|user| user.cast::<CmpI>(rw));
            for repeat in comparisons.filter(|repeat| repeat.operand(rw, 1 - side) == test.operand(rw, 1 - side)) {
                let asked = IntPredicate::of(repeat.predicate(rw));
                repeats
                    .extend([predicate, predicate.inverted()].contains(&asked).then_some((repeat, asked == predicate)));
            }
        }
    }
    repeats.first()?;
    for (repeat, holds) in repeats {
        rw.replace_with(repeat, constant(Attr::bool(holds), repeat.location(rw)));
    }
    Some(())
}

/// If the first region passes on just its own arguments, it does so in their order.
pub(in crate::scf) fn align_forwarded_values(rw: &mut Rewriter<'_>, op: While) -> Option<()> {
    let (before, after, decision) = (block_of(rw, op.before(rw)), block_of(rw, op.after(rw)), op.decision(rw));
    let (own, passed) = (before.arguments(rw), decision.values(rw));
    if own == passed || own.len() != passed.len() || passed.iter().any(|value| value.argument_of(rw) != Some(before)) {
        return None;
    }
    let (own, positions) = (Values::from(own), passed.iter().map(|value| value.index(rw)).collect::<Vec<_>>());
    (positions.iter().collect::<FxHashSet<_>>().len() == own.len()).then_some(())?;
    rw.modify(decision, |ir| ir.set_operand_group(*decision, 1, &own));
    let aligned: Values = own.iter().map(|value| rw.add_argument(after, value.ty(rw), value.location(rw))).collect();
    for (old, &new) in positions.iter().enumerate() {
        rw.replace_uses(after.argument(rw, old), aligned[new]);
    }
    erase_arguments(rw, *op, after, |index| index < own.len());
    let results = op.with_new_results(rw);
    rw.replace(op, &positions.iter().map(|&new| results[new]).collect::<Values>());
    Some(())
}

/// What the first region does last, and only if the loop goes on, starts the body instead.
pub(in crate::scf) fn move_guarded_ops(rw: &mut Rewriter<'_>, op: While) -> Option<()> {
    let decision = op.decision(rw);
    let guard = decision.previous(rw)?.cast::<If>(rw)?;
    if guard.condition(rw) != decision.condition(rw) || !guard.has_idle_else(rw) {
        return None;
    }
    let (guarded, after, count) = (guard.then_region(rw), block_of(rw, op.after(rw)), op.results(rw).len());
    let mut passed = Values::from(decision.values(rw));
    for (position, value) in passed.iter_mut().enumerate() {
        if value.op(rw) == Some(*guard) {
            let index = value.index(rw);
            *value = yielded(rw, guard.else_region(rw))[index];
            rw.replace_uses(after.argument(rw, position), yielded(rw, guarded)[index]);
        }
    }
    // The values of the first region that the moved ops need are passed on too.
    let mut users = Vec::new();
    guarded.ops(rw).for_each(|inner| inner.walk_inner_first(rw, &mut |user| users.push(user)));
    let mut arguments = FxHashMap::default();
    for value in users.into_iter().flat_map(|user| user.operands(rw).to_vec()).collect::<Vec<_>>() {
        if value.region(rw) == Some(op.before(rw)) && !arguments.contains_key(&value) {
            passed.push(value);
            arguments.insert(value, rw.add_argument(after, value.ty(rw), value.location(rw)));
        }
    }
    rw.modify(decision, |ir| ir.set_operand_group(*decision, 1, &passed));
    rw.erase(exit_of(rw, guarded));
    rw.inline_block(block_of(rw, guarded), InsertPoint::start(rw, after), &[]);
    rw.erase(guard);
    let body = op.after(rw);
    for value in &passed[count..] {
        let is_in_body =
            |ir: &Ir, operand: Use| operand.op().parent_region(ir).is_some_and(|home| body.contains(ir, home));
        rw.replace_uses_if(*value, arguments[value], is_in_body);
    }
    let results = op.with_new_results(rw);
    rw.replace(op, &results[..count]);
    Some(())
}
