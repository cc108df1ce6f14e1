//! What the grammar tells an [analysis](crate::analyze) about the text. Nothing is noted in an ordinary parse.

use std::ops::Range;
use std::sync::{LazyLock, Mutex, PoisonError};

use ir_core::internal::methods::*;
use ir_core::{Attr, Block, Context, Diagnostic, InsertPoint, Ir, Op, OpName, OpState, Region, Value};
use rustc_hash::FxHashMap;

use super::{Input, Rule, Shared, State, T, file, rule};
use crate::frontend::{Session, TokenStream};
use crate::{ParseOptions, Source, lexer};

/// Places are offsets of first bytes.
#[derive(Default)]
pub(crate) struct Notes {
    /// Each statement and label that was begun, in no order. One that was read again stands twice.
    pub statements: Vec<NotedStatement>,
    /// The names that are declared other than as results, with their values if they have any.
    pub arguments: FxHashMap<u32, Option<Value>>,
    /// The arguments of carried ops that may as well be uses of a later value.
    pub namesakes: FxHashMap<u32, Value>,
    /// The types and attributes that were kept as text.
    pub bodies: Vec<Range<u32>>,
    /// The regions of the statements that are being read.
    regions: Vec<Region>,
}

#[derive(Clone, Copy)]
pub(crate) struct NotedStatement {
    pub start: u32,
    pub op: Option<Op>,
    /// Whether it was read to its end.
    pub is_read: bool,
}

/// How things stood when a statement began.
#[derive(Clone, Copy)]
struct Mark {
    start: u32,
    last_op: Option<Op>,
    regions: usize,
}

/// Reads a file of less than 4 GiB, and gives what it could read whatever the errors are.
pub(crate) fn parse_with_notes(
    context: &Context,
    source: &Source<'_>,
    options: &ParseOptions,
) -> (Ir, Vec<Diagnostic>, Notes) {
    let ir = Ir::new(context);
    let _owner = ir.own_new_data();
    let mut state = State::new(&Shared::new(context, source, options), ir);
    state.notes = Some(Box::default());
    state.lines = None;
    state.read_from(0, |input| input.parse(file::file()));
    let notes = *state.notes.take().unwrap_or_default();
    let (ir, diagnostics) = state.finish();
    (ir, diagnostics, notes)
}

/// A `statement` of `block`, whose place and outcome are noted.
#[inline]
pub(super) fn noted<'s>(block: Block, statement: impl Rule<'s, ()>) -> impl Rule<'s, ()> {
    rule(move |input| {
        let mark = input.state().notes.is_some().then(|| mark(input, block));
        let parsed = input.parse(&statement);
        if let Some(mark) = mark {
            input.state().note_statement(mark, block, parsed.is_ok());
        }
        parsed
    })
}

#[cold]
fn mark(input: &mut Input<'_, '_>, block: Block) -> Mark {
    let start = input.upcoming().start;
    let state = input.state();
    let regions = state.notes.as_ref().map_or(0, |notes| notes.regions.len());
    Mark { start, last_op: block.last_op(&state.ir), regions }
}

impl State<'_> {
    /// Calls `write` if notes are being taken.
    #[inline]
    pub fn note(&mut self, write: impl FnOnce(&mut Notes)) {
        if let Some(notes) = &mut self.notes {
            std::hint::cold_path();
            write(notes);
        }
    }

    #[inline]
    pub fn note_region(&mut self, region: Region) {
        self.note(|notes| notes.regions.push(region));
    }

    #[inline]
    pub fn note_label(&mut self, start: u32, is_read: bool) {
        self.note(|notes| notes.statements.push(NotedStatement { start, op: None, is_read }));
    }

    #[cold]
    fn note_statement(&mut self, mark: Mark, block: Block, is_read: bool) {
        let mut regions = Vec::new();
        self.note(|notes| regions = notes.regions.split_off(mark.regions));
        let mut op = block.last_op(&self.ir).filter(|&op| Some(op) != mark.last_op);
        if op.is_none() && !is_read {
            regions.retain(|region| region.is_live(&self.ir) && region.op(&self.ir).is_none());
            op = self.stand_in(mark.start, block, &regions);
        }
        self.note(|notes| notes.statements.push(NotedStatement { start: mark.start, op, is_read }));
    }

    /// Keeps the `regions` of the faulty op at `start` in the IR, in an unregistered op of its name.
    fn stand_in(&mut self, start: u32, block: Block, regions: &[Region]) -> Option<Op> {
        if regions.is_empty() {
            return None;
        }
        let name = lexer::tokens_from(self.text, start as usize)
            .find(|token| token.kind == T::String || token.kind.is_word())?;
        let written = self.text[name.range()].trim_matches('"');
        let mut op = OpState::new(OpName::unregistered(written), self.locate(name.start));
        op.regions.extend_from_slice(regions);
        Some(self.ir.insert_exact(InsertPoint::End(block), &mut op))
    }

    /// A new attribute for `distinct[number]`. An editor has one text analysed again and again, and whatever holds
    /// a new one is interned anew, so analyses share theirs.
    pub fn new_distinct(has_notes: bool, number: i64, referenced: Attr) -> Attr {
        static SHARED: LazyLock<Mutex<FxHashMap<(i64, Attr), Attr>>> = LazyLock::new(Mutex::default);
        if !has_notes {
            return Attr::distinct(referenced);
        }
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        *shared.entry((number, referenced)).or_insert_with(|| Attr::distinct(referenced))
    }
}
