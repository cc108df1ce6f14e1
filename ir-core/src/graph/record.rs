//! An op's record, looked up once, for the loops that read several of its parts per op.

use super::data::{OpData, Owner};
use super::{Block, Ir, Op, Value};
use crate::{Attr, OpDef};

#[derive(Clone, Copy)]
pub(crate) struct OpRecord<'a>(&'a OpData);

impl Ir {
    #[inline]
    pub(crate) fn record(&self, op: Op) -> OpRecord<'_> {
        OpRecord(self.op_data(op))
    }
}

impl Op {
    /// How many operands, results, successors and regions it has.
    #[inline]
    pub(crate) fn part_count(self, ir: &Ir) -> usize {
        let data = ir.op_data(self);
        data.values.len() + data.extra.as_ref().map_or(0, |extra| extra.successors.len() + extra.regions.len())
    }
}

impl<'a> OpRecord<'a> {
    #[inline]
    pub fn def(self) -> &'static OpDef {
        self.0.name.def()
    }

    /// Whether it has no regions, successors or attributes, and no property but the first.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.0.extra.is_none()
    }

    /// Its results and its operands.
    #[inline]
    pub fn values(self) -> (&'a [Value], &'a [Value]) {
        self.0.values.split_at(self.0.result_count as usize)
    }

    #[inline]
    pub fn first_property(self) -> Option<Attr> {
        self.0.property
    }

    /// Its properties after the first, if it has no regions and no successors.
    #[inline]
    pub fn later_properties_of_leaf(self) -> Option<&'a [Option<Attr>]> {
        let Some(extra) = &self.0.extra else { return Some(&[]) };
        (extra.regions.is_empty() && extra.successors.is_empty()).then_some(&extra.properties)
    }

    #[inline]
    pub fn next(self) -> Option<Op> {
        self.0.next
    }

    /// Whether `value` is defined earlier in its block, or in `entry`, the first block of its region if that
    /// is another: the usual reasons why it may use it.
    #[inline]
    pub fn follows(self, ir: &Ir, value: Value, entry: Option<Block>) -> bool {
        match ir.value_data(value).owner {
            Owner::Op(op) => Some(ir.op_data(op)).is_some_and(|producer| {
                entry.is_some() && producer.parent == entry
                    || producer.parent == self.0.parent && producer.rank < self.0.rank
            }),
            Owner::Block(block) => self.0.parent == Some(block) || entry == Some(block),
            Owner::Nobody => false,
        }
    }
}
