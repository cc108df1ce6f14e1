//! Memory outside the heap of a program: its globals and its stack.
#![allow(unsafe_code, reason = "it owns memory that compiled code writes")]

use std::alloc::Layout;

/// Zeroed memory that compiled code may write.
pub(crate) struct Memory {
    pub address: usize,
    layout: Layout,
}

impl Memory {
    pub fn new(size: u64, alignment: u64) -> Option<Self> {
        let layout = Layout::from_size_align(usize::try_from(size.max(1)).ok()?, alignment as usize).ok()?;
        // SAFETY: the size is not 0.
        let address = unsafe { std::alloc::alloc_zeroed(layout) } as usize;
        (address != 0).then_some(Self { address, layout })
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: it is this one's allocation, and no compiled code runs while it is borrowed.
        unsafe { std::slice::from_raw_parts_mut(self.address as *mut u8, self.layout.size()) }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { std::alloc::dealloc(self.address as *mut u8, self.layout) };
    }
}
