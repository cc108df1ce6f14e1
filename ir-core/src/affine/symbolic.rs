//! Divisions and remainders by a symbolic value that come out even.

use super::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::flatten::flattens_to_zero;
use super::{AffineExpr, AffineKind, AffineOp};

/// Rewrites `(x * s) floordiv s` to `x`, and `(x * s) mod s` and `(x - x mod q) mod q` to 0, at any depth.
pub(super) fn cancel_symbolic_divisors(expr: AffineExpr) -> AffineExpr {
    let (AffineKind::Binary(op, written, rhs), false) = (expr.kind(), expr.is_pure_affine()) else { return expr };
    let [lhs, rhs] = [written, rhs].map(cancel_symbolic_divisors);
    let by_symbol = rhs.as_symbol().is_some();
    // Like `mlir-opt`, this cancels a symbol only if the dividend was a multiple of it as written.
    let cancelled = match op {
        Mod if by_symbol && divide_exactly(written, rhs).is_some() => Some(0.into()),
        Mod if subtracts_own_remainder(lhs, rhs) => Some(0.into()),
        FloorDiv | CeilDiv if by_symbol => {
            divide_rounding(op, written, rhs).and_then(|_| divide_rounding(op, lhs, rhs))
        }
        _ => None,
    };
    cancelled.unwrap_or_else(|| AffineExpr::binary(op, lhs, rhs))
}

/// `expr / symbol`, if `expr` is plainly a multiple of `symbol`.
fn divide_exactly(expr: AffineExpr, symbol: AffineExpr) -> Option<AffineExpr> {
    let divide = |operand| divide_exactly(operand, symbol);
    match expr.kind() {
        AffineKind::Constant(0) => Some(expr),
        AffineKind::Binary(op @ (Add | Mod), a, b) => Some(AffineExpr::binary(op, divide(a)?, divide(b)?)),
        AffineKind::Binary(Mul, a, b) => divide(a).map(|a| a * b).or_else(|| Some(a * divide(b)?)),
        _ => (expr == symbol).then(|| 1.into()),
    }
}

/// `expr op symbol` without that division. Two divisions that round alike commute, and a sum may be
/// divided by parts as long as only one part is rounded.
fn divide_rounding(op: AffineOp, expr: AffineExpr, symbol: AffineExpr) -> Option<AffineExpr> {
    match expr.kind() {
        AffineKind::Binary(inner, a, b) if inner == op => {
            Some(AffineExpr::binary(op, divide_rounding(op, a, symbol)?, b))
        }
        AffineKind::Binary(Add, a, b) => match divide_exactly(b, symbol) {
            Some(b) => Some(divide_rounding(op, a, symbol)? + b),
            None => Some(divide_exactly(a, symbol)? + divide_rounding(op, b, symbol)?),
        },
        _ => divide_exactly(expr, symbol),
    }
}

/// Whether `expr` is `x - x mod modulus`, with its terms in any order.
fn subtracts_own_remainder(expr: AffineExpr, modulus: AffineExpr) -> bool {
    let mut pending = vec![expr];
    while let Some(term) = pending.pop() {
        if let Some((a, b)) = term.as_binary(Add) {
            pending.extend([a, b]);
        } else if let Some((remainder, -1)) = term.as_binary_with_constant(Mul)
            && let Some((dividend, divisor)) = remainder.as_binary(Mod)
            && divisor == modulus
            && flattens_to_zero(expr + remainder - dividend)
        {
            return true;
        }
    }
    false
}
