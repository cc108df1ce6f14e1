//! The patterns of `affine.linearize_index` and `affine.delinearize_index`.
//!
//! Both keep the numbers of the basis in their first property, and its values in their second operand group. A bound on
//! the first digit is a promise that the index is below the product of the basis. It may still be negative.

use ir_core::{AffineExpr, InsertPoint, Ir, Location, Op, Rewriter, Type, Types, Value, Values};
use smallvec::SmallVec;

use crate::affine::applied::Applied;
use crate::affine::ops::{Apply, BASIS, Delinearize, Linearize};
use crate::affine::scope::Role;
use crate::arith::build::index;
use crate::shared::lists::ints;
use crate::shared::mixed::{Mixed, MixedList, with_mixed};

/// The bound of each digit. Only the first may have none.
type Bounds = SmallVec<[Option<Mixed>; 4]>;

const UNIT: Option<i64> = Some(1);

fn bounds(ir: &Ir, op: Op, digits: &[Value]) -> Bounds {
    let basis = BASIS.of(ir, op);
    std::iter::repeat_n(None, digits.len() - basis.len()).chain(basis.into_iter().map(Some)).collect()
}

fn basis(bounds: &[Option<Mixed>]) -> MixedList {
    bounds.iter().flatten().copied().collect()
}

fn constant(ir: &Ir, bound: Option<Mixed>) -> Option<i64> {
    bound?.constant(ir)
}

fn linearize(rw: &mut Rewriter<'_>, like: Linearize, digits: &[Value], bounds: &[Option<Mixed>]) -> Value {
    let state = Linearize::at(like.location(rw)).operands(digits).with("disjoint", like.disjoint(rw));
    rw.value(with_mixed(state, "static_basis", &basis(bounds)))
}

fn delinearize(rw: &mut Rewriter<'_>, location: Location, index: Value, bounds: &[Option<Mixed>]) -> Values {
    if bounds.is_empty() {
        return Values::new();
    }
    let state = Delinearize::at(location).operand(index).results(&Types::from_elem(Type::INDEX, bounds.len()));
    rw.insert(with_mixed(state, "static_basis", &basis(bounds))).results(rw).into()
}

/// `delinearize %x into (4, 1, 8)` becomes `into (4, 8)`, with 0 for the digit whose bound is 1.
pub(in crate::affine) fn drop_unit_results(rw: &mut Rewriter<'_>, op: Delinearize) -> Option<()> {
    let old = bounds(rw, *op, op.digits(rw));
    let location = op.location(rw);
    let kept: Bounds = old.iter().copied().filter(|&bound| constant(rw, bound) != UNIT).collect();
    if kept.len() == old.len() {
        return None;
    }
    let zero = rw.value(index(0, location));
    let whole = op.index(rw);
    let mut digits = delinearize(rw, location, whole, &kept).into_iter();
    let digit = |&bound: &Option<Mixed>| if constant(rw, bound) == UNIT { Some(zero) } else { digits.next() };
    let results: Values = old.iter().filter_map(digit).collect();
    rw.replace(op, &results);
    Some(())
}

/// The `disjoint` op that joined what `op` splits.
fn disjoint_source(ir: &Ir, op: Delinearize) -> Option<Linearize> {
    op.index(ir).producer::<Linearize>(ir).filter(|join| join.is_disjoint(ir))
}

/// The digits of `op` that are left once the last `joined` digits of `join` and its own last `split` are set aside.
fn leading_digits(rw: &mut Rewriter<'_>, op: Delinearize, join: Linearize, joined: usize, split: usize) -> Values {
    let inputs = Values::from(join.digits(rw));
    let inner = bounds(rw, *join, join.digits(rw));
    let outer = bounds(rw, *op, op.digits(rw));
    let head = linearize(rw, join, &inputs[..inputs.len() - joined], &inner[..inner.len() - joined]);
    delinearize(rw, op.location(rw), head, &outer[..outer.len() - split])
}

