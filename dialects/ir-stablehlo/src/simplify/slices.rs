//! Slices, concatenations and pads.

use ir_core::{Attr, Ir, Location, OpState, Rewriter, Type, Value, Values};

use super::layout::{repeat_scalar, repeated_scalar};
use crate::shared::dims::{Numbers, number, numbers};
use crate::shared::rewriting::{Rules, forward, is_replaceable, rebuild, source, static_shape};
use crate::stablehlo::ops::{Concatenate, DynamicUpdateSlice, Pad, Slice};

pub(super) fn add(rules: &mut Rules) {
    rules.add(Slice::NAME, "whole-slice", whole_slice);
    rules.add(Slice::NAME, "slice-of-slice", slice_of_slice);
    rules.add(Slice::NAME, "slice-of-concatenate", slice_of_concatenate);
    rules.add(Slice::NAME, "slice-of-repeated-scalar", slice_of_repeated_scalar);
    rules.add(Concatenate::NAME, "flatten-concatenate", flatten_concatenate);
    rules.add(Concatenate::NAME, "concatenate-of-slices", concatenate_of_slices);
    rules.add(Pad::NAME, "pad-by-nothing", pad_by_nothing);
    rules.add(Pad::NAME, "pad-of-nothing", pad_of_nothing);
    rules.add(DynamicUpdateSlice::NAME, "update-all-or-nothing", update_all_or_nothing);
}

/// What a slice takes.
#[derive(Clone, PartialEq)]
pub(super) struct Ranges {
    pub starts: Numbers,
    pub limits: Numbers,
    pub strides: Numbers,
}

impl Ranges {
    fn of(ir: &Ir, slice: Slice) -> Self {
        let [starts, limits, strides] =
            [slice.start_indices(ir), slice.limit_indices(ir), slice.strides(ir)].map(|list| numbers(list).into());
        Self { starts, limits, strides }
    }

    pub fn slice(&self, operand: Value, location: Location) -> OpState {
        Slice::build(operand)
            .start_indices(Attr::i64_array(&self.starts))
            .limit_indices(Attr::i64_array(&self.limits))
            .strides(Attr::i64_array(&self.strides))
            .at(location)
    }
}

/// A `slice` with the static shape of its operand becomes that: no other has so many elements.
fn whole_slice(rw: &mut Rewriter<'_>, slice: Slice) -> Option<()> {
    let operand = slice.operand(rw);
    static_shape(rw, operand)?;
    forward(rw, slice, &[operand])
}

/// `slice(slice(x, [2:10:2]), [1:3])` becomes `slice(x, [4:7:2])`.
fn slice_of_slice(rw: &mut Rewriter<'_>, outer: Slice) -> Option<()> {
    let inner: Slice = source(rw, outer.operand(rw))?;
    static_shape(rw, inner.result(rw))?;
    let sizes = static_shape(rw, outer.result(rw)).filter(|sizes| !sizes.contains(&0))?;
    let first = Ranges::of(rw, inner);
    let mut both = Ranges::of(rw, outer);
    for (dim, &size) in sizes.iter().enumerate() {
        both.starts[dim] = first.starts[dim] + both.starts[dim] * first.strides[dim];
        both.strides[dim] = if size == 1 { 1 } else { both.strides[dim] * first.strides[dim] };
        both.limits[dim] = both.starts[dim] + (size - 1) * both.strides[dim] + 1;
    }
    rebuild(rw, outer, both.slice(inner.operand(rw), outer.location(rw)))
}

/// `slice(concatenate(a, b, c))` becomes `slice(b)` if it takes only from that. If it is the only user, the inputs
/// that it takes nothing from are left out.
fn slice_of_concatenate(rw: &mut Rewriter<'_>, slice: Slice) -> Option<()> {
    let whole: Concatenate = source(rw, slice.operand(rw))?;
    let dim = number(whole.dimension(rw)) as usize;
    let mut shape = Numbers::from_slice(static_shape(rw, whole.result(rw))?);
    let mut ranges = Ranges::of(rw, slice);
    let mut kept = Values::new();
    let mut skipped = 0;
    let mut end: i64 = 0;
    for &input in whole.inputs(rw) {
        if end >= ranges.limits[dim] {
            break;
        }
        let own = static_shape(rw, input)?;
        end = end.checked_add(own[dim])?;
        if end <= ranges.starts[dim] {
            skipped = end;
        } else {
            kept.push(input);
        }
    }
    let operand = match kept[..] {
        [] => return None,
        [only] => only,
        _ if kept.len() < whole.inputs(rw).len() && whole.result(rw).has_one_use(rw) => {
            shape[dim] = end - skipped;
            let ty = Type::tensor(&shape, whole.result(rw).ty(rw).element()?);
            let fewer = Concatenate::build(&kept).dimension(whole.dimension(rw)).result(ty).at(whole.location(rw));
            rw.value(fewer)
        }
        _ => return None,
    };
    ranges.starts[dim] -= skipped;
    ranges.limits[dim] -= skipped;
    rebuild(rw, slice, ranges.slice(operand, slice.location(rw)))
}

