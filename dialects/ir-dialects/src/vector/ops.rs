//! The ops of `vector`.

use ir_core::constraints::{
    AFFINE_MAP_ATTR, AFFINE_MAP_LIST, ANY, BOOL_ATTR, I64_ARRAY, I64_ATTR, I64_LIST, INDEX, RANKED_MEMREF,
    RANKED_TENSOR, STRING_ATTR, TypeConstraint, VECTOR,
};
use ir_core::interfaces::EffectKind::{Read, Write};
use ir_core::{Arity, Directive, OpDefBuilder, Traits, Type, Types, ops};

use super::attrs::{BOOL_LIST, ITERATOR_LIST, KIND_ATTR, KIND_OR_ADD, PUNCTUATION_ATTR};
use super::dims::rank;
use super::{fold, patterns, syntax, transfer, verify};
use crate::arith::attrs::FAST_MATH_ATTR;
use crate::arith::ops::FAST_MATH_CLAUSE;
use crate::memref::ops::{ALIGNMENT, FALSE_BY_DEFAULT};
use crate::shared::shapes::TENSOR_OR_MEMREF;
use crate::shared::syntax::name_after_groups;
use crate::tensor::destination::{any_shapes, writes_into};

fn has_dims(ty: Type) -> bool {
    ty.is_vector() && rank(ty) > 0
}

fn is_mask(ty: Type) -> bool {
    ty.is_vector() && ty.element() == Some(Type::I1)
}

const LANES: TypeConstraint = TypeConstraint::new("a vector of rank 1 or more", &has_dims);
const FIXED: TypeConstraint =
    TypeConstraint::new("a vector that is not scalable", &|ty| ty.is_vector() && !ty.is_scalable());
const ROW: TypeConstraint = TypeConstraint::new("a vector of rank 1", &|ty| ty.is_vector() && rank(ty) == 1);
const SCALABLE_ROW: TypeConstraint =
    TypeConstraint::new("a scalable vector of rank 1", &|ty| ty.scalable_dims() == [true]);
const INDEX_ROW: TypeConstraint =
    TypeConstraint::new("a vector of `index` of rank 1", &|ty| ROW.accepts(ty) && ty.element() == Some(Type::INDEX));
const FLOATS: TypeConstraint =
    TypeConstraint::new("a vector of floats", &|ty| ty.is_vector() && ty.element_or_self().is_float());
const OFFSETS: TypeConstraint = TypeConstraint::new("a vector of integers or `index` of rank 1 or more", &|ty| {
    has_dims(ty) && ty.element_or_self().is_integer_or_index()
});
const ANY_MASK: TypeConstraint = TypeConstraint::new("a vector of `i1`", &is_mask);
const MASK: TypeConstraint =
    TypeConstraint::new("a vector of `i1` of rank 1 or more", &|ty| is_mask(ty) && has_dims(ty));
const FIXED_MASK: TypeConstraint =
    TypeConstraint::new("a vector of `i1` of rank 1 or more that is not scalable", &|ty| {
        MASK.accepts(ty) && !ty.is_scalable()
    });

const PRINTABLE: TypeConstraint =
    TypeConstraint::new("a vector or a number", &|ty| ty.is_vector() || ty.is_integer_or_index() || ty.is_float());
const STATIC_MEMREF: TypeConstraint =
    TypeConstraint::new("a memref of static shape", &|ty| ty.is_memref() && ty.has_static_shape());

