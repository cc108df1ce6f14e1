//! Patterns on floats.

use std::cmp::Ordering::{Equal, Greater, Less};

use ir_core::{ApFloat, ApInt, Attr, FloatFormat, Ir, Op, OpState, Rewriter, Value};

use super::cast::merge_casts;
use super::merged_location;
use crate::arith::operands::{input_behind, pair};
use crate::arith::ops::{CmpF, NegF, SIToFP, TruncF, UIToFP};
use crate::arith::{FloatPredicate, IntPredicate, build};
use crate::shared::constants::integer_range;
use crate::shared::edits::replace;

/// `-a * -b` becomes `a * b`, and likewise for a quotient. The signs cancel exactly, so no flag is needed.
pub(in crate::arith) fn cancel_negations(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (lhs, rhs) = pair(rw, op);
    let sources = [input_behind::<NegF>(rw, lhs)?, input_behind::<NegF>(rw, rhs)?];
    if sources[0].ty(rw) != sources[1].ty(rw) || sources == [lhs, rhs] {
        return None;
    }
    let state = OpState::new(op.name(rw), merged_location(rw, op, &[lhs, rhs]));
    let state = state.operands(&sources).result(op.result_type(rw, 0));
    replace(rw, op, state.with_optional("fastmath", op.property(rw, "fastmath")))
}

/// An integer that was converted to a float.
struct Converted {
    integer: Value,
    width: u32,
    is_signed: bool,
    format: FloatFormat,
}

impl Converted {
    fn behind(ir: &Ir, float: Value) -> Option<Self> {
        let signed = input_behind::<SIToFP>(ir, float);
        let integer = signed.or_else(|| input_behind::<UIToFP>(ir, float))?;
        let width = integer.ty(ir).element_or_self().width().filter(|&width| width > 0)?;
        Some(Self {
            integer,
            width,
            is_signed: signed.is_some(),
            format: float.ty(ir).element_or_self().float_format()?,
        })
    }

    fn magnitude_bits(&self) -> u32 {
        self.width - u32::from(self.is_signed)
    }

    /// Whether some of the integers lie beyond the greatest float.
    fn may_overflow(&self) -> bool {
        ApFloat::largest(self.format, false).to_int(self.magnitude_bits(), false).is_some()
    }

    /// Whether rounding the integer could change how it compares with `bound`.
    fn rounding_matters_near(&self, bound: ApFloat) -> bool {
        // An overflow to infinity keeps its order with every finite bound.
        if self.may_overflow() && (bound.is_infinite() || !self.format.has_infinity()) {
            return true;
        }
        let magnitude = bound.abs().to_int(self.magnitude_bits() + 1, false);
        self.width > self.format.precision()
            && magnitude.is_some_and(|whole| whole.width() - whole.leading_zeros() > self.format.precision())
    }
}

/// `truncf(sitofp(x))` becomes `sitofp(x)`. Only where rounding twice gives what rounding once does: the first step is
/// exact, or all that it rounds overflows in the second.
pub(in crate::arith) fn truncated_conversion(rw: &mut Rewriter<'_>, truncation: TruncF) -> Option<()> {
    let middle = truncation.input(rw);
    let source = Converted::behind(rw, middle).filter(|_| truncation.roundingmode(rw).is_none())?;
    let target = truncation.result_type(rw, 0).element_or_self();
    let precision = source.format.precision();
    let rounded_ones_overflow = ApFloat::largest(target.float_format()?, false).to_int(precision - 1, false).is_some();
    let is_exact = source.magnitude_bits() <= precision && !source.may_overflow();
    if !(is_exact || rounded_ones_overflow && source.format.has_infinity()) {
        return None;
    }
    merge_casts(rw, *truncation, middle.op(rw)?.name(rw), source.integer)
}

/// `sitofp(x) < 2.5` becomes `x <= 2`, in the signedness of the conversion. Only if no integer is rounded onto or
/// across the bound.
pub(in crate::arith) fn compare_before_conversion(rw: &mut Rewriter<'_>, comparison: CmpF) -> Option<()> {
    let op = *comparison;
    let (lhs, rhs) = pair(rw, *comparison);
    let bound = rhs.constant(rw)?.as_float().filter(|bound| !bound.is_nan())?;
    let source = Converted::behind(rw, lhs)?;
    if source.rounding_matters_near(bound) || !source.format.has_sign() {
        return None;
    }
    let predicate = FloatPredicate::of(comparison.predicate(rw));
    let location = op.location(rw);
    let [below, at, above] = [Less, Equal, Greater].map(|order| predicate.holds_for(Some(order)));
    let mut decide = |holds: bool| replace(rw, op, build::constant(Attr::bool(holds), location));

    let (least, greatest) = integer_range(source.width, source.is_signed);
    let order_of = |value: &ApInt| ApFloat::from_int(source.format, value, source.is_signed).compare(bound);
    if order_of(&greatest) == Some(Less) {
        return decide(below);
    }
    if order_of(&least) == Some(Greater) {
        return decide(above);
    }
    // No integer equals a bound with a fraction, and its whole part is either below or above it.
    let whole = bound.to_int(source.width, source.is_signed)?;
    let at = match order_of(&whole)? {
        Less => below,
        Equal => at,
        Greater => above,
    };
    let (signed, unsigned) = match (below, at, above) {
        (false, false, false) | (true, true, true) => return decide(at),
        (false, true, false) => (IntPredicate::Eq, IntPredicate::Eq),
        (true, false, true) => (IntPredicate::Ne, IntPredicate::Ne),
        (true, false, false) => (IntPredicate::Slt, IntPredicate::Ult),
        (true, true, false) => (IntPredicate::Sle, IntPredicate::Ule),
        (false, false, true) => (IntPredicate::Sgt, IntPredicate::Ugt),
        (false, true, true) => (IntPredicate::Sge, IntPredicate::Uge),
    };
    let whole = Attr::integer(source.integer.ty(rw), whole);
    let whole = rw.value(build::constant(whole, location));
    replace(rw, op, build::cmpi(if source.is_signed { signed } else { unsigned }, source.integer, whole, location))
}
