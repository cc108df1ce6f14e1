//! An op's record, looked up once, for the loops that read several of its parts per op.

use super::data::{OpData, OpExtra, Owner};
use super::{Block, Ir, Op, Value};
use crate::intern::Interned;
use crate::repeats::Repeats;
use crate::{Attr, OpDef};

#[derive(Clone, Copy)]
pub(crate) struct OpRecord<'a>(&'a OpData);

impl Ir {
    #[inline]
    pub(crate) fn record(&self, op: Op) -> OpRecord<'_> {
        OpRecord(self.op_data(op))
    }
}

impl OpData {
    #[inline]
    pub(super) fn extra<'a>(&self, ir: &'a Ir) -> Option<&'a OpExtra> {
        Some(ir.storage.get(self.extra?.0))
    }
}

impl<V> Repeats<V> {
    /// Starts a key with the *outline* of `op`: all that it is, apart from its place and from which values of their
    /// types it has. Tells whether it has one: it must be small, and have no regions or successors.
    #[inline]
    pub fn begin_key_with_outline(&mut self, ir: &Ir, op: Op) -> bool {
        const MOST_VALUES: usize = 16;
        let data = ir.op_data(op);
        let extra = data.extra(ir);
        if data.values.len() > MOST_VALUES
            || extra.is_some_and(|extra| !extra.regions.is_empty() || !extra.successors.is_empty())
        {
            return false;
        }
        let address = |attr: Option<Attr>| attr.map_or(0, Attr::address);
        let property_count = extra.map_or(0, |extra| 1 + extra.properties.len());
        self.begin_key();
        self.push(data.name.address());
        self.push((property_count as u64) << 32 | (data.values.len() as u64) << 16 | u64::from(data.result_count));
        self.push(address(data.property));
        for value in &data.values {
            self.push(value.ty(ir).address());
        }
        if let Some(extra) = extra {
            self.push(address(extra.attributes));
            for &property in &extra.properties {
                self.push(address(property));
            }
        }
        true
    }
}

impl Op {
    /// Whether the text of one of its result types, properties or attributes depends on the rest of the file.
    #[inline]
    pub(crate) fn has_notable_item(self, ir: &Ir) -> bool {
        let data = ir.op_data(self);
        let is_notable = |attr: &Option<Attr>| attr.is_some_and(|attr| attr.summary().notable);
        data.values[..data.result_count as usize].iter().any(|result| result.ty(ir).summary().notable)
            || is_notable(&data.property)
            || data.extra(ir).is_some_and(|extra| extra.properties.iter().chain([&extra.attributes]).any(is_notable))
    }

    /// How many operands, results, successors and regions it has.
    #[inline]
    pub(crate) fn part_count(self, ir: &Ir) -> usize {
        let data = ir.op_data(self);
        data.values.len() + data.extra(ir).map_or(0, |extra| extra.successors.len() + extra.regions.len())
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
    pub fn later_properties_of_leaf(self, ir: &'a Ir) -> Option<&'a [Option<Attr>]> {
        let Some(extra) = self.0.extra(ir) else { return Some(&[]) };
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
