//! Use lists: for each value the operands that hold it, and for each block the branches to it.
//!
//! The newest use comes first, as in MLIR: the rewrite worklist is filled in this order, and that
//! reaches the output.

use super::data::LinkData;
use super::storage::ZoneId;
use super::table::Slot;
use super::{Block, Ir, Op, Value};

/// One operand of an op, or one of its successors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    op: Op,
    index: u32,
}

impl Use {
    /// The op that uses the value or block.
    #[inline]
    pub fn op(self) -> Op {
        self.op
    }

    /// The position among the op's operands, or among its successors.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// Something that has a use list.
pub(super) trait Used: Copy {
    fn head(self, ir: &mut Ir) -> &mut Option<Slot>;
    fn home(self, ir: &Ir) -> u32;
}

impl Used for Value {
    #[inline]
    fn head(self, ir: &mut Ir) -> &mut Option<Slot> {
        &mut ir.value_data_mut(self).first_use
    }

    #[inline]
    fn home(self, ir: &Ir) -> u32 {
        self.zone(ir)
    }
}

impl Used for Block {
    fn head(self, ir: &mut Ir) -> &mut Option<Slot> {
        &mut ir.block_data_mut(self).first_use
    }

    fn home(self, ir: &Ir) -> u32 {
        self.zone(ir)
    }
}

impl Ir {
    #[inline]
    pub(super) fn link(&mut self, link: Slot, target: impl Used) {
        self.storage.join(self.storage.zone_of::<LinkData>(link), target.home(self));
        let next = target.head(self).replace(link);
        let data = self.storage.get_mut::<LinkData>(link);
        (data.previous, data.next) = (None, next);
        if let Some(next) = next {
            self.storage.get_mut::<LinkData>(next).previous = Some(link);
        }
    }

    #[inline]
    pub(super) fn unlink(&mut self, link: Slot, target: impl Used) {
        let &LinkData { previous, next, .. } = self.storage.get(link);
        match previous {
            Some(previous) => self.storage.get_mut::<LinkData>(previous).next = next,
            None => *target.head(self) = next,
        }
        if let Some(next) = next {
            self.storage.get_mut::<LinkData>(next).previous = previous;
        }
    }

    /// Makes a run of links from `owner`, which lies in `zone`, to each of `targets`.
    #[inline]
    pub(super) fn link_all(&mut self, zone: ZoneId, owner: Op, targets: &[impl Used]) -> Option<Slot> {
        if targets.is_empty() {
            return None;
        }
        let blank = || LinkData { owner, previous: None, next: None };
        let first = self.storage.push_run(zone, targets.len(), blank);
        for (index, &target) in targets.iter().enumerate() {
            let link = first.plus(index);
            self.storage.join(zone, target.home(self));
            if let Some(next) = target.head(self).replace(link) {
                self.storage.get_mut::<LinkData>(link).next = Some(next);
                self.storage.get_mut::<LinkData>(next).previous = Some(link);
            }
        }
        Some(first)
    }

    #[inline]
    fn links(&self, first: Option<Slot>) -> impl Iterator<Item = (Slot, Op)> {
        let mut next = first;
        std::iter::from_fn(move || {
            let link = next?;
            let data = self.storage.get::<LinkData>(link);
            next = data.next;
            Some((link, data.owner))
        })
    }
}

fn use_at(link: Slot, op: Op, run: Option<Slot>) -> Use {
    Use { op, index: link.number() - run.expect("a linked op has a run of links").number() }
}

impl Value {
    /// The operands that hold it, newest first.
    #[inline]
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = Use> {
        ir.links(ir.value_data(self).first_use).map(|(link, op)| use_at(link, op, ir.op_data(op).operand_links))
    }

    /// The op of each use.
    #[inline]
    pub fn users(self, ir: &Ir) -> impl Iterator<Item = Op> {
        ir.links(ir.value_data(self).first_use).map(|(_, op)| op)
    }

    /// Whether nothing uses it.
    #[inline]
    pub fn is_unused(self, ir: &Ir) -> bool {
        ir.value_data(self).first_use.is_none()
    }

    /// Whether exactly one operand holds it.
    #[inline]
    pub fn has_one_use(self, ir: &Ir) -> bool {
        self.users(ir).take(2).count() == 1
    }
}

impl Block {
    /// The successor slots that name it, newest first.
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = Use> {
        let run = |op: Op| op.extra(ir).and_then(|extra| extra.successor_links);
        ir.links(ir.block_data(self).first_use).map(move |(link, op)| use_at(link, op, run(op)))
    }
}
