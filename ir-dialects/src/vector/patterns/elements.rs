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

/// A part that spans all that was broadcast is a smaller broadcast.
pub(in crate::vector) fn extract_from_broadcast(rw: &mut Rewriter<'_>, op: Extract) -> Option<()> {
    let (input, ty) = (broadcast_source(rw, op.source(rw))?, op.result_type(rw, 0));
    is_broadcastable(input.ty(rw), ty).then_some(())?;
    as_broadcast(rw, *op, input)
}

/// A part of a shape cast that has all the elements is another shape cast.
pub(in crate::vector) fn extract_everything(rw: &mut Rewriter<'_>, op: Extract) -> Option<()> {
    let (source, ty) = (op.source(rw).producer::<ShapeCast>(rw)?.source(rw), op.result_type(rw, 0));
    (ty.is_vector() && same_volume(source.ty(rw), ty)).then_some(())?;
    as_shape_cast(rw, *op, source)
}

pub(in crate::vector) fn extract_from_elements(rw: &mut Rewriter<'_>, op: Extract) -> Option<()> {
    let (source, ty) = (op.source(rw), op.result_type(rw, 0));
    let elements = source.producer::<FromElements>(rw).filter(|_| ty.is_vector())?.elements(rw);
    let start = element_number(known_position(rw, *op)?, extents(source.ty(rw)))?;
    let state = FromElements::at(op.location(rw)).operands(&elements[start..][..fixed_len(ty)?]).result(ty);
    replace(rw, op, state)
}

/// An inserted vector that leaves nothing of the destination only gains leading units.
pub(in crate::vector) fn insert_everything(rw: &mut Rewriter<'_>, op: Insert) -> Option<()> {
    let (value, ty) = (op.value(rw), op.result_type(rw, 0));
    (value.ty(rw).is_vector() && same_volume(value.ty(rw), ty)).then_some(())?;
    as_broadcast(rw, *op, value)
}

pub(in crate::vector) fn insert_into_splat(rw: &mut Rewriter<'_>, op: Insert) -> Option<()> {
    let scalar = splat_source(rw, op.value(rw))?;
    (splat_source(rw, op.dest(rw))? == scalar).then_some(())?;
    as_broadcast(rw, *op, scalar)
}

