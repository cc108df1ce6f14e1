//! How passes see `memref` ops.

use ir_core::interfaces::{KnownResults, SlotAccess, SlotAllocation, SlotUse};
use ir_core::{Attr, Ir, Op, OpState, OpView, Type, Value};

use super::layout::metadata_of;
use super::ops::{ExtractMetadata, Store};
use crate::shared::mixed::Mixed;
use crate::ub::attrs::poison;

/// A stack buffer of one element, as `mem2reg` sees it.
pub(super) struct OneElement;

impl SlotAllocation for OneElement {
    fn content(&self, ir: &Ir, op: Op) -> Option<Type> {
        Some(op.result_type(ir, 0)).filter(|buffer| buffer.element_count() == Some(1))?.element()
    }

    fn uninitialized(&self, ir: &Ir, op: Op, content: Type) -> OpState {
        crate::ub::materialize(poison(), content, op.location(ir)).expect("poison may have any type")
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

/// `memref.extract_strided_metadata`
pub(super) struct Metadata;

impl KnownResults for Metadata {
    fn constants(&self, ir: &Ir, op: Op) -> Vec<Option<Attr>> {
        let entries = metadata_of(ir, ExtractMetadata::wrap(op))
            .into_iter()
            .flat_map(|slice| [slice.offsets, slice.sizes, slice.strides]);
        let constant = |entry| if let Mixed::Static(number) = entry { Some(Attr::index(number)) } else { None };
        [None].into_iter().chain(entries.flatten().map(constant)).collect()
    }
}
