//! The tables of attributes and types. An entry may add more to either, so they are written until both run out.

use ir_core::internal::methods::*;
use ir_core::internal::{ElementLimits, FileContext, Summary};
use ir_core::{Attr, AttrKind, Context, Item, Location, LocationKind, Name, Writer, ensure};
use rustc_hash::FxHashMap;

use super::{Buffer, Encoder, Tables, Written, attrs, types};
use crate::Options;
use crate::format::section;

/// Entries of one dialect that follow each other, with their flagged sizes.
struct Run {
    dialect: usize,
    count: usize,
    sizes: Vec<u8>,
}

#[derive(Default)]
struct Sizes {
    runs: Vec<Run>,
    count: usize,
}

impl Sizes {
    #[inline]
    fn push(&mut self, dialect: usize, size: usize, is_encoded: bool) {
        if self.runs.last().is_none_or(|run| run.dialect != dialect) {
            self.runs.push(Run { dialect, count: 0, sizes: Vec::new() });
        }
        let run = self.runs.last_mut().expect("there is one now");
        run.sizes.flagged(size, is_encoded);
        run.count += 1;
        self.count += 1;
    }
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

/// Appends their two sections to `file`. The `positions` are the first attributes.
pub(super) fn write(
    file: &mut Vec<u8>,
    positions: impl Iterator<Item = Location>,
    context: &Context,
    options: &Options,
    tables: &mut Tables,
) -> Written {
    let builtin = Name::new("builtin");
    let open = file.begin_section(section::ITEMS, 1);
    let mut attr_sizes = write_positions(file, positions, tables);
    let mut type_sizes = Sizes::default();
    let mut type_data = Vec::new();
    let mut spelled_sizes = FxHashMap::default();
    loop {
        let (item, sizes, data) = if let Some(attr) = tables.attrs.numbered(attr_sizes.count) {
            (Item::Attr(attr), &mut attr_sizes, &mut *file)
        } else if let Some(ty) = tables.types.numbered(type_sizes.count) {
            (Item::Type(ty), &mut type_sizes, &mut type_data)
        } else {
            break;
        };
        let dialect = dialect_of(item);
        let start = data.len();
        let mut encoder = Encoder { tables, out: data };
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
            data.truncate(start);
            write_text(item, tables, data)?;
        }
        sizes.push(tables.dialects.number(dialect.unwrap_or(builtin)), data.len() - start, encoded.is_some());
    }
    file.append(&mut type_data);
    file.end_section(open);

    let mut sizes = Vec::new();
    sizes.count(attr_sizes.count);
    sizes.count(type_sizes.count);
    for run in attr_sizes.runs.iter().chain(&type_sizes.runs) {
        sizes.count(run.dialect);
        sizes.count(run.count);
        sizes.extend_from_slice(&run.sizes);
    }
    file.section(section::ITEM_SIZES, &sizes);
    Ok(())
}

fn write_positions(data: &mut Vec<u8>, positions: impl Iterator<Item = Location>, tables: &mut Tables) -> Sizes {
    let builtin = tables.dialects.number(Name::new("builtin"));
    let mut sizes = Sizes::default();
    for position in positions {
        let LocationKind::File { file, line, column } = position.kind() else { unreachable!("it is a position") };
        let start = data.len();
        attrs::write_position(data, tables.attrs.number(file.into()), line, column);
        sizes.push(builtin, data.len() - start, true);
    }
    sizes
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
