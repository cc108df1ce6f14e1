//! Ops that make vectors, take them apart and rearrange them.

use ir_core::constraints::{ANY, I64_ARRAY, I64_ATTR, I64_LIST, INDEX, VECTOR};
use ir_core::{OpDefBuilder, Traits, Types, ops};

use super::{FIXED, INDEX_ROW, LANES, ROW, SCALABLE_ROW, pure};
use crate::shared::mixed::DYNAMIC_INDEX_LIST;
use crate::vector::{fold, patterns, verify};

ops! {
    pub(in crate::vector) const ELEMENTS;

    /// The element or the smaller vector at a position.
    pub(crate) Extract = "vector.extract"
        operands(source: VECTOR, dynamic_position[*]: INDEX) results(result: ANY) properties(static_position: I64_ARRAY)
        => |op| at_position(op, "$source ``", "type($result) `from` type($source)")
            .verify(verify::extract)
            .fold(fold::extract)
            .pattern("extract-from-broadcast", patterns::extract_from_broadcast)
            .pattern("extract-from-mask", patterns::extract_from_mask)
            .pattern("extract-everything", patterns::extract_everything)
            .pattern("extract-from-elements", patterns::extract_from_elements);

    /// A vector with the element or the smaller vector at a position replaced.
    pub(crate) Insert = "vector.insert"
        operands(value: ANY, dest: VECTOR, dynamic_position[*]: INDEX)
        results(result: VECTOR)
        properties(static_position: I64_ARRAY)
        => |op| at_position(op, "$value `,` $dest", "type($value) `into` type($dest)")
            .same_type(&["dest", "result"])
            .verify(verify::insert)
            .fold(fold::insert)
            .pattern("insert-everything", patterns::insert_everything)
            .pattern("insert-into-splat", patterns::insert_into_splat)
            .pattern("inserts-that-fill", patterns::inserts_that_fill);

    /// A box cut from a vector.
    pub(crate) ExtractSlice = "vector.extract_strided_slice"
        operands(source: LANES) results(result: LANES) properties(offsets: I64_LIST, sizes: I64_LIST, strides: I64_LIST)
        => |op| conversion(op)
            .verify(verify::extract_slice)
            .fold(fold::extract_slice)
            .pattern("slice-of-mask", patterns::slice_of_mask)
            .pattern("slice-of-broadcast", patterns::slice_of_broadcast)
            .pattern("contiguous-slice", patterns::contiguous_slice);

    /// A vector with a box replaced.
    pub(crate) InsertSlice = "vector.insert_strided_slice"
        operands(value: LANES, dest: LANES) results(result: LANES) properties(offsets: I64_LIST, strides: I64_LIST)
        => |op| pure(op, "$value `,` $dest attr-dict `:` type($value) `into` type($dest)")
            .traits(Traits::SAME_ELEMENT_TYPE)
            .same_type(&["dest", "result"])
            .verify(verify::insert_slice)
            .fold(fold::insert_slice)
            .pattern("insert-what-is-there", patterns::insert_what_is_there)
            .pattern("insert-constant-slice", patterns::insert_constant_slice);

    /// A run of lanes of a scalable vector.
    pub(crate) ScalableExtract = "vector.scalable.extract"
        operands(source: SCALABLE_ROW) results(result: ROW) properties(pos: I64_ATTR)
        => |op| pure(op, "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)")
            .traits(Traits::SAME_ELEMENT_TYPE)
            .verify(|ir, op: ScalableExtract| verify::aligned_run(op.pos(ir), op.result_type(ir, 0)));

    /// A scalable vector with a run of lanes replaced.
    pub(crate) ScalableInsert = "vector.scalable.insert"
        operands(value: ROW, dest: SCALABLE_ROW) results(result: SCALABLE_ROW) properties(pos: I64_ATTR)
        => |op| pure(op, "$value `,` $dest `[` $pos `]` attr-dict `:` type($value) `into` type($dest)")
            .traits(Traits::SAME_ELEMENT_TYPE)
            .same_type(&["dest", "result"])
            .verify(|ir, op: ScalableInsert| verify::aligned_run(op.pos(ir), op.value(ir).ty(ir)));

    /// The vector of these elements, in row-major order.
    pub(crate) FromElements = "vector.from_elements" operands(elements[*]: ANY) results(dest: FIXED)
        => |op| pure(op, "$elements attr-dict `:` type($dest)")
            .derived_types("elements", "dest", verify::element_types)
            .fold(fold::from_elements)
            .pattern("equal-elements", patterns::equal_elements)
            .pattern("consecutive-elements", patterns::consecutive_elements);

    /// The elements of a vector, in row-major order.
    pub(crate) ToElements = "vector.to_elements" operands(source: VECTOR) results(elements[*]: ANY)
        => |op| pure(op, "$source attr-dict `:` type($source)")
            .derived_types("elements", "source", verify::element_types)
            .fold(fold::to_elements)
            .pattern("elements-of-broadcast", patterns::elements_of_broadcast);

    /// `0, 1, 2, ...`
    pub(crate) Step = "vector.step" results(result: INDEX_ROW)
        => |op| pure(op, "attr-dict `:` type($result)").pattern("step-below-bound", patterns::step_below_bound);

    /// The factor by which scalable dimensions are longer than they say.
    pub(crate) VScale = "vector.vscale" results(result: INDEX) => |op| pure(op, "attr-dict").result_name("vscale");
}

