//! Copying ops and regions.

use rustc_hash::FxHashMap;

use super::{Block, InsertPoint, Ir, Op, OpState, Region, Value};
use crate::counted;

/// Which values and blocks stand for which in a copy. What it does not know stands for itself.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl Mapping {
    /// Makes `to` stand for `from`.
    pub fn insert(&mut self, from: Value, to: Value) {
        self.values.insert(from, to);
    }

    /// Makes each of `to` stand for its counterpart in `from`.
    ///
    /// # Panics
    /// If their lengths differ.
    pub fn insert_all(&mut self, from: &[Value], to: &[Value]) {
        assert!(from.len() == to.len(), "{} cannot stand for {}", counted(to.len(), "value"), from.len());
        self.values.extend(from.iter().copied().zip(to.iter().copied()));
    }

    /// What stands for `value`.
    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    /// What stands for `block`.
    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }
}

/// Operands are set in a second round, as one may be defined later than it is used.
type Copies = Vec<(Op, Op)>;

impl Ir {
    /// Puts a copy of `op` at `point`, and adds what it defines to `mapping`.
    pub fn clone_op(&mut self, op: Op, point: InsertPoint, mapping: &mut Mapping) -> Op {
        let mut copies = Copies::new();
        let copy = self.copy_op(op, point, mapping, &mut copies);
        self.connect(&copies, mapping);
        copy
    }

    /// Copies the blocks of `source` into `target`, before the block `next` or else at the end, and
    /// gives the copies. An argument that `mapping` already knows is left out.
    pub fn clone_blocks(
        &mut self,
        source: Region,
        target: Region,
        next: Option<Block>,
        mapping: &mut Mapping,
    ) -> Vec<Block> {
        let mut copies = Copies::new();
        let blocks = self.copy_blocks(source, target, next, mapping, &mut copies, true);
        self.connect(&copies, mapping);
        blocks
    }

    fn copy_op(&mut self, op: Op, point: InsertPoint, mapping: &mut Mapping, copies: &mut Copies) -> Op {
        let mut state = OpState::like(self, op);
        state.operands.clear();
        state.successors.iter_mut().for_each(|block| *block = mapping.block(*block));
        for index in 0..op.regions(self).len() {
            let zone = self.region_zone(point.block(self).zone(self), state.name);
            let region = self.region_in(zone);
            self.copy_blocks(op.region(self, index), region, None, mapping, copies, false);
            state.regions.push(region);
        }
        let copy = self.insert_exact(point, &mut state);
        mapping.insert_all(op.results(self), copy.results(self));
        copies.push((op, copy));
        copy
    }

    fn copy_blocks(
        &mut self,
        source: Region,
        target: Region,
        next: Option<Block>,
        mapping: &mut Mapping,
        copies: &mut Copies,
        skip_mapped_arguments: bool,
    ) -> Vec<Block> {
        let originals: Vec<(Block, Vec<Op>)> =
            source.blocks(self).map(|block| (block, block.ops(self).collect())).collect();
        for &(original, _) in &originals {
            let block = self.insert_block(target, next);
            mapping.blocks.insert(original, block);
            for argument in original.arguments(self).to_vec() {
                if !(skip_mapped_arguments && mapping.values.contains_key(&argument)) {
                    mapping.insert(argument, self.add_argument(block, argument.ty(self), argument.location(self)));
                }
            }
        }
        let fill = |(original, ops): (Block, Vec<Op>)| {
            let block = mapping.block(original);
            ops.into_iter().for_each(|op| _ = self.copy_op(op, InsertPoint::End(block), mapping, copies));
            block
        };
        originals.into_iter().map(fill).collect()
    }

    fn connect(&mut self, copies: &Copies, mapping: &Mapping) {
        for &(original, copy) in copies {
            let operands: super::Values =
                original.operands(self).iter().map(|&operand| mapping.value(operand)).collect();
            self.set_operands(copy, &operands);
        }
    }
}
