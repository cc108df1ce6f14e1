//! The elementwise ops on single elements.

use std::cmp::Ordering;

use ir_core::{ApFloat, ApInt, Dense, FloatFormat, OpName, Rounding, Type};

use crate::shared::tensor::is_unsigned;
use crate::stablehlo::ops::*;

#[derive(Clone)]
pub(super) enum Scalar {
    Bool(bool),
    Int { bits: ApInt, is_signed: bool },
    Float(ApFloat),
    Complex(ApFloat, ApFloat),
}

impl Scalar {
    /// The elements that `dense` stores: one, for a splat.
    pub fn all_of(dense: Dense<'_>) -> Option<Vec<Scalar>> {
        let element = dense.ty().element()?;
        if let Some(format) = element.complex_part().and_then(Type::float_format) {
            let parts: Vec<ApFloat> = dense.numbers().map(|bits| ApFloat::from_int_bits(format, &bits)).collect();
            return Some(
                parts.as_chunks().0.iter().map(|&[real, imaginary]| Scalar::Complex(real, imaginary)).collect(),
            );
        }
        let read = |bits: ApInt| match element.float_format() {
            Some(format) => Scalar::Float(ApFloat::from_int_bits(format, &bits)),
            None if element == Type::I1 => Scalar::Bool(!bits.is_zero()),
            None => Scalar::Int { bits, is_signed: !is_unsigned(element) },
        };
        Some(dense.numbers().map(read).collect())
    }

    /// Adds it to the stored form of dense elements.
    pub fn push_to(&self, bytes: &mut Vec<u8>) {
        match self {
            Scalar::Bool(value) => Dense::push_number(bytes, &ApInt::from_bool(*value)),
            Scalar::Int { bits, .. } => Dense::push_number(bytes, bits),
            Scalar::Float(value) => Dense::push_number(bytes, &value.to_int_bits()),
            Scalar::Complex(real, imaginary) => {
                Dense::push_number(bytes, &real.to_int_bits());
                Dense::push_number(bytes, &imaginary.to_int_bits());
            }
        }
    }
}

/// Whether IEEE 754 says what becomes of a result that the format cannot hold.
fn is_ieee(format: FloatFormat) -> bool {
    format.has_infinity() && format.has_nan()
}

/// What an op of one operand does to each class of element that it can be evaluated for.
pub(super) struct Unary {
    pub name: OpName,
    boolean: fn(bool) -> Option<bool>,
    integer: fn(&ApInt) -> Option<ApInt>,
    float: fn(ApFloat) -> Option<ApFloat>,
}

const fn unary(name: OpName) -> Unary {
    Unary { name, boolean: |_| None, integer: |_| None, float: |_| None }
}

pub(super) static UNARY: [Unary; 11] = [
    Unary { boolean: |x| Some(!x), integer: |x| Some(!x), ..unary(Not::NAME) },
    Unary { integer: |x| Some(-x), float: |x| Some(-x), ..unary(Negate::NAME) },
    Unary { integer: |x| Some(x.abs()), float: |x| Some(x.abs()), ..unary(Abs::NAME) },
    Unary { integer: |x| Some(integer_sign(x)), float: |x| Some(float_sign(x)), ..unary(Sign::NAME) },
    Unary { integer: |x| Some(ApInt::from_u64(x.width(), x.count_ones().into())), ..unary(Popcnt::NAME) },
    Unary { integer: |x| Some(ApInt::from_u64(x.width(), x.leading_zeros().into())), ..unary(CountLeadingZeros::NAME) },
    Unary { float: |x| Some(x.round_to_integral(Rounding::Up)), ..unary(Ceil::NAME) },
    Unary { float: |x| Some(x.round_to_integral(Rounding::Down)), ..unary(Floor::NAME) },
    Unary { float: |x| Some(x.round_to_integral(Rounding::NearestAway)), ..unary(RoundNearestAfz::NAME) },
    Unary { float: |x| Some(x.round_to_integral(Rounding::NearestEven)), ..unary(RoundNearestEven::NAME) },
    // An `f64` has more than twice the digits of each narrower format, so rounding twice does no harm.
    Unary { float: |x| Some(from_host(x.format(), x.to_f64().sqrt())), ..unary(Sqrt::NAME) },
];

/// What this machine has computed, without the sign that it happens to give a NaN.
fn from_host(format: FloatFormat, value: f64) -> ApFloat {
    if value.is_nan() { ApFloat::nan(format) } else { ApFloat::from_f64(format, value) }
}

fn integer_sign(value: &ApInt) -> ApInt {
    ApInt::from_i64(value.width(), if value.is_negative() { -1 } else { i64::from(!value.is_zero()) })
}

