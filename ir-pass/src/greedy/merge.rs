//! Merging blocks that do the same, apart from the values that they take from outside.
//!
//! ```text
//!   cond_br %c, ^a, ^b                  cond_br %c, ^a(%x), ^a(%y)
//! ^a: use %x; br ^end      becomes    ^a(%v): use %v; br ^end
//! ^b: use %y; br ^end
//! ```
//!
//! The blocks have the same successors, and nothing outside uses what they define, so each path computes what it
//! did. A value that differs dominates its block, and so each branch there, which can pass it.

use ir_core::{Attr, Block, Ir, Name, Op, OpName, Region, Rewriter, Traits, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edges::{Additions, edit_passed_values, has_known_branches};

/// How many arguments one merge may add. Along two chains of blocks, each would otherwise pass on one more.
const MOST_NEW_ARGUMENTS: usize = 32;

/// A piece of the description of a block. Blocks with equal descriptions can be merged.
#[derive(PartialEq, Eq, Hash)]
enum Part {
    Op(OpName, &'static [(Name, Attr)]),
    Property(Option<Attr>),
    Successor(Block),
    /// An argument or a result.
    Definition(Type),
    /// An operand: the block's definition with this number.
    Local(usize),
    /// An operand from outside that must be this value.
    Fixed(Value),
    /// An operand from outside that may differ, and would become an argument.
    Free(Type),
}

/// Whether `user` could get `value` through an argument of its block.
fn can_be_passed(ir: &Ir, value: Value, user: Op) -> bool {
    // An op whose rules we do not fully know might need a constant, or a handle from one particular op.
    let dialect = ir.context().dialect(user.name(ir).dialect());
    let is_known = user.def(ir).is_registered() && dialect.is_some_and(|dialect| !dialect.is_partial());
    let is_plain = !user.is_carried(ir) && value.constant(ir).is_none() && !value.ty(ir).is_dialect_type();
    // A branch cannot pass its own result.
    let is_available = value.op(ir).is_none_or(|op| op.successors(ir).is_empty());
    // Only at the top of a function is every `index` argument a valid affine symbol.
    let keeps_role = !value.ty(ir).is_index() || user.parent(ir).is_some_and(|op| op.has(ir, Traits::AFFINE_SCOPE));
    (is_known || is_plain) && is_available && keeps_role
}

/// What a block does, and where its free operands are.
#[derive(Default)]
struct Description {
    parts: Vec<Part>,
    free: Vec<(Op, usize)>,
}

impl Description {
    /// `None` for a block that cannot be merged.
    fn of(ir: &Ir, block: Block, may_gain_arguments: bool) -> Option<Self> {
        let mut this = Self::default();
        let mut numbers = FxHashMap::default();
        this.define(ir, block, block.arguments(ir), &mut numbers)?;
        for op in block.ops(ir) {
            if !op.regions(ir).is_empty() {
                return None;
            }
            this.parts.push(Part::Op(op.name(ir), op.attributes(ir)));
            let properties = 0..op.def(ir).properties().len().max(1);
            this.parts.extend(properties.map(|index| Part::Property(op.property_at(ir, index))));
            this.parts.extend(op.successors(ir).iter().copied().map(Part::Successor));
            for (index, &operand) in op.operands(ir).iter().enumerate() {
                this.parts.push(match numbers.get(&operand) {
                    Some(&number) => Part::Local(number),
                    None if may_gain_arguments && can_be_passed(ir, operand, op) => {
                        this.free.push((op, index));
                        Part::Free(operand.ty(ir))
                    }
                    None => Part::Fixed(operand),
                });
            }
            this.define(ir, block, op.results(ir), &mut numbers)?;
        }
        Some(this)
    }

    fn define(&mut self, ir: &Ir, block: Block, values: &[Value], numbers: &mut FxHashMap<Value, usize>) -> Option<()> {
        for &value in values {
            if value.users(ir).any(|user| user.block(ir) != Some(block)) {
                return None;
            }
            numbers.insert(value, numbers.len());
            self.parts.push(Part::Definition(value.ty(ir)));
        }
        Some(())
    }
}

#[derive(Default)]
struct Merger {
    positions: FxHashMap<Block, usize>,
    class_numbers: FxHashMap<Vec<Part>, usize>,
    /// The blocks of each description. Some may have changed since.
    classes: Vec<Vec<Block>>,
    /// The class and the free operands of each block that has not changed since it was described.
    described: FxHashMap<Block, (usize, Vec<(Op, usize)>)>,
    /// The blocks to describe in the next round.
    changed: Vec<Block>,
    /// The blocks that would have needed too many arguments. They still merge with their exact copies.
    exact_only: FxHashSet<Block>,
    additions: Additions,
    has_merged: bool,
}

/// Tells whether it merged any. A merge may make predecessors alike, so each round looks again at just those.
pub(super) fn merge_blocks(rw: &mut Rewriter<'_>, region: Region) -> bool {
    let mut merger = Merger {
        positions: region.blocks(rw).zip(0..).collect(),
        changed: region.blocks(rw).collect(),
        ..Merger::default()
    };
    while !merger.changed.is_empty() {
        for class in merger.describe_changed(rw) {
            merger.merge_class(rw, class);
        }
        for (op, added) in std::mem::take(&mut merger.additions).into_lists() {
            if op.is_live(rw) {
                rw.modify(op, |ir| edit_passed_values(ir, op, |_, edge, list| list.extend_from_slice(&added[edge])));
            }
        }
    }
    merger.has_merged
}

impl Merger {
    /// Gives the classes that gained a block.
    fn describe_changed(&mut self, ir: &Ir) -> Vec<usize> {
        let mut blocks = std::mem::take(&mut self.changed);
        blocks.sort_by_key(|block| self.positions[block]);
        blocks.dedup();
        let mut grown = Vec::new();
        for block in blocks.into_iter().filter(|block| block.is_live(ir) && !block.is_entry(ir)) {
            let may_gain_arguments = !self.exact_only.contains(&block) && has_known_branches(ir, block);
            let Some(Description { parts, free }) = Description::of(ir, block, may_gain_arguments) else { continue };
            let class = *self.class_numbers.entry(parts).or_insert_with(|| {
                self.classes.push(Vec::new());
                self.classes.len() - 1
            });
            self.classes[class].push(block);
            self.described.insert(block, (class, free));
            grown.push(class);
        }
        grown.sort_unstable();
        grown.dedup();
        grown
    }

    fn note_change(&mut self, block: Block) {
        self.described.remove(&block);
        self.changed.push(block);
    }

    /// Merges the blocks of a class into the first of them.
    fn merge_class(&mut self, rw: &mut Rewriter<'_>, class: usize) {
        let mut members = std::mem::take(&mut self.classes[class]);
        members.retain(|block| self.described.get(block).is_some_and(|entry| entry.0 == class));
        members.sort_by_key(|block| self.positions[block]);
        members.dedup();
        let Some((&kept, others)) = members.split_first() else { return };
        self.classes[class].push(kept);
        if others.is_empty() {
            return;
        }
        let differences = self.differences(rw, &members);
        if differences.len() > MOST_NEW_ARGUMENTS {
            for &block in &members {
                self.exact_only.insert(block);
                self.note_change(block);
            }
            return;
        }
        for difference in differences {
            self.add_argument(rw, &members, &difference);
        }
        for &other in others {
            self.described.remove(&other);
            for edge in other.uses(rw).collect::<Vec<_>>() {
                rw.modify(edge.op(), |ir| ir.set_successor(edge.op(), edge.index(), kept));
                self.note_change_of_branch(rw, edge.op());
            }
        }
        rw.erase_blocks(others);
        self.has_merged = true;
    }

    fn note_change_of_branch(&mut self, ir: &Ir, branch: Op) {
        if let Some(block) = branch.block(ir) {
            self.note_change(block);
        }
    }

    /// Free operands that differ in the same way share an argument.
    fn differences(&self, ir: &Ir, members: &[Block]) -> Vec<Difference> {
        let free: Vec<&[(Op, usize)]> = members.iter().map(|block| &self.described[block].1[..]).collect();
        let mut numbers = FxHashMap::default();
        let mut found: Vec<Difference> = Vec::new();
        for (position, &place) in free[0].iter().enumerate() {
            let values: Vec<Value> = free.iter().map(|list| list[position].0.operand(ir, list[position].1)).collect();
            if values.iter().any(|&value| value != values[0]) {
                let number = *numbers.entry(values.clone()).or_insert_with(|| {
                    found.push(Difference { values, places: Vec::new() });
                    found.len() - 1
                });
                found[number].places.push(place);
            }
        }
        found
    }

    fn add_argument(&mut self, rw: &mut Rewriter<'_>, members: &[Block], difference: &Difference) {
        let first = difference.values[0];
        let argument = rw.add_argument(members[0], first.ty(rw), first.location(rw));
        for &(user, index) in &difference.places {
            rw.set_operand(user, index, argument);
        }
        self.note_change(members[0]);
        for (block, &value) in members.iter().zip(&difference.values) {
            for edge in block.uses(rw) {
                self.additions.add(rw, edge, value);
                self.note_change_of_branch(rw, edge.op());
            }
        }
    }
}

/// Operands that differ among the blocks of a class.
struct Difference {
    /// What they are in each block.
    values: Vec<Value>,
    /// Where they are in the first.
    places: Vec<(Op, usize)>,
}
