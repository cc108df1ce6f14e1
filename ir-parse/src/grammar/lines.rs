//! Not reading the same line twice. Apart from the names of values, most lines of a large program are one of a few
//! thousand, and making an op like an earlier one is much quicker than following its syntax.
//!
//! A line is kept only if its op followed from nothing but the key: the text, which of its names are the same, the
//! token after it, and the dialect that a bare name is in.

use std::ops::Range;

use ir_core::internal::methods::*;
use ir_core::internal::{Holds, Repeats};
use ir_core::{AttrKind, Block, Context, Item, MAX_NESTING, OpName, OpState, Operand, Type, Value};
use smallvec::SmallVec;

use super::locations::wrapped_location;
use super::open_dialects::Attempt;
use super::scope::Key;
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
    /// The values that the line at hand names: the first `mention_count`.
    mentions: [Mention; MOST_MENTIONS],
    mention_count: usize,
}

/// `%name` or `%name#number`
#[derive(Clone, Copy, Default)]
struct Mention {
    name: Key,
    number: u32,
}

impl Mention {
    fn operand(self) -> Operand {
        Operand::spanning(self.name.start..self.name.end, self.number)
    }

    fn is(self, operand: Operand) -> bool {
        (self.name.start..self.name.end, self.number) == (operand.span(), operand.number())
    }
}

struct KnownOp {
    /// Its location and operands are those of the last op that was made of it.
    state: OpState,
    /// The mentions in the order in which the syntax has resolved them, each with its type.
    resolutions: SmallVec<[(u8, Type); 4]>,
    /// For each operand, its place in `resolutions`.
    operands: [u8; MOST_MENTIONS],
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
pub(super) fn keep(input: &mut Input<'_, '_>, line: Line, attempt: Attempt, op: &mut OpState) {
    let reached = input.upcoming().start;
    let state = input.state();
    let is_plain = (attempt.head.start, reached) == (line.head, line.follower)
        && (attempt.errors, attempt.regions) == (state.error_count(), state.scope.regions_entered())
        && !state.trace.has_looked_around
        && op.regions.is_empty()
        && op.successors.is_empty()
        && op.location == state.locate(line.head)
        && (attempt.head.kind == T::String || has_pure_syntax(state.ir.context(), op.name));
    if is_plain && let Some(lines) = &mut state.lines {
        op.fill_in_properties();
        lines.keep(op, &state.trace.resolved);
    }
}

/// Whether the custom form of an op is known to give the same op each time.
fn has_pure_syntax(context: &Context, name: OpName) -> bool {
    name.def().format().is_some_and(|format| !format.has_directives)
        || context.dialect(name.dialect()).is_some_and(|dialect| dialect.has_pure_syntax())
}

impl Lines {
    #[inline]
    fn recall(&mut self, input: &mut Input<'_, '_>, block: Block) -> Recall {
        let first = input.upcoming();
        let state = input.state();
        let (result, head) = match first.kind {
            T::PercentIdentifier if state.text.as_bytes()[first.end as usize..].starts_with(b" = ") => {
                (Some(first), first.end + " = ".len() as u32)
            }
            T::PercentIdentifier => return Recall::Unfit,
            _ => (None, first.start),
        };
        let location = state.locate(head);
        let Some(follower) = self.make_key(state, head as usize) else { return Recall::Unfit };
        let Some(known) = self.known.find() else { return Recall::New(Line { head, follower }) };
        if result.is_some() && known.state.result_types.len() != 1
            || known.take_operands(state, &self.mentions).is_none()
        {
            return Recall::Unfit;
        }
        input.jump_to(follower as usize);
        known.state.location = location;
        Recall::Done(known.finish(input, block, result))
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
        self.mention_count = 0;
        let mut pattern = 0;
        let mut at = head;
        loop {
            at = self.push_text(bytes, at..end)?;
            if at == end {
                break;
            }
            at = self.add_mention(state.text, at, &mut pattern)?;
        }
        self.known.push_static(state.default_dialect);
        let follower = skip_trivia(bytes, end);
        let is_before_value = matches!(bytes[follower..], [b'%', first, ..] if first.is_ascii_alphanumeric());
        if !is_before_value {
            self.push_token(state.text, follower)?;
        }
        self.known.push(pattern << 1 | u64::from(end == line_end));
        Some(follower as u32)
    }

    #[inline(never)]
    fn push_token(&mut self, text: &str, offset: usize) -> Option<()> {
        let token: Token = T::lex(text, offset);
        // A colon may be half of the `::` in a symbol's path, which takes a look past it.
        let is_fit = token.kind != T::Colon && token.range().len() <= LONGEST_OP;
        (is_fit && self.push_text(text.as_bytes(), token.range())? == token.range().end).then_some(())
    }

