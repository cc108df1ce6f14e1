//! Taking an input through parsing, passes and printing.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Arc;

use ir_core::{Context, Diagnostic, Error, Ir, Location, Op, Walk};
use ir_parse::Source;
use ir_pass::{PassManager, Pipeline};
use ir_print::PrintOptions;

use super::args::Format;
use super::instruments::{IrDumper, Statistics, Timing};
use super::output::Output;
use super::parts::Part;
use super::{Args, Console, log, parts, progress, roundtrip};
use crate::Input;

/// A program after its passes.
struct Product {
    ir: Ir,
    /// It is made before the output is touched, as there are programs that it cannot hold.
    bytecode: Option<Vec<u8>>,
}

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
        let timing = Arc::<Timing>::default();
        let statistics = Arc::<Statistics>::default();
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
    pub fn run(&self, input: &Input, output: &mut Output) -> io::Result<bool> {
        let options = self.args.printer.options().with_verified_input(self.args.verify_each);
        let write = |Product { ir, bytecode }: &Product, output: &mut Output| {
            if let Some(bytes) = bytecode {
                return output.writer()?.write_all(bytes);
            }
            self.timing.measure("printing", || match self.args.output_format {
                Format::Mlir => {
                    ir_print::write(ir, &options, output.writer()?).and_then(|()| writeln!(output.writer()?))
                }
                Format::Json => ir_json::write(ir, output.writer()?),
            })
        };
        let is_success = self.with_parts(input.source(), |parts| {
            if self.args.emit_bytecode && parts.iter().any(|part| !part.heading.is_empty()) {
                self.console
                    .fail(Diagnostic::error("a file of bytecode holds one program, but this is a log of dumps"));
                return Ok(false);
            }
            parts::run_parts(&self.args.parts, self.console, parts, output, |part| self.transform(input, part), write)
        })?;
        self.show_reports();
        Ok(is_success)
    }

    pub fn show_reports(&self) {
        if self.args.mlir_pass_statistics {
            log(&self.statistics.report());
        }
        if self.args.mlir_timing {
            log(&self.timing.report());
        }
    }

    /// The two sides of a diff need not be in one format, so each shows its own.
    fn format_of(&self, source: &Source<'_>) -> Format {
        let apparent = self.args.diff.as_ref().and_then(|_| apparent_format(source.text()));
        apparent.unwrap_or(self.args.input_format)
    }

    /// Gives `work` the programs in `source`.
    pub fn with_parts<R>(&self, source: &Source<'_>, work: impl FnOnce(&[Part<'_>]) -> R) -> R {
        let flags = &self.args.parts;
        // Readers of JSON take one document after another, and nothing between them.
        let writes_text = self.args.output_format == Format::Mlir;
        let marker =
            if writes_text || flags.output_split_marker.is_some() { flags.output_marker() } else { String::new() };
        let reads_text = self.format_of(source) == Format::Mlir;
        let dumps = if reads_text { source.dumps() } else { Vec::new() };
        let mut parts = Vec::new();
        for (heading, dump) in &dumps {
            let mut inner = parts::split(flags, dump, &marker);
            let is_first = parts.is_empty();
            inner[0].heading = if writes_text {
                heading
            } else if is_first {
                ""
            } else {
                &marker
            };
            inner[0].is_dump = !heading.is_empty();
            parts.append(&mut inner);
        }
        if dumps.is_empty() {
            parts = parts::split(flags, source, &marker);
        }
        if reads_text || flags.split_input_file.is_none() {
            return work(&parts);
        }
        let documents = parts.iter().flat_map(|part| ir_json::documents(&part.source)).enumerate();
        let part = |(number, source)| Part { source, heading: if number == 0 { "" } else { &marker }, is_dump: false };
        work(&documents.map(part).collect::<Vec<_>>())
    }

    fn read(&self, input: &Input, part: &Part<'_>) -> Result<Ir, Error> {
        let source = &part.source;
        if let Some(bytes) = input.take_bytecode() {
            return ir_bytecode::read(self.context, source.name(), bytes, &self.args.bytecode_options());
        }
        let refuse =
            |message: &str, help: &str| Err(Diagnostic::error(message).with_help(help).at(source.locate(0)).into());
        match (self.format_of(source), apparent_format(source.text())) {
            (Format::Mlir, Some(Format::Json)) => refuse("this is JSON, not MLIR text", "pass `--input-format json`"),
            (Format::Json, Some(Format::Mlir)) => {
                refuse("this is not JSON", "for MLIR text, leave out `--input-format json`")
            }
            (Format::Mlir, _) => {
                ir_parse::parse(self.context, source, &self.args.parse_options().with_excerpt(part.is_dump))
            }
            (Format::Json, _) => ir_json::parse(self.context, source),
        }
    }

    /// The program of a part, before the passes.
    pub fn load(&self, input: &Input, part: &Part<'_>) -> Result<Ir, Error> {
        let read = self.timing.measure("parsing and verifying", || self.read(input, part));
        let ir = read.map_err(|error| self.with_ops_of_text(part, error))?;
        if self.args.verify_roundtrip {
            let start = Location::file(part.source.name(), part.source.first_line(), 1);
            roundtrip::check(self.context, &ir, self.args.parse_options())
                .map_err(|problem| Diagnostic::error(problem).at(start))?;
        }
        Ok(ir)
    }

    /// Gives their warnings.
    pub fn run_passes(&self, ir: &mut Ir) -> Result<Vec<Diagnostic>, Error> {
        progress::set_stage(Some("running passes"));
        match self.manager.run(ir) {
            Ok(warnings) => Ok(self.with_ops(ir, &warnings)),
            Err(error) => Err(Error::check(self.with_ops(ir, error.diagnostics())).err().unwrap_or(error)),
        }
    }

    fn transform(&self, input: &Input, part: &Part<'_>) -> Result<(Product, Vec<Diagnostic>), Error> {
        let mut ir = self.load(input, part)?;
        let mut diagnostics = self.run_passes(&mut ir)?;
        if self.args.printer.mlir_print_op_generic
            && self.args.output_format == Format::Mlir
            && let Err(error) = ir.check_generic_form()
        {
            diagnostics.push(error);
            Error::check(std::mem::take(&mut diagnostics))?;
        }
        let encode =
            || self.timing.measure("writing bytecode", || ir_bytecode::write(&ir, &self.args.bytecode_options()));
        let bytecode = self.args.emit_bytecode.then(encode).transpose()?;
        Ok((Product { ir, bytecode }, diagnostics))
    }

    /// For `--mlir-print-op-on-diagnostic`: the errors of the verifier, which leaves no IR to look at.
    fn with_ops_of_text(&self, part: &Part<'_>, error: Error) -> Error {
        if !self.args.mlir_print_op_on_diagnostic {
            return error;
        }
        let options = self.args.parse_options().with_excerpt(part.is_dump).with_verifier(false);
        let unverified = ir_parse::parse(self.context, &part.source, &options).ok();
        unverified.and_then(|ir| Error::check(self.with_ops(&ir, error.diagnostics())).err()).unwrap_or(error)
    }

    /// For `--mlir-print-op-on-diagnostic`: adds to each diagnostic the op at its location.
    fn with_ops(&self, ir: &Ir, diagnostics: &[Diagnostic]) -> Vec<Diagnostic> {
        if !self.args.mlir_print_op_on_diagnostic || diagnostics.is_empty() {
            return diagnostics.to_vec();
        }
        let mut ops: HashMap<Location, Vec<Op>> = HashMap::new();
        ir.root().walk(ir, &mut |op| {
            ops.entry(op.location(ir)).or_default().push(op);
            Walk::Enter
        });
        let style = PrintOptions::default().with_generic_form(true).with_local_scope(true).with_regions_skipped(true);
        let style = style.with_elements_elided_above(Some(16));
        let with_op = |diagnostic: &Diagnostic| {
            // Many ops may have one location, and then only the name in the message tells which is meant.
            let there = ops.get(&diagnostic.location()?)?;
            let is_named = |op: &&Op| diagnostic.message().contains(&format!("`{}`", op.name(ir)));
            let op = if let [only] = there[..] { only } else { *there.iter().find(is_named)? };
            let note = format!("see current operation: {}", ir_print::print_op(ir, op, &style).trim_end());
            Some(diagnostic.clone().with_note(op.location(ir), note))
        };
        diagnostics.iter().map(|diagnostic| with_op(diagnostic).unwrap_or_else(|| diagnostic.clone())).collect()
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
