//! The flags of `ir-opt`.

use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgAction, ArgMatches, CommandFactory, FromArgMatches, Parser, ValueEnum};
use ir_core::{Context, Diagnostic, Dialect, did_you_mean};
use ir_parse::ParseOptions;

use super::dialects::DialectFlags;
use super::files::STANDARD_STREAM;
use super::flags::{DiagnosticFlags, FileFlags, INPUT, OUTPUT, PartFlags, PrinterFlags};

const PASSES: &str = "Passes";
const WATCHING: &str = "Watching passes";

/// Reads MLIR, verifies it, runs passes on it and prints it.
#[derive(Debug, Parser)]
#[command(name = "ir-opt", version, args_override_self = true)]
#[command(after_help = "As in mlir-opt, a long flag may have one dash, and `--NAME[=OPTIONS]` runs the pass NAME.\n\
    The exit status is 0 for success, 1 for bad input and 2 for bad usage.")]
pub(super) struct Args {
    #[command(flatten)]
    pub files: FileFlags,
    /// Use at most this many threads; 0, the default, is one per core
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
    /// Use one thread
    #[arg(long)]
    pub mlir_disable_threading: bool,
    /// List the dialects, and what the loaded ones have that needs C++
    #[arg(long)]
    pub show_dialects: bool,
    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL")]
    pub completions: Option<clap_complete::Shell>,

    /// Carry along ops, types and attributes of unknown dialects, in any syntax
    #[arg(long, help_heading = INPUT)]
    pub allow_unregistered_dialect: bool,
    /// Treat these dialects as unknown, for a file of another MLIR version
    #[arg(long, help_heading = INPUT, value_name = "NAMES", value_delimiter = ',')]
    pub carry_dialect: Vec<String>,
    /// What the input is written in
    #[arg(long, help_heading = INPUT, value_name = "FORMAT", default_value = "mlir")]
    pub input_format: Format,
    #[command(flatten)]
    pub dialects: DialectFlags,
    /// Do not put the top-level ops in a module; there must be exactly one
    #[arg(long, help_heading = INPUT)]
    pub no_implicit_module: bool,

    /// Run a pass, such as `cse` or 'canonicalize{max-iterations=3}'; repeat it for more, in order
    #[arg(long, help_heading = PASSES, value_name = "NAME")]
    pub pass: Vec<String>,
    /// Run a pipeline, such as 'builtin.module(func.func(cse),symbol-dce)'
    #[arg(long, short = 'p', help_heading = PASSES, value_name = "PIPELINE", conflicts_with = "pass")]
    pub pass_pipeline: Option<String>,
    /// Verify the IR after each pass that changes it
    #[arg(long, help_heading = PASSES, value_name = "BOOL", action = ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new())]
    #[arg(default_value_t = true, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    pub verify_each: bool,
    /// List the passes and their options
    #[arg(long, help_heading = PASSES)]
    pub list_passes: bool,

    /// What to write the output in
    #[arg(long, help_heading = OUTPUT, value_name = "FORMAT", default_value = "mlir")]
    pub output_format: Format,
    /// Write bytecode instead of text
    #[arg(long, help_heading = OUTPUT, conflicts_with_all = ["output_format", "split_input_file"])]
    pub emit_bytecode: bool,
    /// With --emit-bytecode, write this version, from 0 to 6 [default: 6]
    #[arg(long, help_heading = OUTPUT, value_name = "N", requires = "emit_bytecode")]
    #[arg(value_parser = clap::value_parser!(u64).range(..=ir_bytecode::VERSION))]
    pub emit_bytecode_version: Option<u64>,
    #[command(flatten)]
    pub printer: PrinterFlags,
    /// Keep the input's names of values, blocks and aliases
    #[arg(long, help_heading = OUTPUT)]
    pub keep_names: bool,
    /// Keep the input's comments
    #[arg(long, help_heading = OUTPUT)]
    pub keep_comments: bool,
    /// Check that the input, printed in custom and in generic form, reads back as the same IR
    #[arg(long, help_heading = OUTPUT)]
    pub verify_roundtrip: bool,

    /// Show how FILE differs from the input, or without FILE what the passes change; the status is 1 if anything does
    #[arg(long, help_heading = OUTPUT, value_name = "FILE", num_args = 0..=1)]
    #[arg(conflicts_with_all = ["output_format", "emit_bytecode", "verify_diagnostics"])]
    pub diff: Option<Option<PathBuf>>,

    /// Show the IR before these passes
    #[arg(long, help_heading = WATCHING, value_name = "PASSES", value_delimiter = ',')]
    pub mlir_print_ir_before: Vec<String>,
    /// Show the IR after these passes
    #[arg(long, help_heading = WATCHING, value_name = "PASSES", value_delimiter = ',')]
    pub mlir_print_ir_after: Vec<String>,
    /// Show the IR before each pass
    #[arg(long, help_heading = WATCHING)]
    pub mlir_print_ir_before_all: bool,
    /// Show the IR after each pass
    #[arg(long, help_heading = WATCHING)]
    pub mlir_print_ir_after_all: bool,
    /// Show the IR after a pass only if it changed
    #[arg(long, help_heading = WATCHING)]
    pub mlir_print_ir_after_change: bool,
    /// Show the IR after a pass only if it failed
    #[arg(long, help_heading = WATCHING)]
    pub mlir_print_ir_after_failure: bool,
    /// Write what is shown around passes to files in this folder, one for each dump
    #[arg(long, help_heading = WATCHING, value_name = "FOLDER")]
    pub mlir_print_ir_tree_dir: Option<PathBuf>,
    /// Add to a diagnostic about an op a note that shows the op
    #[arg(long, help_heading = WATCHING)]
    pub mlir_print_op_on_diagnostic: bool,
    /// Show how long each stage took
    #[arg(long, help_heading = WATCHING)]
    pub mlir_timing: bool,
    /// Show what each pass counted
    #[arg(long, help_heading = WATCHING)]
    pub mlir_pass_statistics: bool,
    /// Show the pipeline before it runs
    #[arg(long, help_heading = WATCHING)]
    pub dump_pass_pipeline: bool,
    /// Show each fold and pattern that fires, with its place
    #[arg(long, help_heading = WATCHING)]
    pub explain_rewrites: bool,

