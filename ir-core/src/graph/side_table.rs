//! A map from handles to small values that is as quick as an array.

use std::marker::PhantomData;

use super::storage::PAGE_SLOTS;

/// An op, value, block or region.
pub trait Handle: Copy {
    /// Unique among handles of one kind. It varies between runs, so nothing may be ordered by it.
    fn number(self) -> u32;
}

/// A value for every handle, the default at first.
///
/// Its directory grows with the whole IR, so keep one table per thread and [`clear`](Self::clear)
/// it, instead of making one per function.
pub struct SideTable<K, V> {
    pages: Vec<Option<Box<[V; PAGE_SLOTS]>>>,
    filled: Vec<usize>,
    key: PhantomData<K>,
}

impl<K, V> Default for SideTable<K, V> {
    fn default() -> Self {
        Self { pages: Vec::new(), filled: Vec::new(), key: PhantomData }
    }
}

impl<K: Handle, V: Copy + Default> SideTable<K, V> {
    /// The value of `key`.
    #[inline]
    pub fn get(&self, key: K) -> V {
        let number = key.number() as usize;
        match self.pages.get(number / PAGE_SLOTS) {
            Some(Some(page)) => page[number % PAGE_SLOTS],
            _ => V::default(),
        }
    }

    /// Sets the value of `key`.
    #[inline]
    pub fn set(&mut self, key: K, value: V) {
        let number = key.number() as usize;
        if !matches!(self.pages.get(number / PAGE_SLOTS), Some(Some(_))) {
            self.add_page(number / PAGE_SLOTS);
        }
        if let Some(page) = &mut self.pages[number / PAGE_SLOTS] {
            page[number % PAGE_SLOTS] = value;
        }
    }

    #[cold]
    fn add_page(&mut self, page: usize) {
        if self.pages.len() <= page {
            self.pages.resize_with(page + 1, || None);
        }
        self.pages[page] = Some(Box::new([V::default(); PAGE_SLOTS]));
        self.filled.push(page);
    }

    /// Forgets every value, in time proportional to what was set.
    pub fn clear(&mut self) {
        self.filled.drain(..).for_each(|page| self.pages[page] = None);
    }
}
