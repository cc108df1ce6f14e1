//! A view and a builder for each op. A builder may leave out the results that follow from the rest.

use ir_core::constraints::{BOOL_ATTR, I64_ARRAY, I64_ATTR, TYPED_ATTR};
use ir_core::{OpDefBuilder, Traits, ops};

use super::attrs::{DIRECTION_ATTR, ORDER_ATTR, PRECISION_CONFIG, RAGGED_DIMS};
use super::{fold, syntax, verify};
use crate::shared::constraints::*;
use crate::shared::effects::{as_pure_as_its_regions, partial, pure};
use crate::shared::inference::{Infer, Rule};
use crate::stablehlo::ops::{functional, named_results};
use crate::stablehlo::syntax::constant;
use crate::stablehlo::verify::{elementwise, shapes};

fn unary_with(op: OpDefBuilder, rule: Rule) -> OpDefBuilder {
    pure(op).inferred(rule).format("$operand attr-dict `:` type($operand) `->` type($result)")
}

fn unary(op: OpDefBuilder) -> OpDefBuilder {
    unary_with(op, elementwise::same_type)
}

fn predicate(op: OpDefBuilder) -> OpDefBuilder {
    unary_with(op, elementwise::predicate)
}

fn binary(op: OpDefBuilder) -> OpDefBuilder {
    pure(op)
        .inferred(verify::same_type)
        .format("$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)")
}

fn broadcasting_with(op: OpDefBuilder, rule: Rule) -> OpDefBuilder {
    functional(pure(op), "$lhs `,` $rhs").inferred(rule)
}

fn broadcasting(op: OpDefBuilder) -> OpDefBuilder {
    broadcasting_with(op, verify::broadcast)
}

/// With `broadcast_dimensions` the operands of such an op may still change places: that names the dimensions of
/// whichever has the lower rank.
fn commutative(op: OpDefBuilder) -> OpDefBuilder {
    broadcasting(op).traits(Traits::COMMUTATIVE)
}

