//! Choosing aliases. Their order is MLIR's: by how deeply they nest other aliases, then types before
//! attributes, then by name, then by first use.
//!
//! MLIR does not look into unknown bodies. So its aliases are named first, and get the names that it
//! gives them; what only such bodies mention then keeps the author's name where that is free.

use ir_core::internal::methods::*;
use ir_core::internal::{AliasReach, FileContext, Holds, alias_names};
use std::ops::Range;

use ir_core::constraints::AttrSyntax;
use ir_core::internal::Hole;
use ir_core::{Arity, Attr, AttrKind, Item, Name, Parameter};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::chunk::Visit;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    /// An item, wherever it stands.
    Plain(Item),
    /// An item that has no alias of its own, where an unknown body names it by one.
    Mentioned(Item),
}

impl Key {
    fn item(self) -> Item {
        let (Key::Plain(item) | Key::Mentioned(item)) = self;
        item
    }
}

struct Node<'a> {
    key: Key,
    /// `None` for an item that gets no alias, but may hold some.
    stem: Option<&'a str>,
    is_trailing: bool,
    children: Vec<usize>,
}

/// Finds the items that get an alias.
#[derive(Default)]
pub(crate) struct AliasFinder<'a> {
    /// In local scope. What unknown bodies mention could be exponentially large if spelled out.
    only_mentions: bool,
    reach: AliasReach,
    keeps_mentions: bool,
    /// The items that have an alias because the author gave them one, with its `#` or `!`.
    authors: FxHashMap<Item, &'a str>,
    /// What unknown text mentions but the input did not define. No alias may come to mean something there.
    undefined: FxHashSet<&'static str>,
    nodes: Vec<Node<'a>>,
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

/// What unknown text refers to in its file, each with its place in that text.
fn mentions(item: Item) -> Vec<(Range<usize>, Item)> {
    match (item, item.as_opaque()) {
        (Item::Attr(attr), _) if let AttrKind::Carried(template) = attr.kind() => {
            let place = |&(offset, hole): &(u32, Hole)| match hole {
                Hole::Mention { length, target } => Some((offset as usize..(offset + length) as usize, target)),
                _ => None,
            };
            template.read().holes.iter().filter_map(place).collect()
        }
        (_, Some(opaque)) => opaque.mentions().iter().map(|mention| (mention.range(), mention.target())).collect(),
        _ => Vec::new(),
    }
}

/// The aliases among those, with their `#` or `!`.
fn mentioned_aliases(item: Item) -> impl Iterator<Item = (&'static str, Item)> {
    let text = item.unknown_text().unwrap_or_default();
    mentions(item).into_iter().filter_map(move |(place, target)| {
        let written = &text[place];
        written.starts_with(['#', '!']).then(|| (lasting(written), target))
    })
}

fn is_bare_list(parameter: &Parameter) -> bool {
    parameter.arity() == Arity::Variadic || matches!(parameter.constraint().syntax(), AttrSyntax::Custom(_))
}

/// A name that outlives the text in which it stands.
fn lasting(name: &str) -> &'static str {
    std::str::from_utf8(Name::new(name).as_bytes()).expect("it was made from text")
}

impl<'a> AliasFinder<'a> {
    pub fn new(only_mentions: bool, reach: AliasReach, keeps_mentions: bool) -> Self {
        Self { only_mentions, reach, keeps_mentions, ..Self::default() }
    }

    /// Gives these items these aliases, if they are used.
    pub fn keep_names(&mut self, names: impl Iterator<Item = (Item, &'a str)>) {
        self.authors.extend(names);
    }

    /// The aliases for a text that has these visits, and their definitions in order.
    pub fn find(mut self, visits: impl Iterator<Item = Visit> + Clone) -> (Aliases, Vec<Definition>) {
        if self.keeps_mentions {
            for visit in visits.clone() {
                match visit {
                    Visit::Item(item) => self.survey(item),
                    Visit::MentionsOnly(attr) => self.survey(attr.into()),
                    Visit::Trailing(location) if location.summary().holds.contains(Holds::OPAQUE) => {
                        self.survey(Attr::from(location).into());
                    }
                    Visit::Trailing(_) | Visit::Function => {}
                }
            }
            self.searched.clear();
        }
        for visit in visits {
            self.visit(visit);
        }
        self.finish()
    }

    /// Learns which names the unknown text in `item` uses.
    fn survey(&mut self, item: Item) {
        let summary = item.summary();
        if !(summary.notable && summary.holds.contains(Holds::OPAQUE) && self.searched.insert(item)) {
            return;
        }
        if let Some(text) = item.unknown_text() {
            let defined = mentions(item);
            let mut places = defined.into_iter().map(|(place, _)| text.as_bytes()[place].as_ptr_range()).peekable();
            for (_, name) in alias_names(&text) {
                while places.next_if(|place| place.end <= name.as_ptr()).is_some() {}
                if !places.peek().is_some_and(|place| place.contains(&name.as_ptr())) {
                    self.undefined.insert(lasting(name));
                }
            }
            for (written, target) in mentioned_aliases(item).filter(|_| self.reach == AliasReach::Opaque) {
                if target.summary().holds.contains(Holds::OPAQUE) && target.alias_stem().is_none() {
                    self.authors.entry(target).or_insert(written);
                }
            }
        }
        item.for_each_child(&mut |child| self.survey(child));
    }

    #[inline]
    fn stem_of(&self, item: Item) -> Option<&'a str> {
        self.authors.get(&item).map(|name| &name[1..]).or(item.alias_stem())
    }

