//! Ops that move vectors to and from memrefs and tensors.

use ir_core::constraints::{AFFINE_MAP_ATTR, ANY, INDEX, RANKED_MEMREF, RANKED_TENSOR, TypeConstraint, VECTOR};
use ir_core::interfaces::EffectKind::{Read, Write};
use ir_core::{Arity, OpDefBuilder, ops};

use super::{FIXED_MASK, LANES, MASK, OFFSETS, pure};
use crate::shared::shapes::TENSOR_OR_MEMREF;
use crate::tensor::destination::{any_shapes, writes_into};
use crate::vector::attrs::{ALIGNMENT, BOOL_LIST, FALSE_BY_DEFAULT};
use crate::vector::{fold, patterns, syntax, transfer, verify};

const STATIC_MEMREF: TypeConstraint =
    TypeConstraint::new("a memref of static shape", &|ty| ty.is_memref() && ty.has_static_shape());

ops! {
    pub(in crate::vector) const MEMORY;

    /// Reads a box, perhaps permuted or broadcast, with `padding` where it is out of bounds.
    pub(crate) TransferRead = "vector.transfer_read"
        operands(base: TENSOR_OR_MEMREF, indices[*]: INDEX, padding: ANY, mask[?]: MASK)
        results(vector: VECTOR)
        => |op| any_transfer(op)
            .syntax(syntax::parse_transfer_read, syntax::print_transfer)
            .verify(verify::transfer_read)
            .fold(fold::transfer_read)
            .pattern("read-what-was-written", patterns::read_what_was_written);

    /// Writes a box, perhaps permuted, except where it is out of bounds.
    pub(crate) TransferWrite = "vector.transfer_write"
        operands(value: VECTOR, base: TENSOR_OR_MEMREF, indices[*]: INDEX, mask[?]: MASK)
        results(result[?]: RANKED_TENSOR)
        => |op| writes_into(any_transfer(op), any_shapes)
            .syntax(syntax::parse_transfer_write, syntax::print_transfer)
            .verify(verify::transfer_write)
            .fold(fold::transfer_write)
            .pattern("overwritten-write", patterns::overwritten_write);

    /// Reads contiguous elements.
    pub(crate) Load = "vector.load"
        operands(base: RANKED_MEMREF, indices[*]: INDEX) results(result: VECTOR) properties(nontemporal[?]: FALSE_BY_DEFAULT)
        => |op| aligned(op, "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)")
            .effect(Read, "base")
            .verify(|ir, op: Load| verify::contiguous(ir, op.base(ir), op.indices(ir), op.result(ir)))
            .fold(fold::contiguous_access);

    /// Writes contiguous elements.
    pub(crate) Store = "vector.store"
        operands(value: VECTOR, base: RANKED_MEMREF, indices[*]: INDEX) properties(nontemporal[?]: FALSE_BY_DEFAULT)
        => |op| aligned(op, "$value `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value)")
            .effect(Write, "base")
            .verify(|ir, op: Store| verify::contiguous(ir, op.base(ir), op.indices(ir), op.value(ir)))
            .fold(fold::contiguous_access);

    /// Reads the lanes that a mask picks, and takes the others from `pass_thru`.
    pub(crate) MaskedLoad = "vector.maskedload"
        operands(base: RANKED_MEMREF, indices[*]: INDEX, mask: MASK, pass_thru: LANES) results(result: LANES)
        => |op| masked_load(op).verify(verify::masked_access).fold(fold::contiguous_access);

    /// Writes the lanes that a mask picks.
    pub(crate) MaskedStore = "vector.maskedstore"
        operands(base: RANKED_MEMREF, indices[*]: INDEX, mask: MASK, value: LANES)
        => |op| masked_store(op).verify(verify::masked_access).fold(fold::contiguous_access);

    /// Reads consecutive elements into the lanes that a mask picks.
    pub(crate) ExpandLoad = "vector.expandload"
        operands(base: RANKED_MEMREF, indices[*]: INDEX, mask: FIXED_MASK, pass_thru: LANES) results(result: LANES)
        => |op| masked_load(op).verify(verify::packed_access);

    /// Writes the lanes that a mask picks to consecutive elements.
    pub(crate) CompressStore = "vector.compressstore"
        operands(base: RANKED_MEMREF, indices[*]: INDEX, mask: FIXED_MASK, value: LANES)
        => |op| masked_store(op).verify(verify::packed_access);

    /// Reads each lane that a mask picks from an offset of its own.
    pub(crate) Gather = "vector.gather"
        operands(base: TENSOR_OR_MEMREF, indices[*]: INDEX, offsets: OFFSETS, mask: MASK, pass_thru: LANES)
        results(result: LANES)
        => |op| scattered(op, "$pass_thru", "`into` type($result)").effect(Read, "base").same_type(&["pass_thru", "result"]);

    /// Writes each lane that a mask picks to an offset of its own.
    pub(crate) Scatter = "vector.scatter"
        operands(base: TENSOR_OR_MEMREF, indices[*]: INDEX, offsets: OFFSETS, mask: MASK, value: LANES)
        results(result[?]: RANKED_TENSOR)
        => |op| scattered(op, "$value", "(`->` type($result)^)?").effect(Write, "base");

    /// Views a memref of scalars as one of vectors.
    pub(crate) TypeCast = "vector.type_cast" operands(source: STATIC_MEMREF) results(result: RANKED_MEMREF)
        => |op| pure(op, "$source attr-dict `:` type($source) `to` type($result)").verify(verify::type_cast);
}

fn any_transfer(op: OpDefBuilder) -> OpDefBuilder {
    op.property("permutation_map", Arity::One, AFFINE_MAP_ATTR)
        .property("in_bounds", Arity::One, BOOL_LIST)
        .effects(transfer::effects)
        .speculatable_if(transfer::is_on_tensor)
}

fn aligned(op: OpDefBuilder, format: &str) -> OpDefBuilder {
    op.property("alignment", Arity::Optional, ALIGNMENT).format(format)
}

fn masked(op: OpDefBuilder, lanes: &str, tail: &str) -> OpDefBuilder {
    let types = format!("type($base) `,` type($mask) `,` type({lanes}) {tail}");
    aligned(op, &format!("$base `[` $indices `]` `,` $mask `,` {lanes} attr-dict `:` {types}"))
        .pattern("no-lane-picked", patterns::no_lane_picked)
        .pattern("every-lane-picked", patterns::every_lane_picked)
}

fn masked_load(op: OpDefBuilder) -> OpDefBuilder {
    masked(op, "$pass_thru", "`into` type($result)").effect(Read, "base").same_type(&["pass_thru", "result"])
}

fn masked_store(op: OpDefBuilder) -> OpDefBuilder {
    masked(op, "$value", "").effect(Write, "base")
}

fn scattered(op: OpDefBuilder, lanes: &str, tail: &str) -> OpDefBuilder {
    let types = format!("type($base) `,` type($offsets) `,` type($mask) `,` type({lanes}) {tail}");
    aligned(op, &format!("$base `[` $indices `]` `[` $offsets `]` `,` $mask `,` {lanes} attr-dict `:` {types}"))
        .verify(verify::scattered_access)
        .pattern("no-lane-picked", patterns::no_lane_picked)
        .pattern("consecutive-offsets", patterns::consecutive_offsets)
}
