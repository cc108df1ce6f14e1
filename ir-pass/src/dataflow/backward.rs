//! Sparse backward dataflow: what the uses of each value ask of it.
//!
//! One walk finds where values are only passed on: along branches, through regions, and into and out of calls. Facts
//! then flow against those edges, and from the results of plain ops to their operands. All code counts as live.

use std::collections::VecDeque;
use std::ops::Range;

use ir_core::interfaces::{Branch, Call, Callable, FlowTarget, RegionFlow, flow_operands};
use ir_core::internal::SideTable;
use ir_core::{Ir, Op, Traits, Value};
use rustc_hash::FxHashMap;

use crate::CallGraph;

/// A kind of fact that flows from the uses of a value to its definition. A value has no fact until a use asks for
/// one. Facts must form a lattice of small height, or solving will not end.
///
/// ```
/// use ir_core::{Context, Ir, Op, Value};
/// use ir_pass::dataflow::{BackwardAnalysis, solve_backward};
///
/// /// A value has a fact if the program's behaviour may depend on it.
/// struct Liveness;
///
/// impl BackwardAnalysis for Liveness {
///     type Fact = ();
///
///     fn unknown(&self, _: &Ir, _: Value) {}
///
///     fn join(&self, _: &(), _: &()) {}
///
///     fn transfer(&self, ir: &Ir, op: Op, results: &[Option<()>]) -> Vec<Option<()>> {
///         let is_needed = !op.has_no_effects(ir) || results.iter().any(Option::is_some);
///         vec![is_needed.then_some(()); op.operands(ir).len()]
///     }
/// }
///
/// # let mut ir = Ir::new(&Context::new());
/// # let cast = ir_core::builtin::UnrealizedCast::at(ir_core::Location::UNKNOWN).result(ir_core::Type::I32);
/// # let unused = ir_core::Rewriter::at_end(&mut ir).value(cast);
/// let live = solve_backward(&ir, ir.root(), &Liveness);
/// assert_eq!(live.fact(unused), None);
/// ```
pub trait BackwardAnalysis {
    /// What is asked of one value.
    type Fact: Clone + PartialEq;

    /// The fact that covers any use. A value gets it if it steers control, is returned to unknown callers, or is used
    /// by an op that is unregistered or whose regions run in an unknown way.
    fn unknown(&self, ir: &Ir, value: Value) -> Self::Fact;

    /// The least fact that covers each of two.
    fn join(&self, left: &Self::Fact, right: &Self::Fact) -> Self::Fact;

    /// What `op` asks of each operand, given what is asked of each result. It is registered, has no regions, and is
    /// neither a call nor a terminator.
    fn transfer(&self, ir: &Ir, op: Op, results: &[Option<Self::Fact>]) -> Vec<Option<Self::Fact>>;
}

/// What [`solve_backward`] found.
#[derive(Clone, Debug)]
pub struct BackwardSolution<F> {
    facts: FxHashMap<Node, F>,
}

impl<F> BackwardSolution<F> {
    /// What is asked of `value`; `None` if nothing is.
    pub fn fact(&self, value: Value) -> Option<&F> {
        self.facts.get(&Node::Value(value))
    }
}

/// Finds what the ops inside `root` ask of each value.
///
/// # Panics
/// If [`transfer`](BackwardAnalysis::transfer) does not give one entry per operand.
pub fn solve_backward<A: BackwardAnalysis>(ir: &Ir, root: Op, analysis: &A) -> BackwardSolution<A::Fact> {
    let mut edges =
        Edges { ir, root, calls: CallGraph::new(ir, root), senders: FxHashMap::default(), opaque_uses: Vec::new() };
    let mut solver = Solver {
        ir,
        analysis,
        facts: FxHashMap::default(),
        changed: Vec::new(),
        is_plain: SideTable::default(),
        queue: VecDeque::new(),
        is_queued: SideTable::default(),
    };
    for op in root.descendants(ir).into_iter().rev() {
        if is_plain(ir, op) {
            solver.is_plain.set(op, true);
            solver.enqueue(op);
        } else {
            edges.add_op(op);
        }
    }
    for value in edges.opaque_uses {
        solver.join(Node::Value(value), &analysis.unknown(ir, value));
    }
    solver.run(&edges.senders)
}

fn is_plain(ir: &Ir, op: Op) -> bool {
    op.regions(ir).is_empty()
        && op.successors(ir).is_empty()
        && !op.might_have(ir, Traits::TERMINATOR)
        && op.interface::<dyn Call>(ir).is_none()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Node {
    Value(Value),
    /// One result of a function. It stands between the returns and the calls, so that edges stay linear in number.
    Returned(Op, usize),
}

struct Edges<'a> {
    ir: &'a Ir,
    root: Op,
    calls: CallGraph,
    /// For each node, those that are passed to it.
    senders: FxHashMap<Node, Vec<Node>>,
    /// Values of which anything may be asked.
    opaque_uses: Vec<Value>,
}

/// Where an op passes a range of its operands. With `None`, anything may happen to them.
type Handover = Option<(Range<usize>, Vec<Node>)>;

fn handover(passed: Range<usize>, receivers: &[Value]) -> Handover {
    Some((passed, receivers.iter().map(|&receiver| Node::Value(receiver)).collect()))
}

