//! Intrinsics that work across the elements of vectors.

use ir_core::constraints::{I32_ATTR, I64_ATTR, SIGNLESS_INTEGER};
use ir_core::{Arity, OpDefBuilder, Traits, Type, ops};

use super::{CALL_FORMAT, calls, computing};
use crate::attrs::enums::FAST_MATH_ATTR;
use crate::types::constraints::{FLOAT, FLOAT_VECTOR, INTEGER_VECTOR, LLVM, VECTOR};
use crate::verify;

fn reduction(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(Traits::PURE).derived_type("res", "input", Type::element)
}

fn integer_reduction(op: OpDefBuilder) -> OpDefBuilder {
    reduction(calls!(computing(op, &[("input", INTEGER_VECTOR)]), [Argument(0)]))
}

fn float_reduction(op: OpDefBuilder) -> OpDefBuilder {
    let op = computing(op, &[("input", FLOAT_VECTOR)]).property("fastmathFlags", Arity::One, FAST_MATH_ATTR);
    reduction(calls!(op, [Argument(0)])).format(CALL_FORMAT)
}

fn ordered_reduction(op: OpDefBuilder) -> OpDefBuilder {
    reduction(calls!(op, [Argument(1)])).same_type(&["start", "res"])
}

ops! {
    pub(in crate::ops) const OPS;

    /// The sum of the elements.
    pub ReduceAdd = "llvm.intr.vector.reduce.add" => integer_reduction;
    /// The product of the elements.
    pub ReduceMul = "llvm.intr.vector.reduce.mul" => integer_reduction;
    /// The bits that all elements have.
    pub ReduceAnd = "llvm.intr.vector.reduce.and" => integer_reduction;
    /// The bits that any element has.
    pub ReduceOr = "llvm.intr.vector.reduce.or" => integer_reduction;
    /// The bits that an odd number of elements have.
    pub ReduceXor = "llvm.intr.vector.reduce.xor" => integer_reduction;
    /// The largest signed element.
    pub ReduceSMax = "llvm.intr.vector.reduce.smax" => integer_reduction;
    /// The smallest signed element.
    pub ReduceSMin = "llvm.intr.vector.reduce.smin" => integer_reduction;
    /// The largest unsigned element.
    pub ReduceUMax = "llvm.intr.vector.reduce.umax" => integer_reduction;
    /// The smallest unsigned element.
    pub ReduceUMin = "llvm.intr.vector.reduce.umin" => integer_reduction;
    /// The largest element; NaNs are ignored.
    pub ReduceFMax = "llvm.intr.vector.reduce.fmax" => float_reduction;
    /// The smallest element; NaNs are ignored.
    pub ReduceFMin = "llvm.intr.vector.reduce.fmin" => float_reduction;
    /// The largest element; a NaN wins.
    pub ReduceFMaximum = "llvm.intr.vector.reduce.fmaximum" => float_reduction;
    /// The smallest element; a NaN wins.
    pub ReduceFMinimum = "llvm.intr.vector.reduce.fminimum" => float_reduction;
    /// `start` plus each element, in order.
    pub ReduceFAdd = "llvm.intr.vector.reduce.fadd"
        operands(start: FLOAT, input: FLOAT_VECTOR) results(res: LLVM) properties(fastmathFlags: FAST_MATH_ATTR)
        => ordered_reduction;
    /// `start` times each element, in order.
    pub ReduceFMul = "llvm.intr.vector.reduce.fmul"
        operands(start: FLOAT, input: FLOAT_VECTOR) results(res: LLVM) properties(fastmathFlags: FAST_MATH_ATTR)
        => ordered_reduction;

    /// The factor in the length of scalable vectors.
    pub VScale = "llvm.intr.vscale" results(res: LLVM) => |op| calls!(op, [Result]);
    /// The vector 0, 1, 2 and so on.
    pub StepVector = "llvm.intr.stepvector" results(res: INTEGER_VECTOR)
        => |op| calls!(op, [Result]).traits(Traits::PURE).format("attr-dict `:` type($res)");
    /// The mask of the lanes whose number plus `base` is below `limit`.
    pub ActiveLaneMask = "llvm.intr.get.active.lane.mask"
        operands(base: SIGNLESS_INTEGER, limit: SIGNLESS_INTEGER) results(res: LLVM)
        => |op| calls!(op, [Result, Argument(0)])
            .traits(Traits::PURE)
            .format("$base `,` $limit attr-dict `:` type($base) `,` type($limit) `to` type($res)");

    /// The part of a vector that starts at `pos`.
    pub VectorExtract = "llvm.intr.vector.extract"
        operands(whole: VECTOR) results(res: VECTOR) properties(pos: I64_ATTR)
        => |op| calls!(op, [Result, Argument(0)], 1: "pos")
            .traits(Traits::PURE)
            .format("$whole `[` $pos `]` attr-dict `:` type($res) `from` type($whole)")
            .verify(|ir, op: VectorExtract| verify::values::part_of_vector(op.whole(ir).ty(ir), op.res(ir).ty(ir)));
    /// A vector with the part that starts at `pos` replaced.
    pub VectorInsert = "llvm.intr.vector.insert"
        operands(whole: VECTOR, part: VECTOR) results(res: VECTOR) properties(pos: I64_ATTR)
        => |op| calls!(op, [Result, Argument(1)], 2: "pos")
            .traits(Traits::PURE)
            .same_type(&["whole", "res"])
            .format("$part `,` $whole `[` $pos `]` attr-dict `:` type($part) `into` type($res)")
            .verify(|ir, op: VectorInsert| verify::values::part_of_vector(op.whole(ir).ty(ir), op.part(ir).ty(ir)));
    /// The elements of two vectors in turn.
    pub Interleave = "llvm.intr.vector.interleave2" operands(even: VECTOR, odd: VECTOR) results(res: LLVM)
        => |op| calls!(op, [Result])
            .traits(Traits::PURE)
            .same_type(&["even", "odd"])
            .verify(verify::values::interleave);
    /// A struct of the even elements and the odd ones.
    pub Deinterleave = "llvm.intr.vector.deinterleave2" operands(input: VECTOR) results(res: LLVM)
        => |op| calls!(op, [Argument(0)]).traits(Traits::PURE);

    /// The product of two matrices that are stored by columns.
    pub MatrixMultiply = "llvm.intr.matrix.multiply"
        operands(lhs: VECTOR, rhs: VECTOR)
        results(res: VECTOR)
        properties(lhs_rows: I32_ATTR, lhs_columns: I32_ATTR, rhs_columns: I32_ATTR)
        => |op| calls!(op, [Result, Argument(0), Argument(1)], 2: "lhs_rows", 3: "lhs_columns", 4: "rhs_columns")
            .format("$lhs `,` $rhs attr-dict `:` `(` type($lhs) `,` type($rhs) `)` `->` type($res)");
    /// The transpose of a matrix that is stored by columns.
    pub MatrixTranspose = "llvm.intr.matrix.transpose"
        operands(matrix: VECTOR) results(res: VECTOR) properties(rows: I32_ATTR, columns: I32_ATTR)
        => |op| calls!(op, [Result], 1: "rows", 2: "columns")
            .format("$matrix attr-dict `:` type($matrix) `into` type($res)");
}
