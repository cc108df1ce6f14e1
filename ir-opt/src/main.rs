//! The `ir-opt` program.

#[global_allocator]
static ALLOCATOR: ir_opt::cli::Allocator = ir_opt::cli::Allocator::new();

fn main() -> std::process::ExitCode {
    ir_opt::cli::main(ir_opt::context(), &ir_opt::registry())
}
