//! Hashes by which similar ops are found. They only guide the matching, and never decide that two are the same.

use std::hash::{BuildHasher, Hash};

use ir_core::internal::SideTable;
use ir_core::internal::methods::*;
use ir_core::{Block, Ir, Name, Op, Traits, Value};
use rustc_hash::FxBuildHasher;

use super::{Classes, Label, parts};
use crate::sides::Side;

/// An operand that is defined further up than this is not known by its distance, which any op between them changes.
const NEAR: u32 = 8;

pub(super) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

pub(super) fn hash_all<T: Hash>(values: impl Iterator<Item = T>) -> u64 {
    values.fold(1, |before, value| hash((before, value)))
}

/// The root and all ops in it, in the order of the text.
pub(crate) fn all_ops(ir: &Ir) -> impl Iterator<Item = Op> {
    std::iter::once(ir.root()).chain(ir.root().descendants(ir))
}

/// Whether the op is a function or the like: no value in it is used elsewhere, or comes from elsewhere.
pub(crate) fn is_scope(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::ISOLATED) || !op.regions(ir).is_empty() && symbol_of(ir, op).is_some()
}

/// The name of a function, global or module. For a carried op it is a guess: the first symbol that its text has.
pub(crate) fn symbol_of(ir: &Ir, op: Op) -> Option<Name> {
    if !op.operands(ir).is_empty() || !op.results(ir).is_empty() || !op.successors(ir).is_empty() {
        return None;
    }
    let Some(template) = op.template(ir) else { return op.symbol_name(ir) };
    if op.regions(ir).is_empty() && !op.parent(ir)?.has(ir, Traits::SYMBOL_TABLE) {
        return None;
    }
    let (_, rest) = template.text.split_once('@')?;
    let name = match rest.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => rest.split(|character: char| !character.is_alphanumeric() && !"_$.".contains(character)).next(),
    };
    name.map(Name::new)
}

#[derive(Clone, Copy, Default)]
pub(super) struct Fingerprint {
    /// Of its name, properties, attributes and result types.
    pub signature: u64,
    /// Of how far up its near operands are defined, and how far away its near successors are.
    pub wiring: u64,
    /// Of all three for the ops in it.
    pub body: u64,
}

#[derive(Default)]
pub(super) struct Fingerprints {
    ops: SideTable<Op, Fingerprint>,
    blocks: SideTable<Block, u64>,
    op_positions: SideTable<Op, u32>,
    block_positions: SideTable<Block, u32>,
}

impl Fingerprints {
    pub fn new(ir: &Ir, side: Side, classes: &mut Classes) -> Self {
        let mut all = Self::default();
        all.add(ir, side, ir.root(), classes);
        all
    }

    pub fn of(&self, op: Op) -> Fingerprint {
        self.ops.get(op)
    }

    /// A hash of the ops in `block`.
    pub fn of_block(&self, block: Block) -> u64 {
        self.blocks.get(block)
    }

    fn add(&mut self, ir: &Ir, side: Side, op: Op, classes: &mut Classes) -> Fingerprint {
        for region in op.regions(ir) {
            for (position, block) in (0..).zip(region.blocks(ir)) {
                self.block_positions.set(block, position);
            }
        }
        let body = hash_all(op.blocks(ir).map(|block| self.add_block(ir, side, block, classes)));
        // The types of a carried op's results depend on their uses.
        let is_stated = |label: Label| !(matches!(label, Label::Result(_)) && op.is_carried(ir));
        let parts = parts::own(ir, op).into_iter().filter(|part| is_stated(part.0));
        let parts = hash_all(parts.map(|(label, item)| (label, classes.of(side, item))));
        let operands = hash_all(op.operands(ir).iter().map(|&operand| self.distance_to(ir, op, operand)));
        let successors = hash_all(op.successors(ir).iter().map(|&successor| self.jump(ir, op, successor)));
        let signature = hash((op.name(ir).as_bytes(), parts));
        let fingerprint = Fingerprint { signature, wiring: hash((operands, successors)), body };
        self.ops.set(op, fingerprint);
        fingerprint
    }

    fn add_block(&mut self, ir: &Ir, side: Side, block: Block, classes: &mut Classes) -> u64 {
        for (position, op) in (0..).zip(block.ops(ir)) {
            self.op_positions.set(op, position);
        }
        let ops = block.ops(ir).map(|op| self.add(ir, side, op, classes));
        let contents = hash_all(ops.map(|inner| (inner.signature, inner.wiring, inner.body)));
        self.blocks.set(block, contents);
        contents
    }

    fn distance_to(&self, ir: &Ir, user: Op, operand: Value) -> Option<(u32, usize)> {
        let producer = operand.op(ir).filter(|producer| producer.block(ir) == user.block(ir))?;
        let distance = self.op_positions.get(user).checked_sub(self.op_positions.get(producer))?;
        (distance <= NEAR).then(|| (distance, operand.index(ir)))
    }

    fn jump(&self, ir: &Ir, branch: Op, successor: Block) -> Option<(u32, bool)> {
        let from = self.block_positions.get(branch.block(ir)?);
        let to = self.block_positions.get(successor);
        (from.abs_diff(to) <= NEAR).then_some((from.abs_diff(to), from < to))
    }
}
