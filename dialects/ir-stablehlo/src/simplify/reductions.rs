//! Reductions and sorts.

use ir_core::{Attr, Op, Rewriter, Value, Values};

use super::arithmetic::is_neutral;
use super::unused::{Needed, rebuild_with};
use crate::shared::constants::constant_splat;
use crate::shared::dims::numbers;
use crate::shared::rewriting::{Rules, rebuild, static_shape};
use crate::stablehlo::ops::{BroadcastInDim, Reduce, ReduceWindow, Reshape, Sort};
use crate::stablehlo::syntax::reduce::applied;

pub(super) fn add(rules: &mut Rules) {
    rules.add(Reduce::NAME, "reduce-of-one", reduce_of_one);
    rules.add(Reduce::NAME, "reduce-of-none", reduce_of_none);
    rules.add(Reduce::NAME, "unused-reduction-results", unused_results);
    rules.add(ReduceWindow::NAME, "unused-reduction-results", unused_results);
    rules.add(Sort::NAME, "unused-sort-results", unused_sort_results);
}

/// A `reduce` over dimensions of size 1 becomes a `reshape`, if its initial value is neutral. So a sum of floats from
/// `0.0` stays: it turns `-0.0` into `0.0`.
fn reduce_of_one(rw: &mut Rewriter<'_>, reduce: Reduce) -> Option<()> {
    let (&[input], &[start]) = (reduce.inputs(rw), reduce.init_values(rw)) else { return None };
    let shape = static_shape(rw, input)?;
    static_shape(rw, *reduce.outputs(rw).first()?)?;
    let is_identity = numbers(reduce.dimensions(rw)).iter().all(|&dim| shape[dim as usize] == 1)
        && start.ty(rw).element() == input.ty(rw).element()
        && is_neutral(applied(rw, reduce)?.name(rw), constant_splat(rw, start)?);
    if !is_identity {
        return None;
    }
    rebuild(rw, reduce, Reshape::build(input).at(reduce.location(rw)))
}

/// A `reduce` over a dimension of size 0 becomes broadcasts of its initial values: its body never runs.
fn reduce_of_none(rw: &mut Rewriter<'_>, reduce: Reduce) -> Option<()> {
    let shape = reduce.inputs(rw).first()?.ty(rw).shape()?;
    let starts = Values::from_slice(reduce.init_values(rw));
    let types = reduce.result_types(rw);
    let can_be_repeated = starts.iter().zip(&types).all(|(start, ty)| {
        start.ty(rw).rank() == Some(0) && start.ty(rw).element() == ty.element() && ty.has_static_shape()
    });
    if !can_be_repeated || !numbers(reduce.dimensions(rw)).iter().any(|&dim| shape[dim as usize] == 0) {
        return None;
    }
    let location = reduce.location(rw);
    let mut results = Values::new();
    for (start, ty) in starts.into_iter().zip(types) {
        let repeated = BroadcastInDim::build(start).broadcast_dimensions(Attr::i64_array(&[])).result(ty);
        results.push(rw.value(repeated.at(location)));
    }
    rw.replace(reduce, &results);
    Some(())
}

/// `%max, %where = reduce(x, iota)` becomes `%max = reduce(x)`, if `%where` is unused and the body does not need it
/// for the other.
fn unused_results(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    Needed::of(rw, op).filter(|needed| needed.lanes.contains(&true))?.drop_the_rest(rw, op)
}

/// `%keys, %values = sort(k, v)` becomes `%keys = sort(k)`, if `%values` is unused and the comparator ignores it.
fn unused_sort_results(rw: &mut Rewriter<'_>, sort: Sort) -> Option<()> {
    let pairs = sort.comparator(rw).arguments(rw).chunks(2);
    let is_needed = |(result, pair): (&Value, &[Value])| pair.iter().chain([result]).any(|value| !value.is_unused(rw));
    let is_kept: Vec<bool> = sort.outputs(rw).iter().zip(pairs).map(is_needed).collect();
    if !is_kept.contains(&false) || !is_kept.contains(&true) {
        return None;
    }
    rebuild_with(rw, *sort, |index| is_kept[index], |index| is_kept[index / 2]);
    Some(())
}
