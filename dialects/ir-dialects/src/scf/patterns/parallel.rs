//! The patterns of `scf.parallel`.

use ir_core::{InsertPoint, Rewriter, Value, Values};
use smallvec::SmallVec;

use crate::scf::ops::Parallel;
use crate::scf::trips::Trips;
use crate::shared::edits::has_result_of;
use crate::shared::mixed::Mixed;
use crate::shared::permutations::without;
use crate::shared::regions::{block_of, can_dissolve, erase_arguments, exit_of, inline_combination, with_regions_of};

/// `parallel (%i, %j) = (0, 0) to (1, 8)` becomes `parallel (%j)`. With no dimension left it becomes its body, whose
/// values are combined with the initial ones; with no trip, those initial values.
pub(in crate::scf) fn drop_trivial_dimensions(rw: &mut Rewriter<'_>, op: Parallel) -> Option<()> {
    let trips_of = |dim: usize| Trips::of(rw, op.bounds(rw).map(|list| Mixed::Dynamic(list[dim])), true);
    let trips: SmallVec<[_; 4]> = (0..op.steps(rw).len()).map(trips_of).collect();
    trips
        .iter()
        .flatten()
        .find(|&&trips| trips != Trips::Several)
        .filter(|_| !has_result_of(rw, *op, op.operands(rw)))?;
    let mut results = Values::from(op.initial(rw));
    let lower = Values::from(op.lower(rw));
    let is_single: SmallVec<[bool; 4]> = trips.iter().map(|&trips| trips == Some(Trips::Once)).collect();
    let body = block_of(rw, op.body(rw));
    let reduce = exit_of(rw, op.body(rw));
    if !is_single.contains(&false) {
        if !can_dissolve(rw, op.body(rw)) {
            return None;
        }
        rw.inline_block(body, InsertPoint::Before(*op), &lower);
        for (index, result) in results.iter_mut().enumerate() {
            *result = inline_combination(rw, reduce.region(rw, index), [*result, reduce.operand(rw, index)]);
        }
        rw.erase(reduce);
    } else if !trips.contains(&Some(Trips::Never)) {
        for dim in (0..lower.len()).filter(|&dim| is_single[dim]) {
            rw.replace_uses(body.argument(rw, dim), lower[dim]);
        }
        erase_arguments(rw, *op, body, |dim| is_single[dim]);
        let lists = op.bounds(rw).map(|list| without(list, &is_single).collect::<Values>());
        let state = lists.iter().fold(Parallel::at(op.location(rw)), |state, list| state.operands(list));
        results = with_regions_of(rw, state.operands(&results).results(&op.result_types(rw)), *op).results(rw).into();
    }
    rw.replace(op, &results);
    Some(())
}

/// `parallel (%i) { parallel (%j) { a } }` becomes `parallel (%i, %j) { a }`. Only if neither reduces, and the inner
/// bounds do not depend on `%i`.
pub(in crate::scf) fn merge_with_nested(rw: &mut Rewriter<'_>, op: Parallel) -> Option<()> {
    let body = block_of(rw, op.body(rw));
    let inner = body.first_op(rw)?.cast::<Parallel>(rw).filter(|inner| inner.next(rw) == body.last_op(rw))?;
    let is_rectangular = inner.operands(rw).iter().all(|bound| bound.argument_of(rw) != Some(body));
    if !is_rectangular || !op.results(rw).is_empty() || !inner.results(rw).is_empty() {
        return None;
    }
    let lists = op.bounds(rw).into_iter().zip(inner.bounds(rw)).map(|(outer, inner)| [outer, inner].concat());
    let state = lists.fold(Parallel::at(op.location(rw)), |state, list| state.operands(&list));
    let inner_body = block_of(rw, inner.body(rw));
    let old_variables = Values::from(inner_body.arguments(rw));
    let add = |variable: Value| rw.add_argument(body, variable.ty(rw), variable.location(rw));
    let variables: Values = old_variables.into_iter().map(add).collect();
    rw.erase(exit_of(rw, op.body(rw)));
    rw.inline_block(inner_body, InsertPoint::End(body), &variables);
    rw.erase(inner);
    with_regions_of(rw, state, *op);
    rw.erase(op);
    Some(())
}
