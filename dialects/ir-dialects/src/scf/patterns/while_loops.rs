//! The patterns of `scf.while`.

use ir_core::{Attr, InsertPoint, Ir, Rewriter, Use, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::arith::IntPredicate;
use crate::arith::build::constant;
use crate::arith::ops::CmpI;
use crate::scf::ops::{If, While};
use crate::shared::regions::{block_of, can_dissolve, erase_arguments, exit_of, with_result_types, yielded};

impl While {
    /// Each value that the first region passes on, with the argument that it becomes in the body.
    fn forwarded(self, ir: &Ir) -> impl Iterator<Item = (Value, Value)> {
        self.decision(ir).values(ir).iter().copied().zip(self.after(ir).arguments(ir).iter().copied())
    }

    /// Puts a loop with the same regions at the insertion point, with a result for each value that is passed on.
    fn with_new_results(self, rw: &mut Rewriter<'_>) -> Values {
        let types = rw.types_of(self.decision(rw).values(rw));
        with_result_types(rw, *self, &types).results(rw).into()
    }
}

/// `condition(%c) %c … do { ^bb(%a): use %a }` becomes `use true`: the body runs only if `%c` holds. The results keep
/// it.
pub(in crate::scf) fn propagate_condition(rw: &mut Rewriter<'_>, op: While) -> Option<()> {
    let condition = op.decision(rw).condition(rw);
    let is_condition = |&(value, argument): &(Value, Value)| value == condition && !argument.is_unused(rw);
    let arguments: Values = op.forwarded(rw).filter(is_condition).map(|pair| pair.1).collect();
    arguments.first()?;
    let known = rw.value(constant(Attr::bool(true), op.location(rw)));
    for argument in arguments {
        rw.replace_uses(argument, known);
    }
    Some(())
}

/// `condition(%x < %n) %x … do { ^bb(%a): %a < %n }` becomes `true` there, and the opposite test `false`. Only with the
/// same predicate, signedness included, and the same `%n`, which is then from outside the loop.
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

/// `^bb(%a, %b): condition(%c) %b, %a` becomes `condition(%c) %a, %b`, and the arguments of the body and the results
/// swap too. Only if each argument is passed on exactly once.
pub(in crate::scf) fn align_forwarded_values(rw: &mut Rewriter<'_>, op: While) -> Option<()> {
    let before = block_of(rw, op.before(rw));
    let after = block_of(rw, op.after(rw));
    let decision = op.decision(rw);
    let own = before.arguments(rw);
    let passed = decision.values(rw);
    if own == passed || own.len() != passed.len() || passed.iter().any(|value| value.argument_of(rw) != Some(before)) {
        return None;
    }
    let own = Values::from(own);
    let positions = passed.iter().map(|value| value.index(rw)).collect::<Vec<_>>();
    if positions.iter().collect::<FxHashSet<_>>().len() != own.len() {
        return None;
    }
    rw.modify(decision, |ir| ir.set_operands_named(*decision, "values", &own));
    let aligned: Values = own.iter().map(|value| rw.add_argument(after, value.ty(rw), value.location(rw))).collect();
    for (old, &new) in positions.iter().enumerate() {
        rw.replace_uses(after.argument(rw, old), aligned[new]);
    }
    erase_arguments(rw, *op, after, |index| index < own.len());
    let results = op.with_new_results(rw);
    rw.replace(op, &positions.iter().map(|&new| results[new]).collect::<Values>());
    Some(())
}

/// `%r = if %c { a; yield %x } else { yield %y }; condition(%c) %r … do { b }` becomes
/// `condition(%c) %y … do { a; b }`, where `b` uses `%x`. Only if nothing runs between the two, and the `else` region
/// only yields.
pub(in crate::scf) fn move_guarded_ops(rw: &mut Rewriter<'_>, op: While) -> Option<()> {
    let decision = op.decision(rw);
    let guard = decision.previous(rw)?.cast::<If>(rw)?;
    if guard.condition(rw) != decision.condition(rw)
        || !guard.has_idle_else(rw)
        || !can_dissolve(rw, guard.then_region(rw))
    {
        return None;
    }
    let guarded = guard.then_region(rw);
    let after = block_of(rw, op.after(rw));
    let count = op.results(rw).len();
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
    for inner in guarded.ops(rw) {
        inner.walk_inner_first(rw, &mut |user| users.push(user));
    }
    let mut arguments = FxHashMap::default();
    for value in users.into_iter().flat_map(|user| user.operands(rw).to_vec()).collect::<Vec<_>>() {
        if value.region(rw) == Some(op.before(rw)) && !arguments.contains_key(&value) {
            passed.push(value);
            arguments.insert(value, rw.add_argument(after, value.ty(rw), value.location(rw)));
        }
    }
    rw.modify(decision, |ir| ir.set_operands_named(*decision, "values", &passed));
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
