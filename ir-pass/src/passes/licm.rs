//! `loop-invariant-code-motion`

use std::collections::VecDeque;

use ir_core::interfaces::Loop;
use ir_core::internal::SideTable;
use ir_core::{Diagnostic, InsertPoint, Ir, Op, Region, Traits, Value, Walk};

use crate::{Pass, PassContext, PassInfo, PassOutcome, PassScope};

pub(super) const INFO: PassInfo =
    PassInfo::new("loop-invariant-code-motion", "Move pure ops whose operands do not vary out of loops", |_, _| {
        Ok(Box::new(LoopInvariantCodeMotion))
    });

/// Moves each op that has no effects, is speculatable and uses nothing from its loop to just before the loop.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LoopInvariantCodeMotion;

impl Pass for LoopInvariantCodeMotion {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn scope(&self) -> PassScope {
        PassScope::EachFunction
    }

    fn run(&self, ir: &mut Ir, op: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let mut moved = 0;
        // Inner loops come first, so what leaves one can go on to leave the next.
        for holder in context.ops_in(ir, op).into_iter().rev() {
            for region in
                holder.interface::<dyn Loop>(ir).map(|repeats| repeats.regions(ir, holder)).unwrap_or_default()
            {
                moved += hoist(ir, holder, region);
            }
        }
        context.count("ops moved", moved);
        Ok((moved > 0).into())
    }
}

fn hoist(ir: &mut Ir, holder: Op, region: Region) -> u64 {
    let mut queue: VecDeque<Op> = region.ops(ir).collect();
    let mut is_passed_over = SideTable::<Op, bool>::default();
    let mut moved = 0;
    while let Some(op) = queue.pop_front() {
        if !can_leave(ir, op, region) {
            is_passed_over.set(op, region.only_block(ir).is_none() || region.is_graph(ir));
            continue;
        }
        ir.move_op(op, InsertPoint::Before(holder));
        moved += 1;
        // Only with several blocks, or in a graph, can a user have had its turn already.
        if region.only_block(ir).is_none() || region.is_graph(ir) {
            queue.extend(
                op.results(ir)
                    .iter()
                    .flat_map(|result| result.users(ir))
                    .filter(|&user| is_passed_over.set(user, false)),
            );
        }
    }
    moved
}

fn can_leave(ir: &Ir, op: Op, region: Region) -> bool {
    // What `op` uses is defined in it, directly in the loop's region, or outside the loop.
    let varies = |operand: &Value| operand.region(ir) == Some(region);
    !op.has(ir, Traits::TERMINATOR)
        && op.walk(ir, &mut |inner| if inner.operands(ir).iter().any(varies) { Walk::Stop } else { Walk::Enter })
        && op.has_no_effects(ir)
        && op.is_speculatable(ir)
}
