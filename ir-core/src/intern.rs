//! The process-wide store of immutable values: equal values share one address, so their handles
//! are `Copy`, compare by pointer and need no context to be read. Nothing is ever removed.
//! Addresses vary between runs, so nothing may be ordered by them.

use std::cell::{Cell, OnceCell};
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};
use std::thread::LocalKey;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

const SHARDS: usize = 32;
const RECENT_SLOTS: usize = 4096;

/// How many lookups a thread makes under the lock before a cache is worth its pages.
const LOOKUPS_BEFORE_CACHING: u32 = 512;

/// One thread's latest hits, by hash. Most lookups end here and take no lock.
pub(crate) struct Recent<T: 'static> {
    /// Boxed, because each thread of the process clears all thread-local memory as it starts.
    slots: OnceCell<Box<Slots<T>>>,
    uncached_lookups: Cell<u32>,
}

struct Slots<T: 'static> {
    values: [Cell<Option<&'static T>>; RECENT_SLOTS],
    /// More bits of each hash. They spare a look at the wrong value, which is rarely in the processor's cache.
    tags: [Cell<u8>; RECENT_SLOTS],
}

const _: () = assert!(size_of::<Recent<()>>() <= 16);

fn slot_and_tag(hash: u64) -> (usize, u8) {
    (hash as usize % RECENT_SLOTS, (hash >> 16) as u8)
}

impl<T> Recent<T> {
    pub(crate) const fn new() -> Self {
        Self { slots: OnceCell::new(), uncached_lookups: Cell::new(0) }
    }

    /// A value that probably has this hash.
    #[inline]
    fn candidate(&self, hash: u64) -> Option<&'static T> {
        let slots = self.slots.get()?;
        let (slot, tag) = slot_and_tag(hash);
        slots.values[slot].get().filter(|_| slots.tags[slot].get() == tag)
    }

    fn remember(&self, hash: u64, value: &'static T) {
        if self.uncached_lookups.get() < LOOKUPS_BEFORE_CACHING {
            return self.uncached_lookups.update(|count| count + 1);
        }
        let slots = self.slots.get_or_init(Slots::empty);
        let (slot, tag) = slot_and_tag(hash);
        slots.values[slot].set(Some(value));
        slots.tags[slot].set(tag);
    }
}

impl<T> Slots<T> {
    /// Out of line, so that callers' frames need no room for the arrays.
    #[inline(never)]
    fn empty() -> Box<Self> {
        Box::new(Self {
            values: [const { Cell::new(None) }; RECENT_SLOTS],
            tags: [const { Cell::new(0) }; RECENT_SLOTS],
        })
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
        // The cache may be gone already, if the caller is the destructor of another thread-local.
        if let Ok(Some(value)) = self.recent.try_with(|recent| recent.candidate(hash))
            && matches(value)
        {
            return value;
        }
        // The table itself uses the lowest and the highest bits of the hash.
        let mut shard = self.shards[(hash >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        let entry = shard.entry(hash, |&(stored, value)| stored == hash && matches(value), |&(stored, _)| stored);
        let value = entry.or_insert_with(|| (hash, Box::leak(Box::new(create())))).get().1;
        _ = self.recent.try_with(|recent| recent.remember(hash, value));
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

/// A handle that equals another if their addresses do.
pub(crate) trait Interned: Copy {
    fn address(self) -> u64;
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
        impl $crate::intern::Interned for $handle {
            #[inline]
            fn address(self) -> u64 {
                std::ptr::from_ref(self.0).addr() as u64
            }
        }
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

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Sender, channel};

    use super::*;

    interner!(static NUMBERS: u32);

    fn address(number: u32) -> usize {
        std::ptr::from_ref(NUMBERS.intern(&number, |&stored| stored == number, || number)).addr()
    }

    #[test]
    fn values_are_the_same_before_during_and_after_the_life_of_a_cache() {
        struct LastWords(Sender<usize>);
        impl Drop for LastWords {
            fn drop(&mut self) {
                _ = self.0.send(address(0));
            }
        }
        thread_local!(static LAST_WORDS: OnceCell<LastWords> = const { OnceCell::new() });

        let (sender, receiver) = channel();
        let thread = std::thread::spawn(|| {
            LAST_WORDS.with(|words| _ = words.set(LastWords(sender)));
            [(); 3].map(|()| (0..LOOKUPS_BEFORE_CACHING).map(address).collect::<Vec<_>>())
        });
        let [uncached, filling, cached] = thread.join().unwrap();
        assert_eq!((&filling, &cached), (&uncached, &uncached));
        assert_eq!(receiver.recv(), Ok(uncached[0]));
    }
}
