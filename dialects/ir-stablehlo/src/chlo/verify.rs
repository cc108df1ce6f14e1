//! The ops' rules. Unlike StableHLO's, most ops take tensors without a rank.

use ir_core::{Attr, DYNAMIC, Diagnostic, Ir, Type, TypeKind, Types, Verdict, bail, counted, ensure};

use super::attrs::RAGGED_DOT;
use super::ops::Scan;
use crate::shared::dims::{DimSet, Numbers, check_length, number, numbers};
use crate::shared::inference::{Inferred, Parts, one};
use crate::shared::regions::{Signature, ends_in_carried_op};
use crate::shared::tensor::{Extent, Extents, Tensor, elements_fit, lists_fit, tensor_of, types_fit};
use crate::stablehlo::dimension_numbers::DotDims;
use crate::stablehlo::verify::elementwise::with_element;
use crate::stablehlo::verify::products::{check_precision, product_extents};

fn unranked(element: Type) -> Type {
    Type::new(TypeKind::Tensor { shape: None, element, encoding: None })
}

pub(super) fn same_type(op: &Parts<'_>) -> Inferred {
    let [lhs, rhs] = op.leading_types()?;
    if lhs.rank().is_some() && rhs.rank().is_some() {
        return crate::stablehlo::verify::elementwise::same_type(op);
    }
    ensure!(types_fit(lhs, rhs), "needs operands of one type, but has `{lhs}` and `{rhs}`");
    one(if lhs.rank().is_some() { lhs } else { rhs })
}

/// The shape that `left` and `right` broadcast to, with the elements of `left`. `dims` says where the dimensions of
/// the one with fewer go; without it they are the last ones.
fn broadcast_type(left: Type, right: Type, dims: Option<&[i64]>) -> Result<Type, Diagnostic> {
    let element = left.element_or_self();
    let (Some(left_shape), Some(right_shape)) = (left.shape(), right.shape()) else { return Ok(unranked(element)) };
    let (small, large) =
        if left_shape.len() < right_shape.len() { (left_shape, right_shape) } else { (right_shape, left_shape) };
    let last: Numbers = ((large.len() - small.len()) as i64..large.len() as i64).collect();
    let dims = dims.filter(|_| small.len() < large.len()).unwrap_or(&last);
    // JAX refuses a faulty list only when it lowers the op, and until then lets the result have any shape.
    if dims.len() != small.len() || DimSet::new("", large.len()).and("", dims).is_err() {
        return Ok(unranked(element));
    }
    let mut shape = Numbers::from_slice(large);
    for (&size, &dim) in small.iter().zip(dims) {
        shape[dim as usize] = match (size, shape[dim as usize]) {
            (1, other) | (other, 1) | (DYNAMIC, other) | (other, DYNAMIC) => other,
            (size, other) if size == other => size,
            (size, other) => bail!("cannot broadcast `{left}` with `{right}`: {size} meets {other} in dimension {dim}"),
        };
    }
    Ok(Type::tensor(&shape, element))
}

fn check_same_element(left: Type, right: Type) -> Verdict {
    let [left, right] = [left, right].map(Type::element_or_self);
    ensure!(elements_fit(left, right), "needs one element type, but has `{left}` and `{right}`");
    Ok(())
}

pub(super) fn broadcast(op: &Parts<'_>) -> Inferred {
    let [lhs, rhs] = op.leading_types()?;
    check_same_element(lhs, rhs)?;
    one(broadcast_type(lhs, rhs, op.numbers("broadcast_dimensions").ok())?)
}

pub(super) fn broadcast_complex(op: &Parts<'_>) -> Inferred {
    let parts = broadcast(op)?[0];
    with_element(parts, Type::complex(parts.element_or_self()))
}

pub(super) fn broadcast_compare(op: &Parts<'_>) -> Inferred {
    with_element(broadcast(op)?[0], Type::I1)
}

pub(super) fn broadcast_select(op: &Parts<'_>) -> Inferred {
    let [pred, on_true, on_false] = op.leading_types()?;
    check_same_element(on_true, on_false)?;
    one(broadcast_type(broadcast_type(on_true, on_false, None)?, pred, None)?)
}

pub(super) fn constant_like(op: &Parts<'_>) -> Inferred {
    let [operand] = op.leading_types()?;
    with_element(operand, op.property("value", Attr::ty)?)
}

