//! The outline of a file, and the tables that its ops refer to.

mod attrs;
mod blobs;
mod cursor;
mod decoder;
mod graph;
mod items;
mod properties;
mod resources;
mod types;
mod use_order;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use blobs::Blobs;
use cursor::Cursor;
pub use decoder::Decoder;
use ir_core::builtin::Module;
use ir_core::internal::methods::*;
use ir_core::{Attr, Context, Diagnostic, Ir, Location, Name, OpName, Type, bail, ensure};
use items::{Items, Table};

use crate::format::{MAGIC, PRODUCER, section, since};
use crate::properties::{StoredProperty, layout};
use crate::{Encoding, Options, VERSION, VersionedOps};

type Read<T> = Result<T, Diagnostic>;

#[derive(Clone, Copy)]
struct FileDialect<'a> {
    name: &'a str,
    encoding: Option<&'static Encoding>,
}

struct FileOp {
    name: OpName,
    /// Whether the writer had its definition, and so stored its properties by that.
    was_registered: bool,
    properties: Vec<StoredProperty>,
    /// If it stands for another op: what translates it, and the names of its stored properties.
    versioned: Option<(&'static dyn VersionedOps, Option<Vec<Name>>)>,
}

struct Tables<'a> {
    context: &'a Context,
    version: u64,
    is_our_own: bool,
    file_size: usize,
    strings: Vec<&'a [u8]>,
    /// Those that have been made attributes, so that a long one is hashed once.
    string_attrs: Vec<OnceLock<Attr>>,
    dialects: Vec<FileDialect<'a>>,
    attrs: Table<'a, Attr>,
    types: Table<'a, Type>,
    /// The key of each resource of a dialect, if that is `builtin`.
    resource_keys: Vec<Option<Name>>,
    blobs: Blobs,
}

struct Sections<'a> {
    found: [Option<Cursor<'a>>; section::NAMES.len()],
    end: Cursor<'a>,
}

impl<'a> Sections<'a> {
    fn read(mut file: Cursor<'a>) -> Read<Self> {
        let mut found = [None; section::NAMES.len()];
        while !file.is_empty() {
            let (id, data) = file.section()?;
            if found[usize::from(id)].replace(data).is_some() {
                return Err(data.error("the file has this section twice"));
            }
        }
        Ok(Self { found, end: file })
    }

    fn has(&self, id: u8) -> bool {
        self.found[usize::from(id)].is_some()
    }

    fn get(&self, id: u8) -> Read<Cursor<'a>> {
        let missing = || self.end.error(format_args!("the file ends without its {}", section::NAMES[usize::from(id)]));
        self.found[usize::from(id)].ok_or_else(missing)
    }
}

/// All of a file but its ops and the values of its resources.
struct Outline<'a> {
    tables: Tables<'a>,
    ops: Vec<FileOp>,
    properties: Vec<Cursor<'a>>,
    resources: Vec<resources::Entry<'a>>,
    versioned: Vec<&'static dyn VersionedOps>,
    graph: Cursor<'a>,
}

pub(crate) fn program(context: &Context, whole_file: Location, bytes: Cow<'_, [u8]>, options: &Options) -> Read<Ir> {
    let mut ir = Ir::new(context);
    let _owner = ir.own_new_data();
    ir.set_location(ir.root(), whole_file);
    let outline = Outline::read(context, &bytes, options)?;
    let large = if matches!(bytes, Cow::Owned(_)) { outline.large_blobs() } else { Vec::new() };
    if large.is_empty() {
        outline.fill(&mut ir)?;
    } else {
        drop(outline);
        let (hollow, blobs) = blobs::lift(bytes.into_owned(), large);
        let mut outline = Outline::read(context, &hollow, options)?;
        outline.tables.blobs = blobs;
        outline.fill(&mut ir)?;
    }
    match ir.body().only_op(&ir) {
        Some(only) if only.is::<Module>(&ir) || !options.implicit_module => ir.set_root(only),
        _ if options.implicit_module => {}
        _ => bail!("without an implicit module there must be one top-level op"),
    }
    Ok(ir)
}

impl<'a> Outline<'a> {
    /// file = magic version producer section*
    fn read(context: &'a Context, bytes: &'a [u8], options: &Options) -> Read<Self> {
        let mut file = Cursor::new(bytes);
        ensure!(file.bytes(MAGIC.len() as u64)? == MAGIC, "this is not MLIR bytecode");
        let version = file.unsigned()?;
        ensure!(version <= VERSION, "this is MLIR bytecode of version {version}, but only 0 to {VERSION} can be read");
        let producer = file.terminated()?;
        let sections = Sections::read(file)?;
        let strings = strings(sections.get(section::STRINGS)?)?;
        let mut tables = Tables {
            context,
            version,
            is_our_own: producer == PRODUCER,
            file_size: bytes.len(),
            string_attrs: vec![OnceLock::new(); strings.len()],
            strings,
            dialects: Vec::new(),
            attrs: Table::empty(),
            types: Table::empty(),
            resource_keys: Vec::new(),
            blobs: Blobs::default(),
        };
        let mut names = sections.get(section::DIALECTS)?;
        tables.read_dialects(&mut names, options)?;
        let is_used = |encoding: &&&Encoding| tables.dialects.iter().any(|dialect| dialect.name == encoding.dialect);
        let versioned: Vec<_> =
            options.encodings.iter().filter(is_used).filter_map(|encoding| encoding.versioned_ops).collect();
        for ops in &versioned {
            ops.check_producer(&String::from_utf8_lossy(producer))?;
        }
        let ops = tables.read_op_names(names)?;
        tables.read_entries(sections.get(section::ITEM_SIZES)?, sections.get(section::ITEMS)?)?;
        let properties = if version >= since::PROPERTIES {
            properties::entries(sections.get(section::PROPERTIES)?)?
        } else {
            vec![]
        };
        let mut resources = Vec::new();
        if sections.has(section::RESOURCES) || sections.has(section::RESOURCE_SIZES) {
            resources =
                tables.list_resources(sections.get(section::RESOURCE_SIZES)?, sections.get(section::RESOURCES)?)?;
        }
        Ok(Self { tables, ops, properties, resources, versioned, graph: sections.get(section::OPS)? })
    }

