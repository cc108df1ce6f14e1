//! Removing what the worklist cannot see to be dead: unreachable blocks, and values that only feed
//! each other.

use ir_core::interfaces::Branch;
use ir_core::internal::SideTable;
use ir_core::{Block, Definition, Ir, Op, Region, Rewriter, Value, Values, Walk};

/// Tells whether anything changed.
pub(super) fn simplify(rewriter: &mut Rewriter<'_>, root: Op, skips_functions: bool) -> bool {
    let mut changed = false;
    for region in regions_in(rewriter, root, skips_functions) {
        changed |= region.is_live(rewriter) && erase_unreachable_blocks(rewriter, region);
    }
    changed | erase_dead_values(rewriter, &regions_in(rewriter, root, skips_functions))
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
        (0..op.successors(ir).len())
            .for_each(|successor| is_passed[branch.successor_operands(ir, op, successor)].fill(true));
        self.pending.extend(operands.iter().zip(is_passed).filter(|entry| !entry.1).map(|entry| *entry.0));
    }

    fn propagate(&mut self, ir: &Ir) {
        while let Some(value) = self.pending.pop() {
            match value.definition(ir) {
                _ if self.values.set(value, true) => {}
                Definition::Result(op, _) => self.mark_op(ir, op),
                Definition::Argument(block, index) => {
                    for edge in block.uses(ir) {
                        let passed = edge
                            .op()
                            .interface::<dyn Branch>(ir)
                            .map(|branch| branch.successor_operands(ir, edge.op(), edge.index()));
                        self.pending.extend(passed.map(|passed| edge.op().operand(ir, passed.start + index)));
                    }
                }
            }
        }
    }
}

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
            thinned_blocks.push((
                block,
                block.arguments(rewriter).iter().map(|&argument| live.values.get(argument)).collect::<Vec<_>>(),
            ));
        }
    }
    for (block, is_kept) in &thinned_blocks {
        stop_passing(rewriter, *block, is_kept);
    }
    dead_ops.iter().for_each(|&op| rewriter.modify(op, |ir| ir.drop_references(op)));
    for &op in &dead_ops {
        if op.is_live(rewriter) {
            rewriter.erase(op);
        }
    }
    for (block, is_kept) in &thinned_blocks {
        if let Some(parent) = block.is_live(rewriter).then(|| block.parent(rewriter)).flatten() {
            rewriter.modify(parent, |ir| ir.erase_arguments(*block, |index| !is_kept[index]));
        }
    }
    !dead_ops.is_empty() || !thinned_blocks.is_empty()
}

/// Makes the branches to `block` pass only the arguments that are kept.
fn stop_passing(rewriter: &mut Rewriter<'_>, block: Block, is_kept: &[bool]) {
    for edge in block.uses(rewriter).collect::<Vec<_>>() {
        let (op, successor) = (edge.op(), edge.index());
        let Some(branch) = op.interface::<dyn Branch>(rewriter) else { continue };
        let passed = &op.operands(rewriter)[branch.successor_operands(rewriter, op, successor)];
        let kept: Values = passed.iter().zip(is_kept).filter(|entry| *entry.1).map(|entry| *entry.0).collect();
        rewriter.modify(op, |ir| branch.set_successor_operands(ir, op, successor, &kept));
    }
}
