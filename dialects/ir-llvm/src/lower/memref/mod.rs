//! The ops of `memref`. Views other than `reinterpret_cast` and `view` have become that before.

mod access;
mod allocation;
mod descriptor;
mod unranked;
mod views;

pub(super) use access::Exchange;
pub(super) use allocation::lower_global;
use ir_dialects::memref::ops;
use ir_dialects::vector::ops::TypeCast;

use super::{Rules, rules};

pub(super) const RULES: Rules = rules! {
    ops::Alloc => allocation::on_heap,
    ops::Alloca => allocation::on_stack,
    ops::Dealloc => allocation::free,
    ops::GetGlobal => allocation::get_global,

    ops::Load => access::load,
    ops::Store => access::store,
    ops::Prefetch => access::prefetch,
    ops::AtomicRmw => access::atomic_update,
    ops::GenericAtomicRmw => access::start_exchange,
    ops::AtomicYield => access::end_exchange,
    ops::CopyAll => access::copy,
    ops::DmaStart => access::start_transfer,
    ops::DmaWait => access::wait_for_transfer,

    ops::Cast => views::cast,
    ops::MemorySpaceCast => views::change_space,
    ops::ReinterpretCast => views::reinterpret,
    ops::View => views::view,
    ops::Reshape => unranked::reshape,
    ops::AssumeAlignment => views::assume_alignment,
    ops::DistinctObjects => views::distinct_objects,
    ops::Dim => views::extent,
    ops::Rank => views::rank,
    ops::ExtractPointer => views::aligned_pointer,
    ops::ExtractMetadata => views::metadata,
    TypeCast => views::type_cast,
};
