//! Whether two ops compute the same, locations aside.

use std::hash::{BuildHasher, Hash, Hasher};

use ir_core::{Block, Ir, Op, Traits, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

/// Equivalent ops have equal hashes.
#[inline]
pub(super) fn hash(ir: &Ir, op: Op) -> u64 {
    let mut hasher = FxHasher::default();
    hash_head(ir, op, None, &mut hasher);
    // One level of the regions, so that many conditionals on one value do not all collide.
    for block in op.blocks(ir) {
        block.ops(ir).for_each(|inner| hash_head(ir, inner, Some(block), &mut hasher));
    }
    hasher.finish()
}

/// Operands that `local` defines are left out, as their counterparts are other values.
#[inline]
fn hash_head(ir: &Ir, op: Op, local: Option<Block>, hasher: &mut FxHasher) {
    let def = op.def(ir);
    (op.name(ir), op.results(ir).first().map(|result| result.ty(ir))).hash(hasher);
    (0..def.properties().len()).for_each(|index| op.property_at(ir, index).hash(hasher));
    op.attributes(ir).iter().for_each(|entry| entry.hash(hasher));
    let outer = op.operands(ir).iter().filter(|operand| local.is_none() || operand.block(ir) != local);
    if def.has(Traits::COMMUTATIVE) {
        outer
            .fold(0u64, |sum, operand| {
                sum.wrapping_add(
                    FxBuildHasher.hash_one(operand).rotate_left(29).wrapping_mul(FxBuildHasher.hash_one(operand)),
                )
            })
            .hash(hasher);
    } else {
        outer.for_each(|operand| operand.hash(hasher));
    }
}

#[inline]
pub(super) fn equivalent(ir: &Ir, left: Op, right: Op) -> bool {
    Matcher { ir, values: FxHashMap::default(), blocks: FxHashMap::default() }.ops(left, right)
}

/// Which of the left op's inner values and blocks correspond to which of the right's.
struct Matcher<'a> {
    ir: &'a Ir,
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

fn pairwise<T>(
    mut left: impl Iterator<Item = T>,
    mut right: impl Iterator<Item = T>,
    mut test: impl FnMut(T, T) -> bool,
) -> bool {
    left.all(|one| right.next().is_some_and(|other| test(one, other))) && right.next().is_none()
}

impl Matcher<'_> {
    fn ops(&mut self, left: Op, right: Op) -> bool {
        let (ir, def) = (self.ir, left.def(self.ir));
        left.name(ir) == right.name(ir)
            && (0..def.properties().len().max(1))
                .all(|index| left.property_at(ir, index) == right.property_at(ir, index))
            && left.attributes(ir) == right.attributes(ir)
            && self.same_types(left.results(ir), right.results(ir))
            && self.operands(left.operands(ir), right.operands(ir), def.has(Traits::COMMUTATIVE))
            && pairwise(left.successors(ir).iter(), right.successors(ir).iter(), |one, other| {
                self.blocks.get(one) == Some(other)
            })
            && pairwise(left.regions(ir).iter(), right.regions(ir).iter(), |one, other| {
                self.blocks.extend(one.blocks(ir).zip(other.blocks(ir)));
                pairwise(one.blocks(ir), other.blocks(ir), |one, other| self.block(one, other))
            })
    }

    fn same_types(&self, left: &[Value], right: &[Value]) -> bool {
        pairwise(left.iter(), right.iter(), |one, other| one.ty(self.ir) == other.ty(self.ir))
    }

    fn operands(&self, left: &[Value], right: &[Value], commute: bool) -> bool {
        let mapped = || left.iter().map(|value| self.values.get(value).unwrap_or(value));
        mapped().eq(right) || commute && left.len() == 2 && mapped().rev().eq(right)
    }

    fn block(&mut self, left: Block, right: Block) -> bool {
        let ir = self.ir;
        self.pair(left.arguments(ir), right.arguments(ir));
        self.same_types(left.arguments(ir), right.arguments(ir))
            && pairwise(left.ops(ir), right.ops(ir), |one, other| {
                self.pair(one.results(ir), other.results(ir));
                self.ops(one, other)
            })
    }

    fn pair(&mut self, left: &[Value], right: &[Value]) {
        self.values.extend(left.iter().copied().zip(right.iter().copied()));
    }
}
