//! The state of the chumsky grammar, and what its productions share.

use ir_core::MAX_NESTING;
use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::chumsky::input::{Checkpoint, Cursor};
use ir_parse::frontend::chumsky::inspector::Inspector;
use ir_parse::frontend::chumsky::primitive::custom;
use ir_parse::frontend::{self, Extra, Jump, Session, Stop, TokenStream, Tokens};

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
pub(super) trait Rule<'s, O>: Parser<'s, Tokens<'s, T>, O, Extra<State<'s>>> {}
impl<'s, O, P: Parser<'s, Tokens<'s, T>, O, Extra<State<'s>>>> Rule<'s, O> for P {}

pub(super) struct State<'s> {
    text: &'s str,
    jump: &'s Jump,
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

    fn jump(&self) -> &'s Jump {
        self.jump
    }

    fn expected(&mut self, what: &str, found: Token, opener: Option<Token>) -> Stop {
        let shown = match found.kind {
            T::End | T::Unterminated | T::StringLiteral | T::CodeLiteral => found.kind.description().to_owned(),
            _ => format!("`{}`", &self.text[found.range()]),
        };
        let at = if found.kind == T::End { self.text.trim_end().len() as Offset } else { found.start };
        let fault = Fault::error(format!("expected {what}, found {shown}")).or_at(at);
        self.stop(match opener {
            Some(opener) => fault.with_note(opener.start, "opened here"),
            None => fault,
        })
    }
}

/// The grammar never rewinds, so there is nothing to save.
impl<'s> Inspector<'s, Tokens<'s, T>> for State<'s> {
    type Checkpoint = ();
    #[inline]
    fn on_token(&mut self, _: &Token) {}
    #[inline]
    fn on_save<'p>(&self, _: &Cursor<'s, 'p, Tokens<'s, T>>) {}
    #[inline]
    fn on_rewind<'p>(&mut self, _: &Checkpoint<'s, 'p, Tokens<'s, T>, ()>) {}
}

/// A plain function as a combinator.
#[inline]
pub(super) fn rule<'s, O>(production: impl Fn(&mut Input<'s, '_>) -> Parsed<O>) -> impl Rule<'s, O> {
    custom(production)
}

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
pub(crate) fn parse(text: &str, accept: impl FnMut(&Statement<'_>) -> Fallible) -> Fallible {
    let (jump, accept) = (Jump::default(), std::cell::RefCell::new(accept));
    let mut state = State { text, jump: &jump, depth: 0, fault: None };
    let file = rule(|input| {
        while !input.at(T::End) {
            let statement = statement(input)?;
            accept.borrow_mut()(&statement).map_err(|fault| input.state().stop(fault))?;
        }
        Ok(())
    });
    file.parse_with_state(Tokens::new(text, 0, &jump), &mut state);
    state.fault.map_or(Ok(()), Err)
}
