//! A stretch of the file, read from the front. Nothing here trusts a length.

use std::fmt::Display;

use ir_core::Diagnostic;

use super::Read;
use crate::format::{ALIGNED, PADDING, section};

const PLACE_PREFIX: &str = "in the bytecode's ";

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    rest: &'a [u8],
    /// The offset in the file at which `rest` ends.
    end: usize,
    section: &'static str,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { rest: file, end: file.len(), section: "outline" }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    #[cold]
    pub fn error(&self, message: impl Display) -> Diagnostic {
        self.place(Diagnostic::error(message.to_string()))
    }

    /// Says that `error` is here, unless it has a place already.
    #[cold]
    pub fn place(&self, error: Diagnostic) -> Diagnostic {
        if error.message().starts_with(PLACE_PREFIX) {
            return error;
        }
        error.with_prefix(&format!("{PLACE_PREFIX}{}, at byte {}: ", self.section, self.offset()))
    }

    #[cold]
    fn too_short(&self, wanted: u64) -> Diagnostic {
        let left = self.rest.len();
        self.error(format_args!("the data ends too early: {wanted} or more bytes must follow, but {left} do"))
            .with_help("the file is cut off or damaged")
    }

    pub fn expect_end(&self) -> Read<()> {
        match self.rest.len() {
            0 => Ok(()),
            left => Err(self.error(format_args!("this has {} too many", ir_core::counted(left, "byte")))),
        }
    }

    #[inline]
    pub fn bytes(&mut self, length: u64) -> Read<&'a [u8]> {
        let split = usize::try_from(length).ok().and_then(|length| self.rest.split_at_checked(length));
        let (taken, rest) = split.ok_or_else(|| self.too_short(length))?;
        self.rest = rest;
        Ok(taken)
    }

    /// The next `length` bytes, to be read on their own.
    pub fn take(&mut self, length: u64) -> Read<Self> {
        let rest = self.bytes(length)?;
        Ok(Self { rest, end: self.offset(), section: self.section })
    }

    /// What lies between two offsets in the file, which must be in this stretch.
    #[inline]
    pub fn between(&self, start: usize, end: usize) -> Self {
        Self { rest: &self.rest[start - self.offset()..end - self.offset()], end, section: self.section }
    }

    #[inline]
    pub fn byte(&mut self) -> Read<u8> {
        Ok(self.bytes(1)?[0])
    }

    /// The zeros at the low end of the first byte tell how many more bytes there are.
    #[inline]
    pub fn unsigned(&mut self) -> Read<u64> {
        let first = self.byte()?;
        if first & 1 == 1 {
            return Ok(u64::from(first >> 1));
        }
        let more = first.trailing_zeros();
        let high = self.bytes(more.into())?.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        Ok(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    pub fn signed(&mut self) -> Read<i64> {
        let zigzag = self.unsigned()?;
        Ok((zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed())
    }

    /// A number with a flag in its lowest bit.
    #[inline]
    pub fn flagged(&mut self) -> Read<(u64, bool)> {
        let both = self.unsigned()?;
        Ok((both >> 1, both & 1 == 1))
    }

    /// The number of things that follow, each of at least one byte.
    #[inline]
    pub fn count(&mut self) -> Read<usize> {
        let count = self.unsigned()?;
        self.check_count(count)
    }

    #[inline]
    pub fn check_count(&self, count: u64) -> Read<usize> {
        if count > self.rest.len() as u64 { Err(self.too_short(count)) } else { Ok(count as usize) }
    }

    /// `number` as a position in a table of `length` entries, each a `noun`.
    #[inline]
    pub fn check_index(&self, number: u64, length: usize, noun: &str) -> Read<usize> {
        if number >= length as u64 {
            return Err(self.error(format_args!("this refers to {noun} number {number}, but there are only {length}")));
        }
        Ok(number as usize)
    }

    #[inline]
    pub fn index(&mut self, length: usize, noun: &str) -> Read<usize> {
        let number = self.unsigned()?;
        self.check_index(number, length, noun)
    }

    /// Bytes up to a zero, which is skipped.
    pub fn terminated(&mut self) -> Read<&'a [u8]> {
        let length = self.rest.iter().position(|&byte| byte == 0).unwrap_or(self.rest.len());
        Ok(&self.bytes(length as u64 + 1)?[..length])
    }

    pub fn skip_padding(&mut self, alignment: u64) -> Read<()> {
        if !alignment.is_power_of_two() {
            return Err(self.error(format_args!("the alignment {alignment} is not a power of two")));
        }
        let padding = self.bytes((self.offset() as u64).wrapping_neg() % alignment)?;
        if padding.iter().any(|&byte| byte != PADDING) {
            return Err(self.error("the padding before this holds other bytes than 0xCB"));
        }
        Ok(())
    }

    /// section = id length (alignment padding)? data
    pub fn section(&mut self) -> Read<(u8, Self)> {
        let first = self.byte()?;
        let id = first & !ALIGNED;
        let Some(&name) = section::NAMES.get(usize::from(id)) else {
            return Err(self.error(format_args!("no section has the number {id}")));
        };
        let mut inner = Self { section: name, ..*self };
        let length = inner.unsigned()?;
        if first & ALIGNED != 0 {
            let alignment = inner.unsigned()?;
            inner.skip_padding(alignment)?;
        }
        let data = inner.take(length)?;
        self.rest = inner.rest;
        Ok((id, data))
    }

    pub fn section_of(&mut self, wanted: u8) -> Read<Self> {
        match self.section()? {
            (id, data) if id == wanted => Ok(data),
            (_, data) => Err(data.error(format_args!("the {} must stand here", section::NAMES[usize::from(wanted)]))),
        }
    }
}
