//! Goes through the blocks of a function, and frees or passes on what each owns.

use std::collections::hash_map::Entry;

use ir_core::interfaces::Branch;
use ir_core::{Block, InsertPoint, Op, Region, Rewriter, Type, Value, Values};
use ir_dialects::func::ops::{Func, Return};
use ir_dialects::{cf, scf};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Ownership;
use super::aliases::{Aliases, is_buffer};
use super::transfer::{Flag, Owner, compare};
use crate::buffers::Allocator;
use crate::flow::{Flow, Source, edges, edit_passed};
use crate::union_find::SetId;

struct Freeing<'a, 'r> {
    rw: &'a mut Rewriter<'r>,
    function: Func,
    ownership: &'a Ownership,
    aliases: Aliases,
    /// The arguments and results that come with a flag.
    flags: FxHashMap<Value, Value>,
    /// For each terminator, the operands whose flags it is to pass too, in order.
    passed: FxHashMap<Op, Vec<usize>>,
}

/// What a block owns, by class. The list has the classes in the order in which they came.
#[derive(Clone, Default)]
struct Estate {
    owners: FxHashMap<SetId, Vec<Owner>>,
    classes: Vec<SetId>,
}

pub(super) fn free_in_function(rw: &mut Rewriter<'_>, function: Func, ownership: &Ownership, aliases: Aliases) {
    let body = function.body(rw);
    let mut freeing =
        Freeing { rw, function, ownership, aliases, flags: FxHashMap::default(), passed: FxHashMap::default() };
    freeing.region(body);
}

impl Freeing<'_, '_> {
    /// It gives the classes that are used in `region`.
    fn region(&mut self, region: Region) -> FxHashSet<SetId> {
        let blocks = region.forward_order(self.rw);
        if blocks.len() > 1 {
            self.pass_live_buffers(region, &blocks);
        }
        let mut used = FxHashSet::default();
        for block in blocks {
            used.extend(self.block(block).into_keys());
        }
        used
    }

    /// Makes each block get the buffers that it needs from others as arguments, each with a flag.
    fn pass_live_buffers(&mut self, region: Region, blocks: &[Block]) {
        let rw = &mut *self.rw;
        let mut values: Vec<(Value, Block)> = Vec::new();
        for &block in blocks {
            let results = block.ops(rw).flat_map(|op| op.results(rw));
            values.extend(block.arguments(rw).iter().chain(results).map(|&value| (value, block)));
        }
        let is_opaque = |block: &Block| {
            !block.successors(rw).is_empty() && block.last_op(rw).and_then(|op| edges(rw, op)).is_none()
        };
        if blocks.iter().any(is_opaque) {
            // With no way to pass flags, the buffers that cross blocks stay.
            for &(value, block) in &values {
                if is_buffer(rw, value) && value.users(rw).any(|user| block.op_holding(rw, user).is_none()) {
                    self.aliases.lose(value);
                }
            }
        }
        values.retain(|&(value, _)| self.aliases.is_managed(rw, value));

        let mut added: FxHashMap<(Op, Block), Values> = FxHashMap::default();
        for (value, home) in values {
            let block_of = |user: Op| {
                std::iter::once(user)
                    .chain(user.ancestors(rw))
                    .find(|op| op.parent_region(rw) == Some(region))?
                    .block(rw)
            };
            let uses: Vec<(ir_core::Use, Block)> = value
                .uses(rw)
                .filter_map(|it| Some((it, block_of(it.op())?)))
                .filter(|&(_, block)| block != home)
                .collect();
            let mut versions = FxHashMap::from_iter([(home, value)]);
            let mut pending: Vec<Block> = uses.iter().map(|&(_, block)| block).collect();
            let mut reached = Vec::new();
            while let Some(block) = pending.pop() {
                if let Entry::Vacant(version) = versions.entry(block) {
                    let argument = rw.add_argument(block, value.ty(rw), value.location(rw));
                    self.aliases.add_alias(argument, value);
                    version.insert(argument);
                    reached.push(block);
                    pending.extend(block.predecessors(rw));
                }
            }
            for (operand, block) in uses {
                rw.set_operand(operand.op(), operand.index(), versions[&block]);
            }
            for block in reached {
                for before in block.predecessors(rw).collect::<FxHashSet<_>>() {
                    let branch = before.last_op(rw).expect("it branches");
                    added.entry((branch, block)).or_default().push(versions[&before]);
                }
            }
        }
        for &block in blocks {
            if let Some(branch) = block.last_op(rw).filter(|branch| !branch.successors(rw).is_empty()) {
                edit_edges(rw, branch, |target, passed| {
                    passed.extend_from_slice(added.get(&(branch, target)).map_or(&[], |it| it))
                });
            }
        }
        for &block in &blocks[1..] {
            for argument in block.arguments(rw).to_vec() {
                if self.aliases.is_managed(rw, argument) {
                    self.flags.insert(argument, rw.add_argument(block, Type::I1, argument.location(rw)));
                }
            }
        }
    }

