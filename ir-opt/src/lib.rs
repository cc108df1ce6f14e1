//! MLIR without LLVM: read, verify, rewrite and print MLIR in pure Rust. This crate is the one
//! dependency that most users need; it re-exports the others.
//!
//! ```
//! let mut ir = ir_opt::parse("module { module @empty {} }")?;
//! ir_opt::run_passes(&mut ir, "canonicalize,cse")?;
//! assert_eq!(ir_opt::print(&ir), "module {\n  module @empty {\n  }\n}\n");
//! # Ok::<(), ir_opt::Error>(())
//! ```

#[cfg(feature = "cli")]
pub mod cli;
mod input;
#[cfg(feature = "llvm")]
mod lower;

pub use input::{Input, bytecode_options};
#[cfg(feature = "bufferize")]
pub use ir_bufferize as bufferize;
pub use ir_core::{Context, Diagnostic, Error, Ir};
#[cfg(feature = "llvm")]
pub use ir_llvm as llvm;
#[cfg(feature = "openacc")]
pub use ir_openacc as openacc;
use ir_parse::{ParseOptions, Source};
use ir_pass::{PassManager, PassRegistry};
#[cfg(feature = "ptx")]
pub use ir_ptx as ptx;
#[cfg(feature = "stablehlo")]
pub use ir_stablehlo as hlo;
#[cfg(feature = "tablegen")]
pub use ir_tablegen as tablegen;
#[cfg(feature = "llvm")]
pub use lower::lower_to_llvm;
pub use {
    ir_bytecode as bytecode, ir_core as ir, ir_dialects as dialects, ir_json as json, ir_parse as parser,
    ir_pass as pass, ir_print as printer,
};

/// A context with all built-in dialects.
pub fn context() -> Context {
    let context = ir_dialects::context();
    #[cfg(feature = "llvm")]
    let context = context.with_dialect(&ir_llvm::DIALECT).with_dialect(&ir_llvm::dlti::DIALECT);
    #[cfg(feature = "stablehlo")]
    let context = ir_stablehlo::add_to(context);
    #[cfg(feature = "ptx")]
    let context = context.with_dialect(&ir_ptx::DIALECT);
    #[cfg(feature = "openacc")]
    let context = context.with_dialect(&ir_openacc::DIALECT);
    context
}

/// All built-in passes.
pub fn registry() -> PassRegistry {
    let registry = PassRegistry::standard().with_passes(ir_dialects::PASSES);
    #[cfg(feature = "llvm")]
    let registry = registry
        .with_passes(ir_lower::PASSES)
        .with_passes(ir_llvm::PASSES)
        .with_passes(&[lower::PASS, lower::TO_LOOPS]);
    #[cfg(feature = "stablehlo")]
    let registry = registry.with_passes(ir_stablehlo::PASSES);
    #[cfg(feature = "bufferize")]
    let registry = registry.with_passes(ir_bufferize::PASSES);
    #[cfg(feature = "ptx")]
    let registry = registry.with_passes(ir_ptx::PASSES);
    registry
}

/// Reads and verifies a program in the built-in dialects. [`parser::parse`] has the options.
pub fn parse(text: &str) -> Result<Ir, Error> {
    ir_parse::parse(&context(), &Source::new("<input>", text), &ParseOptions::default())
}

/// Runs built-in passes, such as `"canonicalize,func.func(cse)"`, and gives their warnings.
/// [`pass::PassManager`] has the options.
pub fn run_passes(ir: &mut Ir, passes: &str) -> Result<Vec<Diagnostic>, Error> {
    PassManager::new(registry().parse_passes(passes)?).run(ir)
}

/// The text of a program. [`printer::print`] has the options.
pub fn print(ir: &Ir) -> String {
    ir_print::print(ir, &ir_print::PrintOptions::default())
}
