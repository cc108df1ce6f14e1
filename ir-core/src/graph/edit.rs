//! Changing and erasing what exists. Nothing here tells a listener; a rewriter does.

use smallvec::SmallVec;

use super::data::{BlockData, Extra, OpData, OpExtra, RegionData, ValueData};
use super::misuse::{check_property_number, lacks, lacks_argument};
use super::{Block, Ir, Op, Region, Value, Values};
use crate::{Attr, Location, Name, OpName, Type};

/// Operands and successors.
impl Ir {
    /// Changes one operand.
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        let data = self.op_data_mut(op);
        let operands = &mut data.values[data.result_count as usize..];
        let Some(operand) = operands.get_mut(index) else { lacks(data.name, "operand", index, operands.len()) };
        let old = std::mem::replace(operand, value);
        let link = data.operand_links.expect("an op with operands has links").plus(index);
        self.unlink(link, old);
        self.link(link, value);
    }

    /// Replaces all operands. Segment sizes are the caller's business; see
    /// [`set_operand_group`](Self::set_operand_group).
    pub fn set_operands(&mut self, op: Op, values: &[Value]) {
        let old_count = op.operands(self).len();
        let run = self.op_data(op).operand_links;
        self.drop_operands(op);
        let run = match run {
            Some(run) if values.len() <= old_count => {
                for (index, &value) in values.iter().enumerate() {
                    self.link(run.plus(index), value);
                }
                Some(run)
            }
            _ => self.link_all(op.zone(self), op, values),
        };
        let data = self.op_data_mut(op);
        data.values.extend_from_slice(values);
        data.operand_links = run;
    }

    /// Replaces the operands of the definition's group called `name`, and updates the segment sizes.
    ///
    /// # Panics
    /// If it has no such group.
    pub fn set_operands_named(&mut self, op: Op, name: &str, values: &[Value]) {
        self.set_operand_group(op, op.operand_group_named(self, name), values);
    }

    /// Replaces the operands of the definition's group number `group`, and updates the segment sizes.
    pub fn set_operand_group(&mut self, op: Op, group: usize, values: &[Value]) {
        let group_count = op.def(self).operands().len();
        if group >= group_count {
            lacks(op.name(self), "operand group", group, group_count);
        }
        let range = op.operand_range(self, group);
        let all = op.operands(self);
        let operands: Values = all[..range.start].iter().chain(values).chain(&all[range.end..]).copied().collect();
        self.set_operands(op, &operands);
        if let Some(index) = op.def(self).operand_segments()
            && let Some(sizes) = op.property_at(self, index).and_then(Attr::as_int_array)
        {
            let mut sizes: SmallVec<[i64; 8]> = sizes.into();
            sizes[group] = values.len() as i64;
            self.set_property_at(op, index, Some(Attr::int_array(Type::I32, &sizes)));
        }
    }

    /// Makes everything that uses `from` use `to`.
    pub fn replace_uses(&mut self, from: Value, to: Value) {
        while from != to
            && let Some(first) = { from.uses(self).next() }
        {
            self.set_operand(first.op(), first.index(), to);
        }
    }

    /// Changes one successor.
    pub fn set_successor(&mut self, op: Op, index: usize, block: Block) {
        let count = op.successors(self).len();
        if index >= count {
            lacks(op.name(self), "successor", index, count);
        }
        let extra = self.extra_mut(op);
        let old = std::mem::replace(&mut extra.successors[index], block);
        let link = extra.successor_links.expect("an op with successors has links").plus(index);
        self.unlink(link, old);
        self.link(link, block);
    }

    pub(super) fn extra_mut(&mut self, op: Op) -> &mut OpExtra {
        let extra = self.op_data_mut(op).extra;
        let extra = extra.unwrap_or_else(|| Extra(self.storage.push(op.zone(self), OpExtra::default())));
        self.op_data_mut(op).extra = Some(extra);
        self.storage.get_mut(extra.0)
    }

    pub(crate) fn drop_operands(&mut self, op: Op) {
        let data = self.op_data_mut(op);
        let Some(run) = data.operand_links.take() else { return };
        let operands = Values::from_slice(&data.values[data.result_count as usize..]);
        data.values.truncate(data.result_count as usize);
        for (index, &operand) in operands.iter().enumerate() {
            self.unlink(run.plus(index), operand);
        }
    }
}

/// Properties, attributes, types and locations.
impl Ir {
    /// Sets or clears the definition's property number `index`.
    pub fn set_property_at(&mut self, op: Op, index: usize, value: Option<Attr>) {
        if let Some(value) = value {
            check_property_number(op.name(self), index);
            self.hold(value);
        }
        let Some(later) = index.checked_sub(1) else {
            self.op_data_mut(op).property = value;
            return;
        };
        let properties = &mut self.extra_mut(op).properties;
        if properties.len() <= later {
            properties.resize(later + 1, None);
        }
        properties[later] = value;
    }

    /// Sets the property called `name`, or an attribute if the definition has no such property.
    pub fn set_attribute(&mut self, op: Op, name: &str, value: impl Into<Attr>) {
        self.store_attribute(op, name, Some(value.into()));
    }

    /// Clears the property or attribute called `name`.
    pub fn remove_attribute(&mut self, op: Op, name: &str) {
        self.store_attribute(op, name, None);
    }

