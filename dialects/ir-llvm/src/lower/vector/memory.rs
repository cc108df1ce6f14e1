//! Reading and writing one row.
//!
//! LLVM packs the lanes of a vector bit by bit, while each element of a memref takes whole bytes, padded to a power of
//! two. So lanes of less than a byte are widened, and those of other odd widths are accessed one by one.

use ir_core::{Attr, Name, Op, Type, Value};
use ir_dialects::vector::ops;

use super::lanes::expect_rows;
use crate::lower::body::Lowerer;
use crate::lower::values::has_rows;
use crate::lower::{Outcome, Refusal};
use crate::ops::intrinsics::{
    MaskedCompressStore, MaskedExpandLoad, MaskedGather, MaskedLoad, MaskedScatter, MaskedStore,
};
use crate::ops::{Load, Mul, Store};

/// Where the lanes are.
#[derive(Clone, Copy)]
enum Lanes {
    /// One after the other, from this address on.
    Consecutive(Value),
    /// The same, but only those that the mask picks.
    Compressed(Value),
    /// At a vector of addresses.
    Scattered(Value),
}

struct Access {
    lanes: Lanes,
    /// The row as it is in memory.
    ty: Type,
    mask: Option<Value>,
    alignment: i64,
    is_nontemporal: bool,
}

fn operand(l: &Lowerer<'_>, op: Op, name: &str) -> Option<Value> {
    let group = op.def(l).operands().iter().position(|spec| spec.name() == name)?;
    op.operand_group(l, group).first().copied()
}

/// The dimension of the memref that the lanes run along, if any.
fn lane_dim(l: &Lowerer<'_>, op: Op, base: Type) -> Result<Option<usize>, Refusal> {
    let Some(map) = op.property(l, "permutation_map").and_then(Attr::as_affine_map) else {
        return Ok(base.rank().and_then(|rank| rank.checked_sub(1)));
    };
    let dim = map.results().first().and_then(|result| result.as_dim());
    let is_in_bounds = |flags: &[Attr]| flags.iter().all(|flag| flag.as_bool() == Some(true));
    if base.element_or_self().is_vector()
        || dim.is_some() && !op.property(l, "in_bounds").and_then(Attr::as_array).is_some_and(is_in_bounds)
    {
        return Err(l.why_unexpanded(op));
    }
    Ok(dim.map(|dim| dim as usize))
}

impl Access {
    /// `vector` is the old value that is read or written.
    fn of(l: &mut Lowerer<'_>, op: Op, vector: Value) -> Result<Self, Refusal> {
        let base = op.operands_named(l, "base")[0];
        let old = vector.ty(l);
        let dim = lane_dim(l, op, base.ty(l))?;
        let is_one_element = base.ty(l).element() == Some(old);
        if !is_one_element {
            expect_rows(l, op)?;
        }
        let mut ty = l.ty(old);
        let element = l.element_type(base);
        let width = element.width().filter(|_| element == ty.element_or_self());
        if width.is_some_and(|width| width < 8) {
            ty = ty.with_element(Type::I8);
        }
        let is_one_lane = is_one_element || old.element_count() == Some(1) && !old.is_scalable();
        let stride = dim.filter(|_| !is_one_lane).map(|dim| l.descriptor(base).strides()[dim]);
        let stride = stride.filter(|stride| stride.constant_int(l) != Some(1));
        let has_gaps =
            stride.is_some() || !is_one_lane && width.is_some_and(|width| width > 8 && !width.is_power_of_two());
        let repeats = dim.is_none() && op.is::<ops::TransferRead>(l);
        let is_compressed = op.is::<ops::ExpandLoad>(l) || op.is::<ops::CompressStore>(l);
        if has_gaps && (is_compressed || element != l.ty(old.element_or_self())) || repeats && !is_one_lane {
            return Err("its lanes do not follow each other in memory".into());
        }

        let indices = l.operand_values(op, "indices");
        let address = l.address(base, &indices, false);
        let stated = op.property(l, "alignment").and_then(Attr::as_i64);
        let natural = l.scalar_alignment(base.ty(l).element_or_self());
        let mut alignment = stated.unwrap_or(natural);
        let lanes = if let Some(offsets) = operand(l, op, "offsets") {
            let is_unsigned = offsets.ty(l).element_or_self().signedness() == Some(ir_core::Signedness::Unsigned);
            let mut offsets = l.value(offsets);
            let stride =
                dim.map(|dim| l.descriptor(base).strides()[dim]).filter(|stride| stride.constant_int(l) != Some(1));
            if is_unsigned || stride.is_some() {
                offsets = l.resize(offsets, ty.with_element(l.types.index), !is_unsigned);
            }
            scattered(l, address, element, offsets, stride)
        } else if has_gaps {
            alignment = alignment.min(natural);
            let numbers = l.lane_numbers(ty);
            scattered(l, address, element, numbers, stride)
        } else if is_compressed {
            Lanes::Compressed(address)
        } else {
            if stated.is_none() && l.options.aligns_whole_vectors && !has_rows(old) {
                let bytes = ty.element_count().unwrap_or(1) * natural;
                alignment = (bytes as u64).next_power_of_two() as i64;
            }
            Lanes::Consecutive(address)
        };
        let mut mask = operand(l, op, "mask").map(|mask| l.value(mask));
        if mask.is_none() && has_gaps {
            let all = l.constant(Attr::bool(true));
            mask = Some(l.splat(all, ty.with_element(Type::I1)));
        }
        let is_nontemporal = op.property(l, "nontemporal").and_then(Attr::as_bool) == Some(true);
        // The masked intrinsics hold their alignment in 32 bits.
        Ok(Self { lanes, ty, mask, alignment: alignment.min(1 << 30), is_nontemporal })
    }

