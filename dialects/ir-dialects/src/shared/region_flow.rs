//! Canonicalizing what flows through any [`RegionFlow`] op: values that never change, that are passed
//! twice, or that nobody reads.
//!
//! An *input* is a region argument or a result of the op that receives values. A *sender* is the op
//! itself or one of its terminators.

use std::hash::BuildHasher;
use std::ops::Range;

use ir_core::interfaces::{FlowTarget, RegionFlow, flow_operands};
use ir_core::{Ir, Op, Region, Rewriter, Value, Values};
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::regions::{erase_arguments, remove_results};

/// Somewhere that control arrives at with values.
struct Place {
    target: FlowTarget,
    inputs: Values,
    /// The number of its first input among those of all places.
    first: usize,
    /// Each sender, and which of its operands it passes.
    senders: SmallVec<[(Op, Range<usize>); 2]>,
}

impl Place {
    /// What is passed to the input at `position`, by each sender.
    fn passed(&self, ir: &Ir, position: usize) -> impl Iterator<Item = Value> {
        self.senders.iter().map(move |(sender, range)| sender.operand(ir, range.start + position))
    }
}

/// Which values from elsewhere can reach an input.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    None,
    Only(Value),
    Several,
}

impl Origin {
    fn or(self, other: Origin) -> Origin {
        match (self, other) {
            (Origin::None, known) | (known, Origin::None) => known,
            _ if self == other => self,
            _ => Origin::Several,
        }
    }
}

struct Flow {
    op: Op,
    places: SmallVec<[Place; 3]>,
}

/// The pattern. The op's senders must each pass the same operands to all their targets, and none of them
/// may be counted in segment sizes.
pub(crate) fn simplify_region_flow(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    // Most loops and conditionals pass nothing.
    let passes = |region: &Region| {
        region.last_block(rw).and_then(|block| block.last_op(rw)).is_some_and(|exit| !exit.operands(rw).is_empty())
    };
    if op.results(rw).is_empty() && !op.regions(rw).iter().any(passes) {
        return None;
    }
    let flow = Flow::of(rw, op)?;
    flow.bypass_invariants(rw).or_else(|| flow.merge_twins(rw)).or_else(|| flow.remove_unread(rw))
}

impl Flow {
    fn of(ir: &Ir, op: Op) -> Option<Flow> {
        let interface = op.interface::<dyn RegionFlow>(ir)?;
        let mut places: SmallVec<[Place; 3]> = SmallVec::new();
        let mut add = |sender, passed: Range<usize>, target| {
            if passed.is_empty() {
                return;
            }
            match places.iter_mut().find(|place| place.target == target) {
                Some(place) => place.senders.push((sender, passed)),
                None => {
                    let first = places.last().map_or(0, |last| last.first + last.inputs.len());
                    let inputs = interface.inputs(ir, op, target);
                    places.push(Place { target, inputs, first, senders: smallvec![(sender, passed)] });
                }
            }
        };
        for target in interface.targets(ir, op, None) {
            add(op, interface.entry_operands(ir, op, target), target);
        }
        for &region in op.regions(ir) {
            let targets = interface.targets(ir, op, Some(region));
            for exit in region.blocks(ir).filter_map(|block| block.last_op(ir)) {
                // An unknown terminator might pass anything, to anywhere.
                if !exit.def(ir).is_registered() {
                    return None;
                }
                for &target in &targets {
                    add(exit, flow_operands(ir, exit, target).unwrap_or_default(), target);
                }
            }
        }
        (!places.is_empty()).then_some(Flow { op, places })
    }

    /// The number of `value` among all inputs, if it is one.
    fn number(&self, ir: &Ir, value: Value) -> Option<usize> {
        self.places.iter().find_map(|place| {
            let position = value.index(ir).checked_sub(place.inputs[0].index(ir))?;
            (place.inputs.get(position) == Some(&value)).then_some(place.first + position)
        })
    }

    /// The origin of each input.
    fn origins(&self, ir: &Ir) -> SmallVec<[Origin; 8]> {
        let mut origins: SmallVec<[Origin; 8]> = SmallVec::new();
        // Pairs of an input and another that it is passed to.
        let mut links: SmallVec<[(usize, usize); 8]> = SmallVec::new();
        for place in &self.places {
            for position in 0..place.inputs.len() {
                let mut origin = Origin::None;
                for value in place.passed(ir, position) {
                    match self.number(ir, value) {
                        Some(from) => links.push((from, origins.len())),
                        None => origin = origin.or(Origin::Only(value)),
                    }
                }
                origins.push(origin);
            }
        }
        links.sort_unstable();
        let mut pending: SmallVec<[usize; 8]> = links.iter().map(|link| link.0).collect();
        pending.dedup();
        while let Some(from) = pending.pop() {
            let onward = links[links.partition_point(|link| link.0 < from)..].iter().take_while(|link| link.0 == from);
            for &(_, to) in onward {
                let joined = origins[to].or(origins[from]);
                if std::mem::replace(&mut origins[to], joined) != joined {
                    pending.push(to);
                }
            }
        }
        origins
    }

