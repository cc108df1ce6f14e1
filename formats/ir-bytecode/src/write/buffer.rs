//! The primitives of the format, appended to bytes.

use crate::format::{ALIGNED, PADDING};

pub(super) trait Buffer {
    fn unsigned(&mut self, number: u64);
    fn count(&mut self, count: usize);
    fn signed(&mut self, number: i64);
    fn flagged(&mut self, number: usize, flag: bool);
    fn blob(&mut self, bytes: &[u8]);
    fn pad(&mut self, alignment: usize);
    fn section(&mut self, id: u8, data: &[u8]);
    fn aligned_section(&mut self, id: u8, alignment: usize, data: &[u8]);
}

impl Buffer for Vec<u8> {
    #[inline]
    fn unsigned(&mut self, number: u64) {
        match (u64::BITS - number.leading_zeros()).div_ceil(7) {
            0 | 1 => self.push((number as u8) << 1 | 1),
            length @ 2..=8 => {
                let marked = (number << 1 | 1) << (length - 1);
                self.extend_from_slice(&marked.to_le_bytes()[..length as usize]);
            }
            _ => {
                self.push(0);
                self.extend_from_slice(&number.to_le_bytes());
            }
        }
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

    fn aligned_section(&mut self, id: u8, alignment: usize, data: &[u8]) {
        self.push(id | ALIGNED);
        self.count(data.len());
        self.count(alignment);
        self.pad(alignment);
        self.extend_from_slice(data);
    }
}
