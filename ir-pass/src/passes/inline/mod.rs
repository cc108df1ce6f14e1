//! `inline`

mod callee;
mod sites;
mod splice;

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use callee::Callee;
use ir_core::interfaces::{self, Call};
use ir_core::{Diagnostic, Ir, Op, SymbolTables, Traits, Walk};
use rustc_hash::{FxHashMap, FxHashSet};
use sites::{Site, find_sites};

use super::Canonicalize;
use super::symbols::has_table;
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

/// A function with one caller passes all that is inlined into it on to that caller. So that a long chain of them is not
/// copied once per link, a callee of more ops than this waits until the end of the chain is reached.
const MOST_OPS_PASSED_ON: u64 = 32;

/// In a larger group of functions that call each other, each would get a copy of all the others. So a member is
/// inlined only if it has just one caller.
const MOST_MUTUALLY_INLINED: usize = 8;

/// Inlines calls, callees first, simplifying each function on the way, and erases the private
/// functions that this leaves unused. A recursive call is not unrolled.
///
/// `%r = call @f(%x)` becomes a copy of the body of `@f`, with `%x` for its argument and what it returns for `%r`. The
/// call stays if an op of the body is unknown or needs another parent, or if stack memory would move into a loop.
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
        if !has_table(ir, root)? {
            return Ok(PassOutcome::Unchanged);
        }
        let graph = context.analysis::<CallGraph>(ir, root);
        let groups = graph.bottom_up();
        let mut inliner = Inliner {
            pass: self,
            ir,
            graph: &graph,
            symbols: SymbolTables::default(),
            references: FxHashMap::default(),
            counts: FxHashMap::default(),
            callees: FxHashMap::default(),
            dead: FxHashSet::default(),
            simplified: FxHashSet::default(),
            in_large_groups: groups
                .iter()
                .filter(|group| group.len() > MOST_MUTUALLY_INLINED)
                .flatten()
                .copied()
                .collect(),
            waiting: Some(Vec::new()),
            inlined: 0,
        };
        inliner.record_references(root);
        for &function in graph.functions() {
            inliner.record_references(function);
        }
        // Functions that call none depend on nothing, so they are simplified all at once.
        let leaves: Vec<Op> = graph.functions().iter().copied().filter(|&function| graph.is_leaf(function)).collect();
        let mut changed = inliner.simplify(&leaves, context)?;
        for group in &groups {
            changed |= inliner.work_on(group, context)?;
        }
        // Some functions with a waiting call were not inlined after all. Callers go first, so each body is copied once.
        let waiting: FxHashSet<Op> = inliner.waiting.take().into_iter().flatten().collect();
        for group in groups.iter().rev().filter(|group| group.iter().any(|member| waiting.contains(member))) {
            changed |= inliner.work_on(&group.iter().rev().copied().collect::<Vec<_>>(), context)?;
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
    callees: FxHashMap<Op, Callee>,
    dead: FxHashSet<Op>,
    /// The functions that have not changed since they were simplified.
    simplified: FxHashSet<Op>,
    /// The members of the groups that have more than [`MOST_MUTUALLY_INLINED`].
    in_large_groups: FxHashSet<Op>,
    /// The functions with a call that [waits](MOST_OPS_PASSED_ON); `None` once calls wait no longer.
    waiting: Option<Vec<Op>>,
    inlined: u64,
}

/// The calls that were inlined into one function.
#[derive(Default)]
struct History {
    /// Each callee, and the entry whose inlining brought the call.
    entries: Vec<(Op, Option<usize>)>,
    callees: FxHashSet<Op>,
}

impl History {
    /// Whether a call that `origin` brought came, at any remove, from the body of `callee`.
    fn came_from(&self, origin: Option<usize>, callee: Op) -> bool {
        let mut earlier = std::iter::successors(origin, |&entry| self.entries[entry].1);
        self.callees.contains(&callee) && earlier.any(|entry| self.entries[entry].0 == callee)
    }

