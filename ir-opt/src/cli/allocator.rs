//! The system's allocator, with huge pages for large inputs.
//!
//! A large program's IR is hundreds of megabytes that are touched once per stage. With small pages,
//! faulting them in takes a tenth of a run.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

/// A smaller input would spend more on clearing huge pages than it saves.
const SMALLEST_INPUT: usize = 1 << 20;
/// Only blocks of this size are looked at, such as the IR's pages. Small ones lie between them.
const SMALLEST_BLOCK: usize = 16 << 10;
/// The size and alignment of a thread's heap in glibc.
const WINDOW: usize = 64 << 20;

static WANTS_HUGE_PAGES: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The number of the window that this thread last asked huge pages for.
    static LAST_WINDOW: Cell<usize> = const { Cell::new(0) };
}

/// The allocator of `ir-opt`, for a program of your own:
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: ir_opt::cli::Allocator = ir_opt::cli::Allocator::new();
/// ```
///
/// It is the system's, but once the command line has met a large file, it asks Linux for huge pages.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Allocator;

impl Allocator {
    /// The allocator.
    pub const fn new() -> Self {
        Self
    }
}

/// To be called before any thread starts.
pub(super) fn prepare() {
    system::grow_heaps_whole();
}

/// Says that an input of this size is about to be worked on.
pub(super) fn expect_input(bytes: usize) {
    WANTS_HUGE_PAGES.fetch_or(bytes >= SMALLEST_INPUT, Ordering::Relaxed);
}

#[inline]
fn noted(block: *mut u8, size: usize) -> *mut u8 {
    if size >= SMALLEST_BLOCK && WANTS_HUGE_PAGES.load(Ordering::Relaxed) {
        let window = block.addr() / WINDOW;
        if size >= system::OWN_MAPPING {
            system::advise_huge_pages(block.addr(), size);
        } else if LAST_WINDOW.replace(window) != window {
            system::advise_huge_pages(window * WINDOW, WINDOW);
        }
    }
    block
}

// SAFETY: every call goes to `System` unchanged, and `noted` neither allocates nor touches the block.
#[allow(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        noted(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        noted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        noted(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "these are calls into the C library")]
mod system {
    /// From this size on, a block has a mapping of its own.
    pub const OWN_MAPPING: usize = 4 << 20;

    /// A heap that grows in small steps never has room for a huge page.
    pub fn grow_heaps_whole() {
        // SAFETY: these only set thresholds.
        unsafe {
            libc::mallopt(libc::M_TOP_PAD, super::WINDOW as i32);
            libc::mallopt(libc::M_MMAP_THRESHOLD, OWN_MAPPING as i32);
        }
    }

    pub fn advise_huge_pages(start: usize, length: usize) {
        const PAGE: usize = 4096;
        let first_page = std::ptr::without_provenance_mut(start / PAGE * PAGE);
        // SAFETY: the advice changes no contents and no access, and may cover addresses that are not mapped.
        unsafe { libc::madvise(first_page, length + start % PAGE, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod system {
    pub const OWN_MAPPING: usize = usize::MAX;

    pub fn grow_heaps_whole() {}

    pub fn advise_huge_pages(_: usize, _: usize) {}
}
