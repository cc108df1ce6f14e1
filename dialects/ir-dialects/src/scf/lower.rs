//! The pass `convert-scf-to-cf`: loops and conditionals become blocks and branches.
//!
//! Each pattern needs a region around its op that may have several blocks.

use ir_core::{
    ApInt, Attr, Block, InsertPoint, Ir, Item, Op, OpView, PatternSet, Region, Rewriter, Traits, Type, Types, Value,
    Values,
};
use ir_pass::{OptionInfo, OptionKind, PassInfo};

use super::ops::{ExecuteRegion, For, Forall, If, IndexSwitch, Parallel, While, Yield};
use super::stack::StackUse;
use crate::arith::IntPredicate;
use crate::arith::build::{BinaryOp, CastOp, binary, cast, cmpi};
use crate::cf::build::{branch, branch_if};
use crate::cf::ops::Switch;
use crate::cf::switch::{Case, Edge};
use crate::shared::lists::ints;
use crate::shared::lowering::Lowering;
use crate::shared::mixed::index_value;
use crate::shared::regions::{block_of, exit_of, inline_combination, yielded};

const NAME: &str = "convert-scf-to-cf";

const OPTIONS: &[OptionInfo] =
    &[OptionInfo::new("guard-counters", OptionKind::Bool, "false", "Let no counter wrap around, however wide it is")];

/// Which counters are kept from wrapping around where the bounds of their loop are not known.
#[derive(Clone, Copy, PartialEq)]
enum Guarded {
    /// Those of less than 32 bits. MLIR leaves an overflow undefined, and for the others the branches are `mlir-opt`'s.
    Narrow,
    All,
}

pub(crate) const PASS: PassInfo =
    PassInfo::new(NAME, "Turn the loops and conditionals of scf into branches", |given, _| {
        let guarded = if given.flag("guard-counters") { Guarded::All } else { Guarded::Narrow };
        let mut patterns = PatternSet::default();
        patterns
            .add(ExecuteRegion::NAME, "region-to-blocks", inline_blocks)
            .add(If::NAME, "if-to-branches", lower_if)
            .add(IndexSwitch::NAME, "switch-to-branches", lower_switch)
            .add(For::NAME, "for-to-branches", move |rw, op| lower_for(rw, op, guarded))
            .add(While::NAME, "while-to-branches", lower_while)
            .add(Parallel::NAME, "parallel-to-branches", move |rw, op| lower_parallel(rw, op, guarded))
            .add(Forall::NAME, "forall-to-branches", move |rw, op| lower_forall(rw, op, guarded));
        Ok(Lowering { name: NAME, patterns, also_folds: |_| false, obstacle, is_partial: false }.into_pass())
    })
    .with_options(OPTIONS);

/// Why the patterns have left `op`.
fn obstacle(ir: &Ir, op: Op) -> &'static str {
    if !has_room(ir, op) {
        "the region around it cannot hold more than one block"
    } else if op.is::<Forall>(ir) && !op.results(ir).is_empty() {
        "its `shared_outs` must be bufferized first"
    } else {
        "it takes the `llvm` dialect to free an `alloca` of dynamic size after each trip"
    }
}

/// Whether blocks can take the place of `op`. In a graph region it may use its own results, and the text of a carried
/// op may leave out a terminator.
fn has_room(ir: &Ir, op: Op) -> bool {
    let is_cyclic = || op.results(ir).iter().any(|result| result.users(ir).any(|user| op.contains(ir, user)));
    op.parent(ir).is_some_and(|parent| {
        let is_one_block = op.parent_region(ir).is_some_and(|region| region.only_block(ir).is_some());
        !(parent.has(ir, Traits::SINGLE_BLOCK)
            || parent.is_carried(ir) && is_one_block
            || parent.might_have(ir, Traits::GRAPH_REGIONS) && is_cyclic())
    })
}

/// The block of an op, cut in two just before it.
struct Gap {
    op: Op,
    region: Region,
    head: Block,
    /// It starts with the op.
    tail: Block,
}

impl Gap {
    /// Leaves the insertion point at the end of the head.
    fn open(rw: &mut Rewriter<'_>, op: Op) -> Option<Gap> {
        let head = op.block(rw).filter(|_| has_room(rw, op))?;
        let region = op.parent_region(rw)?;
        let tail = rw.split_block(InsertPoint::Before(op));
        rw.set_insert_point(InsertPoint::End(head));
        Some(Gap { op, region, head, tail })
    }

