//! The ops that make a descriptor from another, or read one. Most of them come to no instruction at all.

use ir_core::{Attr, Type, Value};
use ir_dialects::memref::ops;
use ir_dialects::shapes::{Mixed, Slice};
use ir_dialects::vector::ops::TypeCast;
use ir_lower::for_llvm::moves_lanes_apart;

use super::descriptor::Descriptor;
use super::unranked::Unranked;
use crate::attrs::IntPredicate;
use crate::lower::Outcome;
use crate::lower::body::Lowerer;
use crate::lower::types::{address_space, is_unranked};
use crate::ops::intrinsics::Assume;

fn give_parts(l: &mut Lowerer<'_>, memref: Value, parts: Vec<Value>) -> Outcome {
    l.define_parts(memref, parts);
    Ok(())
}

pub(super) fn cast(l: &mut Lowerer<'_>, op: ops::Cast) -> Outcome {
    let source = op.source(l);
    let dest = op.dest(l);
    let parts = match (is_unranked(source.ty(l)), is_unranked(dest.ty(l))) {
        (true, false) => {
            let address = Unranked::of(l, source).address;
            let ty = l.type_of(dest);
            let descriptor = l.load(address, ty);
            return l.give(*op, descriptor);
        }
        (false, true) => {
            let users: Vec<_> = dest.users(l).collect();
            l.without_rank(source, &users)
        }
        _ => l.parts(source).to_vec(),
    };
    give_parts(l, dest, parts)
}

pub(super) fn change_space(l: &mut Lowerer<'_>, op: ops::MemorySpaceCast) -> Outcome {
    let source = op.source(l);
    let ty = op.dest(l).ty(l);
    let space = address_space(ty)?;
    let pointers = l.pointers(source).map(|address| l.in_space(address, space));
    let parts = match is_unranked(ty) {
        true => Unranked::of(l, source).with_pointers(l, ty, pointers).parts(),
        false => [&pointers[..], &l.parts(source)[pointers.len()..]].concat(),
    };
    give_parts(l, op.dest(l), parts)
}

pub(super) fn reinterpret(l: &mut Lowerer<'_>, op: ops::ReinterpretCast) -> Outcome {
    let slice = Slice::of(l, *op);
    let mut parts = l.pointers(op.source(l)).to_vec();
    for entry in slice.offsets.into_iter().chain(slice.sizes).chain(slice.strides) {
        parts.push(match entry {
            Mixed::Static(number) => l.index(number),
            Mixed::Dynamic(value) => l.value(value),
        });
    }
    give_parts(l, op.result(l), parts)
}

/// The shift may be no whole number of elements, so it moves the pointer and not the offset.
pub(super) fn view(l: &mut Lowerer<'_>, op: ops::View) -> Outcome {
    let source = op.source(l);
    let [allocated, _] = l.pointers(source);
    let start = l.start(source);
    let shift = l.value(op.byte_shift(l));
    let aligned = l.step(start, Type::I8, shift);
    let dynamic = l.operand_values(*op, "sizes");
    let sizes = l.sizes(op.result(l).ty(l), &dynamic);
    let strides = l.dense_strides(&sizes);
    let offset = l.index(0);
    give_parts(l, op.result(l), Descriptor::parts([allocated, aligned], offset, &sizes, &strides))
}

pub(super) fn type_cast(l: &mut Lowerer<'_>, op: TypeCast) -> Outcome {
    let source = op.source(l);
    let ty = op.result(l).ty(l);
    if moves_lanes_apart(source.ty(l), ty) {
        return Err(format!("LLVM lays out the vectors of `{ty}` in another way than their scalars").into());
    }
    let [allocated, aligned] = l.pointers(source);
    let parts = l.static_descriptor(ty, allocated, aligned);
    give_parts(l, op.result(l), parts)
}

fn assume(l: &mut Lowerer<'_>, fact: &str, about: [Value; 2]) {
    let always = l.constant(Attr::bool(true));
    let state = Assume::build(always, &about).op_bundle_sizes(Attr::int_array(Type::I32, &[2]));
    l.insert(state.op_bundle_tags(Attr::array(&[Attr::string(fact)])).at(l.location));
}

pub(super) fn assume_alignment(l: &mut Lowerer<'_>, op: ops::AssumeAlignment) -> Outcome {
    let memref = op.memref(l);
    let about = [l.start(memref), l.index(op.alignment(l).as_i64().unwrap_or(1))];
    assume(l, "align", about);
    let parts = l.parts(memref).to_vec();
    give_parts(l, op.aligned(l), parts)
}

/// LLVM is told of each pair, among the first few.
pub(super) fn distinct_objects(l: &mut Lowerer<'_>, op: ops::DistinctObjects) -> Outcome {
    const MOST_TOLD: usize = 32;
    let mut earlier = Vec::new();
    for (input, output) in op.inputs(l).to_vec().into_iter().zip(op.outputs(l).to_vec()) {
        if earlier.len() < MOST_TOLD {
            let [_, data] = l.pointers(input);
            for &other in &earlier {
                assume(l, "separate_storage", [other, data]);
            }
            earlier.push(data);
        }
        let parts = l.parts(input).to_vec();
        l.define_parts(output, parts);
    }
    Ok(())
}

/// A dimension that the memref lacks has no defined extent.
pub(super) fn extent(l: &mut Lowerer<'_>, op: ops::Dim) -> Outcome {
    let source = op.source(l);
    let known = op.index(l).constant_int(l);
    let dim = l.value(op.index(l));
    if is_unranked(source.ty(l)) {
        let field = Unranked::of(l, source).size_field(l, dim);
        let extent = l.load(field, l.types.index);
        return l.give(*op, extent);
    }
    let descriptor = l.descriptor(source);
    let mut extent = None;
    for (number, &size) in (0..).zip(descriptor.sizes()) {
        if known.is_none_or(|known| known == number) {
            extent = Some(extent.map_or(size, |other| {
                let number = l.index(number);
                let is_meant = l.compare(IntPredicate::Eq, dim, number);
                l.select(is_meant, size, other)
            }));
        }
    }
    let extent = extent.unwrap_or_else(|| l.poison(l.types.index));
    l.give(*op, extent)
}

pub(super) fn rank(l: &mut Lowerer<'_>, op: ops::Rank) -> Outcome {
    let memref = op.memref(l);
    let rank = match memref.ty(l).rank() {
        Some(rank) => l.index(rank as i64),
        None => Unranked::of(l, memref).rank,
    };
    l.give(*op, rank)
}

pub(super) fn aligned_pointer(l: &mut Lowerer<'_>, op: ops::ExtractPointer) -> Outcome {
    let [_, aligned] = l.pointers(op.source(l));
    let address = l.address_as_index(aligned);
    l.give(*op, address)
}

pub(super) fn metadata(l: &mut Lowerer<'_>, op: ops::ExtractMetadata) -> Outcome {
    let parts = l.parts(op.source(l)).to_vec();
    let (pointers, numbers) = parts.split_at(2);
    let results = op.results(l).to_vec();
    for (&result, &number) in results[1..].iter().zip(numbers) {
        l.define(result, number);
    }
    let offset = l.index(0);
    give_parts(l, op.base_buffer(l), [pointers, &[offset]].concat())
}
