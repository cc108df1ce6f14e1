//! The operands of `memref.dma_start`.

use ir_core::interfaces::EffectKind::{Read, Write};
use ir_core::interfaces::Effects;
use ir_core::{Ir, Value};

use super::ops::DmaStart;

/// A buffer, and the indices of one of its elements.
pub(super) type Place<'a> = (Value, &'a [Value]);

/// The operands of `memref.dma_start`, which only the ranks of its buffers tell apart.
pub(super) struct Transfer<'a> {
    pub(super) source: Place<'a>,
    pub(super) target: Place<'a>,
    pub(super) count: Value,
    pub(super) tag: Place<'a>,
    /// Nothing, or a stride and the number of elements to take at each.
    pub(super) striding: &'a [Value],
}

impl DmaStart {
    pub(super) fn transfer(self, ir: &Ir) -> Option<Transfer<'_>> {
        let place = |operands| {
            let (&memref, rest) = <[Value]>::split_first(operands)?;
            let (indices, rest) = rest.split_at_checked(memref.ty(ir).rank().filter(|_| memref.ty(ir).is_memref())?)?;
            Some(((memref, indices), rest))
        };
        let (source, rest) = place(self.parts(ir))?;
        let (target, rest) = place(rest)?;
        let (&count, rest) = rest.split_first()?;
        let (tag, striding) = place(rest)?;
        Some(Transfer { source, target, count, tag, striding })
    }

    pub(super) fn list_effects(ir: &Ir, start: Self, effects: &mut Effects) {
        if let Some(Transfer { source, target, tag, .. }) = start.transfer(ir) {
            effects.extend([Read.on(source.0), Write.on(target.0), Read.on(tag.0)]);
        }
    }
}
