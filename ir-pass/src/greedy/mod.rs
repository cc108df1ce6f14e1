//! Applying folds and patterns until nothing changes.
//!
//! Which rewrite wins often depends on the order in which ops are visited, so the order here is
//! MLIR's: top down, with each changed op, and the ops around it, next.

mod constants;
mod merge;
mod regions;
mod worklist;

use ir_core::internal::methods::*;
use ir_core::{Diagnostic, Folded, InsertPoint, Ir, Location, Op, PatternSet, Rewriter, Severity, Traits};
use worklist::Worklist;

/// The limits and choices of [`rewrite_greedily`]. The default is that of `canonicalize`.
#[derive(Clone, Debug)]
pub struct GreedyOptions {
    max_iterations: Option<u64>,
    max_rewrites: Option<u64>,
    top_down: bool,
    simplify_regions: bool,
    merge_blocks: bool,
    explain: bool,
    disabled: Vec<String>,
    pub(crate) skips_functions: bool,
}

impl Default for GreedyOptions {
    fn default() -> Self {
        Self {
            max_iterations: Some(10),
            max_rewrites: None,
            top_down: true,
            simplify_regions: true,
            merge_blocks: false,
            explain: false,
            disabled: Vec::new(),
            skips_functions: false,
        }
    }
}

impl GreedyOptions {
    /// How often all ops are gone through at most.
    pub fn with_max_iterations(self, max_iterations: Option<u64>) -> Self {
        Self { max_iterations, ..self }
    }

    /// How many patterns fire at most in one iteration. Without this, the limit is far beyond what
    /// patterns that converge need, and grows with the number of ops.
    pub fn with_max_rewrites(self, max_rewrites: Option<u64>) -> Self {
        Self { max_rewrites, ..self }
    }

    /// Whether ops are first visited in their order, or else last first.
    pub fn with_top_down(self, top_down: bool) -> Self {
        Self { top_down, ..self }
    }

    /// Whether unreachable blocks, and block arguments that only feed each other, are removed.
    pub fn with_region_simplification(self, simplify_regions: bool) -> Self {
        Self { simplify_regions, ..self }
    }

    /// Whether simplifying regions also merges blocks that are alike, and removes the block arguments that always
    /// get the same value.
    pub fn with_block_merging(self, merge_blocks: bool) -> Self {
        Self { merge_blocks, ..self }
    }

    /// Whether each rewrite is recorded in [`GreedyOutcome::remarks`].
    pub fn with_explanations(self, explain: bool) -> Self {
        Self { explain, ..self }
    }

    /// Fits them to a run of a pass: explains rewrites if that is asked for, and leaves out the functions that the
    /// pass [skips](crate::PassContext::skips).
    pub fn for_pass(self, context: &crate::PassContext) -> Self {
        Self { explain: context.explains_rewrites(), skips_functions: context.skips_functions(), ..self }
    }

    /// Leaves out the pattern with this name.
    pub fn without_pattern(mut self, name: &str) -> Self {
        self.disabled.push(name.into());
        self
    }
}

/// What [`rewrite_greedily`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GreedyOutcome {
    /// Whether anything changed.
    pub changed: bool,
    /// If a limit ended the work: the folds and patterns that were still firing, sorted.
    pub unconverged: Option<Vec<String>>,
    /// How many folds fired.
    pub folds: u64,
    /// How many patterns fired.
    pub rewrites: u64,
    /// How many dead ops were erased.
    pub erased: u64,
    /// One remark per rewrite, if they were asked for.
    pub remarks: Vec<Diagnostic>,
}

/// Erases dead ops, folds, and applies `patterns` to the ops inside `root`, until none applies.
/// Constants are merged and moved to the top of their function.
///
/// An op is dead if it is unused and has no effect. As in MLIR, running for ever does not count as one.
pub fn rewrite_greedily(ir: &mut Ir, root: Op, patterns: &PatternSet, options: &GreedyOptions) -> GreedyOutcome {
    let _owner = ir.own_new_data();
    let mut driver = Driver {
        patterns,
        options,
        worklist: Worklist::new(root),
        outcome: GreedyOutcome::default(),
        fired: Vec::new(),
    };
    for _ in 0..options.max_iterations.unwrap_or(u64::MAX) {
        driver.fired.clear();
        let seeded = constants::seed(ir, root, &mut driver.worklist, options);
        let (mut changed, is_exhausted) = driver.drain(ir);
        // In straight-line code the worklist has already found everything that is dead.
        for &holder in &seeded.with_cycles {
            if options.simplify_regions && holder.is_live(ir) {
                let mut rewriter = Rewriter::new(ir).with_listener(&mut driver.worklist);
                changed |= regions::simplify(&mut rewriter, holder, options);
            }
        }
        driver.outcome.changed |= changed || seeded.changed;
        if !changed {
            return driver.outcome;
        }
        if is_exhausted && options.max_rewrites.is_none() {
            break;
        }
    }
    let mut names: Vec<String> = driver.fired.iter().map(Rewrite::to_string).collect();
    names.sort();
    GreedyOutcome { unconverged: Some(names), ..driver.outcome }
}

