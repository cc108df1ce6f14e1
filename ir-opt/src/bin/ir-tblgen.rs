//! The `ir-tblgen` program.

fn main() -> std::process::ExitCode {
    ir_opt::cli::tblgen()
}
