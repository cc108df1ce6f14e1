//! Power series. Section numbers are those of the NIST Digital Library of Mathematical Functions.

use std::f64::consts::TAU;

use ir_core::Type;

use crate::emit::Term;

/// How exact a result must be before it is rounded.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    Single,
    Double,
}

impl Precision {
    pub fn of(element: Type) -> Self {
        if element.complex_part().unwrap_or(element) == Type::F64 { Self::Double } else { Self::Single }
    }

    /// A term that is this much smaller than the sum no longer counts.
    pub fn tolerance(self) -> f64 {
        match self {
            Self::Single => 1e-9,
            Self::Double => 1e-17,
        }
    }
}

/// The coefficients begin with the constant one.
pub(super) fn polynomial<'b>(x: Term<'b>, coefficients: &[f64]) -> Term<'b> {
    let (&highest, others) = coefficients.split_last().expect("there is a coefficient");
    others.iter().rev().fold(x.same(highest), |sum, &coefficient| sum * x + coefficient)
}

/// The series that begins with 1, and whose coefficient number `k` is `ratio(k)` times the one before. It has the terms
/// that count for arguments up to `reach`.
pub(super) fn series(x: Term<'_>, reach: f64, precision: Precision, ratio: fn(f64) -> f64) -> Term<'_> {
    let mut coefficients = vec![1.0];
    let mut term = 1.0_f64;
    let mut largest = term;
    while term > largest * precision.tolerance() {
        let factor = ratio(coefficients.len() as f64);
        coefficients.push(coefficients[coefficients.len() - 1] * factor);
        term *= factor.abs() * reach;
        largest = largest.max(term);
    }
    polynomial(x, &coefficients)
}

/// `exp(-|x|) * I1(x)`, by 10.25.2 near zero and 10.40.1 far from it.
pub(super) fn scaled_bessel(x: Term<'_>, precision: Precision) -> Term<'_> {
    // The terms of the second series fall to about `exp(-2 * x)`, and then rise.
    let border = 1.0 - precision.tolerance().ln() / 2.0;
    let size = x.abs();
    let near = series(x * x, border * border, precision, |k| 0.25 / (k * (k + 1.0))) * (-size).exp() * x * 0.5;
    let far = series(size.reciprocal(), 1.0 / border, precision, |k| ((2.0 * k - 1.0).powi(2) - 4.0) / (8.0 * k));
    size.le(border).select(near, far / size.sqrt() / TAU.sqrt() * x.sign())
}