#[derive(Clone, Copy, PartialEq)]
enum Rewrite {
    Fold(ir_core::OpName),
    Pattern(&'static str),
}

impl std::fmt::Display for Rewrite {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Rewrite::Fold(name) => write!(formatter, "the fold of `{name}`"),
            Rewrite::Pattern(name) => write!(formatter, "the pattern `{name}`"),
        }
    }
}

struct Driver<'a> {
    patterns: &'a PatternSet,
    options: &'a GreedyOptions,
    worklist: Worklist,
    outcome: GreedyOutcome,
    /// The last few different rewrites of this iteration.
    fired: Vec<Rewrite>,
}

impl Driver<'_> {
    /// Works off the worklist. Tells whether anything changed, and whether a limit ended it.
    fn drain(&mut self, ir: &mut Ir) -> (bool, bool) {
        const STEPS_PER_OP: u64 = 256;
        const PARTS_PER_OP: usize = 8;
        const LEAST_STEPS: u64 = 100_000;
        let mut steps_left = LEAST_STEPS + STEPS_PER_OP * self.worklist.len() as u64;
        let parts = LEAST_STEPS as usize + PARTS_PER_OP * self.worklist.len();
        self.worklist.limit_postponed(parts);
        if !self.options.top_down {
            self.worklist.turn_after(parts);
        }
        let last_rewrite =
            self.options.max_rewrites.map_or(u64::MAX, |limit| self.outcome.rewrites.saturating_add(limit));
        let mut changed = false;
        while steps_left > 0 && self.outcome.rewrites < last_rewrite {
            let Some(op) = self.worklist.pop(ir) else { return (changed, false) };
            if op.is_dead(ir) {
                Rewriter::new(ir).with_listener(&mut self.worklist).erase(op);
                self.outcome.erased += 1;
                changed = true;
            } else if !op.has(ir, Traits::CONSTANT) {
                let location = op.location(ir);
                if let Some(rewrite) = self.fold(ir, op).or_else(|| self.apply_patterns(ir, op)) {
                    self.record(rewrite, location);
                    changed = true;
                    steps_left -= 1;
                } else {
                    self.worklist.note_idle_visit(ir, op);
                }
            }
        }
        (changed, true)
    }

    #[inline]
    fn fold(&mut self, ir: &mut Ir, op: Op) -> Option<Rewrite> {
        let name = op.name(ir);
        let folded = ir.fold(op)?;
        let mut rewriter = Rewriter::new(ir).with_listener(&mut self.worklist);
        match folded {
            Folded::InPlace => rewriter.modify(op, |_| ()),
            Folded::Results(found) => {
                rewriter.set_insert_point(InsertPoint::Before(op));
                let values = rewriter.materialize_all(op, &found)?;
                rewriter.replace(op, &values);
            }
        }
        self.outcome.folds += 1;
        Some(Rewrite::Fold(name))
    }

    #[inline]
    fn apply_patterns(&mut self, ir: &mut Ir, op: Op) -> Option<Rewrite> {
        let mut enabled = self
            .patterns
            .for_op(op.name(ir))
            .filter(|pattern| !self.options.disabled.iter().any(|name| name == pattern.name()));
        let mut rewriter = Rewriter::new(ir).with_listener(&mut self.worklist);
        let pattern = enabled.find(|pattern| pattern.apply(&mut rewriter, op))?;
        self.outcome.rewrites += 1;
        Some(Rewrite::Pattern(pattern.name()))
    }

    fn record(&mut self, rewrite: Rewrite, location: Location) {
        const REMEMBERED: usize = 8;
        if self.options.explain {
            self.outcome.remarks.push(Diagnostic::new(Severity::Remark, format!("applied {rewrite}")).at(location));
        }
        if !self.fired.contains(&rewrite) {
            if self.fired.len() == REMEMBERED {
                self.fired.remove(0);
            }
            self.fired.push(rewrite);
        }
    }
}
