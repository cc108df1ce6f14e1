//! Copying ops and regions.

use rustc_hash::FxHashMap;

use super::{Block, InsertPoint, Ir, Op, OpState, Region, Value, Values};
use crate::counted;

/// Which values and blocks stand for which in a copy. What it does not know stands for itself.
///
/// ```
/// # use ir_core::*;
/// # let context = Context::new().with_unregistered_dialects(true);
/// # let mut ir = Ir::new(&context);
/// # let state = |name: &str| OpState::new(context.op_name(name), Location::UNKNOWN);
/// # let end = InsertPoint::End(ir.body());
/// let [old, new] = [(); 2].map(|()| ir.insert(end, state("demo.source").result(Type::I32)).result(&ir, 0));
/// let sink = ir.insert(end, state("demo.sink").operand(old));
/// let mut mapping = Mapping::default();
/// mapping.insert(old, new);
/// assert_eq!(ir.clone_op(sink, end, &mut mapping).operands(&ir), [new]);
/// ```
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

    /// Makes the block `to` stand for `from`.
    pub fn insert_block(&mut self, from: Block, to: Block) {
        self.blocks.insert(from, to);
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

impl Ir {
    /// Puts a copy of `op` at `point`, and adds what it defines to `mapping`. For an op of another program, see
    /// [`import_op`](Self::import_op).
    pub fn clone_op(&mut self, op: Op, point: InsertPoint, mapping: &mut Mapping) -> Op {
        Copier::new(self, None, mapping).op(op, point)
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
        let mut copier = Copier::new(self, None, mapping);
        let blocks = copier.copy_blocks(source, target, next, true);
        copier.connect();
        blocks
    }
}

pub(super) struct Copier<'a> {
    target: &'a mut Ir,
    /// The program of the originals, if it is not the target.
    foreign: Option<&'a Ir>,
    mapping: &'a mut Mapping,
    /// Each original with its copy. Operands are set in a second round, as one may be defined later than it is used.
    copies: Vec<(Op, Op)>,
}

impl<'a> Copier<'a> {
    pub fn new(target: &'a mut Ir, foreign: Option<&'a Ir>, mapping: &'a mut Mapping) -> Self {
        Self { target, foreign, mapping, copies: Vec::new() }
    }

    pub fn op(mut self, op: Op, point: InsertPoint) -> Op {
        let copy = self.copy_op(op, point);
        self.connect();
        copy
    }

    fn source(&self) -> &Ir {
        self.foreign.unwrap_or(self.target)
    }

    fn copy_op(&mut self, op: Op, point: InsertPoint) -> Op {
        let mut state = OpState::like(self.source(), op);
        state.operands.clear();
        for successor in &mut state.successors {
            *successor = self.mapping.block(*successor);
        }
        for index in 0..op.regions(self.source()).len() {
            let zone = self.target.region_zone(point.block(self.target).zone(self.target), state.name);
            let region = self.target.region_in(zone);
            self.copy_blocks(op.region(self.source(), index), region, None, false);
            state.regions.push(region);
        }
        let copy = self.target.insert_exact(point, &mut state);
        self.mapping.insert_all(op.results(self.foreign.unwrap_or(self.target)), copy.results(self.target));
        self.copies.push((op, copy));
        copy
    }

    fn copy_blocks(
        &mut self,
        from: Region,
        into: Region,
        next: Option<Block>,
        skip_mapped_arguments: bool,
    ) -> Vec<Block> {
        let source = self.source();
        let originals: Vec<(Block, Vec<Op>)> =
            from.blocks(source).map(|block| (block, block.ops(source).collect())).collect();
        let mut blocks = Vec::with_capacity(originals.len());
        for &(original, _) in &originals {
            let block = self.target.insert_block(into, next);
            self.mapping.insert_block(original, block);
            blocks.push(block);
            for argument in Values::from_slice(original.arguments(self.source())) {
                if !(skip_mapped_arguments && self.mapping.values.contains_key(&argument)) {
                    let ty = argument.ty(self.source());
                    let location = argument.location(self.source());
                    self.mapping.insert(argument, self.target.add_argument(block, ty, location));
                }
            }
        }
        for ((_, ops), &block) in originals.into_iter().zip(&blocks) {
            for op in ops {
                self.copy_op(op, InsertPoint::End(block));
            }
        }
        blocks
    }

    fn connect(self) {
        for &(original, copy) in &self.copies {
            let operands = original.operands(self.source()).iter();
            let operands: Values = operands.map(|&operand| self.mapping.value(operand)).collect();
            self.target.set_operands(copy, &operands);
        }
    }
}
