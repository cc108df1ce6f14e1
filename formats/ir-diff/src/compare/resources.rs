//! Comparing the `{-# #-}` sections. The order of their entries does not count.

use ir_core::{Ir, Name, Resource, ResourceSection};
use rustc_hash::FxHashMap;

use crate::sides::Both;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ResourceName {
    pub section: ResourceSection,
    pub owner: Name,
    pub key: Name,
}

fn entries(ir: &Ir) -> Vec<(ResourceName, &Resource)> {
    let mut entries = Vec::new();
    for section in ResourceSection::ALL {
        for (owner, group) in ir.resources().groups(section) {
            entries.extend(group.iter().map(|(key, resource)| (ResourceName { section, owner, key }, resource)));
        }
    }
    entries
}

/// The entries that differ, or that only one program has.
pub(crate) fn changed_resources(programs: Both<&Ir>) -> Vec<(ResourceName, Both<Option<&Resource>>)> {
    let entries = programs.map(entries);
    let mut unmatched: FxHashMap<ResourceName, &Resource> = entries.new.iter().copied().collect();
    let mut changed = Vec::new();
    for (name, resource) in entries.old {
        let contents = Both { old: Some(resource), new: unmatched.remove(&name) };
        if !contents.are_equal() {
            changed.push((name, contents));
        }
    }
    for (name, resource) in entries.new {
        if unmatched.contains_key(&name) {
            changed.push((name, Both { old: None, new: Some(resource) }));
        }
    }
    changed
}
