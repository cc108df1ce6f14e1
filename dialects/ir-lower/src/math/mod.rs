//! The ops of `math` that LLVM has no intrinsic for, or only a narrower one.

pub(crate) mod libm;

use ir_core::{ApFloat, Op, Type, Value, Values};
use ir_dialects::arith::build::{BinaryOp, CastOp};
use ir_dialects::math::ops;
use ir_dialects::scf::build::{for_loop, while_loop};

use crate::emit::{Emitter, one};
use crate::expansion::{Rules, rules};
use crate::term::{Formula, Term};

pub(crate) const FORMULAS: Rules = rules! {
    ops::Rsqrt => reciprocal_root,
    ops::ClampF => clamp,
    ops::SinCos => sine_and_cosine,
    ops::FPowI => float_power,
    ops::IsNan => |e, op| classify(e, op, |x| x.is_nan()),
    ops::IsInf => |e, op| classify(e, op, |x| x.is_infinite()),
    ops::IsFinite => |e, op| classify(e, op, |x| x.is_finite()),
    ops::IsNormal => is_normal,
};

/// For targets whose library is not known to have these functions.
pub(crate) const NEAR_ONE: Rules = rules! {
    ops::ExpM1 => expm1,
    ops::Log1p => log1p,
};

pub(crate) const POWERS: Rules = rules! {
    ops::IPowI => integer_power,
};

/// `rsqrt(x)` becomes `1 / sqrt(x)`. The root is infinite or NaN only if `x` or the result is, so the flags hold.
pub(crate) fn reciprocal_root(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let flags = op.property(e, "fastmath");
    let formula = e.formula();
    formula.set_fast_math(flags);
    let [x] = formula.operands(op)?;
    one((x.like(1.0) / x.sqrt()).value)
}

/// `clampf(x, low, high)` becomes `maximumf(minimumf(x, high), low)`.
fn clamp(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let flags = op.property(e, "fastmath");
    let formula = e.formula();
    formula.set_fast_math(flags);
    let [x, low, high] = formula.operands(op)?;
    one(x.binary(BinaryOp::MinimumF, high).binary(BinaryOp::MaximumF, low).value)
}

/// `sincos(x)` becomes `sin(x)` and `cos(x)`, which LLVM joins again where the target has such a function.
fn sine_and_cosine(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let flags = op.property(e, "fastmath");
    let formula = e.formula();
    formula.set_fast_math(flags);
    let [x] = formula.operands(op)?;
    Some(Values::from_slice(&[x.sin().value, x.cos().value]))
}

fn classify(e: &mut Emitter<'_, '_>, op: Op, test: for<'f> fn(Term<'f>) -> Term<'f>) -> Option<Values> {
    let formula = e.formula();
    let [x] = formula.operands(op)?;
    one(test(x).value)
}

/// `isnormal(x)` becomes `least <= |x| < inf`, with the least normal number of its own format.
fn is_normal(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let formula = e.formula();
    let [x] = formula.operands(op)?;
    let format = x.format();
    // `f80` stores its leading digit, below the exponent.
    let first_exponent = if format.width() == 80 { 0b11 } else { u128::from(format.has_zero()) };
    let least = ApFloat::from_bits(format, first_exponent << (format.precision() - 1));
    let size = x.widened().abs();
    one((size.ge(x.like(least).widened()) & size.lt(f64::INFINITY)).value)
}

/// `fpowi(x, n)` becomes `powf(|x|, n)`, with the sign of `x` if `n` is odd: as a float, a large `n` is always even.
/// LLVM's own power takes only a scalar `i32`, so that case stays.
fn float_power(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let flags = op.property(e, "fastmath");
    let formula = e.formula();
    let [x, mut n] = formula.operands(op)?;
    if n.ty == Type::I32 {
        return None;
    }
    if n.ty.width().is_some_and(|width| width < 32) {
        formula.set_fast_math(flags);
        return one(x.apply(ops::FPowI::NAME, &[n.cast(CastOp::ExtSI, Type::I32)]).value);
    }
    if n.ty.element_or_self().is_index() {
        n = n.cast(CastOp::IndexCast, Type::I64);
    }
    let base = x.widened();
    let size = base.abs().apply(ops::PowF::NAME, &[n.cast(CastOp::SIToFP, base.ty.element_or_self())]);
    one((n & 1).eq(0).pick(size, size.with_sign_of(base)).to_format(x.format()).value)
}

/// `expm1(x)` becomes `(u - 1) * x / log(u)` with `u = exp(x)`. The quotient makes up for the rounding of `u`, which
/// would be all that is left of a small `x`.
fn expm1(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let formula = e.formula();
    let [input] = formula.operands(op)?;
    let x = input.widened();
    let power = x.exp();
    let plain = power - 1.0;
    let corrected = plain.eq(0.0).pick(x, plain * (x / power.log()));
    one(x.abs().lt(1.0).pick(corrected, plain).to_format(input.format()).value)
}

/// `log1p(x)` becomes `log(u) * x / (u - 1)` with `u = 1 + x`, for the same reason.
fn log1p(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let formula = e.formula();
    let [input] = formula.operands(op)?;
    let x = input.widened();
    let sum = x + 1.0;
    let added = sum - 1.0;
    let corrected = sum.log() * (x / added);
    one((added.eq(0.0) | x.eq(f64::INFINITY)).pick(x, corrected).to_format(input.format()).value)
}

/// One round of squaring and multiplying, on the product so far, the base and the exponent.
fn square_and_multiply(formula: &Formula<'_, '_>, carried: &[Value]) -> Values {
    let [product, base, exponent] = [0, 1, 2].map(|index| formula.term(carried[index]));
    let product = (exponent & 1).eq(0).pick(product, product * base);
    // Shifting an `i1` by its whole width would be poison.
    let rest = if exponent.ty.element_or_self() == Type::I1 { exponent.like(0) } else { exponent >> 1 };
    Values::from_slice(&[product.value, (base * base).value, rest.value])
}

/// `ipowi(x, n)` becomes a loop over the bits of `n`. A negative power is 0 unless `x` is 1 or -1, and those have
/// the same powers whether `n` is read as signed or not.
fn integer_power(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let location = e.location;
    let formula = e.formula();
    let [base, exponent] = formula.operands(op)?;
    let ty = base.ty;
    let vanishes = (exponent.lt(0) & base.ne(1) & base.ne(-1)).value;
    let initial = [base.like(1).value, base.value, exponent.value];
    let rounds = if ty.is_shaped() {
        let bounds = e.index(0)..e.index(ty.element_or_self().storage_width()?.into());
        let step = e.index(1);
        for_loop(e, bounds, step, &initial, location, |rewriter, _, carried| {
            square_and_multiply(&Formula::new(rewriter, location), carried)
        })
    } else {
        while_loop(
            e,
            &initial,
            location,
            |rewriter, carried| Formula::new(rewriter, location).term(carried[2]).ne(0).value,
            |rewriter, carried| square_and_multiply(&Formula::new(rewriter, location), carried),
        )
    };
    let product = rounds.result(e, 0);
    let formula = e.formula();
    one(formula.term(vanishes).pick(0, formula.term(product)).value)
}
