//! Checks of the ops that move vectors to and from memrefs and tensors.

use ir_core::{AffineExpr, Diagnostic, Ir, Op, Type, Value, Verdict, counted, ensure};

use super::{expect_type, row_bits};
use crate::shared::shapes::extents;
use crate::shared::strides::Strided;
use crate::shared::verify::{verify_contiguous, verify_indices, verify_same_element};
use crate::vector::dims::rank;
use crate::vector::ops::{TransferRead, TransferWrite, TypeCast};
use crate::vector::transfer::{Transfer, mask_type};

fn transfer(ir: &Ir, op: Op, allows_broadcast: bool) -> Verdict {
    let transfer = Transfer::of(ir, op).expect("the op's parts have met their constraints");
    let base = transfer.base.ty(ir);
    let vector = transfer.vector.ty(ir);
    let map = transfer.map;
    verify_indices(ir, transfer.base, transfer.indices)?;
    ensure!(op.attribute(ir, "masked").is_none(), "has the old attribute `masked`, which `in_bounds` has replaced");

    let element = base.element_or_self();
    let is_whole = row_bits(vector).zip(row_bits(element)).is_none_or(|(row, each)| each == 0 || row % each == 0);
    ensure!(is_whole, "needs the last dimension of `{vector}` to hold a whole number of `{element}`");
    ensure!(rank(element) <= rank(vector), "cannot move elements of type `{element}` in a vector of lower rank");
    ensure!(!element.is_vector() || transfer.mask.is_none(), "allows no mask when the elements are vectors");

    let moved = rank(vector) - rank(element);
    ensure!(map.results().len() == moved, "needs {} in its `permutation_map`", counted(moved, "result"));
    ensure!(map.num_symbols() == 0, "allows no symbols in its `permutation_map`");
    ensure!(
        map.num_dims() as usize == rank(base),
        "needs {} in its `permutation_map`",
        counted(rank(base), "dimension")
    );
    let is_zero = |result: &AffineExpr| allows_broadcast && result.as_constant() == Some(0);
    for (number, result) in map.results().iter().enumerate().filter(|(_, result)| !is_zero(result)) {
        let choices = if allows_broadcast { "a dimension or 0" } else { "a dimension" };
        ensure!(result.as_dim().is_some(), "needs each result of its `permutation_map` to be {choices}");
        ensure!(!map.results()[..number].contains(result), "has a dimension twice in its `permutation_map`");
    }
    let found = transfer.in_bounds.len();
    ensure!(found == moved, "needs {} in `in_bounds`, but has {found}", counted(moved, "flag"));
    transfer.mask.map_or(Ok(()), |mask| expect_type("a mask", mask.ty(ir), mask_type(vector, map)))
}

pub(in crate::vector) fn transfer_read(ir: &Ir, op: TransferRead) -> Verdict {
    transfer(ir, *op, true)?;
    let element = op.base(ir).ty(ir).element_or_self();
    let is_lane = element.is_integer_or_index() || element.is_float() || element.is_dialect_type();
    ensure!(is_lane || element.is_vector(), "cannot read elements of type `{element}` into a vector");
    expect_type("padding", op.padding(ir).ty(ir), element)
}

pub(in crate::vector) fn transfer_write(ir: &Ir, op: TransferWrite) -> Verdict {
    transfer(ir, *op, false)?;
    let base = op.base(ir).ty(ir);
    ensure!(base.is_tensor() == op.result(ir).is_some(), "needs a result exactly when it writes to a tensor");
    op.result(ir).map_or(Ok(()), |result| expect_type("a result", result.ty(ir), base))
}

pub(in crate::vector) fn contiguous(ir: &Ir, base: Value, indices: &[Value], vector: Value) -> Verdict {
    let element = base.ty(ir).element_or_self();
    let vector = vector.ty(ir);
    verify_contiguous(base.ty(ir), vector)?;
    if element.is_vector() {
        expect_type("a vector", vector, element)
    } else {
        verify_same_element(base.ty(ir), vector)
    }?;
    verify_indices(ir, base, indices)
}

/// Checks what all ops that end in a mask and a vector of lanes need, and gives the types of the two.
fn mask_and_lanes(ir: &Ir, op: Op) -> Result<(Type, Type), Diagnostic> {
    let base = op.operand(ir, 0);
    let last = op.operands(ir).len() - 1;
    let mask = op.operand(ir, last - 1).ty(ir);
    let lanes = op.operand(ir, last).ty(ir);
    verify_same_element(base.ty(ir), lanes)?;
    verify_indices(ir, base, op.operands_named(ir, "indices")).map(|()| (mask, lanes))
}

pub(in crate::vector) fn masked_access(ir: &Ir, op: Op) -> Verdict {
    let (mask, lanes) = mask_and_lanes(ir, op)?;
    ensure!(mask.shape() == lanes.shape(), "needs a mask in the shape of `{lanes}`, not `{mask}`");
    Ok(())
}

pub(in crate::vector) fn packed_access(ir: &Ir, op: Op) -> Verdict {
    let (mask, lanes) = mask_and_lanes(ir, op)?;
    ensure!(extents(mask)[0] == extents(lanes)[0], "needs a mask as long as `{lanes}`, not `{mask}`");
    Ok(())
}

pub(in crate::vector) fn scattered_access(ir: &Ir, op: Op) -> Verdict {
    masked_access(ir, op)?;
    let [offsets, mask] = ["offsets", "mask"].map(|name| op.operands_named(ir, name)[0].ty(ir));
    ensure!(offsets.shape() == mask.shape(), "needs offsets in the shape of `{mask}`, not `{offsets}`");
    Ok(())
}

pub(in crate::vector) fn type_cast(ir: &Ir, op: TypeCast) -> Verdict {
    let from = op.source(ir).ty(ir);
    let to = op.result_type(ir, 0);
    ensure!(Strided::of(from) == Some(Strided::row_major(extents(from))), "needs a row-major operand, not `{from}`");
    ensure!(to.layout().is_none(), "needs a result with no layout, not `{to}`");
    ensure!(from.memory_space() == to.memory_space(), "cannot change the memory space");
    verify_same_element(from.element_or_self(), to.element_or_self())?;
    let whole_shape = |ty: Type| [extents(ty), extents(ty.element_or_self())].concat();
    ensure!(
        whole_shape(from) == whole_shape(to),
        "needs the same extents in `{from}` and `{to}`, counting those of their vectors"
    );
    Ok(())
}
