//! What several dialects have in common.
#[cfg(feature = "arith")]
pub(crate) mod constants;
pub(crate) mod mixed;
pub(crate) mod reassociation;
pub(crate) mod shapes;
pub(crate) mod slice;
pub(crate) mod strides;
