//! Visiting nested ops, and blocks in the order of control flow.

use rustc_hash::FxHashSet;

use super::{Block, Ir, Op, Region};

/// What a walk does after visiting an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Walk {
    /// Go on into its regions.
    Enter,
    /// Go on, but not into its regions.
    Skip,
    /// End the walk.
    Stop,
}

impl Op {
    /// Visits this op and all in it, each before what it holds. Tells whether the walk ran to its end.
    pub fn walk(self, ir: &Ir, visit: &mut impl FnMut(Op) -> Walk) -> bool {
        match visit(self) {
            Walk::Enter => self.regions(ir).iter().all(|region| region.walk(ir, visit)),
            Walk::Skip => true,
            Walk::Stop => false,
        }
    }

    /// Visits this op and all in it, each after what it holds.
    pub fn walk_inner_first(self, ir: &Ir, visit: &mut impl FnMut(Op)) {
        for region in self.regions(ir) {
            for op in region.ops(ir) {
                op.walk_inner_first(ir, visit);
            }
        }
        visit(self);
    }

    /// Every op inside this one, each before what it holds.
    pub fn descendants(self, ir: &Ir) -> Vec<Op> {
        let mut found = Vec::new();
        self.walk(ir, &mut |op| {
            found.extend((op != self).then_some(op));
            Walk::Enter
        });
        found
    }
}

impl Region {
    /// The reachable blocks, each after all that lead to it other than around a loop: a reverse postorder.
    pub fn forward_order(self, ir: &Ir) -> Vec<Block> {
        let Some(entry) = self.entry(ir) else { return Vec::new() };
        let mut order = Vec::new();
        let mut seen = FxHashSet::from_iter([entry]);
        let mut path = vec![(entry, entry.successors(ir).iter().rev())];
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(|&&next| seen.insert(next)) {
                Some(&next) => path.push((next, next.successors(ir).iter().rev())),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// Does [`Op::walk`] for each of its ops.
    pub fn walk(self, ir: &Ir, visit: &mut impl FnMut(Op) -> Walk) -> bool {
        self.blocks(ir).all(|block| block.ops(ir).all(|op| op.walk(ir, visit)))
    }
}
