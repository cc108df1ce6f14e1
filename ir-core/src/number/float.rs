//! A float as its bits: taking them apart, rounding a value into them, and conversions.

use std::fmt;

use num_bigint::{BigInt, Sign};
use num_traits::{Signed, ToPrimitive};

use super::float_format::Specials;
use super::{ApInt, FloatFormat};

/// Where a value between two representable ones goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Rounding {
    /// To the nearer one; a tie goes to the even one.
    NearestEven,
    /// To the nearer one; a tie goes away from zero.
    NearestAway,
    /// Toward negative infinity.
    Down,
    /// Toward positive infinity.
    Up,
    /// Toward zero.
    TowardZero,
}

impl Rounding {
    /// Drops the low `shift` bits of a magnitude, and tells whether they were all zero.
    #[inline]
    pub(super) fn shift_right(self, negative: bool, magnitude: u128, shift: u32) -> (u128, bool) {
        let kept = magnitude.unbounded_shr(shift);
        let dropped = magnitude - kept.unbounded_shl(shift);
        if dropped == 0 {
            return (kept, true);
        }
        let half = 1u128.checked_shl(shift - 1);
        let away = match self {
            Self::NearestEven => half.is_some_and(|half| dropped > half || (dropped == half && kept & 1 == 1)),
            Self::NearestAway => half.is_some_and(|half| dropped >= half),
            Self::Down => negative,
            Self::Up => !negative,
            Self::TowardZero => false,
        };
        (kept + u128::from(away), false)
    }
}

/// A value of a [`FloatFormat`]. Equality is by bits: see [`compare`](Self::compare) for the numeric order.
///
/// A result that its format lacks is replaced: an infinity by NaN or else by the greatest value,
/// a NaN by zero, a zero by the least value, and a negative value by NaN.
///
/// ```
/// use ir_core::{ApFloat, FloatFormat};
/// let half = |value| ApFloat::from_f64(FloatFormat::F16, value);
/// assert_eq!(half(2048.0) + half(1.0), half(2048.0));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ApFloat {
    format: FloatFormat,
    /// Low half first. A `u128` would raise the alignment of everything that holds a float.
    halves: [u64; 2],
}

/// A value without its sign.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Zero,
    /// `significand * 2^exponent`, not zero.
    Finite {
        significand: u128,
        exponent: i32,
    },
    Infinite,
    Nan,
}

/// The bit that `f80` stores and the other formats imply.
const F80_INTEGER_BIT: u128 = 1 << 63;
const F80_EXPONENT: u128 = 0x7FFF << 64;

/// Encoding.
impl ApFloat {
    /// The value with this encoding. Bits above the width are dropped, and an `f80` whose integer bit
    /// contradicts its exponent takes the usual encoding of what it stands for.
    #[inline]
    pub fn from_bits(format: FloatFormat, bits: u128) -> Self {
        let mut bits = bits & u128::MAX >> (128 - format.width());
        if format == FloatFormat::F80 {
            match (bits & F80_EXPONENT != 0, bits & F80_INTEGER_BIT != 0) {
                (true, false) => bits |= F80_EXPONENT,
                (false, true) => bits |= 1 << 64,
                _ => {}
            }
        }
        Self { format, halves: [bits as u64, (bits >> 64) as u64] }
    }

    /// The encoding.
    #[inline]
    pub fn bits(&self) -> u128 {
        u128::from(self.halves[1]) << 64 | u128::from(self.halves[0])
    }

    /// The format.
    #[inline]
    pub fn format(&self) -> FloatFormat {
        self.format
    }

    /// The value encoded by the low bits of `bits`.
    #[inline]
    pub fn from_int_bits(format: FloatFormat, bits: &ApInt) -> Self {
        Self::from_bits(format, bits.trunc(format.width()).to_u128().unwrap_or_default())
    }

    /// The encoding, as an integer of the format's width.
    #[inline]
    pub fn to_int_bits(&self) -> ApInt {
        ApInt::from_u128(self.format.width(), self.bits())
    }

    /// Positive zero.
    #[inline]
    pub fn zero(format: FloatFormat) -> Self {
        Self::from_bits(format, 0)
    }

    /// The infinity of the given sign.
    pub fn infinity(format: FloatFormat, negative: bool) -> Self {
        match format.layout().specials {
            Specials::Ieee => Self::from_magnitude(format, negative, format.max_magnitude() + 1),
            Specials::FiniteOnly => Self::largest(format, negative),
            _ => Self::nan_with(format, negative, 0),
        }
    }

    /// The finite value of the given sign that is farthest from zero.
    pub fn largest(format: FloatFormat, negative: bool) -> Self {
        Self::from_magnitude(format, negative, format.max_magnitude())
    }

    /// The positive quiet NaN with no payload.
    pub fn nan(format: FloatFormat) -> Self {
        Self::nan_with(format, false, 0)
    }

