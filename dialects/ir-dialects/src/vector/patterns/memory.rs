//! Patterns on loads, stores and transfers.

use ir_core::{Attr, Ir, Op, OpState, Rewriter, Value, Values};

use crate::shared::edits::replace;
use crate::shared::lists::{Ints, bool_list};
use crate::shared::permutations::{inverted, permuted};
use crate::shared::slice::Slice;
use crate::shared::strides::has_unit_last_stride;
use crate::shared::verify::verify_contiguous;
use crate::tensor;
use crate::vector::dims::{Dim, dims, rank, vector_of};
use crate::vector::masks::uniform_mask;
use crate::vector::ops::{
    Broadcast, Gather, Load, MaskedLoad, MaskedStore, Step, Store, TransferRead, TransferWrite, Transpose,
};
use crate::vector::sources::SEARCH_LIMIT;
use crate::vector::transfer::{Transfer, masking_op};

/// The parts of an op that starts with a base and its indices, and ends in a mask and a vector.
struct MaskedAccess {
    base: Value,
    indices: Values,
    mask: Value,
    /// What is stored, or what a load passes through.
    lanes: Value,
    is_load: bool,
}

impl MaskedAccess {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let &[base, .., mask, lanes] = op.operands(ir) else { return None };
        let is_load = op.results(ir).first().is_some_and(|result| result.ty(ir).is_vector());
        Some(Self { base, indices: op.operands_named(ir, "indices").into(), mask, lanes, is_load })
    }
}

/// A masked load or gather becomes its pass-through value, and a store or scatter goes, if every lane is known to
/// be clear. It touches no memory then.
pub(in crate::vector) fn no_lane_picked(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let access = MaskedAccess::of(rw, op)?;
    if uniform_mask(rw, access.mask)? {
        return None;
    }
    let unchanged = if access.is_load { access.lanes } else { access.base };
    match op.results(rw) {
        [] => rw.erase(op),
        &[result] if result != unchanged && result.ty(rw) == unchanged.ty(rw) => rw.replace(op, &[unchanged]),
        _ => return None,
    }
    Some(())
}

/// `maskedload` and `expandload` become `load`, and the stores `store`, if every lane is known to be set and the
/// buffer is one that those take.
/// Consecutive elements are the rows of a box only for a vector of rank 1.
pub(in crate::vector) fn every_lane_picked(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let MaskedAccess { base, indices, mask, lanes, is_load } = MaskedAccess::of(rw, op)?;
    let ty = lanes.ty(rw);
    let location = op.location(rw);
    let is_box = rank(ty) == 1 || op.is::<MaskedLoad>(rw) || op.is::<MaskedStore>(rw);
    if !uniform_mask(rw, mask)? || !is_box || verify_contiguous(base.ty(rw), ty).is_err() {
        return None;
    }
    let state = if is_load { Load::at(location).result(ty) } else { Store::at(location).operand(lanes) };
    replace(rw, op, state.operand(base).operands(&indices).with("nontemporal", Attr::bool(false)))
}

/// `gather` at the offsets `0, 1, 2, ...` becomes `maskedload`, and `scatter` becomes `maskedstore`. The base must
/// be a buffer whose last stride is 1, and no `vector.mask` may be around it.
pub(in crate::vector) fn consecutive_offsets(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let MaskedAccess { base, indices, mask, lanes, .. } = MaskedAccess::of(rw, op)?;
    let offsets = op.operands_named(rw, "offsets")[0];
    let ty = offsets.ty(rw);
    let counts_up = offsets.constant(rw).and_then(Attr::as_dense).is_some_and(|dense| {
        dense.stored_len() as u64 == dense.len()
            && dense.numbers().zip(0..).all(|(offset, lane)| offset.to_i64() == Some(lane))
    });
    let is_contiguous = rank(ty) == 1 && !ty.is_scalable() && (counts_up || offsets.producer::<Step>(rw).is_some());
    if !is_contiguous || !has_unit_last_stride(base.ty(rw)) || masking_op(rw, op).is_some() {
        return None;
    }
    let name = if op.is::<Gather>(rw) { MaskedLoad::NAME } else { MaskedStore::NAME };
    if name != MaskedLoad::NAME && !op.results(rw).is_empty() {
        return None;
    }
    let state = OpState::new(name, op.location(rw)).operand(base).operands(&indices).operands(&[mask, lanes]);
    replace(rw, op, state.results(&op.result_types(rw)))
}

