//! The ops that may have become simpler.

use ir_core::internal::SideTable;
use ir_core::{Block, Ir, Listener, Op, Value};

/// A stack on which each op stands at most once.
pub(super) struct Worklist {
    root: Op,
    stack: Vec<Op>,
    is_listed: SideTable<Op, bool>,
    /// A block in the root whose ancestors are all listed. Changes come in bursts within one block.
    covered: Option<Block>,
}

impl Worklist {
    pub fn new(root: Op) -> Self {
        Self { root, stack: Vec::new(), is_listed: SideTable::default(), covered: None }
    }

    pub fn len(&self) -> usize {
        self.stack.len()
    }

    pub fn clear(&mut self) {
        self.covered = None;
        self.stack.drain(..).for_each(|op| _ = self.is_listed.set(op, false));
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

    /// Erased ops stay on the stack, and are passed over here.
    #[inline]
    pub fn pop(&mut self, ir: &Ir) -> Option<Op> {
        self.covered = None;
        std::iter::from_fn(|| self.stack.pop().inspect(|&op| _ = self.is_listed.set(op, false)))
            .find(|op| op.is_live(ir))
    }

    /// Adds `op` and the ops around it, whose patterns may look inside; nothing if it is not in the root.
    #[inline]
    fn push_with_ancestors(&mut self, ir: &Ir, op: Op) {
        let block = op.block(ir);
        if block.is_some() && block == self.covered {
            return self.push(op);
        }
        let (before, mut next) = (self.stack.len(), Some(op));
        while let Some(current) = next.filter(|&current| current != self.root) {
            self.push(current);
            next = current.parent(ir);
        }
        self.covered = block.filter(|_| next.is_some() && op != self.root);
        if next.is_none() {
            self.stack.drain(before..).for_each(|op| _ = self.is_listed.set(op, false));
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
