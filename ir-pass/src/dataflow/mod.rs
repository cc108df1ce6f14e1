//! Sparse dataflow. [`solve`] goes forward, and finds facts about values together with which code can run.
//! [`solve_backward`] finds what the uses of values ask of them.
//!
//! The forward solver is optimistic. A value has no fact until something reaches it, and a block is dead until
//! a live branch may take it. Facts flow along branches, through regions and into and out of calls.

mod backward;
mod solver;

pub use backward::{BackwardAnalysis, BackwardSolution, solve_backward};
use ir_core::{Attr, Block, Ir, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// A kind of fact about values. Facts must form a lattice of small height, or solving will not end.
pub trait SparseAnalysis {
    /// What is known about one value.
    type Fact: Clone + PartialEq;

    /// The fact that holds of any value, such as an argument of a public function.
    fn unknown(&self, ir: &Ir, value: Value) -> Self::Fact;

    /// The strongest fact that follows from each of two.
    fn join(&self, left: &Self::Fact, right: &Self::Fact) -> Self::Fact;

    /// What holds of each result of `op`, which has no regions and is no call. It must leave the IR as it was.
    fn transfer(&self, ir: &mut Ir, op: Op, operands: &[Self::Fact]) -> Vec<Transferred<Self::Fact>>;

    /// The constant that a fact pins a value to. Branches on it then go one way only.
    fn constant(&self, _fact: &Self::Fact) -> Option<Attr> {
        None
    }
}

/// What is known about one result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Transferred<F> {
    /// This fact.
    Fact(F),
    /// Whatever is known of this other value.
    SameAs(Value),
}

/// What [`solve`] found.
#[derive(Clone, Debug)]
pub struct Solution<F> {
    facts: FxHashMap<Value, F>,
    live: FxHashSet<Block>,
}

impl<F> Solution<F> {
    /// What holds of `value`; `None` if it is never computed.
    pub fn fact(&self, value: Value) -> Option<&F> {
        self.facts.get(&value)
    }

    /// Whether `block` may run.
    pub fn is_live(&self, block: Block) -> bool {
        self.live.contains(&block)
    }
}

/// Finds the facts of all values inside `root`.
pub fn solve<A: SparseAnalysis>(ir: &mut Ir, root: Op, analysis: &A) -> Solution<A::Fact> {
    solver::Solver::new(ir, root, analysis).run()
}
