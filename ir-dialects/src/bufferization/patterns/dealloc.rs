//! Patterns that spare allocations and the freeing of them.

use ir_core::interfaces::{Effect, EffectKind};
use ir_core::{Attr, Ir, Op, Rewriter, Traits, Type, Types, Value, Values, Walk};
use rustc_hash::FxHashMap;

use crate::arith::build::{self, BinaryOp};
use crate::bufferization::ops::{CloneBuffer, Dealloc};
use crate::memref::casts::{CASTS, can_cast};
use crate::memref::ops::ExtractMetadata;

/// How many views, users or later ops are looked at for one clone, so that many clones take linear time.
const MAX_SEARCH: usize = 256;

fn has_effect_on(ir: &Ir, op: Op, kind: EffectKind, value: Value) -> bool {
    op.own_effects(ir).is_some_and(|effects| effects.contains(&kind.on(value)))
}

/// The op that frees `buffer`, if any does; `None` if several might.
fn freed_by(ir: &Ir, buffer: Value) -> Option<Option<Op>> {
    buffer.users(ir).nth(MAX_SEARCH).is_none().then_some(())?;
    let mut ops = buffer.users(ir).filter(|&user| has_effect_on(ir, user, EffectKind::Free, buffer));
    Some(ops.next()).filter(|_| ops.next().is_none())
}

/// The buffer that `view` is a view of.
fn viewed(ir: &Ir, view: Value) -> Option<Value> {
    let op = view.op(ir).filter(|op| op.name(ir).dialect() == "memref" && op.has(ir, Traits::SPECULATABLE))?;
    op.operands(ir).get(view.index(ir)).copied().filter(|source| source.ty(ir).is_memref())
}

/// The first op after `start` in its block that frees a buffer, or holds an op that frees one from outside.
fn first_to_free(ir: &Ir, start: Op) -> Option<Op> {
    let mut budget = MAX_SEARCH;
    let first = std::iter::successors(start.next(ir), |op| op.next(ir)).find(|&outer| {
        let is_local =
            |buffer: Value| is_allocation(ir, buffer) && buffer.op(ir).is_some_and(|op| outer.contains(ir, op));
        let frees = |effect: &Effect| effect.kind == EffectKind::Free && !effect.value.is_some_and(is_local);
        !outer.walk(ir, &mut |op| {
            budget -= 1;
            if budget == 0 || op.own_effects(ir).is_some_and(|all| all.iter().any(frees)) {
                Walk::Stop
            } else {
                Walk::Enter
            }
        })
    });
    first.filter(|_| budget > 0)
}

/// A clone goes if it, or its source, is freed in the same block before anything else is.
pub(in crate::bufferization) fn needless_clone(rw: &mut Rewriter<'_>, clone: CloneBuffer) -> Option<()> {
    let (source, output) = (clone.input(rw), clone.output(rw));
    (source.ty(rw) == output.ty(rw) || can_cast(source.ty(rw), output.ty(rw))).then_some(())?;
    let owner = std::iter::successors(Some(source), |&view| viewed(rw, view)).take(MAX_SEARCH).last()?;
    let candidates = [freed_by(rw, output)?, freed_by(rw, owner)?];
    if matches!(candidates, [Some(one), Some(other)] if one.block(rw) == other.block(rw)) {
        return None;
    }
    let redundant =
        candidates.into_iter().flatten().find(|op| op.block(rw) == clone.block(rw) && op.results(rw).is_empty())?;
    (first_to_free(rw, *clone)? == redundant).then_some(())?;
    CASTS.replace(rw, *clone, source)?;
    rw.erase(redundant);
    Some(())
}

fn entries(ir: &Ir, dealloc: Dealloc) -> Vec<(Value, Value)> {
    dealloc.memrefs(ir).iter().copied().zip(dealloc.conditions(ir).iter().copied()).collect()
}

