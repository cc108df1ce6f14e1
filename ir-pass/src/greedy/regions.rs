//! Simplifying what the worklist cannot see: unreachable blocks, values that only feed each other and, on request,
//! blocks that are alike and arguments that never vary.

use ir_core::interfaces::Branch;
use ir_core::internal::SideTable;
use ir_core::internal::methods::*;
use ir_core::{Block, Definition, Ir, Op, Region, Rewriter, Value, Walk};
use rustc_hash::FxHashSet;

use super::GreedyOptions;
use super::merge::merge_blocks;
use crate::components::block_components;
use crate::edges::{PassedValues, edit_passed_values};

/// Tells whether anything changed.
pub(super) fn simplify(rewriter: &mut Rewriter<'_>, root: Op, options: &GreedyOptions) -> bool {
    let regions = |ir: &Ir| regions_in(ir, root, options.skips_functions);
    let mut changed = false;
    for region in regions(rewriter) {
        changed |= region.is_live(rewriter) && erase_unreachable_blocks(rewriter, region);
    }
    changed |= erase_dead_values(rewriter, &regions(rewriter));
    if !options.merge_blocks {
        return changed;
    }
    let mut has_unused_arguments = false;
    for region in regions(rewriter) {
        if region.entry(rewriter) != region.last_block(rewriter) {
            changed |= merge_blocks(rewriter, region);
            has_unused_arguments |= bypass_steady_arguments(rewriter, region);
        }
    }
    if has_unused_arguments {
        erase_dead_values(rewriter, &regions(rewriter));
    }
    changed || has_unused_arguments
}

/// `^b(%a): use %a`, where every branch to `^b` passes `%x`, becomes `^b(%a): use %x`. All blocks must be reachable:
/// then `%x` dominates `^b`, as it dominates each way there.
fn bypass_steady_arguments(rewriter: &mut Rewriter<'_>, region: Region) -> bool {
    let blocks: Vec<Block> = region.blocks(rewriter).collect();
    let mut passed = PassedValues::default();
    let mut changed = false;
    // In the order of control flow, one sweep follows a value through any number of blocks.
    for block in block_components(rewriter, &blocks).into_iter().flatten().rev() {
        for index in 0..block.arguments(rewriter).len() {
            let argument = block.argument(rewriter, index);
            if let Some(value) = only_value_passed(rewriter, block, index, &mut passed)
                && !argument.is_unused(rewriter)
            {
                rewriter.replace_uses(argument, value);
                changed = true;
            }
        }
    }
    changed
}

fn only_value_passed(ir: &Ir, block: Block, index: usize, passed: &mut PassedValues) -> Option<Value> {
    let mut values = block.uses(ir).map(|edge| Some(passed.on(ir, edge)?[index]));
    let first = values.next()??;
    (values.all(|value| value == Some(first)) && first.block(ir) != Some(block)).then_some(first)
}

/// Outer ones first.
fn regions_in(ir: &Ir, root: Op, skips_functions: bool) -> Vec<Region> {
    let mut regions = Vec::new();
    root.walk(ir, &mut |op| {
        if op != root && skips_functions && op.is_listed_function(ir) {
            return Walk::Skip;
        }
        regions.extend(op.regions(ir));
        Walk::Enter
    });
    regions
}

/// Erases the blocks that no path from the entry leads to. Their values dominate no block that stays.
pub(super) fn erase_unreachable_blocks(rewriter: &mut Rewriter<'_>, region: Region) -> bool {
    if region.only_block(rewriter).is_some() {
        return false;
    }
    let mut is_reached = SideTable::<Block, bool>::default();
    let mut pending: Vec<Block> = region.entry(rewriter).into_iter().collect();
    while let Some(block) = pending.pop() {
        if !is_reached.set(block, true) {
            pending.extend(block.successors(rewriter));
        }
    }
    let unreachable: Vec<Block> = region.blocks(rewriter).filter(|&block| !is_reached.get(block)).collect();
    rewriter.erase_blocks(&unreachable);
    !unreachable.is_empty()
}

