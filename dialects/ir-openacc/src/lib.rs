//! The OpenACC directives of C, C++ and Fortran programs as an MLIR dialect: [`import`] finds and checks
//! them without a compiler, and [`export`] writes them. To read the MLIR text, add [`DIALECT`] to a context.
//!
//! ```
//! use ir_core::Context;
//! use ir_parse::Source;
//!
//! let text = "void clear(int n, float *a) {
//!     #pragma acc parallel loop gang, copyout( a[0 : n] )
//!     for (int i = 0; i < n; i++) a[i] = 0;
//! }";
//! let (ir, _warnings) = ir_openacc::import(&Context::new(), &Source::new("clear.c", text), &Default::default())?;
//! assert_eq!(ir_openacc::export(&ir)?, "#pragma acc parallel loop gang copyout(a[0:n])\n");
//! # Ok::<(), ir_core::Error>(())
//! ```

mod dialect;
mod directive;
mod export;
mod faults;
mod host;
mod import;
mod language;
mod nesting;

pub use dialect::DIALECT;
pub use directive::lexer::TokenKind;
pub use export::export;
pub use import::{ImportOptions, import};
pub use language::Language;
