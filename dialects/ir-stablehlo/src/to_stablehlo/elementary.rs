//! Hyperbolic functions, and inverse ones. The complex inverses follow Kahan, "Branch cuts for complex elementary
//! functions" (1987), where the sign of a zero picks the side of a cut.

use std::f64::consts::{FRAC_PI_2, LN_2};

use crate::emit::Term;

/// From here on, adding one to the square changes nothing.
const LARGE: f64 = 1e9;

fn atan2<'b>(y: Term<'b>, x: Term<'b>) -> Term<'b> {
    y.binary("stablehlo.atan2", x)
}

/// `sqrt(1 - x * x)`
fn other_leg(x: Term<'_>) -> Term<'_> {
    ((x.same(1.0) - x) * (x + 1.0)).sqrt()
}

/// `-i * function(i * z)`
fn turned<'b>(z: Term<'b>, function: fn(Term<'b>) -> Term<'b>) -> Term<'b> {
    let result = function((-z.imaginary()).with_imaginary(z.real()));
    result.imaginary().with_imaginary(-result.real())
}

/// `sqrt(1 - z)` and `sqrt(1 + z)`
fn roots(z: Term<'_>) -> [Term<'_>; 2] {
    let [x, y] = [z.real(), z.imaginary()];
    [(x.same(1.0) - x).with_imaginary(-y).sqrt(), (x + 1.0).with_imaginary(y).sqrt()]
}

/// The imaginary part of `asin(z)`, from its [`roots`].
fn height<'b>([below, above]: [Term<'b>; 2]) -> Term<'b> {
    asinh(below.real() * above.imaginary() - below.imaginary() * above.real())
}

/// The real part of `z` is to this as the sine of the real part of `asin(z)` is to its cosine.
fn base<'b>([below, above]: [Term<'b>; 2]) -> Term<'b> {
    below.real() * above.real() - below.imaginary() * above.imaginary()
}

pub(super) fn asin_kernel(z: Term<'_>) -> Term<'_> {
    if !z.is_complex() {
        return other_leg(z);
    }
    let roots = roots(z);
    base(roots).with_imaginary(height(roots).abs())
}

pub(super) fn asin(z: Term<'_>) -> Term<'_> {
    if !z.is_complex() {
        return atan2(z, other_leg(z));
    }
    let roots = roots(z);
    atan2(z.real(), base(roots)).with_imaginary(height(roots))
}

pub(super) fn acos(z: Term<'_>) -> Term<'_> {
    if !z.is_complex() {
        return atan2(other_leg(z), z);
    }
    let [below, above] = roots(z);
    (atan2(below.real(), above.real()) * 2.0).with_imaginary(-height([below, above]))
}

pub(super) fn atan(z: Term<'_>) -> Term<'_> {
    if z.is_complex() { turned(z, atanh) } else { atan2(z, z.same(1.0)) }
}

pub(super) fn asinh(z: Term<'_>) -> Term<'_> {
    if z.is_complex() {
        return turned(z, asin);
    }
    let size = z.abs();
    let square = z * z;
    size.gt(LARGE).select(size.ln() + LN_2, (size + square / ((square + 1.0).sqrt() + 1.0)).ln_1p()) * z.sign()
}

pub(super) fn acosh(z: Term<'_>) -> Term<'_> {
    if z.is_complex() {
        let angle = acos(z);
        let is_below = z.imaginary().is_sign_negative();
        return angle.imaginary().abs().with_imaginary(is_below.select(-angle.real(), angle.real()));
    }
    let excess = z - 1.0;
    z.gt(LARGE).select(z.ln() + LN_2, (excess + excess.sqrt() * (z + 1.0).sqrt()).ln_1p())
}

pub(super) fn atanh(z: Term<'_>) -> Term<'_> {
    let x = z.real().abs();
    let rest = x.same(1.0) - x;
    if !z.is_complex() {
        return (x * 2.0 / rest).ln_1p() * 0.5 * z.sign();
    }
    let y = z.imaginary();
    let distance = rest.with_imaginary(y).abs();
    let is_at_pole = distance.lt(1.0 / LARGE);
    let real =
        is_at_pole.select(((x + 1.0).ln() - distance.ln()) * 0.5, (x / distance / distance * 4.0).ln_1p() * 0.25);
    let quarter_turn = y.is_sign_negative().select(-FRAC_PI_2, y.same(FRAC_PI_2));
    let imaginary = distance.gt(LARGE * LARGE).select(quarter_turn, atan2(y * 2.0, rest * (x + 1.0) - y * y) * 0.5);
    (distance.eq(f64::INFINITY).select(0.0, real) * z.real().sign()).with_imaginary(imaginary)
}

/// `exp(size) / 2`, which is finite a little longer than `exp(size)` is.
fn half_exp(size: Term<'_>) -> Term<'_> {
    let root = (size * 0.5).exp();
    root * 0.5 * root
}

/// `large * small`, where a zero wins over an overflow.
fn scaled<'b>(large: Term<'b>, small: Term<'b>) -> Term<'b> {
    small.eq(0.0).select(large.sign(), large) * small
}

pub(super) fn sinh(z: Term<'_>) -> Term<'_> {
    if z.is_complex() {
        let [x, y] = [z.real(), z.imaginary()];
        return (sinh(x) * y.cos()).with_imaginary(scaled(cosh(x), y.sin()));
    }
    let size = z.abs();
    let grown = size.unary("stablehlo.exponential_minus_one");
    size.lt(40.0).select((grown + grown / (grown + 1.0)) * 0.5, half_exp(size)) * z.sign()
}

pub(super) fn cosh(z: Term<'_>) -> Term<'_> {
    if z.is_complex() {
        let [x, y] = [z.real(), z.imaginary()];
        return (cosh(x) * y.cos()).with_imaginary(scaled(sinh(x), y.sin()));
    }
    let half = half_exp(z.abs());
    half + z.same(0.25) / half
}