fn float_sign(value: ApFloat) -> ApFloat {
    if value.is_nan() || value.is_zero() { value } else { ApFloat::from_f64(value.format(), 1.0).copysign(value) }
}

impl Unary {
    pub fn apply(&self, operand: &Scalar) -> Option<Scalar> {
        match *operand {
            Scalar::Bool(value) => (self.boolean)(value).map(Scalar::Bool),
            Scalar::Int { ref bits, is_signed } => Some(Scalar::Int { bits: (self.integer)(bits)?, is_signed }),
            Scalar::Float(value) if is_ieee(value.format()) => (self.float)(value).map(Scalar::Float),
            Scalar::Complex(real, imaginary) if self.name == Negate::NAME => Some(Scalar::Complex(-real, -imaginary)),
            _ => None,
        }
    }
}

/// The same for an op of two operands. That for integers is also told whether they are signed.
pub(super) struct Binary {
    pub name: OpName,
    boolean: fn(bool, bool) -> Option<bool>,
    integer: fn(&ApInt, &ApInt, bool) -> Option<ApInt>,
    float: fn(ApFloat, ApFloat) -> Option<ApFloat>,
}

const fn binary(name: OpName) -> Binary {
    Binary { name, boolean: |_, _| None, integer: |_, _, _| None, float: |_, _| None }
}

pub(super) static BINARY: [Binary; 14] = [
    Binary { name: Add::NAME, boolean: |x, y| Some(x | y), integer: |x, y, _| Some(x + y), float: |x, y| Some(x + y) },
    Binary { integer: |x, y, _| Some(x - y), float: |x, y| Some(x - y), ..binary(Subtract::NAME) },
    Binary {
        name: Multiply::NAME,
        boolean: |x, y| Some(x & y),
        integer: |x, y, _| Some(x * y),
        float: |x, y| Some(x * y),
    },
    Binary {
        integer: |x, y, is_signed| if is_signed { x.sdiv(y) } else { x.udiv(y) },
        float: |x, y| Some(x / y),
        ..binary(Divide::NAME)
    },
    Binary {
        integer: |x, y, is_signed| if is_signed { x.srem(y) } else { x.urem(y) },
        // The remainder is exact, in any format.
        float: |x, y| Some(from_host(x.format(), x.to_f64() % y.to_f64())),
        ..binary(Remainder::NAME)
    },
    Binary { integer: power, ..binary(Power::NAME) },
    Binary {
        name: Maximum::NAME,
        boolean: |x, y| Some(x | y),
        integer: |x, y, is_signed| Some(if order(x, y, is_signed).is_lt() { y } else { x }.clone()),
        float: |x, y| Some(x.maximum(y)),
    },
    Binary {
        name: Minimum::NAME,
        boolean: |x, y| Some(x & y),
        integer: |x, y, is_signed| Some(if order(x, y, is_signed).is_gt() { y } else { x }.clone()),
        float: |x, y| Some(x.minimum(y)),
    },
    Binary { boolean: |x, y| Some(x & y), integer: |x, y, _| Some(x & y), ..binary(And::NAME) },
    Binary { boolean: |x, y| Some(x | y), integer: |x, y, _| Some(x | y), ..binary(Or::NAME) },
    Binary { boolean: |x, y| Some(x ^ y), integer: |x, y, _| Some(x ^ y), ..binary(Xor::NAME) },
    Binary {
        integer: |x, y, _| Some(shift(y).map_or(ApInt::zero(x.width()), |by| x.shl(by))),
        ..binary(ShiftLeft::NAME)
    },
    Binary {
        integer: |x, y, _| Some(shift(y).map_or(ApInt::zero(x.width()), |by| x.lshr(by))),
        ..binary(ShiftRightLogical::NAME)
    },
    Binary { integer: |x, y, _| Some(x.ashr(shift(y).unwrap_or(x.width() - 1))), ..binary(ShiftRightArithmetic::NAME) },
];

fn order(left: &ApInt, right: &ApInt, is_signed: bool) -> Ordering {
    if is_signed { left.scmp(right) } else { left.ucmp(right) }
}

/// The amount of a shift, unless it moves every bit out.
fn shift(amount: &ApInt) -> Option<u32> {
    u32::try_from(amount.to_u64()?).ok().filter(|&by| by < amount.width())
}

fn power(base: &ApInt, exponent: &ApInt, is_signed: bool) -> Option<ApInt> {
    if is_signed && exponent.is_negative() {
        return None;
    }
    let mut result = ApInt::one(base.width());
    for bit in (0..exponent.width()).rev() {
        result = &result * &result;
        if exponent.bit(bit) {
            result = &result * base;
        }
    }
    Some(result)
}

