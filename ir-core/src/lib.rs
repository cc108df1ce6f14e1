//! The IR.

mod affine;
mod intern;
mod number;
