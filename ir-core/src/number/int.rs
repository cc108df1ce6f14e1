//! Two's-complement integers of a fixed width. Up to 64 bits, no operation allocates.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::{self, Write};

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{One, Signed, ToPrimitive};

/// An integer of a given bit width. It has no signedness: each operation says how it reads the bits.
///
/// Both operands of an arithmetic operation must have the same width.
///
/// ```
/// use ir_core::ApInt;
/// let sum = &ApInt::from_i64(8, 127) + &ApInt::one(8);
/// assert_eq!((sum.to_i64(), sum.to_u64()), (Some(-128), Some(128)));
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ApInt {
    pub(super) width: u32,
    pub(super) bits: Bits,
}

/// The width alone picks the variant, so the derived equality is equality of values.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Bits {
    /// Zero above the width.
    Word(u64),
    /// The signed value, so that a small negative number is small at any width.
    Wide(Box<BigInt>),
}

#[inline]
fn low_mask(width: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - width)
}

#[inline]
pub(super) fn sign_extend(word: u64, width: u32) -> i64 {
    (word.unbounded_shl(64 - width) as i64).unbounded_shr(64 - width)
}

fn fits_signed(value: &BigInt, width: u32) -> bool {
    let bits = value.bits();
    let width = u64::from(width);
    bits < width || bits == 0 || (bits == width && value.is_negative() && value.trailing_zeros() == Some(width - 1))
}

/// Construction and conversion.
impl ApInt {
    /// `value`, truncated or sign-extended to `width`.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Self {
        if width <= 64 { Self::from_word(width, value as u64) } else { Self::wrap(width, value.into()) }
    }

    /// `value`, truncated or zero-extended to `width`.
    #[inline]
    pub fn from_u64(width: u32, value: u64) -> Self {
        if width <= 64 { Self::from_word(width, value) } else { Self::wrap(width, value.into()) }
    }

    /// `value`, truncated or zero-extended to `width`.
    #[inline]
    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 64 { Self::from_word(width, value as u64) } else { Self::wrap(width, value.into()) }
    }

    #[inline]
    pub(super) fn from_word(width: u32, word: u64) -> Self {
        Self { width, bits: Bits::Word(word & low_mask(width)) }
    }

    /// `value` modulo two to the `width`.
    pub(super) fn wrap(width: u32, mut value: BigInt) -> Self {
        if !fits_signed(&value, width) {
            let modulus = BigInt::one() << width;
            value &= &modulus - 1;
            if width > 0 && value.bit(u64::from(width - 1)) {
                value -= modulus;
            }
        }
        match value.to_i64() {
            Some(word) if width <= 64 => Self::from_word(width, word as u64),
            _ => Self { width, bits: Bits::Wide(Box::new(value)) },
        }
    }

    /// `value`, if it is in the signed or unsigned range of `width`.
    pub(super) fn from_big(width: u32, value: BigInt, signed: bool) -> Option<Self> {
        let fits =
            if signed { fits_signed(&value, width) } else { !value.is_negative() && value.bits() <= width.into() };
        fits.then(|| Self::wrap(width, value))
    }

    #[inline]
    pub(super) fn from_exact(width: u32, value: i128, signed: bool) -> Option<Self> {
        let result = Self::from_word(width, value as u64);
        (result.narrow(signed) == Some(value)).then_some(result)
    }

    /// The value, when the width is at most 64.
    #[inline]
    pub(super) fn narrow(&self, signed: bool) -> Option<i128> {
        let Bits::Word(word) = self.bits else { return None };
        Some(if signed { sign_extend(word, self.width).into() } else { word.into() })
    }

    pub(super) fn to_big(&self, signed: bool) -> Cow<'_, BigInt> {
        match &self.bits {
            Bits::Word(word) if signed => Cow::Owned(sign_extend(*word, self.width).into()),
            Bits::Word(word) => Cow::Owned((*word).into()),
            Bits::Wide(value) if signed || !value.is_negative() => Cow::Borrowed(value),
            Bits::Wide(value) => Cow::Owned((BigInt::one() << self.width) + &**value),
        }
    }

    /// No bit set.
    #[inline]
    pub fn zero(width: u32) -> Self {
        Self::from_u64(width, 0)
    }

    /// Only the lowest bit set.
    #[inline]
    pub fn one(width: u32) -> Self {
        Self::from_u64(width, 1)
    }

    /// Every bit set: -1, or the greatest unsigned value.
    #[inline]
    pub fn all_ones(width: u32) -> Self {
        Self::from_i64(width, -1)
    }

    /// The least signed value.
    #[inline]
    pub fn signed_min(width: u32) -> Self {
        Self::all_ones(width).shl(width.saturating_sub(1))
    }

    /// The greatest signed value.
    #[inline]
    pub fn signed_max(width: u32) -> Self {
        !&Self::signed_min(width)
    }

    /// A one-bit integer.
    #[inline]
    pub fn from_bool(value: bool) -> Self {
        Self::from_word(1, value.into())
    }

    /// Reads little-endian bytes. Missing bits are zero, and bits above the width are dropped.
    #[inline]
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        if width > 64 {
            return Self::wrap(width, BigInt::from_bytes_le(Sign::Plus, bytes));
        }
        Self::from_word(width, bytes.iter().take(8).rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))
    }

    /// Appends `ceil(width / 8)` little-endian bytes, with zeros above the width.
    #[inline]
    pub(crate) fn write_le_bytes(&self, out: &mut Vec<u8>) {
        let end = out.len() + self.width.div_ceil(8) as usize;
        match self.bits {
            Bits::Word(word) => out.extend_from_slice(&word.to_le_bytes()[..end - out.len()]),
            Bits::Wide(_) => {
                out.extend(self.to_big(false).magnitude().to_bytes_le());
                out.resize(end, 0);
            }
        }
    }

    /// Reads decimal digits, or hexadecimal ones after `0x`. `None` if they need more than `width` bits.
    #[inline]
    pub fn parse_magnitude(width: u32, text: &str) -> Option<Self> {
        let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
        match u64::from_str_radix(digits, radix) {
            Ok(word) => (64 - word.leading_zeros() <= width).then(|| Self::from_u64(width, word)),
            Err(_) => {
                let digits = digits.trim_start_matches('0').as_bytes();
                // Every digit after the first adds at least three bits.
                if width <= 64 || digits.len() > width as usize / 3 + 1 {
                    return None;
                }
                let magnitude = if radix == 10 { parse_digits(digits) } else { BigUint::parse_bytes(digits, radix) };
                Self::from_big(width, magnitude?.into(), false)
            }
        }
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match &self.bits {
            Bits::Word(word) => Some(sign_extend(*word, self.width)),
            Bits::Wide(value) => value.to_i64(),
        }
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.bits {
            Bits::Word(word) => Some(*word),
            Bits::Wide(value) => value.to_u64(),
        }
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u128(&self) -> Option<u128> {
        self.to_u64().map(u128::from).or_else(|| self.to_big(false).to_u128())
    }

    /// Appends the signed or unsigned value in decimal.
    #[inline]
    pub fn write_decimal(&self, signed: bool, out: &mut String) {
        match self.bits {
            Bits::Word(word) if signed => out.push_str(itoa::Buffer::new().format(sign_extend(word, self.width))),
            Bits::Word(word) => out.push_str(itoa::Buffer::new().format(word)),
            Bits::Wide(_) => _ = write!(out, "{}", self.to_big(signed)),
        }
    }

    /// Truncates, or extends with the sign bit or with zeros.
    #[inline]
    pub fn resize(&self, width: u32, signed: bool) -> Self {
        match self.narrow(signed) {
            Some(value) if width <= 64 => Self::from_word(width, value as u64),
            _ => Self::wrap(width, self.to_big(signed || width <= self.width).into_owned()),
        }
    }

    /// Extends with copies of the sign bit.
    #[inline]
    pub fn sext(&self, width: u32) -> Self {
        self.resize(width, true)
    }

    /// Extends with zeros.
    #[inline]
    pub fn zext(&self, width: u32) -> Self {
        self.resize(width, false)
    }

    /// Keeps the low `width` bits.
    #[inline]
    pub fn trunc(&self, width: u32) -> Self {
        self.resize(width, false)
    }
}

