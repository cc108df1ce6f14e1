//! Symbols: ops that are referred to by name.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::text::{leading_literal, unescape};
use crate::{Attr, AttrKind, Diagnostic, Ir, Item, Name, Op, Traits, did_you_mean};

/// Who may refer to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    /// Anyone, outside the program too.
    Public,
    /// Only ops in its symbol table.
    Private,
    /// Ops anywhere in the program.
    Nested,
}

impl Visibility {
    /// The visibility with this keyword.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        [Self::Public, Self::Private, Self::Nested].into_iter().find(|visibility| visibility.keyword() == keyword)
    }

    /// Its keyword, which is also the value of `sym_visibility`.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Private => "private",
            Self::Nested => "nested",
        }
    }
}

impl Op {
    /// The name by which it can be referred to. Any op with a string `sym_name` has one.
    pub fn symbol_name(self, ir: &Ir) -> Option<Name> {
        Name::from_attr(self.attribute(ir, "sym_name")?)
    }

    /// Who may refer to it.
    pub fn visibility(self, ir: &Ir) -> Visibility {
        self.attribute(ir, "sym_visibility")
            .and_then(Attr::as_str)
            .and_then(Visibility::from_keyword)
            .unwrap_or(Visibility::Public)
    }

    /// Whether it is unregistered and shaped like a symbol table.
    pub(crate) fn might_be_unknown_symbol_table(self, ir: &Ir) -> bool {
        !self.def(ir).is_registered() && self.regions(ir).len() == 1
    }

    /// The nearest symbol table around it.
    pub fn symbol_table(self, ir: &Ir) -> Option<Op> {
        self.ancestors(ir).find(|ancestor| ancestor.has(ir, Traits::SYMBOL_TABLE))
    }

    /// Visits each symbol reference in its own properties and attributes. In the text of an unknown
    /// attribute, whatever looks like one counts.
    pub fn for_each_symbol_ref(self, ir: &Ir, visit: &mut dyn FnMut(Attr)) {
        fn search(item: Item, seen: &mut FxHashSet<Item>, visit: &mut dyn FnMut(Attr)) {
            match item {
                // Opaque bodies may share what they mention to any degree.
                _ if item.as_opaque().is_some() && !seen.insert(item) => {}
                Item::Attr(attr) if matches!(attr.kind(), AttrKind::SymbolRef { .. }) => visit(attr),
                _ => {
                    item.as_opaque()
                        .into_iter()
                        .for_each(|opaque| references_in_text(opaque.body()).for_each(&mut *visit));
                    item.for_each_child(&mut |child| search(child, seen, visit));
                }
            }
        }
        let mut seen = FxHashSet::default();
        let properties = (0..self.def(ir).properties().len().max(1)).filter_map(|index| self.property_at(ir, index));
        properties
            .chain(self.attributes(ir).iter().map(|entry| entry.1))
            .for_each(|attr| search(attr.into(), &mut seen, visit));
    }
}

/// Each `@name` or `@name::@nested` in `text`.
fn references_in_text(text: &str) -> impl Iterator<Item = Attr> {
    let mut paths: Vec<Vec<Name>> = Vec::new();
    for (at, _) in text.match_indices('@') {
        let rest = &text[at + 1..];
        let bare = || rest.split(|c: char| !c.is_ascii_alphanumeric() && !"_$.".contains(c)).next();
        let name = match leading_literal(rest) {
            Some(literal) => Name::new(unescape(literal)),
            None => Name::new(bare().unwrap_or_default()),
        };
        match paths.last_mut().filter(|_| text[..at].ends_with("::")) {
            Some(path) => path.push(name),
            None => paths.push(vec![name]),
        }
    }
    paths.into_iter().map(|path| Attr::new(AttrKind::SymbolRef { root: path[0], nested: &path[1..] }))
}

/// Looks symbols up, reading each table once. It does not notice later changes to a table.
#[derive(Debug, Default)]
pub struct SymbolTables {
    tables: FxHashMap<Op, FxHashMap<Name, Op>>,
}

impl SymbolTables {
    /// The op called `name` directly in `table`.
    pub fn lookup_in(&mut self, ir: &Ir, table: Op, name: Name) -> Option<Op> {
        let symbols = self.tables.entry(table).or_insert_with(|| {
            let ops = table.children(ir);
            ops.filter_map(|op| Some((op.symbol_name(ir)?, op))).collect()
        });
        symbols.get(&name).copied()
    }

    /// Like [`resolve`](Self::resolve), with an error for a verifier that suggests the near miss.
    /// Where no symbol table is around `user`, it may also name the top-level op.
    pub fn require(&mut self, ir: &Ir, user: Op, reference: Attr) -> Result<Op, Diagnostic> {
        let names_root =
            || user.symbol_table(ir).is_none() && ir.root().symbol_name(ir).map(Attr::symbol_ref) == Some(reference);
        self.resolve(ir, user, reference).or_else(|| names_root().then(|| ir.root())).ok_or_else(|| {
            let known =
                user.symbol_table(ir).and_then(|table| self.tables.get(&table)).into_iter().flat_map(FxHashMap::keys);
            let spelled: Vec<String> = known.map(|&name| Attr::symbol_ref(name).to_string()).collect();
            let error = Diagnostic::error(format!("refers to `{reference}`, which is not defined"));
            did_you_mean(error, &reference.to_string(), spelled.iter().map(String::as_str))
        })
    }

    /// The op that `reference` names when `user` holds it. An unregistered op around `user` that might
    /// be a symbol table is searched too.
    pub fn resolve(&mut self, ir: &Ir, user: Op, reference: Attr) -> Option<Op> {
        let AttrKind::SymbolRef { root, nested } = *reference.kind() else { return None };
        for scope in user.ancestors(ir) {
            let is_table = scope.has(ir, Traits::SYMBOL_TABLE);
            if is_table || scope.might_be_unknown_symbol_table(ir) {
                let first = self.lookup_in(ir, scope, root);
                if first.is_some() || is_table {
                    return nested.iter().try_fold(first?, |table, &name| {
                        table.might_have(ir, Traits::SYMBOL_TABLE).then(|| self.lookup_in(ir, table, name))?
                    });
                }
            }
        }
        None
    }
}
