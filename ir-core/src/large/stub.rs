//! What stays of large data when it is freed. Equal data has one stub, also if it comes back later.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::Owner;
use crate::item::Summary;

/// A kind of data that may be large.
pub(crate) trait Content: Hash + PartialEq + Send + Sync + 'static {
    /// The stubs of this kind.
    fn stubs() -> &'static Stubs<Self>;

    /// About how many bytes it takes.
    fn size(&self) -> usize;

    fn boxed(&self) -> Box<Self>;

    /// What the attributes around it remember of it.
    fn summary(&self) -> Summary {
        Summary::LEAF
    }
}

impl Content for [u8] {
    fn stubs() -> &'static Stubs<Self> {
        static STUBS: Stubs<[u8]> = Stubs::new();
        &STUBS
    }

    #[inline]
    fn size(&self) -> usize {
        self.len()
    }

    fn boxed(&self) -> Box<Self> {
        self.into()
    }
}

pub(crate) struct Stubs<T: ?Sized + 'static>(Mutex<HashTable<&'static Stub<T>>>);

impl<T: ?Sized> Stubs<T> {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(HashTable::new()))
    }
}

static ANY_EXISTS: AtomicBool = AtomicBool::new(false);

/// Whether the process has ever made a stub. Until then no op has to be searched for one.
#[inline]
pub(crate) fn any_exists() -> bool {
    ANY_EXISTS.load(Ordering::Relaxed)
}

pub(super) struct Stub<T: ?Sized> {
    hash: u64,
    size: usize,
    summary: Summary,
    /// Boxed twice, as a `Weak` keeps the allocation of its `Arc`.
    content: Mutex<Weak<Box<T>>>,
    pinned: OnceLock<Arc<Box<T>>>,
}

impl<T: ?Sized + Content> Stub<T> {
    /// The stub of the data in `copy`, which the current [`Owner`] then holds.
    #[inline(never)]
    pub(super) fn of(copy: Arc<Box<T>>) -> &'static Self {
        let content = &**copy;
        ANY_EXISTS.store(true, Ordering::Relaxed);
        let fresh = Self {
            hash: FxBuildHasher.hash_one(content),
            size: content.size(),
            summary: content.summary(),
            content: Mutex::default(),
            pinned: OnceLock::new(),
        };
        let mut stubs = T::stubs().0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = stubs.iter_hash(fresh.hash).find_map(|&stub| Some((stub, stub.stand_for(&fresh, &copy)?)));
        let (stub, counted) = known.unwrap_or_else(|| {
            let stub = &*Box::leak(Box::new(Self { content: Mutex::new(Arc::downgrade(&copy)), ..fresh }));
            stubs.insert_unique(stub.hash, stub, |stub| stub.hash);
            (stub, Arc::clone(&copy))
        });
        drop(stubs);
        Owner::current().take(stub, counted);
        stub
    }

    /// Its data, if that equals `copy`. A stub whose data was freed cannot compare, and takes `copy` for its own.
    /// That is right even if the hashes only collide, as nothing may use the former data any more.
    fn stand_for(&self, fresh: &Self, copy: &Arc<Box<T>>) -> Option<Arc<Box<T>>> {
        if (self.hash, self.size, self.summary) != (fresh.hash, fresh.size, fresh.summary) {
            return None;
        }
        let mut content = self.content.lock().unwrap_or_else(PoisonError::into_inner);
        match content.upgrade() {
            Some(own) => (own == *copy).then_some(own),
            None => {
                *content = Arc::downgrade(copy);
                Some(Arc::clone(copy))
            }
        }
    }
}

impl<T: ?Sized> Stub<T> {
    pub(super) fn size(&self) -> usize {
        self.size
    }

    #[inline(never)]
    pub(super) fn read(&self) -> Arc<Box<T>> {
        let content = self.content.lock().unwrap_or_else(PoisonError::into_inner).upgrade();
        content.expect(
            "a large attribute was used after the last `Ir` that held it was dropped; \
             keep that `Ir`, or make the attribute inside `permanent`",
        )
    }

    #[inline(never)]
    pub(super) fn pinned(&self) -> &T {
        self.pinned.get_or_init(|| self.read())
    }
}

/// A share in the data of some stub.
pub(crate) type Share = Arc<dyn Send + Sync>;

/// A stub, whatever its kind.
pub(crate) trait AnyStub: Sync {
    fn share(&self) -> Share;

    fn pin(&self);

    /// What tells it from all other stubs.
    fn address(&self) -> usize;
}

impl<T: ?Sized + Send + Sync + 'static> AnyStub for Stub<T> {
    fn share(&self) -> Share {
        self.read()
    }

    fn pin(&self) {
        self.pinned();
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}
