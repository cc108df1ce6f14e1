//! The dialects and settings that a program is read and worked on with.

use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};

use crate::interfaces::AttachedInterfaces;
use crate::upgrade::Upgrader;
use crate::{Dialect, OpName, Pattern, PatternSet, builtin};

/// Which dialects are known, and how to treat the others. Cloning is cheap.
///
/// ```
/// let context = ir_core::Context::new().with_unregistered_dialects(true);
/// assert!(context.registered_op("builtin.module").is_some());
/// assert!(!context.op_name("demo.anything").def().is_registered());
/// ```
#[derive(Clone, Debug)]
pub struct Context {
    dialects: Arc<Vec<&'static Dialect>>,
    /// Those that were taken out.
    carried: Arc<Vec<&'static Dialect>>,
    patterns: Arc<PatternSet>,
    /// `patterns` with those of the dialects, gathered on first use.
    canonical: Arc<OnceLock<Arc<PatternSet>>>,
    attached: Option<Arc<AttachedInterfaces>>,
    /// Whether a dialect may check attributes on other ops.
    checks_attributes: bool,
    allows_unregistered: bool,
    threads: Option<NonZeroUsize>,
    upgrader: Option<&'static dyn Upgrader>,
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl Context {
    /// A context that knows only the `builtin` dialect.
    pub fn new() -> Self {
        Self {
            dialects: Arc::new(vec![&builtin::DIALECT]),
            carried: Arc::default(),
            patterns: Arc::default(),
            canonical: Arc::default(),
            attached: None,
            checks_attributes: false,
            allows_unregistered: false,
            threads: None,
            upgrader: None,
        }
    }

    /// Adds a dialect, in place of any of the same name.
    pub fn with_dialect(mut self, dialect: &'static Dialect) -> Self {
        let dialects = Arc::make_mut(&mut self.dialects);
        dialects.retain(|known| known.name() != dialect.name());
        dialects.push(dialect);
        self.checks_attributes |= dialect.attribute_check().is_some() || dialect.symbol_attribute_check().is_some();
        Self { canonical: Arc::default(), ..self }
    }

    /// Treats the dialect `name` as unknown, for files of another MLIR version: its ops are then
    /// [carried](crate::Op::is_carried), if [unregistered dialects](Self::with_unregistered_dialects) are allowed.
    ///
    /// # Panics
    /// For `builtin`, on which every program rests.
    pub fn with_dialect_carried(mut self, name: &str) -> Self {
        assert!(name != builtin::DIALECT.name(), "the dialect `builtin` cannot be carried");
        let taken = Arc::make_mut(&mut self.dialects).extract_if(.., |known| known.name() == name);
        Arc::make_mut(&mut self.carried).extend(taken);
        Self { canonical: Arc::default(), ..self }
    }

    /// The context for a second try at `text`, if that may have an older version of an open dialect: because it
    /// `is_old` and mentions one, or by its spellings.
    pub(crate) fn for_older_dialects(&self, text: &str, is_old: bool) -> Option<Self> {
        let is_older = |dialect: &&Dialect| {
            dialect.is_open()
                && text.contains(&format!("{}.", dialect.name()))
                && (is_old || dialect.has_former_spelling(text))
        };
        let older: Vec<&Dialect> = self.dialects().filter(is_older).collect();
        if older.is_empty() || !self.allows_unregistered_dialects() {
            return None;
        }
        Some(older.iter().fold(self.clone(), |context, dialect| context.with_dialect_carried(dialect.name())))
    }

    /// The definition that the carried dialect `name` had. Ops of other dialects may need its types and attributes.
    pub(crate) fn carried_dialect(&self, name: &str) -> Option<&'static Dialect> {
        self.carried.iter().copied().find(|dialect| dialect.name() == name)
    }

    /// Adds a canonicalization pattern for the ops called `root`, to be tried after their own.
    pub fn with_pattern(mut self, root: OpName, pattern: Pattern) -> Self {
        Arc::make_mut(&mut self.patterns).insert(root, pattern);
        Self { canonical: Arc::default(), ..self }
    }

