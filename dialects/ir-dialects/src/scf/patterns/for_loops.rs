//! The patterns of `scf.for`.

use ir_core::{InsertPoint, Ir, Rewriter, Value, Values};

use super::tensors::{ExtentProof, cast, more_static_source, retype_argument};
use crate::scf::ops::For;
use crate::scf::trips::Trips;
use crate::shared::edits::replace_acyclic;
use crate::shared::mixed::Mixed;
use crate::shared::regions::{block_of, exit_of, replace_by_region, with_result_types, yielded};

/// A loop with no trip becomes its initial values, and one with a single trip its body. `for { yield %x }`, with `%x`
/// from outside, becomes `%x` if it is sure to run. The trips are counted without wrapping, in the loop's own
/// signedness.
pub(in crate::scf) fn unroll_trivial_loop(rw: &mut Rewriter<'_>, op: For) -> Option<()> {
    let bounds = [0, 1, 2].map(|index| Mixed::Dynamic(op.operand(rw, index)));
    let trips = Trips::of(rw, bounds, op.unsignedCmp(rw).is_none())?;
    let body = op.body(rw);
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

/// `%d = cast %t; for iter_args(%a = %d)` becomes `for iter_args(%a = %t)`, with casts in the body and after the loop.
/// Only if each trip is sure to yield the extents of `%t`: a loop may change a `?` extent.
pub(in crate::scf) fn carry_cast_source(rw: &mut Rewriter<'_>, op: For) -> Option<()> {
    let carried = 0..op.results(rw).len();
    let sources: Vec<(usize, Value)> =
        carried.filter_map(|index| Some((index, steady_source(rw, op, index)?))).collect();
    sources.first()?;
    let location = op.location(rw);
    let exit = exit_of(rw, op.body(rw));
    for &(index, source) in &sources {
        let tight = source.ty(rw);
        retype_argument(rw, *op, op.body(rw).arguments(rw)[index + 1], tight);
        let next = rw.at(InsertPoint::Before(exit), |rw| cast(rw, location, exit.operand(rw, index), tight));
        rw.set_operand(exit, index, next);
        rw.set_operand(op, op.operand_range(rw, 3).start + index, source);
    }
    let types = rw.types_of(op.initial(rw));
    let mut results = Values::from(with_result_types(rw, *op, &types).results(rw));
    for &(index, _) in sources.iter().rev() {
        results[index] = cast(rw, location, results[index], op.result_type(rw, index));
    }
    rw.replace(op, &results);
    Some(())
}

fn steady_source(ir: &Ir, op: For, index: usize) -> Option<Value> {
    let source = more_static_source(ir, op.initial(ir)[index]).filter(|_| op.result(ir, index).has_one_use(ir))?;
    ExtentProof::new(ir, source.ty(ir).shape()?).survives_trip(op, index).then_some(source)
}
