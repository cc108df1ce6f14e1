//! Complex functions by real ones. Branch cuts follow the sign of a zero, as in C.

use ir_core::ApFloat;
use ir_dialects::math::ops::PowF;

use super::arithmetic::{Complex, power_of_two};
use crate::term::Term;

/// `factor * growth`, where `growth` is about `share * e^exponent` and may have overflowed although the product does
/// not. A factor of zero stays zero.
fn grown<'f>(factor: Term<'f>, growth: Term<'f>, exponent: Term<'f>, share: f64) -> Term<'f> {
    let root = (exponent * 0.5).exp();
    let in_halves = factor * root.with_sign_of(growth) * share * root;
    let product = growth.is_infinite().pick(in_halves, factor * growth);
    factor.eq(0.0).pick(factor * factor.like(1.0).with_sign_of(growth), product)
}

/// `e^exponent * (cos(angle) + i sin(angle))`, where `length` is that power.
fn polar<'f>(length: Term<'f>, exponent: Term<'f>, angle: Term<'f>) -> Complex<'f> {
    let z = Complex { re: angle.cos(), im: angle.sin() }.map(|part| grown(part, length, exponent, 1.0));
    // Zero stays zero and infinity infinite, even without an angle.
    let is_kept = !angle.is_finite() & (length.eq(0.0) | exponent.eq(f64::INFINITY));
    z.unless(is_kept, Complex { re: length, im: length * 0.0 })
}

