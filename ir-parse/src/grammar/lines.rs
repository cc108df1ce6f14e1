//! Not reading the same line twice. Apart from the names of values, most lines of a large program are one of a few
//! thousand, and making an op like an earlier one is much quicker than following its syntax.
//!
//! A line is kept only if its op followed from nothing but the key: the text, which of its names are the same, the
//! token after it, and the dialect that a bare name is in.

use std::ops::Range;

use ir_core::internal::methods::*;
use ir_core::internal::{Holds, Repeats};
use ir_core::{AttrKind, Block, Item, MAX_NESTING, OpState, Operand, Type, Value};
use smallvec::SmallVec;

use super::locations::trailing_location;
use super::open_dialects::Attempt;
use super::{Input, Parsed, State, T, Token};
use crate::frontend::{Lexicon, TokenStream};
use crate::lexer::{name_end, skip_digits, skip_trivia};

/// The most bytes of an op, and of its line with a location.
const LONGEST_OP: usize = 384;
const LONGEST_LINE: usize = 4096;
/// Each takes five bits of one word in the key.
const MOST_MENTIONS: usize = 12;

/// The lines that one thread has read.
#[derive(Default)]
pub(super) struct Lines {
    known: Repeats<KnownOp>,
    /// The values that the line at hand names.
    mentions: Vec<Operand>,
}

struct KnownOp {
    /// Its location and operands are those of the last op that was made of it.
    state: OpState,
    /// The mentions in the order in which the syntax has resolved them, each with its type.
    resolutions: SmallVec<[(u8, Type); 4]>,
    /// For each operand, its place in `resolutions`.
    operands: SmallVec<[u8; 16]>,
}

/// What the syntax of the op at hand has done besides taking tokens.
#[derive(Default)]
pub(super) struct Trace {
    pub resolved: Vec<(Operand, Type, Value)>,
    /// Whether a hook has had the IR, or the text past the next token.
    pub has_looked_around: bool,
}

/// Where the parts of a line are.
#[derive(Clone, Copy)]
pub(super) struct Line {
    /// The op's name.
    head: u32,
    /// The token after the op.
    follower: u32,
}

pub(super) enum Recall {
    /// The op is made.
    Done(Parsed<()>),
    /// It must be read, and may then be [kept](keep).
    New(Line),
    Unfit,
}

/// Adds the op that comes next to `block`, if its line is known.
#[inline(never)]
pub(super) fn recall(input: &mut Input<'_, '_>, block: Block) -> Recall {
    let Some(mut lines) = input.state().lines.take() else { return Recall::Unfit };
    let recall = lines.recall(input, block);
    input.state().lines = Some(lines);
    recall
}

/// Keeps the `op` that has just been read from `line`, if it is fit for that.
#[inline(never)]
pub(super) fn keep(input: &mut Input<'_, '_>, line: Line, attempt: Attempt, op: &OpState) {
    let reached = input.upcoming().start;
    let state = input.state();
    let is_plain = (attempt.head.start, reached) == (line.head, line.follower)
        && (attempt.errors, attempt.regions) == (state.error_count(), state.scope.regions_entered())
        && !state.trace.has_looked_around
        && op.regions.is_empty()
        && op.successors.is_empty()
        && op.location == state.locate(line.head);
    if is_plain && let Some(lines) = &mut state.lines {
        lines.keep(op, &state.trace.resolved);
    }
}

impl Lines {
    #[inline]
    fn recall(&mut self, input: &mut Input<'_, '_>, block: Block) -> Recall {
        let first = input.upcoming();
        let state = input.state();
        let (result, head) = match first.kind {
            T::PercentIdentifier if state.text.as_bytes()[first.end as usize..].starts_with(b" = ") => {
                (Some((first, None)), first.end + " = ".len() as u32)
            }
            T::PercentIdentifier => return Recall::Unfit,
            _ => (None, first.start),
        };
        let location = state.locate(head);
        let Some(follower) = self.make_key(state, head as usize) else { return Recall::Unfit };
        let Some(known) = self.known.find() else { return Recall::New(Line { head, follower }) };
        if known.take_operands(state, &self.mentions).is_none() {
            return Recall::Unfit;
        }
        input.jump_to(follower as usize);
        let mut finish = || {
            known.state.location = input.parse(trailing_location())?.unwrap_or(location);
            input.state().make_op(block, &mut known.state, { result }.as_mut_slice(), |_, _| {}).map(drop)
        };
        Recall::Done(finish())
    }

    /// Describes the op whose name is at `head`. Gives the offset of the token after it.
    #[inline]
    fn make_key(&mut self, state: &State<'_>, head: usize) -> Option<u32> {
        let bytes = state.text.as_bytes();
        let line_end = state.log.lines.line_end();
        let end = op_end(bytes, head..line_end)?;
        // Deeper down, the limit on nesting may refuse what it has allowed elsewhere.
        if state.depth + LONGEST_OP > MAX_NESTING {
            return None;
        }
        self.known.begin_key();
        self.mentions.clear();
        let mut pattern = 0;
        let mut at = self.push_text(bytes, head..end)?;
        while at < end {
            at = self.add_mention(bytes, at, &mut pattern)?;
            at = self.push_text(bytes, at..end)?;
        }
        self.known.push_static(state.default_dialect);
        let follower = skip_trivia(bytes, end);
        let is_before_value = matches!(bytes[follower..], [b'%', first, ..] if first.is_ascii_alphanumeric());
        if !is_before_value {
            let next: Token = T::lex(state.text, follower);
            let is_whole = next.range().len() <= LONGEST_OP && self.push_text(bytes, next.range())? == next.range().end;
            // A colon may be half of the `::` in a symbol's path, which takes a look past it.
            if !is_whole || next.kind == T::Colon {
                return None;
            }
        }
        self.known.push(pattern << 1 | u64::from(end == line_end));
        Some(follower as u32)
    }

