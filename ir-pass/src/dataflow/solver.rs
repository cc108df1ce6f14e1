//! The worklist behind [`solve`](super::solve). An op is visited when its block comes alive, and again
//! whenever a fact that it reads gets weaker.

use std::collections::VecDeque;

use ir_core::interfaces::{Branch, Call, Callable, FlowTarget, RegionExit, RegionFlow, flow_operands};
use ir_core::internal::SideTable;
use ir_core::{Attr, Block, Ir, Op, Traits, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Solution, SparseAnalysis, Transferred};
use crate::CallGraph;

/// What is known about a function that is called.
struct Returns<F> {
    /// The join of what its live returns give: empty before the first, and `None` where anything may come.
    facts: Vec<Option<F>>,
    calls: Vec<Op>,
}

pub(super) struct Solver<'a, A: SparseAnalysis> {
    ir: &'a mut Ir,
    root: Op,
    analysis: &'a A,
    graph: CallGraph,
    solution: Solution<A::Fact>,
    queue: VecDeque<Op>,
    is_queued: SideTable<Op, bool>,
    /// Ops that read the fact of a value that is not their operand.
    followers: FxHashMap<Value, Vec<Op>>,
    returns: FxHashMap<Op, Returns<A::Fact>>,
    known_calls: FxHashSet<Op>,
    /// Ops of graph regions that lacked a fact. In a cycle it never comes.
    stalled: Vec<Op>,
}

impl<'a, A: SparseAnalysis> Solver<'a, A> {
    pub fn new(ir: &'a mut Ir, root: Op, analysis: &'a A) -> Self {
        let solution = Solution { facts: FxHashMap::default(), live: FxHashSet::default() };
        Self {
            graph: CallGraph::new(ir, root),
            ir,
            root,
            analysis,
            solution,
            queue: VecDeque::new(),
            is_queued: SideTable::default(),
            followers: FxHashMap::default(),
            returns: FxHashMap::default(),
            known_calls: FxHashSet::default(),
            stalled: Vec::new(),
        }
    }

    pub fn run(mut self) -> Solution<A::Fact> {
        self.enter_blindly(self.root);
        loop {
            while let Some(op) = self.queue.pop_front() {
                self.is_queued.set(op, false);
                if op.block(self.ir).is_some_and(|block| self.solution.is_live(block)) {
                    self.visit(op);
                }
            }
            let Some(op) = self.stalled.pop() else { return self.solution };
            self.give_up_on(
                op.operands(self.ir).iter().copied().filter(|&operand| self.solution.fact(operand).is_none()).collect(),
            );
        }
    }

    fn enqueue(queue: &mut VecDeque<Op>, is_queued: &mut SideTable<Op, bool>, ops: impl Iterator<Item = Op>) {
        queue.extend(ops.filter(|&op| !is_queued.set(op, true)));
    }

    fn wake(&mut self, block: Block) {
        if self.solution.live.insert(block) {
            Self::enqueue(&mut self.queue, &mut self.is_queued, block.ops(self.ir));
        }
    }

    fn join(&mut self, value: Value, fact: &A::Fact) {
        let old = self.solution.fact(value);
        let new = old.map_or_else(|| fact.clone(), |old| self.analysis.join(old, fact));
        if old != Some(&new) {
            self.solution.facts.insert(value, new);
            let followers = self.followers.remove(&value).unwrap_or_default();
            Self::enqueue(&mut self.queue, &mut self.is_queued, value.users(self.ir).chain(followers));
        }
    }

    fn give_up_on(&mut self, values: Values) {
        for value in values {
            self.join(value, &self.analysis.unknown(self.ir, value));
        }
    }

    /// Passes the operands `passed` of `sender` to `receivers`; with none, nothing is known of those.
    fn flow(&mut self, sender: Op, passed: Option<std::ops::Range<usize>>, receivers: Values) {
        let Some(passed) = passed.filter(|passed| passed.len() == receivers.len()) else {
            return self.give_up_on(receivers);
        };
        for (index, receiver) in passed.zip(receivers) {
            if let Some(fact) = self.solution.fact(sender.operand(self.ir, index)).cloned() {
                self.join(receiver, &fact);
            }
        }
    }

