//! Folding loads, stores and transfers.

use ir_core::{Attr, DYNAMIC, Folded, Folder, Ir, Op, Value};
use smallvec::SmallVec;

use crate::memref::casts::ranked_source;
use crate::shared::edits::reroute;
use crate::shared::lists::bool_list;
use crate::shared::shapes::extents;
use crate::shared::strides::has_unit_last_stride;
use crate::tensor;
use crate::vector::dims::dims;
use crate::vector::masks::uniform_mask;
use crate::vector::ops::{Store, TransferRead, TransferWrite};
use crate::vector::sources::SEARCH_LIMIT;
use crate::vector::transfer::{Transfer, masking_op};

/// `load (memref.cast %m)` becomes `load %m`, and likewise for stores. It is the same buffer, but its type must not
/// lose the last stride of 1.
pub(in crate::vector) fn contiguous_access(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let index = usize::from(op.is::<Store>(ir));
    let base = op.operand(ir, index);
    let source = ranked_source(ir, base)?;
    if !has_unit_last_stride(source.ty(ir)) && has_unit_last_stride(base.ty(ir)) {
        return None;
    }
    reroute(ir, op, index, source)
}

/// See the functions below. Also `transfer_read (cast %x)` becomes `transfer_read %x`, which has the same elements
/// and extents.
pub(in crate::vector) fn transfer_read(ir: &mut Folder<'_>, op: TransferRead) -> Option<Folded> {
    if let Some(written) = last_written(ir, op) {
        return Some(written.into());
    }
    let base = op.base(ir);
    mark_in_bounds(ir, *op).or_else(|| drop_full_mask(ir, *op)).or_else(|| {
        let source = ranked_source(ir, base).or_else(|| tensor::casts::CASTS.sharper(ir, base))?;
        reroute(ir, *op, 0, source)
    })
}

/// See the functions below. Also `transfer_write %v, (memref.cast %m)` becomes `transfer_write %v, %m`, which is
/// the same buffer.
pub(in crate::vector) fn transfer_write(ir: &mut Folder<'_>, op: TransferWrite) -> Option<Folded> {
    if let Some(tensor) = written_back(ir, op) {
        return Some(tensor.into());
    }
    mark_in_bounds(ir, *op).or_else(|| drop_full_mask(ir, *op)).or_else(|| {
        let source = ranked_source(ir, op.base(ir))?;
        reroute(ir, *op, 1, source)
    })
}

/// `transfer_read (transfer_write %v, %t[%i])[%i]` becomes `%v`, also past writes that are known to lie elsewhere.
/// Both must have the same map and type, and the write must be in bounds. A mask must make no difference.
fn last_written(ir: &Ir, op: TransferRead) -> Option<Value> {
    let read = Transfer::of(ir, *op).filter(|_| masking_op(ir, *op).is_none())?;
    let mut write = Transfer::write_behind(ir, read.base)?;
    for _ in 0..SEARCH_LIMIT {
        // Lanes that the read leaves out get the padding, which is no change if all lanes equal it.
        let is_all_padding = || {
            let splat = write.vector.constant(ir).and_then(Attr::splat_or_self);
            splat.is_some() && splat == op.padding(ir).constant(ir)
        };
        let masks_agree =
            (write.mask.is_none() || write.mask == read.mask) && (read.mask.is_none() || is_all_padding());
        if write.is_in_bounds() && write.has_same_places(ir, &read) && masks_agree {
            return Some(write.vector);
        }
        if !write.is_disjoint_from(ir, &read) {
            return None;
        }
        write = Transfer::write_behind(ir, write.base)?;
    }
    None
}

/// `transfer_write (transfer_read %t[%i]), %t[%i]` becomes `%t`, for a tensor, one map and no masks.
/// Written into another tensor, it becomes `%t` if both transfers cover all of one static type.
fn written_back(ir: &Ir, op: TransferWrite) -> Option<Value> {
    let write = Transfer::of(ir, *op)?;
    let read = Transfer::of(ir, *write.vector.producer::<TransferRead>(ir)?)?;
    if !write.base.ty(ir).is_tensor() || read.mask.is_some() {
        return None;
    }
    let changes_nothing = read.base == write.base && write.mask.is_none() && write.has_same_places(ir, &read);
    let is_whole = |transfer: &Transfer<'_>| {
        transfer.is_unmasked(ir)
            && transfer.is_in_bounds()
            && transfer.map.is_minor_identity()
            && transfer.covers_base(ir)
    };
    let copies_everything = read.base.ty(ir) == write.base.ty(ir) && is_whole(&read) && is_whole(&write);
    (changes_nothing || copies_everything).then_some(read.base)
}

/// `in_bounds = [false]` becomes `[true]`, where a constant index and a static extent prove it. The lanes must be
/// elements of the base, and not scalable.
fn mark_in_bounds(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let transfer =
        Transfer::of(ir, op).filter(|transfer| !transfer.is_in_bounds() && transfer.moves_whole_elements(ir))?;
    let shape = extents(transfer.base.ty(ir));
    let lanes = dims(transfer.vector.ty(ir));
    let old = || transfer.in_bounds.iter().map(|flag| flag.as_bool() == Some(true));
    // A broadcast dimension has no answer of its own.
    let proven: SmallVec<[Option<bool>; 4]> = (transfer.map.results().iter().zip(lanes).zip(old()))
        .map(|((result, lanes), was_marked)| {
            let dim = result.as_dim()? as usize;
            let fits = |start: i64| start >= 0 && shape[dim] != DYNAMIC && lanes.extent <= shape[dim] - start;
            Some(was_marked || !lanes.is_scalable && transfer.indices[dim].constant_int(ir).is_some_and(fits))
        })
        .collect();
    let all_others = !proven.contains(&Some(false));
    let new = || proven.iter().zip(old()).map(|(proven, was_marked)| proven.unwrap_or(was_marked || all_others));
    let flags = new().ne(old()).then(|| bool_list(new()))?;
    ir.set_attribute(op, "in_bounds", flags);
    Some(Folded::InPlace)
}

/// `transfer %x, %mask` becomes `transfer %x`, if every lane of the mask is known to be set.
fn drop_full_mask(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    uniform_mask(ir, *op.operands_named(ir, "mask").first()?)?.then(|| {
        ir.set_operands_named(op, "mask", &[]);
        Folded::InPlace
    })
}
