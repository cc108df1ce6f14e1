//! The names in one function. Each keeps the name that it has in the IR, unless PTX would then take it for
//! another: it is reserved, scopes were joined, a declaration was moved up, or a pass made a copy.

use ir_core::{Ir, Name, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::names::{Names, interned};

/// What declares a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Op(Op),
    Parameter(Value),
    /// A label that the IR has no op for.
    Nobody,
}

impl Owner {
    pub fn of(ir: &Ir, value: Value) -> Self {
        value.op(ir).map_or(Self::Parameter(value), Self::Op)
    }
}

/// Which declarations get new names although their own are free in their scopes.
pub(super) enum Renaming {
    These(FxHashSet<Owner>),
    All,
}

pub(super) struct Naming {
    pub names: Names<'static, Owner>,
    renaming: Renaming,
    pub new_names: FxHashMap<Owner, &'static str>,
    /// The declarations that were found to hide something from a use of it.
    pub hiders: FxHashSet<Owner>,
    new_count: usize,
}

impl Naming {
    /// What a label is named after that has no name in the IR.
    pub const LABEL: &str = "$L";

    pub fn new(renaming: Renaming) -> Self {
        let (names, new_names, hiders) = Default::default();
        Self { names, renaming, new_names, hiders, new_count: 0 }
    }

    /// Gives the name to write. `is_allowed` says that PTX lets it have its own, and `symbols` are those of
    /// the module.
    pub fn declare(
        &mut self,
        name: &'static str,
        count: Option<u32>,
        owner: Owner,
        is_allowed: bool,
        symbols: &FxHashMap<Name, Op>,
    ) -> &'static str {
        let may_keep = match &self.renaming {
            _ if owner == Owner::Nobody && name == Self::LABEL => false,
            Renaming::These(owners) => !owners.contains(&owner),
            Renaming::All => false,
        };
        if is_allowed && may_keep && self.names.declare(name, count, owner).is_ok() {
            return name;
        }
        loop {
            self.new_count += 1;
            // It ends in no digit, so that it is no member of a range, and can be one.
            let new = interned(&format!("{name}_{}_", self.new_count));
            let is_free = self.names.lookup(new).is_none() && !symbols.contains_key(&Name::new(new));
            if is_free && self.names.declare(new, count, owner).is_ok() {
                self.new_names.insert(owner, new);
                return new;
            }
        }
    }

    /// Notes whatever keeps `name` from meaning what `owner` declares, or else something outside the function.
    pub fn check_use(&mut self, name: &str, owner: Option<Owner>) {
        self.hiders.extend(self.names.lookup(name).map(|found| found.0).filter(|&found| Some(found) != owner));
    }
}
