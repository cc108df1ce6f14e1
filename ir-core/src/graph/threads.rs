//! Editing several functions at once, with no lock and no `unsafe`: each thread gets an `Ir` of its
//! own that owns the zones lent to it and can read the root zone. A handle into a zone that
//! another thread holds finds no page, and panics.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::storage::{Parcel, ROOT_ZONE, Storage, ZoneId};
use super::{Ir, Op, Use, Value};
use crate::threads::map_in_parallel;

/// Building parts of one program on several threads.
impl Ir {
    /// An `Ir` with nothing in it, whose handles will stay valid when this one [absorbs](Self::absorb) it.
    pub(crate) fn new_fragment(&self) -> Ir {
        Ir::with_storage(self.context.clone(), Storage::new(self.storage.tables.sibling(), None), self.holdings.clone())
    }

    /// Takes over the records of `fragment`, as if they had been made here and now.
    pub(crate) fn absorb(&mut self, mut fragment: Ir) {
        self.may_have_carried_ops |= fragment.may_have_carried_ops;
        for zone in 0..fragment.storage.zones.len() as ZoneId {
            let is_body = zone != ROOT_ZONE && self.is_outside_functions();
            let id = if is_body { self.storage.zones.len() as ZoneId } else { self.zone };
            self.storage.put_zone(Parcel { id, ..fragment.storage.take_zone(zone) });
        }
    }

    /// How many threads to read it with. For a small program, starting one costs more than it saves.
    pub(crate) fn threads_worth_using(&self) -> usize {
        const FEWEST_PAGES: usize = 15;
        if self.storage.tables.ops.page_count() < FEWEST_PAGES { 1 } else { self.context.threads() }
    }

    /// Gives `value` the uses of its `stand_in`, in the order that they would have had without one.
    pub(crate) fn settle_stand_in(&mut self, stand_in: Value, value: Value) {
        let uses: SmallVec<[Use; 8]> = stand_in.uses(self).collect();
        for used in uses.into_iter().rev() {
            self.set_operand(used.op(), used.index(), value);
        }
    }

    /// Whether what is made now belongs to no function's body.
    pub(crate) fn is_outside_functions(&self) -> bool {
        self.zone == ROOT_ZONE
    }
}

impl Ir {
    /// The zone that holds all regions of `op`, if it can be lent.
    fn lendable_zone(&self, op: Op) -> Option<ZoneId> {
        let zone = op.regions(self).first()?.zone(self);
        let is_whole = op.regions(self).iter().all(|region| region.zone(self) == zone);
        (zone != ROOT_ZONE && is_whole && !self.storage.zones[zone as usize].pinned).then_some(zone)
    }

    /// Stores the bodies of the functions that are made from now on apart from the earlier ones. Bodies that are
    /// still empty are otherwise stored together, and [`edit_bodies`](Self::edit_bodies) then fills them on one thread.
    pub fn start_body_group(&mut self) {
        self.open_body_zone = None;
    }

    /// Calls `edit` for each of `functions`, on several threads if the context allows, and gives the
    /// answers in order.
    ///
    /// `edit` may change what lies inside its op's regions. It may read, but not change, the op itself
    /// and the ops around it, and must leave the bodies of other functions alone.
    pub fn edit_bodies<R: Send>(&mut self, functions: &[Op], edit: impl Fn(&mut Ir, Op) -> R + Sync) -> Vec<R> {
        let mut groups: Vec<(ZoneId, Vec<usize>)> = Vec::new();
        let mut group_of_zone = FxHashMap::default();
        if functions.len() > 1 && self.storage.outer.is_none() && self.context.threads() > 1 {
            for (position, zone) in
                functions.iter().enumerate().filter_map(|(at, &op)| Some((at, self.lendable_zone(op)?)))
            {
                let group = *group_of_zone.entry(zone).or_insert_with(|| {
                    groups.push((zone, Vec::new()));
                    groups.len() - 1
                });
                groups[group].1.push(position);
            }
        }
        let mut answers: Vec<Option<R>> = functions.iter().map(|_| None).collect();
        if groups.len() > 1 {
            let jobs: Vec<_> =
                groups.into_iter().map(|(zone, positions)| (self.storage.take_zone(zone), positions)).collect();
            let empty = self.storage.tables.sibling();
            let outer = Arc::new(std::mem::replace(&mut self.storage.tables, empty));
            let new_worker = || {
                let storage = Storage::new(outer.sibling(), Some(outer.clone()));
                let mut ir = Ir::with_storage(self.context.clone(), storage, self.holdings.clone());
                ir.root = self.root;
                ir.resources = self.resources.clone();
                ir.may_have_carried_ops = self.may_have_carried_ops;
                ir
            };
            let done = map_in_parallel(self.context.threads(), jobs, new_worker, |ir, (parcel, positions)| {
                let zone = parcel.id;
                ir.storage.put_zone(parcel);
                ir.zone = zone;
                let answers: Vec<_> = positions.into_iter().map(|at| (at, edit(ir, functions[at]))).collect();
                (ir.storage.take_zone(zone), answers, ir.may_have_carried_ops)
            });
            self.storage.tables = Arc::into_inner(outer).expect("the workers have ended");
            for (parcel, group_answers, may_have_carried_ops) in done {
                self.may_have_carried_ops |= may_have_carried_ops;
                self.storage.put_zone(parcel);
                for (position, answer) in group_answers {
                    answers[position] = Some(answer);
                }
            }
        }
        let mut edit_here = |op: Op| {
            let body = op.regions(self).first().map_or(self.zone, |region| region.zone(self));
            let outer = std::mem::replace(&mut self.zone, body);
            let answer = edit(self, op);
            self.zone = outer;
            answer
        };
        answers.into_iter().zip(functions).map(|(answer, &op)| answer.unwrap_or_else(|| edit_here(op))).collect()
    }
}