    fn store_attribute(&mut self, op: Op, name: &str, value: Option<Attr>) {
        if let Some(index) = op.def(self).property_index(name) {
            return self.set_property_at(op, index, value);
        }
        let mut entries: Vec<_> = op.attributes(self).iter().copied().filter(|entry| entry.0 != name).collect();
        if let Some(value) = value {
            self.hold(value);
            entries.push((Name::new(name), value));
        }
        self.extra_mut(op).attributes = (!entries.is_empty()).then(|| Attr::dictionary(&entries));
    }

    /// Changes where an op comes from.
    pub fn set_location(&mut self, op: Op, location: Location) {
        self.hold_location(location);
        self.op_data_mut(op).location = location;
    }

    /// Changes where a block's argument comes from.
    pub fn set_argument_location(&mut self, block: Block, index: usize, location: Location) {
        self.hold_location(location);
        let locations = &mut self.block_data_mut(block).argument_locations;
        let count = locations.len();
        *locations.get_mut(index).unwrap_or_else(|| lacks_argument(index, count)) = location;
    }

    /// Changes a value's type, whatever its users expect.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.hold(ty);
        self.value_data_mut(value).ty = ty;
    }
}

/// Erasing. What is erased must have no uses outside itself; otherwise these panic.
impl Ir {
    /// Erases an op with everything in it.
    pub fn erase_op(&mut self, op: Op) {
        assert!(self.root != Some(op), "the top-level op cannot be erased; `set_root` replaces it");
        if self.op_data(op).extra.is_some() {
            self.drop_references(op);
            self.detach_op(op);
            self.free_op(op);
            return;
        }
        // Most ops are plain, and their record is looked up once.
        let data: OpData = self.storage.remove(op.0);
        let (results, operands) = data.values.split_at(data.result_count as usize);
        if let Some(run) = data.operand_links {
            for (index, &operand) in operands.iter().enumerate() {
                self.unlink(run.plus(index), operand);
            }
        }
        if let Some(block) = data.parent {
            self.close_gap(block, data.previous, data.next);
        }
        self.free_results(data.name, results);
    }

    /// Erases blocks with everything in them. They may refer to each other.
    pub fn erase_blocks(&mut self, blocks: &[Block]) {
        for &block in blocks {
            self.drop_block_references(block);
        }
        for &block in blocks {
            self.detach_block(block);
            self.free_block(block);
        }
    }

    /// Erases the arguments of `block` whose position `erase` picks.
    pub fn erase_arguments(&mut self, block: Block, mut erase: impl FnMut(usize) -> bool) {
        let data = self.block_data_mut(block);
        let arguments = std::mem::take(&mut data.arguments);
        let locations = std::mem::take(&mut data.argument_locations);
        for (position, (argument, location)) in arguments.into_iter().zip(locations).enumerate() {
            if erase(position) {
                self.free_value(argument);
            } else {
                self.value_data_mut(argument).index = block.arguments(self).len() as u32;
                let data = self.block_data_mut(block);
                data.arguments.push(argument);
                data.argument_locations.push(location);
            }
        }
    }

    /// Removes the operands and successors of `op` and of all ops in it, so that ops which use each
    /// other can then be erased in any order. Until then they are not valid.
    pub(crate) fn drop_references(&mut self, op: Op) {
        self.drop_operands(op);
        let Some(extra) = self.op_data(op).extra else { return };
        let extra: &mut OpExtra = self.storage.get_mut(extra.0);
        let regions = extra.regions.clone();
        if let Some(run) = extra.successor_links.take() {
            for (index, block) in std::mem::take(&mut extra.successors).into_iter().enumerate() {
                self.unlink(run.plus(index), block);
            }
        }
        for region in regions {
            let mut next = region.entry(self);
            while let Some(block) = next {
                self.drop_block_references(block);
                next = block.next(self);
            }
        }
    }

    fn drop_block_references(&mut self, block: Block) {
        let mut next = block.first_op(self);
        while let Some(op) = next {
            self.drop_references(op);
            next = op.next(self);
        }
    }

    fn free_op(&mut self, op: Op) -> Option<Op> {
        let data: OpData = self.storage.remove(op.0);
        self.free_results(data.name, &data.values);
        if let Some(extra) = data.extra {
            for region in self.storage.remove::<OpExtra>(extra.0).regions {
                self.free_region(region);
            }
        }
        data.next
    }

    #[inline]
    fn free_results(&mut self, name: OpName, results: &[Value]) {
        for &result in results {
            if let Some(link) = self.storage.remove::<ValueData>(result.0).first_use {
                self.still_used(format_args!("the result of a `{name}`"), link);
            }
        }
    }

    fn free_region(&mut self, region: Region) {
        let mut next = self.storage.remove::<RegionData>(region.0).first;
        while let Some(block) = next {
            next = self.free_block(block);
        }
    }

    fn free_block(&mut self, block: Block) -> Option<Block> {
        let data: BlockData = self.storage.remove(block.0);
        if let Some(link) = data.first_use {
            self.still_used(format_args!("a block"), link);
        }
        for &argument in &data.arguments {
            self.free_value(argument);
        }
        let mut next = data.first;
        while let Some(op) = next {
            next = self.free_op(op);
        }
        data.next
    }

    fn free_value(&mut self, value: Value) {
        let data: ValueData = self.storage.remove(value.0);
        if let Some(link) = data.first_use {
            self.still_used(format_args!("a block argument of type `{}`", data.ty), link);
        }
    }
}
