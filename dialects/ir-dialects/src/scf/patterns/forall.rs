//! The patterns of `scf.forall`.

use ir_core::{Attr, InsertPoint, Ir, Op, Rewriter, Values};
use smallvec::SmallVec;

use super::tensors::{cast, insert_like, more_static_source, retype_argument};
use crate::scf::ops::{FORALL_BOUNDS, Forall};
use crate::scf::trips::Trips;
use crate::shared::edits::{has_result_of, replace_acyclic};
use crate::shared::mixed::{MixedList, fold_mixed, index_value};
use crate::shared::permutations::{Mask, without};
use crate::shared::regions::{block_of, can_dissolve, erase_arguments, exit_of, remove_results, with_result_types};
use crate::shared::slice::Slice;

/// The position of the destination among the operands of a parallel write.
const DESTINATION: usize = 1;

impl Forall {
    /// Each parallel write, with the position of the output that it goes to.
    fn writes(self, ir: &Ir) -> SmallVec<[(Op, usize); 4]> {
        let writes = exit_of(ir, self.body(ir)).region(ir, 0).ops(ir);
        writes.map(|write| (write, write.operand(ir, DESTINATION).index(ir) - self.rank(ir))).collect()
    }

    fn trips(self, ir: &Ir) -> SmallVec<[Option<Trips>; 4]> {
        let bounds = self.bounds(ir);
        (0..self.rank(ir)).map(|dim| Trips::of(ir, bounds.each_ref().map(|list| list[dim]), true)).collect()
    }

    fn set_bounds(self, ir: &mut Ir, bounds: &[MixedList; 3]) {
        for (stored, list) in FORALL_BOUNDS.iter().zip(bounds) {
            stored.set(ir, *self, list);
        }
    }
}

/// `%d = cast %t; forall shared_outs(%o = %d)` becomes `shared_outs(%o = %t)`, with casts in the body and after the
/// loop. The threads only write into a shared tensor, so its extents cannot change.
pub(in crate::scf) fn share_cast_sources(rw: &mut Rewriter<'_>, op: Forall) -> Option<()> {
    op.shared(rw).iter().find_map(|&shared| more_static_source(rw, shared))?;
    let old = Values::from(op.shared(rw));
    let writes = op.writes(rw);
    let new: Values = old.iter().map(|&shared| more_static_source(rw, shared).unwrap_or(shared)).collect();
    let would_overrun = |&(write, output): &(Op, usize)| {
        new[output].ty(rw).shape().is_some_and(|shape| Slice::of(rw, write).first_out_of_bounds(shape).is_some())
    };
    if writes.iter().any(would_overrun) {
        return None;
    }
    let changed: SmallVec<[usize; 4]> = (0..old.len()).filter(|&output| old[output] != new[output]).collect();
    let arguments = Values::from(op.arguments(rw).1);
    for &output in changed.iter().rev() {
        retype_argument(rw, *op, arguments[output], new[output].ty(rw));
    }
    for (write, output) in writes {
        rw.set_operand(write, DESTINATION, arguments[output]);
    }
    rw.modify(op, |ir| ir.set_operands_named(*op, "shared", &new));
    let types = rw.types_of(&new);
    let mut results = Values::from(with_result_types(rw, *op, &types).results(rw));
    for output in changed {
        results[output] = cast(rw, op.location(rw), results[output], old[output].ty(rw));
    }
    rw.replace(op, &results);
    Some(())
}

/// `forall (%i) in (%c4)` becomes `forall (%i) in (4)`.
pub(in crate::scf) fn fold_constant_bounds(rw: &mut Rewriter<'_>, op: Forall) -> Option<()> {
    let mut bounds = op.bounds(rw);
    let changed = bounds.iter_mut().fold(false, |changed, list| fold_mixed(rw, list, |_| true) | changed);
    changed.then(|| rw.modify(op, |ir| op.set_bounds(ir, &bounds)))
}

