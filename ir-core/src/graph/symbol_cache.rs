//! Looking symbols up from a fold, which has nowhere of its own to keep a table.

use super::{Ir, Op};
use crate::{Attr, Name, SymbolTables};

impl Ir {
    /// The op that `@name` means in `user`. The tables are kept from call to call, and read again when the answer
    /// has been erased, moved or renamed since, or when there is none.
    pub fn lookup_symbol(&mut self, user: Op, name: Name) -> Option<Op> {
        let reference = Attr::symbol_ref(name);
        let mut tables = std::mem::take(&mut self.symbol_cache);
        let is_current = |found: &Op| {
            found.is_live(self)
                && found.symbol_name(self) == Some(name)
                && found.parent(self).is_some_and(|table| table.contains(self, user))
        };
        let found = tables.resolve(self, user, reference).filter(is_current).or_else(|| {
            tables = SymbolTables::default();
            tables.resolve(self, user, reference)
        });
        self.symbol_cache = tables;
        found
    }
}