/// Reads decimal digits by halves, since reading them one by one takes quadratic time.
fn parse_digits(digits: &[u8]) -> Option<BigUint> {
    if digits.len() <= 2000 {
        return BigUint::parse_bytes(digits, 10);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    Some(parse_digits(high)? * BigUint::from(10u8).pow(low.len() as u32) + parse_digits(low)?)
}

/// Tests and bit counts.
impl ApInt {
    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }

    /// Whether the unsigned value is 1.
    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    /// Whether every bit is set.
    #[inline]
    pub fn is_all_ones(&self) -> bool {
        self.width == 0 || self.to_i64() == Some(-1)
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.width > 0 && self.bit(self.width - 1)
    }

    /// Whether this is the least signed value.
    #[inline]
    pub fn is_signed_min(&self) -> bool {
        self.trailing_zeros() == self.width.saturating_sub(1)
    }

    /// Whether this is the greatest signed value.
    #[inline]
    pub fn is_signed_max(&self) -> bool {
        (!self).is_signed_min()
    }

    /// Whether exactly one bit is set.
    #[inline]
    pub fn is_power_of_two(&self) -> bool {
        self.count_ones() == 1
    }

    /// The bit at `index`, counted from the lowest. Bits above the width are zero.
    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        match &self.bits {
            Bits::Word(word) => word.unbounded_shr(index) & 1 == 1,
            Bits::Wide(value) => index < self.width && value.bit(index.into()),
        }
    }

    /// The number of zeros above the highest set bit.
    #[inline]
    pub fn leading_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Word(word) => word.leading_zeros() - (64 - self.width),
            Bits::Wide(value) if value.is_negative() => 0,
            Bits::Wide(value) => self.width - value.bits() as u32,
        }
    }

    /// The number of zeros below the lowest set bit.
    #[inline]
    pub fn trailing_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Word(word) => word.trailing_zeros().min(self.width),
            Bits::Wide(value) => value.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    /// The number of set bits.
    #[inline]
    pub fn count_ones(&self) -> u32 {
        match &self.bits {
            Bits::Word(word) => word.count_ones(),
            Bits::Wide(value) if value.is_negative() => self.width - (!self).count_ones(),
            Bits::Wide(value) => value.magnitude().count_ones() as u32,
        }
    }

    /// Compares the signed values.
    #[inline]
    pub fn scmp(&self, other: &Self) -> Ordering {
        self.compare(other, true)
    }

    /// Compares the unsigned values.
    #[inline]
    pub fn ucmp(&self, other: &Self) -> Ordering {
        self.compare(other, false)
    }

    #[inline]
    fn compare(&self, other: &Self, signed: bool) -> Ordering {
        match (self.narrow(signed), other.narrow(signed)) {
            (Some(a), Some(b)) => a.cmp(&b),
            _ => self.to_big(signed).cmp(&other.to_big(signed)),
        }
    }
}

impl fmt::Debug for ApInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} : i{}", self.to_big(true), self.width)
    }
}
