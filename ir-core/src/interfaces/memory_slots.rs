//! Memory that holds one value, and can be turned into that value.

use super::Loop;
use crate::{Ir, Op, OpState, Region, Traits, Type, Value, Walk};

/// An op whose result points to new memory on the stack, which nothing else can reach.
pub trait SlotAllocation: Sync {
    /// The type of the one value that the memory holds, if it holds just one.
    fn content(&self, ir: &Ir, op: Op) -> Option<Type>;
    /// An op whose result stands for the content before any store.
    fn uninitialized(&self, ir: &Ir, op: Op, content: Type) -> OpState;
}

/// What an op does with the whole content of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SlotUse {
    /// Its one result is the content.
    Load,
    /// It makes this value the content.
    Store(Value),
    /// It has no result, only says something about the memory, and may be erased with it.
    Hint,
}

/// An op that may load or store a slot.
pub trait SlotAccess: Sync {
    /// What it does with `slot`, which is among its operands; `None` if it does anything more.
    fn access(&self, ir: &Ir, op: Op, slot: Value) -> Option<SlotUse>;
}

impl Region {
    /// Whether running it may leave more memory on the stack. A loop does not count as giving any back, although
    /// it is an allocation scope: once it is lowered to branches, it does not.
    pub fn grows_stack(self, ir: &Ir) -> bool {
        !self.walk(ir, &mut |op| {
            if op.interface::<dyn SlotAllocation>(ir).is_some() {
                Walk::Stop
            } else if op.has(ir, Traits::ALLOCATION_SCOPE) && op.interface::<dyn Loop>(ir).is_none() {
                Walk::Skip
            } else {
                Walk::Enter
            }
        })
    }
}
