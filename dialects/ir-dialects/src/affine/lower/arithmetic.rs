//! Spelling out affine expressions and mixed bases in `arith`.

use std::cmp::Reverse;

use ir_core::interfaces::Loop;
use ir_core::{AffineExpr, AffineKind, AffineOp, Ir, Location, Op, Rewriter, Value, Values};

use crate::affine::applied::{Applied, Side};
use crate::affine::ops::{BASIS, Delinearize, Linearize, MapUser, Max};
use crate::arith::IntPredicate::{self, Sle, Slt};
use crate::arith::attrs::{NO_SIGNED_WRAP, NO_UNSIGNED_WRAP, overflow_flags};
use crate::arith::build::BinaryOp::{AddI, DivSI, FloorDivSI, MaxSI, MinSI, MulI, RemSI, SubI};
use crate::arith::build::{BinaryOp, binary, cmpi, index, select};
use crate::shared::edits::replace_acyclic;
use crate::shared::mixed::Mixed;

/// Makes `arith` ops on `index` values, all at one location.
pub(super) struct Emitter<'a, 'b>(pub(super) &'a mut Rewriter<'b>, pub(super) Location);

impl Emitter<'_, '_> {
    pub(super) fn number(&mut self, number: i64) -> Value {
        self.0.value(index(number, self.1))
    }

    pub(super) fn op(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        self.0.value(binary(op, lhs, rhs, self.1))
    }

    fn flagged(&mut self, op: BinaryOp, lhs: Value, rhs: Value, flags: u64) -> Value {
        self.0.value(binary(op, lhs, rhs, self.1).with("overflowFlags", overflow_flags(flags)))
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
        self.0.value(cmpi(predicate, lhs, rhs, self.1))
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.0.value(select(condition, if_true, if_false, self.1))
    }

    /// A signed remainder, moved up by `modulus` if it is negative.
    fn make_positive(&mut self, remainder: Value, modulus: Value, zero: Value, flags: u64) -> Value {
        let is_negative = self.compare(Slt, remainder, zero);
        let raised = self.flagged(AddI, remainder, modulus, flags);
        self.select(is_negative, raised, remainder)
    }

    /// `a < 0 ? -1 - (-1 - a) / b : a / b`
    fn floor_div(&mut self, a: Value, b: Value) -> Value {
        let zero = self.number(0);
        let minus_one = self.number(-1);
        let is_negative = self.compare(Slt, a, zero);
        let mirrored = self.op(SubI, minus_one, a);
        let dividend = self.select(is_negative, mirrored, a);
        let quotient = self.op(DivSI, dividend, b);
        let mirrored = self.op(SubI, minus_one, quotient);
        self.select(is_negative, mirrored, quotient)
    }

    /// `a <= 0 ? -(-a / b) : (a - 1) / b + 1`
    fn ceil_div(&mut self, a: Value, b: Value) -> Value {
        let zero = self.number(0);
        let one = self.number(1);
        let is_low = self.compare(Sle, a, zero);
        let negated = self.op(SubI, zero, a);
        let lowered = self.op(SubI, a, one);
        let dividend = self.select(is_low, negated, lowered);
        let quotient = self.op(DivSI, dividend, b);
        let negated = self.op(SubI, zero, quotient);
        let raised = self.op(AddI, quotient, one);
        self.select(is_low, negated, raised)
    }

    /// The value of `expr`, which is over the inputs of `applied`.
    pub(super) fn expand(&mut self, applied: &Applied, expr: AffineExpr) -> Value {
        let (op, lhs, rhs) = match expr.kind() {
            AffineKind::Binary(op, lhs, rhs) => (op, self.expand(applied, lhs), self.expand(applied, rhs)),
            AffineKind::Constant(number) => return self.number(number),
            _ => return applied.value_of(expr).expect("a verified op has a value for each input"),
        };
        match op {
            AffineOp::Add => self.op(AddI, lhs, rhs),
            AffineOp::Mul => self.flagged(MulI, lhs, rhs, NO_SIGNED_WRAP),
            AffineOp::FloorDiv => self.floor_div(lhs, rhs),
            AffineOp::CeilDiv => self.ceil_div(lhs, rhs),
            AffineOp::Mod => {
                let remainder = self.op(RemSI, lhs, rhs);
                let zero = self.number(0);
                self.make_positive(remainder, rhs, zero, 0)
            }
        }
    }

    /// The weight of each digit but the last, given the bounds of all but the first.
    fn weights(&mut self, op: Op, digits: usize, flags: u64) -> Values {
        let basis = BASIS.of(self.0, op);
        let mut number = 1i64;
        let mut value = None;
        let mut weights = Values::new();
        for &bound in basis.iter().rev().take(digits - 1) {
            match bound {
                Mixed::Static(bound) => number = number.wrapping_mul(bound),
                Mixed::Dynamic(bound) => {
                    value = Some(value.map_or(bound, |value| self.flagged(MulI, value, bound, flags)))
                }
            }
            weights.push(value.filter(|_| number == 1).unwrap_or_else(|| {
                let factor = self.number(number);
                value.map_or(factor, |value| self.flagged(MulI, value, factor, flags))
            }));
        }
        weights.reverse();
        weights
    }
}

