//! The IR.

mod affine;
mod intern;
mod number;

pub use number::{ApFloat, ApInt, FloatFormat, Rounding};
