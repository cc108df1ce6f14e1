//! What the extents of one operand of a structured op tell about the others, and about its loops.

use ir_core::{DYNAMIC, Rewriter, Value};

use crate::linalg::structured::{Structured, indexed_extents, indexed_shape};
use crate::linalg::verify::structured::accepts_types;
use crate::shared::lists::Ints;
use crate::shared::shapes::shape_of;
use crate::tensor::casts::{CASTS, only_forgets};
use crate::tensor::destination::follow_destinations;
use crate::tensor::ops::Cast;

/// An op on an empty buffer goes.
pub(in crate::linalg) fn no_iterations(rw: &mut Rewriter<'_>, op: Structured) -> Option<()> {
    let is_empty = |&operand: &Value| operand.ty(rw).is_memref() && shape_of(rw, operand).contains(&0);
    op.operands(rw).iter().any(is_empty).then(|| rw.erase(op))
}

/// A dynamic extent becomes static if its loop runs over a static one too.
pub(in crate::linalg) fn share_extents(rw: &mut Rewriter<'_>, op: Structured) -> Option<()> {
    let types = op.operand_types(rw);
    (op.is_on_tensors(rw) && types.iter().any(|&ty| indexed_shape(ty).contains(&DYNAMIC))).then_some(())?;
    let maps = op.maps(rw).filter(|maps| maps.iter().all(|map| map.is_projected_permutation(false)))?;
    let loops_of = |operand: usize| maps[operand].results().iter().filter_map(|result| Some(result.as_dim()? as usize));
    let mut known = Ints::from_elem(DYNAMIC, maps.first()?.num_dims() as usize);
    for (dim, extent) in indexed_extents(&maps, &types) {
        known[dim] = known[dim].max(extent);
    }
    accepts_types(rw, *op, &types).then_some(())?;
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

/// A cast that tells more about a result moves to its destination.
pub(in crate::linalg) fn cast_of_structured(rw: &mut Rewriter<'_>, cast: Cast) -> Option<()> {
    let (result, ty) = (cast.source(rw), cast.result_type(rw, 0));
    // A cast in another block may not run, and so promises nothing.
    let op = result.producer::<Structured>(rw).filter(|op| op.block(rw) == cast.block(rw))?;
    let (init, mut types) = (op.inputs(rw).len() + result.index(rw), op.operand_types(rw));
    types[init] = ty;
    (only_forgets(ty, result.ty(rw)) && accepts_types(rw, *op, &types)).then_some(())?;
    CASTS.retype_operand(rw, *op, init, ty);
    follow_destinations(rw, *op);
    rw.replace(cast, &[result]);
    Some(())
}
