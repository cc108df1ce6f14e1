//! The ops of `vector`, row by row. What is left works on one dimension, apart from `extract` and `insert` at a known
//! row, and the ops that go element by element.

mod contract;
mod elements;
mod masks;
mod memory;
mod print;
mod rearrange;
mod reduce;
mod rows;
mod transfer;

use ir_dialects::vector::ops;
pub use memory::moves_lanes_apart;

use crate::expansion::{Rules, rules};

/// The most lanes that a vector may have to be taken apart, and the most rows that one op may come to.
pub const MOST_LANES: i64 = 1 << 20;

pub(crate) const MASKS: Rules = rules! {
    ops::Mask => masks::masked,
};

pub(crate) const MASKED_TRANSFERS: Rules = rules! {
    ops::Mask => masks::masked_transfer,
};

pub(crate) const TRANSFERS: Rules = rules! {
    ops::TransferRead | ops::TransferWrite => transfer::simplify,
    ops::Print => print::print,
};

pub(crate) const MULTI_REDUCTION: Rules = rules! {
    ops::MultiReduction => |e, op| reduce::multi_reduction(e, op, None),
    ops::Mask => masks::masked_multi_reduction,
};

pub(crate) const UNROLLING: Rules = rules! {
    ops::Extract => elements::extract,
    ops::Insert => elements::insert,
    ops::FromElements => elements::from_elements,
    ops::ToElements => elements::to_elements,
    ops::Broadcast => elements::broadcast,
    ops::BitCast => rows::row_by_row,
    ops::ExtractSlice => rearrange::extract_slice,
    ops::InsertSlice => rearrange::insert_slice,
    ops::ShapeCast => rearrange::shape_cast,
    ops::Transpose => rearrange::transpose,
    ops::Shuffle => rearrange::shuffle,
    ops::Interleave => rearrange::interleave,
    ops::Deinterleave => rearrange::deinterleave,
    ops::Contract => |e, op| contract::contract(e, op, None),
    ops::OuterProduct => |e, op| contract::outer_product(e, op, None),
    ops::MultiReduction => |e, op| reduce::multi_reduction(e, op, None),
    ops::Reduction => reduce::small_floats,
    ops::Scan => reduce::scan,
    ops::ConstantMask => masks::constant_mask,
    ops::CreateMask => masks::create_mask,
    ops::Load | ops::Store | ops::MaskedLoad | ops::MaskedStore => memory::contiguous,
    ops::Gather | ops::Scatter => rows::row_by_row,
    ops::ExpandLoad | ops::CompressStore => memory::packed,
    ops::TypeCast => memory::type_cast,
};
