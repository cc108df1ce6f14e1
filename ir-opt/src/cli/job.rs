//! Taking an input through parsing, passes and printing.

use std::io::{self, Write};
use std::sync::Arc;

use ir_core::{Context, Diagnostic, Error, Ir, Location};
use ir_parse::Source;
use ir_pass::{PassManager, Pipeline};
use ir_print::PrintOptions;

use super::args::Format;
use super::instruments::{IrDumper, Statistics, Timing};
use super::output::Output;
use super::{Args, Console, log, parts, progress};

pub(super) struct Job<'a> {
    args: &'a Args,
    context: &'a Context,
    console: &'a Console,
    manager: PassManager,
    timing: Arc<Timing>,
    statistics: Arc<Statistics>,
}

impl<'a> Job<'a> {
    pub fn new(args: &'a Args, context: &'a Context, pipeline: Pipeline, console: &'a Console) -> Self {
        if args.dump_pass_pipeline {
            log(&format!("{pipeline}\n"));
        }
        let (timing, statistics) = (Arc::<Timing>::default(), Arc::<Statistics>::default());
        let mut manager =
            PassManager::new(pipeline).with_verifier(args.verify_each).with_explanations(args.explain_rewrites);
        if let Some(dumper) = IrDumper::requested(args) {
            manager = manager.with_instrumentation(Arc::new(dumper));
        }
        if args.mlir_pass_statistics {
            manager = manager.with_instrumentation(statistics.clone());
        }
        if args.mlir_timing {
            manager = manager.with_instrumentation(timing.clone());
        }
        Self { args, context, console, manager, timing, statistics }
    }

    /// Tells whether every part of the input succeeded.
    pub fn run(&self, source: &Source<'_>, output: &mut Output) -> io::Result<bool> {
        let options = self.args.printer.options().with_verified_input(self.args.verify_each);
        let write = |ir: &Ir, output: &mut Output| {
            self.timing.measure("printing", || match self.args.output_format {
                Format::Mlir => {
                    ir_print::write(ir, &options, output.writer()?).and_then(|()| writeln!(output.writer()?))
                }
                Format::Json => ir_json::write(ir, output.writer()?),
            })
        };
        let is_success =
            parts::run(&self.args.parts, self.console, source, output, |part| self.transform(part), write)?;
        if self.args.mlir_pass_statistics {
            log(&self.statistics.report());
        }
        if self.args.mlir_timing {
            log(&self.timing.report());
        }
        Ok(is_success)
    }

    fn read(&self, source: &Source<'_>) -> Result<Ir, Error> {
        let refuse =
            |message: &str, help: &str| Err(Diagnostic::error(message).with_help(help).at(source.locate(0)).into());
        match (self.args.input_format, apparent_format(source.text())) {
            (Format::Mlir, Some(Format::Json)) => refuse("this is JSON, not MLIR text", "pass `--input-format json`"),
            (Format::Json, Some(Format::Mlir)) => {
                refuse("this is not JSON", "for MLIR text, leave out `--input-format json`")
            }
            (Format::Mlir, _) => ir_parse::parse(self.context, source, &self.args.parse_options()),
            (Format::Json, _) => ir_json::parse(self.context, source),
        }
    }

    fn transform(&self, source: &Source<'_>) -> Result<(Ir, Vec<Diagnostic>), Error> {
        let mut ir = self.timing.measure("parsing and verifying", || self.read(source))?;
        if self.args.verify_roundtrip {
            self.check_roundtrip(&ir, source)?;
        }
        progress::set_stage(Some("running passes"));
        let warnings = self.manager.run(&mut ir)?;
        Ok((ir, warnings))
    }

    fn check_roundtrip(&self, ir: &Ir, source: &Source<'_>) -> Result<(), Diagnostic> {
        let exact = PrintOptions::default().with_verified_input(true).with_locations(true);
        let reference = ir_print::print(ir, &exact.with_generic_form(true));
        for (form, text) in [("generic", &reference), ("custom", &ir_print::print(ir, &exact))] {
            let refuse = |problem: String| {
                Diagnostic::error(format!("printed in {form} form, this {problem}")).at(Location::file(
                    source.name(),
                    source.first_line(),
                    1,
                ))
            };
            let again = ir_parse::parse(self.context, &Source::new("<printed>", text), &self.args.parse_options());
            let again = again.map_err(|error| refuse(format!("does not read back: {error}")))?;
            // Custom syntax has no place for the locations of what it leaves implicit.
            let options = exact.with_generic_form(true).with_locations(form == "generic");
            let (before, after) = (ir_print::print(ir, &options), ir_print::print(&again, &options));
            if before != after {
                let (was, is) = before.lines().zip(after.lines()).find(|(was, is)| was != is).unwrap_or_default();
                return Err(refuse(format!("reads back changed: `{}` became `{}`", was.trim(), is.trim())));
            }
        }
        Ok(())
    }
}

/// The only format in which a program could start as `text` does.
fn apparent_format(text: &str) -> Option<Format> {
    match text.trim_start().strip_prefix('{') {
        Some(rest) => rest.trim_start().starts_with('"').then_some(Format::Json),
        None => text
            .trim_start()
            .starts_with(|first: char| first.is_ascii_alphabetic() || "\"%#!/".contains(first))
            .then_some(Format::Mlir),
    }
}
