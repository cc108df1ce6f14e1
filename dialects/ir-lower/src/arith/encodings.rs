//! Converting between float formats with integer ops.

use ir_core::{ApFloat, FloatFormat, Rounding, Type};
use ir_dialects::arith::build::{BinaryOp, CastOp};

use crate::term::Term;

/// How a format lays out its bits. Not for `f80`, which stores its leading digit.
#[derive(Clone, Copy)]
struct Encoding {
    fraction_bits: i128,
    bias: i128,
    /// The exponent field of the least number that has a leading 1.
    least_exponent: i128,
    /// Zero if it has none.
    sign: i128,
    magnitude_mask: i128,
    largest: i128,
    nan: Option<i128>,
}

impl Encoding {
    fn of(format: FloatFormat) -> Self {
        let fraction_bits = i128::from(format.precision() - 1);
        let magnitude_bits = format.width() - u32::from(format.has_sign());
        Self {
            fraction_bits,
            bias: ApFloat::from_f64(format, 1.0).bits() as i128 >> fraction_bits,
            least_exponent: format.has_zero().into(),
            sign: i128::from(format.has_sign()) << magnitude_bits,
            magnitude_mask: (u128::MAX >> (128 - magnitude_bits)) as i128,
            largest: ApFloat::largest(format, false).bits() as i128,
            nan: format.has_nan().then(|| ApFloat::nan(format).bits() as i128),
        }
    }

    /// Whether the bits of a negative zero mean NaN.
    fn lacks_negative_zero(self) -> bool {
        self.nan == Some(self.sign)
    }
}

/// The `f32` that equals a float of fewer bits.
pub(super) fn decode(input: Term<'_>) -> Term<'_> {
    let format = input.format();
    let from = Encoding::of(format);
    let to = Encoding::of(FloatFormat::F32);
    let bits = input.bits().cast(CastOp::ExtUI, Type::I32);
    let padding = to.fraction_bits - from.fraction_bits;
    if format.has_infinity() && from.bias == to.bias {
        return (bits << padding).cast(CastOp::Bitcast, Type::F32);
    }

    let magnitude = bits & from.magnitude_mask;
    let padded = magnitude << padding;
    let normal = padded + ((to.bias - from.bias) << to.fraction_bits);
    // With an exponent field of 0, the fraction counts in steps of the least number, or is that number.
    let least = ApFloat::from_bits(format, from.least_exponent as u128).to_f64();
    let steps = if format.has_zero() { magnitude } else { magnitude.like(1) };
    let tiny = (steps.cast(CastOp::SIToFP, Type::F32) * least).bits();
    let mut decoded = magnitude.lt(1 << from.fraction_bits).pick(tiny, normal);

    let infinity = to.largest + 1;
    if format.has_infinity() {
        decoded = magnitude.gt(from.largest).pick(padded | infinity, decoded);
    } else if let Some(nan) = from.nan {
        let is_nan = if from.lacks_negative_zero() { bits.eq(nan) } else { magnitude.eq(nan) };
        decoded = is_nan.pick(infinity | 1 << (to.fraction_bits - 1), decoded);
    }
    if format.has_sign() {
        decoded = decoded | (bits & from.sign) << i128::from(32 - format.width());
    }
    decoded.cast(CastOp::Bitcast, Type::F32)
}

/// `input` in a format whose range and precision are no greater, or in which the numbers of `input` are all normal.
fn holding<'f>(input: Term<'f>, format: FloatFormat) -> Term<'f> {
    match input.format() {
        FloatFormat::F80 => input.to_format(FloatFormat::F128),
        // The least power of two of such a format is subnormal as an `f32`.
        narrow if narrow.width() < 64 && !format.has_zero() => input.to_format(FloatFormat::F64),
        _ => input.widened(),
    }
}

/// `input` rounded to a narrower `format`. What is too large becomes infinite, or else NaN, or else the largest number.
pub(super) fn encode(input: Term<'_>, format: FloatFormat, rounding: Rounding) -> Term<'_> {
    let input = holding(input, format);
    let from = Encoding::of(input.format());
    let to = Encoding::of(format);
    let bits = input.bits();
    let is_negative = bits.lt(0);
    let magnitude = bits & from.magnitude_mask;

    let field = magnitude >> from.fraction_bits;
    let leading_one = 1 << from.fraction_bits;
    let fraction = magnitude & (leading_one - 1);
    let digits = field.eq(0).pick(fraction, fraction | leading_one);
    let exponent = field.binary(BinaryOp::MaxSI, 1) + (to.bias - from.bias);
    let normal_exponent = exponent.binary(BinaryOp::MaxSI, to.least_exponent);

    // A number below the normal range loses more digits. Past all of them, more makes no difference.
    let dropped = normal_exponent - exponent + (from.fraction_bits - to.fraction_bits);
    let dropped = dropped.binary(BinaryOp::MinSI, from.fraction_bits + 2);
    let kept = digits >> dropped;
    let rest = digits - (kept << dropped);
    let half = digits.like(1) << (dropped - 1);
    let rounds_outward = match rounding {
        Rounding::NearestEven | Rounding::NearestAway => is_negative.like(1),
        Rounding::TowardZero => is_negative.like(0),
        Rounding::Down => is_negative,
        Rounding::Up => !is_negative,
    };
    let goes_up = match rounding {
        Rounding::NearestEven => (rest + (kept & 1)).gt(half),
        Rounding::NearestAway => rest.ge(half),
        _ => rest.ne(0) & rounds_outward,
    };
    // The leading 1 among the kept digits adds one to the exponent field, and so does a carry.
    let mut encoded = ((normal_exponent - 1) << to.fraction_bits) + goes_up.pick(kept + 1, kept);
    if !format.has_zero() {
        encoded = encoded.binary(BinaryOp::MaxSI, 0);
    }

    let beyond = if format.has_infinity() { to.largest + 1 } else { to.nan.unwrap_or(to.largest) };
    let overflowed = (rounds_outward | magnitude.gt(from.largest)).pick(beyond, encoded.like(to.largest));
    encoded = encoded.gt(to.largest).pick(overflowed, encoded);
    if let Some(nan) = to.nan {
        encoded = magnitude.gt(from.largest + 1).pick(nan, encoded);
    }
    encoded = match to.nan {
        Some(nan) if !format.has_sign() => (is_negative & magnitude.ne(0)).pick(nan, encoded),
        _ if to.lacks_negative_zero() => (is_negative & encoded.ne(0)).pick(encoded | to.sign, encoded),
        _ => is_negative.pick(encoded | to.sign, encoded),
    };
    encoded.cast(CastOp::TruncI, Type::integer(format.width())).cast(CastOp::Bitcast, Type::float(format))
}