#[derive(Default)]
struct Liveness {
    ops: SideTable<Op, bool>,
    values: SideTable<Value, bool>,
    pending: Vec<Value>,
    passed: PassedValues,
}

impl Liveness {
    fn mark_op(&mut self, ir: &Ir, op: Op) {
        if self.ops.set(op, true) {
            return;
        }
        let operands = op.operands(ir);
        let Some(branch) = op.interface::<dyn Branch>(ir) else {
            self.pending.extend(operands);
            self.pending.extend(op.successors(ir).iter().flat_map(|successor| successor.arguments(ir)));
            return;
        };
        // What a branch passes on is needed only if the argument that receives it is.
        let mut is_passed = vec![false; operands.len()];
        for range in branch.operand_ranges(ir, op) {
            is_passed[range].fill(true);
        }
        self.pending.extend(operands.iter().zip(is_passed).filter(|entry| !entry.1).map(|entry| *entry.0));
    }

    fn propagate(&mut self, ir: &Ir) {
        while let Some(value) = self.pending.pop() {
            match value.definition(ir) {
                _ if self.values.set(value, true) => {}
                Definition::Result(op, _) => self.mark_op(ir, op),
                Definition::Argument(block, index) => {
                    for edge in block.uses(ir) {
                        self.pending.extend(self.passed.on(ir, edge).map(|passed| passed[index]));
                    }
                }
            }
        }
    }
}

/// Erases the ops and block arguments that nothing with an effect depends on, such as a counter that is only passed
/// round a loop. The arguments of entry blocks stay, and those that an unknown branch fills.
fn erase_dead_values(rewriter: &mut Rewriter<'_>, regions: &[Region]) -> bool {
    let mut live = Liveness::default();
    for op in regions.iter().flat_map(|region| region.ops(rewriter)).filter(|op| !op.is_removable(rewriter)) {
        live.mark_op(rewriter, op);
    }
    live.propagate(rewriter);
    let mut dead_ops = Vec::new();
    let mut thinned_blocks = Vec::new();
    for block in regions.iter().flat_map(|region| region.blocks(rewriter)) {
        dead_ops.extend(block.ops(rewriter).filter(|&op| !live.ops.get(op)));
        if !block.is_entry(rewriter) && block.arguments(rewriter).iter().any(|&argument| !live.values.get(argument)) {
            thinned_blocks.push(block);
        }
    }
    stop_passing(rewriter, &thinned_blocks, &live);
    for &op in &dead_ops {
        rewriter.modify(op, |ir| ir.drop_references(op));
    }
    for &op in &dead_ops {
        if op.is_live(rewriter) {
            rewriter.erase(op);
        }
    }
    for &block in &thinned_blocks {
        if block.is_live(rewriter)
            && let Some(parent) = block.parent(rewriter)
        {
            let arguments = block.arguments(rewriter).to_vec();
            rewriter.modify(parent, |ir| ir.erase_arguments(block, |index| !live.values.get(arguments[index])));
        }
    }
    !dead_ops.is_empty() || !thinned_blocks.is_empty()
}

/// Makes the branches to `blocks` pass values only to the arguments that are live.
fn stop_passing(rewriter: &mut Rewriter<'_>, blocks: &[Block], live: &Liveness) {
    let mut seen = FxHashSet::default();
    let edges = blocks.iter().flat_map(|block| block.uses(rewriter));
    let branches: Vec<Op> = edges.map(|edge| edge.op()).filter(|&op| seen.insert(op)).collect();
    for op in branches {
        rewriter.modify(op, |ir| {
            edit_passed_values(ir, op, |ir, successor, values| {
                let mut arguments = op.successors(ir)[successor].arguments(ir).iter();
                values.retain(|_| arguments.next().is_some_and(|&argument| live.values.get(argument)));
            });
        });
    }
}
