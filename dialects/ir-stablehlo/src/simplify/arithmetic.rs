//! Identities of arithmetic and of conversions.

use ir_core::{ApInt, Attr, Ir, Op, OpName, Rewriter, Type, Value};

use crate::shared::constants::constant_splat;
use crate::shared::rewriting::{Rules, forward, rebuild, replace_by_splat, source};
use crate::shared::tensor::{is_unsigned, shapes_fit};
use crate::stablehlo::ops::*;
use crate::stablehlo::syntax::reduce::COMMUTATIVE;

pub(super) fn add(rules: &mut Rules) {
    for name in COMMUTATIVE {
        rules.add(name, "constant-to-the-right", constant_to_the_right);
        rules.add(name, "absorbing-operand", absorbing_operand);
    }
    let others = [Subtract::NAME, Divide::NAME, ShiftLeft::NAME, ShiftRightArithmetic::NAME, ShiftRightLogical::NAME];
    for name in COMMUTATIVE.into_iter().chain(others) {
        rules.add(name, "neutral-operand", neutral_operand);
    }
    for name in [And::NAME, Or::NAME, Maximum::NAME, Minimum::NAME] {
        rules.add(name, "idempotent", idempotent);
    }
    for name in [Subtract::NAME, Xor::NAME] {
        rules.add(name, "cancels-itself", cancels_itself);
    }
    for name in [Convert::NAME, BitcastConvert::NAME, Real::NAME] {
        rules.add(name, "to-the-same-type", to_the_same_type);
    }
    for name in [Negate::NAME, Not::NAME, BitcastConvert::NAME] {
        rules.add(name, "there-and-back", there_and_back);
    }
    rules.add(Real::NAME, "part-of-complex", part_of_complex);
    rules.add(Imag::NAME, "part-of-complex", part_of_complex);
    rules.add(Complex::NAME, "complex-of-parts", complex_of_parts);
    rules.add(Convert::NAME, "convert-of-widening", convert_of_widening);
}

/// `add(c, x)` becomes `add(x, c)` for a constant `c`, so that `cse` sees both as one. The op is commutative.
fn constant_to_the_right(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let &[lhs, rhs] = op.operands(rw) else { return None };
    if lhs.constant(rw).is_none() || rhs.constant(rw).is_some() {
        return None;
    }
    rw.modify(op, |ir| ir.set_operands(op, &[rhs, lhs]));
    Some(())
}

/// The least and the greatest value of an integer type.
fn range_of(element: Type, width: u32) -> (ApInt, ApInt) {
    match is_unsigned(element) || element == Type::I1 {
        true => (ApInt::zero(width), ApInt::all_ones(width)),
        false => (ApInt::signed_min(width), ApInt::signed_max(width)),
    }
}

/// Whether `name(x, element)` is `x` for every `x`. For floats `x + 0.0` is not, as `-0.0 + 0.0` is `0.0`.
pub(super) fn is_neutral(name: OpName, element: Attr) -> bool {
    if let Some(float) = element.as_float() {
        let holding = [
            (Add::NAME, float.is_neg_zero()),
            (Subtract::NAME, float.is_pos_zero()),
            (Multiply::NAME, float.is_exactly(1.0)),
            (Divide::NAME, float.is_exactly(1.0)),
            (Maximum::NAME, float.is_infinite() && float.is_negative()),
            (Minimum::NAME, float.is_infinite() && !float.is_negative()),
        ];
        return holding.contains(&(name, true));
    }
    let (Some(bits), Some(ty)) = (element.as_int(), element.ty()) else { return false };
    let (least, greatest) = range_of(ty, bits.width());
    let unless_zero = [
        (Multiply::NAME, bits.is_one()),
        (Divide::NAME, bits.is_one()),
        (And::NAME, bits.is_all_ones()),
        (Maximum::NAME, *bits == least),
        (Minimum::NAME, *bits == greatest),
    ];
    unless_zero.iter().find(|entry| entry.0 == name).map_or(bits.is_zero(), |entry| entry.1)
}

/// The operands of `op` as `(other, splat)`, in each order that it allows.
fn with_splats(ir: &Ir, op: Op) -> impl Iterator<Item = (Value, Attr)> + use<> {
    let mut found = [None; 2];
    if let [lhs, rhs] = *op.operands(ir) {
        found[0] = constant_splat(ir, rhs).map(|splat| (lhs, splat));
        found[1] = constant_splat(ir, lhs).filter(|_| COMMUTATIVE.contains(&op.name(ir))).map(|splat| (rhs, splat));
    }
    found.into_iter().flatten()
}

