//! Taking each part of an input to its output, with its diagnostics shown or checked.

use std::io::{self, Write};

use ir_core::{Diagnostic, Error, Severity};
use ir_parse::Source;

use super::console::Console;
use super::flags::PartFlags;
use super::output::Output;
use super::{expectations, progress};

/// Has `make` turn each part into a product and its warnings, and `write` write the product. Tells
/// whether every part succeeded.
pub(super) fn run<Product>(
    flags: &PartFlags,
    console: &Console,
    source: &Source<'_>,
    output: &mut Output,
    make: impl Fn(&Source<'_>) -> Result<(Product, Vec<Diagnostic>), Error>,
    write: impl Fn(&Product, &mut Output) -> io::Result<()>,
) -> io::Result<bool> {
    let parts = source.split(flags.split_input_file.as_deref().unwrap_or_default());
    let mut is_success = true;
    for (number, part) in parts.iter().enumerate() {
        if number > 0 {
            writeln!(output.writer()?, "{}", flags.output_split_marker)?;
        }
        progress::set_stage(Some("parsing"));
        let (product, diagnostics) = match make(part) {
            Ok((product, warnings)) => (Some(product), warnings),
            Err(error) => (None, error.diagnostics().to_vec()),
        };
        if flags.verify_diagnostics {
            // What a pass prints is no diagnostic that a test could expect.
            let (printed, checked): (Vec<_>, Vec<_>) =
                diagnostics.into_iter().partition(|diagnostic| diagnostic.severity() == Severity::Output);
            let faults = expectations::check(part, &checked);
            is_success &= faults.is_empty();
            console.show_all(&[printed, faults].concat(), part);
        } else {
            is_success &= product.is_some();
            console.show_all(&diagnostics, part);
        }
        if let Some(product) = product {
            progress::set_stage((!output.is_terminal()).then_some("printing"));
            write(&product, output)?;
            // The process is about to end, which frees it all at once.
            if number + 1 == parts.len() {
                std::mem::forget(product);
            }
        }
    }
    Ok(is_success)
}
