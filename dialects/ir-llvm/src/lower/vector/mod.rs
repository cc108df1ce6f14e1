//! The ops of `vector` that are left once vectors have been taken apart into rows.

mod lanes;
mod memory;
mod print;

use ir_dialects::vector::ops;

use super::{Rules, rules};

pub(super) const RULES: Rules = rules! {
    ops::Extract => lanes::extract,
    ops::Insert => lanes::insert,
    ops::FromElements => lanes::from_elements,
    ops::Broadcast => lanes::broadcast,
    ops::ShapeCast => lanes::shape_cast,
    ops::Shuffle => lanes::shuffle,
    ops::Interleave => lanes::interleave,
    ops::Deinterleave => lanes::deinterleave,
    ops::ScalableExtract => lanes::scalable_extract,
    ops::ScalableInsert => lanes::scalable_insert,
    ops::Step => lanes::step,
    ops::VScale => lanes::vscale,
    ops::Reduction => lanes::reduce,
    ops::Load | ops::MaskedLoad | ops::Gather | ops::ExpandLoad | ops::TransferRead => memory::read,
    ops::Store | ops::MaskedStore | ops::Scatter | ops::CompressStore | ops::TransferWrite => memory::write,
    ops::Print => print::print,
};
