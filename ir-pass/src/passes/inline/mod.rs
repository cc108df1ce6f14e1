//! `inline`

mod splice;

use ir_core::interfaces::{Call, Callee};
use ir_core::{Diagnostic, Ir, Op, SymbolTables, Traits, Walk};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Canonicalize;
use super::symbols::check_table;
use crate::{CallGraph, OptionInfo, OptionKind, Pass, PassContext, PassInfo, PassManager, PassOutcome, Pipeline};

pub(super) const INFO: PassInfo =
    PassInfo::new("inline", "Replace calls by the bodies of their callees", |options, registry| {
        let pass = Inline::new(registry.parse_passes(options.text("default-pipeline"))?);
        let threshold = options.integer("inlining-threshold").try_into().ok();
        Ok(Box::new(Inline {
            max_iterations: options.integer("max-iterations").max(1).unsigned_abs(),
            threshold,
            ..pass
        }))
    })
    .with_options(&[
        OptionInfo::new(
            "default-pipeline",
            OptionKind::Text,
            "canonicalize",
            "The passes that simplify each function before it is inlined",
        ),
        OptionInfo::new(
            "max-iterations",
            OptionKind::Integer,
            "4",
            "How often a group of functions is simplified and searched for calls",
        ),
        OptionInfo::new(
            "inlining-threshold",
            OptionKind::Integer,
            "-1",
            "The largest size of a callee, in percent of its caller; -1 for any",
        ),
    ]);

/// Inlines calls, callees first, simplifying each function on the way, and erases the private
/// functions that this leaves unused. A recursive call is not unrolled.
pub struct Inline {
    simplifier: PassManager,
    max_iterations: u64,
    threshold: Option<u64>,
}

impl Inline {
    /// The pass with another pipeline than `canonicalize` for simplifying.
    pub fn new(simplifier: Pipeline) -> Self {
        Self { simplifier: PassManager::new(simplifier).with_verifier(false), max_iterations: 4, threshold: None }
    }
}

impl Default for Inline {
    fn default() -> Self {
        Self::new(Pipeline::new().pass(Canonicalize::default()))
    }
}

impl Pass for Inline {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn run(&self, ir: &mut Ir, root: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        check_table(ir, root)?;
        let graph = context.analysis::<CallGraph>(ir, root);
        let (symbols, references, counts, dead, simplified) = Default::default();
        let mut inliner =
            Inliner { pass: self, ir, graph: &graph, symbols, references, counts, dead, simplified, inlined: 0 };
        inliner.record_references(root);
        graph.functions().iter().for_each(|&function| inliner.record_references(function));
        // Functions that call none depend on nothing, so they are simplified all at once.
        let leaves: Vec<Op> = graph.functions().iter().copied().filter(|&function| graph.is_leaf(function)).collect();
        let mut changed = inliner.simplify(&leaves, context)?;
        for group in graph.bottom_up() {
            for _ in 0..self.max_iterations {
                changed |= inliner.simplify(&group, context)?;
                if !inliner.inline_calls(&group) {
                    break;
                }
            }
        }
        let Inliner { dead, inlined, .. } = inliner;
        for function in graph.functions().iter().filter(|function| dead.contains(function)) {
            if function.is_live(ir) {
                ir.erase_op(*function);
            }
        }
        context.count("calls inlined", inlined);
        Ok((changed || inlined > 0 || !dead.is_empty()).into())
    }
}

struct Inliner<'a> {
    pass: &'a Inline,
    ir: &'a mut Ir,
    graph: &'a CallGraph,
    symbols: SymbolTables,
    /// The symbols that each function, or the code outside all functions, refers to.
    references: FxHashMap<Op, Vec<Op>>,
    counts: FxHashMap<Op, usize>,
    dead: FxHashSet<Op>,
    /// The functions that have not changed since they were simplified.
    simplified: FxHashSet<Op>,
    inlined: u64,
}

/// A call to look at, with the place in the history of the inlining that brought it there.
type Site = (Op, Option<usize>);

/// Visits the ops of `holder`, but not those of the functions inside it.
fn walk_own(ir: &Ir, holder: Op, mut visit: impl FnMut(Op)) {
    holder.walk(ir, &mut |op| {
        if op != holder && !op.regions(ir).is_empty() && crate::call_graph::body_of(ir, op).is_some() {
            return Walk::Skip;
        }
        visit(op);
        Walk::Enter
    });
}

