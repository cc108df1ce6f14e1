//! Symbols: ops that are referred to by name.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::item::Holds;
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
        Name::from_attr(self.attribute_numbered(ir, "sym_name", self.def(ir).symbol_properties.name)?)
    }

    pub(crate) fn stated_visibility(self, ir: &Ir) -> Option<Attr> {
        self.attribute_numbered(ir, "sym_visibility", self.def(ir).symbol_properties.visibility)
    }

    /// Who may refer to it.
    pub fn visibility(self, ir: &Ir) -> Visibility {
        self.stated_visibility(ir)
            .and_then(Attr::as_str)
            .and_then(|keyword| Visibility::from_keyword(&keyword))
            .unwrap_or(Visibility::Public)
    }

    /// Whether it is unregistered and shaped like a symbol table. A carried op may have more braces than regions.
    pub(crate) fn might_be_unknown_symbol_table(self, ir: &Ir) -> bool {
        !self.def(ir).is_registered() && (self.regions(ir).len() == 1 || self.is_carried(ir))
    }

    /// The nearest symbol table around it.
    pub fn symbol_table(self, ir: &Ir) -> Option<Op> {
        self.ancestors(ir).find(|ancestor| ancestor.has(ir, Traits::SYMBOL_TABLE))
    }

    /// Visits each symbol reference in its own properties and attributes, and in the types of its results and of
    /// its blocks' arguments. In text of an unknown syntax, whatever looks like one counts.
    pub fn for_each_symbol_ref(self, ir: &Ir, visit: &mut dyn FnMut(Attr)) {
        let mut search = ReferenceSearch { seen: FxHashSet::default(), visit };
        for index in 0..self.def(ir).properties().len().max(1) {
            if let Some(property) = self.property_at(ir, index) {
                search.item(property.into());
            }
        }
        for &(_, attribute) in self.attributes(ir) {
            search.item(attribute.into());
        }
        for value in self.results(ir).iter().chain(self.blocks(ir).flat_map(|block| block.arguments(ir))) {
            search.item(value.ty(ir).into());
        }
    }

    /// Visits each name that it mentions without a known rule for where that is looked up, so that every symbol of
    /// that name counts as used: those in the text of a carried op, and in the attributes of a symbol table.
    pub(crate) fn for_each_unscoped_symbol(self, ir: &Ir, visit: &mut dyn FnMut(Name)) {
        if !(self.is_carried(ir) || self.has(ir, Traits::SYMBOL_TABLE)) {
            return;
        }
        self.for_each_symbol_ref(ir, &mut |reference| {
            if let AttrKind::SymbolRef { root, nested } = *reference.kind() {
                visit(root);
                for &name in nested {
                    visit(name);
                }
            }
        });
    }
}

struct ReferenceSearch<'a> {
    /// Aliases let items share their parts to any degree.
    seen: FxHashSet<Item>,
    visit: &'a mut dyn FnMut(Attr),
}

impl ReferenceSearch<'_> {
    #[inline]
    fn item(&mut self, item: Item) {
        if item.summary().holds.contains(Holds::SYMBOL) {
            self.holder(item);
        }
    }

    fn holder(&mut self, item: Item) {
        match item {
            Item::Attr(attr) if matches!(attr.kind(), AttrKind::SymbolRef { .. }) => (self.visit)(attr),
            _ if self.seen.insert(item) => {
                for reference in references_in_text(&item.unknown_text().unwrap_or_default()) {
                    (self.visit)(reference);
                }
                item.for_each_child(&mut |child| self.item(child));
            }
            _ => {}
        }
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
        match paths.last_mut().filter(|_| text[..at].trim_end().ends_with("::")) {
            Some(path) => path.push(name),
            None => paths.push(vec![name]),
        }
    }
    paths.into_iter().map(|path| Attr::new(AttrKind::SymbolRef { root: path[0], nested: &path[1..] }))
}

/// Looks symbols up, reading each table once. It does not notice later changes to a table.
///
/// ```
/// # use ir_core::*;
/// # let context = Context::new().with_unregistered_dialects(true);
/// # let mut ir = Ir::new(&context);
/// # let state = |name: &str| OpState::new(context.op_name(name), Location::UNKNOWN);
/// # let end = InsertPoint::End(ir.body());
/// let inner = ir.insert(end, state("builtin.module").with("sym_name", Name::new("inner")));
/// assert_eq!(SymbolTables::default().lookup_in(&ir, ir.root(), Name::new("inner")), Some(inner));
/// ```
#[derive(Debug, Default)]
pub struct SymbolTables {
    tables: FxHashMap<Op, FxHashMap<Name, Op>>,
    /// For a table, the names that the carried ops directly in it mention.
    carried: FxHashMap<Op, FxHashSet<Name>>,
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

    /// Whether `user` refers to a name that no known op defines, but that a carried op in a table around it might.
    pub(crate) fn might_refer_to_carried(&mut self, ir: &Ir, user: Op) -> bool {
        let mut unresolved = Vec::new();
        user.for_each_symbol_ref(ir, &mut |reference| {
            if let AttrKind::SymbolRef { root, .. } = *reference.kind()
                && self.resolve(ir, user, Attr::symbol_ref(root)).is_none()
            {
                unresolved.push(root);
            }
        });
        if unresolved.is_empty() {
            return false;
        }
        for scope in user.ancestors(ir).filter(|scope| scope.might_have(ir, Traits::SYMBOL_TABLE)) {
            let mentioned = self.carried.entry(scope).or_insert_with(|| {
                let mut names = FxHashSet::default();
                for op in scope.children(ir).filter(|op| op.is_carried(ir)) {
                    op.for_each_unscoped_symbol(ir, &mut |name| _ = names.insert(name));
                }
                names
            });
            if unresolved.iter().any(|name| mentioned.contains(name)) {
                return true;
            }
            if scope.has(ir, Traits::SYMBOL_TABLE) {
                break;
            }
        }
        false
    }

    /// Whether `user` is of an open dialect, and refers to an unregistered op of one.
    pub(crate) fn refers_to_other_version(&mut self, ir: &Ir, user: Op) -> bool {
        let is_open = |op: Op| ir.context().dialect(op.name(ir).dialect()).is_some_and(crate::Dialect::is_open);
        if !ir.context().allows_unregistered_dialects() || !is_open(user) {
            return false;
        }
        let mut found = false;
        user.for_each_symbol_ref(ir, &mut |reference| {
            let target = self.resolve(ir, user, reference);
            found |= target.is_some_and(|target| !target.def(ir).is_registered() && is_open(target));
        });
        found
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
