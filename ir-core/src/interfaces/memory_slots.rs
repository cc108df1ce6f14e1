//! Memory that holds one value, and can be turned into that value.

use crate::{Ir, Op, OpState, Type, Value};

/// An op whose result points to new memory that nothing else can reach.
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
}

/// An op that may load or store a slot.
pub trait SlotAccess: Sync {
    /// What it does with `slot`, which is among its operands; `None` if it does anything more.
    fn access(&self, ir: &Ir, op: Op, slot: Value) -> Option<SlotUse>;
}
