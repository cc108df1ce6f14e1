//! Dot products and convolutions.

use ir_core::{Attr, AttrKind, Diagnostic, Verdict, ensure};

use super::window::Window;
use crate::shared::constants::constant_integers;
use crate::shared::dims::{DimSet, Numbers, check_length};
use crate::shared::inference::{Inferred, Parts, one};
use crate::shared::tensor::{Extent, Extents, Tensor, tensor_of};
use crate::stablehlo::attrs::case_name;
use crate::stablehlo::dimension_numbers::{ConvLayout, DotDims};

fn precisions(op: &Parts<'_>) -> &'static [Attr] {
    op.optional("precision_config").and_then(Attr::as_array).unwrap_or_default()
}

pub(crate) fn check_precision(op: &Parts<'_>) -> Verdict {
    let count = precisions(op).len();
    ensure!(count <= 2, "has {count} precisions for 2 operands");
    Ok(())
}

/// The extents of a product: those of the batch, then the free ones of `lhs`, then those of `rhs`. `rhs_dims` may
/// already hold dimensions that are not free for another reason.
pub(crate) fn product_extents(
    lhs: Tensor,
    rhs: Tensor,
    dims: DotDims,
    rhs_dims: DimSet,
) -> Result<Extents, Diagnostic> {
    check_length("rhs_batching_dimensions", dims.rhs_batching.len(), dims.lhs_batching.len())?;
    check_length("rhs_contracting_dimensions", dims.rhs_contracting.len(), dims.lhs_contracting.len())?;
    let lhs_dims = DimSet::of(lhs, "lhs_batching_dimensions", dims.lhs_batching)?
        .and("lhs_contracting_dimensions", dims.lhs_contracting)?;
    let rhs_dims = rhs_dims
        .and("rhs_batching_dimensions", dims.rhs_batching)?
        .and("rhs_contracting_dimensions", dims.rhs_contracting)?;
    let paired = |left: &[i64], right: &[i64]| -> Result<Extents, Diagnostic> {
        left.iter().zip(right).map(|(&left, &right)| lhs.same_extent(left as usize, rhs, right as usize)).collect()
    };
    paired(dims.lhs_contracting, dims.rhs_contracting)?;
    let mut extents = paired(dims.lhs_batching, dims.rhs_batching)?;
    extents.extend(lhs_dims.others().map(|dim| lhs.extent(dim)));
    extents.extend(rhs_dims.others().map(|dim| rhs.extent(dim)));
    Ok(extents)
}

fn product(op: &Parts<'_>, lhs: Tensor, rhs: Tensor, dims: DotDims) -> Inferred {
    check_precision(op)?;
    one(tensor_of(&product_extents(lhs, rhs, dims, DimSet::new(rhs.role, rhs.rank()))?, lhs.element))
}

pub(crate) fn dot(op: &Parts<'_>) -> Inferred {
    let [lhs, rhs] = op.tensors(["`lhs`", "`rhs`"])?;
    for side in [lhs, rhs] {
        ensure!(matches!(side.rank(), 1 | 2), "needs a vector or a matrix as {}, but has `{}`", side.role, side.ty);
    }
    let lhs_contracting: &[i64] = if lhs.rank() == 1 { &[0] } else { &[1] };
    product(op, lhs, rhs, DotDims { lhs_batching: &[], rhs_batching: &[], lhs_contracting, rhs_contracting: &[0] })
}

pub(crate) fn dot_general(op: &Parts<'_>) -> Inferred {
    let [lhs, rhs] = op.tensors(["`lhs`", "`rhs`"])?;
    ensure!(
        op.optional("algorithm").is_none() || precisions(op).iter().all(|&precision| case_name(precision) == "DEFAULT"),
        "has an `algorithm`, so its precisions must be `DEFAULT`"
    );
    product(op, lhs, rhs, op.property("dot_dimension_numbers", DotDims::of)?)
}

fn check_layout(layout: ConvLayout, role: &'static str, rank: usize) -> Verdict {
    let named = layout.spatial.len() + 2;
    ensure!(named == rank, "lays out {named} dimensions for {role}, but needs rank {rank} there");
    let dims: Numbers = layout.lettered.iter().chain(layout.spatial).copied().collect();
    DimSet::new(role, rank).and("dimension_numbers", &dims).map(drop)
}

fn check_multiple(extent: Extent, what: &str, count: i64, count_name: &str) -> Verdict {
    ensure!(
        extent.size().is_none_or(|size| size % count == 0),
        "has {extent} {what}, which is no multiple of `{count_name}`, {count}"
    );
    Ok(())
}

/// The extents of the batch and the features of a convolution's result.
fn batch_and_features(op: &Parts<'_>, input: [Extent; 2], kernel: [Extent; 2]) -> Result<[Extent; 2], Diagnostic> {
    let [batch, features] = input;
    let [kernel_inputs, kernel_outputs] = kernel;
    let positive = |count: Attr| count.as_i64().filter(|&count| count > 0);
    let feature_groups = op.property("feature_group_count", positive)?;
    let batch_groups = op.property("batch_group_count", positive)?;
    ensure!(feature_groups == 1 || batch_groups == 1, "cannot have groups of both features and the batch");
    check_multiple(batch, "in its input's batch", batch_groups, "batch_group_count")?;
    check_multiple(features, "input features", feature_groups, "feature_group_count")?;
    check_multiple(kernel_outputs, "output features", batch_groups, "batch_group_count")?;
    check_multiple(kernel_outputs, "output features", feature_groups, "feature_group_count")?;
    let per_group = features.map(|size| size / i128::from(feature_groups))?;
    ensure!(
        per_group.fits(kernel_inputs),
        "has {per_group} input features in a group, but the kernel takes {kernel_inputs}"
    );
    Ok([batch.map(|size| size / i128::from(batch_groups))?, kernel_outputs])
}

/// `padding` is `None` where a property holds it, and else what is known of the operand.
fn convolved(op: &Parts<'_>, padding: Option<Option<Numbers>>) -> Inferred {
    let [lhs, rhs] = op.tensors(["the input", "the kernel"])?;
    lhs.same_rank(rhs)?;
    lhs.same_element(rhs)?;
    check_precision(op)?;
    let layouts = op.property("dimension_numbers", ConvLayout::all_of)?;
    for (layout, role) in layouts.into_iter().zip([lhs.role, rhs.role, "the result"]) {
        check_layout(layout, role, lhs.rank())?;
    }
    let [input, kernel, output] = layouts;
    let spatial_rank = input.spatial.len();
    if let Some(AttrKind::DenseArray(flags)) = op.optional("window_reversal").map(Attr::kind)
        && flags.numbers().len() > 0
    {
        check_length("window_reversal", flags.numbers().len(), spatial_rank)?;
    }
    let lettered = |tensor: Tensor, layout: ConvLayout| layout.lettered.map(|dim| tensor.extent(dim as usize));
    let spatial = |tensor: Tensor, layout: ConvLayout| -> Extents {
        layout.spatial.iter().map(|&dim| tensor.extent(dim as usize)).collect()
    };
    let mut window = Window::of(op, spatial_rank, ["lhs_dilation", "rhs_dilation"])?;
    let mut slid_over = spatial(lhs, input);
    match padding {
        Some(Some(amounts)) if amounts.len() == 2 * spatial_rank => window.padding = amounts,
        Some(_) => slid_over.fill(Extent::Dynamic),
        None => {}
    }
    let places = window.places(&slid_over, &spatial(rhs, kernel))?;
    let in_order = batch_and_features(op, lettered(lhs, input), lettered(rhs, kernel))?.into_iter().chain(places);
    let mut extents = lhs.extents();
    for (&dim, extent) in output.lettered.iter().chain(output.spatial).zip(in_order) {
        extents[dim as usize] = extent;
    }
    one(tensor_of(&extents, lhs.element))
}

pub(crate) fn convolution(op: &Parts<'_>) -> Inferred {
    convolved(op, None)
}

pub(crate) fn dynamic_conv(op: &Parts<'_>) -> Inferred {
    let [lhs, _, padding] = op.tensors(["the input", "the kernel", "`padding`"])?;
    let result = convolved(op, Some(constant_integers(op.ir, op.operands[2])))?;
    let wanted = [lhs.rank() as i64 - 2, 2];
    ensure!(padding.shape == wanted, "needs a `padding` of the shape {wanted:?}, but has `{}`", padding.ty);
    Ok(result)
}
