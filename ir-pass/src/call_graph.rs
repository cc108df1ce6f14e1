//! Who calls whom.

use ir_core::interfaces::{Call, Callable, Callee};
use ir_core::internal::methods::*;
use ir_core::{Ir, Name, Op, SymbolTables, Traits, Visibility, Walk};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Analysis;
use crate::components::components;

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
    /// The names that are mentioned where we cannot tell which table they are looked up in.
    unscoped: FxHashSet<Name>,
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
        let mut graph = Self {
            root,
            edges: vec![Vec::new(); functions.len()],
            functions,
            numbers,
            callees: FxHashMap::default(),
            escaped: FxHashSet::default(),
            unscoped: FxHashSet::default(),
        };
        if !graph.functions.is_empty() {
            graph.scan(ir, root, None, &mut SymbolTables::default());
        }
        graph
    }

    fn scan(&mut self, ir: &Ir, op: Op, mut caller: Option<usize>, tables: &mut SymbolTables) {
        op.for_each_unscoped_symbol(ir, &mut |name| _ = self.unscoped.insert(name));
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
                if let Some(caller) = caller {
                    self.edges[caller].push(number);
                }
            } else {
                self.escaped.insert(function);
            }
        });
        if !op.regions(ir).is_empty() {
            caller = self.numbers.get(&op).copied().or(caller);
            for inner in op.children(ir) {
                self.scan(ir, inner, caller, tables);
            }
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

    /// Whether every reference to `function` must be inside the root, and be known as one.
    pub fn is_internal(&self, ir: &Ir, function: Op) -> bool {
        let is_table_inside = function.symbol_table(ir).is_some_and(|table| self.root.contains(ir, table));
        function.has(ir, Traits::SYMBOL)
            && is_table_inside
            && function.symbol_name(ir).is_some_and(|name| !self.unscoped.contains(&name))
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

    /// The groups of functions that call each other, callees before their callers.
    pub fn bottom_up(&self) -> Vec<Vec<Op>> {
        let functions_of = |group: Vec<usize>| group.into_iter().map(|member| self.functions[member]).collect();
        components(&self.edges).into_iter().map(functions_of).collect()
    }
}