    /// Adds to the key the bytes in `range` up to its first `%`, and gives the offset that it has reached.
    #[inline]
    fn push_text(&mut self, bytes: &[u8], range: Range<usize>) -> Option<usize> {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        let mut at = range.start;
        loop {
            let word = u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?);
            let zero_at_percent = word ^ (ONES * u64::from(b'%'));
            let marks = zero_at_percent.wrapping_sub(ONES) & !zero_at_percent & (ONES << 7);
            let length = (marks.trailing_zeros() as usize / 8).min(range.end.checked_sub(at)?);
            if length < 8 {
                // No other word has a `%`, so one shows where the text ends.
                self.known.push(word & ((1 << (8 * length)) - 1) | u64::from(b'%') << (8 * length));
                return Some(at + length);
            }
            self.known.push(word);
            at += 8;
        }
    }

    /// Notes the value at `start`, and in `pattern` which earlier one it repeats. Gives the offset after it.
    #[inline]
    fn add_mention(&mut self, bytes: &[u8], start: usize, pattern: &mut u64) -> Option<usize> {
        let end = name_end(bytes, start);
        if end == start + 1 || self.mentions.len() == MOST_MENTIONS {
            return None;
        }
        let digits = if bytes.get(end) == Some(&b'#') { &bytes[end + 1..skip_digits(bytes, end + 1)] } else { &[] };
        let add_digit = |number: u32, digit: &u8| number.checked_mul(10)?.checked_add(u32::from(digit - b'0'));
        let number = digits.iter().try_fold(0, add_digit)?;
        let is_same = |earlier: &Operand| {
            let name = &bytes[earlier.span().start as usize..earlier.span().end as usize];
            // Names differ at their ends.
            name.last() == bytes.get(end - 1) && earlier.number() == number && *name == bytes[start..end]
        };
        let repeated = self.mentions.iter().position(is_same).map_or(1, |place| place + 2);
        *pattern = *pattern << 5 | (repeated as u64) << 1 | u64::from(digits.is_empty());
        self.mentions.push(Operand::spanning(start as u32..end as u32, number));
        Some(if digits.is_empty() { end } else { end + 1 + digits.len() })
    }

    fn keep(&mut self, op: &OpState, resolved: &[(Operand, Type, Value)]) -> Option<()> {
        let is_same = |one: Operand, other: Operand| (one.span(), one.number()) == (other.span(), other.number());
        // A `%` that has not been resolved is in a string or a comment, or names something else than an operand.
        if resolved.len() != self.mentions.len()
            || !self.mentions.iter().all(|&mention| resolved.iter().any(|entry| is_same(entry.0, mention)))
            || !resolved.iter().all(|entry| is_same_everywhere(entry.1.into()))
            || !op.all_items(is_same_everywhere)
        {
            return None;
        }
        let resolution = |&(operand, ty, _): &(Operand, Type, Value)| {
            Some((self.mentions.iter().position(|&mention| is_same(mention, operand))? as u8, ty))
        };
        let place = |&operand: &Value| Some(resolved.iter().position(|entry| entry.2 == operand)? as u8);
        let resolutions = resolved.iter().map(resolution).collect::<Option<_>>()?;
        let operands = op.operands.iter().map(place).collect::<Option<_>>()?;
        self.known.keep(|| KnownOp { state: op.clone(), resolutions, operands });
        Some(())
    }
}

impl KnownOp {
    /// Gives the op the values of these `mentions`. If they do not fit, reading the line will tell why.
    #[inline]
    fn take_operands(&mut self, state: &mut State<'_>, mentions: &[Operand]) -> Option<()> {
        let errors = state.error_count();
        let mut values = [None; MOST_MENTIONS];
        for (value, &(mention, ty)) in values.iter_mut().zip(&self.resolutions) {
            *value = state.resolve_untraced(mentions[usize::from(mention)], ty).ok();
            if value.is_none() {
                state.take_errors_from(errors);
                return None;
            }
        }
        for (operand, &place) in self.state.operands.iter_mut().zip(&self.operands) {
            *operand = values[usize::from(place)]?;
        }
        Some(())
    }
}

/// A guess at where the op ends that starts a `line`: before its location, or else with the line. `None` for one that
/// is long, or opens a region.
#[inline]
fn op_end(bytes: &[u8], line: Range<usize>) -> Option<usize> {
    const LOCATION: &[u8] = b" loc(";
    let text = bytes.get(line.clone()).filter(|text| text.len() <= LONGEST_LINE)?;
    let length = match text.trim_ascii_end().last()? {
        b'{' => return None,
        b')' => {
            let opener = memchr::memrchr_iter(b'(', text).find(|&at| text[..=at].ends_with(LOCATION));
            opener.map_or(text.len(), |at| at + 1 - LOCATION.len())
        }
        _ => text.len(),
    };
    (length <= LONGEST_OP).then_some(line.start + length)
}

/// Whether its text gives `item` wherever that stands. The spelling of unknown text is chosen for each piece of the
/// file, and a hook may have made a location or a `distinct` attribute for this one op.
fn is_same_everywhere(item: Item) -> bool {
    let summary = item.summary();
    if !summary.holds.intersects(Holds::OPAQUE) && !summary.notable {
        return true;
    }
    let is_own =
        matches!(item, Item::Attr(attr) if matches!(attr.kind(), AttrKind::Location(_) | AttrKind::Distinct { .. }));
    let mut is_same = !is_own && !summary.holds.intersects(Holds::OPAQUE) && summary.size as usize <= LONGEST_OP;
    item.for_each_child(&mut |child| is_same = is_same && is_same_everywhere(child));
    is_same
}
