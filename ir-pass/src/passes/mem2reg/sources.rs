//! Where the content of a slot comes from at each block, and which blocks need an argument for it. The work for one
//! slot depends on its accesses and on where they meet, not on the blocks in between.

use ir_core::internal::methods::*;
use ir_core::{Block, DominatorTree, Ir, Op, Region};
use rustc_hash::{FxHashMap, FxHashSet};

/// The control flow of a region, which promotion does not change.
pub(super) struct Flow {
    pub tree: DominatorTree,
    /// For each block, those where its dominance ends.
    frontiers: FxHashMap<Block, Vec<Block>>,
}

impl Flow {
    pub fn new(ir: &Ir, region: Region) -> Self {
        let tree = DominatorTree::new(ir, region);
        let mut frontiers: FxHashMap<Block, Vec<Block>> = FxHashMap::default();
        for meeting in region.blocks(ir) {
            let dominator = tree.immediate_dominator(meeting);
            for predecessor in meeting.predecessors(ir).filter(|&block| tree.is_reachable(block)) {
                let way_up = std::iter::successors(Some(predecessor), |&block| tree.immediate_dominator(block));
                for block in way_up.take_while(|&block| Some(block) != dominator) {
                    let frontier = frontiers.entry(block).or_default();
                    if frontier.last() == Some(&meeting) {
                        break;
                    }
                    frontier.push(meeting);
                }
            }
        }
        Self { tree, frontiers }
    }
}

/// How the blocks of a region use one slot.
pub(super) struct Usage {
    /// The block of the allocation.
    pub home: Block,
    /// Each block that stores, with its last store.
    pub last_stores: Vec<(Block, Op)>,
    /// The blocks that load before they store.
    pub readers: Vec<Block>,
}

/// What gives a slot its content.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Nothing,
    Store(Op),
    /// Several paths, which meet in this block.
    Meeting(Block),
}

pub(super) struct Sources<'a> {
    tree: &'a DominatorTree,
    home: Block,
    /// What each block that allocates, stores or is a meeting leaves in the slot.
    left_by: FxHashMap<Block, Source>,
    meetings: FxHashSet<Block>,
    /// From each of these positions in the tree on, what the nearest dominator of that kind leaves.
    steps: Vec<(usize, Source)>,
}

impl<'a> Sources<'a> {
    pub fn new(ir: &Ir, flow: &'a Flow, usage: &Usage) -> Self {
        let mut left_by: FxHashMap<Block, Source> =
            usage.last_stores.iter().map(|&(block, store)| (block, Source::Store(store))).collect();
        let wanted = wanting_blocks(ir, usage, &left_by);
        // The content does not exist before the allocation.
        let may_be_wanted = |block: Block| match &wanted {
            Some(wanted) => wanted.contains(&block),
            None => block != usage.home && flow.tree.dominates(usage.home, block),
        };
        let mut meetings = FxHashSet::default();
        let mut pending: Vec<Block> = usage.last_stores.iter().map(|entry| entry.0).collect();
        while let Some(block) = pending.pop() {
            for &meeting in flow.frontiers.get(&block).into_iter().flatten() {
                if may_be_wanted(meeting) && meetings.insert(meeting) {
                    left_by.entry(meeting).or_insert_with(|| {
                        pending.push(meeting);
                        Source::Meeting(meeting)
                    });
                }
            }
        }
        left_by.entry(usage.home).or_insert(Source::Nothing);
        Self { tree: &flow.tree, home: usage.home, steps: steps(&flow.tree, &left_by), left_by, meetings }
    }

    pub fn at_start(&self, block: Block) -> Source {
        if self.meetings.contains(&block) {
            return Source::Meeting(block);
        }
        let dominator = self.tree.immediate_dominator(block).filter(|_| block != self.home);
        dominator.map_or(Source::Nothing, |dominator| self.at_end(dominator))
    }

    pub fn at_end(&self, block: Block) -> Source {
        let inherited = || {
            let position = self.tree.span(block)?.start;
            let passed = self.steps.partition_point(|step| step.0 <= position);
            Some(self.steps[..passed].last()?.1)
        };
        self.left_by.get(&block).copied().or_else(inherited).unwrap_or(Source::Nothing)
    }

    /// The meetings that a load depends on.
    pub fn needed_meetings(&self, ir: &Ir, usage: &Usage) -> Vec<Block> {
        let mut pending: Vec<Source> = usage.readers.iter().map(|&block| self.at_start(block)).collect();
        let mut seen = FxHashSet::default();
        let mut needed = Vec::new();
        while let Some(source) = pending.pop() {
            if let Source::Meeting(block) = source
                && seen.insert(block)
            {
                needed.push(block);
                pending.extend(block.predecessors(ir).map(|predecessor| self.at_end(predecessor)));
            }
        }
        needed
    }
}

/// The blocks at whose start the content is still wanted, if they are few. Knowing them spares the search for
/// meetings, which is long for a short-lived slot in deeply nested branches.
fn wanting_blocks(ir: &Ir, usage: &Usage, stores: &FxHashMap<Block, Source>) -> Option<FxHashSet<Block>> {
    const EDGES_PER_ACCESS: usize = 16;
    let mut budget = EDGES_PER_ACCESS * (usage.readers.len() + stores.len());
    let mut pending = usage.readers.clone();
    let mut wanted = FxHashSet::default();
    while let Some(block) = pending.pop() {
        if block != usage.home && wanted.insert(block) {
            for predecessor in block.predecessors(ir) {
                budget = budget.checked_sub(1)?;
                if !stores.contains_key(&predecessor) {
                    pending.push(predecessor);
                }
            }
        }
    }
    Some(wanted)
}

fn steps(tree: &DominatorTree, left_by: &FxHashMap<Block, Source>) -> Vec<(usize, Source)> {
    let mut spans: Vec<_> = left_by.iter().filter_map(|(&block, &source)| Some((tree.span(block)?, source))).collect();
    spans.sort_unstable_by_key(|entry| entry.0.start);
    // This last one closes all that are still open.
    spans.push((usize::MAX..usize::MAX, Source::Nothing));
    let mut steps = Vec::new();
    let mut open: Vec<(usize, Source)> = Vec::new();
    for (span, source) in spans {
        while let Some((end, _)) = open.pop_if(|entry| entry.0 <= span.start) {
            steps.push((end, open.last().map_or(Source::Nothing, |outer| outer.1)));
        }
        steps.push((span.start, source));
        open.push((span.end, source));
    }
    steps
}
