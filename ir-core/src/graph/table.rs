//! The pages of one kind of record, and the slots in them.

use std::num::NonZeroU32;
use std::sync::Arc;

use la_arena::{Arena, Idx, RawIdx};
use rustc_hash::FxHashMap;

use super::duplicate::Renumber;
use super::page_numbers::Lease;
use super::storage::{ROOT_ZONE, Record, Renumbering, ZoneId};

const SLOT_BITS: u32 = 8;
pub(super) const PAGE_SLOTS: usize = 1 << SLOT_BITS;

/// A page number and a slot in it. Page 0 is never used, which gives `Option` its niche.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Slot(NonZeroU32);

impl Slot {
    fn new(page: u32, index: usize) -> Slot {
        Slot(NonZeroU32::new(page << SLOT_BITS | index as u32).expect("page 0 is never handed out"))
    }

    #[inline]
    pub(super) fn number(self) -> u32 {
        self.0.get()
    }

    #[inline]
    pub(super) fn page(self) -> usize {
        (self.number() >> SLOT_BITS) as usize
    }

    #[inline]
    pub(super) fn index(self) -> usize {
        self.number() as usize % PAGE_SLOTS
    }

    /// The slot `count` further on in a run.
    #[inline]
    pub(super) fn plus(self, count: usize) -> Slot {
        Slot(self.0.saturating_add(count as u32))
    }
}

/// An erased record leaves `None` behind: arenas cannot remove, and a stale handle must be caught.
pub(super) struct Page<T> {
    slots: Arena<Option<T>>,
    zone: ZoneId,
}

impl<T> Default for Page<T> {
    fn default() -> Self {
        Self { slots: Arena::new(), zone: ROOT_ZONE }
    }
}

impl<T> Page<T> {
    pub fn moved_to(self, zone: ZoneId) -> Self {
        Self { zone, ..self }
    }

    #[inline]
    fn get(&self, slot: Slot) -> Option<&T> {
        if slot.index() < self.slots.len() { self.slots[idx(slot)].as_ref() } else { None }
    }

    #[inline]
    fn entry(&mut self, slot: Slot) -> Option<&mut Option<T>> {
        if slot.index() < self.slots.len() { Some(&mut self.slots[idx(slot)]) } else { None }
    }
}

/// A table is indexed by page number as far as this, and further by [`REACH_PER_PAGE`] for each page of its program.
/// That keeps its size in proportion to the program, however many others there are.
const LEAST_REACH: usize = 1024;
const REACH_PER_PAGE: usize = 64;

pub(super) struct Table<T> {
    /// By number, with an empty page for each that is held elsewhere.
    pages: Vec<Page<T>>,
    /// Those whose numbers are past the end of `pages`. Only a small program among many or huge ones has any.
    far_pages: FxHashMap<usize, Page<T>>,
    lease: Arc<Lease>,
}

impl<T: Record> Default for Table<T> {
    fn default() -> Self {
        Self::with_lease(Arc::new(Lease::new(T::pool())))
    }
}

#[inline]
fn idx<T>(slot: Slot) -> Idx<T> {
    Idx::from_raw(RawIdx::from_u32(slot.index() as u32))
}

impl<T> Table<T> {
    fn with_lease(lease: Arc<Lease>) -> Self {
        Self { pages: Vec::new(), far_pages: FxHashMap::default(), lease }
    }

    /// A table with no pages that belongs to the same program.
    pub fn sibling(&self) -> Self {
        Self::with_lease(self.lease.clone())
    }

    #[inline]
    fn page(&self, number: usize) -> Option<&Page<T>> {
        match self.pages.get(number) {
            Some(page) => Some(page),
            None if self.far_pages.is_empty() => None,
            None => self.far_page(number),
        }
    }

    #[cold]
    #[inline(never)]
    fn far_page(&self, number: usize) -> Option<&Page<T>> {
        self.far_pages.get(&number)
    }

    #[inline]
    fn page_mut(&mut self, number: usize) -> Option<&mut Page<T>> {
        if number < self.pages.len() { Some(&mut self.pages[number]) } else { self.far_page_mut(number) }
    }

    #[cold]
    #[inline(never)]
    fn far_page_mut(&mut self, number: usize) -> Option<&mut Page<T>> {
        self.far_pages.get_mut(&number)
    }

