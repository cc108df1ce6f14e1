//! Stack buffers of one element, as `mem2reg` sees them.

use ir_core::interfaces::{SlotAccess, SlotAllocation, SlotUse};
use ir_core::{Ir, Op, OpState, Type, Value};

use super::ops::Store;
use crate::ub;

pub(super) struct OneElement;

impl SlotAllocation for OneElement {
    fn content(&self, ir: &Ir, op: Op) -> Option<Type> {
        Some(op.result_type(ir, 0)).filter(|buffer| buffer.element_count() == Some(1))?.element()
    }

    fn uninitialized(&self, ir: &Ir, op: Op, content: Type) -> OpState {
        ub::materialize(ub::poison(), content, op.location(ir)).expect("poison may have any type")
    }
}

impl SlotAccess for OneElement {
    fn access(&self, ir: &Ir, op: Op, slot: Value) -> Option<SlotUse> {
        match op.cast::<Store>(ir) {
            Some(store) => (store.value(ir) != slot).then(|| SlotUse::Store(store.value(ir))),
            None => Some(SlotUse::Load),
        }
    }
}
