//! The canonicalization patterns of `memref`.

pub(super) mod memory;
pub(super) mod views;
