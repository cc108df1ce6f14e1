//! Float literals, read and written as `mlir-opt` does.

use std::fmt::Write;
use std::iter::repeat_n;

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};

use super::float::Class;
use super::{ApFloat, FloatFormat};

/// The significant digits of the short form, which pads them with one more zero.
const SHORT_DIGITS: u32 = 6;
/// The most zeros that the long form writes to avoid an exponent.
const MAX_PADDING: i32 = 3;

/// Every power of five that a `u128` holds.
const POWERS_OF_FIVE: [u128; 56] = {
    let mut powers = [1; 56];
    let mut i = 1;
    while i < powers.len() {
        powers[i] = powers[i - 1] * 5;
        i += 1;
    }
    powers
};

impl ApFloat {
    /// Reads an unsigned literal such as `1.5e-3` or `2.`. Other text gives NaN.
    ///
    /// Formats of up to 64 bits are rounded by way of `f64`, as in `mlir-opt`. Wider ones keep every digit.
    #[inline]
    pub fn parse_decimal(format: FloatFormat, text: &str, negative: bool) -> Self {
        let value = match format {
            FloatFormat::F80 => parse_wide::<X87DoubleExtended>(format, text, negative),
            FloatFormat::F128 => parse_wide::<Quad>(format, text, negative),
            _ => text.parse::<f64>().ok().map(|value| Self::from_f64(format, if negative { -value } else { value })),
        };
        value.unwrap_or_else(|| Self::nan(format))
    }

    /// Appends the value as a float attribute spells it, and tells whether that is hexadecimal bits.
    pub(crate) fn write_literal(&self, out: &mut String) -> bool {
        let start = out.len();
        let format = self.format();
        if self.is_negative() {
            out.push('-');
        }
        let unsigned = out.len();
        match self.class() {
            Class::Zero => {
                out.push_str("0.000000e+00");
                return false;
            }
            Class::Finite { significand, exponent } => {
                let binary = Binary::new(significand, exponent);
                let short = binary.to_decimal(SHORT_DIGITS);
                if short.may_read_as(self) {
                    short.write_short(out);
                    if Self::parse_decimal(format, &out[unsigned..], self.is_negative()) == *self {
                        return false;
                    }
                    out.truncate(unsigned);
                }
                let precision = 2 + bits_to_digits(format.precision());
                if binary.to_decimal(precision).write_long(precision, out) {
                    return false;
                }
            }
            Class::Infinite | Class::Nan => {}
        }
        out.truncate(start);
        _ = write!(out, "0x{:X}", self.bits());
        true
    }
}

fn parse_wide<F: Float>(format: FloatFormat, text: &str, negative: bool) -> Option<ApFloat> {
    // No value, and no midpoint of two, has this many digits: the rest only matter as "not zero".
    const MAX_DIGITS: usize = 12_000;
    // Beyond this power of ten, every value is zero or infinite.
    const MAX_POWER: i64 = 6000;
    let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all_digits = [whole, fraction].concat();
    let digits = all_digits.trim_start_matches('0');
    let power = (power.parse::<f64>().ok()? as i64).saturating_add(digits.len() as i64 - fraction.len() as i64);
    let (head, tail) = digits.split_at_checked(digits.len().min(MAX_DIGITS))?;
    let sticky = u8::from(tail.bytes().any(|digit| digit != b'0'));
    let value: F = format!("0.{head}{sticky}e{}", power.clamp(-MAX_POWER, MAX_POWER)).parse().ok()?;
    Some(ApFloat::from_bits(format, if negative { -value } else { value }.to_bits()))
}

/// A slight underestimate. The exact ratio shows in the output, through where digits are cut.
fn bits_to_digits(bits: u32) -> u32 {
    bits * 59 / 196
}

/// `odd * 2^exponent`.
struct Binary {
    odd: u128,
    exponent: i32,
    /// The bit length of the integer that all the decimal digits spell.
    expansion_bits: u32,
}

impl Binary {
    fn new(significand: u128, exponent: i32) -> Self {
        let zeros = significand.trailing_zeros();
        let odd = significand >> zeros;
        let exponent = exponent + zeros as i32;
        let expansion_bits =
            if exponent >= 0 { odd.ilog2() + 1 + exponent as u32 } else { product_bits(odd, exponent.unsigned_abs()) };
        Self { odd, exponent, expansion_bits }
    }

