//! Making masks, and applying those of `vector.mask`.

use ir_core::{Attr, Op, OpState, Type, Value, Values};
use ir_dialects::arith::build::{BinaryOp, CastOp};
use ir_dialects::shapes::Mixed;
use ir_dialects::vector::ops::{ConstantMask, CreateMask, Gather, Mask, MultiReduction, Step};

use super::rows::{leading_shape, positions, row_type, shape_of};
use super::transfer::Transfer;
use super::{contract, reduce};
use crate::emit::{Condition, Emitter, one};

fn uniform(e: &mut Emitter<'_, '_>, row: Type, is_set: bool) -> Option<Value> {
    Some(e.constant(Attr::bool(is_set).spread_over(row)?))
}

/// A row whose lanes below `bound` are set.
fn prefix(e: &mut Emitter<'_, '_>, row: Type, bound: Mixed) -> Option<Value> {
    let length = shape_of(row)[0];
    if row.is_scalable() {
        let indices = row.with_element(Type::INDEX);
        let lanes = e.emit(Step::build().result(indices).at(e.location));
        let bound = e.index_value(bound);
        let bounds = e.broadcast(bound, indices);
        let formula = e.formula();
        return Some(formula.term(lanes).lt(formula.term(bounds)).value);
    }
    if let Some(bound) = bound.constant(e) {
        let lanes: Vec<Attr> = (0..length).map(|lane| Attr::bool(lane < bound)).collect();
        return Some(e.constant(Attr::dense(row, &lanes)?));
    }
    // Narrow lanes are cheaper to compare, and a bound that is clamped first loses nothing in them.
    let indices = row.with_element(Type::I32);
    let lanes: Vec<Attr> = (0..length).map(|lane| Attr::int(Type::I32, lane)).collect();
    let lanes = e.constant(Attr::dense(indices, &lanes)?);
    let formula = e.formula();
    let clamped = formula.term(bound.value()?).binary(BinaryOp::MaxSI, 0).binary(BinaryOp::MinSI, i128::from(length));
    let bound = clamped.cast(CastOp::IndexCast, Type::I32).value;
    let bounds = e.broadcast(bound, indices);
    let formula = e.formula();
    Some(formula.term(lanes).lt(formula.term(bounds)).value)
}

/// A mask whose rows within `bounds` are `row`, and whose others are clear.
fn within(e: &mut Emitter<'_, '_>, ty: Type, bounds: &[Mixed], row: Value) -> Option<Values> {
    let clear = uniform(e, row_type(ty), false)?;
    let mut rows = Vec::new();
    for position in positions(leading_shape(ty)?) {
        let pairs: Vec<(Mixed, Mixed)> = position.into_iter().map(Mixed::Static).zip(bounds.iter().copied()).collect();
        rows.push(match e.all_less(&pairs) {
            Condition::Always => row,
            Condition::Never => clear,
            Condition::If(is_within) => e.select(is_within, row, clear),
        });
    }
    one(e.join_rows(ty, &rows)?)
}

/// `create_mask %a, %b` becomes `i < %a && j < %b` for each lane.
pub(super) fn create_mask(e: &mut Emitter<'_, '_>, op: CreateMask) -> Option<Values> {
    let ty = op.result(e).ty(e);
    leading_shape(ty)?;
    let bounds: Vec<Mixed> = op.bounds(e).iter().copied().map(Mixed::Dynamic).collect();
    let row = prefix(e, row_type(ty), *bounds.last()?)?;
    within(e, ty, &bounds, row)
}

/// The same with constants. A scalable dimension is all set or all clear.
pub(super) fn constant_mask(e: &mut Emitter<'_, '_>, op: ConstantMask) -> Option<Values> {
    let ty = op.result(e).ty(e);
    leading_shape(ty)?;
    let bounds: Vec<Mixed> = op.mask_dim_sizes(e).as_int_array()?.iter().copied().map(Mixed::Static).collect();
    let last = *bounds.last()?;
    let row = match ty.is_scalable() {
        true => uniform(e, row_type(ty), last != Mixed::Static(0))?,
        false => prefix(e, row_type(ty), last)?,
    };
    within(e, ty, &bounds, row)
}

fn masked_op(e: &Emitter<'_, '_>, op: Mask) -> Option<Op> {
    op.body(e).ops(e).next().filter(|first| first.next(e).is_some())
}

/// `mask %m { transfer }` becomes a transfer with the mask `%m`, besides any that it has.
pub(super) fn masked_transfer(e: &mut Emitter<'_, '_>, op: Mask) -> Option<Values> {
    let inner = masked_op(e, op)?;
    let mut transfer = Transfer::of(e, inner)?;
    let mask = op.mask(e);
    transfer.mask = e.both(transfer.mask, Some(mask));
    let results = transfer.emit(e);
    let Some(passthru) = op.passthru(e) else { return Some(results) };
    let picked = transfer.spread(e, mask);
    one(e.select(picked, results[0], passthru))
}

pub(super) fn masked_multi_reduction(e: &mut Emitter<'_, '_>, op: Mask) -> Option<Values> {
    let inner: MultiReduction = masked_op(e, op)?.cast(e)?;
    reduce::multi_reduction(e, inner, Some(op.mask(e)))
}

/// `mask %m { op }` becomes whatever the op does under a mask, and `mask %m, %p { yield %v }` becomes `%m ? %v : %p`.
pub(super) fn masked(e: &mut Emitter<'_, '_>, op: Mask) -> Option<Values> {
    let mask = op.mask(e);
    let Some(inner) = masked_op(e, op) else {
        let yielded = Values::from(op.body(e).ops(e).next()?.operands(e));
        let Some(passthru) = op.passthru(e) else { return Some(yielded) };
        let condition = match passthru.ty(e) {
            ty if ty.with_element(Type::I1) == mask.ty(e) => mask,
            ty if !ty.is_vector() && mask.ty(e) == Type::vector(&[1], Type::I1) => e.extract(mask, &[0]),
            _ => return None,
        };
        return one(e.select(condition, yielded[0], passthru));
    };
    if let Some(inner) = inner.cast(e) {
        reduce::masked_reduction(e, inner, mask)
    } else if let Some(inner) = inner.cast(e) {
        contract::contract(e, inner, Some(mask))
    } else if let Some(inner) = inner.cast(e) {
        contract::outer_product(e, inner, Some(mask))
    } else if let Some(gather) = inner.cast::<Gather>(e) {
        let mut state = OpState::like(e, inner);
        let own_mask = state.operands.len() - 2;
        state.operands[own_mask] = e.binary(BinaryOp::AndI, gather.mask(e), mask);
        one(e.emit(state))
    } else {
        masked_multi_reduction(e, op).or_else(|| masked_transfer(e, op))
    }
}
