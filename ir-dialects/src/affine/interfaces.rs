//! How control and values move through each op's regions.

use std::ops::Range;

use ir_core::interfaces::{FlowTarget, FlowTargets, RegionFlow};
use ir_core::{Ir, Op, OpView, Region, Values};
use smallvec::smallvec;

use super::ops::For;
use crate::shared::loops::{carried_inputs, conditional_targets, last_operand_group};

/// `affine.for`
pub(super) struct Counting;

impl RegionFlow for Counting {
    fn targets(&self, ir: &Ir, op: Op, from: Option<Region>) -> FlowTargets {
        let body = FlowTarget::Region(op.region(ir, 0));
        match (from, For::wrap(op).trip_count(ir)) {
            (None, Some(0)) | (Some(_), Some(0 | 1)) => smallvec![FlowTarget::Parent],
            (None, Some(_)) => smallvec![body],
            _ => smallvec![body, FlowTarget::Parent],
        }
    }

    fn entry_operands(&self, ir: &Ir, op: Op, _: FlowTarget) -> Range<usize> {
        last_operand_group(ir, op)
    }

    fn inputs(&self, ir: &Ir, op: Op, target: FlowTarget) -> Values {
        carried_inputs(ir, op, target)
    }
}

/// `affine.if`
pub(super) struct Conditional;

impl RegionFlow for Conditional {
    fn targets(&self, ir: &Ir, op: Op, from: Option<Region>) -> FlowTargets {
        conditional_targets(ir, op, from)
    }
}
