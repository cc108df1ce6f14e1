//! Patterns on reductions, contractions and `vector.step`.

use std::cmp::Ordering;

use ir_core::{Attr, InsertPoint, Op, OpState, Rewriter, Type, Value};

use crate::arith::build::BinaryOp;
use crate::arith::ops::CmpI;
use crate::arith::{IntPredicate, build};
use crate::shared::constants::uniform_int;
use crate::shared::edits::{replace, replace_acyclic};
use crate::shared::lists::ints;
use crate::vector::attrs::{add_kind, combining_op};
use crate::vector::dims::{Dim, dims, fixed_len, rank};
use crate::vector::ops::{Contract, MultiReduction, Reduction, ShapeCast, Step};
use crate::vector::sources::{extract_at, uniform_bools};
use crate::vector::transfer::masking_op;

/// The op to replace, which is the `vector.mask` around `op` if there is one, and its mask. New ops
/// then go before it.
fn leave_mask(rw: &mut Rewriter<'_>, op: Op) -> (Op, Option<Value>) {
    let Some(outer) = masking_op(rw, op) else { return (op, None) };
    rw.set_insert_point(InsertPoint::Before(*outer));
    (*outer, Some(outer.mask(rw)))
}

/// `vector` in the shape of `like`, which lacks only unit dimensions and may be a scalar.
fn without_units(rw: &mut Rewriter<'_>, origin: Op, vector: Value, like: Type) -> Value {
    let own = vector.ty(rw);
    let ty = like.with_element(own.element_or_self());
    let state = match ty.is_vector() {
        true => ShapeCast::at(origin.location(rw)).operand(vector).result(ty),
        false => extract_at(rw, origin, vector, &vec![0; rank(own)], ty),
    };
    rw.value(state)
}

/// Makes `combined`, but keeps `acc` in the lanes that `mask` leaves out.
fn accumulate(rw: &mut Rewriter<'_>, combined: OpState, mask: Option<Value>, acc: Value) -> Value {
    let location = combined.location;
    let combined = rw.folded_value(combined);
    mask.map_or(combined, |mask| rw.value(build::select(mask, combined, acc, location)))
}

/// The op that combines values of type `ty`. Reductions take integers with a sign, but `arith` does not.
fn arith_op(kind: Attr, ty: Type) -> Option<BinaryOp> {
    let element = ty.element_or_self();
    combining_op(kind, ty).filter(|_| !element.is_integer() || element.is_signless_integer())
}

pub(in crate::vector) fn reduce_one_lane(rw: &mut Rewriter<'_>, op: Reduction) -> Option<()> {
    let (source, acc, ty) = (op.source(rw), op.acc(rw), op.result_type(rw, 0));
    let combine = arith_op(op.kind(rw), ty).filter(|_| fixed_len(source.ty(rw)) == Some(1))?;
    // With no accumulator, a lane that is masked off would have to become the neutral element.
    (acc.is_some() || masking_op(rw, *op).is_none()).then_some(())?;
    let (root, mask) = leave_mask(rw, *op);
    let mask = mask.map(|mask| without_units(rw, *op, mask, ty));
    let mut result = without_units(rw, *op, source, ty);
    if let Some(acc) = acc {
        let flags = ty.is_float().then(|| op.fastmath(rw));
        let combined = build::binary(combine, result, acc, op.location(rw)).with_optional("fastmath", flags);
        result = accumulate(rw, combined, mask, acc);
    }
    replace_acyclic(rw, root, &[result])
}

/// If each reduced dimension has one lane, all that is left to do is to combine with the accumulator.
pub(in crate::vector) fn reduce_unit_dims(rw: &mut Rewriter<'_>, op: MultiReduction) -> Option<()> {
    let (source, acc, ty) = (op.source(rw), op.acc(rw), op.result_type(rw, 0));
    let (source_dims, combine) = (dims(source.ty(rw)), arith_op(op.kind(rw), ty)?);
    ints(op.reduction_dims(rw)).iter().all(|&dim| source_dims[dim as usize] == Dim::UNIT).then_some(())?;
    let (root, mask) = leave_mask(rw, *op);
    let mask = mask.map(|mask| without_units(rw, *op, mask, ty));
    let lanes = without_units(rw, *op, source, ty);
    let combined = build::binary(combine, acc, lanes, op.location(rw));
    let result = accumulate(rw, combined, mask, acc);
    replace_acyclic(rw, root, &[result])
}

/// `contract(a, b, 0) + c` becomes `contract(a, b, c)`.
pub(super) fn add_to_contraction(rw: &mut Rewriter<'_>, sum: Op) -> Option<()> {
    let (contraction, term) = [(0, 1), (1, 0)].into_iter().find_map(|(own, other)| {
        let (contraction, term) = (sum.operand(rw, own).producer::<Contract>(rw)?, sum.operand(rw, other));
        let starts_at_zero = contraction.acc(rw).constant(rw)? == Attr::zero(term.ty(rw))?;
        (starts_at_zero && contraction.kind(rw) == add_kind()).then_some((contraction, term))
    })?;
    let mut state = OpState::like(rw, *contraction);
    state.operands[2] = term;
    replace(rw, sum, state)
}

/// Decides one comparison of `0, 1, ...` with a splat that all lanes answer alike.
pub(in crate::vector) fn step_below_bound(rw: &mut Rewriter<'_>, op: Step) -> Option<()> {
    let steps = op.result(rw);
    let last = fixed_len(steps.ty(rw))? as u64 - 1;
    let (comparison, holds) = steps.users(rw).find_map(|user| {
        let comparison = user.cast::<CmpI>(rw).filter(|comparison| comparison.lhs(rw) == steps)?;
        let bound = uniform_int(comparison.rhs(rw).constant(rw)?)?.to_i64()?;
        let predicate = IntPredicate::of(comparison.predicate(rw));
        let holds = predicate.holds_for(Some(Ordering::Less));
        let last_order = last.cmp(&bound.try_into().ok()?);
        (!predicate.is_signed() && last_order.is_le() && predicate.holds_for(Some(last_order)) == holds)
            .then_some((comparison, holds))
    })?;
    let constant = uniform_bools(comparison.result_type(rw, 0), holds)?;
    replace(rw, comparison, build::constant(constant, comparison.location(rw)))
}
