//! The start of an iteration: listing the ops, and on the way merging equal constants and moving
//! them to the top of their function.

use ir_core::internal::methods::*;
use ir_core::{Attr, Block, InsertPoint, Ir, Location, Op, OpName, Region, Rewriter, Traits, Type};
use rustc_hash::FxHashMap;

use super::regions::erase_unreachable_blocks;
use super::{GreedyOptions, Worklist};

#[derive(Default)]
pub(super) struct Seeded {
    pub changed: bool,
    /// The root, or else the isolated ops in it, with a region in which values or control may go round: one of several
    /// blocks, or a graph. None is inside another.
    pub with_cycles: Vec<Op>,
}

/// The constants of one region that nothing inside can see out of.
pub(crate) struct ConstantPool {
    entry: Block,
    known: FxHashMap<(OpName, Option<Attr>, Type), Op>,
    /// The last of the constants that stand at the top.
    last_at_top: Option<Op>,
}

impl ConstantPool {
    pub fn new(entry: Block) -> Self {
        Self { entry, known: FxHashMap::default(), last_at_top: None }
    }

    /// Takes a constant op in. Gives an equal one that it already has, or else tells whether it moved the op.
    pub fn adopt(&mut self, ir: &mut Ir, op: Op, value: Option<Attr>) -> Result<bool, Op> {
        let known = *self.known.entry((op.name(ir), value, op.result_type(ir, 0))).or_insert(op);
        if known != op {
            // It stands for several places now.
            if known.location(ir) != op.location(ir) {
                ir.set_location(known, Location::UNKNOWN);
            }
            return Err(known);
        }
        if op.block(ir) == Some(self.entry) && op.previous(ir) == self.last_at_top {
            self.last_at_top = Some(op);
            return Ok(false);
        }
        ir.move_op(op, InsertPoint::start(ir, self.entry));
        ir.set_location(op, Location::UNKNOWN);
        self.last_at_top.get_or_insert(op);
        Ok(true)
    }
}

/// Whether `op` is a constant that is the same wherever it stands, and that its type and first property fully
/// describe.
#[inline]
fn is_free_constant(ir: &Ir, op: Op) -> bool {
    let def = op.def(ir);
    def.has(Traits::CONSTANT) && def.properties().len() <= 1 && op.operands(ir).is_empty() && !op.is_tied_to_parent(ir)
}

pub(super) fn seed(ir: &mut Ir, root: Op, worklist: &mut Worklist, options: &GreedyOptions) -> Seeded {
    worklist.clear(ir);
    let mut seeder = Seeder { ir, worklist, options, seeded: Seeded::default(), has_cycles: false };
    seeder.isolated(root);
    if options.top_down {
        seeder.worklist.reverse();
    }
    seeder.seeded
}

struct Seeder<'a> {
    ir: &'a mut Ir,
    worklist: &'a mut Worklist,
    options: &'a GreedyOptions,
    seeded: Seeded,
    /// For the innermost isolated op around the op at hand.
    has_cycles: bool,
}

impl Seeder<'_> {
    fn isolated(&mut self, op: Op) {
        let earlier = self.seeded.with_cycles.len();
        let outer = std::mem::take(&mut self.has_cycles);
        self.regions(op, None);
        if std::mem::replace(&mut self.has_cycles, outer) {
            self.seeded.with_cycles.truncate(earlier);
            self.seeded.with_cycles.push(op);
        }
    }

    fn regions(&mut self, op: Op, mut outer: Option<&mut ConstantPool>) {
        for index in 0..op.regions(self.ir).len() {
            let region = op.region(self.ir, index);
            let Some(entry) = region.entry(self.ir) else { continue };
            // Patterns count a block's predecessors, so those that never run go first.
            self.seeded.changed |= erase_unreachable_blocks(&mut Rewriter::new(self.ir), region);
            let uses_values = || {
                entry
                    .ops(self.ir)
                    .any(|inner| !inner.operands(self.ir).is_empty() || !inner.results(self.ir).is_empty())
            };
            self.has_cycles |=
                entry.next(self.ir).is_some() || op.might_have(self.ir, Traits::GRAPH_REGIONS) && uses_values();
            match outer.as_deref_mut().filter(|_| !op.might_have(self.ir, Traits::ISOLATED)) {
                Some(pool) => self.region(region, pool),
                None => self.region(region, &mut ConstantPool::new(entry)),
            }
        }
    }

    fn region(&mut self, region: Region, pool: &mut ConstantPool) {
        let mut next_block = region.entry(self.ir);
        while let Some(block) = next_block {
            block.prefetch_following(self.ir);
            let mut next = block.first_op(self.ir);
            while let Some(op) = next {
                op.prefetch_following(self.ir);
                next = op.next(self.ir);
                self.op(op, pool);
            }
            next_block = block.next(self.ir);
        }
    }

    #[inline]
    fn op(&mut self, op: Op, pool: &mut ConstantPool) {
        if is_free_constant(self.ir, op) {
            let value = op.property_at(self.ir, 0);
            match pool.adopt(self.ir, op, value) {
                Ok(moved) => self.seeded.changed |= moved,
                Err(known) => {
                    let result = known.result(self.ir, 0);
                    Rewriter::new(self.ir).with_listener(self.worklist).replace(op, &[result]);
                    self.seeded.changed = true;
                    return;
                }
            }
        }
        if self.options.top_down {
            self.worklist.push(op);
        }
        if !(op.regions(self.ir).is_empty() || self.options.skips_functions && op.is_listed_function(self.ir)) {
            if op.has(self.ir, Traits::ISOLATED) { self.isolated(op) } else { self.regions(op, Some(pool)) }
        }
        if !self.options.top_down {
            self.worklist.push(op);
        }
    }
}
