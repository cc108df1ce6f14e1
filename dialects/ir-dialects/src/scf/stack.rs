//! The stack memory of a loop that becomes branches. The loop gives it back after each trip, and branches do not.

use ir_core::interfaces::{RegionFlow, SlotAllocation};
use ir_core::{InsertPoint, Ir, Location, Op, OpState, Rewriter, Traits, Value, Walk};
use rustc_hash::FxHashSet;

use crate::shared::regions::{block_of, exit_of};

/// The op that has a [`StackMark`]. No dialect here can free stack memory in the middle of a block.
const STACK_MARK: &str = "llvm.intr.stacksave";

/// An op that notes the top of the stack.
#[doc(hidden)]
pub trait StackMark: Sync {
    /// The op itself.
    fn mark(&self, location: Location) -> OpState;
    /// An op that frees what was allocated since `mark`.
    fn release(&self, mark: Value, location: Location) -> OpState;
}

/// What the body of a loop allocates on the stack.
#[derive(Default)]
pub(super) struct StackUse {
    fixed: Vec<Op>,
    /// Where there is an allocation whose size may change from trip to trip.
    varying: Option<&'static dyn StackMark>,
}

fn is_scope(ir: &Ir, op: Op) -> bool {
    op.might_have(ir, Traits::ALLOCATION_SCOPE) || op.has(ir, Traits::ISOLATED)
}

/// Whether a buffer of `allocations`, or what may be a view of one, is passed on at the end of a trip of the loop `op`.
/// By MLIR's rules it is gone then, but `mlir-opt`'s branches keep it, and there are programs that rely on that.
fn outlives_trip(ir: &Ir, allocations: &[Op], op: Op) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = allocations.to_vec();
    while let Some(holder) = pending.pop() {
        let arguments = holder.blocks(ir).flat_map(|block| block.arguments(ir));
        let buffers = holder.results(ir).iter().chain(arguments).filter(|value| value.ty(ir).is_memref());
        for user in buffers.flat_map(|buffer| buffer.users(ir)) {
            let receiver = user.parent(ir).filter(|_| user.has(ir, Traits::TERMINATOR)).unwrap_or(user);
            if receiver == op {
                return true;
            }
            pending.extend(seen.insert(receiver).then_some(receiver));
        }
    }
    false
}

impl StackUse {
    /// `None` if the memory of the loop `op` cannot be given back.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let mut allocations = Vec::new();
        op.region(ir, 0).walk(ir, &mut |inner| {
            allocations.extend(inner.interface::<dyn SlotAllocation>(ir).map(|_| inner));
            let is_open = inner.interface::<dyn RegionFlow>(ir).is_some() && !is_scope(ir, inner);
            if is_open { Walk::Enter } else { Walk::Skip }
        });
        if op.result_types(ir).iter().any(|ty| ty.is_memref()) && outlives_trip(ir, &allocations, op) {
            return Some(Self::default());
        }
        let (fixed, varying): (Vec<Op>, Vec<Op>) = allocations.iter().partition(|inner| inner.operands(ir).is_empty());
        // An `llvm.alloca` lasts until its function returns, and a buffer that nothing uses is never allocated.
        let has_varying = varying.iter().any(|inner| inner.result_type(ir, 0).is_memref() && !inner.is_unused(ir));
        // The descriptor of an unranked memref may be on the stack although its buffer is not.
        let lets_descriptor_out = op.result_types(ir).iter().any(|ty| ty.is_memref() && ty.rank().is_none());
        if !has_varying || lets_descriptor_out {
            return Some(Self { fixed, varying: None });
        }
        let mark = ir.context().registered_op(STACK_MARK)?.def().interface()?;
        Some(Self { fixed, varying: Some(mark) })
    }

    /// Moves the allocations of fixed size to the start of the scope around the loop `op`: their content is undefined
    /// on each trip, so one will do for all. Frees the others at the end of each trip.
    pub fn bound(self, rw: &mut Rewriter<'_>, op: Op) {
        if let Some(marks) = self.varying {
            let body = op.region(rw, 0);
            let location = op.location(rw);
            let mark = rw.at(InsertPoint::start(rw, block_of(rw, body)), |rw| rw.value(marks.mark(location)));
            rw.at(InsertPoint::Before(exit_of(rw, body)), |rw| rw.insert(marks.release(mark, location)));
        }
        let mut around = std::iter::successors(op.parent_region(rw), |region| region.parent_region(rw));
        let Some(scope) = around.find(|region| region.op(rw).is_some_and(|holder| is_scope(rw, holder))) else {
            return;
        };
        for allocation in self.fixed.into_iter().rev() {
            rw.move_op(allocation, InsertPoint::start(rw, block_of(rw, scope)));
        }
    }
}
