//! The pass `lower-affine`: affine ops become those of `scf`, `memref`, `vector` and `arith`.

mod accesses;
pub(super) mod arithmetic;
pub(super) mod control;

use ir_core::{Ir, Op, OpName, PatternSet};
use ir_pass::PassInfo;

use super::ops::{
    Apply, Delinearize, DmaStart, DmaWait, For, If, Linearize, Load, Max, Min, Parallel, Prefetch, Store, VectorLoad,
    VectorStore,
};
use crate::shared::lowering::Lowering;

const NAME: &str = "lower-affine";

pub(crate) const PASS: PassInfo = PassInfo::new(NAME, "Turn affine ops into those of scf, memref and arith", |_, _| {
    let mut patterns = PatternSet::default();
    for name in [Apply::NAME, Min::NAME, Max::NAME] {
        patterns.add(name, "expand-map", arithmetic::lower_computation);
    }
    for name in [Load::NAME, Store::NAME, VectorLoad::NAME, VectorStore::NAME, Prefetch::NAME] {
        patterns.add(name, "expand-subscripts", accesses::lower_access);
    }
    patterns
        .add(DmaStart::NAME, "expand-subscripts", accesses::lower_dma)
        .add(DmaWait::NAME, "expand-subscripts", accesses::lower_dma)
        .add(Delinearize::NAME, "expand-digits", arithmetic::lower_delinearize)
        .add(Linearize::NAME, "expand-digits", arithmetic::lower_linearize)
        .add(For::NAME, "for-to-scf", control::lower_for)
        .add(If::NAME, "if-to-scf", control::lower_if)
        .add(Parallel::NAME, "parallel-to-scf", control::lower_parallel);
    // `mlir-opt` folds every op that is not of a dialect which it lowers to.
    let also_folds = |name: OpName| !matches!(name.dialect(), "arith" | "memref" | "scf" | "vector");
    Ok(Lowering { name: NAME, patterns, also_folds, obstacle, is_partial: true }.into_pass())
});

fn obstacle(ir: &Ir, op: Op) -> &'static str {
    match op.name(ir).as_str() {
        "affine.parallel" => {
            "it needs a dimension, positive divisors and steps, and reductions that `arith` can compute"
        }
        "affine.vector_load" | "affine.vector_store" => {
            "it needs positive divisors, the `vector` dialect, and a memref with \
             a last stride of 1 and the vector's rank or more"
        }
        "affine.dma_start" | "affine.dma_wait" => {
            "it needs positive divisors, and one subscript per dimension of each memref"
        }
        _ => "it has a divisor or a modulus that is not positive",
    }
}
