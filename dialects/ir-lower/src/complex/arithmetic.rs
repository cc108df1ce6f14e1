//! Lengths, products and quotients that overflow only if their result does.

use ir_core::{ApFloat, FloatFormat};
use ir_dialects::math::ops::Atan2;

use crate::term::Term;

#[derive(Clone, Copy)]
pub(super) struct Complex<'f> {
    pub re: Term<'f>,
    pub im: Term<'f>,
}

/// `2^exponent`
pub(super) fn power_of_two(exponent: u32) -> f64 {
    2f64.powi(exponent as i32)
}

impl<'f> Complex<'f> {
    pub fn map(self, change: impl Fn(Term<'f>) -> Term<'f>) -> Self {
        Self { re: change(self.re), im: change(self.im) }
    }

    /// `other` where `condition` holds, and elsewhere this number.
    pub fn unless(self, condition: Term<'f>, other: Self) -> Self {
        Self { re: condition.pick(other.re, self.re), im: condition.pick(other.im, self.im) }
    }

    pub fn like(self, re: f64, im: f64) -> Self {
        Self { re: self.re.like(re), im: self.re.like(im) }
    }

    pub fn is_zero(self) -> Term<'f> {
        self.re.eq(0.0) & self.im.eq(0.0)
    }

    /// As in C, even if the other part is a NaN.
    pub fn is_infinite(self) -> Term<'f> {
        self.re.is_infinite() | self.im.is_infinite()
    }

    fn is_finite(self) -> Term<'f> {
        self.re.is_finite() & self.im.is_finite()
    }

    /// The magnitudes of its parts, the larger one first. A NaN may come first or second.
    pub fn magnitudes(self) -> [Term<'f>; 2] {
        let Self { re, im } = self.map(Term::abs);
        let is_steep = im.gt(re);
        [is_steep.pick(im, re), is_steep.pick(re, im)]
    }

    fn norm(self) -> Term<'f> {
        self.re * self.re + self.im * self.im
    }

    /// Whether the squares of its parts are exact, and in range, as `f64`.
    fn is_single(self) -> bool {
        self.re.format() == FloatFormat::F32
    }

    fn doubled(self) -> Self {
        self.map(|part| part.to_format(FloatFormat::F64))
    }

    pub fn length(self) -> Term<'f> {
        let length = if self.is_single() {
            self.doubled().norm().sqrt().to_format(FloatFormat::F32)
        } else {
            let [larger, smaller] = self.magnitudes();
            let ratio = smaller / larger;
            smaller.eq(0.0).pick(larger, larger * (ratio * ratio + 1.0).sqrt())
        };
        self.is_infinite().pick(f64::INFINITY, length)
    }

    pub fn angle(self) -> Term<'f> {
        self.im.apply(Atan2::NAME, &[self.re])
    }

    pub fn times(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.im * other.re + self.re * other.im }
    }

    fn times_conjugate(self, other: Self) -> Self {
        Self { re: self.re * other.re + self.im * other.im, im: self.im * other.re - self.re * other.im }
    }

    /// The school formula.
    pub fn over_plainly(self, divisor: Self) -> Self {
        let norm = divisor.norm();
        self.times_conjugate(divisor).map(|part| part / norm)
    }

    /// A power of two that takes it away from both ends of the range.
    fn safe_scale(self) -> Term<'f> {
        let [larger, _] = self.magnitudes();
        let format = larger.format();
        let number = |value| ApFloat::from_f64(format, value);
        let largest = ApFloat::largest(format, false);
        let is_huge = larger.ge(largest * number(0.5));
        let is_tiny = larger.le(number(power_of_two(format.precision() + 3)) / largest);
        is_huge.pick(0.5, is_tiny.pick(power_of_two(2 * format.precision()), larger.like(1.0)))
    }

    /// The quotient of finite numbers. Smith's method divides through by the larger part of the divisor.
    pub fn over_finite(self, divisor: Self) -> Self {
        if self.is_single() {
            return self.doubled().over_plainly(divisor.doubled()).map(|part| part.to_format(FloatFormat::F32));
        }
        let own_scale = self.safe_scale();
        let divisor_scale = divisor.safe_scale();
        let is_steep = divisor.im.abs().gt(divisor.re.abs());
        let level = |z: Self, scale: Term<'f>| z.unless(is_steep, Self { re: z.im, im: z.re }).map(|part| part * scale);
        let z = level(self, own_scale);
        let w = level(divisor, divisor_scale);

        let ratio = w.im / w.re;
        // Where the ratio underflows, a large factor may still make up for it.
        let format = ratio.format();
        let is_lost = ratio.abs().lt(ApFloat::from_f64(format, 4.0) / ApFloat::largest(format, false));
        let turned = z.map(|part| {
            let scaled = part / w.re;
            (is_lost & scaled.is_finite()).pick(w.im * scaled, part * ratio)
        });
        let numerator = Self { re: z.re + turned.im, im: is_steep.pick(turned.re - z.im, z.im - turned.re) };
        let denominator = w.re + w.im * ratio;
        let scale = divisor_scale / own_scale;
        numerator.map(|part| part / denominator * scale)
    }

    /// Each infinite part as 1 and each other as 0, with its sign.
    pub fn direction(self) -> Self {
        self.map(|part| part.is_infinite().pick(1.0, part.like(0.0)).with_sign_of(part))
    }

    /// The quotient, with zeros and infinities as in Annex G of the C standard.
    pub fn over(self, divisor: Self) -> Self {
        let quotient = self.over_finite(divisor);
        let infinity = self.re.like(f64::INFINITY).with_sign_of(divisor.re);
        let by_zero = self.map(|part| part * infinity);
        let of_infinity = self.direction().times_conjugate(divisor).map(|part| part * f64::INFINITY);
        let by_infinity = self.times_conjugate(divisor.direction()).map(|part| part.like(0.0).with_sign_of(part));
        let recovered = quotient
            .unless(divisor.is_infinite() & self.is_finite(), by_infinity)
            .unless(self.is_infinite() & divisor.is_finite(), of_infinity)
            .unless(divisor.is_zero(), by_zero);
        quotient.unless(quotient.re.is_nan() & quotient.im.is_nan(), recovered)
    }
}
