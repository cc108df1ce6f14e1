//! How passes see control flow and custom calls.

use std::ops::Range;

use ir_core::interfaces::{EffectKind, Effects, FlowTarget, FlowTargets, Loop, RegionExit, RegionFlow};
use ir_core::{Attr, Ir, Op, Region, Type, Values};
use smallvec::smallvec;

use super::ops::{CustomCall, If, While};
use crate::shared::constants::integers;
use crate::shared::constraints::is_on;
use crate::shared::tensor::{tuple_members, types_fit};

/// The region that an `if` or a `case` runs when its operand is `selector`.
pub(crate) fn taken_branch(ir: &Ir, op: Op, selector: Attr) -> Option<Region> {
    let selector = *integers(selector)?.first()?;
    let branches = op.regions(ir);
    let index = if op.is::<If>(ir) { 1 - selector } else { selector };
    usize::try_from(index).ok().and_then(|index| branches.get(index)).or(branches.last()).copied()
}

pub(super) struct Conditional;

impl RegionFlow for Conditional {
    fn targets(&self, ir: &Ir, op: Op, from: Option<Region>) -> FlowTargets {
        match from {
            Some(_) => smallvec![FlowTarget::Parent],
            None => op.regions(ir).iter().copied().map(FlowTarget::Region).collect(),
        }
    }

    fn entry_targets(&self, ir: &Ir, op: Op, constants: &[Option<Attr>]) -> FlowTargets {
        match constants.first().and_then(|&selector| taken_branch(ir, op, selector?)) {
            Some(branch) => smallvec![FlowTarget::Region(branch)],
            None => self.targets(ir, op, None),
        }
    }

    fn accepts(&self, passed: Type, received: Type) -> bool {
        types_fit(passed, received)
    }
}

/// The condition of a `while` passes nothing on: the body and the results get what the condition got. So the
/// operands, and what the body returns, are said to go to all three, and the condition leads out with no values.
pub(super) struct Repeated;

impl RegionFlow for Repeated {
    fn targets(&self, ir: &Ir, op: Op, from: Option<Region>) -> FlowTargets {
        if from.is_some_and(|region| is_condition(ir, region)) {
            return FlowTargets::new();
        }
        op.regions(ir).iter().copied().map(FlowTarget::Region).chain([FlowTarget::Parent]).collect()
    }

    fn entry_operands(&self, ir: &Ir, op: Op, _: FlowTarget) -> Range<usize> {
        0..op.operands(ir).len()
    }

    fn accepts(&self, passed: Type, received: Type) -> bool {
        types_fit(passed, received)
    }
}

impl Loop for Repeated {}

fn is_condition(ir: &Ir, region: Region) -> bool {
    region.op(ir).and_then(|op| op.cast::<While>(ir)).is_some_and(|parent| parent.cond(ir) == region)
}

pub(super) struct Exit;

impl RegionExit for Exit {
    fn operands(&self, ir: &Ir, op: Op, _: FlowTarget) -> Range<usize> {
        let ends_condition = op.parent_region(ir).is_some_and(|region| is_condition(ir, region));
        0..if ends_condition { 0 } else { op.operands(ir).len() }
    }
}

fn holds_buffer(ty: Type) -> bool {
    ty.is_memref() || tuple_members(ty).is_some_and(|members| members.iter().copied().any(holds_buffer))
}

/// A call is believed if it says that it has no side effect, except that a buffer may be changed in place.
pub(super) fn custom_call_effects(ir: &Ir, call: CustomCall, effects: &mut Effects) {
    let values: Values = call.inputs(ir).iter().chain(call.outputs(ir)).copied().collect();
    if is_on(call.has_side_effect(ir)) || values.iter().any(|value| holds_buffer(value.ty(ir))) {
        effects.extend([EffectKind::Read.anywhere(), EffectKind::Write.anywhere()]);
    }
}
