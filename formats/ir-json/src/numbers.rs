//! Numbers to and from JSON, exactly, also for readers that have only doubles.

use ir_core::{ApFloat, ApInt, DYNAMIC, FloatFormat, Signedness, Type};

use crate::schema::{Extent, Number};

const LARGEST_EXACT: u64 = 1 << 53;

impl Number {
    pub fn of_i64(value: i64) -> Self {
        if value.unsigned_abs() <= LARGEST_EXACT { Self::Integer(value) } else { Self::Digits(value.to_string()) }
    }

    pub fn to_i64(&self) -> Option<i64> {
        match self {
            Self::Integer(value) => Some(*value),
            Self::Digits(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    /// The number with these bits, of an integer or float type.
    pub fn of_bits(ty: Type, bits: &ApInt) -> Self {
        if let Some(format) = ty.float_format() {
            let value = ApFloat::from_int_bits(format, bits);
            let double = value.to_f64();
            let is_exact = double.is_finite() && ApFloat::from_f64(format, double).bits() == value.bits();
            return if is_exact { Self::Float(double) } else { Self::Bits { bits: format!("{:#X}", value.bits()) } };
        }
        let is_signed = ty != Type::I1 && ty.signedness() != Some(Signedness::Unsigned);
        let small = if is_signed { bits.to_i64() } else { bits.to_u64().and_then(|value| value.try_into().ok()) };
        small.map(Self::of_i64).unwrap_or_else(|| {
            let mut digits = String::new();
            bits.write_decimal(is_signed, &mut digits);
            Self::Digits(digits)
        })
    }

    /// Its bits as a `ty`, if it is a value of that type. As in text, a float is rounded, and a signless
    /// integer may be given as signed or as unsigned.
    pub fn to_bits(&self, ty: Type) -> Option<ApInt> {
        match (self, ty.float_format()) {
            (Self::Integer(value), Some(format)) => float(format, *value as f64),
            (Self::Float(value), Some(format)) => float(format, *value),
            (Self::Bits { bits }, Some(format)) if is_digits(bits.strip_prefix("0x")?, 16) => {
                ApInt::parse_magnitude(format.width(), bits)
            }
            (Self::Integer(value), None) => integer(ty, &value.to_string()),
            (Self::Digits(digits), None) => integer(ty, digits),
            _ => None,
        }
    }
}

/// `value` rounded to `format`, unless it is out of its range.
fn float(format: FloatFormat, value: f64) -> Option<ApInt> {
    let rounded = ApFloat::from_f64(format, value);
    // A format without infinities gives its largest value. Halving is exact, so half of that tells it from rounding.
    let is_clamped = value.abs() > 4.0 && ApFloat::from_f64(format, value / 2.0).to_f64() * 2.0 != rounded.to_f64();
    (rounded.to_f64().is_finite() && !is_clamped).then(|| rounded.to_int_bits())
}

fn is_digits(text: &str, radix: u32) -> bool {
    !text.is_empty() && text.chars().all(|digit| digit.is_digit(radix))
}

fn integer(ty: Type, text: &str) -> Option<ApInt> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    is_digits(digits, 10).then(|| ty.integer_literal(digits, text.starts_with('-')))?
}

pub(crate) fn to_extent(value: i64) -> Extent {
    (value != DYNAMIC).then(|| Number::of_i64(value))
}

pub(crate) fn from_extent(extent: &Extent) -> Option<i64> {
    extent.as_ref().map_or(Some(DYNAMIC), |number| number.to_i64().filter(|&value| value != DYNAMIC))
}
