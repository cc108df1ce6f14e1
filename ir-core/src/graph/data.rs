//! The records behind the handles.

use smallvec::SmallVec;

use super::table::Slot;
use super::{Block, Op, Region, Value};
use crate::{Attr, Location, OpName, Type};

pub(super) struct OpData {
    pub name: OpName,
    pub location: Location,
    /// The results, then the operands.
    pub values: SmallVec<[Value; 4]>,
    pub result_count: u32,
    /// The start of the run of links, one per operand.
    pub operand_links: Option<Slot>,
    /// The first property. Most ops have no other.
    pub property: Option<Attr>,
    pub extra: Option<Extra>,
    pub parent: Option<Block>,
    pub previous: Option<Op>,
    pub next: Option<Op>,
    pub rank: u64,
}
const _: () = assert!(size_of::<Option<OpData>>() <= 88);

/// The handle of an [`OpExtra`].
#[derive(Clone, Copy)]
pub(super) struct Extra(pub Slot);

/// The parts that most ops lack. They lie in the zone of their op.
#[derive(Default)]
pub(super) struct OpExtra {
    pub regions: SmallVec<[Region; 4]>,
    pub successors: SmallVec<[Block; 4]>,
    pub successor_links: Option<Slot>,
    pub properties: SmallVec<[Option<Attr>; 3]>,
    pub attributes: Option<Attr>,
}

#[derive(Clone, Copy)]
pub(super) enum Owner {
    Op(Op),
    Block(Block),
    /// A stand-in for a value that the parser has not reached yet.
    Nobody,
}

pub(super) struct ValueData {
    pub ty: Type,
    pub owner: Owner,
    pub index: u32,
    pub first_use: Option<Slot>,
}

/// One entry in a value's list of uses, or in a block's list of predecessors.
pub(super) struct LinkData {
    pub owner: Op,
    pub previous: Option<Slot>,
    pub next: Option<Slot>,
}

#[derive(Default)]
pub(super) struct BlockData {
    pub arguments: SmallVec<[Value; 4]>,
    pub argument_locations: SmallVec<[Location; 2]>,
    pub first: Option<Op>,
    pub last: Option<Op>,
    pub parent: Option<Region>,
    pub previous: Option<Block>,
    pub next: Option<Block>,
    pub first_use: Option<Slot>,
}

#[derive(Default)]
pub(super) struct RegionData {
    pub first: Option<Block>,
    pub last: Option<Block>,
    pub parent: Option<Op>,
    pub index: u32,
}
