//! Interned text: identifiers and the contents of strings alike.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Store, Term};

/// An interned text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name(u32);

impl Name {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

struct Entry {
    start: usize,
    len: u32,
    hash: u32,
    /// The string and the code with this text, once they exist.
    literals: [Option<Term>; 2],
}

#[derive(Default)]
pub(super) struct Table {
    text: String,
    entries: Vec<Entry>,
    index: HashTable<Name>,
}

/// hashbrown takes a bucket from the low bits and a tag from the high ones.
pub(super) fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Table {
    #[inline]
    fn get(&self, name: Name) -> &str {
        let entry = &self.entries[name.index()];
        &self.text[entry.start..entry.start + entry.len as usize]
    }

    #[inline]
    fn find(&self, text: &str) -> Result<Name, u32> {
        let hash = FxBuildHasher.hash_one(text.as_bytes()) as u32;
        self.index.find(widen(hash), |&name| self.get(name) == text).copied().ok_or(hash)
    }

    pub fn literal(&mut self, name: Name, is_code: bool) -> &mut Option<Term> {
        &mut self.entries[name.index()].literals[usize::from(is_code)]
    }
}

impl Store {
    pub fn name(&mut self, text: &str) -> Name {
        self.budget.spend(text.len() / 8);
        self.names.find(text).unwrap_or_else(|hash| {
            let Table { text: all, entries, index } = &mut self.names;
            let name = Name(entries.len() as u32);
            entries.push(Entry { start: all.len(), len: text.len() as u32, hash, literals: [None; 2] });
            all.push_str(text);
            self.budget.keep(size_of::<Entry>() + text.len());
            index.insert_unique(widen(hash), name, |name| widen(entries[name.index()].hash));
            name
        })
    }

    /// The name with this text, if anything has it.
    pub fn find_name(&self, text: &str) -> Option<Name> {
        self.names.find(text).ok()
    }

    #[inline]
    pub fn text(&self, name: Name) -> &str {
        self.names.get(name)
    }
}
