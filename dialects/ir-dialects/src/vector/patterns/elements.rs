//! Patterns on the ops that take parts out of vectors and put them in.

use ir_core::{Op, Rewriter, Type, Value, Values};

use super::{as_broadcast, as_shape_cast};
use crate::arith::build;
use crate::shared::edits::{replace, replace_acyclic};
use crate::shared::lists::{Ints, number_list, numbers};
use crate::shared::shapes::{element_number, element_position, extents};
use crate::vector::constants::overwrite;
use crate::vector::dims::{Dim, dims, fixed_len, is_broadcastable, part_type, rank, same_volume, vector_of};
use crate::vector::ops::{Broadcast, Extract, ExtractSlice, FromElements, Insert, InsertSlice, ShapeCast, ToElements};
use crate::vector::sources::{broadcast_source, extract_at, known_position, splat_source};

/// `extract (broadcast %v)[p]` becomes a smaller `broadcast %v`, if the part spans all of `%v`, so that `p` does
/// not matter.
pub(in crate::vector) fn extract_from_broadcast(rw: &mut Rewriter<'_>, op: Extract) -> Option<()> {
    let input = broadcast_source(rw, op.source(rw))?;
    let ty = op.result_type(rw, 0);
    if !is_broadcastable(input.ty(rw), ty) {
        return None;
    }
    as_broadcast(rw, *op, input)
}

/// `extract (shape_cast %v)[0]` becomes `shape_cast %v`, if the part has all the elements, whatever `vscale` is.
pub(in crate::vector) fn extract_everything(rw: &mut Rewriter<'_>, op: Extract) -> Option<()> {
    let source = op.source(rw).producer::<ShapeCast>(rw)?.source(rw);
    let ty = op.result_type(rw, 0);
    if !ty.is_vector() || !same_volume(source.ty(rw), ty) {
        return None;
    }
    as_shape_cast(rw, *op, source)
}

/// `extract (from_elements %a, %b, %c, %d)[1]` becomes `from_elements %c, %d`. The position must be known.
pub(in crate::vector) fn extract_from_elements(rw: &mut Rewriter<'_>, op: Extract) -> Option<()> {
    let source = op.source(rw);
    let ty = op.result_type(rw, 0);
    let elements = source.producer::<FromElements>(rw).filter(|_| ty.is_vector())?.elements(rw);
    let start = element_number(known_position(rw, *op)?, extents(source.ty(rw)))?;
    let state = FromElements::at(op.location(rw)).operands(&elements[start..][..fixed_len(ty)?]).result(ty);
    replace(rw, op, state)
}

/// `insert %v, %w[0]` becomes `broadcast %v`, if it leaves nothing of `%w`, so that `%v` only gains leading units.
pub(in crate::vector) fn insert_everything(rw: &mut Rewriter<'_>, op: Insert) -> Option<()> {
    let value = op.value(rw);
    let ty = op.result_type(rw, 0);
    if !value.ty(rw).is_vector() || !same_volume(value.ty(rw), ty) {
        return None;
    }
    as_broadcast(rw, *op, value)
}

/// `insert (broadcast %x), (broadcast %x)[p]` becomes `broadcast %x`, for one scalar `%x`.
pub(in crate::vector) fn insert_into_splat(rw: &mut Rewriter<'_>, op: Insert) -> Option<()> {
    let scalar = splat_source(rw, op.value(rw))?;
    if splat_source(rw, op.dest(rw))? != scalar {
        return None;
    }
    as_broadcast(rw, *op, scalar)
}

