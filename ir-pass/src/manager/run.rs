//! Running a pipeline.

use ir_core::internal::methods::*;
use std::sync::Arc;

use ir_core::builtin::Module;
use ir_core::on_large_stack;
use ir_core::{Diagnostic, Error, Ir, Op, Severity, Traits};

use super::pipeline::Step;
use super::{Pass, PassContext, PassOutcome, PassScope, Pipeline};

/// One run of a pass on one op.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct PassEvent<'a> {
    /// The pass.
    pub pass: &'a dyn Pass,
    /// The program.
    pub ir: &'a Ir,
    /// The op that the pass runs on.
    pub op: Op,
    /// What the pass has counted; empty before it runs.
    pub statistics: &'a [(&'static str, u64)],
}

/// Watches passes run. With one in place, a pipeline takes the functions one after the other, so
/// that the calls come in order.
pub trait Instrumentation: Send + Sync {
    /// A pass is about to run.
    fn before_pass(&self, _event: PassEvent<'_>) {}
    /// A pass has run, and what it left verifies.
    fn after_pass(&self, _event: PassEvent<'_>, _outcome: PassOutcome) {}
    /// A pass has failed, or left IR that does not verify.
    fn after_failure(&self, _event: PassEvent<'_>) {}
}

/// Runs a pipeline.
///
/// ```
/// use ir_pass::{PassManager, PassRegistry};
///
/// let manager = PassManager::new(PassRegistry::standard().parse_passes("canonicalize,cse")?).with_verifier(false);
/// let warnings = manager.run(&mut ir_core::Ir::new(&ir_core::Context::new()))?;
/// assert!(warnings.is_empty());
/// # Ok::<(), ir_core::Error>(())
/// ```
pub struct PassManager {
    pipeline: Pipeline,
    verify_each: bool,
    explains: bool,
    instruments: Vec<Arc<dyn Instrumentation>>,
}

/// Says that a run failed; the context holds the errors.
struct Stopped;

fn is_error(diagnostic: &Diagnostic) -> bool {
    diagnostic.severity() == Severity::Error
}

impl PassManager {
    /// A manager that verifies the IR after each pass that changes it.
    pub fn new(pipeline: Pipeline) -> Self {
        Self { pipeline, verify_each: true, explains: false, instruments: Vec::new() }
    }

    /// Whether the IR is verified after each pass that changes it.
    pub fn with_verifier(self, verify_each: bool) -> Self {
        Self { verify_each, ..self }
    }

    /// Whether each fold and pattern that fires is reported in a remark.
    pub fn with_explanations(self, explains: bool) -> Self {
        Self { explains, ..self }
    }

    /// Adds an instrumentation.
    pub fn with_instrumentation(mut self, instrumentation: Arc<dyn Instrumentation>) -> Self {
        self.instruments.push(instrumentation);
        self
    }

    /// Its pipeline.
    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// Runs the pipeline on a program that verifies, and gives the warnings and remarks.
    ///
    /// # Errors
    /// All that was reported, if a pass fails or breaks the IR. Later passes do not run.
    pub fn run(&self, ir: &mut Ir) -> Result<Vec<Diagnostic>, Error> {
        let _owner = ir.own_new_data();
        let root = ir.root();
        let is_cut_out = ir.is_excerpt() && !root.is::<Module>(ir);
        if let Some(anchor) =
            self.pipeline.anchor.as_ref().filter(|&anchor| anchor != root.name(ir).as_str() && !is_cut_out)
        {
            return Err(root.error(ir, format!("is the top-level op, but the pipeline runs on `{anchor}`")).into());
        }
        let mut context = PassContext::new(self.explains);
        let outcome = on_large_stack(|| {
            if is_cut_out {
                self.run_on_excerpt(ir, &self.pipeline, &mut context)
            } else {
                self.run_steps(ir, root, &self.pipeline.steps, &mut context)
            }
        });
        match outcome {
            Ok(_) => Ok(context.diagnostics),
            Err(Stopped) => Error::check(context.diagnostics).map(|()| Vec::new()),
        }
    }

    /// Runs the pipeline on each of `ops`, which are isolated, from within another pass.
    pub fn run_on(&self, ir: &mut Ir, ops: &[Op], outer: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let mut context = PassContext::new(outer.explains);
        let outcome = self.run_each(ir, ops, &self.pipeline, &mut context);
        let failure = context.diagnostics.iter().rposition(is_error).map(|last| context.diagnostics.remove(last));
        outer.diagnostics.append(&mut context.diagnostics);
        failure.map_or(Ok(outcome.unwrap_or(true).into()), Err)
    }

    /// Runs on the top-level op what `pipeline` would have done to it in its module.
    fn run_on_excerpt(&self, ir: &mut Ir, pipeline: &Pipeline, context: &mut PassContext) -> Result<bool, Stopped> {
        let root = ir.root();
        if pipeline.anchor.as_ref().is_some_and(|anchor| anchor == root.name(ir).as_str()) {
            return self.run_steps(ir, root, &pipeline.steps, context);
        }
        let reaches_root = pipeline.anchor.as_ref().is_none_or(|anchor| anchor == Module::NAME.as_str());
        let mut changed = false;
        for step in &pipeline.steps {
            changed |= match step {
                Step::Nested(inner) => self.run_on_excerpt(ir, inner, context)?,
                Step::Pass(..) if reaches_root => self.run_steps(ir, root, std::slice::from_ref(step), context)?,
                Step::Pass(..) => false,
            };
        }
        Ok(changed)
    }

    fn run_steps(&self, ir: &mut Ir, op: Op, mut steps: &[Step], context: &mut PassContext) -> Result<bool, Stopped> {
        let is_functionwise =
            |step: &Step| matches!(step, Step::Pass(pass, _) if pass.scope() == PassScope::EachFunction);
        let mut changed = false;
        while let [first, ..] = steps {
            // A function goes through a row of such passes while it is in the cache.
            let fusable = if self.instruments.is_empty() { steps.len() } else { 1 };
            let row = steps[..fusable].iter().take_while(|step| is_functionwise(step)).count();
            changed |= match first {
                Step::Nested(inner) => self.run_nested(ir, op, inner, context)?,
                Step::Pass(pass, _) => self.watch(ir, op, &**pass, context, |ir, context| match row {
                    1.. if op.has(ir, Traits::SYMBOL_TABLE) => self.run_by_function(ir, op, &steps[..row], context),
                    _ => steps[..row.max(1)]
                        .iter()
                        .try_fold(false, |changed, step| Ok(changed | self.run_pass(ir, op, step, context)?)),
                })?,
            };
            steps = &steps[row.max(1)..];
        }
        Ok(changed)
    }

    fn watch(
        &self,
        ir: &mut Ir,
        op: Op,
        pass: &dyn Pass,
        context: &mut PassContext,
        run: impl FnOnce(&mut Ir, &mut PassContext) -> Result<bool, Stopped>,
    ) -> Result<bool, Stopped> {
        for instrument in &self.instruments {
            instrument.before_pass(PassEvent { pass, ir, op, statistics: &[] });
        }
        let outcome = run(ir, context);
        let event = PassEvent { pass, ir, op, statistics: &context.statistics };
        for instrument in self.instruments.iter().rev() {
            match outcome {
                Ok(changed) => instrument.after_pass(event, changed.into()),
                Err(Stopped) => instrument.after_failure(event),
            }
        }
        context.statistics.clear();
        outcome
    }

    fn run_pass(&self, ir: &mut Ir, op: Op, step: &Step, context: &mut PassContext) -> Result<bool, Stopped> {
        let Step::Pass(pass, _) = step else { unreachable!("rows hold only passes") };
        let earlier = context.diagnostics.len();
        let changed = match pass.run(ir, op, context) {
            Ok(outcome) => outcome == PassOutcome::Changed,
            Err(error) => {
                let location = error.location().unwrap_or(op.location(ir));
                // A pass that runs others hands on the error of one, which names that.
                let is_named = error.message().starts_with("the pass `");
                let prefix = if is_named { String::new() } else { format!("the pass `{}` failed: ", pass.name()) };
                context.diagnostics.push(error.at(location).with_prefix(&prefix));
                return Err(Stopped);
            }
        };
        if changed {
            context.analyses.clear();
            if let Some(error) = self
                .verify_each
                .then(|| if context.skips_functions { ir.verify_outside_functions(op) } else { ir.verify_op(op) }.err())
                .flatten()
            {
                let prefix = format!("the pass `{}` left IR that does not verify: ", pass.name());
                context.diagnostics.extend(error.diagnostics().iter().map(|fault| fault.clone().with_prefix(&prefix)));
                return Err(Stopped);
            }
        }
        if context.diagnostics[earlier..].iter().any(is_error) { Err(Stopped) } else { Ok(changed) }
    }

    fn run_by_function(
        &self,
        ir: &mut Ir,
        module: Op,
        row: &[Step],
        context: &mut PassContext,
    ) -> Result<bool, Stopped> {
        let run_row = |ir: &mut Ir, op: Op, context: &mut PassContext| {
            row.iter().try_fold(false, |changed, step| Ok(changed | self.run_pass(ir, op, step, context)?))
        };
        let inside = self.run_on_each(ir, &module.functions(ir), true, context, run_row)?;
        context.skips_functions = true;
        let outside = run_row(ir, module, context);
        context.skips_functions = false;
        Ok(inside | outside?)
    }

    fn run_nested(&self, ir: &mut Ir, op: Op, inner: &Pipeline, context: &mut PassContext) -> Result<bool, Stopped> {
        let fits = |child: &Op| {
            inner.anchor.as_ref().map_or(child.has(ir, Traits::ISOLATED), |anchor| anchor == child.name(ir).as_str())
        };
        let children: Vec<Op> = op.children(ir).filter(fits).collect();
        if let Some(open) = children.iter().find(|child| !child.has(ir, Traits::ISOLATED)) {
            context
                .diagnostics
                .push(open.error(ir, "is not known to be isolated from above, so no pipeline can run on it"));
            return Err(Stopped);
        }
        self.run_each(ir, &children, inner, context)
    }

    fn run_each(
        &self,
        ir: &mut Ir,
        ops: &[Op],
        pipeline: &Pipeline,
        context: &mut PassContext,
    ) -> Result<bool, Stopped> {
        let in_parallel = pipeline.stays_in_regions() && self.instruments.is_empty();
        self.run_on_each(ir, ops, in_parallel, context, |ir, op, context| {
            self.run_steps(ir, op, &pipeline.steps, context)
        })
    }

    /// Runs `run` on each op with a context of its own, and gathers those in order.
    fn run_on_each(
        &self,
        ir: &mut Ir,
        ops: &[Op],
        in_parallel: bool,
        context: &mut PassContext,
        run: impl Fn(&mut Ir, Op, &mut PassContext) -> Result<bool, Stopped> + Sync,
    ) -> Result<bool, Stopped> {
        let run_one = |ir: &mut Ir, op: Op| {
            let mut inner = PassContext::new(context.explains);
            (run(ir, op, &mut inner), inner.diagnostics, inner.statistics)
        };
        let runs: Vec<_> =
            if in_parallel { ir.edit_bodies(ops, run_one) } else { ops.iter().map(|&op| run_one(ir, op)).collect() };
        let mut outcome = Ok(false);
        for (changed, diagnostics, statistics) in runs {
            context.diagnostics.extend(diagnostics);
            for (statistic, amount) in statistics {
                context.count(statistic, amount);
            }
            outcome = outcome.and_then(|so_far| Ok(so_far | changed?));
        }
        if !matches!(outcome, Ok(false)) {
            context.analyses.clear();
        }
        outcome
    }
}
