//! Patterns at the border between tensors and buffers.

use ir_core::{DYNAMIC, InsertPoint, Op, OpName, OpState, OpView, Rewriter, Value, Values};

use crate::arith::build::index;
use crate::bufferization::ops::{AllocTensor, ToBuffer};
use crate::memref::casts::{can_cast, claims_no_layout};
use crate::shared::casts::with_constant_sizes;
use crate::shared::edits::replace;
use crate::shared::queries::dynamic_dim;
use crate::shared::shapes::{extent_from, extents, shape_of};
use crate::shared::strides::layout_symbols;
use crate::{memref, tensor};

/// `memref.dim(to_buffer %t)` becomes `tensor.dim %t`, and the other way round for `to_tensor`. Both sides have one
/// shape, and that never changes. `counterpart` names the query on the other side.
pub(super) fn ask_source<Crossing: OpView>(rw: &mut Rewriter<'_>, query: Op, counterpart: OpName) -> Option<()> {
    let source = query.operand(rw, 0).producer::<Crossing>(rw)?.op().operand(rw, 0);
    if !source.ty(rw).is_shaped() {
        return None;
    }
    let state = OpState::new(counterpart, query.location(rw)).operand(source).operands(&query.operands(rw)[1..]);
    replace(rw, query, state)
}

/// `load (to_buffer %t)[%i]` becomes `tensor.extract %t[%i]`, if nothing may write to the buffer. It starts at the
/// buffer, so that many loads need only one search for writers.
pub(in crate::bufferization) fn loads_of_buffer(rw: &mut Rewriter<'_>, op: ToBuffer) -> Option<()> {
    let loads: Vec<Op> = op.buffer(rw).users(rw).filter(|user| user.is::<memref::ops::Load>(rw)).collect();
    if loads.is_empty() || !op.tensor(rw).ty(rw).is_tensor() || !op.is_never_written(rw) {
        return None;
    }
    for load in loads {
        let state = tensor::ops::Extract::at(load.location(rw)).operand(op.tensor(rw));
        rw.set_insert_point(InsertPoint::Before(load));
        rw.replace_with(load, state.operands(&load.operands(rw)[1..]));
    }
    Some(())
}

/// `dim(alloc_tensor(%n)), 0` becomes `%n`, and `dim(alloc_tensor() copy(%t))` becomes `dim %t`, whose shape it
/// has.
pub(super) fn dim_of_alloc(rw: &mut Rewriter<'_>, dim: tensor::ops::Dim) -> Option<()> {
    let alloc = dim.source(rw).producer::<AllocTensor>(rw)?;
    let shape = shape_of(rw, dim.source(rw));
    let index = dynamic_dim(rw, *dim)?;
    match alloc.copy(rw) {
        Some(copy) => (copy != dim.source(rw)).then(|| rw.set_operand(dim, 0, copy)),
        None => tensor::casts::CASTS.replace(rw, *dim, extent_from(shape, alloc.sizes(rw), index)?.value()?),
    }
}

/// `alloc_tensor(%c4) : tensor<?xf32>` becomes `cast(alloc_tensor() : tensor<4xf32>)`. A negative size stays, as no
/// type has it.
pub(in crate::bufferization) fn alloc_constants(rw: &mut Rewriter<'_>, alloc: AllocTensor) -> Option<()> {
    let (ty, sizes) = with_constant_sizes(rw, alloc.result_type(rw, 0), alloc.sizes(rw))?;
    rw.modify(alloc, |ir| ir.set_operands_named(*alloc, "sizes", &sizes));
    tensor::casts::CASTS.retype_results(rw, *alloc, &[ty]);
    Some(())
}

/// `to_buffer(tensor.cast %t)` becomes `memref.cast(to_buffer %t)`. The new cast comes after the old one, so it
/// claims nothing new.
pub(in crate::bufferization) fn buffer_of_cast(rw: &mut Rewriter<'_>, op: ToBuffer) -> Option<()> {
    let source = tensor::casts::CASTS.source(rw, op.tensor(rw))?;
    let former = op.result_type(rw, 0);
    let shape = source.ty(rw).shape().filter(|_| former.is_memref())?;
    let ty = Some(former.with_shape(shape)).filter(|&ty| can_cast(ty, former))?;
    let state = ToBuffer::at(op.location(rw)).operand(source);
    memref::casts::CASTS.replace_with(rw, *op, state.result(ty))
}

/// `to_buffer(to_tensor %m)` becomes `cast %m` if `%m` is sure to have the layout that is wanted, and else a new
/// buffer with a copy of `%m`.
/// As in the fold, a write to one of the two buffers must not be able to show in the other.
pub(in crate::bufferization) fn buffer_of_tensor(rw: &mut Rewriter<'_>, op: ToBuffer) -> Option<()> {
    let source = op.origin(rw)?;
    let ty = op.result_type(rw, 0);
    if !source.ty(rw).is_memref() || !ty.is_memref() {
        return None;
    }
    if can_cast(source.ty(rw), ty) && claims_no_layout(source.ty(rw), ty) {
        return memref::casts::CASTS.replace(rw, *op, source);
    }
    if ty.rank().is_none() || layout_symbols(ty) != 0 {
        return None;
    }
    let location = op.location(rw);
    let size = |(dim, _): (i64, &i64)| -> Value {
        let dim = rw.value(index(dim, location));
        rw.value(memref::ops::Dim::at(location).operand(source).operand(dim))
    };
    let sizes: Values = (0..).zip(extents(ty)).filter(|entry| *entry.1 == DYNAMIC).map(size).collect();
    let copy = rw.value(memref::ops::Alloc::at(location).operands(&sizes).result(ty));
    rw.insert(memref::ops::CopyAll::at(location).operands(&[source, copy]));
    rw.replace(op, &[copy]);
    Some(())
}
