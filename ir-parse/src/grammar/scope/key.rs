//! The name of a value, in a form that is quick to look up.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

const TAIL_BYTES: usize = size_of::<u64>();

/// A name in the text. Most are so short that comparing two takes no look there.
#[derive(Clone, Copy, Default)]
pub(in crate::grammar) struct Key {
    /// Its last bytes after the `%`, the very last lowest.
    tail: u64,
    hash: u32,
    pub start: u32,
    pub end: u32,
}

impl Key {
    #[inline(always)]
    pub fn new(text: &str, Range { start, end }: Range<u32>) -> Self {
        let length = end.wrapping_sub(start + 1) as usize;
        let last = text.as_bytes().get(..end as usize).and_then(<[u8]>::last_chunk);
        let (front, tail) = match (length, last) {
            (1..=TAIL_BYTES, Some(&last)) => (0, u64::from_be_bytes(last) & u64::MAX >> (8 * (TAIL_BYTES - length))),
            _ => front_and_tail(text.as_bytes().get(start as usize + 1..end as usize).unwrap_or_default()),
        };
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

    #[inline(always)]
    pub fn is_same(self, other: Self, text: &str) -> bool {
        let length = self.end - self.start;
        self.tail == other.tail
            && length == other.end - other.start
            && (length as usize <= 1 + TAIL_BYTES || self.has_same_text(other, text))
    }

    #[inline(never)]
    fn has_same_text(self, other: Self, text: &str) -> bool {
        self.name(text) == other.name(text)
    }

    /// A table finds a bucket by the low bits, and tells neighbours apart by the top seven.
    #[inline]
    pub fn hash(self) -> u64 {
        u64::from(self.hash.wrapping_mul(0x9E37_79B9)) << 32 | u64::from(self.hash)
    }
}

/// A hash of what comes before the tail of a `name`, and that tail.
#[inline(never)]
fn front_and_tail(name: &[u8]) -> (u64, u64) {
    let (front, tail) = name.split_at(name.len().saturating_sub(TAIL_BYTES));
    let hash = if front.is_empty() { 0 } else { FxBuildHasher.hash_one(front) };
    (hash, tail.iter().fold(0, |tail, &byte| tail << 8 | u64::from(byte)))
}
