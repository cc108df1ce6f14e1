//! Which instructions matter: those that act, and those whose writes can reach a read by one that
//! matters. So a dead loop counter goes too, and a write that is always overwritten.

use std::ops::Range;

use ir_core::{Block, Ir, Op, Region, Value, Walk};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::dialect::instruction::Instruction;
use crate::dialect::ops::{End, Scope};
use crate::dialect::properties::signature_of;
use crate::isa::{Access, Flow};

/// A register, or with `None` the carry flag.
type Place = Option<Value>;

struct Node {
    op: Op,
    reads: SmallVec<[Place; 4]>,
    stretch: usize,
    is_live: bool,
}

/// A run of nodes that control enters only at its start: a block, or its part between scopes.
#[derive(Default)]
struct Stretch {
    nodes: Range<usize>,
    predecessors: SmallVec<[usize; 2]>,
}

struct Write {
    node: usize,
    /// Whether nothing of the old value stays.
    is_full: bool,
    /// Whether a search has gone through it, and so through all that is behind it.
    is_passed: bool,
}

/// The instructions of a function in the order of the text, with the ways between them.
#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    stretches: Vec<Stretch>,
    /// In the order of the nodes.
    writes: FxHashMap<Place, Vec<Write>>,
    /// The places that may be read at any time.
    pinned: Vec<Place>,
    /// Live nodes whose reads are yet to be followed.
    pending: Vec<usize>,
}

pub(super) fn dead_instructions(ir: &Ir, function: Op) -> Vec<Op> {
    /// How many stretches the searches may enter for each node. Past that, all writes of what is read count.
    const STEPS_PER_NODE: usize = 64;
    let (mut graph, body) = (Graph::default(), function.region(ir, 0));
    graph.add_region(ir, body, None);
    let returned = body.arguments(ir).iter().skip(signature_of(ir, function).0.len());
    graph.pinned.extend(returned.map(|&value| Some(value)));
    std::mem::take(&mut graph.pinned).into_iter().for_each(|place| graph.keep_all_writes(place));
    let (mut entered, most_steps) = (FxHashSet::default(), STEPS_PER_NODE * graph.nodes.len());
    let mut steps = 0;
    while let Some(node) = graph.pending.pop() {
        for place in std::mem::take(&mut graph.nodes[node].reads) {
            if steps > most_steps || graph.writes.get(&place).is_none_or(|writes| writes.len() == 1) {
                graph.keep_all_writes(place);
            } else {
                steps += graph.keep_reaching_writes(place, node, &mut entered);
            }
        }
    }
    graph.nodes.iter().filter(|node| !node.is_live).map(|node| node.op).collect()
}

impl Graph {
    fn start_stretch(&mut self, predecessors: SmallVec<[usize; 2]>) -> usize {
        self.stretches.push(Stretch { nodes: self.nodes.len()..self.nodes.len(), predecessors });
        self.stretches.len() - 1
    }

    /// Gives the stretches that lead out of the region's end.
    fn add_region(&mut self, ir: &Ir, region: Region, before: Option<usize>) -> SmallVec<[usize; 2]> {
        let (mut starts, mut edges, mut exits) = (FxHashMap::<Block, usize>::default(), Vec::new(), SmallVec::new());
        for block in region.blocks(ir) {
            let mut stretch = self.start_stretch(before.filter(|_| block.is_entry(ir)).into_iter().collect());
            starts.insert(block, stretch);
            for op in block.ops(ir) {
                if let Some(instruction) = Instruction::of(ir, op) {
                    self.add_instruction(ir, instruction, stretch);
                } else if let Some(scope) = op.cast::<Scope>(ir) {
                    let exits = self.add_region(ir, scope.body(ir), Some(stretch));
                    stretch = self.start_stretch(exits);
                } else if op.is::<End>(ir) {
                    exits.push(stretch);
                } else {
                    // An op of another dialect may do anything with the registers that it or its regions name.
                    op.walk(ir, &mut |inner| {
                        self.pinned.extend(inner.operands(ir).iter().map(|&value| Some(value)));
                        self.pinned.extend((inner != op).then_some(None));
                        Walk::Enter
                    });
                }
            }
            edges.extend(block.successors(ir).iter().map(|&successor| (stretch, successor)));
        }
        edges.into_iter().for_each(|(from, to)| self.stretches[starts[&to]].predecessors.push(from));
        exits
    }

    fn add_instruction(&mut self, ir: &Ir, instruction: Instruction, stretch: usize) {
        let (node, is_guarded, mut reads) = (self.nodes.len(), instruction.guard(ir).is_some(), SmallVec::new());
        let is_known = instruction.opcode.is_known();
        let mut access = |place: Place, access: Access| {
            reads.extend((access != Access::Write).then_some(place));
            if access != Access::Read {
                let write = Write { node, is_full: access == Access::Write && !is_guarded, is_passed: false };
                self.writes.entry(place).or_default().push(write);
            }
            // It might read them later, as an asynchronous instruction does, or branch.
            self.pinned.extend((!is_known).then_some(place));
        };
        let effects = instruction.accesses(ir, |value, kind| access(Some(value), kind));
        effects.reads_carry.then(|| access(None, Access::Read));
        effects.writes_carry.then(|| access(None, if is_known { Access::Write } else { Access::Update }));
        self.nodes.push(Node { op: instruction.op, reads, stretch, is_live: false });
        self.stretches[stretch].nodes.end = node + 1;
        if effects.acts || instruction.opcode.flow != Flow::Continues {
            keep(&mut self.nodes, &mut self.pending, node);
        }
    }

    fn keep_all_writes(&mut self, place: Place) {
        for write in self.writes.remove(&place).unwrap_or_default() {
            keep(&mut self.nodes, &mut self.pending, write.node);
        }
    }

    /// Searches backwards from `reader`, and gives the number of steps. `entered` has the stretches
    /// that have been searched from their ends.
    fn keep_reaching_writes(&mut self, place: Place, reader: usize, entered: &mut FxHashSet<(Place, usize)>) -> usize {
        let Some(writes) = self.writes.get_mut(&place) else { return 0 };
        let (mut searches, mut steps) = (vec![(self.nodes[reader].stretch, reader)], 0);
        'searches: while let Some((stretch, end)) = searches.pop() {
            let Stretch { nodes, predecessors } = &self.stretches[stretch];
            let earlier = writes.partition_point(|write| write.node < end);
            for write in writes[..earlier].iter_mut().rev().take_while(|write| write.node >= nodes.start) {
                keep(&mut self.nodes, &mut self.pending, write.node);
                if write.is_full || std::mem::replace(&mut write.is_passed, true) {
                    continue 'searches;
                }
            }
            steps += predecessors.len();
            let unseen = predecessors.iter().filter(|&&predecessor| entered.insert((place, predecessor)));
            searches.extend(unseen.map(|&predecessor| (predecessor, self.stretches[predecessor].nodes.end)));
        }
        steps
    }
}

fn keep(nodes: &mut [Node], pending: &mut Vec<usize>, node: usize) {
    if !std::mem::replace(&mut nodes[node].is_live, true) {
        pending.push(node);
    }
}
