//! How passes see `scf` ops.

use std::ops::Range;

use ir_core::interfaces::{FlowTarget, FlowTargets, RegionExit, RegionFlow};
use ir_core::{Attr, Ir, Op, OpView, Region, Values};
use smallvec::smallvec;

use super::ops::IndexSwitch;
use crate::shared::interfaces::{branch_target, carried_inputs, conditional_targets};
use crate::shared::ops::last_group;

fn first_constant(constants: &[Option<Attr>]) -> Option<Attr> {
    *constants.first()?
}

fn body_or_parent(ir: &Ir, op: Op) -> FlowTargets {
    smallvec![FlowTarget::Region(op.region(ir, 0)), FlowTarget::Parent]
}

/// `scf.if`
pub(super) struct Conditional;

impl RegionFlow for Conditional {
    fn targets(&self, ir: &Ir, op: Op, from: Option<Region>) -> FlowTargets {
        conditional_targets(ir, op, from)
    }

    fn entry_targets(&self, ir: &Ir, op: Op, constants: &[Option<Attr>]) -> FlowTargets {
        match first_constant(constants).and_then(Attr::as_bool) {
            Some(holds) => smallvec![branch_target(ir, op, holds)],
            None => self.targets(ir, op, None),
        }
    }
}

/// `scf.index_switch`
pub(super) struct Cases;

impl RegionFlow for Cases {
    fn targets(&self, ir: &Ir, op: Op, from: Option<Region>) -> FlowTargets {
        match from {
            None => op.regions(ir).iter().copied().map(FlowTarget::Region).collect(),
            Some(_) => smallvec![FlowTarget::Parent],
        }
    }

    fn entry_targets(&self, ir: &Ir, op: Op, constants: &[Option<Attr>]) -> FlowTargets {
        match first_constant(constants).and_then(Attr::as_i64) {
            Some(value) => smallvec![FlowTarget::Region(IndexSwitch::wrap(op).region_for(ir, value))],
            None => self.targets(ir, op, None),
        }
    }
}

/// `scf.for`
pub(super) struct Counting;

impl RegionFlow for Counting {
    fn targets(&self, ir: &Ir, op: Op, _: Option<Region>) -> FlowTargets {
        body_or_parent(ir, op)
    }

    fn entry_operands(&self, ir: &Ir, op: Op, _: FlowTarget) -> Range<usize> {
        op.operand_range(ir, last_group(ir, op))
    }

    fn inputs(&self, ir: &Ir, op: Op, target: FlowTarget) -> Values {
        carried_inputs(ir, op, target)
    }
}

/// `scf.while`
pub(super) struct Alternating;

impl RegionFlow for Alternating {
    fn targets(&self, ir: &Ir, op: Op, from: Option<Region>) -> FlowTargets {
        if from == Some(op.region(ir, 0)) {
            smallvec![FlowTarget::Parent, FlowTarget::Region(op.region(ir, 1))]
        } else {
            smallvec![FlowTarget::Region(op.region(ir, 0))]
        }
    }

    fn entry_operands(&self, ir: &Ir, op: Op, _: FlowTarget) -> Range<usize> {
        0..op.operands(ir).len()
    }
}

/// `scf.condition`
pub(super) struct Decision;

impl RegionExit for Decision {
    fn operands(&self, ir: &Ir, op: Op, _: FlowTarget) -> Range<usize> {
        op.operand_range(ir, last_group(ir, op))
    }

    fn targets(&self, ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<FlowTargets> {
        let goes_on = first_constant(constants)?.as_bool()?;
        Some(smallvec![if goes_on { FlowTarget::Region(op.parent(ir)?.region(ir, 1)) } else { FlowTarget::Parent }])
    }
}

/// `scf.parallel` and `scf.forall`, whose results are combined from all runs and not passed by any.
pub(super) struct Unordered;

impl RegionFlow for Unordered {
    fn targets(&self, ir: &Ir, op: Op, _: Option<Region>) -> FlowTargets {
        body_or_parent(ir, op)
    }

    fn inputs(&self, _: &Ir, _: Op, _: FlowTarget) -> Values {
        Values::new()
    }
}

/// `scf.reduce`
pub(super) struct PassesNothing;

impl RegionExit for PassesNothing {
    fn operands(&self, _: &Ir, _: Op, _: FlowTarget) -> Range<usize> {
        0..0
    }
}
