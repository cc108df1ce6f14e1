//! Reading the document. Entries are decoded as they are reached, so each fault is located at its entry.

mod attrs;
mod graph;
mod keys;
mod types;

use std::sync::OnceLock;

use ir_core::internal::methods::*;
use ir_core::internal::{Summary, map_in_parallel};
use ir_core::{Attr, Context, Diagnostic, Ir, Location, MAX_NESTING, Resource, ResourceSection, Type};
use ir_parse::Source;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::VERSION;
use crate::schema::{Contents, FORMAT, Id, ResourceEntry, Section};

/// A fault without a location gets that of the innermost entry that is being read.
type Read<T> = Result<T, Diagnostic>;

#[derive(Deserialize)]
#[serde(expecting = "an object with `format` and `version`")]
struct Header<'a> {
    #[serde(borrow)]
    format: &'a RawValue,
    #[serde(borrow)]
    version: &'a RawValue,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound(deserialize = "'de: 'a"))]
struct Tables<'a> {
    format: Option<&'a RawValue>,
    version: Option<&'a RawValue>,
    excerpt: bool,
    ops: Vec<&'a RawValue>,
    blocks: Vec<&'a RawValue>,
    values: Vec<&'a RawValue>,
    types: Vec<&'a RawValue>,
    attributes: Vec<&'a RawValue>,
    locations: Vec<&'a RawValue>,
    resources: Vec<&'a RawValue>,
}

#[derive(Clone, Copy)]
enum Slot<T> {
    Unread,
    Reading,
    Done(T),
}

struct Table<'a, T> {
    name: &'static str,
    entries: Vec<&'a RawValue>,
    slots: Vec<Slot<T>>,
}

impl<'a, T: Copy> Table<'a, T> {
    fn new(name: &'static str, entries: Vec<&'a RawValue>) -> Self {
        Self { name, slots: vec![Slot::Unread; entries.len()], entries }
    }

    fn get(&self, id: Id) -> Read<(&'a RawValue, Slot<T>)> {
        let name = self.name;
        let count = self.entries.len();
        let missing = || {
            Diagnostic::error(format!(
                "this refers to `{name}[{id}]`, but `{name}` has {}",
                match count {
                    1 => "1 entry".into(),
                    _ => format!("{count} entries"),
                }
            ))
        };
        self.entries.get(id as usize).map(|&raw| (raw, self.slots[id as usize])).ok_or_else(missing)
    }
}

struct Reader<'a> {
    context: &'a Context,
    source: &'a Source<'a>,
    types: Table<'a, Type>,
    attrs: Table<'a, Attr>,
    locations: Table<'a, Location>,
    depth: usize,
}

fn place_of(source: &Source<'_>, raw: &RawValue) -> Location {
    source.locate(raw.get().as_ptr().addr() - source.text().as_ptr().addr())
}

/// What is wrong, without the position that serde appends.
fn complaint(error: &serde_json::Error) -> Diagnostic {
    let message = error.to_string();
    Diagnostic::error(message.rsplit_once(" at line ").map_or(&*message, |parts| parts.0))
}

fn decode<E: DeserializeOwned>(raw: &RawValue) -> Read<E> {
    serde_json::from_str(raw.get()).map_err(|error| complaint(&error))
}

impl<'a> Reader<'a> {
    fn locate(&self, error: Diagnostic, raw: &RawValue, table: &str, id: Id) -> Diagnostic {
        if error.location().is_some() {
            error
        } else {
            error.with_prefix(&format!("in `{table}[{id}]`: ")).at(place_of(self.source, raw))
        }
    }

    /// A type, attribute or location, made once.
    fn shared<T: Copy>(
        &mut self,
        table: for<'t> fn(&'t mut Self) -> &'t mut Table<'a, T>,
        id: Id,
        make: fn(&mut Self, &RawValue) -> Read<(T, Summary)>,
    ) -> Read<T> {
        let name = table(self).name;
        let (raw, slot) = table(self).get(id)?;
        let too_deep = || Diagnostic::error(format!("this is nested more than {MAX_NESTING} levels deep"));
        let made = match slot {
            Slot::Done(made) => return Ok(made),
            Slot::Reading => Err(Diagnostic::error("this contains itself")),
            // A type in an attribute, or a location, is two entries for one level of text.
            Slot::Unread if self.depth > 2 * MAX_NESTING => Err(too_deep()),
            Slot::Unread => {
                (table(self).slots[id as usize], self.depth) = (Slot::Reading, self.depth + 1);
                let made = make(self, raw);
                self.depth -= 1;
                made
            }
        };
        let largest = Summary::ALWAYS_FINE.max(self.source.text().len());
        let checked = made.and_then(|(made, summary)| match summary {
            _ if usize::from(summary.depth) > MAX_NESTING => Err(too_deep()),
            _ if summary.size as usize > largest => {
                Err(Diagnostic::error(format!("spelled out, this has more than {largest} parts")))
            }
            _ => Ok(made),
        });
        let made = checked.map_err(|error| self.locate(error, raw, name, id))?;
        table(self).slots[id as usize] = Slot::Done(made);
        Ok(made)
    }
}