    /// Moves the blocks of `source` before `exit`, makes each `scf.yield` a branch there, and gives the first.
    fn fill(&self, rw: &mut Rewriter<'_>, source: Region, exit: Block) -> Block {
        let entry = source.entry(rw).unwrap_or(exit);
        for end in source.blocks(rw).filter_map(|block| block.last_op(rw)?.cast::<Yield>(rw)).collect::<Vec<_>>() {
            let values = Values::from(end.values(rw));
            rw.at(InsertPoint::Before(*end), |rw| rw.insert(branch(exit, &values, self.op.location(rw))));
            rw.erase(end);
        }
        rw.move_blocks(source, self.region, Some(exit));
        entry
    }

    /// Replaces the op by new arguments of `receiver`.
    fn close(self, rw: &mut Rewriter<'_>, receiver: Block) -> Option<()> {
        let types = self.op.result_types(rw);
        let location = self.op.location(rw);
        let results: Values = types.into_iter().map(|ty| rw.add_argument(receiver, ty, location)).collect();
        rw.replace(self.op, &results);
        Some(())
    }
}

/// `%r = execute_region { a; yield %x }` becomes `br ^a  ^a: a; br ^end(%x)  ^end(%r):`.
pub(super) fn inline_blocks(rw: &mut Rewriter<'_>, op: ExecuteRegion) -> Option<()> {
    let gap = Gap::open(rw, *op)?;
    let entry = gap.fill(rw, op.body(rw), gap.tail);
    let tail = gap.tail;
    rw.insert(branch(entry, &[], op.location(rw)));
    gap.close(rw, tail)
}

/// `if %c { a } else { b }` becomes `cond_br %c, ^a, ^b`, and both go on to a block that takes the results.
fn lower_if(rw: &mut Rewriter<'_>, op: If) -> Option<()> {
    let gap = Gap::open(rw, *op)?;
    let location = op.location(rw);
    let mut join = gap.tail;
    if !op.results(rw).is_empty() {
        join = rw.create_block(gap.region, Some(gap.tail), &[], location);
        rw.at(InsertPoint::End(join), |rw| rw.insert(branch(gap.tail, &[], location)));
    }
    let [if_true, if_false] = [0, 1].map(|region| gap.fill(rw, op.region(rw, region), join));
    rw.insert(branch_if(op.condition(rw), (if_true, &[]), (if_false, &[]), location));
    gap.close(rw, join)
}

/// `index_switch %i` becomes a `cf.switch` on `%i` as an integer that is wide enough to tell all cases apart.
fn lower_switch(rw: &mut Rewriter<'_>, op: IndexSwitch) -> Option<()> {
    let gap = Gap::open(rw, *op)?;
    let location = op.location(rw);
    let values = ints(op.cases(rw));
    // `mlir-opt` always compares 32 bits, so that a selector of 2^32 + 1 takes case 1.
    let is_small = |value: i64| i32::try_from(value).is_ok();
    let fits = values.iter().copied().all(is_small)
        && (values.is_empty() || op.selector(rw).constant_int(rw).is_some_and(is_small));
    let width = if fits { 32 } else { 64 };
    let tail = gap.tail;
    let mut edge = |region| Edge::new(gap.fill(rw, op.region(rw, region), tail), &[]);
    let cases: Vec<Case> =
        (1..).zip(values).map(|(region, &value)| (ApInt::from_i64(width, value), edge(region))).collect();
    let default = edge(0);
    let ty = Type::integer(width);
    let flag = rw.value(cast(CastOp::IndexCast, op.selector(rw), ty, location));
    rw.insert(Switch::describe(location, flag, ty, &default, &cases));
    gap.close(rw, tail)
}

/// Gives `to` the attributes of `from` that are hints for LLVM, such as `#llvm.loop_annotation`.
fn pass_on_hints(rw: &mut Rewriter<'_>, from: Op, to: Op) {
    let is_hint = |value: Attr| {
        let item = Item::from(value);
        item.as_opaque().is_some_and(|opaque| opaque.dialect() == "llvm")
            || item.as_parametric().is_some_and(|(def, _)| def.name().starts_with("llvm."))
    };
    for &(name, value) in from.attributes(rw).iter().filter(|entry| is_hint(entry.1)) {
        rw.set_attribute(to, &name.text(), value);
    }
}

fn prepend(first: Value, rest: &[Value]) -> Values {
    [first].iter().chain(rest).copied().collect()
}

