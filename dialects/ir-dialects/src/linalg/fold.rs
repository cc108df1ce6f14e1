//! The folds of `linalg` ops.

use ir_core::{Attr, Folded, Folder, Op};

use super::body::forwards_input;
use super::ops::{Index, Pack, Transpose};
use super::structured::{Structured, loop_extents};
use super::verify::structured::accepts_types;
use crate::memref::fold::bypass_casts_if;
use crate::shared::lists::ints;
use crate::shared::permutations::is_identity;
use crate::tensor::fold::splat_source;

/// `op(memref.cast %m)` becomes `op(%m)`, which is the same buffer, if the op accepts the extents that the cast
/// hid.
pub(super) fn bypass_casts(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    bypass_casts_if(ir, op, accepts_types)
}

/// `index d` becomes `0` if loop `d` of the op right around it has a static extent of 1.
pub(super) fn index(ir: &mut Folder<'_>, index: Index) -> Option<Folded> {
    /// Each `index` in the body looks at all of them.
    const MOST_OPERANDS: usize = 64;
    let owner: Structured = index.parent(ir).filter(|parent| parent.operands(ir).len() <= MOST_OPERANDS)?.cast(ir)?;
    let extents = loop_extents(&owner.maps(ir)?, &owner.operand_types(ir))?;
    (*extents.get(index.dim(ir).as_i64()? as usize)? == 1).then(|| Attr::index(0).into())
}

/// `transpose ins(%t)` by the identity becomes `%t`, if its body is the usual one. The op demands that the output
/// has the extents of `%t`.
pub(super) fn transpose(ir: &mut Folder<'_>, transpose: Transpose) -> Option<Folded> {
    let is_idle = is_identity(ints(transpose.permutation(ir))) && forwards_input(ir, *transpose);
    is_idle.then(|| transpose.input(ir).into())
}

/// `pack dense<7>` becomes `dense<7>`, if there is no padding or that is 7 too.
pub(super) fn pack(ir: &mut Folder<'_>, pack: Pack) -> Option<Folded> {
    let is_uniform = pack.padding_value(ir).is_none() || ir.constant(0)?.splat_or_self()? == ir.constant(2)?;
    is_uniform.then(|| splat_source(ir, *pack))?
}
