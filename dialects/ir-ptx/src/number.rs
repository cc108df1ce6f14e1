//! Numbers: their spellings, and the arithmetic of constant expressions.

use std::cmp::Ordering;
use std::fmt::Write;

use ir_core::{ApFloat, Attr, FloatFormat, Type};

use crate::TokenKind as T;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Signed(i64),
    Unsigned(u64),
    /// The bits of a `0f` literal.
    Single(u32),
    /// The bits of any other float.
    Double(u64),
}

/// A number, or why there is none.
pub(crate) type Outcome = Result<Number, &'static str>;

const NEEDS_INTEGERS: &str = "this operator needs integers";

impl Number {
    /// The value of a literal.
    #[inline]
    pub fn parse(text: &str) -> Outcome {
        const MALFORMED: &str = "this number is malformed";
        let exact = |digits: usize, complaint| {
            u64::from_str_radix(&text[2..], 16).ok().filter(|_| text.len() == digits + 2).ok_or(complaint)
        };
        let (digits, radix) = match text.as_bytes() {
            bytes @ [b'1'..=b'9', ..] if bytes.len() <= 18 && bytes.iter().all(u8::is_ascii_digit) => {
                return Ok(Self::Signed(bytes.iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0'))));
            }
            [b'0', b'f' | b'F', ..] => return Ok(Self::Single(exact(8, "`0f` needs 8 hexadecimal digits")? as u32)),
            [b'0', b'd' | b'D', ..] => return exact(16, "`0d` needs 16 hexadecimal digits").map(Self::Double),
            [b'0', b'x' | b'X', ..] => (&text[2..], 16),
            [b'0', b'b' | b'B', ..] => (&text[2..], 2),
            bytes if bytes.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => {
                return text.parse().map(Self::double).map_err(|_| MALFORMED);
            }
            [b'0', ..] => (text, 8),
            _ => (text, 10),
        };
        let unsigned = digits.strip_suffix('U');
        match u64::from_str_radix(unsigned.unwrap_or(digits), radix) {
            Ok(value) => Ok(Self::integer(value, unsigned.is_some() || value > i64::MAX as u64)),
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
                Err("this number needs more than 64 bits")
            }
            Err(_) => Err(MALFORMED),
        }
    }

    pub fn integer(bits: u64, is_unsigned: bool) -> Self {
        if is_unsigned { Self::Unsigned(bits) } else { Self::Signed(bits as i64) }
    }

    fn double(value: f64) -> Self {
        Self::Double(value.to_bits())
    }

    fn truth(holds: bool) -> Self {
        Self::Signed(holds.into())
    }

    /// The bits of an integer.
    #[inline]
    pub fn as_integer(self) -> Option<i64> {
        match self {
            Self::Signed(value) => Some(value),
            Self::Unsigned(value) => Some(value as i64),
            _ => None,
        }
    }

    fn as_double(self) -> f64 {
        match self {
            Self::Signed(value) => value as f64,
            Self::Unsigned(value) => value as f64,
            Self::Single(bits) => f32::from_bits(bits).into(),
            Self::Double(bits) => f64::from_bits(bits),
        }
    }

    fn is_unsigned(self) -> bool {
        matches!(self, Self::Unsigned(_))
    }

    /// Once an expression is evaluated, an integer is just its bits.
    pub fn to_attr(self) -> Attr {
        match self {
            Self::Signed(value) => Attr::int(Type::I64, value),
            Self::Unsigned(value) => Attr::int(Type::I64, value as i64),
            Self::Single(bits) => Attr::float(ApFloat::from_bits(FloatFormat::F32, bits.into())),
            Self::Double(bits) => Attr::float(ApFloat::from_bits(FloatFormat::F64, bits.into())),
        }
    }

    /// Writes a literal with exactly this value.
    #[inline]
    pub fn write(self, out: &mut String) {
        // Writing to a `String` cannot fail.
        match self {
            Self::Signed(value) if value >= i32::MIN.into() => out.push_str(itoa::Buffer::new().format(value)),
            Self::Signed(value) => _ = write!(out, "0x{value:X}"),
            Self::Unsigned(value) => _ = write!(out, "0x{value:X}"),
            Self::Single(bits) => {
                out.push_str("0f");
                out.extend(
                    (0..8).rev().map(|place| char::from(b"0123456789ABCDEF"[(bits >> (4 * place)) as usize & 15])),
                );
            }
            Self::Double(bits) => _ = write!(out, "0d{bits:016X}"),
        }
    }

    pub fn unary(self, operator: T) -> Outcome {
        match (operator, self, self.as_integer()) {
            (T::Plus, ..) => Ok(self),
            (T::Minus, Self::Single(bits), _) => Ok(Self::Single(bits ^ 1 << 31)),
            (T::Minus, Self::Double(bits), _) => Ok(Self::Double(bits ^ 1 << 63)),
            (T::Minus, _, Some(value)) => Ok(Self::integer(value.wrapping_neg() as u64, self.is_unsigned())),
            (T::Bang, _, Some(value)) => Ok(Self::truth(value == 0)),
            (_, _, Some(value)) => Ok(Self::Unsigned(!value as u64)),
            (_, _, None) => Err(NEEDS_INTEGERS),
        }
    }

    pub fn binary(self, operator: T, other: Self) -> Outcome {
        let (Some(left), Some(right)) = (self.as_integer(), other.as_integer()) else {
            let left = self.as_double();
            let right = other.as_double();
            return Ok(Self::double(match operator {
                T::Plus => left + right,
                T::Minus => left - right,
                T::Star => left * right,
                T::Slash => left / right,
                _ => return compare(operator, left.partial_cmp(&right)),
            }));
        };
        let is_unsigned = self.is_unsigned() || other.is_unsigned();
        let a = left as u64;
        let b = right as u64;
        let bits = match operator {
            T::Plus => a.wrapping_add(b),
            T::Minus => a.wrapping_sub(b),
            T::Star => a.wrapping_mul(b),
            T::Slash | T::Percent if b == 0 => return Err("this divides by zero"),
            T::Slash if is_unsigned => a / b,
            T::Slash => left.wrapping_div(right) as u64,
            // Unlike C's, it takes its operands for unsigned.
            T::Percent => return Ok(Self::Unsigned(a % b)),
            T::ShiftLeft => return Ok(Self::integer(a.wrapping_shl(b as u32), self.is_unsigned())),
            T::ShiftRight if self.is_unsigned() => a.wrapping_shr(b as u32),
            T::ShiftRight => return Ok(Self::Signed(left.wrapping_shr(b as u32))),
            T::Ampersand => a & b,
            T::Bar => a | b,
            T::Caret => a ^ b,
            T::AndAnd => return Ok(Self::truth(a != 0 && b != 0)),
            T::OrOr => return Ok(Self::truth(a != 0 || b != 0)),
            _ => return compare(operator, Some(if is_unsigned { a.cmp(&b) } else { left.cmp(&right) })),
        };
        Ok(Self::integer(bits, is_unsigned))
    }

    /// `self ? yes : no`
    pub fn choose(self, yes: Self, no: Self) -> Outcome {
        Ok(if self.as_integer().ok_or("a condition must be an integer")? != 0 { yes } else { no })
    }
}

fn compare(operator: T, order: Option<Ordering>) -> Outcome {
    let test = match operator {
        T::Less => Ordering::is_lt,
        T::Greater => Ordering::is_gt,
        T::LessEqual => Ordering::is_le,
        T::GreaterEqual => Ordering::is_ge,
        T::EqualEqual => Ordering::is_eq,
        T::NotEqual => Ordering::is_ne,
        _ => return Err(NEEDS_INTEGERS),
    };
    Ok(Number::truth(order.map_or(operator == T::NotEqual, test)))
}
