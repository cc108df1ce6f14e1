//! Combinators that decide by the next token, in place of chumsky's `just`, `or_not` and
//! `separated_by`, which try, fail and rewind.

use chumsky::primitive::custom;
use smallvec::SmallVec;

use super::session::deeper;
use super::{Input, Rule, Session, Token, TokenStream};

/// What [`separated`] and [`list`] give.
pub type Items<T> = SmallVec<[T; 4]>;

/// A token of this kind.
#[inline]
pub fn token<'s, S: Session<'s>>(kind: S::Kind) -> impl Rule<'s, S, Token<S::Kind>> {
    custom(move |input: &mut Input<'s, '_, S>| input.expect(kind))
}

/// The text of a token of this kind, and the offset at which it starts.
#[inline]
pub fn spelled<'s, S: Session<'s>>(kind: S::Kind) -> impl Rule<'s, S, (&'s str, u32)> {
    custom(move |input: &mut Input<'s, '_, S>| input.expect(kind).map(|token| (input.text_of(token), token.start)))
}

/// Whatever token is next, for an arm of [`dispatch!`] that has looked at it.
///
/// [`dispatch!`]: crate::dispatch
#[inline]
pub fn any<'s, S: Session<'s>>() -> impl Rule<'s, S, Token<S::Kind>> {
    custom(|input: &mut Input<'s, '_, S>| Ok(input.bump()))
}

/// The next token, which stays.
#[inline]
pub fn peek<'s, S: Session<'s>>() -> impl Rule<'s, S, Token<S::Kind>> {
    custom(|input: &mut Input<'s, '_, S>| Ok(input.upcoming()))
}

/// `kind?`, and whether it is there.
#[inline]
pub fn flag<'s, S: Session<'s>>(kind: S::Kind) -> impl Rule<'s, S, bool> {
    custom(move |input: &mut Input<'s, '_, S>| Ok(input.eat(kind)))
}

/// Reports that `what` should come next, and fails.
#[inline]
pub fn expected<'s, S: Session<'s>, T>(what: &str) -> impl Rule<'s, S, T> {
    custom(move |input: &mut Input<'s, '_, S>| Err(input.expected(what)))
}

/// The test whether the next token is of one of these kinds.
#[inline]
pub fn at<'s, S: Session<'s>, const N: usize>(kinds: [S::Kind; N]) -> impl Fn(&mut Input<'s, '_, S>) -> bool {
    move |input| kinds.iter().any(|&kind| input.at(kind))
}

/// The test whether the next token is of none of these kinds.
#[inline]
pub fn not_at<'s, S: Session<'s>, const N: usize>(kinds: [S::Kind; N]) -> impl Fn(&mut Input<'s, '_, S>) -> bool {
    move |input| kinds.iter().all(|&kind| !input.at(kind))
}

/// `item`, if the test `is_next` holds.
#[inline]
pub fn when<'s, S: Session<'s>, T>(
    is_next: impl Fn(&mut Input<'s, '_, S>) -> bool,
    item: impl Rule<'s, S, T>,
) -> impl Rule<'s, S, Option<T>> {
    custom(move |input: &mut Input<'s, '_, S>| is_next(input).then(|| input.parse(&item)).transpose())
}

/// `item*`, for as long as the test `is_next` holds.
#[inline]
pub fn many<'s, S: Session<'s>, T>(
    is_next: impl Fn(&mut Input<'s, '_, S>) -> bool,
    item: impl Rule<'s, S, T>,
) -> impl Rule<'s, S, Vec<T>> {
    custom(move |input: &mut Input<'s, '_, S>| {
        let mut items = Vec::new();
        while is_next(input) {
            items.push(input.parse(&item)?);
        }
        Ok(items)
    })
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

/// `open inner close`. The brackets are given as for [`list`], so that one constant serves both.
#[inline]
pub fn enclosed<'s, S: Session<'s>, T>(
    [open, _, close]: [S::Kind; 3],
    inner: impl Rule<'s, S, T>,
) -> impl Rule<'s, S, T> {
    custom(move |input: &mut Input<'s, '_, S>| {
        let opener = input.expect(open)?;
        let parsed = input.parse(&inner)?;
        input.close(close, opener).map(|_| parsed)
    })
}

/// The token of this kind that closes `opener`, for where [`enclosed`] would hide one of the two.
#[inline]
pub fn closer<'s, S: Session<'s>>(kind: S::Kind, opener: Token<S::Kind>) -> impl Rule<'s, S, Token<S::Kind>> {
    custom(move |input: &mut Input<'s, '_, S>| input.close(kind, opener))
}

/// `inner`, so many `levels` deeper. Past [`MAX_NESTING`](ir_core::MAX_NESTING), the grammar gives up. Every cycle
/// in a grammar should pass through here.
#[inline]
pub fn nested<'s, S: Session<'s>, T>(levels: usize, inner: impl Rule<'s, S, T>) -> impl Rule<'s, S, T> {
    custom(move |input: &mut Input<'s, '_, S>| deeper(input, levels, |input| input.parse(&inner)))
}
