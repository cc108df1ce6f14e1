//! Products, reductions and other ops that combine many elements.

use ir_core::constraints::{BOOL_ARRAY, BOOL_ATTR, I64_ARRAY, I64_ATTR, STRING_ATTR};
use ir_core::{OpDefBuilder, Traits, ops};

use super::{Return, functional, named_results};
use crate::shared::constants::i64_attr;
use crate::shared::constraints::*;
use crate::shared::effects::{as_pure_as_its_regions, observable, partial, pure};
use crate::shared::inference::{Infer, Rule};
use crate::stablehlo::attrs::*;
use crate::stablehlo::syntax::types::SAME_TYPE;
use crate::stablehlo::syntax::{convolution, dot, reduce};
use crate::stablehlo::verify::{numerics, products, reductions};

/// For an op that applies its one region, called `region`, to elements.
fn applying(op: OpDefBuilder, region: &str, rule: Rule) -> OpDefBuilder {
    as_pure_as_its_regions(op).one_block_in(&[region]).inferred_with_regions(rule)
}

ops! {
    pub(super) const OPS;

    /// The product of vectors or matrices.
    pub Dot = "stablehlo.dot"
        operands(lhs: TENSOR, rhs: TENSOR) results(result: TENSOR) properties(precision_config[?]: PRECISION_CONFIG)
        => |op| pure(op).inferred_shape(products::dot).syntax(dot::parse, dot::print);

    /// A batch of products over any dimensions.
    pub DotGeneral = "stablehlo.dot_general"
        operands(lhs: TENSOR, rhs: TENSOR)
        results(result: TENSOR)
        properties(dot_dimension_numbers: DOT_DIMS, precision_config[?]: PRECISION_CONFIG, algorithm[?]: ALGORITHM)
        => |op| pure(op).inferred_shape(products::dot_general).syntax(dot::parse, dot::print);

    /// A product in Einstein's notation.
    pub Einsum = "stablehlo.einsum"
        operands(lhs: TENSOR, rhs: TENSOR) results(result: TENSOR) properties(einsum_config: STRING_ATTR)
        => |op| functional(partial(op), "$lhs `,` $rhs `,` `config` `=` $einsum_config");

    /// The same with one operand.
    pub UnaryEinsum = "stablehlo.unary_einsum"
        operands(operand: TENSOR) results(result: TENSOR) properties(einsum_config: STRING_ATTR)
        => |op| functional(partial(op), "$operand `,` `config` `=` $einsum_config");

    /// Products of a kernel with windows of the input.
    pub Convolution = "stablehlo.convolution"
        operands(lhs: TENSOR, rhs: TENSOR)
        results(result: TENSOR)
        properties(
            window_strides[?]: I64_ARRAY,
            padding[?]: I64_ELEMENTS,
            lhs_dilation[?]: I64_ARRAY,
            rhs_dilation[?]: I64_ARRAY,
            window_reversal[?]: BOOL_ARRAY,
            dimension_numbers: CONV_DIMS,
            feature_group_count: COUNT,
            batch_group_count: COUNT,
            precision_config[?]: PRECISION_CONFIG,
        )
        => |op| pure(op)
            .inferred_shape(products::convolution)
            .syntax(convolution::parse, convolution::print)
            .syntax_only_if(convolution::fits);

    /// A convolution whose padding is an operand.
    pub DynamicConv = "stablehlo.dynamic_conv"
        operands(lhs: TENSOR, rhs: TENSOR, padding: INTEGER_TABLE)
        results(result: TENSOR)
        properties(
            window_strides[?]: I64_ARRAY,
            lhs_dilation[?]: I64_ARRAY,
            rhs_dilation[?]: I64_ARRAY,
            window_reversal[?]: BOOL_ARRAY,
            dimension_numbers: CONV_DIMS,
            feature_group_count: COUNT,
            batch_group_count: COUNT,
            precision_config[?]: PRECISION_CONFIG,
        )
        => |op| partial(op).inferred_shape(products::dynamic_conv);

    /// Combines the elements along some dimensions.
    pub Reduce = "stablehlo.reduce"
        operands(inputs[*]: TENSOR, init_values[*]: TENSOR)
        results(outputs[*]: TENSOR)
        properties(dimensions: I64_ARRAY)
        regions(body)
        => |op| applying(op, "body", reductions::reduce)
            .traits(Traits::SAME_OPERAND_GROUP_SIZE)
            .implicit_terminator(Return::NAME)
            .syntax(reduce::parse, reduce::print)
            .syntax_only_if(reduce::fits);

    /// Combines the elements of each window.
    pub ReduceWindow = "stablehlo.reduce_window"
        operands(inputs[*]: TENSOR, init_values[*]: TENSOR)
        results(outputs[*]: TENSOR)
        properties(
            window_dimensions: I64_ARRAY,
            window_strides[?]: I64_ARRAY,
            base_dilations[?]: I64_ARRAY,
            window_dilations[?]: I64_ARRAY,
            padding[?]: I64_ELEMENTS,
        )
        regions(body)
        => |op| applying(op, "body", reductions::reduce_window)
            .traits(Traits::SAME_OPERAND_GROUP_SIZE)
            .implicit_terminator(Return::NAME);

    /// Picks an element of each window, and combines an element of `source` into that place.
    pub SelectAndScatter = "stablehlo.select_and_scatter"
        operands(operand: TENSOR, source: TENSOR, init_value: TENSOR)
        results(result: TENSOR)
        properties(window_dimensions[?]: I64_ARRAY, window_strides[?]: I64_ARRAY, padding[?]: I64_ELEMENTS)
        regions(select, scatter)
        => |op| applying(op, "select", reductions::select_and_scatter).one_block_in(&["scatter"]);

    /// Applies a region to each element.
    pub Map = "stablehlo.map"
        operands(inputs[*]: TENSOR) results(result: TENSOR) properties(dimensions: I64_ARRAY) regions(computation)
        => |op| applying(op, "computation", reductions::map).implicit_terminator(Return::NAME);

    /// Sorts tensors together along one dimension.
    pub Sort = "stablehlo.sort"
        operands(inputs[*]: TENSOR)
        results(outputs[*]: TENSOR)
        properties(dimension[?]: I64_ATTR.with_default(&|| i64_attr(-1)), is_stable[?]: OFF)
        regions(comparator)
        => |op| applying(op, "comparator", reductions::sort);

    /// Normalizes by a given mean and variance.
    pub BatchNormInference = "stablehlo.batch_norm_inference"
        operands(operand: FLOATS, scale: FLOAT_VECTOR, offset: FLOAT_VECTOR, mean: FLOAT_VECTOR, variance: FLOAT_VECTOR)
        results(result: FLOATS)
        properties(epsilon: F32_ATTR, feature_index: DIM)
        => |op| pure(op).inferred(numerics::batch_norm_inference);

    /// Normalizes by the batch's own mean and variance, and gives those too.
    pub BatchNormTraining = "stablehlo.batch_norm_training"
        operands(operand: FLOATS, scale: FLOAT_VECTOR, offset: FLOAT_VECTOR)
        results(output: FLOATS, batch_mean: FLOAT_VECTOR, batch_var: FLOAT_VECTOR)
        properties(epsilon: F32_ATTR, feature_index: DIM)
        => |op| named_results(pure(op)).inferred(numerics::batch_norm_training);

    /// The gradients of that.
    pub BatchNormGrad = "stablehlo.batch_norm_grad"
        operands(operand: FLOATS, scale: FLOAT_VECTOR, mean: FLOAT_VECTOR, variance: FLOAT_VECTOR, grad_output: FLOATS)
        results(grad_operand: FLOATS, grad_scale: FLOAT_VECTOR, grad_offset: FLOAT_VECTOR)
        properties(epsilon: F32_ATTR, feature_index: DIM)
        => |op| named_results(pure(op)).inferred(numerics::batch_norm_grad);

    /// The Cholesky factor of each matrix.
    pub Cholesky = "stablehlo.cholesky" operands(a: INEXACT) results(result: INEXACT) properties(lower[?]: OFF)
        => |op| pure(op).inferred(numerics::cholesky).directive(SAME_TYPE).format(
            "$a (`,` `lower` `=` $lower^)? attr-dict `:` custom<SameType>(type($a), type($result))",
        );

    /// Solves triangular systems.
    pub TriangularSolve = "stablehlo.triangular_solve"
        operands(a: INEXACT, b: INEXACT)
        results(result: INEXACT)
        properties(left_side: BOOL_ATTR, lower: BOOL_ATTR, unit_diagonal: BOOL_ATTR, transpose_a: TRANSPOSE_ATTR)
        => |op| pure(op).inferred(numerics::triangular_solve);

    /// The Fourier transform of the last dimensions.
    pub Fft = "stablehlo.fft"
        operands(operand: INEXACT) results(result: INEXACT) properties(fft_type: FFT_TYPE_ATTR, fft_length: I64_ARRAY)
        => |op| functional(pure(op), "$operand `,` `type` `=` $fft_type `,` `length` `=` $fft_length").inferred(numerics::fft);

    /// Random numbers from a hidden state.
    pub Rng = "stablehlo.rng"
        operands(a: NOT_COMPLEX_SCALAR, b: NOT_COMPLEX_SCALAR, shape: SHAPE)
        results(result: NOT_COMPLEX)
        properties(rng_distribution: RNG_DISTRIBUTION_ATTR)
        => |op| functional(observable(op), "$a `,` $b `,` $shape `,` `distribution` `=` $rng_distribution")
            .inferred(numerics::rng);

    /// Random bits from a given state, and the next state.
    pub RngBitGenerator = "stablehlo.rng_bit_generator"
        operands(initial_state: REALS)
        results(output_state: REALS, output: STATIC_REALS)
        properties(rng_algorithm: RNG_ALGORITHM_ATTR)
        => |op| functional(named_results(pure(op)), "$initial_state `,` `algorithm` `=` $rng_algorithm")
            .verify(numerics::rng_bit_generator);
}
