//! Patterns that spare allocations and the freeing of them.

use ir_core::interfaces::{Effect, EffectKind};
use ir_core::{Attr, Ir, Op, Rewriter, Type, Types, Value, Values, Walk};
use rustc_hash::FxHashMap;

use crate::arith::build::{self, BinaryOp};
use crate::bufferization::aliases::{MAX_SEARCH, owner_of};
use crate::bufferization::ops::{CloneBuffer, Dealloc, ToBuffer};
use crate::memref::casts::{CASTS, can_cast, claims_no_layout};
use crate::memref::ops::ExtractMetadata;

fn has_effect_on(ir: &Ir, op: Op, kind: EffectKind, value: Value) -> bool {
    op.own_effects(ir).is_some_and(|effects| effects.contains(&kind.on(value)))
}

/// The op that frees `buffer`, if any does; `None` if several might.
fn freed_by(ir: &Ir, buffer: Value) -> Option<Option<Op>> {
    if buffer.users(ir).nth(MAX_SEARCH).is_some() {
        return None;
    }
    let mut ops = buffer.users(ir).filter(|&user| has_effect_on(ir, user, EffectKind::Free, buffer));
    Some(ops.next()).filter(|_| ops.next().is_none())
}

/// The first op after `start` in its block that may free a buffer, or holds an op that may free one from outside.
/// An unknown op may free any buffer that it is given, except `spared`, which is freed later.
fn first_to_free(ir: &Ir, start: Op, spared: Value) -> Option<Op> {
    let mut budget = MAX_SEARCH;
    let first = std::iter::successors(start.next(ir), |op| op.next(ir)).find(|&outer| {
        let is_local =
            |buffer: Value| is_allocation(ir, buffer) && buffer.op(ir).is_some_and(|op| outer.contains(ir, op));
        let frees = |effect: &Effect| effect.kind == EffectKind::Free && !effect.value.is_some_and(is_local);
        !outer.walk(ir, &mut |op| {
            budget -= 1;
            let may_free = match op.own_effects(ir) {
                Some(effects) => effects.iter().any(frees),
                None => op.operands(ir).iter().any(|&given| given.ty(ir).is_memref() && given != spared),
            };
            if budget == 0 || may_free { Walk::Stop } else { Walk::Enter }
        })
    });
    first.filter(|_| budget > 0)
}

/// `%c = clone %m; ...; dealloc %c` becomes `%m` with no `dealloc`, and likewise if it is `%m` that is freed.
/// Neither may be written after a clone, so they can be one buffer. It must have the layout of `%c`, and the
/// `dealloc` must be in the same block, before anything else may free the other.
pub(in crate::bufferization) fn needless_clone(rw: &mut Rewriter<'_>, clone: CloneBuffer) -> Option<()> {
    let source = clone.input(rw);
    let output = clone.output(rw);
    let from = source.ty(rw);
    let to = output.ty(rw);
    if from != to && !(can_cast(from, to) && claims_no_layout(from, to)) {
        return None;
    }
    let owner = owner_of(rw, source)?;
    let candidates = [freed_by(rw, output)?, freed_by(rw, owner)?];
    if matches!(candidates, [Some(one), Some(other)] if one.block(rw) == other.block(rw)) {
        return None;
    }
    let redundant =
        candidates.into_iter().flatten().find(|op| op.block(rw) == clone.block(rw) && op.results(rw).is_empty())?;
    let freed = if Some(redundant) == candidates[0] { output } else { owner };
    if first_to_free(rw, *clone, freed)? != redundant {
        return None;
    }
    CASTS.replace(rw, *clone, source)?;
    rw.erase(redundant);
    Some(())
}

fn entries(ir: &Ir, dealloc: Dealloc) -> Vec<(Value, Value)> {
    dealloc.memrefs(ir).iter().copied().zip(dealloc.conditions(ir).iter().copied()).collect()
}

/// Gives `dealloc` these buffers and conditions, unless it has them already.
fn set_entries(rw: &mut Rewriter<'_>, dealloc: Dealloc, new: Vec<(Value, Value)>) -> Option<()> {
    if new == entries(rw, dealloc) {
        return None;
    }
    let (memrefs, conditions): (Values, Values) = new.into_iter().unzip();
    rw.modify(dealloc, |ir| {
        ir.set_operands_named(*dealloc, "memrefs", &memrefs);
        ir.set_operands_named(*dealloc, "conditions", &conditions);
    });
    Some(())
}

