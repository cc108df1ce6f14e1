//! The command line of `ir-opt`, for a program of your own with other dialects and passes:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     ir_opt::cli::main(ir_opt::context(), &ir_opt::registry())
//! }
//! ```

mod args;
mod console;
mod dialects;
mod diff;
mod dump_tree;
// `ir-lsp` reads such comments too.
#[doc(hidden)]
pub mod expectations;
mod files;
mod flags;
// `ir-lsp` tunes it too.
#[doc(hidden)]
pub mod heap;
mod instruments;
mod job;
mod listings;
mod output;
mod parts;
mod progress;
mod roundtrip;
mod spellings;
mod tblgen;
mod translate;

use std::process::ExitCode;

use args::Args;
use clap::CommandFactory;
use console::{Console, Failure, log};
use ir_core::{Context, Diagnostic};
use ir_parse::Source;
use ir_pass::{PassRegistry, Pipeline};
use ir_tablegen::LoadedDialects;
pub use {tblgen::tblgen, translate::translate};

/// Does what the process's arguments say; the settings of `context` hold where no flag changes them.
/// The status is 0 for success, 1 for bad input and 2 for bad usage.
pub fn main(context: Context, passes: &PassRegistry) -> ExitCode {
    let args = match Args::read(spellings::with_passes(std::env::args_os(), Args::command, passes)) {
        Ok(args) => args,
        Err(error) => {
            let status = console::show_usage(&error);
            spellings::suggest_pass(&error, passes);
            return status;
        }
    };
    let context = args.adjust(context);
    run_program(|| run(&args, &context, passes))
}

/// Does a program's work, once its arguments are read.
fn run_program(work: impl FnOnce() -> Result<(), Failure> + Send) -> ExitCode {
    heap::reserve_whole();
    console::exit_status(ir_core::on_large_stack(work))
}

fn run(args: &Args, context: &Context, passes: &PassRegistry) -> Result<(), Failure> {
    let console = Console::new(&args.diagnostics);
    if let Some(conflict) = args.format_conflict() {
        console.fail(Diagnostic::error(conflict));
        return Err(Failure::BadUsage);
    }
    let loaded = args.dialects.load(context, &args.diagnostics)?;
    let context = loaded.as_ref().map_or(context, LoadedDialects::context);
    let context = &args.carry_dialects(context).map_err(|error| {
        console.fail(error);
        Failure::BadUsage
    })?;
    if let Some(listing) = listings::requested(args, context, passes, loaded.as_ref()) {
        return files::show_listing(&listing, &console);
    }
    let pipeline = pipeline(args, passes, &console)?;
    if args.emit_bytecode && output::Output::new(&args.files.output).is_terminal() {
        console.fail(Diagnostic::error("bytecode is not written to a terminal").with_help("pass `-o FILE`"));
        return Err(Failure::BadUsage);
    }
    let job = job::Job::new(args, context, pipeline, &console);
    match &args.diff {
        Some(other) => diff::run(&job, args, other.as_deref(), &console),
        None => files::convert(&args.files, &console, crate::Input::new, |input, output| job.run(input, output)),
    }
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
