//! The ops of `memref` that others can stand in for.

mod memory;
mod views;

use ir_core::{DYNAMIC, Type, Value};
use ir_dialects::memref::ops;
use ir_dialects::shapes::{Mixed, Strided, has_identity_layout};
use ir_dialects::tensor::ops as tensor;

use crate::emit::Emitter;
use crate::expansion::{Rules, rules};

pub(crate) const VIEWS: Rules = rules! {
    ops::SubView => views::subview,
    ops::ExpandShape => views::expand_shape,
    ops::CollapseShape => views::collapse_shape,
    ops::Transpose => views::transpose,
};

pub(crate) const EXPANSIONS: Rules = rules! {
    ops::Reshape => views::reshape,
    ops::AtomicRmw => memory::rare_update,
};

pub(crate) const LOOPS: Rules = rules! {
    ops::GenericAtomicRmw => memory::branching_update,
    ops::CopyAll => memory::copy,
};

pub(crate) const REALLOC: Rules = rules! {
    ops::Realloc => |e, op| memory::realloc(e, op, true),
};

pub(crate) const REALLOC_WITHOUT_FREEING: Rules = rules! {
    ops::Realloc => |e, op| memory::realloc(e, op, false),
};

/// Whether the type of a memref proves that its elements follow each other in row-major order.
pub fn is_contiguous(ty: Type) -> bool {
    let (Some(shape), Some(layout)) = (ty.shape(), Strided::of(ty)) else { return false };
    if has_identity_layout(ty) {
        return true;
    }
    let mut dense = Some(1);
    for (&extent, &stride) in shape.iter().zip(&layout.strides).rev() {
        if extent != 1 && dense != Some(stride) {
            return false;
        }
        dense = dense.filter(|_| extent != DYNAMIC).and_then(|dense: i64| dense.checked_mul(extent));
    }
    true
}

/// An extent of a ranked memref or tensor.
pub(crate) fn extent(e: &mut Emitter<'_, '_>, shaped: Value, dim: usize) -> Mixed {
    let ty = shaped.ty(e);
    if let Some(&extent) = ty.shape().and_then(|shape| shape.get(dim)).filter(|&&extent| extent != DYNAMIC) {
        return Mixed::Static(extent);
    }
    let index = e.index(dim as i64);
    let query = if ty.is_memref() { ops::Dim::at(e.location) } else { tensor::Dim::at(e.location) };
    Mixed::Dynamic(e.emit(query.operand(shaped).operand(index).result(Type::INDEX)))
}
