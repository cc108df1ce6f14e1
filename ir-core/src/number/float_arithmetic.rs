//! Correctly rounded arithmetic. Operands must share a format.
//!
//! Narrow formats compute in `f64`: it has more than twice their precision, so rounding twice is harmless.
//! Wide ones compute on integers. NaNs never come from the host, whose choice of them varies.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use num_bigint::BigInt;
use num_traits::Zero;

use super::float::Class;
use super::float_format::Specials;
use super::{ApFloat, FloatFormat, Rounding};

/// `integer * 2^exponent`.
type Scaled = (BigInt, i32);

/// Applies `combine` to the integers once they share an exponent.
fn aligned(a: Scaled, b: Scaled, combine: fn(BigInt, BigInt) -> BigInt) -> Scaled {
    let exponent = a.1.min(b.1);
    (combine(a.0 << (a.1 - exponent), b.0 << (b.1 - exponent)), exponent)
}

fn product(a: Scaled, b: Scaled) -> Scaled {
    (a.0 * b.0, a.1 + b.1)
}

/// Enough bits of the quotient for any format, and a last one that records a remainder.
fn quotient(a: Scaled, b: Scaled) -> Scaled {
    const EXTRA_BITS: i32 = 256;
    let dividend = a.0 << EXTRA_BITS;
    let whole: BigInt = &dividend / &b.0;
    let sticky = if (dividend % b.0).is_zero() { BigInt::ZERO } else { num_traits::Signed::signum(&whole) };
    (whole * 2 + sticky, a.1 - b.1 - EXTRA_BITS - 1)
}

impl ApFloat {
    /// An `f64` of the same class and sign, which decides every result that is zero, infinite or NaN.
    fn stand_in(self) -> f64 {
        match self.class() {
            Class::Finite { .. } if self.is_negative() => -1.0,
            Class::Finite { .. } => 1.0,
            _ => self.to_f64(),
        }
    }

    fn from_host(format: FloatFormat, result: f64) -> Self {
        if result.is_nan() { Self::nan(format) } else { Self::from_f64(format, result) }
    }

    fn first_nan(operands: &[Self]) -> Option<Self> {
        operands.iter().find(|operand| operand.is_nan()).map(|nan| nan.quieted())
    }

    #[inline]
    fn operate(self, other: Self, host: fn(f64, f64) -> f64, exact: fn(Scaled, Scaled) -> Scaled) -> Self {
        let format = self.format();
        debug_assert_eq!(format, other.format(), "operands must have the same format");
        if let Some(nan) = Self::first_nan(&[self, other]) {
            return nan;
        }
        if format.width() <= 64 {
            return Self::from_host(format, host(self.to_f64(), other.to_f64()));
        }
        let outline = host(self.stand_in(), other.stand_in());
        match (self.to_scaled(), other.to_scaled()) {
            (Some(a), Some(b)) if outline.is_finite() => match exact(a, b) {
                (value, _) if value.is_zero() => Self::from_f64(format, outline),
                (value, exponent) => Self::round_big(format, &value, exponent),
            },
            // Only the remainder by an infinity is neither special nor computed above.
            _ if outline.is_normal() => self,
            _ => Self::from_host(format, outline),
        }
    }

    /// `self * factor + addend`, rounded once.
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        let format = self.format();
        if let (Some(a), Some(b), Some(c)) = (self.to_scaled(), factor.to_scaled(), addend.to_scaled()) {
            let (value, exponent) = aligned(product(a, b), c, Add::add);
            if !value.is_zero() {
                return Self::round_big(format, &value, exponent);
            }
        }
        Self::first_nan(&[self, factor, addend])
            .unwrap_or_else(|| Self::from_host(format, self.stand_in() * factor.stand_in() + addend.stand_in()))
    }

    /// The value with its sign cleared.
    pub fn abs(self) -> Self {
        if self.is_negative() { -self } else { self }
    }

    /// The value with the sign of `sign`.
    pub fn copysign(self, sign: Self) -> Self {
        if self.is_negative() == sign.is_negative() { self } else { -self }
    }

    /// The numeric order, in which the zeros are equal. `None` if either is a NaN.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        let key = |x: Self| if x.is_negative() { -(x.magnitude() as i128) } else { x.magnitude() as i128 };
        (!self.is_nan() && !other.is_nan()).then(|| key(self).cmp(&key(other)))
    }

    /// `other` if it lies on the `wanted` side of `self`, where `-0.0` is less than `+0.0`.
    fn extreme(self, other: Self, wanted: Ordering) -> Self {
        let order = other.compare(self).map(|order| order.then(self.is_negative().cmp(&other.is_negative())));
        Self::first_nan(&[self, other]).unwrap_or(if order == Some(wanted) { other } else { self })
    }

    fn extreme_number(self, other: Self, wanted: Ordering) -> Self {
        if other.is_nan() {
            self
        } else if self.is_nan() && !self.is_signaling() {
            other
        } else {
            self.extreme(other, wanted)
        }
    }

    /// The lesser value, or a NaN if either is one.
    pub fn minimum(self, other: Self) -> Self {
        self.extreme(other, Ordering::Less)
    }

    /// The greater value, or a NaN if either is one.
    pub fn maximum(self, other: Self) -> Self {
        self.extreme(other, Ordering::Greater)
    }

    /// The lesser value, ignoring a NaN unless `self` is a signaling one.
    pub fn minnum(self, other: Self) -> Self {
        self.extreme_number(other, Ordering::Less)
    }

    /// The greater value, ignoring a NaN unless `self` is a signaling one.
    pub fn maxnum(self, other: Self) -> Self {
        self.extreme_number(other, Ordering::Greater)
    }

    /// The value rounded to a whole number.
    pub fn round_to_integral(self, rounding: Rounding) -> Self {
        match self.class() {
            Class::Finite { significand, exponent: exponent @ ..0 } => {
                let (whole, _) = rounding.shift_right(self.is_negative(), significand, exponent.unsigned_abs());
                Self::round(self.format(), self.is_negative(), whole, 0, rounding).0
            }
            _ => self.quieted(),
        }
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident = $exact:expr;)*) => {$(
        impl $trait for ApFloat {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.operate(other, $trait::$method, $exact)
            }
        }
    )*};
}

operators! {
    Add::add = |a, b| aligned(a, b, Add::add);
    Sub::sub = |a, b| aligned(a, b, Sub::sub);
    Mul::mul = product;
    Div::div = quotient;
    Rem::rem = |a, b| aligned(a, b, Rem::rem);
}

impl Neg for ApFloat {
    type Output = Self;
    fn neg(self) -> Self {
        let format = self.format();
        match format.layout().specials {
            Specials::NegativeZeroNan if self.magnitude() == 0 => self,
            _ if !format.has_sign() => Self::nan(format),
            _ => Self::from_bits(format, self.bits() ^ format.sign_mask()),
        }
    }
}