pub(super) fn top_k(op: &Parts<'_>) -> Inferred {
    let [ty] = op.leading_types()?;
    let Ok(operand) = Tensor::of("the operand", ty) else { return Ok(Types::from_slice(&[ty, unranked(Type::I32)])) };
    let k = op.number("k")?;
    let mut extents = operand.extents();
    let Some(last) = extents.last_mut() else { bail!("needs an operand of at least one dimension") };
    ensure!(k >= 0 && last.limit().is_none_or(|most| k <= most), "cannot take {k} elements of {last}");
    *last = Extent::Static(k);
    Ok(Types::from_slice(&[tensor_of(&extents, operand.element), tensor_of(&extents, Type::I32)]))
}

pub(super) fn ragged_dot(op: &Parts<'_>) -> Inferred {
    let [lhs, rhs] = op.leading_types()?;
    if lhs.rank().is_none() || rhs.rank().is_none() {
        return one(unranked(lhs.element_or_self()));
    }
    let [lhs, rhs, sizes] = op.tensors(["`lhs`", "`rhs`", "`group_sizes`"])?;
    check_precision(op)?;
    let parameters = op.property("ragged_dot_dimension_numbers", |dims| RAGGED_DOT.parameters_of(dims))?;
    let (Some(dims), &[.., ragged, groups]) = (DotDims::from_parameters(parameters), parameters) else {
        bail!("needs valid dimension numbers");
    };
    let groups = numbers(groups);
    let &[ragged] = numbers(ragged) else { bail!("needs exactly one dimension in `lhs_ragged_dimensions`") };
    lhs.dim("lhs_ragged_dimensions", ragged)?;
    let mut extents = product_extents(lhs, rhs, dims, DimSet::of(rhs, "rhs_group_dimensions", groups)?)?;

    // The groups may differ for each index of the dimensions that come before the ragged one.
    let is_contracting = dims.lhs_contracting.contains(&ragged);
    let is_batching = dims.lhs_batching.contains(&ragged);
    let used = DimSet::of(lhs, "", dims.lhs_batching)?.and("", dims.lhs_contracting)?;
    let own_kind: Numbers =
        if is_contracting { dims.lhs_contracting.into() } else { used.others().map(|dim| dim as i64).collect() };
    let before_ragged = dims.lhs_batching.iter().chain(&own_kind).copied().take_while(|&dim| dim != ragged);
    let leading: Numbers = if sizes.rank() == 1 { Numbers::new() } else { before_ragged.collect() };
    let rank = leading.len() + 1;
    ensure!(sizes.rank() == rank, "needs `group_sizes` of rank 1 or {rank}, but has `{}`", sizes.ty);
    for (dim, &along) in leading.iter().enumerate() {
        sizes.same_extent(dim, lhs, along as usize)?;
    }
    check_length("rhs_group_dimensions", groups.len(), usize::from(!is_contracting && !is_batching))?;
    for &dim in groups {
        sizes.same_extent(leading.len(), rhs, dim as usize)?;
    }
    if is_contracting {
        extents.insert(0, sizes.extent(leading.len()));
    }
    one(tensor_of(&extents, lhs.element))
}

/// One slice of `whole` along `dim`, whose extent must fit `length`, and tells more of it.
fn slice_of(role: &'static str, whole: Type, dim: i64, length: &mut Extent) -> Result<Type, Diagnostic> {
    let Ok(tensor) = Tensor::of(role, whole) else { return Ok(whole) };
    let mut extents: Extents = tensor.extents();
    let own = extents.remove(tensor.dim("dimension", dim)?);
    let Some(met) = length.meet(own) else { bail!("scans {length} slices, but {role} has {own} in dimension {dim}") };
    *length = met;
    Ok(tensor_of(&extents, tensor.element))
}

pub(super) fn scan(ir: &Ir, scan: Scan) -> Verdict {
    let dim = number(scan.dimension(ir));
    let mut length = scan.scan_dim_size(ir).map_or(Extent::Dynamic, |size| Extent::Static(number(size)));
    let inits = ir.types_of(scan.inits(ir));
    ensure!(!scan.inputs(ir).is_empty() || !scan.outputs(ir).is_empty(), "needs an input or an output");
    ensure!(
        lists_fit(&inits, &ir.types_of(scan.carries(ir))),
        "needs its last {} to have the types of its initial values",
        counted(inits.len(), "result")
    );
    let mut slices = |role, values: &[ir_core::Value]| -> Result<Types, Diagnostic> {
        let slices = values.iter().map(|value| slice_of(role, value.ty(ir), dim, &mut length));
        slices.chain(inits.iter().copied().map(Ok)).collect()
    };
    let arguments = slices("an input", scan.inputs(ir))?;
    let returned = slices("an output", scan.outputs(ir))?;
    match Signature::of(ir, scan.body(ir)).filter(|_| !ends_in_carried_op(ir, *scan)) {
        Some(body) => body.takes("body", &arguments).and_then(|()| body.returns("body", &returned)),
        None => Ok(()),
    }
}