ops! {
    pub(in crate::vector) const SHAPES;

    /// Repeats a scalar or a vector along new and unit dimensions.
    pub(crate) Broadcast = "vector.broadcast" operands(source: ANY) results(result: VECTOR)
        => |op| conversion(op)
            .verify(verify::broadcast)
            .fold(fold::broadcast)
            .pattern("broadcast-of-broadcast", patterns::broadcast_of_broadcast);

    /// The same elements in another shape.
    pub(crate) ShapeCast = "vector.shape_cast" operands(source: VECTOR) results(result: VECTOR)
        => |op| conversion(op)
            .verify(verify::shape_cast)
            .fold(fold::shape_cast)
            .pattern("trim-mask", patterns::trim_mask)
            .pattern("shape-cast-of-broadcast", patterns::shape_cast_of_broadcast);

    /// The same bits as other elements.
    pub(crate) BitCast = "vector.bitcast" operands(source: VECTOR) results(result: VECTOR)
        => |op| conversion(op).verify(verify::bitcast).fold(fold::bitcast);

    /// Reorders the dimensions.
    pub(crate) Transpose = "vector.transpose"
        operands(source: VECTOR) results(result: VECTOR) properties(permutation: I64_ARRAY)
        => |op| pure(op, "$source `,` $permutation attr-dict `:` type($source) `to` type($result)")
            .verify(verify::transpose)
            .fold(fold::transpose)
            .pattern("transpose-of-mask", patterns::transpose_of_mask)
            .pattern("transpose-of-shape-cast", patterns::transpose_of_shape_cast)
            .pattern("transpose-of-transpose", patterns::transpose_of_transpose)
            .pattern("transpose-of-elements", patterns::transpose_of_elements)
            .pattern("transpose-of-broadcast", patterns::transpose_of_broadcast);

    /// Picks rows from two vectors.
    pub(crate) Shuffle = "vector.shuffle" operands(v1: FIXED, v2: FIXED) results(result: LANES) properties(mask: I64_ARRAY)
        => |op| pure(op, "operands $mask attr-dict `:` type(operands)")
            .traits(Traits::SAME_ELEMENT_TYPE)
            .infer_results(|ir, state| {
                let first = state.operands.first().map(|operand| operand.ty(ir));
                verify::shuffled_type(first, state.get("mask")).map(|ty| Types::from_elem(ty, 1))
            })
            .verify(verify::shuffle)
            .fold(fold::shuffle)
            .pattern("shuffle-of-splats", patterns::shuffle_of_splats)
            .pattern("shuffle-as-interleave", patterns::shuffle_as_interleave)
            .pattern("shuffle-of-one-lane", patterns::shuffle_of_one_lane);

    /// Takes lanes from two vectors in turn.
    pub(crate) Interleave = "vector.interleave" operands(lhs: VECTOR, rhs: VECTOR) results(result: LANES)
        => |op| pure(op, "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)")
            .same_type(&["lhs", "rhs"])
            .derived_type("result", "lhs", verify::interleaved_type);

    /// The even lanes, and the odd ones.
    pub(crate) Deinterleave = "vector.deinterleave" operands(source: LANES) results(res1: LANES, res2: LANES)
        => |op| pure(op, "$source attr-dict `:` type($source) `->` type($res1)")
            .name_results(crate::arith::name_after_groups)
            .same_type(&["res1", "res2"])
            .derived_type("res1", "source", verify::deinterleaved_type);
}

fn conversion(op: OpDefBuilder) -> OpDefBuilder {
    pure(op, "$source attr-dict `:` type($source) `to` type($result)")
}

fn at_position(op: OpDefBuilder, operands: &str, types: &str) -> OpDefBuilder {
    let position = "custom<DynamicIndexList>($dynamic_position, $static_position)";
    pure(op, &format!("{operands} {position} attr-dict `:` {types}")).directive(DYNAMIC_INDEX_LIST)
}
