//! The error function, its complement and its inverse.

use std::f64::consts::{FRAC_2_SQRT_PI, PI, TAU};

use ir_core::Type;

use super::series::{Precision, series};
use crate::emit::Term;

/// Below this `erf` is computed, and above it `erfc`. Both are near one half there.
const BORDER: f64 = 0.5;
/// From here on `erfc` is zero in every type.
const VANISHED: f64 = 28.0;

/// Taylor's series.
fn small_erf(x: Term<'_>, precision: Precision) -> Term<'_> {
    series(x * x, BORDER * BORDER, precision, |k| (1.0 - 2.0 * k) / (k * (2.0 * k + 1.0))) * FRAC_2_SQRT_PI * x
}

/// `exp(-x * x)`. The exponential magnifies the error of the square, so for `f64` that is taken in two exact parts.
fn bell(x: Term<'_>, precision: Precision) -> Term<'_> {
    if precision == Precision::Single {
        return (-(x * x)).exp();
    }
    let high = x.converted(Type::F32).converted(Type::F64);
    (-(high * high)).exp() * ((high - x) * (high + x)).exp()
}

/// The trapezoidal rule with a correction for its pole, after Chiarella and Reichel, Mathematics of Computation 22
/// (1968). Its error is about `exp(-(PI / step)^2)`.
fn large_erfc(x: Term<'_>, precision: Precision) -> Term<'_> {
    let x = x.min(VANISHED);
    let step = if precision == Precision::Double { 0.5 } else { 0.6875 };
    let square = x * x;
    let nodes = (1..).map(|k| (f64::from(k) * step).powi(2)).take_while(|node| (-node).exp() > precision.tolerance());
    let nodes: Vec<f64> = nodes.collect();
    let sum = nodes.iter().rev().fold(x.same(0.0), |sum, &node| sum + x.same(2.0 * (-node).exp()) / (square + node));
    let rule = (sum + square.reciprocal()) * x * (step / PI) * bell(x, precision);
    let pole = x.same(2.0) / ((x * (TAU / step)).exp() - 1.0);
    rule - x.lt(PI / step).select(pole, x.same(0.0))
}

pub(super) fn erf(x: Term<'_>, precision: Precision) -> Term<'_> {
    let size = x.abs();
    size.lt(BORDER).select(small_erf(x, precision), (x.same(1.0) - large_erfc(size, precision)) * x.sign())
}

pub(super) fn erfc(x: Term<'_>, precision: Precision) -> Term<'_> {
    let size = x.abs();
    let tail = large_erfc(size, precision);
    size.lt(BORDER).select(x.same(1.0) - small_erf(x, precision), x.lt(0.0).select(x.same(2.0) - tail, tail))
}

/// Winitzki's approximation, which has between two and three digits, and then steps of Halley's method.
pub(super) fn inverse(x: Term<'_>, precision: Precision) -> Term<'_> {
    const WINITZKI: f64 = 0.147;
    let size = x.abs();
    let rest = x.same(1.0) - size;
    let logarithm = (-(size * size)).ln_1p();
    let middle = logarithm * 0.5 + 2.0 / (PI * WINITZKI);
    let scaled = -logarithm / WINITZKI;
    let mut root = (scaled / ((middle * middle + scaled).sqrt() + middle)).sqrt();
    for _ in 0..if precision == Precision::Double { 3 } else { 2 } {
        let excess = root.lt(BORDER).select(small_erf(root, precision) - size, rest - large_erfc(root, precision));
        let newton = excess * (root * root).exp() / FRAC_2_SQRT_PI;
        root = root - newton / (root * newton + 1.0);
    }
    rest.eq(0.0).select(f64::INFINITY, root) * x.sign()
}