ops! {
    pub(super) const ELEMENTS;

    /// The element or the smaller vector at a position.
    pub Extract = "vector.extract"
        operands(source: VECTOR, dynamic_position[*]: INDEX) results(result: ANY) properties(static_position: I64_ARRAY)
        => |op| at_position(op, "$source ``", "type($result) `from` type($source)")
            .verify(verify::values::extract)
            .fold(fold::extract::extract)
            .pattern("extract-from-broadcast", patterns::elements::extract_from_broadcast)
            .pattern("extract-from-mask", patterns::masks::extract_from_mask)
            .pattern("extract-everything", patterns::elements::extract_everything)
            .pattern("extract-from-elements", patterns::elements::extract_from_elements);

    /// A vector with the element or the smaller vector at a position replaced.
    pub Insert = "vector.insert"
        operands(value: ANY, dest: VECTOR, dynamic_position[*]: INDEX)
        results(result: VECTOR)
        properties(static_position: I64_ARRAY)
        => |op| at_position(op, "$value `,` $dest", "type($value) `into` type($dest)")
            .same_type(&["dest", "result"])
            .verify(verify::values::insert)
            .fold(fold::slices::insert)
            .pattern("insert-everything", patterns::elements::insert_everything)
            .pattern("insert-into-splat", patterns::elements::insert_into_splat)
            .pattern("inserts-that-fill", patterns::elements::inserts_that_fill);

    /// A box cut from a vector.
    pub ExtractSlice = "vector.extract_strided_slice"
        operands(source: LANES) results(result: LANES) properties(offsets: I64_LIST, sizes: I64_LIST, strides: I64_LIST)
        => |op| conversion(op)
            .verify(verify::values::extract_slice)
            .fold(fold::slices::extract_slice)
            .pattern("slice-of-mask", patterns::masks::slice_of_mask)
            .pattern("slice-of-broadcast", patterns::elements::slice_of_broadcast)
            .pattern("contiguous-slice", patterns::elements::contiguous_slice);

    /// A vector with a box replaced.
    pub InsertSlice = "vector.insert_strided_slice"
        operands(value: LANES, dest: LANES) results(result: LANES) properties(offsets: I64_LIST, strides: I64_LIST)
        => |op| pure(op, "$value `,` $dest attr-dict `:` type($value) `into` type($dest)")
            .traits(Traits::SAME_ELEMENT_TYPE)
            .same_type(&["dest", "result"])
            .verify(verify::values::insert_slice)
            .fold(fold::slices::insert_slice)
            .pattern("insert-what-is-there", patterns::elements::insert_what_is_there)
            .pattern("insert-constant-slice", patterns::elements::insert_constant_slice);

    /// A run of lanes of a scalable vector.
    pub ScalableExtract = "vector.scalable.extract"
        operands(source: SCALABLE_ROW) results(result: ROW) properties(pos: I64_ATTR)
        => |op| pure(op, "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)")
            .traits(Traits::SAME_ELEMENT_TYPE)
            .verify(|ir, op: ScalableExtract| verify::values::aligned_run(op.pos(ir), op.result_type(ir, 0)));

    /// A scalable vector with a run of lanes replaced.
    pub ScalableInsert = "vector.scalable.insert"
        operands(value: ROW, dest: SCALABLE_ROW) results(result: SCALABLE_ROW) properties(pos: I64_ATTR)
        => |op| pure(op, "$value `,` $dest `[` $pos `]` attr-dict `:` type($value) `into` type($dest)")
            .traits(Traits::SAME_ELEMENT_TYPE)
            .same_type(&["dest", "result"])
            .verify(|ir, op: ScalableInsert| verify::values::aligned_run(op.pos(ir), op.value(ir).ty(ir)));

    /// The vector of these elements, in row-major order.
    pub FromElements = "vector.from_elements" operands(elements[*]: ANY) results(dest: FIXED)
        => |op| pure(op, "$elements attr-dict `:` type($dest)")
            .derived_types("elements", "dest", verify::values::element_types)
            .fold(fold::values::from_elements)
            .pattern("equal-elements", patterns::elements::equal_elements)
            .pattern("consecutive-elements", patterns::elements::consecutive_elements);

    /// The elements of a vector, in row-major order.
    pub ToElements = "vector.to_elements" operands(source: VECTOR) results(elements[*]: ANY)
        => |op| pure(op, "$source attr-dict `:` type($source)")
            .derived_types("elements", "source", verify::values::element_types)
            .fold(fold::values::to_elements)
            .pattern("elements-of-broadcast", patterns::elements::elements_of_broadcast);

    /// `0, 1, 2, ...`
    pub Step = "vector.step" results(result: INDEX_ROW)
        => |op| pure(op, "attr-dict `:` type($result)")
            .pattern("step-below-bound", patterns::compute::step_below_bound);

    /// The factor by which scalable dimensions are longer than they say.
    pub VScale = "vector.vscale" results(result: INDEX) => |op| pure(op, "attr-dict").result_name("vscale");
}

