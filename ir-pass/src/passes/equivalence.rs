//! Whether two ops compute the same, locations aside.

use std::hash::{BuildHasher, Hash, Hasher};

use ir_core::{Block, Ir, Op, Traits, Value, Walk};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

/// A hash that leaves out the regions, but for the `size` of all that is in them. Equivalent ops have equal ones.
#[inline]
pub(super) fn hash_head(ir: &Ir, op: Op, size: usize) -> u64 {
    let mut hasher = FxHasher::default();
    size.hash(&mut hasher);
    feed(ir, op, &mut hasher, |operand| operand);
    hasher.finish()
}

/// A hash of `op` and all in it. Equivalent ops have equal ones.
pub(super) fn hash_whole(ir: &Ir, op: Op) -> u64 {
    let mut hasher = FxHasher::default();
    // The counterpart of an inner value is another value, so it goes by its number.
    let mut numbers = FxHashMap::<Value, usize>::default();
    op.walk(ir, &mut |inner| {
        feed(ir, inner, &mut hasher, |operand| numbers.get(&operand).ok_or(operand));
        let arguments = inner.blocks(ir).flat_map(|block| block.arguments(ir));
        for &value in inner.results(ir).iter().chain(arguments) {
            value.ty(ir).hash(&mut hasher);
            numbers.insert(value, numbers.len());
        }
        Walk::Enter
    });
    hasher.finish()
}

/// Hashes `op` without its regions. `key` tells what stands for an operand.
#[inline]
fn feed<K: Hash>(ir: &Ir, op: Op, hasher: &mut FxHasher, key: impl Fn(Value) -> K) {
    let def = op.def(ir);
    op.name(ir).hash(hasher);
    for result in op.results(ir) {
        result.ty(ir).hash(hasher);
    }
    for index in 0..def.properties().len() {
        op.property_at(ir, index).hash(hasher);
    }
    op.attributes(ir).hash(hasher);
    match *op.operands(ir) {
        [left, right] if def.has(Traits::COMMUTATIVE) => {
            let [left, right] = [left, right].map(|operand| FxBuildHasher.hash_one(key(operand)));
            (left.min(right), left.max(right)).hash(hasher);
        }
        ref operands => {
            for &operand in operands {
                key(operand).hash(hasher);
            }
        }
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
        let ir = self.ir;
        let def = left.def(ir);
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
