//! Broadcasts, transposes, reshapes and reversals, which move or repeat elements but compute nothing.
//!
//! The first two, and a reshape that only adds or drops dimensions of size 1, are all *spreads*: each dimension of
//! the operand goes to one of the result. A spread of a spread is one spread, which is then written in its
//! simplest form. Shapes must be static, as a dynamic extent may or may not be 1.

use ir_core::{Attr, Ir, Op, OpState, Rewriter, Value};
use smallvec::SmallVec;

use crate::shared::dims::{Numbers, larger_dims, number, numbers};
use crate::shared::rewriting::{Rules, forward, rebuild, replace_by_constant, replace_by_splat, source, static_shape};
use crate::stablehlo::ops::{self, Broadcast, BroadcastInDim, Constant, Iota, Reshape, Reverse, Transpose};

pub(super) fn add(rules: &mut Rules) {
    for name in ops::TABLES.iter().copied().flatten().copied().filter(|&name| name != Constant::NAME) {
        rules.add(name, "without-elements", without_elements);
    }
    rules.add(Reshape::NAME, "reshape-of-reshape", reshape_of_reshape);
    rules.add(Reshape::NAME, "reshape-of-repeated-scalar", reshape_of_repeated_scalar);
    rules.add(Transpose::NAME, "transpose-of-transpose", transpose_of_transpose);
    for name in [Broadcast::NAME, BroadcastInDim::NAME, Transpose::NAME, Reshape::NAME] {
        rules.add(name, "spread-of-spread", spread_of_spread);
        rules.add(name, "simplest-spread", simplest_spread);
    }
    rules.add(Reverse::NAME, "simplest-reverse", simplest_reverse);
    rules.add(Iota::NAME, "iota-of-one", iota_of_one);
}

/// An op without effects whose one result has no elements becomes a constant.
fn without_elements(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let &[result] = op.results(rw) else { return None };
    if !result.ty(rw).is_tensor() || !static_shape(rw, result)?.contains(&0) || !op.has_no_effects(rw) {
        return None;
    }
    replace_by_constant(rw, op, Attr::dense_from_bytes(result.ty(rw), &[])?)
}

/// Where each dimension goes. One of size 1 needs no place.
type Targets = SmallVec<[Option<usize>; 6]>;

struct Spread {
    operand: Value,
    targets: Targets,
}

impl Spread {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let (&[operand], &[result]) = (op.operands(ir), op.results(ir)) else { return None };
        let before = static_shape(ir, operand)?;
        let after = static_shape(ir, result)?;
        let keeps_larger_dims = || before.iter().filter(|&&size| size != 1).eq(after.iter().filter(|&&size| size != 1));
        let mut targets = Targets::from_elem(None, before.len());
        if let Some(broadcast) = op.cast::<BroadcastInDim>(ir) {
            targets = numbers(broadcast.broadcast_dimensions(ir)).iter().map(|&dim| Some(dim as usize)).collect();
        } else if op.is::<Broadcast>(ir) {
            targets = (after.len() - before.len()..after.len()).map(Some).collect();
        } else if let Some(transpose) = op.cast::<Transpose>(ir) {
            for (target, &dim) in numbers(transpose.permutation(ir)).iter().enumerate() {
                targets[dim as usize] = Some(target);
            }
        } else if op.is::<Reshape>(ir) && keeps_larger_dims() {
            for (dim, target) in larger_dims(before).zip(larger_dims(after)) {
                targets[dim] = Some(target);
            }
        } else {
            return None;
        }
        for (target, _) in targets.iter_mut().zip(before).filter(|&(_, &size)| size == 1) {
            *target = None;
        }
        Some(Self { operand, targets })
    }

    /// The one op that does it in the place of `op`, if there is any.
    fn simplest(&self, ir: &Ir, op: Op) -> Option<OpState> {
        let after = op.result_type(ir, 0).shape()?;
        let location = op.location(ir);
        let placed = || self.targets.iter().flatten();
        let repeats = larger_dims(after).count() > placed().count();
        if !repeats && placed().is_sorted() {
            return Some(Reshape::build(self.operand).at(location));
        }
        let dims = self.dims_in(after)?;
        if repeats || after.len() != dims.len() {
            return Some(BroadcastInDim::build(self.operand).broadcast_dimensions(Attr::i64_array(&dims)).at(location));
        }
        let mut permutation = dims.clone();
        for (dim, &target) in dims.iter().enumerate() {
            permutation[target as usize] = dim as i64;
        }
        Some(Transpose::build(self.operand).permutation(Attr::i64_array(&permutation)).at(location))
    }

    /// A place in the shape `after` for every dimension. Those of size 1 take the places that are left, in order.
    fn dims_in(&self, after: &[i64]) -> Option<Numbers> {
        let mut is_taken = SmallVec::<[bool; 8]>::from_elem(false, after.len());
        for &target in self.targets.iter().flatten() {
            is_taken[target] = true;
        }
        let mut free = (0..after.len()).filter(|&dim| !is_taken[dim]);
        self.targets.iter().map(|target| Some(target.or_else(|| free.next())? as i64)).collect()
    }
}

