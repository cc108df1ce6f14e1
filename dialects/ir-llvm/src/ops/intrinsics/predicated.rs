//! The intrinsics that work on the lanes that a mask and an explicit length select.

use ir_core::constraints::{I32, SIGNLESS_INTEGER, TypeConstraint};
use ir_core::{OpDefBuilder, Traits};

use super::{calls, computing, plain_ops, taking};
use crate::types::constraints::{BOOL_VECTOR, FLOAT, FLOAT_VECTOR, INTEGER_VECTOR, POINTER, POINTER_VECTOR, VECTOR};

const MASK: (&str, TypeConstraint) = ("mask", BOOL_VECTOR);
const LENGTH: (&str, TypeConstraint) = ("length", I32);

fn elementwise(op: OpDefBuilder, types: TypeConstraint, count: usize) -> OpDefBuilder {
    let operands = [&[("a", types), ("b", types), ("c", types)][..count], &[MASK, LENGTH]].concat();
    calls!(computing(op, &operands), [Result]).traits(Traits::PURE)
}

fn integers(op: OpDefBuilder) -> OpDefBuilder {
    elementwise(op, INTEGER_VECTOR, 2)
}

/// It has no effects, but a divisor of zero is undefined behaviour.
fn division(op: OpDefBuilder) -> OpDefBuilder {
    integers(op).speculatable_if(|_, _: ir_core::Op| false)
}

fn floats<const COUNT: usize>(op: OpDefBuilder) -> OpDefBuilder {
    elementwise(op, FLOAT_VECTOR, COUNT)
}

fn reduction(op: OpDefBuilder, start: TypeConstraint, input: TypeConstraint) -> OpDefBuilder {
    calls!(computing(op, &[("start", start), ("input", input), MASK, LENGTH]), [Argument(1)]).traits(Traits::PURE)
}

fn integer_reduction(op: OpDefBuilder) -> OpDefBuilder {
    reduction(op, SIGNLESS_INTEGER, INTEGER_VECTOR)
}

fn float_reduction(op: OpDefBuilder) -> OpDefBuilder {
    reduction(op, FLOAT, FLOAT_VECTOR)
}

fn cast(op: OpDefBuilder, input: TypeConstraint) -> OpDefBuilder {
    calls!(computing(op, &[("input", input), MASK, LENGTH]), [Result, Argument(0)]).traits(Traits::PURE)
}

fn choice(op: OpDefBuilder) -> OpDefBuilder {
    let op = computing(op, &[MASK, ("true_value", VECTOR), ("false_value", VECTOR), LENGTH]);
    calls!(op, [Argument(1)]).traits(Traits::PURE)
}

plain_ops! {
    "vp.add" => integers;
    "vp.sub" => integers;
    "vp.mul" => integers;
    "vp.and" => integers;
    "vp.or" => integers;
    "vp.xor" => integers;
    "vp.shl" => integers;
    "vp.lshr" => integers;
    "vp.ashr" => integers;
    "vp.smax" => integers;
    "vp.smin" => integers;
    "vp.umax" => integers;
    "vp.umin" => integers;
    "vp.sdiv" => division;
    "vp.udiv" => division;
    "vp.srem" => division;
    "vp.urem" => division;
    "vp.fneg" => floats::<1>;
    "vp.fadd" => floats::<2>;
    "vp.fsub" => floats::<2>;
    "vp.fmul" => floats::<2>;
    "vp.fdiv" => floats::<2>;
    "vp.frem" => floats::<2>;
    "vp.fma" => floats::<3>;
    "vp.fmuladd" => floats::<3>;
    "vp.reduce.add" => integer_reduction;
    "vp.reduce.mul" => integer_reduction;
    "vp.reduce.and" => integer_reduction;
    "vp.reduce.or" => integer_reduction;
    "vp.reduce.xor" => integer_reduction;
    "vp.reduce.smax" => integer_reduction;
    "vp.reduce.smin" => integer_reduction;
    "vp.reduce.umax" => integer_reduction;
    "vp.reduce.umin" => integer_reduction;
    "vp.reduce.fadd" => float_reduction;
    "vp.reduce.fmul" => float_reduction;
    "vp.reduce.fmax" => float_reduction;
    "vp.reduce.fmin" => float_reduction;
    "vp.trunc" => |op| cast(op, INTEGER_VECTOR);
    "vp.zext" => |op| cast(op, INTEGER_VECTOR);
    "vp.sext" => |op| cast(op, INTEGER_VECTOR);
    "vp.sitofp" => |op| cast(op, INTEGER_VECTOR);
    "vp.uitofp" => |op| cast(op, INTEGER_VECTOR);
    "vp.inttoptr" => |op| cast(op, INTEGER_VECTOR);
    "vp.fptrunc" => |op| cast(op, FLOAT_VECTOR);
    "vp.fpext" => |op| cast(op, FLOAT_VECTOR);
    "vp.fptosi" => |op| cast(op, FLOAT_VECTOR);
    "vp.fptoui" => |op| cast(op, FLOAT_VECTOR);
    "vp.ptrtoint" => |op| cast(op, POINTER_VECTOR);
    "vp.select" => choice;
    "vp.merge" => choice;
    "vp.load" => |op| calls!(computing(op, &[("ptr", POINTER), MASK, LENGTH]), [Result, Argument(0)]);
    "vp.store" => |op| {
        let op = taking(op, &[("value", VECTOR), ("ptr", POINTER), MASK, LENGTH]);
        calls!(op, [Argument(0), Argument(1)])
    };
    "experimental.vp.strided.load" => |op| {
        let op = computing(op, &[("ptr", POINTER), ("stride", SIGNLESS_INTEGER), MASK, LENGTH]);
        calls!(op, [Result, Argument(0), Argument(1)])
    };
    "experimental.vp.strided.store" => |op| {
        let op = taking(op, &[("value", VECTOR), ("ptr", POINTER), ("stride", SIGNLESS_INTEGER), MASK, LENGTH]);
        calls!(op, [Argument(0), Argument(1), Argument(2)])
    };
}