    fn nan_with(format: FloatFormat, negative: bool, fraction: u128) -> Self {
        let beyond_finite = format.max_magnitude() + 1;
        match format.layout().specials {
            Specials::Ieee => Self::from_magnitude(format, negative, beyond_finite | quiet_bit(format) | fraction),
            Specials::AllOnesNan => Self::from_magnitude(format, negative, beyond_finite),
            Specials::NegativeZeroNan => Self::from_bits(format, format.sign_mask()),
            Specials::FiniteOnly => Self::zero(format),
        }
    }

    /// Joins a sign to the exponent and fraction fields.
    #[inline]
    fn from_magnitude(format: FloatFormat, negative: bool, mut magnitude: u128) -> Self {
        if format == FloatFormat::F80 && magnitude >= F80_INTEGER_BIT {
            magnitude = (magnitude >> 63 << 64) | F80_INTEGER_BIT | (magnitude % F80_INTEGER_BIT);
        }
        let negative = negative && (magnitude != 0 || format.layout().specials != Specials::NegativeZeroNan);
        Self::from_bits(format, magnitude | if negative { format.sign_mask() } else { 0 })
    }

    /// The exponent and fraction fields, side by side. They order as the absolute values do.
    #[inline]
    pub(super) fn magnitude(&self) -> u128 {
        let bits = self.bits() & !self.format.sign_mask();
        if self.format == FloatFormat::F80 { (bits >> 64 << 63) | (bits % F80_INTEGER_BIT) } else { bits }
    }

    #[inline]
    fn fraction(&self) -> u128 {
        self.bits() & ((1 << self.format.layout().fraction_bits) - 1)
    }

    #[inline]
    pub(super) fn class(&self) -> Class {
        let format = self.format;
        let layout = self.format.layout();
        let magnitude = self.magnitude();
        if magnitude > format.max_magnitude() {
            let has_integer_bit = format != FloatFormat::F80 || self.bits() & F80_INTEGER_BIT != 0;
            let infinite = layout.specials == Specials::Ieee && self.fraction() == 0 && has_integer_bit;
            return if infinite { Class::Infinite } else { Class::Nan };
        }
        if magnitude == 0 && format.has_zero() {
            let nan = layout.specials == Specials::NegativeZeroNan && self.is_negative();
            return if nan { Class::Nan } else { Class::Zero };
        }
        let power = (magnitude >> layout.fraction_bits) as i32 - layout.bias;
        Class::Finite {
            significand: self.fraction() | u128::from(power >= format.min_exponent()) << layout.fraction_bits,
            exponent: power.max(format.min_exponent()) - layout.fraction_bits as i32,
        }
    }

    /// Rounds `significand * 2^exponent` into `format`, and tells whether that was exact.
    pub(super) fn round(
        format: FloatFormat,
        negative: bool,
        significand: u128,
        exponent: i32,
        rounding: Rounding,
    ) -> (Self, bool) {
        if significand == 0 {
            let zero = Self::from_magnitude(format, negative, 0);
            return (zero, format.has_zero() && zero.is_negative() == negative);
        }
        if negative && !format.has_sign() {
            return (Self::nan(format), false);
        }
        let fraction_bits = format.layout().fraction_bits;
        let power = (exponent + significand.ilog2() as i32).max(format.min_exponent());
        let (kept, exact) = match power - fraction_bits as i32 - exponent {
            shift @ 1.. => rounding.shift_right(negative, significand, shift as u32),
            shift => (significand << -shift, true),
        };
        // The integer bit of `kept`, and any carry out of it, add to the exponent field.
        let field = (power + format.layout().bias).min(1 << format.layout().exponent_bits) as u128;
        let magnitude = ((field << fraction_bits).saturating_add(kept)).saturating_sub(1 << fraction_bits);
        if magnitude <= format.max_magnitude() {
            return (Self::from_magnitude(format, negative, magnitude), exact);
        }
        let saturates =
            matches!((rounding, negative), (Rounding::TowardZero, _) | (Rounding::Down, false) | (Rounding::Up, true));
        (if saturates { Self::largest(format, negative) } else { Self::infinity(format, negative) }, false)
    }

    /// Rounds `value * 2^exponent` to the nearest value of `format`.
    pub(super) fn round_big(format: FloatFormat, value: &BigInt, exponent: i32) -> Self {
        // One sticky bit stands for all that lies far below the precision.
        let excess = value.bits().saturating_sub(128);
        let sticky = value.trailing_zeros().is_some_and(|zeros| zeros < excess);
        let significand = (value.magnitude() >> excess).to_u128().unwrap_or_default() | u128::from(sticky);
        Self::round(format, value.is_negative(), significand, exponent + excess as i32, Rounding::NearestEven).0
    }

    /// A finite value as `integer * 2^exponent`.
    pub(super) fn to_scaled(self) -> Option<(BigInt, i32)> {
        let sign = if self.is_negative() { Sign::Minus } else { Sign::Plus };
        match self.class() {
            Class::Zero => Some((BigInt::ZERO, 0)),
            Class::Finite { significand, exponent } => Some((BigInt::from_biguint(sign, significand.into()), exponent)),
            Class::Infinite | Class::Nan => None,
        }
    }

