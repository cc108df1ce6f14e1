//! Patterns on reductions, contractions and `vector.step`.

use std::cmp::Ordering;

use ir_core::{Attr, InsertPoint, Ir, Op, OpState, Rewriter, Type, Value};

use crate::arith::attrs::{NO_SIGNED_ZEROS, REASSOCIATE};
use crate::arith::build::BinaryOp;
use crate::arith::ops::{AddF, CmpI};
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

/// `reduction <add>, %v, %acc` of one fixed lane becomes `add(extract %v, %acc)`, with the same fast-math flags.
/// One step has no order to change. A mask selects `%acc` instead.
pub(in crate::vector) fn reduce_one_lane(rw: &mut Rewriter<'_>, op: Reduction) -> Option<()> {
    let source = op.source(rw);
    let acc = op.acc(rw);
    let ty = op.result_type(rw, 0);
    let combine = arith_op(op.kind(rw), ty).filter(|_| fixed_len(source.ty(rw)) == Some(1))?;
    // With no accumulator, a lane that is masked off would have to become the neutral element.
    if acc.is_none() && masking_op(rw, *op).is_some() {
        return None;
    }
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

/// `multi_reduction <add>, %v, %acc` over fixed dimensions of one lane becomes `add(%acc, shape_cast %v)`. One step
/// has no order to change. A mask selects `%acc` instead.
pub(in crate::vector) fn reduce_unit_dims(rw: &mut Rewriter<'_>, op: MultiReduction) -> Option<()> {
    let source = op.source(rw);
    let acc = op.acc(rw);
    let ty = op.result_type(rw, 0);
    let source_dims = dims(source.ty(rw));
    let combine = arith_op(op.kind(rw), ty)?;
    if !ints(op.reduction_dims(rw)).iter().all(|&dim| source_dims[dim as usize] == Dim::UNIT) {
        return None;
    }
    let (root, mask) = leave_mask(rw, *op);
    let mask = mask.map(|mask| without_units(rw, *op, mask, ty));
    let lanes = without_units(rw, *op, source, ty);
    let combined = build::binary(combine, acc, lanes, op.location(rw));
    let result = accumulate(rw, combined, mask, acc);
    replace_acyclic(rw, root, &[result])
}

/// `contract(a, b, 0) + c` becomes `contract(a, b, c)`, if the contraction adds.
/// That adds `c` first instead of last, and drops a `+ 0`. Integers allow both, but a float sum needs the flags
/// `reassoc` and `nsz`.
pub(super) fn add_to_contraction(rw: &mut Rewriter<'_>, sum: Op) -> Option<()> {
    const REORDERS: u64 = REASSOCIATE | NO_SIGNED_ZEROS;
    if sum.is::<AddF>(rw) && sum.property(rw, "fastmath")?.as_enum()? & REORDERS != REORDERS {
        return None;
    }
    let (contraction, term) = [(0, 1), (1, 0)].into_iter().find_map(|(own, other)| {
        let contraction = sum.operand(rw, own).producer::<Contract>(rw)?;
        let term = sum.operand(rw, other);
        let starts_at_zero = contraction.acc(rw).constant(rw)? == Attr::zero(term.ty(rw))?;
        (starts_at_zero && contraction.kind(rw) == add_kind()).then_some((contraction, term))
    })?;
    let mut state = OpState::like(rw, *contraction);
    state.operands[2] = term;
    replace(rw, sum, state)
}

/// What `comparison` of `0, 1, ..., last` with a splat gives, if all lanes answer alike.
fn uniform_answer(ir: &Ir, comparison: CmpI, last: u64) -> Option<Attr> {
    let bound = uniform_int(comparison.rhs(ir).constant(ir)?)?.to_i64()?;
    let predicate = IntPredicate::of(comparison.predicate(ir));
    let holds = predicate.holds_for(Some(Ordering::Less));
    let last_order = last.cmp(&bound.try_into().ok()?);
    let is_uniform = !predicate.is_signed() && last_order.is_le() && predicate.holds_for(Some(last_order)) == holds;
    uniform_bools(comparison.result_type(ir, 0), holds).filter(|_| is_uniform)
}

/// `cmpi ult, step, dense<4>` becomes `dense<true>` for up to four lanes, and likewise for the other unsigned
/// predicates. The number of lanes must be fixed.
pub(in crate::vector) fn step_below_bound(rw: &mut Rewriter<'_>, op: Step) -> Option<()> {
    let steps = op.result(rw);
    let last = fixed_len(steps.ty(rw))? as u64 - 1;
    let decide = |user: Op| {
        let comparison = user.cast::<CmpI>(rw).filter(|comparison| comparison.lhs(rw) == steps)?;
        Some((user, uniform_answer(rw, comparison, last)?))
    };
    let decided: Vec<(Op, Attr)> = steps.users(rw).filter_map(decide).collect();
    for &(comparison, answer) in &decided {
        rw.replace_with(comparison, build::constant(answer, comparison.location(rw)));
    }
    (!decided.is_empty()).then_some(())
}
