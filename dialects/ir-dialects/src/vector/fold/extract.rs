//! Folding `vector.extract`, mostly by finding an earlier vector that holds the same part.

use ir_core::{Attr, Folded, Folder, Ir, Value};

use super::{absorb_constants, poison_position, set_position};
use crate::shared::edits::chain_start;
use crate::shared::lists::{Ints, ints, numbers};
use crate::shared::mixed::{Mixed, MixedList};
use crate::shared::permutations::{inverted, permuted};
use crate::shared::shapes::{element_number, element_position, extents};
use crate::vector::constants::{respread, slice};
use crate::vector::dims::{Dim, dims, part_type, rank};
use crate::vector::ops::{Extract, ExtractSlice, FromElements, Insert, InsertSlice, ShapeCast, Shuffle, Transpose};
use crate::vector::sources::{SEARCH_LIMIT, broadcast_source, known_position, position, stored_position};

/// Another vector, or a scalar, and the position in it of the same part.
type Origin = (Value, MixedList);

fn at(source: Value, position: &[i64]) -> Option<Origin> {
    Some((source, position.iter().map(|&entry| Mixed::Static(entry)).collect()))
}

/// `extract %v[]` becomes `%v`, a part of a constant becomes a constant, and a position of -1 gives poison.
/// Constants in the position become numbers if they are in range.
/// Otherwise `extract (op %w)[p]` becomes `extract %w[q]`, for the ops below. Each only moves lanes, and but for a
/// broadcast, `p` must be known.
pub(in crate::vector) fn extract(ir: &mut Folder<'_>, op: Extract) -> Option<Folded> {
    let source = op.source(ir);
    let ty = op.result_type(ir, 0);
    let constant = ir.constant(0);
    if stored_position(ir, *op).is_empty() && source.ty(ir) == ty {
        return Some(source.into());
    }
    if let Some(poison) = poison_position(ir, *op) {
        return Some(poison);
    }
    if let Some(uniform) = constant.and_then(|constant| respread(constant, ty)) {
        return Some(uniform.into());
    }
    let absorbed = absorb_constants(ir, *op, source);
    if let Some(dense) = constant.and_then(Attr::as_dense) {
        return known_position(ir, *op).and_then(|position| slice(dense, ty, position)).map(Folded::from).or(absorbed);
    }
    match find_origin(ir, op).filter(|origin| origin.0 != source) {
        Some((whole, position)) if position.is_empty() && whole.ty(ir) == ty => Some(whole.into()),
        Some((earlier, position)) if earlier.ty(ir).is_vector() => {
            ir.set_operand(*op, 0, earlier);
            set_position(ir, *op, &position);
            Some(Folded::InPlace)
        }
        _ => absorbed,
    }
}

fn find_origin(ir: &Ir, op: Extract) -> Option<Origin> {
    let source = op.source(ir);
    let depth = stored_position(ir, *op).len();
    let part = dims(part_type(source.ty(ir), depth)?);
    if let Some(origin) = through_broadcast(ir, op, &part) {
        return Some(origin);
    }
    let position = known_position(ir, *op)?;
    let producer = source.op(ir)?;
    if let Some(inner) = producer.cast::<Extract>(ir) {
        let outer = known_position(ir, *inner)?;
        if part_type(inner.source(ir).ty(ir), outer.len())? != source.ty(ir) {
            return None;
        }
        at(inner.source(ir), &[outer, position].concat())
    } else if producer.is::<Shuffle>(ir) {
        through_shuffles(ir, source, position)
    } else if let Some(cast) = producer.cast(ir) {
        through_shape_cast(ir, cast, position, &part)
    } else if let Some(slice) = producer.cast(ir) {
        through_slice(ir, slice, position, &part)
    } else if producer.is::<InsertSlice>(ir) {
        through_inserted_slices(ir, source, position, &part)
    } else if producer.is::<FromElements>(ir) && part.is_empty() {
        at(producer.operand(ir, element_number(position, extents(source.ty(ir)))?), &[])
    } else {
        through_inserts_and_transposes(ir, source, position)
    }
}

/// `extract (broadcast %w)[p]` is in `%w` at the last entries of `p`, with 0 where that was stretched. The part
/// must not itself be stretched.
fn through_broadcast(ir: &Ir, op: Extract, part: &[Dim]) -> Option<Origin> {
    let input = broadcast_source(ir, op.source(ir))?;
    let input_dims = dims(input.ty(ir));
    let indexed = input_dims.strip_suffix(part)?;
    let position = position(ir, *op);
    let entries = indexed.iter().zip(&position[position.len() - indexed.len()..]);
    Some((input, entries.map(|(&dim, &entry)| if dim == Dim::UNIT { Mixed::Static(0) } else { entry }).collect()))
}

