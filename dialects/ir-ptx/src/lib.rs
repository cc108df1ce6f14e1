//! PTX, the assembly language of NVIDIA's GPUs, as an MLIR dialect: [`import`] reads it, the passes of
//! `ir-pass` and [`Dce`] rewrite it, and [`export`] writes it. To read the MLIR text, add [`DIALECT`] to a context.
//!
//! ```
//! use ir_core::Context;
//! use ir_parse::Source;
//! use ir_pass::{PassManager, Pipeline};
//!
//! let text = ".version 8.0 .target sm_80 .entry k() { .reg .b32 %r<2>; mov.u32 %r1, %tid.x; ret; }";
//! let (mut ir, _warnings) = ir_ptx::import(&Context::new(), &Source::new("k.ptx", text), &Default::default())?;
//! PassManager::new(Pipeline::new().pass(ir_ptx::Dce::default())).run(&mut ir)?;
//! assert_eq!(ir_ptx::export(&ir)?, ".version 8.0\n.target sm_80\n\n.entry k()\n{\n\tret;\n}\n");
//! # Ok::<(), ir_core::Error>(())
//! ```

mod dce;
mod dialect;
mod export;
mod import;
mod isa;
mod lexer;
mod names;
mod number;
mod strings;

pub use dce::{Dce, PASSES};
pub use dialect::DIALECT;
pub use export::export;
pub use import::{ImportOptions, import};
pub use lexer::TokenKind;
