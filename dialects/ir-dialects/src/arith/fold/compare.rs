//! Comparisons and selection.

use std::cmp::Ordering;

use ir_core::{ApInt, Attr, Dense, Folded, Folder, Op, Type};

use super::rhs_is;
use crate::arith::operands::{input_behind, is_int, pair};
use crate::arith::ops::{CmpF, CmpI, ExtSI, ExtUI};
use crate::arith::{FloatPredicate, IntPredicate};
use crate::shared::constants::{element_bytes, filled, zip};
use crate::ub::attrs::is_poison;

/// `x <= x` becomes true, and so on. For an `i1`, `x == 1`, `x != 0` and `ext(x) != 0` become `x`. `1 < x` becomes
/// `x > 1`, in the same signedness.
pub(in crate::arith) fn integers(ir: &mut Folder<'_>, comparison: CmpI) -> Option<Folded> {
    let op = *comparison;
    let predicate = IntPredicate::of(comparison.predicate(ir));
    let (lhs, rhs) = pair(ir, op);
    if lhs == rhs {
        let holds = ApInt::from_bool(predicate.holds_for(Some(Ordering::Equal)));
        return filled(op.result_type(ir, 0), holds).map(Folded::from);
    }
    if predicate == IntPredicate::Ne
        && rhs_is(ir, ApInt::is_zero)
        && let Some(source) = input_behind::<ExtSI>(ir, lhs).or_else(|| input_behind::<ExtUI>(ir, lhs))
        && source.ty(ir).element_or_self() == Type::I1
    {
        return Some(source.into());
    }
    let asks_if_set = match predicate {
        IntPredicate::Eq => rhs_is(ir, ApInt::is_one),
        IntPredicate::Ne => rhs_is(ir, ApInt::is_zero),
        _ => false,
    };
    if asks_if_set && lhs.ty(ir) == op.result_type(ir, 0) {
        return Some(lhs.into());
    }
    let known_lhs = ir.constant(0)?;
    let Some(known_rhs) = ir.constant(1) else {
        ir.set_attribute(op, "predicate", predicate.swapped());
        ir.set_operands(op, &[rhs, lhs]);
        return Some(Folded::InPlace);
    };
    zip(known_lhs, known_rhs, op.result_type(ir, 0), |a, b| Some(ApInt::from_bool(predicate.holds(a, b))))
        .map(Folded::from)
}

/// `x < NaN` becomes false, or true for an unordered predicate: one NaN is enough to decide. `x == x` stays, as `x` may
/// be one. Only scalars fold, as in mlir-opt.
pub(in crate::arith) fn floats(ir: &mut Folder<'_>, comparison: CmpF) -> Option<Folded> {
    let [lhs, rhs] = [0, 1].map(|index| ir.constant(index).and_then(Attr::as_float));
    let nan = lhs.into_iter().chain(rhs).find(|value| value.is_nan());
    let lhs = nan.or(lhs)?;
    let rhs = nan.or(rhs)?;
    Some(Attr::bool(FloatPredicate::of(comparison.predicate(ir)).holds(lhs, rhs)).into())
}

/// `select(c, x, x)`, `select(true, x, y)` and `select(c, x, poison)` become `x`, and `select(c, true, false)` becomes
/// `c`. `select(x == y, x, y)` becomes `y` for integers only: equal floats may be different zeros.
pub(in crate::arith) fn select(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let (&[condition, if_true, if_false], &[known, known_true, known_false]) = (op.operands(ir), ir.constants()) else {
        return None;
    };
    if if_true == if_false || is_int(known, ApInt::is_one) {
        return Some(if_true.into());
    }
    if is_int(known, ApInt::is_zero) || known_true.is_some_and(is_poison) {
        return Some(if_false.into());
    }
    if known_false.is_some_and(is_poison) {
        return Some(if_true.into());
    }
    if known_true.and_then(Attr::as_bool) == Some(true) && known_false.and_then(Attr::as_bool) == Some(false) {
        return Some(condition.into());
    }
    if let Some(comparison) = condition.producer::<CmpI>(ir)
        && [(if_true, if_false), (if_false, if_true)].contains(&pair(ir, *comparison))
    {
        match IntPredicate::of(comparison.predicate(ir)) {
            IntPredicate::Eq => return Some(if_false.into()),
            IntPredicate::Ne => return Some(if_true.into()),
            _ => {}
        }
    }
    select_elements(known?.as_dense()?, known_true?.as_dense()?, known_false?.as_dense()?).map(Folded::from)
}

fn select_elements(condition: Dense<'static>, if_true: Dense<'static>, if_false: Dense<'static>) -> Option<Attr> {
    let mut bytes = Vec::new();
    for (index, bit) in condition.numbers().enumerate() {
        bytes.extend_from_slice(&element_bytes(if bit.is_zero() { if_false } else { if_true }, index)?);
    }
    Attr::dense_from_bytes(if_true.ty(), &bytes)
}
