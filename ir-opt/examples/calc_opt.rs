//! Your own `*-opt` program: all of `ir-opt`'s flags and passes, and one more dialect.
//!
//! ```sh
//! cargo run --example calc -- ir-opt/examples/calc/primes.calc --early | cargo run --example calc_opt -- --cse
//! ```

#[path = "calc/dialect.rs"]
mod dialect;

fn main() -> std::process::ExitCode {
    ir_opt::cli::main(ir_opt::context().with_dialect(&dialect::CALC), &ir_opt::registry())
}
