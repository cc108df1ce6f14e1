//! Checking that each operand is visible where it is used: dominance and isolation.

use super::{RUN, is_time_to_share};
use crate::graph::OpRecord;
use crate::threads::map_in_parallel;
use crate::{Block, Dominance, Ir, Op, Region, Traits, Value, Verdict};

/// Checks the operands of the ops inside `root`, but not inside those that `is_done` picks.
pub(super) fn check(ir: &Ir, root: Op, is_done: &(dyn Fn(Op) -> bool + Sync)) -> Verdict {
    let mut checker = Checker { ir, is_done, dominance: Dominance::default(), holders: Vec::new() };
    let outer = std::iter::successors(Some(root), |op| op.parent(ir));
    checker.holders.extend(outer.filter_map(|op| Some((op.parent_region(ir)?, op))));
    checker.holders.reverse();
    checker.check_inside(root)
}

/// A quick yes on the verifier's way through the structure, which spares [`check`] and its second walk. It holds while
/// each operand is defined earlier in a block around its user, or in the first block of such a region.
#[derive(Clone, Default)]
pub(super) struct Glance {
    /// The first block of the region at hand, if the block at hand is another.
    entry: Option<Block>,
    /// The ops around that block, outermost first, each with the same for its own.
    holders: Vec<(Op, Option<Block>)>,
    pub has_doubt: bool,
}

impl Glance {
    pub fn reset(&mut self) {
        self.entry = None;
        self.holders.clear();
        self.has_doubt = false;
    }

    #[inline]
    pub fn enter(&mut self, ir: &Ir, holder: Op, region: Region, block: Block) {
        let entry = region.entry(ir).filter(|&entry| entry != block);
        self.holders.push((holder, std::mem::replace(&mut self.entry, entry)));
    }

    #[inline]
    pub fn leave(&mut self) {
        self.entry = self.holders.pop().and_then(|(_, entry)| entry);
    }

    #[inline(always)]
    pub fn look_at(&mut self, ir: &Ir, record: OpRecord<'_>) {
        for &operand in record.values().1 {
            self.has_doubt =
                self.has_doubt || !record.follows(ir, operand, self.entry) && !self.sees_outer(ir, operand);
        }
    }

    #[inline(never)]
    fn sees_outer(&self, ir: &Ir, value: Value) -> bool {
        // The outermost is the op that is being checked, which may stand nowhere.
        let inner = self.holders.iter().skip(1).rev();
        let open = inner.map(|&(holder, entry)| (ir.record(holder), entry));
        open.take_while(|(holder, _)| !holder.def().has(Traits::ISOLATED))
            .any(|(holder, entry)| holder.follows(ir, value, entry))
    }
}

struct Checker<'a> {
    ir: &'a Ir,
    is_done: &'a (dyn Fn(Op) -> bool + Sync),
    dominance: Dominance,
    /// The regions around the op at hand, outermost first, each with its op that holds it.
    holders: Vec<(Region, Op)>,
}

/// The block of the op at hand.
#[derive(Clone, Copy)]
struct Place {
    region: Region,
    block: Block,
    /// The first block of the region, if that is another.
    entry: Option<Block>,
    /// It is found out only when it matters.
    is_reachable: Option<bool>,
}

impl Checker<'_> {
    fn check_inside(&mut self, parent: Op) -> Verdict {
        let ir = self.ir;
        for &region in parent.regions(ir) {
            for block in region.blocks(ir) {
                let entry = region.entry(ir).filter(|&entry| entry != block);
                let mut place = Place { region, block, entry, is_reachable: None };
                let mut next = block.first_op(ir);
                let mut count = 0;
                while let Some(op) = next {
                    count += 1;
                    if is_time_to_share(ir, count) {
                        self.check_on_threads(op, place)?;
                        break;
                    }
                    let record = ir.record(op);
                    self.check_op(op, record, &mut place)?;
                    next = record.next();
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn check_op(&mut self, op: Op, record: OpRecord<'_>, place: &mut Place) -> Verdict {
        let ir = self.ir;
        let Place { region, block, entry, .. } = *place;
        self.holders.push((region, op));
        for (index, &operand) in record.values().1.iter().enumerate() {
            if !record.follows(ir, operand, entry) {
                // As in MLIR, the order of code that cannot run is not held against it.
                let is_reachable = *place
                    .is_reachable
                    .get_or_insert_with(|| entry.is_none() || self.dominance.tree(ir, region).is_reachable(block));
                self.check_operand(op, index, operand, is_reachable)?;
            }
        }
        if !(record.is_plain() || op.regions(ir).is_empty() || (self.is_done)(op)) {
            self.check_inside(op)?;
        }
        self.holders.pop();
        Ok(())
    }

    /// Checks `first` and the ops after it.
    fn check_on_threads(&self, first: Op, place: Place) -> Verdict {
        let Self { ir, is_done, ref holders, .. } = *self;
        let new_checker = || Checker { ir, is_done, dominance: Dominance::default(), holders: Vec::new() };
        let check_run = |checker: &mut Checker<'_>, run: Vec<Op>| {
            let mut place = place;
            checker.holders.clone_from(holders);
            run.into_iter().try_for_each(|op| checker.check_op(op, ir.record(op), &mut place))
        };
        map_in_parallel(ir.context().threads(), first.runs_from(ir, RUN), new_checker, check_run).into_iter().collect()
    }

    fn check_operand(&mut self, user: Op, index: usize, operand: Value, is_reachable: bool) -> Verdict {
        let ir = self.ir;
        let home = operand.region(ir);
        let fault = |problem: &str| {
            Err(user
                .error(ir, format!("uses as operand #{index} a value {problem}"))
                .with_note(operand.location(ir), "defined here"))
        };
        for &(region, holder) in self.holders.iter().rev() {
            if holder != user && holder.has(ir, Traits::ISOLATED) {
                return fault(&format!("from outside the `{}` around it, which is isolated", holder.name(ir)));
            }
            if Some(region) == home {
                let dominates = !is_reachable || self.dominance.dominates_in_region(ir, operand, holder);
                return if dominates { Ok(()) } else { fault("that is not defined on every path to it") };
            }
        }
        fault("from a region that it is not in")
    }
}