    /// A page that a zone lists.
    #[inline]
    pub fn own_page(&mut self, number: u32) -> &mut Page<T> {
        self.page_mut(number as usize).expect("a zone's pages are in its table")
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> Option<&T> {
        self.page(slot.page())?.get(slot)
    }

    /// Like [`get`](Self::get), without a look at the far pages.
    #[inline]
    pub fn get_near(&self, slot: Slot) -> Option<&T> {
        self.pages.get(slot.page())?.get(slot)
    }

    /// Where a record in a near page is or was, without a look at it.
    #[inline]
    pub fn place(&self, slot: Slot) -> Option<&Option<T>> {
        let slots = &self.pages.get(slot.page())?.slots;
        (slot.index() < slots.len()).then(|| &slots[idx(slot)])
    }

    #[inline]
    pub fn entry(&mut self, slot: Slot) -> Option<&mut Option<T>> {
        self.page_mut(slot.page())?.entry(slot)
    }

    /// Whether the record is here, or was before it was erased.
    pub fn has_slot(&self, slot: Slot) -> bool {
        self.page(slot.page()).is_some_and(|page| slot.index() < page.slots.len())
    }

    /// How many pages the program has, on all threads.
    pub fn page_count(&self) -> usize {
        self.lease.page_count()
    }

    /// The zone of a record. One that this thread does not hold counts as the root's.
    #[inline]
    pub fn zone(&self, slot: Slot) -> ZoneId {
        match self.pages.get(slot.page()) {
            Some(page) => page.zone,
            None => self.far_zone(slot),
        }
    }

    #[cold]
    #[inline(never)]
    fn far_zone(&self, slot: Slot) -> ZoneId {
        self.far_pages.get(&slot.page()).map_or(ROOT_ZONE, |page| page.zone)
    }

    /// Stores `count` records in consecutive slots, and gives the first. `owned` lists the zone's pages.
    #[inline]
    pub fn push_run(&mut self, zone: ZoneId, owned: &mut Vec<u32>, count: usize, mut make: impl FnMut() -> T) -> Slot {
        if let Some(&open) = owned.last() {
            let slots = &mut self.own_page(open).slots;
            let used = slots.len();
            if used + count <= PAGE_SLOTS {
                for _ in 0..count {
                    slots.alloc(Some(make()));
                }
                return Slot::new(open, used);
            }
        }
        let first = self.open_pages(zone, owned, count.div_ceil(PAGE_SLOTS));
        for position in 0..count {
            self.own_page(first + (position / PAGE_SLOTS) as u32).slots.alloc(Some(make()));
        }
        Slot::new(first, 0)
    }

    /// The first free slot of a zone, whose pages `owned` lists.
    #[inline(always)]
    pub fn next_slot(&mut self, zone: ZoneId, owned: &mut Vec<u32>) -> Slot {
        match owned.last().map(|&open| (open, self.own_page(open).slots.len())) {
            Some((open, used)) if used < PAGE_SLOTS => Slot::new(open, used),
            _ => Slot::new(self.open_pages(zone, owned, 1), 0),
        }
    }

    /// Stores a record in what is still the [next slot](Self::next_slot).
    #[inline(always)]
    pub fn fill(&mut self, slot: Slot, record: T) {
        let stored = self.own_page(slot.page() as u32).slots.alloc(Some(record));
        debug_assert!(stored == idx(slot));
    }

    #[cold]
    fn open_pages(&mut self, zone: ZoneId, owned: &mut Vec<u32>, count: usize) -> u32 {
        let first = self.lease.take(count as u32);
        for number in first..first + count as u32 {
            self.put(number, Page { slots: Arena::with_capacity(PAGE_SLOTS), zone });
            owned.push(number);
        }
        first
    }

    pub fn put(&mut self, number: u32, page: Page<T>) {
        let number = number as usize;
        if number >= self.pages.len() {
            if number >= LEAST_REACH + REACH_PER_PAGE * self.page_count() {
                self.far_pages.insert(number, page);
                return;
            }
            self.pages.resize_with(number + 1, Page::default);
            for (near, page) in self.far_pages.extract_if(|&far, _| far <= number) {
                self.pages[near] = page;
            }
        }
        self.pages[number] = page;
    }
}

/// The number that each page of a table has in a clone.
pub(super) struct PageMap(FxHashMap<usize, u32>);

impl PageMap {
    pub fn slot(&self, old: Slot) -> Slot {
        Slot::new(self.0[&old.page()], old.index())
    }
}

/// Cloning.
impl<T: Renumber> Table<T> {
    /// Takes a number for each of the `old` ones. Neighbours stay neighbours, as a run of links may span them.
    pub fn renumber(&self, mut old: Vec<u32>) -> PageMap {
        old.sort_unstable();
        let mut numbers = FxHashMap::default();
        for run in old.chunk_by(|low, high| low + 1 == *high) {
            numbers.extend(run.iter().map(|&number| number as usize).zip(self.lease.take(run.len() as u32)..));
        }
        PageMap(numbers)
    }

    /// Copies the page `old` of `source`, and gives its number here.
    pub fn copy_page(&mut self, source: &Self, old: u32, numbers: &PageMap, new: &Renumbering) -> u32 {
        let page = source.page(old as usize).expect("a zone's pages are in its table");
        let slots = page.slots.values().map(|record| record.renumbered(new)).collect();
        let number = numbers.0[&(old as usize)];
        self.put(number, Page { slots, zone: page.zone });
        number
    }
}
