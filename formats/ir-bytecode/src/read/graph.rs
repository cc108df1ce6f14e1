//! Ops, regions and blocks.
//!
//! A region announces how many values it defines directly. They take the next numbers, and give them back at its
//! end. The numbers start anew inside an isolated op.

use ir_core::internal::LackedItems;
use ir_core::internal::methods::*;
use ir_core::{Block, Diagnostic, InsertPoint, Ir, Location, MAX_NESTING, Op, OpState, Region, Type, Value};
use rustc_hash::FxHashMap;

use super::use_order::{self, UseOrder};
use super::{Cursor, FileOp, Items, Read, Tables, properties};
use crate::format::{has, section, since};

#[derive(Clone, Copy)]
enum Slot {
    Announced,
    /// Used, and not yet defined: this stands in for it.
    Awaited(Value),
    Defined(Value),
}

/// The region that is being read.
#[derive(Default)]
struct Scope {
    blocks: Vec<Block>,
    /// The slot of the next value that it defines.
    next_slot: usize,
    /// The slot of the value number 0.
    first_visible: usize,
    depth: usize,
}

/// The body of a function, which is read after the ops around it, on any thread.
#[derive(Clone, Copy)]
struct Body<'a> {
    data: Cursor<'a>,
    depth: usize,
}

struct Builder<'r, 'a> {
    ir: &'r mut Ir,
    tables: Items<'a>,
    ops: &'r [FileOp],
    properties: &'r [Cursor<'a>],
    slots: Vec<Slot>,
    /// How many more blocks and values the file is long enough for. Nested regions must not each claim all the rest.
    budget: usize,
    use_orders: FxHashMap<Value, UseOrder<'a>>,
    ordered_values: Vec<Value>,
    lacked_items: LackedItems,
    bodies: Vec<(Op, Body<'a>)>,
    /// The size of the bodies that are stored together with the next.
    group_bytes: usize,
}

/// Reads the top-level ops into the body of `ir`.
pub(super) fn read<'a>(
    ir: &mut Ir,
    tables: &'a Tables<'a>,
    ops: &[FileOp],
    properties: &[Cursor<'a>],
    mut data: Cursor<'a>,
) -> Read<()> {
    let (root, top) = (ir.root(), ir.body());
    let mut builder = Builder::new(ir, tables, ops, properties, &data);
    builder.block(&mut data, top, &mut Scope::default())?;
    let bodies = builder.finish(root, &data)?;
    let functions: Vec<Op> = bodies.iter().map(|body| body.0).collect();
    let bodies: FxHashMap<Op, Body<'a>> = bodies.into_iter().collect();
    let read_body = |ir: &mut Ir, function: Op| {
        let Body { mut data, depth } = bodies[&function];
        let mut builder = Builder::new(ir, tables, ops, properties, &data);
        builder.regions_of(&mut data, function, 0, depth)?;
        builder.finish(function, &data).map(drop)
    };
    ir.edit_bodies(&functions, read_body).into_iter().collect()
}

