//! Patterns: named rewrites that start at one op.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Op, OpName, OpView, Rewriter};

type Rewrite = dyn Fn(&mut Rewriter<'_>, Op) -> Option<()> + Send + Sync;

/// A rewrite. It starts with the insertion point just before its op, and either changes something
/// and gives `Some(())`, or changes nothing and gives `None`.
///
/// ```
/// # use ir_core::*;
/// # let context = Context::new().with_unregistered_dialects(true);
/// # let mut ir = Ir::new(&context);
/// # let state = |name: &str| OpState::new(context.op_name(name), Location::UNKNOWN);
/// # let end = InsertPoint::End(ir.body());
/// let drop_unused = Pattern::new("drop-unused", |rw, op: Op| op.is_unused(rw).then(|| rw.erase(op)));
/// let op = ir.insert(end, state("demo.note"));
/// assert!(drop_unused.apply(&mut Rewriter::new(&mut ir), op));
/// assert!(!op.is_live(&ir));
/// ```
#[derive(Clone)]
pub struct Pattern {
    name: &'static str,
    rewrite: Arc<Rewrite>,
}

impl Pattern {
    /// A pattern for ops that have the view `V`.
    pub fn new<V: OpView>(
        name: &'static str,
        rewrite: impl Fn(&mut Rewriter<'_>, V) -> Option<()> + Send + Sync + 'static,
    ) -> Self {
        Self { name, rewrite: Arc::new(move |rewriter, op| op.cast(rewriter).and_then(|op| rewrite(rewriter, op))) }
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Tries it on `op`, and tells whether it changed something.
    #[inline]
    pub fn apply(&self, rewriter: &mut Rewriter<'_>, op: Op) -> bool {
        rewriter.set_insert_point(crate::InsertPoint::Before(op));
        (self.rewrite)(rewriter, op).is_some()
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

/// Patterns, by the op that they start at.
#[derive(Clone, Debug, Default)]
pub struct PatternSet {
    by_root: FxHashMap<OpName, Vec<Pattern>>,
    for_any_op: Vec<Pattern>,
    includes_canonical: bool,
}

impl PatternSet {
    /// The canonicalization patterns of every op and dialect of `context`.
    pub fn canonical(context: &crate::Context) -> Self {
        let mut patterns = Self { includes_canonical: true, ..context.patterns().clone() };
        for dialect in context.dialects() {
            dialect.add_patterns(&mut patterns);
        }
        patterns
    }

    /// Adds a pattern for the ops called `root`.
    pub fn add<V: OpView>(
        &mut self,
        root: OpName,
        name: &'static str,
        rewrite: impl Fn(&mut Rewriter<'_>, V) -> Option<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.insert(root, Pattern::new(name, rewrite))
    }

    pub(crate) fn insert(&mut self, root: OpName, pattern: Pattern) -> &mut Self {
        self.by_root.entry(root).or_default().push(pattern);
        self
    }

    /// Adds a pattern that is tried on every op.
    pub fn add_for_any_op(&mut self, pattern: Pattern) -> &mut Self {
        self.for_any_op.push(pattern);
        self
    }

    /// The patterns to try on an op called `root`, in order.
    #[inline]
    pub fn for_op(&self, root: OpName) -> impl Iterator<Item = &Pattern> {
        let own = if self.includes_canonical { root.def().patterns() } else { &[] };
        own.iter().chain(self.by_root.get(&root).into_iter().flatten()).chain(&self.for_any_op)
    }
}
