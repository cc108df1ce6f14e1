//! `gather` and `scatter`.

use ir_core::{Diagnostic, Verdict, ensure};

use super::reducer::{check_same_shapes, reduced_elements};
use super::shapes::length_of;
use super::slices::check_fits_in;
use crate::shared::constants::constant_integers;
use crate::shared::dims::{DimSet, check_length, check_rising};
use crate::shared::inference::{Inferred, Parts, one};
use crate::shared::tensor::{Extent, Extents, Tensor, scalar_of, tensor_of};
use crate::stablehlo::dimension_numbers::IndexingDims;

/// Where a dimension of the windows comes from.
#[derive(Clone, Copy)]
enum Origin {
    /// It runs through a window, along this dimension of the operand.
    Operand(usize),
    /// It picks an index vector, along this dimension of the indices.
    Indices(usize),
}

/// Checks the dimension numbers, and gives the origin of each dimension of the windows, which messages call `role`.
fn origins(
    dims: IndexingDims,
    operand: Tensor,
    indices: Tensor,
    role: &'static str,
) -> Result<Vec<Origin>, Diagnostic> {
    let IndexingDims { window, collapsed, operand_batching, indices_batching, index_map, index_vector_dim } = dims;
    let named = window.dims.len() + collapsed.dims.len() + operand_batching.dims.len();
    ensure!(
        named == operand.rank(),
        "has {named} dimensions in `{}`, `{}` and `{}` together, but {} has rank {}",
        window.name,
        collapsed.name,
        operand_batching.name,
        operand.role,
        operand.rank()
    );
    for list in [window, collapsed, operand_batching] {
        check_rising(list.name, list.dims)?;
    }
    let lacking =
        DimSet::of(operand, collapsed.name, collapsed.dims)?.and(operand_batching.name, operand_batching.dims)?;
    DimSet::of(operand, index_map.name, index_map.dims)?.and(operand_batching.name, operand_batching.dims)?;
    check_index_vectors(dims, indices)?;
    check_length(indices_batching.name, indices_batching.dims.len(), operand_batching.dims.len())?;
    for (&own, &others) in operand_batching.dims.iter().zip(indices_batching.dims) {
        operand.same_extent(own as usize, indices, others as usize)?;
    }

    let mut picking = (0..indices.rank()).filter(|&dim| dim as i64 != index_vector_dim);
    let rank = picking.clone().count() + window.dims.len();
    let in_window = DimSet::new(role, rank).and(window.name, window.dims)?;
    let mut running = lacking.others();
    let origin = |dim| match in_window.contains(dim) {
        true => running.next().map(Origin::Operand),
        false => picking.next().map(Origin::Indices),
    };
    Ok((0..rank).filter_map(origin).collect())
}

fn check_index_vectors(dims: IndexingDims, indices: Tensor) -> Verdict {
    let IndexingDims { indices_batching, index_map, index_vector_dim, .. } = dims;
    let batching = DimSet::of(indices, indices_batching.name, indices_batching.dims)?;
    // One past the last dimension means vectors of one entry.
    let mut length = Extent::Static(1);
    if index_vector_dim != indices.rank() as i64 {
        batching.and("index_vector_dim", &[index_vector_dim])?;
        length = indices.extent(index_vector_dim as usize);
    }
    length.size().map_or(Ok(()), |length| check_length(index_map.name, index_map.dims.len(), length as usize))
}

/// The result of a gather of slices of `sizes`, if those are known.
fn gathered(op: &Parts<'_>, sizes: Option<&[i64]>) -> Inferred {
    let [operand, indices] = op.tensors(["the operand", "`start_indices`"])?;
    let dims = op.property("dimension_numbers", IndexingDims::of)?;
    let origins = origins(dims, operand, indices, "the result")?;
    if let Some(sizes) = sizes {
        check_length("slice_sizes", sizes.len(), operand.rank())?;
        for (dim, &size) in sizes.iter().enumerate() {
            check_fits_in(operand, dim, "`slice_sizes`", size)?;
        }
        for list in [dims.collapsed, dims.operand_batching] {
            for &dim in list.dims {
                let size = sizes[dim as usize];
                ensure!(size <= 1, "has dimension {dim} in `{}`, so its slice size cannot be {size}", list.name);
            }
        }
    }
    let extent = |&origin: &Origin| match origin {
        Origin::Operand(dim) => sizes.map_or(Extent::Dynamic, |sizes| Extent::Static(sizes[dim])),
        Origin::Indices(dim) => indices.extent(dim),
    };
    one(tensor_of(&origins.iter().map(extent).collect::<Extents>(), operand.element))
}

pub(crate) fn gather(op: &Parts<'_>) -> Inferred {
    gathered(op, Some(op.numbers("slice_sizes")?))
}

pub(crate) fn dynamic_gather(op: &Parts<'_>) -> Inferred {
    let [operand, ..] = op.tensors(["the operand", "`start_indices`", "`slice_sizes`"])?;
    let sizes = op.operands[2];
    check_length("slice_sizes", length_of(op.ir, sizes).unwrap_or(operand.rank()), operand.rank())?;
    gathered(op, constant_integers(op.ir, sizes).as_deref())
}

pub(crate) fn scatter(op: &Parts<'_>) -> Inferred {
    ensure!(op.operands.len() % 2 == 1, "needs as many updates as inputs");
    let (inputs, rest) = op.operands.split_at(op.operands.len() / 2);
    let inputs = op.group("an input", inputs)?;
    let indices = Tensor::of("`scatter_indices`", rest[0].ty(op.ir))?;
    let updates = op.group("an update", &rest[1..])?;
    check_same_shapes(&inputs)?;
    check_same_shapes(&updates)?;
    let input = Tensor { role: "the input", ..inputs[0] };
    let update = Tensor { role: "the update", ..updates[0] };
    let origins = origins(op.property("scatter_dimension_numbers", IndexingDims::of)?, input, indices, update.role)?;
    ensure!(origins.len() == update.rank(), "needs updates of rank {}, but has rank {}", origins.len(), update.rank());
    for (dim, origin) in origins.into_iter().enumerate() {
        match (origin, update.extent(dim).size()) {
            (Origin::Indices(along), _) => _ = update.same_extent(dim, indices, along)?,
            (Origin::Operand(along), Some(size)) => check_fits_in(input, along, "its windows", size)?,
            (Origin::Operand(_), None) => {}
        }
    }
    let starts: ir_core::Types = updates.iter().map(|update| scalar_of(update.element)).collect();
    let elements = reduced_elements(op.signature(0), &inputs, &starts, &[])?;
    Ok(inputs.iter().zip(elements).map(|(input, element)| input.ty.with_element(element)).collect())
}
