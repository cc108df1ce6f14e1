//! The canonicalization patterns of `affine`.

pub(super) mod digits;
pub(super) mod maps;
