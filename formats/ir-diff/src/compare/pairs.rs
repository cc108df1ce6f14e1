//! Which op, block and value of the new program is which of the old. Nothing is in two pairs.

use ir_core::internal::{Handle, SideTable};
use ir_core::{Block, Ir, Op, Value};

use crate::sides::{Both, Side};

/// For each handle that has a partner, the two of them.
struct Partners<H>(Both<SideTable<H, Option<Both<H>>>>);

impl<H> Default for Partners<H> {
    fn default() -> Self {
        Self(Both::default())
    }
}

impl<H: Handle + PartialEq> Partners<H> {
    fn add(&mut self, pair: Both<H>) {
        for side in Side::BOTH {
            self.0[side].set(pair[side], Some(pair));
        }
    }

    /// Whether the two lists are pairs, one by one.
    fn covers(&self, lists: Both<&[H]>) -> bool {
        lists.map(<[H]>::len).are_equal()
            && lists.map(|list| list.iter().copied()).zip().all(|pair| self.0.old.get(pair.old) == Some(pair))
    }
}

/// Paired ops are in paired blocks, and in the same order there unless they are among `moved_symbols`. The results
/// of an op that has only moved are paired too, but not the op.
#[derive(Default)]
pub(crate) struct Pairs {
    ops: Partners<Op>,
    blocks: Partners<Block>,
    values: Partners<Value>,
    all_ops: Vec<Both<Op>>,
    /// Those of one block are in the order of the old program.
    pub moved_symbols: Vec<Both<Op>>,
}

impl Pairs {
    pub fn op(&self, side: Side, op: Op) -> Option<Both<Op>> {
        self.ops.0[side].get(op)
    }

    pub fn block(&self, side: Side, block: Block) -> Option<Both<Block>> {
        self.blocks.0[side].get(block)
    }

    pub fn value(&self, side: Side, value: Value) -> Option<Both<Value>> {
        self.values.0[side].get(value)
    }

    pub fn ops(&self) -> &[Both<Op>] {
        &self.all_ops
    }

    pub(super) fn add_ops(&mut self, programs: Both<&Ir>, ops: Both<Op>) {
        self.ops.add(ops);
        self.all_ops.push(ops);
        self.add_results(programs, ops);
    }

    pub(super) fn add_results(&mut self, programs: Both<&Ir>, ops: Both<Op>) {
        for results in Both::from_fn(|side| ops[side].results(programs[side])).zip() {
            self.values.add(results.map(|&result| result));
        }
    }

    pub(super) fn add_blocks(&mut self, blocks: Both<Block>) {
        self.blocks.add(blocks);
    }

    pub(super) fn add_values(&mut self, values: Both<Value>) {
        self.values.add(values);
    }

    /// Whether two ops have one name, and their operands, successors, blocks and arguments are pairs.
    pub(super) fn have_same_links(&self, programs: Both<&Ir>, ops: Both<Op>) -> bool {
        let regions = Both::from_fn(|side| ops[side].regions(programs[side]));
        let have_same_arguments =
            |blocks: Both<&Block>| self.values.covers(Both::from_fn(|side| blocks[side].arguments(programs[side])));
        Both::from_fn(|side| ops[side].name(programs[side]).as_bytes()).are_equal()
            && self.values.covers(Both::from_fn(|side| ops[side].operands(programs[side])))
            && self.blocks.covers(Both::from_fn(|side| ops[side].successors(programs[side])))
            && regions.map(<[_]>::len).are_equal()
            && regions.zip().all(|regions| {
                let blocks = Both::from_fn(|side| Vec::from_iter(regions[side].blocks(programs[side])));
                self.blocks.covers(blocks.as_ref().map(Vec::as_slice)) && blocks.as_ref().zip().all(have_same_arguments)
            })
    }
}
