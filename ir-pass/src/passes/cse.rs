//! `cse`

use ir_core::interfaces::EffectKind;
use ir_core::{Block, Diagnostic, DominatorTree, Ir, Location, Op, Region, Traits};
use rustc_hash::FxHashMap;

use super::equivalence::{equivalent, hash};
use crate::{Pass, PassContext, PassInfo, PassOutcome, PassScope};

pub(super) const INFO: PassInfo =
    PassInfo::new("cse", "Replace an op by an equal one that dominates it", |_, _| Ok(Box::new(Cse)));

/// Common subexpression elimination. An op that reads memory is replaced by an equal one in its
/// block if nothing between them may write.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Cse;

impl Pass for Cse {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn scope(&self) -> PassScope {
        PassScope::EachFunction
    }

    fn run(&self, ir: &mut Ir, op: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let mut eliminator = Eliminator { ir, context, doomed: Vec::new(), replaced: 0 };
        eliminator.regions(op, &mut Known::default());
        let Eliminator { doomed, replaced, .. } = eliminator;
        // As in MLIR, erasing waits, so one run does not follow a chain of dead ops.
        doomed.iter().for_each(|&op| ir.erase_op(op));
        context.count("ops replaced", replaced);
        context.count("dead ops erased", doomed.len() as u64 - replaced);
        Ok((!doomed.is_empty()).into())
    }
}

/// The ops that dominate the one at hand, as chains by hash that can be cut back to an earlier state.
#[derive(Default)]
struct Known {
    newest: FxHashMap<u64, u32>,
    entries: Vec<Entry>,
}

struct Entry {
    hash: u64,
    op: Op,
    older: Option<u32>,
}

impl Known {
    /// An op that is equivalent to `op`; or else `op` is added.
    fn find_or_add(&mut self, ir: &Ir, op: Op, hash: u64) -> Option<Op> {
        let number = self.entries.len() as u32;
        let newest = self.newest.entry(hash).or_insert(number);
        let older = Some(*newest).filter(|&older| older != number);
        let mut chain = std::iter::successors(older, |&entry| self.entries[entry as usize].older)
            .map(|entry| self.entries[entry as usize].op);
        let found = chain.find(|&known| equivalent(ir, known, op));
        if found.is_none() {
            *newest = number;
            self.entries.push(Entry { hash, op, older });
        }
        found
    }

    fn truncate(&mut self, length: usize) {
        for entry in self.entries.drain(length..).rev() {
            match entry.older {
                Some(older) => self.newest.insert(entry.hash, older),
                None => self.newest.remove(&entry.hash),
            };
        }
    }
}

struct Eliminator<'a> {
    ir: &'a mut Ir,
    context: &'a PassContext,
    doomed: Vec<Op>,
    replaced: u64,
}

impl Eliminator<'_> {
    fn regions(&mut self, op: Op, known: &mut Known) {
        for index in 0..op.regions(self.ir).len() {
            let region = op.region(self.ir, index);
            if op.might_have(self.ir, Traits::ISOLATED) {
                self.region(region, &mut Known::default());
            } else {
                let outer = known.entries.len();
                self.region(region, known);
                known.truncate(outer);
            }
        }
    }

    fn region(&mut self, region: Region, known: &mut Known) {
        if let Some(block) = region.only_block(self.ir) {
            return self.block(block, known);
        }
        let tree = DominatorTree::new(self.ir, region);
        let mut pending: Vec<(Block, usize)> =
            region.entry(self.ir).map(|entry| (entry, known.entries.len())).into_iter().collect();
        while let Some((block, dominating)) = pending.pop() {
            known.truncate(dominating);
            self.block(block, known);
            pending.extend(tree.children(block).iter().rev().map(|&child| (child, known.entries.len())));
        }
    }

    fn block(&mut self, block: Block, known: &mut Known) {
        let is_graph = block.region(self.ir).is_some_and(|region| region.is_graph(self.ir));
        // The reads since the last op of this block that may write.
        let mut reads = Known::default();
        let mut next = block.first_op(self.ir);
        while let Some(op) = next {
            next = op.next(self.ir);
            if !op.regions(self.ir).is_empty() && !self.context.skips(self.ir, op) {
                self.regions(op, known);
            }
            let ir = &*self.ir;
            if op.has(ir, Traits::TERMINATOR) {
                continue;
            }
            if op.is_dead(ir) {
                self.doomed.push(op);
                continue;
            }
            let is_simple =
                op.regions(ir).iter().all(|region| region.entry(ir).is_none_or(|entry| entry.next(ir).is_none()));
            let candidates = if op.has_no_effects(ir) {
                &mut *known
            } else if !op.has(ir, Traits::RECURSIVE_EFFECTS)
                && op.all_effects(ir, |_, effects| effects.iter().all(|effect| effect.kind == EffectKind::Read))
            {
                &mut reads
            } else {
                if !reads.entries.is_empty()
                    && !op.all_effects(ir, |_, effects| effects.iter().all(|effect| effect.kind != EffectKind::Write))
                {
                    reads.truncate(0);
                }
                continue;
            };
            if let Some(existing) = (is_simple && !op.has(ir, Traits::SYMBOL))
                .then(|| candidates.find_or_add(ir, op, hash(ir, op)))
                .flatten()
            {
                self.replace(op, existing, is_graph);
            }
        }
    }

    fn replace(&mut self, op: Op, existing: Op, is_graph: bool) {
        let ir = &mut *self.ir;
        // In a graph an earlier op may use this one. Its hash would go stale, so that use stays.
        let is_used_earlier = |ir: &Ir| {
            let block = op.block(ir);
            let mut users = op.results(ir).iter().flat_map(|result| result.users(ir));
            users.any(|user| {
                block
                    .and_then(|block| block.op_holding(ir, user))
                    .is_some_and(|user| user.has_no_effects(ir) && user.is_before(ir, op))
            })
        };
        if is_graph && is_used_earlier(ir) {
            return;
        }
        for index in 0..op.results(ir).len() {
            ir.replace_uses(op.result(ir, index), existing.result(ir, index));
        }
        if existing.location(ir) == Location::UNKNOWN {
            ir.set_location(existing, op.location(ir));
        }
        self.doomed.push(op);
        self.replaced += 1;
    }
}
