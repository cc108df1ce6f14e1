//! The IR.

mod affine;
mod intern;
mod number;

pub use affine::{AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet};
pub use number::{ApFloat, ApInt, FloatFormat, Rounding};