    fn add(&mut self, callee: Op, origin: Option<usize>) -> usize {
        self.callees.insert(callee);
        self.entries.push((callee, origin));
        self.entries.len() - 1
    }
}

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
    /// Tells whether simplifying changed anything.
    fn work_on(&mut self, group: &[Op], context: &mut PassContext) -> Result<bool, Diagnostic> {
        let mut changed = false;
        for _ in 0..self.pass.max_iterations {
            changed |= self.simplify(group, context)?;
            if !self.inline_calls(group) {
                break;
            }
        }
        Ok(changed)
    }

    fn forget_references(&mut self, holder: Op) {
        self.callees.remove(&holder);
        for target in self.references.remove(&holder).unwrap_or_default() {
            self.counts.entry(target).and_modify(|count| *count -= 1);
        }
    }

    fn record_references(&mut self, holder: Op) {
        self.forget_references(holder);
        let ir = &*self.ir;
        let mut targets = Vec::new();
        walk_own(ir, holder, |op| {
            op.for_each_symbol_ref(ir, &mut |reference| targets.extend(self.symbols.resolve(ir, op, reference)))
        });
        for &target in &targets {
            *self.counts.entry(target).or_default() += 1;
        }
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
        for function in due {
            self.record_references(function);
        }
        Ok(outcome == PassOutcome::Changed)
    }

    /// The function that `call` names, which is then among the `callees`.
    fn callee_of(&mut self, call: Op) -> Option<Op> {
        let interfaces::Callee::Symbol(reference) = call.interface::<dyn Call>(self.ir)?.callee(self.ir, call) else {
            return None;
        };
        let function = self.symbols.resolve(self.ir, call, reference)?;
        if let Entry::Vacant(entry) = self.callees.entry(function) {
            entry.insert(Callee::of(self.ir, function, self.references.get(&function)?)?);
        }
        Some(function)
    }

    fn has_one_user(&self, function: Op) -> bool {
        self.counts.get(&function) == Some(&1) && self.graph.is_internal(self.ir, function)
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
        let mut found = Vec::new();
        let frees_stack = caller.has(self.ir, Traits::ALLOCATION_SCOPE);
        for region in caller.regions(self.ir) {
            find_sites(self.ir, &region.blocks(self.ir).collect::<Vec<_>>(), !frees_stack, &mut found);
        }
        let caller_size = self.pass.threshold.map_or(0, |_| caller.descendants(self.ir).len() as u64);
        let mut history = History::default();
        let mut sites: VecDeque<(Site, Option<usize>)> = found.into_iter().map(|site| (site, None)).collect();
        // A body of several blocks cuts the call's block and moves all that follows, so those go last, from the end.
        let mut cutting = Vec::new();
        loop {
            let is_time_to_cut = sites.is_empty();
            let Some((site, origin)) = sites.pop_front().or_else(|| cutting.pop()) else { break };
            let Some(function) = self.callee_of(site.call) else { continue };
            if !self.callees[&function].is_straight && !is_time_to_cut {
                cutting.push((site, origin));
            } else if !history.came_from(origin, function)
                && self.is_worth_inlining(function, caller, caller_size)
                && let Some(callee) = self.callees.get_mut(&function)
                && callee.may_replace(self.ir, site)
                && let Some(brought) = splice::inline_call(self.ir, site, callee)
            {
                let entry = history.add(function, origin);
                sites.extend(brought.into_iter().map(|site| (site, Some(entry))));
            }
        }
        if !history.entries.is_empty() {
            self.inlined += history.entries.len() as u64;
            self.simplified.remove(&caller);
            self.record_references(caller);
            for (callee, _) in history.entries {
                self.bury_if_unused(callee);
            }
        }
    }

    fn is_worth_inlining(&mut self, function: Op, caller: Op, caller_size: u64) -> bool {
        let callee = &self.callees[&function];
        let is_recursive = function == caller || callee.targets.contains(&function) || callee.targets.contains(&caller);
        if is_recursive || self.in_large_groups.contains(&function) && !self.has_one_user(function) {
            return false;
        }
        if let Some(percent) = self.pass.threshold {
            return percent > 0 && callee.size * 100 / caller_size.max(1) <= percent;
        }
        let is_passed_on = callee.size > MOST_OPS_PASSED_ON && self.has_one_user(function) && self.has_one_user(caller);
        if is_passed_on && let Some(waiting) = &mut self.waiting {
            waiting.push(caller);
            return false;
        }
        true
    }
}
