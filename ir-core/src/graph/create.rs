//! Making ops, blocks, regions and values, each in the zone of what will hold it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::data::{BlockData, Extra, OpData, OpExtra, Owner, RegionData, ValueData};
use super::layout::Placement;
use super::misuse::check_property_number;
use super::storage::{ROOT_ZONE, ZoneId};
use super::{Block, InsertPoint, Ir, Op, OpState, Region, Value};
use crate::def::Arity;
use crate::{Attr, AttrKind, Location, Name, OpName, Type};

/// A zone takes function bodies until it has this many pages of ops: enough to make lending it
/// worthwhile, few enough to balance the threads.
const BODY_ZONE_PAGES: usize = 16;

/// What [`Ir::begin_op`] replaced.
pub struct OuterZone(ZoneId);

impl Ir {
    /// Makes an op and puts it at `point`.
    ///
    /// # Panics
    /// If result types were left out, and the operands do not allow inferring them.
    pub fn insert(&mut self, point: InsertPoint, mut state: OpState) -> Op {
        if !state.regions.is_empty() {
            self.check_can_insert(&state, point.block(self));
        }
        self.complete(&mut state);
        self.insert_exact(point, &mut state)
    }

    /// Makes an op that is in no block yet.
    pub fn create_op(&mut self, mut state: OpState) -> Op {
        self.complete(&mut state);
        self.allocate_op(self.zone, &mut state)
    }

    /// Like [`insert`](Self::insert), but infers no results and adds no regions.
    #[inline]
    pub(crate) fn insert_exact(&mut self, point: InsertPoint, state: &mut OpState) -> Op {
        let zone = point.block(self).zone(self);
        if let InsertPoint::End(block) = point {
            self.prepare(zone, state);
            return self.append_op(block, state);
        }
        let op = self.allocate_op(zone, state);
        self.attach_op(op, point);
        op
    }

    fn complete(&mut self, state: &mut OpState) {
        let def = state.name.def();
        if state.properties.len() > def.properties().len()
            && !state.is_copy
            && let Some(last) = state.properties.iter().rposition(Option::is_some)
        {
            check_property_number(state.name, last);
        }
        if state.result_types.is_empty() && !def.results().is_empty() {
            state.fill_in_properties();
            match def.infer_result_types(self, state) {
                Some(Ok(types)) => state.result_types = types,
                Some(Err(error)) => panic!("cannot infer the results of a new `{}`: {}", state.name, error.message()),
                None => {}
            }
        }
        let fixed_regions = def.regions().iter().filter(|spec| spec.arity() == Arity::One).count();
        state.missing_regions = fixed_regions.saturating_sub(state.regions.len()) as u8;
    }

    /// Makes an op with no links to other ops.
    pub(super) fn allocate_op(&mut self, zone: ZoneId, state: &mut OpState) -> Op {
        self.prepare(zone, state);
        let op = Op(self.storage.next_slot::<OpData>(zone));
        self.store_op(zone, op, state, Placement::default());
        op
    }

    fn prepare(&mut self, zone: ZoneId, state: &mut OpState) {
        state.fill_in_properties();
        self.hold_parts(state);
        for _ in 0..state.missing_regions {
            let home = self.region_zone(zone, state.name);
            state.regions.push(self.region_in(home));
        }
    }

    /// Makes another op of a state without regions that has made one in this program. Only its location and its
    /// operands may have changed since, and it has all its properties.
    #[inline]
    pub(crate) fn append_again(&mut self, block: Block, state: &OpState) -> Op {
        self.hold_location(state.location);
        self.append_op(block, state)
    }

    #[inline]
    fn append_op(&mut self, block: Block, state: &OpState) -> Op {
        let zone = block.zone(self);
        let op = Op(self.storage.next_slot::<OpData>(zone));
        let placement = self.make_room_at_end(block, op);
        self.store_op(zone, op, state, placement);
        op
    }

