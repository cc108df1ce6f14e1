//! Batch normalization, linear algebra, Fourier transforms and random numbers.

use ir_core::{Attr, Diagnostic, Ir, Type, Types, Verdict, bail, ensure};

use super::shapes::length_of;
use crate::shared::constants::constant_integers;
use crate::shared::inference::{Inferred, Parts, one};
use crate::shared::tensor::{Extent, Extents, Tensor, tensor_of};
use crate::stablehlo::attrs::case_name;
use crate::stablehlo::ops::RngBitGenerator;

/// Checks the `vectors`, which have an element for each feature of `operand`, and gives their type.
fn feature_vector(op: &Parts<'_>, operand: Tensor, vectors: &[Tensor]) -> Result<Type, Diagnostic> {
    let features = op.dim("feature_index", operand)?;
    for &vector in vectors {
        ensure!(vector.rank() == 1, "needs a vector as {}, but has `{}`", vector.role, vector.ty);
        vector.same_element(operand)?;
        vector.same_extent(0, operand, features)?;
        vector.same_shape(vectors[0])?;
    }
    Ok(tensor_of(&[operand.extent(features)], operand.element))
}

pub(crate) fn batch_norm_inference(op: &Parts<'_>) -> Inferred {
    let [operand, vectors @ ..] = op.tensors(["the operand", "`scale`", "`offset`", "`mean`", "`variance`"])?;
    feature_vector(op, operand, &vectors)?;
    one(operand.ty)
}

pub(crate) fn batch_norm_training(op: &Parts<'_>) -> Inferred {
    let [operand, vectors @ ..] = op.tensors(["the operand", "`scale`", "`offset`"])?;
    let vector = feature_vector(op, operand, &vectors)?;
    Ok(Types::from_slice(&[operand.ty, vector, vector]))
}

pub(crate) fn batch_norm_grad(op: &Parts<'_>) -> Inferred {
    let [operand, vectors @ .., gradient] =
        op.tensors(["the operand", "`scale`", "`mean`", "`variance`", "`grad_output`"])?;
    let vector = feature_vector(op, operand, &vectors)?;
    Ok(Types::from_slice(&[operand.same_type(gradient)?, vector, vector]))
}

/// Checks a batch of square matrices, and gives the dimension of their rows.
fn square_rows(matrices: Tensor) -> Result<usize, Diagnostic> {
    let Some(rows) = matrices.rank().checked_sub(2) else {
        bail!("needs a rank of at least 2 in {}, but has `{}`", matrices.role, matrices.ty);
    };
    matrices.same_extent(rows, matrices, rows + 1).map(|_| rows)
}

pub(crate) fn cholesky(op: &Parts<'_>) -> Inferred {
    let [a] = op.tensors(["`a`"])?;
    square_rows(a)?;
    one(a.ty)
}

pub(crate) fn triangular_solve(op: &Parts<'_>) -> Inferred {
    let [a, b] = op.tensors(["`a`", "`b`"])?;
    let rows = square_rows(a)?;
    a.same_element(b)?;
    a.same_rank(b)?;
    for dim in 0..rows {
        a.same_extent(dim, b, dim)?;
    }
    let is_left = op.property("left_side", Attr::as_bool)?;
    a.same_extent(rows, b, if is_left { rows } else { rows + 1 })?;
    ensure!(op.optional("transpose_a").map(case_name) != Some("TRANSPOSE_INVALID"), "needs a valid `transpose_a`");
    one(b.ty)
}

pub(crate) fn fft(op: &Parts<'_>) -> Inferred {
    let [operand] = op.tensors(["the operand"])?;
    let kind = op.property("fft_type", |kind| Some(case_name(kind)))?;
    let lengths = op.numbers("fft_length")?;
    let is_valid = matches!(lengths.len(), 1..=3) && lengths.iter().all(|&length| length >= 0);
    ensure!(is_valid, "needs one to three lengths that are not negative, but has {lengths:?}");
    let Some(first) = operand.rank().checked_sub(lengths.len()) else {
        bail!("has {} lengths, but the operand has rank {}", lengths.len(), operand.rank());
    };
    let is_wide_float = [Type::F32, Type::F64].contains(&operand.element);
    let element = match (kind, operand.element.complex_part()) {
        ("RFFT", _) if is_wide_float => Type::complex(operand.element),
        ("RFFT", _) => bail!("needs `f32` or `f64` elements for `RFFT`, but has `{}`", operand.element),
        ("IRFFT", Some(part)) => part,
        (_, Some(_)) => return one(operand.ty),
        (_, None) => bail!("needs complex elements for `{kind}`, but has `{}`", operand.element),
    };
    // A real signal has a symmetric spectrum, of which half is kept.
    let mut halved: Extents = lengths.iter().copied().map(Extent::Static).collect();
    let whole = halved.clone();
    if let Some(last) = halved.last_mut() {
        *last = last.map(|length| if length == 0 { 0 } else { length / 2 + 1 })?;
    }
    let (taken, given) = if kind == "RFFT" { (whole, halved) } else { (halved, whole) };
    let mut extents = operand.extents();
    for (dim, wanted) in (first..).zip(taken) {
        let found = extents[dim];
        ensure!(found.fits(wanted), "needs {wanted} in dimension {dim} for the lengths {lengths:?}, but has {found}");
    }
    let last = extents.len() - 1;
    extents[last] = given[given.len() - 1];
    one(tensor_of(&extents, element))
}

/// More dimensions than any result could be written with.
const MOST_DIMENSIONS: usize = 1 << 20;

pub(crate) fn rng(op: &Parts<'_>) -> Inferred {
    let [a, b, _] = op.tensors(["`a`", "`b`", "`shape`"])?;
    a.same_element(b)?;
    let is_normal = op.optional("rng_distribution").map(case_name) == Some("NORMAL");
    ensure!(!is_normal || !a.element.is_integer(), "needs floats for a normal distribution, but has `{}`", a.element);
    let shape = op.operands[2];
    let extents: Extents = match (constant_integers(op.ir, shape), length_of(op.ir, shape)) {
        (Some(sizes), _) => {
            ensure!(sizes.iter().all(|&size| size >= 0), "has a negative size in its shape, {sizes:?}");
            sizes.into_iter().map(Extent::Static).collect()
        }
        (None, Some(rank @ ..=MOST_DIMENSIONS)) => Extents::from_elem(Extent::Dynamic, rank),
        _ => bail!("needs a shape of at most {MOST_DIMENSIONS} dimensions"),
    };
    one(tensor_of(&extents, a.element))
}

pub(crate) fn rng_bit_generator(ir: &Ir, op: RngBitGenerator) -> Verdict {
    let before = Tensor::of("`initial_state`", op.initial_state(ir).ty(ir))?;
    before.same_shape(Tensor::of("`output_state`", op.output_state(ir).ty(ir))?).map(drop)
}