/// `delinearize (linearize disjoint [%a, %b] by (6, 8)) into (2, 3, 8)` becomes `delinearize %a into (2, 3)` and `%b`.
/// Only with `disjoint`, which keeps `%b` within its bound. A first digit may be negative, so it cancels only against
/// another first digit.
pub(in crate::affine) fn cancel_common_tail(rw: &mut Rewriter<'_>, op: Delinearize) -> Option<()> {
    let join = disjoint_source(rw, op)?;
    let inputs = Values::from(join.digits(rw));
    let inner = bounds(rw, *join, join.digits(rw));
    let outer = bounds(rw, *op, op.digits(rw));
    let common = inner.iter().rev().zip(outer.iter().rev()).take_while(|(a, b)| a.is_some() && a == b).count();
    let common = if inner == outer { common } else { common.min(inner.len().min(outer.len()).saturating_sub(1)) };
    if common == 0 {
        return None;
    }
    let results = match inner == outer {
        true => inputs,
        false => leading_digits(rw, op, join, common, common)
            .into_iter()
            .chain(inputs[inputs.len() - common..].iter().copied())
            .collect(),
    };
    rw.replace(op, &results);
    Some(())
}

/// `delinearize (linearize disjoint [%a, %b] by (2, 32)) into (2, 4, 8)` takes its last two digits from `%b` alone.
/// Only with `disjoint`, and if their bounds multiply to that of `%b`. Neither may be a first digit, which could be
/// negative.
pub(in crate::affine) fn split_last_digit(rw: &mut Rewriter<'_>, op: Delinearize) -> Option<()> {
    let join = disjoint_source(rw, op)?;
    let wanted = *ints(join.static_basis(rw)).last()?;
    let last = *join.digits(rw).last()?;
    let multiply = |product: &mut i64, &bound: &i64| {
        *product = product.checked_mul(bound).filter(|_| bound > 0)?;
        Some(*product)
    };
    let count = 1 + ints(op.static_basis(rw)).iter().rev().scan(1, multiply).position(|product| product == wanted)?;
    if count < 2 || count == op.digits(rw).len() || join.digits(rw).len() < 2 {
        return None;
    }
    let mut results = leading_digits(rw, op, join, 1, count);
    let outer = bounds(rw, *op, op.digits(rw));
    results.extend(delinearize(rw, op.location(rw), last, &outer[outer.len() - count..]));
    rw.replace(op, &results);
    Some(())
}

/// Neighbouring digits that a `linearize_index` takes from one `delinearize_index`, with the same bounds.
struct Run {
    source: Delinearize,
    /// Where it starts among the operands.
    start: usize,
    /// Where it starts among the results of the source.
    source_start: usize,
    length: usize,
}

/// Whether `op` may use `value`, as far as that shows without a dominator tree.
fn is_plainly_before(ir: &Ir, value: Value, op: Op) -> bool {
    let Some(home) = value.block(ir) else { return false };
    match home.op_holding(ir, op) {
        Some(holder) => value.op(ir).is_none_or(|producer| producer.is_before(ir, holder)),
        None => home.is_entry(ir) && home.region(ir).zip(op.parent_region(ir)).is_some_and(|(a, b)| a.contains(ir, b)),
    }
}

fn run_at(ir: &Ir, op: Linearize, own: &[Option<Mixed>], start: usize) -> Option<Run> {
    let digits = op.digits(ir);
    let source = digits[start].producer::<Delinearize>(ir)?;
    let source_start = digits[start].index(ir);
    let theirs = bounds(ir, *source, source.digits(ir));
    let continues = |step: &usize| {
        let here = start + step;
        let there = source_start + step;
        source.digits(ir).get(there) == Some(&digits[here]) && own[here] == theirs[there]
    };
    let length = 1 + (1..digits.len() - start).take_while(continues).count();
    // A first digit needs no matching bound if nothing precedes it, or if `disjoint` vouches for it.
    let is_free = source_start == 0 && (start == 0 || op.is_disjoint(ir) && theirs[0].is_none());
    let is_usable = |bound| match bound {
        Mixed::Static(number) => number > 0,
        Mixed::Dynamic(value) => is_plainly_before(ir, value, *source),
    };
    let starts_alike = || own[start] == theirs[source_start] || is_free && own[start].is_none_or(is_usable);
    let mut numbers = own[start..start + length].iter().filter_map(|&bound| constant(ir, bound));
    let has_product =
        numbers.try_fold(1i64, |product, bound| product.checked_mul(bound).filter(|&product| product > 0));
    // The bounds become the symbols of an `affine.apply`.
    let mut values = own[start..start + length].iter().filter_map(|&bound| bound?.value());
    let has_symbols = values.all(|value| !Role::may_be_dimension(ir, value));
    (length > 1 && has_product.is_some() && has_symbols && starts_alike()).then_some(Run {
        source,
        start,
        source_start,
        length,
    })
}