    /// Adds to the key the bytes in `range` up to its first `%`, and gives the offset that it has reached.
    #[inline(always)]
    fn push_text(&mut self, bytes: &[u8], range: Range<usize>) -> Option<usize> {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        let mut left = range.end.checked_sub(range.start)?;
        for &chunk in bytes.get(range.start..)?.as_chunks().0 {
            let word = u64::from_le_bytes(chunk);
            let zero_at_percent = word ^ (ONES * u64::from(b'%'));
            let marks = zero_at_percent.wrapping_sub(ONES) & !zero_at_percent & (ONES << 7);
            if marks != 0 || left < 8 {
                let length = (marks.trailing_zeros() as usize / 8).min(left);
                // No other word has a `%`, so one shows where the text ends.
                self.known.push(word & ((1 << (8 * length)) - 1) | u64::from(b'%') << (8 * length));
                return Some(range.end - left + length);
            }
            self.known.push(word);
            left -= 8;
        }
        None
    }

    /// Notes the value at `start`, and in `pattern` which earlier one it repeats. Gives the offset after it.
    #[inline(always)]
    fn add_mention(&mut self, text: &str, start: usize, pattern: &mut u64) -> Option<usize> {
        let bytes = text.as_bytes();
        let name_end = name_end(bytes, start);
        if name_end == start + 1 {
            return None;
        }
        let name = Key::new(text, start as u32..name_end as u32);
        let (number, end) =
            if bytes.get(name_end) == Some(&b'#') { result_number(text, name_end)? } else { (0, name_end) };
        let (earlier, free) = self.mentions.split_at_mut_checked(self.mention_count)?;
        let is_same = |earlier: &Mention| earlier.name.is_same(name, text) && earlier.number == number;
        let repeated = earlier.iter().position(is_same).map_or(1, |place| place + 2);
        *pattern = *pattern << 5 | (repeated as u64) << 1 | u64::from(end == name_end);
        *free.first_mut()? = Mention { name, number };
        self.mention_count += 1;
        Some(end)
    }

    fn keep(&mut self, op: &OpState, resolved: &[(Operand, Type, Value)]) -> Option<()> {
        let mentions = &self.mentions[..self.mention_count];
        // A `%` that has not been resolved is in a string or a comment, or names something else than an operand.
        if resolved.len() != mentions.len()
            || op.operands.len() > MOST_MENTIONS
            || !mentions.iter().all(|mention| resolved.iter().any(|entry| mention.is(entry.0)))
            || !resolved.iter().all(|entry| is_same_everywhere(entry.1.into()))
            || !op.all_items(is_same_everywhere)
        {
            return None;
        }
        let mut resolutions = SmallVec::new();
        for &(operand, ty, _) in resolved {
            resolutions.push((mentions.iter().position(|mention| mention.is(operand))? as u8, ty));
        }
        let mut operands = [0; MOST_MENTIONS];
        for (place, &operand) in operands.iter_mut().zip(&op.operands) {
            *place = resolved.iter().position(|entry| entry.2 == operand)? as u8;
        }
        self.known.keep(|| KnownOp { state: op.clone(), resolutions, operands });
        Some(())
    }
}

impl KnownOp {
    /// Gives the op the values of these `mentions`. If they do not fit, reading the line will tell why.
    #[inline]
    fn take_operands(&mut self, state: &mut State<'_>, mentions: &[Mention; MOST_MENTIONS]) -> Option<()> {
        let mut values = [None; MOST_MENTIONS];
        for (value, &(place, ty)) in values.iter_mut().zip(&self.resolutions) {
            let mention = mentions[usize::from(place)];
            *value = match state.scope.first_value(state.text, mention.name) {
                Some(first) if mention.number == 0 && first.ty(&state.ir) == ty => Some(first),
                _ => Some(resolve_quietly(state, mention.operand(), ty)?),
            };
        }
        for (operand, &place) in self.state.operands.iter_mut().zip(&self.operands) {
            *operand = values[usize::from(place)]?;
        }
        Some(())
    }

    /// Reads the op's location, makes the op, and gives its one result the name `result`.
    #[inline]
    fn finish(&mut self, input: &mut Input<'_, '_>, block: Block, result: Option<Token>) -> Parsed<()> {
        if input.at(T::KwLoc) {
            self.state.location = input.parse(wrapped_location())?;
        }
        let state = input.state();
        let op = state.ir.append_again(block, &self.state);
        let Some(Token { start, end, .. }) = result else { return Ok(()) };
        state.define(Operand::spanning(start..end, 0), op.result(&state.ir, 0), 1)
    }
}

#[inline(never)]
fn resolve_quietly(state: &mut State<'_>, operand: Operand, ty: Type) -> Option<Value> {
    let errors = state.error_count();
    state.resolve_untraced(operand, ty).inspect_err(|_| _ = state.take_errors_from(errors)).ok()
}

/// The number after the `#` at `offset`, and where it ends.
#[inline(never)]
fn result_number(text: &str, offset: usize) -> Option<(u32, usize)> {
    let end = skip_digits(text.as_bytes(), offset + 1);
    Some((text[offset + 1..end].parse().ok()?, end))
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
