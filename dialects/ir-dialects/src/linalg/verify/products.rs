//! The rules of contractions and matrix products.

use ir_core::{AffineExpr, AffineMap, Ir, Value, Verdict, bail, ensure};

use crate::linalg::structured::{Indexing, Structured};

pub(in crate::linalg) fn contract(ir: &Ir, op: Structured) -> Verdict {
    let Some([left, right, output]) = op.maps(ir).and_then(|maps| <[AffineMap; 3]>::try_from(&maps[..]).ok()) else {
        bail!("needs 3 indexing maps");
    };
    let mut contracts = false;
    for dim in [left, right].iter().flat_map(|map| map.results()).filter(|dim| !output.results().contains(dim)) {
        contracts = left.results().contains(dim) && right.results().contains(dim);
        ensure!(contracts, "has the loop `{dim}`, which indexes one input and nothing else");
    }
    ensure!(contracts, "needs a loop that indexes both inputs but not the output");
    Ok(())
}

/// Checks that given maps only transpose and broadcast the matrices of the usual ones.
pub(in crate::linalg) fn matmul(ir: &Ir, op: Structured) -> Verdict {
    let (Some(Indexing::GivenOr(formula)), Some(given)) = (op.interface(ir), op.maps(ir)) else { return Ok(()) };
    let usual = formula.maps(None, None);
    let is_batched = usual[0].num_dims() == 4;
    let batch = AffineExpr::dim(0);
    let inner = AffineExpr::dim(usual[0].num_dims() - 1);
    for (operand, (given, usual)) in given.iter().zip(&usual).enumerate() {
        let dims = given.results();
        let usual_dims = usual.results();
        let fits = if operand == 2 {
            !is_batched || dims == usual_dims
        } else if dims.len() < usual_dims.len() {
            let mut rest = usual_dims.iter();
            dims.contains(&inner) && dims.iter().all(|dim| rest.any(|usual| usual == dim))
        } else {
            dims.iter().all(|dim| usual_dims.contains(dim)) && (!is_batched || dims[0] == batch)
        };
        ensure!(fits, "indexes operand #{operand} with `{given}`, which is no transposition or broadcast of `{usual}`");
    }
    Ok(())
}

const PRODUCTS_AND_SUMS: [[&str; 2]; 4] = [
    ["arith.mulf", "arith.addf"],
    ["arith.muli", "arith.addi"],
    ["complex.mul", "complex.add"],
    ["arith.andi", "arith.ori"],
];

/// Whether the body is `out + a * b`, apart from conversions.
fn accumulates_products(ir: &Ir, op: Structured) -> Option<()> {
    let body = op.body(ir)?;
    let (&[a, b, out], &[yielded]) = (body.arguments(ir), body.last_op(ir)?.operands(ir)) else { return None };
    // A step back along a chain within the body is a step up the block, so it ends.
    let unconverted = |mut value: Value| {
        while let Some(producer) = value.op(ir).filter(|op| op.block(ir) == Some(body) && op.has_no_effects(ir))
            && let &[source] = producer.operands(ir)
            && source.op(ir).is_none_or(|earlier| earlier.block(ir) == Some(body) && earlier.is_before(ir, producer))
        {
            value = source;
        }
        value
    };
    let binary = |value: Value| {
        let op = value.op(ir)?;
        Some((op.name(ir).as_str(), <[Value; 2]>::try_from(op.operands(ir)).ok()?.map(unconverted)))
    };
    let (sum, terms) = binary(unconverted(yielded))?;
    let (product, factors) = binary(terms[1 - terms.iter().position(|&term| term == out)?])?;
    (PRODUCTS_AND_SUMS.contains(&[product, sum]) && (factors == [a, b] || factors == [b, a])).then_some(())
}

pub(in crate::linalg) fn contraction(ir: &Ir, op: Structured) -> Verdict {
    if let Some(map) = op.maps(ir).unwrap_or_default().iter().find(|map| !map.is_projected_permutation(false)) {
        bail!("needs the results of `{map}` to be distinct loops");
    }
    ensure!(accumulates_products(ir, op).is_some(), "needs a body that adds the product of its inputs to its output");
    Ok(())
}