/// `extract (shuffle %a, %b [mask])[i]` is lane `mask[i]` of `%a` and `%b` together, for vectors of rank 1.
fn through_shuffles(ir: &Ir, vector: Value, position: &[i64]) -> Option<Origin> {
    let &[lane] = position else { return None };
    let earlier = |&(vector, lane): &(Value, i64)| {
        let shuffle: Shuffle = vector.producer(ir)?;
        let &[first_len] = extents(shuffle.v1(ir).ty(ir)) else { return None };
        match *ints(shuffle.mask(ir)).get(usize::try_from(lane).ok()?)? {
            picked if picked < first_len => Some((shuffle.v1(ir), picked)),
            picked => Some((shuffle.v2(ir), picked - first_len)),
        }
    };
    let (first, lane) = chain_start((vector, lane), earlier)?;
    at(first, &[lane])
}

/// `extract (shape_cast %w)[p]` has the same row-major number in `%w`, which must end in the dimensions of the part
/// and have no scalable one before them.
fn through_shape_cast(ir: &Ir, cast: ShapeCast, position: &[i64], part: &[Dim]) -> Option<Origin> {
    let from = cast.source(ir).ty(ir);
    let to = cast.result_type(ir, 0);
    let from_dims = dims(from);
    let indexed = from_dims.strip_suffix(part)?;
    if indexed.iter().any(|dim| dim.is_scalable) {
        return None;
    }
    let number = element_number(position, &extents(to)[..position.len()])?;
    at(cast.source(ir), &element_position(number, &extents(from)[..indexed.len()]))
}

/// `extract (extract_strided_slice %w)[p]` is in `%w` at `p` plus the offsets, if the part itself is not cut.
/// Strides are always 1.
fn through_slice(ir: &Ir, slice: ExtractSlice, position: &[i64], part: &[Dim]) -> Option<Origin> {
    if !dims(slice.source(ir).ty(ir)).ends_with(part) {
        return None;
    }
    let offsets = numbers(slice.offsets(ir)).into_iter().chain(std::iter::repeat(0));
    at(slice.source(ir), &position.iter().zip(offsets).map(|(entry, offset)| entry + offset).collect::<Ints>())
}

/// `extract (insert_strided_slice %w, ...)[p]` is in `%w` at `p` minus the offsets, if `%w` holds all of the part.
/// Insertions that `p` misses are passed.
fn through_inserted_slices(ir: &Ir, mut vector: Value, position: &[i64], part: &[Dim]) -> Option<Origin> {
    for _ in 0..SEARCH_LIMIT {
        let insertion: InsertSlice = vector.producer(ir)?;
        let value = insertion.value(ir);
        let offsets = numbers(insertion.offsets(ir));
        let shape = extents(value.ty(ir));
        let leading = offsets.len() - shape.len();
        if part.len() > shape.len() {
            return None;
        }
        let relative: Ints = position.iter().zip(&offsets).map(|(entry, offset)| entry - offset).collect();
        let sizes = std::iter::repeat_n(&1, leading).chain(shape);
        if relative.iter().zip(sizes).all(|(entry, &size)| (0..size).contains(entry)) {
            return dims(value.ty(ir)).ends_with(part).then(|| at(value, &relative[leading..]))?;
        }
        vector = insertion.dest(ir);
    }
    None
}

/// `extract (insert %w, ...[p])[p, q]` is in `%w` at `q`. Insertions are passed if a known entry differs, and
/// transposes if they cancel out on the part.
fn through_inserts_and_transposes(ir: &Ir, mut vector: Value, position: &[i64]) -> Option<Origin> {
    // Dimensions of the part are marked -1, -2, ..., to see where transposes take them.
    let marks: Ints = (1..=rank(vector.ty(ir)) - position.len()).map(|number| -(number as i64)).collect();
    let mut traced: Ints = position.iter().chain(&marks).copied().collect();
    for _ in 0..SEARCH_LIMIT {
        if let Some(transpose) = vector.producer::<Transpose>(ir) {
            traced = permuted(&traced, &inverted(ints(transpose.permutation(ir))));
            vector = transpose.source(ir);
            continue;
        }
        let Some(insertion) = vector.producer::<Insert>(ir) else {
            return at(vector, traced.strip_suffix(&marks[..])?);
        };
        let inserted = stored_position(ir, *insertion);
        if let Some(inner) = known_position(ir, *insertion).and_then(|known| traced.strip_prefix(known)) {
            return at(insertion.value(ir), inner.strip_suffix(&marks[..])?);
        }
        if !traced.iter().zip(inserted).any(|(&traced, &inserted)| traced.min(inserted) >= 0 && traced != inserted) {
            return None;
        }
        vector = insertion.dest(ir);
    }
    None
}
