//! The rules of `linalg` ops.

pub(super) mod products;
pub(super) mod structured;
pub(super) mod tiles;
pub(super) mod winograd;

use ir_core::{Ir, Op, Value, Verdict, bail, counted, ensure};

use super::ops::Softmax;
use crate::shared::verify::{verify_same_element, verify_shapes_agree};

/// Checks that each output is a buffer, or a tensor that has a result of its type.
fn destinations(ir: &Ir, op: Op, inits: &[Value]) -> Verdict {
    let mut tensors = ir.types_of(inits);
    tensors.retain(|ty| !ty.is_memref());
    ensure!(tensors.iter().all(|ty| ty.is_tensor()), "needs each output to be a tensor or a memref");
    let wanted = tensors.len();
    let found = op.results(ir).len();
    ensure!(wanted == found, "needs {}, one per tensor output, but has {found}", counted(wanted, "result"));
    match tensors.iter().zip(op.result_types(ir)).find(|&(&init, result)| init != result) {
        Some((init, result)) => bail!("gives `{result}` for an output of type `{init}`"),
        None => Ok(()),
    }
}

pub(super) fn softmax(ir: &Ir, softmax: Softmax) -> Verdict {
    let input = softmax.input(ir).ty(ir);
    let output = softmax.output(ir).ty(ir);
    verify_same_element(input, output)?;
    verify_shapes_agree(input, output)?;
    let dim = softmax.dimension(ir).as_i64().unwrap_or(-1);
    ensure!(
        (0..input.rank().unwrap_or(0) as i64).contains(&dim),
        "names dimension {dim}, which `{input}` does not have"
    );
    destinations(ir, *softmax, &[softmax.output(ir)])
}
