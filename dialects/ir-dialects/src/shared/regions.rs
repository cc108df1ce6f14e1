//! Reading, inlining and moving the regions of verified ops.

use ir_core::interfaces::Loop;
use ir_core::{Arity, Block, InsertPoint, Ir, Op, OpState, Region, Rewriter, Traits, Type, Types, Value, Values};

use super::edits::{has_result_of, replace_acyclic};
use super::permutations::without;

/// The block of a verified op's region that must have one.
pub(crate) fn block_of(ir: &Ir, region: Region) -> Block {
    region.entry(ir).expect("the verifier requires a block in this region")
}

/// The terminator of such a block.
pub(crate) fn exit_of(ir: &Ir, region: Region) -> Op {
    block_of(ir, region).last_op(ir).expect("the verifier requires a terminator")
}

/// What that terminator passes on, if all its operands are.
pub(crate) fn yielded(ir: &Ir, region: Region) -> &[Value] {
    exit_of(ir, region).operands(ir)
}

/// Whether the ops of `region` mean the same just outside its op, apart from the terminators that leave it.
pub(crate) fn can_dissolve(ir: &Ir, region: Region) -> bool {
    let is_exit = |op: Op| op.has(ir, Traits::TERMINATOR) && op.successors(ir).is_empty();
    let piles_up_stack =
        |holder: Op| holder.has(ir, Traits::ALLOCATION_SCOPE) && may_run_again(ir, holder) && region.grows_stack(ir);
    region.ops(ir).all(|op| is_exit(op) || !op.is_tied_to_parent(ir)) && !region.op(ir).is_some_and(piles_up_stack)
}

/// Whether `op` may run twice before the allocation scope around it ends.
fn may_run_again(ir: &Ir, op: Op) -> bool {
    let mut in_scope = op.ancestors(ir).take_while(|outer| !outer.has(ir, Traits::ALLOCATION_SCOPE));
    let may_be_in_cycle = |block: Block| !block.is_entry(ir) && !block.successors(ir).is_empty();
    op.block(ir).is_some_and(may_be_in_cycle)
        || in_scope
            .any(|outer| outer.interface::<dyn Loop>(ir).is_some() || outer.block(ir).is_some_and(may_be_in_cycle))
}

/// Replaces `op` by the ops of one of its regions and its results by what that region yields, unless
/// those depend on the results or it [cannot dissolve](can_dissolve). A region without a block does nothing.
pub(crate) fn replace_by_region(rw: &mut Rewriter<'_>, op: Op, region: Region, arguments: &[Value]) -> Option<()> {
    let Some(block) = region.entry(rw) else { return replace_acyclic(rw, op, &[]) };
    let exit = exit_of(rw, region);
    if has_result_of(rw, op, exit.operands(rw)) || has_result_of(rw, op, arguments) || !can_dissolve(rw, region) {
        return None;
    }
    rw.inline_block(block, InsertPoint::Before(op), arguments);
    let results: Values = exit.operands(rw).into();
    rw.replace(op, &results);
    rw.erase(exit);
    Some(())
}

/// `if %c { a } else { yield }` becomes `if %c { a }`. Only without results: a missing region does nothing.
pub(crate) fn drop_empty_else(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let block = op.region(rw, 1).entry(rw).filter(|block| op.results(rw).is_empty() && block.only_op(rw).is_some())?;
    rw.erase_blocks(&[block]);
    rw.modify(op, |_| Some(()))
}

/// Moves the ops of a reduction's region to the insertion point, and gives what they make of `pair`.
pub(crate) fn inline_combination(rw: &mut Rewriter<'_>, region: Region, pair: [Value; 2]) -> Value {
    let exit = exit_of(rw, region);
    rw.inline_block(block_of(rw, region), rw.insert_point(), &pair);
    let combined = exit.operand(rw, 0);
    rw.erase(exit);
    combined
}

/// Erases the unused arguments that `pick` picks from a block of `op`.
pub(crate) fn erase_arguments(rw: &mut Rewriter<'_>, op: Op, block: Block, pick: impl FnMut(usize) -> bool) {
    rw.modify(op, |ir| ir.erase_arguments(block, pick));
}

/// Makes the op that `state` describes, and moves the blocks of `old` into its regions.
pub(crate) fn with_regions_of(rw: &mut Rewriter<'_>, mut state: OpState, old: Op) -> Op {
    let count = old.regions(rw).len();
    // Fixed regions are added with the op.
    if state.name.def().regions().iter().any(|spec| spec.arity() != Arity::One) {
        state.regions = rw.modify(old, |ir| (0..count).map(|_| ir.create_region()).collect());
    }
    let state = state.in_place_of(rw, old);
    let new = rw.insert(state);
    for index in 0..count {
        rw.move_blocks(old.region(rw, index), new.region(rw, index), None);
    }
    new
}

/// Puts an op like `old`, with its blocks and results of these types, at the insertion point.
pub(crate) fn with_result_types(rw: &mut Rewriter<'_>, old: Op, types: &[Type]) -> Op {
    let mut state = OpState::like(rw, old);
    state.result_types = types.into();
    with_regions_of(rw, state, old)
}

/// Replaces `op` by one without the unused results that `dropped` flags.
pub(crate) fn remove_results(rw: &mut Rewriter<'_>, op: Op, dropped: &[bool]) {
    let kept: Values = without(op.results(rw), dropped).collect();
    let types: Types = rw.types_of(&kept);
    let new = with_result_types(rw, op, &types);
    for (index, old) in kept.into_iter().enumerate() {
        rw.replace_uses(old, new.result(rw, index));
    }
    rw.erase(op);
}
