//! Copying, growing and updating buffers.

use ir_core::{InsertPoint, MAX_NESTING, Values};
use ir_dialects::arith::build::BinaryOp;
use ir_dialects::memref::ops::{
    Alloc, AtomicRmw, AtomicYield, CopyAll, Dealloc, GenericAtomicRmw, Load, Realloc, ReinterpretCast, Store, SubView,
};
use ir_dialects::shapes::{Mixed, MixedList, Slice, subview_type};

use super::{extent, is_contiguous};
use crate::emit::{Emitter, done, one};

/// `copy %a, %b` becomes loops that load and store, so that it needs no runtime library. One without gaps stays.
pub(super) fn copy(e: &mut Emitter<'_, '_>, op: CopyAll) -> Option<Values> {
    let source = op.source(e);
    let target = op.target(e);
    let rank = source.ty(e).rank().filter(|&rank| target.ty(e).rank() == Some(rank))?;
    if is_contiguous(source.ty(e)) && is_contiguous(target.ty(e)) || op.ancestors(e).count() + rank >= MAX_NESTING / 2 {
        return None;
    }
    let shape: MixedList = (0..rank).map(|dim| extent(e, source, dim)).collect();
    let location = e.location;
    e.loop_nest(&shape, &mut Vec::new(), &mut |e, position| {
        let element = e.emit(Load::build(source, position).at(location));
        e.insert(Store::build(element, target, position).at(location));
    });
    done()
}

/// `realloc %old(%n)` becomes a new buffer with a copy of the old one if `%n` is larger, and else a view of its start.
pub(super) fn realloc(e: &mut Emitter<'_, '_>, op: Realloc, frees: bool) -> Option<Values> {
    let location = e.location;
    let old = op.source(e);
    let ty = op.memref(e).ty(e);
    let size = op.size(e);
    let alignment = op.alignment(e);
    let old_size = extent(e, old, 0);
    let new_size = size.map_or(Mixed::Static(*ty.shape()?.first()?), Mixed::Dynamic);
    let prefix = |size| Slice::dense(MixedList::from_elem(Mixed::Static(0), 1), MixedList::from_elem(size, 1));
    let start_type = subview_type(ty, &prefix(old_size), &[false])?;

    let shrunk = e.emit(prefix(new_size).add_to(ReinterpretCast::at(location).operand(old)).result(ty));
    let grows = e.all_less(&[(old_size, new_size)]);
    Some(e.when(grows, &[shrunk], &mut |e| {
        let new = e.emit(Alloc::build(size.as_slice(), &[]).memref(ty).alignment(alignment).at(location));
        let start = e.emit(prefix(old_size).add_to(SubView::at(location).operand(new)).result(start_type));
        e.insert(CopyAll::build(old, start).at(location));
        if frees {
            e.insert(Dealloc::build(old).at(location));
        }
        Values::from_slice(&[new])
    }))
}

/// `atomic_rmw mulf` and `muli`, which no machine has, become a `generic_atomic_rmw`. Its result is the value that the
/// successful exchange found, as is theirs.
pub(super) fn atomic_product(e: &mut Emitter<'_, '_>, op: AtomicRmw) -> Option<Values> {
    let multiply = match op.kind(e).as_i64()? {
        12 => BinaryOp::MulF,
        13 => BinaryOp::MulI,
        _ => return None,
    };
    let location = e.location;
    let factor = op.value(e);
    let ty = factor.ty(e);
    let state = GenericAtomicRmw::build(op.memref(e), op.indices(e)).value(ty).at(location);
    let update: GenericAtomicRmw = e.insert(state).cast(e)?;
    let region = update.body(e);
    let body = e.create_block(region, None, &[ty], location);
    e.set_insert_point(InsertPoint::End(body));
    let product = e.binary(multiply, body.argument(e, 0), factor);
    e.insert(AtomicYield::build(product).at(location));
    one(update.value(e))
}
