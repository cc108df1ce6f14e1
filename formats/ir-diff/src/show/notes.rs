//! Comments above an op, for the changes that its text does not show.

use ir_core::internal::methods::*;
use ir_core::{AttrKind, Ir, Item, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::elements;
use crate::DiffOptions;
use crate::compare::{Comparison, Difference, Label, symbol_of};
use crate::sides::{Both, Side};

/// Each is for one program, and has no `//`.
pub(super) type Lines = Vec<(Side, String)>;

/// By the ops of the old program.
pub(super) struct Notes {
    /// Moves, and the elements of large constants.
    certain: FxHashMap<Op, Lines>,
    /// To be spelled out if the op has no other note and looks the same on both sides.
    differences: FxHashMap<Op, Vec<Difference>>,
}

impl Notes {
    pub fn new(programs: Both<&Ir>, comparison: &Comparison, options: &DiffOptions) -> Self {
        let mut notes = Self { certain: FxHashMap::default(), differences: FxHashMap::default() };
        for ops in &comparison.pairs.moved_symbols {
            let lines = Side::BOTH.map(|side| (side, position(programs[side], ops[side])));
            notes.certain.insert(ops.old, lines.into());
        }
        let mut search = Search { most_elements: options.most_elements, visited: FxHashSet::default() };
        for change in &comparison.changed_ops {
            let mut lines = Lines::new();
            for &(label, items) in &change.differences {
                if let Some(items) = items.transpose() {
                    search.add_elements(&mut lines, label, items);
                }
            }
            if lines.is_empty() {
                notes.differences.insert(change.ops.old, change.differences.clone());
            } else {
                notes.certain.entry(change.ops.old).or_default().extend(lines);
            }
        }
        notes
    }

    pub fn of(&self, op: Op, looks_changed: bool) -> Lines {
        let mut lines = self.certain.get(&op).cloned().unwrap_or_default();
        let Some(differences) = self.differences.get(&op).filter(|_| !looks_changed) else { return lines };
        for (label, items) in differences {
            for side in Side::BOTH {
                lines.extend(items[side].map(|item| (side, format!("{label} = {}", spell(item)))));
            }
        }
        if differences.is_empty() {
            lines.push((Side::New, "has other operands or blocks, which its syntax does not show".into()));
        }
        lines
    }
}

fn position(ir: &Ir, op: Op) -> String {
    let name = |op: Op| match symbol_of(ir, op) {
        Some(symbol) => ir_core::Attr::symbol_ref(symbol).to_string(),
        None => format!("a `{}`", op.name(ir)),
    };
    match op.previous(ir) {
        Some(previous) => format!("{} comes after {}", name(op), name(previous)),
        None => format!("{} comes first", name(op)),
    }
}

fn spell(item: Item) -> String {
    let text = match item {
        Item::Attr(attr) if let AttrKind::Carried(template) = attr.kind() => {
            let template = template.read();
            let names = Vec::from_iter(template.names.iter().filter_map(|name| name.spelling.as_deref()));
            format!("{} with the names [{}]", template.text.trim(), names.join(", "))
        }
        Item::Attr(attr) => attr.to_string(),
        Item::Type(ty) => ty.to_string(),
    };
    text.replace(['\n', '\r'], " ")
}

/// Looks through two items side by side, for constants that are too large to print.
struct Search {
    most_elements: u64,
    /// Many ops may share a constant, and it is described at the first.
    visited: FxHashSet<Both<Item>>,
}

fn children(item: Item) -> Vec<Item> {
    let mut children = Vec::new();
    match item {
        Item::Attr(attr) if let AttrKind::Sparse { indices, values, .. } = *attr.kind() => {
            children.extend([Item::Attr(indices), Item::Attr(values)]);
        }
        _ => item.for_each_child(&mut |child| children.push(child)),
    }
    children
}

impl Search {
    fn add_elements(&mut self, lines: &mut Lines, label: Label, items: Both<Item>) {
        if items.are_equal() || items.old.summary().depth == 0 || !self.visited.insert(items) {
            return;
        }
        if let Both { old: Item::Attr(old), new: Item::Attr(new) } = items {
            let name = if label == Label::Properties { "element".into() } else { label.to_string() };
            lines.extend(elements::of_constants(&name, Both { old, new }, self.most_elements));
        }
        for children in items.map(children).zip() {
            self.add_elements(lines, label, children);
        }
    }
}
