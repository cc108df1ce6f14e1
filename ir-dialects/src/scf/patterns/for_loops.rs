//! The patterns of `scf.for`.

use ir_core::{InsertPoint, Rewriter, Values};

use super::tensors::{cast, more_static_source, retype_argument};
use crate::scf::ops::For;
use crate::scf::trips::Trips;
use crate::shared::edits::replace_acyclic;
use crate::shared::mixed::Mixed;
use crate::shared::regions::{block_of, exit_of, replace_by_region, with_result_types, yielded};

/// Removes a loop that runs at most once, or that only yields values from outside.
pub(in crate::scf) fn unroll_trivial_loop(rw: &mut Rewriter<'_>, op: For) -> Option<()> {
    let bounds = [0, 1, 2].map(|index| Mixed::Dynamic(op.operand(rw, index)));
    let (trips, body) = (Trips::of(rw, bounds, op.unsignedCmp(rw).is_none())?, op.body(rw));
    let results: Values = match trips {
        Trips::Never => op.initial(rw).into(),
        Trips::Once => {
            let arguments: Values = [op.lower(rw)].iter().chain(op.initial(rw)).copied().collect();
            return replace_by_region(rw, *op, body, &arguments);
        }
        Trips::Several => {
            block_of(rw, body).only_op(rw)?;
            Some(yielded(rw, body)).filter(|values| values.iter().all(|value| value.region(rw) != Some(body)))?.into()
        }
    };
    replace_acyclic(rw, *op, &results)
}

/// Carries the source of a `tensor.cast` that forgets extents, and casts inside the body and after the loop.
pub(in crate::scf) fn carry_cast_source(rw: &mut Rewriter<'_>, op: For) -> Option<()> {
    let mut sources = op.initial(rw).iter().map(|&initial| more_static_source(rw, initial)).enumerate();
    let (index, source) = sources.find_map(|(index, source)| {
        source.filter(|_| op.result(rw, index).has_one_use(rw)).map(|source| (index, source))
    })?;
    let (location, body, loose, tight) = (op.location(rw), op.body(rw), op.result_type(rw, index), source.ty(rw));
    let (argument, exit) = (body.arguments(rw)[index + 1], exit_of(rw, body));
    retype_argument(rw, *op, argument, tight);
    let carried = rw.at(InsertPoint::Before(exit), |rw| cast(rw, location, exit.operand(rw, index), tight));
    rw.set_operand(exit, index, carried);
    rw.set_operand(op, op.operand_range(rw, 3).start + index, source);
    let types = rw.types_of(op.initial(rw));
    let mut results = Values::from(with_result_types(rw, *op, &types).results(rw));
    results[index] = cast(rw, location, results[index], loose);
    rw.replace(op, &results);
    Some(())
}