/// `slice(broadcast_in_dim(x))` becomes `broadcast_in_dim(x)` if `x` has rank 0: all elements are the same.
fn slice_of_repeated_scalar(rw: &mut Rewriter<'_>, slice: Slice) -> Option<()> {
    repeat_scalar(rw, *slice, repeated_scalar(rw, slice.operand(rw))?)
}

/// `concatenate(a, concatenate(b, empty, c))` becomes `concatenate(a, b, c)`, and `concatenate(a)` becomes `a`. An
/// inner one must have the same dimension, and no other use.
fn flatten_concatenate(rw: &mut Rewriter<'_>, outer: Concatenate) -> Option<()> {
    let dimension = outer.dimension(rw);
    let is_alike = |other: &Concatenate| other.dimension(rw) == dimension;
    let inner_of = |value: Value| {
        source::<Concatenate>(rw, value)
            .filter(|inner| is_alike(inner) && value.has_one_use(rw) && value.ty(rw).has_static_shape())
    };
    // A tree is flattened once, from its root, rather than again at each level.
    let result = outer.result(rw);
    let user = result.users(rw).next().and_then(|user| user.cast::<Concatenate>(rw)).filter(is_alike);
    if inner_of(result).is_some() && user.is_some_and(|user| is_replaceable(rw, *user)) {
        return None;
    }
    let mut waiting: Vec<Value> = outer.inputs(rw).iter().rev().copied().collect();
    let mut inputs = Values::new();
    while let Some(input) = waiting.pop() {
        match inner_of(input).filter(|&inner| inner != outer) {
            Some(inner) => waiting.extend(inner.inputs(rw).iter().rev()),
            None if input.ty(rw).shape()?[number(dimension) as usize] == 0 => {}
            None => inputs.push(input),
        }
    }
    match inputs[..] {
        [] => None,
        [only] if forward(rw, outer, &[only]).is_some() => Some(()),
        _ if inputs[..] == *outer.inputs(rw) => None,
        _ => rebuild(rw, outer, Concatenate::build(&inputs).dimension(dimension).at(outer.location(rw))),
    }
}

/// `concatenate(slice(x, [0:2]), slice(x, [2:5]))` becomes `slice(x, [0:5])`: each starts where the last ends.
fn concatenate_of_slices(rw: &mut Rewriter<'_>, whole: Concatenate) -> Option<()> {
    let dim = number(whole.dimension(rw)) as usize;
    let (&first, others) = whole.inputs(rw).split_first()?;
    let first: Slice = source(rw, first)?;
    let mut all = Some(Ranges::of(rw, first)).filter(|ranges| ranges.strides[dim] == 1)?;
    for &input in others {
        let slice = source::<Slice>(rw, input).filter(|slice| slice.operand(rw) == first.operand(rw))?;
        let mut next = Ranges::of(rw, slice);
        if next.starts[dim] != all.limits[dim] {
            return None;
        }
        next.starts[dim] = all.starts[dim];
        all.limits[dim] = next.limits[dim];
        if next != all {
            return None;
        }
    }
    rebuild(rw, whole, all.slice(first.operand(rw), whole.location(rw)))
}

/// A `pad` by zero everywhere becomes its operand.
fn pad_by_nothing(rw: &mut Rewriter<'_>, pad: Pad) -> Option<()> {
    let amounts = [pad.edge_padding_low(rw), pad.edge_padding_high(rw), pad.interior_padding(rw)];
    if amounts.into_iter().flat_map(numbers).any(|&amount| amount != 0) {
        return None;
    }
    forward(rw, pad, &[pad.operand(rw)])
}

/// A `pad` of a tensor without elements becomes a broadcast of its padding value.
fn pad_of_nothing(rw: &mut Rewriter<'_>, pad: Pad) -> Option<()> {
    if !pad.operand(rw).ty(rw).shape()?.contains(&0) {
        return None;
    }
    repeat_scalar(rw, *pad, pad.padding_value(rw))
}

/// `dynamic_update_slice(x, u)` becomes `x` if `u` has no elements. It becomes `u` if that has the shape of `x`, as
/// the starts are then clamped to zero.
fn update_all_or_nothing(rw: &mut Rewriter<'_>, op: DynamicUpdateSlice) -> Option<()> {
    let operand = op.operand(rw);
    let update = op.update(rw);
    let shape = static_shape(rw, update)?;
    match shape.contains(&0) {
        true => forward(rw, op, &[operand]),
        false if operand.ty(rw).shape() == Some(shape) => forward(rw, op, &[update]),
        false => None,
    }
}
