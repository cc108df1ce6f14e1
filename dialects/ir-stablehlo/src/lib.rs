//! StableHLO, CHLO and Shardy: the dialects that JAX, PyTorch/XLA and TensorFlow write.
//!
//! ```
//! use ir_core::{Context, InsertPoint, Ir, Location, Type};
//! use ir_stablehlo::stablehlo::ops::{Iota, Transpose};
//!
//! let mut ir = Ir::new(&ir_stablehlo::add_to(Context::new()));
//! let end = InsertPoint::End(ir.body());
//! let dim = ir_core::Attr::int(Type::I64, 0);
//! let iota = ir.insert(end, Iota::build().output(Type::tensor(&[2, 3], Type::F32)).iota_dimension(dim).at(Location::UNKNOWN));
//!
//! let swap = ir_core::Attr::i64_array(&[1, 0]);
//! let transpose = ir.insert(end, Transpose::build(iota.result(&ir, 0)).permutation(swap).at(Location::UNKNOWN));
//! assert_eq!(transpose.result_type(&ir, 0).to_string(), "tensor<3x2xf32>");
//! ```

mod bytecode;
pub mod chlo;
mod emit;
mod folder;
pub mod sdy;
mod shared;
mod simplify;
pub mod stablehlo;
mod to_linalg;
mod to_stablehlo;

pub use bytecode::ENCODINGS;
use ir_core::Context;
use ir_pass::PassInfo;

/// `context` with the three dialects.
pub fn add_to(context: Context) -> Context {
    context.with_dialect(&stablehlo::DIALECT).with_dialect(&chlo::DIALECT).with_dialect(&sdy::DIALECT)
}

/// The passes of these dialects.
pub const PASSES: &[PassInfo] = &[simplify::INFO, folder::INFO, to_stablehlo::INFO, to_linalg::INFO];
