//! What a run of the grammar keeps, and how it reports errors.

use std::ops::{Deref, DerefMut, Range};
use std::sync::{Arc, Mutex, OnceLock};

use ir_core::internal::LackedItems;
use ir_core::internal::Summary;
use ir_core::{Attr, Context, Diagnostic, Dialect, Ir, Item, MAX_NESTING, OpName};
use rustc_hash::FxHashMap;

use super::annotations::Comments;
use super::carried::OpenOps;
use super::lines::{Lines, Trace};
use super::old::Upgrade;
use super::scope::Scope;
use super::spellings::Spellings;
use super::unknown_dialects::UnknownDialects;
use super::{Alias, Input, Parsed, T, Token};
use crate::frontend::{Diagnostics, Jump, Reader, Session, Stop, Tokens, never_rewinds};
use crate::source::LineCursor;
use crate::{ParseOptions, Source};

/// The offset of each alias's definition, by name.
type AliasIndex = FxHashMap<Box<str>, u32>;

/// What all threads that read one file have in common.
#[derive(Clone)]
pub(super) struct Shared<'s> {
    pub text: &'s str,
    pub options: &'s ParseOptions,
    /// Where a run starts to count lines.
    pub lines: LineCursor,
    /// By name, with its `#` or `!`.
    pub aliases: Arc<FxHashMap<&'s str, Alias>>,
    /// Where the first alias for each item spells it out. Locations are left out.
    pub alias_texts: Arc<FxHashMap<Item, Range<usize>>>,
    /// Where each `#name =` stands: those that start a line, and all. Each is built when a location names an alias
    /// ahead of its definition, and needs it.
    pub alias_index: Arc<[OnceLock<AliasIndex>; 2]>,
    /// Whether this run reads only a piece of the file; see `parallel.rs`.
    pub is_piece: bool,
    /// The pieces take the spelling that any of them meets first, which is nearly always the first in the file.
    pub common_spellings: Option<Arc<Mutex<Spellings>>>,
    pub upgrade: Option<Upgrade>,
    /// Whether there are dialects that may have more than they list, and that is carried.
    pub carries_partial_dialects: bool,
}

impl<'s> Shared<'s> {
    pub fn new(context: &Context, source: &'s Source<'_>, options: &'s ParseOptions) -> Self {
        let upgrade = options.upgrade.then(|| Upgrade::of(context, source.text(), options.upgrade_from));
        Self {
            text: source.text(),
            upgrade,
            options,
            lines: LineCursor::new(source),
            aliases: Arc::default(),
            alias_texts: Arc::default(),
            alias_index: Arc::default(),
            is_piece: false,
            common_spellings: None,
            carries_partial_dialects: context.allows_unregistered_dialects()
                && context.dialects().any(Dialect::is_partial),
        }
    }
}

/// It holds its [`Reader`], rather than the other way round, so that its fields can be borrowed apart.
pub(super) struct State<'s> {
    reader: Reader<'s, T, ()>,
    pub text: &'s str,
    pub shared: Shared<'s>,
    pub ir: Ir,
    pub scope: Scope<'s>,
    /// The dialect whose prefix an op may leave out here.
    pub default_dialect: &'static str,
    /// By the name as written; one without a dot holds only under the default dialect beside it.
    pub op_names: FxHashMap<&'s str, (OpName, Option<&'static str>)>,
    pub memory: super::memory::Memory<'s>,
    /// `None` where each op must be read: for notes, kept text or old syntax.
    pub lines: Option<Box<Lines>>,
    pub trace: Trace,
    /// Aliases that were read ahead of their definition; `None` while one is being read.
    pub early_aliases: FxHashMap<&'s str, Option<Attr>>,
    /// Whether a location is being read, where an alias may come before its definition.
    pub in_location: bool,
    pub distinct: FxHashMap<i64, Attr>,
    pub parallel_attempts: usize,
    /// It ends when a guess at the layout of a long block has been wrong.
    pub splits_long_blocks: bool,
    pub comments: Comments,
    pub carried: OpenOps<'s>,
    pub spellings: Spellings,
    pub unknown_dialects: UnknownDialects,
    pub lacked_items: LackedItems,
    /// Whether an error has said that a dialect can be carried.
    has_suggested_carrying: bool,
    /// The number of the last error about what a name stands for, which no change of syntax would cause.
    last_naming_error: Option<usize>,
    /// Each old map that had a `size` clause, with the sizes.
    pub map_sizes: Vec<(Attr, Attr)>,
    /// How many old `opaque` attributes have become resources.
    pub opaque_count: usize,
    /// Only an analysis has them.
    pub notes: Option<Box<super::Notes>>,
}

