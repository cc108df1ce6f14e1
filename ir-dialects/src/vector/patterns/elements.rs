//! Patterns on the ops that take parts out of vectors and put them in.

use ir_core::{Op, Rewriter, Type, Value, Values};

use super::{as_broadcast, as_shape_cast, forward, replace};
use crate::arith::build;
use crate::shared::mixed::Ints;
use crate::shared::shapes::extents;
use crate::vector::attrs::{number_list, numbers};
use crate::vector::dims::{
    Dim, delinearize, dims, fixed_len, is_broadcastable, linearize, part_type, rank, same_volume, vector_of,
};
use crate::vector::elements::overwrite;
use crate::vector::ops::{Broadcast, Extract, ExtractSlice, FromElements, Insert, InsertSlice, ShapeCast, ToElements};
use crate::vector::sources::{broadcast_source, extract_at, known_position, splat_source};

/// A part that spans all that was broadcast is a smaller broadcast.
pub(in crate::vector) fn extract_from_broadcast(rewriter: &mut Rewriter<'_>, op: Extract) -> Option<()> {
    let (input, ty) = (broadcast_source(rewriter, op.source(rewriter))?, op.result_type(rewriter, 0));
    is_broadcastable(input.ty(rewriter), ty).then_some(())?;
    as_broadcast(rewriter, *op, input)
}

/// A part of a shape cast that has all the elements is another shape cast.
pub(in crate::vector) fn extract_everything(rewriter: &mut Rewriter<'_>, op: Extract) -> Option<()> {
    let (source, ty) =
        (op.source(rewriter).producer::<ShapeCast>(rewriter)?.source(rewriter), op.result_type(rewriter, 0));
    (ty.is_vector() && same_volume(source.ty(rewriter), ty)).then_some(())?;
    as_shape_cast(rewriter, *op, source)
}

pub(in crate::vector) fn extract_from_elements(rewriter: &mut Rewriter<'_>, op: Extract) -> Option<()> {
    let (source, ty) = (op.source(rewriter), op.result_type(rewriter, 0));
    let elements = source.producer::<FromElements>(rewriter).filter(|_| ty.is_vector())?.elements(rewriter);
    let start = linearize(known_position(rewriter, *op)?, extents(source.ty(rewriter)))?;
    let state = FromElements::at(op.location(rewriter)).operands(&elements[start..][..fixed_len(ty)?]).result(ty);
    replace(rewriter, op, state)
}

/// An inserted vector that leaves nothing of the destination only gains leading units.
pub(in crate::vector) fn insert_everything(rewriter: &mut Rewriter<'_>, op: Insert) -> Option<()> {
    let (value, ty) = (op.value(rewriter), op.result_type(rewriter, 0));
    (value.ty(rewriter).is_vector() && same_volume(value.ty(rewriter), ty)).then_some(())?;
    as_broadcast(rewriter, *op, value)
}

pub(in crate::vector) fn insert_into_splat(rewriter: &mut Rewriter<'_>, op: Insert) -> Option<()> {
    let scalar = splat_source(rewriter, op.value(rewriter))?;
    (splat_source(rewriter, op.dest(rewriter))? == scalar).then_some(())?;
    as_broadcast(rewriter, *op, scalar)
}

/// A chain of insertions that sets every element becomes `vector.from_elements`.
pub(in crate::vector) fn inserts_that_fill(rewriter: &mut Rewriter<'_>, last: Insert) -> Option<()> {
    /// More elements are better left in their vectors than listed one by one.
    const MOST_LISTED: usize = 1 << 16;

    let (result, ty, location) = (last.result(rewriter), last.result_type(rewriter, 0), last.location(rewriter));
    let count = fixed_len(ty).filter(|&count| count <= MOST_LISTED)?;
    let is_continued = |user: Op| user.cast::<Insert>(rewriter).is_some_and(|next| next.dest(rewriter) == result);
    if result.users(rewriter).any(is_continued) {
        return None;
    }
    // No link has a second user and none continues `last`, so this cannot run in a cycle.
    let mut parts = Vec::new();
    for link in std::iter::successors(Some(last), |link| link.dest(rewriter).producer(rewriter)) {
        (link == last || link.result(rewriter).has_one_use(rewriter)).then_some(())?;
        let (start, value) = (linearize(known_position(rewriter, *link)?, extents(ty))?, link.value(rewriter));
        parts.push((start..start + fixed_len(value.ty(rewriter))?, value));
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
        if value.ty(rewriter).is_vector() {
            elements[range].copy_from_slice(&split(rewriter, *last, value));
        } else {
            elements[range.start] = value;
        }
    }
    replace(rewriter, last, FromElements::at(location).operands(&elements).result(ty))
}

/// The elements of `vector`, by an op that is made for `origin`.
fn split(rewriter: &mut Rewriter<'_>, origin: Op, vector: Value) -> Values {
    let state = ToElements::at(origin.location(rewriter)).operand(vector);
    rewriter.insert(state).results(rewriter).into()
}

