//! The ops that work element by element.

use ir_core::{Diagnostic, Type, ensure};

use crate::shared::inference::{Inferred, Parts, one};
use crate::shared::tensor::Tensor;

/// The one type of the one or two operands.
fn common_type(op: &Parts<'_>) -> Result<Type, Diagnostic> {
    if let [only] = op.operands {
        return Ok(only.ty(op.ir));
    }
    let [lhs, rhs] = op.tensors(["`lhs`", "`rhs`"])?;
    lhs.same_type(rhs)
}

/// `ty` with other elements. It is shaped if the op is valid.
pub(crate) fn with_element(ty: Type, element: Type) -> Inferred {
    ensure!(ty.is_tensor(), "needs a tensor, but has `{ty}`");
    one(ty.with_element(element))
}

pub(crate) fn same_type(op: &Parts<'_>) -> Inferred {
    one(common_type(op)?)
}

pub(crate) fn predicate(op: &Parts<'_>) -> Inferred {
    with_element(common_type(op)?, Type::I1)
}

pub(crate) fn real_part(op: &Parts<'_>) -> Inferred {
    let ty = common_type(op)?;
    ty.element_or_self().complex_part().map_or_else(|| one(ty), |part| with_element(ty, part))
}

pub(crate) fn complex(op: &Parts<'_>) -> Inferred {
    let ty = common_type(op)?;
    with_element(ty, Type::complex(ty.element_or_self()))
}

/// Checks an operand that is one element for all, or has the shape of `whole`.
fn check_scalar_or_whole(part: Tensor, whole: Tensor) -> Result<(), Diagnostic> {
    if part.rank() > 0 && part.shape != whole.shape {
        part.same_shape(whole)?;
    }
    Ok(())
}

pub(crate) fn select(op: &Parts<'_>) -> Inferred {
    let [pred, on_true, on_false] = op.tensors(["`pred`", "`on_true`", "`on_false`"])?;
    check_scalar_or_whole(pred, on_true)?;
    check_scalar_or_whole(pred, on_false)?;
    one(on_true.same_type(on_false)?)
}

pub(crate) fn clamp(op: &Parts<'_>) -> Inferred {
    let [min, operand, max] = op.tensors(["`min`", "the operand", "`max`"])?;
    for limit in [min, max] {
        limit.same_element(operand)?;
        check_scalar_or_whole(limit, operand)?;
    }
    one(operand.ty)
}
