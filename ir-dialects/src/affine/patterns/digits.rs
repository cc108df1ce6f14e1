//! The patterns of `affine.linearize_index` and `affine.delinearize_index`.
//!
//! Both keep the numbers of the basis in their first property, and its values in their second operand group.

use ir_core::{AffineExpr, Dominance, InsertPoint, Ir, Location, Op, Rewriter, Type, Types, Value, Values};
use smallvec::SmallVec;

use crate::affine::applied::Applied;
use crate::affine::ops::{Apply, Delinearize, Linearize};
use crate::arith::build::index;
use crate::shared::lists::ints_at;
use crate::shared::mixed::{Mixed, MixedList, join_mixed, with_mixed};

/// The bound of each digit. Only the first may have none.
type Bounds = SmallVec<[Option<Mixed>; 4]>;

const UNIT: Option<i64> = Some(1);

fn bounds(ir: &Ir, op: Op, digits: &[Value]) -> Bounds {
    let basis = join_mixed(ints_at(ir, op, 0), op.operand_group(ir, 1));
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

/// A digit whose bound is 1 is 0.
pub(in crate::affine) fn drop_unit_results(rw: &mut Rewriter<'_>, op: Delinearize) -> Option<()> {
    let (old, location) = (bounds(rw, *op, op.digits(rw)), op.location(rw));
    let kept: Bounds = old.iter().copied().filter(|&bound| constant(rw, bound) != UNIT).collect();
    if kept.len() == old.len() {
        return None;
    }
    let (zero, whole) = (rw.value(index(0, location)), op.index(rw));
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
    let (inputs, inner, outer) =
        (Values::from(join.digits(rw)), bounds(rw, *join, join.digits(rw)), bounds(rw, *op, op.digits(rw)));
    let head = linearize(rw, join, &inputs[..inputs.len() - joined], &inner[..inner.len() - joined]);
    delinearize(rw, op.location(rw), head, &outer[..outer.len() - split])
}

/// Where both bases end alike, the last digits come out as they went in.
pub(in crate::affine) fn cancel_common_tail(rw: &mut Rewriter<'_>, op: Delinearize) -> Option<()> {
    let join = disjoint_source(rw, op)?;
    let (inputs, inner, outer) =
        (Values::from(join.digits(rw)), bounds(rw, *join, join.digits(rw)), bounds(rw, *op, op.digits(rw)));
    let common = inner.iter().rev().zip(outer.iter().rev()).take_while(|(a, b)| a.is_some() && a == b).count();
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

/// If the last digit that went in spans several that come out, they are taken from it alone.
pub(in crate::affine) fn split_last_digit(rw: &mut Rewriter<'_>, op: Delinearize) -> Option<()> {
    let join = disjoint_source(rw, op)?;
    let (wanted, last) = (*ints_at(rw, *join, 0).last()?, *join.digits(rw).last()?);
    let multiply = |product: &mut i64, &bound: &i64| {
        *product = product.checked_mul(bound).filter(|_| bound > 0)?;
        Some(*product)
    };
    let count = 1 + ints_at(rw, *op, 0).iter().rev().scan(1, multiply).position(|product| product == wanted)?;
    if count < 2 {
        return None;
    }
    let (mut results, outer) = (leading_digits(rw, op, join, 1, count), bounds(rw, *op, op.digits(rw)));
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

fn run_at(ir: &Ir, op: Linearize, own: &[Option<Mixed>], start: usize) -> Option<Run> {
    let digits = op.digits(ir);
    let (source, source_start) = (digits[start].producer::<Delinearize>(ir)?, digits[start].index(ir));
    let theirs = bounds(ir, *source, source.digits(ir));
    let continues = |step: &usize| {
        let (here, there) = (start + step, source_start + step);
        source.digits(ir).get(there) == Some(&digits[here]) && own[here] == theirs[there]
    };
    let length = 1 + (1..digits.len() - start).take_while(continues).count();
    // A first digit needs no matching bound if nothing precedes it, or if `disjoint` vouches for it.
    let is_free = source_start == 0 && (start == 0 || op.is_disjoint(ir) && theirs[0].is_none());
    let is_usable = |bound| match bound {
        Mixed::Static(number) => number > 0,
        Mixed::Dynamic(value) => Dominance::default().value_dominates(ir, value, *source),
    };
    let starts_alike = || own[start] == theirs[source_start] || is_free && own[start].is_none_or(is_usable);
    let mut numbers = own[start..start + length].iter().filter_map(|&bound| constant(ir, bound));
    let has_product =
        numbers.try_fold(1i64, |product, bound| product.checked_mul(bound).filter(|&product| product > 0));
    (length > 1 && has_product.is_some() && starts_alike()).then_some(Run { source, start, source_start, length })
}

/// The product of `bounds`; `None` if the first is missing.
fn product(rw: &mut Rewriter<'_>, location: Location, bounds: &[Option<Mixed>]) -> Option<Mixed> {
    let (mut expr, mut symbols) = (AffineExpr::constant(1), Values::new());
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

/// Digits that are split apart only to be joined again stay together.
pub(in crate::affine) fn rejoin_digits(rw: &mut Rewriter<'_>, op: Linearize) -> Option<()> {
    let (mut digits, mut own) = (Values::from(op.digits(rw)), bounds(rw, *op, op.digits(rw)));
    let (mut runs, mut start) = (Vec::<Run>::new(), 0);
    while start < digits.len() {
        let run = run_at(rw, op, &own, start).filter(|run| runs.iter().all(|earlier| earlier.source != run.source));
        start += run.as_ref().map_or(1, |run| run.length);
        runs.extend(run);
    }
    runs.first()?;
    let mut replacements = Vec::new();
    for &Run { source, start, source_start, length } in runs.iter().rev() {
        let (location, mut joined) = (source.location(rw), source.index(rw));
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
    replacements.into_iter().rev().for_each(|(source, results)| rw.replace(source, &results));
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

pub(in crate::affine) fn drop_leading_zero(rw: &mut Rewriter<'_>, op: Linearize) -> Option<()> {
    drop_operands(rw, op, |ir, position, _| position == 0 && op.digits(ir)[0].constant_int(ir) == Some(0))
}

/// A digit whose bound is 1 adds nothing if it is 0, as `disjoint` promises.
pub(in crate::affine) fn drop_unit_operands(rw: &mut Rewriter<'_>, op: Linearize) -> Option<()> {
    drop_operands(rw, op, |ir, position, bound| {
        constant(ir, bound) == UNIT && (op.is_disjoint(ir) || op.digits(ir)[position].constant_int(ir) == Some(0))
    })
}
