//! Prints the seconds from a program's text to its first result, and the least for one more call. `beside_jax.py` runs it.
//!
//! ```sh
//! cargo run --release --example timed -- model.mlir weights.npy x.npy
//! ```

use std::error::Error;
use std::time::{Duration, Instant};

use ir_run::{Array, Options, Program};

const TIME_FOR_CALLS: Duration = Duration::from_millis(500);

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args().skip(1);
    let text = std::fs::read_to_string(paths.next().ok_or("usage: timed FILE [INPUT.npy...]")?)?;
    let mut arguments = Vec::new();
    for path in paths {
        arguments.push(Array::from_npy(&std::fs::read(path)?, ir_opt::ir::Type::F32)?);
    }

    let start = Instant::now();
    let mut program = Program::compile(ir_opt::parse(&text)?, &["main"], &Options::default().with_checks(false))?;
    program.call("main", &mut arguments)?;
    let first = start.elapsed();
    let mut least = Duration::MAX;
    while start.elapsed() < first + TIME_FOR_CALLS {
        let call = Instant::now();
        program.call("main", &mut arguments)?;
        least = least.min(call.elapsed());
    }
    println!("{} {}", first.as_secs_f64(), least.as_secs_f64());
    Ok(())
}
