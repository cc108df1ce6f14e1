//! Folds. A constant has 64 bits but the target may have 32, so a fold must be right for both.

use std::cmp::Ordering;

use ir_core::{ApInt, Attr, Folded, Folder, Ir, Op, Type};

use super::ops::{Cmp, MaxS, MaxU, MinS, MinU};
use crate::arith::IntPredicate;

const NARROW: u32 = 32;
const WIDE: u32 = 64;

pub(super) type Evaluate = fn(&ApInt, &ApInt) -> Option<ApInt>;

fn known(folder: &Folder<'_>, index: usize) -> Option<&'static ApInt> {
    folder.constant(index)?.as_int()
}

pub(super) fn at_both_widths(folder: &Folder<'_>, evaluate: Evaluate) -> Option<Folded> {
    let (lhs, rhs) = (known(folder, 0)?, known(folder, 1)?);
    let (wide, narrow) = (evaluate(lhs, rhs)?, evaluate(&lhs.trunc(NARROW), &rhs.trunc(NARROW))?);
    (wide.trunc(NARROW) == narrow).then(|| Attr::integer(Type::INDEX, wide).into())
}

pub(super) fn shift_amount(amount: &ApInt) -> Option<u32> {
    amount.to_u64()?.try_into().ok().filter(|&amount| amount < NARROW)
}

/// Folds to operand number `kept` if the right operand passes `test`.
fn keep_if(folder: &Folder<'_>, op: Op, kept: usize, test: fn(&ApInt) -> bool) -> Option<Folded> {
    test(known(folder, 1)?).then(|| op.operand(folder, kept).into())
}

pub(super) fn add(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    at_both_widths(folder, |a, b| Some(a + b)).or_else(|| keep_if(folder, op, 0, ApInt::is_zero))
}

pub(super) fn sub(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    at_both_widths(folder, |a, b| Some(a - b)).or_else(|| keep_if(folder, op, 0, ApInt::is_zero))
}

pub(super) fn mul(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    at_both_widths(folder, |a, b| Some(a * b))
        .or_else(|| keep_if(folder, op, 0, ApInt::is_one))
        .or_else(|| keep_if(folder, op, 1, ApInt::is_zero))
}

pub(super) fn cast<const SIGNED: bool>(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let (value, ty) = (known(folder, 0)?, op.result_type(folder, 0));
    let result = value.resize(ty.storage_width()?, SIGNED);
    let is_portable = ty.is_index() || value.trunc(NARROW).resize(result.width(), SIGNED) == result;
    is_portable.then(|| Attr::integer(ty, result).into())
}

pub(super) fn compare(folder: &mut Folder<'_>, comparison: Cmp) -> Option<Folded> {
    let (predicate, lhs) = (IntPredicate::of(comparison.pred(folder)), comparison.lhs(folder));
    let at_width = |width| {
        let rhs = known(folder, 1)?.trunc(width);
        match known(folder, 0) {
            Some(lhs) => Some(predicate.holds(&lhs.trunc(width), &rhs)),
            None => compare_bounded(folder, predicate, lhs.op(folder)?, &rhs),
        }
    };
    let agreed = at_width(WIDE).filter(|&holds| at_width(NARROW) == Some(holds));
    let of_equals = || (lhs == comparison.rhs(folder)).then(|| predicate.holds_for(Some(Ordering::Equal)));
    agreed.or_else(of_equals).map(|holds| Attr::bool(holds).into())
}

/// Decides a comparison of a minimum or maximum from its constant operand.
fn compare_bounded(ir: &Ir, predicate: IntPredicate, extreme: Op, rhs: &ApInt) -> Option<bool> {
    let is_signed = extreme.is::<MinS>(ir) || extreme.is::<MaxS>(ir);
    let is_max = extreme.is::<MaxS>(ir) || extreme.is::<MaxU>(ir);
    (is_signed || is_max || extreme.is::<MinU>(ir)).then_some(())?;
    let width = rhs.width();
    let bound = extreme.operand(ir, 1).constant(ir)?.as_int()?.trunc(width);
    let whole_range = |signed| match signed {
        true => (ApInt::signed_min(width), ApInt::signed_max(width)),
        false => (ApInt::zero(width), ApInt::all_ones(width)),
    };
    let (least, greatest) = whole_range(is_signed);
    let range = if is_max { (bound, greatest) } else { (least, bound) };

    // Read the other way, the range stays in one piece only if all its values have the same top bit.
    let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
    let reads_signed = if is_equality { is_signed } else { predicate.is_signed() };
    let stays_whole = reads_signed == is_signed || range.0.is_negative() == range.1.is_negative();
    let (least, greatest) = if stays_whole { range } else { whole_range(reads_signed) };
    let order = |end: &ApInt| if reads_signed { end.scmp(rhs) } else { end.ucmp(rhs) };
    let possible = order(&least)..=order(&greatest);
    let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
    let mut outcomes = orders.filter(|order| possible.contains(order)).map(|order| predicate.holds_for(Some(order)));
    outcomes.next().filter(|&first| outcomes.all(|other| other == first))
}
