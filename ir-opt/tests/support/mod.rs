//! What several tests and the benchmarks need.
#![allow(dead_code, unused_imports, reason = "each test uses a part")]

mod programs;
mod slips;

use std::io::Write;
use std::process::{Command, Stdio};

use ir_opt::parser::{ParseOptions, Source};
use ir_opt::{Context, Error, Ir};
pub use programs::{Random, program};
pub use slips::{mutate, rounds};

/// All built-in dialects, and unknown ones carried along.
pub fn lenient() -> Context {
    ir_opt::context().with_unregistered_dialects(true)
}

pub fn parse_in(context: &Context, text: &str) -> Result<Ir, Error> {
    ir_opt::parser::parse(context, &Source::new("test.mlir", text), &ParseOptions::default())
}

/// What the program did.
pub struct Run {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

pub fn command() -> Command {
    Command::new(env!("CARGO_BIN_EXE_ir-opt"))
}

pub fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    run_command(command(), arguments, input)
}

pub fn run_command(mut command: Command, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // After bad usage it ends without reading.
    _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let done = child.wait_with_output().unwrap();
    Run {
        status: done.status.code(),
        out: String::from_utf8(done.stdout).unwrap(),
        err: String::from_utf8(done.stderr).unwrap(),
    }
}