impl Edges<'_> {
    fn add_op(&mut self, op: Op) {
        let operands = op.operands(self.ir);
        let mut is_passed = vec![false; operands.len()];
        for handover in self.handovers(op) {
            let Some((passed, receivers)) = handover.filter(|(passed, receivers)| passed.len() == receivers.len())
            else {
                is_passed.fill(false);
                break;
            };
            for (index, receiver) in passed.zip(receivers) {
                is_passed[index] = true;
                self.senders.entry(receiver).or_default().push(Node::Value(operands[index]));
            }
        }
        self.opaque_uses.extend(operands.iter().zip(is_passed).filter(|entry| !entry.1).map(|entry| *entry.0));
        if let Some(callee) = self.calls.callee(op) {
            for (index, &result) in op.results(self.ir).iter().enumerate() {
                self.senders.entry(Node::Value(result)).or_default().push(Node::Returned(callee, index));
            }
        }
    }

    fn handovers(&self, op: Op) -> Vec<Handover> {
        let ir = self.ir;
        if let Some(call) = op.interface::<dyn Call>(ir) {
            let body = self.calls.callee(op).and_then(|callee| callee.interface::<dyn Callable>(ir)?.body(ir, callee));
            return vec![body.and_then(|body| handover(call.arguments(ir, op), body.arguments(ir)))];
        }
        if !op.successors(ir).is_empty() {
            let ranges = op.interface::<dyn Branch>(ir).map(|branch| branch.operand_ranges(ir, op)).unwrap_or_default();
            let edges = ranges.into_iter().zip(op.successors(ir));
            return edges.map(|(passed, successor)| handover(passed, successor.arguments(ir))).collect();
        }
        if let Some(flow) = self.flow_of(op) {
            let enter = |to| handover(flow.entry_operands(ir, op, to), &flow.inputs(ir, op, to));
            return flow.targets(ir, op, None).into_iter().map(enter).collect();
        }
        match op.parent(ir) {
            Some(holder) if op.has(ir, Traits::TERMINATOR) && op.regions(ir).is_empty() => self.exits(holder, op),
            _ => Vec::new(),
        }
    }

    /// How the regions of `op` run, if edges account for all its results. Those of a parallel loop they do not.
    fn flow_of(&self, op: Op) -> Option<&'static dyn RegionFlow> {
        let flow = op.interface::<dyn RegionFlow>(self.ir).filter(|_| op != self.root)?;
        (flow.inputs(self.ir, op, FlowTarget::Parent).len() == op.results(self.ir).len()).then_some(flow)
    }

    fn exits(&self, holder: Op, exit: Op) -> Vec<Handover> {
        let ir = self.ir;
        if let Some(flow) = self.flow_of(holder) {
            let leave = |to| handover(flow_operands(ir, exit, to)?, &flow.inputs(ir, holder, to));
            return flow.targets(ir, holder, exit.parent_region(ir)).into_iter().map(leave).collect();
        }
        let is_return = exit.has(ir, Traits::RETURN_LIKE) && holder.interface::<dyn Callable>(ir).is_some();
        if !is_return || self.calls.has_unknown_callers(ir, holder) {
            return Vec::new();
        }
        let all = 0..exit.operands(ir).len();
        vec![Some((all.clone(), all.map(|index| Node::Returned(holder, index)).collect()))]
    }
}

struct Solver<'a, A: BackwardAnalysis> {
    ir: &'a Ir,
    analysis: &'a A,
    facts: FxHashMap<Node, A::Fact>,
    /// The nodes whose new facts have yet to reach their senders.
    changed: Vec<Node>,
    is_plain: SideTable<Op, bool>,
    queue: VecDeque<Op>,
    is_queued: SideTable<Op, bool>,
}

impl<A: BackwardAnalysis> Solver<'_, A> {
    fn run(mut self, senders: &FxHashMap<Node, Vec<Node>>) -> BackwardSolution<A::Fact> {
        loop {
            while let Some(node) = self.changed.pop() {
                let fact = self.facts[&node].clone();
                for &sender in senders.get(&node).into_iter().flatten() {
                    self.join(sender, &fact);
                }
            }
            let Some(op) = self.queue.pop_front() else { return BackwardSolution { facts: self.facts } };
            self.is_queued.set(op, false);
            self.transfer(op);
        }
    }

    fn enqueue(&mut self, op: Op) {
        if self.is_plain.get(op) && !self.is_queued.set(op, true) {
            self.queue.push_back(op);
        }
    }

    fn join(&mut self, node: Node, fact: &A::Fact) {
        let old = self.facts.get(&node);
        let new = old.map_or_else(|| fact.clone(), |old| self.analysis.join(old, fact));
        if old == Some(&new) {
            return;
        }
        self.facts.insert(node, new);
        self.changed.push(node);
        if let Node::Value(value) = node
            && let Some(producer) = value.op(self.ir)
        {
            self.enqueue(producer);
        }
    }

    fn transfer(&mut self, op: Op) {
        let ir = self.ir;
        let results: Vec<_> =
            op.results(ir).iter().map(|&result| self.facts.get(&Node::Value(result)).cloned()).collect();
        let asked = self.analysis.transfer(ir, op, &results);
        assert!(
            asked.len() == op.operands(ir).len(),
            "`transfer` must give one entry per operand of `{}`",
            op.name(ir)
        );
        for (&operand, fact) in op.operands(ir).iter().zip(asked) {
            if let Some(fact) = fact {
                self.join(Node::Value(operand), &fact);
            }
        }
    }
}
