//! The pass `lower-affine`: affine ops become those of `scf`, `memref`, `vector` and `arith`.

mod arithmetic;
mod control;

use arithmetic::expand_all;
pub(super) use arithmetic::lower_computation;
pub(super) use control::{lower_for, lower_if};
use ir_core::{Attr, Op, OpName, OpState, PatternSet, Rewriter, Values};
use ir_pass::PassInfo;

use super::applied::dma_parts;
use super::ops::{
    Apply, Delinearize, DmaStart, DmaWait, For, If, Linearize, Load, MapUser, Max, Min, Parallel, Prefetch, Store,
    VectorLoad, VectorStore,
};
use crate::memref::ops as memref;
use crate::shared::lowering::Lowering;

const NAME: &str = "lower-affine";

pub(crate) const PASS: PassInfo = PassInfo::new(NAME, "Turn affine ops into those of scf, memref and arith", |_, _| {
    let mut patterns = PatternSet::default();
    for name in [Apply::NAME, Min::NAME, Max::NAME] {
        patterns.add(name, "expand-map", lower_computation);
    }
    for name in [Load::NAME, Store::NAME, VectorLoad::NAME, VectorStore::NAME, Prefetch::NAME] {
        patterns.add(name, "expand-subscripts", lower_access);
    }
    patterns
        .add(DmaStart::NAME, "expand-subscripts", lower_dma)
        .add(DmaWait::NAME, "expand-subscripts", lower_dma)
        .add(Delinearize::NAME, "expand-digits", arithmetic::lower_delinearize)
        .add(Linearize::NAME, "expand-digits", arithmetic::lower_linearize)
        .add(For::NAME, "for-to-scf", lower_for)
        .add(If::NAME, "if-to-scf", lower_if)
        .add(Parallel::NAME, "parallel-to-scf", control::lower_parallel);
    // `mlir-opt` folds every op that is not of a dialect which it lowers to.
    let also_folds = |name: OpName| !matches!(name.dialect(), "arith" | "memref" | "scf" | "vector");
    Ok(Lowering { name: NAME, patterns, also_folds, obstacle, is_partial: true }.into_pass())
});

fn obstacle(name: OpName) -> &'static str {
    match name.as_str() {
        "affine.parallel" => {
            "it needs a dimension, positive divisors and steps, and reductions that `arith` can compute"
        }
        "affine.vector_load" | "affine.vector_store" => "it needs positive divisors, and the `vector` dialect",
        _ => "it has a divisor or a modulus that is not positive",
    }
}

fn lower_access(rw: &mut Rewriter<'_>, op: MapUser) -> Option<()> {
    let name = match op.name(rw).as_str() {
        "affine.load" => memref::Load::NAME,
        "affine.store" => memref::Store::NAME,
        "affine.prefetch" => memref::Prefetch::NAME,
        "affine.vector_load" => rw.context().dialect("vector")?.op("vector.load")?,
        _ => rw.context().dialect("vector")?.op("vector.store")?,
    };
    let indices = expand_all(rw, op.location(rw), &op.applied(rw))?;
    let state = OpState::new(name, op.location(rw)).operands(&op.operands(rw)[..=op.memref_position(rw)]);
    let hints: Vec<_> = match op.is::<Prefetch>(rw) {
        true => op.properties(rw).filter(|property| property.0 != "map").collect(),
        false => vec![("nontemporal".into(), Attr::bool(false))],
    };
    rw.replace_with(op, state.operands(&indices).results(&op.result_types(rw)).with_all(&hints));
    Some(())
}

fn lower_dma(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let ((places, sizes), location) = (dma_parts(rw, op)?, op.location(rw));
    let (mut operands, sizes) = (Values::new(), Values::from(&op.operands(rw)[sizes]));
    let mut tag_start = 0;
    for (memref, subscripts) in places {
        tag_start = operands.len();
        operands.push(memref);
        operands.extend(expand_all(rw, location, &subscripts)?);
    }
    // `memref.dma_start` has the element count before the tag.
    let (name, count_position) = match op.is::<DmaStart>(rw) {
        true => (memref::DmaStart::NAME, tag_start),
        false => (memref::DmaWait::NAME, operands.len()),
    };
    operands.insert(count_position, sizes[0]);
    rw.replace_with(op, OpState::new(name, location).operands(&operands).operands(&sizes[1..]));
    Some(())
}