    fn alignment(&self, ty: Type) -> Attr {
        Attr::int(ty, self.alignment)
    }

    /// The `arg_attrs` of an intrinsic with three operands, of which number `pointer` is the address.
    fn aligned_argument(&self, pointer: usize) -> Attr {
        let mut lists = [Attr::dictionary(&[]); 3];
        lists[pointer] = Attr::dictionary(&[(Name::new("llvm.align"), self.alignment(Type::I64))]);
        Attr::array(&lists)
    }
}

fn scattered(l: &mut Lowerer<'_>, address: Value, element: Type, mut offsets: Value, stride: Option<Value>) -> Lanes {
    if let Some(stride) = stride {
        let strides = l.splat(stride, offsets.ty(l));
        offsets = l.compute(Mul::NAME, &[offsets, strides]);
    }
    Lanes::Scattered(l.step(address, element, offsets))
}

pub(super) fn read(l: &mut Lowerer<'_>, op: Op) -> Outcome {
    let result = op.result(l, 0);
    let ty = l.type_of(result);
    let padding = operand(l, op, "padding");
    if operand(l, op, "mask").is_some() && padding.is_some_and(|padding| Some(padding.ty(l)) != result.ty(l).element())
    {
        return Err("its padding does not have the type of its lanes".into());
    }
    let access = Access::of(l, op, result)?;
    let nontemporal = access.is_nontemporal.then_some(Attr::UNIT);
    let others = access.mask.map(|mask| {
        let others = match (operand(l, op, "pass_thru"), padding) {
            (Some(pass_thru), _) => l.value(pass_thru),
            (_, Some(padding)) => {
                let padding = l.value(padding);
                l.splat(padding, ty)
            }
            _ => l.poison(ty),
        };
        (mask, l.resize(others, access.ty, false))
    });
    let state = match (access.lanes, others) {
        (Lanes::Consecutive(address), Some((mask, others))) => {
            MaskedLoad::build(address, mask, Some(others)).alignment(access.alignment(Type::I32)).at(l.location)
        }
        (Lanes::Compressed(address), Some((mask, others))) => {
            MaskedExpandLoad::build(address, mask, others).at(l.location).with("arg_attrs", access.aligned_argument(0))
        }
        (Lanes::Scattered(addresses), Some((mask, others))) => {
            MaskedGather::build(addresses, mask, &[others]).alignment(access.alignment(Type::I32)).at(l.location)
        }
        (Lanes::Consecutive(address) | Lanes::Compressed(address) | Lanes::Scattered(address), None) => {
            Load::build(address).alignment(access.alignment(Type::I64)).nontemporal(nontemporal).at(l.location)
        }
    };
    let loaded = l.emit(state.result(access.ty));
    let row = l.resize(loaded, ty, false);
    l.give(op, row)
}

pub(super) fn write(l: &mut Lowerer<'_>, op: Op) -> Outcome {
    let value = op.operands_named(l, "value")[0];
    let access = Access::of(l, op, value)?;
    let nontemporal = access.is_nontemporal.then_some(Attr::UNIT);
    let row = l.value(value);
    let row = l.resize(row, access.ty, false);
    let state = match (access.lanes, access.mask) {
        (Lanes::Consecutive(address), Some(mask)) => {
            MaskedStore::build(row, address, mask).alignment(access.alignment(Type::I32)).at(l.location)
        }
        (Lanes::Compressed(address), Some(mask)) => {
            MaskedCompressStore::build(row, address, mask).at(l.location).with("arg_attrs", access.aligned_argument(1))
        }
        (Lanes::Scattered(addresses), Some(mask)) => {
            MaskedScatter::build(row, addresses, mask).alignment(access.alignment(Type::I32)).at(l.location)
        }
        (Lanes::Consecutive(address) | Lanes::Compressed(address) | Lanes::Scattered(address), None) => {
            Store::build(row, address).alignment(access.alignment(Type::I64)).nontemporal(nontemporal).at(l.location)
        }
    };
    l.insert(state);
    Ok(())
}
