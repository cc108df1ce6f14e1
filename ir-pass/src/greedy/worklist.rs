//! The ops that may have become simpler.

use std::collections::VecDeque;

use ir_core::internal::SideTable;
use ir_core::internal::methods::*;
use ir_core::{Block, Ir, Listener, Op, Value};

/// A visit may cost as much as the op is large, and each change in it or to its operands asks for one. So an op waits
/// until nothing else is left if it has more parts than this, or has regions and was visited in vain this often.
const MOST_PARTS: usize = 64;
const MOST_IDLE_VISITS: u8 = 32;

/// The ops of a shorter list are still in the processor's cache from when they were listed.
const FEWEST_PREFETCHED: usize = 1024;

/// A stack on which each op stands at most once.
pub(super) struct Worklist {
    root: Op,
    stack: Vec<Op>,
    /// The stack has been this low since it was seeded, and no lower.
    low_water: usize,
    /// The ops that come when the stack is empty.
    postponed: VecDeque<Op>,
    /// How many parts of postponed ops may still be visited. The others wait for the next iteration.
    parts_left: usize,
    is_listed: SideTable<Op, bool>,
    idle_visits: SideTable<Op, u8>,
    /// A block in the root whose ancestors are all listed. Changes come in bursts within one block.
    covered: Option<Block>,
    /// The first block of the root, around which there is nothing to list.
    entry: Option<Block>,
    /// How many more changes to ops there may be before the order is turned round.
    changes_until_turn: Option<usize>,
}

impl Worklist {
    pub fn new(root: Op) -> Self {
        Self {
            root,
            stack: Vec::new(),
            low_water: 0,
            postponed: VecDeque::new(),
            parts_left: 0,
            is_listed: SideTable::default(),
            idle_visits: SideTable::default(),
            covered: None,
            entry: None,
            changes_until_turn: None,
        }
    }

    pub fn len(&self) -> usize {
        self.stack.len()
    }

    pub fn clear(&mut self, ir: &Ir) {
        self.entry = self.root.blocks(ir).next();
        self.covered = None;
        self.changes_until_turn = None;
        self.low_water = usize::MAX;
        self.truncate(0, 0);
    }

    fn truncate(&mut self, stacked: usize, postponed: usize) {
        for op in self.stack.drain(stacked..).chain(self.postponed.drain(postponed..)) {
            self.is_listed.set(op, false);
        }
    }

    /// Records that nothing applied to `op`.
    #[inline]
    pub fn note_idle_visit(&mut self, ir: &Ir, op: Op) {
        if !op.regions(ir).is_empty() {
            self.idle_visits.set(op, self.idle_visits.get(op).saturating_add(1));
        }
    }

    /// Limits the visits to postponed ops. Simplifying one carried value of a loop may enable the next, and so on.
    pub fn limit_postponed(&mut self, parts: usize) {
        self.parts_left = parts;
    }

    /// Turns the order round after so many `changes`. From the bottom up, each link of a chain that passes one value on
    /// hands the users of all later links to the one before it, which takes quadratic time.
    pub fn turn_after(&mut self, changes: usize) {
        self.changes_until_turn = Some(changes);
    }

    pub fn reverse(&mut self) {
        self.stack.reverse();
    }

    #[inline]
    pub fn push(&mut self, op: Op) {
        if !self.is_listed.set(op, true) {
            self.stack.push(op);
        }
    }

    #[inline]
    fn push_again(&mut self, ir: &Ir, op: Op) {
        if !self.is_listed.set(op, true) {
            self.stack_or_postpone(ir, op);
        }
    }

    #[inline(never)]
    fn stack_or_postpone(&mut self, ir: &Ir, op: Op) {
        if op.part_count(ir) <= MOST_PARTS && self.idle_visits.get(op) < MOST_IDLE_VISITS {
            self.stack.push(op);
        } else {
            self.postponed.push_back(op);
        }
    }

    /// Erased ops stay on the stack, and are passed over here.
    #[inline]
    pub fn pop(&mut self, ir: &Ir) -> Option<Op> {
        self.covered = None;
        while let Some(op) = self.stack.pop() {
            self.is_listed.set(op, false);
            if (FEWEST_PREFETCHED..self.low_water).contains(&self.stack.len()) {
                self.prefetch(ir);
            }
            if op.is_live(ir) {
                return Some(op);
            }
        }
        self.pop_postponed(ir)
    }

    /// Asks the processor for an op that comes later, and for the parts of one that it was asked for before.
    #[inline]
    fn prefetch(&mut self, ir: &Ir) {
        const STEP: usize = 8;
        self.low_water = self.stack.len();
        self.stack[self.low_water - 2 * STEP].prefetch(ir);
        self.stack[self.low_water - STEP].prefetch_parts(ir);
    }

    fn pop_postponed(&mut self, ir: &Ir) -> Option<Op> {
        loop {
            let op = self.postponed.pop_front()?;
            self.is_listed.set(op, false);
            if op.is_live(ir) {
                self.parts_left = self.parts_left.checked_sub(op.part_count(ir))?;
                return Some(op);
            }
        }
    }

    /// Adds `op` and the ops around it, whose patterns may look inside; nothing if it is not in the root.
    #[inline]
    fn push_with_ancestors(&mut self, ir: &Ir, op: Op) {
        let block = op.block(ir);
        if block.is_some() && (block == self.covered || block == self.entry) {
            self.push_again(ir, op);
        } else {
            self.push_and_climb(ir, op, block);
        }
    }

    #[inline(never)]
    fn push_and_climb(&mut self, ir: &Ir, op: Op, block: Option<Block>) {
        let stacked = self.stack.len();
        let postponed = self.postponed.len();
        let mut next = Some(op);
        while let Some(current) = next.filter(|&current| current != self.root) {
            self.push_again(ir, current);
            next = current.parent(ir);
        }
        self.covered = block.filter(|_| next.is_some() && op != self.root);
        if next.is_none() {
            self.truncate(stacked, postponed);
        }
    }
}

/// Whether at most one op besides `leaving` uses `value`. Only a few uses are looked at.
fn has_few_other_users(ir: &Ir, value: Value, leaving: Op) -> bool {
    const MOST_INSPECTED: usize = 32;
    let mut others = value.users(ir).take(MOST_INSPECTED).filter(|&user| user != leaving);
    others.next().is_none_or(|first| others.all(|user| user == first))
}

impl Listener for Worklist {
    fn inserted(&mut self, ir: &Ir, op: Op) {
        self.push_with_ancestors(ir, op);
    }

    fn modified(&mut self, ir: &Ir, op: Op) {
        if let Some(changes) = self.changes_until_turn {
            self.changes_until_turn = changes.checked_sub(1);
            if changes == 0 {
                self.reverse();
            }
        }
        self.push_with_ancestors(ir, op);
    }

    /// A producer may be dead now, or have the single user that a pattern asks for.
    fn erasing(&mut self, ir: &Ir, op: Op) {
        for &operand in op.operands(ir) {
            if let Some(producer) = operand.op(ir).filter(|_| has_few_other_users(ir, operand, op)) {
                self.push_with_ancestors(ir, producer);
            }
        }
    }
}
