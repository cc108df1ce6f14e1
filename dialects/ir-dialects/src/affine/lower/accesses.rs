//! Turning affine accesses into those of `memref` and `vector`.

use ir_core::{Attr, Op, OpState, Rewriter, Values};

use super::arithmetic::{expand_all, is_defined};
use crate::affine::applied::{Place, dma_parts};
use crate::affine::ops::{DmaStart, MapUser, Prefetch};
use crate::memref::ops as memref;
use crate::shared::edits::replace;
use crate::shared::shapes::shape_of;
use crate::shared::verify::verify_contiguous;

/// `affine.load %m[%i + 1]` becomes `memref.load %m[addi(%i, 1)]`, and so on. The new op inherits hints such as
/// `alignment`. A vector access needs a memref whose last stride is 1.
pub(super) fn lower_access(rw: &mut Rewriter<'_>, op: MapUser) -> Option<()> {
    let name = match op.name(rw).as_str() {
        "affine.load" => memref::Load::NAME,
        "affine.store" => memref::Store::NAME,
        "affine.prefetch" => memref::Prefetch::NAME,
        "affine.vector_load" => rw.context().dialect("vector")?.op("vector.load")?,
        _ => rw.context().dialect("vector")?.op("vector.store")?,
    };
    if name.dialect() == "vector" {
        let memref = op.operand(rw, op.memref_position(rw)).ty(rw);
        let vector = op.moved_value(rw).ty(rw);
        verify_contiguous(memref, vector).ok()?;
    }
    let indices = expand_all(rw, op.location(rw), &op.applied(rw))?;
    let state = OpState::new(name, op.location(rw)).operands(&op.operands(rw)[..=op.memref_position(rw)]);
    let mut state = state.operands(&indices).results(&op.result_types(rw));
    if !op.is::<Prefetch>(rw) {
        state.set("nontemporal", Attr::bool(op.attribute(rw, "nontemporal").and_then(Attr::as_bool) == Some(true)));
    }
    replace(rw, op, state)
}

/// `affine.dma_start` and `dma_wait` become those of `memref`, with computed subscripts. Only with one per dimension.
pub(super) fn lower_dma(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (places, sizes) = dma_parts(rw, op)?;
    let location = op.location(rw);
    let has_each_subscript =
        |(memref, subscripts): &Place| shape_of(rw, *memref).len() == subscripts.map.results().len();
    if !places.iter().all(|place| has_each_subscript(place) && is_defined(&place.1)) {
        return None;
    }
    let mut operands = Values::new();
    let sizes = Values::from(&op.operands(rw)[sizes]);
    let mut tag_start = 0;
    for (memref, subscripts) in places {
        tag_start = operands.len();
        operands.push(memref);
        operands.extend(expand_all(rw, location, &subscripts)?);
    }
    // `memref.dma_start` has the element count before the tag.
    let (name, count_position) = match op.is::<DmaStart>(rw) {
        true => (memref::DmaStart::NAME, tag_start),
        false => (memref::DmaWait::NAME, operands.len()),
    };
    operands.insert(count_position, sizes[0]);
    replace(rw, op, OpState::new(name, location).operands(&operands).operands(&sizes[1..]))
}
