//! What several dialects have in common.
#[cfg(feature = "memref")]
pub(crate) mod casts;
#[cfg(feature = "arith")]
pub(crate) mod constants;
#[cfg(any(feature = "affine", feature = "scf"))]
pub(crate) mod loops;
#[cfg(feature = "scf")]
pub(crate) mod lowering;
pub(crate) mod mixed;
pub(crate) mod reassociation;
#[cfg(feature = "scf")]
pub(crate) mod region_flow;
#[cfg(feature = "memref")]
pub(crate) mod reshapes;
pub(crate) mod shapes;
pub(crate) mod slice;
pub(crate) mod strides;
