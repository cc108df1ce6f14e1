//! The canonicalization patterns of `scf`.

pub(super) mod conditionals;
pub(super) mod for_loops;
pub(super) mod forall;
pub(super) mod parallel;
mod tensors;
pub(super) mod while_loops;

use ir_core::PatternSet;

/// Adds the patterns that start at an op of another dialect.
pub(super) fn add_to_other_dialects(patterns: &mut PatternSet) {
    #[cfg(feature = "tensor")]
    patterns.add(crate::tensor::ops::Dim::NAME, "extent-of-forall", tensors::extent_of_forall);
}
