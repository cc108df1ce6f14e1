//! The folds of `index` ops. A constant has 64 bits but the target may have 32, so a fold must be right for both.

use std::cmp::Ordering;

use ir_core::{ApInt, Attr, Folded, Folder, Ir, Op, Type};

use super::ops::{Add, Cmp, MaxS, MaxU, MinS, MinU, Mul, Sub};
use crate::arith::IntPredicate;
use crate::shared::constants::integer_range;

const NARROW: u32 = 32;
const WIDE: u32 = 64;

pub(super) type Evaluate = fn(&ApInt, &ApInt) -> Option<ApInt>;

fn known(ir: &Folder<'_>, index: usize) -> Option<&'static ApInt> {
    ir.constant(index)?.as_int()
}

/// The result, if a narrow target would get its low half.
pub(super) fn on_both_targets(lhs: &ApInt, rhs: &ApInt, evaluate: Evaluate) -> Option<Attr> {
    let wide = evaluate(lhs, rhs)?;
    let narrow = evaluate(&lhs.trunc(NARROW), &rhs.trunc(NARROW))?;
    (wide.trunc(NARROW) == narrow).then(|| Attr::integer(Type::INDEX, wide))
}

/// `x + 0`, `x - 0` and `x * 1` become `x`, and `x * 0` becomes 0. Two constants fold if [both
/// targets](on_both_targets) agree.
pub(super) fn binary(ir: &Folder<'_>, op: Op, evaluate: Evaluate) -> Option<Folded> {
    let rhs = known(ir, 1)?;
    if let Some(result) = known(ir, 0).and_then(|lhs| on_both_targets(lhs, rhs, evaluate)) {
        return Some(result.into());
    }
    let is_product = op.is::<Mul>(ir);
    let is_neutral = if is_product { rhs.is_one() } else { rhs.is_zero() && (op.is::<Add>(ir) || op.is::<Sub>(ir)) };
    if is_neutral {
        Some(op.operand(ir, 0).into())
    } else {
        (is_product && rhs.is_zero()).then(|| op.operand(ir, 1).into())
    }
}

pub(super) fn shift_amount(amount: &ApInt) -> Option<u32> {
    amount.to_u64()?.try_into().ok().filter(|&amount| amount < NARROW)
}

/// A constant is cut or widened, with its sign if `SIGNED`. From `index`, only if its low 32 bits give the same.
pub(super) fn cast<const SIGNED: bool>(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let value = known(ir, 0)?;
    let ty = op.result_type(ir, 0);
    let result = value.resize(ty.storage_width()?, SIGNED);
    let is_portable = ty.is_index() || value.trunc(NARROW).resize(result.width(), SIGNED) == result;
    is_portable.then(|| Attr::integer(ty, result).into())
}

/// `x <= x` becomes true, and so on. Constants, and `maxs(x, 4) > 2`, are decided only if both widths agree.
pub(super) fn compare(ir: &mut Folder<'_>, comparison: Cmp) -> Option<Folded> {
    let predicate = IntPredicate::of(comparison.pred(ir));
    let lhs = comparison.lhs(ir);
    let at_width = |width| {
        let rhs = known(ir, 1)?.trunc(width);
        match known(ir, 0) {
            Some(lhs) => Some(predicate.holds(&lhs.trunc(width), &rhs)),
            None => compare_bounded(ir, predicate, lhs.op(ir)?, &rhs),
        }
    };
    let agreed = at_width(WIDE).filter(|&holds| at_width(NARROW) == Some(holds));
    let of_equals = || (lhs == comparison.rhs(ir)).then(|| predicate.holds_for(Some(Ordering::Equal)));
    agreed.or_else(of_equals).map(|holds| Attr::bool(holds).into())
}

/// Decides a comparison of a minimum or maximum from its constant operand.
fn compare_bounded(ir: &Ir, predicate: IntPredicate, extreme: Op, rhs: &ApInt) -> Option<bool> {
    let is_signed = extreme.is::<MinS>(ir) || extreme.is::<MaxS>(ir);
    let is_max = extreme.is::<MaxS>(ir) || extreme.is::<MaxU>(ir);
    if !(is_signed || is_max || extreme.is::<MinU>(ir)) {
        return None;
    }
    let width = rhs.width();
    let bound = extreme.operand(ir, 1).constant(ir)?.as_int()?.trunc(width);

    let (least, greatest) = integer_range(width, is_signed);
    let range = if is_max { (bound, greatest) } else { (least, bound) };

    // Read the other way, the range stays in one piece only if all its values have the same top bit.
    let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
    let reads_signed = if is_equality { is_signed } else { predicate.is_signed() };
    let stays_whole = reads_signed == is_signed || range.0.is_negative() == range.1.is_negative();
    let (least, greatest) = if stays_whole { range } else { integer_range(width, reads_signed) };
    let order = |end: &ApInt| if reads_signed { end.scmp(rhs) } else { end.ucmp(rhs) };
    let possible = order(&least)..=order(&greatest);
    let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
    let mut outcomes = orders.filter(|order| possible.contains(order)).map(|order| predicate.holds_for(Some(order)));
    outcomes.next().filter(|&first| outcomes.all(|other| other == first))
}
