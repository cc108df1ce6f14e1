//! Taking each part of an input to its output, with its diagnostics shown or checked.

use std::io::{self, Write};

use ir_core::{Diagnostic, Error, Severity};
use ir_parse::Source;

use super::console::Console;
use super::flags::{Checked, PartFlags};
use super::output::Output;
use super::{expectations, progress};

/// A stretch of the input that is read as a file of its own.
pub(super) struct Part<'a> {
    pub source: Source<'a>,
    /// What is written above its output, in whole lines.
    pub heading: &'a str,
    /// Whether it is from a log of dumps.
    pub is_dump: bool,
}

/// The parts that the flags ask for, with `marker` between their outputs.
pub(super) fn split<'a>(flags: &PartFlags, source: &'a Source<'_>, marker: &'a str) -> Vec<Part<'a>> {
    let sources = source.split(flags.split_input_file.as_deref().unwrap_or_default());
    let part = |(number, source)| Part { source, heading: if number == 0 { "" } else { marker }, is_dump: false };
    sources.into_iter().enumerate().map(part).collect()
}

/// Like [`run_parts`], for the parts that the flags ask for.
pub(super) fn run<Product>(
    flags: &PartFlags,
    console: &Console,
    source: &Source<'_>,
    output: &mut Output,
    make: impl Fn(&Source<'_>) -> Result<(Product, Vec<Diagnostic>), Error>,
    write: impl Fn(&Product, &mut Output) -> io::Result<()>,
) -> io::Result<bool> {
    let marker = flags.output_marker();
    run_parts(flags, console, &split(flags, source, &marker), output, |part| make(&part.source), write)
}

/// Has `make` turn each part into a product and its warnings, and `write` write the product. Tells
/// whether every part succeeded.
pub(super) fn run_parts<Product>(
    flags: &PartFlags,
    console: &Console,
    parts: &[Part<'_>],
    output: &mut Output,
    make: impl Fn(&Part<'_>) -> Result<(Product, Vec<Diagnostic>), Error>,
    write: impl Fn(&Product, &mut Output) -> io::Result<()>,
) -> io::Result<bool> {
    let mut is_success = true;
    for (number, part) in parts.iter().enumerate() {
        for line in part.heading.lines() {
            writeln!(output.writer()?, "{line}")?;
        }
        progress::set_stage(Some("parsing"));
        let (product, diagnostics) = match make(part) {
            Ok((product, warnings)) => (Some(product), warnings),
            Err(error) => (None, error.diagnostics().to_vec()),
        };
        if flags.verify_diagnostics != Checked::Nothing {
            // What a pass prints is no diagnostic that a test could expect.
            let (printed, checked): (Vec<_>, Vec<_>) =
                diagnostics.into_iter().partition(|diagnostic| diagnostic.severity() == Severity::Output);
            let faults = expectations::check(&part.source, &checked, flags.verify_diagnostics);
            is_success &= faults.is_empty();
            console.show_all(&[printed, faults].concat(), &part.source);
        } else {
            is_success &= product.is_some();
            console.show_all(&diagnostics, &part.source);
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