impl<'s> State<'s> {
    pub fn new(shared: &Shared<'s>, ir: Ir) -> Self {
        let max_errors = if shared.is_piece { 1 } else { shared.options.max_errors };
        Self {
            reader: Reader::with_log(shared.text, (), Diagnostics::new(shared.lines, max_errors)),
            text: shared.text,
            shared: shared.clone(),
            ir,
            scope: Scope::default(),
            default_dialect: "builtin",
            op_names: FxHashMap::default(),
            memory: Default::default(),
            lines: (shared.upgrade.is_none() && !shared.options.keeps_anything()).then(Box::default),
            trace: Trace::default(),
            early_aliases: FxHashMap::default(),
            in_location: false,
            distinct: FxHashMap::default(),
            parallel_attempts: 0,
            splits_long_blocks: true,
            comments: Comments::default(),
            carried: OpenOps::default(),
            spellings: Spellings::default(),
            unknown_dialects: UnknownDialects::default(),
            lacked_items: LackedItems::default(),
            has_suggested_carrying: false,
            last_naming_error: None,
            map_sizes: Vec::new(),
            opaque_count: 0,
            notes: None,
        }
    }

    /// The IR, and the errors in source order.
    pub fn finish(mut self) -> (Ir, Vec<Diagnostic>) {
        let unknown_dialects = self.unknown_dialects_error();
        self.log.all.extend(unknown_dialects);
        let mut diagnostics = self.reader.log.into_sorted();
        diagnostics.truncate(self.shared.options.max_errors);
        (self.ir, diagnostics)
    }

    /// Runs `read` with the `lines` that this thread has read before, and adds to them.
    pub fn with_lines<'p, R>(
        input: &mut Input<'s, 'p>,
        lines: &mut Box<Lines>,
        read: impl FnOnce(&mut Input<'s, 'p>) -> R,
    ) -> R {
        let mut swap = |input: &mut Input<'s, 'p>| {
            if let Some(own) = &mut input.state().lines {
                std::mem::swap(own, lines);
            }
        };
        swap(input);
        let answer = read(input);
        swap(input);
        answer
    }

    pub fn error_count(&self) -> usize {
        self.log.all.len()
    }

    /// Withdraws the errors from number `first` on, which were reported before giving up.
    pub fn take_errors_from(&mut self, first: usize) -> Vec<Diagnostic> {
        self.gave_up &= self.error_count() == first;
        self.log.errors = first;
        self.log.all.split_off(first)
    }

    /// Adds to error number `number`, which is about the syntax of `dialect`, that this may have been another in
    /// the version that wrote the file. It is said once.
    #[cold]
    pub fn suggest_carrying(&mut self, number: usize, dialect: &str) {
        let is_closed = self.ir.context().dialect(dialect).is_some_and(|known| !known.is_partial());
        let Some(error) = self.reader.log.all.get_mut(number) else { return };
        if self.has_suggested_carrying || !is_closed || dialect == "builtin" || self.last_naming_error == Some(number) {
            return;
        }
        self.has_suggested_carrying = true;
        let also = if self.ir.context().allows_unregistered_dialects() { "" } else { " --allow-unregistered-dialect" };
        let hint = format!("for a file of another MLIR version, pass `--carry-dialect {dialect}{also}`");
        let help = error.help().map_or(hint.clone(), |help| format!("{help} Or, {hint}"));
        *error = error.clone().with_help(help);
    }

    #[cold]
    pub fn error_with_note(&mut self, offset: u32, message: String, other: u32, note: &str) -> Stop {
        self.error_with_notes(offset, message, vec![(other, note.into())])
    }

    /// Says that the next error is about what a name stands for.
    #[cold]
    pub fn blame_name(&mut self) -> &mut Self {
        self.last_naming_error = Some(self.error_count());
        self
    }

    /// Refuses what aliases have made deeper or larger than any text could spell out.
    pub fn check_size(&mut self, start: u32, summary: Summary) -> Parsed<()> {
        const ALWAYS_FINE: usize = Summary::ALWAYS_FINE;
        if usize::from(summary.depth) > MAX_NESTING {
            return Err(self.too_deep(start));
        }
        if summary.size as usize > ALWAYS_FINE.max(self.text.len()) {
            return Err(
                self.error(start, format!("with its aliases spelled out, this has more than {ALWAYS_FINE} parts"))
            );
        }
        Ok(())
    }
}

impl<'s> Session<'s> for State<'s> {
    type Kind = T;

    #[inline]
    fn text(&self) -> &'s str {
        self.text
    }

    #[inline]
    fn jump(&self) -> &Jump {
        self.reader.jump()
    }

    fn tokens_from(&self, start: usize) -> Tokens<'s, T> {
        self.reader.tokens_from(start)
    }

    #[inline]
    fn depth(&mut self) -> &mut usize {
        &mut self.reader.depth
    }

    #[cold]
    fn too_deep(&mut self, offset: u32) -> Stop {
        self.has_suggested_carrying = true;
        self.reader.too_deep(offset)
    }

    fn error_with_notes(&mut self, offset: u32, message: String, notes: Vec<(u32, String)>) -> Stop {
        self.reader.error_with_notes(offset, message, notes)
    }

    fn expected(&mut self, what: &str, found: Token, opener: Option<Token>) -> Stop {
        self.reader.expected(what, found, opener)
    }
}

never_rewinds!(impl<'s> State<'s>, T);

impl<'s> Deref for State<'s> {
    type Target = Reader<'s, T, ()>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.reader
    }
}

impl DerefMut for State<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.reader
    }
}