/// `insert %b, (insert %a, %w[0])[1]` becomes `from_elements %a, %b`, if known positions set every element. A later
/// insertion wins over an earlier one.
pub(in crate::vector) fn inserts_that_fill(rw: &mut Rewriter<'_>, last: Insert) -> Option<()> {
    /// More elements are better left in their vectors than listed one by one.
    const MOST_LISTED: usize = 1 << 16;

    let result = last.result(rw);
    let ty = last.result_type(rw, 0);
    let location = last.location(rw);
    let count = fixed_len(ty).filter(|&count| count <= MOST_LISTED)?;
    let is_continued = |user: Op| user.cast::<Insert>(rw).is_some_and(|next| next.dest(rw) == result);
    if result.users(rw).any(is_continued) {
        return None;
    }
    // No link has a second user and none continues `last`, so this cannot run in a cycle.
    let mut parts = Vec::new();
    for link in std::iter::successors(Some(last), |link| link.dest(rw).producer(rw)) {
        if link != last && !link.result(rw).has_one_use(rw) {
            return None;
        }
        let start = element_number(known_position(rw, *link)?, extents(ty))?;
        let value = link.value(rw);
        parts.push((start..start + fixed_len(value.ty(rw))?, value));
    }
    if parts.iter().map(|part| part.0.len()).sum::<usize>() < count {
        return None;
    }

    let mut is_set = vec![false; count];
    let mut missing = count;
    let needed = parts.iter().position(|(range, _)| {
        missing -= is_set[range.clone()].iter().filter(|&&is_set| !is_set).count();
        is_set[range.clone()].fill(true);
        missing == 0
    })?;
    let mut elements = vec![result; count];
    for (range, value) in parts.drain(..=needed).rev() {
        if value.ty(rw).is_vector() {
            elements[range].copy_from_slice(&split(rw, *last, value));
        } else {
            elements[range.start] = value;
        }
    }
    replace(rw, last, FromElements::at(location).operands(&elements).result(ty))
}

/// The elements of `vector`, by an op that is made for `origin`.
fn split(rw: &mut Rewriter<'_>, origin: Op, vector: Value) -> Values {
    let state = ToElements::at(origin.location(rw)).operand(vector);
    rw.insert(state).results(rw).into()
}

/// `extract_strided_slice(broadcast %v)` becomes `broadcast(extract_strided_slice %v)`. Only dimensions that `%v`
/// really has are cut; along the others all lanes are equal.
pub(in crate::vector) fn slice_of_broadcast(rw: &mut Rewriter<'_>, op: ExtractSlice) -> Option<()> {
    let mut source = op.source(rw).producer::<Broadcast>(rw)?.source(rw);
    let from = source.ty(rw);
    let to = op.result_type(rw, 0);
    if !is_broadcastable(from, to) {
        let added = rank(to) - rank(from);
        let mut offsets = Ints::from_slice(&numbers(op.offsets(rw))[added..]);
        let mut part = dims(from);
        for ((offset, dim), &size) in offsets.iter_mut().zip(&mut part).zip(&extents(to)[added..]) {
            if *dim == Dim::UNIT { *offset = 0 } else { dim.extent = size }
        }
        let part = vector_of(&part, to.element()?);
        let state = ExtractSlice::at(op.location(rw)).operand(source).result(part);
        let state =
            state.with("offsets", number_list(&offsets)).with("sizes", number_list(&extents(part)[..offsets.len()]));
        source = rw.value(state.with("strides", number_list(&vec![1; offsets.len()])));
    }
    as_broadcast(rw, *op, source)
}

/// `extract_strided_slice %v` of sizes `1, ..., 1, whole, ..., whole` becomes `shape_cast(extract %v[offsets])`,
/// for a fixed `%v`.
pub(in crate::vector) fn contiguous_slice(rw: &mut Rewriter<'_>, op: ExtractSlice) -> Option<()> {
    let source = op.source(rw);
    let sizes = numbers(op.sizes(rw));
    let mut offsets = numbers(op.offsets(rw));
    let whole = source.ty(rw);
    let mut depth = 1 + sizes.iter().zip(extents(whole)).rposition(|(size, extent)| size != extent)?;
    if whole.is_scalable() || depth >= rank(whole) || !sizes[..depth].iter().all(|&size| size == 1) {
        return None;
    }
    while depth + 1 < sizes.len() && sizes[depth] == 1 {
        depth += 1;
    }
    offsets.truncate(depth);
    let state = extract_at(rw, *op, source, &offsets, part_type(whole, depth)?);
    let part = rw.value(state);
    as_shape_cast(rw, *op, part)
}

