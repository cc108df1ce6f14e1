//! The ops of `math`.

use ir_core::constraints::{BOOL_LIKE, FLOAT_LIKE, INTEGER_OR_INDEX_LIKE};
use ir_core::{ApFloat, ApInt, Arity, Folded, Op, OpDefBuilder, Rounding, Traits, ops};

use super::fold;
use crate::arith::attrs::FAST_MATH_ATTR;
use crate::arith::ops::{bool_like, with_fast_math};
use crate::shared::constants::{filled, fold_binary, fold_unary, uniform};
use crate::shared::ops::{ELEMENTWISE, alike_ops};
use crate::shared::syntax::name_after_groups;

alike_ops! {
    FLOAT_FUNCTIONS: (input: FLOAT_LIKE) -> FLOAT_LIKE;

    /// The magnitude.
    AbsF = "math.absf" => |op| exact(op, ApFloat::abs);
    /// Rounds up.
    Ceil = "math.ceil" => |op| exact(op, |x| x.round_to_integral(Rounding::Up));
    /// Rounds down.
    Floor = "math.floor" => |op| exact(op, |x| x.round_to_integral(Rounding::Down));
    /// Rounds to the nearest whole number, a tie to the even one.
    RoundEven = "math.roundeven" => |op| exact(op, |x| x.round_to_integral(Rounding::NearestEven));
    /// Rounds to the nearest whole number, a tie away from zero.
    Round = "math.round" => |op| on_host(op, f32::round, f64::round);
    /// Rounds toward zero.
    Trunc = "math.trunc" => |op| on_host(op, f32::trunc, f64::trunc);
    /// The square root.
    Sqrt = "math.sqrt" => |op| on_host_if(op, |x| !x.is_negative(), f32::sqrt, f64::sqrt);
    /// One over the square root.
    Rsqrt = "math.rsqrt" => |op| float_function(op);
    /// The cube root.
    Cbrt = "math.cbrt" => |op| float_function(op);
    /// e to the power of the operand.
    Exp = "math.exp" => |op| on_host(op, f32::exp, f64::exp);
    /// 2 to the power of the operand.
    Exp2 = "math.exp2" => |op| on_host(op, f32::exp2, f64::exp2);
    /// `exp(x) - 1`.
    ExpM1 = "math.expm1" => |op| on_host(op, f32::exp_m1, f64::exp_m1);
    /// The natural logarithm.
    Log = "math.log" => |op| on_host_if(op, |x| !x.is_negative(), f32::ln, f64::ln);
    /// The logarithm to base 2.
    Log2 = "math.log2" => |op| on_host_if(op, |x| !x.is_negative(), f32::log2, f64::log2);
    /// The logarithm to base 10.
    Log10 = "math.log10" => |op| on_host_if(op, |x| !x.is_negative(), f32::log10, f64::log10);
    /// `log(1 + x)`.
    Log1p = "math.log1p" => |op| on_host_if(op, |x| x.to_f64() >= -1.0 || x.is_nan(), f32::ln_1p, f64::ln_1p);
    /// The sine.
    Sin = "math.sin" => |op| on_host(op, f32::sin, f64::sin);
    /// The cosine.
    Cos = "math.cos" => |op| on_host(op, f32::cos, f64::cos);
    /// The tangent.
    Tan = "math.tan" => |op| on_host(op, f32::tan, f64::tan);
    /// The inverse sine.
    Asin = "math.asin" => |op| on_host(op, f32::asin, f64::asin);
    /// The inverse cosine.
    Acos = "math.acos" => |op| on_host(op, f32::acos, f64::acos);
    /// The inverse tangent.
    Atan = "math.atan" => |op| on_host(op, f32::atan, f64::atan);
    /// The hyperbolic sine.
    Sinh = "math.sinh" => |op| on_host(op, f32::sinh, f64::sinh);
    /// The hyperbolic cosine.
    Cosh = "math.cosh" => |op| on_host(op, f32::cosh, f64::cosh);
    /// The hyperbolic tangent.
    Tanh = "math.tanh" => |op| on_host(op, f32::tanh, f64::tanh);
    /// The inverse hyperbolic sine.
    Asinh = "math.asinh" => |op| on_host(op, libm::asinhf, libm::asinh);
    /// The inverse hyperbolic cosine.
    Acosh = "math.acosh" => |op| on_host(op, libm::acoshf, libm::acosh);
    /// The inverse hyperbolic tangent.
    Atanh = "math.atanh" => |op| on_host(op, libm::atanhf, libm::atanh);
    /// The error function.
    Erf = "math.erf" => |op| on_host(op, libm::erff, libm::erf);
    /// `1 - erf(x)`.
    Erfc = "math.erfc" => |op| on_host(op, libm::erfcf, libm::erfc);
}

alike_ops! {
    INTEGER_FUNCTIONS: (input: INTEGER_OR_INDEX_LIKE) -> INTEGER_OR_INDEX_LIKE;

    /// The magnitude of the signed value.
    AbsI = "math.absi" => |op| integer_function(op, ApInt::abs);
    /// The number of zeros above the highest set bit.
    Ctlz = "math.ctlz" => |op| integer_function(op, |x| ApInt::from_u64(x.width(), x.leading_zeros().into()));
    /// The number of zeros below the lowest set bit.
    Cttz = "math.cttz" => |op| integer_function(op, |x| ApInt::from_u64(x.width(), x.trailing_zeros().into()));
    /// The number of set bits.
    CtPop = "math.ctpop" => |op| integer_function(op, |x| ApInt::from_u64(x.width(), x.count_ones().into()));
}

