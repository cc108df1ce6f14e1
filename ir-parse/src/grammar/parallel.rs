//! Reading a long run of functions on several threads.
//!
//! The text is cut where its layout suggests that one op ends and the next begins, and each piece
//! is read on its own. A piece counts only if the one before it ended exactly at the cut, and if it
//! has no error and leaves no name behind. Whatever is left is read serially, so results and
//! messages never depend on the guess.

use std::sync::{Arc, Mutex};

use ir_core::internal::methods::*;
use ir_core::internal::stream_in_parallel;
use ir_core::{Block, Ir, Item, Op};

use super::carried::Doubt;
use super::lines::Lines;
use super::operations::operation;
use super::spellings::Spellings;
use super::state::Shared;
use super::{Input, Parsed, State, T, run};
use crate::frontend::TokenStream;

/// A smaller piece is not worth a thread.
pub(super) const SMALLEST_PIECE: usize = 64 << 10;
/// Each attempt may search the rest of the file, so there are only a few: enough for the top level
/// and for modules in modules.
const MOST_ATTEMPTS: usize = 4;

/// A piece is a small part of a thread's share of the `whole`, so the threads go through the text side by side. The
/// pieces shrink with what is `left`, so the threads end together.
pub(super) fn next_piece_length(whole: usize, left: usize, threads: usize) -> usize {
    const PARTS_OF_WHOLE: usize = 10;
    const PARTS_OF_REST: usize = 3;
    ((whole / PARTS_OF_WHOLE).min(left / PARTS_OF_REST) / threads).max(SMALLEST_PIECE)
}

/// The white space before `offset` in its line, if there is nothing else.
pub(super) fn indentation_before(text: &str, offset: usize) -> Option<&str> {
    let line_start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    Some(&text[line_start..offset]).filter(|indent| indent.trim().is_empty())
}

impl<'s> State<'s> {
    /// What is kept for the printer or an editor is noted in the order of the text.
    pub fn may_read_on_threads(&self) -> bool {
        self.carried.lend_nothing() && !self.shared.options.keeps_anything() && self.notes.is_none()
    }

    pub fn shared_with_pieces(&self, spellings: Arc<Mutex<Spellings>>) -> Shared<'s> {
        Shared { lines: self.log.lines, is_piece: true, common_spellings: Some(spellings), ..self.shared.clone() }
    }
}

/// Reads as many of the ops that come next as it can into `block`, and tells whether it read any.
#[inline]
pub(super) fn read_ahead(input: &mut Input<'_, '_>, block: Block) -> bool {
    let state = input.state();
    let is_possible = state.parallel_attempts < MOST_ATTEMPTS
        && !state.shared.is_piece
        && state.scope.is_empty()
        && state.may_read_on_threads();
    is_possible && attempt(input, block)
}

fn attempt<'s>(input: &mut Input<'s, '_>, block: Block) -> bool {
    let start = input.upcoming().start as usize;
    let state = input.state();
    state.parallel_attempts += 1;
    if state.text.len() - start < 2 * SMALLEST_PIECE || !state.ir.is_outside_functions() {
        return false;
    }
    let threads = state.ir.context().threads();
    let cuts = if threads > 1 { find_cuts(state.text, start, threads) } else { Vec::new() };
    if cuts.len() < 3 {
        return false;
    }
    let default_dialect = state.default_dialect;
    let depth = state.depth;
    let with_spellings = |state: &State<'s>| state.shared_with_pieces(Arc::new(state.spellings.clone().into()));
    let read = |lines: &mut Box<Lines>, shared: &Shared<'_>, fragment: Ir, cut: &[usize]| {
        let (fragment, parsed) = run(shared, fragment, cut[0], |input| {
            (input.state().default_dialect, input.state().depth) = (default_dialect, depth);
            State::with_lines(input, lines, |input| read_piece(input, cut[1]))
        });
        parsed.ok().filter(|piece| piece.end <= cut[1]).map(|piece| (fragment, piece))
    };
    let mut shared = with_spellings(state);
    let ir = state.ir.new_fragment();
    let job = |cut: &'_ [usize]| {
        shared.lines.locate(shared.text, cut[0]);
        (shared.clone(), ir.new_fragment(), [cut[0], cut[1]])
    };
    let mut end = start;
    let mut limits = cuts.windows(2);
    let join = |mut outcome: Option<(Ir, Piece)>| {
        let Some(cut) = limits.next().filter(|cut| cut[0] == end) else { return };
        let agrees = |state: &mut State<'_>, piece: &Piece| state.spellings.adopt(&state.shared, &piece.spellings);
        if outcome.as_ref().is_some_and(|(_, piece)| !agrees(state, piece)) {
            let again = read(&mut Box::default(), &with_spellings(state), state.ir.new_fragment(), cut);
            outcome = again.filter(|(_, piece)| agrees(state, piece));
        }
        let Some((fragment, piece)) = outcome else { return };
        state.ir.absorb(fragment);
        for (op, doubt) in piece.doubts {
            state.scope.add_doubts(op, state.text, [doubt]);
        }
        state.ir.append_ops(piece.block, block);
        end = piece.end;
        state.log.lines = piece.lines;
    };
    let read_job = |lines: &mut _, (shared, fragment, cut): (_, _, [usize; 2])| read(lines, &shared, fragment, &cut);
    stream_in_parallel(threads, cuts.windows(2).map(job), Box::default, read_job, join);
    input.jump_to(end);
    end > start
}

struct Piece {
    block: Block,
    /// Where the token after its last op starts.
    end: usize,
    lines: crate::source::LineCursor,
    spellings: Vec<(Item, Item)>,
    doubts: Vec<(Op, Doubt)>,
}

fn read_piece(input: &mut Input<'_, '_>, limit: usize) -> Parsed<Piece> {
    let block = input.state().ir.create_block();
    while (input.upcoming().start as usize) < limit && (input.at(T::String) || input.upcoming().kind.is_word()) {
        operation(input, block)?;
    }
    let end = input.upcoming().start;
    let state = input.state();
    if !state.scope.is_empty() {
        return Err(state.error(end, "this piece depends on the rest of the file"));
    }
    state.settle_doubts();
    let spellings = std::mem::take(&mut state.spellings.choices);
    Ok(Piece { block, end: end as usize, lines: state.log.lines, spellings, doubts: state.scope.take_doubts() })
}

/// `start`, then offsets at which an op seems to start at the same indentation, then the end of the text.
fn find_cuts(text: &str, start: usize, threads: usize) -> Vec<usize> {
    let Some(indent) = indentation_before(text, start) else { return Vec::new() };
    let closing_line = format!("\n{indent}}}");
    let finder = memchr::memmem::Finder::new(&closing_line);
    let next_cut = |&previous: &usize| {
        let from = previous + next_piece_length(text.len() - start, text.len() - previous, threads);
        finder.find_iter(text.as_bytes().get(from..)?).find_map(|closer| {
            let line_end = from + closer + 1 + memchr::memchr(b'\n', &text.as_bytes()[from + closer + 1..])?;
            let next = crate::lexer::skip_trivia(text.as_bytes(), line_end);
            let is_aligned = text[..next].strip_suffix(indent).is_some_and(|before| before.ends_with('\n'));
            (is_aligned && text[next..].starts_with(|first: char| first == '"' || first.is_ascii_alphabetic()))
                .then_some(next)
        })
    };
    std::iter::successors(Some(start), next_cut).chain([text.len()]).collect()
}