/// A slice of a broadcast becomes a broadcast of a slice.
pub(in crate::vector) fn slice_of_broadcast(rewriter: &mut Rewriter<'_>, op: ExtractSlice) -> Option<()> {
    let mut source = op.source(rewriter).producer::<Broadcast>(rewriter)?.source(rewriter);
    let (from, to) = (source.ty(rewriter), op.result_type(rewriter, 0));
    if !is_broadcastable(from, to) {
        let added = rank(to) - rank(from);
        let (mut offsets, mut part) = (Ints::from_slice(&numbers(op.offsets(rewriter))[added..]), dims(from));
        for ((offset, dim), &size) in offsets.iter_mut().zip(&mut part).zip(&extents(to)[added..]) {
            if *dim == Dim::UNIT { *offset = 0 } else { dim.extent = size }
        }
        let part = vector_of(&part, to.element()?);
        let state = ExtractSlice::at(op.location(rewriter)).operand(source).result(part);
        let state =
            state.with("offsets", number_list(&offsets)).with("sizes", number_list(&extents(part)[..offsets.len()]));
        source = rewriter.value(state.with("strides", number_list(&vec![1; offsets.len()])));
    }
    as_broadcast(rewriter, *op, source)
}

/// A slice of sizes `1, ..., 1, whole, ..., whole` is an extraction and a shape cast.
pub(in crate::vector) fn contiguous_slice(rewriter: &mut Rewriter<'_>, op: ExtractSlice) -> Option<()> {
    let (source, sizes, mut offsets) =
        (op.source(rewriter), numbers(op.sizes(rewriter)), numbers(op.offsets(rewriter)));
    let whole = source.ty(rewriter);
    let mut depth = 1 + sizes.iter().zip(extents(whole)).rposition(|(size, extent)| size != extent)?;
    (!whole.is_scalable() && depth < rank(whole) && sizes[..depth].iter().all(|&size| size == 1)).then_some(())?;
    while depth + 1 < sizes.len() && sizes[depth] == 1 {
        depth += 1;
    }
    offsets.truncate(depth);
    let state = extract_at(rewriter, *op, source, &offsets, part_type(whole, depth)?);
    let part = rewriter.value(state);
    as_shape_cast(rewriter, *op, part)
}

/// Inserting a slice where it was taken from, or a splat into the same splat, changes nothing.
pub(in crate::vector) fn insert_what_is_there(rewriter: &mut Rewriter<'_>, op: InsertSlice) -> Option<()> {
    let (value, dest) = (op.value(rewriter), op.dest(rewriter));
    let is_same_splat =
        splat_source(rewriter, value).is_some_and(|scalar| splat_source(rewriter, dest) == Some(scalar));
    let is_put_back = value
        .producer::<ExtractSlice>(rewriter)
        .is_some_and(|slice| slice.source(rewriter) == dest && slice.offsets(rewriter) == op.offsets(rewriter));
    (is_same_splat || is_put_back).then_some(())?;
    forward(rewriter, *op, dest)
}

pub(in crate::vector) fn insert_constant_slice(rewriter: &mut Rewriter<'_>, op: InsertSlice) -> Option<()> {
    let (dest, part) = (op.dest(rewriter), op.value(rewriter).constant(rewriter)?);
    let constant = overwrite(rewriter, dest, dest.constant(rewriter)?, part, &numbers(op.offsets(rewriter)))?;
    replace(rewriter, op, build::constant(constant, op.location(rewriter)))
}

pub(in crate::vector) fn equal_elements(rewriter: &mut Rewriter<'_>, op: FromElements) -> Option<()> {
    let (&first, rest) = op.elements(rewriter).split_first()?;
    rest.iter().all(|&element| element == first).then_some(())?;
    as_broadcast(rewriter, *op, first)
}

/// Elements that were extracted in order, and make up a whole part of one vector, are that part reshaped.
pub(in crate::vector) fn consecutive_elements(rewriter: &mut Rewriter<'_>, op: FromElements) -> Option<()> {
    let elements = op.elements(rewriter);
    let first: Extract = elements.first()?.producer(rewriter)?;
    let (source, position) = (first.source(rewriter), known_position(rewriter, *first)?);
    let (whole, shape) = (source.ty(rewriter), extents(source.ty(rewriter)));
    let start = linearize(position, shape).filter(|_| position.len() == shape.len())?;
    let is_in_place = |(offset, element): (usize, &Value)| {
        let extraction =
            element.producer::<Extract>(rewriter).filter(|extraction| extraction.source(rewriter) == source);
        extraction.and_then(|extraction| linearize(known_position(rewriter, *extraction)?, shape))
            == Some(start + offset)
    };
    elements.iter().enumerate().all(is_in_place).then_some(())?;
    let holds_all = |part: &Type| fixed_len(*part) == Some(elements.len());
    let part = (0..shape.len()).rev().filter_map(|depth| part_type(whole, depth)).find(holds_all)?;
    start.is_multiple_of(elements.len()).then_some(())?;
    let state = extract_at(rewriter, *op, source, &position[..shape.len() - rank(part)], part);
    let part = rewriter.folded_value(state);
    as_shape_cast(rewriter, *op, part)
}

/// The elements of a broadcast are those of its source, repeated.
pub(in crate::vector) fn elements_of_broadcast(rewriter: &mut Rewriter<'_>, op: ToElements) -> Option<()> {
    let (whole, shape) = (op.source(rewriter), extents(op.source(rewriter).ty(rewriter)));
    let source = whole.producer::<Broadcast>(rewriter)?.source(rewriter);
    let source_shape = source.ty(rewriter).shape().filter(|_| source != whole)?;
    let origin = |number| {
        let position = delinearize(number, shape);
        let inner = position[shape.len() - source_shape.len()..].iter().zip(source_shape);
        linearize(&inner.map(|(entry, extent)| entry % extent).collect::<Ints>(), source_shape)
    };
    let origins: Vec<usize> = (0..op.results(rewriter).len()).map(origin).collect::<Option<_>>()?;
    let elements = split(rewriter, *op, source);
    rewriter.replace(op, &origins.into_iter().map(|origin| elements[origin]).collect::<Values>());
    Some(())
}