ops! {
    pub(super) const SHAPES;

    /// Repeats a scalar or a vector along new and unit dimensions.
    pub Broadcast = "vector.broadcast" operands(source: ANY) results(result: VECTOR)
        => |op| conversion(op)
            .verify(verify::values::broadcast)
            .fold(fold::values::broadcast)
            .pattern("broadcast-of-broadcast", patterns::shapes::broadcast_of_broadcast);

    /// The same elements in another shape.
    pub ShapeCast = "vector.shape_cast" operands(source: VECTOR) results(result: VECTOR)
        => |op| conversion(op)
            .verify(verify::values::shape_cast)
            .fold(fold::values::shape_cast)
            .pattern("trim-mask", patterns::masks::trim_mask)
            .pattern("shape-cast-of-broadcast", patterns::shapes::shape_cast_of_broadcast);

    /// The same bits as other elements.
    pub BitCast = "vector.bitcast" operands(source: VECTOR) results(result: VECTOR)
        => |op| conversion(op).verify(verify::values::bitcast).fold(fold::values::bitcast);

    /// Reorders the dimensions.
    pub Transpose = "vector.transpose"
        operands(source: VECTOR) results(result: VECTOR) properties(permutation: I64_ARRAY)
        => |op| pure(op, "$source `,` $permutation attr-dict `:` type($source) `to` type($result)")
            .verify(verify::values::transpose)
            .fold(fold::values::transpose)
            .pattern("transpose-of-mask", patterns::masks::transpose_of_mask)
            .pattern("transpose-of-shape-cast", patterns::shapes::transpose_of_shape_cast)
            .pattern("transpose-of-transpose", patterns::shapes::transpose_of_transpose)
            .pattern("transpose-of-elements", patterns::shapes::transpose_of_elements)
            .pattern("transpose-of-broadcast", patterns::shapes::transpose_of_broadcast);

    /// Picks rows from two vectors.
    pub Shuffle = "vector.shuffle"
        operands(v1: FIXED, v2: FIXED) results(result: LANES) properties(mask: I64_ARRAY)
        => |op| pure(op, "operands $mask attr-dict `:` type(operands)")
            .traits(Traits::SAME_ELEMENT_TYPE)
            .infer_results(|ir, state| {
                let first = state.operands.first().map(|operand| operand.ty(ir));
                verify::values::shuffled_type(first, state.get("mask")).map(|ty| Types::from_elem(ty, 1))
            })
            .verify(verify::values::shuffle)
            .fold(fold::values::shuffle)
            .pattern("shuffle-of-splats", patterns::shapes::shuffle_of_splats)
            .pattern("shuffle-as-interleave", patterns::shapes::shuffle_as_interleave)
            .pattern("shuffle-of-one-lane", patterns::shapes::shuffle_of_one_lane);

    /// Takes lanes from two vectors in turn.
    pub Interleave = "vector.interleave" operands(lhs: VECTOR, rhs: VECTOR) results(result: LANES)
        => |op| pure(op, "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)")
            .same_type(&["lhs", "rhs"])
            .derived_type("result", "lhs", verify::values::interleaved_type);

    /// The even lanes, and the odd ones.
    pub Deinterleave = "vector.deinterleave" operands(source: LANES) results(res1: LANES, res2: LANES)
        => |op| pure(op, "$source attr-dict `:` type($source) `->` type($res1)")
            .name_results(name_after_groups)
            .same_type(&["res1", "res2"])
            .derived_type("res1", "source", verify::values::deinterleaved_type);
}

