//! What an entry's reader works with.

use ir_core::{ApFloat, ApInt, Attr, Diagnostic, FloatFormat, Location, Name, Type};

use super::{Cursor, Items, Read};

/// Reads the parts of one type or attribute, for a dialect's [`Encoding`](crate::Encoding). Each method fails if the
/// bytes do not hold what it reads. Errors get their section and offset later.
pub struct Decoder<'t, 'a> {
    pub(super) tables: &'t mut Items<'a>,
    pub(super) data: Cursor<'a>,
}

impl<'a> Decoder<'_, 'a> {
    /// A number of variable width.
    pub fn unsigned(&mut self) -> Result<u64, Diagnostic> {
        self.data.unsigned()
    }

    /// A number of variable width with a sign.
    pub fn signed(&mut self) -> Result<i64, Diagnostic> {
        self.data.signed()
    }

    /// A byte that is 0 or 1.
    pub fn bool(&mut self) -> Result<bool, Diagnostic> {
        match self.data.byte()? {
            byte @ (0 | 1) => Ok(byte == 1),
            byte => Err(self.data.error(format_args!("a boolean cannot be {byte}"))),
        }
    }

    /// A float whose format is not stored.
    pub fn float(&mut self, format: FloatFormat) -> Result<ApFloat, Diagnostic> {
        Ok(ApFloat::from_int_bits(format, &self.integer(format.width())?))
    }

    /// A string of the file's table, as an attribute.
    pub fn string(&mut self) -> Result<Attr, Diagnostic> {
        self.tables.string_attr(&mut self.data)
    }

    /// An attribute of the file's table.
    pub fn attr(&mut self) -> Result<Attr, Diagnostic> {
        self.tables.attr(&mut self.data)
    }

    /// The same, or nothing.
    pub fn optional_attr(&mut self) -> Result<Option<Attr>, Diagnostic> {
        self.tables.optional_attr(&mut self.data)
    }

    /// A type of the file's table.
    pub fn ty(&mut self) -> Result<Type, Diagnostic> {
        self.tables.ty(&mut self.data)
    }

    /// A count, and as many of what `item` reads.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, Diagnostic>) -> Result<Vec<T>, Diagnostic> {
        (0..self.data.count()?).map(|_| item(self)).collect()
    }

    /// What follows `code` in a type of `builtin`, for a dialect that stores one alike. `None` for an unknown code.
    pub fn builtin_type(&mut self, code: u64) -> Result<Option<Type>, Diagnostic> {
        super::types::read(self, code)
    }

    /// The type that `text` spells in the program's context. It reads no bytes.
    pub fn type_spelled(&self, text: &str) -> Result<Type, Diagnostic> {
        self.tables.parse(text, &[], &[])?.as_type().ok_or_else(|| Diagnostic::error("this text is not a type"))
    }

    /// An integer whose width is not stored.
    pub(super) fn integer(&mut self, width: u32) -> Read<ApInt> {
        Ok(match width {
            ..=8 => ApInt::from_le_bytes(width, &[self.data.byte()?]),
            9..=64 => ApInt::from_le_bytes(width, &self.signed()?.to_le_bytes()),
            _ => ApInt::from_le_bytes(width, self.list(|this| this.signed().map(i64::to_le_bytes))?.as_flattened()),
        })
    }

    pub(super) fn blob(&mut self) -> Read<&'a [u8]> {
        let length = self.unsigned()?;
        self.data.bytes(length)
    }

    pub(super) fn location(&mut self) -> Read<Location> {
        self.tables.location(&mut self.data)
    }

    pub(super) fn name(&mut self) -> Read<Name> {
        Name::from_attr(self.attr()?).ok_or_else(|| self.data.error("this attribute must be a string"))
    }
}
