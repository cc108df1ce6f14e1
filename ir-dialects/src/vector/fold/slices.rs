//! Folding insertions and slices.

use ir_core::{Folded, Folder, Ir, Value};

use super::{absorb_constants, poison_position, reroute};
use crate::shared::mixed::Ints;
use crate::shared::shapes::extents;
use crate::vector::attrs::{number_list, numbers};
use crate::vector::elements::{overwrite, respread, slice};
use crate::vector::ops::{ExtractSlice, Insert, InsertSlice};
use crate::vector::sources::{SEARCH_LIMIT, known_position, position};

pub(in crate::vector) fn insert(folder: &mut Folder<'_>, op: Insert) -> Option<Folded> {
    let (value, dest) = (op.value(folder), op.dest(folder));
    if value.ty(folder) == dest.ty(folder) {
        return Some(value.into());
    }
    let absorbed = absorb_constants(folder, *op, dest);
    if let Some(overwritten) = dest.producer::<Insert>(folder)
        && position(folder, *overwritten) == position(folder, *op)
    {
        return reroute(folder, *op, 1, overwritten.dest(folder)).or(absorbed);
    }
    let constant = || overwrite(folder, dest, folder.constant(1)?, folder.constant(0)?, known_position(folder, *op)?);
    poison_position(folder, *op).or_else(|| constant().map(Folded::from)).or(absorbed)
}

pub(in crate::vector) fn insert_slice(folder: &mut Folder<'_>, op: InsertSlice) -> Option<Folded> {
    let value = op.value(folder);
    (value.ty(folder) == op.result_type(folder, 0)).then(|| value.into())
}

pub(in crate::vector) fn extract_slice(folder: &mut Folder<'_>, op: ExtractSlice) -> Option<Folded> {
    let (source, ty, offsets) = (op.source(folder), op.result_type(folder, 0), numbers(op.offsets(folder)));
    if source.ty(folder) == ty {
        return Some(source.into());
    }
    if let Some((inserted, relative)) = inserted_around(folder, source, &offsets, extents(ty)) {
        folder.set_attribute(*op, "offsets", number_list(&relative[..offsets.len()]));
        return reroute(folder, *op, 0, inserted);
    }
    let constant = folder.constant(0)?;
    let dense = constant.as_dense()?;
    respread(constant, ty).or_else(|| slice(dense, ty, &offsets)).map(Folded::from)
}

/// The inserted vector that holds all of a box, if no later insertion touches the box, and where.
fn inserted_around(ir: &Ir, mut vector: Value, offsets: &[i64], shape: &[i64]) -> Option<(Value, Ints)> {
    for _ in 0..SEARCH_LIMIT {
        let insertion: InsertSlice = vector.producer(ir)?;
        let inserted = extents(insertion.value(ir).ty(ir));
        (inserted.len() == shape.len()).then_some(())?;
        let starts = offsets.iter().chain(std::iter::repeat(&0));
        let relative: Ints =
            numbers(insertion.offsets(ir)).iter().zip(starts).map(|(origin, start)| start - origin).collect();
        let sides =
            || relative.iter().zip(shape).zip(inserted).map(|((&start, &size), &extent)| (start, start + size, extent));
        if sides().all(|(start, end, extent)| start >= 0 && end <= extent) {
            return Some((insertion.value(ir), relative)).filter(|found| found.0 != vector);
        }
        sides().any(|(start, end, extent)| end <= 0 || start >= extent).then_some(())?;
        vector = insertion.dest(ir);
    }
    None
}