    /// Assumes that each region of `op` may run, with any arguments.
    fn enter_blindly(&mut self, op: Op) {
        for entry in op.regions(self.ir).iter().filter_map(|region| region.entry(self.ir)).collect::<Vec<_>>() {
            self.give_up_on(entry.arguments(self.ir).into());
            self.wake(entry);
        }
    }

    fn visit(&mut self, op: Op) {
        if let Some(callable) = op.interface::<dyn Callable>(self.ir) {
            if callable.body(self.ir, op).is_none() || self.graph.has_unknown_callers(self.ir, op) {
                self.enter_blindly(op);
            }
            return self.give_up_on(op.results(self.ir).into());
        }
        if let Some(call) = op.interface::<dyn Call>(self.ir) {
            return self.visit_call(op, call);
        }
        // A value from outside the root is never visited.
        let outer = op
            .operands(self.ir)
            .iter()
            .filter(|&&operand| self.solution.fact(operand).is_none() && !self.is_inside(operand));
        self.give_up_on(outer.copied().collect());
        let facts: Option<Vec<A::Fact>> =
            op.operands(self.ir).iter().map(|&operand| self.solution.fact(operand).cloned()).collect();
        let Some(facts) = facts else {
            self.stalled.extend(op.parent_region(self.ir).is_some_and(|region| region.is_graph(self.ir)).then_some(op));
            return;
        };
        let constants: Vec<Option<Attr>> = facts.iter().map(|fact| self.analysis.constant(fact)).collect();
        if let Some(flow) = op.interface::<dyn RegionFlow>(self.ir) {
            for to in flow.entry_targets(self.ir, op, &constants) {
                self.follow(op, flow, op, Some(flow.entry_operands(self.ir, op, to)), to);
            }
        } else if !op.regions(self.ir).is_empty() {
            self.enter_blindly(op);
            self.give_up_on(op.results(self.ir).into());
        } else if !op.results(self.ir).is_empty() {
            self.transfer(op, &facts);
        }
        if !op.successors(self.ir).is_empty() {
            self.visit_branch(op, &constants);
        }
        // A branch that we do not understand might leave its region too.
        let stays_inside = !op.successors(self.ir).is_empty() && op.interface::<dyn Branch>(self.ir).is_some();
        if op.next(self.ir).is_none() && op.might_have(self.ir, Traits::TERMINATOR) && !stays_inside {
            self.visit_exit(op, &facts, &constants);
        }
    }

    fn is_inside(&self, value: Value) -> bool {
        self.root.has(self.ir, Traits::ISOLATED)
            || value
                .block(self.ir)
                .and_then(|block| block.parent(self.ir))
                .is_some_and(|holder| self.root.contains(self.ir, holder))
    }

    fn transfer(&mut self, op: Op, operands: &[A::Fact]) {
        for (index, found) in self.analysis.transfer(self.ir, op, operands).into_iter().enumerate() {
            let fact = match found {
                Transferred::Fact(fact) => Some(fact),
                Transferred::SameAs(other) => {
                    self.followers.entry(other).or_default().push(op);
                    self.solution.fact(other).cloned()
                }
            };
            if let Some(fact) = fact {
                self.join(op.result(self.ir, index), &fact);
            }
        }
    }

    fn visit_branch(&mut self, op: Op, constants: &[Option<Attr>]) {
        let branch = op.interface::<dyn Branch>(self.ir);
        let taken = branch.and_then(|branch| branch.taken_successor(self.ir, op, constants));
        let ranges = branch.map(|branch| branch.operand_ranges(self.ir, op)).unwrap_or_default();
        for (index, successor) in op.successors(self.ir).to_vec().into_iter().enumerate() {
            if taken.is_none_or(|taken| taken == successor) {
                self.flow(op, ranges.get(index).cloned(), successor.arguments(self.ir).into());
                self.wake(successor);
            }
        }
    }

