//! The ops that make tensors and tuples, or change only shapes.

use ir_core::{Attr, Diagnostic, Ir, Type, TypeKind, Value, Verdict, bail, counted, ensure};

use crate::shared::constants::{constant_integer, constant_integers};
use crate::shared::dims::{DimSet, Numbers, check_length, number, numbers};
use crate::shared::inference::{Inferred, Parts, one};
use crate::shared::tensor::{Extent, Extents, Tensor, bit_width, scalar_of, tensor_of, tuple_members};
use crate::stablehlo::ops::{
    BitcastConvert, BroadcastInDim, DynamicBroadcastInDim, DynamicIota, DynamicReshape, Iota, Reshape,
};

pub(super) fn operand_of(ir: &Ir, value: Value) -> Result<Tensor, Diagnostic> {
    Tensor::of("the operand", value.ty(ir))
}

pub(super) fn result_of(ir: &Ir, value: Value) -> Result<Tensor, Diagnostic> {
    Tensor::of("the result", value.ty(ir))
}

/// The length of an operand that holds a number for each dimension.
pub(super) fn length_of(ir: &Ir, list: Value) -> Option<usize> {
    list.ty(ir).element_count()?.try_into().ok()
}

/// Checks the operand `what`, which gives the shape of `result`. Gives that shape, if it is a constant.
fn check_shape_operand(ir: &Ir, what: &str, shape: Value, result: Tensor) -> Result<Option<Numbers>, Diagnostic> {
    check_length(what, length_of(ir, shape).unwrap_or(result.rank()), result.rank())?;
    let Some(sizes) = constant_integers(ir, shape) else { return Ok(None) };
    check_length(what, sizes.len(), result.rank())?;
    for (dim, &size) in sizes.iter().enumerate() {
        let extent = result.extent(dim);
        ensure!(
            size >= 0 && extent.fits(Extent::Static(size)),
            "has {size} for dimension {dim} in `{what}`, but that of the result is {extent}"
        );
    }
    Ok(Some(sizes))
}

pub(crate) fn constant(op: &Parts<'_>) -> Inferred {
    one(op.property("value", Attr::ty)?)
}

pub(crate) fn iota(ir: &Ir, op: Iota) -> Verdict {
    result_of(ir, op.output(ir))?.dim("iota_dimension", number(op.iota_dimension(ir))).map(drop)
}

pub(crate) fn dynamic_iota(ir: &Ir, op: DynamicIota) -> Verdict {
    let result = result_of(ir, op.result(ir))?;
    result.dim("iota_dimension", number(op.iota_dimension(ir)))?;
    check_shape_operand(ir, "output_shape", op.output_shape(ir), result).map(drop)
}

pub(crate) fn broadcast(op: &Parts<'_>) -> Inferred {
    let [operand] = op.tensors(["the operand"])?;
    let sizes = op.numbers("broadcast_sizes")?;
    ensure!(sizes.iter().all(|&size| size >= 0), "has a negative size in {sizes:?}");
    let extents: Extents = sizes.iter().copied().map(Extent::Static).chain(operand.extents()).collect();
    one(tensor_of(&extents, operand.element))
}

fn check_broadcast(operand: Tensor, dims: &[i64], result: Tensor) -> Verdict {
    operand.same_element(result)?;
    check_length("broadcast_dimensions", dims.len(), operand.rank())?;
    DimSet::of(result, "broadcast_dimensions", dims)?;
    for (dim, &target) in dims.iter().enumerate() {
        if operand.extent(dim).size().is_some_and(|size| size != 1) {
            operand.same_extent(dim, result, target as usize)?;
        }
    }
    Ok(())
}

pub(crate) fn broadcast_in_dim(ir: &Ir, op: BroadcastInDim) -> Verdict {
    let dims = numbers(op.broadcast_dimensions(ir));
    check_broadcast(operand_of(ir, op.operand(ir))?, dims, result_of(ir, op.result(ir))?)
}

pub(crate) fn dynamic_broadcast_in_dim(ir: &Ir, op: DynamicBroadcastInDim) -> Verdict {
    let operand = operand_of(ir, op.operand(ir))?;
    let result = result_of(ir, op.result(ir))?;
    let dims = numbers(op.broadcast_dimensions(ir));
    check_broadcast(operand, dims, result)?;
    if let Some(sizes) = check_shape_operand(ir, "output_dimensions", op.output_dimensions(ir), result)? {
        check_broadcast(operand, dims, Tensor::of("`output_dimensions`", Type::tensor(&sizes, result.element))?)?;
    }
    let hints = |hint: Option<Attr>| hint.map_or(&[][..], numbers);
    DimSet::of(operand, "known_expanding_dimensions", hints(op.known_expanding_dimensions(ir)))?
        .and("known_nonexpanding_dimensions", hints(op.known_nonexpanding_dimensions(ir)))
        .map(drop)
}

