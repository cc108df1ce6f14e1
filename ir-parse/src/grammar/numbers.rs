//! Numbers, whose bits depend on a type that often comes later.

use chumsky::Parser;
use ir_core::{ApFloat, ApInt, Era, FloatFormat, Type};

use super::{Parsed, Rule, State, T, Token};
use crate::frontend::{Rule as _, any, dispatch, expected, flag, spelled};

/// A literal as written.
#[derive(Clone, Copy)]
pub(super) struct Literal {
    pub token: Token,
    pub is_negative: bool,
}

/// number = "-"? (integer | float) | "true" | "false"
#[inline]
pub(super) fn number<'s>() -> impl Rule<'s, Literal> {
    flag(T::Minus).then_with(|is_negative| {
        let magnitude = dispatch! {
            T::Integer | T::FloatLiteral => any(),
            T::KwTrue | T::KwFalse if !is_negative => any(),
            _ => expected("a number"),
        };
        magnitude.map(move |token| Literal { token, is_negative })
    })
}

/// signed = "-"? integer
pub(super) fn signed<'s>() -> impl Rule<'s, i64> {
    flag(T::Minus).then(spelled(T::Integer)).try_build(|state: &mut State<'s>, (is_negative, (digits, start))| {
        let magnitude = ApInt::parse_magnitude(64, digits).and_then(|bits| bits.to_u64()).map(i128::from);
        let value =
            magnitude.and_then(|magnitude| i64::try_from(if is_negative { -magnitude } else { magnitude }).ok());
        value.ok_or_else(|| state.error(start, "this integer does not fit in 64 bits"))
    })
}

/// An integer from 0 to 2^32 - 1.
pub(super) fn unsigned<'s>() -> impl Rule<'s, u32> {
    spelled(T::Integer).try_build(|state: &mut State<'s>, (digits, start)| {
        let value = ApInt::parse_magnitude(32, digits).and_then(|bits| bits.to_u64());
        value.map(|value| value as u32).ok_or_else(|| state.error(start, "this integer does not fit in 32 bits"))
    })
}

impl State<'_> {
    /// The bits of `literal` as a value of the integer, index or float type `ty`.
    #[inline]
    pub fn bits_of(&mut self, literal: Literal, ty: Type) -> Parsed<ApInt> {
        let text = &self.text[literal.token.range()];
        let bits = match (ty.float_format(), ty.storage_width()) {
            (Some(format), _) => float_bits(literal, text, format).or_else(|problem| {
                // Early releases took `1` for `1.0`.
                let is_whole = self.is_as_old_as(Era::Early) && text.bytes().all(|byte| byte.is_ascii_digit());
                is_whole.then(|| ApFloat::parse_decimal(format, text, literal.is_negative).to_int_bits()).ok_or(problem)
            }),
            (None, Some(width)) => integer_bits(literal, text, ty, width),
            (None, None) => Err(format!("a number cannot have the type `{ty}`")),
        };
        bits.map_err(|problem| self.error(literal.token.start, problem))
    }
}

fn float_bits(literal: Literal, text: &str, format: FloatFormat) -> Result<ApInt, String> {
    let name = format.name();
    match literal.token.kind {
        T::FloatLiteral => Ok(ApFloat::parse_decimal(format, text, literal.is_negative).to_int_bits()),
        T::Integer if !text.starts_with("0x") => {
            Err(format!("a value of type `{name}` needs a decimal point: write `{text}.0`"))
        }
        T::Integer if literal.is_negative => Err("a float in hex spells its bits, so it takes no minus sign".into()),
        T::Integer => {
            ApInt::parse_magnitude(format.width(), text).ok_or_else(|| format!("these bits do not fit in `{name}`"))
        }
        _ => Err(format!("`{text}` is not a value of type `{name}`")),
    }
}

fn integer_bits(literal: Literal, text: &str, ty: Type, width: u32) -> Result<ApInt, String> {
    match literal.token.kind {
        T::Integer => {}
        T::KwTrue | T::KwFalse if width == 1 => return Ok(ApInt::from_bool(literal.token.kind == T::KwTrue)),
        _ => return Err(format!("`{text}` is not a value of type `{ty}`")),
    }
    ty.integer_literal(text, literal.is_negative).ok_or_else(|| format!("this integer is out of range for `{ty}`"))
}
