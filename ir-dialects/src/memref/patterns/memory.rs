//! Patterns for allocations, their scopes, and copies.

use ir_core::{InsertPoint, Ir, Op, OpState, Rewriter, Traits, Value, Values, Walk};

use crate::memref::casts::CASTS;
use crate::memref::ops::{Alloca, AllocaScope, CopyAll, Dealloc, Store};
use crate::shared::casts::with_constant_sizes;
use crate::shared::shapes::shape_of;

/// Sizes that are constant move into the type.
pub(in crate::memref) fn constant_sizes(rw: &mut Rewriter<'_>, alloc: Op) -> Option<()> {
    let (ty, sizes) = with_constant_sizes(rw, alloc.result_type(rw, 0), alloc.operand_group(rw, 0))?;
    let state = OpState::new(alloc.name(rw), alloc.location(rw)).operands(&sizes).operands(alloc.operand_group(rw, 1));
    CASTS.replace_with(rw, alloc, state.result(ty))
}

/// A buffer that is only written and freed goes, with those ops.
pub(in crate::memref) fn never_read(rw: &mut Rewriter<'_>, alloc: Op) -> Option<()> {
    let buffer = alloc.result(rw, 0);
    let is_idle =
        |user: Op| user.is::<Dealloc>(rw) || user.cast::<Store>(rw).is_some_and(|store| store.value(rw) != buffer);
    buffer.users(rw).all(is_idle).then_some(())?;
    let users: Vec<Op> = buffer.users(rw).collect();
    users.into_iter().chain([alloc]).for_each(|op| rw.erase(op));
    Some(())
}

/// A copy of nothing, or onto itself, goes.
pub(in crate::memref) fn idle_copy(rw: &mut Rewriter<'_>, copy: CopyAll) -> Option<()> {
    let (source, target) = (copy.source(rw), copy.target(rw));
    (source == target || [source, target].iter().any(|&side| shape_of(rw, side).contains(&0))).then(|| rw.erase(copy))
}

/// Whether nothing runs in its region after `op`, so that it does not matter if its stack memory lives on.
fn ends_region(ir: &Ir, op: Op) -> bool {
    let block = op.parent_region(ir).and_then(|region| region.only_block(ir));
    block.and_then(|block| block.terminator(ir)).is_some_and(|exit| op.next(ir) == Some(exit))
}

fn is_scope(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::ALLOCATION_SCOPE)
}

/// A scope that frees nothing, or ends together with the one around it, goes.
pub(in crate::memref) fn inline_scope(rw: &mut Rewriter<'_>, scope: AllocaScope) -> Option<()> {
    let allocates_nothing = || {
        scope.body(rw).walk(rw, &mut |op| match op {
            _ if op.is::<Alloca>(rw) || op.own_effects(rw).is_none() => Walk::Stop,
            _ if is_scope(rw, op) => Walk::Skip,
            _ => Walk::Enter,
        })
    };
    (is_scope(rw, scope.parent(rw)?) && ends_region(rw, *scope) || allocates_nothing()).then_some(())?;
    let body = scope.body(rw).entry(rw)?;
    let exit = body.last_op(rw)?;
    let values = Values::from(exit.operands(rw));
    values.iter().all(|value| value.op(rw) != Some(*scope)).then_some(())?;
    rw.inline_block(body, InsertPoint::Before(*scope), &[]);
    rw.replace(scope, &values);
    rw.erase(exit);
    Some(())
}

/// Stack allocations move out to the next scope, if that ends right after this one.
pub(in crate::memref) fn hoist_out_of_scope(rw: &mut Rewriter<'_>, scope: AllocaScope) -> Option<()> {
    let between: Vec<Op> = scope.ancestors(rw).take_while(|&outer| !is_scope(rw, outer)).collect();
    let outermost = *between.last().filter(|outermost| outermost.parent(rw).is_some())?;
    let can_leave = |&op: &Op| ends_region(rw, op) && !op.has(rw, Traits::ISOLATED);
    between.iter().chain([&*scope]).all(can_leave).then_some(())?;
    let is_outside = |value: &Value| !outermost.regions(rw).iter().any(|region| region.defines(rw, *value));
    let mut allocations = Vec::new();
    scope.body(rw).walk(rw, &mut |op| {
        allocations.extend((op.is::<Alloca>(rw) && op.operands(rw).iter().all(is_outside)).then_some(op));
        if op.has(rw, Traits::ISOLATED) { Walk::Skip } else { Walk::Enter }
    });
    allocations.iter().for_each(|&alloca| rw.move_op(alloca, InsertPoint::Before(outermost)));
    (!allocations.is_empty()).then_some(())
}
