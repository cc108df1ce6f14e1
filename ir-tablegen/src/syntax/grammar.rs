//! The state of the chumsky grammar, and what its productions share.

use ir_core::MAX_NESTING;
use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::{self, Jump, Session, Stop, TokenStream, rule};

use super::TokenKind as T;
use super::ast::{Statement, Word};
use super::statements::statement;
use crate::fault::{Fallible, Fault};
use crate::limits::Limit;
use crate::source_map::Offset;

pub(super) type Token = frontend::Token<T>;
pub(super) type Input<'s, 'p> = frontend::Input<'s, 'p, State<'s>>;
pub(super) type Parsed<O> = Result<O, Stop>;

/// A parser of TableGen that gives an `O`.
pub(super) trait Rule<'s, O>: frontend::Rule<'s, State<'s>, O> {}
impl<'s, O, P: frontend::Rule<'s, State<'s>, O>> Rule<'s, O> for P {}

pub(super) struct State<'s> {
    text: &'s str,
    jump: Jump,
    depth: usize,
    fault: Option<Fault>,
}

impl State<'_> {
    pub fn stop(&mut self, fault: Fault) -> Stop {
        self.fault.get_or_insert(fault);
        Stop
    }
}

impl<'s> Session<'s> for State<'s> {
    type Kind = T;

    fn text(&self) -> &'s str {
        self.text
    }

    fn jump(&self) -> &Jump {
        &self.jump
    }

    fn error_with_notes(&mut self, offset: Offset, message: String, notes: Vec<(Offset, String)>) -> Stop {
        let fault = Fault::error(message).or_at(offset);
        self.stop(notes.into_iter().fold(fault, |fault, (other, note)| fault.with_note(other, note)))
    }

    /// The line before may belong to another file, so only the end of the text gives way.
    fn gap_before(&self, found: Token) -> Option<Offset> {
        (found.kind == T::End).then(|| self.text.trim_end().len() as Offset)
    }
}

ir_parse::never_rewinds!(impl<'s> State<'s>, T);

#[cold]
pub(super) fn refuse(input: &mut Input<'_, '_>, at: Offset, message: impl Into<String>) -> Stop {
    input.state().stop(Fault::error(message).or_at(at))
}

/// Runs a production one level deeper. Every cycle in the grammar passes through here.
#[inline]
pub(super) fn nested<'s, 'p, O>(
    input: &mut Input<'s, 'p>,
    production: impl FnOnce(&mut Input<'s, 'p>) -> Parsed<O>,
) -> Parsed<O> {
    if input.state().depth >= MAX_NESTING {
        let at = input.upcoming().start;
        return Err(refuse(input, at, Limit::Nesting.message()));
    }
    input.state().depth += 1;
    let parsed = production(input);
    input.state().depth -= 1;
    parsed
}

/// `open inner close`
#[inline]
pub(super) fn enclosed<'s, O>(open: T, inner: impl Rule<'s, O>, close: T) -> impl Rule<'s, O> {
    rule(move |input| {
        let opener = input.expect(open)?;
        let value = input.parse(&inner)?;
        input.close(close, opener).map(|_| value)
    })
}

/// `item ("," item)*`
#[inline]
pub(super) fn commas<'s, O>(item: impl Fn(&mut Input<'s, '_>) -> Parsed<O>) -> impl Rule<'s, Vec<O>> {
    frontend::separated(rule(item), T::Comma).map(frontend::Items::into_vec)
}

/// `open (item ("," item)*)? close`
#[inline]
pub(super) fn list<'s, O>(open: T, item: impl Fn(&mut Input<'s, '_>) -> Parsed<O>, close: T) -> impl Rule<'s, Vec<O>> {
    frontend::list([open, T::Comma, close], rule(item)).map(frontend::Items::into_vec)
}

pub(super) fn word<'s>(input: &mut Input<'s, '_>) -> Parsed<Word<'s>> {
    let token = input.expect(T::Identifier)?;
    Ok(Word { text: input.text_of(token), at: token.start })
}

/// file = statement*
///
/// Each statement goes to `accept` as soon as it is read, so only one tree is in memory at a time.
pub(crate) fn parse(text: &str, mut accept: impl FnMut(&Statement<'_>) -> Fallible) -> Fallible {
    let mut state = State { text, jump: Jump::default(), depth: 0, fault: None };
    state.read_from(0, |input| {
        while !input.at(T::End) {
            accept(&statement(input)?).map_err(|fault| input.state().stop(fault))?;
        }
        Ok(())
    });
    state.fault.map_or(Ok(()), Err)
}