ops! {
    pub(super) const COMPUTATIONS;

    /// Multiplies two vectors over shared dimensions, and combines the products into `acc`.
    pub Contract = "vector.contract"
        operands(lhs: LANES, rhs: LANES, acc: ANY)
        results(result: ANY)
        properties(indexing_maps: AFFINE_MAP_LIST, iterator_types: ITERATOR_LIST, kind: KIND_OR_ADD)
        => |op| op
            .traits(Traits::PURE)
            .same_type(&["acc", "result"])
            .syntax(syntax::parse_contract, syntax::print_contract)
            .verify(verify::compute::contract);

    /// Each lane of `lhs` times each lane of `rhs`, or times a scalar.
    pub OuterProduct = "vector.outerproduct"
        operands(lhs: LANES, rhs: ANY, acc[?]: LANES) results(result: LANES) properties(kind: KIND_OR_ADD)
        => |op| op
            .traits(Traits::PURE | Traits::SAME_ELEMENT_TYPE)
            .syntax(syntax::parse_outer_product, syntax::print_outer_product)
            .syntax_only_if(syntax::fits_outer_product)
            .verify(verify::compute::outer_product);

    /// `lhs * rhs + acc`, rounded once.
    pub Fma = "vector.fma" operands(lhs: FLOATS, rhs: FLOATS, acc: FLOATS) results(result: FLOATS)
        => |op| pure(op, "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)")
            .traits(Traits::ELEMENTWISE)
            .same_type(&["lhs", "rhs", "acc", "result"]);

    /// Combines all lanes into a scalar.
    pub Reduction = "vector.reduction"
        operands(source: VECTOR, acc[?]: ANY) results(dest: ANY) properties(kind: KIND_ATTR, fastmath: FAST_MATH_ATTR)
        => |op| op
            .traits(Traits::PURE)
            .format(&format!(
                "$kind `,` $source (`,` $acc^)? {FAST_MATH_CLAUSE} \
                 attr-dict `:` type($source) `into` type($dest)"
            ))
            .same_type(&["dest", "acc"])
            .verify(verify::compute::reduction)
            .pattern("reduce-one-lane", patterns::compute::reduce_one_lane);

    /// Combines the lanes along some dimensions into `acc`.
    pub MultiReduction = "vector.multi_reduction"
        operands(source: LANES, acc: ANY) results(dest: ANY) properties(kind: KIND_ATTR, reduction_dims: I64_ARRAY)
        => |op| pure(op, "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)")
            .same_type(&["dest", "acc"])
            .verify(verify::compute::multi_reduction)
            .pattern("reduce-unit-dims", patterns::compute::reduce_unit_dims);

    /// The running combination along one dimension, and its last value.
    pub Scan = "vector.scan"
        operands(source: LANES, initial_value: VECTOR)
        results(dest: LANES, accumulated_value: VECTOR)
        properties(kind: KIND_ATTR, reduction_dim: I64_ATTR, inclusive: BOOL_ATTR)
        => |op| pure(op, "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)")
            .same_type(&["source", "dest"])
            .same_type(&["initial_value", "accumulated_value"])
            .name_results(name_after_groups)
            .verify(verify::compute::scan);

    /// Writes a value, a string or a punctuation mark to the standard output.
    pub Print = "vector.print"
        operands(source[?]: PRINTABLE) properties(punctuation: PUNCTUATION_ATTR, stringLiteral[?]: STRING_ATTR)
        => |op| op
            .global_effect(Write)
            .format("($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict")
            .verify(verify::compute::print);
}

