//! A language server for MLIR files of any dialect. A project with dialects of its own gets a server that knows them
//! from a program of one line:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     ir_lsp::main(ir_opt::context() /* .with_dialect(...) */)
//! }
//! ```

mod capabilities;
mod document;
mod features;
mod server;
mod settings;
mod shield;
mod text;
mod transport;
mod uris;

use std::io;
use std::process::ExitCode;

use clap::Parser;
use ir_opt::Context;
use settings::Settings;

/// A language server for MLIR files of any dialect. An editor starts it, and talks to it over standard input and output.
#[derive(Parser)]
#[command(name = "ir-lsp", version)]
struct Args {
    #[command(flatten)]
    settings: Settings,
    /// Some clients pass this; there is no other way to connect.
    #[arg(long, hide = true)]
    stdio: bool,
}

/// Serves the editor on standard input and output, with the dialects of `context` and those that the process's
/// arguments and the editor's settings name. The status is 0 if the editor has asked for a shutdown, and 1 otherwise.
pub fn main(context: Context) -> ExitCode {
    let Args { settings, .. } = Args::parse();
    // Otherwise each edit gives the heap back to the system, and then faults it in again.
    ir_opt::cli::heap::reserve_whole();
    shield::install();
    let incoming = transport::receive(io::stdin());
    match server::run(context, settings, &incoming, &mut io::stdout().lock()) {
        Ok(server::Ending::AfterShutdown) => ExitCode::SUCCESS,
        // With the output closed, there is nobody to tell.
        Ok(server::Ending::Abrupt) | Err(_) => ExitCode::FAILURE,
    }
}
