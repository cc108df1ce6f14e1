//! The folds of `affine` ops.

use ir_core::{
    AffineExpr, AffineKind, AffineMap, AffineOp, Attr, DYNAMIC, Folded, Folder, Ir, Op, OpView, Value, Values,
};

use super::applied::{Applied, Exprs, Side};
use super::ops::{Apply, Delinearize, For, If, Linearize, Load, MapUser, Max, Parallel};
use crate::affine::ops::BASIS;
use crate::memref::fold::bypass_casts;
use crate::memref::ops::{GetGlobal, Global};
use crate::shared::lists::Ints;
use crate::shared::mixed::{Mixed, MixedList};
use crate::shared::regions::{block_of, yielded};
use crate::shared::shapes::{element_number, extents};
use crate::ub::attrs::poison;

/// Why an expression has no constant value.
enum NoValue {
    Unknown,
    /// It divides by zero, or has a modulus that is not positive.
    Poison,
}

/// The value of `expr`, given one constant per input of `applied`. Sums and products wrap, as on `index`.
fn evaluate(applied: &Applied, expr: AffineExpr, constants: &[Option<Attr>]) -> Result<i64, NoValue> {
    match expr.kind() {
        AffineKind::Constant(number) => Ok(number),
        AffineKind::Binary(op, lhs, rhs) => {
            match (op, evaluate(applied, lhs, constants)?, evaluate(applied, rhs, constants)?) {
                (AffineOp::Add, lhs, rhs) => Ok(lhs.wrapping_add(rhs)),
                (AffineOp::Mul, lhs, rhs) => Ok(lhs.wrapping_mul(rhs)),
                (AffineOp::Mod, _, ..0) | (_, _, 0) => Err(NoValue::Poison),
                (_, lhs, rhs) => op.apply(lhs, rhs).ok_or(NoValue::Unknown),
            }
        }
        _ => {
            applied.position_of(expr).and_then(|position| (*constants.get(position)?)?.as_i64()).ok_or(NoValue::Unknown)
        }
    }
}

/// The bound that counts among the results, if they are all constant.
fn tightest(applied: &Applied, side: Side, constants: &[Option<Attr>]) -> Option<i64> {
    let mut numbers = applied.map.results().iter().map(|&result| evaluate(applied, result, constants).ok());
    numbers.try_fold(side.pick(i64::MIN, i64::MAX), |best, number| side.tightest([best, number?].into_iter()))
}

/// What the only result of `applied` equals.
pub(super) fn value_of(applied: &Applied, constants: &[Option<Attr>]) -> Option<Folded> {
    let result = applied.map.results()[0];
    applied.value_of(result).map(Folded::from).or_else(|| match evaluate(applied, result, constants) {
        Ok(number) => Some(Attr::index(number).into()),
        Err(NoValue::Poison) => Some(poison().into()),
        Err(NoValue::Unknown) => None,
    })
}

/// `apply (d0 + 1)(2)` becomes 3, and `apply (d0)(%x)` becomes `%x`. A division by zero is undefined, and gives poison.
pub(super) fn apply(ir: &mut Folder<'_>, op: MapUser) -> Option<Folded> {
    value_of(&op.applied(ir), ir.constants())
}

/// `min (d0, 4)(2)` becomes 2, and `min (s0)[%x]` becomes `%x`. Otherwise each candidate that is constant becomes a
/// number. Comparisons are signed.
pub(super) fn extremum(ir: &mut Folder<'_>, op: MapUser) -> Option<Folded> {
    let applied = op.applied(ir);
    let constants = ir.constants();
    if let Some(number) = tightest(&applied, if op.is::<Max>(ir) { Side::Lower } else { Side::Upper }, constants) {
        return Some(Attr::index(number).into());
    }
    if let [only] = *applied.map.results()
        && only.as_symbol().is_some()
    {
        return applied.value_of(only).map(Folded::from);
    }
    let known = |&result: &AffineExpr| evaluate(&applied, result, constants).map_or(result, AffineExpr::constant);
    let map = applied.with_results(&applied.map.results().iter().map(known).collect::<Exprs>()).map;
    (map != applied.map).then(|| {
        ir.set_attribute(*op, "map", map);
        Folded::InPlace
    })
}

