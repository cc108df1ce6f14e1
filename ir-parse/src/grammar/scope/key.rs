//! The name of a value, in a form that is quick to look up.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

const TAIL_BYTES: usize = size_of::<u64>();

/// A name in the text. Most are so short that comparing two takes no look there.
#[derive(Clone, Copy)]
pub(super) struct Key {
    /// Its last bytes after the `%`, the very last lowest.
    tail: u64,
    hash: u32,
    pub start: u32,
    end: u32,
}

impl Key {
    #[inline]
    pub fn new(text: &str, Range { start, end }: Range<u32>) -> Self {
        let before_end = &text.as_bytes()[..end as usize];
        let name = before_end.get(start as usize + 1..).unwrap_or_default();
        let tail = match before_end.last_chunk() {
            Some(&last) if !name.is_empty() => {
                u64::from_be_bytes(last) & u64::MAX >> (8 * TAIL_BYTES.saturating_sub(name.len()))
            }
            _ => name.iter().fold(0, |tail, &byte| tail << 8 | u64::from(byte)),
        };
        let front = if name.len() > TAIL_BYTES { FxBuildHasher.hash_one(&name[..name.len() - TAIL_BYTES]) } else { 0 };
        // Names are mostly numbered in order, like `%41` and `%42`, and used soon after. Adding the last two digits
        // to the hash puts those side by side, which spares a cache miss per name in a huge function.
        let stretch = ((front ^ tail >> 16).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32;
        let number = u32::from((tail >> 8) as u8) * 10 + u32::from(tail as u8);
        Self { tail, hash: stretch.wrapping_add(3 * number), start, end }
    }

    #[inline]
    pub fn name(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }

    #[inline]
    pub fn is_same(self, other: Self, text: &str) -> bool {
        let length = self.end - self.start;
        self.tail == other.tail
            && length == other.end - other.start
            && (length as usize <= 1 + TAIL_BYTES || self.name(text) == other.name(text))
    }

    /// A table finds a bucket by the low bits, and tells neighbours apart by the top seven.
    #[inline]
    pub fn hash(self) -> u64 {
        u64::from(self.hash.wrapping_mul(0x9E37_79B9)) << 32 | u64::from(self.hash)
    }
}
