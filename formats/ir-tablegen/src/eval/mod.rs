//! Evaluation: from statements to records.
//!
//! A value becomes a term where it is written, and each part of it is computed at once if it can be.
//! The rest waits for substitution: of template arguments when a class is applied, of loop variables
//! when a def is copied, and at last of a def's own fields. Anonymous records are numbered as they
//! come up, so the order of all this reaches the output, and it is the order of llvm-tblgen.

mod classes;
mod defs;
mod entries;
mod fields;
mod fold;
mod ranges;
mod scope;
mod statements;
mod substitute;
mod trail;
mod typing;
mod values;

use rustc_hash::FxHashMap;

use crate::ReadOptions;
use crate::fault::{Fallible, Fault};
use crate::limits::{Budget, Limit, MAX_EVALUATION_DEPTH};
use crate::store::{Name, RecordId, Store, Term, Ty};

pub(crate) struct Evaluator {
    store: Store,
    /// From `defvar` and `defset` outside any scope.
    globals: FxHashMap<Name, Term>,
    type_aliases: FxHashMap<Name, Ty>,
    multiclasses: FxHashMap<Name, RecordId>,
    templates: FxHashMap<RecordId, entries::Template>,
    /// The def that a class with these arguments has given.
    instances: FxHashMap<Term, Term>,
    anonymous_count: usize,
    regexes: FxHashMap<Name, regex_lite::Regex>,

    // What surrounds the statement that is being read, outermost first.
    scopes: Vec<scope::Scope>,
    lets: Vec<fields::Override>,
    defsets: Vec<defs::Defset>,
    /// The bodies of the open `foreach` and `if` statements.
    loop_bodies: Vec<Vec<entries::Entry>>,
    multiclass: Option<RecordId>,
    /// The record whose text is being read.
    record: Option<RecordId>,

    depth: usize,
    trail: Vec<trail::Step>,
    /// Failed assertions, warnings and dumps.
    reports: Vec<Fault>,
    errors_left: usize,
}

impl Evaluator {
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            store: Store::new(Budget::new(options.max_steps)),
            globals: FxHashMap::default(),
            type_aliases: FxHashMap::default(),
            multiclasses: FxHashMap::default(),
            templates: FxHashMap::default(),
            instances: FxHashMap::default(),
            anonymous_count: 0,
            regexes: FxHashMap::default(),
            scopes: Vec::new(),
            lets: Vec::new(),
            defsets: Vec::new(),
            loop_bodies: Vec::new(),
            multiclass: None,
            record: None,
            depth: 0,
            trail: Vec::new(),
            reports: Vec::new(),
            errors_left: options.max_errors,
        }
    }

    /// What was built, and all that there is to say about it. `outcome` is that of the last statement.
    pub fn finish(mut self, outcome: Fallible) -> (Store, Vec<Fault>) {
        if let Err(fault) = outcome {
            self.reports.push(self.with_trail(fault));
        }
        (self.store, self.reports)
    }

    /// Runs `work` one level deeper. Every cycle that the grammar does not bound passes through here.
    #[inline]
    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        if self.depth >= MAX_EVALUATION_DEPTH {
            return Err(Limit::EvaluationDepth.into());
        }
        self.store.budget.spend(1);
        self.depth += 1;
        let result = work(self)?;
        self.depth -= 1;
        self.store.budget.check()?;
        Ok(result)
    }
}
