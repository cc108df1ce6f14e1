//! The process-wide store of immutable values: equal values share one address, so their handles
//! are `Copy`, compare by pointer and need no context to be read. Nothing is ever removed.
//! Addresses vary between runs, so nothing may be ordered by them.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};
use std::thread::LocalKey;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const SHARDS: usize = 32;
const RECENT_SLOTS: usize = 4096;

/// One thread's latest hits, by hash. Most lookups end here and take no lock.
pub(crate) struct Recent<T: 'static> {
    values: [Cell<Option<&'static T>>; RECENT_SLOTS],
    /// More bits of each hash. They spare a look at the wrong value, which is rarely in the processor's cache.
    tags: [Cell<u8>; RECENT_SLOTS],
}

impl<T> Recent<T> {
    pub(crate) const fn new() -> Self {
        Self { values: [const { Cell::new(None) }; RECENT_SLOTS], tags: [const { Cell::new(0) }; RECENT_SLOTS] }
    }
}

/// The set of all values of one kind. Declare one with [`interner!`].
pub(crate) struct Interner<T: 'static> {
    shards: [Mutex<HashTable<(u64, &'static T)>>; SHARDS],
    recent: &'static LocalKey<Recent<T>>,
}

impl<T: Sync> Interner<T> {
    pub(crate) const fn new(recent: &'static LocalKey<Recent<T>>) -> Self {
        Self { shards: [const { Mutex::new(HashTable::new()) }; SHARDS], recent }
    }

    /// The stored value that `matches`, or else the one that `create` makes.
    /// `create` runs under a lock, so it must not intern a value of the same kind.
    #[inline]
    pub(crate) fn intern(
        &self,
        key: &impl Hash,
        matches: impl Fn(&T) -> bool,
        create: impl FnOnce() -> T,
    ) -> &'static T {
        let hash = FxBuildHasher.hash_one(key);
        let (slot, tag) = (hash as usize % RECENT_SLOTS, (hash >> 16) as u8);
        if let Some(value) =
            self.recent.with(|recent| recent.values[slot].get().filter(|_| recent.tags[slot].get() == tag))
            && matches(value)
        {
            return value;
        }
        // The table itself uses the lowest and the highest bits of the hash.
        let mut shard = self.shards[(hash >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        let entry = shard.entry(hash, |&(stored, value)| stored == hash && matches(value), |&(stored, _)| stored);
        let value = entry.or_insert_with(|| (hash, Box::leak(Box::new(create())))).get().1;
        self.recent.with(|recent| {
            recent.values[slot].set(Some(value));
            recent.tags[slot].set(tag);
        });
        value
    }
}

/// Declares a static [`Interner`] with its per-thread cache.
macro_rules! interner {
    (static $name:ident: $data:ty) => {
        static $name: $crate::intern::Interner<$data> = {
            thread_local! {
                static RECENT: $crate::intern::Recent<$data> =
                    const { $crate::intern::Recent::new() };
            }
            $crate::intern::Interner::new(&RECENT)
        };
    };
}

/// Gives a wrapper of a `&'static` reference equality and hashing by address.
macro_rules! compare_by_address {
    ($handle:ty) => {
        impl PartialEq for $handle {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.0, other.0)
            }
        }
        impl Eq for $handle {}
        impl std::hash::Hash for $handle {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                state.write_usize(std::ptr::from_ref(self.0).addr());
            }
        }
    };
}

pub(crate) use {compare_by_address, interner};

/// A copy of `items` that lives as long as the interned value that holds it.
pub(crate) fn keep<T: Clone>(items: &[T]) -> &'static [T] {
    Box::leak(items.into())
}
