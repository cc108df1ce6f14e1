//! Aliases, such that two types or attributes have the same one exactly if they are in one class.
//!
//! An item has one if either author gave it one, or if it is too large to spell out at each use.

use std::cell::RefCell;
use std::collections::BTreeMap;

use ir_core::internal::methods::*;
use ir_core::internal::{AliasReach, ElementLimits, FileContext, TypeSuffix};
use ir_core::{Attr, AttrKind, Ir, Item, Name, Writer};
use rustc_hash::{FxHashMap, FxHashSet};

use super::rows::Rows;
use crate::DiffOptions;
use crate::compare::{Class, Classes};
use crate::sides::{Both, Side};

/// In types, attributes and locations, each counted as often as it occurs.
const LARGEST_SPELLED_OUT: u32 = 16;

pub(super) struct Aliases {
    /// Each with its `#` or `!`.
    names: FxHashMap<Class, String>,
    taken: FxHashSet<String>,
    limits: ElementLimits,
}

fn is_location(item: Item) -> bool {
    matches!(item, Item::Attr(attr) if matches!(attr.kind(), AttrKind::Location(_)))
}

impl Aliases {
    pub fn new(programs: Both<&Ir>, classes: &mut Classes, options: &DiffOptions) -> Self {
        let limits = ElementLimits { hex_above: None, elide_above: Some(options.most_elements), packs_bits: true };
        let mut aliases = Self { names: FxHashMap::default(), taken: FxHashSet::default(), limits };
        for side in Side::BOTH {
            let mut authors = Vec::from_iter(&programs[side].annotations().aliases);
            authors.retain(|&(&item, _)| !is_location(item));
            authors.sort_by_key(|&(_, name)| name);
            for (&item, name) in authors {
                // The other program may have it spelled out, inside an item that is compared as a whole.
                let is_plain = !item.summary().notable;
                if is_plain {
                    classes.of(Side::Old, item);
                    classes.of(Side::New, item);
                }
                aliases.add(classes.of(side, item), name);
            }
        }
        for (class, written) in classes.mentions() {
            aliases.add(*class, written);
        }
        let known = Side::BOTH.into_iter().flat_map(|side| classes.all_known(side));
        let large = known.filter(|(item, _)| item.summary().size > LARGEST_SPELLED_OUT);
        let stems: BTreeMap<Class, (char, &str)> = large
            .filter_map(|(item, class)| {
                Some((class, (if let Item::Type(_) = item { '!' } else { '#' }, item.alias_stem()?)))
            })
            .collect();
        for (number, (class, (sigil, stem))) in stems.into_iter().enumerate() {
            aliases.add(class, &format!("{sigil}{stem}{number}"));
        }
        aliases
    }

    fn add(&mut self, class: Class, wish: &str) {
        self.names.entry(class).or_insert_with(|| {
            let mut name = wish.to_owned();
            while !self.taken.insert(name.clone()) {
                name.insert_str(1, "new_");
            }
            name
        });
    }

    pub fn file<'a>(&'a self, classes: &'a Classes, side: Side) -> File<'a> {
        File { aliases: self, classes, side, used: RefCell::default() }
    }
}

/// Gives the printer the aliases of one program, and learns which of them it uses.
pub(super) struct File<'a> {
    aliases: &'a Aliases,
    classes: &'a Classes,
    side: Side,
    used: RefCell<BTreeMap<Class, Item>>,
}

impl FileContext for File<'_> {
    fn reach(&self) -> AliasReach {
        AliasReach::All
    }

    fn alias(&self, item: Item) -> Option<&str> {
        let class = self.classes.known(self.side, item)?;
        let name = self.aliases.names.get(&class)?;
        self.used.borrow_mut().insert(class, item);
        Some(name)
    }

    fn mention<'a>(&'a self, written: &'a str, target: Item) -> Option<&'a str> {
        self.alias(target).or(Some(written))
    }

    fn distinct_number(&mut self, attr: Attr) -> usize {
        self.classes.distinct_number(self.side, attr)
    }

    fn use_resource(&mut self, _: Name) {}
}

impl File<'_> {
    /// The lines that define the aliases in use.
    fn definitions(mut self) -> BTreeMap<Class, String> {
        let aliases = self.aliases;
        let mut lines = BTreeMap::new();
        while let Some((class, item)) = self.used.get_mut().pop_last() {
            lines.entry(class).or_insert_with(|| {
                let mut line = format!("{} = ", aliases.names[&class]);
                let mut writer = <Writer as WriterInternals>::new(&mut line, &mut self, aliases.limits);
                match item {
                    Item::Type(ty) => writer.type_structure(ty),
                    Item::Attr(attr) => writer.attr_structure(attr, TypeSuffix::Always),
                }
                line
            });
        }
        lines
    }
}

pub(super) fn add_definitions(rows: &mut Rows<'_>, files: Both<File<'_>>) {
    let Both { old, new } = files.map(File::definitions);
    let mut lines: BTreeMap<Class, Both<Option<String>>> = BTreeMap::new();
    for (side, definitions) in [(Side::Old, old), (Side::New, new)] {
        for (class, line) in definitions {
            lines.entry(class).or_default()[side] = Some(line);
        }
    }
    for line in lines.into_values() {
        match line {
            Both { old: Some(shared), new: Some(_) } => rows.add_text(None, &shared),
            Both { old: Some(removed), .. } => rows.add_text(Some(Side::Old), &removed),
            Both { new, .. } => rows.add_text(Some(Side::New), &new.unwrap_or_default()),
        }
    }
}