    /// Implements the interface `I` for the ops called `op`, whose definition may be another crate's.
    /// [`Op::interface`](crate::Op::interface) finds it, unless the definition has its own.
    ///
    /// ```
    /// use ir_core::builtin::Module;
    /// use ir_core::{Context, Ir, Op};
    ///
    /// trait Cost: Sync {
    ///     fn cycles(&self, ir: &Ir, op: Op) -> u32;
    /// }
    ///
    /// struct Free;
    ///
    /// impl Cost for Free {
    ///     fn cycles(&self, _: &Ir, _: Op) -> u32 {
    ///         0
    ///     }
    /// }
    ///
    /// let ir = Ir::new(&Context::new().with_interface::<dyn Cost>(Module::NAME, &Free));
    /// assert_eq!(ir.root().interface::<dyn Cost>(&ir).unwrap().cycles(&ir, ir.root()), 0);
    /// ```
    ///
    /// # Panics
    /// If `op` is unregistered, as nothing would check that such an op has the parts that the implementation reads.
    pub fn with_interface<I: ?Sized + Sync + 'static>(mut self, op: OpName, implementation: &'static I) -> Self {
        assert!(op.def().is_registered(), "`{op}` is not registered, so it cannot have an interface");
        Arc::make_mut(self.attached.get_or_insert_default()).insert(op, implementation);
        self
    }

    #[inline]
    pub(crate) fn attached_interface<I: ?Sized + 'static>(&self, op: OpName) -> Option<&'static I> {
        self.attached.as_ref()?.get(op)
    }

    #[inline]
    pub(crate) fn checks_attributes(&self) -> bool {
        self.checks_attributes
    }

    pub(crate) fn patterns(&self) -> &PatternSet {
        &self.patterns
    }

    /// [`PatternSet::canonical`], made once for this context and its clones.
    pub(crate) fn canonical_patterns(&self) -> Arc<PatternSet> {
        self.canonical.get_or_init(|| Arc::new(PatternSet::canonical(self))).clone()
    }

    /// Whether ops, types and attributes of unknown dialects are accepted instead of refused. An op in a custom
    /// syntax is then [carried](crate::Op::is_carried).
    pub fn with_unregistered_dialects(self, allowed: bool) -> Self {
        Self { allows_unregistered: allowed, ..self }
    }

    /// Uses at most this many threads; 0, the default, means one per core. Results never depend on it.
    pub fn with_threads(self, threads: usize) -> Self {
        /// Work is divided by multiples of the count, which must not overflow.
        const MOST_THREADS: usize = 4096;
        Self { threads: NonZeroUsize::new(threads.min(MOST_THREADS)), ..self }
    }

    /// Says how older releases wrote its dialects, for reading with `--upgrade`.
    pub fn with_upgrader(self, upgrader: &'static dyn Upgrader) -> Self {
        Self { upgrader: Some(upgrader), ..self }
    }

    pub(crate) fn upgrader(&self) -> Option<&'static dyn Upgrader> {
        self.upgrader
    }

    /// Whether unknown dialects are carried along.
    pub fn allows_unregistered_dialects(&self) -> bool {
        self.allows_unregistered
    }

    /// How many threads may be used. The first call may have to ask the system, which small jobs should avoid.
    pub fn threads(&self) -> usize {
        static CORES: OnceLock<usize> = OnceLock::new();
        let cores = || *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));
        self.threads.map_or_else(cores, NonZeroUsize::get)
    }

    /// Maps runs of `items` on its [threads](Self::threads), and gives the answers in order. Each thread has a stack
    /// that holds [`MAX_NESTING`](crate::MAX_NESTING) levels.
    pub fn map_runs<T: Sync, R: Send>(&self, items: &[T], map: impl Fn(&[T]) -> R + Sync) -> Vec<R> {
        let threads = self.threads();
        let map = |_: &mut (), run: &[T]| map(run);
        crate::on_large_stack(|| crate::threads::map_runs_in_parallel(threads, items, || (), map))
    }

    /// The known dialects.
    pub fn dialects(&self) -> impl Iterator<Item = &'static Dialect> {
        self.dialects.iter().copied()
    }

    /// The known dialect called `name`.
    pub fn dialect(&self, name: &str) -> Option<&'static Dialect> {
        self.dialects().find(|dialect| dialect.name() == name)
    }

    /// The op called `name`: its definition if a known dialect has one, and else an unregistered name.
    pub fn op_name(&self, name: impl AsRef<[u8]>) -> OpName {
        let name = name.as_ref();
        std::str::from_utf8(name)
            .ok()
            .and_then(|name| self.registered_op(name))
            .unwrap_or_else(|| OpName::unregistered(name))
    }

    /// The op called `name`, if a known dialect defines it.
    pub fn registered_op(&self, name: &str) -> Option<OpName> {
        self.dialect(name.split_once('.')?.0)?.op(name)
    }
}