/// `transpose(broadcast_in_dim(x))` becomes `broadcast_in_dim(x)`, and so for any two spreads.
fn spread_of_spread(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let outer = Spread::of(rw, op)?;
    let inner = Spread::of(rw, source(rw, outer.operand)?)?;
    let targets = inner.targets.iter().map(|&between| outer.targets[between?]).collect();
    let new = Spread { operand: inner.operand, targets }.simplest(rw, op)?;
    rebuild(rw, op, new)
}

/// A spread that repeats nothing becomes a `transpose`, one that keeps the order too a `reshape`, and one that also
/// keeps the shape its operand.
fn simplest_spread(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let spread = Spread::of(rw, op)?;
    let new = spread.simplest(rw, op)?;
    if new.name == Reshape::NAME && forward(rw, op, &[spread.operand]).is_some() {
        return Some(());
    }
    if new.name == op.name(rw) {
        return None;
    }
    rebuild(rw, op, new)
}

/// `reshape(reshape(x))` becomes `reshape(x)`: the elements keep their order throughout.
fn reshape_of_reshape(rw: &mut Rewriter<'_>, outer: Reshape) -> Option<()> {
    let original = source::<Reshape>(rw, outer.operand(rw))?.operand(rw);
    static_shape(rw, outer.operand(rw))?;
    rebuild(rw, outer, Reshape::build(original).at(outer.location(rw)))
}

/// The operand of the broadcast that defines `value`, if it has rank 0.
pub(super) fn repeated_scalar(ir: &Ir, value: Value) -> Option<Value> {
    Some(source::<BroadcastInDim>(ir, value)?.operand(ir)).filter(|scalar| scalar.ty(ir).rank() == Some(0))
}

/// Replaces `op` by a broadcast of `scalar`, if its shape is static.
pub(super) fn repeat_scalar(rw: &mut Rewriter<'_>, op: Op, scalar: Value) -> Option<()> {
    static_shape(rw, op.result(rw, 0))?;
    rebuild(rw, op, BroadcastInDim::build(scalar).broadcast_dimensions(Attr::i64_array(&[])).at(op.location(rw)))
}

/// `reshape(broadcast_in_dim(x))` becomes `broadcast_in_dim(x)` if `x` has rank 0: all elements are the same.
fn reshape_of_repeated_scalar(rw: &mut Rewriter<'_>, reshape: Reshape) -> Option<()> {
    repeat_scalar(rw, *reshape, repeated_scalar(rw, reshape.operand(rw))?)
}

/// `transpose(transpose(x, p), q)` becomes `transpose(x, p[q])`, and one that moves nothing its operand. This holds
/// for dynamic shapes too.
fn transpose_of_transpose(rw: &mut Rewriter<'_>, outer: Transpose) -> Option<()> {
    let second = numbers(outer.permutation(rw));
    let operand = outer.operand(rw);
    if second.is_sorted() {
        return forward(rw, outer, &[operand]);
    }
    let inner: Transpose = source(rw, operand)?;
    let first = numbers(inner.permutation(rw));
    let both: Numbers = second.iter().map(|&dim| first[dim as usize]).collect();
    let shape = inner.operand(rw).ty(rw).shape()?;
    if !both.iter().map(|&dim| &shape[dim as usize]).eq(outer.result(rw).ty(rw).shape()?) {
        return None;
    }
    rebuild(rw, outer, Transpose::build(inner.operand(rw)).permutation(Attr::i64_array(&both)).at(outer.location(rw)))
}

/// `reverse(reverse(x, a), b)` becomes a `reverse` of the dimensions that only one has. Those of size 1 are left
/// out, and a `reverse` of none becomes its operand.
fn simplest_reverse(rw: &mut Rewriter<'_>, outer: Reverse) -> Option<()> {
    let mut operand = outer.operand(rw);
    let shape = operand.ty(rw).shape()?;
    let mut lists = vec![numbers(outer.dimensions(rw))];
    if let Some(inner) = source::<Reverse>(rw, operand).filter(|inner| inner.operand(rw).ty(rw) == operand.ty(rw)) {
        lists.push(numbers(inner.dimensions(rw)));
        operand = inner.operand(rw);
    }
    let mut is_turned = vec![false; shape.len()];
    for &dim in lists.iter().copied().flatten() {
        is_turned[dim as usize] ^= true;
    }
    let dims: Numbers = larger_dims(shape).filter(|&dim| is_turned[dim]).map(|dim| dim as i64).collect();
    if dims.is_empty() {
        return forward(rw, outer, &[operand]);
    }
    if lists.len() == 1 && dims.len() == lists[0].len() {
        return None;
    }
    rebuild(rw, outer, Reverse::build(operand).dimensions(Attr::i64_array(&dims)).at(outer.location(rw)))
}

/// An `iota` along a dimension of size 1 becomes zeros.
fn iota_of_one(rw: &mut Rewriter<'_>, iota: Iota) -> Option<()> {
    let ty = iota.output(rw).ty(rw);
    let element = ty.element().filter(|element| element.float_format().is_none_or(|format| format.has_zero()))?;
    if ty.shape()?[number(iota.iota_dimension(rw)) as usize] != 1 {
        return None;
    }
    replace_by_splat(rw, iota, Attr::zero(element)?)
}