/// `for %i = max (%c0, 2) to min (%j, 100)` becomes `for %i = 2 to %j`: constants are written in, and a bound goes if
/// the ranges of the loops around show that another is always as tight. See also [`results_without_running`].
pub(super) fn counting_loop(ir: &mut Folder<'_>, op: For) -> Option<Folded> {
    let constants = ir.constants();
    let constants = Side::BOTH.map(|side| constants.get(op.operand_range(ir, side as usize)).unwrap_or_default());
    let mut changed = false;
    for side in Side::BOTH {
        let old = op.bound(ir, side);
        let new = match (tightest(&old, side, constants[side as usize]), side) {
            (Some(number), _) => Applied::new(AffineMap::constant(number), &[]),
            (None, Side::Lower) => old.composed(ir).canonical(ir).without_slack_bounds(ir, side).without_repeats(),
            (None, Side::Upper) => {
                old.clone().without_slack_bounds(ir, side).composed(ir).canonical(ir).without_repeats()
            }
        };
        if new.map != old.map {
            op.set_bound(ir, side, &new);
            changed = true;
        }
    }
    results_without_running(ir, op).map(|results| results[..].into()).or(changed.then_some(Folded::InPlace))
}

/// `for iter_args(%a = %x) { yield %a }` becomes `%x`, as does any loop with no trip. Yielding `%y` from outside gives
/// `%y` only if there is sure to be a trip, and swapping carried values is followed only for exactly one.
fn results_without_running(ir: &Ir, op: For) -> Option<Values> {
    let initial = op.initial(ir);
    let trips = op.trip_count(ir);
    let body = block_of(ir, op.body(ir));
    if initial.is_empty() || trips == Some(0) {
        return (!initial.is_empty()).then(|| initial.into());
    }
    body.only_op(ir)?;
    let result = |(position, &value): (usize, &Value)| {
        if value.argument_of(ir) != Some(body) {
            return trips.map(|_| value);
        }
        let carried = value.index(ir).checked_sub(1)?;
        (carried == position || trips == Some(1)).then(|| initial[carried])
    };
    yielded(ir, op.body(ir)).iter().enumerate().map(result).collect()
}

/// `if (d0 >= 0)(apply (d0 - 1)(%x))` becomes `if (d0 - 1 >= 0)(%x)`. Each constraint keeps its value.
pub(super) fn conditional(ir: &mut Folder<'_>, op: If) -> Option<Folded> {
    let old = op.applied(ir);
    let has_apply = old.inputs.iter().any(|input| input.producer::<Apply>(ir).is_some());
    let new = if has_apply { old.composed(ir) } else { old.clone() }.canonical(ir);
    if new == old {
        return None;
    }
    op.set_applied(ir, &new);
    Some(Folded::InPlace)
}

/// `parallel (%i) = (0) to (apply (d0 + 1)(%x))` becomes `… to (%x + 1)`. Each bound keeps its value and its group.
pub(super) fn parallel(ir: &mut Folder<'_>, op: Parallel) -> Option<Folded> {
    let old = Side::BOTH.map(|side| op.bounds(ir, side));
    let new = old.each_ref().map(|bounds| bounds.composed(ir));
    if new == old {
        return None;
    }
    for side in Side::BOTH {
        ir.set_property_at(*op, side as usize, Some(new[side as usize].map.into()));
    }
    ir.set_operands(*op, &[&new[0].inputs[..], &new[1].inputs].concat());
    Some(Folded::InPlace)
}

