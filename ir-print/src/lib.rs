//! Writes an [`Ir`] as MLIR text, with the bytes that `mlir-opt` gives.
//!
//! ```
//! use ir_core::{Context, Ir};
//! use ir_print::{PrintOptions, print};
//!
//! let ir = Ir::new(&Context::new());
//! assert_eq!(print(&ir, &PrintOptions::default()), "module {\n}\n");
//! ```
//!
//! Functions are printed on threads into *chunks*, which have holes where the text depends on the
//! whole file: on aliases, above all. Those are then settled, and filled in as the chunks are written.

mod aliases;
mod carried;
mod chunk;
mod file;
mod format;
mod functions;
mod kept;
mod lines;
mod names;
mod options;
mod printer;
mod resources;
mod users;

use std::io;

use ir_core::on_large_stack;
use ir_core::{Ir, Op};
pub use options::PrintOptions;

/// The text of the whole program. If it does not verify, it is printed in generic form. A
/// [carried](Op::is_carried) op has none, and always keeps its text; see [`Ir::check_generic_form`].
pub fn print(ir: &Ir, options: &PrintOptions) -> String {
    print_op(ir, ir.root(), options)
}

/// The text of one op. Values from outside it have no names there, and are shown as `%<outer>`.
pub fn print_op(ir: &Ir, op: Op, options: &PrintOptions) -> String {
    collect(|sink| file::write(ir, op, options, sink))
}

/// The ops of a program under aliases that the caller chooses and defines.
#[doc(hidden)]
pub fn print_ops_in(ir: &Ir, options: &PrintOptions, file: &mut (dyn ir_core::internal::FileContext + Send)) -> String {
    collect(|sink| file::write_ops(ir, options, file, sink))
}

fn collect(write: impl FnOnce(file::Sink<'_>) -> io::Result<()> + Send) -> String {
    let mut text = String::new();
    let mut append = |part: &str| {
        text.push_str(part);
        Ok(())
    };
    on_large_stack(|| write(&mut append)).expect("appending to a string cannot fail");
    text
}

/// Writes the whole program to `out`, which should be buffered.
pub fn write(ir: &Ir, options: &PrintOptions, out: &mut (impl io::Write + Send + ?Sized)) -> io::Result<()> {
    on_large_stack(|| file::write(ir, ir.root(), options, &mut |part| out.write_all(part.as_bytes())))
}
