//! The ops that cut, join and pad.

use ir_core::{Diagnostic, Ir, Value, Verdict, counted, ensure};

use super::shapes::{length_of, operand_of, result_of};
use crate::shared::constants::constant_integers;
use crate::shared::dims::check_length;
use crate::shared::inference::{Inferred, Parts, one};
use crate::shared::tensor::{Extent, Extents, Tensor, tensor_of};
use crate::stablehlo::ops::{DynamicPad, RealDynamicSlice};

pub(crate) fn concatenate(op: &Parts<'_>) -> Inferred {
    let inputs = op.group("an input", op.operands)?;
    let first = Tensor { role: "the first input", ..inputs[0] };
    let joined = op.dim("dimension", first)?;
    let mut extents = first.extents();
    for (index, &input) in inputs.iter().enumerate().skip(1) {
        let input = Tensor { role: "a later input", ..input };
        first.same_element(input)?;
        first.same_rank(input)?;
        for (dim, extent) in extents.iter_mut().enumerate() {
            let own = input.extent(dim);
            let combined = if dim == joined { Some(sum(*extent, own)?) } else { extent.meet(own) };
            *extent = combined.ok_or_else(|| {
                Diagnostic::error(format!(
                    "needs equal extents, but dimension {dim} of input #{index} is {own} and that of those before is {extent}"
                ))
            })?;
        }
    }
    one(tensor_of(&extents, first.element))
}

fn sum(left: Extent, right: Extent) -> Result<Extent, Diagnostic> {
    let (Some(first), Some(second)) = (left.limit(), right.limit()) else { return Ok(Extent::Dynamic) };
    let kind = if right.size().is_some() { left } else { right };
    kind.map(|_| i128::from(first) + i128::from(second))
}

/// The properties `names`, each with a number for each dimension of `operand`.
fn lists_for<const N: usize>(
    op: &Parts<'_>,
    operand: Tensor,
    names: [&str; N],
) -> Result<[&'static [i64]; N], Diagnostic> {
    let mut lists = [&[][..]; N];
    for (list, name) in lists.iter_mut().zip(names) {
        *list = op.numbers(name)?;
        check_length(name, list.len(), operand.rank())?;
    }
    Ok(lists)
}

pub(crate) fn slice(op: &Parts<'_>) -> Inferred {
    let [operand] = op.tensors(["the operand"])?;
    let [starts, limits, strides] = lists_for(op, operand, ["start_indices", "limit_indices", "strides"])?;
    let mut extents = Extents::new();
    for (dim, ((&start, &limit), &stride)) in starts.iter().zip(limits).zip(strides).enumerate() {
        let extent = operand.extent(dim);
        ensure!(
            0 <= start && start <= limit && extent.limit().is_none_or(|most| limit <= most),
            "takes {start}:{limit} of dimension {dim}, which is no range within its extent, {extent}"
        );
        ensure!(stride > 0, "needs a positive stride, but has {stride} for dimension {dim}");
        extents.push(Extent::Static((limit - start).unsigned_abs().div_ceil(stride.unsigned_abs()) as i64));
    }
    one(tensor_of(&extents, operand.element))
}

/// Checks operands that each have a number for each dimension of `operand`, and one type.
fn check_lists(ir: &Ir, operand: Tensor, lists: [(&str, Value); 3]) -> Verdict {
    let (first_name, first) = lists[0];
    for (name, list) in lists {
        check_length(name, length_of(ir, list).unwrap_or(operand.rank()), operand.rank())?;
        ensure!(list.ty(ir) == first.ty(ir), "needs one type for `{first_name}` and `{name}`");
    }
    Ok(())
}

pub(crate) fn real_dynamic_slice(ir: &Ir, op: RealDynamicSlice) -> Verdict {
    let operand = operand_of(ir, op.operand(ir))?;
    let result = result_of(ir, op.result(ir))?;
    operand.same_element(result)?;
    let lists =
        [("start_indices", op.start_indices(ir)), ("limit_indices", op.limit_indices(ir)), ("strides", op.strides(ir))];
    check_lists(ir, operand, lists)
}

