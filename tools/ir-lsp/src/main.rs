//! The language server, for the built-in dialects and any other.

fn main() -> std::process::ExitCode {
    ir_lsp::main(ir_opt::context())
}
