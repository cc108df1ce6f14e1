//! Patterns on reductions, contractions and `vector.step`.

use std::cmp::Ordering;

use ir_core::{Attr, InsertPoint, Op, OpState, Rewriter, Type, Value};

use super::{forward, replace};
use crate::arith::build::{self, BinaryOp};
use crate::arith::{CmpI, IntPredicate};
use crate::shared::constants::uniform_int;
use crate::shared::mixed::ints;
use crate::vector::attrs::{add_kind, combining_op};
use crate::vector::dims::{Dim, dims, fixed_len, rank};
use crate::vector::ops::{Contract, MultiReduction, Reduction, ShapeCast, Step};
use crate::vector::sources::{extract_at, uniform_bools};
use crate::vector::transfer::masking_op;

/// The op to replace, which is the `vector.mask` around `op` if there is one, and its mask. New ops
/// then go before it.
fn leave_mask(rewriter: &mut Rewriter<'_>, op: Op) -> (Op, Option<Value>) {
    let Some(outer) = masking_op(rewriter, op) else { return (op, None) };
    rewriter.set_insert_point(InsertPoint::Before(*outer));
    (*outer, Some(outer.mask(rewriter)))
}

/// `vector` in the shape of `like`, which lacks only unit dimensions and may be a scalar.
fn without_units(rewriter: &mut Rewriter<'_>, origin: Op, vector: Value, like: Type) -> Value {
    let own = vector.ty(rewriter);
    let ty = like.with_element(own.element_or_self());
    let state = match ty.is_vector() {
        true => ShapeCast::at(origin.location(rewriter)).operand(vector).result(ty),
        false => extract_at(rewriter, origin, vector, &vec![0; rank(own)], ty),
    };
    rewriter.value(state)
}

/// Makes `combined`, but keeps `acc` in the lanes that `mask` leaves out.
fn accumulate(rewriter: &mut Rewriter<'_>, combined: OpState, mask: Option<Value>, acc: Value) -> Value {
    let location = combined.location;
    let combined = rewriter.folded_value(combined);
    mask.map_or(combined, |mask| rewriter.value(build::select(mask, combined, acc, location)))
}

/// The op that combines values of type `ty`. Reductions take integers with a sign, but `arith` does not.
fn arith_op(kind: Attr, ty: Type) -> Option<BinaryOp> {
    let element = ty.element_or_self();
    combining_op(kind, ty).filter(|_| !element.is_integer() || element.is_signless_integer())
}

pub(in crate::vector) fn reduce_one_lane(rewriter: &mut Rewriter<'_>, op: Reduction) -> Option<()> {
    let (source, acc, ty) = (op.source(rewriter), op.acc(rewriter), op.result_type(rewriter, 0));
    let combine = arith_op(op.kind(rewriter), ty).filter(|_| fixed_len(source.ty(rewriter)) == Some(1))?;
    // With no accumulator, a lane that is masked off would have to become the neutral element.
    (acc.is_some() || masking_op(rewriter, *op).is_none()).then_some(())?;
    let (root, mask) = leave_mask(rewriter, *op);
    let mask = mask.map(|mask| without_units(rewriter, *op, mask, ty));
    let mut result = without_units(rewriter, *op, source, ty);
    if let Some(acc) = acc {
        let flags = ty.is_float().then(|| op.fastmath(rewriter));
        let combined = build::binary(combine, result, acc, op.location(rewriter)).with_optional("fastmath", flags);
        result = accumulate(rewriter, combined, mask, acc);
    }
    forward(rewriter, root, result)
}

/// If each reduced dimension has one lane, all that is left to do is to combine with the accumulator.
pub(in crate::vector) fn reduce_unit_dims(rewriter: &mut Rewriter<'_>, op: MultiReduction) -> Option<()> {
    let (source, acc, ty) = (op.source(rewriter), op.acc(rewriter), op.result_type(rewriter, 0));
    let (source_dims, combine) = (dims(source.ty(rewriter)), arith_op(op.kind(rewriter), ty)?);
    ints(op.reduction_dims(rewriter)).iter().all(|&dim| source_dims[dim as usize] == Dim::UNIT).then_some(())?;
    let (root, mask) = leave_mask(rewriter, *op);
    let mask = mask.map(|mask| without_units(rewriter, *op, mask, ty));
    let lanes = without_units(rewriter, *op, source, ty);
    let combined = build::binary(combine, acc, lanes, op.location(rewriter));
    let result = accumulate(rewriter, combined, mask, acc);
    forward(rewriter, root, result)
}

/// `contract(a, b, 0) + c` becomes `contract(a, b, c)`.
pub(super) fn add_to_contraction(rewriter: &mut Rewriter<'_>, sum: Op) -> Option<()> {
    let (contraction, term) = [(0, 1), (1, 0)].into_iter().find_map(|(own, other)| {
        let (contraction, term) =
            (sum.operand(rewriter, own).producer::<Contract>(rewriter)?, sum.operand(rewriter, other));
        let starts_at_zero = contraction.acc(rewriter).constant(rewriter)? == Attr::zero(term.ty(rewriter))?;
        (starts_at_zero && contraction.kind(rewriter) == add_kind()).then_some((contraction, term))
    })?;
    let mut state = OpState::like(rewriter, *contraction);
    state.operands[2] = term;
    replace(rewriter, sum, state)
}

/// Decides one comparison of `0, 1, ...` with a splat that all lanes answer alike.
pub(in crate::vector) fn step_below_bound(rewriter: &mut Rewriter<'_>, op: Step) -> Option<()> {
    let steps = op.result(rewriter);
    let last = fixed_len(steps.ty(rewriter))? as u64 - 1;
    let (comparison, holds) = steps.users(rewriter).find_map(|user| {
        let comparison = user.cast::<CmpI>(rewriter).filter(|comparison| comparison.lhs(rewriter) == steps)?;
        let bound = uniform_int(comparison.rhs(rewriter).constant(rewriter)?)?.to_i64()?;
        let predicate = IntPredicate::of(comparison.predicate(rewriter));
        let holds = predicate.holds_for(Some(Ordering::Less));
        let last_order = last.cmp(&bound.try_into().ok()?);
        (!predicate.is_signed() && last_order.is_le() && predicate.holds_for(Some(last_order)) == holds)
            .then_some((comparison, holds))
    })?;
    let constant = uniform_bools(comparison.result_type(rewriter, 0), holds)?;
    replace(rewriter, comparison, build::constant(constant, comparison.location(rewriter)))
}
