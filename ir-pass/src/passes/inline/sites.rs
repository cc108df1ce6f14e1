//! Finding the calls in a body, and whether each may run again before the stack is given back.

use ir_core::interfaces::{Call, FlowTarget, Loop, RegionFlow};
use ir_core::{Block, Ir, Op, Traits};
use rustc_hash::FxHashSet;

use crate::call_graph::body_of;
use crate::components::block_components;

/// A call to look at.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub call: Op,
    /// Whether it is in a loop, structured or made of branches, with no allocation scope in between.
    pub repeats: bool,
}

/// Adds the calls in `blocks`, in order, without those of nested functions. `repeats` holds for the blocks as a whole.
pub(super) fn find_sites(ir: &Ir, blocks: &[Block], repeats: bool, sites: &mut Vec<Site>) {
    let in_cycles = blocks_in_cycles(ir, blocks);
    for block in blocks {
        let repeats = repeats || in_cycles.contains(block);
        for op in block.ops(ir) {
            if op.interface::<dyn Call>(ir).is_some() {
                sites.push(Site { call: op, repeats });
            }
            if op.regions(ir).is_empty() || body_of(ir, op).is_some() {
                continue;
            }
            let repeats = may_repeat_regions(ir, op) || repeats && !op.has(ir, Traits::ALLOCATION_SCOPE);
            for region in op.regions(ir) {
                find_sites(ir, &region.blocks(ir).collect::<Vec<_>>(), repeats, sites);
            }
        }
    }
}

fn blocks_in_cycles(ir: &Ir, blocks: &[Block]) -> FxHashSet<Block> {
    // Nothing branches to an entry block.
    if blocks.len() < 2 {
        return FxHashSet::default();
    }
    let is_cycle = |group: &Vec<Block>| group.len() > 1 || group[0].successors(ir).contains(&group[0]);
    block_components(ir, blocks).into_iter().filter(is_cycle).flatten().collect()
}

/// An op that does not say how its regions run might run them any number of times, as `linalg.generic` does.
fn may_repeat_regions(ir: &Ir, op: Op) -> bool {
    let Some(flow) = op.interface::<dyn RegionFlow>(ir) else { return true };
    let mut onward = op.regions(ir).iter().flat_map(|&region| flow.targets(ir, op, Some(region)));
    op.interface::<dyn Loop>(ir).is_some() || onward.any(|target| target != FlowTarget::Parent)
}
