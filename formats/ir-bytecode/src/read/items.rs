//! The tables of attributes and types. An entry is decoded when it is first used, by any thread.

use std::ops::{Deref, Range};
use std::sync::OnceLock;

use ir_core::internal::Summary;
use ir_core::internal::methods::*;
use ir_core::{Attr, AttrKind, Diagnostic, Item, Location, MAX_NESTING, Type, bail, ensure};
use rustc_hash::FxHashSet;

use super::{Cursor, Decoder, FileDialect, Read, Tables, attrs, types};
use crate::encoding::ReadEntry;
use crate::format::attr_code;

/// There may be one for each op, so it is kept small.
struct Entry<T> {
    /// An offset in the file. It starts where the one before it ends.
    end: usize,
    dialect: u32,
    is_text: bool,
    decoded: OnceLock<T>,
}

pub(super) struct Table<'a, T> {
    data: Cursor<'a>,
    entries: Vec<Entry<T>>,
}

impl<'a, T> Table<'a, T> {
    pub fn empty() -> Self {
        Self { data: Cursor::new(&[]), entries: Vec::new() }
    }

    #[inline]
    fn data_of(&self, index: usize) -> Cursor<'a> {
        let start = index.checked_sub(1).map_or(self.data.offset(), |previous| self.entries[previous].end);
        self.data.between(start, self.entries[index].end)
    }
}

/// What the reading of attributes and of types differ in.
trait Stored: Copy + Into<Item> {
    const NOUN: &str;
    fn table<'t, 'a>(tables: &'t Tables<'a>) -> &'t Table<'a, Self>;
    fn from_parsed(attr: Attr) -> Option<Self>;
    /// The function for an entry with `code`, and the code that it knows that by.
    fn reader(dialect: FileDialect<'_>, code: u64) -> Option<(ReadEntry<Self>, u64)>;
}

impl Stored for Attr {
    const NOUN: &str = "attribute";

    fn table<'t, 'a>(tables: &'t Tables<'a>) -> &'t Table<'a, Self> {
        &tables.attrs
    }

    fn from_parsed(attr: Attr) -> Option<Self> {
        Some(attr)
    }

    fn reader(dialect: FileDialect<'_>, code: u64) -> Option<(ReadEntry<Self>, u64)> {
        match dialect.builtin_attr_code(code) {
            Some(code) => Some((attrs::read, code)),
            None => Some((dialect.encoding?.read_attr, code)),
        }
    }
}

impl Stored for Type {
    const NOUN: &str = "type";

    fn table<'t, 'a>(tables: &'t Tables<'a>) -> &'t Table<'a, Self> {
        &tables.types
    }

    fn from_parsed(attr: Attr) -> Option<Self> {
        attr.as_type()
    }

    fn reader(dialect: FileDialect<'_>, code: u64) -> Option<(ReadEntry<Self>, u64)> {
        Some((if dialect.name == "builtin" { types::read } else { dialect.encoding?.read_type }, code))
    }
}

impl FileDialect<'_> {
    /// The code that `builtin` has for its attribute with `code`, if that is one of `builtin`.
    #[inline]
    fn builtin_attr_code(self, code: u64) -> Option<u64> {
        if self.name == "builtin" {
            return Some(code);
        }
        self.encoding?.builtin_attrs.iter().find(|codes| codes.0 == code).map(|codes| codes.1)
    }
}

impl<'a> Tables<'a> {
    /// sizes = attribute-count type-count (dialect count flagged-size*)*
    pub(super) fn read_entries(&mut self, mut sizes: Cursor<'a>, mut data: Cursor<'a>) -> Read<()> {
        let attr_count = sizes.count()?;
        let type_count = sizes.count()?;
        self.attrs = self.table(attr_count, &mut sizes, &mut data)?;
        self.types = self.table(type_count, &mut sizes, &mut data)?;
        sizes.expect_end()
    }

    fn table<T>(&self, count: usize, sizes: &mut Cursor<'a>, data: &mut Cursor<'a>) -> Read<Table<'a, T>> {
        let mut table = Table { data: *data, entries: Vec::with_capacity(count) };
        while table.entries.len() < count {
            let dialect = sizes.index(self.dialects.len().min(u32::MAX as usize), "dialect")? as u32;
            for _ in 0..sizes.count()? {
                let (size, is_encoded) = sizes.flagged()?;
                data.bytes(size)?;
                table.entries.push(Entry {
                    end: data.offset(),
                    dialect,
                    is_text: !is_encoded,
                    decoded: OnceLock::new(),
                });
            }
        }
        if table.entries.len() > count {
            return Err(sizes.error(format_args!("there are more entries than the {count} that were announced")));
        }
        Ok(table)
    }

    /// What follows the code of an attribute, if that is `builtin`'s with the code `wanted`.
    #[inline]
    fn builtin_entry(&self, index: usize, wanted: u64) -> Option<Cursor<'a>> {
        let entry = self.attrs.entries.get(index).filter(|entry| !entry.is_text)?;
        let mut data = self.attrs.data_of(index);
        (self.dialects[entry.dialect as usize].builtin_attr_code(data.unsigned().ok()?)? == wanted).then_some(data)
    }

    /// Where the bytes of the dense attributes are in the file, for those that have at least `shortest`.
    pub(super) fn dense_ranges(&self, shortest: usize) -> impl Iterator<Item = Range<usize>> {
        let range_of = |index: usize| {
            let mut data = self.builtin_entry(index, attr_code::DENSE)?;
            let _type = data.unsigned().ok()?;
            let length = data.count().ok()?;
            Some(data.offset()..data.offset() + length)
        };
        let long =
            (0..self.attrs.entries.len()).filter(move |&index| self.attrs.data_of(index).rest().len() >= shortest);
        long.filter_map(range_of)
    }
}