/// `multiply(x, 1)` becomes `x`, and so for each element that [`is_neutral`].
fn neutral_operand(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (other, _) = with_splats(rw, op).find(|&(_, splat)| is_neutral(op.name(rw), splat))?;
    forward(rw, op, &[other])
}

/// `multiply(x, 0)` becomes `0`, and so for `and`, `or`, `maximum` and `minimum`. Only for integers: a float may be
/// NaN, infinite or negative.
fn absorbing_operand(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let absorbs = |splat: Attr| {
        let (Some(bits), Some(ty)) = (splat.as_int(), splat.ty()) else { return false };
        let (least, greatest) = range_of(ty, bits.width());
        let holding = [
            (Multiply::NAME, bits.is_zero()),
            (And::NAME, bits.is_zero()),
            (Or::NAME, bits.is_all_ones()),
            (Maximum::NAME, *bits == greatest),
            (Minimum::NAME, *bits == least),
        ];
        holding.contains(&(op.name(rw), true))
    };
    let (_, splat) = with_splats(rw, op).find(|&(_, splat)| absorbs(splat))?;
    replace_by_splat(rw, op, splat)
}

/// `maximum(x, x)` becomes `x`, also where that is NaN.
fn idempotent(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    match *op.operands(rw) {
        [lhs, rhs] if lhs == rhs => forward(rw, op, &[lhs]),
        _ => None,
    }
}

/// `subtract(x, x)` becomes `0`. Only for integers: infinity less itself is NaN.
fn cancels_itself(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let &[lhs, rhs] = op.operands(rw) else { return None };
    let element = lhs.ty(rw).element().filter(|element| lhs == rhs && element.is_integer())?;
    replace_by_splat(rw, op, Attr::int(element, 0))
}

/// `negate(negate(x))` becomes `x`, and so for `not`, and for a `bitcast_convert` back to the type of `x`. A float
/// format without a sign has no exact negation.
fn there_and_back(rw: &mut Rewriter<'_>, outer: Op) -> Option<()> {
    let inner = source::<Op>(rw, *outer.operands(rw).first()?).filter(|inner| inner.name(rw) == outer.name(rw))?;
    let original = *inner.operands(rw).first()?;
    if original.ty(rw).element_or_self().float_format().is_some_and(|format| !format.has_sign()) {
        return None;
    }
    forward(rw, outer, &[original])
}

/// `real(complex(a, b))` becomes `a`, and `imag` of it `b`.
fn part_of_complex(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let complex: Complex = source(rw, *op.operands(rw).first()?)?;
    let part = if op.is::<Real>(rw) { complex.lhs(rw) } else { complex.rhs(rw) };
    forward(rw, op, &[part])
}

/// `complex(real(z), imag(z))` becomes `z`.
fn complex_of_parts(rw: &mut Rewriter<'_>, complex: Complex) -> Option<()> {
    let whole = source::<Real>(rw, complex.lhs(rw))?.operand(rw);
    if source::<Imag>(rw, complex.rhs(rw))?.operand(rw) != whole {
        return None;
    }
    forward(rw, complex, &[whole])
}

/// `convert(x)` becomes `x` if it has the type of that, and so for `bitcast_convert` and `real`.
fn to_the_same_type(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let operand = *op.operands(rw).first()?;
    forward(rw, op, &[operand])
}

/// Whether `wide` holds every value of `narrow`, and converting on from either gives the same.
fn is_widening(narrow: Type, wide: Type) -> bool {
    if narrow == wide {
        return true;
    }
    let (Some(from), Some(to)) = (narrow.width(), wide.width()) else { return false };
    match (narrow.is_float(), wide.is_float()) {
        (true, true) => from < to && to >= 32,
        (true, false) => false,
        (false, true) => narrow == Type::I1 && to >= 16,
        (false, false) => from < to && (narrow == Type::I1 || is_unsigned(narrow) || !is_unsigned(wide)),
    }
}

/// `convert(convert(x))` becomes `convert(x)`, if the inner one loses nothing.
fn convert_of_widening(rw: &mut Rewriter<'_>, outer: Convert) -> Option<()> {
    let inner: Convert = source(rw, outer.operand(rw))?;
    let original = inner.operand(rw);
    let [narrow, wide, last] = [original, inner.result(rw), outer.result(rw)].map(|value| value.ty(rw));
    if !is_widening(narrow.element()?, wide.element()?) || !shapes_fit(narrow, last) {
        return None;
    }
    rebuild(rw, outer, Convert::build(original).at(outer.location(rw)))
}
