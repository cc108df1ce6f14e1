//! Lowerings among the standard dialects: each op is spelled out in simpler ones, until what is left has a counterpart
//! in LLVM. Nothing here knows the `llvm` dialect.
//!
//! ```
//! use ir_pass::PassRegistry;
//!
//! let registry = PassRegistry::standard().with_passes(ir_lower::PASSES);
//! registry.parse_passes("convert-vector-to-scf{full-unroll},arith-expand")?;
//! # Ok::<(), ir_core::Diagnostic>(())
//! ```

mod arith;
mod complex;
mod emit;
mod expansion;
mod math;
mod memref;
mod passes;
mod term;
mod vector;

pub use passes::PASSES;

/// What a lowering to a target, such as `llvm`, needs of these passes.
pub mod for_llvm {
    pub use crate::expansion::Expansion;
    pub use crate::math::libm::{function_for as libm_function, lacks_intrinsic};
    pub use crate::memref::is_contiguous;
    pub use crate::passes::{COMPLEX_RANGE, fold_everything};
    pub use crate::vector::{MOST_LANES, moves_lanes_apart};
}
