//! The groups of flags that the programs share. Each takes what it needs with `#[command(flatten)]`.
//!
//! The groups have plain comments, since clap would show a doc comment as the program's summary.

use std::path::PathBuf;

use clap::{Args, ColorChoice, ValueEnum};
use ir_parse::ReportFormat;
use ir_print::PrintOptions;

pub(super) const INPUT: &str = "Input";
pub(super) const OUTPUT: &str = "Output";
const DIAGNOSTICS: &str = "Diagnostics";
const DEFAULT_MARKER: &str = "// -----";

#[derive(Debug, Args)]
pub(super) struct FileFlags {
    /// The file to read; `-` is standard input
    #[arg(default_value = "-", value_name = "FILE")]
    pub input: PathBuf,
    /// The file to write; it changes only if the run succeeds
    #[arg(short, default_value = "-", value_name = "FILE", allow_hyphen_values = true)]
    pub output: PathBuf,
}

// For test files, which hold many cases and say which diagnostics they expect.
#[derive(Debug, Args)]
pub(super) struct PartFlags {
    /// Treat the parts between marker lines as separate files
    #[arg(long, help_heading = INPUT, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = DEFAULT_MARKER)]
    pub split_input_file: Option<String>,
    /// The line between the outputs of a split file [default: "// -----", and none for JSON]
    #[arg(long, help_heading = OUTPUT, value_name = "MARKER")]
    pub output_split_marker: Option<String>,
    /// Check the diagnostics against the input's `expected-error {{...}}` comments
    #[arg(long, help_heading = DIAGNOSTICS, value_name = "WHICH", default_value = "false", hide_default_value = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub verify_diagnostics: Checked,
}

/// Which diagnostics are compared with the input's expectations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Checked {
    #[value(aliases = ["true", "1", ""])]
    All,
    OnlyExpected,
    #[value(name = "false", alias = "0", hide = true)]
    Nothing,
}

impl PartFlags {
    /// The line between outputs of text, with its end.
    pub fn output_marker(&self) -> String {
        format!("{}\n", self.output_split_marker.as_deref().unwrap_or(DEFAULT_MARKER))
    }

    /// How many errors a reader should look for; 0 is all, as expectations need.
    pub fn max_errors(&self, diagnostics: &DiagnosticFlags) -> usize {
        if self.verify_diagnostics != Checked::Nothing { 0 } else { diagnostics.max_errors }
    }
}

#[derive(Debug, Args)]
pub(super) struct PrinterFlags {
    /// Print every op in generic form
    #[arg(long, help_heading = OUTPUT)]
    pub mlir_print_op_generic: bool,
    /// Print locations
    #[arg(long, help_heading = OUTPUT)]
    pub mlir_print_debuginfo: bool,
    /// With --mlir-print-debuginfo, print locations for people; they cannot be read back
    #[arg(long, help_heading = OUTPUT)]
    pub mlir_pretty_debuginfo: bool,
    /// Use no number for two values, even in different regions
    #[arg(long, help_heading = OUTPUT)]
    pub mlir_print_unique_ssa_ids: bool,
    /// Say in comments where each value is used
    #[arg(long, help_heading = OUTPUT)]
    pub mlir_print_value_users: bool,
    /// Print `{...}` for each region
    #[arg(long, help_heading = OUTPUT)]
    pub mlir_print_skip_regions: bool,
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
    /// Like mlir-opt, drop the aliases that only unknown types and attributes mention
    #[arg(long, help_heading = OUTPUT)]
    pub drop_unknown_aliases: bool,
}

impl PrinterFlags {
    pub fn options(&self) -> PrintOptions {
        PrintOptions::default()
            .with_generic_form(self.mlir_print_op_generic)
            .with_locations(self.mlir_print_debuginfo)
            .with_pretty_locations(self.mlir_pretty_debuginfo)
            .with_unique_numbers(self.mlir_print_unique_ssa_ids)
            .with_value_users(self.mlir_print_value_users)
            .with_regions_skipped(self.mlir_print_skip_regions)
            .with_local_scope(self.mlir_print_local_scope)
            .with_location_names(self.mlir_use_nameloc_as_prefix)
            .with_elements_elided_above(self.mlir_elide_elementsattrs_if_larger)
            .with_resources_elided_above(self.mlir_elide_resource_strings_if_larger)
            .with_hex_above(self.mlir_print_elementsattrs_with_hex_if_larger.try_into().ok())
            .with_unknown_aliases_dropped(self.drop_unknown_aliases)
    }
}

#[derive(Debug, Args)]
pub(super) struct DiagnosticFlags {
    /// Stop after this many errors; 0 is no limit
    #[arg(long, help_heading = DIAGNOSTICS, value_name = "N", default_value_t = 20)]
    pub max_errors: usize,
    /// How diagnostics look
    #[arg(long, help_heading = DIAGNOSTICS, value_name = "FORMAT", default_value = "pretty")]
    pub diagnostic_format: DiagnosticFormat,
    /// Whether diagnostics and diffs use colour; `auto` follows the terminal and NO_COLOR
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
