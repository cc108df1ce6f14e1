//! `cse`

use ir_core::interfaces::EffectKind;
use ir_core::internal::methods::*;
use ir_core::{Block, Diagnostic, DominatorTree, Ir, Location, Op, Region, Traits};
use rustc_hash::FxHashMap;

use super::equivalence::{equivalent, hash_head, hash_whole};
use crate::{Pass, PassContext, PassInfo, PassOutcome, PassScope};

pub(super) const INFO: PassInfo =
    PassInfo::new("cse", "Replace an op by an equal one that dominates it", |_, _| Ok(Box::new(Cse)));

/// Common subexpression elimination: `%a = f(%x); %b = f(%x)` becomes `%a = f(%x)`.
///
/// That is right if the result depends on the operands alone, so the op and its body must have no effects.
/// An op that reads memory is replaced only by one in its block, and if nothing between them may write.
/// One that is [tied to its parent](Op::is_tied_to_parent) is also replaced only by one in its block.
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
        for &op in &doomed {
            ir.erase_op(op);
        }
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
    /// An op that is equivalent to `op`, which holds `size` ops; or else `op` is added.
    #[inline]
    fn find_or_add(&mut self, ir: &Ir, op: Op, size: usize) -> Option<Op> {
        let head = hash_head(ir, op, size);
        // Hashing a body at each level of a nest would take quadratic time. So only a rival of the
        // same size, of which a nest has few, makes it worth it.
        if !op.regions(ir).is_empty()
            && let Some(&rival) = self.newest.get(&head)
        {
            let rival = self.entries[rival as usize].op;
            return if equivalent(ir, rival, op) {
                Some(rival)
            } else {
                self.find_or_chain(ir, op, hash_whole(ir, op))
            };
        }
        self.find_or_chain(ir, op, head)
    }

    #[inline]
    fn find_or_chain(&mut self, ir: &Ir, op: Op, hash: u64) -> Option<Op> {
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

/// What some ops do, with all that they hold. It is gathered on the way out of a nest, since asking each op
/// would take quadratic time.
#[derive(Clone, Copy, Default)]
struct Summary {
    size: usize,
    has_effects: bool,
    does_more_than_read: bool,
    may_write: bool,
    leaves_trace: bool,
}

impl Summary {
    const UNKNOWN: Self =
        Self { size: 1, has_effects: true, does_more_than_read: true, may_write: true, leaves_trace: true };

    /// Of `op` without its regions.
    #[inline]
    fn of(ir: &Ir, op: Op) -> Self {
        if op.has(ir, Traits::NO_EFFECTS) {
            return Self { size: 1, ..Self::default() };
        }
        let Some(effects) = op.own_effects(ir) else { return Self::UNKNOWN };
        Self {
            size: 1,
            has_effects: !effects.is_empty(),
            does_more_than_read: effects.iter().any(|effect| effect.kind != EffectKind::Read),
            may_write: effects.iter().any(|effect| effect.kind == EffectKind::Write),
            leaves_trace: !op.leaves_no_trace(ir, &effects),
        }
    }

    #[inline]
    fn include(&mut self, other: Self) {
        self.size += other.size;
        self.has_effects |= other.has_effects;
        self.does_more_than_read |= other.does_more_than_read;
        self.may_write |= other.may_write;
        self.leaves_trace |= other.leaves_trace;
    }
}

struct Eliminator<'a> {
    ir: &'a mut Ir,
    context: &'a PassContext,
    doomed: Vec<Op>,
    replaced: u64,
}

impl Eliminator<'_> {
    fn regions(&mut self, op: Op, known: &mut Known) -> Summary {
        let mut summary = Summary::default();
        for index in 0..op.regions(self.ir).len() {
            let region = op.region(self.ir, index);
            if op.might_have(self.ir, Traits::ISOLATED) {
                summary.include(self.region(region, &mut Known::default()));
            } else {
                let outer = known.entries.len();
                summary.include(self.region(region, known));
                known.truncate(outer);
            }
        }
        summary
    }

    fn region(&mut self, region: Region, known: &mut Known) -> Summary {
        if let Some(block) = region.only_block(self.ir) {
            return self.block(block, known);
        }
        let mut summary = Summary::default();
        let tree = DominatorTree::new(self.ir, region);
        let mut pending: Vec<(Block, usize)> =
            region.entry(self.ir).map(|entry| (entry, known.entries.len())).into_iter().collect();
        while let Some((block, dominating)) = pending.pop() {
            known.truncate(dominating);
            summary.include(self.block(block, known));
            pending.extend(tree.children(block).iter().rev().map(|&child| (child, known.entries.len())));
        }
        summary
    }

    /// Works through the regions of `op`, and tells what it does.
    #[inline]
    fn enter(&mut self, op: Op, known: &mut Known) -> Summary {
        let mut summary = Summary::of(self.ir, op);
        if !op.regions(self.ir).is_empty() {
            let body = if self.context.skips(self.ir, op) { Summary::UNKNOWN } else { self.regions(op, known) };
            if op.may_run_regions(self.ir) {
                summary.include(body);
            }
        }
        summary
    }

    fn block(&mut self, block: Block, known: &mut Known) -> Summary {
        let is_graph = block.region(self.ir).is_some_and(|region| region.is_graph(self.ir));
        // The reads since the last op of this block that may write.
        let mut reads = Known::default();
        let mut tied = Known::default();
        let mut whole = Summary::default();
        let mut next = block.first_op(self.ir);
        while let Some(op) = next {
            next = op.next(self.ir);
            let summary = self.enter(op, known);
            whole.include(summary);
            let ir = &*self.ir;
            let must_stay = op.def(ir).traits().intersects(Traits::TERMINATOR | Traits::SYMBOL);
            if !must_stay && !summary.leaves_trace && op.is_unused(ir) {
                self.doomed.push(op);
                continue;
            }
            if summary.may_write {
                reads.truncate(0);
            }
            let has_branches = op.regions(ir).iter().any(|region| region.blocks(ir).nth(1).is_some());
            if must_stay || has_branches || summary.does_more_than_read {
                continue;
            }
            let candidates = match summary.has_effects {
                // As in MLIR, loops and conditionals that read are left alone.
                true if op.has(ir, Traits::RECURSIVE_EFFECTS) => continue,
                true => &mut reads,
                false if op.is_tied_to_parent(ir) => &mut tied,
                false => &mut *known,
            };
            if let Some(existing) = candidates.find_or_add(ir, op, summary.size) {
                self.replace(op, existing, is_graph);
            }
        }
        whole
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
        // An op that must be the only user of its operand may stand after either.
        let is_tied = |ir: &Ir| {
            let mut results = op.results(ir).iter().chain(existing.results(ir));
            results.any(|result| result.has_one_use(ir) && result.is_tied_to_user(ir))
        };
        if is_graph && is_used_earlier(ir) || is_tied(ir) {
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