/// `insert_strided_slice (extract_strided_slice %w), %w` at the same offsets becomes `%w`, and so does a broadcast
/// scalar in a broadcast of that scalar.
pub(in crate::vector) fn insert_what_is_there(rw: &mut Rewriter<'_>, op: InsertSlice) -> Option<()> {
    let value = op.value(rw);
    let dest = op.dest(rw);
    let is_same_splat = splat_source(rw, value).is_some_and(|scalar| splat_source(rw, dest) == Some(scalar));
    let is_put_back = value
        .producer::<ExtractSlice>(rw)
        .is_some_and(|slice| slice.source(rw) == dest && slice.offsets(rw) == op.offsets(rw));
    if !is_same_splat && !is_put_back {
        return None;
    }
    replace_acyclic(rw, *op, &[dest])
}

/// `insert_strided_slice` of one dense constant into another becomes a constant, if that is fixed and small.
pub(in crate::vector) fn insert_constant_slice(rw: &mut Rewriter<'_>, op: InsertSlice) -> Option<()> {
    let dest = op.dest(rw);
    let part = op.value(rw).constant(rw)?;
    let constant = overwrite(rw, dest, dest.constant(rw)?, part, &numbers(op.offsets(rw)))?;
    replace(rw, op, build::constant(constant, op.location(rw)))
}

/// `from_elements %x, %x` becomes `broadcast %x`, if all are that one value.
pub(in crate::vector) fn equal_elements(rw: &mut Rewriter<'_>, op: FromElements) -> Option<()> {
    let (&first, rest) = op.elements(rw).split_first()?;
    if !rest.iter().all(|&element| element == first) {
        return None;
    }
    as_broadcast(rw, *op, first)
}

/// `from_elements (extract %v[1, 0]), (extract %v[1, 1])` becomes `shape_cast(extract %v[1])`. The elements must
/// make up a whole part of one vector, in order.
pub(in crate::vector) fn consecutive_elements(rw: &mut Rewriter<'_>, op: FromElements) -> Option<()> {
    let elements = op.elements(rw);
    let first: Extract = elements.first()?.producer(rw)?;
    let source = first.source(rw);
    let position = known_position(rw, *first)?;
    let whole = source.ty(rw);
    let shape = extents(source.ty(rw));
    let start = element_number(position, shape).filter(|_| position.len() == shape.len())?;
    let is_in_place = |(offset, element): (usize, &Value)| {
        let extraction = element.producer::<Extract>(rw).filter(|extraction| extraction.source(rw) == source);
        extraction.and_then(|extraction| element_number(known_position(rw, *extraction)?, shape))
            == Some(start + offset)
    };
    if !elements.iter().enumerate().all(is_in_place) {
        return None;
    }
    let holds_all = |part: &Type| fixed_len(*part) == Some(elements.len());
    let part = (0..shape.len()).rev().filter_map(|depth| part_type(whole, depth)).find(holds_all)?;
    if !start.is_multiple_of(elements.len()) {
        return None;
    }
    let state = extract_at(rw, *op, source, &position[..shape.len() - rank(part)], part);
    let part = rw.folded_value(state);
    as_shape_cast(rw, *op, part)
}

/// `to_elements(broadcast %v)` becomes the results of `to_elements %v`, each wherever the broadcast repeats it.
pub(in crate::vector) fn elements_of_broadcast(rw: &mut Rewriter<'_>, op: ToElements) -> Option<()> {
    let whole = op.source(rw);
    let shape = extents(op.source(rw).ty(rw));
    let source = whole.producer::<Broadcast>(rw)?.source(rw);
    let source_shape = source.ty(rw).shape().filter(|_| source != whole)?;
    let origin = |number| {
        let position = element_position(number, shape);
        let inner = position[shape.len() - source_shape.len()..].iter().zip(source_shape);
        element_number(&inner.map(|(entry, extent)| entry % extent).collect::<Ints>(), source_shape)
    };
    let origins: Vec<usize> = (0..op.results(rw).len()).map(origin).collect::<Option<_>>()?;
    let elements = split(rw, *op, source);
    rw.replace(op, &origins.into_iter().map(|origin| elements[origin]).collect::<Values>());
    Some(())
}
