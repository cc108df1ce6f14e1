//! A pass that lowers the ops of one dialect by a partial conversion.

use ir_core::{Diagnostic, Ir, Op, OpName, PatternSet, Severity};
use ir_pass::{Conversion, ConversionTarget, Pass, PassContext, PassOutcome, PassScope};

pub(crate) struct Lowering {
    pub(crate) name: &'static str,
    pub(crate) patterns: PatternSet,
    /// Which ops are folded on the way, besides those that have a pattern.
    pub(crate) also_folds: fn(OpName) -> bool,
    /// Why an op's pattern may fail.
    pub(crate) obstacle: fn(&Ir, Op) -> &'static str,
    /// Whether such an op stays with a warning, instead of failing the pass.
    pub(crate) is_partial: bool,
}

impl Lowering {
    pub(crate) fn into_pass(self) -> Box<dyn Pass> {
        let patterns = self.patterns.clone();
        let also_folds = self.also_folds;
        // An op that the target says nothing about is folded or rewritten if it can be, and else stays.
        let target =
            ConversionTarget::default().legal_ops(&[crate::arith::ops::Constant::NAME]).decide_others(move |ir, op| {
                let name = op.name(ir);
                (patterns.for_op(name).next().is_none() && !also_folds(name)).then_some(true)
            });
        let conversion = Conversion::new(target).with_patterns(self.patterns.clone()).with_last_op_first();
        Box::new(LoweringPass { lowering: self, conversion })
    }
}

struct LoweringPass {
    lowering: Lowering,
    conversion: Conversion,
}

impl Pass for LoweringPass {
    fn name(&self) -> &str {
        self.lowering.name
    }

    fn scope(&self) -> PassScope {
        PassScope::EachFunction
    }

    fn run(&self, ir: &mut Ir, root: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let Lowering { patterns, obstacle, is_partial, .. } = &self.lowering;
        let outcome = self.conversion.apply_in_pass(ir, root, context)?;
        for op in context.ops_in(ir, root).into_iter().filter(|op| patterns.for_op(op.name(ir)).next().is_some()) {
            let message = format!("`{}` cannot be lowered: {}", op.name(ir), obstacle(ir, op));
            if !is_partial {
                return Err(Diagnostic::error(message).at(op.location(ir)));
            }
            context.report(Diagnostic::new(Severity::Warning, message).at(op.location(ir)));
        }
        Ok(outcome)
    }
}