/// A chain of insertions that sets every element becomes `vector.from_elements`.
pub(in crate::vector) fn inserts_that_fill(rw: &mut Rewriter<'_>, last: Insert) -> Option<()> {
    /// More elements are better left in their vectors than listed one by one.
    const MOST_LISTED: usize = 1 << 16;

    let (result, ty, location) = (last.result(rw), last.result_type(rw, 0), last.location(rw));
    let count = fixed_len(ty).filter(|&count| count <= MOST_LISTED)?;
    let is_continued = |user: Op| user.cast::<Insert>(rw).is_some_and(|next| next.dest(rw) == result);
    if result.users(rw).any(is_continued) {
        return None;
    }
    // No link has a second user and none continues `last`, so this cannot run in a cycle.
    let mut parts = Vec::new();
    for link in std::iter::successors(Some(last), |link| link.dest(rw).producer(rw)) {
        (link == last || link.result(rw).has_one_use(rw)).then_some(())?;
        let (start, value) = (element_number(known_position(rw, *link)?, extents(ty))?, link.value(rw));
        parts.push((start..start + fixed_len(value.ty(rw))?, value));
    }
    (parts.iter().map(|part| part.0.len()).sum::<usize>() >= count).then_some(())?;

    let (mut is_set, mut missing) = (vec![false; count], count);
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

/// A slice of a broadcast becomes a broadcast of a slice.
pub(in crate::vector) fn slice_of_broadcast(rw: &mut Rewriter<'_>, op: ExtractSlice) -> Option<()> {
    let mut source = op.source(rw).producer::<Broadcast>(rw)?.source(rw);
    let (from, to) = (source.ty(rw), op.result_type(rw, 0));
    if !is_broadcastable(from, to) {
        let added = rank(to) - rank(from);
        let (mut offsets, mut part) = (Ints::from_slice(&numbers(op.offsets(rw))[added..]), dims(from));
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

/// A slice of sizes `1, ..., 1, whole, ..., whole` is an extraction and a shape cast.
pub(in crate::vector) fn contiguous_slice(rw: &mut Rewriter<'_>, op: ExtractSlice) -> Option<()> {
    let (source, sizes, mut offsets) = (op.source(rw), numbers(op.sizes(rw)), numbers(op.offsets(rw)));
    let whole = source.ty(rw);
    let mut depth = 1 + sizes.iter().zip(extents(whole)).rposition(|(size, extent)| size != extent)?;
    (!whole.is_scalable() && depth < rank(whole) && sizes[..depth].iter().all(|&size| size == 1)).then_some(())?;
    while depth + 1 < sizes.len() && sizes[depth] == 1 {
        depth += 1;
    }
    offsets.truncate(depth);
    let state = extract_at(rw, *op, source, &offsets, part_type(whole, depth)?);
    let part = rw.value(state);
    as_shape_cast(rw, *op, part)
}

/// Inserting a slice where it was taken from, or a splat into the same splat, changes nothing.
pub(in crate::vector) fn insert_what_is_there(rw: &mut Rewriter<'_>, op: InsertSlice) -> Option<()> {
    let (value, dest) = (op.value(rw), op.dest(rw));
    let is_same_splat = splat_source(rw, value).is_some_and(|scalar| splat_source(rw, dest) == Some(scalar));
    let is_put_back = value
        .producer::<ExtractSlice>(rw)
        .is_some_and(|slice| slice.source(rw) == dest && slice.offsets(rw) == op.offsets(rw));
    (is_same_splat || is_put_back).then_some(())?;
    replace_acyclic(rw, *op, &[dest])
}

pub(in crate::vector) fn insert_constant_slice(rw: &mut Rewriter<'_>, op: InsertSlice) -> Option<()> {
    let (dest, part) = (op.dest(rw), op.value(rw).constant(rw)?);
    let constant = overwrite(rw, dest, dest.constant(rw)?, part, &numbers(op.offsets(rw)))?;
    replace(rw, op, build::constant(constant, op.location(rw)))
}

pub(in crate::vector) fn equal_elements(rw: &mut Rewriter<'_>, op: FromElements) -> Option<()> {
    let (&first, rest) = op.elements(rw).split_first()?;
    rest.iter().all(|&element| element == first).then_some(())?;
    as_broadcast(rw, *op, first)
}

/// Elements that were extracted in order, and make up a whole part of one vector, are that part reshaped.
pub(in crate::vector) fn consecutive_elements(rw: &mut Rewriter<'_>, op: FromElements) -> Option<()> {
    let elements = op.elements(rw);
    let first: Extract = elements.first()?.producer(rw)?;
    let (source, position) = (first.source(rw), known_position(rw, *first)?);
    let (whole, shape) = (source.ty(rw), extents(source.ty(rw)));
    let start = element_number(position, shape).filter(|_| position.len() == shape.len())?;
    let is_in_place = |(offset, element): (usize, &Value)| {
        let extraction = element.producer::<Extract>(rw).filter(|extraction| extraction.source(rw) == source);
        extraction.and_then(|extraction| element_number(known_position(rw, *extraction)?, shape))
            == Some(start + offset)
    };
    elements.iter().enumerate().all(is_in_place).then_some(())?;
    let holds_all = |part: &Type| fixed_len(*part) == Some(elements.len());
    let part = (0..shape.len()).rev().filter_map(|depth| part_type(whole, depth)).find(holds_all)?;
    start.is_multiple_of(elements.len()).then_some(())?;
    let state = extract_at(rw, *op, source, &position[..shape.len() - rank(part)], part);
    let part = rw.folded_value(state);
    as_shape_cast(rw, *op, part)
}

/// The elements of a broadcast are those of its source, repeated.
pub(in crate::vector) fn elements_of_broadcast(rw: &mut Rewriter<'_>, op: ToElements) -> Option<()> {
    let (whole, shape) = (op.source(rw), extents(op.source(rw).ty(rw)));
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