ops! {
    pub(super) const MASKS;

    /// True in a box at the origin, of known size.
    pub ConstantMask = "vector.constant_mask" results(result: ANY_MASK) properties(mask_dim_sizes: I64_ARRAY)
        => |op| pure(op, "$mask_dim_sizes attr-dict `:` type($result)")
            .verify(verify::compute::constant_mask)
            .fold(fold::values::constant_mask);

    /// True in a box at the origin.
    pub CreateMask = "vector.create_mask" operands(bounds[*]: INDEX) results(result: ANY_MASK)
        => |op| pure(op, "$bounds attr-dict `:` type($result)")
            .verify(verify::compute::create_mask)
            .pattern("known-mask-bounds", patterns::masks::known_mask_bounds);

    /// Runs one op on the lanes that a mask picks.
    pub Mask = "vector.mask" operands(mask: MASK, passthru[?]: ANY) results(outputs[*]: ANY) regions(body)
        => |op| op
            .traits(Traits::RECURSIVE_EFFECTS | Traits::NO_REGION_ARGUMENTS)
            .ties_children()
            .one_block_in(&["body"])
            .implicit_terminator(Yield::NAME)
            .syntax(syntax::parse_mask, syntax::print_mask)
            .syntax_only_if(syntax::fits_mask)
            .verify(verify::compute::mask_body)
            .verify(verify::compute::masked_op)
            .pattern("needless-mask", patterns::masks::needless_mask);

    /// Ends the region of a `vector.mask`.
    pub Yield = "vector.yield" operands(values[*]: ANY)
        => |op| pure(op, "attr-dict ($values^ `:` type($values))?").traits(Traits::RETURN_LIKE);
}

ops! {
    pub(super) const MEMORY;

    /// Reads a box, perhaps permuted or broadcast, with `padding` where it is out of bounds.
    pub TransferRead = "vector.transfer_read"
        operands(base: TENSOR_OR_MEMREF, indices[*]: INDEX, padding: ANY, mask[?]: MASK)
        results(vector: VECTOR)
        => |op| any_transfer(op)
            .syntax(syntax::parse_transfer_read, syntax::print_transfer)
            .verify(verify::memory::transfer_read)
            .fold(fold::memory::transfer_read)
            .pattern("read-what-was-written", patterns::memory::read_what_was_written);

    /// Writes a box, perhaps permuted, except where it is out of bounds.
    pub TransferWrite = "vector.transfer_write"
        operands(value: VECTOR, base: TENSOR_OR_MEMREF, indices[*]: INDEX, mask[?]: MASK)
        results(result[?]: RANKED_TENSOR)
        => |op| writes_into(any_transfer(op), any_shapes)
            .syntax(syntax::parse_transfer_write, syntax::print_transfer)
            .verify(verify::memory::transfer_write)
            .fold(fold::memory::transfer_write)
            .pattern("overwritten-write", patterns::memory::overwritten_write);

    /// Reads contiguous elements.
    pub Load = "vector.load"
        operands(base: RANKED_MEMREF, indices[*]: INDEX) results(result: VECTOR)
        properties(nontemporal[?]: FALSE_BY_DEFAULT)
        => |op| aligned(op, "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)")
            .effect(Read, "base")
            .verify(|ir, op: Load| verify::memory::contiguous(ir, op.base(ir), op.indices(ir), op.result(ir)))
            .fold(fold::memory::contiguous_access);

    /// Writes contiguous elements.
    pub Store = "vector.store"
        operands(value: VECTOR, base: RANKED_MEMREF, indices[*]: INDEX) properties(nontemporal[?]: FALSE_BY_DEFAULT)
        => |op| aligned(op, "$value `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value)")
            .effect(Write, "base")
            .verify(|ir, op: Store| verify::memory::contiguous(ir, op.base(ir), op.indices(ir), op.value(ir)))
            .fold(fold::memory::contiguous_access);

    /// Reads the lanes that a mask picks, and takes the others from `pass_thru`.
    pub MaskedLoad = "vector.maskedload"
        operands(base: RANKED_MEMREF, indices[*]: INDEX, mask: MASK, pass_thru: LANES) results(result: LANES)
        => |op| masked_load(op).verify(verify::memory::masked_access).fold(fold::memory::contiguous_access);

    /// Writes the lanes that a mask picks.
    pub MaskedStore = "vector.maskedstore"
        operands(base: RANKED_MEMREF, indices[*]: INDEX, mask: MASK, value: LANES)
        => |op| masked_store(op).verify(verify::memory::masked_access).fold(fold::memory::contiguous_access);

    /// Reads consecutive elements into the lanes that a mask picks.
    pub ExpandLoad = "vector.expandload"
        operands(base: RANKED_MEMREF, indices[*]: INDEX, mask: FIXED_MASK, pass_thru: LANES) results(result: LANES)
        => |op| masked_load(op).verify(verify::memory::packed_access);

    /// Writes the lanes that a mask picks to consecutive elements.
    pub CompressStore = "vector.compressstore"
        operands(base: RANKED_MEMREF, indices[*]: INDEX, mask: FIXED_MASK, value: LANES)
        => |op| masked_store(op).verify(verify::memory::packed_access);

    /// Reads each lane that a mask picks from an offset of its own.
    pub Gather = "vector.gather"
        operands(base: TENSOR_OR_MEMREF, indices[*]: INDEX, offsets: OFFSETS, mask: MASK, pass_thru: LANES)
        results(result: LANES)
        => |op| scattered(op, "$pass_thru", "`into` type($result)")
            .effect(Read, "base")
            .same_type(&["pass_thru", "result"]);

    /// Writes each lane that a mask picks to an offset of its own.
    pub Scatter = "vector.scatter"
        operands(base: TENSOR_OR_MEMREF, indices[*]: INDEX, offsets: OFFSETS, mask: MASK, value: LANES)
        results(result[?]: RANKED_TENSOR)
        => |op| scattered(op, "$value", "(`->` type($result)^)?").effect(Write, "base");

    /// Views a memref of scalars as one of vectors.
    pub TypeCast = "vector.type_cast" operands(source: STATIC_MEMREF) results(result: RANKED_MEMREF)
        => |op| pure(op, "$source attr-dict `:` type($source) `to` type($result)").verify(verify::memory::type_cast);
}