    /// At most `precision` digits. Like `mlir-opt`, this first cuts the expansion to about that length and
    /// only then rounds, so the last digit is truncated whenever the cut leaves no spare one.
    fn to_decimal(&self, precision: u32) -> Decimal {
        let cut = bits_to_digits(self.expansion_bits.saturating_sub((precision * 196).div_ceil(59)));
        let mut power = self.exponent.min(0) + cut as i32;
        let mut digits = scale(self.odd, self.exponent - power, -power);
        // Dividing 128 bits is slow, and only the widest formats need it.
        let length = u64::try_from(digits).map_or_else(|_| digits.ilog10(), u64::ilog10) + 1;
        let spare = length.saturating_sub(precision);
        if spare > 0 {
            let unit = POWERS_OF_FIVE[spare as usize] << spare;
            let rounded = digits + unit / 2;
            digits = u64::try_from(rounded).map_or_else(|_| rounded / unit, |word| (word / unit as u64).into());
            power += spare as i32;
        }
        Decimal { digits, power }
    }
}

/// The bit length of `value * 5^fives`.
fn product_bits(value: u128, fives: u32) -> u32 {
    if let Some(product) = POWERS_OF_FIVE.get(fives as usize).and_then(|power| power.checked_mul(value)) {
        return product.ilog2() + 1;
    }
    let log = (value as f64).log2() + f64::from(fives) * (std::f64::consts::LOG2_10 - 1.0);
    if (log - log.round()).abs() > 1e-8 {
        log as u32 + 1
    } else {
        (BigUint::from(5u8).pow(fives) * value).bits() as u32
    }
}

/// `value * 2^twos * 5^fives`, rounded down. The result must fit.
fn scale(value: u128, twos: i32, fives: i32) -> u128 {
    let left = twos.max(0) as u32;
    let right = (-twos).max(0) as u32;
    let narrow = POWERS_OF_FIVE.get(fives.unsigned_abs() as usize).and_then(|&power| {
        let shifted = value.checked_mul(1u128.checked_shl(left)?)?;
        if fives >= 0 { shifted.checked_mul(power)? } else { shifted / power }.checked_shr(right)
    });
    narrow.unwrap_or_else(|| {
        let shifted = BigUint::from(value) << left;
        let power = BigUint::from(5u8).pow(fives.unsigned_abs());
        let result = if fives >= 0 { shifted * power } else { shifted / power } >> right;
        result.to_u128().expect("the cut leaves at most 38 digits")
    })
}

/// `digits * 10^power`.
struct Decimal {
    digits: u128,
    power: i32,
}

impl Decimal {
    /// A quick no for most weights, whose short form would not read back as `value`.
    fn may_read_as(&self, value: &ApFloat) -> bool {
        /// An `f64` holds the powers of ten up to this one, so one product or quotient rounds as the reader does.
        const LARGEST_EXACT_POWER: u32 = 22;
        let power = self.power.unsigned_abs();
        if power > LARGEST_EXACT_POWER || value.format().width() > 64 {
            return true;
        }
        let digits = self.digits as u64 as f64;
        let unit = POWERS_OF_FIVE[power as usize] as u64 as f64 * f64::from(1u32 << power);
        let magnitude = if self.power < 0 { digits / unit } else { digits * unit };
        ApFloat::from_f64(value.format(), if value.is_negative() { -magnitude } else { magnitude }) == *value
    }

    /// The digits without trailing zeros, and the power of ten of the first.
    fn spell<'a>(&self, buffer: &'a mut itoa::Buffer) -> (&'a str, i32) {
        let text = match u64::try_from(self.digits) {
            Ok(word) => buffer.format(word),
            Err(_) => buffer.format(self.digits),
        };
        (text.trim_end_matches('0'), self.power + text.len() as i32 - 1)
    }

    /// `1.250000e+01`
    fn write_short(&self, out: &mut String) {
        let mut buffer = itoa::Buffer::new();
        let (digits, power) = self.spell(&mut buffer);
        out.extend([&digits[..1], ".", &digits[1..], &"000000"[digits.len() - 1..]]);
        out.push_str(if power < 0 { "e-" } else { "e+" });
        if power.abs() < 10 {
            out.push('0');
        }
        out.push_str(buffer.format(power.abs()));
    }

    /// `12.3456789` or `1.23456789E+20`. Declines a plain whole number, which would not read as a float.
    fn write_long(&self, precision: u32, out: &mut String) -> bool {
        let mut buffer = itoa::Buffer::new();
        let (digits, power) = self.spell(&mut buffer);
        let trailing_zeros = power + 1 - digits.len() as i32;
        if power < -MAX_PADDING || trailing_zeros > MAX_PADDING || power >= precision as i32 {
            let fraction = if digits.len() == 1 { "0" } else { &digits[1..] };
            out.extend([&digits[..1], ".", fraction, if power < 0 { "E-" } else { "E+" }]);
            out.push_str(buffer.format(power.abs()));
        } else if trailing_zeros >= 0 {
            return false;
        } else if power >= 0 {
            let (whole, fraction) = digits.split_at(power as usize + 1);
            out.extend([whole, ".", fraction]);
        } else {
            out.push_str("0.");
            out.extend(repeat_n('0', (-power - 1) as usize));
            out.push_str(digits);
        }
        true
    }
}
