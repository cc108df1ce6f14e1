//! Known ops of open dialects that hold a type or attribute which those lack. Their rules cannot be applied to it,
//! so they are read as if the op were unknown too.

use ir_core::internal::methods::*;
use ir_core::{Dialect, OpName, OpState};

use super::dialect_items::{Head, is_former_spelling, is_kept_as_text};
use super::{Input, State, T, Token};
use crate::frontend::TokenStream;
use crate::lexer;

/// How far the reading had come when an op began.
#[derive(Clone, Copy)]
pub(super) struct Attempt {
    pub head: Token,
    pub errors: usize,
    pub regions: usize,
}

/// Whether the op that has just been read as `op` must be read again, as a carried one. One that has regions or is
/// in generic form is made unregistered instead, so that no text is read twice at each depth.
#[inline]
pub(super) fn needs_carrying(input: &mut Input<'_, '_>, attempt: Attempt, op: &mut OpState, has_failed: bool) -> bool {
    input.state().ir.context().allows_unregistered_dialects() && decide(input, attempt, op, has_failed)
}

fn decide(input: &mut Input<'_, '_>, attempt: Attempt, op: &mut OpState, has_failed: bool) -> bool {
    let reached = input.upcoming().start;
    let state = input.state();
    let may_read_again = attempt.head.kind != T::String && state.scope.regions_entered() == attempt.regions;
    if has_failed {
        if !(may_read_again && state.is_open(op.name) && state.mentions_lacked_item(attempt.head.end, reached)) {
            return false;
        }
        state.take_errors_from(attempt.errors);
        return true;
    }
    if !state.lacked_items.affect(&state.ir, op) {
        return false;
    }
    if !may_read_again {
        op.unregister();
    }
    may_read_again
}

impl State<'_> {
    fn is_open(&self, name: OpName) -> bool {
        self.ir.context().dialect(name.dialect()).is_some_and(Dialect::is_open)
    }

    /// Whether a token from the offset `first` up to the one at `last` names what an open dialect lacks.
    #[cold]
    fn mentions_lacked_item(&mut self, first: u32, last: u32) -> bool {
        let text = self.text;
        let mut tokens = lexer::tokens_from(text, first as usize).take_while(|token| token.start <= last);
        tokens.any(|token| {
            let defs = match token.kind {
                T::HashIdentifier => Dialect::attrs,
                T::ExclamationIdentifier => Dialect::types,
                _ => return false,
            };
            let head = Head::of(text, token);
            if head.is_alias() {
                let alias = self.shared.aliases.get(&text[token.range()]);
                return alias.is_some_and(|alias| self.lacked_items.are_in(self.ir.context(), alias.item));
            }
            let dialect = self.ir.context().dialect(head.dialect).filter(|dialect| dialect.is_open());
            dialect.is_some_and(|dialect| {
                is_kept_as_text(self, &head, dialect, defs(dialect)) || is_former_spelling(self, &head, dialect)
            })
        })
    }
}
