//! A compiler for a small language with functions, loops and arithmetic.
//!
//! ```sh
//! cargo run --example calc -- ir-opt/examples/calc/primes.calc             # LLVM IR, for `clang` or `lli`
//! cargo run --example calc -- ir-opt/examples/calc/primes.calc --middle    # func, arith and cf
//! cargo run --example calc -- ir-opt/examples/calc/primes.calc --early     # the `calc` dialect
//! ```

mod dialect;
mod emit;
mod lower;
mod syntax;

use std::process::ExitCode;

use ir_opt::Error;
use ir_opt::parser::{Report, Source};

/// How far to go.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    CalcDialect,
    StandardDialects,
    LlvmIr,
}

fn compile(source: &Source<'_>, goal: Goal) -> Result<String, Error> {
    let functions = syntax::parse(source)?;
    let mut ir = emit::program(&ir_opt::context().with_dialect(&dialect::CALC), &functions)?;
    ir.verify()?;
    ir_opt::run_passes(&mut ir, "canonicalize")?;
    if goal == Goal::CalcDialect {
        return Ok(ir_opt::print(&ir));
    }
    lower::to_arith(&mut ir)?;
    ir_opt::run_passes(&mut ir, "inline,loop-invariant-code-motion,convert-scf-to-cf,canonicalize,cse")?;
    if goal == Goal::StandardDialects {
        return Ok(ir_opt::print(&ir));
    }
    ir_opt::lower_to_llvm(&mut ir)?;
    ir_opt::llvm::export(&ir)
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    const USAGE: &str = "usage: calc FILE [--early | --middle]";
    let path = std::env::args().nth(1).ok_or(USAGE)?;
    let goal = match std::env::args().nth(2).as_deref() {
        Some("--early") => Goal::CalcDialect,
        Some("--middle") => Goal::StandardDialects,
        Some(_) => return Err(USAGE.into()),
        None => Goal::LlvmIr,
    };
    let source = Source::from_bytes(&path, std::fs::read(&path)?)?;
    match compile(&source, goal) {
        Ok(text) => print!("{text}"),
        Err(error) => {
            for diagnostic in error.diagnostics() {
                eprint!("{}", Report::default().render(diagnostic, &source));
            }
            return Ok(ExitCode::FAILURE);
        }
    }
    Ok(ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(text: &str, goal: Goal) -> String {
        compile(&Source::new("t.calc", text), goal).unwrap_or_else(|error| error.to_string())
    }

    #[test]
    fn folds_and_patterns_run_before_lowering() {
        let text = outcome("fn f(x) { (x + 2 * 3) - x }", Goal::CalcDialect);
        assert!(text.contains("calc.constant 6 : <64>") && !text.contains("calc.sub"), "{text}");
    }

    #[test]
    fn only_func_arith_and_cf_are_left() {
        let text = outcome(include_str!("primes.calc"), Goal::StandardDialects);
        assert!(text.contains("cf.cond_br") && !text.contains("calc") && !text.contains("scf"), "{text}");
    }

    #[test]
    fn a_program_comes_out_as_llvm_ir() {
        let text = outcome("fn main() { 6 * 7 }", Goal::LlvmIr);
        assert!(text.contains("define i64 @main()") && text.contains("ret i64 42"), "{text}");
    }

    #[test]
    fn mistakes_are_reported_where_they_are() {
        for (text, expected) in [
            ("fn f(count) { cuont }", "t.calc:1:15: error: there is no variable `cuont`"),
            ("fn f(x) {\n  x / 0\n}", "t.calc:2:5: error: `calc.div` divides by zero"),
            ("fn f() { 1 + }", "t.calc:1:14: error: expected a number or a name, found `}`"),
        ] {
            assert_eq!(outcome(text, Goal::LlvmIr), expected);
        }
        assert!(outcome("fn f() { g() }", Goal::LlvmIr).starts_with("t.calc:1:10: error: "));
    }
}
