//! The rules of `scf` ops.

use ir_core::{Attr, Diagnostic, Ir, Op, OpName, Region, Type, Verdict, bail, counted, ensure};
use rustc_hash::FxHashSet;

use super::ops::{
    Condition, ExecuteRegion, For, Forall, If, InParallel, IndexSwitch, Parallel, Reduce, ReduceReturn, While, Yield,
};
use crate::scf::ops::FORALL_BOUNDS;
use crate::shared::lists::ints;
use crate::shared::mixed::verify_mixed;
use crate::shared::verify::{verify_body_arguments, verify_like_results};

/// The last op of `region`, which must be a `wanted`. `what` names the region.
fn terminator(ir: &Ir, region: Region, what: &str, wanted: OpName) -> Result<Op, Diagnostic> {
    let last = region.entry(ir).and_then(|block| block.last_op(ir));
    last.filter(|last| last.name(ir) == wanted).ok_or_else(|| {
        let error = Diagnostic::error(format!("needs {what} to end in `{wanted}`"));
        last.into_iter().fold(error, |error, last| error.with_note(last.location(ir), "it ends here"))
    })
}

pub(super) fn execute_region(ir: &Ir, op: ExecuteRegion) -> Verdict {
    ensure!(!op.body(ir).is_empty(ir), "needs at least one block");
    Ok(())
}

pub(super) fn conditional(ir: &Ir, op: If) -> Verdict {
    ensure!(op.results(ir).is_empty() || !op.else_region(ir).is_empty(ir), "has results, so it needs an `else` region");
    Ok(())
}

pub(super) fn index_switch(ir: &Ir, op: IndexSwitch) -> Verdict {
    let cases = ints(op.cases(ir));
    let regions = op.case_regions(ir).len();
    ensure!(
        cases.len() == regions,
        "has {}, but {}",
        counted(cases.len(), "case value"),
        counted(regions, "case region")
    );
    let mut seen = FxHashSet::default();
    if let Some(case) = cases.iter().find(|&case| !seen.insert(case)) {
        bail!("has the case {case} twice");
    }
    for &region in op.regions(ir) {
        let exit = terminator(ir, region, "each region", Yield::NAME)?;
        verify_like_results(ir, exit.operands(ir), "yielded value", *op)
            .map_err(|error| error.with_note(exit.location(ir), "yielded here"))?;
    }
    Ok(())
}

pub(super) fn counting_loop(ir: &Ir, op: For) -> Verdict {
    verify_like_results(ir, op.initial(ir), "initial value", *op)?;
    verify_body_arguments(ir, op.body(ir), 1, op.lower(ir).ty(ir), op.results(ir).len())
}

pub(super) fn while_loop(ir: &Ir, op: While) -> Verdict {
    terminator(ir, op.before(ir), "its first region", Condition::NAME)?;
    terminator(ir, op.after(ir), "its `do` region", Yield::NAME).map(drop)
}

pub(super) fn parallel(ir: &Ir, op: Parallel) -> Verdict {
    let lower = op.lower(ir).len();
    let upper = op.upper(ir).len();
    let rank = op.steps(ir).len();
    ensure!(rank > 0, "needs at least one dimension");
    ensure!(
        lower == rank && upper == rank,
        "has {}, but {lower} lower and {upper} upper bounds",
        counted(rank, "step")
    );
    if let Some(step) = op.steps(ir).iter().filter_map(|step| step.constant_int(ir)).find(|&step| step <= 0) {
        bail!("has the step {step}, but steps must be positive");
    }
    verify_body_arguments(ir, op.body(ir), rank, Type::INDEX, 0)?;
    let reduce = terminator(ir, op.body(ir), "its body", Reduce::NAME)?;
    let results = op.results(ir).len();
    let reductions = reduce.regions(ir).len();
    ensure!(results == reductions, "has {}, but {}", counted(results, "result"), counted(reductions, "reduction"));
    verify_like_results(ir, op.initial(ir), "initial value", *op)?;
    verify_like_results(ir, reduce.operands(ir), "reduced value", *op)
        .map_err(|error| reduce.error(ir, error.message()))
}

pub(super) fn reduce(ir: &Ir, op: Reduce) -> Verdict {
    let values = op.values(ir);
    let regions = op.reductions(ir);
    ensure!(
        values.len() == regions.len(),
        "has {}, but {}",
        counted(values.len(), "value"),
        counted(regions.len(), "region")
    );
    for (index, (value, &region)) in values.iter().zip(regions).enumerate() {
        let ty = value.ty(ir);
        ensure!(
            *ir.types_of(region.arguments(ir)) == [ty, ty],
            "needs two arguments of type `{ty}` in region #{index}"
        );
        terminator(ir, region, "each region", ReduceReturn::NAME)?;
    }
    Ok(())
}

pub(super) fn reduce_return(ir: &Ir, op: ReduceReturn) -> Verdict {
    let Some(argument) = op.block(ir).and_then(|block| block.arguments(ir).first()) else { return Ok(()) };
    let ty = op.value(ir).ty(ir);
    let wanted = argument.ty(ir);
    ensure!(ty == wanted, "gives `{ty}`, but its region combines values of type `{wanted}`");
    Ok(())
}

pub(super) fn forall(ir: &Ir, op: Forall) -> Verdict {
    let rank = op.rank(ir);
    verify_like_results(ir, op.shared(ir), "shared output", *op)?;
    verify_body_arguments(ir, op.body(ir), rank, Type::INDEX, op.results(ir).len())?;
    verify_like_results(ir, op.arguments(ir).1, "shared argument", *op)?;
    if let Some(mapping @ [_, ..]) = op.mapping(ir).and_then(Attr::as_array) {
        // A mask says which processors take part, and belongs to no dimension.
        let is_mask = |entry: &Attr| entry.to_string().starts_with("#gpu.mask<");
        let mapped = mapping.iter().filter(|entry| !is_mask(entry)).count();
        ensure!(mapped == rank, "has {}, but a mapping for {mapped}", counted(rank, "dimension"));
    }
    for (list, noun) in FORALL_BOUNDS.iter().zip(["lower bound", "upper bound", "step"]) {
        let (numbers, values) = list.halves(ir, *op);
        verify_mixed(noun, rank, numbers, values)?;
    }
    Ok(())
}

pub(super) fn in_parallel(ir: &Ir, op: InParallel) -> Verdict {
    let Some(forall) = op.parent(ir).and_then(|parent| parent.cast::<Forall>(ir)) else { return Ok(()) };
    for write in op.writes(ir).ops(ir) {
        let name = write.name(ir);
        ensure!(
            name.as_str() == "tensor.parallel_insert_slice",
            "may hold only parallel writes, which `{name}` is not"
        );
        let Some(destination) = write.operands(ir).get(1) else { continue };
        if destination.argument_of(ir) != op.block(ir) || destination.index(ir) < forall.rank(ir) {
            return Err(write.error(ir, "may write only into one of the `shared_outs` of its `scf.forall`"));
        }
    }
    Ok(())
}
