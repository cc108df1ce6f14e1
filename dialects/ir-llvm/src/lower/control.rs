//! Branches, assertions, and making room for the ops that become several blocks.

use ir_core::{Block, InsertPoint, Ir, Op, OpState, Region, Rewriter, Traits, Type, Value};
use ir_dialects::cf::ops as cf;
use ir_dialects::memref::ops::{GenericAtomicRmw, Reshape};
use ir_dialects::ub::ops as ub;

use super::body::Lowerer;
use super::{Outcome, Refusal, Rules, rules};
use crate::attrs::loops::ANNOTATION;
use crate::ops::{Br, CondBr, Switch, Unreachable};

pub(super) const RULES: Rules = rules! {
    cf::Br => jump,
    cf::CondBr => branch,
    cf::Switch => switch,
    cf::Assert => assert,
    ub::Unreachable => unreachable,
};

/// Gives the blocks after the first their new arguments, if all branches to them can follow.
pub(super) fn retype_blocks(l: &mut Lowerer<'_>, region: Region) {
    let blocks: Vec<Block> = region.blocks(l).skip(1).collect();
    let mut changing = Vec::new();
    for &block in &blocks {
        let old = block.argument_types(l);
        let Ok(new) = old.iter().map(|&ty| l.types.convert(ty)).collect::<Result<ir_core::Types, Refusal>>() else {
            return;
        };
        if new != old {
            if !block.uses(l).all(|edge| edge.op().name(l).dialect() == "cf") {
                return;
            }
            changing.push((block, new));
        }
    }
    if !blocks.is_empty() {
        l.retyped_regions.insert(region);
    }
    for (block, types) in changing {
        l.go_to_start(block);
        l.retyped_blocks.push((block, types.len()));
        for (index, ty) in types.into_iter().enumerate() {
            let old = block.argument(l, index);
            let new = l.ir.add_argument(block, ty, old.location(l.ir));
            l.define(old, new);
        }
    }
}

fn end_with(l: &mut Lowerer<'_>, old: Op, mut state: OpState) -> Outcome {
    if !old.parent_region(l).is_some_and(|region| l.retyped_regions.contains(&region)) {
        return Err("a block of its region has an argument that cannot be lowered".into());
    }
    for &(name, value) in old.attributes(l) {
        let is_annotation = ANNOTATION.describes(value) && state.name != Switch::NAME;
        if is_annotation { state.set("loop_annotation", value) } else { state.set_all(&[(name, value)]) }
    }
    l.terminate(state);
    Ok(())
}

fn jump(l: &mut Lowerer<'_>, op: cf::Br) -> Outcome {
    let arguments = l.operand_values(*op, "arguments");
    end_with(l, *op, Br::build(&arguments, op.target(l)).at(l.location))
}

fn branch(l: &mut Lowerer<'_>, op: cf::CondBr) -> Outcome {
    let condition = l.value(op.condition(l));
    let if_true = l.operand_values(*op, "true_arguments");
    let if_false = l.operand_values(*op, "false_arguments");
    let state = CondBr::build(condition, &if_true, &if_false, op.if_true(l), op.if_false(l));
    end_with(l, *op, state.branch_weights(op.branch_weights(l)).at(l.location))
}

fn switch(l: &mut Lowerer<'_>, op: cf::Switch) -> Outcome {
    let values = op.case_values(l).map(|values| l.types.elements(values)).transpose()?;
    let flag = l.value(op.flag(l));
    let by_default = l.operand_values(*op, "default_arguments");
    let by_case = l.operand_values(*op, "case_arguments");
    let state = Switch::build(flag, &by_default, &by_case, op.default_target(l), op.case_targets(l));
    end_with(l, *op, state.case_values(values).case_operand_segments(op.case_operand_segments(l)).at(l.location))
}

fn unreachable(l: &mut Lowerer<'_>, _: Op) -> Outcome {
    l.terminate(Unreachable::at(l.location));
    Ok(())
}

pub(super) fn needs_blocks(ir: &Ir, op: Op) -> bool {
    op.is::<cf::Assert>(ir) || op.is::<GenericAtomicRmw>(ir) || op.is::<Reshape>(ir)
}

/// Lets `op` start a block, if its region may have several. Going from the last op to the first moves each only once.
pub(super) fn open_gap(l: &mut Lowerer<'_>, op: Op) {
    let has_room =
        |parent: Op| !parent.might_have(l, Traits::SINGLE_BLOCK) && !parent.might_have(l, Traits::GRAPH_REGIONS);
    let has_several_blocks = op.parent_region(l).is_some_and(|region| region.only_block(l).is_none());
    let Some(head) = op.block(l).filter(|_| has_several_blocks || op.parent(l).is_some_and(has_room)) else { return };
    let tail = Rewriter::new(l.ir).split_block(InsertPoint::Before(op));
    let jump = l.ir.insert(InsertPoint::End(head), Br::build(&[], tail).at(op.location(l.ir)));
    l.gaps.insert(op, jump);
}

/// The place between two blocks where those of an op go.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub region: Region,
    /// The block that goes on after the op.
    pub tail: Block,
}

impl Lowerer<'_> {
    /// Moves `point` to the end of the block before `op`, which the caller must terminate anew.
    pub fn enter_gap(&mut self, op: Op) -> Result<Gap, Refusal> {
        let (Some(&jump), Some(region), Some(tail)) = (self.gaps.get(&op), op.parent_region(self), op.block(self))
        else {
            return Err("it needs more blocks, and the region around it cannot hold them".into());
        };
        self.retired.push(jump);
        self.point = InsertPoint::Before(jump);
        Ok(Gap { region, tail })
    }

    pub fn new_block(&mut self, gap: Gap, types: &[Type]) -> Block {
        Rewriter::new(self.ir).create_block(gap.region, Some(gap.tail), types, self.location)
    }

    pub fn branch_if(&mut self, condition: Value, if_true: (Block, &[Value]), if_false: (Block, &[Value])) {
        self.terminate(CondBr::build(condition, if_true.1, if_false.1, if_true.0, if_false.0).at(self.location));
    }
}

/// A failed assertion prints its message and aborts. Aborting does not flush, so that is done first.
fn assert(l: &mut Lowerer<'_>, op: cf::Assert) -> Outcome {
    let gap = l.enter_gap(*op)?;
    let condition = l.value(op.condition(l));
    let failure = l.ir.append_block(gap.region);
    l.branch_if(condition, (gap.tail, &[]), (failure, &[]));
    l.point = InsertPoint::End(failure);
    let message = l.string("assert_msg", op.msg(l));
    l.call_runtime("puts", &[message], None);
    let all_streams = l.null();
    l.call_runtime("fflush", &[all_streams], Some(Type::I32));
    l.call_runtime("abort", &[], None);
    l.terminate(Unreachable::at(l.location));
    Ok(())
}
