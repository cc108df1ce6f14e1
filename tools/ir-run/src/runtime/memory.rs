//! `malloc` and its kin. They are the C library's, so that foreign code may free what they give.

use std::sync::atomic::Ordering;

use libc::c_void;
use rustc_hash::FxHashMap;

use super::{Run, with_run};
use crate::Stop;

/// A strict run that needs more counts as one that does not end.
const MOST_IN_STRICT_RUN: usize = 256 << 20;

/// The allocations of a checked program.
#[derive(Default)]
pub(crate) struct Heap {
    pub is_checked: bool,
    /// Whether foreign code may have allocated what the program frees, or have freed what it allocated.
    pub is_shared: bool,
    sizes: FxHashMap<usize, usize>,
    /// A strict run keeps what it frees to its end, so that a later access does no harm.
    freed: Vec<usize>,
    total: usize,
}

impl Heap {
    pub fn new(is_checked: bool, is_shared: bool) -> Self {
        Self { is_checked, is_shared, sizes: FxHashMap::default(), freed: Vec::new(), total: 0 }
    }

    /// Frees what the program has left.
    pub fn clear(&mut self) {
        let left = self.sizes.drain().map(|(address, _)| address).filter(|_| !self.is_shared);
        for address in left.chain(self.freed.drain(..)) {
            // SAFETY: it came from `posix_memalign`, and has not been freed.
            unsafe { libc::free(address as *mut c_void) };
        }
        self.total = 0;
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Run {
    fn spoil(&self, address: *mut c_void, size: usize) {
        if self.is_strict {
            // SAFETY: the caller has `size` bytes there.
            unsafe { address.write_bytes(self.registers.garbage.load(Ordering::Relaxed) as u8, size) };
        }
    }
}

pub(super) extern "C" fn aligned_alloc(alignment: usize, size: usize) -> *mut c_void {
    with_run(|run| {
        let mut address = std::ptr::null_mut();
        run.heap.total = run.heap.total.saturating_add(size);
        if run.is_strict && run.heap.total > MOST_IN_STRICT_RUN {
            run.stop(Stop::Unfinished);
        // SAFETY: it only writes `address`. Asking for a byte at least keeps all addresses apart.
        } else if unsafe { libc::posix_memalign(&mut address, alignment.max(16), size.max(1)) } != 0 {
            run.fail(format!("cannot allocate {size} bytes"));
        } else if run.heap.is_checked {
            run.spoil(address, size);
            run.heap.sizes.insert(address as usize, size);
        }
        address
    })
}

pub(super) extern "C" fn malloc(size: usize) -> *mut c_void {
    aligned_alloc(1, size)
}

pub(super) extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    let size = count.saturating_mul(size);
    let address = malloc(size);
    if !address.is_null() {
        // SAFETY: it was just allocated.
        unsafe { address.write_bytes(0, size) };
    }
    address
}

pub(crate) extern "C" fn free(address: *mut c_void) {
    with_run(|run| match run.heap.sizes.remove(&(address as usize)) {
        Some(size) if run.is_strict => {
            run.spoil(address, size);
            run.heap.freed.push(address as usize);
        }
        None if run.heap.is_checked && !run.heap.is_shared && !address.is_null() => {
            run.fail("this frees a buffer that is not on the heap, or is freed already");
        }
        // SAFETY: it is a known allocation, or else the program answers for it.
        _ => unsafe { libc::free(address) },
    });
}

pub(super) extern "C" fn realloc(old: *mut c_void, size: usize) -> *mut c_void {
    let Some(former) = with_run(|run| run.heap.sizes.get(&(old as usize)).copied()) else {
        // SAFETY: the program answers for what is not tracked.
        return if old.is_null() { malloc(size) } else { unsafe { libc::realloc(old, size) } };
    };
    let new = malloc(size);
    if !new.is_null() {
        // SAFETY: both have at least so many bytes.
        unsafe { new.copy_from_nonoverlapping(old, former.min(size)) };
        free(old);
    }
    new
}
