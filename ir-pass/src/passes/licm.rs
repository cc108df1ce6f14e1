//! `loop-invariant-code-motion`

use ir_core::internal::methods::*;
use std::collections::BTreeSet;

use ir_core::interfaces::Loop;
use ir_core::internal::SideTable;
use ir_core::{Diagnostic, InsertPoint, Ir, Op, Region, Traits};

use crate::{Pass, PassContext, PassInfo, PassOutcome, PassScope};

pub(super) const INFO: PassInfo =
    PassInfo::new("loop-invariant-code-motion", "Move pure ops whose operands do not vary out of loops", |_, _| {
        Ok(Box::new(LoopInvariantCodeMotion))
    });

/// Moves ops that use nothing from their loop to just before it: `for { %b = f(%a) }` becomes
/// `%b = f(%a); for { }`.
///
/// The loop may run no trip, so the op and its body must be speculatable: unable to trap on any operands.
/// They must have no effects, and the op must not be [tied to its parent](Op::is_tied_to_parent).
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
        loop {
            let mut hoister = Hoister::new(ir, context);
            hoister.regions(op, false);
            moved += hoister.moved;
            if hoister.moved == 0 || !hoister.met_early_use {
                break;
            }
        }
        context.count("ops moved", moved);
        Ok((moved > 0).into())
    }
}

/// The number of regions from the root to a place. What is defined outside the root has depth 0.
type Depth = usize;

/// What keeps some ops, and so the op around them, from moving.
#[derive(Default)]
struct Needs {
    /// The depths of the values that they use.
    depths: BTreeSet<Depth>,
    /// Whether one of them has effects or may trap.
    is_pinned: bool,
}

/// A region around the op at hand.
struct Level {
    holder: Op,
    /// The least depth that an op reaches from here by leaving nothing but loops.
    floor: Depth,
    /// Those of the ops that have stayed here, or have come here.
    needs: Needs,
}

/// Visits each op once, after its regions, and moves it straight to its last place. Going loop by loop would
/// take quadratic time in a deep nest.
struct Hoister<'a> {
    ir: &'a mut Ir,
    context: &'a PassContext,
    /// The level at depth `n` is number `n - 1`.
    levels: Vec<Level>,
    depths: SideTable<Region, Depth>,
    moved: u64,
    /// Whether a loop has several blocks or is a graph, so that a user may have had its turn before its
    /// operand moved.
    met_early_use: bool,
}

impl<'a> Hoister<'a> {
    fn new(ir: &'a mut Ir, context: &'a PassContext) -> Self {
        Self { ir, context, levels: Vec::new(), depths: SideTable::default(), moved: 0, met_early_use: false }
    }

    /// Works through the regions of `holder`, and tells what the ops that stay in them need from outside.
    fn regions(&mut self, holder: Op, may_be_left: bool) -> Needs {
        let as_loop = holder.interface::<dyn Loop>(self.ir).filter(|_| may_be_left);
        let repeated = as_loop.map(|repeats| repeats.regions(self.ir, holder)).unwrap_or_default();
        let depth = self.levels.len() + 1;
        let mut needs = Needs::default();
        for index in 0..holder.regions(self.ir).len() {
            let region = holder.region(self.ir, index);
            let outer = self.levels.last().filter(|_| repeated.contains(&region));
            self.met_early_use |= outer.is_some() && (region.only_block(self.ir).is_none() || region.is_graph(self.ir));
            self.levels.push(Level { holder, floor: outer.map_or(depth, |outer| outer.floor), needs });
            self.depths.set(region, depth);
            for op in region.ops(self.ir).collect::<Vec<_>>() {
                self.op(op);
            }
            needs = self.levels.pop().expect("it was pushed above").needs;
        }
        needs.depths.remove(&depth);
        needs
    }

    fn op(&mut self, op: Op) {
        let inner = match op.regions(self.ir) {
            [] => Needs::default(),
            _ if self.context.skips(self.ir, op) => Needs { is_pinned: true, ..Needs::default() },
            _ => self.regions(op, !op.has(self.ir, Traits::ISOLATED)),
        };
        let ir = &*self.ir;
        let here = self.levels.len();
        if here == 1 {
            return;
        }
        let has_effects = !op.has(ir, Traits::NO_EFFECTS) && op.own_effects(ir).is_none_or(|own| !own.is_empty());
        let is_pinned = inner.is_pinned && op.may_run_regions(ir) || has_effects || !op.is_speculatable_itself(ir);
        let must_stay = op.def(ir).traits().intersects(Traits::TERMINATOR | Traits::SYMBOL) || op.is_tied_to_parent(ir);
        let used = || op.operands(ir).iter().filter_map(|operand| Some(self.depths.get(operand.region(ir)?)));
        let target = match is_pinned || must_stay {
            true => here,
            false => used().chain(inner.depths.last().copied()).fold(self.levels[here - 1].floor, Depth::max),
        };

        let needs = &mut self.levels[target - 1].needs;
        needs.is_pinned |= is_pinned;
        // A pinned op pins all around it, so what they use no longer matters.
        if !needs.is_pinned {
            needs.depths.extend(used().chain(inner.depths));
        }
        if target < here {
            self.ir.move_op(op, InsertPoint::Before(self.levels[target].holder));
            self.moved += 1;
        }
    }
}
