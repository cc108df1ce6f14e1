//! A pass that lowers each op once, with patterns that leave nothing to lower behind.
//!
//! Ops are visited before what they hold, and from the end of a block to its start. A fold then still sees
//! the ops that compute its operands, and a pattern that splits a block moves each op only once.

use ir_core::{Diagnostic, Folded, InsertPoint, Ir, Op, OpName, PatternSet, Rewriter, Severity, Traits};
use ir_pass::{Pass, PassContext, PassOutcome, PassScope};

/// A fold that changes its op in place is repeated, but in a graph region it might never be done.
const MAX_FOLDS: usize = 8;

pub(crate) struct Lowering {
    pub(crate) name: &'static str,
    pub(crate) patterns: PatternSet,
    /// Which ops are folded first, besides those that have a pattern.
    pub(crate) also_folds: fn(OpName) -> bool,
    /// Why an op's pattern may fail.
    pub(crate) obstacle: fn(OpName) -> &'static str,
    /// Whether such an op stays with a warning, instead of failing the pass.
    pub(crate) is_partial: bool,
}

impl Lowering {
    fn work(&self, ir: &Ir, root: Op, context: &PassContext) -> Vec<Op> {
        let inner = |op: Op| op.regions(ir).iter().flat_map(|region| region.ops(ir));
        let (mut pending, mut found): (Vec<Op>, _) = (inner(root).collect(), Vec::new());
        while let Some(op) = pending.pop() {
            let name = op.name(ir);
            if self.patterns.for_op(name).next().is_some() || (self.also_folds)(name) && !op.has(ir, Traits::CONSTANT) {
                found.push(op);
            }
            if !context.skips(ir, op) {
                pending.extend(inner(op));
            }
        }
        found
    }
}

/// Folds `op`. Tells whether it changed, or gives `None` if it is gone.
fn fold(ir: &mut Ir, op: Op) -> Option<bool> {
    for round in 0..MAX_FOLDS {
        let found = match ir.fold(op) {
            None => return Some(round > 0),
            Some(Folded::InPlace) => continue,
            Some(Folded::Results(found)) => found,
        };
        let mut rw = Rewriter::new(ir);
        rw.set_insert_point(InsertPoint::Before(op));
        let (before, values) = (op.previous(&rw), rw.materialize_all(op, &found));
        let constants: Vec<Op> = std::iter::successors(op.previous(&rw), |op| op.previous(&rw))
            .take_while(|&op| Some(op) != before)
            .collect();
        // The constants of other dialects would be left for yet another pass to lower.
        let Some(values) = values.filter(|_| constants.iter().all(|made| made.is::<crate::arith::Constant>(&rw)))
        else {
            constants.into_iter().for_each(|made| rw.erase(made));
            return Some(round > 0);
        };
        rw.replace(op, &values);
        return None;
    }
    Some(true)
}

impl Pass for Lowering {
    fn name(&self) -> &str {
        self.name
    }

    fn scope(&self) -> PassScope {
        PassScope::EachFunction
    }

    fn run(&self, ir: &mut Ir, root: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let mut changed = false;
        for op in self.work(ir, root, context) {
            if !op.is_live(ir) {
                continue;
            }
            let (name, folded) = (op.name(ir), fold(ir, op));
            changed |= folded != Some(false);
            if let Some(pattern) = self.patterns.for_op(name).next().filter(|_| folded.is_some()) {
                if pattern.apply(&mut Rewriter::new(ir), op) {
                    changed = true;
                    continue;
                }
                let message = format!("`{name}` cannot be lowered: {}", (self.obstacle)(name));
                if !self.is_partial {
                    return Err(Diagnostic::error(message).at(op.location(ir)));
                }
                context.report(Diagnostic::new(Severity::Warning, message).at(op.location(ir)));
            }
        }
        Ok(changed.into())
    }
}