/// Whether the step after the last trip may take the counter past the greatest number of its type.
fn counter_may_wrap(ir: &Ir, op: For, guarded: Guarded) -> bool {
    let [lower, upper, step] = [0, 1, 2].map(|index| op.operand(ir, index).constant(ir).and_then(Attr::as_int));
    let is_signed = op.unsignedCmp(ir).is_none();
    let (Some(upper), Some(step)) = (upper, step) else {
        let is_narrow = op.step(ir).ty(ir).width().is_some_and(|width| width < 32);
        return !step.is_some_and(ApInt::is_one) && (is_narrow || guarded == Guarded::All);
    };
    let is_below = |value: &ApInt| if is_signed { value.scmp(upper) } else { value.ucmp(upper) }.is_lt();
    if step.is_zero() || step.is_one() || lower.is_some_and(|lower| !is_below(lower)) {
        return false;
    }
    let greatest = upper - &ApInt::one(upper.width());
    let shortfall = lower.and_then(|lower| (&greatest - lower).urem(step));
    let last = shortfall.map_or(greatest.clone(), |shortfall| &greatest - &shortfall);
    if is_signed { last.checked_sadd(step) } else { last.checked_uadd(step) }.is_none()
}

/// Compares `counter` with the upper bound, in the loop's signedness.
fn is_below_upper(rw: &mut Rewriter<'_>, op: For, counter: Value) -> Value {
    let predicate = if op.unsignedCmp(rw).is_some() { IntPredicate::Ult } else { IntPredicate::Slt };
    rw.value(cmpi(predicate, counter, op.upper(rw), op.location(rw)))
}

/// `for %i = %a to %b step %s { x }` becomes
/// `cond_br %a < %b, ^x(%a), ^end  ^x(%i): x; cond_br %s < %b - %i, ^x(%i + %s), ^end`. The distance is positive as an
/// unsigned number, so a sum that would wrap around is never used.
fn lower_guarded_for(rw: &mut Rewriter<'_>, op: For, gap: Gap) -> Option<()> {
    let location = op.location(rw);
    let body = block_of(rw, op.body(rw));
    let end = exit_of(rw, op.body(rw));
    let counter = body.argument(rw, 0);
    let tail = gap.tail;
    rw.move_blocks(op.body(rw), gap.region, Some(tail));

    rw.set_insert_point(InsertPoint::Before(end));
    let next = rw.value(binary(BinaryOp::AddI, counter, op.step(rw), location));
    let distance = rw.value(binary(BinaryOp::SubI, op.upper(rw), counter, location));
    let goes_on = rw.value(cmpi(IntPredicate::Ult, op.step(rw), distance, location));
    let carried = prepend(next, end.operands(rw));
    let back = rw.insert(branch_if(goes_on, (body, &carried), (tail, &carried[1..]), location));
    pass_on_hints(rw, *op, back);
    rw.erase(end);

    rw.set_insert_point(InsertPoint::End(gap.head));
    let first = prepend(op.lower(rw), op.initial(rw));
    let runs = is_below_upper(rw, op, first[0]);
    rw.insert(branch_if(runs, (body, &first), (tail, &first[1..]), location));
    gap.close(rw, tail)
}

/// `for %i = %a to %b step %s { x }` becomes
/// `br ^test(%a)  ^test(%i): cond_br %i < %b, ^x, ^end  ^x: x; br ^test(%i + %s)`. The sum must not wrap around.
fn lower_for(rw: &mut Rewriter<'_>, op: For, guarded: Guarded) -> Option<()> {
    let stack_use = StackUse::of(rw, *op)?;
    let gap = Gap::open(rw, *op)?;
    let location = op.location(rw);
    stack_use.bound(rw, *op);
    if counter_may_wrap(rw, op, guarded) {
        return lower_guarded_for(rw, op, gap);
    }
    // The block that has the arguments becomes the test.
    let test = block_of(rw, op.body(rw));
    let end = exit_of(rw, op.body(rw));
    let body = rw.split_block(InsertPoint::start(rw, test));
    let arguments = Values::from(test.arguments(rw));
    rw.move_blocks(op.body(rw), gap.region, Some(gap.tail));

    rw.set_insert_point(InsertPoint::Before(end));
    let next = rw.value(binary(BinaryOp::AddI, arguments[0], op.step(rw), location));
    let carried = prepend(next, end.operands(rw));
    let back = rw.insert(branch(test, &carried, location));
    pass_on_hints(rw, *op, back);
    rw.erase(end);

    rw.set_insert_point(InsertPoint::End(gap.head));
    let first = prepend(op.lower(rw), op.initial(rw));
    rw.insert(branch(test, &first, location));

    rw.set_insert_point(InsertPoint::End(test));
    let goes_on = is_below_upper(rw, op, arguments[0]);
    rw.insert(branch_if(goes_on, (body, &[]), (gap.tail, &[]), location));
    rw.replace(op, &arguments[1..]);
    Some(())
}

