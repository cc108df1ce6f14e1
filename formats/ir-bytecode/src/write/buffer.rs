//! The primitives of the format, appended to bytes.

use std::ops::Range;

use crate::format::{ALIGNED, PADDING};

/// Where the length of a section goes, and where its data starts.
pub(super) struct OpenSection {
    length: Range<usize>,
    start: usize,
}

pub(super) trait Buffer {
    fn unsigned(&mut self, number: u64);
    fn count(&mut self, count: usize);
    fn signed(&mut self, number: i64);
    fn flagged(&mut self, number: usize, flag: bool);
    fn blob(&mut self, bytes: &[u8]);
    fn pad(&mut self, alignment: usize);
    fn section(&mut self, id: u8, data: &[u8]);
    /// Starts a section whose data is appended in place, and gives what `end_section` needs.
    fn begin_section(&mut self, id: u8, alignment: usize) -> OpenSection;
    fn end_section(&mut self, section: OpenSection);
}

#[cold]
fn longest_form(out: &mut Vec<u8>, number: u64) {
    out.push(0);
    out.extend_from_slice(&number.to_le_bytes());
}

impl Buffer for Vec<u8> {
    #[inline(always)]
    fn unsigned(&mut self, number: u64) {
        let length = (number | 1).ilog2() as usize / 7 + 1;
        if length > size_of::<u64>() {
            return longest_form(self, number);
        }
        // A copy of a fixed length takes no call, so it is cut afterwards.
        let end = self.len() + length;
        self.extend_from_slice(&((number << 1 | 1) << (length - 1)).to_le_bytes());
        self.truncate(end);
    }

    #[inline]
    fn count(&mut self, count: usize) {
        self.unsigned(count as u64);
    }

    fn signed(&mut self, number: i64) {
        self.unsigned((number << 1 ^ number >> 63).cast_unsigned());
    }

    #[inline]
    fn flagged(&mut self, number: usize, flag: bool) {
        self.unsigned((number as u64) << 1 | u64::from(flag));
    }

    fn blob(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.extend_from_slice(bytes);
    }

    fn pad(&mut self, alignment: usize) {
        self.resize(self.len().next_multiple_of(alignment), PADDING);
    }

    fn section(&mut self, id: u8, data: &[u8]) {
        self.push(id);
        self.blob(data);
    }

    fn begin_section(&mut self, id: u8, alignment: usize) -> OpenSection {
        self.push(if alignment > 1 { id | ALIGNED } else { id });
        // The longest form of a number holds any length.
        self.unsigned(u64::MAX);
        let length = self.len() - size_of::<u64>()..self.len();
        if alignment > 1 {
            self.count(alignment);
            self.pad(alignment);
        }
        OpenSection { length, start: self.len() }
    }

    fn end_section(&mut self, OpenSection { length, start }: OpenSection) {
        let size = (self.len() - start) as u64;
        self[length].copy_from_slice(&size.to_le_bytes());
    }
}
