//! The gamma function's relatives. Each moves its argument up by a recurrence, to where an asymptotic series is exact
//! enough. Section numbers are those of the NIST Digital Library of Mathematical Functions.

use std::f64::consts::{PI, TAU};

use super::series::polynomial;
use crate::emit::Term;

/// How far an argument is moved.
const SHIFT: u32 = 10;

/// Bernoulli's numbers 2, 4, 6 and so on.
const BERNOULLI: [f64; 10] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
    43867.0 / 798.0,
    -174611.0 / 330.0,
];

/// Each of them with its number.
fn bernoulli() -> impl Iterator<Item = (f64, f64)> {
    (1..).map(|k| f64::from(2 * k)).zip(BERNOULLI)
}

/// `x`, `x + 1`, and so on: what the shift steps over.
fn steps(x: Term<'_>) -> impl Iterator<Item = Term<'_>> {
    (0..SHIFT).map(move |step| x + f64::from(step))
}

fn is_whole(x: Term<'_>) -> Term<'_> {
    x.floor().eq(x)
}

/// `PI * x`, less the nearest multiple of `PI`. Taking that away first loses no digits.
fn angle(x: Term<'_>) -> Term<'_> {
    (x - x.unary("stablehlo.round_nearest_even")) * PI
}

/// `1` for an even `n`, and `-1` for an odd one.
fn alternating(n: Term<'_>) -> Term<'_> {
    is_whole(n * 0.5).select(1.0, n.same(-1.0))
}

/// 5.11.1, and 5.5.3 for what is less than one half.
pub(super) fn log_gamma(x: Term<'_>) -> Term<'_> {
    let is_reflected = x.lt(0.5);
    let z = is_reflected.select(x.same(1.0) - x, x);
    let is_shifted = z.lt(f64::from(SHIFT));
    let far = is_shifted.select(z + f64::from(SHIFT), z);
    let skipped = is_shifted.select(steps(z).fold(x.same(1.0), |product, step| product * step).ln(), x.same(0.0));
    let coefficients: Vec<f64> = bernoulli().map(|(n, number)| number / (n * (n - 1.0))).collect();
    let tail = polynomial((far * far).reciprocal(), &coefficients) / far;
    let stirling = (far - 0.5) * (far.ln() - 1.0) + (TAU.ln() - 1.0) / 2.0 + tail - skipped;
    let direct = (z.eq(1.0) | z.eq(2.0)).select(0.0, stirling);
    let reflected = x.same(PI.ln()) - angle(x).sin().abs().ln() - direct;
    let is_pole = x.le(0.0) & is_whole(x);
    is_pole.select(f64::INFINITY, is_reflected.select(reflected, direct))
}

/// 5.11.2, and 5.5.4 for what is negative.
pub(super) fn digamma(x: Term<'_>) -> Term<'_> {
    let is_reflected = x.le(0.0);
    let z = is_reflected.select(x.same(1.0) - x, x);
    let far = z + f64::from(SHIFT);
    let skipped = steps(z).fold(x.same(0.0), |sum, step| sum + step.reciprocal());
    let coefficients: Vec<f64> = bernoulli().map(|(n, number)| number / n).collect();
    let inverse_square = (far * far).reciprocal();
    let direct = far.ln() - x.same(0.5) / far - polynomial(inverse_square, &coefficients) * inverse_square - skipped;
    let reflected = direct - x.same(PI) / angle(x).unary("stablehlo.tan");
    is_reflected.select(is_whole(x).select(f64::NAN, reflected), direct)
}

/// The summation of Euler and Maclaurin, 25.11.43, for a positive `q`.
fn positive_zeta<'b>(s: Term<'b>, q: Term<'b>) -> Term<'b> {
    let power = |base: Term<'b>| base.binary("stablehlo.power", -s);
    let skipped = steps(q).fold(s.same(0.0), |sum, step| sum + power(step));
    let far = q + f64::from(SHIFT);
    let first = power(far);
    let mut sum = far.binary("stablehlo.power", s.same(1.0) - s) / (s - 1.0) + first * 0.5;
    let mut term = first * s / far * 0.5;
    for (n, number) in bernoulli() {
        sum = sum + term * number;
        term = term * (s + (n - 1.0)) / far * (s + n) / far / ((n + 1.0) * (n + 2.0));
    }
    skipped + s.eq(f64::INFINITY).select(0.0, sum)
}

pub(super) fn zeta<'b>(s: Term<'b>, q: Term<'b>) -> Term<'b> {
    let is_positive = !q.le(0.0);
    let fraction = q - q.floor();
    let one = s.same(1.0);
    let upward = positive_zeta(s, is_positive.select(q, fraction));
    // The terms whose bases are negative: all from zero downward, less those beyond `q`.
    let [downward, beyond] = [-q - (-q).floor(), one - q].map(|start| positive_zeta(s, start) * alternating(s));
    let at_pole = alternating(s).gt(0.0).select(f64::INFINITY, s.same(f64::NAN));
    let for_negative = is_whole(s).select(is_whole(q).select(at_pole, upward + downward - beyond), s.same(f64::NAN));
    s.eq(1.0).select(f64::INFINITY, s.lt(1.0).select(f64::NAN, is_positive.select(upward, for_negative)))
}

/// 25.11.12.
pub(super) fn polygamma<'b>(n: Term<'b>, x: Term<'b>) -> Term<'b> {
    let next = n + 1.0;
    let derivative = n.eq(0.0).select(digamma(x), alternating(next) * log_gamma(next).exp() * zeta(next, x));
    (is_whole(n) & n.ge(0.0)).select(derivative, n.same(f64::NAN))
}
