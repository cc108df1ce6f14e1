//! The canonicalization patterns of `tensor`.

pub(super) mod casts;
pub(super) mod elements;
pub(super) mod pads;
pub(super) mod slices;
