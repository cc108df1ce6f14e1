//! The command line of `ir-tblgen`.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use ir_parse::Source;
use ir_tablegen::{ReadOptions, TokenKind};

use super::console::{self, Console};
use super::files;
use super::flags::{DiagnosticFlags, FileFlags, INPUT, OUTPUT};
use super::output::Output;
use super::spellings;

/// Reads TableGen and prints the records that it defines.
#[derive(Debug, Parser)]
#[command(name = "ir-tblgen", version, args_override_self = true)]
#[command(after_help = "As in llvm-tblgen, a long flag may have one dash.\n\
    The exit status is 0 for success, 1 for bad input and 2 for bad usage.")]
struct Args {
    #[command(flatten)]
    files: FileFlags,
    /// Look for included files in this folder too
    #[arg(short = 'I', help_heading = INPUT, value_name = "FOLDER")]
    include_folders: Vec<PathBuf>,
    /// Define a name for `#ifdef`
    #[arg(short = 'D', help_heading = INPUT, value_name = "NAME", value_parser = macro_name)]
    defines: Vec<String>,
    /// Print all classes and defs as text (the default)
    #[arg(long, help_heading = OUTPUT, overrides_with = "dump_json")]
    print_records: bool,
    /// Print all defs as JSON
    #[arg(long, help_heading = OUTPUT)]
    dump_json: bool,
    #[command(flatten)]
    diagnostics: DiagnosticFlags,
}

fn macro_name(text: &str) -> Result<String, &'static str> {
    let is_name = text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    if is_name { Ok(text.into()) } else { Err("a name has only letters, digits and `_`, and takes no value") }
}

/// Does what the arguments of an `ir-tblgen` process say. The status is 0 for success, 1 for bad
/// input and 2 for bad usage.
pub fn tblgen() -> ExitCode {
    let args = match Args::try_parse_from(spellings::normalize(
        std::env::args_os(),
        <Args as clap::CommandFactory>::command,
        |_, _| None,
    )) {
        Ok(args) => args,
        Err(error) => return console::show_usage(&error),
    };
    let console = Console::new(&args.diagnostics).with_tokens::<TokenKind>();
    let work = || {
        files::convert(&args.files, &console, Source::from_bytes, |source, output| run(&args, &console, source, output))
    };
    super::run_program(work)
}

fn run(args: &Args, console: &Console, source: &Source<'_>, output: &mut Output) -> io::Result<bool> {
    let options = ReadOptions::default().with_max_errors(args.diagnostics.max_errors);
    let options = args.include_folders.iter().fold(options, ReadOptions::with_include_folder);
    let records = match ir_tablegen::read(source, &args.defines.iter().fold(options, ReadOptions::with_define)) {
        Ok(records) => records,
        Err(error) => {
            console.show_all_among(error.diagnostics(), error.sources());
            return Ok(false);
        }
    };
    console.show_all_among(records.remarks(), records.sources());
    if args.dump_json { records.write_json(output.writer()?) } else { records.write_text(output.writer()?) }?;
    Ok(true)
}