impl Binary {
    pub fn of(name: OpName) -> Option<&'static Binary> {
        BINARY.iter().find(|binary| binary.name == name)
    }

    pub fn apply(&self, lhs: &Scalar, rhs: &Scalar) -> Option<Scalar> {
        match (lhs, rhs) {
            (&Scalar::Bool(x), &Scalar::Bool(y)) => (self.boolean)(x, y).map(Scalar::Bool),
            (&Scalar::Int { bits: ref x, is_signed }, Scalar::Int { bits: y, .. }) => {
                Some(Scalar::Int { bits: (self.integer)(x, y, is_signed)?, is_signed })
            }
            (&Scalar::Float(x), &Scalar::Float(y)) if is_ieee(x.format()) => (self.float)(x, y).map(Scalar::Float),
            (&Scalar::Complex(a, b), &Scalar::Complex(c, d)) if [Add::NAME, Subtract::NAME].contains(&self.name) => {
                Some(Scalar::Complex((self.float)(a, c)?, (self.float)(b, d)?))
            }
            _ => None,
        }
    }
}

/// Whether `lhs` and `rhs` stand in the relation `direction`, such as `LT`.
pub(super) fn compare(direction: &str, is_total: bool, lhs: &Scalar, rhs: &Scalar) -> Option<bool> {
    let ordering = match (lhs, rhs) {
        (Scalar::Bool(x), Scalar::Bool(y)) => Some(x.cmp(y)),
        (Scalar::Int { bits: x, is_signed }, Scalar::Int { bits: y, .. }) => Some(order(x, y, *is_signed)),
        (&Scalar::Float(x), &Scalar::Float(y)) if !is_total => x.compare(y),
        (&Scalar::Float(x), &Scalar::Float(y)) if is_ieee(x.format()) => Some(total_rank(x).cmp(&total_rank(y))),
        _ => return None,
    };
    let holds = match direction {
        "EQ" | "NE" => Ordering::is_eq,
        "GE" => Ordering::is_ge,
        "GT" => Ordering::is_gt,
        "LE" => Ordering::is_le,
        _ => Ordering::is_lt,
    };
    Some(ordering.is_some_and(holds) != (direction == "NE"))
}

/// The place of a float in IEEE 754's total order.
fn total_rank(value: ApFloat) -> i128 {
    let sign = 1 << (value.format().width() - 1);
    let magnitude = (value.bits() & (sign - 1)) as i128;
    if value.bits() & sign == 0 { magnitude } else { -1 - magnitude }
}

/// `value` as an element of the type `to`, unless that has no such value and implementations choose differently.
pub(super) fn convert(value: &Scalar, to: Type) -> Option<Scalar> {
    if let Some(part) = to.complex_part() {
        let zero = ApFloat::zero(part.float_format()?);
        let imaginary = if let Scalar::Complex(_, imaginary) = *value { imaginary } else { zero };
        return match (convert(value, part)?, convert(&Scalar::Float(imaginary), part)?) {
            (Scalar::Float(real), Scalar::Float(imaginary)) => Some(Scalar::Complex(real, imaginary)),
            _ => None,
        };
    }
    let is_signed = !is_unsigned(to);
    match (value, to.float_format()) {
        (&Scalar::Bool(flag), _) => convert(&Scalar::Int { bits: ApInt::from_bool(flag), is_signed: false }, to),
        (Scalar::Complex(..), _) if to == Type::I1 => None,
        (&Scalar::Complex(real, _), _) => convert(&Scalar::Float(real), to),
        (Scalar::Int { bits, .. }, _) if to == Type::I1 => Some(Scalar::Bool(!bits.is_zero())),
        (Scalar::Float(float), _) if to == Type::I1 => Some(Scalar::Bool(!float.is_zero())),
        (Scalar::Int { bits, is_signed: was_signed }, None) => {
            Some(Scalar::Int { bits: bits.resize(to.width()?, *was_signed), is_signed })
        }
        (Scalar::Int { bits, is_signed }, Some(format)) => {
            is_ieee(format).then(|| Scalar::Float(ApFloat::from_int(format, bits, *is_signed)))
        }
        (Scalar::Float(float), None) => Some(Scalar::Int { bits: float.to_int(to.width()?, is_signed)?, is_signed }),
        (Scalar::Float(float), Some(format)) => {
            let converted = float.convert(format, Rounding::NearestEven).0;
            (is_ieee(format) || converted.to_f64() == float.to_f64()).then_some(Scalar::Float(converted))
        }
    }
}
