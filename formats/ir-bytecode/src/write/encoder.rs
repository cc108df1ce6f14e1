//! What an entry's writer works with.

use ir_core::{ApInt, Attr, Dense, Type};

use super::{Buffer, Tables};

/// Writes the parts of one attribute, for a dialect's [`Encoding`](crate::Encoding). Each method writes what the
/// method of [`Decoder`](crate::Decoder) with the same name reads.
pub struct Encoder<'t> {
    pub(super) tables: &'t mut Tables,
    pub(super) out: &'t mut Vec<u8>,
}

impl Encoder<'_> {
    /// A number of variable width.
    pub fn unsigned(&mut self, number: u64) {
        self.out.unsigned(number);
    }

    /// A number of variable width with a sign.
    pub fn signed(&mut self, number: i64) {
        self.out.signed(number);
    }

    /// A byte that is 0 or 1.
    pub fn bool(&mut self, value: bool) {
        self.out.push(value.into());
    }

    /// A string, which goes to the file's table.
    pub fn string(&mut self, bytes: &[u8]) {
        self.out.count(self.tables.strings.number(Attr::string(bytes)));
    }

    /// An attribute, which goes to the file's table.
    pub fn attr(&mut self, attr: impl Into<Attr>) {
        self.out.count(self.tables.attrs.number(attr.into()));
    }

    /// The same, or nothing.
    pub fn optional_attr(&mut self, attr: Option<Attr>) {
        self.out.flagged(attr.map_or(0, |attr| self.tables.attrs.number(attr)), attr.is_some());
    }

    /// A type, which goes to the file's table.
    pub fn ty(&mut self, ty: Type) {
        self.out.count(self.tables.types.number(ty));
    }

    /// The number of `items`, and what `write` writes for each.
    pub fn list<T: Copy>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, T)) {
        self.out.count(items.len());
        for &item in items {
            write(self, item);
        }
    }

    /// An integer whose width is not stored.
    pub(super) fn integer(&mut self, value: &ApInt) {
        let low_word = || value.to_u64().unwrap_or_default();
        match value.width() {
            ..=8 => self.out.push(low_word() as u8),
            9..=64 => self.signed(low_word().cast_signed()),
            width => {
                let words = (width - value.leading_zeros()).div_ceil(64).max(1);
                let mut bytes = Vec::new();
                Dense::push_number(&mut bytes, &value.resize(words * 64, false));
                self.list(bytes.as_chunks().0, |this, word| this.signed(i64::from_le_bytes(word)));
            }
        }
    }
}
