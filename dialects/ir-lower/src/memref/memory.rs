//! Copying, growing and updating buffers.

use ir_core::{InsertPoint, MAX_NESTING, Values};
use ir_dialects::arith::build::BinaryOp;
use ir_dialects::memref::ops::{
    Alloc, AtomicRmw, AtomicYield, CopyAll, Dealloc, GenericAtomicRmw, Load, Realloc, ReinterpretCast, Store, SubView,
};
use ir_dialects::scf::ops::{Condition, While, Yield};
use ir_dialects::shapes::{Mixed, MixedList, Slice, subview_type};

use super::{extent, is_contiguous};
use crate::arith::is_small;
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

/// An `atomic_rmw` that no machine has, of a product or of a small float, becomes a `generic_atomic_rmw`. Both give the
/// value that was there before.
pub(super) fn rare_update(e: &mut Emitter<'_, '_>, op: AtomicRmw) -> Option<Values> {
    let is_emulated = op.value(e).ty(e).float_format().is_some_and(is_small);
    let combine = match op.kind(e).as_i64()? {
        0 if is_emulated => BinaryOp::AddF,
        4 if is_emulated => BinaryOp::MaximumF,
        5 if is_emulated => BinaryOp::MaxNumF,
        8 if is_emulated => BinaryOp::MinimumF,
        9 if is_emulated => BinaryOp::MinNumF,
        12 => BinaryOp::MulF,
        13 => BinaryOp::MulI,
        _ => return None,
    };
    let location = e.location;
    let operand = op.value(e);
    let ty = operand.ty(e);
    let state = GenericAtomicRmw::build(op.memref(e), op.indices(e)).value(ty).at(location);
    let update: GenericAtomicRmw = e.insert(state).cast(e)?;
    let region = update.body(e);
    let body = e.create_block(region, None, &[ty], location);
    e.set_insert_point(InsertPoint::End(body));
    let combined = e.binary(combine, body.argument(e, 0), operand);
    e.insert(AtomicYield::build(combined).at(location));
    one(update.value(e))
}

/// The body of a `generic_atomic_rmw` must stay one block, so one with control flow moves into an `scf.while`. There
/// its result is stored by an update that changes nothing unless it finds the bits that the body started from.
pub(super) fn branching_update(e: &mut Emitter<'_, '_>, op: GenericAtomicRmw) -> Option<Values> {
    let body = op.body(e).only_block(e).filter(|body| body.ops(e).any(|inner| !inner.regions(e).is_empty()))?;
    let end: AtomicYield = body.last_op(e)?.cast(e)?;
    let location = e.location;
    let memref = op.memref(e);
    let indices = op.indices(e).to_vec();
    let ty = op.value(e).ty(e);
    let first = e.emit(Load::build(memref, &indices).at(location));
    let retry = e.insert(While::build(&[first]).outputs(&[ty]).at(location));
    let [before, after] = [0, 1].map(|index| {
        let region = retry.region(e, index);
        e.create_block(region, None, &[ty], location)
    });
    let expected = before.argument(e, 0);
    e.inline_block(body, InsertPoint::End(before), &[expected]);
    let new = end.value(e);
    e.erase(end);
    let is_expected = |e: &mut Emitter<'_, '_>, found| {
        let formula = e.formula();
        let [found, expected] = [found, expected].map(|value| formula.term(value));
        if ty.is_float() { found.bits().eq(expected.bits()).value } else { found.eq(expected).value }
    };

    e.set_insert_point(InsertPoint::End(before));
    let state = GenericAtomicRmw::build(memref, &indices).value(ty).at(location);
    let exchange = e.insert(state);
    let found = exchange.result(e, 0);
    let has_succeeded = is_expected(e, found);
    let has_failed = (!e.formula().term(has_succeeded)).value;
    e.insert(Condition::build(has_failed, &[found]).at(location));

    let region = exchange.region(e, 0);
    let choice = e.create_block(region, None, &[ty], location);
    e.set_insert_point(InsertPoint::End(choice));
    let current = choice.argument(e, 0);
    let is_unchanged = is_expected(e, current);
    let stored = e.select(is_unchanged, new, current);
    e.insert(AtomicYield::build(stored).at(location));

    e.set_insert_point(InsertPoint::End(after));
    let state = Yield::build(after.arguments(e)).at(location);
    e.insert(state);
    one(retry.result(e, 0))
}
