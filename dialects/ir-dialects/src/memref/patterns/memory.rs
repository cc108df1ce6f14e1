//! Patterns for allocations, their scopes, and copies.

use ir_core::interfaces::{EffectKind, Loop, RegionFlow};
use ir_core::{InsertPoint, Ir, Op, OpState, Rewriter, Traits, Values, Walk};

use crate::memref::casts::CASTS;
use crate::memref::ops::{Alloc, Alloca, AllocaScope, CopyAll, Dealloc, Realloc, Store};
use crate::shared::casts::with_constant_sizes;
use crate::shared::edits::has_result_of;
use crate::shared::shapes::shape_of;

/// `alloc(%c4) : memref<?xf32>` becomes `cast(alloc() : memref<4xf32>)`. A negative size stays, as no type has it.
pub(in crate::memref) fn constant_sizes(rw: &mut Rewriter<'_>, alloc: Op) -> Option<()> {
    let (ty, sizes) = with_constant_sizes(rw, alloc.result_type(rw, 0), alloc.operands_named(rw, "sizes"))?;
    let state =
        OpState::new(alloc.name(rw), alloc.location(rw)).operands(&sizes).operands(alloc.operands_named(rw, "symbols"));
    CASTS.replace_with(rw, alloc, state.result(ty))
}

/// `%m = alloc; store %v, %m; dealloc %m` goes, if `%m` has no other users and is itself stored nowhere. If the
/// result of a `realloc` was freed, its source now is.
pub(in crate::memref) fn never_read(rw: &mut Rewriter<'_>, alloc: Op) -> Option<()> {
    let buffer = alloc.result(rw, 0);
    let is_idle =
        |user: Op| user.is::<Dealloc>(rw) || user.cast::<Store>(rw).is_some_and(|store| store.value(rw) != buffer);
    if !buffer.users(rw).all(is_idle) {
        return None;
    }
    if let Some(realloc) = alloc.cast::<Realloc>(rw)
        && buffer.users(rw).any(|user| user.is::<Dealloc>(rw))
    {
        rw.insert(Dealloc::at(realloc.location(rw)).operand(realloc.source(rw)));
    }
    for user in buffer.users(rw).collect::<Vec<_>>() {
        rw.erase(user);
    }
    rw.erase(alloc);
    Some(())
}

/// `copy %m, %m` goes, and so does a copy of which one side has an extent of 0: both sides have one shape.
pub(in crate::memref) fn idle_copy(rw: &mut Rewriter<'_>, copy: CopyAll) -> Option<()> {
    let source = copy.source(rw);
    let target = copy.target(rw);
    (source == target || [source, target].iter().any(|&side| shape_of(rw, side).contains(&0))).then(|| rw.erase(copy))
}

/// Whether nothing runs in its region after `op`, so that it does not matter if its stack memory lives on.
fn ends_region(ir: &Ir, op: Op) -> bool {
    let block = op.parent_region(ir).and_then(|region| region.only_block(ir));
    block.and_then(|block| block.terminator(ir)).is_some_and(|exit| op.next(ir) == Some(exit))
}

/// Whether `op` gives back stack memory whenever its region ends. A loop may be an allocation scope by its
/// definition, but its lowering frees nothing between trips.
fn frees_stack(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::ALLOCATION_SCOPE) && op.interface::<dyn Loop>(ir).is_none()
}

/// Whether `op` may take stack memory. Only of some allocations is it known that they do not.
fn may_take_stack(ir: &Ir, op: Op) -> bool {
    let uses_heap = op.is::<Alloc>(ir) || op.is::<Realloc>(ir) || op.name(ir).dialect() == "bufferization";
    !uses_heap && op.own_effects(ir).is_none_or(|all| all.iter().any(|effect| effect.kind == EffectKind::Allocate))
}

/// `alloca_scope { body }` becomes `body`, if that takes no stack memory, or if the op around it frees that memory
/// right afterwards.
pub(in crate::memref) fn inline_scope(rw: &mut Rewriter<'_>, scope: AllocaScope) -> Option<()> {
    let allocates_nothing = || {
        scope.body(rw).walk(rw, &mut |op| match op {
            _ if may_take_stack(rw, op) => Walk::Stop,
            _ if frees_stack(rw, op) => Walk::Skip,
            _ => Walk::Enter,
        })
    };
    let is_freed_anyway = frees_stack(rw, scope.parent(rw)?) && ends_region(rw, *scope);
    if !is_freed_anyway && !allocates_nothing() {
        return None;
    }
    let body = scope.body(rw).entry(rw)?;
    let exit = body.last_op(rw)?;
    let values = Values::from(exit.operands(rw));
    if has_result_of(rw, *scope, &values) {
        return None;
    }
    rw.inline_block(body, InsertPoint::Before(*scope), &[]);
    rw.replace(scope, &values);
    rw.erase(exit);
    Some(())
}

/// `outer { op { alloca_scope { alloca } } }` becomes `outer { alloca; op { alloca_scope { } } }`.
///
/// The scope `outer` must end right after this one, and the ops between them must be known to run one region
/// at a time. They may guard the allocation, so its size must be static. One that stands deeper in the scope
/// may run many times, and give another buffer each time.
pub(in crate::memref) fn hoist_out_of_scope(rw: &mut Rewriter<'_>, scope: AllocaScope) -> Option<()> {
    let can_leave = |op: &Op| {
        op.interface::<dyn RegionFlow>(rw).is_some()
            && !op.def(rw).traits().intersects(Traits::ALLOCATION_SCOPE | Traits::ISOLATED)
            && ends_region(rw, *op)
    };
    let outermost = scope.ancestors(rw).take_while(can_leave).last()?;
    if !ends_region(rw, *scope) || !frees_stack(rw, outermost.parent(rw)?) {
        return None;
    }
    let is_static_alloca = |op: &Op| op.is::<Alloca>(rw) && op.operands(rw).is_empty();
    let allocations: Vec<Op> = scope.body(rw).ops(rw).filter(is_static_alloca).collect();
    for &alloca in &allocations {
        rw.move_op(alloca, InsertPoint::Before(outermost));
    }
    (!allocations.is_empty()).then_some(())
}
