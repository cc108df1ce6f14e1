//! Records: classes, multiclasses and defs.

use std::ops::{Deref, Index, IndexMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Head, Name, Store, Term, Ty};
use crate::limits::{Limit, MAX_RECORDS};
use crate::source_map::Offset;

/// A record in the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RecordId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RecordKind {
    Class,
    Multiclass,
    Def,
    AnonymousDef,
}

/// A field or a template argument.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub name: Name,
    pub ty: Ty,
    pub value: Term,
    /// Where it last got a value.
    pub at: Offset,
    /// Declared with `field`, so it may stay unresolved.
    pub is_open: bool,
}

/// Fields in order of declaration.
#[derive(Clone, Default)]
pub(crate) struct Fields {
    list: Vec<Field>,
    /// The positions of those after the first `SCANNED`.
    overflow: FxHashMap<Name, usize>,
}

impl Fields {
    /// Scanning this many is quicker than copying a map with each record.
    const SCANNED: usize = 256;

    #[inline]
    pub fn position(&self, name: Name) -> Option<usize> {
        let scanned = &self.list[..self.list.len().min(Self::SCANNED)];
        scanned.iter().position(|field| field.name == name).or_else(|| self.overflow.get(&name).copied())
    }

    #[inline]
    pub fn named(&self, name: Name) -> Option<&Field> {
        self.position(name).map(|position| &self.list[position])
    }

    pub fn push(&mut self, field: Field) {
        if self.list.len() >= Self::SCANNED {
            self.overflow.insert(field.name, self.list.len());
        }
        self.list.push(field);
    }

    pub fn set(&mut self, position: usize, value: Term, at: Offset) {
        let field = &mut self.list[position];
        (field.value, field.at) = (value, at);
    }
}

impl Deref for Fields {
    type Target = [Field];

    fn deref(&self) -> &[Field] {
        &self.list
    }
}

/// An `assert`, or without a condition a `dump`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Check {
    pub condition: Option<Term>,
    pub message: Term,
    pub at: Offset,
}

#[derive(Clone)]
pub(crate) struct RecordData {
    pub kind: RecordKind,
    /// A string, once the record is defined.
    pub name: Term,
    /// Where it is written, and then each `defm` that copied it.
    pub places: SmallVec<[Offset; 4]>,
    /// Template arguments. Their names are qualified, as in `Class:argument`.
    pub parameters: Fields,
    pub fields: Fields,
    pub checks: Vec<Check>,
    /// The direct superclasses.
    pub parents: SmallVec<[RecordId; 4]>,
    /// For a class: all its superclasses, each after its own.
    pub ancestors: Vec<RecordId>,
    /// For a class or multiclass: the variable that `NAME` means in it.
    pub name_variable: Option<Name>,
    /// For a def: the term that refers to it, once there is one.
    pub(super) term: Option<Term>,
}

impl RecordData {
    pub fn new(kind: RecordKind, name: Term, at: Offset) -> Self {
        Self {
            kind,
            name,
            places: SmallVec::from_slice(&[at]),
            parameters: Fields::default(),
            fields: Fields::default(),
            checks: Vec::new(),
            parents: SmallVec::new(),
            ancestors: Vec::new(),
            name_variable: None,
            term: None,
        }
    }

    /// The memory that a copy of its fields and checks takes.
    pub fn member_bytes(&self) -> usize {
        size_of_val(&*self.fields) + size_of_val(&*self.checks)
    }
}

impl Index<RecordId> for Store {
    type Output = RecordData;

    #[inline]
    fn index(&self, record: RecordId) -> &RecordData {
        &self.records[record.0 as usize]
    }
}

impl IndexMut<RecordId> for Store {
    #[inline]
    fn index_mut(&mut self, record: RecordId) -> &mut RecordData {
        &mut self.records[record.0 as usize]
    }
}

impl Store {
    pub fn add_record(&mut self, record: RecordData) -> RecordId {
        self.budget.keep(size_of::<RecordData>() + record.member_bytes() + size_of_val(&*record.places));
        self.budget.require(self.records.len() < MAX_RECORDS, Limit::Records);
        self.records.push(record);
        RecordId(self.records.len() as u32 - 1)
    }

    /// The name of a record, unless that is still an expression.
    pub fn known_name(&self, record: RecordId) -> Option<Name> {
        match self.head(self[record].name) {
            Head::String { text, .. } | Head::AnonymousName(text) => Some(text),
            _ => None,
        }
    }

    /// The name of a class or of a finished def.
    pub fn record_name(&self, record: RecordId) -> &str {
        self.known_name(record).map_or("", |name| self.text(name))
    }

    pub fn type_of_record(&mut self, record: RecordId) -> Ty {
        let parents = SmallVec::<[RecordId; 4]>::from_slice(&self[record].parents);
        self.record_type(&parents)
    }

    /// Each class after its own superclasses. One that is reached in two ways comes twice.
    pub fn superclasses(&self, record: RecordId) -> impl Iterator<Item = RecordId> + Clone {
        self[record].parents.iter().flat_map(|&parent| self[parent].ancestors.iter().copied().chain([parent]))
    }

    pub fn derives(&self, record: RecordId, class: RecordId) -> bool {
        self.any_is_or_derives(&self[record].parents, class)
    }

    pub(super) fn any_is_or_derives(&self, classes: &[RecordId], wanted: RecordId) -> bool {
        classes.iter().any(|&class| class == wanted || self[class].ancestors.contains(&wanted))
    }
}
