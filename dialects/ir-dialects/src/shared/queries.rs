//! The ops `dim` and `rank`, of memrefs and of tensors.

use ir_core::{Attr, DYNAMIC, Folded, Folder, Ir, Op, OpDefBuilder, OpState, Rewriter, Traits, Type, Value};

use super::shapes::shape_of;
use crate::arith::build::{self, CastOp};

/// An interface that marks the `dim` ops.
struct DimQuery;

/// Describes a `dim` op, whose operands are `source` and `index`.
pub(crate) fn dim_query(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(Traits::NO_EFFECTS)
        .speculatable_if(is_dim_in_range)
        .interface(&DimQuery)
        .result_name("dim")
        .format("attr-dict $source `,` $index `:` type($source)")
}

/// Whether a `dim` op is sure to name a dimension that exists.
fn is_dim_in_range(ir: &Ir, dim: Op) -> bool {
    let rank = shape_of(ir, dim.operand(ir, 0)).len() as i64;
    dim.operand(ir, 1).constant_int(ir).is_some_and(|index| (0..rank).contains(&index))
}

/// The tensor or memref, and the dimension, whose extent a `dim` op gives as `size`.
pub(crate) fn measured(ir: &Ir, size: Value) -> Option<(Value, usize)> {
    let dim = size.op(ir).filter(|&op| op.interface::<DimQuery>(ir).is_some() && is_dim_in_range(ir, op))?;
    Some((dim.operand(ir, 0), dim.operand(ir, 1).constant_int(ir)? as usize))
}

/// Whether `size` is sure to be a size: a constant that is not negative, or the extent of something.
pub(crate) fn is_sure_size(ir: &Ir, size: Value) -> bool {
    size.constant_int(ir).is_some_and(|size| size >= 0) || measured(ir, size).is_some()
}

/// `dim %x, 1` becomes `4` if the type of `%x` says so. `dynamic` is asked about a dimension that the type leaves
/// open. An index that is out of range is left alone.
pub(crate) fn fold_dim(
    ir: &mut Folder<'_>,
    dim: Op,
    dynamic: impl FnOnce(&mut Folder<'_>, usize) -> Option<Folded>,
) -> Option<Folded> {
    let index = usize::try_from(ir.constant(1)?.as_i64()?).ok()?;
    match *shape_of(ir, dim.operand(ir, 0)).get(index)? {
        DYNAMIC => dynamic(ir, index),
        extent => Some(Attr::index(extent).into()),
    }
}

/// `rank %x` becomes a constant, if the type of `%x` has a rank.
pub(crate) fn fold_rank(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    Some(Attr::index(op.operand(ir, 0).ty(ir).rank()? as i64).into())
}

/// The dimension that a `dim` op asks about, if it is known and its extent is dynamic.
pub(crate) fn dynamic_dim(ir: &Ir, dim: Op) -> Option<usize> {
    let index = usize::try_from(dim.operand(ir, 1).constant_int(ir)?).ok()?;
    (shape_of(ir, dim.operand(ir, 0)).get(index) == Some(&DYNAMIC)).then_some(index)
}

/// Replaces a `dim` op by the op that `read` describes, which may give any integer.
pub(crate) fn replace_dim(rw: &mut Rewriter<'_>, dim: Op, read: OpState) -> Option<()> {
    let mut extent = rw.value(read);
    if !extent.ty(rw).is_index() {
        extent = rw.value(build::cast(CastOp::IndexCast, extent, Type::INDEX, dim.location(rw)));
    }
    rw.replace(dim, &[extent]);
    Some(())
}
