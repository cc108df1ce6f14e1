//! Writing the document: the graph, and then the tables of all that it refers to.

mod items;

use ir_core::internal::methods::*;
use std::hash::Hash;
use std::io::{self, Write};

use ir_core::internal::{Handle, SideTable};
use ir_core::{Block, Definition, Ir, Op, Resource, ResourceSection, Traits, Value, Walk};
use items::Items;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::carried;
use crate::schema::{BlockEntry, Contents, FORMAT, Hex, Id, OpEntry, ResourceEntry, Section, Text, ValueEntry};

/// Gives things numbers in the order in which they come up.
struct Numbering<T> {
    list: Vec<T>,
    ids: FxHashMap<T, Id>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { list: Vec::new(), ids: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    fn id(&mut self, thing: T) -> Id {
        *self.ids.entry(thing).or_insert_with(|| {
            self.list.push(thing);
            (self.list.len() - 1) as Id
        })
    }

    fn ids(&mut self, things: &[T]) -> Vec<Id> {
        things.iter().map(|&thing| self.id(thing)).collect()
    }
}

/// The same for ops, blocks or values, which need no hashing.
struct Handles<T> {
    list: Vec<T>,
    ids: SideTable<T, Option<Id>>,
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self { list: Vec::new(), ids: SideTable::default() }
    }
}

impl<T: Handle> Handles<T> {
    fn id(&mut self, handle: T) -> Id {
        self.ids.get(handle).unwrap_or_else(|| {
            let id = self.list.len() as Id;
            self.ids.set(handle, Some(id));
            self.list.push(handle);
            id
        })
    }

    fn ids(&mut self, handles: &[T]) -> Vec<Id> {
        handles.iter().map(|&handle| self.id(handle)).collect()
    }
}

/// One entry per line, which suits `grep` and `diff`, and lets errors name a line.
fn table<E>(
    out: &mut dyn Write,
    name: &str,
    entries: impl IntoIterator<Item = E>,
    write: impl Fn(&mut Vec<u8>, E) -> io::Result<()>,
) -> io::Result<()> {
    write!(out, ",\n\"{name}\":[")?;
    let mut line = Vec::new();
    for (position, entry) in entries.into_iter().enumerate() {
        line.clear();
        line.extend_from_slice(if position == 0 { b"\n" } else { b",\n" });
        write(&mut line, entry)?;
        out.write_all(&line)?;
    }
    out.write_all(b"]")
}

fn entry(line: &mut Vec<u8>, entry: impl Serialize) -> io::Result<()> {
    Ok(serde_json::to_writer(line, &entry)?)
}

#[derive(Default)]
struct Graph {
    ops: Handles<Op>,
    blocks: Handles<Block>,
    values: Handles<Value>,
    items: Items,
}

impl Graph {
    fn op(&mut self, ir: &Ir, op: Op) -> OpEntry {
        let carried = op.template(ir).map(|template| carried::entry(&template, |item| self.items.id(item)));
        let opaque = op.property_at(ir, 0).filter(|_| !op.def(ir).is_registered() && carried.is_none());
        let named = opaque.and_then(|attr| attr.as_dictionary()).filter(|entries| !entries.is_empty());
        let properties: Vec<_> =
            if op.def(ir).is_registered() { op.properties(ir).collect() } else { named.unwrap_or_default().into() };
        OpEntry {
            name: Text::new(op.name(ir).as_bytes()),
            operands: self.values.ids(op.operands(ir)),
            results: self.values.ids(op.results(ir)),
            properties: self.items.entries(&properties),
            opaque_properties: opaque.filter(|_| named.is_none()).map(|attr| self.items.attrs.id(attr)),
            carried,
            attributes: self.items.entries(op.attributes(ir)),
            regions: op
                .regions(ir)
                .iter()
                .map(|region| region.blocks(ir).map(|block| self.blocks.id(block)).collect())
                .collect(),
            successors: self.blocks.ids(op.successors(ir)),
            location: Some(self.items.locations.id(op.location(ir))),
        }
    }

    fn value(&mut self, ir: &Ir, value: Value) -> ValueEntry {
        let (op, block, location) = match value.definition(ir) {
            Definition::Result(op, _) => (Some(self.ops.id(op)), None, None),
            Definition::Argument(block, _) => {
                (None, Some(self.blocks.id(block)), Some(self.items.locations.id(value.location(ir))))
            }
        };
        ValueEntry { r#type: self.items.types.id(value.ty(ir)), op, block, location }
    }
}

fn resources(ir: &Ir) -> impl Iterator<Item = ResourceEntry> {
    let sections = [(ResourceSection::Dialect, Section::Dialect), (ResourceSection::External, Section::External)];
    let groups = sections
        .into_iter()
        .flat_map(|(stored, section)| ir.resources().groups(stored).map(move |group| (section, group)));
    groups.flat_map(|(section, (owner, group))| {
        group.iter().map(move |(key, resource)| {
            let value = match resource {
                Resource::Blob { alignment, bytes } => {
                    Contents::Blob { alignment: *alignment, hex: Hex(bytes.clone()) }
                }
                Resource::String(bytes) => Contents::String(Text::new(bytes)),
                Resource::Bool(value) => Contents::Bool(*value),
                other => unreachable!("{other:?} is a kind of resource that the schema lacks"),
            };
            ResourceEntry { section, owner: owner.into(), key: key.into(), value }
        })
    })
}

pub(crate) fn document(ir: &Ir, out: &mut dyn Write) -> io::Result<()> {
    let mut graph = Graph::default();
    let mut has_carried_ops = false;
    ir.root().walk(ir, &mut |op| {
        has_carried_ops |= op.is_carried(ir);
        graph.ops.id(op);
        graph.values.ids(op.results(ir));
        for block in op.blocks(ir) {
            graph.blocks.id(block);
            graph.values.ids(block.arguments(ir));
        }
        Walk::Enter
    });
    // An excerpt that is whole by itself needs no mark.
    let is_excerpt = ir.is_excerpt() && !ir.root().has(ir, Traits::SYMBOL_TABLE);
    let version = if has_carried_ops || is_excerpt { 2 } else { 1 };
    write!(out, "{{\"format\":\"{FORMAT}\",\"version\":{version}")?;
    if is_excerpt {
        out.write_all(b",\"excerpt\":true")?;
    }
    table(out, "ops", graph.ops.list.clone().into_iter().map(|op| graph.op(ir, op)), entry)?;
    let block = |&block: &Block| BlockEntry {
        arguments: graph.values.ids(block.arguments(ir)),
        ops: block.ops(ir).map(|op| graph.ops.id(op)).collect(),
    };
    table(out, "blocks", graph.blocks.list.iter().map(block), entry)?;
    table(out, "values", graph.values.list.clone().into_iter().map(|value| graph.value(ir, value)), entry)?;
    for (name, lines) in graph.items.finish()? {
        table(out, name, lines, |out, line| out.write_all(line.as_bytes()))?;
    }
    table(out, "resources", resources(ir), entry)?;
    out.write_all(b"}\n")
}
