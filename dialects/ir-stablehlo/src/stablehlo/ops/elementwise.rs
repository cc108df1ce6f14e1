//! The ops that work element by element.

use ir_core::{OpDefBuilder, ops};

use crate::shared::constraints::*;
use crate::shared::effects::pure;
use crate::shared::inference::{Infer, Rule};
use crate::stablehlo::attrs::{ACCURACY, DIRECTION_ATTR, ORDER_ATTR};
use crate::stablehlo::syntax::types::{self, COMPLEX_TYPE, SAME_TYPE, SELECT_TYPE};
use crate::stablehlo::syntax::words::FLOAT_FORMAT;
use crate::stablehlo::verify::elementwise as rules;

/// For an op that is written with one type if its operands and result have the same.
fn short(op: OpDefBuilder) -> OpDefBuilder {
    pure(op).syntax(types::parse_elementwise, types::print_elementwise)
}

fn short_with(op: OpDefBuilder, rule: Rule) -> OpDefBuilder {
    short(op).inferred(rule)
}

fn same_type(op: OpDefBuilder) -> OpDefBuilder {
    short_with(op, rules::same_type)
}

ops! {
    pub(super) const OPS;

    /// Rounds up.
    pub Ceil = "stablehlo.ceil" operands(operand: FLOATS) results(result: FLOATS) => same_type;
    /// Rounds down.
    pub Floor = "stablehlo.floor" operands(operand: FLOATS) results(result: FLOATS) => same_type;
    /// Rounds, and halves away from zero.
    pub RoundNearestAfz = "stablehlo.round_nearest_afz" operands(operand: FLOATS) results(result: FLOATS) => same_type;
    /// Rounds, and halves to even.
    pub RoundNearestEven = "stablehlo.round_nearest_even" operands(operand: FLOATS) results(result: FLOATS) => same_type;
    /// Counts the zeros above the highest one.
    pub CountLeadingZeros = "stablehlo.count_leading_zeros" operands(operand: INTEGERS) results(result: INTEGERS) => same_type;
    /// Counts the ones.
    pub Popcnt = "stablehlo.popcnt" operands(operand: INTEGERS) results(result: INTEGERS) => same_type;
    /// `-x`
    pub Negate = "stablehlo.negate" operands(operand: NUMBERS) results(result: NUMBERS) => same_type;
    /// Flips each bit.
    pub Not = "stablehlo.not" operands(operand: BITS) results(result: BITS) => same_type;
    /// `x / |x|`; zeros and NaN stay.
    pub Sign = "stablehlo.sign" operands(operand: SIGNED_NUMBERS) results(result: SIGNED_NUMBERS) => same_type;

    /// The cube root.
    pub Cbrt = "stablehlo.cbrt"
        operands(operand: INEXACT) results(result: INEXACT) properties(result_accuracy[?]: ACCURACY) => same_type;
    /// The cosine.
    pub Cosine = "stablehlo.cosine"
        operands(operand: INEXACT) results(result: INEXACT) properties(result_accuracy[?]: ACCURACY) => same_type;
    /// `e^x`
    pub Exponential = "stablehlo.exponential"
        operands(operand: INEXACT) results(result: INEXACT) properties(result_accuracy[?]: ACCURACY) => same_type;
    /// `e^x - 1`
    pub ExponentialMinusOne = "stablehlo.exponential_minus_one"
        operands(operand: INEXACT) results(result: INEXACT) properties(result_accuracy[?]: ACCURACY) => same_type;
    /// The natural logarithm.
    pub Log = "stablehlo.log"
        operands(operand: INEXACT) results(result: INEXACT) properties(result_accuracy[?]: ACCURACY) => same_type;
    /// `log(1 + x)`
    pub LogPlusOne = "stablehlo.log_plus_one"
        operands(operand: INEXACT) results(result: INEXACT) properties(result_accuracy[?]: ACCURACY) => same_type;
    /// `1 / (1 + e^-x)`
    pub Logistic = "stablehlo.logistic"
        operands(operand: INEXACT) results(result: INEXACT) properties(result_accuracy[?]: ACCURACY) => same_type;
    /// `1 / sqrt(x)`
    pub Rsqrt = "stablehlo.rsqrt"
        operands(operand: INEXACT) results(result: INEXACT) properties(result_accuracy[?]: ACCURACY) => same_type;
    /// The sine.
    pub Sine = "stablehlo.sine"
        operands(operand: INEXACT) results(result: INEXACT) properties(result_accuracy[?]: ACCURACY) => same_type;
    /// The square root.
    pub Sqrt = "stablehlo.sqrt"
        operands(operand: INEXACT) results(result: INEXACT) properties(result_accuracy[?]: ACCURACY) => same_type;
    /// The tangent.
    pub Tan = "stablehlo.tan"
        operands(operand: INEXACT) results(result: INEXACT) properties(result_accuracy[?]: ACCURACY) => same_type;
    /// The hyperbolic tangent.
    pub Tanh = "stablehlo.tanh"
        operands(operand: INEXACT) results(result: INEXACT) properties(result_accuracy[?]: ACCURACY) => same_type;

    /// `x + y`; or, for booleans.
    pub Add = "stablehlo.add" operands(lhs: TENSOR, rhs: TENSOR) results(result: TENSOR) => same_type;
    /// `x - y`
    pub Subtract = "stablehlo.subtract" operands(lhs: NUMBERS, rhs: NUMBERS) results(result: NUMBERS) => same_type;
    /// `x * y`; and, for booleans.
    pub Multiply = "stablehlo.multiply" operands(lhs: TENSOR, rhs: TENSOR) results(result: TENSOR) => same_type;
    /// `x / y`; integers round toward zero.
    pub Divide = "stablehlo.divide" operands(lhs: NUMBERS, rhs: NUMBERS) results(result: NUMBERS) => same_type;
    /// The remainder, with the sign of `lhs`.
    pub Remainder = "stablehlo.remainder" operands(lhs: NUMBERS, rhs: NUMBERS) results(result: NUMBERS) => same_type;
    /// `x^y`
    pub Power = "stablehlo.power" operands(lhs: NUMBERS, rhs: NUMBERS) results(result: NUMBERS) => same_type;
    /// The angle of the point (`rhs`, `lhs`).
    pub Atan2 = "stablehlo.atan2" operands(lhs: INEXACT, rhs: INEXACT) results(result: INEXACT) => same_type;
    /// The larger; NaN wins.
    pub Maximum = "stablehlo.maximum" operands(lhs: TENSOR, rhs: TENSOR) results(result: TENSOR) => same_type;
    /// The smaller; NaN wins.
    pub Minimum = "stablehlo.minimum" operands(lhs: TENSOR, rhs: TENSOR) results(result: TENSOR) => same_type;
    /// Bitwise and.
    pub And = "stablehlo.and" operands(lhs: BITS, rhs: BITS) results(result: BITS) => same_type;
    /// Bitwise or.
    pub Or = "stablehlo.or" operands(lhs: BITS, rhs: BITS) results(result: BITS) => same_type;
    /// Bitwise exclusive or.
    pub Xor = "stablehlo.xor" operands(lhs: BITS, rhs: BITS) results(result: BITS) => same_type;
    /// Shifts zeros in from the right.
    pub ShiftLeft = "stablehlo.shift_left"
        operands(lhs: INTEGERS, rhs: INTEGERS) results(result: INTEGERS) => same_type;
    /// Shifts the sign in from the left.
    pub ShiftRightArithmetic = "stablehlo.shift_right_arithmetic"
        operands(lhs: INTEGERS, rhs: INTEGERS) results(result: INTEGERS) => same_type;
    /// Shifts zeros in from the left.
    pub ShiftRightLogical = "stablehlo.shift_right_logical"
        operands(lhs: INTEGERS, rhs: INTEGERS) results(result: INTEGERS) => same_type;

    /// `|x|`
    pub Abs = "stablehlo.abs" operands(operand: SIGNED_NUMBERS) results(result: SIGNED_NUMBERS)
        => |op| short_with(op, rules::real_part);

    /// The real part.
    pub Real = "stablehlo.real" operands(operand: INEXACT) results(result: FLOATS) => |op| short_with(op, rules::real_part);

    /// The imaginary part, which for a float is zero.
    pub Imag = "stablehlo.imag" operands(operand: INEXACT) results(result: FLOATS) => |op| short_with(op, rules::real_part);

    /// Makes complex numbers of their parts.
    pub Complex = "stablehlo.complex" operands(lhs: WIDE_FLOATS, rhs: WIDE_FLOATS) results(result: COMPLEXES)
        => |op| pure(op)
            .inferred(rules::complex)
            .directive(COMPLEX_TYPE)
            .format("$lhs `,` $rhs attr-dict `:` custom<ComplexType>(type($lhs), type($rhs), type($result))");

    /// Converts to another element type.
    pub Convert = "stablehlo.convert" operands(operand: TENSOR) results(result: TENSOR)
        => |op| short(op).inferred_shape(rules::same_type);

    /// Converts to a quantized element type.
    pub UniformQuantize = "stablehlo.uniform_quantize" operands(operand: FLOATS) results(result: QUANTIZED)
        => |op| short(op).inferred_shape(rules::same_type);

    /// Converts from a quantized element type.
    pub UniformDequantize = "stablehlo.uniform_dequantize" operands(operand: QUANTIZED) results(result: FLOATS)
        => |op| short(op).inferred_shape(rules::same_type);

    /// Whether it is neither infinite nor NaN.
    pub IsFinite = "stablehlo.is_finite" operands(x: FLOATS) results(y: BOOLEANS)
        => |op| pure(op).inferred(rules::predicate).format("$x attr-dict `:` functional-type(operands, results)");

    /// Compares in the given direction.
    pub Compare = "stablehlo.compare"
        operands(lhs: TENSOR, rhs: TENSOR)
        results(result: BOOLEANS)
        properties(comparison_direction: DIRECTION_ATTR, compare_type[?]: ORDER_ATTR)
        => |op| pure(op).inferred(rules::predicate).format(
            "$comparison_direction `,` $lhs `,` $rhs (`,` $compare_type^)? attr-dict `:` functional-type(operands, results)",
        );

    /// Picks from one of two tensors.
    pub Select = "stablehlo.select" operands(pred: BOOLEANS, on_true: TENSOR, on_false: TENSOR) results(result: TENSOR)
        => |op| pure(op).inferred(rules::select).directive(SELECT_TYPE).format(
            "$pred `,` $on_true `,` $on_false attr-dict `:` \
             custom<SelectType>(type($pred), type($on_true), type($on_false), type($result))",
        );

    /// `minimum(maximum(operand, min), max)`
    pub Clamp = "stablehlo.clamp" operands(min: TENSOR, operand: TENSOR, max: TENSOR) results(result: TENSOR)
        => |op| short_with(op, rules::clamp);

    /// Rounds as a narrower float format would.
    pub ReducePrecision = "stablehlo.reduce_precision"
        operands(operand: FLOATS)
        results(output: FLOATS)
        properties(exponent_bits: I32_COUNT, mantissa_bits: I32_NATURAL)
        => |op| pure(op).inferred(rules::same_type).directive(SAME_TYPE).directive(FLOAT_FORMAT).format(
            "$operand `,` `format` `=` custom<FloatFormat>($exponent_bits, $mantissa_bits) attr-dict `:` \
             custom<SameType>(type($operand), type($output))",
        );
}