/// `load (cast %m)[%i]` becomes `load %m[%i]`: a cast changes no address. See also [`constant_element`].
pub(super) fn load(ir: &mut Folder<'_>, op: Load) -> Option<Folded> {
    bypass_casts(ir, *op).or_else(|| constant_element(ir, op).map(Folded::from))
}

/// `load (get_global @g)[1]` becomes element 1 of the initial value. Only if `@g` is `constant`, so that no store may
/// change it, and the position is within its shape.
fn constant_element(ir: &mut Ir, op: Load) -> Option<Attr> {
    let name = op.memref(ir).producer::<GetGlobal>(ir)?.name(ir).as_flat_symbol_ref()?;
    let global = ir.lookup_symbol(*op, name)?.cast::<Global>(ir)?;
    let elements = global.property(ir, "constant").and(global.property(ir, "initial_value"))?.as_dense()?;
    if elements.is_splat() {
        return Some(elements.element(0));
    }
    let subscripts = MapUser::wrap(*op).applied(ir).map.results();
    let position: Ints = subscripts.iter().map(|subscript| subscript.as_constant()).collect::<Option<_>>()?;
    Some(elements.element(element_number(&position, extents(elements.ty()))?))
}

/// Turns the constant values in the basis that `accept` takes into numbers.
fn constant_basis(ir: &mut Folder<'_>, op: Op, accept: fn(i64) -> bool) -> Option<Folded> {
    let mut constants = ir.constants().get(op.operand_range(ir, 1))?.iter();
    let old = BASIS.of(ir, op);
    let fold = |&bound: &Mixed| {
        let number = bound.value().and_then(|_| (*constants.next()?)?.as_i64());
        number.filter(|&number| accept(number)).map_or(bound, Mixed::Static)
    };
    let new: MixedList = old.iter().map(fold).collect();
    (new != old).then(|| {
        BASIS.set(ir, op, &new);
        Folded::InPlace
    })
}

/// The bounds of all digits but the first, if the whole basis is made of numbers.
fn inner_numbers(ir: &Ir, op: Op, digits: usize) -> Option<&'static [i64]> {
    let (all, values) = BASIS.halves(ir, op);
    values.is_empty().then(|| all.get(all.len() + 1 - digits..))?
}

/// `delinearize 7 into (2, 4)` becomes 1, 3, and one digit is the index itself. Quotients round down, and the first
/// digit is not reduced. Constants move into the basis if they are positive.
pub(super) fn delinearize(ir: &mut Folder<'_>, op: Delinearize) -> Option<Folded> {
    constant_basis(ir, *op, |bound| bound > 0).or_else(|| {
        if op.digits(ir).len() == 1 {
            return Some(op.index(ir).into());
        }
        let mut rest = ir.constant(0)?.as_i64()?;
        let mut digits = Vec::new();
        for &bound in inner_numbers(ir, *op, op.digits(ir).len())?.iter().rev() {
            digits.push(rest.rem_euclid(bound));
            rest = rest.div_euclid(bound);
        }
        digits.push(rest);
        Some(digits.into_iter().rev().map(Attr::index).collect())
    })
}

/// `linearize [1, 3] by (2, 4)` becomes 7, and one digit is the index itself. Constants move into the basis.
pub(super) fn linearize(ir: &mut Folder<'_>, op: Linearize) -> Option<Folded> {
    constant_basis(ir, *op, |bound| bound != DYNAMIC).or_else(|| match *op.digits(ir) {
        [] => Some(Attr::index(0).into()),
        [only] => Some(only.into()),
        ref digits => {
            let digit = |position| ir.constant(position)?.as_i64();
            let shift_in =
                |total: i64, (position, &bound)| Some(total.wrapping_mul(bound).wrapping_add(digit(position)?));
            let total = (1..).zip(inner_numbers(ir, *op, digits.len())?).try_fold(digit(0)?, shift_in)?;
            Some(Attr::index(total).into())
        }
    })
}