/// `dealloc (%m, %m) if (%a, %b)` becomes `dealloc (%m) if (ori %a, %b)`: the op frees each allocation at most
/// once.
pub(in crate::bufferization) fn repeated_buffers(rw: &mut Rewriter<'_>, dealloc: Dealloc) -> Option<()> {
    let mut merged = Vec::<(Value, Value)>::new();
    let mut positions = FxHashMap::default();
    for (memref, condition) in entries(rw, dealloc) {
        let position = *positions.entry(memref).or_insert(merged.len());
        match merged.get_mut(position) {
            Some((_, earlier)) if *earlier != condition => {
                *earlier = rw.value(build::binary(BinaryOp::OrI, *earlier, condition, dealloc.location(rw)));
            }
            Some(_) => {}
            None => merged.push((memref, condition)),
        }
    }
    set_entries(rw, dealloc, merged)
}

/// `dealloc ... retain (%m, %m)` becomes `retain (%m)`. A result depends only on its buffer, so one serves for
/// both.
pub(in crate::bufferization) fn repeated_retained(rw: &mut Rewriter<'_>, dealloc: Dealloc) -> Option<()> {
    let mut retained = Values::new();
    let mut positions = FxHashMap::default();
    let position = |&memref: &Value| {
        *positions.entry(memref).or_insert_with(|| {
            retained.push(memref);
            retained.len() - 1
        })
    };
    let sources: Vec<usize> = dealloc.retained(rw).iter().map(position).collect();
    if retained.len() >= sources.len() {
        return None;
    }
    let state = Dealloc::at(dealloc.location(rw)).operands(dealloc.memrefs(rw)).operands(dealloc.conditions(rw));
    let new = rw.insert(state.operands(&retained).results(&Types::from_elem(Type::I1, retained.len())));
    let results: Values = sources.into_iter().map(|source| new.result(rw, source)).collect();
    rw.replace(dealloc, &results);
    Some(())
}

/// `dealloc retain (%m)` with nothing to free becomes `false`: there is no ownership to pass on.
pub(in crate::bufferization) fn nothing_to_free(rw: &mut Rewriter<'_>, dealloc: Dealloc) -> Option<()> {
    if !dealloc.memrefs(rw).is_empty() {
        return None;
    }
    let no = rw.value(build::constant(Attr::bool(false), dealloc.location(rw)));
    rw.replace(dealloc, &Values::from_elem(no, dealloc.results(rw).len()));
    Some(())
}

/// `dealloc (%m, %n) if (false, %b)` becomes `dealloc (%n) if (%b)`. Such an entry neither frees nor adds to a
/// result.
pub(in crate::bufferization) fn never_freed(rw: &mut Rewriter<'_>, dealloc: Dealloc) -> Option<()> {
    let mut kept = entries(rw, dealloc);
    kept.retain(|entry| entry.1.constant_int(rw) != Some(0));
    set_entries(rw, dealloc, kept)
}

/// Whether `memref` is sure to be a new buffer. That of a tensor only may be.
fn is_allocation(ir: &Ir, memref: Value) -> bool {
    memref.op(ir).is_some_and(|op| !op.is::<ToBuffer>(ir) && has_effect_on(ir, op, EffectKind::Allocate, memref))
}

/// `dealloc` of the base from `extract_strided_metadata %m` becomes `dealloc (%m)`, if `%m` is a new buffer, and so
/// its whole allocation.
pub(in crate::bufferization) fn whole_allocations(rw: &mut Rewriter<'_>, dealloc: Dealloc) -> Option<()> {
    let mut entries = entries(rw, dealloc);
    for (memref, _) in &mut entries {
        let source = memref.producer::<ExtractMetadata>(rw).map(|metadata| metadata.source(rw));
        *memref = source.filter(|&source| is_allocation(rw, source)).unwrap_or(*memref);
    }
    set_entries(rw, dealloc, entries)
}

/// `%m = alloc; dealloc (%m)` loses both, if that is the only use of `%m` and its op does nothing but allocate.
pub(in crate::bufferization) fn unused_allocations(rw: &mut Rewriter<'_>, dealloc: Dealloc) -> Option<()> {
    let only_allocates = |memref: Value| {
        is_allocation(rw, memref) && memref.op(rw).and_then(|op| op.own_effects(rw)).is_some_and(|all| all.len() == 1)
    };
    let (unused, kept): (Vec<_>, _) =
        entries(rw, dealloc).into_iter().partition(|entry| entry.0.has_one_use(rw) && only_allocates(entry.0));
    set_entries(rw, dealloc, kept)?;
    let allocations: Vec<Op> = unused.iter().filter_map(|entry| entry.0.op(rw)).filter(|op| op.is_unused(rw)).collect();
    for op in allocations {
        rw.erase(op);
    }
    Some(())
}
