//! Runs MLIR programs with no LLVM. A program is lowered to the `llvm` dialect, compiled with Cranelift, and runs as native
//! code in this process.
//!
//! ```
//! use ir_run::{Array, Options, Program};
//!
//! let ir = ir_opt::parse(
//!     "func.func @double(%t: tensor<?xf32>) -> tensor<?xf32> {
//!        %sum = arith.addf %t, %t : tensor<?xf32>
//!        return %sum : tensor<?xf32>
//!      }",
//! )?;
//! let mut program = Program::compile(ir, &["double"], &Options::default())?;
//! for input in [&[1.0f32, 2.5][..], &[4.0]] {
//!     let results = program.call("double", &mut [Array::new(&[input.len()], input)])?;
//!     assert_eq!(results[0].to_vec::<f32>().unwrap()[0], 2.0 * input[0]);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compare;
mod data;
mod link;
mod options;
mod prepare;
mod program;
mod runtime;
mod translate;

pub use compare::{Comparison, Difference, compare};
pub use data::{Array, Element};
pub use options::Options;
pub use program::{Program, Stop, default_entry};
pub use runtime::exit_on_crash;
