//! Intrinsics on integers and floats, and on vectors of them. Most of those on floats have `fastmathFlags`.

use ir_core::constraints::{BOOL_ATTR, I32_ATTR, SIGNLESS_INTEGER, TypeConstraint};
use ir_core::{Arity, OpDefBuilder, Traits, ops};

use super::{CALL_FORMAT, calls, computing};
use crate::attrs::enums::FAST_MATH_ATTR;
use crate::types::constraints::{FLOAT, FLOATS, INTEGERS, LLVM};
use crate::verify;

/// `count` operands and a result, all of one type.
fn uniform(op: OpDefBuilder, types: TypeConstraint, count: usize) -> OpDefBuilder {
    let names = &["a", "b", "c"][..count];
    let operands: Vec<_> = names.iter().map(|&name| (name, types)).collect();
    let op = computing(op, &operands).same_type(&[names, &["res"]].concat());
    calls!(op, [Result]).traits(Traits::PURE).format(CALL_FORMAT)
}

fn floats<const COUNT: usize>(op: OpDefBuilder) -> OpDefBuilder {
    uniform(op.property("fastmathFlags", Arity::One, FAST_MATH_ATTR), FLOATS, COUNT)
}

fn integers<const COUNT: usize>(op: OpDefBuilder) -> OpDefBuilder {
    uniform(op, INTEGERS, COUNT)
}

fn with_overflow(op: OpDefBuilder) -> OpDefBuilder {
    let op = computing(op, &[("a", INTEGERS), ("b", INTEGERS)]).same_type(&["a", "b"]);
    calls!(op, [Argument(0)]).traits(Traits::PURE)
}

fn to_integer(op: OpDefBuilder, input: TypeConstraint) -> OpDefBuilder {
    calls!(computing(op, &[("value", input)]), [Result, Argument(0)]).traits(Traits::PURE).format(CALL_FORMAT)
}

fn scaling(op: OpDefBuilder) -> OpDefBuilder {
    calls!(op, [Result, Argument(1)]).traits(Traits::PURE).format(CALL_FORMAT)
}

fn counting_zeros(op: OpDefBuilder) -> OpDefBuilder {
    calls!(op, [Result], 1: "is_zero_poison").traits(Traits::PURE).same_type(&["input", "res"])
}

fn three_way(op: OpDefBuilder) -> OpDefBuilder {
    calls!(op, [Result, Argument(0)]).traits(Traits::PURE).same_type(&["a", "b"]).format(CALL_FORMAT)
}

