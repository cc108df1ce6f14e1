//! Which definition each symbol stands for. This goes by the statements, as faulty and carried ops have symbols too.

use std::borrow::Cow;

use ir_core::Traits;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{NameKind, NameSpan, Statement};

/// One of the names that is a symbol.
pub(super) struct Mention {
    pub name: u32,
    pub role: Role,
    /// Whether a `(` follows.
    pub has_parameters: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Definition,
    /// The first thing that an unknown op without results mentions, which it may define.
    Head,
    Use,
    /// It follows the mention before it and `::`.
    Nested,
}

struct Tables<'a> {
    text: &'a str,
    statements: &'a [Statement],
    /// By the statement around the definition, and the name.
    symbols: FxHashMap<(Option<u32>, Cow<'a, [u8]>), u32>,
    /// The definition of each name that has no other.
    unique: FxHashMap<Cow<'a, [u8]>, Option<u32>>,
}

/// The statements are where they seem to be if the text `is_well_formed`.
pub(super) fn resolve(
    text: &str,
    statements: &[Statement],
    names: &mut [NameSpan],
    mentions: &[Mention],
    is_well_formed: bool,
) {
    let mut tables = Tables { text, statements, symbols: FxHashMap::default(), unique: FxHashMap::default() };
    for mention in mentions.iter().filter(|mention| mention.role == Role::Definition) {
        tables.define(names, mention.name);
    }
    define_heads(&mut tables, names, mentions);
    let mut previous: Option<u32> = None;
    for mention in mentions {
        let name = &names[mention.name as usize];
        let is_strict = is_well_formed && tables.has_known_rules(name.statement);
        previous = match mention.role {
            _ if name.definition.is_some() => name.definition,
            Role::Nested => previous.and_then(|outer| tables.get(Some(names[outer as usize].statement), name)),
            _ if is_strict => tables.look_up(name, true),
            _ => tables.look_up(name, false).or_else(|| *tables.unique.get(&name.identifier(text))?),
        };
        names[mention.name as usize].definition = previous;
    }
}

/// Guesses which unknown ops define their first symbol: those with a body, and those in something like a module.
fn define_heads(tables: &mut Tables<'_>, names: &mut [NameSpan], mentions: &[Mention]) {
    let statements = tables.statements;
    let heads = || mentions.iter().filter(|mention| mention.role == Role::Head);
    if heads().next().is_none() {
        return;
    }
    let is_module = |name: &&NameSpan| name.kind == NameKind::Op && name.identifier(tables.text).ends_with(b"module");
    let mut containers: FxHashSet<u32> = names.iter().filter(is_module).map(|name| name.statement).collect();
    for mention in mentions.iter().filter(|mention| matches!(mention.role, Role::Head | Role::Definition)) {
        let statement = names[mention.name as usize].statement;
        if mention.has_parameters {
            containers.remove(&statement);
        } else {
            containers.insert(statement);
        }
    }
    let has_body = |index: u32| statements.get(index as usize + 1).is_some_and(|next| next.parent == Some(index));
    for wants_body in [true, false] {
        for head in heads() {
            let name = &names[head.name as usize];
            let parent = statements[name.statement()].parent;
            let is_in_table = parent.is_none_or(|parent| match statements[parent as usize].known_op {
                Some(known) => known.def().has(Traits::SYMBOL_TABLE),
                None => containers.contains(&parent),
            });
            if is_in_table && has_body(name.statement) == wants_body && tables.get(parent, name).is_none() {
                tables.define(names, head.name);
            }
        }
    }
}

impl Tables<'_> {
    fn define(&mut self, names: &mut [NameSpan], index: u32) {
        let name = &mut names[index as usize];
        name.definition = Some(index);
        let identifier = name.identifier(self.text);
        self.symbols.entry((self.statements[name.statement()].parent, identifier.clone())).or_insert(index);
        self.unique.entry(identifier).and_modify(|only| *only = None).or_insert(Some(index));
    }

    fn get(&self, table: Option<u32>, name: &NameSpan) -> Option<u32> {
        self.symbols.get(&(table, name.identifier(self.text))).copied()
    }

    fn is_known_table(&self, statement: u32) -> bool {
        self.statements[statement as usize].known_op.is_some_and(|known| known.def().has(Traits::SYMBOL_TABLE))
    }

    /// Whether it is known where the symbols of a statement are looked up.
    fn has_known_rules(&self, statement: u32) -> bool {
        self.statements[statement as usize].known_op.is_some() && !self.is_known_table(statement)
    }

    /// The nearest definition. If the search `is_strict`, it ends at the first op that is known to be a table.
    fn look_up(&self, name: &NameSpan, is_strict: bool) -> Option<u32> {
        let mut table = self.statements[name.statement()].parent;
        loop {
            let found = self.get(table, name);
            let Some(inner) = table else { return found };
            if found.is_some() || is_strict && self.is_known_table(inner) {
                return found;
            }
            table = self.statements[inner as usize].parent;
        }
    }
}
