//! Reading blocks and regions.

use std::iter::successors;

use super::misuse::lacks_argument;
use super::{Block, Ir, Op, Region, Value};
use crate::{Traits, Types};

impl Block {
    /// Its arguments.
    #[inline]
    pub fn arguments(self, ir: &Ir) -> &[Value] {
        &ir.block_data(self).arguments
    }

    /// The argument at `index`.
    #[inline]
    pub fn argument(self, ir: &Ir, index: usize) -> Value {
        let arguments = self.arguments(ir);
        *arguments.get(index).unwrap_or_else(|| lacks_argument(index, arguments.len()))
    }

    /// The types of its arguments.
    pub fn argument_types(self, ir: &Ir) -> Types {
        ir.types_of(self.arguments(ir))
    }

    /// Its ops, in order.
    #[inline]
    pub fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> {
        successors(self.first_op(ir), |op| op.next(ir))
    }

    /// Its ops, last first.
    pub fn ops_reversed(self, ir: &Ir) -> impl Iterator<Item = Op> {
        successors(self.last_op(ir), |op| op.previous(ir))
    }

    /// Its first op.
    #[inline]
    pub fn first_op(self, ir: &Ir) -> Option<Op> {
        ir.block_data(self).first
    }

    /// Its last op.
    #[inline]
    pub fn last_op(self, ir: &Ir) -> Option<Op> {
        ir.block_data(self).last
    }

    /// Its op, if it has exactly one.
    pub fn only_op(self, ir: &Ir) -> Option<Op> {
        self.first_op(ir).filter(|&first| self.last_op(ir) == Some(first))
    }

    /// Its last op, if that is or might be a terminator.
    pub fn terminator(self, ir: &Ir) -> Option<Op> {
        self.last_op(ir).filter(|last| last.might_have(ir, Traits::TERMINATOR))
    }

    /// The blocks that its last op may branch to.
    pub fn successors(self, ir: &Ir) -> &[Block] {
        self.last_op(ir).map_or(&[], |last| last.successors(ir))
    }

    /// The blocks that branch to it, once per edge.
    pub fn predecessors(self, ir: &Ir) -> impl Iterator<Item = Block> {
        self.uses(ir).filter_map(|edge| edge.op().block(ir))
    }

    /// The region that holds it.
    #[inline]
    pub fn region(self, ir: &Ir) -> Option<Region> {
        ir.block_data(self).parent
    }

    /// The op that holds it.
    #[inline]
    pub fn parent(self, ir: &Ir) -> Option<Op> {
        self.region(ir)?.op(ir)
    }

    /// Whether it is the first block of a region.
    pub fn is_entry(self, ir: &Ir) -> bool {
        let data = ir.block_data(self);
        data.parent.is_some() && data.previous.is_none()
    }

    /// The next block of its region.
    #[inline]
    pub fn next(self, ir: &Ir) -> Option<Block> {
        ir.block_data(self).next
    }

    /// The op of this block that is, or holds, `inner`.
    pub fn op_holding(self, ir: &Ir, inner: Op) -> Option<Op> {
        successors(Some(inner), |op| op.parent(ir)).find(|op| op.block(ir) == Some(self))
    }
}

impl Region {
    /// Its blocks, in order.
    #[inline]
    pub fn blocks(self, ir: &Ir) -> impl Iterator<Item = Block> {
        successors(self.entry(ir), |block| block.next(ir))
    }

    /// The ops of all its blocks, without those nested in them.
    pub fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.blocks(ir).flat_map(|block| block.ops(ir))
    }

    /// Its first block.
    #[inline]
    pub fn entry(self, ir: &Ir) -> Option<Block> {
        ir.region_data(self).first
    }

    /// Its last block.
    pub fn last_block(self, ir: &Ir) -> Option<Block> {
        ir.region_data(self).last
    }

    /// Its block, if it has exactly one.
    #[inline]
    pub fn only_block(self, ir: &Ir) -> Option<Block> {
        let data = ir.region_data(self);
        data.first.filter(|_| data.first == data.last)
    }

    /// Whether it has no block.
    pub fn is_empty(self, ir: &Ir) -> bool {
        self.entry(ir).is_none()
    }

    /// The arguments of its first block.
    pub fn arguments(self, ir: &Ir) -> &[Value] {
        self.entry(ir).map_or(&[], |entry| entry.arguments(ir))
    }

    /// The op that holds it.
    #[inline]
    pub fn op(self, ir: &Ir) -> Option<Op> {
        ir.region_data(self).parent
    }

    /// Its position among its op's regions.
    pub fn index(self, ir: &Ir) -> usize {
        ir.region_data(self).index as usize
    }

    /// The region that holds its op.
    #[inline]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.op(ir)?.parent_region(ir)
    }

    /// Whether `other` is this region or lies inside it.
    pub fn contains(self, ir: &Ir, other: Region) -> bool {
        successors(Some(other), |region| region.parent_region(ir)).any(|region| region == self)
    }

    /// Whether `value` is defined in this region, at any depth.
    pub fn defines(self, ir: &Ir, value: Value) -> bool {
        value.region(ir).is_some_and(|home| self.contains(ir, home))
    }

    /// Whether a value here may be used before its definition, as in a module's body. The one
    /// block of an unregistered op might be such a graph.
    pub fn is_graph(self, ir: &Ir) -> bool {
        self.only_block(ir).is_some() && self.op(ir).is_some_and(|op| op.might_have(ir, Traits::GRAPH_REGIONS))
    }
}
