//! What several dialects have in common.
pub(crate) mod mixed;
pub(crate) mod strides;
