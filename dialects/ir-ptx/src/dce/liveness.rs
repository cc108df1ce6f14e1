//! Which instructions matter: those that act, and those whose writes can reach a read by one that
//! matters. So a dead loop counter goes too, and a write that is always overwritten.
//!
//! `mov %r, 1; mov %r, 2; st [%a], %r` becomes `mov %r, 2; st [%a], %r`. That is right because:
//!
//! - A register has no address, so only the ops that name it can read it. The caller reads those that
//!   are returned. A write to anything else, such as a register of the module, acts.
//! - A write hides an earlier one only if it has no guard and covers the whole register.
//! - Every way that control can take is an edge. That fails if an unknown instruction could go to a
//!   label that an operand names, and then all writes of a register that is read stay.
//! - The table marks all that another thread or the host can observe as acting. A plain load is not:
//!   one whose address is invalid has no defined meaning.
//! - Only instructions with `.cc` write the carry flag, and it does not survive a call.

use std::ops::Range;

use ir_core::{Block, Ir, Op, Region, Value, Walk};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::dialect::instruction::Instruction;
use crate::dialect::ops::{End, Scope};
use crate::dialect::properties::signature_of;
use crate::dialect::term::{self, Term};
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
    has_unknown_instruction: bool,
    /// Whether an operand names a label.
    has_named_label: bool,
}

pub(super) fn dead_instructions(ir: &Ir, function: Op) -> Vec<Op> {
    /// How many stretches the searches may enter for each node. Past that, all writes of what is read count.
    const STEPS_PER_NODE: usize = 64;
    let mut graph = Graph::default();
    let body = function.region(ir, 0);
    graph.add_region(ir, body, None);
    let returned = body.arguments(ir).iter().skip(signature_of(ir, function).0.len());
    graph.pinned.extend(returned.map(|&value| Some(value)));
    for place in std::mem::take(&mut graph.pinned) {
        graph.keep_all_writes(place);
    }
    let mut entered = FxHashSet::default();
    let most_steps = STEPS_PER_NODE * graph.nodes.len();
    let has_hidden_edges = graph.has_unknown_instruction && graph.has_named_label;
    let mut steps = 0;
    while let Some(node) = graph.pending.pop() {
        for place in std::mem::take(&mut graph.nodes[node].reads) {
            if has_hidden_edges || steps > most_steps || graph.writes.get(&place).is_none_or(|writes| writes.len() == 1)
            {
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
        let mut starts = FxHashMap::<Block, usize>::default();
        let mut edges = Vec::new();
        let mut exits = SmallVec::new();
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
                    // An op of another dialect may do anything with the registers that it or its regions
                    // name, and with the carry flag.
                    op.walk(ir, &mut |inner| {
                        self.pinned.extend(inner.operands(ir).iter().map(|&value| Some(value)));
                        Walk::Enter
                    });
                    if op.name(ir).dialect() != "ptx" {
                        self.pinned.push(None);
                    }
                }
            }
            edges.extend(block.successors(ir).iter().map(|&successor| (stretch, successor)));
        }
        for (from, to) in edges {
            self.stretches[starts[&to]].predecessors.push(from);
        }
        exits
    }

    fn add_instruction(&mut self, ir: &Ir, instruction: Instruction, stretch: usize) {
        let node = self.nodes.len();
        let is_guarded = instruction.guard(ir).is_some();
        let is_known = instruction.opcode.is_known();
        self.has_unknown_instruction |= !is_known;
        for &argument in instruction.arguments(ir).iter().filter(|&&argument| !Term::is_value(argument)) {
            term::walk(argument, &mut |term| self.has_named_label |= matches!(term, Term::Name(_) | Term::Local(..)));
        }
        let mut reads = SmallVec::new();
        let mut access = |place: Place, access: Access| {
            reads.extend((access != Access::Write).then_some(place));
            if access != Access::Read {
                let write = Write { node, is_full: access == Access::Write && !is_guarded, is_passed: false };
                self.writes.entry(place).or_default().push(write);
            }
            // It might read them later, as an asynchronous instruction does.
            self.pinned.extend((!is_known).then_some(place));
        };
        let effects = instruction.accesses(ir, |value, kind| access(Some(value), kind));
        if effects.reads_carry {
            access(None, Access::Read);
        }
        if effects.writes_carry {
            access(None, if is_known { Access::Write } else { Access::Update });
        }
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
        let mut searches = vec![(self.nodes[reader].stretch, reader)];
        let mut steps = 0;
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
