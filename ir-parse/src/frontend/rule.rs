//! What can be done with a parser, beyond what chumsky offers.

use chumsky::Parser;
use chumsky::primitive::custom;

use super::{Extra, Input, Session, Stop, Token, TokenStream, Tokens};

/// A chumsky parser that gives a `T` in the session `S`.
///
/// chumsky skips the function of a `map` whose output is ignored. The functions given to these methods always run,
/// so they may change the state.
pub trait Rule<'s, S: Session<'s>, T>: Parser<'s, Tokens<'s, S::Kind>, T, Extra<S>> {
    /// Also gives the offset at which it starts.
    #[inline]
    fn located(self) -> impl Rule<'s, S, (u32, T)>
    where
        Self: Sized,
    {
        rule(move |input: &mut Input<'s, '_, S>| Ok((input.upcoming().start, input.parse(&self)?)))
    }

    /// Makes something of the output, with the state at hand.
    #[inline]
    fn build<U>(self, make: impl Fn(&mut S, T) -> U) -> impl Rule<'s, S, U>
    where
        Self: Sized,
    {
        rule(move |input: &mut Input<'s, '_, S>| input.parse(&self).map(|parsed| make(input.state(), parsed)))
    }

    /// Like [`build`](Self::build), but `make` may report an error and fail.
    #[inline]
    fn try_build<U>(self, make: impl Fn(&mut S, T) -> Result<U, Stop>) -> impl Rule<'s, S, U>
    where
        Self: Sized,
    {
        rule(move |input: &mut Input<'s, '_, S>| input.parse(&self).and_then(|parsed| make(input.state(), parsed)))
    }

    /// Goes on with a parser that depends on the output.
    #[inline]
    fn then_with<U, P: Rule<'s, S, U>>(self, next: impl Fn(T) -> P) -> impl Rule<'s, S, U>
    where
        Self: Sized,
    {
        rule(move |input: &mut Input<'s, '_, S>| input.parse(&self).and_then(|parsed| input.parse(next(parsed))))
    }

    /// `self item*`, with an item for as long as `is_next` holds. Each is joined to the output as soon as it is read.
    #[inline]
    fn fold_while<U>(
        self,
        is_next: impl Fn(&mut Input<'s, '_, S>) -> bool,
        item: impl Rule<'s, S, U>,
        join: impl Fn(&mut S, T, U) -> Result<T, Stop>,
    ) -> impl Rule<'s, S, T>
    where
        Self: Sized,
    {
        rule(move |input: &mut Input<'s, '_, S>| {
            let mut joined = input.parse(&self)?;
            while is_next(input) {
                let next = input.parse(&item)?;
                joined = join(input.state(), joined, next)?;
            }
            Ok(joined)
        })
    }

    /// If it fails, `recover` is given its first token, and moves to where reading can go on.
    #[inline]
    fn or_recover(
        self,
        recover: impl Fn(&mut Input<'s, '_, S>, Token<S::Kind>) -> Result<T, Stop>,
    ) -> impl Rule<'s, S, T>
    where
        Self: Sized,
    {
        rule(move |input: &mut Input<'s, '_, S>| {
            let first = input.upcoming();
            input.parse(&self).or_else(|_| recover(input, first))
        })
    }
}

impl<'s, S: Session<'s>, T, P: Parser<'s, Tokens<'s, S::Kind>, T, Extra<S>>> Rule<'s, S, T> for P {}

/// A production that is a plain function, as a parser.
#[inline]
pub fn rule<'s, S: Session<'s>, T>(
    production: impl Fn(&mut Input<'s, '_, S>) -> Result<T, Stop>,
) -> impl Rule<'s, S, T> {
    custom(production)
}
