//! `canonicalize`

use ir_core::internal::methods::*;
use ir_core::{Diagnostic, Ir, Op, Severity};

use crate::{
    GreedyOptions, OptionInfo, OptionKind, Pass, PassContext, PassInfo, PassOptions, PassOutcome, PassScope,
    rewrite_greedily,
};

pub(super) const INFO: PassInfo =
    PassInfo::new("canonicalize", "Fold, apply each op's patterns, and remove dead code", |options, _| {
        Ok(Box::new(Canonicalize::from_options(options)))
    })
    .with_options(&[
        OptionInfo::new(
            "max-iterations",
            OptionKind::Integer,
            "10",
            "How often all ops are gone through at most; -1 for no limit",
        ),
        OptionInfo::new(
            "max-num-rewrites",
            OptionKind::Integer,
            "-1",
            "How many patterns fire at most per iteration and function",
        ),
        OptionInfo::new("top-down", OptionKind::Bool, "true", "Visit ops in their order, instead of last first"),
        OptionInfo::new(
            "region-simplify",
            OptionKind::Choice(&["disabled", "normal", "aggressive"]),
            "normal",
            "Remove unreachable blocks and dead block arguments; aggressive also merges blocks",
        ),
        OptionInfo::new(
            "test-convergence",
            OptionKind::Bool,
            "false",
            "Fail instead of warning when a limit is reached",
        ),
        OptionInfo::new(
            "disable-patterns",
            OptionKind::List,
            "",
            "Patterns to leave out, by the names that --explain-rewrites shows",
        ),
    ]);

/// Folds, applies each op's canonicalization patterns, and removes dead code.
#[derive(Clone, Debug, Default)]
pub struct Canonicalize {
    options: GreedyOptions,
    must_converge: bool,
}

impl Canonicalize {
    /// The pass with other limits.
    pub fn new(options: GreedyOptions) -> Self {
        Self { options, must_converge: false }
    }

    fn from_options(given: &PassOptions) -> Self {
        let options = GreedyOptions::default()
            .with_max_iterations(given.integer("max-iterations").try_into().ok())
            .with_max_rewrites(given.integer("max-num-rewrites").try_into().ok())
            .with_top_down(given.flag("top-down"))
            .with_region_simplification(given.text("region-simplify") != "disabled")
            .with_block_merging(given.text("region-simplify") == "aggressive");
        let options = given.list("disable-patterns").fold(options, GreedyOptions::without_pattern);
        Self { must_converge: given.flag("test-convergence"), ..Self::new(options) }
    }
}

impl Pass for Canonicalize {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn scope(&self) -> PassScope {
        PassScope::EachFunction
    }

    fn run(&self, ir: &mut Ir, op: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let options = self.options.clone().for_pass(context);
        let outcome = rewrite_greedily(ir, op, &ir.context().canonical_patterns(), &options);
        for remark in outcome.remarks {
            context.report(remark);
        }
        context.count("folds", outcome.folds);
        context.count("patterns applied", outcome.rewrites);
        context.count("dead ops erased", outcome.erased);
        // If only dead code was left to remove, there is nothing to warn of.
        if let Some(firing) = outcome.unconverged.filter(|firing| self.must_converge || !firing.is_empty()) {
            let message = format!("`canonicalize` reached its limit while these still applied: {}", firing.join(", "));
            if self.must_converge {
                return Err(Diagnostic::error(message));
            }
            context.report(Diagnostic::new(Severity::Warning, message).at(op.location(ir)));
        }
        Ok(outcome.changed.into())
    }
}
