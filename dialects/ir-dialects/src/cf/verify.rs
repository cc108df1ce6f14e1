//! The rules of `cf` ops.

use ir_core::{Attr, Ir, Verdict, counted, ensure};

use super::ops::{CondBr, Switch};
use crate::shared::lists::ints;

pub(super) fn weights(ir: &Ir, branch: CondBr) -> Verdict {
    let weights = branch.branch_weights(ir).map_or(&[][..], ints);
    ensure!(matches!(weights.len(), 0 | 2), "has {}, but 2 successors", counted(weights.len(), "weight"));
    ensure!(weights != [0, 0], "needs a weight that is not zero");
    Ok(())
}

pub(super) fn switch(ir: &Ir, switch: Switch) -> Verdict {
    let targets = switch.case_targets(ir).len();
    let ty = switch.flag(ir).ty(ir);
    let values = switch.case_values(ir).and_then(Attr::as_dense);
    if let Some(element) = values.and_then(|values| values.ty().element()) {
        ensure!(element == ty, "has a flag of type `{ty}`, but case values of type `{element}`");
    }
    let count = values.map_or(0, |values| values.len());
    let lists = ints(switch.case_operand_segments(ir)).len();
    ensure!(count == targets as u64, "has {}, but case values for {count}", counted(targets, "case"));
    ensure!(lists == targets, "has {}, but `case_operand_segments` lists {lists}", counted(targets, "case"));
    Ok(())
}
