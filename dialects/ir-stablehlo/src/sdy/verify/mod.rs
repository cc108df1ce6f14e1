//! Checking shardings against their mesh and their tensor, and the ops that change them.

pub(super) mod annotations;
pub(super) mod collectives;
pub(super) mod computations;
pub(super) mod values;