    #[command(flatten)]
    pub parts: PartFlags,
    #[command(flatten)]
    pub diagnostics: DiagnosticFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Mlir,
    Json,
}

impl Args {
    pub fn read(arguments: Vec<std::ffi::OsString>) -> Result<Self, clap::Error> {
        let mut command = Self::command();
        let matches = command.try_get_matches_from_mut(arguments)?;
        let mut args = Self::from_arg_matches(&matches)?;
        args.settle_diff(&matches).map_err(|reason| command.error(ErrorKind::ArgumentConflict, reason))?;
        Ok(args)
    }

    /// Gives the reason if `--diff` has nothing to compare, or if it is not clear what. Of two files, the one that is
    /// named first becomes the input.
    fn settle_diff(&mut self, matches: &ArgMatches) -> Result<(), &'static str> {
        let has_passes = !self.pass.is_empty() || self.pass_pipeline.is_some();
        let names_input = matches.value_source("input") == Some(ValueSource::CommandLine);
        match &mut self.diff {
            Some(None) if !has_passes => Err("`--diff` needs a second file, or passes to run"),
            Some(Some(_)) if has_passes && !names_input => {
                Err("name the input before `--diff`, or `-` to compare standard input with this file")
            }
            Some(Some(other)) if *other == self.files.input && other == Path::new(STANDARD_STREAM) => {
                Err("only one of the two files can be standard input")
            }
            Some(Some(other)) if names_input && matches.index_of("diff") < matches.index_of("input") => {
                std::mem::swap(other, &mut self.files.input);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Says which flag, if any, means nothing for the formats that are chosen.
    pub fn format_conflict(&self) -> Option<String> {
        let reads = self.input_format == Format::Json;
        let writes = self.output_format == Format::Json || self.emit_bytecode;
        let format = if self.emit_bytecode && !reads { "bytecode" } else { "JSON" };
        let printer = &self.printer;
        let flags = [
            ("upgrade", self.dialects.upgrades() && reads),
            ("no-implicit-module", self.no_implicit_module && reads),
            ("keep-names", self.keep_names && (reads || writes)),
            ("keep-comments", self.keep_comments && (reads || writes)),
            ("drop-unknown-aliases", printer.drop_unknown_aliases && writes),
            ("mlir-pretty-debuginfo", printer.mlir_pretty_debuginfo && writes),
            ("mlir-print-value-users", printer.mlir_print_value_users && writes),
            ("mlir-print-skip-regions", printer.mlir_print_skip_regions && writes),
            ("mlir-use-nameloc-as-prefix", printer.mlir_use_nameloc_as_prefix && writes),
            ("mlir-elide-elementsattrs-if-larger", printer.mlir_elide_elementsattrs_if_larger.is_some() && writes),
            (
                "mlir-elide-resource-strings-if-larger",
                printer.mlir_elide_resource_strings_if_larger.is_some() && writes,
            ),
        ];
        flags
            .iter()
            .find(|flag| flag.1)
            .map(|flag| format!("`--{}` is about MLIR text, and does not apply to {format}", flag.0))
    }

    /// `context` with the settings that the flags give.
    pub fn adjust(&self, context: Context) -> Context {
        let is_lenient = self.allow_unregistered_dialect || context.allows_unregistered_dialects();
        let threads = if self.mlir_disable_threading { Some(1) } else { self.threads };
        threads.into_iter().fold(context.with_unregistered_dialects(is_lenient), Context::with_threads)
    }

    /// `context` without the dialects that are to be carried.
    pub fn carry_dialects(&self, context: &Context) -> Result<Context, Diagnostic> {
        let mut remaining = context.clone();
        for name in &self.carry_dialect {
            if name == "builtin" {
                return Err(Diagnostic::error("the dialect `builtin` cannot be carried, as every program rests on it"));
            }
            if context.dialect(name).is_none() {
                let error = Diagnostic::error(format!("`--carry-dialect` names `{name}`, which is no known dialect"))
                    .with_help("`--allow-unregistered-dialect` alone carries the unknown ones");
                return Err(did_you_mean(error, name, context.dialects().map(Dialect::name)));
            }
            remaining = remaining.with_dialect_carried(name);
        }
        Ok(remaining)
    }

    pub fn bytecode_options(&self) -> ir_bytecode::Options {
        crate::bytecode_options()
            .with_implicit_module(!self.no_implicit_module)
            .with_version(self.emit_bytecode_version.unwrap_or(ir_bytecode::VERSION))
    }

    pub fn parse_options(&self) -> ParseOptions {
        let options = ParseOptions::default()
            .with_implicit_module(!self.no_implicit_module)
            .with_max_errors(self.parts.max_errors(&self.diagnostics))
            .with_names_kept(self.keep_names || self.diff.is_some())
            .with_comments_kept(self.keep_comments);
        self.dialects.adjust(options)
    }
}
