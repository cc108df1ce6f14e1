//! Checks of the ops that make vectors, take them apart and rearrange them.

use ir_core::{Attr, DYNAMIC, Diagnostic, Ir, Type, Types, Value, Verdict, bail, counted, ensure};

use super::{expect_type, row_bits};
use crate::shared::lists::{ints, numbers};
use crate::shared::mixed::verify_mixed;
use crate::shared::permutations::{is_permutation, permuted};
use crate::shared::shapes::extents;
use crate::shared::verify::{end_types, spell, verify_same_element};
use crate::vector::dims::{
    Dim, POISON_INDEX, dims, is_broadcastable, part_type, rank, same_volume, vector_of, with_last_extent,
};
use crate::vector::ops::{
    BitCast, Broadcast, Extract, ExtractSlice, Insert, InsertSlice, ShapeCast, Shuffle, Transpose,
};

/// Each element of `vector.to_elements` is a result, so a few bytes of text could ask for any amount of memory.
const MOST_LISTED_ELEMENTS: i64 = 1 << 20;

/// Checks a position in `vector`, and gives the type of what it selects.
fn position(vector: Type, entries: Attr, values: &[Value], part: Type) -> Result<Type, Diagnostic> {
    let entries = ints(entries);
    verify_mixed("position", entries.len(), entries, values)?;
    verify_same_element(vector, part)?;
    ensure!(!part.is_vector() || rank(part) > 0, "needs a scalar in place of `{part}`");
    let Some(selected) = part_type(vector, entries.len()) else {
        bail!("has {}, but `{vector}` has rank {}", counted(entries.len(), "position"), rank(vector));
    };
    for (&entry, &extent) in entries.iter().zip(extents(vector)) {
        let is_valid = (0..extent).contains(&entry) || entry == DYNAMIC || entry == POISON_INDEX;
        ensure!(
            is_valid,
            "has the position {entry} in a dimension of {extent}; only -1, for poison, may be out of range"
        );
    }
    Ok(selected)
}

pub(in crate::vector) fn extract(ir: &Ir, op: Extract) -> Verdict {
    let found = op.result_type(ir, 0);
    let wanted = position(op.source(ir).ty(ir), op.static_position(ir), op.dynamic_position(ir), found)?;
    // A scalar and a vector of one lane may stand for each other.
    let is_lane_of =
        |vector: Type, scalar| vector.is_vector() && extents(vector) == [1] && vector.element() == Some(scalar);
    if is_lane_of(found, wanted) || is_lane_of(wanted, found) { Ok(()) } else { expect_type("a result", found, wanted) }
}

pub(in crate::vector) fn insert(ir: &Ir, op: Insert) -> Verdict {
    let found = op.value(ir).ty(ir);
    let wanted = position(op.dest(ir).ty(ir), op.static_position(ir), op.dynamic_position(ir), found)?;
    expect_type("a value", found, wanted)
}

fn unit_strides(strides: Attr, count: usize) -> Verdict {
    let strides = numbers(strides);
    ensure!(strides.len() == count, "needs {}, but has {}", counted(count, "stride"), strides.len());
    ensure!(strides.iter().all(|&stride| stride == 1), "allows only strides of 1, not {}", spell(&strides));
    Ok(())
}

fn box_side(number: usize, offset: i64, part: Dim, whole: Dim) -> Verdict {
    let size = part.extent;
    let extent = whole.extent;
    ensure!(
        offset >= 0 && size >= 1 && size <= extent - offset,
        "has a slice of {size} at offset {offset}, which does not lie in dimension {number} of extent {extent}"
    );
    ensure!(
        part.is_scalable == whole.is_scalable,
        "needs dimension {number} to be scalable in both vectors or in neither"
    );
    ensure!(!whole.is_scalable || size == extent, "must take all of the scalable dimension {number}");
    Ok(())
}

pub(in crate::vector) fn extract_slice(ir: &Ir, op: ExtractSlice) -> Verdict {
    let source = op.source(ir).ty(ir);
    let offsets = numbers(op.offsets(ir));
    let sizes = numbers(op.sizes(ir));
    ensure!(
        offsets.len() == sizes.len(),
        "has {} but {}",
        counted(offsets.len(), "offset"),
        counted(sizes.len(), "size")
    );
    ensure!(offsets.len() <= rank(source), "has more offsets than `{source}` has dimensions");
    unit_strides(op.strides(ir), offsets.len())?;
    let mut part = dims(source);
    for (number, dim) in part.iter_mut().enumerate().take(sizes.len()) {
        let whole = *dim;
        dim.extent = sizes[number];
        box_side(number, offsets[number], *dim, whole)?;
    }
    expect_type("a result", op.result_type(ir, 0), vector_of(&part, source.element_or_self()))
}

