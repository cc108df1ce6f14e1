//! How passes see `affine` ops.

use std::ops::Range;

use ir_core::interfaces::{Call, FlowTarget, FlowTargets, RegionFlow};
use ir_core::{Attr, Ir, Op, OpView, Region, Traits, Type, Value, Values};
use smallvec::smallvec;

use super::ops::{Apply, For, If, Parallel};
use super::scope::Role;
use crate::shared::interfaces::{carried_inputs, conditional_targets};
use crate::shared::ops::last_group;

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
        op.operand_range(ir, last_group(ir, op))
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

/// Whether `op`, of a callee's body, may be copied to `call`. At the top of the callee every value is a symbol,
/// and deeper in the caller it may not be.
pub(super) fn may_inline(ir: &Ir, op: Op, call: Op) -> bool {
    let Some(host) = call.parent(ir).filter(|host| !host.has(ir, Traits::AFFINE_SCOPE)) else { return true };
    let is_affine = op.name(ir).dialect() == "affine";
    if !(host.is::<For>(ir) || host.is::<If>(ir) || host.is::<Parallel>(ir)) {
        return !is_affine;
    }
    match op.property(ir, "map").and_then(Attr::as_affine_map).filter(|_| is_affine) {
        Some(map) => {
            let inputs = op.operands(ir).iter().rev().take(map.num_inputs() as usize);
            inputs
                .enumerate()
                .all(|(from_end, &input)| keeps_role(ir, input, call, from_end < map.num_symbols() as usize))
        }
        None => op.regions(ir).is_empty() && op.has_no_effects(ir),
    }
}

fn keeps_role(ir: &Ir, input: Value, call: Op, is_symbol: bool) -> bool {
    if let Some(producer) = input.op(ir) {
        return producer.has(ir, Traits::CONSTANT) || !is_symbol && producer.is::<Apply>(ir);
    }
    let arguments = call.interface::<dyn Call>(ir).map_or(&[][..], |site| &call.operands(ir)[site.arguments(ir, call)]);
    let passed = arguments.get(input.index(ir)).filter(|passed| passed.ty(ir) == Type::INDEX);
    passed.is_some_and(|&passed| {
        Role::seen_from(ir, call, passed) <= if is_symbol { Role::Symbol } else { Role::Dimension }
    })
}
