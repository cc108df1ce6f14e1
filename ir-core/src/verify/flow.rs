//! Checking that what branches and regions pass on fits what receives it.

use crate::interfaces::{Branch, FlowTarget, RegionFlow, flow_operands};
use crate::{Diagnostic, Ir, Op, Type, Value, Verdict, counted};

/// Says how `passed` fails to fit `received`, if it does.
fn misfit(
    ir: &Ir,
    passed: &[Value],
    received: &[Value],
    accepts: impl Fn(Type, Type) -> bool,
) -> Option<(String, String)> {
    if passed.len() != received.len() {
        return Some((counted(passed.len(), "value"), received.len().to_string()));
    }
    let types = passed.iter().zip(received).map(|(from, to)| (from.ty(ir), to.ty(ir)));
    let (position, (from, to)) = types.enumerate().find(|&(_, (from, to))| !accepts(from, to))?;
    Some((format!("`{from}` as value #{position}"), format!("`{to}`")))
}

pub(super) fn check_branch(ir: &Ir, op: Op) -> Verdict {
    let Some(branch) = op.interface::<dyn Branch>(ir) else { return Ok(()) };
    for (index, (successor, range)) in op.successors(ir).iter().zip(branch.operand_ranges(ir, op)).enumerate() {
        let passed = op.operands(ir).get(range).unwrap_or_default();
        if let Some((passed, taken)) = misfit(ir, passed, successor.arguments(ir), |from, to| from == to) {
            return Err(Diagnostic::error(format!("passes {passed} to successor #{index}, which takes {taken}")));
        }
    }
    Ok(())
}

pub(super) fn check_regions(ir: &Ir, op: Op) -> Verdict {
    let Some(flow) = op.interface::<dyn RegionFlow>(ir) else { return Ok(()) };
    let check_edge = |sender: Op, passed: std::ops::Range<usize>, to: FlowTarget| {
        let passed = sender.operands(ir).get(passed).unwrap_or_default();
        let Some((passed, taken)) = misfit(ir, passed, &flow.inputs(ir, op, to), |from, to| flow.accepts(from, to))
        else {
            return Ok(());
        };
        let receiver = match to {
            FlowTarget::Region(region) => format!("region #{}, which takes", region.index(ir)),
            FlowTarget::Parent => "its results, which take".into(),
        };
        let error = Diagnostic::error(format!("passes {passed} to {receiver} {taken}"));
        Err(if sender == op { error } else { error.with_note(sender.location(ir), "passed here") })
    };
    for to in flow.targets(ir, op, None) {
        check_edge(op, flow.entry_operands(ir, op, to), to)?;
    }
    for &region in op.regions(ir).iter().filter(|region| !region.is_empty(ir)) {
        let targets = flow.targets(ir, op, Some(region));
        for exit in region.blocks(ir).filter_map(|block| block.last_op(ir)) {
            for &to in &targets {
                flow_operands(ir, exit, to).map_or(Ok(()), |passed| check_edge(exit, passed, to))?;
            }
        }
    }
    Ok(())
}
