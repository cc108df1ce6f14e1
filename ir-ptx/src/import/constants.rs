//! Constant expressions, which are evaluated as they are read.

use ir_parse::frontend::TokenStream;

use super::{Input, Parsed, Reader, T, Token, eat_directive};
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
fn checked(input: &mut Input<'_, '_>, token: Token, outcome: Outcome) -> Parsed<Number> {
    outcome.map_err(|fault| input.state().error(token.start, fault))
}

#[inline]
fn literal(input: &mut Input<'_, '_>) -> Parsed<Number> {
    let token = input.expect(T::Number)?;
    let outcome = Number::parse(input.text_of(token));
    checked(input, token, outcome)
}

/// A literal that counts something.
pub(super) fn size(input: &mut Input<'_, '_>) -> Parsed<i64> {
    let start = input.upcoming().start;
    match literal(input)? {
        Number::Signed(size) => Ok(size),
        Number::Unsigned(size) if size <= i64::MAX as u64 => Ok(size as i64),
        Number::Unsigned(_) => Err(input.state().error(start, "this number is too large here")),
        _ => Err(input.state().error(start, "this must be an integer")),
    }
}

/// An expression whose value is an integer.
pub(super) fn integer(input: &mut Input<'_, '_>) -> Parsed<i64> {
    let start = input.upcoming().start;
    expression(input)?.as_integer().ok_or_else(|| input.state().error(start, "this must be an integer"))
}

/// expression = binary ("?" expression ":" expression)?
#[inline]
pub(super) fn expression(input: &mut Input<'_, '_>) -> Parsed<Number> {
    let condition = binary(input, 0)?;
    if !input.at(T::Question) {
        return Ok(condition);
    }
    let question = input.bump();
    let (yes, no) = Reader::nested(input, 1, |input| {
        let yes = expression(input)?;
        input.expect(T::Colon)?;
        Ok((yes, expression(input)?))
    })?;
    checked(input, question, condition.choose(yes, no))
}

/// binary = unary (operator unary)*, with the operators that bind more tightly than `outer`
fn binary(input: &mut Input<'_, '_>, outer: u8) -> Parsed<Number> {
    let mut left = unary(input)?;
    while let Some(level) = precedence(input.upcoming().kind).filter(|&level| level > outer) {
        let operator = input.bump();
        let right = binary(input, level)?;
        left = checked(input, operator, left.binary(operator.kind, right))?;
    }
    Ok(left)
}

/// unary = literal | "WARP_SZ" | ("+" | "-" | "!" | "~" | "(.s64)" | "(.u64)") unary | "(" expression ")"
#[inline]
fn unary(input: &mut Input<'_, '_>) -> Parsed<Number> {
    let token = input.upcoming();
    match token.kind {
        T::Number => literal(input),
        T::Word if input.text_of(token) == WARP_SIZE.0 => {
            input.skip();
            Ok(Number::Signed(WARP_SIZE.1))
        }
        T::Plus | T::Minus | T::Bang | T::Tilde | T::LParen => Reader::nested(input, 1, prefixed),
        _ => Err(input.expected("a number")),
    }
}

fn prefixed(input: &mut Input<'_, '_>) -> Parsed<Number> {
    let token = input.bump();
    if token.kind != T::LParen {
        let outcome = unary(input)?.unary(token.kind);
        return checked(input, token, outcome);
    }
    let is_unsigned = eat_directive(input, "u64");
    if !is_unsigned && !eat_directive(input, "s64") {
        let value = expression(input)?;
        return input.close(T::RParen, token).map(|_| value);
    }
    input.close(T::RParen, token)?;
    let bits = unary(input)?.as_integer().ok_or("only an integer can be cast");
    checked(input, token, bits.map(|bits| Number::integer(bits as u64, is_unsigned)))
}
