//! Names for values and blocks, such that two have the same one exactly if they are a pair.
//!
//! The old program keeps its author's names. What only the new one has keeps its name too, unless the old function
//! uses that.

use ir_core::internal::methods::*;
use ir_core::internal::{Annotations, OpAnnotation};
use ir_core::{Block, Ir, Op, Value, Walk};
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use crate::compare::{Pairs, all_ops, is_scope};
use crate::sides::{Both, Side};

/// How often each name occurs in a function.
type Counts = FxHashMap<SmolStr, usize>;

#[derive(Default)]
struct Chosen {
    /// Of the results, only those that start a group.
    values: FxHashMap<Value, SmolStr>,
    blocks: FxHashMap<Block, SmolStr>,
}

#[derive(Default)]
struct Taken {
    values: Counts,
    blocks: Counts,
}

/// What a function has, in the order of the text.
#[derive(Default)]
struct Members {
    values: Vec<Value>,
    blocks: Vec<Block>,
    inner_scopes: Vec<Op>,
}

/// Annotations with these names, and an entry for each op in the order of the text.
pub(super) fn choose(programs: Both<&Ir>, pairs: &Pairs) -> Both<Annotations> {
    let mut namer = Namer { programs, pairs, chosen: programs.map(authors_names), taken: FxHashMap::default() };
    namer.name_old(programs.old.root());
    namer.name_new(programs.new.root());
    let mut chosen = namer.chosen;
    Both::from_fn(|side| annotations(programs[side], std::mem::take(&mut chosen[side])))
}

fn authors_names(ir: &Ir) -> Chosen {
    let kept = ir.annotations();
    let mut values = kept.arguments.clone();
    for annotation in kept.ops.iter().filter(|annotation| annotation.op.is_live(ir)) {
        let results = annotation.op.results(ir);
        values.extend(annotation.names.iter().filter_map(|(index, name)| Some((*results.get(*index)?, name.clone()))));
    }
    Chosen { values, blocks: kept.blocks.clone() }
}

fn annotations(ir: &Ir, Chosen { mut values, blocks }: Chosen) -> Annotations {
    let annotate = |op: Op| {
        let results = op.results(ir);
        OpAnnotation {
            op,
            location: op.location(ir),
            result_count: results.len(),
            names: (0..).zip(results).filter_map(|(index, result)| Some((index, values.remove(result)?))).collect(),
            above: Vec::new(),
            beside: None,
            below: Vec::new(),
        }
    };
    let ops = all_ops(ir).map(annotate).collect();
    Annotations { ops, arguments: values, blocks, ..Annotations::default() }
}

fn members(ir: &Ir, scope: Op) -> Members {
    let mut members = Members::default();
    scope.walk(ir, &mut |op| {
        if op != scope || op == ir.root() {
            members.values.extend(op.results(ir));
        }
        if op != scope && is_scope(ir, op) {
            members.inner_scopes.push(op);
            return Walk::Skip;
        }
        for block in op.blocks(ir) {
            members.blocks.push(block);
            members.values.extend(block.arguments(ir));
        }
        Walk::Enter
    });
    members
}

/// Whether the printer gives it a name of its own, not `%name#1`.
fn needs_name(ir: &Ir, value: Value) -> bool {
    let is_grouped = |op: Op| op.template(ir).is_none_or(|template| template.result_groups.is_empty());
    value.index(ir) == 0 || !value.op(ir).is_some_and(is_grouped)
}

fn count<'a>(names: impl Iterator<Item = &'a SmolStr>) -> Counts {
    let mut counts = Counts::default();
    for name in names {
        *counts.entry(name.clone()).or_default() += 1;
    }
    counts
}

/// The next name with this stem that is not taken.
fn numbered(stem: &str, next: &mut usize, taken: &Counts) -> SmolStr {
    loop {
        let name = format_smolstr!("{stem}{next}");
        *next += 1;
        if !taken.contains_key(&name) {
            return name;
        }
    }
}

/// A name for what only the new function has.
fn fresh(own: Option<SmolStr>, stem: &str, next: &mut usize, taken: &Counts) -> SmolStr {
    let Some(mut name) = own else { return numbered(stem, next, taken) };
    while taken.contains_key(&name) {
        name = format_smolstr!("new_{name}");
    }
    name
}

struct Namer<'a> {
    programs: Both<&'a Ir>,
    pairs: &'a Pairs,
    chosen: Both<Chosen>,
    /// For each function of the old program.
    taken: FxHashMap<Op, Taken>,
}

impl Namer<'_> {
    fn name_old(&mut self, scope: Op) {
        let ir = self.programs.old;
        let members = members(ir, scope);
        let chosen = &mut self.chosen.old;
        let mut values = count(members.values.iter().filter_map(|value| chosen.values.get(value)));
        let mut blocks = count(members.blocks.iter().filter_map(|block| chosen.blocks.get(block)));
        let [mut next_number, mut next_argument, mut next_moved, mut next_block] = [0; 4];
        for value in members.values {
            let has_moved = value.op(ir).is_some_and(|op| self.pairs.op(Side::Old, op).is_none())
                && self.pairs.value(Side::Old, value).is_some();
            let name = match chosen.values.get(&value) {
                // Where it has gone, another value may have its name.
                Some(name) if has_moved && values[name] > 1 => numbered("moved_", &mut next_moved, &values),
                Some(_) => continue,
                None if !needs_name(ir, value) => continue,
                None if value.argument_of(ir).is_some() => numbered("arg", &mut next_argument, &values),
                None => numbered("", &mut next_number, &values),
            };
            values.insert(name.clone(), 1);
            chosen.values.insert(value, name);
        }
        for block in members.blocks {
            chosen.blocks.entry(block).or_insert_with(|| {
                let name = numbered("bb", &mut next_block, &blocks);
                blocks.insert(name.clone(), 1);
                name
            });
        }
        self.taken.insert(scope, Taken { values, blocks });
        for inner in members.inner_scopes {
            self.name_old(inner);
        }
    }

    fn name_new(&mut self, scope: Op) {
        let ir = self.programs.new;
        let members = members(ir, scope);
        let taken = self.pairs.op(Side::New, scope).and_then(|ops| self.taken.remove(&ops.old)).unwrap_or_default();
        let Both { old, new } = &mut self.chosen;
        let [mut next_value, mut next_block] = [0; 2];
        for value in members.values {
            let own = new.values.remove(&value);
            let partner = self.pairs.value(Side::New, value).map(|values| old.values.get(&values.old));
            let name = match partner {
                Some(Some(name)) => name.clone(),
                Some(None) if value.index(ir) > 0 => continue,
                None if own.is_none() && !needs_name(ir, value) => continue,
                _ => fresh(own, "new_", &mut next_value, &taken.values),
            };
            new.values.insert(value, name);
        }
        for block in members.blocks {
            let own = new.blocks.remove(&block);
            let partner = self.pairs.block(Side::New, block).and_then(|blocks| old.blocks.get(&blocks.old).cloned());
            new.blocks.insert(block, partner.unwrap_or_else(|| fresh(own, "new_", &mut next_block, &taken.blocks)));
        }
        for inner in members.inner_scopes {
            self.name_new(inner);
        }
    }
}
