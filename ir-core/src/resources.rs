//! The `{-# #-}` section of a file: large blobs, and settings for other tools.

use rustc_hash::FxHashMap;

use crate::Name;

/// One entry of the section.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resource {
    /// Raw data.
    Blob {
        /// The alignment that the data asks for, a power of two.
        alignment: u32,
        /// The data.
        bytes: Vec<u8>,
    },
    /// A string, which need not be UTF-8.
    String(Vec<u8>),
    /// `true` or `false`.
    Bool(bool),
}

/// The entries of one dialect or tool, in the order in which they were added.
#[derive(Clone, Debug, Default)]
pub struct ResourceGroup {
    entries: Vec<(Name, Resource)>,
    positions: FxHashMap<Name, usize>,
}

impl ResourceGroup {
    /// The entry with this key.
    pub fn get(&self, key: Name) -> Option<&Resource> {
        self.positions.get(&key).map(|&position| &self.entries[position].1)
    }

    /// Adds or replaces an entry.
    pub fn insert(&mut self, key: Name, resource: Resource) {
        match *self.positions.entry(key).or_insert(self.entries.len()) {
            position if position == self.entries.len() => self.entries.push((key, resource)),
            position => self.entries[position].1 = resource,
        }
    }

    /// All entries.
    pub fn iter(&self) -> impl Iterator<Item = (Name, &Resource)> {
        self.entries.iter().map(|(key, resource)| (*key, resource))
    }
}

/// The two halves of the section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResourceSection {
    /// `dialect_resources`, by dialect. The group `builtin` backs `dense_resource` attributes.
    Dialect,
    /// `external_resources`, by tool.
    External,
}

impl ResourceSection {
    /// Both, in printing order.
    pub const ALL: [Self; 2] = [Self::Dialect, Self::External];

    /// Its key in the text.
    pub fn key(self) -> &'static str {
        match self {
            Self::Dialect => "dialect_resources",
            Self::External => "external_resources",
        }
    }
}

/// All resources of a program. Unlike attributes, they are freed with it.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    groups: Vec<(ResourceSection, Name, ResourceGroup)>,
    positions: FxHashMap<(ResourceSection, Name), usize>,
}

impl Resources {
    /// The groups of a section, in the order in which they were added.
    pub fn groups(&self, section: ResourceSection) -> impl Iterator<Item = (Name, &ResourceGroup)> {
        self.groups.iter().filter(move |entry| entry.0 == section).map(|(_, name, group)| (*name, group))
    }

    pub(crate) fn group(&self, section: ResourceSection, name: Name) -> Option<&ResourceGroup> {
        self.positions.get(&(section, name)).map(|&position| &self.groups[position].2)
    }

    /// A group to add to; it is made if it is missing.
    pub fn group_mut(&mut self, section: ResourceSection, name: Name) -> &mut ResourceGroup {
        let position = *self.positions.entry((section, name)).or_insert(self.groups.len());
        if position == self.groups.len() {
            self.groups.push((section, name, ResourceGroup::default()));
        }
        &mut self.groups[position].2
    }

    /// The data of `dense_resource<key>`.
    pub fn dense_bytes(&self, key: Name) -> Option<&[u8]> {
        match self.group(ResourceSection::Dialect, Name::new("builtin"))?.get(key)? {
            Resource::Blob { bytes, .. } => Some(bytes),
            _ => None,
        }
    }
}