pub(super) fn exp(z: Complex<'_>) -> Complex<'_> {
    polar(z.re.exp(), z.re, z.im)
}

/// Near zero, `e^a cos(b) - 1` is `expm1(a) cos(b) - 2 sin(b/2)^2`, which does not cancel.
pub(super) fn expm1(z: Complex<'_>) -> Complex<'_> {
    let power = exp(z);
    let half_sine = (z.im * 0.5).sin();
    let near_zero = z.re.expm1() * z.im.cos() - half_sine * half_sine * 2.0;
    Complex { re: z.re.abs().lt(1.0).pick(near_zero, power.re - 1.0), im: power.im }
}

/// `log |z|`, also where `|z|` overflows or is near 1.
fn log_of_length(z: Complex<'_>) -> Term<'_> {
    let [larger, smaller] = z.magnitudes();
    let ratio = smaller.eq(0.0).pick(smaller, smaller / larger);
    let is_near_one = larger.gt(0.5) & larger.lt(2.0);
    let excess = is_near_one.pick((larger - 1.0) * (larger + 1.0) + smaller * smaller, ratio * ratio);
    let logarithm = is_near_one.pick(0.0, larger.log()) + excess.log1p() * 0.5;
    z.is_infinite().pick(f64::INFINITY, logarithm)
}

pub(super) fn log(z: Complex<'_>) -> Complex<'_> {
    Complex { re: log_of_length(z), im: z.angle() }
}

/// Near zero, `|1 + z|^2 - 1` is `a (2 + a) + b^2`.
pub(super) fn log1p(z: Complex<'_>) -> Complex<'_> {
    let far = log(Complex { re: z.re + 1.0, im: z.im });
    let near = (z.re * (z.re + 2.0) + z.im * z.im).log1p() * 0.5;
    let is_near = z.re.abs().lt(0.5) & z.im.abs().lt(0.5);
    Complex { re: is_near.pick(near, far.re), im: far.im }
}

/// The larger part of the root is `sqrt((|a| + |z|) / 2)`, and the other follows from it without cancelling.
pub(super) fn sqrt(z: Complex<'_>) -> Complex<'_> {
    let format = z.re.format();
    let [larger, _] = z.magnitudes();
    let is_huge = larger.ge(ApFloat::largest(format, false) * ApFloat::from_f64(format, 0.25));
    let root_of_scale = is_huge.pick(0.5, larger.lt(1.0).pick(power_of_two(format.precision()), larger.like(1.0)));
    let scaled = z.map(|part| part * (root_of_scale * root_of_scale));
    let major = ((scaled.re.abs() + scaled.length()) * 0.5).sqrt() / root_of_scale;
    let minor = z.im.abs() / (major * 2.0);
    let is_left = z.re.lt(0.0);
    let root = Complex { re: is_left.pick(minor, major), im: is_left.pick(major, minor).with_sign_of(z.im) };
    root.unless(z.is_zero(), Complex { re: z.re.like(0.0), im: z.im })
        .unless(z.im.is_infinite(), Complex { re: z.re.like(f64::INFINITY), im: z.im })
}

/// `1 / s` is `conj(s) / |s|^2`, and a root is far from both ends of the range.
pub(super) fn rsqrt(z: Complex<'_>) -> Complex<'_> {
    let root = sqrt(z);
    let length = root.length();
    let conjugate = Complex { re: root.re, im: -root.im };
    conjugate
        .map(|part| part / length / length)
        .unless(z.is_infinite(), conjugate.map(|part| part.like(0.0).with_sign_of(part)))
        .unless(z.is_zero(), z.like(f64::INFINITY, f64::NAN))
}

/// `z / |z|`, and zero for zero. Scaling first keeps the length in range.
pub(super) fn sign(z: Complex<'_>) -> Complex<'_> {
    let [larger, _] = z.magnitudes();
    let scaled = z.map(|part| part / larger).unless(z.is_infinite(), z.direction());
    let length = scaled.length();
    scaled.map(|part| part / length).unless(z.is_zero(), z)
}

/// `even * cosh(b) + i odd * sinh(b)`
fn hyperbolic<'f>(even: Term<'f>, odd: Term<'f>, b: Term<'f>) -> Complex<'f> {
    let size = b.abs();
    let im = grown(odd, b.sinh(), size, 0.5);
    Complex { re: grown(even, b.cosh(), size, 0.5), im: (b.eq(0.0) & odd.is_nan()).pick(b, im) }
}

pub(super) fn sin(z: Complex<'_>) -> Complex<'_> {
    hyperbolic(z.re.sin(), z.re.cos(), z.im)
}

pub(super) fn cos(z: Complex<'_>) -> Complex<'_> {
    hyperbolic(z.re.cos(), -z.re.sin(), z.im)
}

/// Kahan's formula. Far from the imaginary axis, where it would overflow, the real part is 1 to the last digit.
pub(super) fn tanh(z: Complex<'_>) -> Complex<'_> {
    let tangent = z.im.tan();
    let secant_squared = tangent * tangent + 1.0;
    let sinh = z.re.sinh();
    let cosh = (sinh * sinh + 1.0).sqrt();
    let denominator = secant_squared * sinh * sinh + 1.0;
    let near = Complex { re: secant_squared * cosh * sinh, im: tangent }.map(|part| part / denominator);

    let size = z.re.abs();
    let decay = (size * -2.0).exp();
    let fading = (decay.eq(0.0) & tangent.is_nan()).pick(decay, tangent / secant_squared * 4.0 * decay);
    let far = Complex { re: size.like(1.0).with_sign_of(z.re), im: fading };
    let near = Complex { re: z.re.eq(0.0).pick(z.re, near.re), ..near };
    near.unless(size.gt(f64::from(size.format().precision()) * 0.4), far)
}

/// `tan(z)` is `-i tanh(iz)`.
pub(super) fn tan(z: Complex<'_>) -> Complex<'_> {
    let turned = tanh(Complex { re: -z.im, im: z.re });
    Complex { re: turned.im, im: -turned.re }
}

/// `exp(w log(z))`. With a real exponent the length comes from a real power, which is more accurate.
pub(super) fn power<'f>(z: Complex<'f>, w: Complex<'f>) -> Complex<'f> {
    let logarithm = log(z);
    let is_real = w.im.eq(0.0);
    let scaled = |factor: Term<'f>, part: Term<'f>| (factor.eq(0.0) | part.eq(0.0)).pick(0.0, factor * part);
    let exponent = scaled(w.re, logarithm.re) - scaled(w.im, logarithm.im);
    let angle = scaled(w.re, logarithm.im) + scaled(w.im, logarithm.re);
    let base_length = z.length();
    let length = (is_real & base_length.is_finite()).pick(base_length.apply(PowF::NAME, &[w.re]), exponent.exp());
    polar(length, exponent, angle).unless(w.is_zero(), z.like(1.0, 0.0))
}

/// `-i log((x + iy) / sqrt(x^2 + y^2))`. The quotient does not change if both are scaled into range first.
pub(super) fn atan2<'f>(y: Complex<'f>, x: Complex<'f>) -> Complex<'f> {
    let [scale, _] = Complex { re: x.magnitudes()[0], im: y.magnitudes()[0] }.magnitudes();
    let x = x.map(|part| part / scale);
    let y = y.map(|part| part / scale);
    let x_squared = x.times(x);
    let y_squared = y.times(y);
    let radius = sqrt(Complex { re: x_squared.re + y_squared.re, im: x_squared.im + y_squared.im });
    let logarithm = log(Complex { re: x.re - y.im, im: x.im + y.re }.over(radius));
    Complex { re: logarithm.im, im: -logarithm.re }
}
