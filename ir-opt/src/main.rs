//! The `ir-opt` program.

fn main() -> std::process::ExitCode {
    ir_opt::cli::main(ir_opt::context(), &ir_opt::registry())
}