/// `transfer_read (transfer_write %v, %t[%i])[%i]` with another map becomes `transpose(broadcast %v)`. Both must
/// touch the same box of a tensor, in bounds and with no mask.
pub(in crate::vector) fn read_what_was_written(rw: &mut Rewriter<'_>, op: TransferRead) -> Option<()> {
    let read = Transfer::of(rw, *op)?;
    let write = Transfer::write_behind(rw, read.base)?;
    let written = write.vector;
    let ty = read.vector.ty(rw);
    let location = op.location(rw);
    let is_plain = |transfer: &Transfer<'_>| {
        transfer.is_unmasked(rw)
            && transfer.is_in_bounds()
            && transfer.map.results().len() == rank(transfer.vector.ty(rw))
    };
    let is_same_box = read.indices == write.indices && read.footprint(rw) == write.footprint(rw);
    if !is_plain(&read) || !is_plain(&write) || !is_same_box || written.ty(rw).element() != ty.element() {
        return None;
    }

    // The broadcast puts the dimensions that were not written first.
    let written_rank = rank(written.ty(rw));
    let origins: Vec<Option<usize>> =
        read.map.results().iter().map(|result| write.lane_dim(result.as_dim()? as usize)).collect();
    if origins.is_empty() || origins.iter().flatten().count() != written_rank {
        return None;
    }
    let added = origins.len() - written_rank;
    let mut fresh = 0..;
    let permutation: Ints = origins
        .iter()
        .map(|origin| origin.map_or_else(|| fresh.next(), |dim| Some((added + dim) as i64)))
        .collect::<Option<_>>()?;
    let spread: Vec<Dim> = permuted(&dims(ty), &inverted(&permutation)).into_vec();
    let spread = rw.value(Broadcast::at(location).operand(written).result(vector_of(&spread, ty.element()?)));
    replace(
        rw,
        op,
        Transpose::at(location).operand(spread).result(ty).with("permutation", Attr::i64_array(&permutation)),
    )
}

/// `transfer_write %b, (transfer_write %a, %t[%i])[%i]` becomes `transfer_write %b, %t[%i]`, for the same map, type
/// and mask. Writes between the two must be known to lie elsewhere.
pub(in crate::vector) fn overwritten_write(rw: &mut Rewriter<'_>, op: TransferWrite) -> Option<()> {
    let last = Transfer::of(rw, *op).filter(|_| masking_op(rw, *op).is_none())?;
    let mut later = last;
    for _ in 0..SEARCH_LIMIT {
        let earlier = Transfer::write_behind(rw, later.base).filter(|earlier| earlier.op != last.op)?;
        if earlier.has_same_places(rw, &last) && earlier.mask == last.mask && earlier.base != later.base {
            let user = later.op;
            let base = earlier.base;
            rw.set_operand(user, 1, base);
            return Some(());
        }
        // What is written in between must be seen by nothing else, as it is about to change.
        if !earlier.is_disjoint_from(rw, &last) || !later.base.has_one_use(rw) {
            return None;
        }
        later = earlier;
    }
    None
}

/// `insert_slice (extract_slice (transfer_write %v, %tmp)) into %t` becomes `insert_slice (transfer_write %v,
/// (extract_slice %t)) into %t`, which saves `%tmp` once tensors become buffers.
/// `%v` must cover `%tmp`, the slice must be its corner, and nothing else may use them. The new write is not marked
/// in bounds, so it leaves out what the slice did.
pub(super) fn write_into_destination(rw: &mut Rewriter<'_>, insertion: tensor::ops::InsertSlice) -> Option<()> {
    let corner = insertion.source(rw);
    let extraction: tensor::ops::ExtractSlice = corner.producer(rw)?;
    let filled = extraction.source(rw);
    let write = Transfer::write_behind(rw, filled)?;
    let taken = Slice::of(rw, *extraction);
    let target = Slice::of(rw, *insertion);
    let ty = corner.ty(rw);
    let same_sizes = taken.sizes.len() == target.sizes.len()
        && taken.sizes.iter().zip(&target.sizes).all(|(taken, &target)| taken.equals(rw, target));
    let is_corner = taken.has_zero_offsets(rw) && taken.has_unit_strides(rw) && rank(ty) == write.indices.len();
    let is_private = corner.has_one_use(rw) && filled.has_one_use(rw);
    let fills = write.mask.is_none() && write.covers_base(rw);
    if !same_sizes || !is_corner || !is_private || !fills || !target.has_unit_strides(rw) {
        return None;
    }

    let mut rewrite = OpState::like(rw, write.op).with("in_bounds", bool_list(write.in_bounds.iter().map(|_| false)));
    let slice = tensor::ops::ExtractSlice::at(extraction.location(rw)).operand(insertion.dest(rw)).result(ty);
    rewrite.operands[1] = rw.value(target.add_to(slice));
    rewrite.result_types[0] = ty;
    let written = rw.value(rewrite);
    rw.set_operand(insertion, 0, written);
    Some(())
}
