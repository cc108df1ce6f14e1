//! Pairing the `distinct` attributes of two programs by the places where they stand.

use ir_core::internal::methods::*;
use ir_core::{Attr, AttrKind, Ir, Item};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Pairs, parts};
use crate::sides::{Both, Side};

/// A number for each pair. No attribute is in two.
pub(super) fn pair(programs: Both<&Ir>, pairs: &Pairs, with_locations: bool) -> Both<FxHashMap<Attr, usize>> {
    let mut search = Search::default();
    for &ops in pairs.ops() {
        for (_, items) in parts::side_by_side(programs, ops, with_locations) {
            if let Some(items) = items.transpose() {
                search.visit(items);
            }
        }
    }
    search.numbers
}

#[derive(Default)]
struct Search {
    numbers: Both<FxHashMap<Attr, usize>>,
    /// Items of the old program. Once is enough where the programs are the same, and keeps the search linear.
    visited: FxHashSet<Item>,
}

fn as_distinct(item: Item) -> Option<Attr> {
    match item {
        Item::Attr(attr) if let AttrKind::Distinct { .. } = attr.kind() => Some(attr),
        _ => None,
    }
}

fn notable_children(item: Item) -> Vec<Item> {
    let mut children = Vec::new();
    item.for_each_child(&mut |child| children.extend(Some(child).filter(|child| child.summary().notable)));
    children
}

impl Search {
    fn visit(&mut self, items: Both<Item>) {
        if !items.old.summary().notable || !self.visited.insert(items.old) {
            return;
        }
        if let Some(attrs) = items.map(as_distinct).transpose()
            && !self.numbers.new.contains_key(&attrs.new)
        {
            let number = self.numbers.old.len();
            for side in Side::BOTH {
                self.numbers[side].insert(attrs[side], number);
            }
        }
        for children in items.map(notable_children).zip() {
            self.visit(children);
        }
    }
}