impl Inliner<'_> {
    fn forget_references(&mut self, holder: Op) {
        for target in self.references.remove(&holder).unwrap_or_default() {
            self.counts.entry(target).and_modify(|count| *count -= 1);
        }
    }

    fn record_references(&mut self, holder: Op) {
        self.forget_references(holder);
        let (ir, mut targets) = (&*self.ir, Vec::new());
        walk_own(ir, holder, |op| {
            op.for_each_symbol_ref(ir, &mut |reference| targets.extend(self.symbols.resolve(ir, op, reference)))
        });
        targets.iter().for_each(|&target| *self.counts.entry(target).or_default() += 1);
        self.references.insert(holder, targets);
    }

    fn bury_if_unused(&mut self, function: Op) {
        let is_unused = self.counts.get(&function).is_none_or(|&count| count == 0);
        if is_unused && self.graph.is_internal(self.ir, function) && self.dead.insert(function) {
            self.forget_references(function);
        }
    }

    fn simplify(&mut self, functions: &[Op], context: &mut PassContext) -> Result<bool, Diagnostic> {
        let is_due = |function: &Op| {
            function.is_live(self.ir)
                && function.has(self.ir, Traits::ISOLATED)
                && !self.dead.contains(function)
                && self.simplified.insert(*function)
        };
        let due: Vec<Op> = functions.iter().copied().filter(is_due).collect();
        let outcome = self.pass.simplifier.run_on(self.ir, &due, context)?;
        due.into_iter().for_each(|function| self.record_references(function));
        Ok(outcome == PassOutcome::Changed)
    }

    fn callee_of(&mut self, call: Op) -> Option<Op> {
        let Callee::Symbol(reference) = call.interface::<dyn Call>(self.ir)?.callee(self.ir, call) else { return None };
        self.symbols.resolve(self.ir, call, reference).filter(|callee| self.references.contains_key(callee))
    }

    /// Tells whether it inlined any.
    fn inline_calls(&mut self, group: &[Op]) -> bool {
        let before = self.inlined;
        for &caller in group {
            if caller.is_live(self.ir) {
                self.bury_if_unused(caller);
                if !self.dead.contains(&caller) {
                    self.inline_into(caller);
                }
            }
        }
        self.inlined > before
    }

    fn inline_into(&mut self, caller: Op) {
        let mut sites: std::collections::VecDeque<Site> = Default::default();
        walk_own(self.ir, caller, |op| sites.extend(op.interface::<dyn Call>(self.ir).map(|_| (op, None))));
        let caller_size = self.pass.threshold.map(|_| caller.descendants(self.ir).len() as u64);
        // Each entry is an inlined callee, and the entry whose inlining brought the call.
        let mut history: Vec<(Op, Option<usize>)> = Vec::new();
        while let Some((call, origin)) = sites.pop_front() {
            let Some(callee) = self.callee_of(call) else { continue };
            let mut earlier = std::iter::successors(origin, |&entry| history[entry].1).map(|entry| history[entry].0);
            let is_recursive = callee == caller
                || earlier.any(|inlined| inlined == callee)
                || self.calls_any(callee, [callee, caller]);
            let is_too_large = self.pass.threshold.zip(caller_size).is_some_and(|(percent, size)| {
                percent == 0 || callee.descendants(self.ir).len() as u64 * 100 / size.max(1) > percent
            });
            if let Some(calls) =
                (!is_recursive && !is_too_large).then(|| splice::inline_call(self.ir, call, callee)).flatten()
            {
                sites.extend(calls.into_iter().map(|call| (call, Some(history.len()))));
                history.push((callee, origin));
            }
        }
        if !history.is_empty() {
            self.inlined += history.len() as u64;
            self.simplified.remove(&caller);
            self.record_references(caller);
            history.into_iter().for_each(|(callee, _)| self.bury_if_unused(callee));
        }
    }

    fn calls_any(&self, function: Op, targets: [Op; 2]) -> bool {
        self.references
            .get(&function)
            .is_some_and(|referenced| referenced.iter().any(|target| targets.contains(target)))
    }
}
