//! The `ir-translate` program.

fn main() -> std::process::ExitCode {
    ir_opt::cli::translate()
}
