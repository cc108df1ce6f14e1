//! The program `ir-run`.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, ValueEnum};
use ir_opt::ir::{Type, counted, on_large_stack};
use ir_opt::parser::{Report, Source};
use ir_opt::{Diagnostic, Error, Input, Ir};
use ir_run::{Array, Options, Program, Stop};

/// Runs an MLIR program, as native code with your rights.
#[derive(Parser)]
#[command(name = "ir-run", version)]
struct Arguments {
    /// The program; `-` is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The function to run [default: `main`, or the only public function]
    #[arg(short, long, value_name = "NAME")]
    entry: Option<String>,
    /// The next argument: a number, a `dense<..> : tensor<..>` literal, or a `.npy` file
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    input: Vec<String>,
    /// The `.npy` file for the next result, which is then not printed
    #[arg(long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Leave out the checks of indices, divisors, assertions, frees and the stack
    #[arg(long)]
    unchecked: bool,
    /// Run the functions that both files have on the same arguments, and compare them
    #[arg(long, value_name = "OTHER", conflicts_with_all = ["input", "output", "unchecked"])]
    compare: Option<PathBuf>,
    /// How far two floats may be apart, as a share of the larger of them and 1
    #[arg(long, default_value_t = 0., requires = "compare", value_parser = tolerance)]
    tolerance: f64,
    /// Print the result as `mlir-runner` does; it must have this type
    #[arg(long, value_name = "TYPE")]
    entry_point_result: Option<ResultType>,
    /// Libraries with the functions that the program only declares
    #[arg(long, value_name = "PATHS", value_delimiter = ',')]
    shared_libs: Vec<PathBuf>,
    /// 0 optimizes no function, and 1 to 3 all [default: those that may run in a loop]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(..=3))]
    level: Option<u8>,
    /// The most threads to compile on [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<std::num::NonZeroUsize>,
    /// Changes nothing: what the program does not run may always be of any dialect
    #[arg(long, hide = true)]
    allow_unregistered_dialect: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum ResultType {
    Void,
    I32,
    I64,
    F32,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number)).ok_or("it must be a number from 0 up")
}

/// LLVM's tools take long flags with one dash too.
fn with_two_dashes(argument: OsString) -> OsString {
    let name = argument.to_str().and_then(|text| text.strip_prefix('-')).and_then(|text| text.split('=').next());
    let is_long =
        name.is_some_and(|name| Arguments::command().get_arguments().any(|known| known.get_long() == Some(name)));
    if is_long { [OsString::from("-"), argument].into_iter().collect() } else { argument }
}

fn cannot(action: &str, path: &Path, error: &std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot {action} `{}`: {error}", path.display()))
}

struct Job {
    arguments: Arguments,
    /// The texts that errors may point into.
    sources: Vec<Source<'static>>,
}

impl Job {
    fn read(&mut self, path: &Path) -> Result<Ir, Error> {
        let mut bytes = Vec::new();
        let is_stdin = path == Path::new("-");
        let outcome = if is_stdin {
            std::io::stdin().read_to_end(&mut bytes).map(drop)
        } else {
            std::fs::read(path).map(|read| bytes = read)
        };
        outcome.map_err(|error| cannot("read", path, &error))?;
        let name = if is_stdin { "<stdin>".into() } else { path.display().to_string() };
        let mut context = ir_opt::context().with_unregistered_dialects(true);
        if let Some(threads) = self.arguments.threads {
            context = context.with_threads(threads.get());
        }
        let mut input = Input::new(name, bytes)?;
        let program = input.read(&context);
        self.sources.push(input.into_source());
        program
    }

    fn options(&self) -> Options {
        let mut options = Options::default().with_checks(!self.arguments.unchecked);
        if let Some(level) = self.arguments.level {
            options = options.with_optimization(level > 0);
        }
        self.arguments.shared_libs.iter().fold(options, Options::with_library)
    }

