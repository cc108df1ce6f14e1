//! Where the graph's records live.
//!
//! Each kind of record has a table of pages, and each page is a small arena that belongs to one
//! *zone*. A handle is a page number and a slot, so it is four bytes, stays valid until its record
//! is erased, and means one thing in the whole IR. Function bodies fill zones of their own. A zone
//! that no link leaves can be lent, page by page, to another thread; see `threads.rs`.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use la_arena::{Arena, Idx, RawIdx};

use super::data::{BlockData, LinkData, OpData, RegionData, ValueData};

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

pub(super) struct Table<T> {
    pages: Vec<Page<T>>,
    /// The next free page number, shared by all threads that work on one IR.
    next_page: Arc<AtomicU32>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), next_page: Arc::new(AtomicU32::new(1)) }
    }
}

#[inline]
fn idx<T>(slot: Slot) -> Idx<T> {
    Idx::from_raw(RawIdx::from_u32(slot.index() as u32))
}

impl<T> Table<T> {
    #[inline]
    pub fn get(&self, slot: Slot) -> Option<&T> {
        let slots = &self.pages.get(slot.page())?.slots;
        if slot.index() < slots.len() { slots[idx(slot)].as_ref() } else { None }
    }

    #[inline]
    pub fn entry(&mut self, slot: Slot) -> Option<&mut Option<T>> {
        let slots = &mut self.pages.get_mut(slot.page())?.slots;
        if slot.index() < slots.len() { Some(&mut slots[idx(slot)]) } else { None }
    }

    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    /// The zone of a record. One that this thread does not hold counts as the root's.
    #[inline]
    pub fn zone(&self, slot: Slot) -> ZoneId {
        self.pages.get(slot.page()).map_or(ROOT_ZONE, |page| page.zone)
    }

    /// Stores `count` records in consecutive slots, and gives the first. `owned` lists the zone's pages.
    #[inline]
    fn push_run(&mut self, zone: ZoneId, owned: &mut Vec<u32>, count: usize, mut make: impl FnMut() -> T) -> Slot {
        let mut page = match owned.last() {
            Some(&open) if self.pages[open as usize].slots.len() + count <= PAGE_SLOTS => open,
            _ => self.open_pages(zone, owned, count.div_ceil(PAGE_SLOTS)),
        };
        let first = Slot::new(page, self.pages[page as usize].slots.len());
        for _ in 0..count {
            let slots = &mut self.pages[page as usize].slots;
            slots.alloc(Some(make()));
            page += u32::from(slots.len() == PAGE_SLOTS);
        }
        first
    }

    #[cold]
    fn open_pages(&mut self, zone: ZoneId, owned: &mut Vec<u32>, count: usize) -> u32 {
        let first = self.next_page.fetch_add(count as u32, Ordering::Relaxed);
        assert!(
            (first as usize + count) >> (32 - SLOT_BITS) == 0,
            "an IR holds at most four billion records of a kind"
        );
        for number in first..first + count as u32 {
            self.put(number, Page { slots: Arena::with_capacity(PAGE_SLOTS), zone });
            owned.push(number);
        }
        first
    }

    fn put(&mut self, number: u32, page: Page<T>) {
        if self.pages.len() <= number as usize {
            self.pages.resize_with(number as usize + 1, Page::default);
        }
        self.pages[number as usize] = page;
    }
}

/// A kind of record, and the way to its table.
pub(super) trait Record: Sized {
    const NOUN: &str;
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

        impl Tables {
            /// Tables with no pages that hand out page numbers in step with these.
            pub fn sibling(&self) -> Tables {
                Tables { $($field: Table { pages: Vec::new(), next_page: self.$field.next_page.clone() },)* }
            }
        }

        impl Storage {
            pub fn take_zone(&mut self, id: ZoneId) -> Parcel {
                let zone = std::mem::take(&mut self.zones[id as usize]);
                $(let $field = zone.$field.iter().map(|&page| std::mem::take(&mut self.tables.$field.pages[page as usize])).collect();)*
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
        match T::table(&self.tables).get(slot) {
            Some(record) => record,
            None => self.get_outer(slot),
        }
    }

    #[cold]
    #[inline(never)]
    fn get_outer<T: Record>(&self, slot: Slot) -> &T {
        self.find(slot).unwrap_or_else(|| stale(T::NOUN, self.outer.is_some()))
    }

    #[inline]
    pub fn get_mut<T: Record>(&mut self, slot: Slot) -> &mut T {
        match T::table_mut(&mut self.tables).entry(slot) {
            Some(Some(record)) => record,
            _ => stale(T::NOUN, self.outer.is_some()),
        }
    }

    pub fn remove<T: Record>(&mut self, slot: Slot) -> T {
        let record = T::table_mut(&mut self.tables).entry(slot).and_then(Option::take);
        record.unwrap_or_else(|| stale(T::NOUN, self.outer.is_some()))
    }

    #[inline]
    pub fn push_run<T: Record>(&mut self, zone: ZoneId, count: usize, make: impl FnMut() -> T) -> Slot {
        T::table_mut(&mut self.tables).push_run(zone, T::pages(&mut self.zones[zone as usize]), count, make)
    }

    #[inline]
    pub fn push<T: Record>(&mut self, zone: ZoneId, record: T) -> Slot {
        let (table, owned) = (T::table_mut(&mut self.tables), T::pages(&mut self.zones[zone as usize]));
        let page = match owned.last() {
            Some(&open) if table.pages[open as usize].slots.len() < PAGE_SLOTS => open,
            _ => table.open_pages(zone, owned, 1),
        };
        Slot::new(page, table.pages[page as usize].slots.alloc(Some(record)).into_raw().into_u32() as usize)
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
fn stale(noun: &str, on_worker: bool) -> ! {
    let other = if on_worker { "lies outside the function that this thread may edit" } else { "belongs to another IR" };
    panic!("{noun} was used that has been erased, or that {other}")
}
