//! What is known of the buffer of each tensor: with which others it *may* overlap, and which one it surely *is*.

use std::collections::BTreeMap;

use ir_core::{Ir, Op};
use ir_dialects::shapes::{Mixed, Slice};
use rustc_hash::FxHashMap;

use super::timeline::Time;
use crate::union_find::{Merge, SetId, UnionFind};

/// Where a tensor is held.
#[derive(Clone, Copy, Debug)]
pub(super) struct Held {
    pub class: SetId,
    pub place: Place,
    /// Whether its contents mean nothing, so that no write can destroy them.
    pub is_undefined: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Read {
    pub reader: Op,
    /// The part that it does not look at.
    pub spared: Option<Place>,
    /// Whether it is on a later trip of a loop.
    pub repeats: bool,
}

/// The tensors that may share a buffer.
#[derive(Default)]
pub(super) struct Class {
    /// By their time, and a number that keeps them apart.
    pub reads: BTreeMap<(Time, u32), Read>,
    /// When its oldest buffer was made.
    pub oldest: Time,
    pub is_read_only: bool,
    /// Whether something out of sight may read it.
    pub has_escaped: bool,
    /// How many running loops have taken its buffer for a carried value.
    pub loans: u32,
    pub is_written: bool,
}

impl Class {
    pub fn escape(&mut self) {
        self.has_escaped = true;
    }

    pub fn is_writable(&self) -> bool {
        !self.is_read_only && !self.has_escaped && self.loans == 0
    }
}

impl Merge for Class {
    fn merge(&mut self, mut other: Self) {
        // The smaller moves into the larger, so that no read moves often.
        if self.reads.len() < other.reads.len() {
            std::mem::swap(&mut self.reads, &mut other.reads);
        }
        self.reads.extend(other.reads);
        self.oldest = self.oldest.min(other.oldest);
        self.is_read_only |= other.is_read_only;
        self.has_escaped |= other.has_escaped;
        self.loans += other.loans;
        self.is_written |= other.is_written;
    }
}

#[derive(Default)]
pub(super) struct Classes {
    sets: UnionFind<Class>,
    read_count: u32,
}

impl Classes {
    pub fn fresh(&mut self, time: Time) -> SetId {
        self.sets.add(Class { oldest: time, ..Class::default() })
    }

    pub fn find(&mut self, class: SetId) -> SetId {
        self.sets.find(class)
    }

    pub fn get(&mut self, class: SetId) -> &mut Class {
        self.sets.record(class)
    }

    pub fn unite(&mut self, one: SetId, other: SetId) {
        self.sets.unite(one, other);
    }

    pub fn add_read(&mut self, class: SetId, time: Time, read: Read) {
        self.read_count += 1;
        self.sets.record(class).reads.insert((time, self.read_count), read);
    }
}

/// Some memory. Tensors in one place have the same elements at the same addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place(u32);

#[derive(Default)]
pub(super) struct Places {
    /// The place that each lies within.
    parents: Vec<Option<Place>>,
    slices: FxHashMap<(Place, Vec<Mixed>), Place>,
}

impl Places {
    fn add(parents: &mut Vec<Option<Place>>, parent: Option<Place>) -> Place {
        parents.push(parent);
        Place(parents.len() as u32 - 1)
    }

    pub fn fresh(&mut self) -> Place {
        Self::add(&mut self.parents, None)
    }

    pub fn somewhere_in(&mut self, whole: Place) -> Place {
        Self::add(&mut self.parents, Some(whole))
    }

    pub fn slice(&mut self, ir: &Ir, whole: Place, slice: &Slice) -> Place {
        let entries = slice.offsets.iter().chain(&slice.sizes).chain(&slice.strides);
        let key = entries.map(|entry| entry.folded(ir)).collect();
        *self.slices.entry((whole, key)).or_insert_with(|| Self::add(&mut self.parents, Some(whole)))
    }

    /// Whether `part` is known to lie within `whole`.
    pub fn is_within(&self, part: Place, whole: Place) -> bool {
        const DEEPEST: usize = 32;
        std::iter::successors(Some(part), |place| self.parents[place.0 as usize])
            .take(DEEPEST)
            .any(|outer| outer == whole)
    }
}
