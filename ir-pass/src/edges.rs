//! Reading and changing what branches pass to blocks, at a cost per edge that does not grow with the number of
//! edges that one branch has.

use std::ops::Range;

use ir_core::interfaces::Branch;
use ir_core::{Block, Ir, Op, Use, Value, Values};
use rustc_hash::FxHashMap;

/// Whether we know how each branch to `block` passes its arguments. Only then may those change.
pub(crate) fn has_known_branches(ir: &Ir, block: Block) -> bool {
    block.uses(ir).all(|edge| edge.op().interface::<dyn Branch>(ir).is_some())
}

/// Finds what edges pass. It goes stale when a branch's number of operands changes.
#[derive(Default)]
pub(crate) struct PassedValues {
    ranges: FxHashMap<Op, Vec<Range<usize>>>,
}

impl PassedValues {
    /// The values that `edge` passes, if its op says.
    pub fn on<'a>(&mut self, ir: &'a Ir, edge: Use) -> Option<&'a [Value]> {
        const FEW_EDGES: usize = 4;
        let op = edge.op();
        let branch = op.interface::<dyn Branch>(ir)?;
        let range = if op.successors(ir).len() <= FEW_EDGES {
            branch.successor_operands(ir, op, edge.index())
        } else {
            self.ranges.entry(op).or_insert_with(|| branch.operand_ranges(ir, op).into_vec())[edge.index()].clone()
        };
        Some(&op.operands(ir)[range])
    }
}

/// Lets `edit` change the list that `op` passes to each successor, which it gets with that successor's number.
pub(crate) fn edit_passed_values(ir: &mut Ir, op: Op, mut edit: impl FnMut(&Ir, usize, &mut Values)) {
    let Some(branch) = op.interface::<dyn Branch>(ir) else { return };
    let ranges = branch.operand_ranges(ir, op);
    let mut lists: Vec<Values> = ranges.into_iter().map(|range| op.operands(ir)[range].into()).collect();
    for (successor, list) in lists.iter_mut().enumerate() {
        edit(ir, successor, list);
    }
    branch.set_all_successor_operands(ir, op, &lists);
}

/// Values that edges must pass in addition, gathered so that each branch is rewritten once.
#[derive(Default)]
pub(crate) struct Additions {
    /// In the order of their first addition.
    branches: Vec<Op>,
    by_branch: FxHashMap<Op, Vec<Vec<Value>>>,
}

impl Additions {
    pub fn add(&mut self, ir: &Ir, edge: Use, value: Value) {
        let lists = self.by_branch.entry(edge.op()).or_insert_with(|| {
            self.branches.push(edge.op());
            vec![Vec::new(); edge.op().successors(ir).len()]
        });
        lists[edge.index()].push(value);
    }

    /// Each branch, with a list for each of its successors.
    pub fn into_lists(self) -> impl Iterator<Item = (Op, Vec<Vec<Value>>)> {
        let Self { branches, mut by_branch } = self;
        branches.into_iter().filter_map(move |branch| by_branch.remove_entry(&branch))
    }
}