    /// This NaN, made quiet.
    pub(super) fn quieted(self) -> Self {
        if self.is_signaling() { Self::from_bits(self.format, self.bits() | quiet_bit(self.format)) } else { self }
    }
}

fn quiet_bit(format: FloatFormat) -> u128 {
    1 << format.layout().fraction_bits >> 1
}

/// Conversions.
impl ApFloat {
    /// The value of `format` nearest to `value`.
    #[inline]
    pub fn from_f64(format: FloatFormat, value: f64) -> Self {
        if format == FloatFormat::F32 && !value.is_nan() {
            return Self::from_bits(format, (value as f32).to_bits().into());
        }
        Self::from_bits(FloatFormat::F64, value.to_bits().into()).convert(format, Rounding::NearestEven).0
    }

    /// The nearest `f64`, which is exact for formats of up to 64 bits.
    #[inline]
    pub fn to_f64(&self) -> f64 {
        let single = f32::from_bits(self.halves[0] as u32);
        if self.format == FloatFormat::F32 && !single.is_nan() {
            return single.into();
        }
        f64::from_bits(self.convert(FloatFormat::F64, Rounding::NearestEven).0.halves[0])
    }

    /// The value in another format, and whether nothing was lost. A NaN becomes quiet.
    #[inline]
    pub fn convert(&self, format: FloatFormat, rounding: Rounding) -> (Self, bool) {
        if format == self.format {
            return (*self, true);
        }
        let negative = self.is_negative();
        match self.class() {
            Class::Zero => Self::round(format, negative, 0, 0, rounding),
            Class::Finite { significand, exponent } => Self::round(format, negative, significand, exponent, rounding),
            Class::Infinite => (Self::infinity(format, negative), format.has_infinity()),
            Class::Nan => self.convert_nan(format),
        }
    }

    fn convert_nan(&self, format: FloatFormat) -> (Self, bool) {
        let from = self.format.layout();
        let to = format.layout();
        let negative = self.is_negative() && from.specials != Specials::NegativeZeroNan;
        // A payload keeps its high bits.
        let payload = self.fraction().unbounded_shl(128 - from.fraction_bits);
        let exact = if format.has_infinity() {
            payload << to.fraction_bits == 0
        } else {
            format.has_nan() && !self.format.has_infinity()
        };
        (Self::nan_with(format, negative, payload.unbounded_shr(128 - to.fraction_bits)), exact)
    }

    /// The value of `format` nearest to the signed or unsigned `value`.
    pub fn from_int(format: FloatFormat, value: &ApInt, signed: bool) -> Self {
        let negative = signed && value.is_negative();
        match if negative { value.to_i64().map(i64::unsigned_abs) } else { value.to_u64() } {
            Some(magnitude) => Self::round(format, negative, magnitude.into(), 0, Rounding::NearestEven).0,
            None => Self::round_big(format, &value.to_big(signed), 0),
        }
    }

    /// The value rounded toward zero. `None` if that is out of range, or for a NaN.
    pub fn to_int(&self, width: u32, signed: bool) -> Option<ApInt> {
        let (value, exponent) = self.to_scaled()?;
        let magnitude = value.magnitude() << exponent.max(0) >> (-exponent).max(0);
        ApInt::from_big(width, BigInt::from_biguint(value.sign(), magnitude), signed)
    }
}

/// Classification.
impl ApFloat {
    /// Whether this is a NaN.
    #[inline]
    pub fn is_nan(&self) -> bool {
        self.class() == Class::Nan
    }

    /// Whether this is a signaling NaN.
    pub fn is_signaling(&self) -> bool {
        self.is_nan() && self.format.has_infinity() && self.bits() & quiet_bit(self.format) == 0
    }

    /// Whether this is either infinity.
    #[inline]
    pub fn is_infinite(&self) -> bool {
        self.class() == Class::Infinite
    }

    /// Whether this is neither an infinity nor a NaN.
    #[inline]
    pub fn is_finite(&self) -> bool {
        matches!(self.class(), Class::Zero | Class::Finite { .. })
    }

    /// Whether this is either zero.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.class() == Class::Zero
    }

    /// Whether the sign bit is set, also in a zero or a NaN.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.bits() & self.format.sign_mask() != 0
    }

    /// Whether this is `+0.0`.
    #[inline]
    pub fn is_pos_zero(&self) -> bool {
        self.is_zero() && !self.is_negative()
    }

    /// Whether this is `-0.0`.
    #[inline]
    pub fn is_neg_zero(&self) -> bool {
        self.is_zero() && self.is_negative()
    }

    /// Whether this is finite, not zero and of full precision.
    pub fn is_normal(&self) -> bool {
        matches!(self.class(), Class::Finite { significand, .. } if significand.ilog2() + 1 == self.format.precision())
    }

    /// Whether this is `value` with no rounding. The two zeros differ.
    pub fn is_exactly(&self, value: f64) -> bool {
        let (double, exact) = self.convert(FloatFormat::F64, Rounding::NearestEven);
        exact && double.halves[0] == value.to_bits()
    }
}

impl fmt::Debug for ApFloat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write_literal(&mut text);
        write!(f, "{text} : {}", self.format.name())
    }
}