fn resource(ir: &mut Ir, raw: &RawValue) -> Read<()> {
    let ResourceEntry { section, owner, key, value } = decode(raw)?;
    let resource = match value {
        Contents::Blob { alignment, hex } if alignment == 0 || alignment.is_power_of_two() => {
            Resource::Blob { alignment, bytes: hex.0 }
        }
        Contents::Blob { alignment, .. } => ir_core::bail!("the alignment {alignment} is not a power of two"),
        _ if section == Section::Dialect && owner.bytes() == b"builtin" => {
            ir_core::bail!("a builtin resource must be a blob")
        }
        Contents::String(text) if text.bytes().starts_with(b"0x") => {
            ir_core::bail!("in text, a string that starts with `0x` would be a blob")
        }
        Contents::String(text) => Resource::String(text.bytes().into()),
        Contents::Bool(value) => Resource::Bool(value),
    };
    let section = if section == Section::Dialect { ResourceSection::Dialect } else { ResourceSection::External };
    let group = ir.resources_mut().group_mut(section, owner.name());
    ir_core::ensure!(group.get(key.name()).is_none(), "the key `{}` is given twice", key.name());
    group.insert(key.name(), resource);
    Ok(())
}

fn check_header(source: &Source<'_>, header: &Header<'_>) -> Read<()> {
    if decode::<String>(header.format).ok().as_deref() != Some(FORMAT) {
        return Err(Diagnostic::error(format!("this JSON is not a program: its `format` must be \"{FORMAT}\""))
            .at(place_of(source, header.format)));
    }
    let error = match decode::<u32>(header.version) {
        Ok(1..=VERSION) => return Ok(()),
        Ok(version @ 1..) => Diagnostic::error(format!(
            "this file has version {version} of the schema, but this release reads only up to version {VERSION}"
        ))
        .with_help("a newer release of ir-opt can read it"),
        _ => Diagnostic::error("`version` must be a whole number from 1 up"),
    };
    Err(error.at(place_of(source, header.version)))
}

/// Finds the entries, and checks the keys. Each goes through the whole text, so they run side by side.
fn scan(text: &str, threads: usize) -> (serde_json::Result<Tables<'_>>, serde_json::Result<keys::UniqueKeys>) {
    const SMALLEST_FOR_THREADS: usize = 64 << 10;
    let (tables, unique_keys) = (OnceLock::new(), OnceLock::new());
    let find_entries = || _ = tables.set(serde_json::from_str(text));
    let check_keys = || _ = unique_keys.set(serde_json::from_str(text));
    let halves: [&(dyn Fn() + Sync); 2] = [&find_entries, &check_keys];
    map_in_parallel(if text.len() < SMALLEST_FOR_THREADS { 1 } else { threads }, halves, || (), |(), half| half());
    tables.into_inner().zip(unique_keys.into_inner()).expect("both halves have run")
}

pub(crate) fn document(context: &Context, source: &Source<'_>) -> Read<Ir> {
    let malformed = |error: serde_json::Error| {
        let line = source.first_line().saturating_add(error.line().saturating_sub(1) as u32);
        complaint(&error).with_prefix("malformed JSON: ").at(Location::file(
            source.name(),
            line,
            error.column().max(1) as u32,
        ))
    };
    let (tables, unique_keys) = scan(source.text(), context.threads());
    // The version comes first, as a newer file may have tables that this release does not know.
    let header = match &tables {
        &Ok(Tables { format: Some(format), version: Some(version), .. }) => Header { format, version },
        _ => serde_json::from_str(source.text()).map_err(malformed)?,
    };
    check_header(source, &header)?;
    let tables = tables.map_err(malformed)?;
    unique_keys.map_err(malformed)?;
    let types = Table::new("types", tables.types);
    let attrs = Table::new("attributes", tables.attributes);
    let locations = Table::new("locations", tables.locations);
    let mut reader = Reader { context, source, types, attrs, locations, depth: 0 };
    let mut ir = graph::read(&mut reader, tables.ops, tables.blocks, tables.values)?;
    if tables.excerpt {
        ir.mark_as_excerpt();
    }
    for (raw, id) in tables.resources.into_iter().zip(0..) {
        resource(&mut ir, raw).map_err(|error| reader.locate(error, raw, "resources", id))?;
    }
    Ok(ir)
}