    fn store_op(&mut self, zone: ZoneId, op: Op, state: &OpState, Placement { parent, previous, rank }: Placement) {
        let (property, later_properties) = state.properties.split_first().unwrap_or((&None, &[]));
        self.may_have_carried_ops |= property.is_some_and(|attr| matches!(attr.kind(), AttrKind::Carried(_)));
        let result_types = &state.result_types[..];
        let operands = &state.operands[..];
        let values = match (result_types, operands) {
            // Spelled out, the usual shapes take no loop.
            (&[ty], [] | [_] | [_, _] | [_, _, _]) => {
                let result = self.allocate_value(zone, ty, Owner::Op(op), 0);
                let at = |index: usize| operands.get(index).copied().unwrap_or(result);
                SmallVec::from_buf_and_len([result, at(0), at(1), at(2)], 1 + operands.len())
            }
            _ => {
                let mut values = SmallVec::with_capacity(result_types.len() + operands.len());
                for (index, &ty) in result_types.iter().enumerate() {
                    values.push(self.allocate_value(zone, ty, Owner::Op(op), index));
                }
                for &operand in operands {
                    values.push(operand);
                }
                values
            }
        };
        let operand_links = self.link_all(zone, op, operands);
        let is_plain = state.regions.is_empty()
            && state.successors.is_empty()
            && state.attributes.is_empty()
            && later_properties.iter().all(Option::is_none);
        let extra = (!is_plain).then(|| self.make_extra(zone, op, state));
        let data = OpData {
            name: state.name,
            location: state.location,
            values,
            result_count: result_types.len() as u32,
            operand_links,
            property: *property,
            extra,
            parent,
            previous,
            next: None,
            rank,
        };
        self.storage.fill(op.0, data);
    }

    #[inline(never)]
    fn make_extra(&mut self, zone: ZoneId, op: Op, state: &OpState) -> Extra {
        for (index, &region) in state.regions.iter().enumerate() {
            let data = self.region_data_mut(region);
            assert!(
                data.parent.replace(op).is_none(),
                "a new `{}` was given a region that another op holds; move its blocks instead",
                state.name
            );
            data.index = index as u32;
            // A lent zone may read the root zone, so a body's link to its function pins nothing.
            if zone != ROOT_ZONE {
                self.storage.join(zone, region.zone(self));
            }
        }
        let extra = OpExtra {
            regions: SmallVec::from_slice(&state.regions),
            successors: SmallVec::from_slice(&state.successors),
            successor_links: self.link_all(zone, op, &state.successors),
            properties: SmallVec::from_slice(state.properties.get(1..).unwrap_or_default()),
            attributes: (!state.attributes.is_empty()).then(|| Attr::dictionary(&state.attributes)),
        };
        Extra(self.storage.push(zone, extra))
    }

    #[inline(always)]
    fn allocate_value(&mut self, zone: ZoneId, ty: Type, owner: Owner, index: usize) -> Value {
        Value(self.storage.push(zone, ValueData { ty, owner, index: index as u32, first_use: None }))
    }

    /// The zone for the regions of a `name` op that lives in `zone`.
    pub(super) fn region_zone(&mut self, zone: ZoneId, name: OpName) -> ZoneId {
        if zone != ROOT_ZONE || !name.def().is_function_like() {
            return zone;
        }
        let open = self.open_body_zone.filter(|&open| self.storage.op_pages(open) < BODY_ZONE_PAGES);
        let body = open.unwrap_or(self.storage.zones.len() as ZoneId);
        self.storage.make_zone(body);
        *self.open_body_zone.insert(body)
    }

    /// Says that what is made until [`end_op`](Self::end_op) will lie inside a new `name` op.
    #[inline]
    pub fn begin_op(&mut self, name: OpName) -> OuterZone {
        let outer = self.zone;
        self.zone = self.region_zone(outer, name);
        OuterZone(outer)
    }

    #[inline]
    /// Ends what [`begin_op`](Self::begin_op) began.
    pub fn end_op(&mut self, outer: OuterZone) {
        self.zone = outer.0;
    }

    /// Makes an empty region, to be given to a new op.
    pub fn create_region(&mut self) -> Region {
        self.region_in(self.zone)
    }

