//! The ops of `complex`.

use ir_core::constraints::{ANY, ARRAY_ATTR, FLOAT, I1, SIGNLESS_INTEGER, TypeConstraint};
use ir_core::{OpDefBuilder, Traits, Type, ops};

use super::{fold, patterns, verify};
use crate::arith::attrs::OPTIONAL_FAST_MATH;
use crate::arith::ops::{FAST_MATH_CLAUSE, with_fast_math};
use crate::shared::ops::{ELEMENTWISE, alike_ops};

const ANY_COMPLEX: TypeConstraint = TypeConstraint::new("a complex type", &|ty| ty.complex_part().is_some());
const COMPLEX: TypeConstraint =
    TypeConstraint::new("a complex type of floats", &|ty| ty.complex_part().is_some_and(Type::is_float));

ops! {
    pub(super) const OPS;

    /// A number of known parts.
    pub Constant = "complex.constant" results(complex: ANY_COMPLEX) properties(value: ARRAY_ATTR)
        => |op| op
            .traits(Traits::CONSTANT | Traits::PURE)
            .format("$value attr-dict `:` type($complex)")
            .result_name("cst")
            .verify(verify::constant);

    /// The number with these parts.
    pub Create = "complex.create" operands(real: FLOAT, imaginary: FLOAT) results(complex: COMPLEX)
        => |op| op
            .traits(Traits::PURE)
            .derived_type("real", "complex", Type::complex_part)
            .derived_type("imaginary", "complex", Type::complex_part)
            .format("$real `,` $imaginary attr-dict `:` type($complex)")
            .fold(fold::create);

    /// The same bits, to or from a complex type.
    pub Bitcast = "complex.bitcast" operands(input: ANY) results(result: ANY)
        => |op| op
            .traits(Traits::PURE | Traits::CAST)
            .format("$input attr-dict `:` type($input) `to` type($result)")
            .verify(verify::bitcast)
            .pattern("bitcast-of-bitcast", patterns::merge_bitcasts);

    /// Whether both parts are equal.
    pub Equal = "complex.eq" operands(lhs: COMPLEX, rhs: COMPLEX) results(result: I1) => comparison;

    /// Whether a part differs.
    pub NotEqual = "complex.neq" operands(lhs: COMPLEX, rhs: COMPLEX) results(result: I1) => comparison;

    /// A number to an integer power.
    pub PowI = "complex.powi"
        operands(lhs: COMPLEX, rhs: SIGNLESS_INTEGER) results(result: COMPLEX)
        properties(fastmath[?]: OPTIONAL_FAST_MATH)
        => |op| op
            .traits(ELEMENTWISE | Traits::SAME_SHAPE)
            .same_type(&["lhs", "result"])
            .format(&format!("$lhs `,` $rhs {FAST_MATH_CLAUSE} attr-dict `:` type($result) `,` type($rhs)"));
}

alike_ops! {
    BINARY_OPS: (lhs: COMPLEX, rhs: COMPLEX) -> COMPLEX;

    /// The sum.
    Add = "complex.add" => |op| binary(op).fold(fold::add);
    /// The difference.
    Sub = "complex.sub" => |op| binary(op).fold(fold::sub);
    /// The product.
    Mul = "complex.mul" => |op| binary(op).fold(fold::by_one);
    /// The quotient.
    Div = "complex.div" => |op| binary(op).fold(fold::by_one);
    /// A number to a complex power.
    Pow = "complex.pow" => binary;
    /// The inverse tangent of the quotient, in the right quadrant.
    Atan2 = "complex.atan2" => binary;
}

alike_ops! {
    FUNCTIONS: (complex: COMPLEX) -> COMPLEX;

    /// Negates both parts.
    Neg = "complex.neg" => |op| function(op).traits(Traits::INVOLUTION);
    /// Negates the imaginary part.
    Conj = "complex.conj" => |op| function(op).traits(Traits::INVOLUTION);
    /// The number of magnitude 1 in the same direction.
    Sign = "complex.sign" => function;
    /// e to the power of the operand.
    Exp = "complex.exp" => |op| function(op).fold(fold::exp);
    /// `exp(z) - 1`.
    ExpM1 = "complex.expm1" => function;
    /// The principal natural logarithm.
    Log = "complex.log" => |op| function(op).fold(fold::log);
    /// `log(1 + z)`.
    Log1p = "complex.log1p" => function;
    /// The principal square root.
    Sqrt = "complex.sqrt" => function;
    /// One over the square root.
    Rsqrt = "complex.rsqrt" => function;
    /// The sine.
    Sin = "complex.sin" => function;
    /// The cosine.
    Cos = "complex.cos" => function;
    /// The tangent.
    Tan = "complex.tan" => function;
    /// The hyperbolic tangent.
    Tanh = "complex.tanh" => function;
}

alike_ops! {
    REAL_FUNCTIONS: (complex: COMPLEX) -> FLOAT;

    /// The magnitude.
    Abs = "complex.abs" => real_function;
    /// The angle from the positive real axis.
    Angle = "complex.angle" => real_function;
    /// The real part.
    Re = "complex.re" => part::<0>;
    /// The imaginary part.
    Im = "complex.im" => part::<1>;
}

fn binary(op: OpDefBuilder) -> OpDefBuilder {
    with_fast_math(op, "$lhs `,` $rhs", "type($result)").traits(Traits::SAME_TYPE)
}

fn function(op: OpDefBuilder) -> OpDefBuilder {
    with_fast_math(op, "$complex", "type($complex)").traits(Traits::SAME_TYPE)
}

fn real_function(op: OpDefBuilder) -> OpDefBuilder {
    with_fast_math(op, "$complex", "type($complex)").derived_type("result", "complex", Type::complex_part)
}

fn part<const INDEX: usize>(op: OpDefBuilder) -> OpDefBuilder {
    real_function(op).fold(fold::part::<INDEX>).pattern("part-of-negation", patterns::part_of_negation::<INDEX>)
}

fn comparison(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(ELEMENTWISE).same_type(&["lhs", "rhs"]).format("$lhs `,` $rhs attr-dict `:` type($lhs)")
}
