//! The tables of attributes and types. An entry is decoded when it is first used, and once.

use ir_core::internal::Summary;
use ir_core::internal::methods::*;
use ir_core::{Attr, AttrKind, Diagnostic, Item, Location, MAX_NESTING, Type, bail, ensure};

use super::{Cursor, Decoder, FileDialect, Read, Tables, attrs, types};
use crate::encoding::ReadEntry;

#[derive(Clone, Copy)]
enum State<T> {
    Unread,
    Reading,
    Done(T),
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'a, T> {
    data: Cursor<'a>,
    dialect: FileDialect<'a>,
    is_text: bool,
    state: State<T>,
}

/// What the reading of attributes and of types differ in.
trait Stored: Copy + Into<Item> {
    const NOUN: &str;
    fn table<'t, 'a>(tables: &'t mut Tables<'a>) -> &'t mut [Entry<'a, Self>];
    fn from_parsed(attr: Attr) -> Option<Self>;
    fn reader(dialect: FileDialect<'_>) -> Option<ReadEntry<Self>>;
}

impl Stored for Attr {
    const NOUN: &str = "attribute";

    fn table<'t, 'a>(tables: &'t mut Tables<'a>) -> &'t mut [Entry<'a, Self>] {
        &mut tables.attrs
    }

    fn from_parsed(attr: Attr) -> Option<Self> {
        Some(attr)
    }

    fn reader(dialect: FileDialect<'_>) -> Option<ReadEntry<Self>> {
        if dialect.name == "builtin" { Some(attrs::read) } else { Some(dialect.encoding?.read_attr) }
    }
}

impl Stored for Type {
    const NOUN: &str = "type";

    fn table<'t, 'a>(tables: &'t mut Tables<'a>) -> &'t mut [Entry<'a, Self>] {
        &mut tables.types
    }

    fn from_parsed(attr: Attr) -> Option<Self> {
        attr.as_type()
    }

    fn reader(dialect: FileDialect<'_>) -> Option<ReadEntry<Self>> {
        if dialect.name == "builtin" { Some(types::read) } else { Some(dialect.encoding?.read_type) }
    }
}

impl<'a> Tables<'a> {
    /// sizes = attribute-count type-count (dialect count flagged-size*)*
    pub(super) fn read_entries(&mut self, mut sizes: Cursor<'a>, mut data: Cursor<'a>) -> Read<()> {
        let attr_count = sizes.count()?;
        let type_count = sizes.count()?;
        self.attrs = self.entries(attr_count, &mut sizes, &mut data)?;
        self.types = self.entries(type_count, &mut sizes, &mut data)?;
        sizes.expect_end()
    }

    fn entries<T>(&self, count: usize, sizes: &mut Cursor<'a>, data: &mut Cursor<'a>) -> Read<Vec<Entry<'a, T>>> {
        let mut entries = Vec::with_capacity(count);
        while entries.len() < count {
            let dialect = self.dialect(sizes)?;
            for _ in 0..sizes.count()? {
                let (size, is_encoded) = sizes.flagged()?;
                entries.push(Entry { data: data.take(size)?, dialect, is_text: !is_encoded, state: State::Unread });
            }
        }
        if entries.len() > count {
            return Err(sizes.error(format_args!("there are more entries than the {count} that were announced")));
        }
        Ok(entries)
    }

    #[inline]
    pub(super) fn attr(&mut self, data: &mut Cursor<'a>) -> Read<Attr> {
        let number = data.unsigned()?;
        self.item(data, number)
    }

    pub(super) fn optional_attr(&mut self, data: &mut Cursor<'a>) -> Read<Option<Attr>> {
        let (number, is_present) = data.flagged()?;
        is_present.then(|| self.item(data, number)).transpose()
    }

    #[inline]
    pub(super) fn location(&mut self, data: &mut Cursor<'a>) -> Read<Location> {
        self.attr(data)?.as_location().ok_or_else(|| data.error("this attribute must be a location"))
    }

    #[inline]
    pub(super) fn ty(&mut self, data: &mut Cursor<'a>) -> Read<Type> {
        let number = data.unsigned()?;
        self.item(data, number)
    }

    pub(super) fn type_numbered(&mut self, user: &Cursor<'a>, number: u64) -> Read<Type> {
        self.item(user, number)
    }

    #[inline]
    fn item<T: Stored>(&mut self, user: &Cursor<'a>, number: u64) -> Read<T> {
        let table = T::table(self);
        let index = user.check_index(number, table.len(), T::NOUN)?;
        match table[index].state {
            State::Done(item) => Ok(item),
            State::Reading => Err(table[index].data.error(format_args!("this {} contains itself", T::NOUN))),
            State::Unread => self.read_first(index),
        }
    }

    fn read_first<T: Stored>(&mut self, index: usize) -> Read<T> {
        let entry = T::table(self)[index];
        let too_deep = || entry.data.error(format_args!("this is nested more than {MAX_NESTING} levels deep"));
        // A type in an attribute is two entries for one level of text.
        if self.depth > 2 * MAX_NESTING {
            return Err(too_deep());
        }
        T::table(self)[index].state = State::Reading;
        self.depth += 1;
        let item = self.decode(entry).map_err(|error| entry.data.place(error))?;
        self.depth -= 1;
        let summary = item.into().summary();
        let largest = Summary::ALWAYS_FINE.max(self.file_size);
        if usize::from(summary.depth) > MAX_NESTING {
            return Err(too_deep());
        }
        if summary.size as usize > largest {
            return Err(entry.data.error(format_args!("spelled out, this has more than {largest} parts")));
        }
        T::table(self)[index].state = State::Done(item);
        Ok(item)
    }

    fn decode<T: Stored>(&mut self, entry: Entry<'a, T>) -> Read<T> {
        let Entry { mut data, dialect, .. } = entry;
        if entry.is_text {
            let parsed = self.parse_entry(&mut data)?;
            data.expect_end()?;
            return T::from_parsed(parsed).ok_or_else(|| Diagnostic::error("this text is not a type"));
        }
        let Some(read) = T::reader(dialect) else {
            let message = format!("this {} is in the private encoding of the dialect `{}`", T::NOUN, dialect.name);
            return Err(Diagnostic::error(message).with_help("have a tool that knows the dialect save it as text"));
        };
        let code = data.unsigned()?;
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
                if let Some(number) = number.filter(|&number| self.is_distinct_entry(number as usize)) {
                    let attr: Attr = self.item(data, number.into())?;
                    ensure!(matches!(attr.kind(), AttrKind::Distinct { .. }), "attribute {number} is not `distinct`");
                    distinct.push((number.into(), attr));
                }
            }
        }
        self.parse(text, &[], &distinct)
    }

    fn is_distinct_entry(&self, index: usize) -> bool {
        self.attrs.get(index).is_some_and(|&Entry { mut data, dialect, is_text, .. }| {
            !is_text && dialect.name == "builtin" && data.unsigned().ok() == Some(crate::format::attr_code::DISTINCT)
        })
    }

    pub(super) fn parse(&self, text: &str, aliases: &[(&str, Item)], distinct: &[(i64, Attr)]) -> Read<Attr> {
        ir_parse::parse_in_file(self.context, text, aliases, distinct).map_err(|error| {
            let first = &error.diagnostics()[0];
            first.help().into_iter().fold(Diagnostic::error(first.message()), Diagnostic::with_help)
        })
    }
}
