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

pub(super) fn bypass_casts(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    bypass_casts_if(ir, op, accepts_types)
}

/// A loop that runs once is always at 0.
pub(super) fn index(ir: &mut Folder<'_>, index: Index) -> Option<Folded> {
    let owner: Structured = index.parent(ir)?.cast(ir)?;
    let extents = loop_extents(&owner.maps(ir)?, &owner.operand_types(ir))?;
    (*extents.get(index.dim(ir).as_i64()? as usize)? == 1).then(|| Attr::index(0).into())
}

pub(super) fn transpose(ir: &mut Folder<'_>, transpose: Transpose) -> Option<Folded> {
    let is_idle = is_identity(ints(transpose.permutation(ir))) && forwards_input(ir, *transpose);
    is_idle.then(|| transpose.input(ir).into())
}

pub(super) fn pack(ir: &mut Folder<'_>, pack: Pack) -> Option<Folded> {
    let is_uniform = pack.padding_value(ir).is_none() || ir.constant(0)?.splat_or_self()? == ir.constant(2)?;
    is_uniform.then(|| splat_source(ir, *pack))?
}
