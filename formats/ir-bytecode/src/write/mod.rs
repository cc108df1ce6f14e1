//! The outline of a file. Everything is numbered as it first comes up, so the bytes depend on the program alone.

mod attrs;
mod buffer;
mod encoder;
mod graph;
mod heads;
mod items;
mod resources;
mod survey;
mod types;

use std::hash::Hash;

use buffer::Buffer;
pub use encoder::Encoder;
use ir_core::internal::methods::*;
use ir_core::{Attr, Diagnostic, Ir, Name, OpName, Type, ensure};
use rustc_hash::FxHashMap;
use survey::Survey;

use crate::format::{MAGIC, PRODUCER, section, since};
use crate::{Options, VERSION};

type Written<T = ()> = Result<T, Diagnostic>;

struct Numbering<T> {
    list: Vec<T>,
    numbers: FxHashMap<T, usize>,
    /// The number of the first in `list`.
    first: usize,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { list: Vec::new(), numbers: FxHashMap::default(), first: 0 }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    #[inline]
    fn number(&mut self, thing: T) -> usize {
        *self.numbers.entry(thing).or_insert_with(|| {
            self.list.push(thing);
            self.first + self.list.len() - 1
        })
    }

    fn numbered(&self, number: usize) -> Option<T> {
        self.list.get(number - self.first).copied()
    }
}

#[derive(Default)]
struct Tables {
    /// Each is a string attribute without a type.
    strings: Numbering<Attr>,
    dialects: Numbering<Name>,
    ops: Numbering<OpName>,
    attrs: Numbering<Attr>,
    types: Numbering<Type>,
    /// The resources of `builtin`.
    resource_keys: Numbering<Name>,
}

pub(crate) fn program(ir: &Ir, options: &Options) -> Written<Vec<u8>> {
    let version = options.version;
    ensure!(version <= VERSION, "bytecode has no version {version}; the versions are 0 to {VERSION}");
    ir.check_generic_form()?;
    // The attributes that are made on the way go with this.
    let scratch = Ir::new(ir.context());
    let _owner = scratch.own_new_data();

    // Each step adds to the tables that the later ones write.
    let mut tables = Tables::default();
    let survey = Survey::of(ir, options, &mut tables)?;
    let mut file = MAGIC.to_vec();
    file.unsigned(version);
    file.extend_from_slice(PRODUCER);
    file.push(0);
    graph::write(&mut file, ir, version, &survey, &tables)?;
    if version >= since::PROPERTIES {
        file.section(section::PROPERTIES, &survey.heads.properties_section());
    }
    items::write(&mut file, survey.positions(), ir.context(), options, &mut tables)?;
    resources::write(&mut file, ir.resources(), &mut tables)?;
    file.section(section::DIALECTS, &tables.dialect_section(version)?);
    // It is last, so that no cut leaves a file that reads.
    file.section(section::STRINGS, &tables.string_section());
    Ok(file)
}

/// The dialect's name and what follows its dot.
fn split_name(op: OpName) -> (&'static [u8], &'static [u8]) {
    let name = op.as_bytes();
    match name.iter().position(|&byte| byte == b'.') {
        Some(dot) => (&name[..dot], &name[dot + 1..]),
        None => (name, b""),
    }
}

impl Tables {
    fn dialect_section(&mut self, version: u64) -> Written<Vec<u8>> {
        let mut groups = Vec::new();
        for run in self.ops.list.chunk_by(|&left, &right| split_name(left).0 == split_name(right).0) {
            groups.count(self.dialects.number(Name::new(split_name(run[0]).0)));
            groups.count(run.len());
            for &op in run {
                let suffix = split_name(op).1;
                ensure!(!suffix.is_empty() || !op.as_str().ends_with('.'), "bytecode cannot hold the op name `{op}`");
                let suffix = self.strings.number(Attr::string(suffix));
                if version >= since::PROPERTIES {
                    groups.flagged(suffix, op.def().is_registered());
                } else {
                    groups.count(suffix);
                }
            }
        }
        let mut data = Vec::new();
        data.count(self.dialects.list.len());
        for &dialect in &self.dialects.list {
            let name = self.strings.number(dialect.into());
            if version >= since::DIALECT_VERSIONS {
                data.flagged(name, false);
            } else {
                data.count(name);
            }
        }
        if version >= since::OP_NAME_COUNT {
            data.count(self.ops.list.len());
        }
        data.append(&mut groups);
        Ok(data)
    }

    fn string_section(&self) -> Vec<u8> {
        let strings: Vec<_> = self.strings.list.iter().map(|attr| attr.as_bytes().expect("it is a string")).collect();
        let mut data = Vec::new();
        data.count(strings.len());
        for string in strings.iter().rev() {
            data.count(string.len() + 1);
        }
        for string in &strings {
            data.extend_from_slice(string);
            data.push(0);
        }
        data
    }
}