pub(in crate::vector) fn insert_slice(ir: &Ir, op: InsertSlice) -> Verdict {
    let part = dims(op.value(ir).ty(ir));
    let whole = dims(op.dest(ir).ty(ir));
    let offsets = numbers(op.offsets(ir));
    ensure!(offsets.len() == whole.len(), "needs {}, but has {}", counted(whole.len(), "offset"), offsets.len());
    unit_strides(op.strides(ir), part.len())?;
    let Some(leading) = whole.len().checked_sub(part.len()) else {
        bail!("cannot insert a vector into one of lower rank")
    };
    for (number, (&offset, &dim)) in offsets.iter().zip(&whole).enumerate() {
        match number.checked_sub(leading) {
            Some(own) => box_side(number, offset, part[own], dim)?,
            None => box_side(number, offset, Dim::UNIT, Dim::fixed(dim.extent))?,
        }
    }
    Ok(())
}

pub(in crate::vector) fn aligned_run(position: Attr, run: Type) -> Verdict {
    let position = position.as_i64().unwrap_or(0);
    let length = extents(run)[0];
    ensure!(
        (position as u64).is_multiple_of(length as u64),
        "needs a position that is a multiple of {length}, not {position}"
    );
    Ok(())
}

pub(in crate::vector) fn element_types(vector: Type) -> Option<Types> {
    let count = vector.element_count().filter(|&count| count <= MOST_LISTED_ELEMENTS)?;
    Some(Types::from_elem(vector.element()?, count as usize))
}

pub(in crate::vector) fn broadcast(ir: &Ir, op: Broadcast) -> Verdict {
    let (from, to) = end_types(ir, *op);
    verify_same_element(from, to)?;
    ensure!(
        is_broadcastable(from, to),
        "cannot make `{to}` from `{from}`: it can only add leading dimensions and stretch those of 1"
    );
    Ok(())
}

pub(in crate::vector) fn shape_cast(ir: &Ir, op: ShapeCast) -> Verdict {
    let (from, to) = end_types(ir, *op);
    verify_same_element(from, to)?;
    ensure!(
        from == to || same_volume(from, to),
        "needs equally many elements and scalable dimensions in `{from}` and `{to}`"
    );
    Ok(())
}

pub(in crate::vector) fn bitcast(ir: &Ir, op: BitCast) -> Verdict {
    let (from, to) = end_types(ir, *op);
    let leading = |ty| extents(ty).split_last().map(|(_, leading)| leading);
    ensure!(leading(from) == leading(to), "can change only the last dimension, not `{from}` to `{to}`");
    let bits = row_bits(from).zip(row_bits(to));
    ensure!(
        bits.is_none_or(|(from, to)| from == to),
        "needs equally many bits in the last dimension of `{from}` and `{to}`"
    );
    Ok(())
}

pub(in crate::vector) fn transpose(ir: &Ir, op: Transpose) -> Verdict {
    let (from, to) = end_types(ir, *op);
    let permutation = ints(op.permutation(ir));
    ensure!(
        permutation.len() == rank(from) && is_permutation(permutation),
        "needs a permutation of the dimensions of `{from}`, not {}",
        spell(permutation)
    );
    verify_same_element(from, to)?;
    let wanted = permuted(extents(from), permutation);
    ensure!(extents(to) == &wanted[..], "needs a result of shape {}, not `{to}`", spell(&wanted));
    Ok(())
}

pub(in crate::vector) fn shuffled_type(first: Option<Type>, mask: Option<Attr>) -> Result<Type, Diagnostic> {
    let Some(first) = first.filter(|first| first.is_vector()) else { bail!("needs vectors to pick from") };
    let length = mask.map_or(0, |mask| ints(mask).len());
    ensure!(length > 0, "needs at least one entry in its mask");
    let shape: Vec<Dim> = std::iter::once(Dim::fixed(length as i64)).chain(dims(first).into_iter().skip(1)).collect();
    Ok(vector_of(&shape, first.element_or_self()))
}

pub(in crate::vector) fn shuffle(ir: &Ir, op: Shuffle) -> Verdict {
    let first = op.v1(ir).ty(ir);
    let second = op.v2(ir).ty(ir);
    ensure!(
        extents(first).get(1..) == extents(second).get(1..),
        "needs vectors that differ only in their first extent, not `{first}` and `{second}`"
    );
    expect_type("a result", op.result_type(ir, 0), shuffled_type(Some(first), Some(op.mask(ir)))?)?;
    let rows = |ty| extents(ty).first().copied().unwrap_or(1);
    let count = rows(first).saturating_add(rows(second));
    for &entry in ints(op.mask(ir)) {
        ensure!((POISON_INDEX..count).contains(&entry), "picks row {entry}, but its operands have {count}");
    }
    Ok(())
}

pub(in crate::vector) fn interleaved_type(half: Type) -> Option<Type> {
    match half.rank()? {
        0 => Some(Type::vector(&[2], half.element()?)),
        _ => with_last_extent(half, |extent| extent.checked_mul(2)),
    }
}

pub(in crate::vector) fn deinterleaved_type(whole: Type) -> Option<Type> {
    with_last_extent(whole, |extent| (extent % 2 == 0).then_some(extent / 2))
}