    /// Control goes from `sender` to `to`, within `holder`.
    fn follow(
        &mut self,
        holder: Op,
        flow: &dyn RegionFlow,
        sender: Op,
        passed: Option<std::ops::Range<usize>>,
        to: FlowTarget,
    ) {
        let inputs = flow.inputs(self.ir, holder, to);
        let (all, entry) = match to {
            FlowTarget::Region(region) => (region.arguments(self.ir), region.entry(self.ir)),
            FlowTarget::Parent => (holder.results(self.ir), None),
        };
        if all.len() != inputs.len() {
            let is_input: FxHashSet<Value> = inputs.iter().copied().collect();
            self.give_up_on(all.iter().copied().filter(|value| !is_input.contains(value)).collect());
        }
        self.flow(sender, passed, inputs);
        if let Some(entry) = entry {
            self.wake(entry);
        }
    }

    fn visit_exit(&mut self, exit: Op, facts: &[A::Fact], constants: &[Option<Attr>]) {
        let Some(holder) = exit.parent(self.ir) else { return };
        if let Some(flow) = holder.interface::<dyn RegionFlow>(self.ir).filter(|_| holder != self.root) {
            let narrowed = exit
                .interface::<dyn RegionExit>(self.ir)
                .and_then(|interface| interface.targets(self.ir, exit, constants));
            for to in narrowed.unwrap_or_else(|| flow.targets(self.ir, holder, exit.parent_region(self.ir))) {
                self.follow(holder, flow, exit, flow_operands(self.ir, exit, to), to);
            }
            // An op such as a parallel loop makes its results in a way that no edge describes.
            if flow.inputs(self.ir, holder, FlowTarget::Parent).len() != holder.results(self.ir).len()
                || !exit.has(self.ir, Traits::RETURN_LIKE) && exit.interface::<dyn RegionExit>(self.ir).is_none()
            {
                self.give_up_on(holder.results(self.ir).into());
            }
        } else if holder.interface::<dyn Callable>(self.ir).is_some() {
            self.visit_return(holder, exit.has(self.ir, Traits::RETURN_LIKE).then_some(facts));
        }
    }

    fn returns_of(&mut self, function: Op) -> &mut Returns<A::Fact> {
        self.returns.entry(function).or_insert_with(|| Returns { facts: Vec::new(), calls: Vec::new() })
    }

    /// `facts` is `None` for a terminator that may return anything.
    fn visit_return(&mut self, function: Op, facts: Option<&[A::Fact]>) {
        let analysis = self.analysis;
        let count = function
            .interface::<dyn Callable>(self.ir)
            .and_then(|callable| callable.signature(self.ir, function).as_function())
            .map_or(0, |halves| halves.1.len());
        let returns = self.returns_of(function);
        let new = |index: usize| Some(facts?.get(index)?.clone());
        let join = |index: usize| match returns.facts.get(index) {
            None => new(index),
            Some(old) => Some(analysis.join(old.as_ref()?, &new(index)?)),
        };
        let joined: Vec<Option<A::Fact>> = (0..count).map(join).collect();
        if joined != returns.facts {
            returns.facts = joined;
            let calls = returns.calls.clone();
            Self::enqueue(&mut self.queue, &mut self.is_queued, calls.into_iter());
        }
    }

    fn visit_call(&mut self, op: Op, call: &dyn Call) {
        let callee = self.graph.callee(op);
        let entry =
            callee.and_then(|callee| callee.interface::<dyn Callable>(self.ir)?.body(self.ir, callee)?.entry(self.ir));
        let (Some(callee), Some(entry)) = (callee, entry) else { return self.give_up_on(op.results(self.ir).into()) };
        self.flow(op, Some(call.arguments(self.ir, op)), entry.arguments(self.ir).into());
        self.wake(entry);
        if self.known_calls.insert(op) {
            self.returns_of(callee).calls.push(op);
        }
        for (fact, result) in self.returns_of(callee).facts.clone().into_iter().zip(op.results(self.ir).to_vec()) {
            self.join(result, &fact.unwrap_or_else(|| self.analysis.unknown(self.ir, result)));
        }
    }
}
