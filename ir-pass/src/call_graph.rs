//! Who calls whom.

use ir_core::interfaces::{Call, Callable, Callee};
use ir_core::{Ir, Op, SymbolTables, Traits, Visibility, Walk};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Analysis;

/// The functions with a body inside one op, and the calls to them by name.
#[derive(Debug)]
pub struct CallGraph {
    root: Op,
    functions: Vec<Op>,
    numbers: FxHashMap<Op, usize>,
    /// For each function, the numbers of those that it calls.
    edges: Vec<Vec<usize>>,
    callees: FxHashMap<Op, Op>,
    /// The functions that something other than a call refers to.
    escaped: FxHashSet<Op>,
}

impl Analysis for CallGraph {
    fn compute(ir: &Ir, op: Op) -> Self {
        Self::new(ir, op)
    }
}

pub(crate) fn body_of(ir: &Ir, function: Op) -> Option<ir_core::Region> {
    function.interface::<dyn Callable>(ir)?.body(ir, function)
}

impl CallGraph {
    /// The graph of what is inside `root`.
    pub fn new(ir: &Ir, root: Op) -> Self {
        let mut functions = Vec::new();
        root.walk(ir, &mut |op| {
            functions.extend((op != root && !op.regions(ir).is_empty() && body_of(ir, op).is_some()).then_some(op));
            Walk::Enter
        });
        let numbers = functions.iter().enumerate().map(|(number, &function)| (function, number)).collect();
        let (edges, callees, escaped) = (vec![Vec::new(); functions.len()], FxHashMap::default(), FxHashSet::default());
        let mut graph = Self { root, functions, numbers, edges, callees, escaped };
        if !graph.functions.is_empty() {
            graph.scan(ir, root, None, &mut SymbolTables::default());
        }
        graph
    }

    fn scan(&mut self, ir: &Ir, op: Op, mut caller: Option<usize>, tables: &mut SymbolTables) {
        let mut called = op.interface::<dyn Call>(ir).map(|call| call.callee(ir, op));
        op.for_each_symbol_ref(ir, &mut |reference| {
            let is_call = called.take_if(|callee| *callee == Callee::Symbol(reference)).is_some();
            let Some((&function, &number)) =
                tables.resolve(ir, op, reference).and_then(|target| self.numbers.get_key_value(&target))
            else {
                return;
            };
            if is_call {
                self.callees.insert(op, function);
                caller.into_iter().for_each(|caller| self.edges[caller].push(number));
            } else {
                self.escaped.insert(function);
            }
        });
        if !op.regions(ir).is_empty() {
            caller = self.numbers.get(&op).copied().or(caller);
            op.children(ir).for_each(|inner| self.scan(ir, inner, caller, tables));
        }
    }

    /// The functions, in the order of the text.
    pub fn functions(&self) -> &[Op] {
        &self.functions
    }

    /// The function that `call` names, if it is one of [`functions`](Self::functions).
    pub fn callee(&self, call: Op) -> Option<Op> {
        self.callees.get(&call).copied()
    }

    /// Whether `function` calls none of them.
    pub fn is_leaf(&self, function: Op) -> bool {
        self.numbers.get(&function).is_none_or(|&number| self.edges[number].is_empty())
    }

    /// Whether every reference to `function` must be inside the root.
    pub fn is_internal(&self, ir: &Ir, function: Op) -> bool {
        let is_table_inside = function.symbol_table(ir).is_some_and(|table| self.root.contains(ir, table));
        function.has(ir, Traits::SYMBOL)
            && is_table_inside
            && match function.visibility(ir) {
                Visibility::Public => false,
                Visibility::Private => true,
                Visibility::Nested => self.root.block(ir).is_none(),
            }
    }

    /// Whether `function` may be called in ways that the graph does not show.
    pub fn has_unknown_callers(&self, ir: &Ir, function: Op) -> bool {
        !self.is_internal(ir, function) || self.escaped.contains(&function)
    }

    /// The groups of functions that call each other, callees before their callers (Tarjan's method).
    pub fn bottom_up(&self) -> Vec<Vec<Op>> {
        const UNSEEN: usize = 0;
        const DONE: usize = usize::MAX;
        let mut order = vec![UNSEEN; self.functions.len()];
        let (mut groups, mut open, mut clock) = (Vec::new(), Vec::new(), UNSEEN);
        // Each frame is a function, how many of its edges are taken, and the oldest open function that it reaches.
        let mut frames: Vec<(usize, usize, usize)> = Vec::new();
        for start in 0..self.functions.len() {
            let mut next = Some(start).filter(|&start| order[start] == UNSEEN);
            loop {
                if let Some(new) = next.take() {
                    clock += 1;
                    order[new] = clock;
                    open.push(new);
                    frames.push((new, 0, clock));
                }
                let Some((function, taken, oldest)) = frames.last_mut() else { break };
                if let Some(&callee) = self.edges[*function].get(*taken) {
                    *taken += 1;
                    if order[callee] == UNSEEN {
                        next = Some(callee)
                    } else {
                        *oldest = order[callee].min(*oldest)
                    }
                    continue;
                }
                let (function, oldest) = (*function, *oldest);
                frames.pop();
                frames.last_mut().into_iter().for_each(|caller| caller.2 = caller.2.min(oldest));
                if oldest == order[function] {
                    let first = open.iter().rposition(|&member| member == function).unwrap_or(0);
                    groups.push(
                        open.drain(first..)
                            .rev()
                            .inspect(|&member| order[member] = DONE)
                            .map(|member| self.functions[member])
                            .collect(),
                    );
                }
            }
        }
        groups
    }
}
