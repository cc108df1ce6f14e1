//! What evaluation builds: names, types, terms and records, each behind a four-byte handle.
//!
//! Names, types and terms are interned, so equal handles mean equal contents. Nothing here evaluates.

mod convert;
mod display;
mod names;
mod record;
mod terms;
mod types;

pub(crate) use names::Name;
pub(crate) use record::{Check, Field, RecordData, RecordId, RecordKind};
use rustc_hash::FxHashMap;
pub(crate) use terms::{Head, Mentions, Term, Terms};
pub(crate) use types::{Shape, Ty};

use crate::limits::Budget;

/// All that one reading has built.
pub(crate) struct Store {
    names: names::Table,
    types: types::Table,
    terms: terms::Table,
    /// Classes, defs, and the prototypes that loops and multiclasses copy defs from.
    records: Vec<RecordData>,
    pub classes: FxHashMap<Name, RecordId>,
    pub defs: FxHashMap<Name, RecordId>,
    pub def_order: Vec<RecordId>,
    pub budget: Budget,
}

impl Store {
    pub fn new(budget: Budget) -> Self {
        let mut store = Self {
            names: names::Table::default(),
            types: types::Table::new(),
            terms: terms::Table::default(),
            records: Vec::new(),
            classes: FxHashMap::default(),
            defs: FxHashMap::default(),
            def_order: Vec::new(),
            budget,
        };
        store.add_constant_terms();
        store
    }
}
