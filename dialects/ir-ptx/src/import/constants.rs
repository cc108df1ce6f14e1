//! Constant expressions, which are evaluated as they are read.

use ir_core::Attr;
use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::{Rule as _, TokenStream, any, closer, dispatch, expected, nested, optional, spelled, token};

use super::{Input, Parsed, Reader, Rule, T, Token, at_name, rule, upcoming_directive};
use crate::number::{Number, Outcome};

/// The one constant that PTX defines.
pub(super) const WARP_SIZE: (&str, i64) = ("WARP_SZ", 32);

/// C's binary operators; a higher number binds more tightly.
#[inline]
fn precedence(operator: T) -> Option<u8> {
    Some(match operator {
        T::OrOr => 1,
        T::AndAnd => 2,
        T::Bar => 3,
        T::Caret => 4,
        T::Ampersand => 5,
        T::EqualEqual | T::NotEqual => 6,
        T::Less | T::Greater | T::LessEqual | T::GreaterEqual => 7,
        T::ShiftLeft | T::ShiftRight => 8,
        T::Plus | T::Minus => 9,
        T::Star | T::Slash | T::Percent => 10,
        _ => return None,
    })
}

#[inline]
fn checked(reader: &mut Reader<'_>, start: u32, outcome: Outcome) -> Parsed<Number> {
    outcome.map_err(|fault| reader.error(start, fault))
}

#[inline]
fn literal<'s>() -> impl Rule<'s, Number> {
    spelled(T::Number).try_build(|reader, (text, start)| checked(reader, start, Number::parse(text)))
}

/// A literal that counts something.
pub(super) fn size<'s>() -> impl Rule<'s, i64> {
    literal().located().try_build(|reader, (start, number)| match number {
        Number::Signed(size) => Ok(size),
        Number::Unsigned(size) if size <= i64::MAX as u64 => Ok(size as i64),
        Number::Unsigned(_) => Err(reader.error(start, "this number is too large here")),
        _ => Err(reader.error(start, "this must be an integer")),
    })
}

/// An expression whose value is an integer.
pub(super) fn integer<'s>() -> impl Rule<'s, i64> {
    expression().located().try_build(|reader, (start, number)| {
        number.as_integer().ok_or_else(|| reader.error(start, "this must be an integer"))
    })
}

/// An expression, as a term.
#[inline]
pub(super) fn number<'s>() -> impl Rule<'s, Attr> {
    expression().build(|reader, number| reader.number(number))
}

/// expression = binary ("?" expression ":" expression)?
#[inline]
pub(super) fn expression<'s>() -> impl Rule<'s, Number> {
    let choices = rule(|input| input.parse(nested(1, expression().then_ignore(token(T::Colon)).then(expression()))));
    binary(0).then(optional(T::Question, any().then(choices))).try_build(|reader, (first, choices)| match choices {
        Some((question, (yes, no))) => checked(reader, question.start, first.choose(yes, no)),
        None => Ok(first),
    })
}

/// binary = unary (operator binary)*, with the operators that bind more tightly than `outer`
#[inline]
fn binary<'s>(outer: u8) -> impl Rule<'s, Number> {
    let level = |input: &mut Input<'s, '_>| precedence(input.upcoming().kind).unwrap_or(0);
    let next = rule(move |input| {
        let right = binary(level(input));
        input.parse(any().then(right))
    });
    unary().fold_while(
        move |input| level(input) > outer,
        next,
        |reader, left, (operator, right)| checked(reader, operator.start, left.binary(operator.kind, right)),
    )
}

/// unary = literal | "WARP_SZ" | ("+" | "-" | "!" | "~") unary | "(" parenthesized
#[inline]
fn unary<'s>() -> impl Rule<'s, Number> {
    dispatch! { |input|
        T::Number => literal(),
        T::Word if !at_name(input) => any().to(Number::Signed(WARP_SIZE.1)),
        T::Plus | T::Minus | T::Bang | T::Tilde => {
            let signed = nested(1, any().then(unary()));
            signed.try_build(|reader, (sign, operand)| checked(reader, sign.start, operand.unary(sign.kind)))
        },
        T::LParen => nested(1, any().then_with(parenthesized)),
        _ => expected("a number"),
    }
}

/// parenthesized = (".s64" | ".u64") ")" unary | expression ")"
fn parenthesized<'s>(opener: Token) -> impl Rule<'s, Number> {
    dispatch! { |input| by upcoming_directive(input);
        Some(ty @ ("s64" | "u64")) => {
            any().then(closer(T::RParen, opener)).ignore_then(unary()).try_build(|reader, operand| {
                let bits = operand.as_integer().ok_or("only an integer can be cast");
                checked(reader, opener.start, bits.map(|bits| Number::integer(bits as u64, ty == "u64")))
            })
        },
        _ => expression().then_ignore(closer(T::RParen, opener)),
    }
}
