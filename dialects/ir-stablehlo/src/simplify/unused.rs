//! Dropping the results of a loop or a reduction that nothing needs, with all that computes them.

use ir_core::{Block, Ir, Op, OpState, Rewriter, Value, Values};
use rustc_hash::FxHashSet;

use crate::shared::regions::known_body;

/// Which results of an op are needed, and which ops of its regions.
///
/// Each result has a *lane*: its operands, an argument or two of each region, and a value that the last region
/// returns. With `n` results, operand and argument number `i` are in lane `i % n`.
pub(super) struct Needed {
    pub lanes: Vec<bool>,
    ops: FxHashSet<Op>,
}

impl Needed {
    /// `None` if all results are.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let lanes: Vec<bool> = op.results(ir).iter().map(|result| !result.is_unused(ir)).collect();
        if !lanes.contains(&false) {
            return None;
        }
        let (_, exit) = known_body(ir, *op.regions(ir).last()?)?;
        let returned = exit.operands(ir);
        let mut waiting = kept(returned, |lane| lanes[lane]).into_vec();
        let mut needed = Self { lanes, ops: FxHashSet::default() };
        for inner in op.children(ir).filter(|&inner| inner != exit && !inner.is_removable(ir)) {
            needed.add_op(ir, inner, &mut waiting);
        }
        while let Some(value) = waiting.pop() {
            if value.block(ir).and_then(|block| block.parent(ir)) != Some(op) {
                continue;
            }
            if let Some(inner) = value.op(ir) {
                needed.add_op(ir, inner, &mut waiting);
                continue;
            }
            let lane = value.index(ir) % returned.len();
            if !std::mem::replace(&mut needed.lanes[lane], true) {
                waiting.push(returned[lane]);
            }
        }
        needed.lanes.contains(&false).then_some(needed)
    }

    fn add_op(&mut self, ir: &Ir, op: Op, waiting: &mut Vec<Value>) {
        if self.ops.insert(op) {
            op.walk_inner_first(ir, &mut |inner| waiting.extend(inner.operands(ir)));
        }
    }

    /// Replaces `op` by one with only the needed lanes.
    pub fn drop_the_rest(self, rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
        let is_kept = |index: usize| self.lanes[index % self.lanes.len()];
        let exit = op.children(rw).last()?;
        let returned = kept(exit.operands(rw), is_kept);
        rw.modify(exit, |ir| ir.set_operands(exit, &returned));
        let others: Vec<Op> = op.children(rw).filter(|&inner| inner != exit && !self.ops.contains(&inner)).collect();
        for inner in others.into_iter().rev() {
            rw.erase(inner);
        }
        rebuild_with(rw, op, is_kept, is_kept);
        Some(())
    }
}

fn kept(values: &[Value], is_kept: impl Fn(usize) -> bool) -> Values {
    (0..values.len()).filter(|&index| is_kept(index)).map(|index| values[index]).collect()
}

/// Replaces `op` by one with the operands and results that `keeps_value` picks by their number, and the arguments
/// that `keeps_argument` picks. The others must be unused.
pub(super) fn rebuild_with(
    rw: &mut Rewriter<'_>,
    op: Op,
    keeps_value: impl Fn(usize) -> bool + Copy,
    keeps_argument: impl Fn(usize) -> bool,
) {
    let results = kept(op.results(rw), keeps_value);
    let mut state = OpState::like(rw, op);
    state.operands = kept(op.operands(rw), keeps_value);
    state.result_types = rw.types_of(&results);
    let new = rw.insert(state);
    for index in 0..op.regions(rw).len() {
        let [from, to] = [op, new].map(|op| op.region(rw, index));
        rw.move_blocks(from, to, None);
    }
    let blocks: Vec<Block> = new.blocks(rw).collect();
    rw.modify(new, |ir| {
        for block in blocks {
            ir.erase_arguments(block, |index| !keeps_argument(index));
        }
    });
    for (index, result) in results.into_iter().enumerate() {
        let replacement = new.result(rw, index);
        rw.replace_uses(result, replacement);
    }
    rw.erase(op);
}
