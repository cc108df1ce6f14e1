//! The flags.

use std::path::PathBuf;

use clap::{ArgAction, ColorChoice, Parser, ValueEnum};
use ir_parse::{ParseOptions, ReportFormat};
use ir_print::PrintOptions;

const INPUT: &str = "Input";
const PASSES: &str = "Passes";
const OUTPUT: &str = "Output";
const WATCHING: &str = "Watching passes";
const DIAGNOSTICS: &str = "Diagnostics";
const DEFAULT_MARKER: &str = "// -----";

/// Reads MLIR, verifies it, runs passes on it and prints it.
#[derive(Debug, Parser)]
#[command(name = "ir-opt", version, args_override_self = true)]
#[command(after_help = "As in mlir-opt, a long flag may have one dash, and `--NAME[=OPTIONS]` runs the pass NAME.\n\
    The exit status is 0 for success, 1 for bad input and 2 for bad usage.")]
pub(super) struct Args {
    /// The file to read; `-` is standard input
    #[arg(default_value = "-", value_name = "FILE")]
    pub input: PathBuf,
    /// The file to write; it changes only if the run succeeds
    #[arg(short, default_value = "-", value_name = "FILE", allow_hyphen_values = true)]
    pub output: PathBuf,
    /// Use at most this many threads; 0 is one per core
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub threads: usize,
    /// Use one thread
    #[arg(long)]
    pub mlir_disable_threading: bool,
    /// List the dialects
    #[arg(long)]
    pub show_dialects: bool,
    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL")]
    pub completions: Option<clap_complete::Shell>,

    /// Carry along ops, types and attributes of unknown dialects
    #[arg(long, help_heading = INPUT)]
    pub allow_unregistered_dialect: bool,
    /// Treat the parts between marker lines as separate files
    #[arg(long, help_heading = INPUT, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = DEFAULT_MARKER)]
    pub split_input_file: Option<String>,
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

    /// Print every op in generic form
    #[arg(long, help_heading = OUTPUT)]
    pub mlir_print_op_generic: bool,
    /// Print locations
    #[arg(long, help_heading = OUTPUT)]
    pub mlir_print_debuginfo: bool,
    /// Print no aliases and no resources
    #[arg(long, help_heading = OUTPUT)]
    pub mlir_print_local_scope: bool,
    /// Name a value whose location is `loc("name")` after it
    #[arg(long, help_heading = OUTPUT)]
    pub mlir_use_nameloc_as_prefix: bool,
    /// Leave out dense data with more than N elements
    #[arg(long, help_heading = OUTPUT, value_name = "N")]
    pub mlir_elide_elementsattrs_if_larger: Option<u64>,
    /// Leave out resources of more than N characters
    #[arg(long, help_heading = OUTPUT, value_name = "N")]
    pub mlir_elide_resource_strings_if_larger: Option<u64>,
    /// Print dense data with more than N elements in hex; -1 never does
    #[arg(long, help_heading = OUTPUT, value_name = "N", default_value_t = 100, allow_negative_numbers = true)]
    pub mlir_print_elementsattrs_with_hex_if_larger: i64,
    /// Keep the input's names of values and blocks
    #[arg(long, help_heading = OUTPUT)]
    pub keep_names: bool,
    /// Keep the input's comments
    #[arg(long, help_heading = OUTPUT)]
    pub keep_comments: bool,
    /// Like mlir-opt, drop the aliases that only unknown types and attributes mention
    #[arg(long, help_heading = OUTPUT)]
    pub drop_unknown_aliases: bool,
    /// The line between the outputs of a split file
    #[arg(long, help_heading = OUTPUT, value_name = "MARKER", default_value = DEFAULT_MARKER)]
    pub output_split_marker: String,
    /// Check that the input, printed in custom and in generic form, reads back as the same IR
    #[arg(long, help_heading = OUTPUT)]
    pub verify_roundtrip: bool,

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

    /// Check the diagnostics against the input's `expected-error {{...}}` comments
    #[arg(long, help_heading = DIAGNOSTICS)]
    pub verify_diagnostics: bool,
    /// Stop after this many errors; 0 is no limit
    #[arg(long, help_heading = DIAGNOSTICS, value_name = "N", default_value_t = 20)]
    pub max_errors: usize,
    /// How diagnostics look
    #[arg(long, help_heading = DIAGNOSTICS, value_name = "FORMAT", default_value = "pretty")]
    pub diagnostic_format: DiagnosticFormat,
    /// Whether diagnostics use colour; `auto` follows the terminal and NO_COLOR
    #[arg(long, help_heading = DIAGNOSTICS, value_name = "WHEN", default_value = "auto", num_args = 0..=1, require_equals = true, default_missing_value = "always")]
    pub color: ColorChoice,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum DiagnosticFormat {
    Pretty,
    Short,
    Json,
}

impl From<DiagnosticFormat> for ReportFormat {
    fn from(format: DiagnosticFormat) -> Self {
        match format {
            DiagnosticFormat::Pretty => Self::Pretty,
            DiagnosticFormat::Short => Self::Short,
            DiagnosticFormat::Json => Self::Json,
        }
    }
}

impl Args {
    pub fn parse_options(&self) -> ParseOptions {
        let max_errors = if self.verify_diagnostics { 0 } else { self.max_errors };
        ParseOptions::default()
            .with_implicit_module(!self.no_implicit_module)
            .with_max_errors(max_errors)
            .with_names_kept(self.keep_names)
            .with_comments_kept(self.keep_comments)
    }

    pub fn print_options(&self) -> PrintOptions {
        PrintOptions::default()
            .with_generic_form(self.mlir_print_op_generic)
            .with_locations(self.mlir_print_debuginfo)
            .with_local_scope(self.mlir_print_local_scope)
            .with_location_names(self.mlir_use_nameloc_as_prefix)
            .with_elements_elided_above(self.mlir_elide_elementsattrs_if_larger)
            .with_resources_elided_above(self.mlir_elide_resource_strings_if_larger)
            .with_hex_above(self.mlir_print_elementsattrs_with_hex_if_larger.try_into().ok())
            .with_unknown_aliases_dropped(self.drop_unknown_aliases)
    }
}