/// `forall shared_outs(%o = %t) { use %o }` becomes `forall { use %t }`. Only if nothing writes to `%o`, so that the
/// result is `%t`, or nothing reads the result.
pub(in crate::scf) fn drop_needless_outputs(rw: &mut Rewriter<'_>, op: Forall) -> Option<()> {
    let shared = Values::from(op.shared(rw));
    let writes = op.writes(rw);
    let rank = op.rank(rw);
    let mut dropped = Mask::from_elem(true, shared.len());
    for &(_, output) in &writes {
        dropped[output] = op.result(rw, output).is_unused(rw);
    }
    if !dropped.contains(&true) || has_result_of(rw, *op, &shared) {
        return None;
    }
    for (write, _) in writes.into_iter().filter(|write| dropped[write.1]) {
        rw.erase(write);
    }
    for output in (0..shared.len()).filter(|&output| dropped[output]) {
        rw.replace_uses(op.arguments(rw).1[output], shared[output]);
        rw.replace_uses(op.result(rw, output), shared[output]);
    }
    erase_arguments(rw, *op, block_of(rw, op.body(rw)), |index| index >= rank && dropped[index - rank]);
    rw.modify(op, |ir| ir.set_operands_named(*op, "shared", &without(&shared, &dropped).collect::<Values>()));
    remove_results(rw, *op, &dropped);
    Some(())
}

/// `forall (%i, %j) in (1, 8)` becomes `forall (%j) in (8)`. With no dimension left it becomes its body, and each write
/// an `insert_slice`; with no trip, its shared tensors. Only if no dimension is mapped to processors.
pub(in crate::scf) fn drop_trivial_dimensions(rw: &mut Rewriter<'_>, op: Forall) -> Option<()> {
    if op.mapping(rw).and_then(Attr::as_array).is_some_and(|mapping| !mapping.is_empty()) {
        return None;
    }
    let trips = op.trips(rw);
    let mut results = Values::from(op.shared(rw));
    if trips.contains(&Some(Trips::Never)) {
        return replace_acyclic(rw, *op, &results);
    }
    let is_single: Mask = trips.iter().map(|&trips| trips == Some(Trips::Once)).collect();
    if !is_single.contains(&true) && !is_single.is_empty() || has_result_of(rw, *op, op.operands(rw)) {
        return None;
    }
    if !is_single.contains(&false) && !can_dissolve(rw, op.body(rw)) {
        return None;
    }
    fix_constant_variables(rw, op);
    let body = block_of(rw, op.body(rw));
    let writes = op.writes(rw);
    let exit = exit_of(rw, op.body(rw));
    erase_arguments(rw, *op, body, |index| is_single.get(index) == Some(&true));
    let bounds = op.bounds(rw).map(|list| without(&list, &is_single).collect::<MixedList>());
    if !bounds[0].is_empty() {
        rw.modify(op, |ir| op.set_bounds(ir, &bounds));
        return Some(());
    }
    rw.inline_block(body, InsertPoint::Before(*op), &results);
    for (write, output) in writes {
        results[output] = insert_like(rw, op.location(rw), write, results[output]);
    }
    rw.replace(op, &results);
    rw.erase(exit);
    Some(())
}

/// `forall (%i) = (%a) to … { use %i }` becomes `{ use %a }`. Only for a dimension with one trip.
pub(in crate::scf) fn fix_constant_variables(rw: &mut Rewriter<'_>, op: Forall) -> Option<()> {
    let [lower, ..] = op.bounds(rw);
    let mut changed = None;
    for (dim, trips) in op.trips(rw).into_iter().enumerate() {
        let variable = op.arguments(rw).0[dim];
        if trips == Some(Trips::Once) && !variable.is_unused(rw) {
            let first = index_value(rw, lower[dim], op.location(rw));
            rw.replace_uses(variable, first);
            changed = Some(());
        }
    }
    changed
}
