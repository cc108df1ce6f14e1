//! What the extents of one operand of a structured op tell about the others, and about its loops.

use ir_core::{DYNAMIC, Rewriter, Value};

use crate::linalg::structured::{Structured, indexed_extents, indexed_shape};
use crate::linalg::verify::structured::accepts_types;
use crate::shared::edits::always_follows;
use crate::shared::lists::Ints;
use crate::shared::shapes::shape_of;
use crate::tensor::casts::{CASTS, only_forgets};
use crate::tensor::destination::follow_destinations;
use crate::tensor::ops::Cast;

/// An op on a buffer with an extent of 0 goes. Any trip would be out of bounds, so it has none.
pub(in crate::linalg) fn no_iterations(rw: &mut Rewriter<'_>, op: Structured) -> Option<()> {
    let is_empty = |&operand: &Value| operand.ty(rw).is_memref() && shape_of(rw, operand).contains(&0);
    op.operands(rw).iter().any(is_empty).then(|| rw.erase(op))
}

/// `op ins(%a : 4xf32) outs(%b : ?xf32)` casts `%b` to `4xf32`, if one loop runs over both. The op demands that
/// extent, and the cast stands right before it.
pub(in crate::linalg) fn share_extents(rw: &mut Rewriter<'_>, op: Structured) -> Option<()> {
    let types = op.operand_types(rw);
    if !op.is_on_tensors(rw) || !types.iter().any(|&ty| indexed_shape(ty).contains(&DYNAMIC)) {
        return None;
    }
    let maps = op.maps(rw).filter(|maps| maps.iter().all(|map| map.is_projected_permutation(false)))?;
    let loops_of = |operand: usize| maps[operand].results().iter().filter_map(|result| Some(result.as_dim()? as usize));
    let mut known = Ints::from_elem(DYNAMIC, maps.first()?.num_dims() as usize);
    for (dim, extent) in indexed_extents(&maps, &types) {
        known[dim] = known[dim].max(extent);
    }
    if !accepts_types(rw, *op, &types) {
        return None;
    }
    let mut changed = false;
    for (operand, &ty) in types.iter().enumerate() {
        let sharpen = |(dim, &extent): (usize, &i64)| if extent == DYNAMIC { known[dim] } else { extent };
        let shape: Ints = loops_of(operand).zip(indexed_shape(ty)).map(sharpen).collect();
        if *shape != *indexed_shape(ty) {
            CASTS.retype_operand(rw, *op, operand, ty.with_shape(&shape));
            changed = true;
        }
    }
    changed.then(|| follow_destinations(rw, *op))
}

/// `cast(op outs(%t)) : tensor<4xf32>` becomes `op outs(cast %t)`. The cast must be sure to run: under a guard, its
/// extent may hold only when the guard does.
pub(in crate::linalg) fn cast_of_structured(rw: &mut Rewriter<'_>, cast: Cast) -> Option<()> {
    let result = cast.source(rw);
    let ty = cast.result_type(rw, 0);
    let op: Structured = result.producer(rw)?;
    let init = op.inputs(rw).len() + result.index(rw);
    let mut types = op.operand_types(rw);
    types[init] = ty;
    if !only_forgets(ty, result.ty(rw)) || !always_follows(rw, *op, *cast) || !accepts_types(rw, *op, &types) {
        return None;
    }
    CASTS.retype_operand(rw, *op, init, ty);
    follow_destinations(rw, *op);
    rw.replace(cast, &[result]);
    Some(())
}
