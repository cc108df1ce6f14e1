//! Reductions and scans. Elements are combined in row-major order, starting from the accumulator.

use ir_core::{ApFloat, ApInt, Attr, OpState, Type, Value, Values};
use ir_dialects::arith::build::BinaryOp;
use ir_dialects::vector::combining_op;
use ir_dialects::vector::ops::{FromElements, MultiReduction, Reduction, Scan};

use super::rows::{Rows, leading_shape, number_of, positions, shape_of};
use crate::arith::is_small;
use crate::emit::{Emitter, one, signless};

/// The element that changes nothing when `kind` combines it with another.
fn neutral(kind: Attr, element: Type) -> Option<Attr> {
    let width = element.storage_width()?;
    let integer = |value| Some(Attr::integer(element, value));
    let float = |value| Some(Attr::float(ApFloat::from_f64(element.float_format()?, value)));
    let bound = |is_negative| {
        let format = element.float_format()?;
        let make = if format.has_infinity() { ApFloat::infinity } else { ApFloat::largest };
        Some(Attr::float(make(format, is_negative)))
    };
    let has_nan = element.float_format().is_some_and(|format| format.has_nan());
    match combining_op(kind, element)? {
        BinaryOp::AddI | BinaryOp::OrI | BinaryOp::XOrI | BinaryOp::MaxUI => integer(ApInt::zero(width)),
        BinaryOp::MulI => integer(ApInt::one(width)),
        BinaryOp::AndI | BinaryOp::MinUI => integer(ApInt::all_ones(width)),
        BinaryOp::MinSI => integer(ApInt::signed_max(width)),
        BinaryOp::MaxSI => integer(ApInt::signed_min(width)),
        BinaryOp::AddF => float(-0.0),
        BinaryOp::MulF => float(1.0),
        BinaryOp::MinNumF | BinaryOp::MaxNumF if has_nan => float(f64::NAN),
        BinaryOp::MinimumF | BinaryOp::MinNumF => bound(false),
        _ => bound(true),
    }
}

/// `row`, with a neutral element in the lanes that `mask` leaves out.
fn neutralized(e: &mut Emitter<'_, '_>, kind: Attr, row: Value, mask: Option<Value>) -> Option<Value> {
    let Some(mask) = mask else { return Some(row) };
    let ty = row.ty(e);
    let plain = signless(ty);
    let neutral = e.constant(neutral(kind, plain.element_or_self())?.spread_over(plain)?);
    let neutral = e.retyped(neutral, ty);
    Some(e.select(mask, row, neutral))
}

/// The result of a reduction while rows are added to it.
pub(super) struct Accumulator {
    kind: Attr,
    ty: Type,
    /// Whether the rows run along the last dimension of the result. If not, each is reduced to one of its elements.
    keeps_lanes: bool,
    /// Its rows or its elements.
    parts: Vec<Value>,
}

impl Accumulator {
    pub fn new(e: &mut Emitter<'_, '_>, kind: Attr, initial: Value, keeps_lanes: bool) -> Option<Self> {
        let ty = initial.ty(e);
        combining_op(kind, ty)?;
        let parts = if keeps_lanes {
            Rows::all(e, initial)?
        } else if ty.is_vector() {
            leading_shape(ty).filter(|_| !ty.is_scalable())?;
            positions(shape_of(ty)).map(|position| e.extract(initial, &position)).collect()
        } else {
            vec![initial]
        };
        Some(Self { kind, ty, keeps_lanes, parts })
    }

    /// Adds the lanes of `row` that `mask` picks to the row or element at `position`.
    pub fn add(&mut self, e: &mut Emitter<'_, '_>, position: &[i64], row: Value, mask: Option<Value>) -> Option<()> {
        let part = &mut self.parts[number_of(position.iter().copied(), shape_of(self.ty)) as usize];
        *part = if self.keeps_lanes {
            let combined = e.binary(combining_op(self.kind, self.ty)?, *part, row);
            mask.map_or(combined, |mask| e.select(mask, combined, *part))
        } else {
            let row = neutralized(e, self.kind, row, mask)?;
            e.emit(Reduction::build(row, Some(*part)).dest(part.ty(e)).kind(self.kind).at(e.location))
        };
        Some(())
    }

