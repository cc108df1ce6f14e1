//! Products of vectors.

use std::cmp::Ordering;

use ir_core::{Attr, Type, Value, Values};
use ir_dialects::arith::build::{BinaryOp, CastOp};
use ir_dialects::vector::combining_op;
use ir_dialects::vector::ops::{Contract, Fma, OuterProduct};

use super::MOST_LANES;
use super::reduce::Accumulator;
use super::rows::{Dim, Rows, dims_of, leading_shape, positions, row_type, vector_type};
use crate::emit::{Emitter, one, signless};

fn multiplication(ty: Type) -> BinaryOp {
    if ty.element_or_self().is_float() { BinaryOp::MulF } else { BinaryOp::MulI }
}

/// A factor with the element type of the accumulator. Integers count as signed.
fn promoted(e: &mut Emitter<'_, '_>, factor: Value, element: Type) -> Option<Value> {
    let own = factor.ty(e).element_or_self();
    let ty = factor.ty(e).with_element(element);
    if own == element {
        return Some(factor);
    }
    if ty != signless(ty) {
        return None;
    }
    let cast = match (own.is_float(), element.is_float(), own.width()?.cmp(&element.width()?)) {
        (true, true, Ordering::Less) => CastOp::ExtF,
        (true, true, Ordering::Greater) => CastOp::TruncF,
        (false, false, Ordering::Less) => CastOp::ExtSI,
        (false, false, Ordering::Greater) => CastOp::TruncI,
        (false, true, _) => CastOp::SIToFP,
        _ => return None,
    };
    Some(e.cast(cast, factor, ty))
}

/// The iterator of each dimension of an operand.
fn iterators(map: Attr) -> Option<Vec<usize>> {
    map.as_affine_map()?.results().iter().map(|result| Some(result.as_dim()? as usize)).collect()
}

/// An operand of a contraction, seen as rows along one of the iterators.
struct Factor {
    vector: Value,
    /// The other iterators that it has, in the order of its dimensions.
    iterators: Vec<usize>,
    /// `None` if it does not vary along the rows.
    rows: Option<Rows>,
}

impl Factor {
    fn new(e: &mut Emitter<'_, '_>, vector: Value, iterators: &[usize], along: usize) -> Option<Self> {
        leading_shape(vector.ty(e))?;
        let mut rows = None;
        if let Some(moved) = iterators.iter().position(|&iterator| iterator == along) {
            let order: Vec<usize> = (0..iterators.len()).filter(|&dim| dim != moved).chain([moved]).collect();
            let transposed = e.transpose(vector, &order);
            rows = Some(Rows::of(e, transposed)?);
        }
        Some(Self { vector, iterators: iterators.iter().copied().filter(|&other| other != along).collect(), rows })
    }

    fn row(&mut self, e: &mut Emitter<'_, '_>, point: &[i64], ty: Type) -> Value {
        let position = self.iterators.iter().map(|&iterator| point[iterator]);
        match &mut self.rows {
            Some(rows) => rows.at(e, position),
            None => {
                let scalar = e.extract(self.vector, &position.collect::<Vec<_>>());
                e.broadcast(scalar, ty)
            }
        }
    }
}

/// One iterator becomes the lanes, and for each point of the others two rows are multiplied and added to the result.
/// The lanes are a reduced dimension where both factors end in it, which gives dot products, and else the last one of
/// the result, which gives outer products. Either way each element of the result gets its terms in order.
pub(super) fn contract(e: &mut Emitter<'_, '_>, op: Contract, mask: Option<Value>) -> Option<Values> {
    let maps: Vec<Vec<usize>> =
        op.indexing_maps(e).as_array()?.iter().map(|&map| iterators(map)).collect::<Option<_>>()?;
    let [of_lhs, of_rhs, of_result] = &maps[..] else { return None };
    let mut space = vec![Dim::UNIT; op.iterator_types(e).as_array()?.len()];
    for (operand, iterators) in [(op.lhs(e), of_lhs), (op.rhs(e), of_rhs)] {
        for (&iterator, dim) in iterators.iter().zip(dims_of(operand.ty(e))) {
            space[iterator] = dim;
        }
    }
    let last_of_lhs = *of_lhs.last()?;
    let gives_dots = !of_result.contains(&last_of_lhs) && of_rhs.last() == Some(&last_of_lhs);
    let preferred = of_result.last().copied().filter(|_| !gives_dots).unwrap_or(last_of_lhs);
    let along = space.iter().position(|dim| dim.is_scalable).unwrap_or(preferred);
    let keeps_lanes = of_result.last() == Some(&along);
    let element = op.acc(e).ty(e).element_or_self();
    combining_op(op.kind(e), element)?;
    let row = vector_type(&[std::mem::replace(&mut space[along], Dim::UNIT)], element);
    let shape: Vec<i64> = space.iter().map(|dim| dim.extent).collect();
    let count = shape.iter().try_fold(1i64, |count, &extent| count.checked_mul(extent))?;
    if count > MOST_LANES || space.iter().any(|dim| dim.is_scalable) || !keeps_lanes && of_result.contains(&along) {
        return None;
    }

    let lhs = promoted(e, op.lhs(e), element)?;
    let rhs = promoted(e, op.rhs(e), element)?;
    let mut lhs = Factor::new(e, lhs, of_lhs, along)?;
    let mut rhs = Factor::new(e, rhs, of_rhs, along)?;
    let mut mask = match mask {
        Some(mask) => Some(Factor::new(e, mask, &(0..space.len()).collect::<Vec<_>>(), along)?),
        None => None,
    };
    let mut result = Accumulator::new(e, op.kind(e), op.acc(e), keeps_lanes)?;
    for point in positions(&shape) {
        let left = lhs.row(e, &point, row);
        let right = rhs.row(e, &point, row);
        let product = e.binary(multiplication(row), left, right);
        let mask_row = mask.as_mut().map(|mask| mask.row(e, &point, row));
        let target: Vec<i64> = of_result.iter().filter(|&&other| other != along).map(|&other| point[other]).collect();
        result.add(e, &target, product, mask_row)?;
    }
    result.finish(e)
}

/// Row `i` becomes `lhs[i] * rhs`, combined with that of the accumulator. A sum of floats is a `vector.fma`, as the op's
/// definition says.
pub(super) fn outer_product(e: &mut Emitter<'_, '_>, op: OuterProduct, mask: Option<Value>) -> Option<Values> {
    let ty = op.result(e).ty(e);
    let row = row_type(ty);
    let combine = combining_op(op.kind(e), ty)?;
    let mut accumulated = op.acc(e).and_then(|acc| Rows::of(e, acc));
    let mut mask_rows = mask.and_then(|mask| Rows::of(e, mask));
    let mut rows = Vec::new();
    for (number, position) in (0..).zip(positions(leading_shape(ty)?)) {
        let left = if position.is_empty() { op.lhs(e) } else { e.extract(op.lhs(e), &position) };
        let left = e.broadcast(left, row);
        let right = e.broadcast(op.rhs(e), row);
        let Some(old) = accumulated.as_mut().map(|rows| rows.get(e, number)) else {
            rows.push(e.binary(multiplication(ty), left, right));
            continue;
        };
        let new = if combine == BinaryOp::AddF {
            e.emit(Fma::build(left, right, old).at(e.location))
        } else {
            let product = e.binary(multiplication(ty), left, right);
            e.binary(combine, old, product)
        };
        let mask_row = mask_rows.as_mut().map(|rows| rows.get(e, number));
        rows.push(mask_row.map_or(new, |mask| e.select(mask, new, old)));
    }
    one(e.join_rows(ty, &rows)?)
}
