//! Arithmetic, comparisons and casts.

use ir_core::constraints::{TypeConstraint, UNIT_ATTR};
use ir_core::{Arity, OpDefBuilder, Traits, Type, ops};

use crate::attrs::enums::{FAST_MATH_ATTR, FLOAT_PREDICATE_ATTR, INT_PREDICATE_ATTR, OVERFLOW_ATTR};
use crate::attrs::hints::DEREFERENCEABLE_ATTR;
use crate::types::constraints::{BOOLS, FLOATS, INTEGERS, INTEGERS_OR_POINTERS, NON_AGGREGATE, POINTERS};
use crate::{fold, interfaces, verify};

const OVERFLOW: &str = "(`overflow` `` `<` $overflowFlags^ `>`)?";
const NON_NEGATIVE: &str = "(`nneg` $nonNeg^)?";

/// `before` and `after` are the clauses around the operands.
fn binary(op: OpDefBuilder, types: TypeConstraint, before: &str, after: &str) -> OpDefBuilder {
    op.operand("lhs", Arity::One, types)
        .operand("rhs", Arity::One, types)
        .result("res", Arity::One, types)
        .traits(Traits::PURE)
        .same_type(&["lhs", "rhs", "res"])
        .format(&format!("{before} $lhs `,` $rhs {after} attr-dict `:` type($res)"))
}

fn plain(op: OpDefBuilder) -> OpDefBuilder {
    binary(op, INTEGERS, "", "")
}

fn wrapping(op: OpDefBuilder) -> OpDefBuilder {
    binary(op.property("overflowFlags", Arity::One, OVERFLOW_ATTR), INTEGERS, "", OVERFLOW)
}

fn exact(op: OpDefBuilder) -> OpDefBuilder {
    binary(op.property("isExact", Arity::Optional, UNIT_ATTR), INTEGERS, "(`exact` $isExact^)?", "")
}

fn float(op: OpDefBuilder) -> OpDefBuilder {
    binary(op.property("fastmathFlags", Arity::One, FAST_MATH_ATTR), FLOATS, "", "")
}

fn comparison(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(Traits::PURE)
        .same_type(&["lhs", "rhs"])
        .derived_type("res", "lhs", |ty| Some(if ty.is_vector() { ty.with_element(Type::I1) } else { Type::I1 }))
        .format("$predicate $lhs `,` $rhs attr-dict `:` type($lhs)")
}

/// `before` and `after` are the clauses around the operand.
fn cast(op: OpDefBuilder, before: &str, after: &str) -> OpDefBuilder {
    op.traits(Traits::PURE).format(&format!("{before} $arg {after} attr-dict `:` type($arg) `to` type($res)"))
}