    /// Adds a flag to each lane of buffers. What enters the op stays its block's to free.
    fn add_flags(&mut self, op: Op, flow: &Flow) {
        let location = op.location(self.rw);
        let mut entering = 0;
        for lane in &flow.lanes {
            if !self.aliases.is_managed(self.rw, lane.slots[0]) {
                continue;
            }
            for &slot in &lane.slots {
                let flag = match slot.argument_of(self.rw) {
                    Some(block) => self.rw.add_argument(block, Type::I1, location),
                    None => {
                        self.rw.modify(op, |ir| ir.add_result(op, Type::I1));
                        op.result(self.rw, op.results(self.rw).len() - 1)
                    }
                };
                self.flags.insert(slot, flag);
            }
            for &Source { op: from, index } in &lane.sources {
                match from == op {
                    true => entering += 1,
                    false => self.passed.entry(from).or_default().push(index),
                }
            }
        }
        if entering > 0 {
            let no = self.rw.at(InsertPoint::Before(op), |rw| Flag::Known(false).value(rw, location));
            self.rw.modify(op, |ir| edit_passed(ir, op, |values, _| values.extend(std::iter::repeat_n(no, entering))));
        }
    }

    fn acquire(&mut self, estate: &mut Estate, buffer: Value) {
        let flag = match self.flags.get(&buffer) {
            Some(&flag) => Flag::Computed(flag),
            None if self.aliases.starts_as_owner(buffer) => Flag::Known(true),
            None => return,
        };
        let class = self.aliases.id(buffer);
        if !estate.owners.contains_key(&class) {
            estate.classes.push(class);
        }
        estate.owners.entry(class).or_default().push(Owner { buffer, flag });
    }

    /// It gives the last op in `block` that has to do with each class.
    fn block(&mut self, block: Block) -> FxHashMap<SetId, Op> {
        let mut estate = Estate::default();
        let mut last_uses = FxHashMap::default();
        for argument in block.arguments(self.rw).to_vec() {
            self.acquire(&mut estate, argument);
        }
        for op in block.ops(self.rw).collect::<Vec<_>>() {
            if let Some(flow) = Flow::of(self.rw, op) {
                self.add_flags(op, &flow);
            }
            for region in
                op.regions(self.rw).to_vec().into_iter().filter(|_| !op.is::<Func>(self.rw)).collect::<Vec<_>>()
            {
                last_uses.extend(self.region(region).into_iter().map(|class| (class, op)));
            }
            for &value in op.operands(self.rw).iter().chain(op.results(self.rw)) {
                if self.aliases.is_managed(self.rw, value) {
                    last_uses.insert(self.aliases.id(value), op);
                }
            }
            for result in op.results(self.rw).to_vec() {
                self.acquire(&mut estate, result);
            }
        }

        let exit = block.last_op(self.rw).filter(|op| op.might_have(self.rw, ir_core::Traits::TERMINATOR));
        let end = exit.map_or(InsertPoint::End(block), InsertPoint::Before);
        for class in &estate.classes {
            let owners = &estate.owners[class];
            let point = match last_uses.get(class) {
                Some(&last) if Some(last) == exit => continue,
                _ if self.aliases.class(owners[0].buffer).is_exposed => end,
                Some(&last) => InsertPoint::after(self.rw, last),
                None => InsertPoint::start(self.rw, block),
            };
            self.rw.set_insert_point(point);
            for owner in estate.owners.remove(class).unwrap_or_default() {
                owner.free(self.rw, owner.buffer.location(self.rw));
            }
        }
        if let Some(exit) = exit {
            self.rw.set_insert_point(end);
            self.leave(exit, estate);
        }
        last_uses
    }

    fn leave(&mut self, exit: Op, mut estate: Estate) {
        let location = exit.location(self.rw);
        if let Some(interface) = exit.interface::<dyn Branch>(self.rw) {
            let ranges = interface.operand_ranges(self.rw, exit);
            let edges: Vec<_> = exit.successors(self.rw).iter().copied().zip(ranges).collect();
            return self.branch(exit, &edges, &estate);
        }
        if exit.is::<Return>(self.rw) && exit.parent(self.rw) == Some(*self.function) {
            for index in 0..exit.operands(self.rw).len() {
                let buffer = exit.operand(self.rw, index);
                if is_buffer(self.rw, buffer) && self.ownership.gives(*self.function, index) {
                    let flag = self.inherit(&mut estate, buffer, exit);
                    let owned = self.owned_version(Owner { buffer, flag }, exit);
                    self.rw.set_operand(exit, index, owned);
                }
            }
        }
        let mut flags = Values::new();
        for index in self.passed.remove(&exit).unwrap_or_default() {
            flags.push(self.inherit(&mut estate, exit.operand(self.rw, index), exit).value(self.rw, location));
        }
        if !flags.is_empty() {
            self.rw.modify(exit, |ir| edit_passed(ir, exit, |values, _| values.extend(flags)));
        }
        self.free_rest(estate, exit);
    }