    fn compare(&mut self, first: &Ir, other: &Path) -> Result<ExitCode, Error> {
        let second = self.read(other)?;
        let found =
            ir_run::compare(first, &second, self.arguments.entry.as_deref(), self.arguments.tolerance, &self.options());
        let mut lines: Vec<String> = found.differences.iter().map(ToString::to_string).collect();
        lines.extend(found.skipped.iter().map(|(name, reason)| format!("`@{name}` was not compared: {reason}")));
        lines.push(format!(
            "compared {} in {}: {}; {} left out, {} not compared",
            counted(found.functions, "function"),
            counted(found.runs, "run"),
            counted(found.differences.len(), "difference"),
            counted(found.left_out, "run"),
            counted(found.skipped.len(), "function"),
        ));
        print_lines(&lines)?;
        Ok(if found.differences.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn inputs(&self, entry: &str, types: &[Type]) -> Result<Vec<Array>, Diagnostic> {
        let given = &self.arguments.input;
        if given.len() != types.len() {
            let types: Vec<String> = types.iter().map(|ty| format!("`{ty}`")).collect();
            let error = Diagnostic::error(format!(
                "`@{entry}` takes {}, but got {}",
                counted(types.len(), "argument"),
                given.len()
            ));
            return Err(if types.is_empty() {
                error
            } else {
                error.with_help(format!("give an `--input` for each of {}", types.join(", ")))
            });
        }
        let read = |(text, &ty): (&String, &Type)| {
            let path = Path::new(text);
            let literal = Array::parse(text, ty);
            if literal.is_ok() || !path.exists() && path.extension().is_none_or(|ending| ending != "npy") {
                return literal;
            }
            let bytes = std::fs::read(path).map_err(|error| cannot("read", path, &error))?;
            Array::from_npy(&bytes, ty.element_or_self()).map_err(|error| error.with_prefix(&format!("`{text}`: ")))
        };
        given.iter().zip(types).map(read).collect()
    }

    fn run(&mut self) -> Result<ExitCode, Error> {
        let ir = self.read(&self.arguments.file.clone())?;
        if let Some(other) = self.arguments.compare.clone() {
            return self.compare(&ir, &other);
        }
        let entry = self.arguments.entry.clone().map_or_else(|| ir_run::default_entry(&ir), Ok)?;
        let mut program = Program::compile(ir, &[&entry], &self.options())?;
        let (inputs, results) = program.signature(&entry).expect("it was compiled with that entry");
        let outputs = &self.arguments.output;
        if outputs.len() > results.len() {
            let message = format!(
                "`@{entry}` gives {}, but there are {} files for them",
                counted(results.len(), "result"),
                outputs.len()
            );
            return Err(Diagnostic::error(message).into());
        }
        let stated = [(ResultType::I32, Type::I32), (ResultType::I64, Type::I64), (ResultType::F32, Type::F32)];
        if let Some(&(_, ty)) = stated.iter().find(|(flag, _)| self.arguments.entry_point_result == Some(*flag))
            && !matches!(*results, [only] if only == ty || only.is_index() && ty == Type::I64)
        {
            return Err(
                Diagnostic::error(format!("`@{entry}` must give one `{ty}`, as `--entry-point-result` says")).into()
            );
        }
        let mut inputs = self.inputs(&entry, inputs)?;
        let results = match program.call(&entry, &mut inputs) {
            Ok(results) => results,
            Err(Stop::Exit(status)) => return Ok(ExitCode::from(status as u8)),
            Err(Stop::Fault(fault)) => return Err(fault.into()),
            Err(other) => return Err(Diagnostic::error(other.to_string()).into()),
        };
        for (result, path) in results.iter().zip(outputs) {
            std::fs::write(path, result.to_npy()).map_err(|error| cannot("write", path, &error))?;
        }
        let lines: Vec<String> = results[outputs.len()..]
            .iter()
            .filter_map(|result| spell(result, self.arguments.entry_point_result))
            .collect();
        print_lines(&lines)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn spell(result: &Array, style: Option<ResultType>) -> Option<String> {
    Some(match style {
        None => result.to_string(),
        Some(ResultType::Void) => return None,
        Some(ResultType::I32) => result.to_vec::<i32>()?[0].to_string(),
        Some(ResultType::I64) => result.to_vec::<i64>()?[0].to_string(),
        Some(ResultType::F32) => match format!("{:.6e}", result.to_vec::<f32>()?[0]) {
            text if text == "NaN" => "nan".into(),
            text => match text.split_once('e') {
                Some((digits, power)) => format!("{digits}e{:+03}", power.parse::<i32>().ok()?),
                None => text.to_uppercase(),
            },
        },
    })
}

fn print_lines(lines: &[String]) -> Result<(), Diagnostic> {
    let mut out = std::io::stdout().lock();
    let written = lines.iter().try_for_each(|line| writeln!(out, "{line}")).and_then(|()| out.flush());
    written.map_err(|error| Diagnostic::error(format!("cannot write the output: {error}")))
}

fn main() -> ExitCode {
    let mut job =
        Job { arguments: Arguments::parse_from(std::env::args_os().map(with_two_dashes)), sources: Vec::new() };
    ir_run::exit_on_crash();
    on_large_stack(|| job.run()).unwrap_or_else(|error| {
        let report = Report::default().with_color(std::io::IsTerminal::is_terminal(&std::io::stderr()));
        for diagnostic in error.diagnostics() {
            _ = write!(std::io::stderr(), "{}", report.render_among(diagnostic, &job.sources));
        }
        ExitCode::FAILURE
    })
}