    fn visit(&mut self, visit: Visit) {
        match visit {
            Visit::Item(item) if self.only_mentions => self.search_mentions(item),
            Visit::Trailing(location) if self.only_mentions => self.search_mentions(Attr::from(location).into()),
            Visit::Item(item) => _ = self.add(Key::Plain(item), self.stem_of(item), false),
            Visit::Trailing(location) => {
                let item = Attr::from(location).into();
                self.add(Key::Plain(item), self.stem_of(item), true);
            }
            Visit::MentionsOnly(attr) if self.reach == AliasReach::All => self.visit(Visit::Item(attr.into())),
            Visit::MentionsOnly(attr) => self.search_mentions(attr.into()),
            Visit::Function => {}
        }
    }

    fn search_mentions(&mut self, item: Item) {
        if item.summary().notable && self.searched.insert(item) {
            match item.unknown_text() {
                Some(_) => _ = self.add(Key::Plain(item), self.stem_of(item), false),
                None => item.for_each_child(&mut |child| self.search_mentions(child)),
            }
        }
    }

    /// Adds an item and all in it, but not what unknown bodies mention. Gives its number.
    fn add(&mut self, key: Key, stem: Option<&'a str>, is_trailing: bool) -> usize {
        let number = *self.numbers.entry(key).or_insert(self.nodes.len());
        if number < self.nodes.len() {
            if !is_trailing {
                self.hoist(number);
            }
            return number;
        }
        self.nodes.push(Node { key, stem, is_trailing, children: Vec::new() });
        let mut add_child = |child: Item| {
            if self.reach.covers(child.summary()) {
                let child = self.add(Key::Plain(child), self.stem_of(child), is_trailing);
                self.nodes[number].children.push(child);
            }
        };
        match key {
            Key::Mentioned(item) => add_child(item),
            Key::Plain(item @ Item::Attr(attr)) if let Some((def, values)) = item.as_parametric() => {
                for (index, &value) in values.iter().enumerate() {
                    // To MLIR, a list of parameters is no attribute, so it adds no level of nesting.
                    let list = value.as_array().filter(|_| def.parameters().get(index).is_some_and(is_bare_list));
                    for &child in list.unwrap_or(&[value]) {
                        add_child(child.into());
                    }
                }
                if let Some(ty) = attr.ty() {
                    add_child(ty.into());
                }
            }
            Key::Plain(item) if item.unknown_text().is_none() => item.for_each_child(&mut add_child),
            Key::Plain(Item::Attr(attr)) => {
                if let Some(ty) = attr.ty() {
                    add_child(ty.into());
                }
            }
            Key::Plain(Item::Type(_)) => {}
        }
        number
    }

    /// Moves an alias, and those that it needs, in front of the ops.
    fn hoist(&mut self, number: usize) {
        if std::mem::take(&mut self.nodes[number].is_trailing) {
            for child in self.nodes[number].children.clone() {
                self.hoist(child);
            }
        }
    }

    /// Adds what the unknown bodies mention, at any depth. Gives each such node with the name that was written.
    fn add_mentions(&mut self) -> Vec<(usize, &'static str)> {
        let mut wishes = Vec::new();
        let mut next = 0;
        while let Some(&Node { key, is_trailing, .. }) = self.nodes.get(next) {
            for (written, target) in mentioned_aliases(key.item()).filter(|_| matches!(key, Key::Plain(_))) {
                let child = match self.stem_of(target) {
                    Some(stem) => self.add(Key::Plain(target), Some(stem), is_trailing),
                    None => self.add(Key::Mentioned(target), Some(&written[1..]), is_trailing),
                };
                self.nodes[next].children.push(child);
                wishes.push((child, written));
            }
            next += 1;
        }
        wishes
    }

    /// How many levels of aliases a node is and holds. `known` remembers it for each node.
    fn depth(&self, number: usize, known: &mut [Option<u32>]) -> u32 {
        let Node { stem, children, .. } = &self.nodes[number];
        let depth =
            known[number].unwrap_or_else(|| match children.iter().map(|&child| self.depth(child, known)).max() {
                Some(deepest @ 1..) => deepest + 1,
                _ => u32::from(stem.is_some()),
            });
        *known[number].insert(depth)
    }

