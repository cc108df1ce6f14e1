//! Where the graph's records live.
//!
//! Each kind of record has a table of pages, and each page is a small arena that belongs to one
//! *zone*. A handle is a page number and a slot, so it is four bytes, stays valid until its record
//! is erased, and means one thing in the whole process. Function bodies fill zones of their own. A zone
//! that no link leaves can be lent, page by page, to another thread; see `threads.rs`.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};

use la_arena::{Arena, Idx, RawIdx};
use rustc_hash::FxHashMap;

use super::data::{BlockData, LinkData, OpData, RegionData, ValueData};
use super::duplicate::Renumber;
use super::page_numbers::{Lease, Pool};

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

pub(super) type ZoneId = u32;
/// The zone of modules and of the function ops themselves. It is never lent.
pub(super) const ROOT_ZONE: ZoneId = 0;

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
    fn own_page(&mut self, number: u32) -> &mut Page<T> {
        self.page_mut(number as usize).expect("a zone's pages are in its table")
    }

    #[inline]
    fn get(&self, slot: Slot) -> Option<&T> {
        self.page(slot.page())?.get(slot)
    }

    /// Whether the record is here, or was before it was erased.
    fn has_slot(&self, slot: Slot) -> bool {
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
    fn push_run(&mut self, zone: ZoneId, owned: &mut Vec<u32>, count: usize, mut make: impl FnMut() -> T) -> Slot {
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

    #[cold]
    fn open_pages(&mut self, zone: ZoneId, owned: &mut Vec<u32>, count: usize) -> u32 {
        let first = self.lease.take(count as u32);
        for number in first..first + count as u32 {
            self.put(number, Page { slots: Arena::with_capacity(PAGE_SLOTS), zone });
            owned.push(number);
        }
        first
    }

    fn put(&mut self, number: u32, page: Page<T>) {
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
    fn renumber(&self, mut old: Vec<u32>) -> PageMap {
        old.sort_unstable();
        let mut numbers = FxHashMap::default();
        for run in old.chunk_by(|low, high| low + 1 == *high) {
            numbers.extend(run.iter().map(|&number| number as usize).zip(self.lease.take(run.len() as u32)..));
        }
        PageMap(numbers)
    }

    /// Copies the page `old` of `source`, and gives its number here.
    fn copy_page(&mut self, source: &Self, old: u32, numbers: &PageMap, new: &Renumbering) -> u32 {
        let page = source.page(old as usize).expect("a zone's pages are in its table");
        let slots = page.slots.values().map(|record| record.renumbered(new)).collect();
        let number = numbers.0[&(old as usize)];
        self.put(number, Page { slots, zone: page.zone });
        number
    }
}

/// A kind of record, and the way to its table.
pub(super) trait Record: Sized {
    const NOUN: &str;
    fn pool() -> &'static Mutex<Pool>;
    fn table(tables: &Tables) -> &Table<Self>;
    fn table_mut(tables: &mut Tables) -> &mut Table<Self>;
    fn pages(zone: &mut Zone) -> &mut Vec<u32>;
}

macro_rules! tables {
    ($($field:ident: $record:ty = $noun:literal,)*) => {
        #[derive(Default)]
        pub(super) struct Tables {
            $(pub $field: Table<$record>,)*
        }

        /// The page numbers of one zone, by table.
        #[derive(Default)]
        pub(super) struct Zone {
            $($field: Vec<u32>,)*
            /// Whether a link joins it to another zone, so that it cannot be lent.
            pub pinned: bool,
        }

        /// A zone on its way to or from another thread.
        pub(super) struct Parcel {
            pub id: ZoneId,
            pub zone: Zone,
            $(pub $field: Vec<Page<$record>>,)*
        }

        /// The page numbers of a clone, by table.
        pub(super) struct Renumbering {
            $(pub $field: PageMap,)*
        }

        impl Tables {
            /// Tables with no pages that belong to the same program.
            pub fn sibling(&self) -> Tables {
                Tables { $($field: Table::with_lease(self.$field.lease.clone()),)* }
            }
        }

        impl Storage {
            /// A copy under other page numbers.
            pub fn duplicate(&self) -> (Storage, Renumbering) {
                let mut tables = Tables::default();
                let new = Renumbering {
                    $($field: tables.$field.renumber(self.zones.iter().flat_map(|zone| &zone.$field).copied().collect()),)*
                };
                let mut zones = Vec::new();
                for zone in &self.zones {
                    $(let copy_page = |&old| tables.$field.copy_page(&self.tables.$field, old, &new.$field, &new);
                    let $field = zone.$field.iter().map(copy_page).collect();)*
                    zones.push(Zone { $($field,)* pinned: zone.pinned });
                }
                (Storage { tables, zones, outer: None }, new)
            }

            pub fn take_zone(&mut self, id: ZoneId) -> Parcel {
                let zone = std::mem::take(&mut self.zones[id as usize]);
                $(let $field = zone.$field.iter().map(|&page| std::mem::take(self.tables.$field.own_page(page))).collect();)*
                Parcel { id, zone, $($field,)* }
            }

            pub fn put_zone(&mut self, parcel: Parcel) {
                self.make_zone(parcel.id);
                let zone = &mut self.zones[parcel.id as usize];
                zone.pinned |= parcel.zone.pinned;
                $(for (&number, page) in parcel.zone.$field.iter().zip(parcel.$field) {
                    self.tables.$field.put(number, Page { zone: parcel.id, ..page });
                    zone.$field.push(number);
                })*
            }
        }

        $(impl Record for $record {
            const NOUN: &str = $noun;
            fn pool() -> &'static Mutex<Pool> {
                static POOL: Mutex<Pool> = Mutex::new(Pool::new());
                &POOL
            }
            #[inline]
            fn table(tables: &Tables) -> &Table<Self> { &tables.$field }
            #[inline]
            fn table_mut(tables: &mut Tables) -> &mut Table<Self> { &mut tables.$field }
            #[inline]
            fn pages(zone: &mut Zone) -> &mut Vec<u32> { &mut zone.$field }
        })*
    };
}

tables! {
    ops: OpData = "an op",
    values: ValueData = "a value",
    links: LinkData = "a use",
    blocks: BlockData = "a block",
    regions: RegionData = "a region",
}

pub(super) struct Storage {
    pub tables: Tables,
    pub zones: Vec<Zone>,
    /// On a worker thread: the zones that were not lent, to read only.
    pub outer: Option<Arc<Tables>>,
}

impl Storage {
    pub fn new(tables: Tables, outer: Option<Arc<Tables>>) -> Self {
        Self { tables, zones: vec![Zone::default()], outer }
    }

    pub fn make_zone(&mut self, id: ZoneId) {
        if self.zones.len() <= id as usize {
            self.zones.resize_with(id as usize + 1, Zone::default);
        }
    }

    pub fn op_pages(&self, zone: ZoneId) -> usize {
        self.zones[zone as usize].ops.len()
    }

    #[inline]
    pub fn find<T: Record>(&self, slot: Slot) -> Option<&T> {
        T::table(&self.tables).get(slot).or_else(|| T::table(self.outer.as_ref()?).get(slot))
    }

    #[inline]
    pub fn get<T: Record>(&self, slot: Slot) -> &T {
        match T::table(&self.tables).pages.get(slot.page()).and_then(|page| page.get(slot)) {
            Some(record) => record,
            None => self.get_elsewhere(slot),
        }
    }

    #[cold]
    #[inline(never)]
    fn get_elsewhere<T: Record>(&self, slot: Slot) -> &T {
        self.find(slot).unwrap_or_else(|| self.refuse::<T>(slot))
    }

    #[inline]
    pub fn get_mut<T: Record>(&mut self, slot: Slot) -> &mut T {
        let table = T::table_mut(&mut self.tables);
        match table.page_mut(slot.page()).and_then(|page| page.entry(slot)) {
            Some(Some(record)) => record,
            Some(None) => erased(T::NOUN),
            None => not_held(T::NOUN, self.outer.is_some()),
        }
    }

    pub fn remove<T: Record>(&mut self, slot: Slot) -> T {
        let page = T::table_mut(&mut self.tables).page_mut(slot.page());
        let record = page.and_then(|page| page.entry(slot)?.take());
        record.unwrap_or_else(|| self.refuse::<T>(slot))
    }

    #[cold]
    #[inline(never)]
    fn refuse<T: Record>(&self, slot: Slot) -> ! {
        if T::table(&self.tables).has_slot(slot) { erased(T::NOUN) } else { not_held(T::NOUN, self.outer.is_some()) }
    }

    #[inline]
    pub fn push_run<T: Record>(&mut self, zone: ZoneId, count: usize, make: impl FnMut() -> T) -> Slot {
        T::table_mut(&mut self.tables).push_run(zone, T::pages(&mut self.zones[zone as usize]), count, make)
    }

    #[inline]
    pub fn push<T: Record>(&mut self, zone: ZoneId, record: T) -> Slot {
        let table = T::table_mut(&mut self.tables);
        let owned = T::pages(&mut self.zones[zone as usize]);
        let (number, page) = match owned.last().map(|&open| (open, table.own_page(open))) {
            Some((open, page)) if page.slots.len() < PAGE_SLOTS => (open, page),
            _ => {
                let new = table.open_pages(zone, owned, 1);
                (new, table.own_page(new))
            }
        };
        Slot::new(number, page.slots.alloc(Some(record)).into_raw().into_u32() as usize)
    }

    #[inline]
    pub fn zone_of<T: Record>(&self, slot: Slot) -> ZoneId {
        T::table(&self.tables).zone(slot)
    }

    /// Records that a link now joins two zones.
    #[inline]
    pub fn join(&mut self, one: ZoneId, other: ZoneId) {
        if one != other {
            self.zones[one as usize].pinned = true;
            self.zones[other as usize].pinned = true;
        }
    }
}

#[cold]
#[inline(never)]
fn erased(noun: &str) -> ! {
    panic!("{noun} was used that has been erased")
}

#[cold]
#[inline(never)]
fn not_held(noun: &str, on_worker: bool) -> ! {
    if on_worker {
        panic!("{noun} was used that lies outside the function that this thread may edit, or belongs to another `Ir`")
    }
    panic!("{noun} was used that belongs to another `Ir`; a handle works only with the `Ir` that made it")
}
