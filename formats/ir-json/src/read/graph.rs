//! The entries of ops, blocks and values. Each must have exactly one place in the program.

use ir_core::internal::methods::*;
use ir_core::internal::{LackedItems, RegionHead};
use ir_core::{
    Attr, Block, Diagnostic, InsertPoint, Ir, Item, MAX_NESTING, Op, OpName, OpState, Region, Type, Value, bail, ensure,
};
use rustc_hash::FxHashMap;
use serde_json::value::RawValue;

use super::{Read, Reader, Slot, Table, decode};
use crate::carried;
use crate::schema::{BlockEntry, Id, OpEntry, ValueEntry};

struct Builder<'r, 'a> {
    reader: &'r mut Reader<'a>,
    ir: Ir,
    ops: Table<'a, ()>,
    blocks: Table<'a, Block>,
    values: Table<'a, Value>,
    /// Stand-ins for the values that have been used but not yet defined.
    awaited: FxHashMap<Id, Value>,
    lacked_items: LackedItems,
    depth: usize,
}

/// Takes an entry for the one place that it may have.
fn claim<'a, T: Copy>(table: &mut Table<'a, T>, id: Id) -> Read<&'a RawValue> {
    let (raw, Slot::Unread) = table.get(id)? else { bail!("`{}[{id}]` already has another place", table.name) };
    table.slots[id as usize] = Slot::Reading;
    Ok(raw)
}

fn check_all_placed<T>(reader: &Reader<'_>, table: &Table<'_, T>) -> Read<()> {
    let Some(position) = table.slots.iter().position(|slot| matches!(slot, Slot::Unread)) else { return Ok(()) };
    Err(reader.locate(
        Diagnostic::error("this has no place in the program"),
        table.entries[position],
        table.name,
        position as Id,
    ))
}

/// Text must state the type of every value that is not a carried op's alone.
fn check_stated_types(ir: &Ir, op: Op) -> Read<()> {
    let template = op.template(ir);
    let is_declared = |block: Block| {
        let head = template
            .as_deref()
            .zip(block.region(ir))
            .and_then(|(template, region)| template.regions.get(region.index(ir)));
        block.is_entry(ir) && matches!(head, Some(RegionHead::Declared(_)))
    };
    let own = op.operands(ir).iter().chain(op.results(ir)).filter(|_| template.is_none());
    let arguments = op.blocks(ir).filter(|&block| !is_declared(block)).flat_map(|block| block.arguments(ir));
    ensure!(
        own.chain(arguments).all(|value| value.ty(ir) != Type::UNKNOWN),
        "a value of the `unknown` type can be defined and used only by carried ops"
    );
    Ok(())
}

pub(super) fn read<'a>(
    reader: &mut Reader<'a>,
    ops: Vec<&'a RawValue>,
    blocks: Vec<&'a RawValue>,
    values: Vec<&'a RawValue>,
) -> Read<Ir> {
    if ops.is_empty() {
        return Err(Diagnostic::error("`ops` is empty, but its first entry must be the top-level op")
            .at(reader.source.locate(0)));
    }
    let ops = Table::new("ops", ops);
    let blocks = Table::new("blocks", blocks);
    let values = Table::new("values", values);
    let mut builder = Builder {
        ir: Ir::new(reader.context),
        reader,
        ops,
        blocks,
        values,
        awaited: FxHashMap::default(),
        lacked_items: LackedItems::default(),
        depth: 0,
    };
    let _owner = builder.ir.own_new_data();
    let root = builder.op(0, builder.ir.body())?;
    check_all_placed(builder.reader, &builder.ops)?;
    check_all_placed(builder.reader, &builder.blocks)?;
    check_all_placed(builder.reader, &builder.values)?;
    builder.ir.set_root(root);
    Ok(builder.ir)
}