fn check_starts(op: &Parts<'_>, operand: Tensor, starts: &[Value]) -> Verdict {
    ensure!(
        starts.len() == operand.rank(),
        "needs {} for an operand of that rank, but has {}",
        counted(operand.rank(), "start"),
        starts.len()
    );
    for pair in starts.windows(2) {
        let [left, right] = [pair[0], pair[1]].map(|start| start.ty(op.ir));
        ensure!(left == right, "needs one type for its starts, but has `{left}` and `{right}`");
    }
    Ok(())
}

/// Checks that `size` elements fit into dimension `dim` of `operand`.
pub(super) fn check_fits_in(operand: Tensor, dim: usize, what: &str, size: i64) -> Verdict {
    let extent = operand.extent(dim);
    ensure!(
        size >= 0 && extent.size().is_none_or(|most| size <= most),
        "has the size {size} for dimension {dim} in {what}, but that of {} is {extent}",
        operand.role
    );
    Ok(())
}

pub(crate) fn dynamic_slice(op: &Parts<'_>) -> Inferred {
    let [operand] = op.tensors(["the operand"])?;
    check_starts(op, operand, &op.operands[1..])?;
    let [sizes] = lists_for(op, operand, ["slice_sizes"])?;
    for (dim, &size) in sizes.iter().enumerate() {
        check_fits_in(operand, dim, "`slice_sizes`", size)?;
    }
    one(ir_core::Type::tensor(sizes, operand.element))
}

pub(crate) fn dynamic_update_slice(op: &Parts<'_>) -> Inferred {
    let [operand, update] = op.tensors(["the operand", "the update"])?;
    operand.same_element(update)?;
    operand.same_rank(update)?;
    check_starts(op, operand, &op.operands[2..])?;
    for dim in 0..update.rank() {
        if let Some(size) = update.extent(dim).size() {
            check_fits_in(operand, dim, update.role, size)?;
        }
    }
    one(operand.ty)
}

fn padded(operand: Tensor, [lows, highs, interiors]: [&[i64]; 3]) -> Result<Extents, Diagnostic> {
    let mut extents = Extents::new();
    for (dim, ((&low, &high), &interior)) in lows.iter().zip(highs).zip(interiors).enumerate() {
        ensure!(interior >= 0, "has the negative interior padding {interior} for dimension {dim}");
        let [low, high, interior] = [low, high, interior].map(i128::from);
        extents.push(operand.extent(dim).map(|size| low + size + (size - 1).max(0) * interior + high)?);
    }
    Ok(extents)
}

pub(crate) fn pad(op: &Parts<'_>) -> Inferred {
    let [operand, value] = op.tensors(["the operand", "the padding value"])?;
    operand.same_element(value)?;
    let amounts = lists_for(op, operand, ["edge_padding_low", "edge_padding_high", "interior_padding"])?;
    one(tensor_of(&padded(operand, amounts)?, operand.element))
}

pub(crate) fn dynamic_pad(ir: &Ir, op: DynamicPad) -> Verdict {
    let operand = operand_of(ir, op.operand(ir))?;
    let result = result_of(ir, op.result(ir))?;
    operand.same_element(Tensor::of("the padding value", op.padding_value(ir).ty(ir))?)?;
    operand.same_element(result)?;
    operand.same_rank(result)?;
    let lists = [
        ("edge_padding_low", op.edge_padding_low(ir)),
        ("edge_padding_high", op.edge_padding_high(ir)),
        ("interior_padding", op.interior_padding(ir)),
    ];
    check_lists(ir, operand, lists)?;
    let known = lists.map(|(_, list)| constant_integers(ir, list).filter(|amounts| amounts.len() == operand.rank()));
    match &known {
        [Some(lows), Some(highs), Some(interiors)] => {
            let extents = padded(operand, [lows, highs, interiors])?;
            Tensor::of("the padded operand", tensor_of(&extents, operand.element))?.same_shape(result).map(drop)
        }
        [.., Some(interiors)] => {
            ensure!(interiors.iter().all(|&amount| amount >= 0), "has a negative interior padding in {interiors:?}");
            Ok(())
        }
        _ => Ok(()),
    }
}