    /// `for iter_args(%a = %x) { use %a; yield %a }` becomes `{ use %x; … }`. Only if that one value, from outside the
    /// op, is all that can reach the input. Equal types play no part, so a `?` extent that changes does no harm.
    fn bypass_invariants(&self, rw: &mut Rewriter<'_>) -> Option<()> {
        let mut changed = None;
        for (&input, origin) in self.places.iter().flat_map(|place| &place.inputs).zip(self.origins(rw)) {
            if let Origin::Only(value) = origin
                && !input.is_unused(rw)
                && value.block(rw).and_then(|block| block.parent(rw)) != Some(self.op)
            {
                rw.replace_uses(input, value);
                changed = Some(());
            }
        }
        changed
    }

    /// `iter_args(%a = %x, %b = %x) { use %b; yield %y, %y }` becomes `{ use %a; … }`. Only if every sender passes the
    /// same value to both.
    fn merge_twins(&self, rw: &mut Rewriter<'_>) -> Option<()> {
        let mut twins: SmallVec<[(usize, Value, Value); 4]> = SmallVec::new();
        for place in self.places.iter().filter(|place| place.inputs.len() > 1) {
            let hash =
                |position| place.passed(rw, position).fold(0, |hash, value| FxBuildHasher.hash_one((hash, value)));
            let mut hashed: SmallVec<[(u64, usize); 8]> = (0..place.inputs.len()).map(|at| (hash(at), at)).collect();
            hashed.sort_unstable();
            for alike in hashed.chunk_by(|a, b| a.0 == b.0) {
                for (count, &(_, later)) in
                    alike.iter().enumerate().filter(|entry| !place.inputs[entry.1.1].is_unused(rw))
                {
                    let first =
                        alike[..count].iter().find(|entry| place.passed(rw, entry.1).eq(place.passed(rw, later)));
                    twins.extend(first.map(|first| (place.first + later, place.inputs[later], place.inputs[first.1])));
                }
            }
        }
        twins.sort_unstable_by_key(|twin| twin.0);
        for &(_, later, first) in &twins {
            rw.replace_uses(later, first);
        }
        twins.first().map(drop)
    }

    /// `%r = for iter_args(%a = %x) { yield %y }` becomes `for { }`. Only if every input that gets those operands is
    /// unused.
    fn remove_unread(&self, rw: &mut Rewriter<'_>) -> Option<()> {
        if !self.places.iter().flat_map(|place| &place.inputs).any(|input| input.is_unused(rw)) {
            return None;
        }
        let unread: Vec<Vec<bool>> = self.places.iter().map(|place| self.unread_positions(rw, place)).collect();
        unread.iter().flatten().find(|&&is_unread| is_unread)?;
        let mut edited = FxHashSet::default();
        let mut dropped_results = None;
        for (place, unread) in self.places.iter().zip(&unread).filter(|entry| entry.1.contains(&true)) {
            let is_dropped =
                |start: usize, index: usize| index.checked_sub(start).and_then(|at| unread.get(at)) == Some(&true);
            for (sender, range) in place.senders.iter().filter(|sender| edited.insert(sender.0)) {
                let operands = sender.operands(rw).iter().enumerate();
                let kept: Values =
                    operands.filter(|entry| !is_dropped(range.start, entry.0)).map(|entry| *entry.1).collect();
                rw.modify(*sender, |ir| ir.set_operands(*sender, &kept));
            }
            let start = place.inputs[0].index(rw);
            match place.inputs[0].argument_of(rw) {
                Some(block) => erase_arguments(rw, self.op, block, |index| is_dropped(start, index)),
                None => {
                    dropped_results =
                        Some((0..self.op.results(rw).len()).map(|index| is_dropped(start, index)).collect::<Vec<_>>())
                }
            }
        }
        if let Some(dropped) = dropped_results {
            remove_results(rw, self.op, &dropped);
        }
        Some(())
    }

    /// For each input of `place`, whether it is unused, as are those elsewhere that get the same operands.
    fn unread_positions(&self, ir: &Ir, place: &Place) -> Vec<bool> {
        let shares_operands = |other: &&Place| {
            std::ptr::eq(*other, place) || other.senders.iter().any(|sender| place.senders.contains(sender))
        };
        let tied: SmallVec<[&Place; 3]> = self.places.iter().filter(shares_operands).collect();
        (0..place.inputs.len()).map(|position| tied.iter().all(|place| place.inputs[position].is_unused(ir))).collect()
    }
}
