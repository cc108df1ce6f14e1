//! Evaluating the reductions and products whose result does not depend on the order of their steps.

use ir_core::{Attr, OpName, Type};

use super::elementwise::element_at;
use super::movement::{for_each_index, offset_of};
use super::scalar::{Binary, Scalar, convert};
use super::{Evaluate, Job};
use crate::shared::dims::{DimSet, Numbers, numbers, product_places};
use crate::stablehlo::dimension_numbers::DotDims;
use crate::stablehlo::ops::{Add, DotGeneral, Maximum, Minimum, Multiply, Reduce};
use crate::stablehlo::syntax::reduce::applied;

pub(super) const EVALUATIONS: [(OpName, Evaluate); 2] = [(Reduce::NAME, reduce), (DotGeneral::NAME, dot_general)];

fn to_attr(job: &Job<'_>, elements: &[Scalar]) -> Option<Attr> {
    let mut bytes = Vec::new();
    for element in elements {
        element.push_to(&mut bytes);
    }
    Attr::dense_from_bytes(job.ty, &bytes)
}

/// A `reduce` that applies one op: any to integers, and to floats only `maximum` and `minimum`.
fn reduce(job: &Job<'_>) -> Option<Attr> {
    let op: Reduce = job.op.cast(job.ir)?;
    let &[input, start] = &job.operands[..] else { return None };
    let step = Binary::of(applied(job.ir, op)?.name(job.ir))?;
    let element = job.ty.element()?;
    let picks = [Maximum::NAME, Minimum::NAME].contains(&step.name) && job.options.computes_floats;
    if !(element.is_integer() || picks) || start.ty().element() != Some(element) {
        return None;
    }
    let count = job.affordable(input.ty())?;
    let shape = input.ty().shape()?;
    let dropped = DimSet::new("", shape.len()).and("", numbers(op.dimensions(job.ir))).ok()?;
    let elements = Scalar::all_of(input)?;
    let mut results = vec![Scalar::all_of(start)?.pop()?; job.affordable(job.ty)?];
    for_each_index(shape, count, |index| {
        let result = &mut results[offset_of(job.ty.shape()?, dropped.others().map(|dim| index[dim]))];
        *result = step.apply(result, element_at(&elements, offset_of(shape, index.iter().copied())))?;
        Some(())
    })?;
    to_attr(job, &results)
}

/// A `dot_general` of integers of one type. Each product counts toward the limit.
fn dot_general(job: &Job<'_>) -> Option<Attr> {
    let dims = DotDims::of(job.op.cast::<DotGeneral>(job.ir)?.dot_dimension_numbers(job.ir))?;
    let &[lhs, rhs] = &job.operands[..] else { return None };
    let element = job.ty.element().filter(|&element| element.is_integer())?;
    if [lhs, rhs].iter().any(|side| side.ty().element() != Some(element) || job.affordable(side.ty()).is_none()) {
        return None;
    }
    // One index runs over the result, and then over the contracted dimensions.
    let result_shape = job.ty.shape()?;
    let lhs_shape = lhs.ty().shape()?;
    let rhs_shape = rhs.ty().shape()?;
    let contracted = dims.lhs_contracting.iter().map(|&dim| lhs_shape[dim as usize]);
    let space: Numbers = result_shape.iter().copied().chain(contracted).collect();
    let steps = job.affordable(Type::tensor(&space, element))?;
    let mut free = dims.lhs_batching.len()..;
    let lhs_places =
        product_places(lhs_shape.len(), dims.lhs_batching, (dims.lhs_contracting, result_shape.len()), &mut free);
    let rhs_places =
        product_places(rhs_shape.len(), dims.rhs_batching, (dims.rhs_contracting, result_shape.len()), &mut free);

    let add = Binary::of(Add::NAME)?;
    let multiply = Binary::of(Multiply::NAME)?;
    let lhs = Scalar::all_of(lhs)?;
    let rhs = Scalar::all_of(rhs)?;
    let mut sums = vec![convert(&Scalar::Bool(false), element)?; job.affordable(job.ty)?];
    for_each_index(&space, steps, |index| {
        let left = element_at(&lhs, offset_of(lhs_shape, lhs_places.iter().map(|&place| index[place])));
        let right = element_at(&rhs, offset_of(rhs_shape, rhs_places.iter().map(|&place| index[place])));
        let sum = &mut sums[offset_of(result_shape, index.iter().copied())];
        *sum = add.apply(sum, &multiply.apply(left, right)?)?;
        Some(())
    })?;
    to_attr(job, &sums)
}