    /// The nodes that get an alias, in the order of their definitions.
    fn in_order(&self, naming: &Naming<'a>) -> Vec<&Node<'a>> {
        let mut known = vec![None; self.nodes.len()];
        let aliased = self.nodes.iter().enumerate().filter(|(_, node)| node.stem.is_some());
        let mut ranked: Vec<_> = aliased.map(|(number, node)| (self.depth(number, &mut known), node)).collect();
        // The name that a mention has got is its stem when the output is read again.
        let stem = |node: &Node<'a>| match node.key {
            Key::Mentioned(_) => naming.names.get(&node.key).map(|name| &name[1..]).or(node.stem),
            Key::Plain(_) => node.stem,
        };
        ranked.sort_by_cached_key(|&(depth, node)| {
            // `#a2` comes before `#a10`.
            let stem = stem(node).unwrap_or_default();
            let letters = stem.trim_end_matches(|last: char| last.is_ascii_digit());
            (depth, matches!(node.key.item(), Item::Attr(_)), letters, stem.len(), stem)
        });
        ranked.into_iter().map(|(_, node)| node).collect()
    }

    fn name_by_stems(&self, naming: &mut Naming<'a>) {
        for node in self.in_order(naming) {
            naming.by_stem(node);
        }
    }

    fn finish(mut self) -> (Aliases, Vec<Definition>) {
        let keeps_mentions = self.keeps_mentions;
        let mut naming = Naming::default();
        naming.taken.extend(self.undefined.iter().map(|&name| name.into()));
        naming.undefined = std::mem::take(&mut self.undefined);
        // Where the author's names are kept they come first, and the bytes need not be MLIR's.
        if self.reach == AliasReach::Usual {
            self.name_by_stems(&mut naming);
        }
        let wishes = if keeps_mentions { self.add_mentions() } else { Vec::new() };
        if !wishes.is_empty() || self.reach != AliasReach::Usual {
            for node in &self.nodes {
                if let Some(name) = self.authors.get(&node.key.item()) {
                    naming.claim(node.key, name);
                }
            }
            for (number, written) in wishes {
                naming.claim(self.nodes[number].key, written);
            }
            self.name_by_stems(&mut naming);
        }
        let define = |node: &Node<'_>| Definition {
            name: naming.names[&node.key].clone(),
            item: node.key.item(),
            is_trailing: node.is_trailing,
        };
        let definitions = self.in_order(&naming).into_iter().map(define).collect();
        (Aliases { keeps_mentions, reach: self.reach, names: naming.names, ..Aliases::default() }, definitions)
    }
}

#[derive(Default)]
struct Naming<'a> {
    names: FxHashMap<Key, String>,
    taken: FxHashSet<String>,
    /// Those among them that no alias has.
    undefined: FxHashSet<&'static str>,
    /// The next number to try after each stem.
    counts: FxHashMap<&'a str, usize>,
}

impl<'a> Naming<'a> {
    /// Gives `key` this name if it has none and the name is free. Tells whether it has a name now.
    fn claim(&mut self, key: Key, name: &str) -> bool {
        if !self.names.contains_key(&key) && self.taken.insert(name.into()) {
            self.names.insert(key, name.into());
        }
        self.names.contains_key(&key)
    }

    /// Names a node `#stem`, `#stem1` and so on, unless it has a name.
    fn by_stem(&mut self, node: &Node<'a>) {
        let stem = node.stem.unwrap_or_default();
        let sigil = if let Item::Type(_) = node.key.item() { '!' } else { '#' };
        let mut is_named = self.names.contains_key(&node.key);
        while !is_named {
            let count = self.counts.entry(stem).or_default();
            let name = if *count == 0 { format!("{sigil}{stem}") } else { format!("{sigil}{stem}{count}") };
            *count += 1;
            is_named = self.claim(node.key, &name);
            // Only this alias gives way, so that the later ones have the numbers that MLIR gives them.
            if !is_named && self.undefined.contains(name.as_str()) {
                is_named = self.claim(node.key, &format!("{name}_0"));
            }
        }
    }
}

/// What the whole file's text depends on.
#[derive(Default)]
pub(crate) struct Aliases {
    keeps_mentions: bool,
    reach: AliasReach,
    pub has_pretty_locations: bool,
    names: FxHashMap<Key, String>,
    distinct: FxHashMap<Attr, usize>,
    /// The keys of the resources that the text refers to, in order of first use.
    pub resources: Vec<Name>,
    seen_resources: FxHashSet<Name>,
}

impl FileContext for Aliases {
    fn has_pretty_locations(&self) -> bool {
        self.has_pretty_locations
    }

    fn reach(&self) -> AliasReach {
        self.reach
    }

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