ops! {
    pub(super) const OPS;

    /// The inverse cosine.
    pub Acos = "chlo.acos" operands(operand: LOOSE_INEXACT) results(result: LOOSE_INEXACT) => unary;
    /// The inverse hyperbolic cosine.
    pub Acosh = "chlo.acosh" operands(operand: LOOSE_INEXACT) results(result: LOOSE_INEXACT) => unary;
    /// The inverse sine.
    pub Asin = "chlo.asin" operands(operand: LOOSE_INEXACT) results(result: LOOSE_INEXACT) => unary;
    /// The inverse hyperbolic sine.
    pub Asinh = "chlo.asinh" operands(operand: LOOSE_INEXACT) results(result: LOOSE_INEXACT) => unary;
    /// The inverse tangent.
    pub Atan = "chlo.atan" operands(operand: LOOSE_INEXACT) results(result: LOOSE_INEXACT) => unary;
    /// The inverse hyperbolic tangent.
    pub Atanh = "chlo.atanh" operands(operand: LOOSE_INEXACT) results(result: LOOSE_INEXACT) => unary;
    /// The step that the complex inverse sine and cosine share.
    pub AsinAcosKernel = "chlo._asin_acos_kernel"
        operands(operand: LOOSE_INEXACT) results(result: LOOSE_INEXACT) => unary;
    /// `exp(-|x|) * I1(x)`
    pub BesselI1e = "chlo.bessel_i1e" operands(operand: LOOSE_INEXACT) results(result: LOOSE_INEXACT) => unary;
    /// The complex conjugate.
    pub Conj = "chlo.conj" operands(operand: LOOSE_INEXACT) results(result: LOOSE_INEXACT) => unary;
    /// The hyperbolic cosine.
    pub Cosh = "chlo.cosh" operands(operand: LOOSE_INEXACT) results(result: LOOSE_INEXACT) => unary;
    /// The hyperbolic sine.
    pub Sinh = "chlo.sinh" operands(operand: LOOSE_INEXACT) results(result: LOOSE_INEXACT) => unary;
    /// `x * x`
    pub Square = "chlo.square" operands(operand: LOOSE_INEXACT) results(result: LOOSE_INEXACT) => unary;
    /// The tangent.
    pub Tan = "chlo.tan" operands(operand: LOOSE_INEXACT) results(result: LOOSE_INEXACT) => unary;
    /// The derivative of `lgamma`.
    pub Digamma = "chlo.digamma" operands(operand: LOOSE_FLOATS) results(result: LOOSE_FLOATS) => unary;
    /// The error function.
    pub Erf = "chlo.erf" operands(operand: LOOSE_FLOATS) results(result: LOOSE_FLOATS) => unary;
    /// The inverse of the error function.
    pub ErfInv = "chlo.erf_inv" operands(operand: LOOSE_FLOATS) results(result: LOOSE_FLOATS) => unary;
    /// `1 - erf(x)`
    pub Erfc = "chlo.erfc" operands(operand: LOOSE_FLOATS) results(result: LOOSE_FLOATS) => unary;
    /// `log(|gamma(x)|)`
    pub Lgamma = "chlo.lgamma" operands(operand: LOOSE_FLOATS) results(result: LOOSE_FLOATS) => unary;
    /// Whether it is infinite.
    pub IsInf = "chlo.is_inf" operands(operand: LOOSE_FLOATS) results(result: LOOSE_BOOLEANS) => predicate;
    /// Whether it is negative infinity.
    pub IsNegInf = "chlo.is_neg_inf" operands(operand: LOOSE_FLOATS) results(result: LOOSE_BOOLEANS) => predicate;
    /// Whether it is positive infinity.
    pub IsPosInf = "chlo.is_pos_inf" operands(operand: LOOSE_FLOATS) results(result: LOOSE_BOOLEANS) => predicate;

    /// The upper half of the full product.
    pub Mulhi = "chlo.mulhi" operands(lhs: INTEGERS, rhs: INTEGERS) results(result: INTEGERS) => binary;
    /// The next float after `lhs` toward `rhs`.
    pub NextAfter = "chlo.next_after"
        operands(lhs: LOOSE_FLOATS, rhs: LOOSE_FLOATS) results(result: LOOSE_FLOATS) => binary;
    /// Derivative number `lhs` of `digamma`, at `rhs`.
    pub Polygamma = "chlo.polygamma"
        operands(lhs: LOOSE_FLOATS, rhs: LOOSE_FLOATS) results(result: LOOSE_FLOATS) => binary;
    /// Hurwitz's zeta function.
    pub Zeta = "chlo.zeta" operands(lhs: LOOSE_FLOATS, rhs: LOOSE_FLOATS) results(result: LOOSE_FLOATS) => binary;

    /// `add` with a broadcast.
    pub BroadcastAdd = "chlo.broadcast_add"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR) results(result: LOOSE_TENSOR)
        properties(broadcast_dimensions[?]: I64_ARRAY) => commutative;
    /// `multiply` with a broadcast.
    pub BroadcastMultiply = "chlo.broadcast_multiply"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR) results(result: LOOSE_TENSOR)
        properties(broadcast_dimensions[?]: I64_ARRAY) => commutative;
    /// `maximum` with a broadcast.
    pub BroadcastMaximum = "chlo.broadcast_maximum"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR) results(result: LOOSE_TENSOR)
        properties(broadcast_dimensions[?]: I64_ARRAY) => commutative;
    /// `minimum` with a broadcast.
    pub BroadcastMinimum = "chlo.broadcast_minimum"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR) results(result: LOOSE_TENSOR)
        properties(broadcast_dimensions[?]: I64_ARRAY) => commutative;
    /// `and` with a broadcast.
    pub BroadcastAnd = "chlo.broadcast_and"
        operands(lhs: LOOSE_BITS, rhs: LOOSE_BITS) results(result: LOOSE_BITS)
        properties(broadcast_dimensions[?]: I64_ARRAY) => commutative;
    /// `or` with a broadcast.
    pub BroadcastOr = "chlo.broadcast_or"
        operands(lhs: LOOSE_BITS, rhs: LOOSE_BITS) results(result: LOOSE_BITS)
        properties(broadcast_dimensions[?]: I64_ARRAY) => commutative;
    /// `xor` with a broadcast.
    pub BroadcastXor = "chlo.broadcast_xor"
        operands(lhs: LOOSE_BITS, rhs: LOOSE_BITS) results(result: LOOSE_BITS)
        properties(broadcast_dimensions[?]: I64_ARRAY) => commutative;
    /// `subtract` with a broadcast.
    pub BroadcastSubtract = "chlo.broadcast_subtract"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR) results(result: LOOSE_TENSOR)
        properties(broadcast_dimensions[?]: I64_ARRAY) => broadcasting;
    /// `divide` with a broadcast.
    pub BroadcastDivide = "chlo.broadcast_divide"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR) results(result: LOOSE_TENSOR)
        properties(broadcast_dimensions[?]: I64_ARRAY) => broadcasting;
    /// `remainder` with a broadcast.
    pub BroadcastRemainder = "chlo.broadcast_remainder"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR) results(result: LOOSE_TENSOR)
        properties(broadcast_dimensions[?]: I64_ARRAY) => broadcasting;
    /// `power` with a broadcast.
    pub BroadcastPower = "chlo.broadcast_power"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR) results(result: LOOSE_TENSOR)
        properties(broadcast_dimensions[?]: I64_ARRAY) => broadcasting;
    /// `atan2` with a broadcast.
    pub BroadcastAtan2 = "chlo.broadcast_atan2"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR) results(result: LOOSE_TENSOR)
        properties(broadcast_dimensions[?]: I64_ARRAY) => broadcasting;
    /// `shift_left` with a broadcast.
    pub BroadcastShiftLeft = "chlo.broadcast_shift_left"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR) results(result: LOOSE_TENSOR)
        properties(broadcast_dimensions[?]: I64_ARRAY) => broadcasting;
    /// `shift_right_arithmetic` with a broadcast.
    pub BroadcastShiftRightArithmetic = "chlo.broadcast_shift_right_arithmetic"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR) results(result: LOOSE_TENSOR)
        properties(broadcast_dimensions[?]: I64_ARRAY) => broadcasting;
    /// `shift_right_logical` with a broadcast.
    pub BroadcastShiftRightLogical = "chlo.broadcast_shift_right_logical"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR) results(result: LOOSE_TENSOR)
        properties(broadcast_dimensions[?]: I64_ARRAY) => broadcasting;
    /// `next_after` with a broadcast.
    pub BroadcastNextAfter = "chlo.broadcast_next_after"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR) results(result: LOOSE_TENSOR)
        properties(broadcast_dimensions[?]: I64_ARRAY) => broadcasting;
    /// `polygamma` with a broadcast.
    pub BroadcastPolygamma = "chlo.broadcast_polygamma"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR) results(result: LOOSE_TENSOR)
        properties(broadcast_dimensions[?]: I64_ARRAY) => broadcasting;
    /// `zeta` with a broadcast.
    pub BroadcastZeta = "chlo.broadcast_zeta"
        operands(lhs: LOOSE_FLOATS, rhs: LOOSE_FLOATS) results(result: LOOSE_FLOATS)
        properties(broadcast_dimensions[?]: I64_ARRAY) => broadcasting;

    /// `complex` with a broadcast.
    pub BroadcastComplex = "chlo.broadcast_complex"
        operands(lhs: LOOSE_FLOATS, rhs: LOOSE_FLOATS) results(result: LOOSE_INEXACT)
        properties(broadcast_dimensions[?]: I64_ARRAY) => |op| broadcasting_with(op, verify::broadcast_complex);

    /// `compare` with a broadcast.
    pub BroadcastCompare = "chlo.broadcast_compare"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR)
        results(result: LOOSE_BOOLEANS)
        properties(broadcast_dimensions[?]: I64_ARRAY, comparison_direction: DIRECTION_ATTR, compare_type[?]: ORDER_ATTR)
        => |op| broadcasting_with(op, verify::broadcast_compare);

    /// `select` with a broadcast.
    pub BroadcastSelect = "chlo.broadcast_select"
        operands(pred: BOOLEANS, on_true: LOOSE_TENSOR, on_false: LOOSE_TENSOR) results(result: LOOSE_TENSOR)
        => |op| functional(pure(op), "$pred `,` $on_true `,` $on_false").inferred(verify::broadcast_select);

    /// A tensor of given elements.
    pub Constant = "chlo.constant" results(output: STATIC) properties(value: ELEMENTS)
        => |op| op.traits(Traits::PURE | Traits::CONSTANT).inferred(shapes::constant).syntax(constant::parse, constant::print);

    /// One value in the shape of the operand.
    pub ConstantLike = "chlo.constant_like"
        operands(operand: LOOSE_TENSOR) results(result: LOOSE_TENSOR) properties(value: TYPED_ATTR)
        => |op| pure(op).inferred(verify::constant_like).fold(fold::constant_like);

    /// The largest elements along the last dimension, and where they were.
    pub TopK = "chlo.top_k"
        operands(operand: LOOSE_TENSOR) results(values: LOOSE_TENSOR, indices: LOOSE_TENSOR) properties(k: I64_ATTR)
        => |op| named_results(pure(op)).inferred(verify::top_k).format(
            "`(` $operand `,` `k` `=` $k `)` attr-dict `:` type($operand) `->` `(` type($values) `,` type($indices) `)`",
        );

    /// A product in which one dimension of `lhs` is cut into groups.
    pub RaggedDot = "chlo.ragged_dot"
        operands(lhs: LOOSE_TENSOR, rhs: LOOSE_TENSOR, group_sizes: INTEGERS)
        results(result: LOOSE_TENSOR)
        properties(ragged_dot_dimension_numbers: RAGGED_DIMS, precision_config[?]: PRECISION_CONFIG)
        => |op| partial(op).inferred_shape(verify::ragged_dot);

    /// Runs a region on each slice along one dimension, and carries values from one to the next.
    pub Scan = "chlo.scan"
        operands(inputs[*]: LOOSE_TENSOR, inits[*]: LOOSE_TENSOR)
        results(outputs[*]: LOOSE_TENSOR, carries[*]: LOOSE_TENSOR)
        properties(dimension: DIM, scan_dim_size[?]: DIM, is_reverse[?]: OFF, is_associative[?]: BOOL_ATTR)
        regions(body)
        => |op| as_pure_as_its_regions(op)
            .traits(Traits::ISOLATED)
            .one_block_in(&["body"])
            .verify_regions(verify::scan)
            .syntax(syntax::parse_scan, syntax::print_scan)
            .name_arguments(syntax::name_scan_arguments);
}
