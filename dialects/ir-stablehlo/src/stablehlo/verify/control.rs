//! Conditionals, loops and tokens.

use ir_core::{Ir, Type, Types, Verdict, ensure};

use crate::shared::inference::{Inferred, Parts, one};
use crate::shared::tensor::{Extents, Tensor, scalar_of, tensor_of};
use crate::stablehlo::attrs::TOKEN_TYPE;
use crate::stablehlo::ops::Case;

/// The type that says only what both say.
fn either(left: Type, right: Type) -> Type {
    match (Tensor::of("", left), Tensor::of("", right)) {
        (Ok(left), Ok(right)) if left.ty != right.ty => {
            let extents: Extents =
                left.extents().iter().zip(right.extents()).map(|(own, other)| own.join(other)).collect();
            tensor_of(&extents, left.element)
        }
        _ => left,
    }
}

pub(crate) fn conditional(op: &Parts<'_>) -> Inferred {
    let [selector] = op.tensors(["its operand"])?;
    ensure!(selector.rank() == 0, "needs an operand of rank 0, but has `{}`", selector.ty);
    let mut results: Option<Types> = None;
    for index in 0..op.regions.len() {
        let Some(branch) = op.signature(index) else { continue };
        let name = format!("branch #{index}");
        branch.takes(&name, &[])?;
        let so_far = results.get_or_insert_with(|| branch.returned.clone());
        branch.returns(&name, so_far)?;
        for (result, returned) in so_far.iter_mut().zip(branch.returned) {
            *result = either(*result, returned);
        }
    }
    Ok(results.unwrap_or_default())
}

pub(crate) fn has_a_branch(ir: &Ir, case: Case) -> Verdict {
    ensure!(!case.branches(ir).is_empty(), "needs at least one branch");
    Ok(())
}

pub(crate) fn while_loop(op: &Parts<'_>) -> Inferred {
    let types = op.types();
    if let Some(condition) = op.signature(0) {
        condition.takes("condition", &types)?;
        condition.returns("condition", &[scalar_of(Type::I1)])?;
    }
    if let Some(body) = op.signature(1) {
        body.takes("body", &types)?;
        body.returns("body", &types)?;
    }
    Ok(types)
}

pub(crate) fn token(_: &Parts<'_>) -> Inferred {
    one(TOKEN_TYPE.ty(&[]))
}
