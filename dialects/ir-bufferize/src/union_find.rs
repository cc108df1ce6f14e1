//! Sets that only ever merge, each with a record.

/// A member of a set. [`UnionFind::find`] gives the one that stands for the set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SetId(u32);

pub(crate) trait Merge: Default {
    /// Takes in the record of another set.
    fn merge(&mut self, other: Self);
}

#[derive(Default)]
pub(crate) struct UnionFind<T> {
    parents: Vec<u32>,
    records: Vec<T>,
}

impl<T: Merge> UnionFind<T> {
    pub fn add(&mut self, record: T) -> SetId {
        let id = self.parents.len() as u32;
        self.parents.push(id);
        self.records.push(record);
        SetId(id)
    }

    pub fn find(&mut self, SetId(mut id): SetId) -> SetId {
        while self.parents[id as usize] != id {
            let grandparent = self.parents[self.parents[id as usize] as usize];
            self.parents[id as usize] = grandparent;
            id = grandparent;
        }
        SetId(id)
    }

    pub fn record(&mut self, id: SetId) -> &mut T {
        let SetId(root) = self.find(id);
        &mut self.records[root as usize]
    }

    pub fn unite(&mut self, one: SetId, other: SetId) {
        let SetId(one) = self.find(one);
        let SetId(other) = self.find(other);
        if one != other {
            let (older, newer) = (one.min(other), one.max(other));
            self.parents[newer as usize] = older;
            let record = std::mem::take(&mut self.records[newer as usize]);
            self.records[older as usize].merge(record);
        }
    }
}
