//! Labels and the scopes that they are visible in. A label may be used before it is defined, so its uses
//! are settled when its scope ends.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

pub(super) struct Label<'s> {
    pub name: &'s str,
    pub start: u32,
    /// Whether control can come to it from elsewhere.
    pub is_target: bool,
}

/// A use of a label.
pub(super) struct Reference<'s> {
    pub name: &'s str,
    pub start: u32,
    scope: usize,
    /// Its place in `Labels::all`, once that is known.
    pub label: Option<usize>,
}

struct Scope {
    parent: Option<usize>,
    depth: usize,
    /// The depth of the outermost scope that a branch in it goes to.
    reach: usize,
    first_reference: usize,
    labels: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Labels<'s> {
    pub all: Vec<Label<'s>>,
    pub references: Vec<Reference<'s>>,
    /// In the order in which they were opened.
    scopes: Vec<Scope>,
    current: Option<usize>,
    defined: FxHashMap<(usize, &'s str), usize>,
    /// For each name, its references that are not settled, in rising order.
    unsettled: FxHashMap<&'s str, Vec<usize>>,
}

impl<'s> Labels<'s> {
    /// Gives the number of the new scope.
    pub fn open_scope(&mut self) -> usize {
        let depth = self.current.map_or(0, |parent| self.scopes[parent].depth + 1);
        let first_reference = self.references.len();
        self.scopes.push(Scope { parent: self.current, depth, reach: depth, first_reference, labels: Vec::new() });
        *self.current.insert(self.scopes.len() - 1)
    }

    pub fn close_scope(&mut self) {
        let Some(current) = self.current else { return };
        let Scope { parent, depth, first_reference, .. } = self.scopes[current];
        for label in std::mem::take(&mut self.scopes[current].labels) {
            let Some(unsettled) = self.unsettled.get_mut(self.all[label].name) else { continue };
            while let Some(index) = unsettled.pop_if(|index| *index >= first_reference) {
                let reference = &mut self.references[index];
                (reference.label, self.all[label].is_target) = (Some(label), true);
                let reach = &mut self.scopes[reference.scope].reach;
                *reach = depth.min(*reach);
            }
        }
        self.current = parent;
    }

    /// Gives the label's number.
    ///
    /// # Errors
    /// Where the scope has defined it before.
    pub fn define(&mut self, name: &'s str, start: u32) -> Result<usize, u32> {
        let scope = self.current.unwrap_or(0);
        let label = self.all.len();
        match self.defined.entry((scope, name)) {
            Entry::Occupied(earlier) => return Err(self.all[*earlier.get()].start),
            Entry::Vacant(entry) => entry.insert(label),
        };
        self.scopes[scope].labels.push(label);
        self.all.push(Label { name, start, is_target: false });
        Ok(label)
    }

    pub fn refer(&mut self, name: &'s str, start: u32) {
        self.unsettled.entry(name).or_default().push(self.references.len());
        self.references.push(Reference { name, start, scope: self.current.unwrap_or(0), label: None });
    }

    /// For each scope, whether a branch leaves it. All must have been closed.
    pub fn scopes_left(&self) -> Vec<bool> {
        let mut reaches: Vec<usize> = self.scopes.iter().map(|scope| scope.reach).collect();
        for (index, scope) in self.scopes.iter().enumerate().rev() {
            if let Some(parent) = scope.parent {
                reaches[parent] = reaches[parent].min(reaches[index]);
            }
        }
        self.scopes.iter().zip(reaches).map(|(scope, reach)| reach < scope.depth).collect()
    }
}