ops! {
    pub(in crate::ops) const OPS;

    /// The square root.
    pub Sqrt = "llvm.intr.sqrt" => floats::<1>;
    /// The magnitude of a float.
    pub FAbs = "llvm.intr.fabs" => floats::<1>;
    /// e to a power.
    pub Exp = "llvm.intr.exp" => floats::<1>;
    /// 2 to a power.
    pub Exp2 = "llvm.intr.exp2" => floats::<1>;
    /// 10 to a power.
    pub Exp10 = "llvm.intr.exp10" => floats::<1>;
    /// The natural logarithm.
    pub Log = "llvm.intr.log" => floats::<1>;
    /// The logarithm to base 2.
    pub Log2 = "llvm.intr.log2" => floats::<1>;
    /// The logarithm to base 10.
    pub Log10 = "llvm.intr.log10" => floats::<1>;
    /// The sine.
    pub Sin = "llvm.intr.sin" => floats::<1>;
    /// The cosine.
    pub Cos = "llvm.intr.cos" => floats::<1>;
    /// The tangent.
    pub Tan = "llvm.intr.tan" => floats::<1>;
    /// The inverse sine.
    pub ASin = "llvm.intr.asin" => floats::<1>;
    /// The inverse cosine.
    pub ACos = "llvm.intr.acos" => floats::<1>;
    /// The inverse tangent.
    pub ATan = "llvm.intr.atan" => floats::<1>;
    /// The hyperbolic sine.
    pub Sinh = "llvm.intr.sinh" => floats::<1>;
    /// The hyperbolic cosine.
    pub Cosh = "llvm.intr.cosh" => floats::<1>;
    /// The hyperbolic tangent.
    pub Tanh = "llvm.intr.tanh" => floats::<1>;
    /// Rounds up.
    pub Ceil = "llvm.intr.ceil" => floats::<1>;
    /// Rounds down.
    pub Floor = "llvm.intr.floor" => floats::<1>;
    /// Rounds towards zero.
    pub FTrunc = "llvm.intr.trunc" => floats::<1>;
    /// Rounds to the nearest, and halves away from zero.
    pub Round = "llvm.intr.round" => floats::<1>;
    /// Rounds to the nearest, and halves to even.
    pub RoundEven = "llvm.intr.roundeven" => floats::<1>;
    /// Rounds in the current mode.
    pub Rint = "llvm.intr.rint" => floats::<1>;
    /// Rounds in the current mode, and never signals that this is inexact.
    pub NearbyInt = "llvm.intr.nearbyint" => floats::<1>;
    /// A float to the power of another.
    pub Pow = "llvm.intr.pow" => floats::<2>;
    /// The angle of a point, given y first.
    pub ATan2 = "llvm.intr.atan2" => floats::<2>;
    /// The magnitude of one float with the sign of another.
    pub CopySign = "llvm.intr.copysign" => floats::<2>;
    /// The larger float; a NaN is ignored.
    pub MaxNum = "llvm.intr.maxnum" => floats::<2>;
    /// The smaller float; a NaN is ignored.
    pub MinNum = "llvm.intr.minnum" => floats::<2>;
    /// The larger float; a NaN wins.
    pub Maximum = "llvm.intr.maximum" => floats::<2>;
    /// The smaller float; a NaN wins.
    pub Minimum = "llvm.intr.minimum" => floats::<2>;
    /// `a * b + c`, rounded once.
    pub Fma = "llvm.intr.fma" => floats::<3>;
    /// `a * b + c`, rounded once or twice.
    pub FMulAdd = "llvm.intr.fmuladd" => floats::<3>;

    /// The number of set bits.
    pub CtPop = "llvm.intr.ctpop" => integers::<1>;
    /// The bits in reverse order.
    pub BitReverse = "llvm.intr.bitreverse" => integers::<1>;
    /// The bytes in reverse order.
    pub ByteSwap = "llvm.intr.bswap" => integers::<1>;
    /// The larger signed integer.
    pub SMax = "llvm.intr.smax" => integers::<2>;
    /// The smaller signed integer.
    pub SMin = "llvm.intr.smin" => integers::<2>;
    /// The larger unsigned integer.
    pub UMax = "llvm.intr.umax" => integers::<2>;
    /// The smaller unsigned integer.
    pub UMin = "llvm.intr.umin" => integers::<2>;
    /// The signed sum, clamped.
    pub SAddSat = "llvm.intr.sadd.sat" => integers::<2>;
    /// The unsigned sum, clamped.
    pub UAddSat = "llvm.intr.uadd.sat" => integers::<2>;
    /// The signed difference, clamped.
    pub SSubSat = "llvm.intr.ssub.sat" => integers::<2>;
    /// The unsigned difference, clamped.
    pub USubSat = "llvm.intr.usub.sat" => integers::<2>;
    /// The signed shift to the left, clamped.
    pub SShlSat = "llvm.intr.sshl.sat" => integers::<2>;
    /// The unsigned shift to the left, clamped.
    pub UShlSat = "llvm.intr.ushl.sat" => integers::<2>;
    /// The high half of two integers that are joined and shifted left.
    pub FShl = "llvm.intr.fshl" => integers::<3>;
    /// The low half of two integers that are joined and shifted right.
    pub FShr = "llvm.intr.fshr" => integers::<3>;

    /// A struct of the signed sum and whether it overflowed.
    pub SAddWithOverflow = "llvm.intr.sadd.with.overflow" => with_overflow;
    /// A struct of the unsigned sum and whether it overflowed.
    pub UAddWithOverflow = "llvm.intr.uadd.with.overflow" => with_overflow;
    /// A struct of the signed difference and whether it overflowed.
    pub SSubWithOverflow = "llvm.intr.ssub.with.overflow" => with_overflow;
    /// A struct of the unsigned difference and whether it overflowed.
    pub USubWithOverflow = "llvm.intr.usub.with.overflow" => with_overflow;
    /// A struct of the signed product and whether it overflowed.
    pub SMulWithOverflow = "llvm.intr.smul.with.overflow" => with_overflow;
    /// A struct of the unsigned product and whether it overflowed.
    pub UMulWithOverflow = "llvm.intr.umul.with.overflow" => with_overflow;

    /// As `round`, to a `long`.
    pub LRound = "llvm.intr.lround" => |op| to_integer(op, FLOATS);
    /// As `rint`, to a `long`.
    pub LRint = "llvm.intr.lrint" => |op| to_integer(op, FLOATS);
    /// As `rint`, to a `long long`.
    pub LlRint = "llvm.intr.llrint" => |op| to_integer(op, FLOATS);
    /// As `round`, to a `long long`.
    pub LlRound = "llvm.intr.llround" => |op| to_integer(op, FLOAT);

    /// A float to the power of one integer.
    pub PowI = "llvm.intr.powi"
        operands(value: FLOATS, power: SIGNLESS_INTEGER) results(res: LLVM) properties(fastmathFlags: FAST_MATH_ATTR)
        => scaling;
    /// A float times 2 to a power.
    pub LdExp = "llvm.intr.ldexp"
        operands(value: FLOATS, power: SIGNLESS_INTEGER) results(res: LLVM) properties(fastmathFlags: FAST_MATH_ATTR)
        => scaling;
    /// A struct of the fraction and the exponent.
    pub FrExp = "llvm.intr.frexp" operands(value: FLOATS) results(res: LLVM) properties(fastmathFlags: FAST_MATH_ATTR)
        => |op| calls!(op, [Member(0), Member(1)]).traits(Traits::PURE).format(CALL_FORMAT);
    /// A struct of the sine and the cosine.
    pub SinCos = "llvm.intr.sincos" operands(value: FLOATS) results(res: LLVM) properties(fastmathFlags: FAST_MATH_ATTR)
        => |op| calls!(op, [Argument(0)])
            .traits(Traits::PURE)
            .format(CALL_FORMAT)
            .verify(verify::values::sine_and_cosine);
    /// Whether a float is in one of the classes that `bit` lists.
    pub IsFpClass = "llvm.intr.is.fpclass" operands(input: FLOATS) results(res: LLVM) properties(bit: I32_ATTR)
        => |op| calls!(op, [Argument(0)], 1: "bit").traits(Traits::PURE);

    /// The magnitude of an integer.
    pub Abs = "llvm.intr.abs" operands(input: INTEGERS) results(res: LLVM) properties(is_int_min_poison: BOOL_ATTR)
        => |op| calls!(op, [Argument(0)], 1: "is_int_min_poison").traits(Traits::PURE);
    /// The number of leading zeros.
    pub CtLz = "llvm.intr.ctlz" operands(input: INTEGERS) results(res: LLVM) properties(is_zero_poison: BOOL_ATTR)
        => counting_zeros;
    /// The number of trailing zeros.
    pub CtTz = "llvm.intr.cttz" operands(input: INTEGERS) results(res: LLVM) properties(is_zero_poison: BOOL_ATTR)
        => counting_zeros;
    /// -1, 0 or 1, by the order of signed integers.
    pub SCmp = "llvm.intr.scmp" operands(a: INTEGERS, b: INTEGERS) results(res: INTEGERS) => three_way;
    /// -1, 0 or 1, by the order of unsigned integers.
    pub UCmp = "llvm.intr.ucmp" operands(a: INTEGERS, b: INTEGERS) results(res: INTEGERS) => three_way;
}
