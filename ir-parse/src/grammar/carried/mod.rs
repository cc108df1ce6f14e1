//! Ops in a custom syntax that is not known.
//!
//! Whatever its syntax, an op obeys MLIR's lexical rules: brackets balance, `%x` is a value, `^b` a block, `#a` and
//! `!t` may be aliases, and a region holds ops. `text.rs` goes through the op by those rules, `layout.rs` guesses
//! where it ends and which braces are regions, and `names.rs` works out what its `%names` are. No decision is ever
//! taken back, so each byte is read a bounded number of times at any depth.

mod layout;
mod names;
mod text;

use ir_core::internal::{Hole, RegionHead, Template};
use ir_core::{Block, OpName, OpState, Type};
pub(super) use names::{Doubt, OpenOps};
use smallvec::SmallVec;

use super::operations::ResultGroup;
use super::regions::region_with_end;
use super::{Input, Parsed, T, Token};
use crate::frontend::{Lexicon, TokenStream};

/// The default dialect in the regions of a carried op, where any bare name may be an op.
pub(super) const UNKNOWN_DIALECT: &str = "?";

/// A result costs memory but need cost no text, as in `%a:4000000000`. A file may have this many beyond one for
/// each byte of their ops.
const MOST_UNWRITTEN_RESULTS: usize = 1 << 20;

/// What is known of a carried op while it is read.
struct Reading<'s> {
    text: &'s str,
    /// Where the op starts, with its results.
    start: u32,
    name: Token,
    results: SmallVec<[Token; 2]>,
    template: Template,
    op: OpState,
    /// The text up to here is in the template.
    copied: usize,
    /// The last token that was taken. Inside brackets it may stand for a whole run of plain ones.
    last: Token,
    openers: SmallVec<[Token; 8]>,
    /// How many `<` had blanks on both sides, and so may or may not be closed.
    loose_angles: usize,
    /// That of the op's first line, once it has been needed.
    indentation: Option<usize>,
    /// Whether it has had a `:`, or an `@symbol`, outside brackets.
    has_colon: bool,
    has_symbol: bool,
    names: names::Names<'s>,
}

/// carried = (token | region)* ("loc" "(" location ")")?, after the op's `name`
///
/// Makes the op, which starts at `start`, at the end of `block`.
pub(super) fn operation(
    input: &mut Input<'_, '_>,
    block: Block,
    start: u32,
    groups: &mut [ResultGroup],
    (token, name): (Token, OpName),
) -> Parsed<ir_core::Op> {
    let state = input.state();
    if state.scope.is_in_piece_of_block() {
        return Err(state.error(start, "what its names stand for depends on the text before this piece"));
    }
    let mut reading = Reading {
        text: state.text,
        start,
        name: token,
        results: groups.iter().map(|group| group.0).collect(),
        template: state.carried.spare_templates.pop().unwrap_or_default(),
        op: OpState::new(name, state.locate(token.start)),
        copied: token.end as usize,
        last: token,
        openers: SmallVec::new(),
        loose_angles: 0,
        indentation: None,
        has_colon: false,
        has_symbol: false,
        names: names::Names::default(),
    };
    let next = reading.read(input);
    reading.names.close(input.state());
    if next.is_err() {
        // Recovery goes on from the input's place, and must not come back to what has been read.
        let reached = reading.last.end.max(input.upcoming().start);
        input.jump_to(reached as usize);
    }
    let next = next?;
    input.jump_to(next.start as usize);
    let state = input.state();
    let result_count: usize = groups.iter().map(|group| group.1.unwrap_or(1) as usize).sum();
    state.carried.unwritten_results += result_count.saturating_sub(reading.template.text.len() + 1);
    // A piece cannot know what the text before it has used up.
    if state.carried.unwritten_results > if state.shared.is_piece { 0 } else { MOST_UNWRITTEN_RESULTS } {
        let stop = state.error(start, format!("{result_count} results are too many for so short an op"));
        state.gave_up = true;
        return Err(stop);
    }
    let doubts = reading.settle_names(state)?;
    if groups.len() > 1 {
        reading.template.result_groups.extend(groups.iter().map(|group| group.1.unwrap_or(1)));
    }
    let Reading { mut template, mut op, .. } = reading;
    op.result_types.resize(result_count, Type::UNKNOWN);
    op.set_property_at(0, Some(template.to_attr()));
    template.clear();
    state.carried.spare_templates.push(template);
    state.make_op(block, &mut op, groups, |state, op| state.scope.add_doubts(op, state.text, doubts))
}

impl<'s> Reading<'s> {
    fn text_of(&self, token: Token) -> &'s str {
        &self.text[token.range()]
    }

    fn after(&self, token: Token) -> Token {
        T::lex(self.text, token.end as usize)
    }

    /// Reads the region that `brace` opens.
    fn region(&mut self, input: &mut Input<'s, '_>, brace: Token) -> Parsed<()> {
        self.copy_up_to(brace.start);
        let number = self.op.regions.len() as u32;
        self.template.push(Hole::Region(number));
        let has_label = self.after(brace).kind == T::CaretIdentifier;
        let arguments = self.begin_region(input.state(), has_label);
        input.jump_to(brace.start as usize);
        let state = input.state();
        let outer_dialect = std::mem::replace(&mut state.default_dialect, UNKNOWN_DIALECT);
        let outer_wall = state.scope.raise_wall(brace.start);
        let parsed = region_with_end(input, &arguments);
        let state = input.state();
        state.default_dialect = outer_dialect;
        state.scope.restore_wall(outer_wall);
        let (region, closer) = parsed?;
        self.op.regions.push(region);
        let head = if has_label { RegionHead::Label } else { RegionHead::Declared(self.end_region(state)) };
        self.template.regions.push(head);
        self.skip_over(closer);
        Ok(())
    }
}
