//! Where the graph's records live.
//!
//! Each kind of record has a table of pages, and each page is a small arena that belongs to one
//! *zone*. A handle is a page number and a slot, so it is four bytes, stays valid until its record
//! is erased, and means one thing in the whole process. Function bodies fill zones of their own. A zone
//! that no link leaves can be lent, page by page, to another thread; see `threads.rs`.

use std::sync::{Arc, Mutex};

use super::data::{BlockData, LinkData, OpData, OpExtra, RegionData, ValueData};
use super::page_numbers::Pool;
use super::table::{Page, PageMap, Slot, Table};

pub(super) type ZoneId = u32;
/// The zone of modules and of the function ops themselves. It is never lent.
pub(super) const ROOT_ZONE: ZoneId = 0;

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
                Tables { $($field: self.$field.sibling(),)* }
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
                    self.tables.$field.put(number, page.moved_to(parcel.id));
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
    extras: OpExtra = "an op",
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
        match T::table(&self.tables).get_near(slot) {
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
        match T::table_mut(&mut self.tables).entry(slot) {
            Some(Some(record)) => record,
            Some(None) => erased(T::NOUN),
            None => not_held(T::NOUN, self.outer.is_some()),
        }
    }

    #[inline]
    pub fn remove<T: Record>(&mut self, slot: Slot) -> T {
        let record = T::table_mut(&mut self.tables).entry(slot).and_then(Option::take);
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

    #[inline(always)]
    pub fn push<T: Record>(&mut self, zone: ZoneId, record: T) -> Slot {
        let slot = self.next_slot::<T>(zone);
        self.fill(slot, record);
        slot
    }

    /// Where the next record of `zone` goes. It must be [filled](Self::fill) before another is asked for.
    #[inline(always)]
    pub fn next_slot<T: Record>(&mut self, zone: ZoneId) -> Slot {
        T::table_mut(&mut self.tables).next_slot(zone, T::pages(&mut self.zones[zone as usize]))
    }

    #[inline(always)]
    pub fn fill<T: Record>(&mut self, slot: Slot, record: T) {
        T::table_mut(&mut self.tables).fill(slot, record);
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
