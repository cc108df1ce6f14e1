//! The command line of `ir-opt`, for a program of your own with other dialects and passes:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     ir_opt::cli::main(ir_opt::context(), &ir_opt::registry())
//! }
//! ```

mod args;
mod expectations;
mod files;
mod instruments;
mod job;
mod listings;
mod progress;
mod spellings;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use args::Args;
use clap::{ColorChoice, Parser};
use ir_core::internal::on_large_stack;
use ir_core::{Context, Diagnostic, Severity};
use ir_parse::{Report, ReportFormat, Source};
use ir_pass::{PassRegistry, Pipeline};
use progress::log;

/// Why the program ends without success. The reason has been shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Failure {
    BadInput = 1,
    BadUsage = 2,
}

/// Shows diagnostics on standard error.
struct Console {
    report: Report,
    /// For remarks, of which there may be one per op.
    brief: Report,
}

impl Console {
    fn new(args: &Args) -> Self {
        let color = match args.color {
            ColorChoice::Auto => {
                io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            }
            choice => choice == ColorChoice::Always,
        };
        let format = args.diagnostic_format.into();
        let brief = Report::new(if format == ReportFormat::Pretty { ReportFormat::Short } else { format });
        Self { report: Report::new(format).with_color(color), brief }
    }

    fn show(&self, diagnostic: &Diagnostic, source: &Source<'_>) {
        let report = if diagnostic.severity() == Severity::Remark { self.brief } else { self.report };
        log(&report.render(diagnostic, source));
    }

    /// Shows at most `most` errors and as many warnings, and all other diagnostics.
    fn show_all(&self, diagnostics: &[Diagnostic], source: &Source<'_>, most: usize) {
        let (mut errors, mut warnings) = (0, 0);
        for diagnostic in diagnostics {
            let count = match diagnostic.severity() {
                Severity::Error => &mut errors,
                Severity::Warning => &mut warnings,
                _ => &mut 0,
            };
            *count += 1;
            if *count <= most {
                self.show(diagnostic, source);
            }
        }
        if errors >= most && most > 1 || warnings > most {
            let message = format!("stopped showing diagnostics after {most}; `--max-errors` sets the limit");
            self.show(&Diagnostic::new(Severity::Remark, message), source);
        }
    }

    /// Shows an error that is about no text.
    fn fail(&self, error: Diagnostic) -> Failure {
        self.show(&error, &Source::new("", ""));
        Failure::BadInput
    }
}

/// Does what the process's arguments say. The status is 0 for success, 1 for bad input and 2 for
/// bad usage.
pub fn main(context: Context, passes: &PassRegistry) -> ExitCode {
    let args = match Args::try_parse_from(spellings::normalize(std::env::args_os(), passes)) {
        Ok(args) => args,
        Err(error) => {
            _ = error.print();
            spellings::suggest_pass(&error, passes);
            return ExitCode::from(if error.use_stderr() { Failure::BadUsage as u8 } else { 0 });
        }
    };
    let threads = if args.mlir_disable_threading { 1 } else { args.threads };
    let context = context.with_unregistered_dialects(args.allow_unregistered_dialect).with_threads(threads);
    match on_large_stack(|| run(&args, &context, passes)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => ExitCode::from(failure as u8),
    }
}

fn run(args: &Args, context: &Context, passes: &PassRegistry) -> Result<(), Failure> {
    let console = Console::new(args);
    let finish = |written: io::Result<()>| match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(console.fail(files::cannot_write(&args.output, &error)))
        }
        _ => Ok(()),
    };
    if let Some(listing) = listings::requested(args, context, passes) {
        return finish(io::stdout().write_all(listing.as_bytes()));
    }
    let pipeline = pipeline(args, passes, &console)?;
    let source = files::read(&args.input).map_err(|error| console.fail(error))?;
    let mut output = files::Output::new(&args.output);
    let job = job::Job::new(args, context, pipeline, &console);
    progress::start();
    let outcome = job.run(&source, &mut output);
    progress::set_stage(None);
    let is_success = *outcome.as_ref().unwrap_or(&false);
    let is_cut_short = outcome.is_err();
    finish(outcome.and_then(|_| if is_success { output.commit() } else { output.abandon() }))?;
    if is_success || is_cut_short { Ok(()) } else { Err(Failure::BadInput) }
}

fn pipeline(args: &Args, passes: &PassRegistry, console: &Console) -> Result<Pipeline, Failure> {
    let blame = |text: &str, error: Diagnostic| {
        console.show(&error, &Source::new(PassRegistry::SOURCE_NAME, text));
        Failure::BadUsage
    };
    match &args.pass_pipeline {
        Some(text) => passes.parse_pipeline(text).map_err(|error| blame(text, error)),
        None => args.pass.iter().try_fold(Pipeline::new(), |all, text| {
            Ok(all.then(passes.parse_passes(text).map_err(|error| blame(text, error))?))
        }),
    }
}
