//! The constraints of the specification, and the result types that follow from them.

pub(super) mod calls;
pub(super) mod collectives;
pub(super) mod control;
pub(crate) mod elementwise;
pub(super) mod indexing;
pub(super) mod numerics;
pub(crate) mod products;
mod reducer;
pub(super) mod reductions;
pub(crate) mod shapes;
pub(super) mod slices;
pub(super) mod transfers;
pub(crate) mod window;
