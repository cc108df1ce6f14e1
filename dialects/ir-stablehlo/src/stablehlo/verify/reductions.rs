//! The ops that apply a region to elements.

use ir_core::{Diagnostic, Type, Types, ensure};

use super::reducer::{check_same_shapes, reduced_elements};
use super::window::Window;
use crate::shared::dims::{DimSet, check_length};
use crate::shared::inference::{Inferred, Parts, Tensors, one};
use crate::shared::tensor::{Extent, Extents, Tensor, scalar_of, tensor_of};

/// The inputs, and the types of the initial values.
fn inputs_and_starts(op: &Parts<'_>) -> Result<(Tensors, Types), Diagnostic> {
    ensure!(op.operands.len().is_multiple_of(2), "needs as many initial values as inputs");
    let (inputs, starts) = op.operands.split_at(op.operands.len() / 2);
    Ok((op.group("an input", inputs)?, op.ir.types_of(starts)))
}

fn reduced(op: &Parts<'_>, inputs: &[Tensor], starts: &[Type], kept: &[Extent]) -> Inferred {
    let elements = reduced_elements(op.signature(0), inputs, starts, kept)?;
    Ok(elements.into_iter().map(|element| tensor_of(kept, element)).collect())
}

pub(crate) fn reduce(op: &Parts<'_>) -> Inferred {
    let (inputs, starts) = inputs_and_starts(op)?;
    let extents = check_same_shapes(&inputs)?;
    let dropped = DimSet::of(inputs[0], "dimensions", op.numbers("dimensions")?)?;
    let kept: Extents = dropped.others().map(|dim| extents[dim]).collect();
    reduced(op, &inputs, &starts, &kept)
}

/// In how many places the op's window stands on a tensor of `extents`.
fn window_places(op: &Parts<'_>, extents: &[Extent]) -> Result<Extents, Diagnostic> {
    let sizes = op.numbers("window_dimensions").unwrap_or_default();
    check_length("window_dimensions", sizes.len(), extents.len())?;
    let sizes: Extents = sizes.iter().copied().map(Extent::Static).collect();
    Window::of(op, extents.len(), ["base_dilations", "window_dilations"])?.places(extents, &sizes)
}

pub(crate) fn reduce_window(op: &Parts<'_>) -> Inferred {
    let (inputs, starts) = inputs_and_starts(op)?;
    let places = window_places(op, &check_same_shapes(&inputs)?)?;
    reduced(op, &inputs, &starts, &places)
}

pub(crate) fn select_and_scatter(op: &Parts<'_>) -> Inferred {
    let [operand, source, start] = op.tensors(["the operand", "`source`", "the initial value"])?;
    if let Some(select) = op.signature(0) {
        select.takes("`select` region", &[scalar_of(operand.element); 2])?;
        select.returns("`select` region", &[scalar_of(Type::I1)])?;
    }
    let windows = tensor_of(&window_places(op, &operand.extents())?, operand.element);
    source.same_type(Tensor::of("the windows of the operand", windows)?)?;
    let elements = reduced_elements(op.signature(1), &[source], &[start.ty], &[])?;
    one(operand.ty.with_element(elements[0]))
}

pub(crate) fn map(op: &Parts<'_>) -> Inferred {
    let inputs = op.group("an input", op.operands)?;
    let extents = check_same_shapes(&inputs)?;
    let dims = op.numbers("dimensions")?;
    ensure!(
        dims.iter().copied().eq(0..extents.len() as i64),
        "needs each of the {} dimensions of its inputs in `dimensions`, in order, but has {dims:?}",
        extents.len()
    );
    let Some(computation) = op.signature(0) else { return one(tensor_of(&extents, inputs[0].element)) };
    let elements: Types = inputs.iter().map(|input| scalar_of(input.element)).collect();
    computation.takes("region", &elements)?;
    let element = computation.returned.first().and_then(|ty| ty.element()).unwrap_or(inputs[0].element);
    computation.returns("region", &[scalar_of(element)])?;
    one(tensor_of(&extents, element))
}

pub(crate) fn sort(op: &Parts<'_>) -> Inferred {
    let inputs = op.group("an input", op.operands)?;
    let rank = check_same_shapes(&inputs)?.len() as i64;
    let dim = op.number("dimension").unwrap_or(-1);
    ensure!((-rank..rank).contains(&dim), "sorts along dimension {dim}, but its inputs have rank {rank}");
    if let Some(comparator) = op.signature(0) {
        let elements: Types = inputs.iter().flat_map(|input| [scalar_of(input.element); 2]).collect();
        comparator.takes("comparator", &elements)?;
        comparator.returns("comparator", &[scalar_of(Type::I1)])?;
    }
    Ok(op.types())
}
