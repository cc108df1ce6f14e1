//! Combinators that decide by the next token, in place of chumsky's `just`, `or_not` and
//! `separated_by`, which try, fail and rewind.

use chumsky::Parser;
use chumsky::primitive::custom;
use smallvec::SmallVec;

use super::{Extra, Input, Session, Stop, Token, TokenStream, Tokens};

/// What [`separated`] and [`list`] give.
pub type Items<T> = SmallVec<[T; 4]>;

/// A chumsky parser that gives a `T` in the session `S`.
pub trait Rule<'s, S: Session<'s>, T>: Parser<'s, Tokens<'s, S::Kind>, T, Extra<S>> {}
impl<'s, S: Session<'s>, T, P: Parser<'s, Tokens<'s, S::Kind>, T, Extra<S>>> Rule<'s, S, T> for P {}

/// A production that is a plain function, as a parser.
#[inline]
pub fn rule<'s, S: Session<'s>, T>(
    production: impl Fn(&mut Input<'s, '_, S>) -> Result<T, Stop>,
) -> impl Rule<'s, S, T> {
    custom(production)
}

/// A token of this kind.
#[inline]
pub fn token<'s, S: Session<'s>>(kind: S::Kind) -> impl Rule<'s, S, Token<S::Kind>> {
    custom(move |input: &mut Input<'s, '_, S>| input.expect(kind))
}

/// `item`, if the next token is a `first`.
#[inline]
pub fn optional<'s, S: Session<'s>, T>(first: S::Kind, item: impl Rule<'s, S, T>) -> impl Rule<'s, S, Option<T>> {
    custom(move |input: &mut Input<'s, '_, S>| input.at(first).then(|| input.parse(&item)).transpose())
}

/// `(lead item)?`
#[inline]
pub fn after<'s, S: Session<'s>, T>(lead: S::Kind, item: impl Rule<'s, S, T>) -> impl Rule<'s, S, Option<T>> {
    custom(move |input: &mut Input<'s, '_, S>| input.eat(lead).then(|| input.parse(&item)).transpose())
}

/// `item (separator item)*`
#[inline]
pub fn separated<'s, S: Session<'s>, T>(item: impl Rule<'s, S, T>, separator: S::Kind) -> impl Rule<'s, S, Items<T>> {
    custom(move |input: &mut Input<'s, '_, S>| {
        let mut items = Items::new();
        while items.is_empty() || input.eat(separator) {
            items.push(input.parse(&item)?);
        }
        Ok(items)
    })
}

/// `open (item (separator item)*)? close`
#[inline]
pub fn list<'s, S: Session<'s>, T>(
    [open, separator, close]: [S::Kind; 3],
    item: impl Rule<'s, S, T>,
) -> impl Rule<'s, S, Items<T>> {
    custom(move |input: &mut Input<'s, '_, S>| {
        let opener = input.expect(open)?;
        let mut items = Items::new();
        while if items.is_empty() { !input.at(close) } else { input.eat(separator) } {
            items.push(input.parse(&item)?);
        }
        input.close(close, opener).map(|_| items)
    })
}