/// Gives `dealloc` these buffers and conditions, unless it has them already.
fn set_entries(rw: &mut Rewriter<'_>, dealloc: Dealloc, new: Vec<(Value, Value)>) -> Option<()> {
    (new != entries(rw, dealloc)).then_some(())?;
    let (memrefs, conditions): (Values, Values) = new.into_iter().unzip();
    rw.modify(dealloc, |ir| {
        ir.set_operand_group(*dealloc, 0, &memrefs);
        ir.set_operand_group(*dealloc, 1, &conditions);
    });
    Some(())
}

/// A buffer that is listed twice is freed if either condition holds.
pub(in crate::bufferization) fn repeated_buffers(rw: &mut Rewriter<'_>, dealloc: Dealloc) -> Option<()> {
    let (mut merged, mut positions) = (Vec::<(Value, Value)>::new(), FxHashMap::default());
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

pub(in crate::bufferization) fn repeated_retained(rw: &mut Rewriter<'_>, dealloc: Dealloc) -> Option<()> {
    let (mut retained, mut positions) = (Values::new(), FxHashMap::default());
    let position = |&memref: &Value| {
        *positions.entry(memref).or_insert_with(|| {
            retained.push(memref);
            retained.len() - 1
        })
    };
    let sources: Vec<usize> = dealloc.retained(rw).iter().map(position).collect();
    (retained.len() < sources.len()).then_some(())?;
    let state = Dealloc::at(dealloc.location(rw)).operands(dealloc.memrefs(rw)).operands(dealloc.conditions(rw));
    let new = rw.insert(state.operands(&retained).results(&Types::from_elem(Type::I1, retained.len())));
    let results: Values = sources.into_iter().map(|source| new.result(rw, source)).collect();
    rw.replace(dealloc, &results);
    Some(())
}

pub(in crate::bufferization) fn nothing_to_free(rw: &mut Rewriter<'_>, dealloc: Dealloc) -> Option<()> {
    dealloc.memrefs(rw).is_empty().then_some(())?;
    let no = rw.value(build::constant(Attr::bool(false), dealloc.location(rw)));
    rw.replace(dealloc, &Values::from_elem(no, dealloc.results(rw).len()));
    Some(())
}

pub(in crate::bufferization) fn never_freed(rw: &mut Rewriter<'_>, dealloc: Dealloc) -> Option<()> {
    let mut kept = entries(rw, dealloc);
    kept.retain(|entry| entry.1.constant_int(rw) != Some(0));
    set_entries(rw, dealloc, kept)
}

fn is_allocation(ir: &Ir, memref: Value) -> bool {
    memref.op(ir).is_some_and(|op| has_effect_on(ir, op, EffectKind::Allocate, memref))
}

/// A new buffer is its whole allocation, so there is no need to ask for that.
pub(in crate::bufferization) fn whole_allocations(rw: &mut Rewriter<'_>, dealloc: Dealloc) -> Option<()> {
    let mut entries = entries(rw, dealloc);
    for (memref, _) in &mut entries {
        let source = memref.producer::<ExtractMetadata>(rw).map(|metadata| metadata.source(rw));
        *memref = source.filter(|&source| is_allocation(rw, source)).unwrap_or(*memref);
    }
    set_entries(rw, dealloc, entries)
}

/// A buffer that is only freed need not be allocated.
pub(in crate::bufferization) fn unused_allocations(rw: &mut Rewriter<'_>, dealloc: Dealloc) -> Option<()> {
    let only_allocates = |memref: Value| {
        memref
            .op(rw)
            .and_then(|op| op.own_effects(rw))
            .is_some_and(|effects| *effects == [EffectKind::Allocate.on(memref)])
    };
    let (unused, kept): (Vec<_>, _) =
        entries(rw, dealloc).into_iter().partition(|entry| entry.0.has_one_use(rw) && only_allocates(entry.0));
    set_entries(rw, dealloc, kept)?;
    let allocations: Vec<Op> = unused.iter().filter_map(|entry| entry.0.op(rw)).filter(|op| op.is_unused(rw)).collect();
    allocations.into_iter().for_each(|op| rw.erase(op));
    Some(())
}