/// The product of `bounds`; `None` if the first is missing.
fn product(rw: &mut Rewriter<'_>, location: Location, bounds: &[Option<Mixed>]) -> Option<Mixed> {
    let mut expr = AffineExpr::constant(1);
    let mut symbols = Values::new();
    for &bound in bounds {
        expr = match bound?.folded(rw) {
            Mixed::Static(number) => expr * number,
            Mixed::Dynamic(value) => {
                symbols.push(value);
                expr * AffineExpr::symbol(symbols.len() as u32 - 1)
            }
        };
    }
    Some(expr.as_constant().map(Mixed::Static).unwrap_or_else(|| {
        let applied = Applied::from_parts(&[expr], &[], &symbols);
        Mixed::Dynamic(rw.folded_value(Apply::at(location).with("map", applied.map).operands(&applied.inputs)))
    }))
}

/// `%d:3 = delinearize %x into (2, 4, 8); linearize [%y, %d#1, %d#2] by (3, 4, 8)` becomes
/// `%e:2 = delinearize %x into (2, 32); linearize [%y, %e#1] by (3, 32)`. Only for neighbouring digits with the same
/// bounds on both sides.
pub(in crate::affine) fn rejoin_digits(rw: &mut Rewriter<'_>, op: Linearize) -> Option<()> {
    let mut digits = Values::from(op.digits(rw));
    let mut own = bounds(rw, *op, op.digits(rw));
    let mut runs = Vec::<Run>::new();
    let mut start = 0;
    while start < digits.len() {
        let run = run_at(rw, op, &own, start).filter(|run| runs.iter().all(|earlier| earlier.source != run.source));
        start += run.as_ref().map_or(1, |run| run.length);
        runs.extend(run);
    }
    runs.first()?;
    let mut replacements = Vec::new();
    for &Run { source, start, source_start, length } in runs.iter().rev() {
        let location = source.location(rw);
        let mut joined = source.index(rw);
        let merged: Bounds = own[start..start + length].into();
        rw.set_insert_point(InsertPoint::Before(*source));
        let size = product(rw, op.location(rw), &merged);
        if length < source.digits(rw).len() {
            let mut coarse = bounds(rw, *source, source.digits(rw));
            coarse.drain(source_start + 1..source_start + length);
            coarse[source_start] = size;
            let mut results = delinearize(rw, location, joined, &coarse);
            joined = results.remove(source_start);
            // The other users of the source still get the single digits.
            results.insert_many(source_start, delinearize(rw, location, joined, &merged));
            replacements.push((source, results));
        }
        digits.drain(start + 1..start + length);
        own.drain(start + 1..start + length);
        (digits[start], own[start]) = (joined, size);
    }
    rw.set_insert_point(InsertPoint::Before(*op));
    let new = linearize(rw, op, &digits, &own);
    rw.replace(op, &[new]);
    for (source, results) in replacements.into_iter().rev() {
        rw.replace(source, &results);
    }
    Some(())
}

/// Replaces `op` by one without the digits that `is_zero` picks.
fn drop_operands(
    rw: &mut Rewriter<'_>,
    op: Linearize,
    is_zero: impl Fn(&Ir, usize, Option<Mixed>) -> bool,
) -> Option<()> {
    let all = op.digits(rw).iter().copied().zip(bounds(rw, *op, op.digits(rw))).enumerate();
    let kept = all.filter(|&(position, (_, bound))| !is_zero(rw, position, bound));
    let (digits, bounds): (Values, Bounds) = kept.map(|entry| entry.1).unzip();
    if digits.len() == op.digits(rw).len() {
        return None;
    }
    let new = linearize(rw, op, &digits, &bounds);
    rw.replace(op, &[new]);
    Some(())
}

/// `linearize [0, %a, %b] by (2, 4, 8)` becomes `linearize [%a, %b] by (4, 8)`: the other digits keep their weights.
pub(in crate::affine) fn drop_leading_zero(rw: &mut Rewriter<'_>, op: Linearize) -> Option<()> {
    drop_operands(rw, op, |ir, position, _| position == 0 && op.digits(ir)[0].constant_int(ir) == Some(0))
}

/// `linearize [%a, %z, %b] by (4, 1, 8)` becomes `linearize [%a, %b] by (4, 8)`. Only if `%z` is 0, as `disjoint`
/// promises for all digits but the first.
pub(in crate::affine) fn drop_unit_operands(rw: &mut Rewriter<'_>, op: Linearize) -> Option<()> {
    drop_operands(rw, op, |ir, position, bound| {
        constant(ir, bound) == UNIT
            && (op.is_disjoint(ir) && position > 0 || op.digits(ir)[position].constant_int(ir) == Some(0))
    })
}
