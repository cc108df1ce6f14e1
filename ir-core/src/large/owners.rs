//! Who keeps large data alive.
//!
//! An `Ir` holds what is put into it. But an attribute is made before it is put anywhere, and with no `Ir` in sight.
//! So each thread has an [`Owner`] for new data: the program that it is reading or rewriting, or else the caller.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::stub::{AnyStub, Share};
use crate::Item;
use crate::item::Holds;

/// Who holds the data that a thread makes. The threads that ir-opt starts work for the owner of their parent.
#[derive(Clone)]
pub(crate) enum Owner {
    /// A thread of the user's. It holds the data until it puts it into an `Ir`.
    Caller(u64),
    Program(Arc<Holdings>),
    Process,
}

thread_local! {
    static OWNER: RefCell<Owner> = {
        static CALLERS: AtomicU64 = AtomicU64::new(0);
        RefCell::new(Owner::Caller(CALLERS.fetch_add(1, Ordering::Relaxed)))
    };
}

/// What callers have made and not put anywhere yet, by caller and stub. It is not kept with the thread, as the
/// attribute may outlive that.
static LOOSE: Mutex<BTreeMap<(u64, usize), Share>> = Mutex::new(BTreeMap::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Owner {
    pub(crate) fn current() -> Owner {
        // The variable is gone if the caller is the destructor of another one.
        OWNER.try_with(|owner| owner.borrow().clone()).unwrap_or(Owner::Process)
    }

    /// Makes it the current one.
    pub(crate) fn enter(self) -> OwnerGuard {
        OwnerGuard(OWNER.try_with(|owner| owner.replace(self)).ok())
    }

    pub(super) fn take(&self, stub: &dyn AnyStub, share: Share) {
        match self {
            Owner::Caller(caller) => _ = lock(&LOOSE).insert((*caller, stub.address()), share),
            Owner::Program(holdings) => _ = lock(&holdings.0).shares.insert(stub.address(), share),
            Owner::Process => stub.pin(),
        }
    }
}

/// Brings the former owner of new data back when it is dropped.
#[must_use]
pub struct OwnerGuard(Option<Owner>);

impl Drop for OwnerGuard {
    fn drop(&mut self) {
        if let Some(former) = self.0.take() {
            OWNER.set(former);
        }
    }
}

/// Runs `make`, and keeps the attributes that it makes until the process ends, however large they are. That is for
/// one that a `static` holds, or that goes into one program after another.
///
/// ```
/// use ir_core::{Attr, Context, Ir, permanent};
///
/// let licence = permanent(|| Attr::string("long ".repeat(1000)));
/// for _ in 0..2 {
///     let mut ir = Ir::new(&Context::new());
///     ir.set_attribute(ir.root(), "demo.licence", licence);
/// }
/// assert_eq!(licence.as_str().unwrap().len(), 5000);
/// ```
pub fn permanent<R>(make: impl FnOnce() -> R) -> R {
    let _guard = Owner::Process.enter();
    make()
}

/// The large data of one program.
#[derive(Default)]
pub(crate) struct Holdings(Mutex<Held>);

#[derive(Clone, Default)]
struct Held {
    /// By the address of the stub.
    shares: FxHashMap<usize, Share>,
    /// The types and attributes of which it holds everything.
    searched: FxHashSet<Item>,
}

impl Clone for Holdings {
    fn clone(&self) -> Self {
        Self(Mutex::new(lock(&self.0).clone()))
    }
}

impl Holdings {
    /// Holds the large data anywhere in `item`, and relieves the caller of it.
    #[inline(never)]
    pub(crate) fn adopt(&self, item: Item) {
        let relieved = match Owner::current() {
            Owner::Caller(caller) => lock(&LOOSE).range((caller, 0)..(caller + 1, 0)).next().map(|_| caller),
            _ => None,
        };
        let mut held = lock(&self.0);
        let Held { shares, searched } = &mut *held;
        // The caller may have made again what the program holds already, so then nothing is skipped.
        let mut searched_now = FxHashSet::default();
        let searched = if relieved.is_some() { &mut searched_now } else { searched };
        let mut pending = vec![item];
        while let Some(item) = pending.pop() {
            if !item.summary().holds.contains(Holds::LARGE) || !searched.insert(item) {
                continue;
            }
            if let Item::Attr(attr) = item
                && let Some(stub) = attr.kind().stub()
            {
                shares.insert(stub.address(), stub.share());
                if let Some(caller) = relieved {
                    lock(&LOOSE).remove(&(caller, stub.address()));
                }
            }
            item.for_each_child(&mut |child| pending.push(child));
        }
    }
}