    pub fn finish(self, e: &mut Emitter<'_, '_>) -> Option<Values> {
        if self.keeps_lanes {
            one(e.join_rows(self.ty, &self.parts)?)
        } else if self.ty.is_vector() {
            one(e.emit(FromElements::build(&self.parts).dest(self.ty).at(e.location)))
        } else {
            one(self.parts[0])
        }
    }
}

/// Each row is combined with a row of the result, or, if the last dimension is reduced, with one of its elements.
pub(super) fn multi_reduction(e: &mut Emitter<'_, '_>, op: MultiReduction, mask: Option<Value>) -> Option<Values> {
    let source = op.source(e);
    let leading = leading_shape(source.ty(e))?;
    let reduced = op.reduction_dims(e).as_int_array()?;
    let is_kept = |dim: usize| !reduced.contains(&(dim as i64));
    let mut result = Accumulator::new(e, op.kind(e), op.acc(e), is_kept(leading.len()))?;
    let mut rows = Rows::of(e, source)?;
    let mut mask_rows = mask.and_then(|mask| Rows::of(e, mask));
    for (number, position) in (0..).zip(positions(leading)) {
        let kept: Vec<i64> = (0..leading.len()).filter(|&dim| is_kept(dim)).map(|dim| position[dim]).collect();
        let row = rows.get(e, number);
        let mask_row = mask_rows.as_mut().map(|rows| rows.get(e, number));
        result.add(e, &kept, row, mask_row)?;
    }
    result.finish(e)
}

/// A masked `reduction` becomes a plain one, with neutral elements in the lanes that are left out.
pub(super) fn masked_reduction(e: &mut Emitter<'_, '_>, op: Reduction, mask: Value) -> Option<Values> {
    let mut state = OpState::like(e, *op);
    state.operands[0] = neutralized(e, op.kind(e), op.source(e), Some(mask))?;
    // The neutral element may be a NaN or infinite, whatever the flags promise of the others.
    state.set_property_at(Reduction::NAME.def().property_index("fastmath")?, None);
    one(e.emit(state))
}

/// A `reduction` of floats that LLVM lacks becomes a chain of scalar ops.
pub(super) fn small_floats(e: &mut Emitter<'_, '_>, op: Reduction) -> Option<Values> {
    let source = op.source(e);
    let ty = source.ty(e);
    ty.element_or_self().float_format().filter(|&format| is_small(format) && !ty.is_scalable())?;
    leading_shape(ty)?;
    let combine = combining_op(op.kind(e), ty)?;
    let mut result = op.acc(e);
    for position in positions(shape_of(ty)) {
        let element = e.extract(source, &position);
        result = Some(result.map_or(element, |so_far| e.binary(combine, so_far, element)));
    }
    one(result?)
}

/// The scanned dimension is moved to the front, and each slice along it is combined with the one before. An inclusive
/// scan starts from the first slice, and an exclusive one from the initial value.
pub(super) fn scan(e: &mut Emitter<'_, '_>, op: Scan) -> Option<Values> {
    let ty = op.source(e).ty(e);
    let rank = leading_shape(ty)?.len() + 1;
    let scanned = op.reduction_dim(e).as_i64()? as usize;
    let is_inclusive = op.inclusive(e).as_bool()?;
    let initial = op.initial_value(e);
    if ty.scalable_dims().get(scanned) == Some(&true) || initial.ty(e).element() != ty.element() {
        return None;
    }
    let combine = combining_op(op.kind(e), ty)?;
    let to_front: Vec<usize> = [scanned].into_iter().chain((0..rank).filter(|&dim| dim != scanned)).collect();
    let source = e.transpose(op.source(e), &to_front);
    let mut so_far = match (is_inclusive, rank) {
        (true, _) => e.extract(source, &[0]),
        (false, 1) => e.extract(initial, &[]),
        (false, _) => initial,
    };
    let mut scan = e.filler(source.ty(e));
    for index in 0..shape_of(ty)[scanned] {
        if index > 0 {
            let slice = e.extract(source, &[if is_inclusive { index } else { index - 1 }]);
            so_far = e.binary(combine, so_far, slice);
        }
        scan = e.insert_at(so_far, scan, &[index]);
    }
    let back: Vec<usize> = (1..=scanned).chain([0]).chain(scanned + 1..rank).collect();
    Some(Values::from_slice(&[e.transpose(scan, &back), e.broadcast(so_far, initial.ty(e))]))
}
