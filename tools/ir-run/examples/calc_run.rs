//! The `calc` compiler of `ir-opt`'s examples, with its programs run in this process.
//!
//! ```sh
//! cargo run --example calc_run -- ir-opt/examples/calc/primes.calc                # calls `main`
//! cargo run --example calc_run -- ir-opt/examples/calc/primes.calc is_prime 91 97  # compiles once, and calls twice
//! ```

#[path = "../../../ir-opt/examples/calc/dialect.rs"]
mod dialect;
#[path = "../../../ir-opt/examples/calc/emit.rs"]
mod emit;
#[path = "../../../ir-opt/examples/calc/lower.rs"]
mod lower;
#[path = "../../../ir-opt/examples/calc/syntax.rs"]
mod syntax;

use std::error::Error;

use ir_opt::parser::Source;
use ir_run::{Array, Options, Program};

/// Calls `function` with each of `numbers` in turn, or once with nothing.
fn evaluate(source: &Source<'_>, function: &str, numbers: &[i64]) -> Result<Vec<i64>, Box<dyn Error>> {
    let mut ir = emit::program(&ir_opt::context().with_dialect(&dialect::CALC), &syntax::parse(source)?)?;
    ir.verify()?;
    lower::to_arith(&mut ir)?;
    let mut program = Program::compile(ir, &[function], &Options::default())?;
    let calls: Vec<Vec<Array>> = match numbers {
        [] => vec![Vec::new()],
        _ => numbers.iter().map(|&number| vec![Array::scalar(number)]).collect(),
    };
    let mut answers = Vec::new();
    for mut arguments in calls {
        let results = program.call(function, &mut arguments)?;
        answers.extend(results[0].to_vec::<i64>().ok_or("a function gives an integer")?);
    }
    Ok(answers)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut words = std::env::args().skip(1);
    let path = words.next().ok_or("usage: calc_run FILE [FUNCTION NUMBER...]")?;
    let function = words.next().unwrap_or("main".into());
    let numbers = words.map(|word| word.parse()).collect::<Result<Vec<i64>, _>>()?;
    for answer in evaluate(&Source::from_bytes(&path, std::fs::read(&path)?)?, &function, &numbers)? {
        println!("{answer}");
    }
    Ok(())
}

#[test]
fn the_primes_run() {
    let source = Source::new("primes.calc", include_str!("../../../ir-opt/examples/calc/primes.calc"));
    assert_eq!(evaluate(&source, "main", &[]).unwrap(), [1060]);
    assert_eq!(evaluate(&source, "is_prime", &[91, 97]).unwrap(), [0, 1]);
}