fn pure(op: OpDefBuilder, format: &str) -> OpDefBuilder {
    op.traits(Traits::PURE).format(format)
}

fn conversion(op: OpDefBuilder) -> OpDefBuilder {
    pure(op, "$source attr-dict `:` type($source) `to` type($result)")
}

fn at_position(op: OpDefBuilder, operands: &str, types: &str) -> OpDefBuilder {
    let position = "custom<DynamicIndexList>($dynamic_position, $static_position)";
    pure(op, &format!("{operands} {position} attr-dict `:` {types}")).directive(Directive::DYNAMIC_INDEX_LIST)
}

fn any_transfer(op: OpDefBuilder) -> OpDefBuilder {
    op.property("permutation_map", Arity::One, AFFINE_MAP_ATTR)
        .property("in_bounds", Arity::One, BOOL_LIST)
        .effects(transfer::effects)
        .speculatable_if(transfer::is_speculatable)
}

fn aligned(op: OpDefBuilder, format: &str) -> OpDefBuilder {
    op.property("alignment", Arity::Optional, ALIGNMENT).inherits().format(format)
}

fn masked(op: OpDefBuilder, lanes: &str, tail: &str) -> OpDefBuilder {
    let types = format!("type($base) `,` type($mask) `,` type({lanes}) {tail}");
    aligned(op, &format!("$base `[` $indices `]` `,` $mask `,` {lanes} attr-dict `:` {types}"))
        .pattern("no-lane-picked", patterns::memory::no_lane_picked)
        .pattern("every-lane-picked", patterns::memory::every_lane_picked)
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
        .verify(verify::memory::scattered_access)
        .pattern("no-lane-picked", patterns::memory::no_lane_picked)
        .pattern("consecutive-offsets", patterns::memory::consecutive_offsets)
}
