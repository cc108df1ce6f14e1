//! A compiler for a small language with functions, loops and arithmetic.
//!
//! ```sh
//! cargo run --example calc -- ir-opt/examples/calc/primes.calc            # func, arith and cf
//! cargo run --example calc -- ir-opt/examples/calc/primes.calc --early    # the `calc` dialect
//! ```

mod dialect;
mod emit;
mod lower;
mod syntax;

use std::process::ExitCode;

use ir_opt::Error;
use ir_opt::parser::{Report, Source};

fn compile(source: &Source<'_>, stops_early: bool) -> Result<String, Error> {
    let functions = syntax::parse(source)?;
    let mut ir = emit::program(&ir_opt::context().with_dialect(&dialect::CALC), &functions)?;
    ir.verify()?;
    ir_opt::run_passes(&mut ir, "canonicalize")?;
    if !stops_early {
        lower::to_arith(&mut ir)?;
        ir_opt::run_passes(&mut ir, "inline,loop-invariant-code-motion,convert-scf-to-cf,canonicalize,cse")?;
    }
    Ok(ir_opt::print(&ir))
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: calc FILE [--early]")?;
    let source = Source::from_bytes(&path, std::fs::read(&path)?)?;
    match compile(&source, std::env::args().any(|argument| argument == "--early")) {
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

    fn outcome(text: &str, stops_early: bool) -> String {
        compile(&Source::new("t.calc", text), stops_early).unwrap_or_else(|error| error.to_string())
    }

    #[test]
    fn folds_and_patterns_run_before_lowering() {
        let text = outcome("fn f(x) { (x + 2 * 3) - x }", true);
        assert!(text.contains("calc.constant 6 : <64>") && !text.contains("calc.sub"), "{text}");
    }

    #[test]
    fn only_func_arith_and_cf_are_left() {
        let text = outcome(include_str!("primes.calc"), false);
        assert!(text.contains("cf.cond_br") && !text.contains("calc") && !text.contains("scf"), "{text}");
    }

    #[test]
    fn mistakes_are_reported_where_they_are() {
        for (text, expected) in [
            ("fn f(count) { cuont }", "t.calc:1:15: error: there is no variable `cuont`"),
            ("fn f(x) {\n  x / 0\n}", "t.calc:2:5: error: `calc.div` divides by zero"),
            ("fn f() { 1 + }", "t.calc:1:14: error: expected a number or a name, found `}`"),
        ] {
            assert_eq!(outcome(text, false), expected);
        }
        assert!(outcome("fn f() { g() }", false).starts_with("t.calc:1:10: error: "));
    }
}