    /// An edge that frees something gets a block of its own, if the branch has others.
    fn branch(&mut self, branch: Op, edges: &[(Block, std::ops::Range<usize>)], estate: &Estate) {
        let location = branch.location(self.rw);
        let mut lists = Vec::new();
        for (number, (target, operands)) in edges.iter().enumerate() {
            let mut passed: Values = branch.operands(self.rw)[operands.clone()].into();
            let needs_block = edges.len() > 1 && !estate.owners.is_empty();
            let mut own_block = None;
            if needs_block {
                let region = target.region(self.rw).expect("a successor is in a region");
                let block = self.rw.create_block(region, Some(*target), &[], location);
                self.rw.set_insert_point(InsertPoint::End(block));
                own_block = Some(block);
            }
            let mut estate = estate.clone();
            for index in 0..passed.len() {
                if self.flags.contains_key(&target.argument(self.rw, index)) {
                    let flag = self.inherit(&mut estate, passed[index], branch);
                    passed.push(flag.value(self.rw, location));
                }
            }
            self.free_rest(estate, branch);
            if let Some(block) = own_block {
                self.rw.insert(cf::build::branch(*target, &std::mem::take(&mut passed), location));
                self.rw.modify(branch, |ir| ir.set_successor(branch, number, block));
            }
            lists.push(passed);
        }
        let mut lists = lists.into_iter();
        edit_edges(self.rw, branch, |_, passed| *passed = lists.next().unwrap_or_default());
    }

    /// Takes the ownership of the buffer behind `heir` out of `estate`, and gives whether there was any.
    fn inherit(&mut self, estate: &mut Estate, heir: Value, exit: Op) -> Flag {
        let location = exit.location(self.rw);
        let base = self.aliases.base(self.rw, heir);
        // What is owned here was made in this region, so nothing from outside it is the same.
        let is_from_outside = base.region(self.rw) != exit.parent_region(self.rw);
        let mut flag = Flag::Known(false);
        for owner in estate.owners.get_mut(&self.aliases.id(heir)).into_iter().flatten() {
            let is_newer = self.aliases.is_new(owner.buffer) && base.op(self.rw).is_none();
            let is_same = if owner.buffer == base {
                Flag::Known(true)
            } else if owner.flag == Flag::Known(false) || is_from_outside || is_newer || self.aliases.is_new(base) {
                continue;
            } else {
                compare(self.rw, owner.buffer, heir, location)
            };
            flag = owner.bequeath(self.rw, is_same, location).or(self.rw, flag, location);
        }
        flag
    }

    /// The buffer if it is owned, and else a copy.
    fn owned_version(&mut self, Owner { buffer, flag }: Owner, exit: Op) -> Value {
        let location = exit.location(self.rw);
        let ty = buffer.ty(self.rw);
        let clone = |rw: &mut Rewriter<'_>| Allocator::default().clone_as(rw, buffer, ty, location);
        let one = |value| Values::from_slice(&[value]);
        match flag {
            Flag::Known(true) => buffer,
            Flag::Known(false) => clone(self.rw),
            Flag::Computed(flag) => {
                scf::build::if_else(self.rw, flag, &[ty], location, |_| one(buffer), |rw| one(clone(rw)))
                    .result(self.rw, 0)
            }
        }
    }

    fn free_rest(&mut self, mut estate: Estate, exit: Op) {
        for class in estate.classes {
            for owner in estate.owners.remove(&class).unwrap_or_default() {
                owner.free(self.rw, exit.location(self.rw));
            }
        }
    }
}

/// Lets `edit` change what `branch` passes along each edge, if it says what that is.
fn edit_edges(rw: &mut Rewriter<'_>, branch: Op, mut edit: impl FnMut(Block, &mut Values)) {
    let Some(interface) = branch.interface::<dyn Branch>(rw) else { return };
    let mut lists: Vec<Values> =
        interface.operand_ranges(rw, branch).into_iter().map(|range| branch.operands(rw)[range].into()).collect();
    for (&target, list) in branch.successors(rw).iter().zip(&mut lists) {
        edit(target, list);
    }
    rw.modify(branch, |ir| interface.set_all_successor_operands(ir, branch, &lists));
}