impl<'r, 'a> Builder<'r, 'a> {
    fn new(
        ir: &'r mut Ir,
        tables: &'a Tables<'a>,
        ops: &'r [FileOp],
        properties: &'r [Cursor<'a>],
        data: &Cursor<'a>,
    ) -> Self {
        Self {
            ir,
            tables: Items::new(tables),
            ops,
            properties,
            slots: Vec::new(),
            budget: data.rest().len(),
            use_orders: FxHashMap::default(),
            ordered_values: Vec::new(),
            lacked_items: LackedItems::default(),
            bodies: Vec::new(),
            group_bytes: 0,
        }
    }

    /// Ends the reading of what is in `holder`, and gives the bodies that are left.
    fn finish(self, holder: Op, data: &Cursor<'a>) -> Read<Vec<(Op, Body<'a>)>> {
        data.expect_end()?;
        use_order::apply(self.ir, holder, &self.use_orders, &self.ordered_values)?;
        Ok(self.bodies)
    }

    fn announced(&mut self, data: &mut Cursor<'a>) -> Read<usize> {
        let count = data.count()?;
        let left = self.budget.checked_sub(count);
        self.budget =
            left.ok_or_else(|| data.error("more blocks and values are announced than the section can hold"))?;
        Ok(count)
    }

    fn define(&mut self, data: &Cursor<'a>, value: Value, scope: &mut Scope) -> Read<()> {
        let Some(slot) = self.slots.get_mut(scope.next_slot) else {
            return Err(data.error("this region defines more values than it announced"));
        };
        if let Slot::Awaited(stand_in) = std::mem::replace(slot, Slot::Defined(value)) {
            self.ir.replace_uses(stand_in, value);
        }
        scope.next_slot += 1;
        Ok(())
    }

    fn operand(&mut self, data: &mut Cursor<'a>, scope: &Scope) -> Read<Value> {
        let visible = &mut self.slots[scope.first_visible..];
        let slot = &mut visible[data.index(visible.len(), "value")?];
        Ok(match *slot {
            Slot::Defined(value) | Slot::Awaited(value) => value,
            Slot::Announced => {
                let stand_in = self.ir.create_placeholder(Type::NONE);
                *slot = Slot::Awaited(stand_in);
                stand_in
            }
        })
    }

    fn note_order(&mut self, value: Value, order: UseOrder<'a>) {
        if self.use_orders.insert(value, order).is_none() {
            self.ordered_values.push(value);
        }
    }

    /// region = block-count (value-count block*)?
    fn region(&mut self, data: &mut Cursor<'a>, region: Region, first_visible: usize, depth: usize) -> Read<()> {
        // Text may have one more level: the module that is put around it.
        if depth > MAX_NESTING + 1 {
            return Err(data.error(format_args!("this is nested more than {MAX_NESTING} levels deep")));
        }
        let block_count = self.announced(data)?;
        if block_count == 0 {
            return Ok(());
        }
        let first_slot = self.slots.len();
        let value_count = self.announced(data)?;
        self.slots.resize(first_slot + value_count, Slot::Announced);
        let blocks = (0..block_count).map(|_| self.ir.append_block(region)).collect();
        let mut scope = Scope { blocks, next_slot: first_slot, first_visible, depth };
        for index in 0..block_count {
            self.block(data, scope.blocks[index], &mut scope)?;
        }
        if scope.next_slot < self.slots.len() {
            return Err(data.error("this region defines fewer values than it announced"));
        }
        self.slots.truncate(first_slot);
        Ok(())
    }

    /// block = flagged-op-count arguments? op*
    fn block(&mut self, data: &mut Cursor<'a>, block: Block, scope: &mut Scope) -> Read<()> {
        let (op_count, has_arguments) = data.flagged()?;
        if has_arguments {
            self.arguments(data, block, scope)?;
        }
        for _ in 0..op_count {
            self.op(data, block, scope)?;
        }
        Ok(())
    }

    /// arguments = count (type location?)* (has-orders orders?)?
    fn arguments(&mut self, data: &mut Cursor<'a>, block: Block, scope: &mut Scope) -> Read<()> {
        let version = self.tables.version;
        let count = data.count()?;
        for _ in 0..count {
            let (number, has_location) =
                if version >= since::OPTIONAL_ARGUMENT_LOCATIONS { data.flagged()? } else { (data.unsigned()?, true) };
            let ty = self.tables.type_numbered(data, number)?;
            let location = if has_location { self.tables.location(data)? } else { Location::UNKNOWN };
            let argument = self.ir.add_argument(block, ty, location);
            self.define(data, argument, scope)?;
        }
        if version >= since::USE_ORDERS && data.byte()? != 0 {
            for order in use_order::read(data, count)? {
                self.note_order(block.argument(self.ir, order.position), order);
            }
        }
        Ok(())
    }

    /// op = name mask attributes values-and-successors orders? (flagged-region-count regions)?
    fn op(&mut self, data: &mut Cursor<'a>, block: Block, scope: &mut Scope) -> Read<()> {
        let kind = &self.ops[data.index(self.ops.len(), "op name")?];
        let mask = data.byte()?;
        let mut state = OpState::new(kind.name, Location::UNKNOWN);
        self.attributes(data, kind, mask, block, &mut state)
            .and_then(|()| self.values_and_successors(data, mask, &mut state, scope))
            .map_err(|error| naming_op(&error, kind))?;
        let orders =
            if mask & has::USE_ORDERS != 0 { use_order::read(data, state.result_types.len())? } else { vec![] };
        let (region_count, is_isolated) = if mask & has::REGIONS != 0 { data.flagged()? } else { (0, false) };

        let is_outside_functions = self.ir.is_outside_functions();
        let outer = self.ir.begin_op(state.name);
        for _ in 0..data.check_count(region_count)? {
            self.budget = self.budget.checked_sub(1).ok_or_else(|| data.error("too many regions are announced"))?;
            state.regions.push(self.ir.create_region());
        }
        if self.lacked_items.affect(self.ir, &state) {
            state.unregister();
        }
        // The op is made before what it holds, which gives use lists the order that the format assumes.
        let op = self.ir.insert_exact(InsertPoint::End(block), &mut state);
        for index in 0..state.result_types.len() {
            self.define(data, op.result(self.ir, index), scope)?;
        }
        for order in orders {
            self.note_order(op.result(self.ir, order.position), order);
        }
        if region_count > 0 {
            let may_wait = is_outside_functions && op.is_listed_function(self.ir);
            self.regions(data, op, is_isolated, may_wait, scope)?;
        }
        self.ir.end_op(outer);
        Ok(())
    }

    fn regions(&mut self, data: &mut Cursor<'a>, op: Op, is_isolated: bool, may_wait: bool, scope: &Scope) -> Read<()> {
        /// About as many bytes as the ops of one group of bodies take.
        const GROUP_BYTES: usize = 48 << 10;
        let first_visible = if is_isolated { self.slots.len() } else { scope.first_visible };
        let depth = scope.depth + 1;
        if !is_isolated || self.tables.version < since::REGION_SECTIONS {
            return self.regions_of(data, op, first_visible, depth);
        }
        let mut data = data.section_of(section::OPS)?;
        if !may_wait {
            self.regions_of(&mut data, op, first_visible, depth)?;
            return data.expect_end();
        }
        self.bodies.push((op, Body { data, depth }));
        self.group_bytes += data.rest().len();
        if self.group_bytes >= GROUP_BYTES {
            self.group_bytes = 0;
            self.ir.start_body_group();
        }
        Ok(())
    }

    fn regions_of(&mut self, data: &mut Cursor<'a>, op: Op, first_visible: usize, depth: usize) -> Read<()> {
        for index in 0..op.regions(self.ir).len() {
            self.region(data, op.region(self.ir, index), first_visible, depth)?;
        }
        Ok(())
    }

    /// attributes = location dictionary? properties?
    fn attributes(
        &mut self,
        data: &mut Cursor<'a>,
        kind: &FileOp,
        mask: u8,
        block: Block,
        state: &mut OpState,
    ) -> Read<()> {
        state.location = self.tables.location(data)?;
        let mut entries: &[_] = &[];
        if mask & has::ATTRIBUTES != 0 {
            entries =
                self.tables.attr(data)?.as_dictionary().ok_or_else(|| data.error("attributes must be a dictionary"))?;
        }
        let mut stored = None;
        if mask & has::PROPERTIES != 0 {
            stored = Some(self.properties[data.index(self.properties.len(), "set of properties")?]);
        }
        if let Some((ops, names)) = &kind.versioned {
            let mut all = entries.to_vec();
            if let (Some(mut stored), Some(names)) = (stored, names) {
                for &name in names {
                    all.push((name, self.tables.attr(&mut stored)?));
                }
                stored.expect_end()?;
            }
            let parent = block.parent(self.ir).expect("an op is made before what it holds").name(self.ir);
            return ops.translate(self.tables.context, parent, &all, state).map_err(|error| data.place(error));
        }
        if let Some(stored) = stored {
            self.tables.read_properties(kind, stored, state)?;
        }
        if let Some(name) = state.contradicted_key(entries) {
            return Err(data.error(format_args!("`{name}` has two values, as a property and as an attribute")));
        }
        properties::set_attributes(state, entries);
        Ok(())
    }

    /// values-and-successors = results? operands? successors?
    fn values_and_successors(
        &mut self,
        data: &mut Cursor<'a>,
        mask: u8,
        state: &mut OpState,
        scope: &Scope,
    ) -> Read<()> {
        let count = |data: &mut Cursor<'a>, part: u8| if mask & part != 0 { data.count() } else { Ok(0) };
        for _ in 0..count(data, has::RESULTS)? {
            state.result_types.push(self.tables.ty(data)?);
        }
        for _ in 0..count(data, has::OPERANDS)? {
            state.operands.push(self.operand(data, scope)?);
        }
        for _ in 0..count(data, has::SUCCESSORS)? {
            state.successors.push(scope.blocks[data.index(scope.blocks.len(), "block")?]);
        }
        Ok(())
    }
}

#[cold]
fn naming_op(error: &Diagnostic, op: &FileOp) -> Diagnostic {
    let named = Diagnostic::error(format!("cannot read a `{}`: {}", op.name, error.message()));
    error.help().into_iter().fold(named, Diagnostic::with_help)
}