ops! {
    pub(super) const OPS;

    /// The sum of integers. It has `overflowFlags`.
    pub Add = "llvm.add" => |op| wrapping(op).traits(Traits::COMMUTATIVE).fold(fold::constant_last);
    /// The difference of integers. It has `overflowFlags`.
    pub Sub = "llvm.sub" => wrapping;
    /// The product of integers. It has `overflowFlags`.
    pub Mul = "llvm.mul" => |op| wrapping(op).traits(Traits::COMMUTATIVE).fold(fold::constant_last);
    /// The unsigned quotient. It may have `isExact`.
    pub UDiv = "llvm.udiv" => |op| exact(op).speculatable_if(interfaces::has_safe_divisor);
    /// The signed quotient, rounded towards zero. It may have `isExact`.
    pub SDiv = "llvm.sdiv" => |op| exact(op).speculatable_if(interfaces::has_safe_divisor);
    /// The unsigned remainder.
    pub URem = "llvm.urem" => |op| plain(op).speculatable_if(interfaces::has_safe_divisor);
    /// The signed remainder.
    pub SRem = "llvm.srem" => |op| plain(op).speculatable_if(interfaces::has_safe_divisor);
    /// The bits that both have.
    pub And = "llvm.and" => plain;
    /// The bits that either has. It may have `isDisjoint`.
    pub Or = "llvm.or" => |op| {
        binary(op.property("isDisjoint", Arity::Optional, UNIT_ATTR), INTEGERS, "(`disjoint` $isDisjoint^)?", "")
            .fold(fold::or)
    };
    /// The bits that just one has.
    pub Xor = "llvm.xor" => plain;
    /// Shifts left. It has `overflowFlags`.
    pub Shl = "llvm.shl" => |op| wrapping(op).fold(fold::shift_left);
    /// Shifts right, and fills with zeros. It may have `isExact`.
    pub LShr = "llvm.lshr" => exact;
    /// Shifts right, and fills with the sign. It may have `isExact`.
    pub AShr = "llvm.ashr" => exact;

    /// The sum of floats. Like the next four, it has `fastmathFlags`.
    pub FAdd = "llvm.fadd" => float;
    /// The difference of floats.
    pub FSub = "llvm.fsub" => float;
    /// The product of floats.
    pub FMul = "llvm.fmul" => float;
    /// The quotient of floats.
    pub FDiv = "llvm.fdiv" => float;
    /// The remainder of floats, as C's `fmod`.
    pub FRem = "llvm.frem" => float;
    /// Flips the sign of a float.
    pub FNeg = "llvm.fneg" operands(input: FLOATS) results(res: FLOATS) properties(fastmathFlags: FAST_MATH_ATTR)
        => |op| op.traits(Traits::PURE).same_type(&["input", "res"]).format("$input attr-dict `:` type($res)");

    /// Compares integers or pointers.
    pub ICmp = "llvm.icmp"
        operands(lhs: INTEGERS_OR_POINTERS, rhs: INTEGERS_OR_POINTERS)
        results(res: BOOLS)
        properties(predicate: INT_PREDICATE_ATTR)
        => |op| comparison(op).fold(fold::compare);
    /// Compares floats.
    pub FCmp = "llvm.fcmp"
        operands(lhs: FLOATS, rhs: FLOATS)
        results(res: BOOLS)
        properties(predicate: FLOAT_PREDICATE_ATTR, fastmathFlags: FAST_MATH_ATTR)
        => comparison;

    /// Drops the high bits.
    pub Trunc = "llvm.trunc" operands(arg: INTEGERS) results(res: INTEGERS) properties(overflowFlags: OVERFLOW_ATTR)
        => |op| cast(op, "", OVERFLOW);
    /// Widens with zeros.
    pub ZExt = "llvm.zext" operands(arg: INTEGERS) results(res: INTEGERS) properties(nonNeg[?]: UNIT_ATTR)
        => |op| cast(op, NON_NEGATIVE, "")
            .verify(verify::values::extension)
            .fold(fold::zero_extend);
    /// Widens with the sign.
    pub SExt = "llvm.sext" operands(arg: INTEGERS) results(res: INTEGERS)
        => |op| cast(op, "", "").verify(verify::values::extension);
    /// Narrows a float.
    pub FPTrunc = "llvm.fptrunc" operands(arg: FLOATS) results(res: FLOATS) => |op| cast(op, "", "");
    /// Widens a float.
    pub FPExt = "llvm.fpext" operands(arg: FLOATS) results(res: FLOATS) => |op| cast(op, "", "");
    /// Rounds a float towards zero, to an unsigned integer.
    pub FPToUI = "llvm.fptoui" operands(arg: FLOATS) results(res: INTEGERS) => |op| cast(op, "", "");
    /// Rounds a float towards zero, to a signed integer.
    pub FPToSI = "llvm.fptosi" operands(arg: FLOATS) results(res: INTEGERS) => |op| cast(op, "", "");
    /// The float that is nearest to an unsigned integer.
    pub UIToFP = "llvm.uitofp" operands(arg: INTEGERS) results(res: FLOATS) properties(nonNeg[?]: UNIT_ATTR)
        => |op| cast(op, NON_NEGATIVE, "");
    /// The float that is nearest to a signed integer.
    pub SIToFP = "llvm.sitofp" operands(arg: INTEGERS) results(res: FLOATS) => |op| cast(op, "", "");
    /// The address in a pointer.
    pub PtrToInt = "llvm.ptrtoint" operands(arg: POINTERS) results(res: INTEGERS) => |op| cast(op, "", "");
    /// A pointer to an address.
    pub IntToPtr = "llvm.inttoptr"
        operands(arg: INTEGERS) results(res: POINTERS) properties(dereferenceable[?]: DEREFERENCEABLE_ATTR)
        => |op| cast(op, "", "(`dereferenceable` `` $dereferenceable^)?");
    /// The same bits as another type.
    pub Bitcast = "llvm.bitcast" operands(arg: NON_AGGREGATE) results(res: NON_AGGREGATE)
        => |op| cast(op, "", "")
            .verify(verify::values::bitcast)
            .fold(fold::chained_cast);
    /// The same place in another address space.
    pub AddrSpaceCast = "llvm.addrspacecast" operands(arg: POINTERS) results(res: POINTERS)
        => |op| cast(op, "", "").fold(fold::chained_cast);
}
