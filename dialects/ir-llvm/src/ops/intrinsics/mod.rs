//! The `llvm.intr.*` ops. Each stands for a call of the LLVM intrinsic of that name, with the same operands.
//! Those that lowerings need have a view.

pub(super) mod memory;
pub(super) mod numbers;
pub(super) mod others;
pub(super) mod predicated;
pub(super) mod vectors;

use ir_core::constraints::TypeConstraint;
use ir_core::{Arity, OpDefBuilder};
pub use memory::{
    Assume, LifetimeEnd, LifetimeStart, MaskedCompressStore, MaskedExpandLoad, MaskedGather, MaskedLoad, MaskedScatter,
    MaskedStore, Memcpy, MemcpyInline, Memmove, Memset, MemsetInline, Prefetch, StackRestore, StackSave, Trap,
};
pub use numbers::{
    ACos, ASin, ATan, ATan2, Abs, BitReverse, ByteSwap, Ceil, CopySign, Cos, Cosh, CtLz, CtPop, CtTz, Exp, Exp2, Exp10,
    FAbs, FMulAdd, FShl, FShr, FTrunc, Floor, Fma, FrExp, IsFpClass, LRint, LRound, LdExp, LlRint, LlRound, Log, Log2,
    Log10, MaxNum, Maximum, MinNum, Minimum, NearbyInt, Pow, PowI, Rint, Round, RoundEven, SAddSat, SAddWithOverflow,
    SCmp, SMax, SMin, SMulWithOverflow, SShlSat, SSubSat, SSubWithOverflow, Sin, SinCos, Sinh, Sqrt, Tan, Tanh,
    UAddSat, UAddWithOverflow, UCmp, UMax, UMin, UMulWithOverflow, UShlSat, USubSat, USubWithOverflow,
};
pub use vectors::{
    ActiveLaneMask, Deinterleave, Interleave, MatrixMultiply, MatrixTranspose, ReduceAdd, ReduceAnd, ReduceFAdd,
    ReduceFMax, ReduceFMaximum, ReduceFMin, ReduceFMinimum, ReduceFMul, ReduceMul, ReduceOr, ReduceSMax, ReduceSMin,
    ReduceUMax, ReduceUMin, ReduceXor, StepVector, VScale, VectorExtract, VectorInsert,
};

use crate::types::constraints::LLVM;

/// A type that is part of an intrinsic's name, as `f32` is of `llvm.sqrt.f32`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Overload {
    /// The result.
    Result,
    /// The member of the result with this number.
    Member(usize),
    /// The argument of the call with this number.
    Argument(usize),
}

/// How an op becomes a call. Its definition has this as an interface.
#[derive(Debug)]
pub(crate) struct Intrinsic {
    pub overloads: &'static [Overload],
    /// The properties that are passed as constants, each with its place among the arguments, in rising order.
    pub immediates: &'static [(usize, &'static str)],
}

/// Says that `op` calls an intrinsic whose name has these types, and perhaps which properties are arguments.
macro_rules! calls {
    ($op:expr, [$($overload:expr),*] $(, $($place:literal: $property:literal),+)?) => {{
        #[allow(unused_imports)]
        use $crate::ops::intrinsics::Overload::{Argument, Member, Result};
        $op.interface(&$crate::ops::intrinsics::Intrinsic {
            overloads: &[$($overload),*],
            immediates: &[$($(($place, $property)),+)?],
        })
    }};
}
use calls;

/// A table of ops that need no view.
macro_rules! plain_ops {
    ($($name:literal => $describe:expr;)*) => {
        pub(in crate::ops) const OPS: &[ir_core::OpName] = &[$({
            static KIND: ir_core::OpKind = ir_core::OpKind::new(concat!("llvm.intr.", $name), $describe);
            KIND.name()
        }),*];
    };
}
use plain_ops;

const CALL_FORMAT: &str = "`(` operands `)` attr-dict `:` functional-type(operands, results)";

/// Adds single operands.
fn taking(op: OpDefBuilder, operands: &[(&'static str, TypeConstraint)]) -> OpDefBuilder {
    operands.iter().fold(op, |op, &(name, constraint)| op.operand(name, Arity::One, constraint))
}

/// Adds single operands, and a result `res` of any LLVM type.
fn computing(op: OpDefBuilder, operands: &[(&'static str, TypeConstraint)]) -> OpDefBuilder {
    taking(op, operands).result("res", Arity::One, LLVM)
}
