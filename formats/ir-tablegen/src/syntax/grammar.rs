//! What the productions of the chumsky grammar share.

use std::cell::RefCell;

use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::{self, Items, Log, Reader, Rule as _, Stop, many, not_at, spelled};

use super::TokenKind as T;
use super::ast::{Statement, Word};
use super::statements::statement;
use crate::fault::{Fallible, Fault};
use crate::limits::Limit;
use crate::source_map::Offset;

pub(super) type Token = frontend::Token<T>;
pub(super) type State<'s> = Reader<'s, T, (), FirstFault>;
pub(super) type Input<'s, 'p> = frontend::Input<'s, 'p, State<'s>>;
pub(super) type Parsed<O> = Result<O, Stop>;

/// A parser of TableGen that gives an `O`.
pub(super) trait Rule<'s, O>: frontend::Rule<'s, State<'s>, O> {}
impl<'s, O, P: frontend::Rule<'s, State<'s>, O>> Rule<'s, O> for P {}

pub(super) const PARENS: [T; 3] = [T::LParen, T::Comma, T::RParen];
pub(super) const SQUARES: [T; 3] = [T::LSquare, T::Comma, T::RSquare];
pub(super) const BRACES: [T; 3] = [T::LBrace, T::Comma, T::RBrace];
pub(super) const ANGLES: [T; 3] = [T::Less, T::Comma, T::Greater];

/// Reading ends at the first error. It keeps its offsets, for the source map to trace back.
#[derive(Default)]
pub(super) struct FirstFault(Option<Fault>);

impl FirstFault {
    pub fn stop(&mut self, fault: Fault) -> Stop {
        self.0.get_or_insert(fault);
        Stop
    }
}

impl Log<T> for FirstFault {
    fn error(&mut self, _: &str, offset: Offset, message: String, notes: Vec<(Offset, String)>) {
        let fault = Fault::error(message).or_at(offset);
        self.stop(notes.into_iter().fold(fault, |fault, (other, note)| fault.with_note(other, note)));
    }

    fn is_full(&self) -> bool {
        self.0.is_some()
    }

    /// The line before may belong to another file, so only the end of the text gives way.
    fn gap_before(&self, text: &str, found: Token) -> Option<Offset> {
        (found.kind == T::End).then(|| text.trim_end().len() as Offset)
    }

    fn too_deep(&self) -> String {
        Limit::Nesting.message()
    }
}

/// `item ("," item)*`
#[inline]
pub(super) fn commas<'s, O>(item: impl Rule<'s, O>) -> impl Rule<'s, Vec<O>> {
    frontend::separated(item, T::Comma).map(Items::into_vec)
}

/// `open (item ("," item)*)? close`
#[inline]
pub(super) fn list<'s, O>(brackets: [T; 3], item: impl Rule<'s, O>) -> impl Rule<'s, Vec<O>> {
    frontend::list(brackets, item).map(Items::into_vec)
}

pub(super) fn word<'s>() -> impl Rule<'s, Word<'s>> {
    spelled(T::Identifier).map(|(text, at)| Word { text, at })
}

/// file = statement*
///
/// Each statement goes to `accept` as soon as it is read, so only one tree is in memory at a time.
pub(crate) fn parse(text: &str, accept: impl FnMut(&Statement<'_>) -> Fallible) -> Fallible {
    let accept = RefCell::new(accept);
    let accepted =
        statement().try_build(|state, read| accept.borrow_mut()(&read).map_err(|fault| state.log().stop(fault)));
    let mut state = State::with_log(text, (), FirstFault::default());
    state.read(many(not_at([T::End]), accepted));
    state.log().0.take().map_or(Ok(()), Err)
}
