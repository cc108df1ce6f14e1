//! The command line of `ir-translate`.

mod table;

use std::io::Write;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgGroup, Command, CommandFactory, FromArgMatches, Parser};
use ir_core::Ir;
use ir_parse::{ParseOptions, Source};
use table::{Direction, TRANSLATIONS, Translation};

use super::console::{self, Console, Failure};
use super::files;
use super::flags::{DiagnosticFlags, FileFlags, INPUT, PartFlags, PrinterFlags};
use super::output::Output;
use super::{parts, spellings};
use crate::Input;

const PROGRAM: &str = "ir-translate";

/// Translates between MLIR and other languages.
#[derive(Debug, Parser)]
#[command(name = PROGRAM, version, args_override_self = true)]
#[command(after_help = "As in mlir-translate, a long flag may have one dash.\n\
    The exit status is 0 for success, 1 for bad input and 2 for bad usage.")]
struct Args {
    #[command(flatten)]
    files: FileFlags,
    /// Use at most this many threads; 0 is one per core
    #[arg(long, default_value_t = 0, value_name = "N")]
    threads: usize,
    /// Use one thread
    #[arg(long)]
    mlir_disable_threading: bool,
    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<clap_complete::Shell>,
    /// Accept attributes of unknown dialects in MLIR
    #[arg(long, help_heading = INPUT)]
    allow_unregistered_dialect: bool,
    /// The language that holds the OpenACC directives, if the file's ending does not tell
    #[cfg(feature = "openacc")]
    #[arg(long, value_parser = table::language_parser(), ignore_case = true, help_heading = INPUT)]
    language: Option<ir_openacc::Language>,
    #[command(flatten)]
    printer: PrinterFlags,
    #[command(flatten)]
    parts: PartFlags,
    #[command(flatten)]
    diagnostics: DiagnosticFlags,
}

impl Args {
    fn max_errors(&self) -> usize {
        self.parts.max_errors(&self.diagnostics)
    }
}

fn command() -> Command {
    let flag = |row: &Translation| {
        Arg::new(row.flag).long(row.flag).help(row.summary).help_heading("Translations").action(ArgAction::SetTrue)
    };
    let choice = ArgGroup::new("translation").args(TRANSLATIONS.iter().map(|row| row.flag)).arg("completions");
    Args::command().args(TRANSLATIONS.iter().map(flag)).group(choice.required(true))
}

/// Does what the arguments of an `ir-translate` process say. The status is 0 for success, 1 for bad
/// input and 2 for bad usage.
pub fn translate() -> ExitCode {
    let parsed = command().try_get_matches_from(spellings::normalize(std::env::args_os(), command, |_, _| None));
    let chosen = parsed.and_then(|matches| {
        let args = Args::from_arg_matches(&matches)?;
        let translation = TRANSLATIONS.iter().find(|row| matches.get_flag(row.flag));
        match translation.and_then(|translation| (translation.missing_flag)(&args)) {
            Some(message) => Err(command().error(ErrorKind::MissingRequiredArgument, message)),
            None => Ok((args, translation)),
        }
    });
    match chosen {
        Ok((args, Some(translation))) => super::run_program(|| run(&args, translation)),
        Ok((args, None)) => console::exit_status(show_completions(&args)),
        Err(error) => console::show_usage(&error),
    }
}

fn show_completions(args: &Args) -> Result<(), Failure> {
    let mut script = Vec::new();
    if let Some(shell) = args.completions {
        clap_complete::generate(shell, &mut command(), PROGRAM, &mut script);
    }
    files::show_listing(&String::from_utf8_lossy(&script), &Console::new(&args.diagnostics))
}

fn run(args: &Args, translation: &Translation) -> Result<(), Failure> {
    let context = (translation.context)()
        .with_unregistered_dialects(args.allow_unregistered_dialect)
        .with_threads(if args.mlir_disable_threading { 1 } else { args.threads });
    let console = Console::new(&args.diagnostics);
    match translation.direction {
        Direction::Import { read, console: adapt } => {
            let write = |ir: &Ir, output: &mut Output| {
                ir_print::write(ir, &args.printer.options().with_verified_input(true), output.writer()?)?;
                writeln!(output.writer()?)
            };
            let console = adapt(console);
            files::convert(&args.files, &console, Source::from_bytes, |source, output| {
                parts::run(&args.parts, &console, source, output, |part| read(&context, part, args), write)
            })
        }
        Direction::Export { write } => {
            let options = ParseOptions::default().with_max_errors(args.max_errors());
            files::convert(&args.files, &console, Input::new, |input, output| {
                let make = |part: &Source<'_>| {
                    let ir = match input.take_bytecode() {
                        Some(bytes) => ir_bytecode::read(&context, part.name(), bytes, &crate::bytecode_options())?,
                        None => ir_parse::parse(&context, part, &options)?,
                    };
                    // The IR goes along so that the last one is not freed piece by piece.
                    Ok(((write(&ir, args)?, ir), Vec::new()))
                };
                parts::run(&args.parts, &console, input.source(), output, make, |(text, _), output| {
                    output.writer()?.write_all(text.as_bytes())
                })
            })
        }
    }
}
