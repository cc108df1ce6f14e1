//! A map from handles to small values that is nearly as quick as an array.

use std::marker::PhantomData;

use super::table::PAGE_SLOTS;

/// An op, value, block or region.
pub trait Handle: Copy {
    /// Unique among handles of one kind. It varies between runs, so nothing may be ordered by it.
    fn number(self) -> u32;
}

const SHELF_PAGES: usize = 64;
type Shelf<V> = [Option<Box<[V; PAGE_SLOTS]>>; SHELF_PAGES];

/// A value for every handle, the default at first. Pages are grouped in shelves, so that a table
/// for one function stays small however large the program is.
pub struct SideTable<K, V> {
    shelves: Vec<Option<Box<Shelf<V>>>>,
    key: PhantomData<K>,
}

impl<K, V> Default for SideTable<K, V> {
    fn default() -> Self {
        Self { shelves: Vec::new(), key: PhantomData }
    }
}

#[inline]
fn place(key: impl Handle) -> (usize, usize, usize) {
    let number = key.number() as usize;
    (number / PAGE_SLOTS / SHELF_PAGES, number / PAGE_SLOTS % SHELF_PAGES, number % PAGE_SLOTS)
}

impl<K: Handle, V: Copy + Default> SideTable<K, V> {
    /// The value of `key`.
    #[inline]
    pub fn get(&self, key: K) -> V {
        let (shelf, page, slot) = place(key);
        self.shelves
            .get(shelf)
            .and_then(|shelf| shelf.as_ref()?[page].as_ref())
            .map_or_else(V::default, |page| page[slot])
    }

    /// Sets the value of `key`, and gives the one it had.
    #[inline]
    pub fn set(&mut self, key: K, value: V) -> V {
        let (shelf, page, slot) = place(key);
        match self.shelves.get_mut(shelf).and_then(|shelf| shelf.as_mut()?[page].as_mut()) {
            Some(page) => std::mem::replace(&mut page[slot], value),
            None => self.set_in_new_page(key, value),
        }
    }

    #[cold]
    fn set_in_new_page(&mut self, key: K, value: V) -> V {
        let (shelf, page, slot) = place(key);
        self.shelves.resize_with(self.shelves.len().max(shelf + 1), || None);
        let shelf = self.shelves[shelf].get_or_insert_with(|| Box::new([const { None }; SHELF_PAGES]));
        shelf[page].insert(Box::new([V::default(); PAGE_SLOTS]))[slot] = value;
        V::default()
    }
}