/// The number of elements, where each dynamic extent is as large as its bound.
fn capacity(tensor: Tensor) -> Option<i128> {
    tensor.extents().iter().try_fold(1i128, |count, extent| Some(count.saturating_mul(extent.limit()?.into())))
}

fn check_same_count(operand: Tensor, result: Tensor) -> Verdict {
    operand.same_element(result)?;
    if operand.ty.has_static_shape()
        && result.ty.has_static_shape()
        && let (Some(before), Some(after)) = (capacity(operand), capacity(result))
    {
        ensure!(
            before == after,
            "needs as many elements in {} as in the operand, but has {after} and {before}",
            result.role
        );
    }
    Ok(())
}

pub(crate) fn reshape(ir: &Ir, op: Reshape) -> Verdict {
    check_same_count(operand_of(ir, op.operand(ir))?, result_of(ir, op.result(ir))?)
}

pub(crate) fn dynamic_reshape(ir: &Ir, op: DynamicReshape) -> Verdict {
    let operand = operand_of(ir, op.operand(ir))?;
    let result = result_of(ir, op.result(ir))?;
    check_same_count(operand, result)?;
    match check_shape_operand(ir, "output_shape", op.output_shape(ir), result)? {
        Some(sizes) => check_same_count(operand, Tensor::of("`output_shape`", Type::tensor(&sizes, result.element))?),
        None => Ok(()),
    }
}

pub(crate) fn bitcast_convert(ir: &Ir, op: BitcastConvert) -> Verdict {
    let operand = operand_of(ir, op.operand(ir))?;
    let result = result_of(ir, op.result(ir))?;
    let (Some(before), Some(after)) = (bit_width(operand.element), bit_width(result.element)) else { return Ok(()) };
    let is_complex = |tensor: Tensor| tensor.element.complex_part().is_some();
    ensure!(is_complex(operand) == is_complex(result), "cannot convert between complex and other elements");
    if before == after {
        return operand.same_shape(result).map(drop);
    }
    let (narrow, wide) = if before < after { (operand, result) } else { (result, operand) };
    ensure!(
        narrow.rank() == wide.rank() + 1,
        "needs one more dimension in {}, whose elements are narrower, than in {}",
        narrow.role,
        wide.role
    );
    for dim in 0..wide.rank() {
        narrow.same_extent(dim, wide, dim)?;
    }
    let (small, large) = (before.min(after), before.max(after));
    let last = narrow.extent(wide.rank());
    ensure!(
        large % small == 0 && last.fits(Extent::Static((large / small).into())),
        "cannot make {large} bits of {last} elements of {small} bits, the last dimension of {}",
        narrow.role
    );
    Ok(())
}

pub(crate) fn transpose(op: &Parts<'_>) -> Inferred {
    let [operand] = op.tensors(["the operand"])?;
    let permutation = op.numbers("permutation")?;
    check_length("permutation", permutation.len(), operand.rank())?;
    DimSet::of(operand, "permutation", permutation)?;
    let extents: Extents = permutation.iter().map(|&dim| operand.extent(dim as usize)).collect();
    one(tensor_of(&extents, operand.element))
}

pub(crate) fn reverse(op: &Parts<'_>) -> Inferred {
    let [operand] = op.tensors(["the operand"])?;
    DimSet::of(operand, "dimensions", op.numbers("dimensions")?)?;
    one(operand.ty)
}

pub(crate) fn get_dimension_size(op: &Parts<'_>) -> Inferred {
    let [operand] = op.tensors(["the operand"])?;
    op.dim("dimension", operand)?;
    one(scalar_of(Type::I32))
}

pub(crate) fn set_dimension_size(op: &Parts<'_>) -> Inferred {
    let [operand, size] = op.tensors(["the operand", "`size`"])?;
    ensure!(size.rank() == 0, "needs a `size` of rank 0, but has `{}`", size.ty);
    let dim = op.dim("dimension", operand)?;
    let mut extents = operand.extents();
    if let Some(limit) = extents[dim].limit() {
        let is_full = constant_integer(op.ir, op.operands[1]) == Some(limit);
        extents[dim] = if is_full { Extent::Static(limit) } else { Extent::Bounded(limit) };
    }
    one(tensor_of(&extents, operand.element))
}

pub(crate) fn tuple(op: &Parts<'_>) -> Inferred {
    one(Type::new(TypeKind::Tuple(&op.types())))
}

pub(crate) fn get_tuple_element(op: &Parts<'_>) -> Inferred {
    let [tuple] = op.leading_types()?;
    let members = tuple_members(tuple).unwrap_or_default();
    let index = op.number("index")?;
    match usize::try_from(index).ok().and_then(|index| members.get(index)) {
        Some(&member) => one(member),
        None => bail!("asks for member #{index} of a tuple that has {}", counted(members.len(), "member")),
    }
}
