//! Choosing aliases. Their order is MLIR's: by how deeply they nest other aliases, then types before
//! attributes, then by name, then by first use.

use ir_core::internal::FileContext;
use ir_core::{Attr, Item, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::chunk::Visit;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    /// An item, wherever it stands.
    Plain(Item),
    /// An item that has no alias of its own, where an unknown body names it by one.
    Mentioned(Item),
}

struct Node {
    key: Key,
    stem: Option<&'static str>,
    depth: u32,
    is_trailing: bool,
    children: Vec<usize>,
}

/// Finds the items that get an alias.
#[derive(Default)]
pub(crate) struct AliasFinder {
    pub keeps_mentions: bool,
    /// In local scope. What unknown bodies mention could be exponentially large if spelled out.
    pub only_mentions: bool,
    nodes: Vec<Node>,
    numbers: FxHashMap<Key, usize>,
    searched: FxHashSet<Item>,
}

/// `#name = item`
pub(crate) struct Definition {
    pub name: String,
    pub item: Item,
    /// Whether it comes after the ops.
    pub is_trailing: bool,
}

/// The aliases that an unknown body names, without their `#` or `!`.
fn mentioned_aliases(item: Item) -> impl Iterator<Item = (&'static str, Item)> {
    item.as_opaque().into_iter().flat_map(|opaque| {
        opaque.mentions().iter().filter_map(move |mention| {
            Some((opaque.body()[mention.range()].strip_prefix(['#', '!'])?, mention.target()))
        })
    })
}

impl AliasFinder {
    pub fn visit(&mut self, visit: Visit) {
        match visit {
            Visit::Item(item) if self.only_mentions => self.search_mentions(item),
            Visit::Trailing(location) if self.only_mentions => self.search_mentions(Attr::from(location).into()),
            Visit::Item(item) => _ = self.add(Key::Plain(item), item.alias_stem(), false),
            Visit::Trailing(location) => _ = self.add(Key::Plain(Attr::from(location).into()), Some("loc"), true),
            Visit::MentionsOnly(attr) => self.search_mentions(attr.into()),
            Visit::Function(_) => {}
        }
    }

    fn search_mentions(&mut self, item: Item) {
        if item.summary().notable && self.searched.insert(item) {
            match item.as_opaque() {
                Some(_) => _ = self.add(Key::Plain(item), None, false),
                None => item.for_each_child(&mut |child| self.search_mentions(child)),
            }
        }
    }

    fn add(&mut self, key: Key, stem: Option<&'static str>, is_trailing: bool) -> usize {
        let number = *self.numbers.entry(key).or_insert(self.nodes.len());
        if number < self.nodes.len() {
            if !is_trailing {
                self.hoist(number);
            }
            return number;
        }
        self.nodes.push(Node { key, stem, depth: u32::from(stem.is_some()), is_trailing, children: Vec::new() });
        let mut children = Vec::new();
        let mut add_plain = |this: &mut Self, child: Item| {
            children
                .extend(child.summary().notable.then(|| this.add(Key::Plain(child), child.alias_stem(), is_trailing)));
        };
        match key {
            Key::Mentioned(item) => add_plain(self, item),
            Key::Plain(item) if item.as_opaque().is_none() => item.for_each_child(&mut |child| add_plain(self, child)),
            Key::Plain(item) => {
                if let Item::Attr(attr) = item {
                    attr.ty().into_iter().for_each(|ty| add_plain(self, ty.into()));
                }
                for (name, target) in mentioned_aliases(item).filter(|_| self.keeps_mentions).collect::<Vec<_>>() {
                    let (key, stem) =
                        target.alias_stem().map_or((Key::Mentioned(target), name), |stem| (Key::Plain(target), stem));
                    children.push(self.add(key, Some(stem), is_trailing));
                }
            }
        }
        if let Some(deepest @ 1..) = children.iter().map(|&child| self.nodes[child].depth).max() {
            self.nodes[number].depth = deepest + 1;
        }
        self.nodes[number].children = children;
        number
    }

    /// Moves an alias, and those that it needs, in front of the ops.
    fn hoist(&mut self, number: usize) {
        if std::mem::take(&mut self.nodes[number].is_trailing) {
            std::mem::take(&mut self.nodes[number].children).into_iter().for_each(|child| self.hoist(child));
        }
    }

    pub fn finish(mut self) -> (Aliases, Vec<Definition>) {
        let item_of = |key: Key| match key {
            Key::Plain(item) | Key::Mentioned(item) => item,
        };
        self.nodes.retain(|node| node.stem.is_some());
        self.nodes.sort_by_key(|node| (node.depth, matches!(item_of(node.key), Item::Attr(_)), node.stem));
        let mut aliases = Aliases { keeps_mentions: self.keeps_mentions, ..Aliases::default() };
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        let mut taken = FxHashSet::default();
        let mut define = |node: &Node| {
            let (item, stem) = (item_of(node.key), node.stem.unwrap_or_default());
            let sigil = if let Item::Type(_) = item { '!' } else { '#' };
            let count = counts.entry(stem).or_default();
            let mut candidates = (*count..).map(|number| {
                (number, if number == 0 { format!("{sigil}{stem}") } else { format!("{sigil}{stem}{number}") })
            });
            let (number, name) =
                candidates.find(|(_, name)| taken.insert(name.clone())).expect("there are endless candidates");
            *count = number + 1;
            aliases.names.insert(node.key, name.clone());
            Definition { name, item, is_trailing: node.is_trailing }
        };
        let definitions = self.nodes.iter().map(&mut define).collect();
        (aliases, definitions)
    }
}

/// What the whole file's text depends on.
#[derive(Default)]
pub(crate) struct Aliases {
    pub keeps_mentions: bool,
    names: FxHashMap<Key, String>,
    distinct: FxHashMap<Attr, usize>,
    /// The keys of the resources that the text refers to, in order of first use.
    pub resources: Vec<Name>,
    seen_resources: FxHashSet<Name>,
}

impl FileContext for Aliases {
    fn alias(&self, item: Item) -> Option<&str> {
        self.names.get(&Key::Plain(item)).map(String::as_str)
    }

    fn mention<'a>(&'a self, written: &'a str, target: Item) -> Option<&'a str> {
        if !self.keeps_mentions {
            return Some(written);
        }
        self.alias(target).or_else(|| self.names.get(&Key::Mentioned(target)).map(String::as_str))
    }

    fn distinct_number(&mut self, attr: Attr) -> usize {
        let next = self.distinct.len();
        *self.distinct.entry(attr).or_insert(next)
    }

    fn use_resource(&mut self, key: Name) {
        self.resources.extend(self.seen_resources.insert(key).then_some(key));
    }
}
