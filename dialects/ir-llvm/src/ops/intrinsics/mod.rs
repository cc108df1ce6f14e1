//! The `llvm.intr.*` ops. Each stands for a call of the LLVM intrinsic of that name, with the operands in the same order.
//! Those that lowerings need have a view.

pub(super) mod memory;
pub(super) mod numbers;
pub(super) mod others;
pub(super) mod predicated;
pub(super) mod vectors;

use ir_core::constraints::TypeConstraint;
use ir_core::{Arity, OpDefBuilder};
pub use memory::*;
pub use numbers::*;
pub use vectors::*;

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