    /// Where the weights are in the file.
    fn large_blobs(&self) -> Vec<Range<usize>> {
        let resources = self.resources.iter().filter_map(resources::Entry::blob_range);
        let all = self.tables.dense_ranges(blobs::SHORTEST).chain(resources);
        all.filter(|range| range.len() >= blobs::SHORTEST).collect()
    }

    fn fill(mut self, ir: &mut Ir) -> Read<()> {
        for entry in &self.resources {
            self.tables.read_resource(entry, ir.resources_mut())?;
        }
        graph::read(ir, &self.tables, &self.ops, &self.properties, self.graph)?;
        for ops in self.versioned {
            ops.finish(ir);
        }
        Ok(())
    }
}

/// strings = count length* bytes, with the last string's length first. Each ends in a zero.
fn strings(mut data: Cursor<'_>) -> Read<Vec<&[u8]>> {
    let lengths = (0..data.count()?).map(|_| data.unsigned()).collect::<Read<Vec<_>>>()?;
    let mut strings = Vec::with_capacity(lengths.len());
    for &length in lengths.iter().rev() {
        let [text @ .., 0] = data.bytes(length)? else { return Err(data.error("this string lacks its final zero")) };
        strings.push(text);
    }
    data.expect_end()?;
    Ok(strings)
}

impl<'a> Tables<'a> {
    fn string(&self, data: &mut Cursor<'a>) -> Read<&'a [u8]> {
        Ok(self.strings[data.index(self.strings.len(), "string")?])
    }

    fn string_attr(&self, data: &mut Cursor<'a>) -> Read<Attr> {
        let index = data.index(self.strings.len(), "string")?;
        Ok(*self.string_attrs[index].get_or_init(|| Attr::string(self.strings[index])))
    }

    fn dialect(&self, data: &mut Cursor<'a>) -> Read<FileDialect<'a>> {
        Ok(self.dialects[data.index(self.dialects.len(), "dialect")?])
    }

    /// The name of a dialect or an op, with a flag from the version `flagged_since` on.
    fn flagged_name(&self, data: &mut Cursor<'a>, flagged_since: u64) -> Read<(&'a [u8], bool)> {
        /// Names are copied and kept, and two bytes suffice to use a string once more.
        const LONGEST_NAME: usize = 1024;
        let (number, flag) = if self.version >= flagged_since { data.flagged()? } else { (data.unsigned()?, false) };
        let name = self.strings[data.check_index(number, self.strings.len(), "string")?];
        if name.len() > LONGEST_NAME || name.contains(&0) {
            return Err(data.error(format_args!("a name cannot hold a zero byte, or more than {LONGEST_NAME} bytes")));
        }
        Ok((name, flag))
    }

    /// dialects = count (name version-section?)*
    fn read_dialects(&mut self, data: &mut Cursor<'a>, options: &Options) -> Read<()> {
        for _ in 0..data.count()? {
            let (name, has_version) = self.flagged_name(data, since::DIALECT_VERSIONS)?;
            let name = str::from_utf8(name).map_err(|_| data.error("the name of this dialect is not UTF-8"))?;
            if has_version {
                // No encoding that is known here depends on it.
                data.section_of(section::DIALECT_VERSION)?;
            }
            self.dialects.push(FileDialect { name, encoding: options.encoding(self.context, name) });
        }
        Ok(())
    }

    /// op-names = total? (dialect count name*)*
    fn read_op_names(&self, mut data: Cursor<'a>) -> Read<Vec<FileOp>> {
        if self.version >= since::OP_NAME_COUNT {
            data.count()?;
        }
        let mut ops = Vec::new();
        while !data.is_empty() {
            let dialect = self.dialect(&mut data)?;
            for _ in 0..data.count()? {
                let (suffix, was_registered) = self.flagged_name(&mut data, since::PROPERTIES)?;
                let dot: &[u8] = if suffix.is_empty() { b"" } else { b"." };
                let whole = [dialect.name.as_bytes(), dot, suffix].concat();
                if whole.is_empty() {
                    return Err(data.error("an op's name cannot be empty"));
                }
                let name = self.context.op_name(whole);
                let versioned = dialect.encoding.and_then(|encoding| encoding.versioned_ops);
                let versioned = versioned.map(|ops| (ops, ops.stored_properties(name)));
                ops.push(FileOp {
                    name,
                    was_registered,
                    versioned,
                    properties: layout(name, dialect.encoding, self.version),
                });
            }
        }
        Ok(ops)
    }
}