/// One thread's way to the tables.
pub(super) struct Items<'a> {
    tables: &'a Tables<'a>,
    /// The entries that it is decoding, one inside the other.
    open: FxHashSet<(&'static str, usize)>,
}

impl<'a> Deref for Items<'a> {
    type Target = Tables<'a>;

    fn deref(&self) -> &Tables<'a> {
        self.tables
    }
}

impl<'a> Items<'a> {
    pub fn new(tables: &'a Tables<'a>) -> Self {
        Self { tables, open: FxHashSet::default() }
    }

    #[inline]
    pub fn attr(&mut self, data: &mut Cursor<'a>) -> Read<Attr> {
        let number = data.unsigned()?;
        self.item(data, number)
    }

    pub fn optional_attr(&mut self, data: &mut Cursor<'a>) -> Read<Option<Attr>> {
        let (number, is_present) = data.flagged()?;
        is_present.then(|| self.item(data, number)).transpose()
    }

    #[inline]
    pub fn location(&mut self, data: &mut Cursor<'a>) -> Read<Location> {
        let index = data.index(self.attrs.entries.len(), Attr::NOUN)?;
        // Nearly every op has a position of its own, which as an attribute would be interned.
        if let Some(position) = self.builtin_entry(index, attr_code::FILE_POSITION) {
            let mut decoder = Decoder { tables: self, data: position };
            let location = attrs::file_position(&mut decoder).map_err(|error| position.place(error))?;
            return decoder.data.expect_end().map(|()| location);
        }
        let attr: Attr = self.item(data, index as u64)?;
        attr.as_location().ok_or_else(|| data.error("this attribute must be a location"))
    }

    #[inline]
    pub fn ty(&mut self, data: &mut Cursor<'a>) -> Read<Type> {
        let number = data.unsigned()?;
        self.item(data, number)
    }

    pub fn type_numbered(&mut self, user: &Cursor<'a>, number: u64) -> Read<Type> {
        self.item(user, number)
    }

    #[inline]
    fn item<T: Stored>(&mut self, user: &Cursor<'a>, number: u64) -> Read<T> {
        let entries = &T::table(self.tables).entries;
        let index = user.check_index(number, entries.len(), T::NOUN)?;
        match entries[index].decoded.get() {
            Some(&item) => Ok(item),
            None => self.read_first(index),
        }
    }

    fn read_first<T: Stored>(&mut self, index: usize) -> Read<T> {
        let table = T::table(self.tables);
        let data = table.data_of(index);
        let too_deep = || data.error(format_args!("this is nested more than {MAX_NESTING} levels deep"));
        // A type in an attribute is two entries for one level of text.
        if self.open.len() > 2 * MAX_NESTING {
            return Err(too_deep());
        }
        if !self.open.insert((T::NOUN, index)) {
            return Err(data.error(format_args!("this {} contains itself", T::NOUN)));
        }
        let item = self.decode(&table.entries[index], data).map_err(|error| data.place(error))?;
        self.open.remove(&(T::NOUN, index));
        let summary = item.into().summary();
        let largest = Summary::ALWAYS_FINE.max(self.file_size);
        if usize::from(summary.depth) > MAX_NESTING {
            return Err(too_deep());
        }
        if summary.size as usize > largest {
            return Err(data.error(format_args!("spelled out, this has more than {largest} parts")));
        }
        // If two threads have made a `distinct` attribute of it, both go on with the first.
        Ok(*table.entries[index].decoded.get_or_init(|| item))
    }

    fn decode<T: Stored>(&mut self, entry: &Entry<T>, mut data: Cursor<'a>) -> Read<T> {
        if entry.is_text {
            let parsed = self.parse_entry(&mut data)?;
            data.expect_end()?;
            return T::from_parsed(parsed).ok_or_else(|| Diagnostic::error("this text is not a type"));
        }
        let dialect = self.dialects[entry.dialect as usize];
        let Some((read, code)) = T::reader(dialect, data.unsigned()?) else {
            let message = format!("this {} is in the private encoding of the dialect `{}`", T::NOUN, dialect.name);
            return Err(Diagnostic::error(message).with_help("have a tool that knows the dialect save it as text"));
        };
        let mut decoder = Decoder { tables: self, data };
        let Some(item) = read(&mut decoder, code)? else {
            bail!("no {} of the dialect `{}` is known by the code {code}", T::NOUN, dialect.name)
        };
        decoder.data.expect_end()?;
        Ok(item)
    }

    fn parse_entry(&mut self, data: &mut Cursor<'a>) -> Read<Attr> {
        let Ok(text) = str::from_utf8(data.terminated()?) else { bail!("this text is not UTF-8") };
        let mut distinct = Vec::new();
        if self.is_our_own {
            // What looks like a number may be part of a string, so only entries that are `distinct` count.
            for after in text.split("distinct[").skip(1) {
                let number = after.split_once(']').and_then(|(digits, _)| digits.parse::<u32>().ok());
                let is_distinct = |&number: &u32| self.builtin_entry(number as usize, attr_code::DISTINCT).is_some();
                if let Some(number) = number.filter(is_distinct) {
                    let attr: Attr = self.item(data, number.into())?;
                    ensure!(matches!(attr.kind(), AttrKind::Distinct { .. }), "attribute {number} is not `distinct`");
                    distinct.push((number.into(), attr));
                }
            }
        }
        self.parse(text, &[], &distinct)
    }

    pub(super) fn parse(&self, text: &str, aliases: &[(&str, Item)], distinct: &[(i64, Attr)]) -> Read<Attr> {
        ir_parse::stored::parse(self.context, text, aliases, distinct)
    }
}