/// `while { a; condition(%c) } do { b }` becomes `^a: a; cond_br %c, ^b, ^end  ^b: b; br ^a`.
fn lower_while(rw: &mut Rewriter<'_>, op: While) -> Option<()> {
    let gap = Gap::open(rw, *op)?;
    let decision = op.decision(rw);
    let before = block_of(rw, op.before(rw));
    let after = block_of(rw, op.after(rw));
    let end = exit_of(rw, op.after(rw));
    let initial = Values::from(op.initial(rw));
    let passed = Values::from(decision.values(rw));
    rw.insert(branch(before, &initial, op.location(rw)));
    rw.move_blocks(op.before(rw), gap.region, Some(gap.tail));
    // A body that only hands its arguments back needs no block.
    let is_idle = after.only_op(rw).is_some() && yielded(rw, op.after(rw)) == after.arguments(rw);
    rw.set_insert_point(InsertPoint::Before(*decision));
    let onward = (if is_idle { before } else { after }, &passed[..]);
    let mut back = rw.insert(branch_if(decision.condition(rw), onward, (gap.tail, &[]), decision.location(rw)));
    rw.erase(decision);
    if !is_idle {
        rw.move_blocks(op.after(rw), gap.region, Some(gap.tail));
        let values = Values::from(end.operands(rw));
        back = rw.at(InsertPoint::Before(end), |rw| rw.insert(branch(before, &values, end.location(rw))));
        rw.erase(end);
    }
    pass_on_hints(rw, *op, back);
    rw.replace(op, &passed);
    Some(())
}

fn can_become_nest(ir: &Ir, op: Op) -> bool {
    has_room(ir, op) && StackUse::of(ir, op).is_some()
}

/// Replaces `op`, whose body takes one induction variable per dimension, by a nest of `scf.for`, and lowers
/// that. `combine` gets the body's terminator and the carried values, and gives their successors.
fn lower_as_nest(
    rw: &mut Rewriter<'_>,
    op: Op,
    bounds: [Values; 3],
    mut carried: Values,
    guarded: Guarded,
    combine: impl FnOnce(&mut Rewriter<'_>, Op, Values) -> Values,
) -> Option<()> {
    let location = op.location(rw);
    let results = op.result_types(rw);
    let types: Types = [Type::INDEX].iter().chain(&results).copied().collect();
    let mut nest = Vec::<For>::new();
    let mut variables = Values::new();
    for dim in 0..bounds[0].len() {
        let state = For::at(location).operands(&bounds.each_ref().map(|list| list[dim])).operands(&carried);
        let inner = For::wrap(rw.insert(state.results(&results)));
        if !nest.is_empty() {
            rw.insert(Yield::at(location).operands(inner.results(rw)));
        }
        let body = rw.create_block(inner.body(rw), None, &types, location);
        variables.push(body.argument(rw, 0));
        carried = body.arguments(rw)[1..].into();
        rw.set_insert_point(InsertPoint::End(body));
        nest.push(inner);
    }
    let body = block_of(rw, op.region(rw, 0));
    let end = exit_of(rw, op.region(rw, 0));
    rw.inline_block(body, rw.insert_point(), &variables);
    carried = combine(rw, end, carried);
    rw.erase(end);
    if let (Some(&outermost), Some(&innermost)) = (nest.first(), nest.last()) {
        rw.insert(Yield::at(location).operands(&carried));
        pass_on_hints(rw, op, *innermost);
        carried = outermost.results(rw).into();
    }
    rw.replace(op, &carried);
    nest.into_iter().try_for_each(|inner| lower_for(rw, inner, guarded))
}

/// `parallel (%i, %j) { a; reduce }` becomes `for %i { for %j { a; combine } }`. The op allows any order, so this one
/// will do.
fn lower_parallel(rw: &mut Rewriter<'_>, op: Parallel, guarded: Guarded) -> Option<()> {
    if !can_become_nest(rw, *op) {
        return None;
    }
    let bounds = op.bounds(rw).map(Values::from);
    let initial = op.initial(rw).into();
    lower_as_nest(rw, *op, bounds, initial, guarded, |rw, reduce, carried| {
        let combine =
            |(index, so_far)| inline_combination(rw, reduce.region(rw, index), [so_far, reduce.operand(rw, index)]);
        carried.into_iter().enumerate().map(combine).collect()
    })
}

/// `forall (%i, %j) { a }` becomes `for %i { for %j { a } }`. Only without shared tensors.
fn lower_forall(rw: &mut Rewriter<'_>, op: Forall, guarded: Guarded) -> Option<()> {
    if !op.results(rw).is_empty() || !can_become_nest(rw, *op) {
        return None;
    }
    let bounds =
        op.bounds(rw).map(|list| list.into_iter().map(|entry| index_value(rw, entry, op.location(rw))).collect());
    lower_as_nest(rw, *op, bounds, Values::new(), guarded, |_, _, none| none)
}
