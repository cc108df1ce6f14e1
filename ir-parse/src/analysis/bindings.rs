//! Which definition each name of a value or block stands for, by the rules of `grammar/scope.rs`: a value that is
//! defined already comes first, and otherwise the next definition in a region around the use.

use rustc_hash::FxHashMap;

use super::NameSpan;

/// The numbers are places in `names`.
#[derive(Default)]
pub(super) struct Bindings<'a> {
    pub names: Vec<NameSpan>,
    visible: FxHashMap<&'a str, u32>,
    /// Each visible definition, with the one that it hides.
    stack: Vec<(&'a str, u32, Option<u32>)>,
    early_uses: FxHashMap<&'a str, Vec<u32>>,
}

/// The labels of one region, and their uses.
#[derive(Default)]
pub(super) struct Labels<'a> {
    defined: FxHashMap<&'a str, u32>,
    all: Vec<(&'a str, u32)>,
}

impl<'a> Labels<'a> {
    pub fn define(&mut self, spelling: &'a str, name: u32) {
        self.defined.entry(spelling).or_insert(name);
        self.mention(spelling, name);
    }

    pub fn mention(&mut self, spelling: &'a str, name: u32) {
        self.all.push((spelling, name));
    }
}

impl<'a> Bindings<'a> {
    pub fn is_visible(&self, spelling: &str) -> bool {
        self.visible.contains_key(spelling)
    }

    /// What [`forget_since`](Self::forget_since) goes back to.
    pub fn mark(&self) -> usize {
        self.stack.len()
    }

    pub fn use_value(&mut self, spelling: &'a str, name: u32) {
        match self.visible.get(spelling) {
            Some(&definition) => self.names[name as usize].definition = Some(definition),
            None => self.early_uses.entry(spelling).or_default().push(name),
        }
    }

    /// Makes a definition visible from the offset `start` on. It also stands for the early uses since `region_start`.
    pub fn define_value(&mut self, spelling: &'a str, name: u32, start: u32, region_start: u32) {
        self.names[name as usize].definition = Some(name);
        self.names[name as usize].scope = start..start;
        self.stack.push((spelling, name, self.visible.insert(spelling, name)));
        if self.early_uses.is_empty() {
            return;
        }
        let Some(uses) = self.early_uses.get_mut(spelling) else { return };
        while let Some(early) = uses.pop_if(|early| self.names[*early as usize].range.start >= region_start) {
            self.names[early as usize].definition = Some(name);
        }
    }

    /// Ends, at the offset `end`, the scope of the values that were defined since `mark`.
    pub fn forget_since(&mut self, mark: usize, end: u32) {
        for (spelling, name, hidden) in self.stack.drain(mark..).rev() {
            self.names[name as usize].scope.end = end;
            match hidden {
                Some(hidden) => self.visible.insert(spelling, hidden),
                None => self.visible.remove(spelling),
            };
        }
    }

    pub fn resolve_labels(&mut self, labels: Labels<'a>, region: std::ops::Range<u32>) {
        for (spelling, name) in labels.all {
            let definition = labels.defined.get(spelling).copied();
            self.names[name as usize].definition = definition;
            if definition == Some(name) {
                self.names[name as usize].scope = region.clone();
            }
        }
    }
}
