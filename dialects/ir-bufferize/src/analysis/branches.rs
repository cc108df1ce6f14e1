//! Tensors that branches pass. A block that a branch goes back to carries its arguments as a [loop](super::loops) does.

use ir_core::{Block, Diagnostic, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Analysis;
use super::state::Held;
use super::writes::Obstacle;
use crate::build::is_tensor;
use crate::flow::{Source, edges};
use crate::union_find::SetId;

impl Analysis<'_> {
    pub(super) fn branching_region(&mut self, blocks: &[Block]) -> Result<(), Diagnostic> {
        let ir = self.ir;
        let mut headers: FxHashSet<Block> = FxHashSet::default();
        // The arguments of these come from an op that does not say what it passes.
        let mut opaque: FxHashSet<Block> = FxHashSet::default();
        for &block in blocks {
            let start = self.timeline.block_start(block);
            headers.extend(block.successors(ir).iter().filter(|&&target| self.timeline.block_start(target) <= start));
            if block.last_op(ir).is_some_and(|branch| edges(ir, branch).is_none()) {
                opaque.extend(block.successors(ir));
            }
        }

        let mut incoming: FxHashMap<Value, Vec<Source>> = FxHashMap::default();
        let mut carried: Vec<(Value, Held, bool)> = Vec::new();
        for &block in blocks {
            let arguments = block.arguments(ir).iter().filter(|&&argument| is_tensor(ir, argument));
            for &argument in arguments.filter(|_| !block.is_entry(ir) && !opaque.contains(&block)) {
                if headers.contains(&block) {
                    let inside = self.fresh(self.timeline.block_start(block));
                    self.define(argument, inside);
                } else {
                    self.join(argument, &incoming.remove(&argument).unwrap_or_default());
                }
            }
            self.block(block)?;

            let Some(branch) = block.last_op(ir) else { continue };
            for (target, operands) in edges(ir, branch).unwrap_or_default() {
                let mut taken = FxHashSet::default();
                for (index, &argument) in
                    operands.zip(target.arguments(ir)).filter(|(_, argument)| is_tensor(ir, **argument))
                {
                    let source = Source { op: branch, index };
                    let start = self.timeline.block_start(target);
                    if opaque.contains(&target) {
                        let class = self.held(source.value(ir)).class;
                        self.classes.get(class).escape();
                    } else if !headers.contains(&target) {
                        incoming.entry(argument).or_default().push(source);
                    } else if start < self.timeline.start(branch) {
                        carried.push((
                            argument,
                            self.enter_next_trip(source, start, &mut |class| taken.insert(class)),
                            false,
                        ));
                    } else {
                        carried.push((argument, self.enter_first_trip(branch, source, &mut taken), true));
                    }
                }
            }
        }
        for (argument, passed, is_lent) in carried {
            let inside = self.held(argument);
            self.classes.get(passed.class).loans -= u32::from(is_lent);
            self.classes.unite(inside.class, passed.class);
        }
        Ok(())
    }

    /// Lends the buffer of `source` to a loop for the rest of the region, or else a copy.
    fn enter_first_trip(&mut self, branch: Op, source: Source, taken: &mut FxHashSet<SetId>) -> Held {
        let value = self.held(source.value(self.ir));
        let now = self.timeline.start(branch);
        // A loop around this one would take the buffer for one that was made on its own trip.
        let is_from_outside = self.timeline.last_repeat(self.classes.get(value.class).oldest, now) != now;
        let obstacle = match self.obstacle(branch, value) {
            _ if self.options.copies_before_writes => Some(Obstacle::Always),
            None if is_from_outside || !taken.insert(self.classes.find(value.class)) => Some(Obstacle::Carried),
            obstacle => obstacle,
        };
        let passed = obstacle.map_or(value, |obstacle| self.copy(source, true, obstacle));
        let class = self.classes.get(passed.class);
        class.is_written = true;
        class.loans += 1;
        passed
    }
}
