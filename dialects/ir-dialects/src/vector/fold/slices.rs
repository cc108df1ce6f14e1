//! Folding insertions and slices.

use ir_core::{Folded, Folder, Ir, Value};

use super::{absorb_constants, poison_position};
use crate::shared::edits::reroute;
use crate::shared::lists::{Ints, number_list, numbers};
use crate::shared::shapes::extents;
use crate::vector::constants::{overwrite, respread, slice};
use crate::vector::ops::{ExtractSlice, Insert, InsertSlice};
use crate::vector::sources::{SEARCH_LIMIT, known_position, position};

/// `insert %v, %w[]` becomes `%v`, and constants at a known position become one constant.
/// `insert %a, (insert %b, %w[p])[p]` becomes `insert %a, %w[p]`, if `p` is the very same numbers and values.
pub(in crate::vector) fn insert(ir: &mut Folder<'_>, op: Insert) -> Option<Folded> {
    let value = op.value(ir);
    let dest = op.dest(ir);
    if value.ty(ir) == dest.ty(ir) {
        return Some(value.into());
    }
    let absorbed = absorb_constants(ir, *op, dest);
    if let Some(overwritten) = dest.producer::<Insert>(ir)
        && position(ir, *overwritten) == position(ir, *op)
    {
        return reroute(ir, *op, 1, overwritten.dest(ir)).or(absorbed);
    }
    let constant = || overwrite(ir, dest, ir.constant(1)?, ir.constant(0)?, known_position(ir, *op)?);
    poison_position(ir, *op).or_else(|| constant().map(Folded::from)).or(absorbed)
}

/// `insert_strided_slice %v, %w` of one type becomes `%v`, which covers all of `%w`.
pub(in crate::vector) fn insert_slice(ir: &mut Folder<'_>, op: InsertSlice) -> Option<Folded> {
    let value = op.value(ir);
    (value.ty(ir) == op.result_type(ir, 0)).then(|| value.into())
}

/// `extract_strided_slice %v` of all of `%v` becomes `%v`, and a slice of a constant becomes a constant.
/// A slice of `insert_strided_slice %v` becomes one of `%v`, if it lies in `%v` and no later insertion touches it.
pub(in crate::vector) fn extract_slice(ir: &mut Folder<'_>, op: ExtractSlice) -> Option<Folded> {
    let source = op.source(ir);
    let ty = op.result_type(ir, 0);
    let offsets = numbers(op.offsets(ir));
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    if let Some((inserted, relative)) = inserted_around(ir, source, &offsets, extents(ty)) {
        ir.set_attribute(*op, "offsets", number_list(&relative[..offsets.len()]));
        return reroute(ir, *op, 0, inserted);
    }
    let constant = ir.constant(0)?;
    let dense = constant.as_dense()?;
    respread(constant, ty).or_else(|| slice(dense, ty, &offsets)).map(Folded::from)
}

/// The inserted vector that holds all of a box, if no later insertion touches the box, and where.
fn inserted_around(ir: &Ir, mut vector: Value, offsets: &[i64], shape: &[i64]) -> Option<(Value, Ints)> {
    for _ in 0..SEARCH_LIMIT {
        let insertion: InsertSlice = vector.producer(ir)?;
        let inserted = extents(insertion.value(ir).ty(ir));
        if inserted.len() != shape.len() {
            return None;
        }
        let starts = offsets.iter().chain(std::iter::repeat(&0));
        let relative: Ints =
            numbers(insertion.offsets(ir)).iter().zip(starts).map(|(origin, start)| start - origin).collect();
        let sides =
            || relative.iter().zip(shape).zip(inserted).map(|((&start, &size), &extent)| (start, start + size, extent));
        if sides().all(|(start, end, extent)| start >= 0 && end <= extent) {
            return Some((insertion.value(ir), relative)).filter(|found| found.0 != vector);
        }
        if !sides().any(|(start, end, extent)| end <= 0 || start >= extent) {
            return None;
        }
        vector = insertion.dest(ir);
    }
    None
}
