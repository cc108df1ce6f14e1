//! The ops that make tensors and tuples, or move their elements.

use ir_core::constraints::{I64_ARRAY, I64_ATTR};
use ir_core::{Traits, ops};

use super::functional;
use crate::shared::constraints::*;
use crate::shared::effects::{as_pure_as_its_regions, has_static_shapes, partial, pure};
use crate::shared::inference::Infer;
use crate::shared::tensor::tuple_members;
use crate::stablehlo::attrs::{GATHER_DIMS, SCATTER_DIMS};
use crate::stablehlo::syntax::constant;
use crate::stablehlo::syntax::types::{SAME_TYPE, TUPLE_TYPE};
use crate::stablehlo::syntax::words::{OPERANDS_AND_COMMA, SLICE_RANGES};
use crate::stablehlo::verify::{indexing, shapes, slices};

ops! {
    pub(super) const OPS;

    /// A tensor of given elements.
    pub Constant = "stablehlo.constant" results(output: STATIC) properties(value: ELEMENTS)
        => |op| op
            .traits(Traits::PURE | Traits::CONSTANT)
            .inferred(shapes::constant)
            .syntax(constant::parse, constant::print)
            .name_results(|ir, op: Constant, set| {
                let output = op.output(ir);
                set(output, if output.ty(ir).element_or_self().is_integer() { "c" } else { "cst" });
            });

    /// Counts along one dimension.
    pub Iota = "stablehlo.iota" results(output: STATIC_NUMBERS) properties(iota_dimension: DIM)
        => |op| pure(op).verify(shapes::iota).format("`dim` `=` $iota_dimension attr-dict `:` type($output)");

    /// An iota whose shape is an operand.
    pub DynamicIota = "stablehlo.dynamic_iota"
        operands(output_shape: SHAPE) results(result: TENSOR) properties(iota_dimension: DIM)
        => |op| functional(partial(op), "$output_shape `,` `dim` `=` $iota_dimension").verify(shapes::dynamic_iota);

    /// Repeats a tensor along new leading dimensions.
    pub Broadcast = "stablehlo.broadcast"
        operands(operand: TENSOR) results(result: TENSOR) properties(broadcast_sizes: I64_ARRAY)
        => |op| functional(pure(op), "$operand `,` `sizes` `=` $broadcast_sizes").inferred(shapes::broadcast);

    /// Puts each dimension somewhere in the result, and repeats along the others and those of size 1.
    pub BroadcastInDim = "stablehlo.broadcast_in_dim"
        operands(operand: TENSOR) results(result: STATIC_OR_BOUNDED) properties(broadcast_dimensions: I64_ARRAY)
        => |op| functional(pure(op), "$operand `,` `dims` `=` $broadcast_dimensions").verify(shapes::broadcast_in_dim);

    /// A broadcast whose shape is an operand.
    pub DynamicBroadcastInDim = "stablehlo.dynamic_broadcast_in_dim"
        operands(operand: TENSOR, output_dimensions: SHAPE)
        results(result: TENSOR)
        properties(
            broadcast_dimensions: I64_ARRAY,
            known_expanding_dimensions[?]: I64_ARRAY,
            known_nonexpanding_dimensions[?]: I64_ARRAY,
        )
        => |op| functional(partial(op), "$operand `,` $output_dimensions `,` `dims` `=` $broadcast_dimensions")
            .verify(shapes::dynamic_broadcast_in_dim);

    /// The same elements in another shape.
    pub Reshape = "stablehlo.reshape" operands(operand: TENSOR) results(result: STATIC_OR_BOUNDED)
        => |op| functional(pure(op), "$operand").verify(shapes::reshape);

    /// A reshape whose shape is an operand.
    pub DynamicReshape = "stablehlo.dynamic_reshape" operands(operand: TENSOR, output_shape: SHAPE) results(result: TENSOR)
        => |op| functional(partial(op), "$operand `,` $output_shape").verify(shapes::dynamic_reshape);

    /// The same bits as another element type.
    pub BitcastConvert = "stablehlo.bitcast_convert" operands(operand: TENSOR) results(result: TENSOR)
        => |op| functional(pure(op), "$operand").verify(shapes::bitcast_convert);

    /// Dimension `i` of the result is dimension `permutation[i]` of the operand.
    pub Transpose = "stablehlo.transpose"
        operands(operand: TENSOR) results(result: TENSOR) properties(permutation: I64_ARRAY)
        => |op| functional(pure(op), "$operand `,` `dims` `=` $permutation").inferred(shapes::transpose);

    /// Turns dimensions around.
    pub Reverse = "stablehlo.reverse" operands(operand: TENSOR) results(result: TENSOR) properties(dimensions: I64_ARRAY)
        => |op| pure(op).inferred(shapes::reverse).directive(SAME_TYPE).format(
            "$operand `,` `dims` `=` $dimensions attr-dict `:` custom<SameType>(type($operand), type($result))",
        );

    /// Joins tensors along one dimension.
    pub Concatenate = "stablehlo.concatenate" operands(inputs[*]: TENSOR) results(result: TENSOR) properties(dimension: DIM)
        => |op| functional(pure(op), "custom<OperandsAndComma>($inputs) `dim` `=` $dimension")
            .directive(OPERANDS_AND_COMMA)
            .inferred(slices::concatenate);

    /// Cuts a strided box out.
    pub Slice = "stablehlo.slice"
        operands(operand: TENSOR)
        results(result: TENSOR)
        properties(start_indices: I64_ARRAY, limit_indices: I64_ARRAY, strides: I64_ARRAY)
        => |op| functional(pure(op), "$operand custom<SliceRanges>($start_indices, $limit_indices, $strides)")
            .directive(SLICE_RANGES)
            .inferred(slices::slice);

    /// A slice whose bounds and strides are operands.
    pub RealDynamicSlice = "stablehlo.real_dynamic_slice"
        operands(operand: TENSOR, start_indices: POSITION_VECTOR, limit_indices: POSITION_VECTOR, strides: POSITION_VECTOR)
        results(result: TENSOR)
        => |op| functional(partial(op), "operands").verify(slices::real_dynamic_slice);

    /// Cuts a box out at a start that is clamped to fit.
    pub DynamicSlice = "stablehlo.dynamic_slice"
        operands(operand: TENSOR, start_indices[*]: INTEGER_SCALAR) results(result: TENSOR) properties(slice_sizes: I64_ARRAY)
        => |op| functional(pure(op), "$operand `,` custom<OperandsAndComma>($start_indices) `sizes` `=` $slice_sizes")
            .directive(OPERANDS_AND_COMMA)
            .inferred(slices::dynamic_slice);

    /// Replaces a box at a start that is clamped to fit.
    pub DynamicUpdateSlice = "stablehlo.dynamic_update_slice"
        operands(operand: TENSOR, update: TENSOR, start_indices[*]: INTEGER_SCALAR) results(result: TENSOR)
        => |op| functional(pure(op), "operands").inferred(slices::dynamic_update_slice);

    /// Adds a value around and between the elements. A negative edge takes elements away.
    pub Pad = "stablehlo.pad"
        operands(operand: TENSOR, padding_value: SCALAR)
        results(result: TENSOR)
        properties(edge_padding_low: I64_ARRAY, edge_padding_high: I64_ARRAY, interior_padding: I64_ARRAY)
        => |op| functional(
            pure(op).inferred(slices::pad),
            "$operand `,` $padding_value `,` `low` `=` $edge_padding_low `,` `high` `=` $edge_padding_high `,` \
             `interior` `=` $interior_padding",
        );

    /// A pad whose amounts are operands.
    pub DynamicPad = "stablehlo.dynamic_pad"
        operands(
            operand: TENSOR,
            padding_value: SCALAR,
            edge_padding_low: SHAPE,
            edge_padding_high: SHAPE,
            interior_padding: SHAPE,
        )
        results(result: TENSOR)
        => |op| functional(partial(op), "operands").verify(slices::dynamic_pad);

    /// Collects slices from the given starts.
    pub Gather = "stablehlo.gather"
        operands(operand: TENSOR, start_indices: INTEGERS)
        results(result: TENSOR)
        properties(dimension_numbers: GATHER_DIMS, slice_sizes: I64_ARRAY, indices_are_sorted[?]: OFF)
        => |op| partial(op)
            .speculatable_if(|ir, op: Gather| !is_on(op.indices_are_sorted(ir)) && has_static_shapes(ir, *op))
            .inferred(indexing::gather);

    /// A gather whose slice sizes are an operand.
    pub DynamicGather = "stablehlo.dynamic_gather"
        operands(operand: TENSOR, start_indices: INTEGERS, slice_sizes: INTEGER_SHAPE)
        results(result: TENSOR)
        properties(dimension_numbers: GATHER_DIMS, indices_are_sorted[?]: OFF)
        => |op| partial(op).inferred(indexing::dynamic_gather);

    /// Combines updates into slices at the given starts.
    pub Scatter = "stablehlo.scatter"
        operands(inputs[*]: TENSOR, scatter_indices: POSITIONS, updates[*]: TENSOR)
        results(outputs[*]: TENSOR)
        properties(scatter_dimension_numbers: SCATTER_DIMS, indices_are_sorted[?]: OFF, unique_indices[?]: OFF)
        regions(update_computation)
        => |op| as_pure_as_its_regions(op)
            .traits(Traits::SAME_OPERAND_GROUP_SIZE)
            .speculatable_if(|ir, op: Scatter| {
                !is_on(op.indices_are_sorted(ir)) && !is_on(op.unique_indices(ir)) && has_static_shapes(ir, *op)
            })
            .one_block_in(&["update_computation"])
            .inferred_with_regions(indexing::scatter);

    /// Picks along one dimension, as PyTorch's `index_select` does.
    pub TorchIndexSelect = "stablehlo.torch_index_select"
        operands(operand: TENSOR, index: TENSOR) results(result: TENSOR) properties(dim: I64_ATTR, batch_dims: I64_ATTR)
        => partial;

    /// The size that a dimension has when the program runs.
    pub GetDimensionSize = "stablehlo.get_dimension_size"
        operands(operand: TENSOR) results(result: I32S) properties(dimension: DIM)
        => |op| functional(op.traits(Traits::PURE), "$operand `,` `dim` `=` $dimension")
            .inferred(shapes::get_dimension_size);

    /// Says how much of a bounded dimension is in use.
    pub SetDimensionSize = "stablehlo.set_dimension_size"
        operands(operand: TENSOR, size: I32S) results(result: TENSOR) properties(dimension: DIM)
        => |op| functional(partial(op), "$operand `,` $size `,` `dim` `=` $dimension").inferred(shapes::set_dimension_size);

    /// Makes a tuple.
    pub Tuple = "stablehlo.tuple" operands(val[*]: VALUE) results(result: TUPLE)
        => |op| op
            .traits(Traits::PURE)
            .inferred(shapes::tuple)
            .directive(TUPLE_TYPE)
            .syntax_only_if(|ir, op: Tuple| {
                tuple_members(op.result(ir).ty(ir)) == Some(&op.operand_types(ir))
            })
            .format("$val attr-dict `:` custom<TupleType>(type($val), type($result))");

    /// One member of a tuple.
    pub GetTupleElement = "stablehlo.get_tuple_element"
        operands(operand: TUPLE) results(result: VALUE) properties(index: I32_NATURAL)
        => |op| functional(op.traits(Traits::PURE), "$operand `[` $index `]`").inferred(shapes::get_tuple_element);
}
