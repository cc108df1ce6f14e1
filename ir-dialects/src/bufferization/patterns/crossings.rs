//! Patterns at the border between tensors and buffers.

use ir_core::{DYNAMIC, Op, OpName, OpState, OpView, Rewriter, Type, Value, Values};

use crate::arith::build::index;
use crate::bufferization::ops::{AllocTensor, ToBuffer, ToTensor};
use crate::memref::casts::can_cast;
use crate::shared::casts::with_constant_sizes;
use crate::shared::edits::replace;
use crate::shared::queries::dynamic_dim;
use crate::shared::shapes::{extent_from, extents, shape_of};
use crate::shared::strides::{Strided, layout_symbols};
use crate::{memref, tensor};

/// Replaces a query about the result of a `Crossing` by its counterpart on the other side.
pub(super) fn ask_source<Crossing: OpView>(rw: &mut Rewriter<'_>, query: Op, counterpart: OpName) -> Option<()> {
    let source = query.operand(rw, 0).producer::<Crossing>(rw)?.op().operand(rw, 0);
    source.ty(rw).is_shaped().then_some(())?;
    let state = OpState::new(counterpart, query.location(rw)).operand(source).operands(&query.operands(rw)[1..]);
    replace(rw, query, state)
}

pub(super) fn dim_of_alloc(rw: &mut Rewriter<'_>, dim: tensor::ops::Dim) -> Option<()> {
    let (alloc, shape) = (dim.source(rw).producer::<AllocTensor>(rw)?, shape_of(rw, dim.source(rw)));
    let index = dynamic_dim(rw, *dim)?;
    match alloc.copy(rw) {
        Some(copy) => (copy != dim.source(rw)).then(|| rw.set_operand(dim, 0, copy)),
        None => tensor::casts::CASTS.replace(rw, *dim, extent_from(shape, alloc.sizes(rw), index)?.value()?),
    }
}

pub(in crate::bufferization) fn alloc_constants(rw: &mut Rewriter<'_>, alloc: AllocTensor) -> Option<()> {
    let (ty, sizes) = with_constant_sizes(rw, alloc.result_type(rw, 0), alloc.sizes(rw))?;
    rw.modify(alloc, |ir| ir.set_operand_group(*alloc, 0, &sizes));
    tensor::casts::CASTS.retype_results(rw, *alloc, &[ty]);
    Some(())
}

/// The cast is made on the buffer instead.
pub(in crate::bufferization) fn buffer_of_cast(rw: &mut Rewriter<'_>, op: ToBuffer) -> Option<()> {
    let (source, former) = (tensor::casts::CASTS.source(rw, op.tensor(rw))?, op.result_type(rw, 0));
    let shape = source.ty(rw).shape().filter(|_| former.is_memref())?;
    let ty = Some(former.with_shape(shape)).filter(|&ty| can_cast(ty, former))?;
    let state = ToBuffer::at(op.location(rw)).operand(source).with_optional("read_only", op.read_only(rw));
    memref::casts::CASTS.replace_with(rw, *op, state.result(ty))
}

/// Whether a cast is possible, and claims nothing about the layout that may be untrue.
fn is_safe_cast(from: Type, to: Type) -> bool {
    let is_known = |(known, claimed): (Strided, Strided)| known.knows_as_much(&claimed);
    can_cast(from, to) && (to.rank().is_none() || Strided::of(from).zip(Strided::of(to)).is_some_and(is_known))
}

/// A buffer that went through a tensor is cast, or else copied into the layout that is wanted.
pub(in crate::bufferization) fn buffer_of_tensor(rw: &mut Rewriter<'_>, op: ToBuffer) -> Option<()> {
    let (source, ty) = (op.tensor(rw).producer::<ToTensor>(rw)?.buffer(rw), op.result_type(rw, 0));
    (source.ty(rw).is_memref() && ty.is_memref()).then_some(())?;
    if is_safe_cast(source.ty(rw), ty) {
        return memref::casts::CASTS.replace(rw, *op, source);
    }
    (ty.rank().is_some() && layout_symbols(ty) == 0).then_some(())?;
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