/// Whether every constant divisor and modulus is positive.
pub(super) fn is_defined(applied: &Applied) -> bool {
    let mut is_defined = true;
    for result in applied.map.results() {
        result.walk(&mut |part| {
            if let AffineKind::Binary(AffineOp::Mod | AffineOp::FloorDiv | AffineOp::CeilDiv, _, divisor) = part.kind()
            {
                is_defined &= divisor.as_constant().is_none_or(|divisor| divisor > 0);
            }
        });
    }
    is_defined
}

/// The value of each result, if it [`is_defined`].
pub(super) fn expand_all(rw: &mut Rewriter<'_>, location: Location, applied: &Applied) -> Option<Values> {
    let mut emit = Emitter(rw, location);
    is_defined(applied).then(|| applied.map.results().iter().map(|&result| emit.expand(applied, result)).collect())
}

/// The value of the bound that counts among the results.
pub(super) fn expand_bound(rw: &mut Rewriter<'_>, location: Location, bound: &Applied, side: Side) -> Option<Value> {
    let candidates = expand_all(rw, location, bound)?;
    candidates.into_iter().reduce(|best, next| Emitter(rw, location).op(side.pick(MaxSI, MinSI), best, next))
}

/// `min (d0 * 2, 8)(%x)` becomes `minsi(muli(%x, 2), 8)`. Divisions round as `affine` does only for a positive divisor,
/// which it requires; it also rules out overflow, hence `nsw`.
pub(in crate::affine) fn lower_computation(rw: &mut Rewriter<'_>, op: MapUser) -> Option<()> {
    let side = if op.is::<Max>(rw) { Side::Lower } else { Side::Upper };
    let value = expand_bound(rw, op.location(rw), &op.applied(rw), side)?;
    replace_acyclic(rw, *op, &[value])
}

/// `delinearize %x into (2, 4, 8)` becomes `%x floordiv 32`, `(%x mod 32) / 8` and `%x mod 8`. The basis is promised to
/// be positive, and its product to fit.
pub(super) fn lower_delinearize(rw: &mut Rewriter<'_>, op: Delinearize) -> Option<()> {
    let whole = op.index(rw);
    let count = op.digits(rw).len();
    let location = op.location(rw);
    if count < 2 {
        return replace_acyclic(rw, *op, &[whole][..count]);
    }
    let mut emit = Emitter(rw, location);
    let weights = emit.weights(*op, count, NO_SIGNED_WRAP | NO_UNSIGNED_WRAP);
    let zero = emit.number(0);
    let mut digits = Values::from_slice(&[emit.op(FloorDivSI, whole, weights[0])]);
    for (position, &weight) in weights.iter().enumerate() {
        let remainder = emit.op(RemSI, whole, weight);
        let rest = emit.make_positive(remainder, weight, zero, NO_SIGNED_WRAP);
        digits.push(weights.get(position + 1).map_or(rest, |&next| emit.op(DivSI, rest, next)));
    }
    replace_acyclic(rw, *op, &digits)
}

/// How many of the loops around `user` leave `value` the same.
fn loops_unchanged(ir: &Ir, user: Op, value: Value) -> usize {
    let loops = user.ancestors(ir).filter(|op| op.interface::<dyn Loop>(ir).is_some());
    loops.take_while(|op| !op.regions(ir).iter().any(|region| region.defines(ir, value))).count()
}

/// `linearize [%a, %b, %c] by (2, 4, 8)` becomes `%a * 32 + %b * 8 + %c`. Signed overflow is undefined for the op,
/// hence `nsw`.
pub(super) fn lower_linearize(rw: &mut Rewriter<'_>, op: Linearize) -> Option<()> {
    let digits = Values::from(op.digits(rw));
    let location = op.location(rw);
    let flags = NO_SIGNED_WRAP | if op.is_disjoint(rw) { NO_UNSIGNED_WRAP } else { 0 };
    let mut emit = Emitter(rw, location);
    let mut weights = emit.weights(*op, digits.len().max(1), flags).into_iter();
    let mut weigh = |digit| weights.next().map_or(digit, |weight| emit.flagged(MulI, digit, weight, NO_SIGNED_WRAP));
    let mut terms: Vec<(Value, Value)> = digits.into_iter().map(|digit| (digit, weigh(digit))).collect();
    // With the steadiest terms first, their sum can be moved out of loops.
    terms.sort_by_cached_key(|term| Reverse(loops_unchanged(emit.0, *op, term.0)));
    let sum = terms.into_iter().map(|term| term.1).reduce(|sum, term| emit.flagged(AddI, sum, term, NO_SIGNED_WRAP));
    let sum = sum.unwrap_or_else(|| emit.number(0));
    replace_acyclic(rw, *op, &[sum])
}
