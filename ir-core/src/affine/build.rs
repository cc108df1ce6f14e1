//! The local rewrites made as an expression is built. Their order shows in printed output.
//! A rewrite whose constants would overflow is skipped.

use std::ops;

use super::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::expr::divides;
use super::{AffineExpr, AffineKind, AffineOp};

impl AffineExpr {
    /// `lhs op rhs`, locally simplified.
    pub fn binary(op: AffineOp, lhs: Self, rhs: Self) -> Self {
        let simplified = match (op, lhs.as_constant(), rhs.as_constant()) {
            (_, Some(a), Some(b)) => op.apply(a, b).map(Self::constant),
            (Add, ..) => sum(lhs, rhs),
            (Mul, ..) => product(lhs, rhs),
            (Mod, _, Some(modulus @ 1..)) => remainder(lhs, modulus),
            (FloorDiv | CeilDiv, _, Some(divisor)) => quotient(op, lhs, divisor),
            _ => None,
        };
        simplified.unwrap_or_else(|| {
            let swap = matches!(op, Add | Mul) && leaves_out_of_order(lhs, rhs);
            Self::intern(if swap { AffineKind::Binary(op, rhs, lhs) } else { AffineKind::Binary(op, lhs, rhs) })
        })
    }

    /// The quotient, rounded down.
    pub fn floor_div(self, divisor: impl Into<Self>) -> Self {
        Self::binary(FloorDiv, self, divisor.into())
    }

    /// The quotient, rounded up.
    pub fn ceil_div(self, divisor: impl Into<Self>) -> Self {
        Self::binary(CeilDiv, self, divisor.into())
    }
}

fn leaves_out_of_order(lhs: AffineExpr, rhs: AffineExpr) -> bool {
    match (lhs.kind(), rhs.kind()) {
        (AffineKind::Dim(a), AffineKind::Dim(b)) | (AffineKind::Symbol(a), AffineKind::Symbol(b)) => a > b,
        _ => false,
    }
}

/// Constants go to the right of symbols, and symbols to the right of dimensions.
fn belongs_on_right(expr: AffineExpr, other: AffineExpr) -> bool {
    expr.as_constant().is_some() || (expr.is_symbolic_or_constant() && !other.is_symbolic_or_constant())
}

fn sum(lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    if belongs_on_right(lhs, rhs) {
        return Some(rhs + lhs);
    }
    let offset = lhs.as_binary_with_constant(Add);
    match (offset, rhs.as_constant()) {
        (_, Some(0)) => return Some(lhs),
        (Some((base, a)), Some(b)) => return Some(base + a.checked_add(b)?),
        _ => {}
    }
    let [(left, a), (right, b)] = [lhs, rhs].map(|term| term.as_binary_with_constant(Mul).unwrap_or((term, 1)));
    if left == right {
        return Some(left * a.checked_add(b)?);
    }
    if let Some((base, constant)) = offset {
        // A sum of two constants is an overflow that was left alone; moving its parts would never end.
        return base.as_constant().is_none().then(|| base + rhs + constant);
    }
    if let Some((dividend, divisor)) = as_negated_multiple(rhs)
        && dividend == lhs
    {
        return Some(lhs % divisor);
    }
    // A multiple of a quotient may combine with the last term alone, as in `a + x - (x floordiv 4) * 4`.
    rhs.as_binary(Mul)?.0.as_binary(FloorDiv)?;
    let (head, last) = lhs.as_binary(Add)?;
    Some(head + sum(last, rhs)?)
}

/// `x` and `q`, if `expr` is `-(x floordiv q) * q`: adding `x` to that leaves `x mod q`.
fn as_negated_multiple(expr: AffineExpr) -> Option<(AffineExpr, AffineExpr)> {
    let (scaled, factor) = expr.as_binary_with_constant(Mul)?;
    if let (Some((quotient, multiplier)), -1) = (scaled.as_binary(Mul), factor) {
        return quotient.as_binary(FloorDiv).filter(|&(_, divisor)| divisor == multiplier);
    }
    let (dividend, divisor) = scaled.as_binary_with_constant(FloorDiv)?;
    (divisor > 0 && factor == -divisor).then(|| (dividend, divisor.into()))
}

fn product(lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    if !lhs.is_symbolic_or_constant() && !rhs.is_symbolic_or_constant() {
        return None;
    }
    if belongs_on_right(lhs, rhs) {
        return Some(rhs * lhs);
    }
    match (lhs.as_binary_with_constant(Mul), rhs.as_constant()) {
        (_, Some(0)) => Some(rhs),
        (_, Some(1)) => Some(lhs),
        (Some((base, a)), Some(b)) => Some(base * a.checked_mul(b)?),
        (Some((base, factor)), None) if base.as_constant().is_none() => Some(base * rhs * factor),
        _ => None,
    }
}

fn quotient(op: AffineOp, dividend: AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if divisor == 1 {
        return Some(dividend);
    }
    if let Some((base, factor)) = dividend.as_binary_with_constant(Mul)
        && divides(divisor, factor)
    {
        return Some(base * factor.checked_div(divisor)?);
    }
    let (a, b) = dividend.as_binary(Add)?;
    let splits = op == FloorDiv && (a.is_multiple_of(divisor) || b.is_multiple_of(divisor));
    splits.then(|| a.floor_div(divisor) + b.floor_div(divisor))
}

fn remainder(dividend: AffineExpr, modulus: i64) -> Option<AffineExpr> {
    if dividend.is_multiple_of(modulus) {
        return Some(0.into());
    }
    let rest = match dividend.kind() {
        AffineKind::Binary(Add, a, b) if a.is_multiple_of(modulus) => b,
        AffineKind::Binary(Add, a, b) if b.is_multiple_of(modulus) => a,
        AffineKind::Binary(Mod, a, b) if b.as_constant().is_some_and(|b| b > 0 && divides(modulus, b)) => a,
        _ => return None,
    };
    Some(rest % modulus)
}

macro_rules! operators {
    ($($trait:ident::$method:ident = |$lhs:ident, $rhs:ident| $result:expr;)*) => {$(
        impl<Rhs: Into<AffineExpr>> ops::$trait<Rhs> for AffineExpr {
            type Output = Self;
            fn $method(self, rhs: Rhs) -> Self {
                let ($lhs, $rhs): (Self, Self) = (self, rhs.into());
                $result
            }
        }
    )*};
}

operators! {
    Add::add = |a, b| Self::binary(Add, a, b);
    Sub::sub = |a, b| Self::binary(Add, a, -b);
    Mul::mul = |a, b| Self::binary(Mul, a, b);
    Rem::rem = |a, b| Self::binary(Mod, a, b);
}

impl ops::Neg for AffineExpr {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1
    }
}
