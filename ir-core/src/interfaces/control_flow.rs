//! How control and values move between blocks, and into and out of regions.
//!
//! Where a method takes `constants`, it has one entry per operand of the op, or is empty if nothing
//! is known.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Attr, Block, Ir, Op, Region, Traits, Type, Value, Values};

/// A terminator that passes operands to its successors.
pub trait Branch: Sync {
    /// Which operands become the arguments of successor number `successor`.
    fn successor_operands(&self, ir: &Ir, op: Op, successor: usize) -> Range<usize>;

    /// Replaces those operands, by any number of others.
    fn set_successor_operands(&self, ir: &mut Ir, op: Op, successor: usize, values: &[Value]);

    /// [`successor_operands`](Self::successor_operands) for each successor. An op that may have very many
    /// should give them in one sweep.
    fn operand_ranges(&self, ir: &Ir, op: Op) -> SmallVec<[Range<usize>; 2]> {
        (0..op.successors(ir).len()).map(|successor| self.successor_operands(ir, op, successor)).collect()
    }

    /// [`set_successor_operands`](Self::set_successor_operands) for each successor, with the same advice.
    fn set_all_successor_operands(&self, ir: &mut Ir, op: Op, lists: &[Values]) {
        for (successor, values) in lists.iter().enumerate() {
            if op.operands(ir)[self.successor_operands(ir, op, successor)] != values[..] {
                self.set_successor_operands(ir, op, successor, values);
            }
        }
    }

    /// The successor that is sure to be taken.
    fn taken_successor(&self, _ir: &Ir, _op: Op, _constants: &[Option<Attr>]) -> Option<Block> {
        None
    }
}

/// Where control goes next within an op that has regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FlowTarget {
    /// Into this region.
    Region(Region),
    /// Out of the op, to its results.
    Parent,
}

/// A short list of targets.
pub type FlowTargets = SmallVec<[FlowTarget; 2]>;

/// An op whose regions run in a known way, such as a loop or a conditional.
pub trait RegionFlow: Sync {
    /// Where control may go on entering the op (`from` is `None`), or on leaving the region `from`.
    fn targets(&self, ir: &Ir, op: Op, from: Option<Region>) -> FlowTargets;

    /// Where control may go on entering the op, given what is known of its operands.
    fn entry_targets(&self, ir: &Ir, op: Op, _constants: &[Option<Attr>]) -> FlowTargets {
        self.targets(ir, op, None)
    }

    /// Which of the op's operands are passed to `to` on entering.
    fn entry_operands(&self, _ir: &Ir, _op: Op, _to: FlowTarget) -> Range<usize> {
        0..0
    }

    /// The values that receive what is passed to `target`. An induction variable is not among them.
    fn inputs(&self, ir: &Ir, op: Op, target: FlowTarget) -> Values {
        match target {
            FlowTarget::Region(region) => region.arguments(ir).into(),
            FlowTarget::Parent => op.results(ir).into(),
        }
    }

    /// Whether a value of type `passed` may be received as `received`.
    fn accepts(&self, passed: Type, received: Type) -> bool {
        passed == received
    }
}

/// A terminator in a [`RegionFlow`] op that does more than [`Traits::RETURN_LIKE`] says.
pub trait RegionExit: Sync {
    /// Which of its operands are passed to `to`.
    fn operands(&self, ir: &Ir, op: Op, to: FlowTarget) -> Range<usize>;

    /// Where control goes, if what is known of the operands narrows it.
    fn targets(&self, _ir: &Ir, _op: Op, _constants: &[Option<Attr>]) -> Option<FlowTargets> {
        None
    }
}

/// Which operands the terminator `exit` passes to `to`; `None` if it does not say.
pub fn flow_operands(ir: &Ir, exit: Op, to: FlowTarget) -> Option<Range<usize>> {
    match exit.interface::<dyn RegionExit>(ir) {
        Some(interface) => Some(interface.operands(ir, exit, to)),
        None => exit.has(ir, Traits::RETURN_LIKE).then(|| 0..exit.operands(ir).len()),
    }
}

/// An op that may run regions many times, and out of which invariant ops may be moved.
pub trait Loop: Sync {
    /// The regions that repeat.
    fn regions(&self, ir: &Ir, op: Op) -> SmallVec<[Region; 2]> {
        op.regions(ir).into()
    }
}
