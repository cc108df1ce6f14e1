//! The order of ops in a block, and of blocks in a region. Ranks rise along a block after every
//! edit, so comparing two ops needs only `&Ir`.

use super::{Block, Ir, Op, Region};

const MIDDLE_RANK: u64 = 1 << 63;
const RANK_STEP: u64 = 1 << 28;

/// A place between two ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertPoint {
    /// Just before this op.
    Before(Op),
    /// After the last op of this block.
    End(Block),
}

impl InsertPoint {
    /// Before the op that is now first in `block`.
    pub fn start(ir: &Ir, block: Block) -> Self {
        block.first_op(ir).map_or(Self::End(block), Self::Before)
    }

    /// Just after `op`, which must be in a block.
    pub fn after(ir: &Ir, op: Op) -> Self {
        op.next(ir).map_or_else(|| Self::End(Self::Before(op).block(ir)), Self::Before)
    }

    /// The block that it is in.
    #[inline]
    pub fn block(self, ir: &Ir) -> Block {
        match self {
            Self::Before(op) => op.block(ir).expect("an op that is in no block has nothing before or after it"),
            Self::End(block) => block,
        }
    }
}

/// Where a new op stands: at the end of a block, or by default nowhere.
#[derive(Default)]
pub(super) struct Placement {
    pub parent: Option<Block>,
    pub previous: Option<Op>,
    pub rank: u64,
}

impl Ir {
    /// Puts `op` at `point`, taking it from wherever it is.
    ///
    /// # Panics
    /// If `point` lies inside `op`.
    pub fn move_op(&mut self, op: Op, point: InsertPoint) {
        if point != InsertPoint::Before(op) {
            self.check_op_can_move(op, point.block(self));
            self.detach_op(op);
            self.attach_op(op, point);
        }
    }

    /// Moves all ops of `source` to the end of `target`, which must not lie inside one of them.
    pub(crate) fn append_ops(&mut self, source: Block, target: Block) {
        let data = self.block_data_mut(source);
        let (Some(first), Some(last)) = (data.first.take(), data.last.take()) else { return };
        self.storage.join(source.zone(self), target.zone(self));
        let previous = self.block_data_mut(target).last.replace(last);
        match previous {
            Some(previous) => self.op_data_mut(previous).next = Some(first),
            None => self.block_data_mut(target).first = Some(first),
        }
        self.op_data_mut(first).previous = previous;
        let mut rank = previous.map_or(MIDDLE_RANK, |previous| self.op_data(previous).rank);
        let mut next = Some(first);
        while let Some(op) = next {
            rank += RANK_STEP;
            let data = self.op_data_mut(op);
            data.parent = Some(target);
            data.rank = rank;
            next = data.next;
        }
    }

    /// Makes `block` end in `op`, which is about to be stored in its zone.
    #[inline]
    pub(super) fn make_room_at_end(&mut self, block: Block, op: Op) -> Placement {
        let data = self.block_data_mut(block);
        let previous = data.last.replace(op);
        data.first.get_or_insert(op);
        let rank = previous.map_or(MIDDLE_RANK, |previous| {
            let data = self.op_data_mut(previous);
            data.next = Some(op);
            data.rank + RANK_STEP
        });
        Placement { parent: Some(block), previous, rank }
    }

    pub(super) fn attach_op(&mut self, op: Op, point: InsertPoint) {
        let block = point.block(self);
        let (previous, next) = match point {
            InsertPoint::Before(next) => (self.op_data_mut(next).previous.replace(op), Some(next)),
            InsertPoint::End(_) => (self.block_data_mut(block).last.replace(op), None),
        };
        match previous {
            Some(previous) => self.op_data_mut(previous).next = Some(op),
            None => self.block_data_mut(block).first = Some(op),
        }
        self.storage.join(op.zone(self), block.zone(self));
        let rank_of = |op: Option<Op>| op.map(|op| self.op_data(op).rank);
        let (rank, is_crowded) = match (rank_of(previous), rank_of(next)) {
            (None, None) => (MIDDLE_RANK, false),
            (Some(low), None) => (low + RANK_STEP, false),
            (None, Some(high)) => (high - RANK_STEP, false),
            (Some(low), Some(high)) => (low.midpoint(high), high - low < 2),
        };
        let data = self.op_data_mut(op);
        (data.parent, data.previous, data.next, data.rank) = (Some(block), previous, next, rank);
        if is_crowded {
            self.spread_ranks(op, rank);
        }
    }

    /// Renumbers from `first`, whose predecessor has rank `low`. Stopping at the first stretch whose
    /// room exceeds the square of its length keeps insertion logarithmic on average.
    #[cold]
    fn spread_ranks(&mut self, first: Op, low: u64) {
        let mut count = 1u64;
        let mut end = first.next(self);
        while let Some(op) = end.filter(|&op| self.op_data(op).rank - low <= (count + 1).saturating_pow(2)) {
            (count, end) = (count + 1, op.next(self));
        }
        let step = end.map_or(RANK_STEP, |end| (self.op_data(end).rank - low) / (count + 1));
        let mut next = Some(first);
        for position in 1..=count {
            let data = self.op_data_mut(next.expect("these ops were just counted"));
            data.rank = low + position * step;
            next = data.next;
        }
    }

    /// Takes `op` out of its block. It keeps its operands and uses.
    pub fn detach_op(&mut self, op: Op) {
        let data = self.op_data_mut(op);
        let Some(block) = data.parent.take() else { return };
        let previous = data.previous.take();
        let next = data.next.take();
        self.close_gap(block, previous, next);
    }

    /// Joins the neighbours of an op that has left `block`.
    #[inline]
    pub(super) fn close_gap(&mut self, block: Block, previous: Option<Op>, next: Option<Op>) {
        match previous {
            Some(previous) => self.op_data_mut(previous).next = next,
            None => self.block_data_mut(block).first = next,
        }
        match next {
            Some(next) => self.op_data_mut(next).previous = previous,
            None => self.block_data_mut(block).last = previous,
        }
    }

    /// Puts `block` into `region`, before the block `next` or else at the end.
    ///
    /// # Panics
    /// If `region` lies inside `block`, or `next` is not in `region`.
    pub fn move_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        assert!(
            next.is_none_or(|next| next.region(self) == Some(region)),
            "a block can go only before a block of the region that it goes into"
        );
        self.check_block_can_move(block, region);
        if next == Some(block) {
            return;
        }
        self.detach_block(block);
        let previous = match next {
            Some(next) => self.block_data_mut(next).previous.replace(block),
            None => self.region_data_mut(region).last.replace(block),
        };
        match previous {
            Some(previous) => self.block_data_mut(previous).next = Some(block),
            None => self.region_data_mut(region).first = Some(block),
        }
        self.storage.join(block.zone(self), region.zone(self));
        let data = self.block_data_mut(block);
        (data.parent, data.previous, data.next) = (Some(region), previous, next);
    }

    pub(super) fn detach_block(&mut self, block: Block) {
        let data = self.block_data_mut(block);
        let Some(region) = data.parent.take() else { return };
        let previous = data.previous.take();
        let next = data.next.take();
        match previous {
            Some(previous) => self.block_data_mut(previous).next = next,
            None => self.region_data_mut(region).first = next,
        }
        match next {
            Some(next) => self.block_data_mut(next).previous = previous,
            None => self.region_data_mut(region).last = previous,
        }
    }
}
