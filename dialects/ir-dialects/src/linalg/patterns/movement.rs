//! Patterns for ops that only move elements.

use ir_core::{Attr, Ir, Op, Rewriter, Type, Value, Values};

use super::insert_forwarding;
use crate::linalg::body::forwards_input;
use crate::linalg::ops::{Broadcast, Transpose};
use crate::linalg::structured::Structured;
use crate::shared::lists::{Ints, ints};
use crate::shared::permutations::{inverted, permuted, position_mask};
use crate::shared::shapes::shape_of;
use crate::tensor::casts::CASTS;
use crate::tensor::sizes::{empty_tensor, sizes_of};

/// `generic ins(%a) outs(%b) { yield %in }` becomes `%a`; on buffers it goes if `%a` is `%b`.
/// All maps must be one, and that must reach every element. The op then demands that all operands have the same
/// extents.
pub(in crate::linalg) fn pass_through(rw: &mut Rewriter<'_>, op: Structured) -> Option<()> {
    let body = op.body(rw)?;
    let source = |value: &Value| (value.argument_of(rw) == Some(body)).then(|| op.operand(rw, value.index(rw)));
    let sources: Values = body.only_op(rw)?.operands(rw).iter().map(source).collect::<Option<_>>()?;
    let maps = op.maps(rw).filter(|maps| maps.windows(2).all(|pair| pair[0] == pair[1]))?;
    if !op.is_on_tensors(rw) {
        return matches!((op.inputs(rw), op.inits(rw)), ([input], [init]) if input == init).then(|| rw.erase(op));
    }
    // Along a diagonal, say, the other elements stay those of the output.
    if !maps[0].is_permutation() && *sources != *op.inits(rw) {
        return None;
    }
    let types = op.result_types(rw);
    let can_stand_in = |(source, &ty): (&Value, &Type)| {
        let given = source.ty(rw);
        given.is_tensor()
            && given.has_compatible_shape(ty)
            && given.encoding() == ty.encoding()
            && source.op(rw) != Some(*op)
    };
    if !sources.iter().zip(&types).all(can_stand_in) {
        return None;
    }
    let location = op.location(rw);
    let results: Values =
        sources.into_iter().zip(types).map(|(source, ty)| CASTS.to(rw, source, ty, location)).collect();
    rw.replace(op, &results);
    Some(())
}

/// `copy ins(%t) outs(%t)` becomes `%t`, or goes if `%t` is a buffer. Its body must be the usual one.
pub(in crate::linalg) fn self_copy(rw: &mut Rewriter<'_>, copy: Structured) -> Option<()> {
    let source =
        Some(copy.operand(rw, 0)).filter(|&source| source == copy.operand(rw, 1) && forwards_input(rw, *copy))?;
    if source.ty(rw).is_tensor() {
        return CASTS.replace(rw, *copy, source);
    }
    rw.erase(copy);
    Some(())
}

/// Fails if one of two ops has a body of its own.
fn both_forward(ir: &Ir, inner: Op, outer: Op) -> Option<()> {
    (forwards_input(ir, inner) && forwards_input(ir, outer)).then_some(())
}

/// `transpose(transpose %t)` becomes one transpose by both permutations, if both have the usual body.
pub(in crate::linalg) fn merge_transposes(rw: &mut Rewriter<'_>, outer: Transpose) -> Option<()> {
    let inner = outer.input(rw).producer::<Transpose>(rw).filter(|&inner| inner != outer)?;
    both_forward(rw, *inner, *outer)?;
    let both = permuted(ints(inner.permutation(rw)), ints(outer.permutation(rw)));
    let state = Transpose::at(outer.location(rw)).with("permutation", Attr::i64_array(&both));
    let merged = insert_forwarding(rw, state, inner.input(rw), outer.init(rw));
    CASTS.replace(rw, *outer, merged.result(rw, 0))
}

/// `broadcast(broadcast %t)` becomes one broadcast along the dimensions of both, if both have the usual body.
pub(in crate::linalg) fn merge_broadcasts(rw: &mut Rewriter<'_>, outer: Broadcast) -> Option<()> {
    let inner = outer.input(rw).producer::<Broadcast>(rw).filter(|&inner| inner != outer)?;
    both_forward(rw, *inner, *outer)?;
    let added = position_mask(ints(outer.dimensions(rw)), shape_of(rw, outer.init(rw)).len())?;
    let kept: Ints = (0..).zip(added).filter(|entry| !entry.1).map(|entry| entry.0).collect();
    let mut both = permuted(&kept, ints(inner.dimensions(rw)));
    both.extend_from_slice(ints(outer.dimensions(rw)));
    both.sort_unstable();
    let state = Broadcast::at(outer.location(rw)).with("dimensions", Attr::i64_array(&both));
    let merged = insert_forwarding(rw, state, inner.input(rw), outer.init(rw));
    CASTS.replace(rw, *outer, merged.result(rw, 0))
}

/// `transpose(broadcast %t)` becomes `broadcast(transpose %t)`, which moves fewer elements. Both must have the
/// usual body; the final destination stays, and so do the extents.
pub(in crate::linalg) fn transpose_before_broadcast(rw: &mut Rewriter<'_>, transpose: Transpose) -> Option<()> {
    let broadcast: Broadcast = Some(transpose.input(rw)).filter(|input| input.has_one_use(rw))?.producer(rw)?;
    both_forward(rw, *broadcast, *transpose)?;
    let order = ints(transpose.permutation(rw));
    let added = ints(broadcast.dimensions(rw));
    let location = transpose.location(rw);
    let before = |dim: i64| added.iter().filter(|&&other| other < dim).count() as i64;
    let small_order: Ints = order.iter().filter(|dim| !added.contains(dim)).map(|&dim| dim - before(dim)).collect();
    let input = broadcast.input(rw);
    let sizes = permuted(&sizes_of(rw, input, location), &small_order);
    let init = rw.value(empty_tensor(&sizes, input.ty(rw).element_or_self(), location));
    let small =
        insert_forwarding(rw, Transpose::at(location).with("permutation", Attr::i64_array(&small_order)), input, init);
    let state = Broadcast::at(location).with("dimensions", Attr::i64_array(&permuted(&inverted(order), added)));
    let large = insert_forwarding(rw, state, small.result(rw, 0), transpose.init(rw));
    CASTS.replace(rw, *transpose, large.result(rw, 0))
}
