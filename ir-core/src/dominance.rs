//! Dominance: which definitions are sure to have run before an op does.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{Block, Definition, Ir, Op, Region, Value};

/// The dominator tree of one region. Blocks that cannot be reached from the entry are not in it.
#[derive(Debug)]
pub struct DominatorTree {
    /// Each block's number in `nodes`.
    numbers: FxHashMap<Block, usize>,
    /// In depth-first preorder of the control flow, so a dominator comes before what it dominates.
    nodes: Vec<Node>,
}

#[derive(Debug)]
struct Node {
    block: Block,
    dominator: usize,
    children: Vec<Block>,
    /// The node dominates those whose `start` lies in `start..start + size`.
    start: usize,
    size: usize,
}

impl DominatorTree {
    /// Builds the tree with Lengauer and Tarjan's method, which is near linear for any control flow.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let mut numbers = FxHashMap::default();
        let mut blocks = Vec::new();
        let mut parents = Vec::new();
        let mut pending: Vec<(Block, usize)> = region.entry(ir).map(|entry| (entry, 0)).into_iter().collect();
        while let Some((block, parent)) = pending.pop() {
            if *numbers.entry(block).or_insert(blocks.len()) == blocks.len() {
                pending.extend(block.successors(ir).iter().rev().map(|&next| (next, blocks.len())));
                blocks.push(block);
                parents.push(parent);
            }
        }
        let predecessors =
            |number: usize| blocks[number].predecessors(ir).filter_map(|block| numbers.get(&block).copied());
        let dominators = immediate_dominators(&parents, predecessors);
        let node = |(block, dominator)| Node { block, dominator, children: Vec::new(), start: 0, size: 1 };
        let mut nodes: Vec<Node> = blocks.into_iter().zip(dominators).map(node).collect();
        for number in (1..nodes.len()).rev() {
            let dominator = nodes[number].dominator;
            nodes[dominator].size += nodes[number].size;
        }
        let mut next_start = vec![1; nodes.len()];
        for number in 1..nodes.len() {
            let Node { block, dominator, size, .. } = nodes[number];
            nodes[dominator].children.push(block);
            nodes[number].start = next_start[dominator];
            next_start[number] = next_start[dominator] + 1;
            next_start[dominator] += size;
        }
        Self { numbers, nodes }
    }

    fn node(&self, block: Block) -> Option<&Node> {
        self.numbers.get(&block).map(|&number| &self.nodes[number])
    }

    /// Whether control can reach `block` from the entry.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.numbers.contains_key(&block)
    }

    /// Whether every path to `block` passes `dominator`. That holds if there is no path at all.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.node(block).is_none_or(|inner| {
            self.node(dominator).is_some_and(|outer| (outer.start..outer.start + outer.size).contains(&inner.start))
        })
    }

    /// The positions, in a preorder of the tree, of `block` and then of all that it dominates.
    pub(crate) fn span(&self, block: Block) -> Option<Range<usize>> {
        self.node(block).map(|node| node.start..node.start + node.size)
    }

    /// The nearest other block that dominates `block`.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.node(block).filter(|node| node.start != 0).map(|node| self.nodes[node.dominator].block)
    }

    /// The blocks whose immediate dominator is `block`.
    pub fn children(&self, block: Block) -> &[Block] {
        self.node(block).map_or(&[], |node| &node.children)
    }
}

/// Nodes are numbered in depth-first preorder, and `parents` is the search tree.
fn immediate_dominators<P: Iterator<Item = usize>>(parents: &[usize], predecessors: impl Fn(usize) -> P) -> Vec<usize> {
    let count = parents.len();
    let mut semi: Vec<usize> = (0..count).collect();
    let mut dominators = vec![0; count];
    let mut buckets = vec![Vec::new(); count];
    let mut forest = Forest { ancestor: vec![None; count], best: semi.clone(), path: Vec::new() };
    for node in (1..count).rev() {
        for predecessor in predecessors(node) {
            semi[node] = semi[node].min(semi[forest.lowest(predecessor, &semi)]);
        }
        buckets[semi[node]].push(node);
        let parent = parents[node];
        forest.ancestor[node] = Some(parent);
        for waiting in std::mem::take(&mut buckets[parent]) {
            let lowest = forest.lowest(waiting, &semi);
            dominators[waiting] = if semi[lowest] < semi[waiting] { lowest } else { parent };
        }
    }
    for node in 1..count {
        if dominators[node] != semi[node] {
            dominators[node] = dominators[dominators[node]];
        }
    }
    dominators
}

struct Forest {
    ancestor: Vec<Option<usize>>,
    best: Vec<usize>,
    path: Vec<(usize, usize)>,
}

impl Forest {
    /// The node with the lowest semidominator on the way from `node` up to its tree's root.
    fn lowest(&mut self, node: usize, semi: &[usize]) -> usize {
        let mut current = node;
        while let Some(above) = self.ancestor[current].filter(|&above| self.ancestor[above].is_some()) {
            self.path.push((current, above));
            current = above;
        }
        while let Some((below, above)) = self.path.pop() {
            if semi[self.best[above]] < semi[self.best[below]] {
                self.best[below] = self.best[above];
            }
            self.ancestor[below] = self.ancestor[above];
        }
        self.best[node]
    }
}

/// Answers dominance questions, building a region's tree when it is first needed. Trees go stale
/// when blocks or branches change.
#[derive(Debug, Default)]
pub struct Dominance {
    trees: FxHashMap<Region, DominatorTree>,
}

impl Dominance {
    /// The tree of `region`.
    pub fn tree(&mut self, ir: &Ir, region: Region) -> &DominatorTree {
        self.trees.entry(region).or_insert_with(|| DominatorTree::new(ir, region))
    }

    /// Whether `user` may use `value`, isolation aside.
    pub fn value_dominates(&mut self, ir: &Ir, value: Value, user: Op) -> bool {
        let holder = value.region(ir).and_then(|home| {
            std::iter::successors(Some(user), |op| op.parent(ir)).find(|op| op.parent_region(ir) == Some(home))
        });
        holder.is_some_and(|holder| self.dominates_in_region(ir, value, holder))
    }

    /// The same, for a `user` that stands directly in the region that defines `value`.
    #[inline]
    pub(crate) fn dominates_in_region(&mut self, ir: &Ir, value: Value, user: Op) -> bool {
        let (Some(home), Some(block)) = (value.block(ir), user.block(ir)) else { return false };
        if home != block {
            return home.region(ir).is_some_and(|region| self.tree(ir, region).dominates(home, block));
        }
        match value.definition(ir) {
            Definition::Argument(..) => true,
            Definition::Result(op, _) => {
                op.is_before(ir, user) || home.region(ir).is_some_and(|region| region.is_graph(ir))
            }
        }
    }
}
