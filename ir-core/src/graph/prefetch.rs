//! Asking the processor for records ahead of their use. A huge function does not fit in its cache, and a walk that
//! follows links waits for each record in turn. Only time depends on any of this.

use prefetch_index::prefetch_index;

use super::data::{BlockData, LinkData, OpData, OpExtra, RegionData, ValueData};
use super::storage::Record;
use super::table::Slot;
use super::{Block, Ir, Op};

/// How far ahead of a walk records are asked for: the time that memory takes, in ops.
const OPS_AHEAD: usize = 10;

impl Ir {
    /// Asks for the record that is `distance` after `slot` in memory, if there is one.
    #[inline(always)]
    fn prefetch<T: Record>(&self, slot: Slot, distance: usize) {
        if let Some(record) = T::table(&self.storage.tables).place(slot) {
            prefetch_index(std::slice::from_ref(record), distance);
            if size_of::<T>() > 64 {
                // The record lies in two lines of the cache, and the next one starts in the second.
                prefetch_index(std::slice::from_ref(record), distance + 1);
            }
        }
    }
}

impl Op {
    /// For a walk in the order in which ops were made: asks for the ops, values and uses that come soon.
    #[inline]
    pub(crate) fn prefetch_following(self, ir: &Ir) {
        let data = ir.op_data(self);
        ir.prefetch::<OpData>(self.0, OPS_AHEAD);
        if let Some(first) = data.values.first() {
            ir.prefetch::<ValueData>(first.0, 2 * OPS_AHEAD);
        }
        if let Some(links) = data.operand_links {
            ir.prefetch::<LinkData>(links, 3 * OPS_AHEAD);
        }
        if let Some(extra) = data.extra {
            ir.prefetch::<OpExtra>(extra.0, OPS_AHEAD / 2);
        }
    }

    /// Asks for its own record. It may have been erased.
    #[inline]
    pub(crate) fn prefetch(self, ir: &Ir) {
        ir.prefetch::<OpData>(self.0, 0);
    }

    /// Asks for its first values and its uses, which takes its own record. It may have been erased.
    #[inline]
    pub(crate) fn prefetch_parts(self, ir: &Ir) {
        const MOST_VALUES: usize = 4;
        let Some(data) = ir.storage.tables.ops.get_near(self.0) else { return };
        for value in data.values.iter().take(MOST_VALUES) {
            ir.prefetch::<ValueData>(value.0, 0);
        }
        if let Some(links) = data.operand_links {
            ir.prefetch::<LinkData>(links, 0);
        }
    }
}

impl Block {
    /// For a walk in the order in which blocks were made: asks for the blocks and regions that come soon.
    #[inline]
    pub(crate) fn prefetch_following(self, ir: &Ir) {
        ir.prefetch::<BlockData>(self.0, OPS_AHEAD / 2);
        if let Some(region) = self.region(ir) {
            ir.prefetch::<RegionData>(region.0, OPS_AHEAD);
        }
    }
}