    /// Takes a region away from `op`, to be given to a new op, and leaves an empty one in its place. This takes
    /// constant time, and unlike moving its blocks, keeps a function's body fit for [a thread](Self::edit_bodies).
    pub fn take_region(&mut self, op: Op, index: usize) -> Region {
        let taken = op.region(self, index);
        let empty = self.region_in(taken.zone(self));
        self.region_data_mut(taken).parent = None;
        let data = self.region_data_mut(empty);
        data.parent = Some(op);
        data.index = index as u32;
        self.extra_mut(op).regions[index] = empty;
        taken
    }

    pub(super) fn region_in(&mut self, zone: ZoneId) -> Region {
        Region(self.storage.push(zone, RegionData::default()))
    }

    /// Makes an empty block that is in no region yet.
    pub fn create_block(&mut self) -> Block {
        Block(self.storage.push(self.zone, BlockData::default()))
    }

    /// Adds an empty block to `region`, before the block `next` or else at the end.
    pub fn insert_block(&mut self, region: Region, next: Option<Block>) -> Block {
        let block = Block(self.storage.push(region.zone(self), BlockData::default()));
        self.move_block(block, region, next);
        block
    }

    /// Adds an empty block at the end of `region`.
    pub fn append_block(&mut self, region: Region) -> Block {
        self.insert_block(region, None)
    }

    /// Adds an argument after the others.
    pub fn add_argument(&mut self, block: Block, ty: Type, location: Location) -> Value {
        self.hold(ty);
        self.hold_location(location);
        let value = self.allocate_value(block.zone(self), ty, Owner::Block(block), block.arguments(self).len());
        let data = self.block_data_mut(block);
        data.arguments.push(value);
        data.argument_locations.push(location);
        value
    }

    /// Adds a result that the state of `op` could not have, as only the text after the op tells of it. A parser
    /// cannot make the op anew, since it holds on to the handle.
    pub fn add_result(&mut self, op: Op, ty: Type) {
        let index = op.results(self).len();
        let result = self.allocate_value(op.zone(self), ty, Owner::Op(op), index);
        let data = self.op_data_mut(op);
        data.values.insert(index, result);
        data.result_count += 1;
    }

    /// A value that nothing defines, to stand in for one that is not made yet.
    pub(crate) fn create_placeholder(&mut self, ty: Type) -> Value {
        self.allocate_value(self.zone, ty, Owner::Nobody, 0)
    }
}

impl OpState {
    /// The first of `entries` whose key it already has, with another value.
    #[inline]
    pub(crate) fn contradicted_key(&self, entries: &[(Name, Attr)]) -> Option<Name> {
        if entries.is_empty() {
            return None;
        }
        let properties = self.name.def().properties();
        let attributes: FxHashMap<Name, Attr> = self.attributes.iter().copied().collect();
        let own = |name: Name| match properties.iter().position(|spec| spec.key() == name) {
            Some(index) => self.property_at(index),
            None => attributes.get(&name).copied(),
        };
        entries.iter().find(|&&(name, value)| own(name).is_some_and(|own| own != value)).map(|entry| entry.0)
    }

    /// The first key that two of its attributes have, with different values.
    #[inline]
    pub(crate) fn repeated_key(&self) -> Option<Name> {
        if self.attributes.is_sorted_by(|left, right| left.0 < right.0) {
            return None;
        }
        let mut seen = FxHashMap::default();
        self.attributes.iter().find(|&&(name, value)| *seen.entry(name).or_insert(value) != value).map(|entry| entry.0)
    }

    /// Sets default values, and the segment sizes from the groups that were added.
    #[inline]
    pub(crate) fn fill_in_properties(&mut self) {
        let def = self.name.def();
        for &(index, default) in def.defaults() {
            if self.property_at(index).is_none() {
                self.set_property_at(index, Some(default));
            }
        }
        if let Some(index) = def.operand_segments().filter(|&index| self.property_at(index).is_none()) {
            let mut sizes: SmallVec<[i64; 8]> = self.group_sizes.iter().map(|&size| size.into()).collect();
            sizes.resize(def.operands().len(), 0);
            self.set_property_at(index, Some(Attr::int_array(Type::I32, &sizes)));
        }
    }
}
