//! Comparisons and selection.

use std::cmp::Ordering;

use ir_core::{ApInt, Attr, Dense, Folded, Folder, Op, Type};

use super::{input_behind, is_int, pair, rhs_is};
use crate::arith::{CmpF, CmpI, ExtSI, ExtUI, FloatPredicate, IntPredicate};
use crate::shared::constants::{filled, zip};
use crate::ub::is_poison;

pub(in crate::arith) fn integers(folder: &mut Folder<'_>, comparison: CmpI) -> Option<Folded> {
    let (op, predicate) = (*comparison, IntPredicate::of(comparison.predicate(folder)));
    let (lhs, rhs) = pair(folder, op);
    if lhs == rhs {
        let holds = ApInt::from_bool(predicate.holds_for(Some(Ordering::Equal)));
        return filled(op.result_type(folder, 0), holds).map(Folded::from);
    }
    if predicate == IntPredicate::Ne
        && rhs_is(folder, ApInt::is_zero)
        && let Some(source) = input_behind::<ExtSI>(folder, lhs).or_else(|| input_behind::<ExtUI>(folder, lhs))
        && source.ty(folder).element_or_self() == Type::I1
    {
        return Some(source.into());
    }
    let asks_if_set = match predicate {
        IntPredicate::Eq => rhs_is(folder, ApInt::is_one),
        IntPredicate::Ne => rhs_is(folder, ApInt::is_zero),
        _ => false,
    };
    if asks_if_set && lhs.ty(folder) == op.result_type(folder, 0) {
        return Some(lhs.into());
    }
    let known_lhs = folder.constant(0)?;
    let Some(known_rhs) = folder.constant(1) else {
        folder.set_property_at(op, 0, Some(predicate.swapped().into()));
        folder.set_operands(op, &[rhs, lhs]);
        return Some(Folded::InPlace);
    };
    zip(known_lhs, known_rhs, op.result_type(folder, 0), |a, b| Some(ApInt::from_bool(predicate.holds(a, b))))
        .map(Folded::from)
}

/// Only scalars fold, as in mlir-opt. One NaN is enough to decide.
pub(in crate::arith) fn floats(folder: &mut Folder<'_>, comparison: CmpF) -> Option<Folded> {
    let [lhs, rhs] = [0, 1].map(|index| folder.constant(index).and_then(Attr::as_float));
    let nan = lhs.into_iter().chain(rhs).find(|value| value.is_nan());
    let (lhs, rhs) = (nan.or(lhs)?, nan.or(rhs)?);
    Some(Attr::bool(FloatPredicate::of(comparison.predicate(folder)).holds(lhs, rhs)).into())
}

pub(in crate::arith) fn select(folder: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let (&[condition, if_true, if_false], &[known, known_true, known_false]) =
        (op.operands(folder), folder.constants())
    else {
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
    if let Some(comparison) = condition.producer::<CmpI>(folder)
        && [(if_true, if_false), (if_false, if_true)].contains(&pair(folder, *comparison))
    {
        match IntPredicate::of(comparison.predicate(folder)) {
            IntPredicate::Eq => return Some(if_false.into()),
            IntPredicate::Ne => return Some(if_true.into()),
            _ => {}
        }
    }
    select_elements(known?.as_dense()?, known_true?.as_dense()?, known_false?.as_dense()?).map(Folded::from)
}

fn select_elements(condition: Dense<'_>, if_true: Dense<'_>, if_false: Dense<'_>) -> Option<Attr> {
    let size = Dense::element_size(if_true.ty().element()?)?;
    let mut bytes = Vec::new();
    for (index, bit) in condition.numbers().enumerate() {
        let chosen = if bit.is_zero() { if_false } else { if_true };
        let start = if chosen.is_splat() { 0 } else { index * size };
        bytes.extend_from_slice(chosen.bytes().get(start..start + size)?);
    }
    Attr::dense_from_bytes(if_true.ty(), &bytes)
}