alike_ops! {
    CLASS_TESTS: (input: FLOAT_LIKE) -> BOOL_LIKE;

    /// Whether it is neither an infinity nor a NaN.
    IsFinite = "math.isfinite" => |op| class_test(op, ApFloat::is_finite);
    /// Whether it is either infinity.
    IsInf = "math.isinf" => |op| class_test(op, ApFloat::is_infinite);
    /// Whether it is a NaN.
    IsNan = "math.isnan" => |op| class_test(op, ApFloat::is_nan);
    /// Whether it is finite, not zero and of full precision.
    IsNormal = "math.isnormal" => |op| class_test(op, ApFloat::is_normal);
}

ops! {
    pub(super) const OPS;

    /// The angle of the point (`rhs`, `lhs`).
    pub Atan2 = "math.atan2" operands(lhs: FLOAT_LIKE, rhs: FLOAT_LIKE) results(result: FLOAT_LIKE)
        => |op| on_floats(op, "$lhs `,` $rhs").fold(|ir, op| fold_binary(ir, op, fold::angle));

    /// The magnitude of `lhs` with the sign of `rhs`.
    pub CopySign = "math.copysign" operands(lhs: FLOAT_LIKE, rhs: FLOAT_LIKE) results(result: FLOAT_LIKE)
        => |op| on_floats(op, "$lhs `,` $rhs")
            .fold(|ir, op| fold_binary(ir, op, |value: &ApFloat, &sign| Some(value.copysign(sign))));

    /// A float to a float power.
    pub PowF = "math.powf" operands(lhs: FLOAT_LIKE, rhs: FLOAT_LIKE) results(result: FLOAT_LIKE)
        => |op| on_floats(op, "$lhs `,` $rhs").fold(|ir, op| fold_binary(ir, op, fold::float_power));

    /// A float to an integer power.
    pub FPowI = "math.fpowi" operands(lhs: FLOAT_LIKE, rhs: INTEGER_OR_INDEX_LIKE) results(result: FLOAT_LIKE)
        => |op| with_fast_math(op, "$lhs `,` $rhs", "type($lhs) `,` type($rhs)")
            .traits(Traits::SAME_SHAPE)
            .same_type(&["lhs", "result"]);

    /// A signed integer to a signed integer power.
    pub IPowI = "math.ipowi"
        operands(lhs: INTEGER_OR_INDEX_LIKE, rhs: INTEGER_OR_INDEX_LIKE) results(result: INTEGER_OR_INDEX_LIKE)
        => |op| op
            .traits(ELEMENTWISE | Traits::SAME_TYPE)
            .format("$lhs `,` $rhs attr-dict `:` type($result)")
            .speculatable_if(fold::is_harmless_power)
            .fold(|ir, op| fold_binary(ir, op, fold::integer_power));

    /// `a * b + c`, rounded once.
    pub Fma = "math.fma" operands(a: FLOAT_LIKE, b: FLOAT_LIKE, c: FLOAT_LIKE) results(result: FLOAT_LIKE)
        => |op| on_floats(op, "$a `,` $b `,` $c");

    /// The nearest value between two bounds.
    pub ClampF = "math.clampf"
        operands(value: FLOAT_LIKE, min: FLOAT_LIKE, max: FLOAT_LIKE) results(result: FLOAT_LIKE)
        => |op| on_floats(op, "$value `to` ` ` `[` $min `,` $max `]`");

    /// The sine and the cosine at once.
    pub SinCos = "math.sincos" operands(input: FLOAT_LIKE) results(sin: FLOAT_LIKE, cos: FLOAT_LIKE)
        => |op| with_fast_math(op, "$input", "type($input)")
            .traits(Traits::SAME_SHAPE)
            .same_type(&["input", "sin", "cos"])
            .name_results(name_after_groups);
}

fn on_floats(op: OpDefBuilder, operands: &str) -> OpDefBuilder {
    with_fast_math(op, operands, "type($result)").traits(Traits::SAME_TYPE)
}

fn float_function(op: OpDefBuilder) -> OpDefBuilder {
    on_floats(op, "$input")
}

/// A function that folds in every format.
fn exact(op: OpDefBuilder, compute: fn(ApFloat) -> ApFloat) -> OpDefBuilder {
    float_function(op).fold(move |ir, op| fold_unary(ir, op, |x| Some(compute(x))))
}

/// A function that folds in the two formats that the host has.
fn on_host(op: OpDefBuilder, single: fn(f32) -> f32, double: fn(f64) -> f64) -> OpDefBuilder {
    on_host_if(op, |_| true, single, double)
}

fn on_host_if(
    op: OpDefBuilder,
    in_domain: fn(&ApFloat) -> bool,
    single: fn(f32) -> f32,
    double: fn(f64) -> f64,
) -> OpDefBuilder {
    let compute = move |x| fold::on_host([x], |[x]| single(x), |[x]| double(x)).filter(|_| in_domain(&x));
    float_function(op).fold(move |ir, op| fold_unary(ir, op, compute))
}

fn integer_function(op: OpDefBuilder, compute: fn(&ApInt) -> ApInt) -> OpDefBuilder {
    op.traits(ELEMENTWISE | Traits::SAME_TYPE)
        .format("$input attr-dict `:` type($result)")
        .fold(move |ir, op| fold_unary(ir, op, |x| Some(compute(&x))))
}

fn class_test(op: OpDefBuilder, test: fn(&ApFloat) -> bool) -> OpDefBuilder {
    op.property("fastmath", Arity::One, FAST_MATH_ATTR)
        .traits(ELEMENTWISE)
        .derived_type("result", "input", |ty| Some(bool_like(ty)))
        .format("$input attr-dict `:` type($input)")
        .fold(move |ir, op: Op| {
            let holds = test(&uniform(ir.constant(0)?)?);
            filled(op.result_type(ir, 0), ApInt::from_bool(holds)).map(Folded::from)
        })
}
