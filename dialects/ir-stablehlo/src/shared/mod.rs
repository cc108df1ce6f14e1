//! What the three dialects and their passes have in common.

pub(crate) mod constants;
pub(crate) mod constraints;
pub(crate) mod dims;
pub(crate) mod effects;
pub(crate) mod fields;
pub(crate) mod inference;
pub(crate) mod regions;
pub(crate) mod rewriting;
pub(crate) mod tensor;
