//! The canonicalization patterns of `bufferization`.

pub(super) mod crossings;
pub(super) mod dealloc;

use crossings::{ask_source, dim_of_alloc};
use ir_core::PatternSet;

use super::ops::{ToBuffer, ToTensor};
use crate::memref::ops as memref;
use crate::tensor::ops as tensor;

/// Adds the patterns that start at an op of another dialect.
pub(super) fn add_to_other_dialects(patterns: &mut PatternSet) {
    patterns
        .add(tensor::Dim::NAME, "dim-of-alloc-tensor", dim_of_alloc)
        .add(tensor::Dim::NAME, "dim-of-to-tensor", |rw, dim| ask_source::<ToTensor>(rw, dim, memref::Dim::NAME))
        .add(memref::Dim::NAME, "dim-of-to-buffer", |rw, dim| ask_source::<ToBuffer>(rw, dim, tensor::Dim::NAME));
}
