//! The tables of attributes and types. An entry may add more to either, so they are written until both run out.

use ir_core::internal::methods::*;
use ir_core::internal::{ElementLimits, FileContext, Summary};
use ir_core::{Attr, AttrKind, Context, Item, Name, Writer, ensure};
use rustc_hash::FxHashMap;

use super::{Buffer, Encoder, Tables, Written, attrs, types};
use crate::Options;

pub(super) struct ItemSections {
    pub sizes: Vec<u8>,
    pub data: Vec<u8>,
}

struct Entry {
    dialect: usize,
    size: usize,
    is_encoded: bool,
}

#[derive(Default)]
struct Table {
    entries: Vec<Entry>,
    data: Vec<u8>,
}

/// A text entry stands alone, so it has no aliases.
impl FileContext for Tables {
    fn alias(&self, _: Item) -> Option<&str> {
        None
    }

    fn mention<'a>(&'a self, _: &'a str, _: Item) -> Option<&'a str> {
        None
    }

    fn distinct_number(&mut self, attr: Attr) -> usize {
        self.attrs.number(attr)
    }

    fn use_resource(&mut self, key: Name) {
        self.resource_keys.number(key);
    }
}

/// The name of its dialect, unless that is `builtin`.
fn dialect_of(item: Item) -> Option<Name> {
    let whole = match item {
        Item::Attr(attr) if let AttrKind::Enum { def, .. } = attr.kind() => def.name(),
        _ if let Some(opaque) = item.as_opaque() => return Some(opaque.dialect()),
        _ => item.as_parametric()?.0.name(),
    };
    whole.split('.').next().map(Name::new)
}

/// How many parts `item` has without aliases. Its summary leaves out what unknown text mentions.
fn spelled_size(item: Item, known: &mut FxHashMap<Item, usize>) -> usize {
    if let Some(&size) = known.get(&item) {
        return size;
    }
    let mut size: usize = 1;
    item.for_each_child(&mut |child| size = size.saturating_add(spelled_size(child, known)));
    known.insert(item, size);
    size
}

pub(super) fn write(context: &Context, options: &Options, tables: &mut Tables) -> Written<ItemSections> {
    let builtin = Name::new("builtin");
    let mut attr_table = Table::default();
    let mut type_table = Table::default();
    let mut spelled_sizes = FxHashMap::default();
    loop {
        let (item, table) = if let Some(&attr) = tables.attrs.list.get(attr_table.entries.len()) {
            (Item::Attr(attr), &mut attr_table)
        } else if let Some(&ty) = tables.types.list.get(type_table.entries.len()) {
            (Item::Type(ty), &mut type_table)
        } else {
            break;
        };
        let dialect = dialect_of(item);
        let start = table.data.len();
        let mut encoder = Encoder { tables, out: &mut table.data };
        let encoded = match (item, dialect) {
            (Item::Attr(attr), None) => attrs::write(&mut encoder, attr),
            (Item::Type(ty), None) => types::write(&mut encoder, ty),
            (Item::Attr(attr), Some(dialect)) => {
                options.encoding(context, &dialect.text()).and_then(|own| (own.write_attr)(&mut encoder, attr))
            }
            (Item::Type(_), Some(_)) => None,
        };
        if encoded.is_none() {
            let largest = Summary::ALWAYS_FINE.max(item.summary().size as usize);
            ensure!(
                spelled_size(item, &mut spelled_sizes) <= largest,
                "bytecode has no aliases, and without them a type or attribute would have more than {largest} parts"
            );
            table.data.truncate(start);
            write_text(item, tables, &mut table.data)?;
        }
        let dialect = tables.dialects.number(dialect.unwrap_or(builtin));
        table.entries.push(Entry { dialect, size: table.data.len() - start, is_encoded: encoded.is_some() });
    }
    let mut sizes = Vec::new();
    sizes.count(attr_table.entries.len());
    sizes.count(type_table.entries.len());
    for table in [&attr_table, &type_table] {
        for run in table.entries.chunk_by(|left, right| left.dialect == right.dialect) {
            sizes.count(run[0].dialect);
            sizes.count(run.len());
            for entry in run {
                sizes.flagged(entry.size, entry.is_encoded);
            }
        }
    }
    attr_table.data.append(&mut type_table.data);
    Ok(ItemSections { sizes, data: attr_table.data })
}

fn write_text(item: Item, tables: &mut Tables, out: &mut Vec<u8>) -> Written {
    let mut text = String::new();
    // Releases differ in how hex holds booleans, and all read lists alike.
    let limits = ElementLimits { hex_above: None, ..ElementLimits::default() };
    let mut writer = Writer::new(&mut text, tables, limits);
    match item {
        Item::Type(ty) => writer.ty(ty),
        Item::Attr(attr) => writer.attr(attr),
    };
    ensure!(!text.contains('\0'), "bytecode cannot hold a type or attribute with a zero byte in its text");
    out.extend_from_slice(text.as_bytes());
    out.push(0);
    Ok(())
}
