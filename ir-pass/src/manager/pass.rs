//! What a pass is, and what it gets while it runs.

use ir_core::internal::methods::*;
use std::any::{Any, TypeId};
use std::sync::Arc;

use ir_core::{Diagnostic, Ir, Op, Walk};
use rustc_hash::FxHashMap;

/// Whether a pass changed the IR. If not, its analyses stay and it is not verified again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassOutcome {
    /// Nothing changed.
    Unchanged,
    /// Something may have changed.
    Changed,
}

impl From<bool> for PassOutcome {
    fn from(changed: bool) -> Self {
        if changed { Self::Changed } else { Self::Unchanged }
    }
}

/// What a pass touches, which decides how much of it can run at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PassScope {
    /// Anything. It runs on one op at a time.
    Anywhere,
    /// Only what is inside its op's regions; it may read the ops around. In a nested pipeline it
    /// runs on several functions at once.
    Regions,
    /// The same, and on a module it has the effect of running on each function and then on the rest.
    /// The manager does just that, and tells the last run by [`PassContext::skips`].
    EachFunction,
}

/// A transformation or an inspection of the IR.
///
/// ```
/// use ir_core::{Attr, Context, Diagnostic, Ir, Op};
/// use ir_pass::{Pass, PassContext, PassManager, PassOutcome, Pipeline};
///
/// struct Stamp;
///
/// impl Pass for Stamp {
///     fn name(&self) -> &str {
///         "stamp"
///     }
///
///     fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
///         ir.set_attribute(op, "demo.seen", Attr::UNIT);
///         Ok(PassOutcome::Changed)
///     }
/// }
///
/// let mut ir = Ir::new(&Context::new());
/// PassManager::new(Pipeline::new().pass(Stamp)).run(&mut ir)?;
/// assert!(ir.root().attribute(&ir, "demo.seen").is_some());
/// # Ok::<(), ir_core::Error>(())
/// ```
pub trait Pass: Send + Sync {
    /// The name that pipelines and messages use.
    fn name(&self) -> &str;

    /// Runs on `op`, which is the root or an isolated op.
    fn run(&self, ir: &mut Ir, op: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic>;

    /// What it touches.
    fn scope(&self) -> PassScope {
        PassScope::Anywhere
    }
}

/// Something computed from an op that passes may share until one changes the IR.
pub trait Analysis: Any + Send + Sync {
    /// Computes it.
    fn compute(ir: &Ir, op: Op) -> Self;
}

/// What a pass reports to, and asks for analyses.
#[derive(Default)]
pub struct PassContext {
    pub(super) analyses: FxHashMap<(TypeId, Op), Arc<dyn Any + Send + Sync>>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) statistics: Vec<(&'static str, u64)>,
    pub(super) skips_functions: bool,
    pub(super) explains: bool,
}

impl PassContext {
    pub(super) fn new(explains: bool) -> Self {
        Self { explains, ..Self::default() }
    }

    /// The analysis `A` of `op`, computed at most once between changes. The pass's own changes do not
    /// refresh it.
    pub fn analysis<A: Analysis>(&mut self, ir: &Ir, op: Op) -> Arc<A> {
        let stored = self.analyses.entry((TypeId::of::<A>(), op)).or_insert_with(|| Arc::new(A::compute(ir, op)));
        stored.clone().downcast().expect("analyses are stored under their own type")
    }

    /// Reports a diagnostic. After an error, the pipeline stops once this pass has run.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Adds to one of the pass's statistics.
    pub fn count(&mut self, statistic: &'static str, amount: u64) {
        match self.statistics.iter_mut().find(|entry| entry.0 == statistic) {
            Some(entry) => entry.1 += amount,
            None => self.statistics.push((statistic, amount)),
        }
    }

    /// Whether the user asked for a remark on each rewrite.
    pub fn explains_rewrites(&self) -> bool {
        self.explains
    }

    /// The ops inside `root`, each before what it holds, without the bodies that it [skips](Self::skips).
    pub fn ops_in(&self, ir: &Ir, root: Op) -> Vec<Op> {
        let mut ops = Vec::new();
        root.walk(ir, &mut |op| {
            ops.extend((op != root).then_some(op));
            if op != root && self.skips(ir, op) { Walk::Skip } else { Walk::Enter }
        });
        ops
    }

    pub(crate) fn skips_functions(&self) -> bool {
        self.skips_functions
    }

    /// Whether a [`PassScope::EachFunction`] pass has already run on `op`, and can leave its regions alone.
    #[inline]
    pub fn skips(&self, ir: &Ir, op: Op) -> bool {
        self.skips_functions && op.is_listed_function(ir)
    }
}
