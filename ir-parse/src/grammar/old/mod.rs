//! What older releases of MLIR spelled differently. The grammar comes here only where it would
//! otherwise fail. Ops are the business of the context's [`Upgrader`].

mod attrs;
mod operations;

pub(super) use attrs::{at_attr, attr, dense, entry_value, layout, next_layout, quoted_body, sparse, starts_with_type};
use ir_core::internal::methods::*;
use ir_core::{Attr, Context, Era, Name, Upgrader};
pub(super) use operations::{else_if, former_syntax, skip_entry_label, successor_operands};

use super::{Parsed, State, T};
use crate::frontend::Stop;
use crate::lexer::{skip_trivia, tokenize};

/// Present while old spellings are accepted.
#[derive(Clone, Copy)]
pub(super) struct Upgrade {
    pub ops: Option<&'static dyn Upgrader>,
    pub era: Era,
    /// Whether the file has a layout with `offset:` and `strides:`, which was one way to spell a map.
    spells_strides: bool,
}

impl Upgrade {
    pub fn of(context: &Context, text: &str, version: Option<u32>) -> Self {
        let ops = context.upgrader();
        let tokens = || tokenize(text).map(|token| &text[token.range()]);
        let era = ops.map_or(Era::Current, |ops| ops.era(&mut tokens(), version));
        // An op's syntax has a list after `offset:`, so these tokens are a layout.
        let spells_strides = text.contains("strides") && !text.contains("strided<") && {
            let mut last = [""; 8];
            tokens().any(|token| {
                last.rotate_left(1);
                last[7] = token;
                matches!(last, [",", "offset", ":", _, ",", "strides", ":", "["])
            })
        };
        Self { ops, era, spells_strides }
    }
}

/// The attribute of the top op that keeps the `size` clauses of maps.
const MAP_SIZES: &str = "upgrade.map_sizes";

impl State<'_> {
    #[inline]
    pub fn upgrades(&self) -> bool {
        self.shared.upgrade.is_some()
    }

    /// Whether old spellings are accepted, and the file is of `era` or older.
    pub fn is_as_old_as(&self, era: Era) -> bool {
        self.shared.upgrade.is_some_and(|upgrade| upgrade.era <= era)
    }

    /// Refuses to go on in a piece of the file, for what must be recorded for the whole.
    fn needs_whole_file(&mut self, offset: u32) -> Parsed<()> {
        if self.shared.is_piece { Err(self.error(offset, "this concerns the whole file")) } else { Ok(()) }
    }

    /// Turns the old ops of a file that has been read into today's.
    pub fn finish_upgrade(&mut self) -> Parsed<()> {
        let Some(upgrade) = self.shared.upgrade else { return Ok(()) };
        if let Some(ops) = upgrade.ops {
            let text = self.text;
            let mut tokens = tokenize(text).map(|token| &text[token.range()]);
            for error in ops.finish(&mut self.ir, &mut tokens, self.shared.options.upgrade_from) {
                self.report(error);
            }
        }
        if self.error_count() > 0 { Err(Stop) } else { Ok(()) }
    }

    /// Nothing today holds the sizes of a map's results, so the top op gets them.
    pub fn keep_map_sizes(&mut self) {
        let mut seen = rustc_hash::FxHashSet::default();
        let entry =
            |&(map, sizes): &(Attr, Attr)| Attr::dictionary(&[(Name::new("map"), map), ("sizes".into(), sizes)]);
        let entries: Vec<Attr> = self.map_sizes.iter().map(entry).filter(|&entry| seen.insert(entry)).collect();
        if !entries.is_empty() {
            self.ir.set_attribute(self.ir.root(), MAP_SIZES, Attr::array(&entries));
        }
    }
}

/// Whether an `x` at `offset` goes on with a group of scalable extents: LLVM 15 and 16 wrote `[4x8]`
/// for `[4]x[8]`.
#[inline]
pub(super) fn continues_scalable(state: &State<'_>, offset: usize) -> bool {
    let bytes = state.text.as_bytes();
    state.upgrades() && bytes.get(skip_trivia(bytes, offset)) == Some(&b'x')
}

/// The kinds of the tokens from `offset` on.
fn kinds_from(text: &str, offset: u32) -> impl Iterator<Item = T> {
    crate::lexer::tokens_from(text, offset as usize).map(|token| token.kind)
}
