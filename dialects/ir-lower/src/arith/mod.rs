//! The ops of `arith` and `index` that machines lack.

mod encodings;
mod floats;

pub(crate) use floats::{compute_as, compute_small_floats_wide, is_small};
use ir_core::{Op, Values};
use ir_dialects::arith::build::{BinaryOp, CastOp};
use ir_dialects::arith::{FloatPredicate, IntPredicate, ops as arith};
use ir_dialects::index::ops as index;

use crate::emit::{Emitter, one};
use crate::expansion::{Rules, rules};
use crate::term::Term;

pub(crate) const DIVISIONS: Rules = rules! {
    arith::CeilDivSI | index::CeilDivS => ceil_div_signed,
    arith::CeilDivUI | index::CeilDivU => ceil_div_unsigned,
    arith::FloorDivSI | index::FloorDivS => floor_div,
};

pub(crate) const EXTREMES: Rules = rules! {
    arith::MaxSI => |e, op| integer_extreme(e, op, IntPredicate::Sgt),
    arith::MaxUI => |e, op| integer_extreme(e, op, IntPredicate::Ugt),
    arith::MinSI => |e, op| integer_extreme(e, op, IntPredicate::Slt),
    arith::MinUI => |e, op| integer_extreme(e, op, IntPredicate::Ult),
    arith::MaximumF => |e, op| extreme_or_nan(e, op, FloatPredicate::Ugt, BinaryOp::AndI),
    arith::MinimumF => |e, op| extreme_or_nan(e, op, FloatPredicate::Ult, BinaryOp::OrI),
    arith::MaxNumF => |e, op| extreme_number(e, op, FloatPredicate::Ugt),
    arith::MinNumF => |e, op| extreme_number(e, op, FloatPredicate::Ult),
};

pub(crate) const FLOAT_CONVERSIONS: Rules = rules! {
    arith::ExtF => floats::extend,
    arith::TruncF => floats::truncate,
    arith::ScalingExtF => floats::extend_scaled,
    arith::ScalingTruncF => floats::truncate_scaled,
};

/// The quotient rounded towards zero, whether anything was left over, and whether the exact quotient is negative.
/// Nothing is negated on the way, so the least integer is no special case.
fn divide<'f>(dividend: Term<'f>, divisor: Term<'f>) -> [Term<'f>; 3] {
    let quotient = dividend / divisor;
    [quotient, (quotient * divisor).ne(dividend), (dividend ^ divisor).lt(0)]
}

/// `ceildivsi(a, b)` becomes `a / b`, plus 1 if that rounded a positive quotient down.
fn ceil_div_signed(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let formula = e.formula();
    let [dividend, divisor] = formula.operands(op)?;
    let [quotient, is_inexact, is_negative] = divide(dividend, divisor);
    one((is_inexact & !is_negative).pick(quotient + 1, quotient).value)
}

/// `floordivsi(a, b)` becomes `a / b`, minus 1 if that rounded a negative quotient up.
fn floor_div(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let formula = e.formula();
    let [dividend, divisor] = formula.operands(op)?;
    let [quotient, is_inexact, is_negative] = divide(dividend, divisor);
    one((is_inexact & is_negative).pick(quotient - 1, quotient).value)
}

/// `ceildivui(a, b)` becomes `a == 0 ? 0 : (a - 1) / b + 1`, which cannot wrap as `a + b - 1` would.
fn ceil_div_unsigned(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let formula = e.formula();
    let [dividend, divisor] = formula.operands(op)?;
    let rounded = (dividend - 1).binary(BinaryOp::DivUI, divisor) + 1;
    one(dividend.eq(0).pick(dividend, rounded).value)
}

/// `maxsi(a, b)` becomes `a > b ? a : b`, and so on.
fn integer_extreme(e: &mut Emitter<'_, '_>, op: Op, wins: IntPredicate) -> Option<Values> {
    let formula = e.formula();
    let [lhs, rhs] = formula.operands(op)?;
    one(lhs.compare(wins, FloatPredicate::False, rhs).pick(lhs, rhs).value)
}

/// `maximumf(a, b)` becomes `b` if that is a NaN, and else `a` if that is one or is greater. Equal numbers differ at
/// most in the sign of a zero, which `merge_zeros` on their bits settles.
fn extreme_or_nan(e: &mut Emitter<'_, '_>, op: Op, wins: FloatPredicate, merge_zeros: BinaryOp) -> Option<Values> {
    let formula = e.formula();
    let [lhs, rhs] = formula.operands(op)?;
    let winner = lhs.compare(IntPredicate::Eq, wins, rhs).pick(lhs, rhs);
    let merged = lhs.bits().binary(merge_zeros, rhs.bits()).cast(CastOp::Bitcast, lhs.ty.element_or_self());
    one(rhs.is_nan().pick(rhs, lhs.eq(rhs).pick(merged, winner)).value)
}

/// `maxnumf(a, b)` becomes `b` if `a` is a NaN, and else `a` if `b` is one or is less. Either zero may win.
fn extreme_number(e: &mut Emitter<'_, '_>, op: Op, wins: FloatPredicate) -> Option<Values> {
    let formula = e.formula();
    let [lhs, rhs] = formula.operands(op)?;
    let winner = lhs.compare(IntPredicate::Eq, wins, rhs).pick(lhs, rhs);
    one(lhs.is_nan().pick(rhs, winner).value)
}