impl Builder<'_, '_> {
    fn value_entry(&mut self, id: Id) -> Read<(ValueEntry, Type)> {
        let (raw, _) = self.values.get(id)?;
        let read =
            decode(raw).and_then(|entry: ValueEntry| self.reader.type_of_value(entry.r#type).map(|ty| (entry, ty)));
        read.map_err(|error| self.reader.locate(error, raw, "values", id))
    }

    /// The entry of a value that the op or block `owner` defines.
    fn owned_value(&mut self, id: Id, owner: (Option<Id>, Option<Id>)) -> Read<(ValueEntry, Type)> {
        claim(&mut self.values, id)?;
        let (entry, ty) = self.value_entry(id)?;
        ensure!(
            [(None, None), owner].contains(&(entry.op, entry.block)),
            "this defines `values[{id}]`, which names another `op` or `block`"
        );
        Ok((entry, ty))
    }

    fn define(&mut self, id: Id, value: Value) {
        self.values.slots[id as usize] = Slot::Done(value);
        if let Some(stand_in) = self.awaited.remove(&id) {
            self.ir.replace_uses(stand_in, value);
        }
    }

    fn operand(&mut self, id: Id) -> Read<Value> {
        if let (_, Slot::Done(value)) = self.values.get(id)? {
            return Ok(value);
        }
        let (_, ty) = self.value_entry(id)?;
        Ok(*self.awaited.entry(id).or_insert_with(|| self.ir.create_placeholder(ty)))
    }

    fn op(&mut self, id: Id, block: Block) -> Read<Op> {
        let raw = claim(&mut self.ops, id)?;
        decode(raw)
            .and_then(|entry| self.make_op(id, entry, block))
            .map_err(|error| self.reader.locate(error, raw, "ops", id))
    }

    fn make_op(&mut self, id: Id, mut entry: OpEntry, block: Block) -> Read<Op> {
        let name = entry.name.bytes();
        ensure!(!name.is_empty() && !name.contains(&0), "an op's name cannot be empty or hold a zero byte");
        ensure!(id > 0 || entry.operands.is_empty(), "the top-level op cannot have operands");
        let mut state = OpState::new(self.reader.context.op_name(name), self.reader.location(entry.location)?);
        let properties = self.reader.entries(&entry.properties)?;
        let opaque = entry.opaque_properties.map(|id| self.reader.attr(id)).transpose()?;
        ensure!(
            opaque.is_none() || properties.is_empty(),
            "an op cannot have both `properties` and `opaque_properties`"
        );
        if let Some(text) = entry.carried.take() {
            ensure!(opaque.is_none() && properties.is_empty(), "a carried op has no properties");
            ensure!(carried::is_op_name(name), "the name of a carried op must need no quotes");
            let reader = &mut *self.reader;
            let item =
                |is_type, id| if is_type { reader.ty(id).map(Item::Type) } else { reader.attr(id).map(Item::Attr) };
            state = OpState::new(OpName::unregistered(name), state.location);
            state.set_property_at(0, Some(carried::template(text, item)?.to_attr()));
        } else if state.name.def().is_registered() {
            ensure!(
                opaque.is_none_or(|attr| attr == Attr::dictionary(&[])),
                "the properties of a registered op must have names"
            );
            state.set_all(&properties);
        } else {
            state
                .set_property_at(0, opaque.or_else(|| (!properties.is_empty()).then(|| Attr::dictionary(&properties))));
        }
        let attributes = self.reader.entries(&entry.attributes)?;
        if let Some(name) = state.contradicted_key(&attributes) {
            bail!("`{name}` is given two values, as a property and as an attribute");
        }
        state.set_all(&attributes);
        for &result in &entry.results {
            state.result_types.push(self.owned_value(result, (Some(id), None))?.1);
        }
        for &successor in &entry.successors {
            match self.blocks.get(successor)? {
                (_, Slot::Done(target)) if target.region(&self.ir) == block.region(&self.ir) => {
                    state.successors.push(target)
                }
                _ => bail!("its successor `blocks[{successor}]` is not in the same region"),
            }
        }
        let outer = self.ir.begin_op(state.name);
        state.regions = entry.regions.iter().map(|blocks| self.region(blocks)).collect::<Read<_>>()?;
        self.ir.end_op(outer);
        state.operands = entry.operands.iter().map(|&operand| self.operand(operand)).collect::<Read<_>>()?;
        if self.lacked_items.affect(&self.ir, &state) {
            state.unregister();
        }
        let op = self.ir.insert_exact(InsertPoint::End(block), &mut state);
        check_stated_types(&self.ir, op)?;
        for (index, &result) in entry.results.iter().enumerate() {
            self.define(result, op.result(&self.ir, index));
        }
        Ok(op)
    }

    fn region(&mut self, ids: &[Id]) -> Read<Region> {
        self.depth += 1;
        // Text may have one more level: the module that is put around it.
        ensure!(self.depth <= MAX_NESTING + 1, "this is nested more than {MAX_NESTING} levels deep");
        let region = self.ir.create_region();
        let mut blocks = Vec::new();
        for &id in ids {
            let raw = claim(&mut self.blocks, id)?;
            let block = self.ir.append_block(region);
            self.blocks.slots[id as usize] = Slot::Done(block);
            blocks.push((id, raw, block));
        }
        for (id, raw, block) in blocks {
            decode(raw)
                .and_then(|entry| self.fill(id, &entry, block))
                .map_err(|error| self.reader.locate(error, raw, "blocks", id))?;
        }
        self.depth -= 1;
        Ok(region)
    }

    fn fill(&mut self, id: Id, entry: &BlockEntry, block: Block) -> Read<()> {
        for &argument in &entry.arguments {
            let (entry, ty) = self.owned_value(argument, (None, Some(id)))?;
            let value = self.ir.add_argument(block, ty, self.reader.location(entry.location)?);
            self.define(argument, value);
        }
        entry.ops.iter().try_for_each(|&op| self.op(op, block).map(drop))
    }
}
