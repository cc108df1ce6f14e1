//! How control and values move through loops and conditionals.

use ir_core::interfaces::{FlowTarget, FlowTargets, Loop, RegionFlow};
use ir_core::{Ir, Op, Region, Values};
use smallvec::smallvec;

/// A loop all of whose regions repeat.
pub(crate) struct Repeats;

impl Loop for Repeats {}

/// An op that runs its one region once.
pub(crate) struct RunsOnce;

impl RegionFlow for RunsOnce {
    fn targets(&self, ir: &Ir, op: Op, from: Option<Region>) -> FlowTargets {
        smallvec![if from.is_none() { FlowTarget::Region(op.region(ir, 0)) } else { FlowTarget::Parent }]
    }
}

/// Where a conditional goes when its condition is `holds`.
pub(crate) fn branch_target(ir: &Ir, op: Op, holds: bool) -> FlowTarget {
    let region = op.region(ir, usize::from(!holds));
    if region.is_empty(ir) { FlowTarget::Parent } else { FlowTarget::Region(region) }
}

/// Where a conditional may go on entry, or after one of its regions.
pub(crate) fn conditional_targets(ir: &Ir, op: Op, from: Option<Region>) -> FlowTargets {
    match from {
        None => smallvec![branch_target(ir, op, true), branch_target(ir, op, false)],
        Some(_) => smallvec![FlowTarget::Parent],
    }
}

/// The values that receive what a loop with one induction variable passes to `target`.
pub(crate) fn carried_inputs(ir: &Ir, op: Op, target: FlowTarget) -> Values {
    match target {
        FlowTarget::Region(body) => body.arguments(ir).get(1..).unwrap_or_default().into(),
        FlowTarget::Parent => op.results(ir).into(),
    }
}
