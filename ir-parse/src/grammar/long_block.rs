//! Reading a long block on several threads, as the dump of a model is one function.
//!
//! As in `parallel.rs`, the text is cut by its layout, and a piece counts only if serial reading would have given the
//! same. A piece has stand-ins for the values from before it. Where one does not fit, the rest is read serially.

use std::cell::Cell;

use ir_core::internal::methods::*;
use ir_core::internal::{has_spare_thread, stream_in_parallel};
use ir_core::{Block, Ir, Item};

use super::lines::Lines;
use super::operations::operation;
use super::parallel::{SMALLEST_PIECE, indentation_before, next_piece_length};
use super::scope::PieceNames;
use super::state::Shared;
use super::{Input, Parsed, State};
use crate::frontend::{Session, Stop, TokenStream};
use crate::source::LineCursor;

/// The names of a larger piece would leave the processor's cache.
const LARGEST_PIECE: usize = 256 << 10;

/// The offset from which a block that goes on at `start` counts as long.
#[inline]
pub(super) fn first_try(start: u32) -> u32 {
    start.saturating_add(SMALLEST_PIECE as u32)
}

/// Once the offset `next_try` is reached, reads as many ops as it can into `block`. Tells whether it read any.
#[inline]
pub(super) fn read_ahead(input: &mut Input<'_, '_>, block: Block, next_try: &Cell<u32>) -> bool {
    let start = input.upcoming().start;
    if start < next_try.get() {
        return false;
    }
    let end = attempt(input.state(), block, start as usize);
    next_try.set(first_try(end as u32));
    if end > start as usize {
        input.jump_to(end);
    }
    end > start as usize
}

/// Gives the offset that it has reached.
#[inline(never)]
fn attempt<'s>(state: &mut State<'s>, block: Block, start: usize) -> usize {
    let threads = state.ir.context().threads();
    let is_possible = state.splits_long_blocks
        && state.may_read_on_threads()
        && state.scope.is_settled()
        && !state.scope.is_in_piece_of_block()
        && !state.upgrades()
        && has_spare_thread(threads);
    if !is_possible {
        return start;
    }
    let Some(cuts) = find_cuts(state.text, state.scope.region_start(), start, threads) else {
        state.splits_long_blocks = false;
        return start;
    };
    if cuts.len() < 3 {
        return start;
    }
    let default_dialect = state.default_dialect;
    let depth = state.depth;
    let mut shared = state.shared_with_pieces(state.shared.common_spellings.clone().unwrap_or_default());
    let ir = state.ir.new_fragment();
    let job = |cut: &[usize]| {
        shared.lines.locate(shared.text, cut[0]);
        (shared.clone(), ir.new_fragment(), cut[0], cut[1])
    };
    let read = |lines: &mut Box<Lines>, (shared, fragment, from, to): (Shared<'s>, Ir, usize, usize)| {
        let mut state = State::new(&shared, fragment);
        state.default_dialect = default_dialect;
        state.depth = depth;
        read_piece(state, lines, from, to)
    };
    // The number of the first piece that has not been joined.
    let mut next = 0;
    let mut fits = true;
    stream_in_parallel(threads, cuts.windows(2).map(job), Box::default, read, |piece| {
        if let (true, 0, Some(first)) = (fits, next, &piece) {
            state.reserve_names(&first.names, (cuts[cuts.len() - 1] - start) / (cuts[1] - start));
        }
        fits = fits && piece.and_then(|piece| join(state, piece, block)).is_some();
        next += usize::from(fits);
    });
    state.splits_long_blocks = fits;
    cuts[next]
}

struct Piece {
    fragment: Ir,
    block: Block,
    names: PieceNames,
    spellings: Vec<(Item, Item)>,
    lines: LineCursor,
}

/// `None` unless whole ops without an error fill the text between the two offsets.
fn read_piece<'s>(mut state: State<'s>, lines: &mut Box<Lines>, from: usize, to: usize) -> Option<Piece> {
    let block = state.ir.create_block();
    state.scope.begin_piece(to - from);
    let ops = |input: &mut Input<'s, '_>| -> Parsed<()> {
        while (input.upcoming().start as usize) < to {
            operation(input, block)?;
        }
        if input.upcoming().start as usize == to { Ok(()) } else { Err(Stop) }
    };
    let read = state.read_from(from, |input| State::with_lines(input, lines, ops));
    let names = read.and_then(|()| state.scope.end_piece())?;
    let spellings = std::mem::take(&mut state.spellings.choices);
    let lines = state.log.lines;
    let (fragment, diagnostics) = state.finish();
    diagnostics.is_empty().then_some(Piece { fragment, block, names, spellings, lines })
}

/// Appends a piece to `block`, if it fits what came before.
fn join(state: &mut State<'_>, piece: Piece, block: Block) -> Option<()> {
    let values = state.values_for(&piece.names, &piece.fragment)?;
    if !state.spellings.adopt(&state.shared, &piece.spellings) {
        return None;
    }
    state.ir.absorb(piece.fragment);
    for (stand_in, value) in values {
        state.ir.settle_stand_in(stand_in, value);
    }
    state.define_all(&piece.names);
    state.ir.append_ops(piece.block, block);
    state.log.lines = piece.lines;
    Some(())
}

/// `start`, then offsets at which an op of the same block seems to start. The last op is left out, as it may be a
/// branch. `None` if the block is not laid out as printers do it.
fn find_cuts(text: &str, opener: usize, start: usize, threads: usize) -> Option<Vec<usize>> {
    let indent = indentation_before(text, start)?;
    let opening_line = &text[text[..opener].rfind('\n').map_or(0, |newline| newline + 1)..opener];
    let outer_indent = &opening_line[..opening_line.len() - opening_line.trim_start().len()];
    let bytes = text.as_bytes();
    let starts_line = |at: usize| text[..at].strip_suffix(outer_indent).is_some_and(|before| before.ends_with('\n'));
    let end = memchr::memchr2_iter(b'}', b'^', &bytes[start..]).map(|at| start + at).find(|&at| starts_line(at))?;

    let new_line = format!("\n{indent}");
    let starts_op = |&at: &usize| {
        // A bare word may be a clause of the op before it.
        let word = bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
        matches!((word, bytes.get(at + word)), (0, Some(b'%' | b'"')) | (1.., Some(b'.')))
    };
    let cut_after = |from: usize| {
        let lines = memchr::memmem::find_iter(bytes.get(from..end)?, &new_line);
        lines.map(|at| from + at + new_line.len()).find(starts_op)
    };
    let lines_backwards = memchr::memmem::rfind_iter(&bytes[start..end], &new_line);
    let last = lines_backwards.map(|at| start + at + new_line.len()).find(starts_op).unwrap_or(start);
    let next_cut = |&previous: &usize| {
        let wanted = previous + next_piece_length(last - start, last - previous, threads).min(LARGEST_PIECE);
        (previous < last).then(|| cut_after(wanted).unwrap_or(last))
    };
    Some(std::iter::successors(Some(start), next_cut).collect())
}
