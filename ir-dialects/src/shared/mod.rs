//! What several dialects have in common.
#[cfg(feature = "arith")]
pub(crate) mod constants;
pub(crate) mod mixed;
pub(crate) mod strides;
