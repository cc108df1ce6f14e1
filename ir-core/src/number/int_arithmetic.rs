//! Arithmetic on [`ApInt`]: shifts, operations that may fail, and operators that wrap.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::ApInt;
use super::int::{Bits, sign_extend};

/// Shifts and magnitude. A shift by the width or more moves every bit out.
impl ApInt {
    /// Shifts left.
    #[inline]
    pub fn shl(&self, amount: u32) -> Self {
        match &self.bits {
            Bits::Word(word) => Self::from_word(self.width, word.unbounded_shl(amount)),
            Bits::Wide(value) => Self::wrap(self.width, &**value << amount.min(self.width)),
        }
    }

    /// Shifts right, filling with zeros.
    #[inline]
    pub fn lshr(&self, amount: u32) -> Self {
        match self.bits {
            Bits::Word(word) => Self::from_word(self.width, word.unbounded_shr(amount)),
            Bits::Wide(_) => Self::wrap(self.width, &*self.to_big(false) >> amount),
        }
    }

    /// Shifts right, filling with the sign bit.
    #[inline]
    pub fn ashr(&self, amount: u32) -> Self {
        match &self.bits {
            Bits::Word(word) => Self::from_i64(self.width, sign_extend(*word, self.width).unbounded_shr(amount)),
            Bits::Wide(value) => Self::wrap(self.width, &**value >> amount),
        }
    }

    /// The magnitude of the signed value. The least signed value maps to itself.
    #[inline]
    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }
}

/// The quotient, rounded up for a `direction` of 1 and down for -1.
fn divide_toward<T: Signed>(a: &T, b: &T, direction: T) -> Option<T>
where
    for<'a> &'a T: std::ops::Div<Output = T> + std::ops::Rem<Output = T>,
{
    if b.is_zero() {
        return None;
    }
    let fraction_sign = (a % b).signum() * b.signum();
    Some(if fraction_sign == direction { a / b + direction } else { a / b })
}

/// Each row computes the exact result, on `i128` for narrow operands, and then checks its range.
macro_rules! exact_operations {
    ($($(#[$doc:meta])* $name:ident($signed:literal) = |$a:ident, $b:ident| $narrow:expr, $wide:expr;)*) => {
        impl ApInt {$(
            $(#[$doc])*
            #[inline]
            pub fn $name(&self, other: &Self) -> Option<Self> {
                debug_assert_eq!(self.width, other.width, "operands must have the same width");
                if let (Some($a), Some($b)) = (self.narrow($signed), other.narrow($signed)) {
                    return Self::from_exact(self.width, $narrow?, $signed);
                }
                let ($a, $b) = (&*self.to_big($signed), &*other.to_big($signed));
                Self::from_big(self.width, $wide?, $signed)
            }
        )*}
    };
}

exact_operations! {
    /// The signed sum, unless it overflows.
    checked_sadd(true) = |a, b| Some(a + b), Some(a + b);
    /// The unsigned sum, unless it overflows.
    checked_uadd(false) = |a, b| Some(a + b), Some(a + b);
    /// The signed difference, unless it overflows.
    checked_ssub(true) = |a, b| Some(a - b), Some(a - b);
    /// The unsigned difference, unless it is negative.
    checked_usub(false) = |a, b| Some(a - b), Some(a - b);
    /// The signed product, unless it overflows.
    checked_smul(true) = |a, b| Some(a * b), Some(a * b);
    /// The unsigned product, unless it overflows.
    checked_umul(false) = |a, b| a.checked_mul(b), Some(a * b);
    /// The signed quotient, rounded toward zero. `None` on a zero divisor or overflow.
    sdiv(true) = |a, b| a.checked_div(b), a.checked_div(b);
    /// The unsigned quotient, rounded down. `None` on a zero divisor.
    udiv(false) = |a, b| a.checked_div(b), a.checked_div(b);
    /// The signed remainder, with the sign of `self`. `None` on a zero divisor.
    srem(true) = |a, b| a.checked_rem(b), (!b.is_zero()).then(|| a % b);
    /// The unsigned remainder. `None` on a zero divisor.
    urem(false) = |a, b| a.checked_rem(b), (!b.is_zero()).then(|| a % b);
    /// The signed quotient, rounded up. `None` on a zero divisor or overflow.
    ceil_sdiv(true) = |a, b| divide_toward::<i128>(&a, &b, 1), divide_toward::<BigInt>(a, b, 1.into());
    /// The signed quotient, rounded down. `None` on a zero divisor or overflow.
    floor_sdiv(true) = |a, b| divide_toward::<i128>(&a, &b, -1), divide_toward::<BigInt>(a, b, (-1).into());
    /// The unsigned quotient, rounded up. `None` on a zero divisor.
    ceil_udiv(false) = |a, b| divide_toward::<i128>(&a, &b, 1), divide_toward::<BigInt>(a, b, 1.into());
}

macro_rules! wrapping_operators {
    ($($trait:ident::$method:ident = $on_words:ident),*) => {$(
        impl $trait for &ApInt {
            type Output = ApInt;
            #[inline]
            fn $method(self, other: Self) -> ApInt {
                debug_assert_eq!(self.width, other.width, "operands must have the same width");
                match (&self.bits, &other.bits) {
                    (Bits::Word(a), Bits::Word(b)) => ApInt::from_word(self.width, (*a).$on_words(*b)),
                    _ => ApInt::wrap(self.width, $trait::$method(&*self.to_big(true), &*other.to_big(true))),
                }
            }
        }
    )*};
}

wrapping_operators! {
    Add::add = wrapping_add, Sub::sub = wrapping_sub, Mul::mul = wrapping_mul,
    BitAnd::bitand = bitand, BitOr::bitor = bitor, BitXor::bitxor = bitxor
}

impl Not for &ApInt {
    type Output = ApInt;
    #[inline]
    fn not(self) -> ApInt {
        self ^ &ApInt::all_ones(self.width)
    }
}

impl Neg for &ApInt {
    type Output = ApInt;
    #[inline]
    fn neg(self) -> ApInt {
        &ApInt::zero(self.width) - self
    }
}
